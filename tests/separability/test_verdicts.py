import json
import math
from decimal import Decimal
from fractions import Fraction
from itertools import product
from pathlib import Path

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_iris

import rosenblatt as rb
from rosenblatt.core.deadline import Deadline
from rosenblatt.separability.chance import chance_of_separation
from rosenblatt.solver import algebra

ROOT = Path(__file__).parents[2]
HARD = ROOT / "tests" / "fixtures" / "hard"
INSEPARABLE = {"collinear_decimals", "same_row_both_labels"}
GRID = [[0, 0], [0, 1], [1, 0], [1, 1]]


def proved(X, y, **options):
    verdict = rb.check(X, y, **options)
    assert rb.verify(json.loads(json.dumps(verdict.certificate)), X, y)
    return verdict


@pytest.mark.parametrize("path", sorted(HARD.glob("*.csv")), ids=lambda path: path.stem)
def test_hard_files_get_their_verdict_and_reject_an_altered_proof(path, read):
    X, y = read(path)
    verdict = proved(X, y)
    assert verdict.status == ("inseparable" if path.stem in INSEPARABLE else "separable")
    if verdict.status == "separable":
        change = {"weights": [str(-w) for w in verdict.weights]}
    else:
        change = {"multipliers": [str(m / 2) for m in verdict.multipliers]}
    assert not rb.verify(verdict.certificate | change, X, y)


def test_decimals_on_a_line_leave_it_as_floats(read):
    X, y = read(HARD / "collinear_decimals.csv")
    assert proved(np.array(X, float), y).status == "separable"


def test_a_row_with_both_labels_is_the_whole_proof(read):
    verdict = proved(*read(HARD / "same_row_both_labels.csv"))
    assert (verdict.rows, verdict.multipliers, verdict.point) == ([1, 3], [1, 1], [1, 2])


def test_the_diagonals_of_xor_meet_at_their_midpoints(read):
    verdict = proved(*read(ROOT / "examples" / "xor.csv"))
    assert verdict.multipliers == [Fraction(1, 2)] * 4
    assert verdict.point == [0, 0]
    assert verdict.weights is verdict.bias is verdict.hyperplane is None


def test_no_tolerance_decides_a_narrow_gap():
    assert proved([[0], [1e-10]], [-1, 1]).status == "separable"


@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("sonar", "separable"),
        ("banknote_authentication", "inseparable"),
        ("ionosphere", "inseparable"),
    ],
)
def test_public_data(name, status, data, read):
    assert proved(*read(data(f"{name}.csv"), header=False)).status == status


def test_breast_cancer_is_separable():
    assert proved(*load_breast_cancer(return_X_y=True)).status == "separable"


def test_104_boolean_functions_of_three_inputs_are_separable():
    cube = list(product([0, 1], repeat=3))
    varying = [y for y in product([0, 1], repeat=8) if 0 < sum(y) < 8]
    assert sum(proved(cube, y).status == "separable" for y in varying) + 2 == 104


def test_easy_weights_are_small_integers():
    verdict = rb.check(GRID, ["no", "no", "no", "yes"])
    assert (verdict.weights, verdict.bias) == ([2, 2], -3)
    assert verdict.hyperplane.predict(GRID).tolist() == ["no", "no", "no", "yes"]


def test_without_an_intercept_the_multipliers_sum_to_one_overall():
    verdict = proved([[1], [2]], [0, 1], intercept=False)
    assert verdict.multipliers == [Fraction(2, 3), Fraction(1, 3)]
    assert proved([[0, 0], [1, 2]], [0, 1], intercept=False).rows == [0]
    assert proved([[-1], [2]], [0, 1], intercept=False).bias == 0


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float16, np.float32])
@pytest.mark.parametrize("layout", [np.asfortranarray, sparse.csc_matrix])
def test_any_type_and_layout_is_taken_and_left_unchanged(dtype, layout):
    if dtype is np.float16 and layout is sparse.csc_matrix:
        dtype = np.uint64  # SciPy has no sparse float16.
    X = layout(np.array(GRID, dtype))
    assert proved(X, [0, 0, 0, 1]).status == "separable"
    assert proved(X, [0, 1, 1, 0]).status == "inseparable"
    assert sparse.csr_array(X.astype(float)).toarray().tolist() == GRID


