"""Make a student's updates by the rule, and find the first step at which the two part."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from rosenblatt.api.teaching.answers import Line, Written
from rosenblatt.api.teaching.tracing import solved
from rosenblatt.core.arrays import Array
from rosenblatt.core.host.progress import progress
from rosenblatt.core.language import phrase
from rosenblatt.core.numbers import Number
from rosenblatt.core.numerals import number, shortened
from rosenblatt.learning.textbook.orders import Walk
from rosenblatt.learning.textbook.setup import Setup, Updates
from rosenblatt.results.teaching.marks import Fault
from rosenblatt.results.teaching.record import Exercise, Step

MAX_EXACT_PRODUCTS = 2_000_000
SHOWN = 10


@dataclass(frozen=True)
class Marker:
    exercise: Exercise
    ordered: bool
    """Whether the mistakes must be taken in the exercise's order."""

    def fault_in(self, lines: Sequence[Line]) -> Fault | None:
        """None if the steps are right by any fair reading, or else the fault of the kindest."""
        faults = []
        for reading in self._readings(lines):
            if (fault := reading.fault()) is None:
                return None
            faults.append((fault.step - reading.doubtful, fault))
        return max(faults, key=lambda pair: pair[0])[1]

    def _readings(self, lines: Sequence[Line]) -> Iterator["_Replay"]:
        """By hand, 0.1 is exact, and each step may go on from the rounded numbers of the last."""
        book = len(lines) > 1 and lines[0].row is None
        layouts = [True] if book else [False, True]
        for after in layouts:
            replay = _Replay(self, self.exercise, lines, after, doubtful=after and not book)
            yield replay
            setup = self.exercise.setup
            if setup.whole and not setup.kernel:
                continue
            cost = len(lines) * len(setup.y) * (len(setup.y) if setup.dual else setup.start.size)
            if cost <= MAX_EXACT_PRODUCTS and self._by_hand is not self.exercise:
                yield (replay := replace(replay, exercise=self._by_hand))
            yield replace(replay, carried=True)

    @cached_property
    def _by_hand(self) -> Exercise:
        """With each number as the decimal that it prints as."""
        exercise, setup = self.exercise, self.exercise.setup
        if setup.exact or (setup.kernel and setup.kernel.name == "rbf"):
            return exercise

        def typed(x: Number) -> Fraction:
            return Fraction(str(x) if isinstance(x, float) else x)

        options, columns = exercise.options, range(setup.X.shape[1])
        rows = [[typed(x.get(j, 0)) for j in columns] for x in exercise.matrix.all_exact_rows()]
        exact = replace(
            setup,
            X=np.array(rows),
            start=np.array([*map(typed, options.start)]).reshape(setup.start.shape),
            rate=typed(options.rate),
            kernel=setup.kernel and replace(setup.kernel, gamma=typed(options.gamma)),
        )
        return replace(exercise, setup=exact)

    @cached_property
    def own_rows(self) -> list[int]:
        """Those of `trace`, which may end at a limit."""
        return list(solved(self.exercise).rows.tolist())


@dataclass(frozen=True)
class _Replay:
    marker: Marker
    exercise: Exercise
    lines: Sequence[Line]
    after: bool
    """Whether a line holds the state after its update, as in the book, and not before it."""
    doubtful: bool
    carried: bool = False

    @np.errstate(all="ignore")
    def fault(self) -> Fault | None:
        exercise, setup = self.exercise, self.exercise.setup
        counts, walk = np.zeros(len(setup.y), int), Walk(exercise.options, len(setup.y))
        step, rows, seen = exercise.step(setup.first_state, counts, 1), [], set()
        with progress("Marking", "steps", len(self.lines)) as advance:
            for line in self.lines:
                k = step.k - (self.after and line.row is None and step.k > 1)
                for part in ("row", "state") if self.after else ("state", "row"):
                    if part == "state":
                        if fault := _slip(line, step, k):
                            return fault
                        if self.carried:
                            step = exercise.step(_as_written(line, step), counts, step.k)
                    elif line.row is not None:
                        row = line.row - exercise.options.first
                        if fault := self._illegal(row, step, walk):
                            return fault
                        if isinstance(update := _update(line, row, step), Fault):
                            return update
                        seen.add(_position(step))
                        rows.append(row)
                        counts[row] += 1
                        step = exercise.step(setup.after(step.state, update), counts, step.k + 1)
                advance(1)
        if not step.misclassified or _position(step) in seen:
            return None
        if len(rows) == exercise.options.max_updates or rows == self.marker.own_rows:
            return None
        text = phrase("the run stopped with rows still wrong: {rows}")
        return Fault(step.k, "stopped_early", text, {"rows": _named(step.misclassified, exercise)})

    def _illegal(self, row: int, step: Step, walk: Walk) -> Fault | None:
        exercise, setup = self.exercise, self.exercise.setup
        words: dict[str, object] = {"row": exercise.named(row)}
        if not 0 <= row < len(setup.y):
            text = phrase("there is no row {row}, since the rows run from {first} to {last}")
            ends = {"first": exercise.named(0), "last": exercise.named(len(setup.y) - 1)}
            return Fault(step.k, "no_such_row", text, words | ends)
        if row not in step.misclassified:
            text = phrase("row {row} was not a mistake, since y·score = {margin}")
            if setup.joint:
                text = phrase("row {row} was not a mistake, since its class leads by {margin}")
            margin = setup.margins(setup.scores(step.state))[row]
            return Fault(step.k, "not_a_mistake", text, words | {"margin": number(margin)})
        if self.marker.ordered and (due := walk.to(set(step.misclassified))[-1]) != row:
            text = phrase("row {row} was a mistake, but this order comes to row {due} first")
            return Fault(step.k, "out_of_order", text, words | {"due": exercise.named(due)})
        if step.k - 1 == exercise.options.max_updates:
            text = phrase("the run went on past its limit of updates, {n}")
            return Fault(step.k, "past_the_limit", text, {"n": step.k - 1})
        return None


