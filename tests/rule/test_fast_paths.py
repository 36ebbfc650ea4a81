"""Each way of going faster must make the updates that the plain loop makes."""

from threading import get_ident

import numpy as np
import pytest
from oracles import blobs, naive_perceptron
from scipy import sparse, stats

import rosenblatt as rb
from rosenblatt.rule import orders
from rosenblatt.rule.orders import shuffle
from rosenblatt.rule.settings import Settings
from rosenblatt.training.fit import examples

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
CLASSIC = {"keep": "last", "margin": 0, "shuffle": False, "tol": None}


def integer_rows(n, d, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.integers(-9, 10, (n, d))
    scores = X @ rng.integers(-20, 21, d) + 7
    return X[scores != 0], np.sign(scores[scores != 0])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("layout", [np.asarray, np.asfortranarray, sparse.csr_array])
@pytest.mark.parametrize("d", [3, 16, 77])
def test_vector_sums_make_the_updates_of_a_naive_loop(dtype, layout, d):
    X, y = integer_rows(150, d)
    w, b, _, _ = naive_perceptron(X.tolist(), y.tolist(), 6)
    model = rb.Perceptron(**CLASSIC, max_iter=6).fit(layout(X.astype(dtype)), y)
    assert (model.coef_[0].tolist(), model.intercept_[0]) == (w, b)


@pytest.mark.parametrize("options", [{}, {"margin": 1, "keep": "average", "shuffle": True}])
def test_skipping_safe_rows_changes_no_update(monkeypatch, options):
    X, y = integer_rows(9000, 8)
    screens, screen = [], examples.screen
    monkeypatch.setattr(examples, "screen", lambda *args: screens.append(1) or screen(*args))
    quick = rb.Perceptron(**CLASSIC | options, max_iter=400).fit(X, y)
    plain = rb.Perceptron(**CLASSIC | options, max_iter=400).fit(sparse.csr_array(X), y)
    assert screens
    assert quick.mistakes_.tolist() == plain.mistakes_.tolist()
    assert quick.coef_.tolist() == plain.coef_.tolist()
    if not options:
        assert quick.coef_[0].tolist() == rb.trace(X, y, max_passes=400).weights.tolist()


@pytest.mark.parametrize("jobs", [1, 2, 5])
def test_scoring_all_classes_in_one_visit_equals_a_perceptron_for_each(jobs):
    X = integer_rows(200, 21)[0]
    y = X[:, :5].argmax(axis=1)
    model = rb.Perceptron(**CLASSIC, multiclass="ovr", max_iter=4, n_jobs=jobs).fit(X, y)
    for k in range(5):
        w, b, _, _ = naive_perceptron(X.tolist(), np.where(y == k, 1, -1).tolist(), 4)
        assert (model.coef_[k].tolist(), model.intercept_[k]) == (w, b)


@pytest.mark.parametrize("classes", [3, 4])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_the_thread_count_does_not_change_the_model(monkeypatch, classes, layout):
    threads, visit = set(), examples.visit
    monkeypatch.setattr(examples, "visit", lambda *args: threads.add(get_ident()) or visit(*args))
    rng = np.random.default_rng(0)
    X, y = (
        layout(rng.normal(size=(70_000, 20)).astype(np.float32)),
        rng.integers(classes, size=70_000),
    )
    one, two = (rb.Perceptron(multiclass="ovr", max_iter=3, n_jobs=j).fit(X, y) for j in (1, 2))
    assert threads - {get_ident()}
    assert one.coef_.tobytes() == two.coef_.tobytes()


def test_work_cut_into_slices_gives_the_same_model(monkeypatch):
    X, y = integer_rows(500, 6)
    whole = rb.Perceptron(max_iter=5).fit(X, y)
    monkeypatch.setattr(examples, "SLICE_CELLS", 300)
    assert rb.Perceptron(max_iter=5).fit(X, y).coef_.tolist() == whole.coef_.tolist()


def test_a_shuffle_draws_every_permutation_about_equally():
    order, seen = np.empty(4, np.uint32), []
    for draw in range(4800):
        shuffle(order, 0, draw)
        seen.append(tuple(order))
    counts = np.unique(seen, axis=0, return_counts=True)[1]
    assert len(counts) == 24
    assert stats.chisquare(counts).pvalue > 1e-6


def test_many_rows_are_shuffled_in_runs_unless_sorted_by_label():
    n = orders.MANY_ROWS + 5
    X, y = blobs(n, 4, 3)
    mixed = np.random.default_rng(0).permutation(n)
    for rows, in_runs in (mixed, True), (np.argsort(y, kind="stable"), False):
        data = examples.Examples(X[rows], y[rows].astype(np.uint16))
        first, second = (data.order(Settings(), draw) for draw in range(2))
        assert np.sort(first).tolist() == list(range(n))
        assert np.mean(first == second) < 0.01
        assert (np.mean(np.diff(first) == 1) > 0.9) == in_runs


@pytest.mark.parametrize("seed", range(40))
def test_many_passes_in_one_call_end_where_single_passes_do(monkeypatch, seed):
    rng = np.random.default_rng(seed)
    X, y = blobs(rng.choice([12, 60, 300]), rng.choice([2, 9, 70]), rng.choice([2, 4]), 4, seed)
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    y = np.where(rng.random(len(y)) < rng.choice([0, 0.2]), np.roll(y, 1), y)
    choices = {
        "multiclass": ["joint", "ovr"],
        "margin": [0, 1, 1],
        "shuffle": [False, True],
        "tol": ["auto", "auto", "auto", 1e-3, None],
        "max_iter": [7, 1000, 1000],
        "class_weight": [None, "balanced"],
    }
    options = {name: values[rng.integers(len(values))] for name, values in choices.items()}
    calls, sweep_repeatedly = [], examples.sweep_repeatedly
    monkeypatch.setattr(
        examples, "sweep_repeatedly", lambda *args: calls.append(1) or sweep_repeatedly(*args)
    )
    quick = rb.Perceptron(**options).fit(X, y)
    monkeypatch.setattr(examples, "SMALL_TABLE_CELLS", 0)
    plain = rb.Perceptron(**options).fit(X, y)
    assert calls
    assert quick.stop_reason_ == plain.stop_reason_
    assert quick.mistakes_.tolist() == plain.mistakes_.tolist()
    assert quick.fit_.learner.passes == plain.fit_.learner.passes == plain.n_iter_
    for mine, theirs in zip(quick.fit_.learner.state, plain.fit_.learner.state, strict=True):
        assert mine.tolist() == theirs.tolist()
