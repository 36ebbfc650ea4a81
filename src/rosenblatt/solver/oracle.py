"""The question that a proof answers, and the few things that a search asks of all its rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain, islice

import numpy as np

from rosenblatt.core.arrays import Array, Values
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.labels import Sides
from rosenblatt.core.partitions import Memory, Parts
from rosenblatt.core.sample import Block, Sample
from rosenblatt.solver.coordinates import Coordinates, choose_coordinates
from rosenblatt.solver.rationals import Point, Vector, dot, signed_point
from rosenblatt.solver.shards import FloatRows, Shard, joined, smallest, spread

EPSILON = 2.0**-52
UNDERFLOW = 2.0**-700
"""More than all that underflow can cost a score, since the coordinates keep values under 2**200."""


@dataclass(frozen=True)
class Oracle:
    shards: Parts[Shard]
    coordinates: Coordinates
    n_rows: int
    intercept: bool
    deadline: Deadline

    @classmethod
    def over(
        cls, shards: Parts[Shard], n_rows: int, intercept: bool, deadline: Deadline
    ) -> "Oracle":
        deadline.check()
        return cls(*choose_coordinates(shards, intercept, deadline), n_rows, intercept, deadline)

    @property
    def cells(self) -> int:
        return self.n_rows * len(self.coordinates.low)

    def only(self, numbers: Array) -> "Oracle":
        """The same questions about some of the rows, given in ascending order."""
        return replace(self, shards=self.shards.map(_only, numbers), n_rows=len(numbers))

    def sample(self, count: int) -> FloatRows:
        """About so many rows, spread over both classes. All of them, if they are no more."""
        return joined(list(self.shards.gather(_sample, count / self.n_rows)))

    def worst(self, plane: Array, floor: float, count: int) -> FloatRows:
        """The rows with the lowest float scores under `floor`."""
        # Each partition sends little more than its share, so that traffic does not grow with them.
        share = min(count, 4 * count // len(self.shards) + 1)
        floats = joined(list(self.shards.gather(_worst, plane, floor, share, self.deadline)))
        return (
            floats if len(floats) <= count else floats.take(smallest(floats.scores(plane), count))
        )

    def lowest(self, weights: Array) -> Array:
        """For each column of `weights`, the least float y·w·x among positive and negative rows."""
        least: Array = np.min(list(self.shards.gather(_lowest, weights, self.deadline)), axis=0)
        return least

    def points(self, numbers: Iterable[int]) -> list[Point]:
        """These rows exactly, in the order asked."""
        wanted = np.fromiter(numbers, np.int64)
        found = self.shards.gather(_points, wanted, self.intercept, self.deadline)
        by_number = {point.number: point for point in chain.from_iterable(found)}
        return [by_number[number] for number in wanted.tolist()]

    def offenders(
        self, plane: Vector, count: int | None, floor: int | Fraction = 0, strictly: bool = False
    ) -> list[int]:
        """Up to `count` rows whose exact score is at most `floor`, or strictly under it.

        An empty list is a proof that there is no such row.
        """
        rounded, rounded_floor = self.coordinates.floats(plane, floor)
        test = _Test(plane, Fraction(floor), strictly, rounded, rounded_floor)
        found = self.shards.gather(_offenders, test, self.coordinates.reach, count, self.deadline)
        return [number for _, number in sorted(chain.from_iterable(found))[:count]]


@dataclass(frozen=True)
class _Test:
    plane: Vector
    floor: Fraction
    strictly: bool
    rounded: Array
    rounded_floor: float

    def error(self, sizes: Values) -> Values:
        """How far rounding can move the score of rows whose numbers are at most so large.

        A sum of k products, in any order, is off by at most k·ε/2 times the sum of their sizes,
        to first order. Rounding the row, the plane and the floor adds 3·ε/2. This is twice as much.
        """
        total = sizes @ abs(self.rounded[:-1]) + abs(self.rounded[-1]) + abs(self.rounded_floor)
        return (len(self.plane) + 5) * EPSILON * total + UNDERFLOW

    def fails(self, point: Point) -> bool:
        top, bottom = self.floor.as_integer_ratio()
        excess = dot(self.plane, point.entries) * bottom - top * point.scale
        return excess < 0 if self.strictly else excess <= 0


def _only(shard: Shard, numbers: Array) -> Shard:
    return shard.take(shard.locate(numbers))


def _sample(shard: Shard, share: float) -> FloatRows:
    if share >= 1:
        return shard.floats(slice(None))
    count = int(share * len(shard) / 2) + 1
    sides = [spread(np.flatnonzero(shard.signs == sign), count) for sign in (1, -1)]
    return shard.floats(np.concatenate(sides))


def _worst(shard: Shard, plane: Array, floor: float, count: int, end: Deadline) -> FloatRows:
    scores = shard.scores(plane, end)
    under = np.flatnonzero(scores < floor)
    return shard.floats(under[smallest(scores[under], count)])


def _lowest(shard: Shard, weights: Array, deadline: Deadline) -> Array:
    least = np.full((2, weights.shape[1]), np.inf)
    for floats in shard.float_blocks(deadline):
        np.minimum(least, lowest(floats, weights), out=least)
    return least


def lowest(floats: FloatRows, weights: Array) -> Array:
    scores, positive = floats.values @ weights, floats.signs > 0
    above = scores[positive].min(axis=0, initial=np.inf)
    return np.array([above, -scores[~positive].max(axis=0, initial=-np.inf)])


def _points(shard: Shard, numbers: Array, intercept: bool, end: Deadline) -> list[Point]:
    return list(_exact(shard, shard.locate(numbers), intercept, end))


def _exact(shard: Shard, rows: Array, intercept: bool, deadline: Deadline) -> Iterator[Point]:
    for start in range(0, len(rows), 64):
        some = rows[start : start + 64]
        labelled = shard.numbers[some].tolist(), shard.signs[some].tolist()
        for number, sign, row in zip(*labelled, shard.matrix.exact_rows(some), strict=True):
            deadline.check()
            yield signed_point(number, sign, row, intercept)


def _offenders(
    shard: Shard, test: _Test, reach: Array, count: int | None, deadline: Deadline
) -> list[tuple[float, int]]:
    """Floats settle each row that is further from the floor than rounding can move it."""
    slack = shard.scores(test.rounded, deadline) - test.rounded_floor
    near = np.flatnonzero(slack <= test.error(reach))

    def failures() -> Iterator[tuple[float, int]]:
        rows = near[slack[near].argsort(kind="stable")]
        for start in range(0, len(rows), 256):
            deadline.check()
            some = rows[start : start + 256]
            error = test.error(abs(shard.floats(some).values))
            sure, doubtful = some[slack[some] < -error], some[abs(slack[some]) <= error]
            yield from zip(slack[sure].tolist(), shard.numbers[sure].tolist(), strict=True)
            points = _exact(shard, doubtful, True, deadline)
            yield from ((0.0, point.number) for point in points if test.fails(point))

    return list(islice(failures(), count))


@dataclass(frozen=True)
class Problem:
    sample: Sample
    sides: Sides
    intercept: bool

    @cached_property
    def sizes(self) -> tuple[int, int]:
        """The rows on the positive side, and on the negative."""
        signs, counts = self.sample.signs(self.sides), np.array(self.sample.counts)
        return int(counts[signs > 0].sum()), int(counts[signs < 0].sum())

    @property
    def n_rows(self) -> int:
        return sum(self.sizes)

    def oracle(self, deadline: Deadline, copy: Parts[Block] | None = None) -> Oracle:
        """On the sample's own partitions, or on a copy of its rows that was sent elsewhere."""
        shards = (copy or self.sample.blocks).map(_shard, self.sample.signs(self.sides))
        return Oracle.over(shards, self.n_rows, self.intercept, deadline)

    def sides_rows(self) -> tuple[Array, Array]:
        """The numbers of the positive rows and of the negative ones, with no pass over the rest."""
        signs, members = self.sample.signs(self.sides), self.sample.members
        sides = ([members[k] for k in np.flatnonzero(signs == sign)] for sign in (1, -1))
        positive, negative = (x[0] if len(x) == 1 else np.sort(np.concatenate(x)) for x in sides)
        return positive, negative

    def shard(self) -> Shard:
        """The rows on either side, in memory."""
        return _shard(self.sample.whole(), self.sample.signs(self.sides))


def oracle_on(shard: Shard, intercept: bool, deadline: Deadline) -> Oracle:
    """For searches that number the rows from 0, whatever their numbers in the whole data."""
    renumbered = replace(shard, numbers=np.arange(len(shard)))
    return Oracle.over(Memory([renumbered]), len(shard), intercept, deadline)


def _shard(block: Block, signs: Array) -> Shard:
    numbers = np.arange(block.start, block.start + len(block.codes))
    shard = Shard(block.matrix, signs[block.codes], numbers, block.matrix.values)
    return shard if signs.all() else shard.take(np.flatnonzero(shard.signs))
