"""The lines of a run's table, for the terminal, a handout, a page and a solution alike.

As in the book, line k has the row of update k and the state after it.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from rosenblatt.core.language import phrase, say
from rosenblatt.core.messages import sentences
from rosenblatt.core.numbers import number, shortened
from rosenblatt.teaching.exercise import Step
from rosenblatt.teaching.run import Run
from rosenblatt.teaching.visits import Visit, visits_of

KEPT = {"pocket": phrase("pocket"), "average": phrase("average")}
MAX_LISTED = 4
"""Of the rows in a cell, on a page or in a solution."""


class Line(NamedTuple):
    k: str
    step: Step
    rows: Sequence[int] = ()
    rival: object = None
    visit: Visit | None = None

    def named(self, most: int) -> str:
        return shortened(list(map(self.step.exercise.named, self.rows)), most)

    def misclassified(self, most: int) -> str:
        first = self.step.exercise.options.first
        return shortened([row + first for row in self.step.misclassified], most)


def last_line(run: Run) -> int:
    """Its number. The start is line 0, and each update, or each visit, has another."""
    return run.record.visits if run.record.options.visits else run.updates


def every_line(run: Run, every: int) -> list[int] | range:
    """The numbers of those lines, with the first and the last."""
    last = last_line(run)
    return range(last + 1) if every == 1 else [*range(0, last, every), last]


def first_lines(run: Run, most: int) -> list[int]:
    """The numbers of so many lines from the start, and of the last."""
    last = last_line(run)
    return [*range(min(last, most)), last]


def lines_of(run: Run, numbers: Sequence[int]) -> Iterator[Line]:
    """Those with these rising numbers, of which the first is 0."""
    record = run.record
    if record.options.visits:
        yield Line("0", next(record.steps([1])))
        for visit in visits_of(record, set(numbers)):
            yield Line(str(visit.after.k - 1), visit.after, [visit.row], visit.rival, visit)
        return
    steps = record.steps(k + 1 for k in numbers)
    yield Line("0", next(steps))
    for k, step in zip(numbers[1:], steps, strict=True):
        rival = record.log.rival_of(k - 1)
        rows = record.log.rows_of(k - 1, k).tolist()
        yield Line(str(k), step, rows, None if rival is None else record.classes[rival])


def kept_lines(run: Run) -> list[Line]:
    """That of the pocket or the average, if one is kept."""
    keep = run.record.options.keep
    return [Line(say(KEPT[keep]), run.record.kept)] if keep in KEPT else []


def leading_names(run: Run) -> list[str]:
    """Of the columns between k and the state."""
    setup = run.record.setup
    names = [say("rows used") if setup.batch else say("row")]
    if run.record.options.visits:
        names = [say("visit"), say("row"), *([say("lead")] if setup.joint else ["y", say("score")])]
    return [*names, say("rival")] if setup.joint and not setup.batch else names


def leading_cells(
    run: Run, line: Line, most: int, show: Callable[[Any], str] = number
) -> list[str]:
    setup, cells = run.record.setup, [line.named(most)]
    if visit := line.visit:
        y = [] if setup.joint else [str(setup.y[visit.row])]
        cells = [str(visit.number), *cells, *y, show(visit.score)]
    if line.rival is not None:
        cells.append(str(line.rival))
    return cells + [""] * (len(leading_names(run)) - len(cells))


def legend(run: Run) -> str:
    """How to read the table."""
    record, setup = run.record, run.record.setup
    texts = [say("Each line is the state after update k.")]
    if record.options.visits:
        texts = [say("Each line is a visit, with its score, and then the state after k updates.")]
    if setup.margin:
        texts.append(say("The loss adds up how far the rows fall short of the margin."))
    if record.repeats is not None:
        texts.append(say("The run ends as it stood at k = {k}.", k=record.repeats))
    return sentences(texts)
