"""Whether more passes could help, where that is quick to decide."""

from collections.abc import Iterable
from contextlib import suppress

from rosenblatt.api.analyses import bound_of
from rosenblatt.api.checking import pairs_of, verdict_on
from rosenblatt.core.arrays import Array
from rosenblatt.core.labels import Labels
from rosenblatt.core.matrix import Matrix
from rosenblatt.core.numbers import Number
from rosenblatt.core.partitions import Memory
from rosenblatt.core.sample import Origin, Status
from rosenblatt.features.sample import Labelled, assemble
from rosenblatt.results.findings import QuickVerdict
from rosenblatt.separability.deadline import Deadline
from rosenblatt.separability.problem import Problem

SECONDS = 1.0
FEW_CLASSES = 10


def with_bound(problem: Problem, rate: Number, start: Iterable[Number]) -> QuickVerdict:
    status = verdict_on(problem, Deadline(SECONDS)).status
    if status == "separable":
        with suppress(TimeoutError):
            return QuickVerdict(status, bound_of(problem.oracle(Deadline(SECONDS)), rate, start))
    return QuickVerdict(status)


def multiclass_status(matrix: Matrix, labels: Array) -> Status:
    """One inseparable pair defeats any linear model, but separable pairs promise nothing."""
    if not 2 <= len(set(labels.tolist())) <= FEW_CLASSES:
        return "undecided"
    sample = assemble(Memory([Labelled(matrix, Labels.given(labels))]), Origin())
    deadline = Deadline(SECONDS / 2)
    statuses = [verdict_on(Problem(sample, x, True), deadline).status for x in pairs_of(sample)]
    if "inseparable" in statuses:
        return "inseparable"
    return statuses[0] if len(statuses) == 1 else "undecided"
