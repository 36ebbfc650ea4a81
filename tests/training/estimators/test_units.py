"""With a margin, the columns' units hardly matter."""

import numpy as np
import pytest
from oracles import blobs, naive_perceptron
from scipy import sparse
from sklearn import datasets
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rosenblatt as rb

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

STANDARD, Y = blobs(600, 4, 3)
STANDARD = StandardScaler().fit_transform(STANDARD)
SCALE, CENTRE = np.array([1e-3, 1, 50, 1e4]), np.array([5, -300, 0, 1e6])
X = STANDARD * SCALE + CENTRE


@pytest.mark.parametrize("load", [datasets.load_wine, datasets.load_breast_cancer])
def test_unscaled_data_does_as_well_as_behind_a_scaler(load):
    own, scaled = (
        cross_val_score(model, *load(return_X_y=True)).mean()
        for model in (rb.Perceptron(), make_pipeline(StandardScaler(), rb.Perceptron()))
    )
    assert own == pytest.approx(scaled, abs=0.015)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("keep", ["auto", "last", "vote", "pocket"])
@pytest.mark.parametrize("y", [Y, Y > 0], ids=["three", "two"])
def test_the_scores_are_those_of_standardised_columns(layout, keep, y):
    own, want = (rb.Perceptron(keep=keep, max_iter=3) for _ in range(2))
    scores = own.fit(layout(X), y).decision_function(layout(X))
    assert scores == pytest.approx(want.fit(STANDARD, y).decision_function(STANDARD), abs=1e-5)


def test_it_goes_on_in_the_same_units_after_it_is_saved(tmp_path):
    own, want = (rb.Perceptron(max_iter=2, warm_start=True) for _ in range(2))
    rb.save(own.fit(X, Y), tmp_path / "m")
    own = rb.load(tmp_path / "m").partial_fit(X[:99], Y[:99]).fit(X, Y)
    want.fit(STANDARD, Y).partial_fit(STANDARD[:99], Y[:99]).fit(STANDARD, Y)
    assert own.decision_function(X) == pytest.approx(want.decision_function(STANDARD), abs=1e-5)


def test_given_weights_are_in_the_caller_s_units():
    w = np.array([1.0, -2.0, 3.0, 0.5])
    own, want = (rb.Perceptron(max_iter=1) for _ in range(2))
    own.fit(X, Y > 0, coef_init=w / SCALE, intercept_init=1 - w / SCALE @ CENTRE)
    want.fit(STANDARD, Y > 0, coef_init=w, intercept_init=1)
    assert own.decision_function(X) == pytest.approx(want.decision_function(STANDARD), abs=1e-5)


def test_with_no_intercept_the_hyperplane_still_passes_through_the_origin():
    model = rb.Perceptron(fit_intercept=False).fit(STANDARD * SCALE, Y)
    plain = rb.Perceptron(fit_intercept=False).fit(STANDARD, Y)
    assert not model.intercept_.any()
    assert model.score(STANDARD * SCALE, Y) == pytest.approx(plain.score(STANDARD, Y), abs=0.02)


def test_the_classic_rule_takes_the_numbers_as_they_are():
    rows, signs = np.round(X), np.where(Y > 0, 1, -1)
    model = rb.Perceptron(margin=0, keep="last", shuffle=False, max_iter=2).fit(rows, signs)
    w, b, *_ = naive_perceptron(rows.tolist(), signs.tolist(), 2)
    assert (model.coef_[0].tolist(), model.intercept_[0]) == (w, b)
