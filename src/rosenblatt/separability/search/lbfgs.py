"""A first try for data with very many columns, where Wolfe's dense basis would be too large.

It minimises Σ max(0, 1 - z·v)² by L-BFGS, which needs only products with the rows. If the loss
does not reach 0, it ends up on the rows whose hulls meet, which is where Wolfe's method starts.
"""

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.deadline import Deadline
from rosenblatt.solver.oracle import Oracle
from rosenblatt.solver.shards import FloatRows, joined
from rosenblatt.solver.working_set import Scaling

STEPS = 2000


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


def _minimise(floats: FloatRows, scaling: Scaling, start: Array, deadline: Deadline) -> Array:
    from scipy.optimize import minimize

    columns = np.flatnonzero(scaling.scale)
    scale, offset = scaling.scale[columns], scaling.offset[columns]
    clear = False

    def loss(point: Array) -> tuple[float, Array]:
        nonlocal clear
        deadline.check()
        lack = np.maximum(1 - floats.scores(scaling.plane(point, columns)), 0)
        clear = lack.max() < 0.5
        push = -lack * floats.signs
        slopes = (push @ floats.values)[columns] * scale + push.sum() * offset
        return lack @ lack / 2, np.concatenate([[push.sum() * scaling.one], slopes])

    def stop_once_clear(_: Array) -> None:
        if clear:
            raise StopIteration

    options = {"maxiter": STEPS, "gtol": 1e-7, "ftol": 1e-13}
    found = minimize(
        loss, start, jac=True, method="L-BFGS-B", callback=stop_once_clear, options=options
    )
    return np.asarray(found.x)
