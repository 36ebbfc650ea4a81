"""The vote and the pocket, both read from the log of updates."""

from typing import Any

import numpy as np

from rosenblatt.core.arrays import Array, is_sparse, stacked
from rosenblatt.core.messages import progress
from rosenblatt.learning.classifiers import Linear, Voted
from rosenblatt.learning.fit.examples import Examples
from rosenblatt.learning.rule import MACHINE, ROW, VISIT
from rosenblatt.learning.state import Learner


def steps_of(log: Array, labels: Array, importance: Array, learner: Learner) -> Array:
    """The signed step η·y of each logged update."""
    rows = log[:, ROW]
    own = labels[rows] == log[:, MACHINE] + (len(learner.state.b) == 1)
    steps: Array = np.where(own, learner.rule.rate, -learner.rule.rate)
    return steps * importance[rows] if len(importance) else steps


def vote(data: Examples, log: Array, before: Learner, after: Learner, earlier: Any) -> Voted:
    """All the weights of this run, after those of the run that it continues."""
    log = log[np.lexsort((log[:, MACHINE], log[:, VISIT]))]
    steps = steps_of(log, data.labels, data.importance, after)
    rows, log[:, ROW] = np.unique(log[:, ROW], return_inverse=True)
    start = Linear(before.state.w.astype(float), before.state.b)
    support, bias_steps = data.X[rows].astype(float), steps * after.rule.bias_step
    if isinstance(earlier, Voted):
        log[:, ROW] += earlier.support.shape[0]
        start, support = earlier.start, stacked([earlier.support, support])
        log, steps = np.vstack([earlier.log, log]), np.append(earlier.steps, steps)
        bias_steps = np.append(earlier.bias_steps, bias_steps)
    return Voted(start, support, log, steps, bias_steps, after.state.visits.copy(), after.joint)


def pocket(data: Examples, log: Array, before: Learner, earlier: Any) -> Linear:
    """Each machine's earliest weights with the fewest errors on all the rows."""
    w, b = before.state.w.copy(), before.state.b.copy()
    held = earlier if isinstance(earlier, Linear) else Linear(w, b)
    best = Linear(held.w.astype(w.dtype), held.b.copy())
    # With the hardest rows first, a count passes the record, and can stop, soonest.
    hardness = np.bincount(log[:, ROW], minlength=len(data.labels))
    order = np.argsort(-hardness, kind="stable").astype(np.uint32)
    machines = [None] if before.joint else range(len(b))
    fewest = {k: data.errors(best.w, best.b, k, np.inf, order) for k in machines}

    steps = steps_of(log, data.labels, data.importance, before)
    with progress("Filling the pocket", "updates", len(log)) as advance:
        for n, ((_, i, k), step) in enumerate(zip(log.tolist(), steps.tolist(), strict=True)):
            if is_sparse(data.X):
                cells = slice(*data.X.indptr[i : i + 2])
                np.add.at(w[k], data.X.indices[cells], step * data.X.data[cells])
            else:
                w[k] += step * data.X[i]
            b[k] += step * before.rule.bias_step
            advance(1)
            if before.joint and n % 2 == 0:  # A joint update is logged in two halves.
                continue
            machine = None if before.joint else k
            if (errors := data.errors(w, b, machine, fewest[machine], order)) < fewest[machine]:
                fewest[machine], span = errors, before.span(k)
                best.w[span], best.b[span] = w[span], b[span]
    return best
