"""Hostile numbers, against a simplex method in fractions that shares nothing with the search."""

import json
import sys
from decimal import Decimal
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import rosenblatt as rb
from rosenblatt.solver.rationals import simplest_between

SMALL = st.integers(-2, 2)
FLOATS = [
    SMALL.map(float),
    SMALL.map(lambda k: k / 10),
    SMALL.map(lambda k: k * 5e-324),
    SMALL.map(lambda k: k + 2.0**52),
    st.floats(allow_nan=False, allow_infinity=False),
]
OTHERS = [
    SMALL.map(lambda k: k + 2**70),
    SMALL.map(lambda k: Decimal(k).scaleb(-400)),
    SMALL.map(lambda k: 1 + Fraction(k, 10**30)),
    st.fractions(-3, 3, max_denominator=9),
]


@st.composite
def problems(draw, kinds=FLOATS + OTHERS):
    n, columns = (
        draw(st.integers(2, 7)),
        draw(st.lists(st.sampled_from(kinds), min_size=1, max_size=3)),
    )
    X = [[draw(column) for column in columns] for _ in range(n)]
    return X, [-1, 1] + [draw(st.sampled_from([-1, 1])) for _ in range(n - 2)]


def signed(X, y, intercept):
    return [[s * Fraction(x) for x in row + [1] * intercept] for row, s in zip(X, y, strict=True)]


def cancel(Z, row=None):
    """Whether non-negative multipliers, positive on `row` or on any row, sum the rows to 0."""
    n = len(Z)
    table = [[*column, 0] for column in zip(*Z, strict=True)]
    table.append([Fraction(row in (None, i)) for i in range(n)] + [1])
    basis = [n + k for k in range(len(table))]
    while True:
        artificial = [line for line, b in zip(table, basis, strict=True) if b >= n]
        costs = [sum(line[j] for line in artificial) for j in range(n + 1)]
        if costs[n] == 0 or max(costs[:n], default=0) <= 0:
            return costs[n] == 0
        j = next(j for j in range(n) if costs[j] > 0)
        *_, k = min((line[n] / line[j], basis[k], k) for k, line in enumerate(table) if line[j] > 0)
        pivot = [x / table[k][j] for x in table[k]]
        table = [[x - line[j] * p for x, p in zip(line, pivot, strict=True)] for line in table]
        table[k], basis[k] = pivot, j


@settings(max_examples=300, derandomize=True)
@given(problems(), st.booleans())
def test_every_verdict_is_right_and_verifies(problem, intercept):
    X, y = problem
    verdict = rb.check(X, y, intercept=intercept)
    assert verdict.status == ("inseparable" if cancel(signed(X, y, intercept)) else "separable")
    assert rb.verify(json.loads(json.dumps(verdict.certificate)), X, y)
    assert len(verdict.rows or []) <= len(X[0]) + 1 + intercept


@settings(derandomize=True)
@given(problems(FLOATS), st.booleans())
def test_sparse_storage_never_changes_the_verdict(problem, intercept):
    X, y = problem
    verdict = rb.check(sparse.csr_array(np.array(X)), y, intercept=intercept)
    assert verdict.status == rb.check(X, y, intercept=intercept).status
    assert rb.verify(verdict.certificate, X, y)


@settings(derandomize=True)
@given(problems(), st.data())
def test_rescaling_shifting_and_reordering_never_change_the_verdict(problem, data):
    X, y = problem
    sizes = st.builds(
        lambda k, e: k * Fraction(10) ** e, SMALL.filter(bool), st.integers(-400, 400)
    )
    columns = data.draw(st.permutations(range(len(X[0]))))
    maps = [(j, data.draw(sizes), data.draw(sizes)) for j in columns]
    order = data.draw(st.permutations(range(len(X))))
    moved = [[Fraction(X[i][j]) * scale + shift for j, scale, shift in maps] for i in order]
    assert rb.check(moved, [y[i] for i in order]).status == rb.check(X, y).status


@settings(derandomize=True)
@given(problems(), st.booleans())
def test_the_margin_is_attained_and_the_radius_is_safe(problem, intercept):
    X, y = problem
    Z = signed(X, y, intercept)
    if cancel(Z):
        return
    margin = rb.max_margin(X, y, intercept=intercept)
    assert not len(margin.hyperplane.misclassified(X, y))
    nearest = min(margin.hyperplane.distance(X).min(), sys.float_info.max)
    assert margin.lower * (1 - 1e-6) <= nearest <= margin.upper * (1 + 1e-6)
    radius = rb.mistake_bound(X, y, intercept=intercept).radius
    assert radius == np.inf or Fraction(radius) ** 2 >= max(sum(x * x for x in z) for z in Z)


@pytest.mark.filterwarnings("ignore:Fragile")
@settings(derandomize=True)
@given(problems() | problems([SMALL]), st.booleans())
def test_the_decided_rows_are_those_in_no_core_and_the_columns_suffice(problem, intercept):
    X, y = problem
    found = rb.find_separation(X, y, intercept=intercept)
    for rows in (X, [[row[j] for j in found.columns] for row in X]):
        Z = signed(rows, y, intercept)
        assert found.rows == [i for i in range(len(Z)) if not cancel(Z, i)]


@settings(max_examples=60, derandomize=True)
@given(problems() | problems([SMALL]), st.booleans())
def test_the_blocking_rows_are_the_fewest(problem, intercept):
    X, y = problem
    Z = signed(X, y, intercept)

    def enough(gone):
        return not cancel([z for i, z in enumerate(Z) if i not in gone])

    found = rb.blocking_rows(X, y, time_limit=None, intercept=intercept)
    assert found.fewest
    assert enough(found.rows)
    assert not found.rows or not any(map(enough, combinations(range(len(Z)), len(found.rows) - 1)))


@settings(derandomize=True)
@given(st.lists(st.fractions(-5, 5, max_denominator=60), min_size=2, max_size=2).map(sorted))
def test_no_fraction_in_the_interval_is_simpler(ends):
    low, high = ends
    found = simplest_between(low, high)
    assert low <= found <= high
    assert all(high * q // 1 < low * q for q in range(1, found.denominator))


@pytest.mark.parametrize(
    "nudge", [0, *(s * Fraction(1, 10**k) for k in (12, 16, 17) for s in (1, -1))]
)
def test_a_hyperplane_that_only_floats_believe_is_never_given(nudge):
    """A row lies on the segment between two of the other class, or a hair's breadth beside it."""
    random = np.random.default_rng(0)
    for _ in range(40):
        *tenths, share = (Fraction(int(k), 10) for k in random.integers(1, 10, 5))
        first, last = np.array(tenths[:2]), np.array(tenths[2:])
        between = first + share * (last - first) + [0, nudge]
        X, y = [list(first), list(last), list(between)], [1, 1, -1]
        verdict = rb.check(X, y)
        assert verdict.status == ("inseparable" if cancel(signed(X, y, True)) else "separable")
        assert rb.verify(verdict.certificate, X, y)
