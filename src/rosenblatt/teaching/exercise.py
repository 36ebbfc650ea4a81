"""An exercise, its states, and the log from which a run rebuilds any of them."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, SupportsInt

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError, require_whole
from rosenblatt.core.files import Json
from rosenblatt.core.labels import Label
from rosenblatt.core.language import speaking
from rosenblatt.core.matrix import Matrix
from rosenblatt.core.numbers import (
    Number,
    as_printed,
    digits_to_keep,
    exactly,
    json_labels,
    json_number,
)
from rosenblatt.core.reporting import report
from rosenblatt.core.sample import Origin
from rosenblatt.separability.findings import QuickVerdict
from rosenblatt.separability.hyperplane import Hyperplane, perceptron_loss
from rosenblatt.teaching.options import TraceOptions
from rosenblatt.teaching.setup import Setup

if TYPE_CHECKING:
    from rosenblatt.teaching.stepper import Stepper


@dataclass(frozen=True, eq=False)
class Step:
    """The state before update k, and the rows that the update used."""

    k: int
    weights: Any
    """An array. The joint rule has a line of it, and a bias, for each class. A kernel has None."""
    bias: Any
    """b, before the update."""
    loss: float | Fraction
    """Before the update."""
    misclassified: list[int]
    """The mistakes before the update, as positions in the source."""
    rows: list[int]
    """Those that it used, as positions too. A batch uses several rows, and the end none."""
    alpha: Array
    """α, before the update."""
    rival: Label = field(repr=False)
    """Under the joint rule, the class that the update takes the row from."""
    wrong: list[int] = field(repr=False)
    used: list[int] = field(repr=False)
    """The same rows as numbered in the exercise, which lacks any that were left out."""
    due: list[int] = field(repr=False)
    """Those that call for an update, numbered likewise."""
    state: Array = field(repr=False)
    exercise: "Exercise" = field(repr=False)

    @property
    def row(self) -> int | None:
        """The one of `rows`. A batch and the end have None."""
        return self.rows[0] if self.rows and not self.exercise.setup.batch else None

    @property
    def plane(self) -> Hyperplane | None:
        planar = self.exercise.setup.planar
        return Hyperplane(self.weights, self.bias, digits=self.digits) if planar else None

    @property
    @np.errstate(all="ignore")
    def digits(self) -> int:
        """Those that its weights need in print, if they get every row right."""
        setup = self.exercise.setup
        if len(self.misclassified) or setup.kernel:
            return 0
        planes = np.reshape(self.numbers, (-1, setup.X.shape[1] + 1))
        size = np.max(abs(setup.X) @ abs(planes[:, :-1]).T + abs(planes[:, -1]))
        margins = setup.margins(setup.scores(self.state))
        if not 0 < size < np.inf or not np.any(margins > 0):
            return 0
        return digits_to_keep(len(planes[:2]) * size, margins[margins > 0].min())

    @property
    def numbers(self) -> list[Any]:
        """The state under the exercise's `headings`."""
        if self.exercise.setup.joint:
            return list(self.state.ravel().tolist())
        return [*([] if self.weights is None else self.weights.tolist()), self.bias]

    def to_dict(self) -> Json:
        """Plain data, for JSON."""
        rival = {"rival": json_labels([self.rival])[0]} if self.rival is not None else {}
        rows = {"rows": self.rows} if self.exercise.setup.batch else {}
        return {"k": self.k, "row": self.row, **rows, **rival, **self.state_to_dict()}

    def state_to_dict(self) -> Json:
        def each(show: Callable[[Number], object]) -> Json:
            return {x: _nested(getattr(self, x), show) for x in ("weights", "bias")}

        found = each(json_number) | ({"exact": each(exactly)} if self.exercise.setup.exact else {})
        found |= {"loss": json_number(self.loss), "misclassified": self.misclassified}
        return found | {"alpha": list(map(json_number, self.alpha))}

    def __str__(self) -> str:
        with speaking(self.exercise.options.lang):
            return report.step_line(self)


def _nested(numbers: Any, show: Callable[[Number], object]) -> object:
    if isinstance(numbers, np.ndarray):
        return [_nested(x, show) for x in numbers]
    return None if numbers is None else show(numbers)


