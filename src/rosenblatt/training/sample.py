"""A bounded sample of the training rows, on which features are chosen and their influence is seen.

It depends on the rows and their order, not on how they are cut into partitions.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.partitions import Parts
from rosenblatt.core.scrambling import lottery
from rosenblatt.features.classes import Classes
from rosenblatt.features.excerpts import excerpt, joined
from rosenblatt.features.parsing import Parsed
from rosenblatt.training.splits import Split
from rosenblatt.training.summary import Summary

MOST_ROWS, MOST_CELLS, MOST_SCORES, FEWEST_ROWS = 30_000, 2**21, 2**20, 200
RARE = 0.1
"""Each class may have so much of an equal share of the sample, however rare it is."""


@dataclass(frozen=True)
class Sample:
    part: Parsed
    labels: Array
    """The number of each row's class."""
    weights: Array
    """Each row's own, times the rows that it stands for. Their mean is 1."""


def draw_sample(
    parts: Parts[Parsed], splits: Sequence[Split], summary: Summary, classes: Classes
) -> Sample:
    size = np.clip(MOST_CELLS * summary.n_read // max(1, summary.n_cells), FEWEST_ROWS, MOST_ROWS)
    size = min(size, MOST_SCORES // len(classes.values))
    totals = np.maximum(classes.totals(summary.trained), 1)
    chances = np.maximum(size / summary.n_rows, RARE * size / len(totals) / totals).clip(max=1)
    places = zip(splits, summary.starts, strict=True)
    found, *columns = zip(*parts.gather_with(places, _drawn, classes, chances), strict=True)
    labels, weights = map(np.concatenate, columns)
    weights = weights / weights.max() / chances[labels]
    return Sample(joined(found), labels, weights / weights.mean())


def _drawn(
    part: Parsed, place: tuple[Split, int], classes: Classes, chances: Array
) -> tuple[Parsed, Array, Array]:
    assert part.labels is not None
    (split, start), labels = place, classes.encode(part.labels)
    rows = np.flatnonzero(split.training)
    kept = rows[lottery(start + np.arange(len(rows))) <= chances[labels[rows]]]
    return excerpt(part, kept), labels[kept], split.weights(part)[kept]
