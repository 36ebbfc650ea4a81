"""What a cell means: which cells are missing, which are alike, and what a number exactly is."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError, FlagError
from rosenblatt.core.messages import quoted
from rosenblatt.core.numbers import MAX_DIGITS, MAX_EXPONENT, Number, as_number, nearest_float
from rosenblatt.io.marks import Marks

Cells: TypeAlias = "pa.Array | pa.ChunkedArray"
"""A column of integers, floats, booleans, text, or lists of numbers."""

SPACES = " \0\t\n\r\x0b\x0c\xa0\u2002\u2003\u2007\u2009\u200b\u200e\u200f\u202f\u2060\u3000\ufeff"

# These patterns are read by Python and by Arrow, so they keep to what both understand.
_EXPONENT = "(?:[eE][+-]?[0-9]+)?"
PLAIN = rf"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+){_EXPONENT}"
_RATIO = "[+-]?[0-9]+/[1-9][0-9]*"
_GROUPS = "[1-9][0-9]{0,2}(?:[%s][0-9]{3})+"
_LAKHS = "[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"
_GRAMMAR = {
    "whole": rf"[+-]?(?:[0-9]+|{_GROUPS % ' ’'}){_EXPONENT}",
    None: rf"{PLAIN}|[+-]?{_GROUPS % ' ’'}(?:\.[0-9]*)?",
    ".": rf"{PLAIN}|[+-]?(?:{_GROUPS % ', ’'}|{_LAKHS})(?:\.[0-9]*)?",
    ",": rf"[+-]?(?:(?:[0-9]+|{_GROUPS % '. ’'})(?:,[0-9]*)?|,[0-9]+){_EXPONENT}",
}
_RESPELLINGS = (
    ("[−–‐]", "-"),
    ("([0-9])'([0-9])", r"\1’\2"),
    (r"^\(([0-9.,][^()]*)\)$", r"-\1"),  # Accountants' brackets
    ("^([0-9.,][^-]*)-$", r"-\1"),
)


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.strip(SPACES))


def loosely(cell: str) -> str:
    """The same for cells that differ only in case, spacing, a final full stop, or 1 against 1.0."""
    text = " ".join(unicodedata.normalize("NFKC", cell).strip(SPACES).casefold().split())
    number = re.sub(r"^([+-]?[0-9]+),([0-9]{1,2})$", r"\1.\2", text.replace("−", "-"))
    if len(number) < 60 and re.fullmatch(PLAIN, number) and not re.search("e.{4}", number):
        digits = f"{Decimal(number):f}"
        digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
        return "0" if digits == "-0" else digits
    return text.removesuffix(".").rstrip() or text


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


def respelled(cells: Cells) -> Cells:
    """Text with the usual variants of digits, spaces and the minus sign made plain."""
    cells = pc.utf8_trim(as_text(cells), SPACES)
    if pc.all(pc.string_is_ascii(cells)).as_py() is False:
        # Only full-width forms and spaces: NFKC would also turn "2²" into 22.
        narrow = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
        narrow |= dict.fromkeys(map(ord, "\xa0\u2009\u202f"), ord(" "))
        cells = pa.array([cell.translate(narrow) for cell in cells.to_pylist()], cells.type)
    if pc.any(pc.match_substring_regex(cells, "[−–‐'(]|-$")).as_py():
        for pattern, replacement in _RESPELLINGS:
            cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells


def are_numbers(cells: Cells, decimal: str | None) -> Array:
    """Which respelled cells are numbers. With no decimal mark settled, a comma is in no number."""
    return matches(cells, _GRAMMAR[decimal])


def are_marks(cells: Cells, marks: Marks) -> Array:
    """Which respelled cells are missing."""
    found = pc.is_in(cells, _respelled_marks(marks).cast(cells.type))
    return np.asarray(found.to_numpy(zero_copy_only=False), bool)


@lru_cache(16)
def _respelled_marks(marks: Marks) -> Cells:
    return respelled(pa.array(sorted(marks.cells)))


def plain_floats(cells: Cells) -> Array | None:
    """The quick way, for a column in which every cell is a plain finite number."""
    try:
        pc.cast(cells[:8], pa.float64(), safe=False)  # Arrow is slow to refuse a long column.
        values: Array = pc.cast(cells, pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None
    return values if np.isfinite(values).all() else None


def plain_with_gaps(cells: Cells, marks: Marks) -> tuple[Array, Cells] | None:
    """The same where some cells are marks, with NaN for their values and nulls for them."""
    if (values := plain_floats(cells)) is not None:
        return values, cells
    gaps = are_marks(cells, marks)
    if not gaps.any() or (found := plain_floats(cells.filter(~gaps))) is None:
        return None
    values = np.full(len(cells), np.nan)
    values[~gaps] = found
    return values, pc.if_else(gaps, None, cells)


def read_numbers(
    cells: Cells,
    decimal: str | None,
    marks: Marks,
    place: Callable[[int], str],
    exact: bool = False,
) -> tuple[Array, Cells]:
    """The nearest floats, with NaN where a cell is missing, and the cells in plain form.

    Only exact work takes a number that is too large for a float.
    """
    if pa.types.is_boolean(cells.type):
        cells = cells.cast(pa.uint8())
    values, cells = _numbers(cells, decimal, marks, place, exact)
    if marks.numbers:
        with np.errstate(over="ignore"):
            stored = np.array(marks.numbers, np.float32 if cells.type == pa.float32() else float)
        marked = np.isin(values, stored[np.isfinite(stored)])
        values, cells = np.where(marked, np.nan, values), pc.if_else(marked, None, cells)
    return values, cells


def _numbers(
    cells: Cells, decimal: str | None, marks: Marks, place: Callable[[int], str], exact: bool
) -> tuple[Array, Cells]:
    if is_number(cells):
        values = pc.cast(cells, pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        for row in np.flatnonzero(np.isinf(values))[:1]:
            raise DataError(f"{place(row)}: infinity is not a finite number")
        return values, cells

    cells = as_text(cells)
    quick = plain_with_gaps(cells, marks) if decimal != "," else None
    if quick is None and (ratios := _are_ratios(cells)).any():
        others = _numbers(pc.if_else(ratios, "0", cells), decimal, marks, place, exact)
        return _with_ratios(*others, respelled(cells), ratios, place, exact)
    if quick is None:
        cells = _made_plain(cells, decimal, marks, place)
    values, cells = quick or (pc.cast(cells, pa.float64()).to_numpy(zero_copy_only=False), cells)

    extreme = np.isinf(values) | (values == 0)
    if (pc.max(lengths := pc.binary_length(cells)).as_py() or 0) > MAX_DIGITS:
        extreme |= lengths.fill_null(0).to_numpy() > MAX_DIGITS
    for cell in cells.filter(pa.array(extreme)).unique().to_pylist():
        try:
            if np.isinf(float(as_number(Decimal(cell)))) and not exact:
                raise OverflowError
        except (DataError, InvalidOperation, OverflowError) as error:
            cause = (
                f"is past the limit of {MAX_DIGITS:,} digits and an exponent of ±{MAX_EXPONENT:,}"
            )
            cause = "is too large for a float" if isinstance(error, OverflowError) else cause
            row = pc.index(cells, cell).as_py()
            raise DataError(f"{place(row)}: {quoted(cell)} {cause}") from None
    return values, cells


def _are_ratios(cells: Cells) -> Array:
    if not pc.any(pc.match_substring(cells, "/")).as_py():  # Far quicker than the pattern
        return np.zeros(len(cells), bool)
    short = pc.binary_length(cells).to_numpy() <= 2 * MAX_DIGITS
    ratios: Array = matches(respelled(cells), _RATIO) & short
    return ratios


def _with_ratios(
    values: Array,
    plain: Cells,
    cells: Cells,
    ratios: Array,
    place: Callable[[int], str],
    exact: bool,
) -> tuple[Array, Cells]:
    """Put the cells that are fractions, such as 1/3, among the others."""
    values = values.copy()
    values[ratios] = list(map(nearest_float, exact_numbers(cells.filter(ratios))))
    for row in () if exact else np.flatnonzero(np.isinf(values))[:1].tolist():
        raise DataError(f"{place(row)}: {quoted(cells[row].as_py())} is too large for a float")
    return values, pc.if_else(ratios, cells, plain)


def _made_plain(
    typed: Cells, decimal: str | None, marks: Marks, place: Callable[[int], str]
) -> Cells:
    cells = respelled(typed)
    missing = are_marks(cells, marks)
    fine = are_numbers(cells, decimal) | missing
    for row in np.flatnonzero(~fine)[:1].tolist():
        cell, cause = cells[row : row + 1], "is not a number"
        advice = (
            "correct it, list it with --missing, or name the column with --categorical or --ignore"
        )
        advice += " (if this is the header, pass over the lines above it with --skip)" * (row == 0)
        if matches(cell, "(?i)[+-]?(?:inf|infinity|∞)")[0]:
            cause, advice = "is infinity, not a finite number", "correct it, or leave it empty"
        elif are_numbers(cell, ".")[0] or are_numbers(cell, ",")[0]:
            cause = "is not written as the other numbers are"
            advice = "correct it, or give the decimal mark with --decimal"
        raise FlagError(f"{place(row)}: {quoted(typed[row].as_py())} {cause}", advice)
    cells = pc.if_else(missing, pa.scalar(None, cells.type), cells)
    for mark in " ’." if decimal == "," else " ’,":
        cells = pc.replace_substring(cells, mark, "")
    return pc.replace_substring(cells, ",", ".") if decimal == "," else cells


def exact_numbers(cells: Cells) -> list[Number]:
    """Cells in plain form as the numbers that were typed, or else as their own values."""
    values = cells.to_pylist()
    return [Fraction(x) if "/" in x else Decimal(x) for x in values] if is_text(cells) else values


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
