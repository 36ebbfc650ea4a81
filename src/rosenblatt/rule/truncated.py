"""The L1 penalty and the elastic net, as a kind of rows."""

import math
from typing import Any, NamedTuple

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.rule.compiler import compiled, inlined
from rosenblatt.rule.decaying import SMALLEST_SCALE
from rosenblatt.rule.rows import Rows, entry, places, seek

_WEIGHT = [("v", "f8"), ("uncut", "f8")]
"""Where v is 0, `uncut` is what the weight would be with all its cuts given back."""
_MACHINE = [
    ("earlier", "f8"),  # The visits up to the last settling,
    ("visits", "f8"),  # and since.
    ("scale", "f8"),
    ("cuts", "f8"),
    ("cuts_before", "f8"),  # Without the visit in hand
    ("squares", "f8"),  # Σw², as an update left it
    ("sizes", "f8"),  # Σ|w|, likewise
    ("added", "f8"),  # How much was updated since those were measured
    ("cost", "f8"),
]
WATCHED = 32
"""If the loss decides when to stop, its norms are measured so many times as often."""


class Truncated(NamedTuple):
    """The L1 penalty, alone or in the elastic net. Here too, w is the number of a row of weights.

    At each visit every weight is multiplied by `decay`, and after any update it moves `cut` towards
    0. A weight that reaches 0 first owes the rest, which comes off its next update. That is the
    cumulative penalty of Tsuruoka, Tsujii and Ananiadou, which scikit-learn uses too.

    A weight is kept as scale·(v moved `cuts` towards 0), so a visit changes those two numbers, and
    only an update changes v. Dense and sparse rows give the same numbers.
    """

    rows: Rows
    weights: Array
    lag: Array
    """A weight's sum over the visits is this and its `_sum`. Empty unless the average is wanted."""
    machines: Array
    decay: float
    log_decay: float
    cut: float
    l2: float
    l1: float
    period: float
    """The norms are measured again once so many weights have been updated."""

    def score(self, w: Any, i: int) -> float:
        weights, cuts, total = self.weights[w], self.machines[w]["cuts"], 0.0
        for p in places(self.rows, i):
            j, x = entry(self.rows, i, p)
            total += _towards_0(weights[j]["v"], cuts) * x
        return total * self.machines[w]["scale"]  # type: ignore[no-any-return]

    def shrink(self, w: Any) -> None:
        machine, decay = self.machines[w], self.decay
        if machine["scale"] * decay < SMALLEST_SCALE:
            _settle(self, w)
        machine["cost"] += self.l2 * machine["squares"] / 2 + self.l1 * machine["sizes"]
        machine["squares"] *= decay * decay
        machine["sizes"] *= decay
        machine["visits"] += 1
        machine["scale"] *= decay
        machine["cuts_before"] = machine["cuts"]
        machine["cuts"] += self.cut / machine["scale"]

    def add(self, w: Any, i: int, step: float) -> None:
        weights, lag, machine = self.weights[w], self.lag[w], self.machines[w]
        if machine["added"] >= self.period:
            _measure(self, w, i, step)
        before, scale, cuts = machine["visits"] - 1, machine["scale"], machine["cuts"]
        cuts_before, paid = machine["cuts_before"], (machine["earlier"] + before) * self.cut
        unit = 1 / scale
        sums, added = _sums(self, before) if len(lag) else (0.0, 0.0), 1
        for p in places(self.rows, i):
            j, x = entry(self.rows, i, p)
            if x == 0:
                continue
            weight, v = weights[j], weights[j]["v"]
            if v == 0:
                uncut = weight["uncut"]
            elif abs(v) <= cuts_before:
                uncut = _bury(self, w, j)
            else:
                uncut = math.copysign((abs(v) - cuts_before) * scale + paid, v)
                if len(lag):
                    lag[j] += _sum(v, sums)
            uncut += step * x
            size = abs(uncut) - (paid + self.cut)
            v = math.copysign(size * unit + cuts, uncut) * (size > 0)  # A branch is slower.
            weight["v"], weight["uncut"], added = v, uncut, added + 1
            if len(lag) and v:
                lag[j] -= _sum(v, sums)
        machine["added"] += added

    def seek(self, order: Array, t: int) -> int:
        return seek(self.rows, order, t)

    def settle(self, w: Array) -> Array:
        """Put the weights in w, and return their sums over the visits, if those are wanted."""
        _settle_all(self)
        w[:] = self.weights["v"]
        return self.lag


