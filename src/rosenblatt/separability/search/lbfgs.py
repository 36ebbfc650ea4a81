"""A first try for data with very many columns, where Wolfe's dense basis would be too large.

It minimises Σ max(0, 1 - z·v)² by L-BFGS, which needs only products with the rows. If the loss
does not reach 0, it ends up on the rows whose hulls meet, which is where Wolfe's method starts.
"""

from collections import deque

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.separability.deadline import Deadline
from rosenblatt.separability.oracle import Oracle
from rosenblatt.separability.search.working_set import Scaling
from rosenblatt.separability.shards import FloatRows, joined

STEPS = 2000
MEMORY = 8


def descend(oracle: Oracle, scaling: Scaling) -> tuple[Array, FloatRows]:
    """A hyperplane, which may well not separate, and the working set behind it."""
    columns = np.flatnonzero(scaling.scale)
    count = 2 * len(columns) + 2
    working, point = oracle.sample(count), np.zeros(len(columns) + 1)
    while True:
        point = _minimise(working, scaling, point, oracle.deadline)
        plane = scaling.plane(point, columns)
        if working.scores(plane).min() <= 0:
            return plane, working
        fresh = oracle.worst(plane, 0.1, count)
        fresh = fresh.take(np.flatnonzero(~np.isin(fresh.numbers, working.numbers)))
        if not len(fresh):
            return plane, working
        working = joined([working, fresh])


def _minimise(floats: FloatRows, scaling: Scaling, point: Array, deadline: Deadline) -> Array:
    columns = np.flatnonzero(scaling.scale)
    scale, offset = scaling.scale[columns], scaling.offset[columns]

    def gradient(scores: Array) -> Array:
        push = np.minimum(scores - 1, 0) * floats.signs
        slopes = (push @ floats.values)[columns] * scale + push.sum() * offset
        return np.concatenate([[push.sum() * scaling.one], slopes])

    history: deque[tuple[Array, Array]] = deque(maxlen=MEMORY)
    scores = floats.scores(scaling.plane(point, columns))
    slope = gradient(scores)
    for _ in range(STEPS):
        deadline.check()
        if scores.min() > 0.5 or slope @ slope < 1e-12:
            break
        direction = -_newton_like(slope, history)
        change = floats.scores(scaling.plane(direction, columns))
        length = _line_search(1 - scores, change)
        point, scores, before = point + length * direction, scores + length * change, slope
        slope = gradient(scores)
        if length * direction @ (slope - before) <= 0:
            break
        history.append((length * direction, slope - before))
    return point


def _newton_like(slope: Array, history: deque[tuple[Array, Array]]) -> Array:
    """The two-loop recursion."""
    shares = []
    for step, turn in reversed(history):
        shares.append(step @ slope / (step @ turn))
        slope = slope - shares[-1] * turn
    if history:
        step, turn = history[-1]
        slope = slope * (step @ turn / (turn @ turn))
    for step, turn in history:
        slope = slope + (shares.pop() - turn @ slope / (step @ turn)) * step
    return slope


def _line_search(lack: Array, change: Array) -> float:
    """Newton's method on the loss along a line, which is piecewise quadratic."""
    length = 0.0
    for _ in range(4):
        active = lack > length * change
        if (curvature := change[active] @ change[active]) > 0:
            length = float(lack[active] @ change[active] / curvature)
    return length
