"""The columns that are combinations of earlier ones, on some rows: found in floats, then proved."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cache

import numpy as np
from scipy import linalg

from rosenblatt.core.arrays import Array, Values, blocks, dense
from rosenblatt.regression.barrier import RIDGE, cholesky
from rosenblatt.separability.regression.zeros import off_planes
from rosenblatt.solver.algebra import dependence
from rosenblatt.solver.oracle import Oracle
from rosenblatt.solver.rationals import BIAS, Vector, primitive, signed_point, whole
from rosenblatt.solver.shards import Shard, spread

LAST_DIGITS = 5e-12
"""The most by which rounding to twelve digits changes a number, relative to its size."""
NEGLIGIBLE = 1e-9


def float_relations(
    Z: Values, weights: Array, gram: Array, scale: Array
) -> dict[int, Array] | None:
    """For each column that seems dependent, a v with Zv ≈ 0 whose last entry is a 1 there.

    `gram` and `scale` are those of `unit_gram`.
    """
    if (factor := cholesky(gram, RIDGE)) is None:
        return None
    # A row of the inverse is its column's best relation to the earlier ones, over the error of it.
    inverse, _ = linalg.lapack.dtrtri(factor, lower=True, overwrite_c=True)
    is_dependent = np.einsum("ij,ij->i", inverse, inverse) > 0.01 / RIDGE
    basis, dependent = np.flatnonzero(~is_dependent), np.flatnonzero(is_dependent)
    relations = np.zeros((len(gram), len(dependent)))
    relations[dependent, np.arange(len(dependent))] = 1
    if len(basis) and (filled := np.flatnonzero(gram.diagonal()[dependent])).size:
        if (factor := cholesky(gram[np.ix_(basis, basis)], 0)) is None:
            return None
        errors = gram[:, dependent[filled]]
        for _ in range(
            3
        ):  # Errors taken from the rows restore the digits that the Gram matrix lost.
            relations[np.ix_(basis, filled)] -= linalg.cho_solve((factor, True), errors[basis])
            errors = _pull(Z, weights, scale[:, None] * relations[:, filled]) * scale[:, None]
        relations[abs(relations) < NEGLIGIBLE * abs(relations).max(axis=0)] = 0
        relations[np.arange(len(gram))[:, None] > dependent] = 0
    return {int(j): v * scale / scale[j] for j, v in zip(dependent, relations.T, strict=True)}


def _pull(Z: Values, weights: Array, V: Array) -> Array:
    """Zᵀ·diag(weights)²·Z·V"""
    parts = ((Z[block], weights[block, None] ** 2) for block in blocks(Z))
    return np.asarray(sum(part.T @ (squares * (part @ V)) for part, squares in parts))


def exact_relations(
    oracle: Oracle, shard: Shard, guesses: Mapping[int, Array]
) -> dict[int, Vector]:
    """For those guesses that lead to one, a hyperplane that scores exactly 0 on all the rows."""

    def hold(*planes: Vector) -> bool:
        return next(off_planes(shard.matrix, planes, oracle.deadline), None) is None

    planes = {j: _simplest(oracle, guess, j) for j, guess in guesses.items()}
    for j in () if hold(*planes.values()) else guesses:
        if not hold(planes[j]):
            planes[j] = _solved(oracle, shard, guesses[j])
            if j not in planes[j] or not hold(planes[j]):
                del planes[j]
    return planes


def _simplest(oracle: Oracle, guess: Array, column: int) -> Vector:
    """Most relations are those of dummy columns, whose weights are small fractions."""
    weights = {j: Fraction(w) for j, w in oracle.coordinates.exact(guess).items() if w}
    near = cache(lambda w: (w / weights[column]).limit_denominator(1000))
    return primitive(whole({j: near(w) for j, w in weights.items()})[0]) if weights else {}


def _solved(oracle: Oracle, shard: Shard, guess: Array) -> Vector:
    """The relation among the guess's columns, from just enough rows to fix it."""
    columns = np.flatnonzero(guess[:-1])
    values = shard.values[:, columns]
    touched = np.flatnonzero((values != 0).sum(axis=1))
    rows = spread(touched, 2**22 // max(1, len(columns)))
    rows = np.append(rows, np.setdiff1d(np.arange(len(shard)), touched)[:1])
    table = np.column_stack([dense(values[rows]), np.full(len(rows), oracle.intercept)])
    table = table / np.maximum(abs(table).max(axis=0), 2.0**-500)
    order = linalg.qr(table.T, mode="r", pivoting=True)[1][: len(columns) + 2]
    exact = shard.matrix.exact_rows(rows[order])
    entries = [signed_point(0, 1, row, oracle.intercept).entries for row in exact]
    used = [BIAS] * oracle.intercept + columns.tolist()
    by_column = [{i: row[j] for i, row in enumerate(entries) if j in row} for j in used]
    factors = dependence(by_column, oracle.deadline)
    return primitive(dict(zip(used, factors, strict=True))) if factors else {}


def nearly_holds(shard: Shard, guess: Array) -> bool:
    """Whether a change in the last digits of its numbers would make each row score 0."""
    columns = np.flatnonzero(guess[:-1])
    values, weights = shard.values[:, columns].astype(np.float64), guess[columns]
    room = LAST_DIGITS * (abs(values) @ abs(weights) + abs(guess[-1]))
    return bool(np.count_nonzero(guess) > 1 and np.all(abs(values @ weights + guess[-1]) <= room))
