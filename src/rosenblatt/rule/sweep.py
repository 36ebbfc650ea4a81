"""The perceptron: score a row, and if it is wrong, add it.

`sweep` is the only statement of the rule in Python. It runs compiled on floats, and interpreted on
fractions and on tables small enough for pencil and paper. `rows.py` provides the primal and the
dual form. `joint_sweep` is its multiclass counterpart.
"""

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.rule.compiler import compiled, inlined
from rosenblatt.rule.rows import Rows, add, allow, estimate, score, seek, shrink
from rosenblatt.rule.state import Rule, State

UPDATES, MISTAKES, LOSS = range(3)  # The columns of a tally.


@compiled
def sweep(
    rows: Rows,
    labels: Array,
    importance: Array,
    order: Array,
    machines: Array,
    rule: Rule,
    state: State,
    tally: Array,
    log: Array,
    held: State | None,
) -> tuple[int, int]:
    """Visit the rows in `order`, and return the number of visits and of updates.

    It stops early at a score that is not finite, and once a log that has any room is full.
    If a state is `held`, that one scores every row, so the updates add up to the whole gradient.
    """
    judge, updates = state if held is None else held, 0
    t = seek(rows, order, 0)
    while t < len(order):
        i = order[t]
        for k in machines:
            y = sign(labels[i], k, len(state.b))
            s = signed_score(rows, judge.w[k], judge.b[k], i, y, rule.margin)
            if s - s != 0:
                return t, updates
            shrink(rows, state.w[k])
            if s > rule.margin or (s == 0 and y == rule.tie):
                continue
            step = y * allow(rows, i, rule.rate * (importance[i] if len(importance) else 1))
            if step:
                add(rows, state.w[k], i, step)  # w ← w + η·y·x
                state.b[k] += step * rule.bias_step  # b ← b + η·y
                remember(rows, i, k, t, step, rule, state, log, updates)
                updates += 1
            count(tally[k], s, rule.margin, step)
        if 0 < len(log) <= updates:
            return t + 1, updates
        t = seek(rows, order, t + 1)
    return len(order), updates


@compiled
def joint_sweep(
    rows: Rows,
    labels: Array,
    importance: Array,
    order: Array,
    scores: Array,
    rule: Rule,
    state: State,
    tally: Array,
    log: Array,
    held: State | None,
) -> tuple[int, int]:
    """Like `sweep`: add a wrong row to its own class, and take it from the best of the others."""
    judge, updates = state if held is None else held, 0
    for t in range(len(order)):
        i = order[seek(rows, order, t)]
        own = class_of(labels, i)
        rival, lead = best_rival(rows, judge.w, judge.b, i, own, rule.margin, scores)
        if lead - lead != 0:
            return t, updates
        for k in range(len(scores)):
            shrink(rows, state.w[k])
        if lead > rule.margin:
            continue
        if rule.tie > 0:
            rival = last_equal(scores, own, rival)
        if lead == 0 and rule.tie * (own - rival) > 0:
            continue
        rate = allow(rows, i, rule.rate * (importance[i] if len(importance) else 1))
        if rate:
            for k, step in ((own, rate), (rival, -rate)):
                add(rows, state.w[k], i, step)
                state.b[k] += step * rule.bias_step
                remember(rows, i, k, t, step, rule, state, log, updates)
                updates += 1
        count(tally[0], lead, rule.margin, rate)
        if 0 < len(log) <= updates:
            return t + 1, updates
    return len(order), updates


@inlined
def class_of(labels: Array, i: int) -> int:
    return np.int64(labels[i])  # type: ignore[return-value]


@inlined
def sign(label: int, k: int, n_machines: int) -> int:
    """Machine k takes class k as positive. A lone machine takes class 1."""
    return 1 if label == k + (n_machines == 1) else -1


@inlined
def signed_score(rows: Rows, w: Array, b: float, i: int, y: int, margin: float) -> float:
    """y·(w·x + b), near enough that it compares with 0 and the margin as the plain sum does."""
    value, doubt = estimate(rows, w, i)
    low, high = (y * value - doubt) + y * b, (y * value + doubt) + y * b
    if low > margin or high < 0 or (low > 0 and high <= margin):
        return y * (value + b)
    return y * (score(rows, w, i) + b)


@inlined
def best_rival(
    rows: Rows, w: Array, b: Array, i: int, own: int, margin: float, scores: Array
) -> tuple[int, float]:
    """The wrong class with the highest score, and the lead of the row's own class over it."""
    doubt = 0.0
    for k in range(len(b)):
        value, error = estimate(rows, w[k], i)
        scores[k] = value + b[k]
        doubt += error + 1e-15 * abs(scores[k]) if error else 0.0
    rival, lead, gap = _rank(scores, own)
    if not min(gap, abs(lead), abs(lead - margin)) >= doubt:
        for k in range(len(b)):
            scores[k] = score(rows, w[k], i) + b[k]
        rival, lead, gap = _rank(scores, own)
    return rival, lead


@inlined
def _rank(scores: Array, own: int) -> tuple[int, float, float]:
    rival, best, second, unfit = 0, -np.inf, -np.inf, 0
    for k in range(len(scores)):
        unfit += scores[k] - scores[k]  # NaN unless every score is finite.
        if k != own:
            second = max(second, min(best, scores[k]))
            if scores[k] > best:
                rival, best = k, scores[k]
    return rival, scores[own] - best + unfit, best - second


@inlined
def last_equal(scores: Array, own: int, rival: int) -> int:
    """The last of the wrong classes that score as this one does."""
    for k in range(rival + 1, len(scores)):
        if k != own and scores[k] == scores[rival]:
            rival = k
    return rival


@inlined
def remember(
    rows: Rows, i: int, k: int, t: int, step: float, rule: Rule, state: State, log: Array, n: int
) -> None:
    """Keep what the average and the log need to know of update n."""
    visit = state.visits[k] + t
    if state.lag_w.size:
        add(rows, state.lag_w[k], i, step * visit)
    if state.lag_b.size:
        state.lag_b[k] += step * rule.bias_step * visit
    if len(log):
        entry = log[n]
        entry["visit"], entry["row"], entry["machine"], entry["step"] = visit, i, k, step


@inlined
def count(tally: Array, s: float, margin: float, step: float) -> None:
    tally[UPDATES] += int(step != 0)
    tally[MISTAKES] += int(s <= 0)
    tally[LOSS] += margin - s


@compiled
def count_errors(
    rows: Rows,
    labels: Array,
    importance: Array,
    order: Array,
    w: Array,
    b: Array,
    k: int,
    most: float,
) -> float:
    total = 0.0
    for i in order:
        if not signed_score(rows, w[k], b[k], i, sign(labels[i], k, len(b)), 0.0) > 0:
            total += importance[i] if len(importance) else 1.0
            if total >= most:
                break
    return total


@compiled
def count_joint_errors(
    rows: Rows,
    labels: Array,
    importance: Array,
    order: Array,
    w: Array,
    b: Array,
    scores: Array,
    most: float,
) -> float:
    total = 0.0
    for i in order:
        if not best_rival(rows, w, b, i, class_of(labels, i), 0.0, scores)[1] > 0:
            total += importance[i] if len(importance) else 1.0
            if total >= most:
                break
    return total
