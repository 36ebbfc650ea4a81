"""Late in a run, skip the rows that provably cannot be mistakes.

Take the weights v = (w, b) and a row z = y·(x, 1). Against a unit reference r, split v into
c·r and a remainder e. Then v·z >= ‖z‖·(c·cos(r, z) - ‖e‖). So a row whose cosine with the
reference is above ‖e‖/c, the tangent of the angle that the weights have turned since, is still
right. Skipping it changes no update.
"""

from typing import Any, NamedTuple

import numpy as np

from rosenblatt.inputs import Array, blocks
from rosenblatt.learning.compiler import inlined, vectorised
from rosenblatt.learning.rows import add_scaled, dot, quick_dot
from rosenblatt.learning.rule import Rule, State

TURN, SCORED = range(2)


class Screened(NamedTuple):
    """Dense rows for one machine."""

    X: Array
    cosines: Array
    reference: Array
    """A unit vector: the weights, then the bias in units of the constant feature."""
    w: Array
    b: Array
    unit: float
    clearance: float
    """The margin, over the length of the shortest row."""
    gauge: Array
    """The cosine above which rows are safe, and how many rows have been scored."""

    def score(self, w: Array, i: int) -> Any:
        return dot(w, self.X[i])

    def estimate(self, w: Array, i: int) -> tuple[float, float]:
        return quick_dot(w, self.X[i])

    def add(self, w: Array, i: int, step: Any) -> None:
        add_scaled(w, self.X[i], step)
        self.gauge[TURN] = np.nan  # To be measured once the bias has moved too.

    def seek(self, order: Array, t: int) -> int:
        if np.isnan(self.gauge[TURN]):
            self.gauge[TURN] = _turn(self)
        turn = self.gauge[TURN]
        while t < len(order) and self.cosines[order[np.uint64(t)]] > turn:
            t += 1
        self.gauge[SCORED] += 1
        return t


@vectorised
def _split(w: Array, bias: float, reference: Array) -> tuple[float, float]:
    along, square = bias * reference[len(w)], bias * bias
    for j in range(len(w)):
        along += np.float64(w[j]) * reference[j]
        square += np.float64(w[j]) * np.float64(w[j])
    return along, square


@inlined
def _turn(rows: Screened) -> float:
    along, square = _split(rows.w, rows.b[0] / rows.unit, rows.reference)
    if not (along > 1e-15 and square < 1e30):  # Far from here, scores underflow or overflow.
        return np.inf
    # The allowance covers the rounding here, in the cosines and in the plain score.
    allowance = (len(rows.w) + 4) * (1e-7 + 4 * np.finfo(rows.w.dtype).eps)
    remainder = np.sqrt(max(square - along * along, 0.0)) + allowance * np.sqrt(square)
    return float((remainder + rows.clearance) / along)


def screen(X: Array, labels: Array, rule: Rule, state: State) -> Screened:
    """Take the present weights as the reference."""
    unit = float(np.sqrt(rule.bias_step))
    reference = np.append(state.w[0].astype(float), state.b[0] / unit if unit else 0.0)
    cosines, shortest = np.empty(len(X), np.float32), np.inf
    with np.errstate(all="ignore"):
        reference /= np.linalg.norm(reference)
        for block in blocks(X):
            rows = X[block].astype(float, copy=False)
            lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows) + rule.bias_step)
            along = (rows @ reference[:-1] + unit * reference[-1]) / lengths
            usable = (lengths > 1e-15) & (lengths < 1e15)
            cosines[block] = np.where(usable, np.where(labels[block], along, -along), -1)
            shortest = min(shortest, lengths.min(where=usable, initial=np.inf))
    clearance = float(rule.margin / shortest * (1 + 1e-6))
    gauge = np.array([np.nan, 0.0])
    return Screened(X, cosines, reference, state.w[0], state.b, unit or 1.0, clearance, gauge)
