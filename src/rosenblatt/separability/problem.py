"""The caller's rows and labels, in memory or in partitions, as the proofs need them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from rosenblatt.core.arrays import Array, blocks, is_dask, is_sparse, require_finite
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import (
    Sides,
    as_labels,
    choose_sides,
    encode,
    find_classes,
    require_few_classes,
    require_two_classes,
)
from rosenblatt.core.matrix import Matrix, Row, as_matrix, is_table
from rosenblatt.core.partitions import Memory, Parts
from rosenblatt.separability.deadline import Deadline
from rosenblatt.separability.oracle import Oracle
from rosenblatt.separability.shards import Shard


@dataclass(frozen=True)
class Block:
    """One partition."""

    matrix: Matrix
    classes: list[Any]
    codes: Array
    """Each row's position in `classes`."""
    start: int

    def having(self, wanted: list[bool]) -> Array:
        """Whether each row's class is wanted."""
        mask: Array = np.array(wanted, bool)[self.codes]
        return mask

    def exact(self, rows: Array) -> Iterator[tuple[int, Any, Row]]:
        """The number, label and exact numbers of each of these rows."""
        for span in blocks(self.matrix.values):
            some = rows[slice(*np.searchsorted(rows, [span.start, span.stop]))]
            if len(some):
                labels = [self.classes[code] for code in self.codes[some].tolist()]
                numbers = (some + self.start).tolist()
                yield from zip(numbers, labels, self.matrix.exact_rows(some), strict=True)


@dataclass(frozen=True)
class Problem:
    blocks: Parts
    counts: dict[Any, int]
    """The number of rows in each class, in sorted order."""
    width: int
    names: tuple[str, ...] | None
    in_memory: bool

    def sides(self, positive: Any) -> Sides:
        return choose_sides(list(self.counts), positive)

    def n_rows(self, sides: Sides) -> int:
        return sum(self.counts[label] for label in (sides.positive, *sides.negative))

    def shards(self, sides: Sides) -> Parts[Shard]:
        """The rows of the classes on either side."""
        return self.blocks.map(_shard, sides)

    def shard(self, sides: Sides) -> Shard:
        """The same, for data in memory."""
        shards: list[Shard] = list(self.shards(sides).gather(_kept))
        return shards[0]

    def oracle(self, sides: Sides, intercept: bool, deadline: Deadline) -> Oracle:
        return Oracle.over(self.shards(sides), self.n_rows(sides), bool(intercept), deadline)


def is_partitioned(X: Any) -> bool:
    return is_dask(X) or isinstance(X, Parts)


def as_problem(X: Any, y: Any) -> Problem:
    parts: Parts
    if is_dask(X):
        from rosenblatt.cluster.partitions import from_arrays

        parts = from_arrays(X, y).map(_kept)
    else:
        parts = X if is_partitioned(X) else Memory([(_matrix(X), y)])
    starts = [0, *accumulate(parts.gather(_length))]
    parts = parts.map_with(starts[:-1], _block)
    summaries = [summary for summary in parts.gather(_summary) if summary[0]]
    counts = sum((found for found, _, _ in summaries), Counter[Any]())
    require_few_classes(len(counts))
    classes = find_classes(np.fromiter(counts, object, len(counts))).tolist()
    require_two_classes(classes)
    _, width, names = summaries[0]
    if any(other != width for _, other, _ in summaries):
        raise DataError("the partitions do not all have the same number of columns")
    return Problem(parts, {c: counts[c] for c in classes}, width, names, not is_partitioned(X))


def _matrix(X: Any) -> Matrix:
    if not is_table(X):
        return as_matrix(X)
    from rosenblatt.features.exact import coded_matrix

    return coded_matrix(X)


def _kept(part: Any) -> Any:
    return part


def _length(part: Any) -> int:
    return int(part[0].shape[0])


def _block(part: Any, start: int) -> Block:
    X, y = part
    if not isinstance(X, Matrix):
        X = X.tocsr() if is_sparse(X) else X
        require_finite(X, first_row=start)
        X = as_matrix(X) if X.shape[0] else Matrix(X.astype(np.float64))
    labels = as_labels(y, X.shape[0])
    classes = find_classes(labels, start)
    return Block(X, classes.tolist(), encode(labels, classes), start)


def _summary(block: Block) -> tuple[Counter[Any], int, tuple[str, ...] | None]:
    counts = dict(zip(block.classes, np.bincount(block.codes).tolist(), strict=True))
    return Counter(counts), block.matrix.shape[1], block.matrix.names


def _shard(block: Block, sides: Sides) -> Shard:
    signs = [(label == sides.positive) - (label in sides.negative) for label in block.classes]
    numbers = np.arange(block.start, block.start + len(block.codes))
    shard = Shard(block.matrix, np.array(signs, np.int8)[block.codes], numbers, block.matrix.values)
    return shard if all(signs) else shard.take(np.flatnonzero(shard.signs))
