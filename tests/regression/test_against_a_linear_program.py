"""Each family against SciPy's linear programs, on signed rows that are written out here."""

from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import linprog

import rosenblatt as rb
from rosenblatt.regression import overlap
from rosenblatt.regression.barrier import Balance

TABLES = 30


def signed_rows(family, X, y, intercept):
    """Pairs of a row's number and a signed row, in the order of the table of coefficients."""
    count = max(y) + 1
    for i, (x, own) in enumerate(zip(X, y, strict=True)):
        full = np.array([1] * intercept + list(x))
        if family == "binomial":
            yield i, full if own else -full
        elif family == "poisson":
            yield from [(i, -full), (i, full)][: 1 + (own > 0)]
        elif family == "multinomial":
            for other in set(range(count)) - {own}:
                yield i, np.kron((np.eye(count)[own] - np.eye(count)[other])[1:], full)
        else:
            if own < count - 1:
                yield i, np.append(np.eye(count - 1)[own], -x)
            if own > 0:
                yield i, np.append(-np.eye(count - 1)[own - 1], x)


def by_linear_programs(owners, Z):
    """The kind, the rows and the coefficients."""
    ranks = [np.linalg.matrix_rank(Z[:, :j]) if j else 0 for j in range(Z.shape[1] + 1)]
    kept, (m, p) = np.diff(ranks) > 0, Z.shape
    lifted = linprog(
        np.append(np.zeros(p), -np.ones(m)),
        np.hstack([-Z, np.eye(m)]),
        np.zeros(m),
        bounds=[(None, None)] * p + [(0, 1)] * m,
    )
    decided = lifted.x[p:] > 0.5

    def reaches(j, sign):
        box = [(-1, 1) if keep else (0, 0) for keep in kept]
        return (
            decided.any() and -linprog(-sign * np.eye(p)[j], -Z, np.zeros(m), bounds=box).fun > 1e-7
        )

    fates = {(0, 0): "finite", (1, 0): "+inf", (0, 1): "-inf", (1, 1): "either"}
    table = [fates[reaches(j, 1), reaches(j, -1)] if kept[j] else "aliased" for j in range(p)]
    kind = "complete" if decided.all() else "quasi-complete" if decided.any() else "none"
    return kind, sorted(set(owners[decided].tolist())), table


def flat(table):
    inner = (x.values() if isinstance(x, dict) else [x] for x in table.values())
    return [x for values in inner for x in values]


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
        owners, Z = map(np.array, zip(*signed_rows(family, X, y, intercept), strict=True))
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
