"""A perceptron in training."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from rosenblatt.core.matrix import Array
from rosenblatt.learning.jit.vectors import CACHE_LINE
from rosenblatt.learning.rule import Rule, State
from rosenblatt.learning.settings import Settings


@dataclass
class Learner:
    rule: Rule
    state: State
    joint: bool
    passes: int = 0

    @classmethod
    def start(cls, rule: Rule, shape: tuple[int, int], dtype: Any, settings: Settings) -> "Learner":
        """Zero weights for (classes, columns)."""
        k = 1 if shape[0] == 2 else shape[0]
        w = _aligned_zeros(k, shape[1], dtype)
        lag = _aligned_zeros(k, 0 if settings.keep in ("last", "pocket") else shape[1], float)
        state = State(w, np.zeros(k), np.zeros(k, int), lag, np.zeros(k))
        return cls(rule, state, k > 1 and settings.multiclass == "joint")

    @property
    def n_machines(self) -> int:
        """How many perceptrons learn, and stop, independently."""
        return 1 if self.joint else len(self.state.b)

    def span(self, machine: int) -> slice:
        """The rows of the weights that belong to a machine."""
        return slice(None) if self.joint else slice(machine, machine + 1)

    def copy(self) -> "Learner":
        return copy.deepcopy(self)

    def average(self) -> tuple[Array, Array]:
        """The mean of the weights after each visit."""
        w, b, visits, lag_w, lag_b = self.state
        visits = np.maximum(visits, 1)
        return (w - lag_w / visits[:, None]).astype(w.dtype), b - lag_b / visits


def _aligned_zeros(rows: int, columns: int, dtype: Any) -> Array:
    """Zeros that start on a cache line, so that a vector of them never straddles two."""
    room = np.zeros(rows * columns + CACHE_LINE, dtype)
    start = -room.ctypes.data % CACHE_LINE // room.itemsize
    return room[start : start + rows * columns].reshape(rows, columns)
