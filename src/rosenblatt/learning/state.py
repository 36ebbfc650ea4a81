"""A perceptron in training."""

import copy
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.learning.settings import Settings

CACHE_LINE = 64


class Rule(NamedTuple):
    rate: Any
    margin: Any
    """Update when y·score is at most this. The classic rule has 0."""
    bias_step: Any
    """The square of the constant feature behind the bias: 1 in the textbook, 0 for no bias."""


class State(NamedTuple):
    """One machine for two classes, and otherwise one for each class."""

    w: Array
    b: Array
    visits: Array
    lag_w: Array
    """Σ (visits before the update)·(update), so the average is w - lag_w / visits. May be empty."""
    lag_b: Array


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
