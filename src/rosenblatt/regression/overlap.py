"""A cheap proof that many rows are tied, with their exact span.

Let Z hold some signed rows, and weigh them by any α > 0, so that M = diag(α)·Z and r = Zᵀα. If
Zb ≥ 0, then ‖Mb‖ ≤ αᵀZb = r·b. So if the least singular value of M is above ‖r‖, b is 0. That takes
independent columns, so each of the others is first shown, exactly, to be a combination of them.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache

import numpy as np
from scipy import linalg, sparse

from rosenblatt.core.arrays import Array, Values, blocks, dense, is_sparse
from rosenblatt.regression.barrier import RIDGE, balance, cholesky, unit_gram
from rosenblatt.regression.span import Span, off_planes
from rosenblatt.solver.algebra import dependence
from rosenblatt.solver.oracle import EPSILON, Oracle
from rosenblatt.solver.rationals import BIAS, Vector, primitive, signed_point, whole
from rosenblatt.solver.shards import FloatRows, Shard, spread
from rosenblatt.solver.working_set import centre

MAX_WIDTH = 4096
SAMPLE_CELLS = 2**21


@dataclass(frozen=True)
class Overlap:
    rows: Array
    """The rows that seem tied. There may be more."""
    rank: int = 0
    """What they seem to span."""
    span: Span = field(default_factory=Span)
    proved: bool = False
    near: frozenset[int] = frozenset()
    """Columns that, on these rows, are dependent in all the digits that are trusted."""

    def fragile_given(self, decided: Array, span: Span) -> frozenset[int]:
        """Those columns, if the exact answer is not the one that floats saw."""
        alike = len(span.tails) == self.rank and not np.isin(self.rows, decided).any()
        return frozenset() if alike else self.near


def overlap(oracle: Oracle, shard: Shard, doubt: Array) -> Overlap:
    """`shard` holds all the oracle's rows. `doubt` is each column's relative error."""
    width = shard.values.shape[1]
    found = Overlap(np.empty(0, int))
    if width > MAX_WIDTH or not len(shard):
        return found
    enough = max(SAMPLE_CELLS * len(shard) // max(1, shard.values.size), 20 * width)
    if 2 * enough < len(shard):  # The span of a sample is often that of all the tied rows.
        chosen = np.sort(np.random.default_rng(0).choice(len(shard), enough, replace=False))
        found = _among(oracle, shard.take(chosen), doubt)
    return found if found.proved and len(found.rows) > enough // 2 else _among(oracle, shard, doubt)


def _among(oracle: Oracle, shard: Shard, doubt: Array) -> Overlap:
    nothing, deadline = Overlap(np.empty(0, int)), oracle.deadline
    floats = shard.floats(slice(None))
    Z, middle = _centred(oracle, floats)
    if not Z.shape[1] or (found := balance(Z, deadline)) is None:
        return nothing
    if len(found.rows) < len(shard):
        shard, Z = shard.take(found.rows), Z[found.rows]
    weights = found.weights
    gram, scale = unit_gram(Z, weights, deadline)
    if (relations := float_relations(Z, weights, gram, scale)) is None:
        return nothing

    first = BIAS if oracle.intercept else 0
    guesses = {k + first: _uncentred(v, middle, first) for k, v in relations.items()}
    planes = exact_relations(oracle, shard, guesses)
    basis = np.setdiff1d(np.arange(Z.shape[1]), list(relations))
    seen = Overlap(shard.numbers, len(basis))
    if failed := [guesses[j] for j in guesses.keys() - planes.keys()]:
        near = (nearly_related(shard, guess, doubt) for guess in failed)
        return replace(seen, near=frozenset().union(*near))
    if not _is_proved(middle, weights @ Z, weights, gram, scale, basis):
        return seen
    return replace(seen, span=Span.under(planes, (basis + first).tolist()), proved=True)


def _centred(oracle: Oracle, floats: FloatRows) -> tuple[Values, Array]:
    """The rows y·(1, u - middle), and the middle. With no intercept they are y·u."""
    values, signs = floats.values, floats.signs.astype(np.float64)[:, None]
    middle = np.zeros(values.shape[1])
    if is_sparse(values):
        middle = centre(oracle.coordinates, floats) * oracle.intercept
        Z = values.copy()
        Z.data -= middle[Z.indices]
        Z = sparse.hstack([np.ones((len(signs), 1)), Z], format="csr") if oracle.intercept else Z
        Z.data *= np.repeat(signs, np.diff(Z.indptr))
    elif oracle.intercept:
        middle = np.median(values[spread(np.arange(len(values)), 255)], axis=0)
        Z = np.column_stack([np.ones(len(values)), values])
        Z[:, 1:] -= middle
        Z *= signs
    else:
        Z = values * signs
    return Z, np.append(0, middle) if oracle.intercept else middle


def _uncentred(relation: Array, middle: Array, first: int) -> Array:
    """As weights for u, and then the bias."""
    if first != BIAS:
        return np.append(relation, 0)
    bias = relation[0] - relation @ middle
    noise = 1e-11 * (abs(relation[0]) + abs(relation) @ abs(middle))
    return np.append(relation[1:], bias if abs(bias) > noise else 0.0)


def _is_proved(
    middle: Array, sums: Array, weights: Array, gram: Array, scale: Array, basis: Array
) -> bool:
    """Whether, in the basis columns, the true M has σ_min > ‖r‖, whatever rounding has done.

    M has columns of length 1 at most. Each bound below is at least twice the first-order one.
    """
    n, p = len(weights), len(basis)
    size = math.sqrt(p)
    # A number is rounded once as it is read, and again as it is centred.
    drift = 2 * EPSILON * (size + np.linalg.norm(weights) * np.linalg.norm((middle * scale)[basis]))
    drift += 2.0**-500 * n * p * (1 + weights.max())  # Underflow, for a scale under 2**400
    imbalance = np.linalg.norm((scale * sums)[basis]) * 1.01
    imbalance += math.sqrt(n) * ((n + 2) * EPSILON * size + drift)
    # Forming MᵀM and factoring it each move its eigenvalues by at most ε/2 · terms · trace.
    least = 1.01 * (imbalance + drift) ** 2 + (n + p + 8) * EPSILON * p
    return not p or cholesky(gram[np.ix_(basis, basis)], -float(least)) is not None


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
    if not hold(*planes.values()):
        for j in guesses:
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
    used = ([BIAS] if oracle.intercept else []) + columns.tolist()
    by_column = [{i: row[j] for i, row in enumerate(entries) if j in row} for j in used]
    factors = dependence(by_column, oracle.deadline)
    return primitive(dict(zip(used, factors, strict=True))) if factors else {}


def nearly_related(shard: Shard, guess: Array, doubt: Array) -> list[int]:
    """The guess's columns, if a change in their last digits would make each row score 0."""
    columns = np.flatnonzero(guess[:-1])
    values, weights = shard.values[:, columns].astype(np.float64), guess[columns]
    sizes, least = abs(values), doubt[columns].min(initial=1)
    room = sizes @ (abs(weights) * doubt[columns]) + abs(guess[-1]) * least
    if np.count_nonzero(guess) < 2 or np.any(abs(values @ weights + guess[-1]) > room):
        return []
    terms = np.asarray(sizes.sum(axis=0)).ravel() * abs(weights)
    return list(columns[terms > room.sum()].tolist())  # The others only fit the rounding.
