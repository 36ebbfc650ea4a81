"""Which rows are set aside. It depends on their labels and order, not on how they are cut."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.labels import NO_LABEL, Label, Labels, label_column, require_few_classes
from rosenblatt.core.strata import dealt, set_aside
from rosenblatt.features.parsing import Parsed
from rosenblatt.io.spelling import key_of

HELD = -2
MAX_FOLDS = 100


@dataclass(frozen=True)
class Split:
    """Of one partition."""

    start: int = 0
    """The number of its first row."""
    folds: Array | None = None
    """Each row's fold, HELD or NO_LABEL. None if no rows are set aside."""

    def training(self, part: Parsed, without: int = HELD) -> Array:
        """The rows to learn from: they have a label, and are neither held out nor in this fold."""
        assert part.labels is not None
        if self.folds is None:
            return part.labels.present
        return np.asarray((self.folds >= 0) & (self.folds != without))

    def among(self, fold: int) -> Array:
        return np.flatnonzero(self.folds == fold)


def draw(
    labels: Iterable[Labels], share: float | None, count: int, seed: int, column: str
) -> list[Split]:
    """Each class gives up its share to be held out, and deals the rest into so many folds."""
    keys: dict[str, int] = {}

    def number(label: Label) -> int:
        k = keys.setdefault(key_of(label), len(keys))
        require_few_classes(len(keys), label_column(column))
        return k

    each = [some.numbered(number) for some in labels]
    ranks = np.append(np.argsort(np.argsort(list(keys))), NO_LABEL).astype(np.int16)
    classes = ranks[np.concatenate(each)]
    held = set_aside(classes, share, seed) if share else np.zeros(len(classes), bool)
    classes[held] = NO_LABEL
    folds = dealt(classes, count, seed) if count > 1 else np.minimum(classes, 0).astype(np.int8)
    folds[held] = HELD
    starts = np.cumsum([0, *map(len, each)])[:-1]
    return list(map(Split, starts.tolist(), np.split(folds, starts[1:])))
