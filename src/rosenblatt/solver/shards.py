"""One partition's rows, and the float rows that it hands to the search."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rosenblatt.core.arrays import Array, Values, blocks, stacked
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.matrix import Matrix


@dataclass(frozen=True)
class FloatRows:
    """Some rows as floats, dense or sparse."""

    numbers: Array
    signs: Array
    values: Values

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, rows: Array | slice) -> "FloatRows":
        return FloatRows(self.numbers[rows], self.signs[rows], self.values[rows])

    def scores(self, plane: Array) -> Array:
        """y·(w·x + b), where `plane` is w followed by b."""
        scores: Array = (self.values @ plane[:-1] + plane[-1]) * self.signs
        return scores


def joined(pieces: Sequence[FloatRows]) -> FloatRows:
    if len(pieces) == 1:
        return pieces[0]
    return FloatRows(
        np.concatenate([floats.numbers for floats in pieces]),
        np.concatenate([floats.signs for floats in pieces]),
        stacked([floats.values for floats in pieces]),
    )


@dataclass(frozen=True)
class Shard:
    matrix: Matrix
    signs: Array
    numbers: Array
    """Each row's number in the whole data, ascending."""
    values: Values
    """The matrix's values, with any awkward columns shifted and scaled. See `coordinates`."""

    @classmethod
    def of_signed(cls, matrix: Matrix) -> "Shard":
        """Rows that already carry their signs."""
        n = matrix.shape[0]
        return cls(matrix, np.ones(n, np.int8), np.arange(n), matrix.values)

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, rows: Array) -> "Shard":
        matrix = self.matrix.take(rows)
        values = matrix.values if self.values is self.matrix.values else self.values[rows]
        return Shard(matrix, self.signs[rows], self.numbers[rows], values)

    def floats(self, rows: Array | slice) -> FloatRows:
        values = self.values[rows].astype(np.float64, copy=False)
        return FloatRows(self.numbers[rows], self.signs[rows], values)

    def float_blocks(self, deadline: Deadline) -> Iterator[FloatRows]:
        """All the rows, a few at a time, so that the data is never copied whole."""
        for block in blocks(self.values):
            deadline.check()
            yield self.floats(block)

    def scores(self, plane: Array, deadline: Deadline) -> Array:
        return np.concatenate(
            [np.empty(0), *(b.scores(plane) for b in self.float_blocks(deadline))]
        )

    def locate(self, numbers: Array) -> Array:
        """The positions of those of the numbered rows that are here."""
        return locate(self.numbers, numbers)


def locate(ascending: Array, wanted: Array) -> Array:
    places = np.searchsorted(ascending, wanted)
    inside = places < len(ascending)
    found: Array = places[inside][ascending[places[inside]] == wanted[inside]]
    return found


def spread(rows: Array, count: int) -> Array:
    """At most `count` of the rows, evenly spaced."""
    return rows if len(rows) <= count else rows[np.arange(count) * len(rows) // count]


def smallest(scores: Array, count: int) -> Array:
    return np.arange(len(scores)) if len(scores) <= count else scores.argpartition(count)[:count]
