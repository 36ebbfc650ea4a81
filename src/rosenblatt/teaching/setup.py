"""What a textbook run is given, and what a state predicts. Only the rule changes a state."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from rosenblatt.core.arrays import Array, plain_dot

MAX_DEGREE = 20


@dataclass(frozen=True)
class TextbookKernel:
    """(gamma·x·z + 1)^degree, or exp(-gamma·‖x - z‖²)."""

    name: Literal["poly", "rbf"]
    gamma: float | Fraction
    degree: int

    def __call__(self, X: Array, z: Array) -> Array:
        if self.name == "poly":
            return np.asarray((self.gamma * plain_dot(X, z) + 1) ** self.degree)
        return np.asarray(np.exp(-self.gamma * plain_dot((X - z) ** 2, np.ones(len(z)))))


RunStop = Literal["converged", "cycle", "limit"]
FEW_ROWS = 500
"""So many have a Gram matrix that is worth keeping."""


@dataclass(frozen=True)
class Setup:
    """What a run is given. Its numbers are all floats or all Fractions.

    A state is the weights, or in the dual form each α_j·y_j, and then the bias.
    """

    X: Array
    y: Array
    start: Array
    rate: float | Fraction
    dual: bool
    intercept: bool
    tie: int = 0
    """The class that a score of 0 predicts, or 0 if that is always a mistake."""
    kernel: TextbookKernel | None = None
    margin: float | Fraction = 0
    """A row is updated until its y·score is above this."""
    batch: bool = False
    """Whether one update takes all the rows that are due."""

    @property
    def exact(self) -> bool:
        return bool(self.X.dtype == object)

    @cached_property
    def whole(self) -> bool:
        """Whether the data, the start, the rate and the margin are whole numbers."""
        settings = np.array([*self.start.ravel(), self.rate, self.margin])
        return not (np.any(self.X % 1) or np.any(settings % 1))

    @cached_property
    def largest(self) -> float | Fraction:
        return abs(self.X).max(keepdims=True).tolist()[0][0]  # type: ignore[no-any-return]

    @property
    def joint(self) -> bool:
        return self.start.ndim == 2

    @property
    def planar(self) -> bool:
        """Whether a state is one hyperplane among the features."""
        return not (self.joint or self.kernel)

    def converted(self, number: Callable[[Any], Any]) -> Self:
        """The same, in floats or in Fractions."""
        kernel = self.kernel and replace(self.kernel, gamma=number(self.kernel.gamma))
        X, start = (converted(x, number) for x in (self.X, self.start))
        rate, margin = number(self.rate), number(self.margin)
        return replace(self, X=X, start=start, rate=rate, margin=margin, kernel=kernel)

    def products(self, X: Array, j: int) -> Array:
        """Of some rows with row j of the data."""
        return (self.kernel or plain_dot)(X, self.X[j])

    def gram(self, rows: Sequence[int] | Array) -> Array:
        return np.array([self.products(self.X, j) for j in rows])

    @cached_property
    def whole_gram(self) -> Array:
        return self.gram(range(len(self.y)))

    def recover(self, coefficients: Array) -> Array:
        """w = Σ α_j·y_j·x_j."""
        used = np.union1d(np.flatnonzero(coefficients), [0])
        return plain_dot(self.X[used].T, coefficients[used]) + 0

    @property
    def first_state(self) -> Array:
        return np.full(len(self.y) + 1, self.start[-1]) if self.dual else self.start.copy()

    def weights(self, state: Array) -> Array | None:
        if self.kernel:
            return None
        return self.recover(state[:-1]) if self.dual else state[..., :-1]

    def scores(self, state: Array, X: Array | None = None) -> Array:
        """Of other rows or the run's own, summed as the run sums them."""
        rows = self.X if X is None else X
        if not self.kernel and (self.exact or not self.dual):
            w = self.recover(state[:-1]) if self.dual else state[:-1]
            return np.asarray(plain_dot(rows, w) + state[-1])
        used = np.union1d(np.flatnonzero(state[:-1]), [0])
        if X is None and (self.kernel or len(rows) <= FEW_ROWS):
            return np.asarray(plain_dot(self.whole_gram[used].T, state[used]) + state[-1])
        return np.asarray(sum(state[j] * self.products(rows, j) for j in used) + state[-1])

    def choices(self, scores: Array) -> Array:
        """The number of the class that each score predicts."""
        return (scores > 0 if self.tie < 0 else scores >= 0).astype(int)

    @property
    def codes(self) -> Array:
        """The number of each row's class."""
        return (self.y > 0).astype(np.uint16)

    def margins(self, scores: Array) -> Array:
        """y·score for each row."""
        return np.asarray(np.where(self.y > 0, scores, -scores))

    def mistakes(self, scores: Array) -> Array:
        right = self.choices(scores) == self.codes if self.tie else self.margins(scores) > 0
        return np.flatnonzero(~right)

    def due(self, scores: Array) -> Array:
        """The rows that call for an update: the mistakes, and any others within the margin."""
        if self.margin:
            return np.flatnonzero(~(self.margins(scores) > self.margin))
        return self.mistakes(scores)


@dataclass(frozen=True)
class JointSetup(Setup):
    """y holds class numbers, and a state has a line for each class."""

    def scores(self, state: Array, X: Array | None = None) -> Array:
        rows = self.X if X is None else X
        return np.column_stack([plain_dot(rows, line[:-1]) + line[-1] for line in state])

    def choices(self, scores: Array) -> Array:
        """A tie goes to the first class, or with the tie rule "positive" to the last."""
        if self.tie > 0:
            return np.asarray(scores.shape[1] - 1 - scores[:, ::-1].argmax(axis=1))
        return np.asarray(scores.argmax(axis=1))

    @property
    def codes(self) -> Array:
        return self.y.astype(np.uint16)

    def margins(self, scores: Array) -> Array:
        """The lead of each row's own class over the best of the others."""
        own = np.arange(scores.shape[1]) == self.y[:, None]
        return np.asarray(scores[own] - scores[~own].reshape(len(own), -1).max(axis=1))


def converted(numbers: Array, number: Callable[[Any], Any]) -> Array:
    return np.array([number(x) for x in numbers.ravel().tolist()]).reshape(numbers.shape)
