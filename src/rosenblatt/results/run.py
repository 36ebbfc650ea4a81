"""A textbook run. It holds the log of updates, and rebuilds any step from it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.files import PathLike, write_text
from rosenblatt.core.matrix import MAX_DENSE_CELLS, Matrix
from rosenblatt.core.messages import counted
from rosenblatt.core.options import require_choice, require_whole
from rosenblatt.learning.textbook.setup import Setup, Updates
from rosenblatt.results.hyperplane import Hyperplane, perceptron_loss


@dataclass(frozen=True, eq=False)
class Step:
    """The state before update k, and the row that the update used."""

    k: int
    weights: Array
    bias: Any
    loss: Any
    misclassified: list[int]
    row: int | None
    alpha: Array


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """What `trace` returns. `stop_reason` is "converged", "cycle" or "limit"."""

    stop_reason: str
    rows: Array
    """The row of each update."""
    mistakes: Array
    """The number of updates in each pass."""
    _setup: Setup
    _matrix: Matrix
    _classes: tuple[Any, Any]
    _last: Step
    _log: Updates

    @property
    def weights(self) -> Array:
        return self._last.weights

    @property
    def bias(self) -> Any:
        return self._last.bias

    @property
    def alpha(self) -> Array:
        """The rate times the number of updates on each row."""
        return self._last.alpha

    @property
    def misclassified(self) -> list[int]:
        """The rows that are still wrong."""
        return self._last.misclassified

    @property
    def hyperplane(self) -> Hyperplane:
        return Hyperplane(self.weights, self.bias, self._classes)

    @property
    def columns(self) -> list[str | int]:
        return [self._matrix.name(j) for j in range(len(self.weights))]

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
        return self._setup.gram(range(n))

    def hardest(self, count: int = 5) -> list[int]:
        """The rows with the largest α, hardest first."""
        return [int(i) for i in np.argsort(-self.alpha, kind="stable")[:count] if self.alpha[i]]

    def steps(self, every: int = 1) -> Iterator[Step]:
        """The state before each update whose number k, from 1, is a multiple of `every`."""
        require_whole("every", every, 1)
        return self._steps(range(every, self.updates + 1, every))

    def _steps(self, numbers: Iterable[int]) -> Iterator[Step]:
        """The steps with these rising numbers. Number `updates + 1` is the final state."""
        state, counts, done = self._setup.first_state, np.zeros(len(self.alpha), int), 0
        for k in numbers:
            some, done = self._log[done : k - 1], k - 1
            state = self._setup.after(state, some)
            counts += np.bincount(some.rows, minlength=len(counts))
            row = int(self.rows[done]) if k <= self.updates else None
            yield describe(self._setup, state, counts, int(k), row)

    @cached_property
    def _outlook(self) -> Any:
        from rosenblatt.api.quick_verdicts import outlook

        setup = self._setup
        return outlook(self._matrix, setup.y, setup.intercept, setup.rate, setup.start)

    def plot(self, ax: Any = None, label: str | None = None, kind: str = "boundary") -> Any:
        """Draw the rows and the hyperplane, or with kind="passes" the mistakes and the loss.

        Returns the Matplotlib axes. Pass them to another run's `plot` to compare the two.
        """
        from rosenblatt.report.plots import saving as plots

        require_choice("kind", kind, ("boundary", "passes"))
        if kind == "boundary":
            return plots.plot_run(self, ax, label)
        passes = np.unique(np.linspace(1, self.passes, 500).round().astype(int))
        ends = np.cumsum(self.mistakes)[passes - 1] + 1
        loss = [step.loss for step in self._steps(ends)]
        return plots.plot_passes(passes, self.mistakes[passes - 1], loss, ax)

    def to_html(self, path: PathLike) -> None:
        """Write a page that steps through the updates, and works offline."""
        from rosenblatt.report import outputs as pages

        write_text(path, pages.trace_page(self))

    def _repr_html_(self) -> str:
        from rosenblatt.report import outputs as pages

        return pages.run_card(self)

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


def describe(setup: Setup, state: Array, counts: Array, k: int, row: int | None) -> Step:
    with np.errstate(all="ignore"):
        margins = setup.margins(state)
        weights = setup.recover(state[:-1]) if setup.dual else state[:-1]
        loss = perceptron_loss(margins)
    alpha = abs(state[:-1]) if setup.dual else setup.rate * counts.astype(state.dtype)
    wrong = np.flatnonzero(~(margins > 0)).tolist()
    return Step(k, weights, state[-1:].tolist()[0], loss, wrong, row, alpha)
