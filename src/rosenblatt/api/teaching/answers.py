"""A student's steps, read from a table that has the columns of `trace --table`, or some of them."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from numbers import Number
from typing import TypeVar
from unicodedata import normalize

import numpy as np

from rosenblatt.core.errors import DataError
from rosenblatt.core.files import is_path
from rosenblatt.core.language import LANGUAGES, translations
from rosenblatt.core.messages import counted, listed, quoted
from rosenblatt.io.batches import Batch, Expected, Table
from rosenblatt.io.cells.columns import as_text
from rosenblatt.io.cells.spelling import loosely, tidy
from rosenblatt.io.reading import Reading
from rosenblatt.io.sources import open_table
from rosenblatt.results.teaching.record import Exercise

MAX_LINES = 1_000_000

Item = TypeVar("Item")
_NUMBER = r"[-+]?(\d+/0*[1-9]\d*|(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?)"
_PLAIN_COLUMNS = "k", "row", "loss", "rival", "misclassified"


@dataclass(frozen=True)
class Written:
    """A number as it was written."""

    text: str
    value: Fraction
    unit: Fraction
    """Of its last digit, or 0 if it is meant exactly."""

    @classmethod
    def of(cls, text: str) -> "Written":
        if "/" in text:
            above, below = (Fraction(Decimal(x)) for x in text.split("/"))
            return cls(text, above / below, Fraction(0))
        unit = Fraction(10) ** int(Decimal(text).as_tuple().exponent)
        if text.lstrip("+-").isdecimal() and abs(Decimal(text)) < 100:  # 3 is no rounding of 3.4.
            unit /= 100
        return cls(text, Fraction(Decimal(text)), unit)

    def fits(self, true: float | Fraction, slack: Fraction) -> bool:
        return -np.inf < true < np.inf and abs(self.value - Fraction(true)) <= self.unit / 2 + slack


@dataclass
class Line:
    place: str
    k: int | None = None
    row: int | None = None
    """As it was written."""
    numbers: dict[int, Written] = field(default_factory=dict)
    """By their places among the exercise's headings."""
    alpha: list[Written] | None = None
    loss: Written | None = None
    rival: int | None = None
    misclassified: set[int] | None = None


@dataclass(frozen=True)
class Answer:
    lines: list[Line]
    unchecked: list[str]
    """The columns and the lines that are no part of a replay."""


def read_answer(steps: object, exercise: Exercise) -> Answer:
    if _is_list_of_rows(steps):
        assert isinstance(steps, Sequence | np.ndarray)
        if not len(steps):
            return Answer([], [])
        steps = {"row": steps}
    elif is_path(steps) and not os.path.exists(steps) and steps != "-":
        raise DataError(f"there is no file of steps {quoted(steps, 200)}")
    names = _names()
    expected = Expected(("row",), False, False, None, frozenset())
    with open_table(steps, Reading(), expected) as (table, first):
        if table.header is None and len(first.columns) == 1:
            header: Sequence[str] = ["row"]
        else:
            header = table.header or ()
        roles = _roles(header, names, exercise, table.name)
        lines: list[Line] = []
        unchecked = [
            name for name, role in zip(header, roles, strict=True) if name and role is None
        ]
        for batch in table.batches:
            if len(lines) + len(batch) > MAX_LINES:
                raise DataError(f"{table.name} has over {MAX_LINES:,} steps, which is the limit")
            for line, kept in _lines(batch, roles, table, exercise):
                unchecked += [kept] * bool(kept)
                lines += [line] * (not kept)
    for line in lines[1:-1]:
        if line.row is None:
            raise DataError(f"{line.place} has no row; only the start and the end may lack one")
    return Answer(lines, unchecked)


def _is_list_of_rows(steps: object) -> bool:
    if isinstance(steps, np.ndarray):
        return steps.ndim == 1 and steps.dtype.names is None
    return isinstance(steps, list | tuple | range) and all(isinstance(x, Number) for x in steps)


def _key(name: str) -> str:
    return loosely(name).replace(" ", "")


def _names() -> dict[str, str]:
    """The columns that are the same in every exercise, by each name that they go by."""
    words = {x: x for x in (*_PLAIN_COLUMNS, "pocket", "average")} | {"mistake": "row"}
    names = {"α": "α", "alpha": "α", "step": "k", "迭代次数": "k"}
    for lang in LANGUAGES:
        names |= {_key(translations(lang).gettext(word)): role for word, role in words.items()}
    return names


Role = str | list[int] | None
"""A column's name, or the places among the headings of the numbers in each of its cells."""


