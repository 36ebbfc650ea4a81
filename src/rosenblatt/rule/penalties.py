"""A penalty is a kind of rows. It keeps the weights in its own form until a pass ends."""

import math

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.rule.compiler import compiled
from rosenblatt.rule.decaying import Decaying, decaying
from rosenblatt.rule.rows import Dense, Rows, Sparse
from rosenblatt.rule.settings import Penalty
from rosenblatt.rule.state import Learner, State
from rosenblatt.rule.truncated import Truncated, truncated

_NO_ROWS = Dense(np.zeros((0, 0)))


class PenalisedWeights:
    """It lasts for one fit, as the debts of scikit-learn's L1 penalty do."""

    @np.errstate(all="ignore")
    def __init__(self, learner: Learner, penalty: Penalty, watched: bool) -> None:
        """`watched` says whether the loss decides when to stop."""
        w, _, visits, lag_w, _ = learner.state
        w, rate = w.astype(float), learner.rule.rate
        sums = w * visits[:, None] - lag_w if lag_w.size else np.zeros(lag_w.shape)
        decay = max(1 - rate * penalty.l2, 1e-100)
        # With a margin the cut is in the rows' own units, so that rescaling X changes nothing.
        l1 = penalty.l1 * (math.sqrt(learner.scale.size.value) if learner.scale else 1.0)
        self._kept: Decaying | Truncated = (
            truncated(_NO_ROWS, w, sums, decay, rate * l1, penalty.l2, l1, watched)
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
        sums = self._kept.settle(state.w)
        if state.lag_w.size:
            state.lag_w[:] = state.w * state.visits[:, None] - sums
        costs = self._kept.machines["cost"].copy()
        self._kept.machines["cost"] = 0
        return costs


@compiled
def repeats_a_column(rows: Sparse, seen_in: Array) -> bool:
    """Whether a row has two entries for one column. `seen_in` starts as -1 for each."""
    for i in range(len(rows.indptr) - 1):
        for p in range(rows.indptr[i], rows.indptr[i + 1]):
            if seen_in[rows.indices[p]] == i:
                return True
            seen_in[rows.indices[p]] = i
    return False
