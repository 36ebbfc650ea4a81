import inspect
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import blobs
from scipy import sparse
from sklearn import datasets, linear_model

import rosenblatt as rb

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
]

PENALTIES = ["l2", "l1", "elasticnet"]
CLASSIC = {"keep": "last", "margin": 0, "multiclass": "ovr", "shuffle": False}


def gappy(n, d, classes, seed=0, share=0.3, spread=1.5):
    X, y = blobs(n, d, classes, spread, seed)
    return X * (np.random.default_rng(seed).random(X.shape) < share), y


def test_every_argument_of_scikit_learns_is_taken():
    theirs = linear_model.Perceptron().get_params()
    assert set(theirs) <= set(inspect.signature(rb.Perceptron).parameters)
    assert rb.Perceptron(**theirs).fit(*blobs(50, 2, spread=0.1)).converged_


@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("alpha", [1e-4, 0.03, 3])
@pytest.mark.parametrize("stop", [{"tol": None, "max_iter": 12}, {"tol": 1e-3}], ids=str)
@pytest.mark.parametrize(
    "data",
    [
        blobs(150, 6, 2, 2),
        blobs(150, 6, 3, 2),
        blobs(60, 4, 2, 0.1),
        gappy(150, 8, 2),
        gappy(150, 200, 2),
    ],
    ids=["two classes", "three", "separable", "with zeros", "wide"],
)
def test_the_classic_settings_give_scikit_learns_weights(penalty, alpha, stop, data):
    same = {"penalty": penalty, "alpha": alpha, "l1_ratio": 0.4, "eta0": 0.7, **stop}
    weights = np.random.default_rng(0).uniform(0.5, 2, len(data[1]))
    ours = rb.Perceptron(**CLASSIC, **same).fit(*data, weights)
    theirs = linear_model.Perceptron(shuffle=False, **same).fit(*data, sample_weight=weights)
    assert ours.coef_ == pytest.approx(theirs.coef_, abs=1e-9)
    assert ours.intercept_ == pytest.approx(theirs.intercept_, abs=1e-9)


@pytest.mark.parametrize("penalty", PENALTIES)
def test_batches_give_scikit_learns_weights_too(penalty):
    (X, y), same = blobs(120, 5, 3, 2), {"penalty": penalty, "alpha": 0.01}
    ours, theirs = rb.Perceptron(**CLASSIC, **same), linear_model.Perceptron(shuffle=False, **same)
    for rows in np.split(np.arange(120), 4):
        for model in ours, theirs:
            model.partial_fit(X[rows], y[rows], classes=[0, 1, 2])
    assert ours.coef_ == pytest.approx(theirs.coef_, abs=1e-9)


def naive_joint(X, y, passes, l2, l1):
    """Every weight is penalised at every visit. Returns the weights after each."""
    w, paid, b = np.zeros((3, X.shape[1])), np.zeros((3, X.shape[1])), np.zeros(3)
    for t, i in enumerate(list(range(len(y))) * passes, 1):
        scores = w @ X[i] + b
        rival = np.where(np.arange(3) == y[i], -np.inf, scores).argmax()
        w = w * (1 - l2)
        if scores[y[i]] <= scores[rival]:
            w[[y[i], rival]] += X[i], -X[i]
            b[[y[i], rival]] += 1, -1
        cut = np.sign(w) * np.minimum(abs(w), t * l1 + np.sign(w) * paid)
        w, paid = w - cut, paid - cut
        yield w


@settings(max_examples=40)
@given(
    st.integers(0, 10**6),
    st.sampled_from([1e-3, 0.02, 0.2, 0.6]),
    st.sampled_from([0, 0.3, 0.9, 1]),
    st.sampled_from([8, 200]),
)
def test_late_payment_equals_a_naive_loop_for_the_average_too(seed, alpha, ratio, width):
    X, y = gappy(30, width, 3, seed, share=0.15)
    X[:, 0] = np.linspace(1, 2, 30)  # No row is empty, so no score ties.
    history = np.array(list(naive_joint(X, y, 4, alpha * (1 - ratio), alpha * ratio)))
    same = {"penalty": "elasticnet", "alpha": alpha, "l1_ratio": ratio, "tol": None, "max_iter": 4}
    for keep, want in ("last", history[-1]), ("average", history.mean(axis=0)):
        model = rb.Perceptron(keep=keep, margin=0, shuffle=False, **same)
        assert model.fit(sparse.csr_array(X), y).coef_ == pytest.approx(want, abs=1e-9)


@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_dense_sparse_repeated_entries_and_threads_give_one_model(penalty, dtype):
    X, y = gappy(200, 12, 3)
    X = X.astype(dtype)
    whole = sparse.csr_array(X)
    halves = np.repeat(whole.data / 2, 2), np.repeat(whole.indices, 2), 2 * whole.indptr
    model = rb.Perceptron(penalty=penalty, alpha=0.003, multiclass="ovr", max_iter=9)
    want = model.fit(X, y).coef_.tolist()
    assert model.fit(whole, y).coef_.tolist() == want
    assert model.fit(sparse.csr_array(halves, X.shape), y).coef_.tolist() == want
    assert model.set_params(n_jobs=2).fit(X, y).coef_.tolist() == want


