"""Float hyperplanes that get few rows wrong. They are guesses, to be counted exactly."""

from collections.abc import Iterator
from itertools import count

import numpy as np
from scipy import optimize, sparse, special

from rosenblatt.core.arrays import Array, Values, is_sparse
from rosenblatt.core.deadline import Deadline
from rosenblatt.solver.oracle import Oracle
from rosenblatt.solver.shards import FloatRows, smallest
from rosenblatt.solver.working_set import balanced

SAMPLE_CELLS = 10**7
PROGRAM_ROWS = 2000
PROGRAM_SECONDS = 2.0
"""The solver cannot hear Ctrl-C, so no call may be long."""


def proposals(oracle: Oracle) -> Iterator[Array]:
    """Logistic regression, and then reweighted linear programs from random starts, for ever."""
    width = len(oracle.coordinates.low)
    sample = oracle.sample(max(SAMPLE_CELLS // width, 10 * PROGRAM_ROWS))
    scaling, columns = balanced(oracle, sample), np.arange(width)
    rows = _signed(sample, scaling.cells(sample), scaling.one)
    start = np.zeros(width + 1)
    for steps in (5, 30, 200):
        start = _logistic(rows, start, steps, oracle.deadline)
        yield scaling.plane(start, columns)

    random, best = np.random.default_rng(0), start
    for restart in count():
        scores = rows @ (start if restart % 2 == 0 else best)
        near = smallest(abs(scores), PROGRAM_ROWS)
        costs = (
            1 / (1 + np.maximum(-scores[near], 0)) * random.lognormal(0, min(restart, 2), len(near))
        )
        for _ in range(6):
            if (direction := _least_hinge(rows[near], costs, oracle.deadline)) is None:
                break
            if np.count_nonzero(rows @ direction <= 0) <= np.count_nonzero(rows @ best <= 0):
                best = direction
                yield scaling.plane(direction, columns)
            costs, before = 1 / (1 + np.maximum(1 - rows[near] @ direction, 0)), costs
            if np.allclose(costs, before):
                break
        yield scaling.plane(best, columns)


def _signed(floats: FloatRows, cells: Values, one: float) -> Values:
    signs = floats.signs.astype(np.float64)[:, None]
    if is_sparse(cells):
        return sparse.csr_array(sparse.hstack([signs * one, cells.multiply(signs)]))
    return np.hstack([signs * one, cells * signs])


def _logistic(rows: Values, start: Array, steps: int, deadline: Deadline) -> Array:
    def loss(direction: Array) -> tuple[float, Array]:
        deadline.check()
        scores = rows @ direction
        return np.logaddexp(0, -scores).sum(), -special.expit(-scores) @ rows

    fit = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": steps})
    return np.asarray(fit.x)


def _least_hinge(rows: Values, costs: Array, deadline: Deadline) -> Array | None:
    """Minimise Σ cost·max(0, 1 - z·v), through the dual, which has one equation for each column."""
    deadline.check()
    solved = optimize.linprog(
        -np.ones(len(costs)),
        A_eq=rows.T,
        b_eq=np.zeros(rows.shape[1]),
        bounds=np.column_stack([np.zeros(len(costs)), costs / costs.max()]),
        options={"time_limit": min(deadline.remaining, PROGRAM_SECONDS), "presolve": False},
    )
    return -np.asarray(solved.eqlin.marginals) if solved.status == 0 else None
