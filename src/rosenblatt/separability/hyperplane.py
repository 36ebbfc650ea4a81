"""The model: sign(w·x + b)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from rosenblatt.core.arrays import Array, is_sparse, plain_dot
from rosenblatt.core.errors import DataError
from rosenblatt.core.files import Json
from rosenblatt.core.labels import Label, as_labels, as_signs, find_classes, labels_at
from rosenblatt.core.language import speaking
from rosenblatt.core.matrix import Matrix
from rosenblatt.core.messages import counted
from rosenblatt.core.numbers import (
    as_number,
    json_labels,
    json_number,
    number,
    shortened,
    square_root,
)
from rosenblatt.core.reporting import report
from rosenblatt.features.samples import later_of_two, order_of, read_matrix

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False)
class Hyperplane:
    """The points where w·x + b = 0, and the classifier sign(w·x + b).

    With float weights it computes in floats, from left to right. With integers or Fractions it
    computes exactly. `classes` holds the negative label, then the positive one.

    >>> plane = Hyperplane([3.0, 4.0], -5.0)
    >>> plane.distance([[3, 4], [0, 0]])
    array([4., 1.])
    >>> plane.predict([[3, 4], [0, 0]])
    array([ 1, -1])
    """

    weights: Any
    bias: Any = 0
    """The constant term of the score."""
    classes: tuple[Label, Label] = (-1, 1)
    """The negative class, and then the positive."""
    columns: Sequence[str] | None = field(default=None, kw_only=True, repr=False)
    """The features' names, by which a table's columns are matched and its categories coded."""
    digits: int = field(default=0, kw_only=True, repr=False)
    """It is printed with at least so many, so that it separates its rows as printed."""

    def __post_init__(self) -> None:
        if np.ndim(self.weights) != 1:
            raise DataError("the weights must be a flat list of numbers")
        numbers = [as_number(x, "the weight") for x in [*self.weights, self.bias]]
        floats = any(isinstance(x, float) for x in numbers)
        *weights, bias = (float(x) if floats else Fraction(x) for x in numbers)
        object.__setattr__(self, "weights", np.array(weights))
        object.__setattr__(self, "bias", bias)

    def scores(self, X: object) -> Array:
        """w·x + b for each row."""
        matrix, order = aligned_rows(X, self.columns, len(self.weights))
        w = self.weights[order]
        if isinstance(self.bias, Fraction):
            rows = matrix.all_exact_rows()
            sums = [sum(w[j] * Fraction(x) for j, x in row.items()) for row in rows]
            return np.array([total + self.bias for total in sums])
        if is_sparse(matrix.values):
            return np.asarray(matrix.values @ w + self.bias)
        return np.asarray(plain_dot(matrix.floats(), w) + self.bias)

    def predict(self, X: object) -> Array:
        """The label of each row. A score of exactly 0 is positive."""
        return labels_at(self.classes, self.scores(X) >= 0)

    def distance(self, X: object) -> Any:
        """`|w·x + b| / ‖w‖` for each row, or for one point."""
        if isinstance(X, list | tuple | np.ndarray) and len(X) and np.ndim(X[0]) == 0:
            return self.distance([X])[0]
        if not any(self.weights):
            raise DataError("all the weights are 0, so there is no hyperplane to measure from")
        if isinstance(self.bias, Fraction):
            square = sum(self.weights**2)
            return np.array([square_root(score**2 / square) for score in self.scores(X)])
        return abs(self.scores(X)) / math.hypot(*self.weights)

    def misclassified(self, X: object, y: object) -> Array:
        """The rows with y·(w·x + b) <= 0."""
        return np.flatnonzero(self._margins(X, y) <= 0)

    def loss(self, X: object, y: object) -> float | Fraction:
        """The perceptron loss, -Σ y·(w·x + b) over the misclassified rows."""
        return perceptron_loss(self._margins(X, y))

    def plot(
        self,
        X: object = None,
        y: object = None,
        ax: "Axes | None" = None,
        *,
        label: str | None = None,
        lang: str | None = None,
    ) -> "Axes":
        """Draw it among these rows, or without any on the axes as they are."""
        with speaking(lang):
            if X is None:
                return report.plot_plane(self, ax, label)
            matrix, order = aligned_rows(X, self.columns, len(self.weights))
            signs, classes = self._sides(y, matrix.shape[0])
            plane = Hyperplane(self.weights[order], self.bias, digits=self.digits)
            return report.plot_rows(matrix, signs > 0, classes, plane, ax, label)

    def to_dict(self) -> Json:
        """Plain data, for JSON."""
        numbers = {"weights": list(map(json_number, self.weights)), "bias": json_number(self.bias)}
        return numbers | {"classes": json_labels(self.classes)}

    def __str__(self) -> str:
        show = partial(number, digits=max(6, self.digits))
        return f"w = ({shortened(self.weights.tolist(), 12, show)}), b = {show(self.bias)}"

    def _margins(self, X: object, y: object) -> Array:
        scores = self.scores(X)
        return np.where(self._sides(y, len(scores))[0] > 0, scores, -scores)

    def _sides(self, y: object, n_rows: int) -> tuple[Array, tuple[Label, Label]]:
        """The sign of each label, and the two classes."""
        labels = as_labels(y, n_rows)
        found, (negative, positive) = find_classes(labels).tolist(), self.classes
        if negative == f"not {positive}" or set(found) <= {negative, positive}:
            return np.where(labels == positive, 1, -1), self.classes
        if self.classes != (-1, 1):
            raise DataError(f"y has labels other than {negative!r} and {positive!r}")
        signs, sides = as_signs(labels, n_rows, later_of_two(found, order_of(y)))
        return signs, sides.pair


def aligned_rows(X: object, columns: Sequence[str] | None, width: int) -> tuple[Matrix, Array]:
    """The rows, and the place of each of their columns among these, by name if that can be."""
    matrix = read_matrix(X, columns)
    if matrix.shape[1] != width:
        raise DataError(
            f"X has {counted(matrix.shape[1], 'column')}, "
            f"but the hyperplane has {counted(width, 'weight')}"
        )
    place, names = {name: j for j, name in enumerate(columns or ())}, matrix.names
    if names and len(place) == len(names) and place.keys() == set(names):
        return matrix, np.array([place[name] for name in names])
    return matrix, np.arange(width)


def perceptron_loss(margins: Array) -> float | Fraction:
    wrong = margins[margins <= 0]
    zero = Fraction(0) if margins.dtype == object else 0.0
    return zero - np.cumsum(wrong)[-1:].sum() if len(wrong) else zero
