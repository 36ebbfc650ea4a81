"""What the user may settle about how a table is read."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Literal, get_args

from rosenblatt.core.arguments import require_choice, require_known
from rosenblatt.core.errors import DataError
from rosenblatt.core.files import Json
from rosenblatt.io.cells.marks import USUAL, Marks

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
    remembered: Marks = field(default=USUAL, compare=False)
    """The marks if `missing` is not given. It is no option: a model or a certificate sets it."""

    @cached_property
    def marks(self) -> Marks:
        return self.remembered if self.missing is None else Marks(tuple(self.missing))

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
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in "\r\n\"'"):
            raise DataError(f"the delimiter must be one character, not {self.delimiter!r}")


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
