"""Labelled rows as exact numbers, in memory or in partitions: what a run or a proof is about."""

import operator
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import accumulate
from typing import Literal, Protocol

import numpy as np

from rosenblatt.core.arrays import Array, blocks
from rosenblatt.core.errors import DataError
from rosenblatt.core.files import Json
from rosenblatt.core.labels import (
    NO_LABEL,
    Label,
    Labels,
    Sides,
    find_classes,
    label_text,
    require_two_classes,
)
from rosenblatt.core.language import phrase, say, say_n
from rosenblatt.core.matrix import Matrix, Row
from rosenblatt.core.messages import counted, listed, quoted
from rosenblatt.core.partitions import Memory, Parts
from rosenblatt.core.places import Places

Status = Literal["separable", "inseparable", "undecided"]
"""Of a sample: undecided means that the time limit ended first."""
STATUSES = phrase("separable"), phrase("inseparable"), phrase("undecided")


@dataclass(frozen=True)
class Block:
    """One partition."""

    matrix: Matrix
    codes: Array
    """The number of each row's class."""
    start: int = 0
    """The number of its first row."""

    def among(self, numbers: Array) -> Array:
        """The positions of those of the numbered rows that are here."""
        rows: Array = numbers - self.start
        return rows[(rows >= 0) & (rows < len(self.codes))]

    def exact(self, rows: Array) -> Iterator[tuple[int, int, Row]]:
        """The number, the class and the exact numbers of each of these rows, which ascend."""
        for span in blocks(self.matrix.values):
            some = rows[slice(*np.searchsorted(rows, [span.start, span.stop]))]
            if len(some):
                numbers, codes = (some + self.start).tolist(), self.codes[some].tolist()
                yield from zip(numbers, codes, self.matrix.exact_rows(some), strict=True)


@dataclass(frozen=True)
class Origin:
    """Where a sample came from, and how it was read."""

    places: Places | None = None
    """None if the rows are simply numbered from 0."""
    path: str | None = None
    decimal: bool = False
    """Whether numbers were typed as decimals, as opposed to stored in binary."""
    reading: Json | None = None
    """The options that were given, if the labels were read from a column."""
    left_out: Places | None = None
    """The incomplete rows of the source that were left out, if any."""
    weightless: int | None = None
    """If the source has weights, how many of its rows have none, and so were left out too."""
    unused: Sequence[str] = ()
    """The columns of the source that were left out."""
    missing: list[str] | None = None
    """The marks of a missing cell, if any cell could be one."""
    kept: Array | None = None
    """If any were left out, the position of each row among those of the source."""
    label: str | None = None
    """The name of the label column."""
    label_order: Sequence[str] | None = None
    """The order that the source declares for the classes."""
    categories: Sequence[Sequence[int]] = ()
    """For each category, the columns of its levels in their order."""

    @property
    def dropped(self) -> int:
        return len(self.left_out or ())

    @property
    def n_left_out(self) -> int:
        return self.dropped + (self.weightless or 0)

    @property
    def caveats(self) -> list[str]:
        """What any claim about the sample does not cover."""
        left = [counted(self.dropped, "incomplete row")] if self.dropped else []
        if self.unused:
            names = listed(list(map(quoted, self.unused)))
            left.append(
                say_n("the column {names}", "the columns {names}", len(self.unused), names=names)
            )
        if not left:
            return []
        return [
            say("This is about the data without {what}.", what=say(", and without ").join(left))
        ]

    def of(self, rows: Sequence[int] | Array) -> Places:
        numbers = np.asarray(rows, int)
        return Places(numbers, "row") if self.places is None else self.places[numbers]

    def position(self, row: int) -> int:
        """Of a row of the sample, among all those of the source. Results give these."""
        return row if self.kept is None else int(self.kept[row])

    def positions(self, rows: Sequence[int] | Array) -> list[int]:
        numbers = np.asarray(rows, int)
        return list((numbers if self.kept is None else self.kept[numbers]).tolist())

    def rows_at(self, positions: Sequence[int]) -> Array:
        """The inverse of `positions`."""
        numbers = np.asarray(positions, int)
        return numbers if self.kept is None else np.searchsorted(self.kept, numbers)

    def place(self, row: int) -> str:
        return self.of([row]).brief(0)


@dataclass(frozen=True)
class Sample:
    blocks: Parts[Block]
    classes: Sequence[Label]
    """In order."""
    spellings: Sequence[str]
    """The classes as the source most often writes them."""
    counts: Sequence[int]
    width: int
    names: tuple[str, ...] | None
    origin: Origin

    @property
    def n_rows(self) -> int:
        return sum(self.counts)

    def label_text(self, label: Label) -> str:
        """As a certificate has it."""
        is_word = isinstance(label, str) and label in self.classes
        return self.spellings[self.classes.index(label)] if is_word else label_text(label)

    def signs(self, sides: Sides) -> Array:
        """For each class +1, -1, or 0 if it is on neither side."""
        return np.array([(x == sides.positive) - (x in sides.negative) for x in self.classes], "i1")

    def whole(self) -> Block:
        """All the rows, brought here if they are on a cluster."""
        first, *rest = found = list(self.blocks)
        if not rest:
            return first
        codes = np.concatenate([block.codes for block in found])
        return Block(Matrix.joined([block.matrix for block in found]), codes)

    @cached_property
    def members(self) -> list[Array]:
        """The numbers of each class's rows."""
        order = np.argsort(self.whole().codes, kind="stable")
        return np.split(order, np.cumsum(self.counts)[:-1])

    def in_memory(self) -> "Sample":
        return replace(self, blocks=Memory([self.whole()])) if self.blocks.remote else self


class LabelClasses(Protocol):
    """The classes of a label column, whose labels may be typed in several ways."""

    @property
    def values(self) -> Sequence[Label]: ...
    @property
    def spellings(self) -> Sequence[str]: ...
    def lookup(self, label: Label) -> int: ...


@dataclass(frozen=True)
class Labelled:
    """One partition, before the classes of all of them are known."""

    matrix: Matrix
    labels: Labels


def assemble(
    parts: Parts[Labelled],
    origin: Origin,
    classify: Callable[[Counter[Label]], LabelClasses] | None = None,
    lone: bool = False,
) -> Sample:
    """`classify` finds the classes of a label column. Those of a y are its labels as they are.

    With `lone`, there may be just one.
    """
    tallies, widths, names = zip(*parts.gather(_summary), strict=True)
    if len(set(widths)) > 1:
        raise DataError("the partitions do not all have the same number of columns")
    tally = reduce(operator.iadd, tallies, Counter[Label]())
    if classify:
        found = classify(tally)
        classes, spellings = found.values, found.spellings
        numbers = {label: found.lookup(label) for label in tally}
    else:
        classes = find_classes(np.fromiter(tally, object, len(tally))).tolist()
        if not lone:
            require_two_classes(classes)
        spellings, numbers = list(map(str, classes)), {label: k for k, label in enumerate(classes)}
    counts = [0] * len(classes)
    for label, count in tally.items():
        counts[numbers[label]] += count
    starts = accumulate((some.total() for some in tallies[:-1]), initial=0)
    blocks = parts.map_with(starts, _block, numbers)
    return Sample(blocks, classes, spellings, counts, widths[0], names[0], origin)


def _summary(part: Labelled) -> tuple[Counter[Label], int, tuple[str, ...] | None]:
    return part.labels.tally(), part.matrix.shape[1], part.matrix.names


def _block(part: Labelled, start: int, numbers: dict[Label, int]) -> Block:
    return Block(part.matrix, part.labels.numbered(lambda x: numbers.get(x, NO_LABEL)), start)
