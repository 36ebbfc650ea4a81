"""What Arrow's many types mean here: each is a number, a boolean or text, of some kind."""

from collections.abc import Iterable

import pyarrow as pa

from rosenblatt.io.cells import Cells, is_number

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
}


def simplified(cells: Cells) -> Cells:
    """Numbers, booleans or text."""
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
    except pa.ArrowException:  # Lists, structs and bytes, which `declared_kinds` marks.
        return pa.nulls(len(cells), pa.string())


def declared_kinds(types: Iterable[pa.DataType]) -> dict[int, str]:
    return {
        j: kind
        for j, found in enumerate(types)
        for kind, tests in _KINDS.items()
        if any(test(found) for test in tests)
    }


def index_columns(schema: pa.Schema) -> tuple[str, ...]:
    """The columns that held the index of a pandas frame."""
    names = (schema.pandas_metadata or {}).get("index_columns", ())
    return tuple(name for name in names if isinstance(name, str))
