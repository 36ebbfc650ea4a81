import math
from fractions import Fraction
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_iris

import rosenblatt as rb
from rosenblatt.core.deadline import Deadline
from rosenblatt.separability.blocking import Blockers

EXAMPLES = Path(__file__).parents[2] / "examples"
THREE = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]


def status_without(rows, X, y):
    return rb.check(np.delete(X, rows, axis=0), np.delete(y, rows)).status


@pytest.mark.parametrize(
    ("name", "width", "radius", "gamma", "bound"),
    [
        ("three_points", 1.414214, 5.099020, 0.471405, 117),
        ("two_squares", 0.116485, 3.707298, 0.111826, 1099.07),
        ("iris_sepals", 0.121635, 7.761443, 0.052169, 22133.78),
    ],
)
def test_the_worked_examples(name, width, radius, gamma, bound, read):
    X, y = read(EXAMPLES / f"{name}.csv")
    margin, found = rb.max_margin(X, y), rb.mistake_bound(X, y)
    figures = margin.lower, margin.upper, found.radius, found.gamma
    assert [round(x, 6) for x in figures] == [width, width, radius, gamma]
    assert round(found.bound, 2) == bound


def test_the_bound_is_rounded_to_the_safe_side():
    found = rb.mistake_bound(*THREE)
    assert Fraction(found.radius) ** 2 >= 26
    assert Fraction(found.gamma) ** 2 <= Fraction(2, 9)
    assert found.bound == 117


def test_a_start_adds_to_the_bound():
    found = rb.mistake_bound(*THREE, rate=0.5, start=[1, 2, 2])
    assert found.bound == pytest.approx(117 + 2 * 3 / (0.5 * math.sqrt(2 / 9)))


@pytest.mark.parametrize("options", [{"rate": 0}, {"start": [1, 1]}, {"start": "random"}])
def test_a_wrong_rate_or_start_is_refused(options):
    with pytest.raises(rb.DataError, match=next(iter(options))):
        rb.mistake_bound(*THREE, **options)


def test_the_widest_hyperplane_bisects_the_closest_points():
    margin = rb.max_margin(*THREE)
    assert [point.tolist() for point in margin.closest_points] == [[3, 3], [1, 1]]
    assert margin.hyperplane.scores([[3, 3], [1, 1]]) == pytest.approx([2**0.5, -(2**0.5)])


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("intercept", [True, False])
def test_the_margin_is_bounded_within_a_millionth(layout, intercept):
    X, y = load_breast_cancer(return_X_y=True)
    margin = rb.max_margin(layout(X), y, intercept=intercept)
    assert margin.lower <= margin.upper <= margin.lower * (1 + 1e-6)
    assert margin.hyperplane.distance(X).min() == pytest.approx(margin.lower, rel=1e-6)
    assert not len(margin.hyperplane.misclassified(X, y))


def test_the_radius_covers_many_rows_of_nearly_one_length():
    X = np.random.default_rng(0).normal(size=(500, 3))
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    radius = Fraction(rb.mistake_bound(X, X[:, 0] > 0).radius)
    assert max(1 + sum(Fraction(x) ** 2 for x in row) for row in X) <= radius**2 < 2 + 1e-12


@pytest.mark.parametrize("verb", [rb.max_margin, rb.mistake_bound])
def test_no_margin_without_separation_or_time(verb):
    with pytest.raises(rb.DataError, match="no hyperplane separates"):
        verb(*XOR)
    with pytest.raises(TimeoutError):
        verb(*THREE, time_limit=0)


def test_one_row_blocks_versicolor_from_virginica():
    X, y = (part[50:] for part in load_iris(return_X_y=True))
    blocking = rb.blocking_rows(X, y, time_limit=None)
    assert (len(blocking.rows), blocking.lower_bound, blocking.fewest) == (1, 1, True)
    assert status_without(blocking.rows, X, y) == "separable"


@pytest.mark.parametrize(("name", "most"), [("banknote_authentication", 7), ("ionosphere", 6)])
def test_few_rows_block_the_public_data(name, most, data, read):
    """Counts steps rather than seconds, so that a slow machine gets as far."""
    X, y = read(data(f"{name}.csv"), header=False)
    problem = rb.check(X, y).evidence.problem
    blockers = Blockers(problem.shard().signs, True)
    for _ in islice(blockers.narrow(problem.oracle(Deadline())), 20_000):
        if len(blockers.rows) <= most:
            break
    assert len(blockers.rows) <= most
    assert status_without(sorted(blockers.rows), X, y) == "separable"


def test_nothing_blocks_separable_rows():
    blocking = rb.blocking_rows(*THREE)
    assert (blocking.rows, blocking.fewest) == ([], True)


def test_blocking_rows_leave_both_classes_when_they_can():
    assert rb.blocking_rows([[0], [1], [2]], [0, 1, 0]).rows in ([0], [2])


def test_with_no_time_the_answer_is_true_but_not_fewest():
    blocking = rb.blocking_rows(*XOR, time_limit=0)
    assert (blocking.rows, blocking.lower_bound, blocking.fewest) == ([1, 2], 0, False)


def test_quasi_complete_separation_names_its_column_and_rows():
    X = [[0, 1], [0, 2], [0, 3], [0, 4], [1, 1], [1, 3]]
    found = rb.find_separation(X, [0, 1, 1, 0, 1, 1])
    assert (found.kind, found.columns, found.rows) == ("quasi-complete", [0], [4, 5])


def test_complete_separation_and_none():
    found = rb.find_separation([[5, 1], [3, 2], [4, 3], [5, 4]], [0, 0, 1, 1])
    assert (found.kind, found.columns, found.rows) == ("complete", [1], [0, 1, 2, 3])
    found = rb.find_separation(*XOR)
    assert (found.kind, found.columns, found.rows) == ("none", [], [])


def test_endometrial_is_quasi_complete_through_nv(data):
    table = pd.read_csv(data("endometrial.csv"))
    found = rb.find_separation(table.drop(columns="HG"), table["HG"])
    assert (found.kind, found.columns, len(found.rows)) == ("quasi-complete", ["NV"], 13)
    assert found.rows == np.flatnonzero(table["NV"]).tolist()


def test_the_rare_levels_of_adult_are_named(data):
    table = pd.read_csv(data("adult.data.gz"), header=None, skipinitialspace=True)
    X = pd.get_dummies(table.iloc[:, :-1], prefix="", prefix_sep="")
    found = rb.find_separation(sparse.csr_array(X.to_numpy(float)), table.iloc[:, -1])
    assert list(X.columns[found.columns]) == [
        "Never-worked",
        "Without-pay",
        "Preschool",
        "Holand-Netherlands",
        "Outlying-US(Guam-USVI-etc)",
    ]
    assert found.rows == np.flatnonzero(X.iloc[:, found.columns].any(axis=1)).tolist()


def test_a_level_that_decides_many_rows_is_named_alone():
    random = np.random.default_rng(0)
    levels = np.minimum(random.integers(0, 160, 8000), 120)
    y = (random.random(8000) < 0.5) | (levels == 120)
    found = rb.find_separation(np.eye(121)[levels][:, ::-1], y)
    assert found.rows == np.flatnonzero(levels == 120).tolist()
    assert found.columns == [0]
