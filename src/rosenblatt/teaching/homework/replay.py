"""Make a student's updates by the rule, and note each step at which the two part.

After a slip the replay goes on from the student's own numbers, so that it costs once.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import zip_longest
from typing import Literal

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.language import phrase
from rosenblatt.core.numbers import nearest_float, number, shortened
from rosenblatt.teaching.exercise import Step
from rosenblatt.teaching.homework.causes import cause_of_choice
from rosenblatt.teaching.homework.layout import Layout, Line, figures
from rosenblatt.teaching.homework.marks import Fault
from rosenblatt.teaching.homework.written import Written, slack
from rosenblatt.teaching.orders import Walk
from rosenblatt.teaching.stepper import Stepper, Update

SHOWN = 10
Rounding = Literal["none", "carried", "at ties"]
"""Each step may go on from the rounded numbers of the last, or a tie may fall to either side."""


@dataclass(frozen=True)
class Move:
    """What one line of the answer does."""

    line: Line
    before: Step
    after: Step
    """By the rule."""
    row: int | None = None
    updates: bool = False
    fault: Fault | None = None
    result: Line | None = None
    """The line that states where an update leads."""


class Replay:
    def __init__(
        self, layout: Layout, stepper: Stepper, ordered: bool, rounding: Rounding = "none"
    ) -> None:
        """With `ordered`, the mistakes must be taken in the exercise's order."""
        self.layout, self.stepper, self.rounding = layout, stepper, rounding
        self.exercise, self.setup = layout.exercise, layout.exercise.setup
        self.ordered = ordered and not self.setup.batch  # A batch leaves no choice.
        self.counts = np.zeros(len(self.setup.y), int)
        self.start = self.step = self.exercise.step(self.setup.first_state, self.counts, 1)
        self.unslipped: Step | None = None
        """Straight after a slip, the true state. The student may only have miscopied it."""
        self.walk = Walk(self.exercise.options, len(self.setup.y))
        self.rows, self.seen = list[int](), set[object]()
        self.visited: list[int] = []
        self.passes, self.in_this_pass = 1, set[int]()
        """The fewest that the updates could have taken, in any order."""
        self.faults: dict[int, Fault] = {}
        """By the number of their line."""
        self.hits, self.misses = Counter[int](), Counter[int]()
        """The numbers that fit in each column of the state, and those that do not."""
        self.first_slip: Move | None = None
        self.tried = 0
        """The updates, and the lines that were meant as one."""
        self.blanks = 0
        self.last_update: Line | None = None
        self.pocket = [self.step]

    def moves(self, lines: Sequence[Line]) -> Iterator[Move]:
        results = lines if self.layout.after else lines[1:]
        if lines and not self.layout.after:
            start, fault = replace(lines[0], number=-1), self._slip(lines[0], self.step, 1)
            self._take(Move(start, self.step, self.step, fault=fault), start)
        for line, result in zip_longest(lines, results):
            with np.errstate(all="ignore"):
                move = self._move(self.step, line, result)
                if move.fault and self.unslipped:
                    other = self._move(self.unslipped, line, result)
                    move = move if other.fault else other
                if move.updates:
                    move = self._counted(move)
                self._take(move, result)
            if move.row is not None and not move.updates and self._is_left_open(result):
                self.blanks += len(self.layout.slots)
            if move.row is not None:
                self.visited.append(move.row)
            self.tried += line.row is not None and bool(move.updates or move.fault)
            yield move

    def _is_left_open(self, result: Line | None) -> bool:
        """Whether nothing says if a row that is right was only visited, or was to be updated."""
        if result is None or self.layout.has_a_test:
            return False
        return not any(result.cells[j] for j in self.layout.slots)

    def _move(self, step: Step, line: Line, result: Line | None) -> Move:
        """`result` is the line that has the state to which this one leads."""
        exercise, after = self.exercise, self.layout.after
        if line.row is None:
            k = max(1, step.k - after)
            return Move(line, step, step, fault=self._slip(result, step, k))
        if (row := exercise.numbered(line.row)) < 0:
            return Move(line, step, step, fault=self._no_such_row(line.row, step.k))
        if self.setup.batch:
            return self._batch_move(step, line, result, row)
        is_stated = bool(result and result.numbers)
        stays = self._slip(result, step, 0) is None
        update = self.stepper.update(step.state, row, line.rival)
        if row in self._ties(step):
            forced = Update(step.state + self.stepper.change(row), [row])
            update = None if stays and is_stated else forced
        if update is None:
            is_visit = stays and self.layout.shows_visits
            return Move(
                line, step, step, row, fault=None if is_visit else self._was_right(step, row)
            )

        later = self._after(step, update)
        fault = self._slip(result, later, later.k - after)
        if line.rival is not None and update.rival is not None and line.rival != update.rival:
            written, best = exercise.classes[line.rival], exercise.classes[update.rival]
            fault = slipped(step.k, "rival", str(written), str(best))
        elif fault and stays and self.layout.is_complete:
            text = phrase("row {row} was a mistake, since y·score = {margin}, and needs an update")
            if row not in step.wrong:
                text = phrase("row {row} was within the margin, at {margin}, and needs an update")
            values = {"row": line.row, "margin": number(self._margins(step)[row])}
            fault = Fault(step.k, "missed_update", text, values, cause_of_choice(step, [row]))
        return Move(line, step, later, row, True, fault, result)

    def _batch_move(self, step: Step, line: Line, result: Line | None, row: int) -> Move:
        """A batch updates at the visit to the last row. A line for a whole pass names that one."""
        visited = row if self.layout.row else None
        is_last = row == len(self.setup.y) - 1
        if not (update := self.stepper.whole_update(step.state) if is_last else None):
            return Move(line, step, step, visited, fault=self._slip(result, step, step.k))
        later = self._after(step, update)
        fault = self._slip(result, later, later.k - self.layout.after)
        return Move(line, step, later, visited, True, fault, result)

    def _after(self, step: Step, update: Update) -> Step:
        counts = self.counts.copy()
        counts[update.rows] += 1
        return self.exercise.step(update.state, counts, step.k + 1)

    def _counted(self, move: Move) -> Move:
        """Note an update, and see that it keeps to the order and to the limits."""
        step, options = move.before, self.exercise.options
        row = len(self.setup.y) - 1 if move.row is None else move.row
        fault = None
        if self.ordered and (due := self.walk.to({*self.wrong(step), row})[-1]) != row:
            self.walk.to({row})
            text = phrase("row {row} was a mistake, but this order comes to row {due} first")
            values = {"row": move.line.row, "due": self.exercise.named(due)}
            fault = Fault(step.k, "out_of_order", text, values, cause_of_choice(step, [due]))
        if row in self.in_this_pass:
            self.passes, self.in_this_pass = self.passes + 1, set()
        if options.max_updates and len(self.rows) >= options.max_updates:
            text = phrase("the run went on past its limit of updates, {n}")
            fault = Fault(step.k, "past_the_limit", text, {"n": options.max_updates})
        elif self._is_past_the_passes():
            text = phrase("the run went on past its limit of passes, {n}")
            fault = Fault(step.k, "past_the_limit", text, {"n": options.max_passes})
        self.in_this_pass.add(row)
        self.seen.add(_position(step))
        self.rows.append(row)
        self.last_update = move.line
        self.counts[step.due if self.setup.batch else row] += 1
        return replace(move, fault=fault or move.fault)

    def _take(self, move: Move, result: Line | None) -> None:
        """Go on from the state that the student has written."""
        self.step = move.after
        if move.fault:
            if move.updates and move.fault.kind == "arithmetic" and not self.faults:
                self.first_slip = move
            self.faults[move.line.number] = move.fault
        if result and (move.updates or result.numbers):
            is_a_visit = move.row is not None and not move.updates
            self.blanks += 0 if is_a_visit else result.blanks
            true = figures(move.after)
            for slot, (column, written) in result.numbers.items():
                fits = written.fits(true[slot], self.setup)
                (self.hits if fits else self.misses)[column.place] += 1
            if move.fault or self.rounding == "carried":
                self.step = self.exercise.step(
                    _as_written(result, move.after), self.counts, move.after.k
                )
        self.unslipped = move.after if move.fault else None
        if self.exercise.options.keep == "pocket" and move.updates:
            self.pocket = _fewest_wrong([*self.pocket, self.step])

    def early_stop(self) -> Fault | None:
        """A run may end with every row right, in an earlier state, or at a limit."""
        for step in filter(None, [self.step, self.unslipped]):
            if not self.wrong(step) or _position(step) in self.seen:
                return None
        wrong, options = self.wrong(self.step), self.exercise.options
        if self.ordered:
            self.walk.to(set(wrong))
        if len(self.rows) >= (options.max_updates or np.inf) or self._is_past_the_passes():
            return None
        text = phrase("the run stopped while these rows were wrong: {rows}")
        if self.setup.margin:
            text = phrase("the run stopped while these rows were short of the margin: {rows}")
        rows = shortened([f"x{self.exercise.named(i)}" for i in wrong], SHOWN)
        cause = cause_of_choice(self.step, wrong) if self.rows else None
        return Fault(self.step.k, "stopped_early", text, {"rows": rows}, cause)

    def wrong(self, step: Step) -> list[int]:
        ties = self._ties(step)
        return [row for row in step.due if row not in ties]

    def _ties(self, step: Step) -> set[int]:
        """The rows that rounding may put on either side."""
        if self.rounding != "at ties" or not step.state.any():
            return set()
        size = self.setup.largest * abs(step.state).sum()
        is_near = abs(self._margins(step) - self.setup.margin) <= float(slack(size, self.setup))
        return set(np.flatnonzero(is_near).tolist())

    def _is_past_the_passes(self) -> bool:
        limit = self.exercise.options.max_passes
        return limit is not None and (self.walk.passes if self.ordered else self.passes) > limit

    def _margins(self, step: Step) -> Array:
        return self.setup.margins(self.setup.scores(step.state))

    def _no_such_row(self, name: int, k: int) -> Fault:
        first, last = self.exercise.named(0), self.exercise.named(len(self.setup.y) - 1)
        text = phrase("there is no row {row}, since the rows run from {first} to {last}")
        if first < name < last:
            text = phrase("row {row} was left out of the data")
        return Fault(k, "no_such_row", text, {"row": name, "first": first, "last": last})

    def _was_right(self, step: Step, row: int) -> Fault:
        text = phrase("row {row} was not a mistake, since y·score = {margin}")
        if self.setup.joint:
            text = phrase("row {row} was not a mistake, since its class leads by {margin}")
        if self.setup.margin:
            text = phrase("row {row} needed no update, since it is right by {margin}")
        values = {"row": self.exercise.named(row), "margin": number(self._margins(step)[row])}
        return Fault(step.k, "not_a_mistake", text, values, cause_of_choice(step, [row]))

    def _slip(self, line: Line | None, step: Step, k: int) -> Fault | None:
        return slip_in(line, step, k, self.layout) if line else None


