"""What the user may settle about how a table is read."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, get_args

from rosenblatt.core.errors import DataError
from rosenblatt.core.files import Json
from rosenblatt.core.options import require_choice, require_known

Format = Literal["csv", "excel", "parquet", "libsvm", "arff"]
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

    @classmethod
    def of(cls, verb: Callable[..., object], keywords: Mapping[str, Any]) -> "Reading":
        """From the keywords that a verb did not take itself. None is as good as left out."""
        if keywords:
            require_known(verb, keywords, [option.name for option in fields(cls)])
        given = {name: value for name, value in keywords.items() if value is not None}
        for name in LISTS & set(given):
            given[name] = tuple(flat_names(given[name]))
        return cls(**given)

    def to_dict(self) -> Json:
        """The options that were set, as a certificate records them."""
        recorded: Json = {}
        for option in fields(self):
            value = getattr(self, option.name)
            if option.name in LISTS:
                value = flat_names(value) or None
            elif value is not None:
                value = {"header": bool, "skip": int}.get(option.name, str)(value)
            recorded |= {} if value is None else {option.name: value}
        return recorded

    def __post_init__(self) -> None:
        for name, choices in ("decimal", (".", ",")), ("quote", ('"', "'", "none")):
            if getattr(self, name) is not None:
                require_choice(name, getattr(self, name), choices)
        if self.format is not None:
            require_choice("format", self.format, FORMATS)
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in "\r\n\"'"):
            raise DataError(f"the delimiter must be one character, not {self.delimiter!r}")


def flat_names(names: Names) -> list[str]:
    if isinstance(names, str) or not isinstance(names, Iterable):
        return [str(names)]
    return [name for item in names for name in flat_names(item)]
