"""Each family against SciPy's linear programs, on signed rows that are written out here."""

from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from oracles import by_linear_programs, flat, signed_rows

import rosenblatt as rb
from rosenblatt.regression import overlap
from rosenblatt.regression.barrier import Balance

TABLES = 30


def random_table(family, random):
    count = 2 if family == "binomial" else 3
    n, d = random.integers(count, random.choice([7, 22])), random.integers(1, 5)
    X = random.integers(-2, 3, (n, d)) * (random.random((n, d)) < random.choice([0.4, 1], d))
    if d > 1 and random.random() < 0.25:
        X[:, -1] = 2 * X[:, 0] - random.integers(2)
    y = random.integers(0, count, n) * (random.random(n) < (0.4 if family == "poisson" else 1))
    if family != "poisson":
        y[:count] = range(count)
    return X, y


def compare(family, seed, tables):
    random, seen = np.random.default_rng(seed), Counter()
    for _ in range(tables):
        X, y = random_table(family, random)
        intercept = family == "ordinal" or random.random() < 0.8
        owners, Z = signed_rows(family, X, y, intercept)
        found = rb.find_separation(X, y, intercept, family=family)
        table = flat(found.coefficients)
        assert (found.kind, found.rows, table) == by_linear_programs(owners, Z), (X, y)
        assert not found.fragile

        direction = flat(found.direction)
        scores = np.array(
            [sum(Fraction(x) * w for x, w in zip(z, direction, strict=True)) for z in Z]
        )
        assert min(scores) >= 0 and sorted(set(owners[scores > 0])) == found.rows
        assert not any(
            w for w, x in zip(direction, table, strict=True) if x in ("finite", "aliased")
        )
        if found.columns:
            assert (
                rb.find_separation(X[:, found.columns], y, intercept, family=family).rows
                == found.rows
            )
        seen.update([found.kind, *table])
    return seen


@pytest.mark.parametrize("family", ["binomial", "multinomial", "ordinal", "poisson"])
def test_the_kind_the_rows_and_every_coefficient(family):
    seen = compare(family, 0, TABLES)
    assert {"none", "quasi-complete", "finite", "+inf", "-inf", "either", "aliased"} <= set(seen)


@pytest.mark.parametrize("family", ["binomial", "multinomial"])
def test_the_same_without_the_cheap_proof(family, monkeypatch):
    monkeypatch.setattr(overlap, "MAX_WIDTH", 0)
    assert {"none", "quasi-complete"} <= set(compare(family, 1, TABLES // 2))


def test_the_cheap_proof_is_not_fooled_by_a_float_fit_that_keeps_every_row(monkeypatch):
    keep_all = lambda Z, _: Balance(np.arange(Z.shape[0]), np.ones(Z.shape[0]))  # noqa: E731
    monkeypatch.setattr(overlap, "balance", keep_all)
    assert {"complete", "quasi-complete"} <= set(compare("binomial", 2, TABLES))


@pytest.mark.parametrize("offset", [10**11, 10**13, 10**15])
def test_the_cheap_proof_does_not_take_rounding_for_overlap(offset):
    """The classes lie just either side of a line, and rounding to floats scatters them over it."""
    gap, y = Fraction(1, 10**40), [0, 1] * 20
    along = [Fraction(int(k), 997) for k in np.random.default_rng(0).integers(1, 1000, len(y))]
    X = [[x, offset + x / 3 + (gap if above else -gap)] for x, above in zip(along, y, strict=True)]
    # With a row at the origin, no shift of the column can save its digits.
    assert rb.find_separation([*X, [0, 0]], [*y, 0]).kind == "complete"
