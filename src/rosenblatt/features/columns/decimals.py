"""Whether a column's decimal mark is a point or a comma."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import pyarrow.compute as pc

from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import quoted
from rosenblatt.io.cells.stacks import stacks
from rosenblatt.io.cells_ import Cells, is_text
from rosenblatt.io.numbers import are_numbers, respelled

UNSETTLED = "?"
"""The first rows had no mark, in a file that may well have decimal commas."""


@dataclass(frozen=True)
class Evidence:
    mark: str | None = None
    doubtful: int | None = None
    """If no cell settles the mark, the first row whose value depends on it."""

    @classmethod
    def of_each(cls, columns: Sequence[Cells], commas_likely: bool) -> Iterator["Evidence"]:
        """1.234 is a plain number, except where decimal commas are likely."""
        for run, cells in stacks(columns):
            if (
                not is_text(cells)
                or not pc.any(pc.match_substring_regex(cells, "[^-+0-9]")).as_py()
            ):
                yield from [cls()] * len(run)
                continue
            cells = respelled(cells)
            point, comma, plain = (
                are_numbers(cells, mark).reshape(len(run), -1)
                for mark in (".", ",", "whole" if commas_likely else None)
            )
            points, commas, either = (
                (point & ~comma).sum(1),
                (comma & ~point).sum(1),
                point & ~plain,
            )
            for j in range(len(run)):
                if points[j] or commas[j]:
                    yield cls("." if points[j] >= commas[j] else ",")
                else:
                    yield cls(None, int(either[j].argmax()) if either[j].any() else None)

    def settle(
        self, cells: Cells, otherwise: str | None, place: Callable[[int], str]
    ) -> str | None:
        if (row := self.doubtful) is not None and otherwise is None:
            raise DataError(
                f"{place(row)}: the mark in {quoted(cells[row].as_py())} may be a decimal mark or "
                "a thousands separator; give the decimal mark with --decimal . or --decimal ,"
            )
        return self.mark or otherwise
