"""The kernels of a textbook run, summed as a hand-written loop sums them."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

import numpy as np

from rosenblatt.core.arrays import Array, plain_dot

MAX_DEGREE = 20


@dataclass(frozen=True)
class Kernel:
    """(gamma·x·z + 1)^degree, or exp(-gamma·‖x - z‖²)."""

    name: Literal["poly", "rbf"]
    gamma: float | Fraction
    degree: int

    def __call__(self, X: Array, z: Array) -> Array:
        if self.name == "poly":
            return np.asarray((self.gamma * plain_dot(X, z) + 1) ** self.degree)
        return np.asarray(np.exp(-self.gamma * plain_dot((X - z) ** 2, np.ones(len(z)))))
