"""On a small table, calling the compiled loop costs more than a pass, so one call runs several."""

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.rule.compiler import compiled, inlined
from rosenblatt.rule.orders import fisher_yates
from rosenblatt.rule.rows import Rows
from rosenblatt.rule.state import Rule, State
from rosenblatt.rule.sweep import MISTAKES, UPDATES, joint_sweep, sweep

# As parts of `sweep_repeatedly` they compile sooner than as loops of their own.
_sweep = inlined(sweep.plain)
_joint_sweep = inlined(joint_sweep.plain)
_shuffle = inlined(fisher_yates.plain)


@compiled
def sweep_repeatedly(
    rows: Rows,
    labels: Array,
    importance: Array,
    order: Array,
    machines: Array,
    scores: Array | None,
    rule: Rule,
    state: State,
    tallies: Array,
    log: Array,
    seed: int,
    draw: int,
    mistakes: float,
) -> tuple[int, int]:
    """Make a pass for each tally, and return the number of whole passes and the last one's visits.

    It stops sooner after so many mistakes, or when a machine makes a pass with no update.
    `scores` is None unless the rule is joint. With a negative seed the order stays as it is.
    """
    for made in range(len(tallies)):
        tally = tallies[made]
        if seed >= 0:
            _shuffle(order, seed, draw + made)
        if scores is None:
            visits, _ = _sweep(
                rows, labels, importance, order, machines, rule, state, tally, log, None
            )
        else:
            visits, _ = _joint_sweep(
                rows, labels, importance, order, scores, rule, state, tally, log, None
            )
        if visits < len(order):
            return made, visits
        for k in machines:
            mistakes -= tally[k, MISTAKES] if tally[k, UPDATES] else np.inf
            state.visits[k] += visits
        for k in range(len(tally), len(state.visits)):  # The other classes of a joint machine
            state.visits[k] += visits
        if not mistakes > 0:
            return made + 1, visits
    return len(tallies), len(order)
