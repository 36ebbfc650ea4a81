"""Which rows a model learns from, and which judge it.

That depends on the rows and their order, and not on how they are cut into partitions. With groups
or times, the rows stand in a line, which is cut into blocks only between groups or between times.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.labels import NO_LABEL, Label, Labels, label_column, require_few_classes
from rosenblatt.core.scrambling import scrambled
from rosenblatt.core.strata import dealt, set_aside
from rosenblatt.features.parsing import Parsed
from rosenblatt.io.spelling import key_of

MAX_FOLDS = 100

PartKeys = tuple[Labels, Array | None, Array | None]


def keys_of(part: Parsed) -> PartKeys:
    assert part.labels is not None
    return part.labels, part.groups, part.times


@dataclass(frozen=True)
class Split:
    """A flag for each row, of the table or of one partition. A row may have neither."""

    training: Array
    judged: Array
    start: int = 0
    """The number of its first row."""
    recency: Array | None = None
    """Under a half-life, what each row counts for."""

    def weights(self, part: Parsed) -> Array:
        return part.counts if self.recency is None else part.counts * self.recency


@dataclass(frozen=True)
class Keys:
    """All that a split looks at, for every row of a table. `among` marks the rows to split."""

    classes: Array
    """A number for each row's label, or NO_LABEL."""
    groups: Array | None = None
    times: Array | None = None
    starts: Sequence[int] = (0,)
    """The number of each partition's first row."""

    @classmethod
    def of(cls, parts: Iterable[PartKeys], column: str) -> "Keys":
        keys: dict[str, int] = {}

        def number(label: Label) -> int:
            k = keys.setdefault(key_of(label), len(keys))
            require_few_classes(len(keys), label_column(column))
            return k

        each, *others = zip(*((x.numbered(number), *rest) for x, *rest in parts), strict=True)
        groups, times = (None if own[0] is None else np.concatenate(own) for own in others)
        ranks = np.append(np.argsort(np.argsort(list(keys))), NO_LABEL).astype(np.int16)
        starts = np.cumsum([0, *map(len, each[:-1])]).tolist()
        return cls(ranks[np.concatenate(each)], groups, times, starts)

    def of_some(self, among: Array) -> "Keys":
        groups, times = (None if x is None else x[among] for x in (self.groups, self.times))
        starts = np.cumsum([0, *map(np.count_nonzero, self.cut(among)[:-1])]).tolist()
        return Keys(self.classes[among], groups, times, starts)

    @property
    def are_plain(self) -> bool:
        """Whether any row may go on either side."""
        return self.groups is None and self.times is None

    def cut(self, values: Array) -> list[Array]:
        """One for each row, by partition."""
        return np.split(values, self.starts[1:])

    def by_partition(self, split: Split) -> list[Split]:
        flags = self.cut(split.training), self.cut(split.judged)
        recency = repeat(None) if split.recency is None else self.cut(split.recency)
        return list(map(Split, *flags, self.starts, recency))

    def lone(self) -> Array:
        """The rows that are the only one of their class."""
        labelled = self.classes >= 0
        counts = np.bincount(self.classes[labelled], minlength=self.classes.max() + 2)
        return np.asarray(labelled & (counts == 1)[self.classes])

    def most_folds(self, among: Array) -> int:
        """Each needs a row, a group or a time of its own. The earliest time is only learned."""
        counts = [int(among.sum())]
        for values in self.groups, self.times:
            if values is not None:
                counts.append(len(np.unique(values[among])) - (self.times is not None))
        return min(counts)

    @property
    def fewest_folds(self) -> int:
        """In time, one fold has the earliest rows to learn from."""
        return 2 if self.times is None else 1

    def can_hold_out(self, among: Array) -> bool:
        return self.most_folds(among) >= self.fewest_folds

    def can_compare(self, split: Split) -> bool:
        """Whether each side has two classes."""
        sides = split.training, split.judged
        return all(np.count_nonzero(np.bincount(self.classes[side])) > 1 for side in sides)

    def holdout(self, among: Array, share: float, seed: int) -> Split:
        """So much of each class, or whole groups with so many of the rows, or the latest rows."""
        if self.are_plain:
            held = set_aside(np.where(among, self.classes, NO_LABEL), share, seed)
            return Split(among & ~held, held)
        first, last = self._blocks(among, np.array([1 - share]), seed)
        return Split(last == 0, first == 1)

    def folds(self, among: Array, count: int, seed: int) -> Iterator[Split]:
        """In time, each learns from all the blocks before its own, and the latest comes first."""
        if self.times is not None:
            first, last = self._blocks(among, np.arange(1, count + 1) / (count + 1), seed)
            for k in range(count, 0, -1):
                yield Split(among & (last < k), (first == k) & (last == k))
            return
        if self.groups is None:
            numbers = dealt(np.where(among, self.classes, NO_LABEL), count, seed)
        else:
            numbers, _ = self._blocks(among, np.arange(1, count) / count, seed)
        for k in range(count):
            yield Split(among & (numbers != k), numbers == k)

    def _blocks(self, among: Array, ends: Array, seed: int) -> tuple[Array, Array]:
        """Each row's first and last block, or -1. They differ if its group's is not its time's."""
        lines, moments = [], None
        if self.times is not None:
            lines.append(moments := np.unique(self.times[among], return_inverse=True)[1])
        if self.groups is not None:
            lines.append(_line_of_groups(self.groups[among], self.classes[among], moments, seed))
        blocks = np.full((len(lines), len(among)), -1, np.int8)
        blocks[:, among] = [_cut(line, ends) for line in lines]
        return blocks.min(axis=0), blocks.max(axis=0)


def _cut(line: Array, ends: Array) -> Array:
    """The block of each place in the line. They end near these shares of the rows, and none is
    empty, so there must be more places than ends."""
    sizes = np.bincount(line)
    cuts = np.searchsorted(np.cumsum(sizes) - sizes / 2, ends * len(line))
    before = np.arange(1, len(ends) + 1)
    spare = np.maximum.accumulate(cuts - before).clip(0, len(sizes) - len(ends) - 1)
    return np.asarray(np.searchsorted(before + spare, line, side="right"))


def _line_of_groups(groups: Array, classes: Array, moments: Array | None, seed: int) -> Array:
    """The place of each row's group: by its mean moment, or else at random, such that any stretch
    has its share of each class. A group counts for the rarest class that it has."""
    names, own = np.unique(groups, return_inverse=True)
    tickets = scrambled(names ^ scrambled(np.array([seed % 2**64], np.uint64)))
    if moments is None:
        rarity = np.argsort(np.argsort(np.bincount(classes), kind="stable"))
        kinds = np.full(len(names), len(rarity))
        np.minimum.at(kinds, own, rarity[classes])
        counts = np.bincount(kinds)
        rank = np.argsort(np.lexsort((tickets, kinds))) - (np.cumsum(counts) - counts)[kinds]
        spots = (rank + 0.5) / counts[kinds]
    else:
        spots = np.bincount(own, moments) / np.bincount(own)
    return np.asarray(np.argsort(np.lexsort((tickets, spots)))[own])
