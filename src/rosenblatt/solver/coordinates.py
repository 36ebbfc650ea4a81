"""Coordinates in which floats can see the data: u = (x - shift) / 2**exponent.

Most columns are left alone. One that is narrow, like a timestamp, or near the ends of the range of
floats is recomputed from its exact numbers. Either way, each u is the float nearest its true value.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from rosenblatt.core.arrays import Array, blocks, is_sparse
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.matrix import Matrix, Row
from rosenblatt.core.numbers import Number, nearest_float
from rosenblatt.core.partitions import Parts
from rosenblatt.solver.rationals import BIAS, Vector, magnitude, scaled_float
from rosenblatt.solver.shards import Shard, spread

NARROW = 2.0**-20
EXTREME = 2.0**200


@dataclass(frozen=True)
class Coordinates:
    low: Array
    high: Array
    """The range of each column of u."""
    exponents: Array
    shifts: dict[int, Fraction]

    @cached_property
    def reach(self) -> Array:
        reach: Array = np.maximum(-self.low, self.high)
        return reach

    def largest(self, j: int) -> Fraction:
        """About the largest size of x in a column."""
        spread = Fraction(self.reach[j]) * Fraction(2) ** int(self.exponents[j])
        return spread + abs(self.shifts.get(j, Fraction(0)))

    def floats(self, plane: Vector, floor: int | Fraction) -> tuple[Array, float]:
        """A hyperplane and a score in these coordinates, rescaled alike and rounded once."""
        bias = Fraction(
            plane.get(BIAS, 0) + sum(plane.get(j, 0) * c for j, c in self.shifts.items())
        )
        floor, exponents = Fraction(floor), self.exponents.tolist()
        sizes = [w.bit_length() + exponents[j] for j, w in plane.items() if j != BIAS]
        top = max(sizes + [magnitude(x) for x in (bias, floor) if x], default=0)
        rounded = np.zeros(len(exponents) + 1)
        for j, w in plane.items():
            if j != BIAS:
                rounded[j] = scaled_float(w, 1, top - exponents[j])
        rounded[BIAS] = scaled_float(*bias.as_integer_ratio(), top)
        return rounded, scaled_float(floor.numerator, floor.denominator, top)

    def exact(self, plane: Array) -> Row:
        """A float hyperplane of these coordinates, as exact weights and bias for x."""
        columns = np.flatnonzero(plane[:-1])
        weights: Row = dict(zip(columns.tolist(), plane[columns].tolist(), strict=True))
        for j in columns[self.exponents[columns] != 0].tolist():
            weights[j] = Fraction(weights[j]) / Fraction(2) ** int(self.exponents[j])
        moved = sum(Fraction(weights.get(j, 0)) * c for j, c in self.shifts.items())
        return {**weights, BIAS: Fraction(plane[BIAS]) - moved}


def choose_coordinates(
    shards: Parts[Shard], intercept: bool, deadline: Deadline
) -> tuple[Parts[Shard], Coordinates]:
    """Choose the coordinates, and put the shards' values in them."""
    lows, highs, samples = zip(*shards.gather(_ranges, deadline), strict=True)
    low, high = np.min(lows, axis=0), np.max(highs, axis=0)
    reach = np.maximum(-low, high)
    with np.errstate(invalid="ignore", over="ignore"):
        narrow = intercept & (low < high) & (high - low < NARROW * reach)
    awkward = narrow | (reach > EXTREME) | ((reach > 0) & (reach < 1 / EXTREME))
    # Floats may be equal where the numbers are not. If the sample misses that, the proof is
    # slower, but as sound.
    rows = [row for sample in samples for row in sample]
    for j in {j for row in rows for j in row}:
        awkward[j] |= low[j] == high[j] and len({row.get(j, 0) for row in rows}) > 1
    coordinates = Coordinates(low, high, np.zeros(len(low), np.int64), {})
    if not awkward.any():
        return shards, coordinates

    columns = np.flatnonzero(awkward).tolist()
    ranges = [found for found in shards.gather(_exact_ranges, columns, deadline) if found]
    for j in columns:
        ends = [Fraction(end) for found in ranges for end in found[j]]
        least, most = min(ends), max(ends)
        if intercept and most - least < Fraction(NARROW) * abs(least):
            coordinates.shifts[j], least, most = least, Fraction(0), most - least
        coordinates.exponents[j] = exponent = magnitude(max(-least, most))
        low[j], high[j] = (scaled_float(*x.as_integer_ratio(), exponent) for x in (least, most))
    return shards.map(_recompute, columns, coordinates, deadline), coordinates


