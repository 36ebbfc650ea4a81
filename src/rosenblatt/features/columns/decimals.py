"""Whether a column's decimal mark is a point or a comma."""

from collections.abc import Callable
from dataclasses import dataclass

import pyarrow.compute as pc

from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import quoted
from rosenblatt.io.cells import Cells, are_numbers, is_text, respelled

UNSETTLED = "?"
"""The first rows had no mark, in a file that may well have decimal commas."""


@dataclass(frozen=True)
class Evidence:
    mark: str | None = None
    doubtful: int | None = None
    """If no cell settles the mark, the first row whose value depends on it."""

    @classmethod
    def of(cls, cells: Cells, commas_likely: bool) -> "Evidence":
        """1.234 is a plain number, except where decimal commas are likely."""
        if not is_text(cells) or not pc.any(pc.match_substring_regex(cells, "[^-+0-9]")).as_py():
            return cls()
        cells = respelled(cells)
        point, comma = are_numbers(cells, "."), are_numbers(cells, ",")
        if (point != comma).any():
            return cls("." if (point & ~comma).sum() >= (comma & ~point).sum() else ",")
        either = point & ~are_numbers(cells, "whole" if commas_likely else None)
        return cls(None, int(either.argmax()) if either.any() else None)

    def settle(
        self, cells: Cells, otherwise: str | None, place: Callable[[int], str]
    ) -> str | None:
        if (row := self.doubtful) is not None and otherwise is None:
            raise DataError(
                f"{place(row)}: the mark in {quoted(cells[row].as_py())} may be a decimal mark or "
                "a thousands separator; give the decimal mark with --decimal . or --decimal ,"
            )
        return self.mark or otherwise