@pytest.mark.parametrize("penalty", PENALTIES)
def test_entries_in_any_order_give_the_same_model_to_rounding(penalty):
    X, y = gappy(200, 12, 2)
    flipped = sparse.csr_array(X[:, ::-1])
    unsorted = sparse.csr_array((flipped.data, 11 - flipped.indices, flipped.indptr), X.shape)
    model = rb.Perceptron(penalty=penalty, alpha=0.003, max_iter=9)
    want = model.fit(X, y).coef_
    assert model.fit(unsorted, y).coef_ == pytest.approx(want, abs=1e-9)
    assert not unsorted.has_sorted_indices


@pytest.mark.parametrize("penalty", ["l1", "elasticnet"])
def test_the_average_keeps_its_digits_over_many_visits(penalty):
    X, y = gappy(20_000, 6, 3)
    X[:, 0] = np.linspace(1, 2, len(y))
    l2, l1 = (0, 1e-3) if penalty == "l1" else (8.5e-4, 1.5e-4)
    same = {"keep": "average", "margin": 0, "shuffle": False, "tol": None, "max_iter": 1}
    model = rb.Perceptron(penalty=penalty, alpha=1e-3, **same).fit(X, y)
    assert model.coef_ == pytest.approx(np.mean(list(naive_joint(X, y, 1, l2, l1)), 0), abs=1e-8)


@pytest.mark.parametrize("penalty", PENALTIES)
def test_nan_is_refused_under_a_penalty_too(penalty):
    with pytest.raises(rb.DataError, match="row 1, column 0"):
        rb.Perceptron(penalty=penalty, margin=0).fit([[1], [np.nan], [2]], [0, 1, 1])


def test_l1_removes_columns_of_noise_whatever_the_units():
    X, y = datasets.make_classification(2000, 40, n_informative=3, shuffle=False, random_state=0)
    model = rb.Perceptron(penalty="l1", alpha=0.02)
    w = model.fit(X, y).coef_
    assert w[0, :5].any() and np.mean(w[0, 5:] == 0) > 0.8
    assert model.score(X, y) > rb.Perceptron().fit(X, y).score(X, y) - 0.02
    assert model.fit(1024 * X, y).coef_ == pytest.approx(1024 * w)


def test_convergence_is_claimed_only_if_the_penalty_leaves_the_rows_right():
    model = rb.Perceptron(penalty="l1", fit_intercept=False, **CLASSIC)
    for alpha, weight, reason in (0.25, 0, "plateau"), (0.125, 0.5, "converged"):
        model.set_params(alpha=alpha).fit([[1], [-1]], [1, 0])
        assert (model.mistakes_.tolist(), model.coef_[0, 0]) == ([1, 0], weight)
        assert model.stop_reason_ == reason


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"penalty": "l2", "keep": "vote"}, "a penalty cannot go with keep='vote'"),
        ({"penalty": "l1", "keep": "pocket"}, "a penalty cannot go with keep='pocket'"),
        ({"early_stopping": True, "keep": "vote"}, "early_stopping cannot go"),
        ({"penalty": "ridge"}, "penalty must be one of"),
        ({"penalty": "l2", "alpha": -1}, "alpha must"),
        ({"penalty": "elasticnet", "l1_ratio": 2}, "l1_ratio must"),
        ({"early_stopping": True, "validation_fraction": 2}, "validation_fraction must"),
        ({"early_stopping": True, "validation_fraction": 0.001}, "no rows on one side"),
    ],
)
def test_what_cannot_work_is_refused(options, cause):
    with pytest.raises(rb.DataError, match=cause):
        rb.Perceptron(**options).fit(*blobs(20, 2))


def test_early_stopping_never_learns_the_rows_that_it_sets_aside():
    X, y = np.eye(100), np.arange(100) % 4 == 0
    model = rb.Perceptron(early_stopping=True, validation_fraction=0.2, fit_intercept=False)
    unseen = model.fit(X, y).coef_[0] == 0
    assert (unseen[y].sum(), unseen[~y].sum()) == (5, 15)
    with pytest.raises(rb.DataError, match="early_stopping must be False"):
        model.partial_fit(X, y)


@pytest.mark.parametrize("multiclass", ["joint", "ovr"])
def test_early_stopping_waits_for_its_patience_and_prints_each_pass(multiclass, capsys):
    options = {"tol": 1.0, "n_iter_no_change": 3, "verbose": 1, "multiclass": multiclass}
    model = rb.Perceptron(early_stopping=True, **options).fit(*blobs(300, 3, 3, 3))
    assert (model.n_iter_, model.stop_reason_) == (4, "plateau")
    assert capsys.readouterr().out.splitlines()[3].startswith(f"Pass 4: {model.mistakes_[3]} wrong")


def test_sparse_weights_predict_save_and_go_on_learning(tmp_path):
    X, y = gappy(200, 3000, 3, share=0.01)
    model = rb.Perceptron(penalty="l1", alpha=0.003).fit(X, y)
    w, scores, size = model.coef_.copy(), model.decision_function(X), len(pickle.dumps(model))
    rb.save(model.sparsify(), tmp_path / "m")
    assert len(pickle.dumps(model)) < size / 10
    for found in model, rb.load(tmp_path / "m"):
        assert sparse.issparse(found.coef_)
        assert found.decision_function(X).tolist() == scores.tolist()
        assert found.densify().coef_.tolist() == w.tolist()
        assert found.sparsify().partial_fit(X, y).coef_.shape == w.shape
    with pytest.raises(rb.DataError, match="a vote is not one hyperplane"):
        rb.Perceptron(keep="vote").fit(X, y).sparsify()
