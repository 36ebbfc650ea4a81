"""What Arrow's many types mean here: each is a number, a boolean, text or a list of numbers."""

from collections.abc import Iterable
from functools import lru_cache

import pyarrow as pa

from rosenblatt.io.cells_ import Cells, as_text, is_number
from rosenblatt.io.spelling import tidy


def _is_vector(kind: pa.DataType) -> bool:
    lists = pa.ListType, pa.LargeListType, pa.FixedSizeListType
    inner = kind.value_type if isinstance(kind, lists) else pa.null()
    return bool(pa.types.is_integer(inner) or pa.types.is_floating(inner))


_KINDS = {
    "categorical": (pa.types.is_dictionary, pa.types.is_boolean),
    "numeric": (pa.types.is_decimal,),
    "date": (pa.types.is_temporal,),
    "nested": (
        pa.types.is_nested,
        pa.types.is_binary,
        pa.types.is_large_binary,
        pa.types.is_binary_view,
    ),
    "list": (_is_vector,),
}


def simplified(cells: Cells) -> Cells:
    """Numbers, booleans, text, or lists of numbers."""
    if _is_vector(cells.type):
        inner = cells.type.value_type
        return cells.cast(pa.large_list(pa.float32() if pa.types.is_float16(inner) else inner))
    if pa.types.is_dictionary(cells.type):
        values = cells.type.value_type
        if pa.types.is_string_view(values):  # Arrow cannot look these up.
            values = pa.large_string()
            cells = cells.cast(pa.dictionary(cells.type.index_type, values))
        cells = cells.cast(values)
    if pa.types.is_float16(cells.type):
        return cells.cast(pa.float32())
    if is_number(cells) or pa.types.is_boolean(cells.type):
        return cells
    try:
        return cells.cast(pa.large_string())
    except pa.ArrowException:  # Other lists, structs and bytes, which `declared_kinds` marks.
        return pa.nulls(len(cells), pa.string())


def level_order(cells: Cells, from_pandas: bool) -> list[str] | None:
    """A category's levels, if their order is meant. Others than pandas list them as they come."""
    if not pa.types.is_dictionary(cells.type) or not len(cells):
        return None
    levels = (cells.chunk(0) if isinstance(cells, pa.ChunkedArray) else cells).dictionary
    values = levels.drop_null().to_pylist()
    if cells.type.ordered or (from_pandas and values != sorted(values)):
        return list(map(tidy, as_text(simplified(levels)).to_pylist()))
    return None


def declared_kinds(types: Iterable[pa.DataType]) -> dict[int, str]:
    return {j: kind for j, found in enumerate(types) if (kind := _declared_kind(found))}


@lru_cache(64)
def _declared_kind(found: pa.DataType) -> str | None:
    """The last that fits."""
    kinds = [kind for kind, tests in _KINDS.items() if any(test(found) for test in tests)]
    return kinds[-1] if kinds else None


def index_columns(schema: pa.Schema) -> tuple[str, ...]:
    """The columns that held the index of a pandas frame."""
    names = (schema.pandas_metadata or {}).get("index_columns", ())
    return tuple(name for name in names if isinstance(name, str))
