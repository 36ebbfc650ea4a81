"""Dates and times of day as seconds, and the parts of them that a model can learn from."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rosenblatt.core.arrays import Array, first_true
from rosenblatt.core.errors import DataError, FlagError
from rosenblatt.core.messages import quoted
from rosenblatt.io.cells import Cells, levels_of
from rosenblatt.io.spelling import MissingMarks

DAY = 86_400
PARTS = {
    "year": "numeric",
    "month": "categorical",
    "day": "numeric",
    "weekday": "categorical",
    "hour": "numeric",
}
LEVELS = {
    "month": ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"],
    "weekday": ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"],
}

_DAY_AND_TIME = (
    r"^(?P<day>.*?)(?:(?:^|,? |t)(?P<hour>\d\d?):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-6]\d)(?:[.,]\d+)?)? ?(?:(?P<half>[ap])\.?m\.?)?"
    r" ?(?:z|[a-z]{3,4}|[+-]\d\d:?\d\d)?)?$"
)
_FRACTION_AND_ZONE = (
    r":\d\d(?:[.,](?P<fraction>\d+))? ?(?:[ap]\.?m\.?)?"
    r" ?(?:z|[a-z]{3,4}|(?P<sign>[+-])(?P<hours>\d\d):?(?P<minutes>\d\d))?$"
)
_WORDS = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|[年月日]")
_CLEAR = "%Y %m %d", "%Y %m", "%d %b %Y", "%b %d %Y", "%b %Y", "%d %b %y"
_FORMATS = {None: _CLEAR, True: (*_CLEAR, "%d %m %Y"), False: (*_CLEAR, "%m %d %Y", "%m %d %y")}
"""By whether the day comes first. 20/03/04 may begin with its year, so it is not among them."""


def part_name(column: str, part: str) -> str:
    return f"{column} ({part})"


def column_and_part(name: str) -> tuple[str, str]:
    column, _, part = name[:-1].rpartition(" (")
    return column, part


def read_dates(
    cells: Cells, day_first: bool | None, marks: MissingMarks, place: Callable[[int], str]
) -> Array:
    """Seconds from 1970 by the clock as it is written, whatever its zone. NaN is a missing cell."""
    texts, codes = levels_of(cells, marks)
    seconds = _seconds(texts, day_first)
    unread = np.isnan(seconds) & np.array(list(map(bool, texts)), bool)
    if (row := first_true(unread[codes])) is not None:
        raise FlagError(
            f"{place(row)}: {quoted(texts[codes[row]])} cannot be read as a date or a time; "
            "write it as 2024-03-31 or 2024-03-31 14:05",
            "or mark it with --missing",
        )
    return np.asarray(seconds[codes])


def read_instants(
    cells: Cells, day_first: bool | None, marks: MissingMarks, place: Callable[[int], str]
) -> Array:
    """The same, to put rows in order: with fractions of a second, less an offset like +02:00."""
    texts, codes = levels_of(cells, marks)
    found = pc.extract_regex(pc.utf8_lower(pa.array(texts, pa.string())), _FRACTION_AND_ZONE)
    fraction, sign, hours, minutes = (field.fill_null("") for field in found.flatten())

    def number(*pieces: object) -> Array:
        return np.asarray(pc.binary_join_element_wise(*pieces, "").cast(pa.float64()))

    offset = 3600 * number(sign, "0", hours) + 60 * number(sign, "0", minutes)
    beyond = number("0.", fraction, "0") - offset
    return np.asarray(read_dates(cells, day_first, marks, place) + beyond[codes])


class UnreadableDate(DataError):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.text = text

    def __str__(self) -> str:
        return f"{quoted(self.text)} cannot be read as a date or a time of day"


def is_day_first(cells: Cells, marks: MissingMarks) -> bool | None:
    """None if it makes no difference. If these cells cannot settle it, the error says why."""
    texts = list(filter(None, levels_of(cells, marks)[0]))
    unread = {}
    for order in _FORMATS:
        unread[order] = np.isnan(_seconds(texts, order))
        if not unread[None].any():
            return None
    fewest = min(True, False, key=lambda order: int(unread[order].sum()))
    if (at := first_true(unread[fewest])) is not None:
        raise UnreadableDate(texts[at])
    if not unread[not fewest].any():
        example = quoted(texts[unread[None].argmax()])
        raise DataError(f"dates such as {example} do not show whether the day comes first")
    return fewest


def _seconds(texts: list[str], day_first: bool | None) -> Array:
    """NaN for a text that is no date or time."""
    found = pc.extract_regex(pc.utf8_lower(pa.array(texts, pa.string())), _DAY_AND_TIME)
    day, *clock, half = (field.fill_null("") for field in found.flatten())
    hour, minute, second = (pc.utf8_lpad(x, 1, "0").cast(pa.int64()).to_numpy() for x in clock)
    morning, afternoon, timed = (
        flags.to_numpy(zero_copy_only=False)
        for flags in (pc.equal(half, "a"), pc.equal(half, "p"), pc.not_equal(clock[0], ""))
    )
    hour = np.where(morning | afternoon, hour % 12 + 12 * afternoon, hour)

    coded = day.dictionary_encode()
    days = np.array([_days(text, day_first) for text in coded.dictionary.to_pylist()], float)
    seconds = days[coded.indices.to_numpy()] * DAY + hour * 3600 + minute * 60 + second
    dated = pc.not_equal(day, "").to_numpy(zero_copy_only=False)
    return np.where((dated | timed) & (hour < 24), seconds, np.nan)


def _days(text: str, day_first: bool | None) -> float:
    """A time with no date is on day 0."""
    if not text:
        return 0
    fields = re.findall(r"\d+|[^\W\d]+", _WORDS.sub(" ", text))
    tidied = " ".join(x if x.isdigit() else x[:3] for x in fields)
    for form in _FORMATS[day_first]:
        with suppress(ValueError):
            return (datetime.strptime(tidied, form) - datetime(1970, 1, 1)).days
    return np.nan


def part_of(seconds: Array, part: str) -> Array:
    """A month or a weekday counts from 0. NaN stays NaN.

    >>> [part_of(np.array([1e9]), x).item() for x in ("year", "month", "day", "weekday", "hour")]
    [2001.0, 8.0, 9.0, 6.0, 1.0]
    """
    days, within = np.divmod(np.nan_to_num(seconds).astype(np.int64), DAY)
    if part == "hour":
        values = within // 3600
    elif part == "weekday":
        values = (days + 3) % 7
    else:
        months = days.astype("M8[D]").astype("M8[M]")
        if part == "day":
            values = 1 + days - months.astype("M8[D]").astype(int)
        elif part == "month":
            values = months.astype(int) % 12
        else:
            values = 1970 + months.astype(int) // 12
    return np.where(np.isnan(seconds), np.nan, values)