def _update(line: Line, row: int, step: Step) -> Updates | Fault:
    """Where no tie rule chooses among the best rivals, the student may."""
    setup, classes = step.exercise.setup, step.exercise.classes
    update = setup.update_on(step.state, row)
    if line.rival is None or line.rival == (best := update.rivals[0]):
        return update
    scores = setup.scores(step.state, setup.X[[row]])[0]
    if not setup.tie and line.rival != setup.y[row] and scores[line.rival] == scores[best]:
        return replace(update, rivals=np.array([line.rival]))
    return _slipped(step.k, "rival", str(classes[line.rival]), str(classes[best]))


def _slip(line: Line, step: Step, k: int) -> Fault | None:
    exercise, numbers = step.exercise, step.numbers
    claims = [(exercise.headings[j], x, numbers[j]) for j, x in line.numbers.items()]
    alphas = zip(line.alpha or (), step.alpha.tolist(), strict=False)
    claims += [(f"α[{exercise.named(i)}]", *pair) for i, pair in enumerate(alphas)]
    claims += [("loss", line.loss, step.loss)] if line.loss else []
    slack = _slack(step)
    for name, written, true in claims:
        if not written.fits(true, slack(true)):
            return _slipped(k, name, written.text, _to_compare(true, written))
    if line.misclassified not in (None, {*map(exercise.named, step.misclassified)}):
        typed = shortened(sorted(line.misclassified or ()), SHOWN)
        wrong = _named(step.misclassified, exercise)
        return _slipped(k, "misclassified", f"{{{typed}}}", f"{{{wrong}}}")
    return None


def _slack(step: Step) -> Callable[[Number], Fraction]:
    """For the last digits of a calculator or a spreadsheet, which whole numbers do not have."""
    setup = step.exercise.setup
    if setup.whole and not setup.kernel:
        return lambda true: abs(Fraction(true)) / 10**13 * (abs(Fraction(true)) >= 10**15)
    scale = Fraction(setup.rate * abs(setup.X).max())
    return lambda true: (abs(Fraction(true)) + scale) / 10**12


def _to_compare(true: float | Fraction, written: Written) -> str:
    return number(true, min(17, max(6, len(written.text))))


def _slipped(k: int, name: str, written: str, true: str) -> Fault:
    text = phrase("the arithmetic slipped: {name} should be {true}, not {written}")
    return Fault(k, "arithmetic", text, {"name": name, "true": true, "written": written})


def _as_written(line: Line, step: Step) -> Array:
    setup, state = step.exercise.setup, step.state.copy()
    for j, written in line.numbers.items():
        if not setup.dual:
            state.flat[j] = written.value
        elif j == len(step.numbers) - 1:
            state[-1] = written.value
    if setup.dual and line.alpha:
        state[:-1] = [x.value * y for x, y in zip(line.alpha, setup.y.tolist(), strict=True)]
    return state


def _position(step: Step) -> object:
    """States with the same scores on every row go on in the same way."""
    setup: Setup = step.exercise.setup
    same = step.state if not setup.dual else setup.scores(step.state)
    return tuple(same.ravel().tolist())


def _named(rows: list[int], exercise: Exercise) -> str:
    return shortened([*map(exercise.named, rows)], SHOWN)
