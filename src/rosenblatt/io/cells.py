"""Columns of cells in Arrow: their types, their text and their levels, and joining them."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rosenblatt.core.arrays import Array, first_true, numbered
from rosenblatt.core.errors import DataError
from rosenblatt.core.numbers import Number
from rosenblatt.io.spelling import MissingMarks, tidy, whole_characters

Cells: TypeAlias = "pa.Array | pa.ChunkedArray"
"""A column of integers, floats, booleans, text, or lists of numbers."""


@dataclass(frozen=True)
class Category:
    """What a source declares of a column's levels."""

    order: list[str] | None = None
    """The levels from the lowest, if their order is meant."""
    codes: dict[str, Any] = field(default_factory=dict)
    """If the levels are value labels, the code of each."""


def text_cells(texts: Sequence[str | None]) -> Cells:
    try:
        return pa.array(texts, pa.large_string())
    except UnicodeEncodeError:
        return pa.array([x and whole_characters(x) for x in texts], pa.large_string())


def is_text(cells: Cells) -> bool:
    return bool(pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))


def is_number(cells: Cells) -> bool:
    return bool(pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type))


def is_list(cells: Cells) -> bool:
    return bool(pa.types.is_large_list(cells.type))


def as_text(cells: Cells) -> Cells:
    """Any Arrow column as text, with "" for a missing value."""
    if pa.types.is_floating(cells.type):  # A float has one text, however it is stored.
        cells = cells.cast(pa.float64())
    if is_list(cells):
        joined = pc.binary_join(cells.cast(pa.large_list(pa.string())), " ")
        cells = joined.cast(pa.large_string())
    if not is_text(cells):
        cells = cells.cast(pa.large_string())
    return cells.fill_null("") if cells.null_count else cells


def levels_of(cells: Cells, marks: MissingMarks, as_given: bool = False) -> tuple[list[str], Array]:
    """The distinct cells, tidied, with "" for any missing one; and each cell's place among them."""
    coded = as_text(cells).dictionary_encode()
    coded = coded.combine_chunks() if isinstance(coded, pa.ChunkedArray) else coded
    spelled = []
    for cell in coded.dictionary.to_pylist():
        level = tidy(cell)
        spelled.append("" if level in marks else cell if as_given else level)
    levels, numbers = numbered(spelled)
    return levels, numbers[coded.indices.to_numpy()]


def matches(cells: Cells, pattern: str) -> Array:
    found = pc.match_substring_regex(cells, f"^(?:{pattern})$")
    return np.asarray(found.to_numpy(zero_copy_only=False), bool)


def exact_text(numbers: Iterable[Number | None]) -> Cells:
    """Numbers that no one Arrow type holds, as text from which `exact_numbers` gets them back."""

    def text(x: Number) -> str:
        if isinstance(x, Fraction):
            return f"{Decimal(x.numerator)}/{Decimal(x.denominator)}"
        return str(Decimal(x))

    return pa.array([None if x is None or x != x else text(x) for x in numbers], pa.large_string())


def joined_cells(pieces: Sequence[Cells]) -> Cells:
    """One column from pieces, whose types may differ. No number is rounded."""
    kinds = {piece.type for piece in pieces if piece.null_count < len(piece)} or {pieces[0].type}
    if len(kinds) == 1:
        (kind,) = kinds
        pieces = [p if p.type == kind else pa.nulls(len(p), kind) for p in pieces]
    elif all(map(pa.types.is_large_list, kinds)):
        return _joined_lists([p for p in pieces if len(p)])
    else:
        pieces = _as_floats(pieces) or [
            exact_text(p.to_pylist()) if is_number(p) else as_text(p).cast(pa.large_string())
            for p in pieces
        ]
    return pa.chunked_array([chunk for p in pieces for chunk in getattr(p, "chunks", [p])])


def _joined_lists(pieces: Sequence[Cells]) -> Cells:
    lists = [p if is_list(p) else pa.nulls(len(p), pa.large_list(pa.int8())) for p in pieces]
    values = joined_cells(list(map(pc.list_flatten, lists))).combine_chunks()
    lengths = joined_cells(list(map(pc.list_value_length, lists))).combine_chunks()
    offsets = np.append(0, np.cumsum(lengths.fill_null(0).to_numpy()))
    return pa.LargeListArray.from_arrays(offsets, values, mask=lengths.is_null())


def _as_floats(pieces: Sequence[Cells]) -> list[Cells] | None:
    with suppress(pa.ArrowInvalid):  # Arrow refuses to round an integer.
        if all(is_number(piece) or piece.null_count == len(piece) for piece in pieces):
            return [piece.cast(pa.float64()) for piece in pieces]
    return None


def _is_vector(kind: pa.DataType) -> bool:
    lists = pa.ListType, pa.LargeListType, pa.FixedSizeListType
    inner = kind.value_type if isinstance(kind, lists) else pa.null()
    return bool(pa.types.is_integer(inner) or pa.types.is_floating(inner))


def _is_string(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


_KINDS = {
    "string": (_is_string,),
    "categorical": (pa.types.is_dictionary, pa.types.is_boolean),
    "numeric": (pa.types.is_decimal,),
    "date": (pa.types.is_temporal,),
    "duration": (pa.types.is_duration,),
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
    """A table of nothing but strings was read with no types at all, and so declares none."""
    kinds = list(map(_declared_kind, types))
    return {} if set(kinds) == {"string"} else {j: kind for j, kind in enumerate(kinds) if kind}


@lru_cache(64)
def _declared_kind(found: pa.DataType) -> str | None:
    """The last that fits."""
    kinds = [kind for kind, tests in _KINDS.items() if any(test(found) for test in tests)]
    return kinds[-1] if kinds else None


def index_columns(schema: pa.Schema) -> tuple[str, ...]:
    """The columns that held the index of a pandas frame."""
    names = (schema.pandas_metadata or {}).get("index_columns", ())
    return tuple(name for name in names if isinstance(name, str))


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
    if (row := first_true(lengths != length)) is not None:
        raise DataError(f"{place(row)}: the list has length {lengths[row]:,}, not {length:,}")
    return pc.list_element(cells, index)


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