@dataclass(frozen=True, eq=False)
class Exercise:
    """The data and the settings."""

    setup: Setup
    matrix: Matrix
    classes: tuple[Label, ...]
    origin: Origin
    options: TraceOptions
    find_verdict: Callable[[Setup, Array], QuickVerdict]

    @property
    def columns(self) -> list[str | int]:
        return [self.matrix.name(j) for j in range(self.matrix.shape[1])]

    @property
    def headings(self) -> list[str]:
        """The names of the weights and the biases in a table."""
        owners = [f"[{name}]" for name in self.classes] if self.setup.joint else [""]
        columns = [] if self.setup.kernel else self.columns
        return [x for c in owners for x in (*(f"w{c}[{name}]" for name in columns), f"b{c}")]

    def stepper(self) -> "Stepper":
        """A new one, which may hold a Gram matrix."""
        from rosenblatt.teaching.stepper import Stepper  # It loads Numba, which reports are spared.

        return Stepper(self.setup)

    @cached_property
    def on_paper(self) -> "Exercise":
        """In fractions, if it can be, with each float as the decimal that it prints as."""
        setup, options = self.setup, self.options
        if setup.exact or (setup.kernel and setup.kernel.name == "rbf"):
            return self

        exact = replace(
            setup,
            X=self.matrix.decimals(),
            start=np.array([*map(as_printed, options.start)]).reshape(setup.start.shape),
            rate=as_printed(options.rate),
            margin=as_printed(options.margin),
            kernel=setup.kernel and replace(setup.kernel, gamma=as_printed(options.gamma)),
        )
        return Exercise(exact, self.matrix, self.classes, self.origin, options, self.find_verdict)

    def named(self, row: SupportsInt) -> int:
        """A row's number for people."""
        return self.origin.position(int(row)) + self.options.first

    def numbered(self, name: int) -> int:
        """The row that people call so, or -1."""
        row = int(self.origin.rows_at([name - self.options.first])[0])
        return row if 0 <= row < len(self.setup.y) and self.named(row) == name else -1

    @np.errstate(all="ignore")
    def step(
        self,
        state: Array,
        counts: Array,
        k: int,
        used: Sequence[int] = (),
        rival: int | None = None,
    ) -> Step:
        """`counts` holds the updates on each row so far, and `used` the rows of the next."""
        setup = self.setup
        scores = setup.scores(state)
        wrong = setup.mistakes(scores).tolist()
        return Step(
            k=k,
            weights=setup.weights(state),
            bias=state[:, -1] if setup.joint else state[-1:].tolist()[0],
            loss=perceptron_loss(setup.margins(scores) - setup.margin),
            misclassified=wrong if self.origin.kept is None else self.origin.positions(wrong),
            rows=list(used) if self.origin.kept is None else self.origin.positions(list(used)),
            wrong=wrong,
            used=list(used),
            due=setup.due(scores).tolist() if setup.margin else wrong,
            alpha=abs(state[:-1]) if setup.dual else setup.rate * counts.astype(state.dtype),
            rival=None if rival is None else self.classes[rival],
            state=state,
            exercise=self,
        )


@dataclass(frozen=True, eq=False)
class Log:
    """The updates of a run. Its length is their number."""

    rows: Array
    """Those of each update in turn."""
    rivals: Array
    """Under the joint rule, the class that each of them was taken from."""
    starts: Array | None
    """Where each batch begins among them, and where the last ends. None if there are no batches."""

    def __len__(self) -> int:
        return len(self.rows) if self.starts is None else len(self.starts) - 1

    def rows_of(self, first: int, end: int) -> Array:
        """Those of a range of the updates, which count from 0 here."""
        if self.starts is None:
            return self.rows[first:end]
        return self.rows[self.starts[first] : self.starts[min(end, len(self))]]

    def sweeps(self, first: int, end: int) -> list[Array]:
        """The same rows, with each batch apart."""
        if self.starts is None:
            return [self.rows_of(first, end)]
        return [self.rows_of(k, k + 1) for k in range(first, end)]

    def rival_of(self, k: int) -> int | None:
        """A batch has no one rival."""
        return int(self.rivals[k]) if self.starts is None and k < len(self.rivals) else None

    def updates_of(self, rows: int) -> int:
        """How many of them hold the first so many rows."""
        return rows if self.starts is None else int(np.searchsorted(self.starts, rows))


@dataclass(frozen=True, eq=False)
class Record(Exercise):
    """All that a run's steps, tables and pictures are rebuilt from."""

    log: Log
    visits: int
    repeats: int | None
    """In a cycle, the number of updates after which the run was in its last state before."""
    last: Step
    kept: Step
    """The last state, the pocket or the average."""

    @cached_property
    def verdict(self) -> QuickVerdict:
        return self.find_verdict(self.setup, self.last.state)

    def hardest(self, count: int) -> list[int]:
        alpha = self.last.alpha
        return [int(i) for i in np.argsort(-alpha, kind="stable")[:count] if alpha[i]]

    def require_few_steps(self, every: int, each: float, most: int, what: str) -> None:
        """Refuse an output of `each` numbers for a step, before any of it is made."""
        require_whole("every", every, 1)
        updates = self.visits if self.options.visits else len(self.log)
        if (total := updates // every * each) > most:
            enough = 10 ** math.ceil(math.log10(updates * each / most))
            raise DataError(
                f"{updates // every:,} steps would put about {total:,.0f} numbers in {what}, where "
                f"the limit is {most:,}; take fewer with every={enough} (--every {enough})"
            )

    def steps(self, numbers: Iterable[int]) -> Iterator[Step]:
        """The steps with these rising numbers. The one after the last update is the final state."""
        state, counts, done = self.setup.first_state, np.zeros(len(self.setup.y), int), 0
        stepper = self.stepper()
        for k in numbers:
            for rows in self.log.sweeps(done, k - 1):
                state = stepper.after(state, rows)
                np.add.at(counts, rows, 1)  # bincount would copy them all as int64.
            done = k - 1
            used, rival = self.log.rows_of(done, k).tolist(), self.log.rival_of(done)
            yield self.step(state, counts, int(k), used, rival)
