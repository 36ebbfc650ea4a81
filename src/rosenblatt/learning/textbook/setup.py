"""What a textbook run is given, and how any of its states follows from its log of updates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

import numpy as np

from rosenblatt.core.arrays import Array, blocks, plain_dot
from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import counted
from rosenblatt.core.numbers import Number, as_number

RunStop = Literal["converged", "cycle", "limit"]


@dataclass(frozen=True)
class Updates:
    """The log of a run, made small: a row's step is the same each time, so it is held once."""

    rows: Array
    """The row of each update."""
    steps: Array
    """For each row of the data, the step η·y that the rule took on it."""

    def __getitem__(self, span: slice) -> "Updates":
        return Updates(self.rows[span], self.steps)


@dataclass(frozen=True)
class Setup:
    """What a run is given. Its numbers are all floats or all Fractions."""

    X: Array
    y: Array
    start: Array
    rate: float | Fraction
    dual: bool
    intercept: bool

    @property
    def exact(self) -> bool:
        return bool(self.X.dtype == object)

    def gram(self, rows: Sequence[int] | Array) -> Array:
        return np.array([plain_dot(self.X, self.X[j]) for j in rows])

    def recover(self, coefficients: Array) -> Array:
        """w = Σ α_j·y_j·x_j."""
        used = np.union1d(np.flatnonzero(coefficients), [0])
        return plain_dot(self.X[used].T, coefficients[used]) + 0

    @property
    def first_state(self) -> Array:
        """The weights, or in the dual form each α_j·y_j, and then the bias, before any update."""
        return np.full(len(self.y) + 1, self.start[-1]) if self.dual else self.start.copy()

    def after(self, state: Array, updates: Updates) -> Array:
        """The state once these updates are made, added in the order of the run."""
        state, rows = state.copy(), updates.rows
        for some in blocks(np.broadcast_to(0, (len(rows), self.X.shape[1]))):
            steps = updates.steps[rows[some]]
            if self.dual:
                np.add.at(state, rows[some], steps)
            else:
                moves = steps[:, None] * self.X[rows[some]]
                state[:-1] = np.cumsum(np.vstack([state[:-1], moves]), axis=0)[-1]
            if self.intercept:
                state[-1] = np.cumsum(np.append(state[-1], steps))[-1]
        return state

    def margins(self, state: Array) -> Array:
        """y·score for each row, summed as the run sums it."""
        if self.dual and not self.exact:
            scores = np.zeros(len(self.y))
            for j in np.flatnonzero(state[:-1]):
                scores += state[j] * plain_dot(self.X, self.X[j])
        else:
            scores = plain_dot(self.X, self.recover(state[:-1]) if self.dual else state[:-1])
        scores = scores + state[-1]
        return np.asarray(np.where(self.y > 0, scores, -scores))


def given_start(start: object, width: int, intercept: bool) -> list[Number]:
    """The caller's weights and then the bias, or zeros."""
    if start is None:
        return [0] * (width + 1)
    if isinstance(start, str) or not isinstance(start, Iterable):
        raise DataError(f"the start must be a list of the weights and then the bias, not {start!r}")
    given = [as_number(x, "in the start,") for x in start]
    if not intercept and len(given) == width:
        given.append(0)
    if len(given) != width + 1:
        raise DataError(
            f"the start has {counted(len(given), 'number')}, but needs {width + bool(intercept)}: "
            f"{counted(width, 'weight')}{' and then the bias' if intercept else ''}"
        )
    if not intercept and given[-1]:
        raise DataError("with no intercept, the bias of the start must be 0")
    return given
