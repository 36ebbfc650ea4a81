"""The model: sign(w·x + b)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from rosenblatt.core.arrays import Array, is_sparse, plain_dot
from rosenblatt.core.errors import DataError
from rosenblatt.core.files import Json
from rosenblatt.core.labels import Label, as_labels, as_signs, find_classes
from rosenblatt.core.messages import counted
from rosenblatt.core.numbers import as_number, square_root
from rosenblatt.core.numerals import json_labels, json_number, number, shortened
from rosenblatt.features.sample import read_matrix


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
    classes: tuple[Label, Label] = (-1, 1)
    columns: Sequence[str] | None = field(default=None, kw_only=True, repr=False)
    """The features' names, by which a table's columns are matched and its categories coded."""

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
        matrix = read_matrix(X, self.columns)
        if matrix.shape[1] != len(self.weights):
            raise DataError(
                f"X has {counted(matrix.shape[1], 'column')}, "
                f"but the hyperplane has {counted(len(self.weights), 'weight')}"
            )
        w = self._weights_for(matrix.names)
        if isinstance(self.bias, Fraction):
            rows = matrix.all_exact_rows()
            sums = [sum(w[j] * Fraction(x) for j, x in row.items()) for row in rows]
            return np.array([total + self.bias for total in sums])
        if is_sparse(matrix.values):
            return np.asarray(matrix.values @ w + self.bias)
        return np.asarray(plain_dot(matrix.floats(), w) + self.bias)

    def predict(self, X: object) -> Array:
        """The label of each row. A score of exactly 0 is positive."""
        alike = isinstance(self.classes[0], str) == isinstance(self.classes[1], str)
        classes = np.array(self.classes, dtype=None if alike else object)
        return np.take(classes, self.scores(X) >= 0)

    def distance(self, X: object) -> Any:
        """|w·x + b| / ‖w‖ for each row, or for one point."""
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

    def to_dict(self) -> Json:
        numbers = {"weights": list(map(json_number, self.weights)), "bias": json_number(self.bias)}
        return numbers | {"classes": json_labels(self.classes)}

    def __str__(self) -> str:
        return f"w = ({shortened(self.weights.tolist(), 12, number)}), b = {number(self.bias)}"

    def _weights_for(self, names: Sequence[str] | None) -> Array:
        """In the order of a table that has the same columns in another."""
        place = {name: j for j, name in enumerate(self.columns or ())}
        if names and len(place) == len(names) and place.keys() == set(names):
            return np.take(self.weights, [place[name] for name in names])
        return np.asarray(self.weights)

    def _margins(self, X: object, y: object) -> Array:
        scores = self.scores(X)
        labels = as_labels(y, len(scores))
        negative, positive = self.classes
        if negative == f"not {positive}" or set(find_classes(labels)) <= {negative, positive}:
            return np.where(labels == positive, scores, -scores)
        if self.classes != (-1, 1):
            raise DataError(f"y has labels other than {negative!r} and {positive!r}")
        return np.where(as_signs(labels, len(scores))[0] > 0, scores, -scores)


def perceptron_loss(margins: Array) -> float | Fraction:
    wrong = margins[margins <= 0]
    zero = Fraction(0) if margins.dtype == object else 0.0
    return zero - np.cumsum(wrong)[-1:].sum() if len(wrong) else zero
