"""The widest hyperplane, with its margin proved from both sides.

Any hyperplane bounds the margin from below, and any point of the hull bounds it from above.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from rosenblatt.core.arrays import Array, Values, is_sparse
from rosenblatt.core.deadline import Deadline
from rosenblatt.solver.oracle import EPSILON, Oracle
from rosenblatt.solver.rationals import (
    BIAS,
    Point,
    Vector,
    combine,
    dot,
    fraction,
    magnitude,
    scaled_float,
    whole,
)
from rosenblatt.solver.shards import FloatRows, Shard, smallest
from rosenblatt.solver.threads import one_thread
from rosenblatt.solver.wolfe_exact import nearest_point
from rosenblatt.solver.working_set import Guess, Scaling, centre, nearest, working_size

TIGHT = Fraction(1, 10**6)
"""How far the squares of the two bounds may differ, relatively, before floats are given up."""
SMALL = 12
"""So few supporting rows are quick to solve exactly."""


@dataclass(frozen=True)
class Widest:
    plane: Vector
    lower: Fraction
    upper: Fraction
    """Bounds on the square of the margin."""
    points: tuple[dict[int, Fraction], ...]
    """For each group, a point of the hull of its signed rows."""


def widest(oracle: Oracle, free_bias: bool) -> Widest:
    """For separable rows. A free bias does not count in the norm, as in the geometric margin."""
    groups = 2 if free_bias else 1
    sample = oracle.sample(working_size(oracle))
    with one_thread(oracle.cells):
        guess = nearest(oracle, euclidean(oracle, sample, free_bias), sample, groups, slack=1e-9)
    if len(guess.support) > SMALL and (found := _from_floats(oracle, guess, groups)):
        return found
    return _exactly(oracle, guess, groups)


def euclidean(oracle: Oracle, sample: FloatRows, free_bias: bool) -> Scaling:
    """The user's own geometry, shrunk by one factor so that no row is much longer than 1."""
    coordinates = oracle.coordinates
    size = coordinates.high - coordinates.low if free_bias else coordinates.reach
    tops = (np.frexp(size)[1] + coordinates.exponents)[size > 0].tolist()
    constant = oracle.intercept and not free_bias
    if constant:
        tops += [0, *map(magnitude, coordinates.shifts.values())]
    top = max(tops, default=0)
    live = size > 0
    live[list(coordinates.shifts)] |= constant
    scale = np.ldexp(live, np.clip(coordinates.exponents - top, -1000, 1000), dtype=np.float64)
    offset = -centre(coordinates, sample) * scale if free_bias else np.zeros(len(scale))
    if constant:
        for j, shift in coordinates.shifts.items():
            offset[j] = scaled_float(*shift.as_integer_ratio(), top)
    return Scaling(scale, offset, scaled_float(1, 1, top) if constant else 0.0)


def _from_floats(oracle: Oracle, guess: Guess, groups: int) -> Widest | None:
    if not np.isfinite(guess.plane).all() or not guess.plane[:-1].any():
        return None
    support = oracle.points(guess.support)
    shares = {i: Fraction(w) / support[i].scale for i, w in enumerate(guess.weights.tolist())}
    factors = whole(shares)[0]
    points = _means(support, [factors.get(i, 0) for i in range(len(support))], groups)
    plane = whole(oracle.coordinates.exact(guess.plane))[0]
    level = min(fraction(dot(plane, point.entries), point.scale) for point in support)
    floor = level * (1 - TIGHT / 100)
    lower, upper = floor**2 / _square(plane, groups), _upper(points)
    if floor <= 0 or lower < upper * (1 - TIGHT) or oracle.offenders(plane, 1, floor):
        return None
    return Widest(plane, lower, upper, points)


def _exactly(oracle: Oracle, guess: Guess, groups: int) -> Widest:
    points = oracle.points(guess.support)
    start: Mapping[int, float] = dict(zip(guess.support, guess.weights.tolist(), strict=True))
    while True:
        found = nearest_point(points, start, groups, oracle.deadline)
        plane = found.vector
        levels = {p.sign: fraction(dot(plane, p.entries), p.scale) for p in found.support}
        if groups == 2:
            plane = whole({**plane, BIAS: (levels[-1] - levels[1]) / 2})[0]
        level = fraction(dot(plane, found.support[0].entries), found.support[0].scale)
        # Rows at the level itself are no obstacle, and there may be any number of them.
        wrong = oracle.offenders(plane, working_size(oracle) // 4, level, strictly=True)
        if not wrong:
            square = fraction(level.numerator**2, level.denominator**2 * _square(plane, groups))
            return Widest(plane, square, square, _means(found.support, found.factors, groups))
        points += oracle.points(wrong)
        start = found.weights


def _square(plane: Vector, groups: int) -> int:
    return sum(w * w for j, w in plane.items() if j != BIAS or groups == 1)


def _means(
    support: list[Point], factors: list[int], groups: int
) -> tuple[dict[int, Fraction], ...]:
    means = []
    for signs in [(1,), (-1,)] if groups == 2 else [(1, -1)]:
        terms = [(f, p) for f, p in zip(factors, support, strict=True) if p.sign in signs]
        total = sum(f * p.scale for f, p in terms)
        summed = combine((f, p.entries) for f, p in terms)
        means.append({j: fraction(x, total) for j, x in summed.items()})
    return tuple(means)


def _upper(points: tuple[dict[int, Fraction], ...]) -> Fraction:
    """With two groups the constants cancel, and the margin is half the distance."""
    middle = {j: sum(p.get(j, Fraction(0)) for p in points) for j in set().union(*points)}
    vector, scale = whole(middle)
    return fraction(dot(vector, vector), (scale * len(points)) ** 2)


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
