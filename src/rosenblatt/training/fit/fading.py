"""A pass whose average forgets: so many rows later, the weights of a visit count half."""

import math

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.rule.settings import Settings
from rosenblatt.rule.state import Learner
from rosenblatt.training.fit.examples import Examples

RUNS, HALF_LIVES = 4, 10
"""The end of a batch is cut into so many runs for each of so many half-lives."""


def fading_sweep(
    rows: Examples, learner: Learner, active: Array, settings: Settings, half_life: float
) -> Array:
    """The runs come in order, and only the rows of each are shuffled."""
    order = rows.order(settings, learner.passes)
    later = rows.n_rows - 1 - np.argsort(np.argsort(order))
    runs = np.minimum(later // math.ceil(min(half_life / RUNS, rows.n_rows)), RUNS * HALF_LIVES)
    tally, state = np.zeros((learner.n_machines, 3)), learner.state
    for run in range(runs.max(), -1, -1):
        seen = state.visits.copy()
        before = _sums(state.w, state.lag_w, seen), _sums(state.b, state.lag_b, seen)
        tally += rows.visit_in(order[runs == run], learner, active, settings)
        learner.penalty = None  # It has sums of its own, which would not fade.

        # The run's part in the average is its part of the faded rows, and not of all of them.
        new, visits = state.visits - seen, state.visits
        share = _faded(new, half_life) / _faded(visits, half_life)
        for weights, lag, old in (
            (state.w, state.lag_w, before[0]),
            (state.b, state.lag_b, before[1]),
        ):
            own = _sums(weights, lag, visits) - old
            average = share * own / new + (1 - share) * old / np.maximum(seen, 1)
            lag[:] = ((weights.T - average) * visits).T
    learner.passes += 1
    return tally


def _sums(weights: Array, lag: Array, visits: Array) -> Array:
    """Of the weights after each visit, with a column for each machine."""
    return np.asarray(weights.T * visits - lag.T)


def _faded(rows: Array, half_life: float) -> Array:
    """In proportion to what the latest so many rows count for."""
    with np.errstate(over="ignore"):
        return np.asarray(-np.expm1(-math.log(2) * rows / half_life))