@pytest.mark.parametrize(
    "hide",
    [
        lambda X: X,
        lambda X: X * 2.0 ** np.array([-1000, -300, 0, 0, 300, 1000]),
        lambda X: X.astype(np.int64) + 2**62,
        lambda X: sparse.csr_array(X + np.eye(6)[5] * 2.0**52),
        lambda X: np.c_[X, X, np.ones(len(X))],
        lambda X: [[Decimal(int(x)).scaleb(-400) for x in row] for row in X],
        lambda X: [[1 + Fraction(int(x), 10**40) for x in row] for row in X],
    ],
)
def test_rows_beyond_the_working_set_count_however_they_are_written(hide):
    X = np.random.default_rng(0).integers(-999, 999, (1500, 6)).astype(float)
    y = X @ [1, -2, 3, 5, 7, -11] > 0
    assert proved(hide(X), y).status == "separable"
    X[701], y[701] = X[y][:2].sum(axis=0), False
    X[702], y[702] = 2 * X[701], True
    X[703], y[703] = 0, True
    assert proved(hide(X), y).status == "inseparable"


def test_an_outlier_does_not_hide_the_other_rows():
    X = np.random.default_rng(0).normal(size=(1000, 20))
    X[5, 3] = 1e300
    assert proved(X, X.sum(axis=1) > 0).status == "separable"


def test_classes_in_a_slab_thinner_than_rounding():
    random = np.random.default_rng(0)
    parts, y = random.integers(0, 2**55, (500, 6)), random.integers(0, 2, 500)
    assert proved(np.c_[parts, parts.sum(axis=1) + y], y).status == "separable"
    shares = parts / parts.sum(axis=1, keepdims=True)
    assert len(proved(shares, y).rows) <= 8


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_more_columns_than_rows(layout):
    random = np.random.default_rng(0)
    X, y = random.poisson(0.1, (60, 3000)).astype(float), np.arange(60) % 2
    verdict = proved(layout(X), y)
    assert (verdict.status, verdict.chance) == ("separable", 1)
    X[7] = (X[2] + X[4]) / 2
    assert proved(layout(X), y).rows == [2, 4, 7]


def test_text_columns_are_coded_and_named():
    table = pd.DataFrame({"size": [1, 2, 1, 2], "colour": ["red", "red", "blue", "blue"]})
    assert proved(table, [0, 0, 1, 1]).columns == ("size", "colour=blue", "colour=red")


def test_three_classes_give_a_verdict_for_each_pair():
    X, y = load_iris(return_X_y=True)
    whole = rb.check(X, y)
    verdicts = whole.pairs
    assert (whole.status, whole.classes, whole.n_rows) == ("inseparable", [0, 1, 2], 150)
    assert [verdict.classes for verdict in verdicts] == [(0, 1), (0, 2), (1, 2)]
    assert [verdict.status for verdict in verdicts] == ["separable", "separable", "inseparable"]
    assert min(verdicts[2].rows) >= 50
    assert verdicts[2].evidence.shard.numbers.tolist() == list(range(50, 150))
    assert rb.verify(whole.certificate, X, y)
    assert proved(X, y, positive=0).classes == ("not 0", 0)
    with pytest.raises(rb.DataError, match="positive"):
        rb.max_margin(X, y)


def test_partitions_may_be_empty_uneven_or_of_one_class():
    X, y = load_iris(return_X_y=True)
    parts = da.from_array(X, ((0, 7, 113, 0, 30), -1))
    certificate = rb.check(parts, y).certificate
    assert rb.verify(certificate, X, y)
    assert rb.verify(certificate, parts, y)
    assert not rb.verify(certificate, X, y[::-1])


