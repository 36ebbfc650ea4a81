"""What the user may settle about how a table is read, and the columns that they name."""

import codecs
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Literal, get_args

from rosenblatt.core.errors import DataError, require_choice, require_known
from rosenblatt.core.files import Json
from rosenblatt.core.messages import listed, quoted
from rosenblatt.io.spelling import USUAL, MissingMarks, loosely, tidy

Format = Literal[
    "csv", "excel", "parquet", "libsvm", "arff", "jsonl", "stata", "spss", "sas", "numpy"
]
FORMATS = get_args(Format)
LISTS = {"columns", "ignore", "numeric", "categorical", "text"}

Names = str | int | Sequence[str | int]
"""Columns by name, by position from 1, or as text such as "a,b" or "2-5"."""


@dataclass(frozen=True)
class Reading:
    """Whatever is left as None is guessed."""

    label: str | int | None = None
    columns: Names = ()
    ignore: Names = ()
    numeric: Names = ()
    categorical: Names = ()
    text: Names = ()
    header: bool | None = None
    skip: int | None = None
    delimiter: str | None = None
    quote: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | int | None = None
    format: Format | None = None
    missing: Sequence[str] | None = None
    remembered: MissingMarks = field(default=USUAL, compare=False)
    """The marks if `missing` is not given. It is no option: a model or a certificate sets it."""

    @cached_property
    def marks(self) -> MissingMarks:
        return self.remembered if self.missing is None else MissingMarks(tuple(self.missing))

    @classmethod
    def of(cls, verb: Callable[..., object], keywords: Mapping[str, Any]) -> "Reading":
        """From the keywords that a verb did not take itself. None is as good as left out."""
        if keywords:
            require_known(verb, keywords, list(OPTIONS))
        given = {name: value for name, value in keywords.items() if value is not None}
        for name in LISTS & set(given):
            given[name] = tuple(flat_names(given[name]))
        if "missing" in given:
            given["missing"] = listed_marks(given["missing"])
        return cls(**given)

    def to_dict(self) -> Json:
        """The options that were set, as a certificate records them."""
        recorded: Json = {}
        for name, kind in OPTIONS.items():
            value = getattr(self, name)
            value = (flat_names(value) or None) if name in LISTS else value
            recorded |= {} if value is None else {name: kind(value)}
        return recorded

    def __post_init__(self) -> None:
        for name, choices in ("decimal", (".", ",")), ("quote", ('"', "'", "none")):
            if getattr(self, name) is not None:
                require_choice(name, getattr(self, name), choices)
        if self.format is not None:
            require_choice("format", self.format, FORMATS)
        if self.encoding is not None:
            _require_encoding(self.encoding)
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in "\r\n\"'"):
            raise DataError(f"the delimiter must be one character, not {self.delimiter!r}")


def _require_encoding(name: str) -> None:
    try:
        "".encode(codecs.lookup(name).name)
    except (LookupError, TypeError, ValueError):
        raise DataError(f"{name!r} is not the name of an encoding") from None


OPTIONS: dict[str, type] = {x.name: str for x in fields(Reading) if x.name != "remembered"}
OPTIONS |= dict.fromkeys([*LISTS, "missing"], list) | {"header": bool, "skip": int}
"""Each with its type in a certificate."""


def listed_marks(marks: Names) -> tuple[str, ...]:
    """From a list, or from text such as "NA,-999"."""
    typed = marks.split(",") if isinstance(marks, str) else flat_names(marks)
    return tuple(dict.fromkeys(filter(None, map(str.strip, typed))))


def flat_names(names: Names) -> list[str]:
    if isinstance(names, str) or not isinstance(names, Iterable):
        return [str(names)]
    return [name for item in names for name in flat_names(item)]


def loose_name(name: str) -> str:
    return re.sub(r"[\s_.-]+", " ", loosely(name))


def find_columns(spec: Names, names: list[str]) -> list[int]:
    if not isinstance(spec, str) and hasattr(spec, "__iter__"):
        return [j for item in spec for j in find_columns(item, names)]
    text = str(spec)
    if tidy(text) not in names:
        if "," in text:
            return find_columns(text.split(","), names)
        if span := re.fullmatch(r"\s*(\d+)-(\d+)\s*", text):
            start, end = (_position(x, names) for x in span.groups())
            return list(range(min(start, end), max(start, end) + 1))
    return [find_column(text, names)]


def find_column(spec: str | int, names: list[str]) -> int:
    if (name := tidy(str(spec))) in names:
        return names.index(name)
    alike = [j for j, other in enumerate(names) if loose_name(other) == loose_name(name)]
    return alike[0] if len(alike) == 1 else _position(name, names)


def _position(text: str, names: list[str]) -> int:
    if not re.fullmatch("[0-9]{1,9}", text) or not 1 <= int(text) <= len(names):
        raise DataError(
            f"there is no column {quoted(text)}: give a position from 1 to {len(names)}, "
            f"or one of the names {listed(names, 20)}"
        )
    return int(text) - 1
