"""Count the rows that fixed weights get wrong, stopping once there are too many."""

from typing import Any

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.learning.jit.compiler import compiled
from rosenblatt.learning.rule import best_rival, sign, signed_score


@compiled
def count_errors(
    rows: Any,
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
    rows: Any,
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
        own: Any = np.int64(labels[i])
        if not best_rival(rows, w, b, i, own, 0.0, scores)[1] > 0:
            total += importance[i] if len(importance) else 1.0
            if total >= most:
                break
    return total
