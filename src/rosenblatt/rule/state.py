"""What the rule is given and what it changes. None of it needs compiled code."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import DTypeLike

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import counted
from rosenblatt.core.numbers import Number, as_number
from rosenblatt.rule.classifiers import Linear
from rosenblatt.rule.settings import Manner, Settings

CACHE_LINE = 64


class Rule(NamedTuple):
    """Its numbers are floats, or fractions in an exact run."""

    rate: float
    margin: float
    """Update when y·score is at most this. The classic rule has 0."""
    bias_step: float
    """The square of the constant feature behind the bias: 1 in the textbook, 0 for no bias."""
    tie: int = 0
    """Whether a tie predicts the later class (1) or the earlier (-1). With 0 it is a mistake."""


class State(NamedTuple):
    """One row for two classes, and otherwise one for each class."""

    w: Array
    b: Array
    visits: Array
    lag_w: Array
    """Σ (visits before the update)·(update), so the average is w - lag_w / visits. May be empty."""
    lag_b: Array


def empty_log(size: int, number: DTypeLike = float) -> Array:
    """Room for updates: the visits before each, its row, the weights that it moved, and η·y."""
    return np.empty(size, [("visit", "i8"), ("row", "i8"), ("machine", "i8"), ("step", number)])


SHRUNK = 4
"""Rows that are so many times smaller than before, in their squares, need smaller weights."""


@dataclass(frozen=True)
class Importance:
    """The mean importance of some rows."""

    rows: int = 0
    mean: float = 1.0

    def __add__(self, other: "Importance") -> "Importance":
        if not (self.rows and other.rows):
            return self if self.rows else other
        rows = self.rows + other.rows
        return Importance(rows, self.mean + (other.mean - self.mean) * (other.rows / rows))


@dataclass(frozen=True)
class Size:
    rows: int = 0
    """How many it stands for. Rows of zeros alone tell nothing."""
    row: float = 0.0
    """The mean of ‖x‖²."""
    value: float = 1.0
    """The mean square of a value that is not 0."""

    @classmethod
    def of(cls, rows: int, squares: float, nonzero: int, sampled: int) -> "Size":
        return cls(rows, squares / sampled, squares / nonzero) if squares / sampled else cls()

    def then(self, later: "Size") -> "Size":
        """A geometric mean, in which a few rows count for little however far out they are."""
        if not (self.rows and later.rows):
            return self if self.rows else later
        rows = self.rows + later.rows

        def between(old: float, new: float) -> float:
            share = later.rows / rows
            return old if old == new else float(old ** (1 - share) * new**share)

        return Size(rows, between(self.row, later.row), between(self.value, later.value))

    def gain(self, intercept: bool) -> float:
        """What one update adds to a typical row's own score, if the constant is a typical value."""
        return self.row + self.value * intercept


@dataclass(frozen=True)
class Scale:
    """The units of the rows and of their importance. A rule with a margin works in them.

    So rescaling X, or all the weights, changes no prediction. From batch to batch they follow the
    data.
    """

    importance: Importance = Importance()
    size: Size = Size()
    largest: float = 0.0
    """The largest gain with which the weights were learned."""

    def fitted_to(self, gain: float) -> tuple["Scale", float]:
        """The scale from now on, and a factor for the weights.

        Weights that were learned on much larger rows would take very many updates to correct.
        """
        if 0 < gain < self.largest / SHRUNK:
            return replace(self, largest=gain), gain / self.largest
        return replace(self, largest=max(gain, self.largest)), 1.0


class Units(NamedTuple):
    """The rule sees each column as (x - centre) / scale."""

    centre: Array
    scale: Array


class PendingPenalty(Protocol):
    """A penalty keeps the weights in its own form, and hands them back when a pass ends."""

    def around(self, rows: Any, state: State) -> tuple[Any, State]: ...
    def settle(self, state: State) -> Array: ...


