"""One way in which a table may state a run, and its lines when it is so read."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

from rosenblatt.core.language import phrase
from rosenblatt.core.messages import quoted
from rosenblatt.io.formats.layout import NumberedRow
from rosenblatt.teaching.exercise import Exercise, Step
from rosenblatt.teaching.homework.headings import STATE, Meaning, key
from rosenblatt.teaching.homework.marks import Fault
from rosenblatt.teaching.homework.tables import Column, Table, is_value
from rosenblatt.teaching.homework.written import (
    Written,
    bare,
    flag_in,
    is_blank,
    is_bracketed,
    names_no_row,
    numbers_in,
    rows_in,
)
from rosenblatt.teaching.setup import Setup

_KEPT = {"pocket": re.compile("pocket|best|口袋"), "average": re.compile("average|avg|mean|平均")}
_TOTAL = re.compile("totals?|sum|合计|总计")

Slots = dict[int, Sequence[int]]
"""For each of some columns, the places of its numbers among `figures`."""


def figures(step: Step) -> list[Any]:
    """All that a line may say of a state."""
    setup = step.exercise.setup
    signed = zip(step.state[:-1].tolist(), setup.y.tolist(), strict=False)  # A slip may be below 0.
    return [*step.numbers, *([a * y for a, y in signed] if setup.dual else step.alpha.tolist())]


class UnsettledError(Exception):
    """The table cannot be read in this way."""

    def __init__(self, text: str, /, **values: object) -> None:
        self.fault = Fault(0, "unreadable", text, values)


@dataclass
class Line:
    number: int
    cells: Sequence[str]
    row: int | None = None
    """As it was written."""
    numbers: dict[int, tuple[Column, Written]] = field(default_factory=dict)
    """By their places among `figures`."""
    blanks: int = 0
    rival: int | None = None
    kept: str | None = None
    """Says which it is, if this is the pocket or the average and so no step."""

    def fits(self, true: Sequence[Any], setup: Setup) -> bool:
        """Whether each of its numbers is that of these `figures`."""
        return all(x.fits(true[slot], setup) for slot, (_, x) in self.numbers.items())


@dataclass(frozen=True)
class Layout:
    table: Table
    exercise: Exercise
    """With the student's form and numbering."""
    row: Column | None
    """None if the rows are to be told from the changes in the state."""
    slots: Slots
    after: bool
    """Whether a line holds the state after its update, as in the book, and not before it."""
    brackets_negate: bool

    @cached_property
    def guessed(self) -> list[Column]:
        """The columns that are taken for the state by their values alone."""
        named = by_exact_name(self.table.columns, self.exercise)
        taken = (self.table.columns[j] for j in self.slots if j not in named)
        return [column for column in taken if not column.meanings]

    @property
    def knows_the_row(self) -> bool:
        return self.row is not None and (names_rows(self.row) or len(self.table.header) == 1)

    @cached_property
    def covered(self) -> set[int]:
        return {slot for slots in self.slots.values() for slot in slots}

    def states(self, part: Meaning) -> bool:
        """Whether the table has all the weights, the bias or α."""
        return set(parts_of(self.exercise)[part]) <= self.covered

    @cached_property
    def is_complete(self) -> bool:
        setup = self.exercise.setup
        has_weights = self.states("alpha") or (self.states("weights") and not setup.kernel)
        return has_weights and (self.states("bias") or not setup.intercept)

    @cached_property
    def shows_visits(self) -> bool:
        """Whether a line can say that its row needed no update."""
        return bool(self.slots) or self.has_a_test

    @cached_property
    def has_a_test(self) -> bool:
        """Whether a column gives each row's score, or says if it is a mistake."""
        return any("score" in x.meanings or holds_flags(x) for x in self.table.columns)

    @cached_property
    def others(self) -> list[Column]:
        """The columns of working, beside the row and the state."""
        used = self.row, self._rival, *(self.table.columns[j] for j in self.slots)
        return [column for column in self.table.columns if column not in used]

    @cached_property
    def _rival(self) -> Column | None:
        named = (x for x in self.table.columns if "rival" in x.meanings)
        return next(named, None) if self.exercise.setup.joint else None

    def lines(self, most: int | None = None) -> tuple[list[Line], list[NumberedRow]]:
        """And the lines of the table that are remarks, and no steps."""
        body, remarks = list(self.table.body[:most]), list[NumberedRow]()
        while body and self._is_remark(body[-1]):
            remarks.insert(0, body.pop())
        lines = []
        for line in map(self._line, body):
            first, *rest = line.cells
            is_spare = all(map(is_blank, rest)) and (first.isdecimal() or not is_value(first))
            if line.row is not None or line.numbers:
                lines.append(line)
            elif not is_spare:  # A template has spare lines, with only their k.
                remarks.append((line.number, list(line.cells)))
        if self.row is None:
            self._tell_rows([line for line in lines if not line.kept])
        elif len(lines) > 1 and self.exercise.options.first:
            for line in lines[-1:] + (lines[:1] if self.slots and self.after else []):
                line.row = line.row or None  # The book ends with a 0, for no mistake.
        return lines, remarks

    def numbers(self, cell: str, count: int) -> Sequence[Written] | None:
        found = numbers_in(cell, count, self.table.delimiter)
        if found and self.brackets_negate and is_bracketed(cell):
            return [x.negated() for x in found]
        return found

    def _is_remark(self, line: NumberedRow) -> bool:
        first = next((cell for cell in line[1] if cell), "")
        if _TOTAL.fullmatch(bare(first)):
            return True
        try:
            return not (
                self._line(line).numbers or is_blank(first) or re.fullmatch(r"[^=]*\d[^=]*", first)
            )
        except UnsettledError:
            return not is_value(first) or "=" in first

    def _line(self, given: NumberedRow) -> Line:
        line, cells = Line(*given), given[1]
        line.kept = next((name for name, x in _KEPT.items() if x.search(bare(cells[0]))), None)
        if self.row and not names_no_row(cell := cells[self.row.place]):
            if (row := row_in(cell, self.exercise)) is None:
                raise self._unreadable(line, cell, phrase("{place}: {cell} should name a row"))
            line.row = row
        if self._rival:
            cell, classes = cells[self._rival.place], [key(str(x)) for x in self.exercise.classes]
            if cell and key(cell) in classes:
                line.rival = classes.index(key(cell))
            elif not is_blank(cell):
                raise self._unreadable(line, cell, phrase("{place}: {cell} should name a class"))
        for j, slots in self.slots.items():
            if is_blank(cells[j]):
                line.blanks += 1
            elif found := self.numbers(cells[j], len(slots)):
                column = self.table.columns[j]
                line.numbers |= {slot: (column, x) for slot, x in zip(slots, found, strict=True)}
            else:
                text = phrase("{place}: {cell} should be a number")
                several = phrase("{place}: {cell} should be {n} numbers")
                raise self._unreadable(line, cells[j], several if slots[1:] else text, len(slots))
        return line

    def _unreadable(self, line: Line, cell: str, text: str, n: int = 1) -> UnsettledError:
        return UnsettledError(text, place=(self.table.unit, line.number), cell=quoted(cell), n=n)

    def _tell_rows(self, lines: Sequence[Line]) -> None:
        """Each line gets the row whose update leads to it, or in the other layout from it."""
        exercise, setup = self.exercise, self.exercise.setup
        counts, stepper = 0 * setup.codes.astype(int), exercise.stepper()
        step = exercise.step(setup.first_state, counts, 1)

        if setup.batch:
            self._tell_batches(lines, step)
            return
        pairs = zip(lines, lines, strict=True) if self.after else pairwise(lines)
        for line, result in pairs:
            if result.fits(figures(step), setup):
                continue
            for row in step.due:
                counts[row] += 1
                update = stepper.update(step.state, row)
                later = update and exercise.step(update.state, counts, 1)
                if later and result.fits(figures(later), setup):
                    line.row, step = exercise.named(row), later
                    break
                counts[row] -= 1
            else:
                raise UnsettledError(
                    phrase("no column names the rows, and no one update leads to {place}"),
                    place=(self.table.unit, result.number),
                )

    def _tell_batches(self, lines: Sequence[Line], start: Step) -> None:
        """Each line is a pass, which ends at the last row, unless it holds the start or the end."""
        passes = list(lines)
        if lines and self.after:
            is_update_1 = "counter" in self.table.columns[0].meanings and lines[0].cells[0] == "1"
            if lines[0].fits(figures(start), self.exercise.setup) and not is_update_1:
                del passes[0]
        elif lines:
            new_state = (lines[-1].cells[x.place] for x in self.others if x.meanings & STATE)
            if all(map(is_blank, new_state)):
                del passes[-1]
        for line in passes:
            line.row = self.exercise.named(len(start.alpha) - 1)


