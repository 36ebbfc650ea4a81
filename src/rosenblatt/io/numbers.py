"""Which cells are numbers, and what numbers they exactly are."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rosenblatt.core.arrays import Array, first_true
from rosenblatt.core.errors import DataError, FlagError
from rosenblatt.core.messages import quoted
from rosenblatt.core.numbers import MAX_DIGITS, MAX_EXPONENT, Number, as_number, nearest_float
from rosenblatt.io.cells import Cells, as_text, is_number, is_text, matches, stacks
from rosenblatt.io.spelling import EXPONENT, PLAIN, SPACES, MissingMarks

BY_COLUMN = "or name the column with --categorical or --ignore"
"""Advice for a table whose columns no model has settled yet."""

_RATIO = "[+-]?[0-9]+/[1-9][0-9]*"
_GROUPS = "[1-9][0-9]{0,2}(?:[%s][0-9]{3})+"
_LAKHS = "[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"
_GRAMMAR = {
    "whole": rf"[+-]?(?:[0-9]+|{_GROUPS % ' ’'}){EXPONENT}",
    None: rf"{PLAIN}|[+-]?{_GROUPS % ' ’'}(?:\.[0-9]*)?",
    ".": rf"{PLAIN}|[+-]?(?:{_GROUPS % ', ’'}|{_LAKHS})(?:\.[0-9]*)?",
    ",": rf"[+-]?(?:(?:[0-9]+|{_GROUPS % '. ’'})(?:,[0-9]*)?|,[0-9]+){EXPONENT}",
}
_RESPELLINGS = (
    ("[−–‐]", "-"),
    ("([0-9])'([0-9])", r"\1’\2"),
    (r"^\(([0-9.,][^()]*)\)$", r"-\1"),  # Accountants' brackets
    (r"^([+-]?[0-9]*\.[0-9]+)[dD]([+-][0-9]+)$", r"\1e\2"),  # Fortran's exponent
    ("^([0-9.,][^-]*)-$", r"-\1"),
)


def respelled(cells: Cells) -> Cells:
    """Text with the usual variants of digits, spaces and the minus sign made plain."""
    cells = pc.utf8_trim(as_text(cells), SPACES)
    if pc.all(pc.string_is_ascii(cells)).as_py() is False:
        # Only full-width forms and spaces: NFKC would also turn "2²" into 22.
        narrow = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
        narrow |= dict.fromkeys(map(ord, "\xa0\u2009\u202f"), ord(" "))
        cells = pa.array([cell.translate(narrow) for cell in cells.to_pylist()], cells.type)
    if pc.any(pc.match_substring_regex(cells, "[−–‐'(]|-$|[0-9][dD][-+]")).as_py():
        for pattern, replacement in _RESPELLINGS:
            cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells


def are_numbers(cells: Cells, decimal: str | None) -> Array:
    """Which respelled cells are numbers. With no decimal mark settled, a comma is in no number."""
    return matches(cells, _GRAMMAR[decimal])


def are_marks(cells: Cells, marks: MissingMarks) -> Array:
    """Which respelled cells are missing."""
    found = pc.is_in(cells, _respelled_marks(marks).cast(cells.type))
    return np.asarray(found.to_numpy(zero_copy_only=False), bool)


@lru_cache(16)
def _respelled_marks(marks: MissingMarks) -> Cells:
    return respelled(pa.array(sorted(marks.cells)))


def plain_floats(cells: Cells) -> Array | None:
    """The quick way, for a column in which every cell is a plain finite number."""
    try:
        pc.cast(cells[:8], pa.float64(), safe=False)  # Arrow is slow to refuse a long column.
        values: Array = pc.cast(cells, pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None
    return values if np.isfinite(values).all() else None


def plain_with_gaps(cells: Cells, marks: MissingMarks) -> tuple[Array, Cells] | None:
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
    marks: MissingMarks,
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
    cells: Cells, decimal: str | None, marks: MissingMarks, place: Callable[[int], str], exact: bool
) -> tuple[Array, Cells]:
    if is_number(cells):
        values = pc.cast(cells, pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        if (row := first_true(np.isinf(values))) is not None:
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

    lengths = pc.binary_length(cells)
    lengths = (lengths.fill_null(0) if lengths.null_count else lengths).to_numpy()
    extreme = np.isinf(values) | ((values == 0) & (lengths >= len("0e9999")))
    extreme |= lengths > MAX_DIGITS
    if extreme.any():
        for cell in cells.filter(pa.array(extreme)).unique().to_pylist():
            if cause := _out_of_range(cell, exact):
                raise DataError(f"{place(pc.index(cells, cell).as_py())}: {quoted(cell)} {cause}")
    return values, cells


def _out_of_range(cell: str, exact: bool) -> str | None:
    try:
        value = as_number(Decimal(cell))
    except (DataError, InvalidOperation):
        return f"is past the limit of {MAX_DIGITS:,} digits and an exponent of ±{MAX_EXPONENT:,}"
    return "is too large for a float" if np.isinf(nearest_float(value)) and not exact else None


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
    if not exact and (row := first_true(np.isinf(values))) is not None:
        raise DataError(f"{place(row)}: {quoted(cells[row].as_py())} is too large for a float")
    return values, pc.if_else(ratios, cells, plain)


def _made_plain(
    typed: Cells, decimal: str | None, marks: MissingMarks, place: Callable[[int], str]
) -> Cells:
    cells = respelled(typed)
    missing = are_marks(cells, marks)
    fine = are_numbers(cells, decimal) | missing
    if (row := first_true(~fine)) is not None:
        cell, cause = cells[row : row + 1], "is not a number"
        advice = ["correct it, or list all the marks of a missing cell with --missing", BY_COLUMN]
        if row == 0:
            advice.append("if this is the header, pass over the lines above it with --skip")
        if matches(cell, "(?i)[+-]?(?:inf|infinity|∞)")[0]:
            cause, advice = "is infinity, not a finite number", ["correct it, or leave it empty"]
        elif are_numbers(cell, ".")[0] or are_numbers(cell, ",")[0]:
            cause = "is not written as the other numbers are"
            advice = ["correct it, or give the decimal mark with --decimal"]
        raise FlagError(f"{place(row)}: {quoted(typed[row].as_py())} {cause}", *advice)
    cells = pc.if_else(missing, pa.scalar(None, cells.type), cells)
    for mark in " ’." if decimal == "," else " ’,":
        cells = pc.replace_substring(cells, mark, "")
    return pc.replace_substring(cells, ",", ".") if decimal == "," else cells


def exact_numbers(cells: Cells) -> list[Number]:
    """Cells in plain form as the numbers that were typed, or else as their own values."""
    values = cells.to_pylist()
    return [Fraction(x) if "/" in x else Decimal(x) for x in values] if is_text(cells) else values


UNSETTLED = "?"
"""The first rows had no mark, in a file that may well have decimal commas."""


@dataclass(frozen=True)
class DecimalEvidence:
    mark: str | None = None
    doubtful: int | None = None
    """If no cell settles the mark, the first row whose value depends on it."""

    @classmethod
    def of_each(cls, columns: Sequence[Cells], commas_likely: bool) -> Iterator["DecimalEvidence"]:
        """1.234 is a plain number, except where decimal commas are likely."""
        for run, cells in stacks(columns):
            if (
                not is_text(cells)
                or not pc.any(pc.match_substring_regex(cells, "[^-+0-9]")).as_py()
            ):
                yield from [cls()] * len(run)
                continue
            cells = respelled(cells)
            point, comma, plain = (
                are_numbers(cells, mark).reshape(len(run), -1)
                for mark in (".", ",", "whole" if commas_likely else None)
            )
            points, commas, either = (
                (point & ~comma).sum(1),
                (comma & ~point).sum(1),
                point & ~plain,
            )
            for j in range(len(run)):
                if points[j] or commas[j]:
                    yield cls("." if points[j] >= commas[j] else ",")
                else:
                    yield cls(None, int(either[j].argmax()) if either[j].any() else None)

    def settle(
        self, cells: Cells, otherwise: str | None, place: Callable[[int], str]
    ) -> str | None:
        if (row := self.doubtful) is not None and otherwise is None:
            raise DataError(
                f"{place(row)}: the mark in {quoted(cells[row].as_py())} may be a decimal mark or "
                "a thousands separator; give the decimal mark with --decimal . or --decimal ,"
            )
        return self.mark or otherwise
