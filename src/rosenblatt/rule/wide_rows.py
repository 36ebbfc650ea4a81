"""Score a dense row for five classes each time that it is loaded.

The rounding is bounded by way of Σ|w·x| <= ‖w‖·‖x‖, so each class costs one multiply-add for
each column.
"""

from typing import Any, NamedTuple

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.rule.compiler import inlined
from rosenblatt.rule.rows import Dense, add_scaled, dot, rounding, seek
from rosenblatt.rule.state import State
from rosenblatt.rule.vectors import dots, sums

WIDE = 64
"""On narrower rows it gains nothing."""


class WideRows(NamedTuple):
    """What the rule passes for w is the number of a row of weights."""

    rows: Dense
    w: Array
    classes: Array
    """Those to score, with the last repeated up to a multiple of five."""
    scores: Array
    """Of the row being visited."""
    lengths: Array
    """Of each class's weights, or NaN if they have moved since. The last is the row's."""
    underflow: float
    """The most that a sum of products can lose by it."""

    def seek(self, order: Array, t: int) -> int:
        if t < len(order):
            x, w, scores = self.rows.X[order[t]], self.w, self.scores
            for n in range(0, len(self.classes), 5):
                a, b, c, d, e = _five(self.classes, n)
                found = dots((w[a], w[b], w[c], w[d], w[e]), x)
                scores[a], scores[b], scores[c], scores[d], scores[e], square = found
            self.lengths[len(w)] = np.sqrt(square + self.underflow)
        return seek(self.rows, order, t)

    def estimate(self, w: Any, i: int) -> tuple[float, float]:
        weights, lengths = self.w[w], self.lengths
        if np.isnan(lengths[w]):
            lengths[w] = np.sqrt(sums(weights, weights)[0] + self.underflow)
        size = lengths[w] * lengths[len(self.w)]
        return self.scores[w], size * rounding(weights, self.rows.X[i]) + self.underflow

    def score(self, w: Any, i: int) -> float:
        return dot(self.w[w], self.rows.X[i])

    def add(self, w: Any, i: int, step: float) -> None:
        if isinstance(w, int):
            add_scaled(self.w[w], self.rows.X[i], step)
            self.lengths[w] = np.nan
        else:  # The lag of the average
            add_scaled(w, self.rows.X[i], step)


@inlined
def _five(numbers: Array, n: int) -> tuple[int, int, int, int, int]:
    return numbers[n], numbers[n + 1], numbers[n + 2], numbers[n + 3], numbers[n + 4]


def wide_rows(rows: Dense, state: State, classes: Array | None) -> tuple[WideRows, State]:
    """What the rule is given in place of the plain rows and state. None means every class."""
    count, width = state.w.shape
    numbers = np.arange(count)
    classes = numbers if classes is None else classes
    padded = classes.take(np.arange(-(-len(classes) // 5) * 5), mode="clip")
    underflow = 4 * width * float(np.finfo(state.w.dtype).tiny)
    scores, lengths = np.empty(count), np.full(count + 1, np.nan)
    return WideRows(rows, state.w, padded, scores, lengths, underflow), state._replace(w=numbers)
