"""What kind of column some cells make."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rosenblatt.core.arrays import Array
from rosenblatt.features.ids import (
    DISTINCT,
    are_whole,
    counts_rows,
    is_id,
    is_numeric_id,
    may_be_id,
)
from rosenblatt.features.words import unspaced_letters
from rosenblatt.io.cells import Cells, as_text, is_text, levels_of, matches, stacks
from rosenblatt.io.numbers import are_marks, are_numbers, plain_floats, plain_with_gaps, respelled
from rosenblatt.io.spelling import AMONG_WORDS, USUAL, MissingMarks, loosely

FEATURES = ("numeric", "categorical", "text")
NEARLY_ALIKE = "has levels that differ only in case, spacing or a full stop, kept apart here"
LEFT_OUT = {
    "date": "it holds dates or times",
    "duration": "it holds durations",
    "id": "nearly every row has its own value, like an id",
    "row id": "its name and its values are those of a row's id",
    "codes": "it mixes numbers with many different codes, like an id",
    "empty": "it is empty",
    "list": "its lists are not all of one length",
    "nested": "its cells are neither numbers nor text",
}

MAX_LEVELS = 1_000_000
SAMPLE = 2000
"""So many of a column's different cells are examined one by one."""
SHORT, LONG = 1.8, 5
"""In words to a cell. Between them, a column is text or a category by how often it repeats."""

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?"
_TIME = r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?([ap]\.?m\.?)? ?(z|[a-z]{3,4}|[+-]\d\d:?\d\d)?"
_DAY = (
    r"\d{4}([-/.])\d\d?([-/.])\d\d?|\d\d?([-/.])\d\d?([-/.])(\d\d){1,2}|\d{4}年\d\d?月\d\d?日"
    rf"|([a-z]+,? )?(\d\d?\w?\w?\.?[- ]?{_MONTH}|{_MONTH} \d\d?\w?\w?,?)[- ]?(\d\d){{1,2}}"
    rf"|(19|20)\d\d-(0\d|1[012])|{_MONTH}[- ](\d\d){{1,2}}"
)
_DURATION = r"(-?\d+ days?,? \+?|-)?\d+:\d\d:\d\d([.,]\d+)?|-?p(\d+d)?t(\d+[.,]?\d*[hms])+"
_DATE = rf"(?i)({_DAY})(,?[ t]{_TIME})?|{_TIME}|{_DURATION}"  # Slow to compile, so left till needed
_FRACTION = re.compile(r"[-+−]?(\d{1,1000})/([1-9]\d{0,999})")
_CODE = re.compile(r"(?=.*\d)(?=.*[^\W\d])[\w ./#-]{2,40}")
_DIGITS = r"[-+−(]?\d[\d.,\s]*\)?"
_DRESSED = re.compile(
    rf"""[-−(]?[$€£¥₹]\s?{_DIGITS}|{_DIGITS}\s?[%$€£¥₹]|=?["']{_DIGITS}["']?|(?i:[-+]?inf(inity)?)"""
)
_MEASURED = re.compile(rf"{_DIGITS}[^\W\d][\w/²³]{{0,5}}|{_DIGITS}°\w?|[A-Z]{{3}} {_DIGITS}")


@dataclass(frozen=True)
class Tally:
    """Some cells of a column."""

    cells: Cells
    counts: Array | None = None
    """How many rows have each, if that is not one."""

    @property
    def each(self) -> Array:
        return np.ones(len(self.cells), int) if self.counts is None else self.counts

    @property
    def never_repeats(self) -> bool:
        """Of distinct cells: whether they are too many to be levels, gaps or no gaps."""
        return len(self.cells) > min(MAX_LEVELS, DISTINCT * self.each.sum())

    def levels(self, marks: MissingMarks) -> tuple[list[str], Array]:
        """Those that are not missing, and the rows that have each."""
        levels, codes = levels_of(self.cells, marks)
        present = np.array(list(map(bool, levels)), bool)
        return list(filter(None, levels)), np.bincount(codes, self.counts)[present]


def kind_of(
    name: str, tally: Tally, declared: str | None, marks: MissingMarks, all_numbers: bool = False
) -> str:
    """A feature's kind, or a reason to leave the column out."""
    if declared not in (None, "string", "words"):
        kind = declared
    elif all_numbers and declared is None:
        kind = "numeric"
    else:
        kind = _guess_kind(tally, marks, declared)
    return "row id" if may_be_id(name) and _is_row_id(name, kind, tally, marks) else kind


