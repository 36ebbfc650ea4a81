"""The columns beside the row and the state, such as a score or a loss.

Courses define these in many ways, so each is matched by its values to what a step could show.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from rosenblatt.core.language import phrase
from rosenblatt.core.numbers import number, shortened
from rosenblatt.separability.hyperplane import perceptron_loss
from rosenblatt.teaching.exercise import Step
from rosenblatt.teaching.homework.headings import STATE, Meaning
from rosenblatt.teaching.homework.layout import Layout, holds_flags, row_in
from rosenblatt.teaching.homework.marks import Fault
from rosenblatt.teaching.homework.replay import SHOWN, Move, slipped, to_compare
from rosenblatt.teaching.homework.tables import Column
from rosenblatt.teaching.homework.written import (
    COMPARISON,
    bare,
    flag_in,
    formula_in,
    is_blank,
    rows_in,
    slack,
)

MAX_SLIPS = 1000
MAX_APART = 12
"""A vector of up to so many numbers may have a column for each."""

Quantity = tuple[Meaning | None, Hashable]
Value = Sequence[Any] | frozenset[int] | set[int]
"""Some numbers, a set of rows, or in a plain set the numbers of which any one will do."""


class Working:
    """One column, and how well each quantity fits it so far."""

    def __init__(self, column: Column, layout: Layout) -> None:
        self.column, self.layout = column, layout
        of_mistakes = holds_flags(column) or _lists_a_batch(column, layout)
        self.meanings = frozenset[Meaning](["wrong"]) if of_mistakes else column.meanings
        has_one_gradient = layout.exercise.setup.batch and not layout.exercise.setup.joint
        self.meanings -= {"counter"} if has_one_gradient else {"counter", "gradient"}
        self.is_asked_for = bool(self.meanings & {"loss", "score", *STATE})
        """Whether its name promises a number for each update."""
        self.cells, self.blanks, self.hits = 0, 0, Counter[Quantity]()
        self.slips: dict[Quantity, dict[int, Fault]] = {}
        """The first few of each, by the number of their line."""

    def see(self, move: Move) -> None:
        cell = move.line.cells[self.column.place]
        if is_blank(cell):
            self.blanks += move.updates and self.is_asked_for
            return
        if not (has_numbers(cell) or holds_flags(self.column) or self.is_asked_for):
            return
        self.cells += 1
        is_a_step = move.row is not None or move.updates
        k = move.before.k if is_a_step else max(1, move.before.k - self.layout.after)
        for quantity, value in _quantities(move, self.meanings):
            if (slip := self._slip(cell, value)) is None:
                self.hits[quantity] += 1
            elif isinstance(value, frozenset) and rows_in(cell) is None:
                continue  # A list that cannot be read is neither right nor a slip.
            elif len(slips := self.slips.setdefault(quantity, {})) < MAX_SLIPS:
                slips[move.line.number] = slipped(k, self.column.title, *slip)

    def faults(self) -> dict[int, Fault] | None:
        """None if it cannot be told what the column holds."""
        may_guess = self.layout.is_complete  # Or it might be a part of the state, and wrong.
        is_named = bool(self.meanings if may_guess else self.meanings - STATE)
        if not self.cells:
            return {}
        if not (is_named or may_guess):
            return None
        best = max([*self.slips, *self.hits], key=self.hits.__getitem__, default=None)
        hits = self.hits[best] if best else 0
        if hits == self.cells:
            return {}
        mostly_fits = hits == self.cells - 1 or 2 * hits > self.cells
        if best and is_named and mostly_fits and best in self.slips:
            return self.slips[best]
        return None

    @property
    def tests_the_visit(self) -> bool:
        """Whether it says if a row is a mistake, or gives its score before any update."""
        best = max(self.hits, key=self.hits.__getitem__, default=None)
        before: list[Quantity] = [("score", k) for k in range(3)]
        return holds_flags(self.column) or any(
            self.hits[x] == self.hits[best] for x in before if best
        )

    def _slip(self, cell: str, value: Value) -> tuple[str, str] | None:
        """What was written and what is true, if they differ."""
        setup = self.layout.exercise.setup
        if isinstance(value, frozenset):
            if _is_cut_list(cell, sorted(value)):
                return None
            rows = rows_in(cell)
            if rows and len(rows) == 1 and row_in(cell, self.layout.exercise) is None:
                rows = None  # Its coordinates are not that row's.
            is_same = rows is not None and set(rows) == value
            return None if is_same else (cell, f"{{{shortened(sorted(value), SHOWN)}}}")
        if (flag := flag_in(cell)) is not None:
            return None if [flag] == list(value) else (cell, phrase("the opposite"))
        count = 1 if isinstance(value, set) else len(value)
        found = self.layout.numbers(cell, count)
        if count == setup.X.shape[1] + 1:
            found = found or formula_in(cell, count - 1)
        if found is None:
            return cell, shortened(list(value), SHOWN, number)
        if isinstance(value, set):
            return None if found[0].value in value else (cell, number(max(value)))
        for written, true in zip(found, value, strict=True):
            if not written.fits(true, setup):
                if count == 1:
                    return written.text, to_compare(true, written)
                return cell, f"({shortened(list(value), SHOWN, number)})"
        return None


def _is_cut_list(cell: str, rows: list[int]) -> bool:
    """Whether it has the first of these rows and their number, as a long list is printed."""
    first, dots, rest = bare(cell).replace("…", "...").partition("...")
    listed = rows_in(first.strip(", ")) if dots else None
    return bool(
        listed and list(listed) == rows[: len(listed)] and re.sub(r"\D", "", rest) == str(len(rows))
    )


def workings_of(layout: Layout) -> list[Working]:
    kept = (x for x in layout.others if _lists_a_batch(x, layout) or not is_counter(x, layout))
    return [Working(column, layout) for column in kept]


def _lists_a_batch(column: Column, layout: Layout) -> bool:
    is_plural = re.search(r"\b(rows|points|samples)\b", bare(column.name))
    return layout.exercise.setup.batch and bool(is_plural)


def is_counter(column: Column, layout: Layout) -> bool:
    """It numbers the lines or the passes, which is no part of the arithmetic."""
    if column.meanings == {"counter"}:  # But t may also stand for a target of -1.
        return not any(re.search(r"^-\d|\d\.\d*[1-9]", bare(cell)) for cell in column.cells)
    cells = [
        re.findall(r"-?[0-9]+", re.sub(COMPARISON, "", bare(cell))) for cell in column.cells[:100]
    ]
    if not any(cells) or any(len(found) > 1 or len("".join(found)) > 9 for found in cells):
        return False
    numbers = [int(found[0]) for found in cells if found]
    if "counter" in column.meanings:  # "update" may also head a column of 0 and 1.
        return numbers == sorted(set(numbers))
    rises = 0 <= numbers[0] <= 1 and all(0 <= b - a <= 1 for a, b in pairwise(numbers))
    could_be_state = column.place > 0 and (bool(layout.guessed) or not layout.is_complete)
    return rises and not (column.meanings or could_be_state)


def has_numbers(text: str) -> bool:
    """Other than a comparison with 0, or a row, a label or a 0 that a sentence mentions."""
    text = re.sub(COMPARISON, "", bare(text))
    if re.search(r"[^\W\dx_]{2}", text) and not re.search(r"sign|=|[(\[]\s*-?\d", text):
        text = re.sub(r"x_?\d+|(?<![\d.x])(?:[-+]1|0)(?![.,]?\d)", "", text)
    return bool(re.search(r"\d", text))


def _quantities(move: Move, wanted: frozenset[Meaning]) -> Iterator[tuple[Quantity, Value]]:
    """Those of these meanings, or with none, all that we know of."""
    for meaning in wanted or (*_NAMED, None):
        for k, value in enumerate(_values(move, meaning)):
            yield (meaning, k), value
            is_vector = isinstance(value, list) and 1 < len(value) <= MAX_APART
            if is_vector and meaning != "plane":
                yield from (((meaning, (k, j)), [x]) for j, x in enumerate(value))


_NAMED: tuple[Meaning, ...] = (
    "score", "loss", "wrong", "label", "row", "weights", "bias", "alpha", "plane"
)  # fmt: skip


def _values(move: Move, meaning: Meaning | None) -> list[Value]:
    """A line with no row has only the first few."""
    exercise, setup = move.before.exercise, move.before.exercise.setup
    steps, row = (move.before, move.after), move.row
    if move.result is move.line:  # Where the values cannot tell, the line's own state is meant.
        steps = move.after, move.before
    if meaning == "weights":
        states = [step.numbers for step in steps]
        return [x for *w, b in states for x in (w, [*w, b], [b, *w])]
    if meaning == "plane":
        return [step.numbers for step in steps]
    if meaning == "gradient":
        return [x for step in steps for x in _gradients(step)]
    if meaning == "bias":
        return [step.numbers[-1:] for step in steps]
    if meaning == "alpha":
        return [step.alpha.tolist() for step in steps]
    if meaning == "wrong":
        lists = [x for step in steps for x in (step.wrong, step.due)]
        rows: list[Value] = [frozenset(map(exercise.named, x)) for x in lists]
        is_due = row in move.before.due if setup.batch else move.updates
        answers = [is_due, row in move.before.wrong] if setup.margin else [is_due]
        flags = [[int(x)] for answer in answers for x in (answer, not answer)]
        return [*rows, *([len(x)] for x in lists), *flags]
    if meaning == "row" and setup.batch and row is None:
        return [frozenset(map(exercise.named, step.due)) for step in steps]
    losses: list[Value] = [[step.loss] for step in steps]
    if setup.margin and meaning == "loss":
        losses += [[perceptron_loss(setup.margins(setup.scores(x.state)))] for x in steps]
    of_all: list[Value] = []
    if meaning is None and len(setup.y) <= MAX_APART and not setup.joint:
        scores = [setup.scores(step.state) for step in steps]
        of_all = [x.tolist() for x in (*scores, *map(setup.margins, scores))]
    if meaning is None and setup.batch and not setup.joint:
        of_all += _values(move, "gradient")
    if row is not None and setup.joint and meaning == "score":
        return [[setup.margins(setup.scores(move.before.state)).item(row)]]
    if row is None or setup.joint:
        return losses if meaning == "loss" else of_all

    x, y = setup.X[row].tolist(), int(setup.y[row])
    before, after = (
        setup.scores(x.state, setup.X[[row]]).item() for x in (move.before, move.after)
    )
    if meaning == "loss":
        return [*losses, [-y * before], [max(0, setup.margin - y * before)]]
    if meaning == "score":
        return [[y * before], [before], [-y * before], [y * after], [after]]
    if meaning == "label":
        return [[y], [int(y > 0)]]
    if meaning == "row":
        return [frozenset([exercise.named(row)]), x]
    if meaning is not None:
        return []
    signs = {-1, 0, 1} if abs(before) <= slack(0, setup) else {int(np.sign(before))}
    change = [b - a for a, b in zip(move.before.numbers, move.after.numbers, strict=True)]
    slope = [-a / setup.rate for a in change]
    vectors = [v for *w, b in ([*x, 1], change, slope) for v in (w, [*w, b], [b, *w])]
    errors: list[Value] = [{y - sign for sign in signs}, [y * move.updates]]
    return [
        *of_all,
        signs,
        {int(s > 0) for s in signs},
        *errors,
        [setup.rate],
        [before - move.before.bias],
        *vectors,
    ]


def _gradients(step: Step) -> list[Value]:
    """Of the whole loss, and the step against it, in each way that they are written."""
    setup = step.exercise.setup
    total = [*(setup.y[step.due] @ setup.X[step.due]).tolist(), int(setup.y[step.due].sum())]
    scaled = ([factor * x for x in total] for factor in (-1, 1, setup.rate))
    return [v for *w, b in scaled for v in (w, [*w, b], [b, *w], [b])]
