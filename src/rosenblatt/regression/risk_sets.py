"""Cox's model as signed rows: an event must score at least as high as all who are then at risk.

Most of those pairs follow from others. One event leads at each time, and is at risk at some earlier
times. Whoever scores no higher than that leader then scores no higher than theirs either. Without
late entry, that leaves one pair for each subject.
"""

from dataclasses import dataclass

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.matrix import Matrix
from rosenblatt.regression.families import Signed, binomial, require_room
from rosenblatt.regression.span import off_planes
from rosenblatt.regression.sums import difference
from rosenblatt.solver.rationals import Vector


@dataclass(frozen=True, kw_only=True)
class RiskSets(Signed):
    """Each signed row is owned by the subject who is at risk."""

    X: Matrix
    leaders: Array
    """An event for each time that has any, by stratum and then in order."""
    first: Array
    last: Array
    """Each row is at risk from one of those times to another."""

    def decided(self, rows: Array, plane: Vector, deadline: Deadline) -> tuple[Array, bool]:
        """Those who score under some event of their risk sets, so that their share falls to 0."""
        if not len(rows):
            return rows, False
        steps = difference(self.X, self.leaders[1:], self.leaders[:-1], deadline)
        changes = np.zeros(len(self.leaders) + 1, int)
        for some in off_planes(steps, [plane], deadline):
            changes[some + 1] = 1
        changes = np.cumsum(changes)
        passed = (self.first < self.last) & (changes[self.first] < changes[self.last])
        return np.union1d(self.owners[rows], np.flatnonzero(passed)), len(rows) == len(self.owners)


def risk_sets(
    X: Matrix, events: Array, periods: Array, strata: Array, deadline: Deadline
) -> Signed:
    """A row is at risk after the start of its period, up to and at the end."""
    distinct, ranks = np.unique(periods, return_inverse=True)
    start, end = (ranks.reshape(-1, 2) + strata[:, None] * len(distinct)).T
    times, firsts = np.unique(end[events], return_index=True)
    leaders = np.flatnonzero(events)[firsts]
    first, last = np.searchsorted(times, start, "right"), np.searchsorted(times, end, "right") - 1

    rows, time, found, count = np.arange(len(events)), last.copy(), [np.empty((0, 2), int)], 0
    time[leaders] -= 1
    while (at_risk := time >= first[rows]).any():
        deadline.check()
        rows, time = rows[at_risk], time[at_risk]
        found.append(np.column_stack([leaders[time], rows]))
        require_room((count := count + len(rows)) * X.shape[1], "risk sets", "columns")
        time = first[leaders[time]] - 1
    ahead, behind = np.concatenate(found).T
    tied = events[behind] & (end[ahead] == end[behind])
    signed = binomial(difference(X, ahead, behind, deadline), np.ones(len(tied), bool), tied)
    owners = behind[signed.owners]
    return RiskSets(signed.shard, owners, 0, X=X, leaders=leaders, first=first, last=last)
