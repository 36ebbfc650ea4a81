"""From a hyperplane that seems to separate to a short exact one. Nothing here is a proof."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.numbers import nearest_float
from rosenblatt.solver.coordinates import Coordinates
from rosenblatt.solver.oracle import Oracle, lowest
from rosenblatt.solver.rationals import (
    BIAS,
    Point,
    Vector,
    dot,
    fraction,
    magnitude,
    primitive,
    root_bounds,
    simplest_between,
    whole,
)
from rosenblatt.solver.shards import FloatRows

LARGEST_WEIGHTS = np.array([1, 2, 3, 4, 6, 10, 30, 100, 1e3, 1e4, 1e6])
BITS = np.array([6, 12, 24, 36])
READABLE = 100_000
"""More weights than this are not worth the memory that it takes to shorten them."""


def simple_planes(oracle: Oracle, plane: Array, working: FloatRows) -> Iterator[Vector]:
    """Exact hyperplanes near a float one, which floats expect to separate. The simplest first."""
    if not np.isfinite(plane).all() or not plane[:-1].any():
        return
    weights = _candidates(oracle.coordinates, plane[:-1])
    least = lowest(working, weights)
    promising = _has_gap(oracle, weights, least)
    weights, least = weights[:, promising], least[:, promising]
    if len(working) < oracle.n_rows and promising.any():
        least = oracle.lowest(weights)
    for k in np.flatnonzero(_has_gap(oracle, weights, least)):
        yield _with_bias(oracle, weights[:, k], *least[:, k].tolist())


def _candidates(coordinates: Coordinates, weights: Array) -> Array:
    """As columns: small integers in the user's units, then ever more bits of the float weights."""
    if len(weights) > READABLE:
        return weights[:, None]
    exponents = coordinates.exponents - coordinates.exponents[weights != 0].min()
    own = np.ldexp(weights, -exponents)
    with np.errstate(over="ignore"):
        integers = np.rint(np.outer(own / abs(own).max(), LARGEST_WEIGHTS))
        small = np.ldexp(integers, exponents[:, None])
    widths = np.frexp(
        np.where(
            coordinates.high > coordinates.low,
            coordinates.high - coordinates.low,
            coordinates.reach,
        )
    )[1]
    units = np.frexp(abs(np.ldexp(weights, widths)).max())[1] - widths[:, None] - BITS
    rough = np.ldexp(np.rint(np.ldexp(weights[:, None], -units)), units)
    return np.column_stack([small[:, abs(small).max(axis=0) < 2.0**500], rough, weights])


def _has_gap(oracle: Oracle, weights: Array, least: Array) -> Array:
    """Whether the classes are further apart than rounding explains. The last may be closer."""
    noise = 2.0**-48 * (oracle.coordinates.reach @ abs(weights))
    noise[-1:] = 0
    gap: Array = (least.sum(axis=0) if oracle.intercept else least.min(axis=0)) > noise
    return gap


def _with_bias(oracle: Oracle, weights: Array, above: float, below: float) -> Vector:
    exact = oracle.coordinates.exact(np.append(weights, 0))
    moved = Fraction(exact.pop(BIAS))
    plane = primitive(whole(exact)[0])
    if not oracle.intercept:
        return plane
    j = next(iter(plane))
    stretch = plane[j] / Fraction(exact[j])
    inset = (above + below) / 8  # Clear of both classes, whose edges floats know only roughly.
    low, high = ((Fraction(b) + moved) * stretch for b in (inset - above, below - inset))
    bias = simplest_between(low, high)
    return {j: w * bias.denominator for j, w in plane.items()} | {BIAS: bias.numerator}


def shortened(plane: Vector, points: Sequence[Point]) -> Vector:
    """`plane`, which separates the points, with as few of its leading bits as still do."""
    bits = 8
    while True:
        cuts = {j: max(0, w.bit_length() - bits) for j, w in plane.items()}
        short = {j: w >> cuts[j] << cuts[j] for j, w in plane.items()}
        short = primitive(short)
        if all(dot(short, point.entries) > 0 for point in points):
            return short
        bits *= 2


def unit_plane(oracle: Oracle, plane: Vector, margin: Fraction) -> Mapping[int, float | Fraction]:
    """`plane` with ‖w‖ about 1: floats if their rounding is far below the margin, else exact."""
    length = root_bounds(Fraction(sum(w * w for j, w in plane.items() if j != BIAS)))[0]
    exact = {j: fraction(w * length.denominator, length.numerator) for j, w in plane.items()}
    coordinates, floats = oracle.coordinates, np.zeros(len(oracle.coordinates.low) + 1)
    floats[list(exact)] = [nearest_float(w) for w in exact.values()]
    if coordinates.shifts or coordinates.exponents.any() or abs(magnitude(margin)) > 500:
        return exact
    error = 2.0**-52 * (coordinates.reach @ abs(floats[:-1]) + abs(floats[-1]))
    return {j: float(floats[j]) for j in exact} if error < 1e-8 * float(margin) else exact
