"""Whether more passes could help, where that is quick to decide."""

from dataclasses import dataclass
from typing import Any

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.matrix import Matrix

SECONDS = 1.0


@dataclass(frozen=True)
class QuickVerdict:
    status: str
    """A verdict: "separable", "inseparable" or "undecided"."""
    bound: Any = None
    """The result of `mistake_bound`, if that was quick too."""


def outlook(matrix: Matrix, signs: Array, intercept: bool, rate: Any, start: Array) -> QuickVerdict:
    from rosenblatt.api.analyses import mistake_bound
    from rosenblatt.api.checking import check

    status = check(matrix, signs, intercept=intercept, time_limit=SECONDS).status
    if status != "separable":
        return QuickVerdict(status)
    try:
        given = list(start) if any(start) else None
        bound = mistake_bound(matrix, signs, rate, given, intercept=intercept, time_limit=SECONDS)
    except (TimeoutError, DataError):
        bound = None
    return QuickVerdict(status, bound)


def multiclass_status(matrix: Matrix, labels: Array) -> str:
    """One inseparable pair defeats any linear model, but separable pairs promise nothing."""
    from rosenblatt.api.checking import check_pairs

    if not 2 <= len(set(labels.tolist())) <= 10:
        return "undecided"
    statuses = [verdict.status for verdict in check_pairs(matrix, labels, True, SECONDS / 2)]
    if "inseparable" in statuses:
        return "inseparable"
    return statuses[0] if len(statuses) == 1 else "undecided"


def advice(status: str) -> str:
    if status == "separable":
        return "A hyperplane does separate these rows (proved), so more passes could help."
    if status == "inseparable":
        return "No hyperplane separates these rows (proved), so no number of passes gets all right."
    return "To learn whether more passes could get every row right, run `rosenblatt check`."
