"""Which rows are set aside. It depends on their labels and order, not on how they are cut."""

from collections.abc import Iterable

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.labels import NO_LABEL, Label, Labels, require_few_classes
from rosenblatt.features.columns.classes import key_of, label_column
from rosenblatt.features.columns.parsing import Parsed

STRETCH = 2**20
"""Rows are drawn from so many at a time, which bounds the memory that the draws take."""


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
    stretches = [classes[start : start + STRETCH] for start in range(0, len(classes), STRETCH)]
    counts = [np.bincount(some[some >= 0], minlength=len(keys)) for some in stretches]

    # Stand the rows in a line, class after class, and take one whenever the share comes due.
    totals = np.sum(counts, axis=0)
    before, held = np.cumsum(totals) - totals, []
    for k, (some, count) in enumerate(zip(stretches, counts, strict=True)):
        order = np.lexsort((np.random.PCG64([seed, k]).random_raw(len(some)), some))
        order = order[some[order] >= 0]
        line = np.arange(len(order)) + np.repeat(before - (np.cumsum(count) - count), count)
        held.append(np.zeros(len(some), bool))
        held[-1][order] = np.floor((line + 1) * share + 0.5) > np.floor(line * share + 0.5)
        before += count
    ends = np.cumsum(list(map(len, each)))
    return list(map(np.packbits, np.split(np.concatenate(held), ends[:-1])))


def training_rows(part: Parsed, held: Array | None) -> Array:
    """The rows that have a label and are not held out."""
    assert part.labels is not None
    rows = part.labels.present
    return rows if held is None else rows & ~np.unpackbits(held, count=len(part)).view(bool)
