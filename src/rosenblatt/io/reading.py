"""What the user may settle about how a table is read."""

from collections.abc import Sequence
from dataclasses import dataclass

from rosenblatt.core.errors import DataError
from rosenblatt.core.options import require_choice

FORMATS = ("csv", "excel", "parquet", "libsvm", "arff")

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
    format: str | None = None

    def __post_init__(self) -> None:
        for name, choices in ("decimal", (".", ",")), ("quote", ('"', "'", "none")):
            if getattr(self, name) is not None:
                require_choice(name, getattr(self, name), choices)
        if self.format is not None:
            require_choice("format", self.format, FORMATS)
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in "\r\n\"'"):
            raise DataError(f"the delimiter must be one character, not {self.delimiter!r}")
