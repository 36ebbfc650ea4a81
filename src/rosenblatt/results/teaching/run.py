"""A textbook run. It holds the log of updates, and rebuilds any step from it."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.files import Json, PathLike
from rosenblatt.core.host.outputs import require_unread, write_text
from rosenblatt.core.labels import Label
from rosenblatt.core.matrix import MAX_DENSE_CELLS, Matrix
from rosenblatt.core.messages import counted
from rosenblatt.core.numerals import exactly, json_labels, json_number
from rosenblatt.core.options import require_choice, require_whole
from rosenblatt.core.sample import Origin
from rosenblatt.learning.textbook.options import Options
from rosenblatt.learning.textbook.setup import RunStop, Setup, Updates
from rosenblatt.results.findings import QuickVerdict
from rosenblatt.results.hyperplane import Hyperplane, perceptron_loss
from rosenblatt.results.reporting import report

if TYPE_CHECKING:
    from matplotlib.axes import Axes


MAX_JSON_NUMBERS = 2**24


@dataclass(frozen=True, eq=False)
class Step:
    """The state before update k, and the row that the update used."""

    k: int
    weights: Array
    bias: float | Fraction
    loss: float | Fraction
    misclassified: list[int]
    row: int | None
    alpha: Array

    def to_dict(self) -> Json:
        return {"k": self.k, "row": self.row, **_state(self)}

    def __str__(self) -> str:
        when = "At the end" if self.row is None else f"Before update {self.k:,}, on row {self.row}"
        wrong = counted(len(self.misclassified), "row")
        return f"{when}: {Hyperplane(self.weights, self.bias)}, with {wrong} wrong."


@dataclass(frozen=True, eq=False)
class Record:
    """All that a run's steps, tables and pictures are rebuilt from."""

    setup: Setup
    updates: Updates
    last: Step
    matrix: Matrix
    classes: tuple[Label, Label]
    origin: Origin
    find_verdict: Callable[[], QuickVerdict]
    options: Options

    @cached_property
    def verdict(self) -> QuickVerdict:
        return self.find_verdict()

    def require_few_steps(self, every: int, each: float, most: int, what: str) -> None:
        """Refuse an output of `each` numbers for a step, before any of it is made."""
        require_whole("every", every, 1)
        updates = len(self.updates.rows)
        if (total := updates // every * each) > most:
            enough = 10 ** math.ceil(math.log10(updates * each / most))
            raise DataError(
                f"{updates // every:,} steps would put about {total:,.0f} numbers in {what}, where "
                f"the limit is {most:,}; take fewer with every={enough} (--every {enough})"
            )

    def steps(self, numbers: Iterable[int]) -> Iterator[Step]:
        """The steps with these rising numbers. The one after the last update is the final state."""
        state, counts, done = self.setup.first_state, np.zeros(len(self.setup.y), int), 0
        for k in numbers:
            some, done = self.updates[done : k - 1], k - 1
            state = self.setup.after(state, some)
            counts += np.bincount(some.rows, minlength=len(counts))
            row = int(self.updates.rows[done]) if k < self.last.k else None
            yield describe(self.setup, state, counts, int(k), row)


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """What `trace` returns."""

    stop_reason: RunStop
    mistakes: Array
    """The number of updates in each pass."""
    record: Record

    @property
    def rows(self) -> Array:
        """The row of each update."""
        return self.record.updates.rows

    @property
    def weights(self) -> Array:
        return self.record.last.weights

    @property
    def bias(self) -> float | Fraction:
        return self.record.last.bias

    @property
    def alpha(self) -> Array:
        """The rate times the number of updates on each row."""
        return self.record.last.alpha

    @property
    def misclassified(self) -> list[int]:
        """The rows that are still wrong."""
        return self.record.last.misclassified

    @property
    def hyperplane(self) -> Hyperplane:
        names = self.record.matrix.names
        return Hyperplane(self.weights, self.bias, self.record.classes, columns=names)

    @property
    def columns(self) -> list[str | int]:
        return [self.record.matrix.name(j) for j in range(len(self.weights))]

    @property
    def updates(self) -> int:
        return len(self.rows)

    @property
    def passes(self) -> int:
        return len(self.mistakes)

    @property
    def converged(self) -> bool:
        return self.stop_reason == "converged"

    @cached_property
    def gram(self) -> Array:
        """The matrix of the products x_i·x_j."""
        if (n := len(self.alpha)) ** 2 > MAX_DENSE_CELLS:
            raise DataError(f"the Gram matrix of {n:,} rows is too large to lay out in full")
        return self.record.setup.gram(range(n))

    def hardest(self, count: int = 5) -> list[int]:
        """The rows with the largest α, hardest first."""
        return [int(i) for i in np.argsort(-self.alpha, kind="stable")[:count] if self.alpha[i]]

    def steps(self, every: int = 1) -> Iterator[Step]:
        """The state before each update whose number k, from 1, is a multiple of `every`."""
        require_whole("every", every, 1)
        return self.record.steps(range(every, self.updates + 1, every))

    def to_dict(self, every: int | None = None) -> Json:
        """What `trace --json` prints. With `every`, it holds those steps too."""
        if every is not None:
            each = 4 + len(self.weights) + len(self.alpha) + usually_wrong(self)
            self.record.require_few_steps(every, each, MAX_JSON_NUMBERS, "the JSON")
        verdict = self.record.verdict
        found = {
            "n_rows": len(self.alpha),
            "n_dropped_rows": self.record.origin.dropped,
            "columns": self.columns,
            "classes": json_labels(self.record.classes),
            "updates": self.updates,
            "passes": self.passes,
            "converged": self.converged,
            "stop_reason": self.stop_reason,
            **_state(self.record.last),
            "intercept": self.record.setup.intercept,
            "status": verdict.status,
            "mistake_bound": verdict.bound and verdict.bound.to_dict(),
        }
        if every is not None:
            found["steps"] = [*map(Step.to_dict, self.steps(every))]
        return found

    def to_text(self, every: int = 1) -> str:
        """What the command prints: the table of steps, shortened if it is long, and the outcome."""
        require_whole("every", every, 1)
        return report.run_text(self, every)

    def save_table(self, path: PathLike, every: int = 1) -> None:
        """Write the steps and the final state as .csv, .md or .tex."""
        report.write_steps(self, path, every)

    def plot(
        self,
        ax: "Axes | None" = None,
        label: str | None = None,
        kind: Literal["boundary", "passes"] = "boundary",
    ) -> "Axes":
        """Draw the rows and the hyperplane, or with kind="passes" the mistakes and the loss.

        Returns the Matplotlib axes. Pass them to another run's `plot` to compare the two.
        """
        require_choice("kind", kind, ("boundary", "passes"))
        if kind == "boundary":
            return report.plot_run(self, ax, label)
        return report.plot_run_passes(self, ax)

    def save_plot(self, path: PathLike) -> None:
        """Write the plot as .png, .svg or .pdf, or an animation as .gif."""
        require_unread(path, self.record.origin.path)
        if Path(path).suffix.lower() == ".gif":
            report.save_animation(self, path)
        else:
            report.save_plot(path, self.plot)

    def to_html(self, path: PathLike) -> None:
        """Write a page that steps through the updates, and works offline."""
        require_unread(path, self.record.origin.path)
        write_text(path, report.trace_page(self))

    def _repr_html_(self) -> str:
        return report.run_card(self)

    def __str__(self) -> str:
        work = f"{counted(self.updates, 'update')} in {counted(self.passes, 'pass', 'passes')}"
        if self.converged:
            return f"Converged after {work}: every row is right."
        wrong = f"{len(self.misclassified):,} of {counted(len(self.alpha), 'row')} still wrong"
        if self.stop_reason == "cycle":
            return f"Back in an earlier state after {work}, so it would cycle for ever: {wrong}."
        return f"Stopped at the limit, after {work}: {wrong}."

    def __repr__(self) -> str:
        return f"<Run: {self}>"


def usually_wrong(run: Run) -> float:
    """About how many rows are misclassified at a step."""
    return max(len(run.misclassified), run.updates / max(1, run.passes))


def describe(setup: Setup, state: Array, counts: Array, k: int, row: int | None) -> Step:
    with np.errstate(all="ignore"):
        margins = setup.margins(state)
        weights = setup.recover(state[:-1]) if setup.dual else state[:-1]
        loss = perceptron_loss(margins)
    alpha = abs(state[:-1]) if setup.dual else setup.rate * counts.astype(state.dtype)
    wrong = np.flatnonzero(~(margins > 0)).tolist()
    return Step(k, weights, state[-1:].tolist()[0], loss, wrong, row, alpha)


def _state(step: Step) -> Json:
    found: Json = {"weights": list(map(json_number, step.weights)), "bias": json_number(step.bias)}
    if isinstance(step.bias, Fraction):
        found["exact"] = {"weights": list(map(exactly, step.weights)), "bias": exactly(step.bias)}
    found |= {"loss": json_number(step.loss), "misclassified": step.misclassified}
    return found | {"alpha": list(map(json_number, step.alpha))}
