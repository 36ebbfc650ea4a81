"""The length of the longest signed row."""

from fractions import Fraction

import numpy as np

from rosenblatt.core.arrays import Array, Values, is_sparse
from rosenblatt.core.deadline import Deadline
from rosenblatt.separability.margin import euclidean
from rosenblatt.solver.oracle import EPSILON, Oracle
from rosenblatt.solver.rationals import dot, fraction
from rosenblatt.solver.shards import Shard, smallest
from rosenblatt.solver.working_set import Scaling

RIVALS = 64


def squared_radius(oracle: Oracle) -> Fraction:
    """R², or a few units of rounding more when very many rows are about as long."""
    scaling = euclidean(oracle, oracle.sample(1), free_bias=False)
    error = 4 * (len(scaling.scale) + 8) * EPSILON
    found = list(oracle.shards.gather(_rivals, scaling, error, oracle.deadline))
    points = oracle.points(np.concatenate([numbers for numbers, _ in found]))
    longest = max(fraction(dot(p.entries, p.entries), p.scale**2) for p in points)
    return longest * (1 + Fraction(error)) if any(more for _, more in found) else longest


def _rivals(shard: Shard, scaling: Scaling, error: float, end: Deadline) -> tuple[Array, bool]:
    """The rows that floats cannot tell from the longest, and whether there are more."""
    parts = [_squares(scaling.cells(floats)) for floats in shard.float_blocks(end)]
    squares = np.concatenate([np.empty(0), *parts]) + scaling.one**2
    rows = np.flatnonzero(squares >= squares.max(initial=0) * (1 - error))
    return shard.numbers[rows[smallest(-squares[rows], RIVALS)]], len(rows) > RIVALS


def _squares(cells: Values) -> Array:
    return np.asarray((cells.power(2) if is_sparse(cells) else cells**2) @ np.ones(cells.shape[1]))
