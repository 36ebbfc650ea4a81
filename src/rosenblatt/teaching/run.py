"""A textbook run. It holds the log of updates, and rebuilds any step from it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError, require_choice, require_whole
from rosenblatt.core.files import Json, PathLike, require_unread, write_text
from rosenblatt.core.labels import Label, labels_at
from rosenblatt.core.language import speaking
from rosenblatt.core.matrix import MAX_DENSE_CELLS
from rosenblatt.core.numbers import json_labels
from rosenblatt.core.reporting import report
from rosenblatt.core.warnings import Warned
from rosenblatt.separability.hyperplane import Hyperplane, aligned_rows
from rosenblatt.teaching.exercise import Record, Step
from rosenblatt.teaching.setup import RunStop
from rosenblatt.teaching.visits import visits_of

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

MAX_JSON_NUMBERS = 2**24
PlotKind = Literal["boundary", "passes", "loss", "data"]


@dataclass(frozen=True, eq=False, repr=False)
class Run(Warned):
    """What `trace` returns. Its weights, bias, α and mistakes are those of the state that is kept.

    Each output for people takes `lang`, in place of the one that `trace` was given.
    """

    stop_reason: RunStop
    mistakes: Array
    """The number of rows that were updated in each pass."""
    record: Record

    @property
    def rows(self) -> Array:
        """The row of each update, by its position in the source, from 0. A batch has several."""
        rows, kept = self.record.log.rows, self.record.origin.kept
        return rows if kept is None else kept[rows]

    @property
    def weights(self) -> Any:
        """An array, with a line for each class under the joint rule. A kernel has None."""
        return self.record.kept.weights

    @property
    def bias(self) -> Any:
        """The constant term of the score."""
        return self.record.kept.bias

    @property
    def alpha(self) -> Array:
        """The rate times the number of updates on each row."""
        return self.record.kept.alpha

    @property
    def misclassified(self) -> list[int]:
        """The rows that are still wrong."""
        return self.record.kept.misclassified

    @property
    def last(self) -> Step:
        """The state after the last update, whichever is kept."""
        return self.record.last

    @property
    def hyperplane(self) -> Hyperplane:
        """The weights and the bias as a `Hyperplane`."""
        if not self.record.setup.planar:
            raise DataError(
                "a kernel or the joint rule has no one hyperplane; use scores or predict"
            )
        negative, positive = self.record.classes
        names, digits = self.record.matrix.names, self.record.kept.digits
        return Hyperplane(
            self.weights, self.bias, (negative, positive), columns=names, digits=digits
        )

    @property
    def columns(self) -> list[str | int]:
        """The features' names."""
        return self.record.columns

    @property
    def classes(self) -> list[Label]:
        """The negative and the positive, or the joint rule's in the order of its weights."""
        return list(self.record.classes)

    @property
    def seed(self) -> int:
        """The seed that makes this run again."""
        return self.record.options.seed

    @property
    def updates(self) -> int:
        """How many it made."""
        return len(self.record.log)

    @property
    def passes(self) -> int:
        """How many it began."""
        return len(self.mistakes)

    @property
    def converged(self) -> bool:
        """Whether `stop_reason` is "converged"."""
        return self.stop_reason == "converged"

    @cached_property
    def gram(self) -> Array:
        """The matrix of the products x_i·x_j, or of the kernel's values."""
        if (n := len(self.alpha)) ** 2 > MAX_DENSE_CELLS:
            raise DataError(f"the Gram matrix of {n:,} rows is too large to lay out in full")
        return self.record.setup.gram(range(n))

    def hardest(self, count: int = 5) -> list[int]:
        """The rows with the most updates, hardest first."""
        return self.record.origin.positions(self.record.hardest(count))

    def scores(self, X: object) -> Array:
        """Of any rows. Under the joint rule, each has a score for each class."""
        setup = self.record.setup
        matrix, order = aligned_rows(X, self.record.matrix.names, setup.X.shape[1])
        rows = matrix.decimals() if setup.exact else matrix.floats()
        return setup.scores(self.record.kept.state, rows[:, np.argsort(order)])

    def predict(self, X: object) -> Array:
        """The label of each row, by the run's tie rule. Otherwise a score of 0 is positive."""
        return labels_at(self.record.classes, self.record.setup.choices(self.scores(X)))

    def steps(self, every: int = 1) -> Iterator[Step]:
        """The state before each update whose number k, from 1, is a multiple of `every`."""
        require_whole("every", every, 1)
        return self.record.steps(range(every, self.updates + 1, every))

    def to_dict(self, every: int | None = None) -> Json:
        """What `trace --json` prints. With `every`, it holds those steps too."""
        record = self.record
        if every is not None:
            each = 3 + len(self.last.numbers) + len(self.alpha) + usually_wrong(self)
            record.require_few_steps(every, each, MAX_JSON_NUMBERS, "the JSON")
        found = {
            "n_rows": len(self.alpha),
            "n_dropped_rows": record.origin.dropped,
            "columns": self.columns,
            "classes": json_labels(record.classes),
            "updates": self.updates,
            "passes": self.passes,
            "converged": self.converged,
            "stop_reason": self.stop_reason,
            **record.kept.state_to_dict(),
            "intercept": record.setup.intercept,
            "status": record.verdict.status,
            "mistake_bound": record.verdict.bound and record.verdict.bound.to_dict(),
            "warnings": self.warnings,
        }
        if record.options.keep != "last":
            found |= {"keep": record.options.keep, "last": record.last.state_to_dict()}
        if record.options.drawn:
            found["seed"] = self.seed
        if every is not None:
            found["steps"] = [*map(Step.to_dict, self.steps(every))]
        if record.options.visits:
            numbers = range(every or 1, record.visits + 1, every or 1)
            found["visits"] = [visit.to_dict() for visit in visits_of(record, numbers)]
        return found

    def to_frame(self, every: int = 1) -> "pd.DataFrame":
        """The table of steps, for pandas. Its last line is the final state, which has no row."""
        return report.steps_frame(self, every)

    def to_text(self, every: int = 1, *, lang: str | None = None) -> str:
        """What the command prints: the table of steps, shortened if it is long, and the outcome."""
        require_whole("every", every, 1)
        with self._speaking(lang):
            return report.run_text(self, every)

    def save_table(self, path: PathLike, every: int = 1, *, lang: str | None = None) -> None:
        """Write the steps and the final state as .csv, .md or .tex."""
        with self._speaking(lang):
            report.write_steps(self, path, every)

    def save_solution(self, path: PathLike, *, lang: str | None = None) -> None:
        """Write a worked solution, as Markdown (.md), a LaTeX document (.tex) or a PDF."""
        require_unread(path, self.record.origin.path)
        with self._speaking(lang):
            report.write_solution(self, path)

    def plot(
        self,
        ax: "Axes | None" = None,
        label: str | None = None,
        kind: PlotKind = "boundary",
        *,
        step: int | None = None,
        lang: str | None = None,
    ) -> "Axes":
        """Draw the rows and the boundary: the final one, or that of a `step` with its arrows.

        The other kinds are the "data" alone, and the mistakes and the loss by "passes" or, as
        "loss", by update. Returns the Matplotlib axes. Pass them to another run's `plot` to
        compare the two.
        """
        require_choice("kind", kind, ("boundary", "passes", "loss", "data"))
        if step is not None:
            require_whole("step", step, 1)
            if kind != "boundary" or step > self.last.k:
                raise DataError(f"a boundary is drawn at a step from 1 to {self.last.k:,}, the end")
        with self._speaking(lang):
            if step is not None:
                return report.plot_step(self, step, ax)
            if kind == "boundary":
                return report.plot_run(self, ax, label)
            if kind == "data":
                record = self.record
                return report.plot_rows(
                    record.matrix,
                    record.setup.codes,
                    record.classes,
                    ax=ax,
                    name=record.named,
                )
            return report.plot_run_passes(self, ax, kind == "loss")

    def save_plot(
        self,
        path: PathLike,
        *,
        kind: PlotKind = "boundary",
        step: int | None = None,
        lang: str | None = None,
    ) -> None:
        """Write the plot as .png, .svg or .pdf, or an animation as .gif."""
        require_unread(path, self.record.origin.path)
        with self._speaking(lang):
            if Path(path).suffix.lower() != ".gif":
                report.save_plot(path, partial(self.plot, kind=kind, step=step))
            elif kind == "boundary" and step is None:
                report.save_animation(self, path)
            else:
                raise DataError("an animation shows the boundary at every step, and no other plot")

    def to_html(self, path: PathLike, *, lang: str | None = None) -> None:
        """Write a page that steps through the updates, and works offline."""
        require_unread(path, self.record.origin.path)
        with self._speaking(lang):
            write_text(path, report.trace_page(self))

    def _speaking(self, lang: str | None = None) -> AbstractContextManager[None]:
        return speaking(lang or self.record.options.lang)

    def _repr_html_(self) -> str:
        with self._speaking():
            return report.run_card(self)

    def _repr_png_(self) -> bytes:
        return report.png(self.plot)

    def __str__(self) -> str:
        with self._speaking():
            return "\n".join([report.outcome(self), *report.result_lines(self)])

    def __repr__(self) -> str:
        with self._speaking():
            return f"<Run: {report.outcome(self)}>"


def usually_wrong(run: Run) -> float:
    """About how many rows are misclassified at a step."""
    return max(len(run.last.misclassified), len(run.record.log.rows) / max(1, run.passes))
