"""A column of lists of equal length, such as embeddings, gives a feature for each place in them."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rosenblatt.core.errors import DataError
from rosenblatt.io.cells_ import Cells, is_list


def common_length(cells: Cells) -> int:
    """0 if the lists have none."""
    lengths = pc.list_value_length(cells).drop_null().unique() if is_list(cells) else []
    return int(lengths[0].as_py()) if len(lengths) == 1 else 0


def element(cells: Cells, index: int, length: int, place: Callable[[int], str]) -> Cells:
    """One place of each list. A missing list is missing in every place."""
    if cells.null_count == len(cells):
        return pa.nulls(len(cells), pa.float64())
    if not is_list(cells):
        raise DataError(f"{place(0)}: the column does not hold a list of numbers in every row")
    lengths = pc.list_value_length(cells).fill_null(length).to_numpy()
    for row in np.flatnonzero(lengths != length)[:1].tolist():
        raise DataError(f"{place(row)}: the list has length {lengths[row]:,}, not {length:,}")
    return pc.list_element(cells, index)
