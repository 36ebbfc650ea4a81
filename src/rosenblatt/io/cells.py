"""What a cell means: which cells are missing, which are alike, and what a number exactly is."""

import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import quoted
from rosenblatt.core.numbers import MAX_DIGITS, MAX_EXPONENT, as_number

MISSING = frozenset(
    ["", "?", "NA", "na", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "null", "NULL"]
)
SPACES = " \0\t\n\r\x0b\x0c\xa0\u2002\u2003\u2007\u2009\u200b\u200e\u200f\u202f\u2060\u3000\ufeff"

# These patterns are read by Python and by Arrow, so they keep to what both understand.
_EXPONENT = "(?:[eE][+-]?[0-9]+)?"
PLAIN = rf"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+){_EXPONENT}"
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


def is_text(cells: Any) -> bool:
    return bool(pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))


def as_text(cells: Any) -> Any:
    """Any Arrow column as text, with "" for a missing value."""
    if not is_text(cells):
        cells = cells.cast(pa.large_string())
    return cells.fill_null("") if cells.null_count else cells


def levels_of(cells: Any) -> tuple[list[str], Array]:
    """The distinct cells, tidied, with "" for any missing one; and each cell's place among them."""
    coded = as_text(cells).dictionary_encode()
    coded = coded.combine_chunks() if isinstance(coded, pa.ChunkedArray) else coded
    found: dict[str, int] = {}
    tidied = map(tidy, coded.dictionary.to_pylist())
    numbers = [found.setdefault("" if x in MISSING else x, len(found)) for x in tidied]
    return list(found), np.array(numbers, np.int32)[coded.indices.to_numpy()]


def matches(cells: Any, pattern: str) -> Array:
    found = pc.match_substring_regex(cells, f"^(?:{pattern})$")
    return np.asarray(found.to_numpy(zero_copy_only=False), bool)


def respelled(cells: Any) -> Any:
    """Text with the usual variants of digits, spaces and the minus sign made plain."""
    cells = pc.utf8_trim(as_text(cells), SPACES)
    if pc.all(pc.string_is_ascii(cells)).as_py() is False:
        # Only full-width forms and spaces: NFKC would also turn "2²" into 22.
        narrow = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
        narrow |= dict.fromkeys(map(ord, "\xa0\u2009\u202f"), ord(" "))
        cells = pa.array([cell.translate(narrow) for cell in cells.to_pylist()], cells.type)
    if not matches(cells, "[-+]?[0-9.,]*[0-9]|").all():
        for pattern, replacement in _RESPELLINGS:
            cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells


def are_numbers(cells: Any, decimal: str | None) -> Array:
    """Which respelled cells are numbers. With no decimal mark settled, a comma is in no number."""
    return matches(cells, _GRAMMAR[decimal])


def plain_floats(cells: Any) -> Array | None:
    """The quick way, for a column in which every cell is a plain finite number."""
    try:
        pc.cast(cells[:8], pa.float64(), safe=False)  # Arrow is slow to refuse a long column.
        values: Array = pc.cast(cells, pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None
    return values if np.isfinite(values).all() else None


def read_numbers(
    cells: Any, decimal: str | None, place: Callable[[int], str], exact: bool = False
) -> tuple[Array, Any]:
    """The nearest floats, with NaN where a cell is missing, and the cells in plain form.

    Only exact work takes a number that is too large for a float.
    """
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        values = pc.cast(cells, pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        for row in np.flatnonzero(np.isinf(values))[:1]:
            raise DataError(f"{place(row)}: infinity is not a finite number")
        return values, cells

    cells = as_text(cells)
    quick = plain_floats(cells) if decimal != "," else None
    if quick is None:
        cells = _made_plain(cells, decimal, place)
    values = pc.cast(cells, pa.float64()).to_numpy(zero_copy_only=False) if quick is None else quick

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


def _made_plain(typed: Any, decimal: str | None, place: Callable[[int], str]) -> Any:
    cells = respelled(typed)
    missing = pc.is_in(cells, pa.array(sorted(MISSING), cells.type))
    fine = are_numbers(cells, decimal) | missing.to_numpy(zero_copy_only=False)
    for row in np.flatnonzero(~fine)[:1].tolist():
        cell, cause = cells[row : row + 1], "is not a number"
        advice = "correct it, or name the column with --categorical or --ignore"
        advice += " (if this is the header, pass over the lines above it with --skip)" * (row == 0)
        if matches(cell, "(?i)[+-]?(?:inf|infinity|∞)")[0]:
            cause, advice = "is infinity, not a finite number", "correct it, or leave it empty"
        elif are_numbers(cell, ".")[0] or are_numbers(cell, ",")[0]:
            cause = "is not written as the other numbers are"
            advice = "correct it, or give the decimal mark with --decimal"
        raise DataError(f"{place(row)}: {quoted(typed[row].as_py())} {cause}; {advice}")
    cells = pc.if_else(missing, pa.scalar(None, cells.type), cells)
    for mark in " ’." if decimal == "," else " ’,":
        cells = pc.replace_substring(cells, mark, "")
    return pc.replace_substring(cells, ",", ".") if decimal == "," else cells


def exact_numbers(cells: Any) -> list[Any]:
    """Cells in plain form as the decimals that were typed, or else as their own values."""
    return list(map(Decimal, cells.to_pylist())) if is_text(cells) else list(cells.to_pylist())
