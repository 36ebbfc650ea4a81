"""The ways in which one cell can be typed, and the marks that stand for a missing one."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from string import ascii_lowercase, ascii_uppercase

SPACES = " \0\t\n\r\x0b\x0c\xa0\u2002\u2003\u2007\u2009\u200b\u200e\u200f\u202f\u2060\u3000\ufeff"

# These patterns are read by Python and by Arrow, so they keep to what both understand.
EXPONENT = "(?:[eE][+-]?[0-9]+)?"
PLAIN = rf"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+){EXPONENT}"


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.strip(SPACES))


def whole_characters(text: str) -> str:
    """Half an emoji, as a text that was cut short may end with, becomes the replacement mark."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def loosely(cell: str) -> str:
    """The same for cells that differ only in case, spacing, a final full stop, or 1 against 1.0."""
    text = " ".join(unicodedata.normalize("NFKC", cell).strip(SPACES).casefold().split())
    number = re.sub(r"^([+-]?[0-9]+),([0-9]{1,2})$", r"\1.\2", text.replace("−", "-"))
    if len(number) < 60 and re.fullmatch(PLAIN, number) and not re.search("e.{4}", number):
        digits = f"{Decimal(number):f}"
        digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
        return "0" if digits == "-0" else digits
    return text.removesuffix(".").rstrip() or text


def key_of(label: object) -> str:
    return loosely(str(label))


_RUNS = {".a-.z": ascii_lowercase, ".A-.Z": ascii_uppercase}
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})?")


@dataclass(frozen=True)
class MissingMarks:
    """An empty cell is always missing.

    >>> marks = MissingMarks((".a-.z", "-99"))
    >>> ".b" in marks, "-99.0" in marks, "NA" in marks
    (True, True, False)
    """

    listed: tuple[str, ...]

    @cached_property
    def cells(self) -> frozenset[str]:
        runs = (f".{letter}" for mark in self.listed for letter in _RUNS.get(mark, ""))
        return frozenset(["", *self.listed, *runs])

    @cached_property
    def numbers(self) -> list[float]:
        """A mark such as -999 stands for that number, however it is written or stored."""
        return [float(mark) for mark in self.listed if _NUMBER.fullmatch(mark)]

    def __contains__(self, cell: str) -> bool:
        if cell in self.cells:
            return True
        return bool(self.numbers and _NUMBER.fullmatch(cell) and float(cell) in self.numbers)

    def without(self, is_level: Callable[[str], bool]) -> "MissingMarks":
        if not any(map(is_level, self.cells - {""})):
            return self
        kept = (mark for mark in sorted(self.cells - {"", *_RUNS}) if not is_level(mark))
        return replace(self, listed=tuple(kept))

    def in_column(self, declared: str | None) -> "MissingMarks":
        """A declared level is never missing."""
        return NONE if declared == "categorical" else self


NONE = MissingMarks(())
COMMON_MARKS = "?", "NA", "na", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "null", "NULL"
USUAL = MissingMarks((*COMMON_MARKS, ".", "._", *_RUNS, "#NULL!"))
"""The later ones are those of SAS, Stata and SPSS."""
AMONG_WORDS = MissingMarks(tuple(mark for mark in USUAL.listed if mark not in _RUNS))
