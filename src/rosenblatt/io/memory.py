"""Tables whose cells already have types: Parquet files, and tables in memory."""

from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

from rosenblatt.core.arrays import dense, is_dask
from rosenblatt.core.errors import DataError
from rosenblatt.core.matrix import is_table
from rosenblatt.core.messages import counted
from rosenblatt.core.places import Places
from rosenblatt.io.batches import BATCH_BYTES, Batch, Table, require_few_columns


def read_parquet(stream: BinaryIO, file: str) -> Table:
    from pyarrow import parquet

    def batches() -> Iterator[Batch]:
        first, size = 1, max(64, BATCH_BYTES // (8 * max(1, len(names))))
        try:
            for group in range(source.num_row_groups):
                for batch in source.iter_batches(size, [group]):
                    places = Places(first + np.arange(len(batch)), "row", file)
                    yield Batch(list(map(_simple, batch.columns)), places)
                    first += len(batch)
        except (pa.ArrowException, OSError) as error:
            raise DataError(f"{file} is damaged: {error}") from None

    try:
        source = parquet.ParquetFile(stream, buffer_size=2**16, pre_buffer=False)
        names, types = source.schema_arrow.names, source.schema_arrow.types
        index = tuple((source.schema_arrow.pandas_metadata or {}).get("index_columns", ()))
    except (pa.ArrowException, OSError, ValueError) as error:
        raise DataError(f"{file} cannot be read as Parquet: {error}") from None
    require_few_columns(len(names), file)
    return Table(file, tuple(names), batches(), typed=True, declared=_declared(types), index=index)


def from_memory(data: Any, first_row: int = 0) -> Table:
    """A pandas, Polars or Arrow table, a dict of columns, or a list of rows."""
    if hasattr(type(data), "collect"):  # A lazy Polars table
        data = data.collect()
    try:
        names, columns = _columns(data.compute() if is_dask(data) else data)
    except pa.ArrowException as error:
        raise DataError(f"the table has a column of a type that cannot be read: {error}") from None
    require_few_columns(len(columns), "the table")
    if len({len(column) for column in columns}) > 1:
        raise DataError("the table's columns are not all of the same length")
    arrays = [_to_arrow(column) for column in columns]
    simple = list(map(_simple, arrays))
    batch = Batch(simple, Places(first_row + np.arange(len(arrays[0]) if arrays else 0), "row"))
    header = tuple(map(str, names)) if names else None
    declared = _declared([array.type for array in arrays])
    return Table("the table", header, iter([batch]), typed=True, declared=declared)


def _columns(data: Any) -> tuple[list[Any] | None, list[Any]]:
    if hasattr(data, "iloc") and is_table(data):
        return list(data.columns), [column for _, column in data.items()]
    if is_table(data):
        table = data.to_arrow() if hasattr(data, "to_arrow") else data
        return table.column_names, table.columns
    if isinstance(data, Mapping):
        cells = data.values()
        return list(data), [[x] if np.isscalar(x) or x is None else x for x in cells]
    if isinstance(data := dense(data), np.ndarray) and data.ndim == 2:
        return None, list(data.T)
    if not hasattr(data, "__iter__"):
        raise DataError(f"expected a path or a table, not {type(data).__name__}")
    rows: list[Any] = [[row] if np.isscalar(row) or row is None else row for row in data]
    if rows and isinstance(rows[0], Mapping):
        names = list(dict.fromkeys(name for row in rows for name in row))
        return names, [[row.get(name) for row in rows] for name in names]
    for i, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise DataError(
                f"row {i} has {counted(len(row), 'value')}, but row 0 has {len(rows[0])}"
            )
    return None, list(zip(*rows, strict=True))


def _to_arrow(column: Any) -> Any:
    if isinstance(column, pa.Array | pa.ChunkedArray):
        return column
    if hasattr(column, "cat") and column.cat.categories.dtype.name.startswith("interval"):
        column = column.cat.rename_categories(str)  # The bins of pandas.cut
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):  # Mixed types are read as their text.
        texts = (None if x is None or str(x) in ("<NA>", "NaT") else str(x) for x in column)
        return pa.array(list(texts), pa.large_string())


def _simple(cells: Any) -> Any:
    """Numbers, booleans or text."""
    if pa.types.is_dictionary(cells.type):
        values = cells.type.value_type
        cells = cells.cast(pa.large_string() if pa.types.is_string_view(values) else values)
    if pa.types.is_integer(kind := cells.type) or pa.types.is_boolean(kind):
        return cells
    if pa.types.is_floating(kind):
        return cells.cast(pa.float64())
    try:
        return cells.cast(pa.large_string())
    except pa.ArrowException:  # Lists, structs and bytes, which `_declared` marks.
        return pa.nulls(len(cells), pa.string())


def _declared(types: list[Any]) -> dict[int, str]:
    tests = {
        "categorical": (pa.types.is_dictionary, pa.types.is_boolean),
        "date": (pa.types.is_temporal,),
        "nested": (pa.types.is_nested, pa.types.is_binary, pa.types.is_large_binary),
    }
    kinds = (
        (j, kind) for j, t in enumerate(types) for kind in tests if any(f(t) for f in tests[kind])
    )
    return dict(kinds)