def is_settled(name: str, kind: str, tally: Tally, declared: str | None) -> bool:
    """Whether the first rows, which have this kind, are enough to tell it."""
    if kind in ("text", "categorical") and declared != "categorical":
        length = _length_in_words(as_text(tally.cells.unique()[:SAMPLE]).to_pylist())
        return length >= LONG or (length < SHORT and kind == "categorical")
    if kind == "numeric" and may_be_id(name):
        return len(tally.cells.unique()) < len(tally.cells) or plain_floats(tally.cells) is None
    return kind not in ("id", "row id", "empty")


def _is_row_id(name: str, kind: str, tally: Tally, marks: MissingMarks) -> bool:
    if kind == "categorical":
        levels, counts = tally.levels(marks)
        return is_id(name, len(levels), counts.sum())
    cells = tally.cells if is_text(tally.cells) else as_text(tally.cells)
    if kind != "numeric" or not (plain := plain_with_gaps(cells, marks)):
        return False
    filled = ~np.isnan(plain[0])
    values, n_rows = plain[0][filled], tally.each[filled].sum()
    n_distinct = len(cells.filter(pa.array(filled)).unique())  # Floats would merge long ones.
    counting = n_rows == len(values) and is_numeric_id(name, values)
    return counting or (are_whole(values) and is_id(name, n_distinct, n_rows))


def _guess_kind(tally: Tally, marks: MissingMarks, declared: str | None) -> str:
    """Numbers with a stray word or a currency sign are numeric, so that reading fails aloud."""
    cells = tally.cells
    if cells.null_count == len(cells):
        return "empty"
    if not is_text(cells):
        return "numeric"
    worded = declared == "words" or _are_digit_codes(cells, quoted=declared == "string")
    if not worded and plain_floats(cells) is not None:
        return "numeric"
    levels, counts = tally.levels(marks_among(cells, marks))
    if not levels:
        return "empty"
    numbers = number_mask(levels)
    some = levels[:SAMPLE]
    numbers[:SAMPLE] |= [bool(_DRESSED.fullmatch(x)) for x in some]
    numbers[:SAMPLE] |= _are_fractions(some, among_numbers=bool(numbers.any()))
    if 2 * counts[numbers].sum() >= counts.sum() or numbers.mean() > 0.5:
        if _are_codes(some, numbers[:SAMPLE]):
            return "codes"
        return _kind_of_words(levels, counts) if worded else "numeric"
    if np.mean([bool(re.fullmatch(_DATE, x)) for x in some]) > 0.8:
        return "date"
    measured = len(levels) > 20 and np.mean([bool(_MEASURED.fullmatch(x)) for x in some]) > 0.9
    return "numeric" if measured and not worded else _kind_of_words(levels, counts)


def _are_digit_codes(cells: Cells, quoted: bool) -> bool:
    """Strings of digits are codes if the source keeps them as strings, or if 07 stands beside 7."""
    if not (quoted or pc.any(pc.starts_with(cells, "0")).as_py()):
        return False
    if not matches(as_text(cells[:8]), "[0-9]*").all():
        return False
    distinct = cells.unique().drop_null()
    distinct = distinct.filter(pc.not_equal(distinct, ""))
    if not matches(distinct, "[0-9]+").all():
        return False
    return quoted or len(pc.utf8_ltrim(distinct, "0").unique()) < len(distinct) - _zeros(distinct)


def _zeros(distinct: Cells) -> int:
    """Beside 0, a 00 is only another way to write it."""
    return max(0, int(matches(distinct, "0+").sum()) - 1)


def marks_among(cells: Cells, marks: MissingMarks) -> MissingMarks:
    """Stata's .a to .z stand for missing numbers. Among words, .c is a word."""
    if marks != USUAL or not is_text(cells):
        return marks
    levels, _ = Tally(cells.unique()[:SAMPLE]).levels(marks)
    return marks if levels and number_mask(levels).mean() > 0.5 else AMONG_WORDS


def short_columns_of_numbers(columns: Sequence[Cells], marks: MissingMarks) -> set[int]:
    """A quick way to most of a wide table's kinds: the columns with only numbers and gaps."""
    found: set[int] = set()
    for run, cells in stacks(columns):
        if len(run) > 1 and is_text(cells):
            if plain := plain_with_gaps(cells, marks):
                numbers = ~(gaps := np.isnan(plain[0]))
            else:
                gaps = are_marks(cells := respelled(cells), marks)
                numbers = are_numbers(cells, ".") | are_numbers(cells, ",")
            numbers &= ~matches(as_text(cells), "0[0-9]+")  # These may be codes.
            numbers, gaps = numbers.reshape(len(run), -1), gaps.reshape(len(run), -1)
            found.update(np.compress((numbers | gaps).all(1) & numbers.any(1), run).tolist())
    return found