def slip_in(line: Line, step: Step, k: int, layout: Layout) -> Fault | None:
    """The first number of the line that is not this state's."""
    true = figures(step)
    for slot, (column, written) in line.numbers.items():
        if not written.fits(true[slot], step.exercise.setup):
            is_one_of_several = len(layout.slots[column.place]) > 1
            name = _name_of(slot, step) if is_one_of_several or not column.name else column.title
            return slipped(k, name, written.text, to_compare(true[slot], written))
    return None


def slipped(k: int, name: str, written: str, true: str) -> Fault:
    text = phrase("the arithmetic slipped: {name} should be {true}, not {written}")
    return Fault(k, "arithmetic", text, {"name": name, "true": true, "written": written})


def to_compare(true: float | Fraction, written: Written) -> str:
    return number(true, min(17, max(6, len(written.text))))


def _name_of(slot: int, step: Step) -> str:
    names = step.exercise.headings
    return names[slot] if slot < len(names) else f"α[{step.exercise.named(slot - len(names))}]"


def _fewest_wrong(steps: list[Step]) -> list[Step]:
    """Courses differ on which of these is the pocket, so any will do."""
    fewest = min(len(step.wrong) for step in steps)
    return [step for step in steps if len(step.wrong) == fewest]


def _as_written(line: Line, step: Step) -> Array:
    setup, state = step.exercise.setup, step.state.copy()
    end = len(step.numbers)
    for j, (_, written) in line.numbers.items():
        value = written.value if setup.exact else nearest_float(written.value)
        if not setup.dual and j < end:
            state.flat[j] = value
        elif setup.dual and j == end - 1:
            state[-1] = value
        elif setup.dual and j >= end:
            state[j - end] = value * int(setup.y[j - end])
    return state


def _position(step: Step) -> object:
    """States with the same scores on every row go on in the same way."""
    setup = step.exercise.setup
    same = step.state if not setup.dual else setup.scores(step.state)
    return tuple(same.ravel().tolist())
