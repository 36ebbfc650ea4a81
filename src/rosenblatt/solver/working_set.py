"""The float search: solve on a working set, score every row, take in the worst, and repeat."""

import math
from dataclasses import dataclass

import numpy as np

from rosenblatt.core.arrays import Array, Values, dense, is_sparse
from rosenblatt.core.progress import progress
from rosenblatt.solver.coordinates import Coordinates
from rosenblatt.solver.oracle import Oracle
from rosenblatt.solver.shards import FloatRows, joined, smallest
from rosenblatt.solver.wolfe_float import NOISE, Corral

MOST_FRESH = 2500


@dataclass(frozen=True)
class Scaling:
    """The geometry of a search, in which a row is y·(u·scale + offset, one).

    The offset must be 0 in any column of sparse data that has gaps.
    """

    scale: Array
    offset: Array
    one: float
    levelled: bool = False
    """Whether each row is then scaled to about unit size."""

    def rows(self, floats: FloatRows, columns: Array) -> Array:
        """The constant, then these columns."""
        rows, values = np.empty((len(floats), len(columns) + 1)), floats.values
        chosen = dense(values[:, columns]) if is_sparse(values) else values.take(columns, axis=1)
        rows[:, 0] = self.one
        np.multiply(chosen, self.scale[columns], out=rows[:, 1:])
        rows[:, 1:] += self.offset[columns]
        rows *= floats.signs[:, None]
        if self.levelled:
            np.ldexp(rows, -np.frexp(abs(rows).max(axis=1, keepdims=True))[1], out=rows)
        return rows

    def cells(self, floats: FloatRows) -> Values:
        """u·scale + offset, as dense or sparse as the rows."""
        if not is_sparse(floats.values):
            return floats.values * self.scale + self.offset
        cells = floats.values.copy()
        cells.data = cells.data * self.scale[cells.indices] + self.offset[cells.indices]
        return cells

    def plane(self, direction: Array, columns: Array) -> Array:
        """The hyperplane for u that scores as `direction` does on `rows`."""
        plane = np.zeros(len(self.scale) + 1)
        plane[columns] = direction[1:] * self.scale[columns]
        plane[-1] = direction[0] * self.one + direction[1:] @ self.offset[columns]
        return plane


def centre(coordinates: Coordinates, sample: FloatRows) -> Array:
    if is_sparse(sample.values):
        return np.where((coordinates.low > 0) | (coordinates.high < 0), coordinates.low, 0)
    mean: Array = sample.values.sum(axis=0) / len(sample)
    return mean.clip(coordinates.low, coordinates.high)


def balanced(oracle: Oracle, sample: FloatRows) -> Scaling:
    """Centred columns of about unit size. Separability is the same in any such scaling."""
    coordinates = oracle.coordinates
    width = coordinates.high - coordinates.low if oracle.intercept else coordinates.reach
    scale = np.ldexp(width > 0, -np.frexp(width)[1], dtype=np.float64)
    if oracle.intercept:
        return Scaling(scale, -centre(coordinates, sample) * scale, 1.0)
    return Scaling(scale, np.zeros(len(scale)), 0.0)


def typical(oracle: Oracle, sample: FloatRows) -> Scaling:
    """A scaling set by the usual size of each column, for when outliers crush it in `balanced`."""
    coordinates, plain = oracle.coordinates, balanced(oracle, sample)
    sparse = is_sparse(sample.values)
    middle = centre(coordinates, sample) if sparse else np.median(sample.values, axis=0)
    middle, scale = middle * oracle.intercept, plain.scale.copy()
    columns = (
        np.unique(sample.values.indices) if is_sparse(sample.values) else np.arange(len(scale))
    )
    gaps = abs(dense(sample.values[:, columns]) - middle[columns])
    for j, column in zip(columns, gaps.T, strict=True):
        if column.any():
            exponent = max(math.frexp(np.median(column[column > 0]))[1], -1000)
            scale[j] = 2.0 ** -max(exponent, math.frexp(coordinates.reach[j])[1] - 1000)
    return Scaling(scale, -middle * scale, plain.one, levelled=True)


@dataclass(frozen=True)
class Guess:
    """What floats believe. Nothing here is proved."""

    support: list[int]
    """The rows whose weighted sum is the nearest point."""
    weights: Array
    distance: float
    plane: Array
    working: FloatRows


def working_size(oracle: Oracle) -> int:
    return min(100 + 4 * len(oracle.coordinates.low), 400)


def nearest(
    oracle: Oracle, scaling: Scaling, working: FloatRows, groups: int, slack: float
) -> Guess:
    """Search from `working`, until no row is under the level by more than a share `slack`."""
    corral, count = Corral(groups), working_size(oracle)
    sparse = is_sparse(working.values)
    columns = np.empty(0, np.intp) if sparse else np.flatnonzero(scaling.scale)
    with progress("searching", "rounds") as advance:
        while True:
            if is_sparse(working.values):
                used = np.setdiff1d(working.values.indices, columns)
                columns = np.concatenate([columns, used[scaling.scale[used] != 0]])
            marks = np.ones((len(working), 1)) if groups == 1 else working.signs[:, None] == [1, -1]
            rows = np.concatenate([marks, scaling.rows(working, columns)], axis=1)
            before = corral.distance
            settled = corral.approach(rows, working.numbers, slack, oracle.deadline)
            plane, levels = scaling.plane(corral.normal[groups:], columns), -corral.normal[:groups]
            plane[-1] += (levels[-1] - levels[0]) / 2
            if not settled or corral.distance >= before or len(working) == oracle.n_rows:
                break
            if corral.is_large:  # Rounds of a few rows would each undo much of the last.
                count = max(count, min(3 * len(corral.members), MOST_FRESH))
            allowance = corral.distance * max(slack * corral.distance, NOISE)
            fresh = oracle.worst(plane, levels.mean() - allowance, count)
            fresh = fresh.take(np.flatnonzero(~np.isin(fresh.numbers, working.numbers)))
            if not len(fresh):
                break
            beyond = rows @ corral.normal
            beyond[np.isin(working.numbers, corral.members)] = -np.inf
            kept = working.take(smallest(beyond, len(corral.members) + count))
            working = joined([kept, fresh])
            advance(1)
    return Guess(corral.members, corral.weights, corral.distance, plane, working)
