"""Late in a run, skip the rows that provably cannot be mistakes.

Take the weights v = (w, b) and a row z = y·(x, 1). Against a unit reference r, split v into
c·r and a remainder e. Then v·z >= ‖z‖·(c·cos(r, z) - ‖e‖). So a row whose cosine with the
reference is above ‖e‖/c, the tangent of the angle that the weights have turned since, is still
right. Skipping it changes no update.
"""

from typing import NamedTuple

import numpy as np

from rosenblatt.core.arrays import Array, blocks
from rosenblatt.rule.compiler import inlined, vectorised
from rosenblatt.rule.rows import add_scaled, dot, epsilon, fetch, quick_dot
from rosenblatt.rule.state import Rule, State

TURN, SCORED = range(2)
NEAR_SHARE = 0.05


class Screened(NamedTuple):
    """Dense rows for one machine."""

    X: Array
    cosines: Array
    near: float
    strides: Array
    """How far it is from each row to the next whose cosine is at most `near`."""
    later: Array
    """A row of that kind some way ahead, to fetch."""
    reference: Array
    """A unit vector: the weights, then the bias in units of the constant feature."""
    w: Array
    b: Array
    unit: float
    clearance: float
    """The margin, over the length of the shortest row."""
    gauge: Array
    """The cosine above which rows are safe, and how many rows have been scored."""

    def score(self, w: Array, i: int) -> float:
        return dot(w, self.X[i])

    def estimate(self, w: Array, i: int) -> tuple[float, float]:
        return quick_dot(w, self.X[i])

    def add(self, w: Array, i: int, step: float) -> None:
        add_scaled(w, self.X[i], step)
        self.gauge[TURN] = np.nan  # To be measured once the bias has moved too.

    def seek(self, order: Array, t: int) -> int:
        if np.isnan(self.gauge[TURN]):
            self.gauge[TURN] = _turn(self)
        turn = self.gauge[TURN]
        while t < len(order) and self.cosines[order[np.uint64(t)]] > turn:
            t += self.strides[order[np.uint64(t)]] if turn <= self.near else 1
        self.gauge[SCORED] += 1
        if t < len(order):
            fetch(self.X, self.later[order[t]] * self.X.shape[1], self.X.shape[1])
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
    allowance = (len(rows.w) + 4) * (1e-7 + 4 * epsilon(rows.w))
    remainder = np.sqrt(max(square - along * along, 0.0)) + allowance * np.sqrt(square)
    return float((remainder + rows.clearance) / along)


def screen(X: Array, labels: Array, rule: Rule, state: State, in_order: bool) -> Screened:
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
    near, strides = -np.inf, np.ones(len(X), np.uint8)
    later = np.zeros(len(X), np.uint32)
    if in_order:
        near = float(np.quantile(cosines[:: len(X) // 4096 + 1], NEAR_SHARE))
        stops = np.append(np.flatnonzero(~(cosines > np.float64(near))), len(X))
        ahead = np.repeat(stops, np.diff(stops, prepend=0))
        later[:] = np.repeat(np.roll(stops, -4), np.diff(stops, prepend=0))
        strides[:] = np.minimum(ahead - np.arange(len(X)), 255)
    gauge = np.array([np.nan, 0.0])
    return Screened(
        X,
        cosines,
        near,
        strides,
        later,
        reference,
        state.w[0],
        state.b,
        unit or 1.0,
        clearance,
        gauge,
    )
