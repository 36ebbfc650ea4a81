"""Which rows a model learns from, and which judge it.

That depends on the rows and their order, and not on how they are cut into partitions.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.labels import NO_LABEL, Label, Labels, label_column, require_few_classes
from rosenblatt.core.strata import dealt, set_aside
from rosenblatt.io.spelling import key_of

MAX_FOLDS = 100


@dataclass(frozen=True)
class Split:
    """A flag for each row, of the table or of one partition. A row may have neither."""

    training: Array
    judged: Array
    start: int = 0
    """The number of its first row."""


@dataclass(frozen=True)
class Keys:
    """All that a split looks at, for every row of a table."""

    classes: Array
    """A number for each row's label, or NO_LABEL."""
    starts: Array
    """The number of each partition's first row."""

    @classmethod
    def of(cls, labels: Iterable[Labels], column: str) -> "Keys":
        keys: dict[str, int] = {}

        def number(label: Label) -> int:
            k = keys.setdefault(key_of(label), len(keys))
            require_few_classes(len(keys), label_column(column))
            return k

        each = [some.numbered(number) for some in labels]
        ranks = np.append(np.argsort(np.argsort(list(keys))), NO_LABEL).astype(np.int16)
        return cls(ranks[np.concatenate(each)], np.cumsum([0, *map(len, each)])[:-1])

    def cut(self, values: Array) -> list[Array]:
        """One for each row, by partition."""
        return np.split(values, self.starts[1:])

    def by_partition(self, split: Split) -> list[Split]:
        return list(map(Split, self.cut(split.training), self.cut(split.judged), self.starts))

    def holdout(self, among: Array, share: float, seed: int) -> Split:
        """Each class gives up its share of the rows that `among` marks."""
        held = set_aside(np.where(among, self.classes, NO_LABEL), share, seed)
        return Split(among & ~held, held)

    def folds(self, among: Array, count: int, seed: int) -> Iterator[Split]:
        numbers = dealt(np.where(among, self.classes, NO_LABEL), count, seed)
        return (Split(among & (numbers != k), numbers == k) for k in range(count))