def _roles(
    header: Sequence[str], names: dict[str, str], exercise: Exercise, file: str
) -> list[Role]:
    """The weights go by their names or, if they are all there under others, by their order."""
    headings, keys = list(map(_key, exercise.headings)), list(map(_key, header))
    weights = [j for j, name in enumerate(headings) if name.startswith("w")]
    places = {name: [j] for j, name in enumerate(headings) if headings.count(name) == 1}
    for j, name in enumerate(headings):  # A whole vector in one cell
        if name.startswith("b") and weights:
            places[f"w{name[1:]}"] = list(range(j - len(exercise.columns), j))
    places |= {"bias": places["b"]} if "b" in places else {}
    roles: list[Role] = [places.get(key) or names.get(key) for key in keys]
    own = [j for j, key in enumerate(keys) if re.match(r"w_?[\[(\d]", key)]
    if strange := [header[j] for j in own if roles[j] is None]:
        if len(own) != len(weights):
            raise DataError(
                f"{file} has the column {quoted(strange[0])}, but this exercise has "
                f"{listed(exercise.headings)}"
            )
        for j, place in zip(own, weights, strict=True):
            roles[j] = [place]
    if "row" not in roles:
        raise DataError(f"{file} needs a column named row, with the row of each update")
    for j, role in enumerate(roles):
        if role is not None and role in roles[:j]:
            raise DataError(f"{file} has the column {quoted(header[j])} twice")
    if not exercise.setup.joint:
        roles = [None if role == "rival" else role for role in roles]
    return roles


def _lines(
    batch: Batch, roles: list[Role], table: Table, exercise: Exercise
) -> Iterator[tuple[Line, str]]:
    """Each with its name if it is the pocket's or the average's, which is no step."""
    columns = [as_text(cells).to_pylist() for cells in batch.columns]
    classes = {_key(str(name).lstrip("'")): k for k, name in enumerate(exercise.classes)}
    names = _names()
    for i, cells in enumerate(zip(*columns, strict=True)):
        line, kept = Line(batch.places.name(i)), ""
        for role, typed in zip(roles, cells, strict=True):
            if (cell := tidy(typed).lstrip("'")) in ("", "-", "—", "/") and role != "rival":
                continue
            if role == "k":
                line.k = int(cell) if re.fullmatch(r"\d{1,9}", cell) else None
                kept = cell * (names.get(_key(cell)) in ("pocket", "average"))
            elif role == "row":
                (line.row,) = _counted(_row_numbers(cell, line.place), 1, cell, line.place)
            elif role == "misclassified":
                line.misclassified = set(_row_numbers(cell, line.place))
            elif role == "rival" and cell:
                if (rival := classes.get(_key(cell))) is None:
                    raise DataError(f"{line.place}: {quoted(cell)} is not one of the classes")
                line.rival = rival
            elif role == "loss":
                (line.loss,) = _numbers(cell, 1, line.place, table)
            elif role == "α":
                line.alpha = _numbers(cell, len(exercise.setup.y), line.place, table)
            elif isinstance(role, list):
                line.numbers |= zip(role, _numbers(cell, len(role), line.place, table), strict=True)
        yield line, kept


def _parts(cell: str, marks: str) -> list[str]:
    """Without the brackets of a vector, or the sign that transposes it."""
    text = re.sub("[−–‐]", "-", normalize("NFKC", cell).lower())
    text = re.sub(r"fraction\((-?\d+), (\d+)\)", r"\1/\2", text)  # From an exact run's data frame
    bare = re.sub(r"[][(){}≈]|(?<=[])])\s*\^?[t⊤]$", " ", text)
    return re.findall(f"[^\\s、{marks}]+", bare)


def _row_numbers(cell: str, place: str) -> list[int]:
    """Such as 3, or x₃ as the book writes it."""
    parts = [] if _key(cell) in ("none", "∅", "无") else _parts(cell.replace("_{", "_"), ",;")
    found = [re.fullmatch(r"(?:x_?)?(-?\d{1,12})(?:\.0*)?", part) for part in parts]
    if not all(found):
        raise DataError(f"{place}: {quoted(cell)} is not the number of a row")
    return [int(match[1]) for match in found if match]


def _numbers(cell: str, count: int, place: str, table: Table) -> list[Written]:
    """A comma parts a list. In one number it is the decimal mark, or groups the digits."""
    parts = _parts(cell, ";" if count == 1 or re.search("[;；]", cell) else ",")
    if (
        table.delimiter == ","
        and count == 1
        and re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+[.\d]*", cell)
    ):
        parts = [cell.replace(",", "")]
    parts = [part.replace(",", ".") for part in parts]
    if not all(re.fullmatch(_NUMBER, part) for part in parts):
        raise DataError(f"{place}: {quoted(cell)} is not {'a number' if count == 1 else 'numbers'}")
    return _counted(list(map(Written.of, parts)), count, cell, place)


def _counted(found: list[Item], count: int, cell: str, place: str) -> list[Item]:
    if len(found) != count:
        raise DataError(f"{place}: {quoted(cell)} should hold {counted(count, 'number')}")
    return found