@dataclass
class Learner:
    """A perceptron in training."""

    rule: Rule
    state: State
    joint: bool
    manner: Manner
    passes: int = 0
    scale: Scale | None = None
    """None for the classic rule."""
    units: Units | None = None
    """If the columns were put in like units. Between fits, the weights are in their own."""
    penalty: PendingPenalty | None = field(default=None, init=False)
    """Under a penalty, during a fit. No copy has it."""

    def __post_init__(self) -> None:
        w, b, visits, lag_w, lag_b = self.state
        alike = b.shape == visits.shape == lag_b.shape == w.shape[:1] == lag_w.shape[:1]
        if not alike or lag_w.shape[1] not in (0, w.shape[1]):  # The compiled loops trust these.
            raise ValueError("the parts of a learner's state differ in shape")

    @classmethod
    def start(cls, rule: Rule, weights: Linear, averages: bool, settings: Settings) -> "Learner":
        joint = len(weights.b) > 1 and settings.multiclass == "joint"
        return cls(rule, _fresh(weights, averages), joint, settings.manner)

    def restarted(self, weights: Linear) -> "Learner":
        """The same rule, begun again from these weights."""
        return replace(self, state=_fresh(weights, bool(self.state.lag_w.size)), passes=0)

    def copy(self, dtype: DTypeLike | None = None) -> "Learner":
        w, b, visits, lag_w, lag_b = self.state
        state = State(_aligned(w, dtype), b.copy(), visits.copy(), _aligned(lag_w), lag_b.copy())
        return replace(self, state=state)

    def shrink(self, factor: float) -> None:
        """Make the weights smaller, and their average with them. No prediction changes."""
        for numbers in self.state.w, self.state.b, self.state.lag_w, self.state.lag_b:
            numbers *= factor

    @property
    def n_machines(self) -> int:
        """How many perceptrons learn, and stop, independently."""
        return 1 if self.joint else len(self.state.b)

    def span(self, machine: int) -> slice:
        """The rows of the weights that belong to a machine."""
        return slice(None) if self.joint else slice(machine, machine + 1)

    def last(self) -> Linear:
        return Linear(self.state.w.copy(), self.state.b.copy())

    def average(self) -> Linear:
        """The mean of the weights after each visit."""
        w, b, visits, lag_w, lag_b = self.state
        visits = np.maximum(visits, 1)
        return Linear((w - lag_w / visits[:, None]).astype(w.dtype), b - lag_b / visits)


def _fresh(weights: Linear, averages: bool) -> State:
    k, width = weights.w.shape
    lag = _aligned(np.broadcast_to(0.0, (k, width if averages else 0)))
    return State(_aligned(weights.w), weights.b.astype(float), np.zeros(k, int), lag, np.zeros(k))


def _aligned(array: Array, dtype: DTypeLike | None = None) -> Array:
    """A copy that starts on a cache line, so that a vector of it never straddles two."""
    room = np.empty(array.size + CACHE_LINE, array.dtype if dtype is None else dtype)
    start = -room.ctypes.data % CACHE_LINE // room.itemsize
    aligned = room[start : start + array.size].reshape(array.shape)
    aligned[:] = array
    return aligned


def given_start(start: object, width: int, intercept: bool, n_joint: int = 0) -> list[Number]:
    """The caller's weights and then the bias, or zeros. Each class may have a list of its own."""
    count = n_joint or 1
    if start is None:
        return [0] * (count * (width + 1))
    if not is_listed(start):
        raise DataError(f"the start must be a list of the weights and then the bias, not {start!r}")
    assert isinstance(start, Iterable)
    parts = [list(x) if n_joint and is_listed(x) else [x] for x in start]
    given = [as_number(x, "in the start,") for part in parts for x in part]
    each, rest = divmod(len(given), count)
    ragged = len({*map(len, parts)}) > 1
    if rest or ragged or each not in (width + 1, width + bool(intercept)):
        raise DataError(
            f"the start has {counted(len(given), 'number')}, "
            f"but needs {count * (width + bool(intercept))}: "
            f"{counted(width, 'weight')}{' and then the bias' if intercept else ''}"
            + (f", for each of {count} classes" if n_joint else "")
        )
    rows = [[*given[k * each : (k + 1) * each], 0][: width + 1] for k in range(count)]
    if not intercept and any(row[-1] for row in rows):
        raise DataError("with no intercept, the bias of the start must be 0")
    return [x for row in rows for x in row]


def is_listed(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)
