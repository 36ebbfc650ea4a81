"""Arrow's reading of delimited text in which every line is one whole row."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from rosenblatt.io.cells import Cells, is_text, stacks
from rosenblatt.io.formats.layout import Layout
from rosenblatt.io.spelling import PLAIN, SPACES, USUAL, MissingMarks

BLOCK_BYTES, BYTES_A_COLUMN = 2**18, 2**12
"""A small block stays in the cache, but each column of a block has a cost of its own."""


@dataclass
class Cutter:
    """Cuts the stretches of one file into cells."""

    layout: Layout
    delimiter: str
    marks: MissingMarks = USUAL
    floats: set[int] = field(default_factory=set)
    """The columns that may go straight to floats, which is quicker than by way of their text."""

    def cut(self, data: bytes, quote: str | None) -> pa.Table | None:
        """None if the lines are ragged. Unless the floats are beyond doubt, all cells are text."""
        if floats := frozenset(self.floats):
            table = self._read(data, quote, floats)
            if table and self._is_beyond_doubt(table := table.combine_chunks()):
                return table
        return self._read(data, quote, frozenset())

    def _read(self, data: bytes, quote: str | None, floats: frozenset[int]) -> pa.Table | None:
        width = self.layout.width
        types = {str(j): pa.float64() if j in floats else pa.string() for j in range(width)}
        block = min(max(BLOCK_BYTES, BYTES_A_COLUMN * width), 2**22)
        with suppress(pa.ArrowInvalid):
            return csv.read_csv(
                pa.py_buffer(data),
                csv.ReadOptions(use_threads=False, column_names=list(types), block_size=block),
                csv.ParseOptions(delimiter=self.delimiter, quote_char=quote or False),
                csv.ConvertOptions(
                    check_utf8=False, column_types=types, null_values=list(self.marks.cells)
                ),
            )
        return None

    def _is_beyond_doubt(self, table: pa.Table) -> bool:
        finite = all(is_text(cells) or _is_finite(cells) for _, cells in stacks(table.columns))
        return finite and not _may_hold_a_filler(
            table, self.layout.header or [""] * table.num_columns
        )


def _is_finite(cells: Cells) -> bool:
    return bool(np.isfinite(pc.sum(cells, min_count=0).as_py()))


def _may_hold_a_filler(table: pa.Table, header: Sequence[str]) -> bool:
    """Whether a row could be empty, or the header again. Only the text of its numbers can tell."""
    alike = np.ones(len(table), bool)
    for cells, name in zip(table.columns, header, strict=True):
        if is_text(cells):
            blank_or_name = pa.array(["", name], cells.type)
            alike &= pc.is_in(pc.utf8_trim(cells, SPACES), blank_or_name).to_numpy()
        else:
            values, number = cells.to_numpy(), float(name if re.fullmatch(PLAIN, name) else "nan")
            alike &= np.isnan(values) | (values == number)
        if not alike.any():
            return False
    return True
