"""The L1 penalty, alone or in the elastic net.

At each visit every weight is multiplied by `decay`, and after any update it moves `cut` towards 0.
A weight that reaches 0 first owes the rest, which comes off its next update. That is the cumulative
penalty of Tsuruoka, Tsujii and Ananiadou, which scikit-learn uses too.

A weight is brought up to date, in closed form, only when a row has a value for it. So a visit costs
the row's own entries, and dense and sparse rows give the same numbers.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.rule.compiler import compiled, inlined
from rosenblatt.rule.rows import Rows, entry, fetch, places, seek

_WEIGHT = [(name, "f8") for name in ("value", "stamp", "paid", "total")]
"""Its value after visit number `stamp`; what the cuts have added; the sum that gives its mean."""
_MACHINE = [(name, "f8") for name in ("clock", "squares", "sizes", "l2", "l1", "cost")]
"""Its visits; Σw² and Σ|w|, now and as the last update left them; the sum of the penalty."""


class Truncated(NamedTuple):
    """What the rule passes for w is the number of a row of weights."""

    rows: Rows
    weights: Array
    machines: Array
    decay: float
    log_decay: float
    cut: float
    l2: float
    l1: float

    def score(self, w: Any, i: int) -> float:
        for p in places(self.rows, i):
            fetch(self.weights[w], entry(self.rows, i, p)[0], 0)
        total = 0.0
        for p in places(self.rows, i):
            j, x = entry(self.rows, i, p)
            if x != 0:
                total += _up_to_date(self, w, j) * x
        return total

    def shrink(self, w: Any) -> None:
        machine, decay = self.machines[w], self.decay
        machine["cost"] += self.l2 * machine["l2"] / 2 + self.l1 * machine["l1"]
        machine["clock"] += 1
        machine["squares"] *= decay * decay
        machine["l2"] *= decay * decay
        machine["sizes"] *= decay
        machine["l1"] *= decay

    def add(self, w: Any, i: int, step: float) -> None:
        machine = self.machines[w]
        machine["l2"], machine["l1"] = machine["squares"], machine["sizes"]
        for p in places(self.rows, i):
            j, x = entry(self.rows, i, p)
            if x != 0:
                weight = self.weights[w, j]
                old = weight["value"] * self.decay
                moved = old + step * x
                owed = machine["clock"] * self.cut + np.sign(moved) * weight["paid"]
                new = np.sign(moved) * max(0.0, abs(moved) - owed)
                machine["l2"] += moved * moved - old * old
                machine["l1"] += abs(moved) - abs(old)
                _record(machine, weight, old, new, new - moved, new)

    def seek(self, order: Array, t: int) -> int:
        return seek(self.rows, order, t)

    def settled(self) -> tuple[Array, Array]:
        """The weights, and their sums over the visits."""
        _all_up_to_date(self)
        return self.weights["value"], self.weights["total"]


@inlined
def _up_to_date(penalty: Truncated, k: int, j: int) -> float:
    machine, weight = penalty.machines[k], penalty.weights[k, j]
    visits, size = machine["clock"] - weight["stamp"], abs(weight["value"])
    if visits and size:
        sign = math.copysign(1.0, weight["value"])
        uncut, left, paid, total = _after(penalty, size, visits)
        _record(machine, weight, uncut, sign * left, -sign * paid, sign * total)
    return weight["value"]  # type: ignore[no-any-return]


@inlined
def _record(machine: Any, weight: Any, old: float, new: float, paid: float, total: float) -> None:
    machine["squares"] += new * new - old * old
    machine["sizes"] += abs(new) - abs(old)
    weight["value"], weight["stamp"] = new, machine["clock"]
    weight["paid"] += paid
    weight["total"] += total


@inlined
def _after(penalty: Truncated, size: float, visits: float) -> tuple[float, float, float, float]:
    """A size after visits with no update: without the cuts and with them, the cuts, and its sum."""
    decay, cut, loss = penalty.decay, penalty.cut, 1 - penalty.decay
    if visits == 1:
        left = max(0.0, size * decay - cut)
        return size * decay, left, size * decay - left, left
    series = _series(penalty, visits)
    uncut, last = size * (1 - loss * series), 0.0
    left = max(0.0, uncut - cut * series)
    if cut and not left:  # Only the visits before it reached 0 count in full.
        lasts = math.log1p(size * loss / cut) / -penalty.log_decay if loss else size / cut
        visits = min(max(np.ceil(lasts) - 1, 0.0), visits - 1)
        series = _series(penalty, visits)
        last = decay * (size * (1 - loss * series) - cut * series)
    cuts = (visits - decay * series) / loss if loss else visits * (visits + 1) / 2
    return uncut, left, visits * cut + last, size * decay * series - cut * cuts


@inlined
def _series(penalty: Truncated, n: float) -> float:
    """1 + decay + decay² + ..., to n terms."""
    return math.expm1(n * penalty.log_decay) / (penalty.decay - 1) if penalty.decay < 1 else n


@compiled
def _all_up_to_date(penalty: Truncated) -> None:
    for k in range(penalty.weights.shape[0]):
        for j in range(penalty.weights.shape[1]):
            _up_to_date(penalty, k, j)


def truncated(
    rows: Rows, w: Array, sums: Array, decay: float, cut: float, l2: float, l1: float
) -> Truncated:
    weights, machines = np.zeros(w.shape, _WEIGHT), np.zeros(len(w), _MACHINE)
    weights["value"], weights["total"] = w, sums
    machines["l2"] = machines["squares"] = np.square(w).sum(axis=1)
    machines["l1"] = machines["sizes"] = abs(w).sum(axis=1)
    return Truncated(rows, weights, machines, decay, math.log(decay), cut, l2, l1)
