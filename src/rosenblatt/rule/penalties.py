"""The penalties, as kinds of rows. Each keeps the weights in its own form until a pass ends."""

import math
from typing import Any, NamedTuple

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.rule.compiler import compiled, inlined
from rosenblatt.rule.rows import Dense, Rows, entry, estimate, fetch, places, score, seek
from rosenblatt.rule.settings import Penalty
from rosenblatt.rule.state import Learner, State

_NO_ROWS = Dense(np.zeros((0, 0)))


class PenalisedWeights:
    """It lasts for one fit, as the debts of scikit-learn's L1 penalty do."""

    @np.errstate(all="ignore")
    def __init__(self, learner: Learner, penalty: Penalty) -> None:
        w, _, visits, lag_w, _ = learner.state
        w, rate = w.astype(float), learner.rule.rate
        sums = w * visits[:, None] - lag_w if lag_w.size else np.zeros(w.shape)
        decay = max(1 - rate * penalty.l2, 1e-300)
        # With a margin the cut is in the rows' own units, so that rescaling X changes nothing.
        l1 = penalty.l1 * (math.sqrt(learner.scale.size.value) if learner.scale else 1.0)
        self._kept: Decaying | Truncated = (
            truncated(_NO_ROWS, w, sums, decay, rate * l1, penalty.l2, l1)
            if penalty.l1
            else decaying(_NO_ROWS, w, sums, decay, penalty.l2)
        )

    def around(self, rows: Rows, state: State) -> tuple[Rows, State]:
        """What the rule is given in place of the plain rows and state."""
        numbers = np.arange(len(state.b))
        return self._kept._replace(rows=rows), state._replace(w=numbers, lag_w=numbers[:0])

    @np.errstate(all="ignore")
    def settle(self, state: State) -> Array:
        """Bring the state up to date, and return each machine's penalty since the last time."""
        state.w[:], sums = self._kept.settled()
        if state.lag_w.size:
            state.lag_w[:] = state.w * state.visits[:, None] - sums
        costs = self._kept.machines["cost"].copy()
        self._kept.machines["cost"] = 0
        return costs


SMALLEST_SCALE = 1e-6
"""Here the scale is folded into v, since the average loses as many digits as it has zeros."""


class Decaying(NamedTuple):
    """The L2 penalty: at each visit every weight is multiplied by `decay`.

    The weights are kept as scale·v, so a visit changes one number. Their sum over the visits, which
    gives the average, is v·(the sum of the scales) - lag. What the rule passes for w is the number
    of a row of weights.
    """

    rows: Rows
    v: Array
    lag: Array
    machines: Array
    decay: float
    l2: float

    def score(self, w: Any, i: int) -> float:
        return score(self.rows, self.v[w], i) * self.machines[w]["scale"]  # type: ignore[no-any-return]

    def estimate(self, w: Any, i: int) -> tuple[float, float]:
        value, doubt = estimate(self.rows, self.v[w], i)
        return value * self.machines[w]["scale"], doubt * self.machines[w]["scale"]

    def shrink(self, w: Any) -> None:
        machine = self.machines[w]
        machine["cost"] += self.l2 * machine["squares"] / 2
        machine["squares"] *= self.decay * self.decay
        machine["scale"] *= self.decay
        if machine["scale"] < SMALLEST_SCALE:
            _rescale(self.v[w], self.lag[w], machine)
        machine["earlier"] = machine["scales"]
        machine["scales"] += machine["scale"]

    def add(self, w: Any, i: int, step: float) -> None:
        v, lag, machine, growth = self.v[w], self.lag[w], self.machines[w], 0.0
        step, earlier = step / machine["scale"], machine["earlier"]
        for p in places(self.rows, i):
            j, x = entry(self.rows, i, p)
            growth += step * x * (2 * v[j] + step * x)
            v[j] += step * x
            lag[j] += step * x * earlier
        machine["squares"] += growth * machine["scale"] ** 2

    def seek(self, order: Array, t: int) -> int:
        return seek(self.rows, order, t)

    def settled(self) -> tuple[Array, Array]:
        """The weights, and their sums over the visits."""
        scale, scales = self.machines["scale"][:, None], self.machines["scales"][:, None]
        return self.v * scale, self.v * scales - self.lag


@inlined
def _rescale(v: Array, lag: Array, machine: Any) -> None:
    for j in range(len(v)):
        lag[j] -= v[j] * machine["scales"]
        v[j] *= machine["scale"]
    machine["scale"], machine["scales"] = 1.0, 0.0


def decaying(rows: Rows, w: Array, sums: Array, decay: float, l2: float) -> Decaying:
    names = "scale", "scales", "earlier", "squares", "cost"
    machines = np.zeros(len(w), [(name, "f8") for name in names])
    machines["scale"], machines["squares"] = 1, np.square(w).sum(axis=1)
    return Decaying(rows, w, -sums, machines, decay, l2)


_WEIGHT = [(name, "f8") for name in ("value", "stamp", "paid", "total")]
"""Its value after visit number `stamp`; what the cuts have added; the sum that gives its mean."""
_MACHINE = [(name, "f8") for name in ("clock", "squares", "sizes", "l2", "l1", "cost")]
"""Its visits; Σw² and Σ|w|, now and as the last update left them; the sum of the penalty."""


class Truncated(NamedTuple):
    """The L1 penalty, alone or in the elastic net. Here too, w is the number of a row of weights.

    At each visit every weight is multiplied by `decay`, and after any update it moves `cut` towards
    0. A weight that reaches 0 first owes the rest, which comes off its next update. That is the
    cumulative penalty of Tsuruoka, Tsujii and Ananiadou, which scikit-learn uses too.

    A weight is brought up to date, in closed form, only when a row has a value for it. So a visit
    costs the row's own entries, and dense and sparse rows give the same numbers.
    """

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