def _length_in_words(levels: list[str]) -> float:
    unspaced = (0 if x.isascii() else len(unspaced_letters(x)[1:]) for x in levels)
    return float(np.mean([len(x.split()) + 0.7 * n for x, n in zip(levels, unspaced, strict=True)]))


def _kind_of_words(levels: list[str], counts: Array) -> str:
    length, varied = _length_in_words(levels[:SAMPLE]), 2 * len(levels) > counts.sum()
    if length >= LONG or (length >= 3 and (varied or len(levels) > 50)):
        return "text"
    if length >= SHORT and varied and len(levels) > 20:
        return "text"
    new = counts.sum() >= 20 and len(levels) > min(MAX_LEVELS, DISTINCT * counts.sum())
    return "id" if new else "categorical"


def are_names(column: str, cells: Cells) -> bool:
    """Whether short strings are mostly letters, whose pieces may tell something. An id's do not."""
    return not may_be_id(column) and are_spelled(as_text(cells[:SAMPLE]).to_pylist())


def are_spelled(texts: list[str]) -> bool:
    whole = "".join(texts)
    return sum(map(str.isalpha, whole)) > 4 * sum(map(str.isdigit, whole))


def _are_fractions(levels: list[str], among_numbers: bool) -> list[bool]:
    """Alone, they must be in lowest terms, and unlike days of the year or seasons."""
    found = [_FRACTION.fullmatch(level) for level in levels]
    terms = [(int(x[1]), int(x[2])) for x in found if x]
    days = all(max(pair) <= 31 for pair in terms) and any(max(pair) > 12 for pair in terms)
    alone = _in_lowest_terms(levels) and not days and not all(a > 1900 for a, _ in terms)
    return [bool(x) and (alone or among_numbers) for x in found]


def _in_lowest_terms(levels: list[str]) -> bool:
    """0/1 and 1/1 are genotypes, and 120/80 is a pressure."""
    found = map(_FRACTION.fullmatch, levels)
    return all(x and math.gcd(int(x[1]), int(x[2])) == 1 < int(x[2]) for x in found)


def _are_codes(levels: list[str], numbers: np.ndarray) -> bool:
    """Whether the cells among these numbers are too many different codes to be slips."""
    others = [x for x in compress(levels, ~numbers) if _CODE.fullmatch(x)]
    codes = [x for x in others if not (_MEASURED.fullmatch(x) or re.fullmatch(_DATE, x))]
    if len(codes) >= max(10, len(levels) / 20):
        return True
    serial = all(x.isdecimal() and len(x) > 2 for x in compress(levels, numbers))
    return serial and sum(map(str.isupper, codes)) >= max(2, len(levels) / 10)


def number_mask(levels: list[str]) -> np.ndarray:
    """Which of these cells are numbers, with either decimal mark."""
    mask = np.array([len(x) < 100_000 and not x[0].isalpha() for x in levels], bool)
    if mask.any():
        cells = respelled(pa.array(list(compress(levels, mask)), pa.string()))
        mask[mask] = are_numbers(cells, ".") | are_numbers(cells, ",")
    return mask


def doubt(name: str, kind: str, cells: Cells, marks: MissingMarks, leading: bool) -> str | None:
    """What deserves a warning about a feature. `leading` marks a first column with no name."""
    if kind == "numeric":
        values = plain_floats(cells)
        if values is None or len(values) < 4 or not are_whole(values):
            return None
        serial = leading and len(values) >= 20 and 10_000 <= values.min() <= values.max() <= 2**53
        suspect = serial or (may_be_id(name) and re.search(r"(?i)(index|row)$", name))
        is_counter = counts_rows(values, 10) or counts_rows(values - values.min(), 100)
        if is_counter or (suspect and len(np.unique(values)) > DISTINCT * len(values)):
            return (
                "looks like a row number or an id, which can separate the classes by accident; "
                "leave it out with --ignore"
            )
    elif kind == "categorical" and is_text(cells):
        levels, counts = Tally(cells).levels(marks_among(cells, marks))
        if levels and _in_lowest_terms(levels):
            return "is read as categories; if it holds fractions, name it with --numeric"
        if len(levels) >= 6 and counts.max() == 1:
            return "has a new value in every row, like an id; leave it out with --ignore"
        if (numbers := number_mask(levels)).all() and levels:
            return "has its digits as text, and is read as categories; for amounts, see --numeric"
        if numbers.any():
            return "mixes numbers and words, and is read as categories"
        if len({*map(loosely, levels)}) < len(levels):
            return NEARLY_ALIKE
    return None
