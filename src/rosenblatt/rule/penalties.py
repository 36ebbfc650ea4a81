"""Between a learner's plain weights and the form in which a penalty keeps them."""

import math

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.learning.penalties.l1 import Truncated, truncated
from rosenblatt.learning.penalties.l2 import Decaying, decaying
from rosenblatt.rule.rows import Dense, Rows
from rosenblatt.rule.settings import Penalty
from rosenblatt.rule.state import Learner, State

_NO_ROWS = Dense(np.zeros((0, 0)))


class Ledger:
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
