"""Tables in memory: data frames, dicts of columns, arrays and lists of rows."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from rosenblatt.core.arrays import dense, is_dask, is_table
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import is_missing
from rosenblatt.core.matrix import require_equal_rows
from rosenblatt.core.numbers import as_number
from rosenblatt.core.places import Places
from rosenblatt.io.batches import Batch, Table, require_few_columns
from rosenblatt.io.cells import (
    Category,
    Cells,
    declared_kinds,
    exact_text,
    index_columns,
    level_order,
    simplified,
    text_cells,
)


class Columns(NamedTuple):
    names: list[object]
    """Empty if they have none."""
    cells: list[Iterable[object]]
    index_names: tuple[str, ...] = ()
    """Of those that are a data frame's index."""
    keyed: bool = False
    """Whether they are the keys of records."""


def from_memory(data: object, first_row: int = 0) -> tuple[Table, Batch]:
    """The table, and its one batch."""
    try:
        names, columns, index, keyed = columns_of(data)
    except pa.ArrowException as error:
        raise DataError(f"the table has a column of a type that cannot be read: {error}") from None
    require_few_columns(len(columns), "the table")
    batch = _batch(columns, first_row)
    if not names:  # Rows of cells, like the lines of a text file, may spell their numbers out.
        batch = replace(batch, declared={j: x for j, x in batch.declared.items() if x != "string"})
    header, numbered = tuple(map(str, names)) or None, names == list(range(len(names)))
    was_pandas = isinstance(data, pa.Table) and bool(data.schema.pandas_metadata)
    orders = (declared_order(column, was_pandas) for column in columns)
    categories = {j: Category(order) for j, order in enumerate(orders) if order}
    table = Table("the table", header, [batch], typed=True, index=index, numbered=numbered)
    return replace(table, categories=categories, keyed=keyed), batch


def declared_order(column: Any, was_pandas: bool = False) -> list[str] | None:
    """The levels of a categorical column, if it gives them an order."""
    kind = getattr(column, "dtype", getattr(column, "type", None))
    if not (hasattr(kind, "categories") or isinstance(kind, pa.DictionaryType)) or is_dask(column):
        return None
    is_pandas = hasattr(kind, "ordered") and hasattr(kind, "categories")
    return level_order(_to_arrow(column)[0], is_pandas or was_pandas)


def from_file_columns(
    header: tuple[str, ...] | None, columns: Sequence[Any], file: str, size: int
) -> Table:
    """Columns that a library has read from a file, in batches of so many rows."""

    def batch(first: int) -> Batch:
        pieces = [column[first : first + size] for column in columns]
        # A slice of Arrow's that is sent elsewhere takes all the other cells with it.
        pieces = [pa.concat_arrays([x]) if isinstance(x, pa.Array) else x for x in pieces]
        found = _batch(pieces, first + 1)
        return replace(found, places=replace(found.places, file=file))

    return Table(
        file, header, map(batch, range(0, len(columns[0]) if columns else 0, size)), typed=True
    )


def _batch(columns: Sequence[Iterable[object]], first_row: int) -> Batch:
    found = list(map(_to_arrow, columns))
    arrays = [cells for cells, _ in found]
    if len(lengths := set(map(len, arrays))) > 1:
        raise DataError("the table's columns are not all of the same length")
    declared = declared_kinds(array.type for array in arrays)
    declared |= {j: "numeric" for j, (_, spelled_out) in enumerate(found) if spelled_out}
    places = Places.in_memory(max(lengths, default=0), first_row)
    return Batch(list(map(simplified, arrays)), places, declared=declared)


def columns_of(data: Any) -> Columns:
    if isinstance(data, Columns):
        return data
    if hasattr(type(data), "collect"):  # A lazy Polars table
        data = data.collect()
    data = dense(data)
    if isinstance(data, Mapping) or (hasattr(data, "iloc") and is_table(data)):
        return Columns(list(data.keys()), [_several(column) for _, column in data.items()])
    if hasattr(type(data), "get_columns"):  # Column by column, since Arrow lacks some of its types.
        return Columns(data.columns, data.get_columns())
    if is_table(data):
        table = pa.table(data)
        return Columns(table.column_names, table.columns, index_columns(table.schema))
    if isinstance(data, np.ndarray) and data.ndim == 2:
        return Columns([], list(data.T))
    if not hasattr(data, "__iter__"):
        raise DataError(f"expected a path or a table, not {type(data).__name__}")
    rows = list(map(_several, data))
    if rows and isinstance(rows[0], Mapping):
        names = list(dict.fromkeys(name for row in rows for name in row)) or [""]
        return Columns(names, [[row.get(name) for row in rows] for name in names], keyed=True)
    require_equal_rows(rows)
    return Columns([], list(zip(*rows, strict=True)))


def _several(value: Any) -> Any:
    """A lone value stands for a row, or a column, of one."""
    return [value] if isinstance(value, str | bytes) or not isinstance(value, Iterable) else value


def _to_arrow(column: Any) -> tuple[Cells, bool]:
    """The cells, and whether they are numbers that had to be spelled out as text."""
    if isinstance(column, pa.Array | pa.ChunkedArray):
        return column, False
    if hasattr(column, "iloc") and hasattr(column, "cat"):
        if column.cat.categories.dtype.name.startswith("interval"):
            column = column.cat.rename_categories(str)  # The bins of pandas.cut
    elif hasattr(column, "__arrow_c_stream__") and not hasattr(column, "iloc"):
        with suppress(pa.ArrowException):
            return pa.chunked_array(column), False
        column = list(column)
    with suppress(pa.ArrowException, OverflowError, TypeError, UnicodeEncodeError):
        return pa.array(column, from_pandas=True), False
    cells = [None if is_missing(x) else x for x in column]
    if all(x is None or isinstance(x, Real | Decimal | np.bool_) for x in cells):
        return exact_text(x if x in (None, np.inf, -np.inf) else as_number(x) for x in cells), True
    return text_cells([None if x is None else str(x) for x in cells]), False
