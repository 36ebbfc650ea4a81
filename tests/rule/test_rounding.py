"""Scores of tenths often cancel to within rounding of 0, where the order of a sum decides."""

import numpy as np
import pytest
from oracles import naive_perceptron, score
from scipy import sparse

import rosenblatt as rb
from rosenblatt.rule.classifiers import Linear
from rosenblatt.rule.screening import screen
from rosenblatt.rule.settings import Settings
from rosenblatt.rule.state import Learner, Rule
from rosenblatt.rule.wide_rows import WIDE
from rosenblatt.training.fit.examples import Examples, visit

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
CLASSIC = {"keep": "last", "margin": 0, "shuffle": False, "tol": None}
SEEDS = range(40)


def tenths(seed, rows=40, classes=(-1, 1)):
    rng = np.random.default_rng(seed)
    return rng.integers(-3, 4, (rows, 9)) / 10, rng.choice(classes, rows)


def on_a_hyperplane(seed):
    """Weights, and rows whose score would be 0 if tenths were exact."""
    X, _ = tenths(seed, 4000)
    return X[0], X[np.rint(X * 10) @ np.rint(X[0] * 10) == 0]


@pytest.mark.parametrize("intercept", [True, False])
def test_a_vector_sum_near_zero_decides_as_the_plain_sum_does(intercept):
    for X, y in map(tenths, SEEDS):
        run = rb.trace(X, y, intercept=intercept, max_passes=20)
        model = rb.Perceptron(**CLASSIC, fit_intercept=intercept, max_iter=run.passes).fit(X, y)
        w, _, rows, _ = naive_perceptron(X.tolist(), y.tolist(), run.passes, intercept=intercept)
        assert (run.rows.tolist(), run.weights.tolist(), model.coef_[0].tolist()) == (rows, w, w)


def test_a_near_tie_between_classes_is_decided_by_the_plain_sums():
    for X, y in (tenths(seed, classes=(0, 1, 2)) for seed in SEEDS):
        model = rb.Perceptron(**CLASSIC, fit_intercept=False, max_iter=10).fit(X, y)
        W = np.zeros((3, 9))
        for x, own in list(zip(X, y, strict=True)) * model.n_iter_:
            scores = [score(w, 0, x) for w in W]
            rival = max((k for k in range(3) if k != own), key=scores.__getitem__)
            if scores[own] <= scores[rival]:
                W[own], W[rival] = W[own] + x, W[rival] - x
        assert model.coef_.tolist() == W.tolist()


def test_screening_skips_no_row_that_the_plain_sum_has_wrong():
    for w, X in map(on_a_hyperplane, SEEDS):
        labels = np.array([score(w, 0, x) <= 0 for x in X], np.uint16)  # Every row is a mistake.
        data = Examples(X, labels)
        for row in range(10):
            start = Linear(w[None], np.zeros(1))
            learner = Learner.start(Rule(1.0, 0.0, 0.0), start, False, Settings())
            rows = screen(data.X, data.labels, learner.rule, learner.state, False)
            visit(data, rows, np.array([row], np.uint32), learner, np.arange(1), None)
            assert learner.state.w[0].tolist() == (w + (1 if labels[row] else -1) * X[row]).tolist()


def test_a_prediction_near_zero_has_the_sign_of_the_plain_sum():
    model = rb.Perceptron(**CLASSIC, fit_intercept=False, max_iter=1).fit(*tenths(0))
    for w, X in map(on_a_hyperplane, SEEDS):
        model.coef_ = w
        assert model.predict(X).tolist() == [1 if score(w, 0, x) >= 0 else -1 for x in X]


@pytest.mark.parametrize("multiclass", ["joint", "ovr"])
@pytest.mark.parametrize(
    ("dtype", "unit"),
    [
        (np.float32, 1),
        (np.float32, 2.0**-80),
        (np.float32, 2.0**70),
        (float, 1),
        (float, 2.0**-600),
    ],
)
def test_classes_that_are_scored_together_decide_as_the_plain_sums_do(multiclass, dtype, unit):
    options = CLASSIC | {"multiclass": multiclass, "fit_intercept": False, "max_iter": 8}
    options["eta0"] = 1 / unit  # So the squares of the rows underflow or overflow, and no score.
    for seed in range(12):
        X, y = tenths(seed, 120, classes=range(3 + seed))
        X = (np.tile(X, 8)[:, : WIDE + seed] * unit).astype(dtype)
        for keep in "last", "average":
            quick, plain = (
                rb.Perceptron(**options | {"keep": keep}).fit(rows, y)
                for rows in (X, sparse.csr_array(X))
            )
            assert quick.coef_.tolist() == plain.coef_.tolist()
