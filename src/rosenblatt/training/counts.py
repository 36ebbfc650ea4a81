"""A table of counts is learned from, and judged, as the rows that it stands for.

Each of its rows is a cell: all the cases with some features and one label. A fold that held out a
whole cell would leave the model the same features with the other label, and teach it the opposite.
Any other weighted row is one case that matters more or less. Its copies could be memorised on one
side of a split and recognised on the other, so it stays whole.
"""

import math
from dataclasses import replace

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.partitions import Parts
from rosenblatt.features.excerpts import excerpt, joined
from rosenblatt.features.fingerprints import fingerprints
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.schema import Schema
from rosenblatt.training.splits import Keys, keys_of

MOST_ROWS, MOST_CELLS = 2**15, 2**22
"""A larger table stays as it is. Larger counts are shared among about so many rows."""
FEW_VALUES, SMALL_GRID, FILLED = 12, 1024, 0.25
"""The values that a column of a grid may always have; the cells that a grid may always have; and
the share of a larger one's cells that the rows must fill."""


def counted_out(parts: Parts[Parsed], schema: Schema) -> Parts[Parsed]:
    """With each row as often as it counts, if they are cells, and otherwise as they are."""
    assert schema.label is not None
    n_rows, n_cells = np.sum(list(parts.gather(_size)), axis=0)
    if n_rows > MOST_ROWS or n_cells > MOST_CELLS:
        return parts
    here = list(parts)
    keys = Keys.of(map(keys_of, here), schema.label.name)
    rows = np.flatnonzero(keys.classes >= 0)
    weights = np.concatenate([part.counts for part in here])[rows]
    if not (len(rows) and math.isfinite(total := sum(weights.tolist()))):
        return parts
    table, whole = excerpt(joined(here), rows), not (weights % 1).any()
    most = min(MOST_ROWS, MOST_CELLS * n_rows // max(n_cells, 1))
    paired, distinct = _pairing(fingerprints(table, schema), keys.classes[rows], weights / total)

    copies = np.ones(len(keys.classes), int)
    are_cells = paired >= 0.5 or (whole and _fills_a_grid(table))
    if are_cells and whole and total <= most:
        copies[rows] = weights
    elif are_cells and distinct >= 0.5:  # Else they are many cases, with few features between them.
        copies[rows] = np.maximum(np.round(weights / total * most), 1)
        if whole:
            copies[rows] = np.minimum(copies[rows], weights)
    return parts if copies.max() == 1 else parts.map_with(keys.cut(copies), _copied, whole)


def _size(part: Parsed) -> tuple[int, int]:
    return len(part), part.n_cells


def _pairing(prints: Array, classes: Array, shares: Array) -> tuple[float, float]:
    """The share of the weight whose features also come with another label, and the share of the
    rows that is left when repeated ones are merged."""
    _, features = np.unique(prints, return_inverse=True)
    cells = np.unique([features, classes], axis=1)
    has_rival = np.bincount(cells[0])[features] > 1
    return float(shares[has_rival].sum()), cells.shape[1] / len(prints)


def _fills_a_grid(table: Parsed) -> bool:
    """Whether the columns have so few values that new rows could hardly differ from these."""
    if table.texts or table.entries:
        return False
    columns = [*table.numbers, *table.dates.values(), *(x for _, x in table.categories.values())]
    grid = 1
    for values in columns:
        grid *= (count := len(np.unique(values)))
        if count > max(FEW_VALUES, len(table) / 2) or grid > max(SMALL_GRID, len(table) / FILLED):
            return False
    return True


def _copied(part: Parsed, copies: Array, whole: bool) -> Parsed:
    """The copies of a row share its weight, in whole numbers if it is one."""
    rows = np.repeat(np.arange(len(part)), copies)
    weights = (part.counts / copies)[rows]
    if whole:
        each, rest = np.divmod(part.counts, copies)
        rank = np.arange(len(rows)) - (np.cumsum(copies) - copies)[rows]
        weights = each[rows] + (rank < rest[rows])
    return replace(excerpt(part, rows), weights=weights)