def holds_flags(column: Column) -> bool:
    return bool(column.cells) and all(flag_in(cell) is not None for cell in column.cells)


def mostly(column: Column, test: Callable[[str], object]) -> bool:
    return 2 * sum(bool(test(cell)) for cell in column.cells) > len(column.cells)


def names_rows(column: Column) -> bool:
    return "row" in column.meanings or mostly(column, lambda x: re.fullmatch(r"x_?\d+", bare(x)))


def row_in(cell: str, exercise: Exercise) -> int | None:
    """By its number, or by its coordinates."""
    setup = exercise.setup
    if len(rows := rows_in(cell) or ()) == 1:
        both = re.search(r"\d\s*[=:]?\s*(\(.*)", bare(cell))  # As x3 = (1, 1)
        if not both or (i := exercise.numbered(rows[0])) < 0:
            return rows[0]
        return rows[0] if _is_row(numbers_in(both[1], setup.X.shape[1]), i, setup) else None
    if bare(cell).startswith(("(", "[")) and (point := numbers_in(cell, setup.X.shape[1])):
        found = (i for i in range(len(setup.y)) if _is_row(point, i, setup))
        return next(map(exercise.named, found), None)
    return None


def _is_row(point: Sequence[Written] | None, i: int, setup: Setup) -> bool:
    return point is not None and all(
        a.fits(b, setup) for a, b in zip(point, setup.X[i].tolist(), strict=True)
    )


def parts_of(exercise: Exercise) -> dict[Meaning, list[int]]:
    """The places among `figures` of each part of a state."""
    names = exercise.headings
    return {
        "weights": [j for j, name in enumerate(names) if name.startswith("w")],
        "bias": [j for j, name in enumerate(names) if name.startswith("b")],
        "alpha": [len(names) + i for i in range(len(exercise.setup.y))],
    }


def by_exact_name(columns: Sequence[Column], exercise: Exercise) -> Slots:
    """Those that are named as in our own table, such as w[age]."""
    known = {key(name): [j] for j, name in enumerate(exercise.headings) if "[" in name}
    for j, name in enumerate(exercise.headings):
        if name.startswith("b["):  # A class's whole vector in one cell
            known[key(f"w{name[1:]}")] = list(range(j - len(exercise.columns), j))
    return {x.place: known.pop(key(x.name)) for x in columns if key(x.name) in known}
