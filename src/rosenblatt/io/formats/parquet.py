"""Parquet files."""

import base64
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from rosenblatt.core.errors import DataError
from rosenblatt.core.places import Places
from rosenblatt.io.batches import BATCH_BYTES, Batch, Table, require_few_columns
from rosenblatt.io.cells import Category, declared_kinds, index_columns, level_order, simplified


def read(stream: BinaryIO, file: str) -> Table:
    def batches() -> Iterator[Batch]:
        first = 1
        try:
            for group in range(source.num_row_groups):
                size = max(64, BATCH_BYTES // (8 * _values_a_row(source.metadata.row_group(group))))
                for batch in source.iter_batches(size, [group]):
                    places = Places(first + np.arange(len(batch)), "row", file)
                    yield Batch(list(map(simplified, batch.columns)), places, declared=declared)
                    first += len(batch)
        except (pa.ArrowException, OSError) as error:
            raise DataError(f"{file} is damaged: {error}") from None

    try:
        source = parquet.ParquetFile(stream, buffer_size=2**16, pre_buffer=False)
        names, index = source.schema_arrow.names, index_columns(source.schema_arrow)
        declared = declared_kinds(_written_types(source))
        categories = _categories(source)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise DataError(f"{file} cannot be read as Parquet: {error}") from None
    require_few_columns(len(names), file)
    return Table(file, tuple(names), batches(), typed=True, index=index, categories=categories)


def _categories(source: parquet.ParquetFile) -> dict[int, Category]:
    schema = source.schema_arrow
    coded = {x.name: j for j, x in enumerate(schema) if pa.types.is_dictionary(x.type)}
    if not coded or (head := next(source.iter_batches(1, columns=list(coded)), None)) is None:
        return {}
    found = ((coded[x.name], x) for x in head.schema)
    orders = {j: level_order(head[x.name], bool(schema.pandas_metadata)) for j, x in found}
    return {j: Category(order) for j, order in orders.items() if order}


def _values_a_row(group: parquet.RowGroupMetaData) -> int:
    """A column of lists has many."""
    values = sum(group.column(j).num_values for j in range(group.num_columns))
    return int(max(1, values // max(1, group.num_rows)))


def _written_types(source: parquet.ParquetFile) -> list[pa.DataType]:
    """Arrow reads a category of numbers back as numbers, though the file records what it was."""
    schema = source.schema_arrow
    if stored := (source.metadata.metadata or {}).get(b"ARROW:schema"):
        written = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(stored)))
        schema = written if written.names == schema.names else schema
    return list(schema.types)
