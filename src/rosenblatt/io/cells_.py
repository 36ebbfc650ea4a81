"""Columns of cells: their types, their text and their levels, and joining their pieces."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rosenblatt.core.arrays import Array
from rosenblatt.core.numbers import Number
from rosenblatt.io.cells.marks import Marks
from rosenblatt.io.spelling import tidy

Cells: TypeAlias = "pa.Array | pa.ChunkedArray"
"""A column of integers, floats, booleans, text, or lists of numbers."""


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


def levels_of(cells: Cells, marks: Marks) -> tuple[list[str], Array]:
    """The distinct cells, tidied, with "" for any missing one; and each cell's place among them."""
    coded = as_text(cells).dictionary_encode()
    coded = coded.combine_chunks() if isinstance(coded, pa.ChunkedArray) else coded
    found: dict[str, int] = {}
    tidied = map(tidy, coded.dictionary.to_pylist())
    numbers = [found.setdefault("" if x in marks else x, len(found)) for x in tidied]
    return list(found), np.array(numbers, np.int32)[coded.indices.to_numpy()]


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