@inlined
def _towards_0(value: float, by: float) -> float:
    return value - min(max(value, -by), by)


@inlined
def _series(penalty: Truncated, n: float) -> float:
    """1 + decay + decay² + ..., to n terms."""
    return math.expm1(n * penalty.log_decay) / (penalty.decay - 1) if penalty.decay < 1 else n


@inlined
def _sums(penalty: Truncated, n: float) -> tuple[float, float]:
    """Of the scale, and of scale·cuts, over the first n visits."""
    scales, loss = penalty.decay * _series(penalty, n), 1 - penalty.decay
    return scales, penalty.cut * ((n - scales) / loss if loss else n * (n + 1) / 2)


@inlined
def _sum(v: float, sums: tuple[float, float]) -> float:
    """Of a weight over those visits, had it been kept as v and not reached 0."""
    return v * sums[0] - math.copysign(sums[1], v)


@inlined
def _bury(penalty: Truncated, k: int, j: int) -> float:
    """For a weight that has reached 0 since its last update: end its sum, and return `uncut`."""
    v, cut, loss = penalty.weights[k, j]["v"], penalty.cut, 1 - penalty.decay
    lasts = math.log1p(abs(v) * loss / cut) / -penalty.log_decay if loss else abs(v) / cut
    visits = max(np.ceil(lasts) - 1, 0.0)
    if penalty.lag.shape[1]:
        penalty.lag[k, j] += _sum(v, _sums(penalty, visits))
    last = -penalty.decay * _series(penalty, visits - lasts)  # The share of a cut that ended it
    return math.copysign((penalty.machines[k]["earlier"] + visits + last) * cut, v)


@inlined
def _settle(penalty: Truncated, k: int) -> None:
    """Make v the weights themselves, and begin the scale and the cuts again."""
    weights, lag, machine = penalty.weights[k], penalty.lag[k], penalty.machines[k]
    sums = _sums(penalty, machine["visits"])
    for j in range(len(weights)):
        weight, v = weights[j], weights[j]["v"]
        if abs(v) > machine["cuts"] and len(lag):
            lag[j] += _sum(v, sums)
        elif 0 < abs(v) <= machine["cuts"]:
            weight["uncut"] = _bury(penalty, k, j)
        weight["v"] = _towards_0(v, machine["cuts"]) * machine["scale"]
    machine["earlier"] += machine["visits"]
    machine["visits"], machine["scale"], machine["cuts"] = 0.0, 1.0, 0.0


@compiled
def _settle_all(penalty: Truncated) -> None:
    for k in range(len(penalty.machines)):
        _settle(penalty, k)


@inlined
def _measure(penalty: Truncated, k: int, i: int, step: float) -> None:
    """The norms as this update leaves them, before its cut. They count in the loss."""
    weights, machine = penalty.weights[k], penalty.machines[k]
    scale, cuts, squares, sizes = machine["scale"], machine["cuts_before"], 0.0, 0.0
    for j in range(len(weights)):
        old = _towards_0(weights[j]["v"], cuts) * scale
        squares, sizes = squares + old * old, sizes + abs(old)
    for p in places(penalty.rows, i):
        j, x = entry(penalty.rows, i, p)
        old = _towards_0(weights[j]["v"], cuts) * scale
        squares += step * x * (2 * old + step * x)
        sizes += abs(old + step * x) - abs(old)
    machine["squares"], machine["sizes"], machine["added"] = squares, sizes, 0.0


def truncated(
    rows: Rows, w: Array, sums: Array, decay: float, cut: float, l2: float, l1: float, watched: bool
) -> Truncated:
    weights, machines = np.zeros(w.shape, _WEIGHT), np.zeros(len(w), _MACHINE)
    weights["v"], machines["scale"], machines["added"] = w, 1, np.inf
    machines["squares"], machines["sizes"] = np.einsum("ij,ij->i", w, w), abs(w).sum(axis=1)
    period = w.shape[1] / (WATCHED if watched else 1)
    return Truncated(rows, weights, sums, machines, decay, math.log(decay), cut, l2, l1, period)
