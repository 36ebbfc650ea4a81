"""Mark one answer, with no guess at its layout.

A right answer is so constrained that a wrong reading will not fit it. So each reading is replayed,
and the one that explains the most numbers is marked.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from numbers import Number
from typing import NamedTuple

import numpy as np

from rosenblatt.core.arrays import is_table
from rosenblatt.core.errors import ArgumentError, DataError
from rosenblatt.core.files import is_path
from rosenblatt.core.language import phrase
from rosenblatt.core.messages import quoted
from rosenblatt.core.warnings import keeps_warnings
from rosenblatt.io.grid import Grid, read_grid
from rosenblatt.io.options import Reading
from rosenblatt.separability.hyperplane import Hyperplane
from rosenblatt.teaching.exercise import Exercise
from rosenblatt.teaching.homework.findings import Findings, Question
from rosenblatt.teaching.homework.layout import Layout, UnsettledError
from rosenblatt.teaching.homework.layouts import layouts_of
from rosenblatt.teaching.homework.marks import Fault, Mark
from rosenblatt.teaching.homework.replay import Replay, Rounding
from rosenblatt.teaching.homework.tables import Table, tables_in
from rosenblatt.teaching.setup import Setup
from rosenblatt.teaching.stepper import Stepper

MAX_LINES = 1_000_000
MAX_EXACT_PRODUCTS = 2_000_000
MAX_LAYOUTS, HEAD = 800, 24
"""So many layouts of a table are compared, on so many lines."""


class Merit(NamedTuple):
    """Of a reading. A known name outweighs any fit."""

    is_named: bool
    fit: float
    faults: int
    """As a negative number, so that more is better throughout."""


@dataclass(frozen=True)
class Marker:
    question: Question
    encoding: str | None = None
    _steppers: dict[tuple[bool, bool], Stepper] = field(default_factory=dict)

    @keeps_warnings
    def mark(self, steps: object) -> Mark:
        is_a_list = _is_list_of_rows(steps)
        tables = [_of_rows(steps)] if is_a_list else tables_in(self._grid(steps))
        layouts = (islice(layouts_of(table, self.exercise), MAX_LAYOUTS) for table in tables)
        best, most, found = None, Merit(False, -np.inf, 0), None
        for layout in chain.from_iterable(layouts):
            if (merit := self._merit(layout, most)) > most or best is None:
                best, most, found = layout, merit, None
                if not merit.faults and layout.is_complete and (found := self._marked(layout)):
                    break
        if best is None:
            return self.unsettled(Fault(0, "unreadable", phrase("no table of steps was found")))
        return self._marked(best, may_be_empty=is_a_list) if found is None else found

    def unsettled(self, fault: Fault) -> Mark:
        return Mark(0.0, 0, [], 0, fault, self.exercise.options.lang)

    @property
    def exercise(self) -> Exercise:
        return self.question.exercise

    @cached_property
    def _may_round(self) -> bool:
        return _ties_may_round(self.exercise.setup)

    def _grid(self, steps: object) -> Grid:
        if is_path(steps) and not os.path.exists(steps) and steps != "-":
            raise DataError(f"there is no file of steps {quoted(steps, 200)}")
        may_be_steps = is_path(steps) or is_table(steps) or hasattr(steps, "__iter__")
        if isinstance(steps, Hyperplane) or not may_be_steps:
            raise ArgumentError(
                "mark checks steps, given as a file, a table or a list of rows, "
                f"and not a {type(steps).__name__}; for those of a run, give run.to_frame()"
            )
        return read_grid(steps, Reading(encoding=self.encoding), MAX_LINES + 100)

    def _replay(self, layout: Layout, rounding: Rounding = "none") -> Replay:
        setup = layout.exercise.setup
        if (kind := (setup.exact, setup.dual)) not in self._steppers:
            self._steppers[kind] = layout.exercise.stepper()
        return Replay(layout, self._steppers[kind], self.question.ordered, rounding)

    def _merit(self, layout: Layout, rival: Merit) -> Merit:
        """A column that is only guessed must earn its place. Gives up once the rival must win."""
        replay = self._replay(layout, "at ties" if self._may_round else "none")
        is_named, updates = _is_named(layout), 0
        try:
            lines = [line for line in layout.lines(HEAD)[0] if not line.kept]
        except UnsettledError:
            return Merit(is_named, -np.inf, -1)

        def earned() -> int:
            misses = sum(replay.misses[column.place] for column in layout.guessed)
            return replay.hits.total() + updates - misses

        for done, move in enumerate(replay.moves(lines), 1):
            updates += move.updates
            if (is_named, earned() + (len(lines) - done) * (1 + len(layout.covered))) < rival[:2]:
                return Merit(is_named, -np.inf, -1)
        merit = earned()
        if replay.faults and layout.exercise.options.first != self.exercise.options.first:
            merit = merit // 2 if layout.slots else -1  # Another numbering could hide the slip.
        return Merit(is_named, merit, -len(replay.faults))

    def _marked(self, layout: Layout, may_be_empty: bool = False) -> Mark:
        try:
            lines, remarks = layout.lines()
        except UnsettledError as error:
            return self.unsettled(error.fault)
        has_steps = any(line.row is not None for line in lines)
        if not (has_steps or may_be_empty) and self.question.key.updates:
            return self.unsettled(Fault(0, "blank", phrase("no step is filled in")))
        tried = []
        for exercise, rounding in _arithmetics(layout.exercise, len(lines)):
            replay = self._replay(replace(layout, exercise=exercise), rounding)
            if (found := Findings(self.question, replay, lines, remarks)).is_right:
                return found.mark()
            if rounding != "at ties" or not found.faults:
                tried.append(found)
        return max(tried, key=_how_far).mark()


def _how_far(found: Findings) -> tuple[float, int, int]:
    first = found.faults[0].step if found.faults else np.inf
    return first, -len(found.faults), -len(found.doubts)


def _arithmetics(exercise: Exercise, lines: int) -> Iterator[tuple[Exercise, Rounding]]:
    """By hand, 0.1 is exact, and a step may go on from rounded numbers. A program rounds anew."""
    setup = exercise.setup
    yield exercise, "none"
    if setup.whole and not setup.kernel:
        return
    cost = lines * len(setup.y) * (len(setup.y) if setup.dual else setup.start.size)
    on_paper = exercise.on_paper if cost <= MAX_EXACT_PRODUCTS else exercise
    if on_paper is not exercise:
        yield on_paper, "none"
    yield on_paper, "carried"
    if _ties_may_round(setup):
        yield exercise, "at ties"


def _ties_may_round(setup: Setup) -> bool:
    """On numbers such as 0.5, floats make no error."""
    numbers = np.array([*setup.X.ravel(), *setup.start.ravel(), setup.rate, setup.margin])
    return not (setup.joint or setup.batch) and bool(np.any(numbers * 256 % 1))


def _is_named(layout: Layout) -> bool:
    is_row_named = layout.row is not None and "row" in layout.row.meanings
    return is_row_named or len(layout.guessed) < len(layout.slots)


def _is_list_of_rows(steps: object) -> bool:
    if isinstance(steps, np.ndarray):
        return steps.ndim == 1 and steps.dtype.names is None and steps.dtype.kind in "iuf"
    return isinstance(steps, list | tuple | range) and all(isinstance(x, Number) for x in steps)


def _of_rows(steps: object) -> Table:
    assert isinstance(steps, Sequence | np.ndarray)
    if len(steps) > MAX_LINES:
        raise DataError(f"there are over {MAX_LINES:,} steps, which is the limit")
    return Table(["row"], [(i, [str(row)]) for i, row in enumerate(steps)], unit="row")
