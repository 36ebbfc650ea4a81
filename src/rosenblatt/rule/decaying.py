"""The L2 penalty, as a kind of rows."""

from typing import Any, NamedTuple

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.rule.compiler import inlined
from rosenblatt.rule.rows import Rows, entry, estimate, places, score, seek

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
    """Empty unless the average is wanted."""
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
            if len(lag):
                lag[j] += step * x * earlier
        machine["squares"] += growth * machine["scale"] ** 2

    def seek(self, order: Array, t: int) -> int:
        return seek(self.rows, order, t)

    def settle(self, w: Array) -> Array:
        """Put the weights in w, and return their sums over the visits, if those are wanted."""
        np.multiply(self.v, self.machines["scale"][:, None], out=w)
        return self.v * self.machines["scales"][:, None] - self.lag if self.lag.size else self.lag


@inlined
def _rescale(v: Array, lag: Array, machine: Any) -> None:
    for j in range(len(lag)):
        lag[j] -= v[j] * machine["scales"]
    for j in range(len(v)):
        v[j] *= machine["scale"]
    machine["scale"], machine["scales"] = 1.0, 0.0


def decaying(rows: Rows, w: Array, sums: Array, decay: float, l2: float) -> Decaying:
    names = "scale", "scales", "earlier", "squares", "cost"
    machines = np.zeros(len(w), [(name, "f8") for name in names])
    machines["scale"], machines["squares"] = 1, np.einsum("ij,ij->i", w, w)
    return Decaying(rows, w, -sums, machines, decay, l2)
