"""Short columns end to end. Each call to Arrow costs as much as some thousands of cells do."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby

import pyarrow as pa

from rosenblatt.io.cells_ import Cells

STACK_CELLS, TALL = 2**16, 2**11


def stacks(
    columns: Sequence[Cells], keys: Sequence[Hashable] | None = None
) -> Iterator[tuple[range, Cells]]:
    """Runs of neighbours with one type and one key, and the cells of each run as one column."""
    height = len(columns[0]) if columns else 0
    size = STACK_CELLS // height if 0 < height < TALL else 1
    start = 0
    for _, run in groupby(
        zip((x.type for x in columns), keys or [None] * len(columns), strict=True)
    ):
        end = start + sum(1 for _ in run)
        for first in range(start, end, size):
            some = columns[first : min(first + size, end)]
            yield range(first, first + len(some)), some[0] if len(some) == 1 else _joined(some)
        start = end


def unstacked(cells: Cells, count: int) -> list[Cells]:
    """Copies, since a slice that is sent elsewhere takes all the other cells with it."""
    height = len(cells) // count
    return (
        [cells]
        if count == 1
        else [_joined([cells.slice(k * height, height)]) for k in range(count)]
    )


def _joined(columns: Sequence[Cells]) -> Cells:
    return pa.concat_arrays([chunk for x in columns for chunk in getattr(x, "chunks", [x])])
