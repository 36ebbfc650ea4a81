"""A table taken as floats, column for column, as the estimators take it."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import FlagError
from rosenblatt.features.parsing import table_numbers
from rosenblatt.features.schema import is_category, plain_schema
from rosenblatt.io.cells import Cells, is_text
from rosenblatt.io.memory import from_memory


@dataclass(frozen=True)
class Numbers:
    values: Array
    """NaN where a cell is missing."""
    names: tuple[str, ...] | None
    categories: list[str]
    """The columns that were declared to be categories, though their levels are numbers."""


def read_floats(data: object, first_row: int = 0) -> Numbers:
    table, batch = from_memory(data, first_row)
    schema = plain_schema(table, batch)
    single = any(c.type == pa.float32() for c in batch.columns) and all(map(_fits, batch.columns))
    values = np.empty((len(batch), schema.width), np.float32 if single else float, order="F")
    try:
        table_numbers(batch, schema.features, values.T)
    except FlagError as error:
        raise error.advising("train takes categories and text") from None
    categories = [c.name for c in schema.features if is_category(batch, c.position)]
    return Numbers(values, None if table.numbered else table.header, categories)


def _fits(cells: Cells) -> bool:
    """Whether float32 holds every value of the column's type."""
    return cells.type == pa.float32() or (not is_text(cells) and cells.type.bit_width <= 16)
