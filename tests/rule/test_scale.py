"""With a margin, a fit depends neither on the units of the weights nor on the first batch."""

import dask.array as da
import numpy as np
import pytest
from oracles import FIXTURES, blobs, naive_perceptron
from scipy import sparse

import rosenblatt as rb

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def rare(n=5000, seed=0):
    y = np.arange(n) % 20 == 0
    return np.random.default_rng(seed).normal(size=(n, 2)) + 3 * y[:, None], y


def in_batches(model, X, y, weights):
    for rows in np.array_split(np.arange(len(y)), 7):
        model.partial_fit(X[rows], y[rows], [False, True], weights[rows])
    return model


FITS = {
    **{
        keep: lambda X, y, w, keep=keep: rb.Perceptron(keep=keep, max_iter=3).fit(X, y, w)
        for keep in ("auto", "last", "vote", "pocket")
    },
    "balanced": lambda X, y, w: rb.Perceptron(class_weight="balanced").fit(X, y, w),
    "loss": lambda X, y, w: rb.Perceptron(tol=1e-3).fit(X, y, w),
    "warm": lambda X, y, w: rb.Perceptron(warm_start=True, max_iter=2).fit(X, y).fit(X, y, w),
    "kernel": lambda X, y, w: rb.KernelPerceptron(max_iter=3).fit(X, y, w),
    "batches": lambda X, y, w: in_batches(rb.Perceptron(), X, y, w),
    "dask": lambda X, y, w: rb.Perceptron(max_iter=3).fit(da.from_array(X, (400, 2)), y, w),
}


@pytest.mark.parametrize("fit", FITS.values(), ids=FITS)
@pytest.mark.parametrize("factor", [1 / 5000, 1e9])
def test_scaling_all_weights_changes_no_score(fit, factor):
    X, y = rare(1000)
    weights = np.random.default_rng(1).integers(0, 5, len(y)) * 1.0
    plain, scaled = (fit(X, y, weights * c).decision_function(X) for c in (1, factor))
    assert scaled == pytest.approx(plain, rel=1e-6, abs=1e-9)


@pytest.mark.parametrize("weight", [1 / 5000, 1e-300, 1e305])
def test_equal_weights_are_no_weights_and_keep_a_rare_class(weight):
    X, y = rare()
    plain = rb.Perceptron().fit(X, y)
    assert plain.predict(X)[y].sum() > 200
    by_class = rb.Perceptron(class_weight={False: weight, True: weight}).fit(X, y)
    for model in by_class, rb.Perceptron().fit(X, y, np.full(len(y), weight)):
        assert model.decision_function(X).tolist() == plain.decision_function(X).tolist()


def test_the_classic_rule_takes_a_weight_as_it_is():
    X, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
    model = rb.Perceptron(keep="last", margin=0, shuffle=False).fit(X, y, [0.25] * 3)
    w, b, *_ = naive_perceptron(X, y, 100, rate=0.25)
    assert (model.coef_[0].tolist(), model.intercept_[0]) == (w, b)


def test_a_class_weight_still_counts_when_rows_come_one_at_a_time():
    X, y = rare(600)
    found = []
    for class_weight in None, {True: 20}:
        model = rb.Perceptron(class_weight=class_weight)
        for i in range(1, len(y)):
            model.partial_fit(X[i : i + 1], y[i : i + 1], [False, True])
        found.append(model.predict(X).sum())
    assert found[1] > 1.2 * found[0]


@pytest.mark.parametrize("first", [0, 1e-6, 60, -60, 1e6])
@pytest.mark.parametrize(("keep", "batches"), [("auto", 1), ("vote", 1), ("auto", 300)])
def test_the_first_batch_does_not_fix_the_margin(first, keep, batches):
    X = np.random.default_rng(0).normal(size=(3000, 2))
    y = X @ [1, -2] > 0.7

    def accuracy(size):
        model = rb.Perceptron(keep=keep).partial_fit([[size, size]], [True], [False, True])
        for rows in np.array_split(np.arange(len(y)), batches):
            model.partial_fit(X[rows], y[rows])
        return model.score(X, y)

    assert accuracy(2) > 0.97
    assert accuracy(first) == pytest.approx(accuracy(2), abs=0.015)


def test_shrinking_the_weights_keeps_a_vote_in_step_with_its_learner():
    X, y = blobs(200, 3)
    model = rb.Perceptron(keep="vote").partial_fit(50 * X, y, [0, 1]).partial_fit(X, y)
    vote, last = model.fit_.classifier, model.fit_.learner.last()
    assert vote.steps @ vote.support[vote.log[:, 1]] == pytest.approx(last.w[0])
    assert vote.bias_steps.sum() == pytest.approx(last.b[0])


def test_the_scale_is_saved_with_the_learner(tmp_path):
    X, y = blobs(60, 3)
    model = rb.Perceptron().partial_fit(9 * X, y, [0, 1], np.full(60, 0.1))
    rb.save(model, tmp_path / "m")
    ours, loaded = (m.partial_fit(X, y).coef_.tolist() for m in (model, rb.load(tmp_path / "m")))
    assert loaded == ours


def test_a_learner_from_release_1_keeps_its_margin_through_a_small_row():
    model = rb.load(FIXTURES / "models-1" / "perceptron.model")
    rule, coef = model.fit_.learner.rule, model.coef_
    model.partial_fit([[1e-3, 0, 0]], [1])
    assert model.fit_.learner.rule == pytest.approx(rule, rel=0.05)
    assert model.coef_ == pytest.approx(coef, rel=0.01)


def test_one_batch_of_small_rows_does_not_undo_what_was_learned():
    X, y = blobs(3000, 5)
    model = rb.Perceptron(keep="last").partial_fit(X, y, [0, 1])
    before = model.coef_.copy()
    model.partial_fit(X[:300] / 100, y[:300]).partial_fit(X[:20], y[:20])
    assert np.linalg.norm(model.coef_ - before) < 0.5 * np.linalg.norm(before)


def test_a_kernels_margin_is_measured_on_rows_from_all_over():
    X, y = blobs(3000, 2)
    X[:1100] /= 1000
    kernels = [
        rb.KernelPerceptron("linear", shuffle=False, max_iter=1, fit_intercept=False).fit(*data)
        for data in [(X, y), (X[::-1], y[::-1])]
    ]
    large = [np.sum(abs(k.support_vectors_).max(axis=1) > 0.1) for k in kernels]
    assert large[0] == pytest.approx(large[1], rel=0.05)


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_a_stray_first_row_does_not_set_the_margin(container):
    X, y = rare(3000)
    usual = rb.Perceptron().fit(X, y).predict(X)[y].sum()
    X[0] = 9999
    assert rb.Perceptron().fit(container(X), y).predict(X)[y].sum() > 0.9 * usual
