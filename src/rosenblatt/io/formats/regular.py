"""Arrow's reading of delimited text in which every line is one whole row."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from rosenblatt.io.cells import Cells, is_text
from rosenblatt.io.formats.layout import Layout
from rosenblatt.io.spelling import PLAIN, SPACES, MissingMarks

BLOCK_BYTES, BYTES_A_COLUMN = 2**18, 2**12
"""A small block stays in the cache, but each column of a block has a cost of its own."""


class Floats(NamedTuple):
    """The columns that may go straight to floats, which is quicker than by way of their text."""

    positions: frozenset[int]
    marks: MissingMarks


def cut_up(
    data: bytes, delimiter: str, quote: str | None, layout: Layout, floats: Floats | None
) -> pa.Table | None:
    """None if the lines are ragged. Unless the floats are beyond doubt, all the cells are text."""
    names = [str(j) for j in range(layout.width)]
    block = min(max(BLOCK_BYTES, BYTES_A_COLUMN * layout.width), 2**22)

    def read(numeric: frozenset[int], nulls: Sequence[str]) -> pa.Table:
        types = {x: pa.float64() if j in numeric else pa.string() for j, x in enumerate(names)}
        return csv.read_csv(
            pa.py_buffer(data),
            csv.ReadOptions(use_threads=False, column_names=names, block_size=block),
            csv.ParseOptions(delimiter=delimiter, quote_char=quote or False),
            csv.ConvertOptions(check_utf8=False, column_types=types, null_values=nulls),
        )

    if floats and floats.positions:
        with suppress(pa.ArrowInvalid):
            table = read(floats.positions, sorted(floats.marks.cells)).combine_chunks()
            finite = all(_is_finite(table.column(j)) for j in floats.positions)
            if finite and not _may_hold_a_filler(table, layout.header or [""] * layout.width):
                return table
    with suppress(pa.ArrowInvalid):
        return read(frozenset(), [])
    return None


def _is_finite(cells: Cells) -> bool:
    return bool(np.isfinite(pc.sum(cells, min_count=0).as_py()))


def _may_hold_a_filler(table: pa.Table, header: Sequence[str]) -> bool:
    """Whether a row could be empty, or the header again. Only the text of its numbers can tell."""
    alike = np.ones(len(table), bool)
    for cells, name in zip(table.columns, header, strict=True):
        if is_text(cells):
            alike &= pc.is_in(pc.utf8_trim(cells, SPACES), pa.array(["", name])).to_numpy()
        else:
            values, number = cells.to_numpy(), float(name if re.fullmatch(PLAIN, name) else "nan")
            alike &= np.isnan(values) | (values == number)
        if not alike.any():
            return False
    return True