def test_partitions_share_one_shift_of_a_narrow_column():
    exact = np.array([[10**30 + k] for k in range(600)], object)
    verdict = proved(da.from_array(exact, ((0, 250, 350), 1)), np.arange(600) > 400)
    assert Fraction(-verdict.bias, verdict.weights[0]) == 10**30 + Fraction(801, 2)


def test_only_a_time_limit_leaves_it_undecided():
    verdict = rb.check(GRID, [0, 1, 1, 0], time_limit=0)
    assert verdict.status == "undecided"
    assert not rb.verify(verdict.certificate, GRID, [0, 1, 1, 0])


@pytest.mark.parametrize("limit", [-1, math.nan, "soon"])
def test_a_time_limit_must_be_seconds(limit):
    with pytest.raises(rb.DataError, match="time limit"):
        rb.check(GRID, [0, 1, 1, 0], time_limit=limit)


def test_a_long_solve_runs_in_a_process_that_the_deadline_ends(monkeypatch):
    monkeypatch.setattr(algebra, "LONG", 0)
    assert proved(GRID, [0, 1, 1, 0]).status == "inseparable"
    monkeypatch.setattr(Deadline, "remaining", 0.0)
    with pytest.raises(TimeoutError):
        algebra.echelon([[1, 2], [3, 4]], Deadline())


def test_one_class_is_bad_data():
    with pytest.raises(rb.DataError, match="only one class"):
        rb.check(GRID, [1, 1, 1, 1])


def test_a_huge_proof_can_be_shown():
    verdict = proved([[10**5000], [10**5000 + 1]], [0, 1])
    assert "separable" in repr(verdict)
    assert "Separable" in str(verdict)


@pytest.mark.parametrize(("n", "weights"), [(4, 3), (3, 3), (400, 200), (500, 230), (500, 280)])
def test_chance_is_covers_count(n, weights):
    count = 2 * sum(math.comb(n - 1, k) for k in range(weights))
    assert chance_of_separation(n, weights) == pytest.approx(count / 2**n)


@pytest.mark.parametrize("width", [25, 50, 80])
def test_chance_allows_for_a_rare_class(width):
    random, y = np.random.default_rng(0), np.arange(200) < 20
    verdicts = [rb.check(random.normal(size=(200, width)), y) for _ in range(20)]
    share = np.mean([verdict.status == "separable" for verdict in verdicts])
    assert verdicts[0].chance == pytest.approx(share, abs=0.3)


def test_and_so_does_its_caution():
    X, y = np.random.default_rng(0).normal(size=(1000, 128)), np.arange(1000) < 10
    assert "Take care: with so small a class" in rb.check(X, y).to_text()
    assert rb.check(X, y, intercept=False).chance is None


def special_rows(kind, random):
    numbers, levels = random.normal(size=(40, 22)), np.eye(40)
    flags = random.integers(2, size=(40, 13))
    return {
        "in general position": numbers,
        "a column repeated": np.repeat(numbers[:, :2], 15, axis=1),
        "both levels of flags": np.hstack([flags, 1 - flags]),
        "levels of one row": np.hstack([numbers[:, :2], levels[:, :22]]),
        "rows repeated": levels[np.arange(40) % 25],
        "in unlike units": numbers * np.logspace(-12, 12, 22) + np.logspace(-9, 15, 22),
    }[kind]


@pytest.mark.parametrize(
    "kind",
    [
        "in general position",
        "a column repeated",
        "both levels of flags",
        "levels of one row",
        "rows repeated",
        "in unlike units",
    ],
)
def test_chance_is_the_share_of_shuffled_labels_that_are_separable(kind):
    X, y = special_rows(kind, random := np.random.default_rng(0)), np.arange(40) % 2
    share = np.mean([rb.check(X, random.permutation(y)).status == "separable" for _ in range(60)])
    assert rb.check(X, y).chance == pytest.approx(share, abs=0.2)


def test_a_few_repeated_rows_do_not_hide_that_wide_rows_are_always_separable():
    rows = np.arange(60) % 56
    verdict = rb.check(np.random.default_rng(0).normal(size=(56, 200))[rows], rows % 2)
    assert verdict.chance == 1 and "Take care" in verdict.to_text()
