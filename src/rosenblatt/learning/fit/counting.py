"""Count the rows that fixed weights get wrong, stopping once there are too many."""

from rosenblatt.core.arrays import Array
from rosenblatt.rule.compiler import compiled
from rosenblatt.rule.rows import Rows
from rosenblatt.rule.sweep import best_rival, class_of, sign, signed_score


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