def _ranges(shard: Shard, deadline: Deadline) -> tuple[Array, Array, list[Row]]:
    """The range of each column, and a sample of exact rows if floats may hide a difference."""
    values = shard.values
    low, high = np.full(values.shape[1], np.inf), np.full(values.shape[1], -np.inf)
    if is_sparse(values):
        np.minimum.at(low, values.indices, values.data.astype(np.float64, copy=False))
        np.maximum.at(high, values.indices, values.data.astype(np.float64, copy=False))
        gaps = np.bincount(values.indices, minlength=len(low)) < len(shard)
        low[gaps], high[gaps] = np.minimum(low[gaps], 0), np.maximum(high[gaps], 0)
    else:
        for block in blocks(values):
            deadline.check()
            np.minimum(low, values[block].min(axis=0), out=low)
            np.maximum(high, values[block].max(axis=0), out=high)
    rounded = shard.matrix.source is not None or values.dtype.kind in "iu"
    if rounded and (low == high).any():
        return low, high, shard.matrix.exact_rows(spread(np.arange(len(shard)), 32))
    return low, high, []


def _exact_cells(shard: Shard, columns: list[int], deadline: Deadline) -> Iterator[Row]:
    """For each row, its non-zero numbers in these columns."""
    matrix = shard.matrix
    names = dict(zip(columns, columns, strict=True))
    if matrix.source is None:
        matrix, names = Matrix(matrix.values[:, columns]), dict(enumerate(columns))
    for block in blocks(matrix.values, 2**14):
        deadline.check()
        for row in matrix.exact_rows(np.arange(block.start, block.stop)):
            yield {names[k]: x for k, x in row.items() if k in names and x}


def _exact_ranges(
    shard: Shard, columns: list[int], deadline: Deadline
) -> dict[int, tuple[Number, ...]]:
    if not len(shard):
        return {}
    if shard.matrix.source is None and not is_sparse(shard.values):
        return {
            j: (shard.values[:, j].min().item(), shard.values[:, j].max().item()) for j in columns
        }
    ranges: dict[int, tuple[Fraction, ...]] = {}
    counts = dict.fromkeys(columns, 0)
    for row in _exact_cells(shard, columns, deadline):
        for j, cell in row.items():
            x = Fraction(cell)
            least, most = ranges.get(j, (x, x))
            ranges[j], counts[j] = (min(least, x), max(most, x)), counts[j] + 1
    return {j: ranges.get(j, ()) + ((0,) if counts[j] < len(shard) else ()) for j in columns}


def _recompute(
    shard: Shard, columns: list[int], coordinates: Coordinates, deadline: Deadline
) -> Shard:
    values = shard.values.astype(np.float64)
    plain = shard.matrix.source is None and shard.values.dtype.kind == "f" and not is_sparse(values)
    if plain and all(nearest_float(c) == c for c in coordinates.shifts.values()):
        for j in columns:  # The subtraction is exact, since the column is narrow.
            deadline.check()
            shifted = values[:, j] - float(coordinates.shifts.get(j, 0))
            values[:, j] = np.ldexp(shifted, -int(coordinates.exponents[j]))
        return replace(shard, values=values)

    places: tuple[list[int], list[int]] = ([], [])
    cells = []
    for i, row in enumerate(_exact_cells(shard, columns, deadline)):
        for j, x in row.items():  # A shifted column has no zeros, so none is missed.
            (p, q), (r, s) = x.as_integer_ratio(), coordinates.shifts.get(j, 0).as_integer_ratio()
            places[0].append(i)
            places[1].append(j)
            cells.append(scaled_float(p * s - r * q, q * s, int(coordinates.exponents[j])))
    if is_sparse(values):
        # Sparse addition would drop the zeros, and a shifted column must be stored in full.
        old = values.tocoo()
        old.data[np.isin(old.col, columns)] = 0
        where = np.concatenate([[old.row, old.col], np.array(places, np.intp)], axis=1)
        values = type(values)((np.append(old.data, cells), tuple(where)), shape=values.shape)
    else:
        values[:, columns] = 0
        values[places] = cells
    return replace(shard, values=values)
