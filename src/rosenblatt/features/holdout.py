"""Which rows are set aside. It depends on their labels and order, not on how they are cut."""

from collections.abc import Iterable

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.labels import NO_LABEL, Label, Labels, require_few_classes
from rosenblatt.core.strata import set_aside
from rosenblatt.features.columns.classes import key_of, label_column
from rosenblatt.features.columns.parsing import Parsed


def held_out(labels: Iterable[Labels], share: float, seed: int, column: str) -> list[Array]:
    """For each partition, its held-out rows as packed bits. Each class gives up its share."""
    keys: dict[str, int] = {}

    def number(label: Label) -> int:
        k = keys.setdefault(key_of(label), len(keys))
        require_few_classes(len(keys), label_column(column))
        return k

    each = [some.numbered(number) for some in labels]
    ranks = np.append(np.argsort(np.argsort(list(keys))), NO_LABEL).astype(np.int16)
    classes = ranks[np.concatenate(each)]
    held = set_aside(classes, share, seed)
    ends = np.cumsum(list(map(len, each)))
    return list(map(np.packbits, np.split(held, ends[:-1])))


def training_rows(part: Parsed, held: Array | None) -> Array:
    """The rows that have a label and are not held out."""
    assert part.labels is not None
    rows = part.labels.present
    return rows if held is None else rows & ~np.unpackbits(held, count=len(part)).view(bool)
