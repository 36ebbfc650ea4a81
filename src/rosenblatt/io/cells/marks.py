"""The marks that stand for a missing cell."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from string import ascii_lowercase, ascii_uppercase

_RUNS = {".a-.z": ascii_lowercase, ".A-.Z": ascii_uppercase}
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})?")


@dataclass(frozen=True)
class Marks:
    """An empty cell is always missing.

    >>> ".b" in Marks(("NA", ".a-.z")), "-99.0" in Marks(("-99",)), "NA" in Marks(())
    (True, True, False)
    """

    listed: tuple[str, ...]
    release_1: bool = False
    """For what release 1 saved: to it, even a declared level could be a mark."""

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

    def without(self, is_level: Callable[[str], bool]) -> "Marks":
        if not any(map(is_level, self.cells - {""})):
            return self
        kept = (mark for mark in sorted(self.cells - {"", *_RUNS}) if not is_level(mark))
        return replace(self, listed=tuple(kept))

    def in_column(self, declared: str | None) -> "Marks":
        """A declared level is never missing."""
        return NONE if declared == "categorical" and not self.release_1 else self


NONE = Marks(())
RELEASE_1 = Marks(
    ("?", "NA", "na", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "null", "NULL"), release_1=True
)
USUAL = Marks((*RELEASE_1.listed, ".", "._", *_RUNS, "#NULL!"))
"""The later ones are those of SAS, Stata and SPSS."""
