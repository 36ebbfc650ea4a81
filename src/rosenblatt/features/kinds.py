"""What kind of column some cells make."""

import math
import re
from collections.abc import Sequence
from itertools import compress

import numpy as np
import pyarrow as pa

from rosenblatt.features.words import UNSPACED
from rosenblatt.io.cells import Cells, is_text, levels_of, stacks
from rosenblatt.io.numbers import are_marks, are_numbers, plain_floats, plain_with_gaps, respelled
from rosenblatt.io.spelling import MissingMarks, loosely

FEATURES = ("numeric", "categorical", "text")
LEFT_OUT = {
    "date": "it holds dates or times",
    "id": "nearly every row has its own value, like an id",
    "codes": "it mixes numbers with many different codes, like an id",
    "empty": "it is empty, at least in the first rows",
    "list": "its lists are not all of one length",
    "nested": "its cells are neither numbers nor text",
}

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?"
_TIME = r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?([ap]\.?m\.?)? ?(z|[a-z]{3,4}|[+-]\d\d:?\d\d)?"
_DAY = (
    r"\d{4}([-/.])\d\d?([-/.])\d\d?|\d\d?([-/.])\d\d?([-/.])(\d\d){1,2}|\d{4}年\d\d?月\d\d?日"
    rf"|([a-z]+,? )?(\d\d?\w?\w?\.?[- ]?{_MONTH}|{_MONTH} \d\d?\w?\w?,?)[- ]?(\d\d){{1,2}}"
    rf"|(19|20)\d\d-(0\d|1[012])|{_MONTH}[- ](\d\d){{1,2}}"
)
_DURATION = r"(-?\d+ days?,? \+?|-)?\d+:\d\d:\d\d([.,]\d+)?|-?p(\d+d)?t(\d+[.,]?\d*[hms])+"
_DATE = re.compile(rf"(?i)({_DAY})(,?[ t]{_TIME})?|{_TIME}|{_DURATION}")
_FRACTION = re.compile(r"[-+−]?(\d{1,1000})/([1-9]\d{0,999})")
_CODE = re.compile(r"(?=.*\d)(?=.*[^\W\d])[\w ./#-]{2,40}")
_DIGITS = r"[-+−(]?\d[\d.,\s]*\)?"
_DRESSED = re.compile(
    rf"""[-−(]?[$€£¥₹]\s?{_DIGITS}|{_DIGITS}\s?[%$€£¥₹]|=?["']{_DIGITS}["']?|(?i:[-+]?inf(inity)?)"""
)
_MEASURED = re.compile(rf"{_DIGITS}[^\W\d][\w/²³]{{0,5}}|{_DIGITS}°\w?|[A-Z]{{3}} {_DIGITS}")
_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|idx|index|row|rowid|no\.?|nr\.?|serial|#)|row[\W_]?n\w*)|.*[a-z]I[dD]|[编序]号"
)


def guess_kind(cells: Cells, marks: MissingMarks) -> str:
    """A feature's kind, or a reason to leave the column out.

    Numbers with a stray word or a currency sign are numeric, so that reading them fails aloud.
    """
    if cells.null_count == len(cells):
        return "empty"
    if not is_text(cells) or plain_floats(cells) is not None:
        return "numeric"
    levels, counts = _counted_levels(cells, marks)
    if not levels:
        return "empty"
    numbers = number_mask(levels)
    some = levels[:2000]
    numbers[:2000] |= [bool(_DRESSED.fullmatch(x)) for x in some]
    numbers[:2000] |= _are_fractions(some, among_numbers=bool(numbers.any()))
    if 2 * counts[numbers].sum() >= counts.sum() or numbers.mean() > 0.5:
        return "codes" if _are_codes(some, numbers[:2000]) else "numeric"
    if np.mean([bool(_DATE.fullmatch(x)) for x in some]) > 0.8:
        return "date"
    if len(levels) > 20 and np.mean([bool(_MEASURED.fullmatch(x)) for x in some]) > 0.9:
        return "numeric"
    return _kind_of_words(levels, counts)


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
            numbers, gaps = numbers.reshape(len(run), -1), gaps.reshape(len(run), -1)
            found.update(np.compress((numbers | gaps).all(1) & numbers.any(1), run).tolist())
    return found


def guess_kind_of_words(cells: Cells, marks: MissingMarks) -> str:
    """For a column that is declared to hold no numbers."""
    levels, counts = _counted_levels(cells, marks)
    return _kind_of_words(levels, counts) if levels else "empty"


def _kind_of_words(levels: list[str], counts: np.ndarray) -> str:
    some = levels[:2000]
    length = np.mean([len(x.split()) + 0.7 * len(UNSPACED.findall(x)[1:]) for x in some])
    varied = 2 * len(levels) > counts.sum()
    if length >= 5 or (length >= 3 and (varied or len(levels) > 50)):
        return "text"
    if length >= 1.8 and varied and len(levels) > 20:
        return "text"
    return "id" if counts.sum() >= 20 and len(levels) > 0.9 * counts.sum() else "categorical"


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
    codes = [x for x in others if not (_MEASURED.fullmatch(x) or _DATE.fullmatch(x))]
    if len(codes) >= max(10, len(levels) / 20):
        return True
    serial = all(x.isdecimal() and len(x) > 2 for x in compress(levels, numbers))
    return serial and sum(map(str.isupper, codes)) >= max(2, len(levels) / 10)


def _counted_levels(cells: Cells, marks: MissingMarks) -> tuple[list[str], np.ndarray]:
    levels, codes = levels_of(cells, marks)
    present = np.array([bool(level) for level in levels])
    return [level for level in levels if level], np.bincount(codes)[present]


def number_mask(levels: list[str]) -> np.ndarray:
    """Which of these cells are numbers, with either decimal mark."""
    mask = np.array([len(x) < 100_000 and not x[0].isalpha() for x in levels], bool)
    if mask.any():
        cells = respelled(pa.array(np.array(levels, object)[mask], pa.string()))
        mask[mask] = are_numbers(cells, ".") | are_numbers(cells, ",")
    return mask


def doubt(name: str, kind: str, cells: Cells, marks: MissingMarks, leading: bool) -> str | None:
    """What deserves a warning about a feature. `leading` marks a first column with no name."""
    if kind == "numeric":
        values = plain_floats(cells)
        if values is None or len(values) < 4 or np.any(values % 1) or abs(values).max() > 2**53:
            return None
        steps = np.diff(np.sort(values))
        distinct = np.mean(steps > 0) > 0.9
        counts_rows = len(values) >= 10 and values.min() in (0, 1) and np.all(steps == 1)
        serial = leading and len(values) >= 20 and values.min() >= 10_000
        if counts_rows or (distinct and (serial or _ID_NAME.fullmatch(name))):
            return (
                "looks like a row number or an id, which can separate the classes by accident; "
                "leave it out with --ignore"
            )
    elif kind == "categorical" and is_text(cells):
        levels, counts = _counted_levels(cells, marks)
        if levels and _in_lowest_terms(levels):
            return "is read as categories; if it holds fractions, name it with --numeric"
        if len(levels) >= 6 and counts.max() == 1:
            return "has a new value in every row, like an id; leave it out with --ignore"
        if number_mask(levels).any():
            return "mixes numbers and words, and is read as categories"
        if len({*map(loosely, levels)}) < len(levels):
            return "has levels that differ only in case, spacing or a full stop, kept apart here"
    return None
