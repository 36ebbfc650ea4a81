"""The fewest rows whose removal leaves the rest separable, closed in on from both sides.

The rows that any hyperplane gets wrong are enough. From below, a row must go from every core.
"""

import time
from collections.abc import Iterator

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.solver.decision import Core, decide
from rosenblatt.solver.oracle import Oracle
from rosenblatt.solver.rationals import whole

RowSet = frozenset[int]


class Blockers:
    """`rows` are enough, and no fewer than `lower_bound` are, at every moment of the search."""

    def __init__(self, signs: Array, intercept: bool) -> None:
        self._classes = [frozenset(np.flatnonzero(signs == s).tolist()) for s in (1, -1)]
        self._cores: list[RowSet] = []
        self.rows = min(self._classes, key=len) if intercept else frozenset(range(len(signs)))
        self.lower_bound = 0

    def narrow(self, oracle: Oracle) -> Iterator[None]:
        """Improve the two bounds, a step at a time, until they meet."""
        if self._core(oracle, frozenset(), frozenset()) is None:
            return
        self.lower_bound = 1
        guesses = self._guess(oracle)
        for _ in range(4):
            yield next(guesses)
        # Guesses lower the upper bound and cores raise the lower. Each gets half of the time.
        spent = {guesses: 0.0, self._prove(oracle): 0.0}
        while self._cost(self.rows) > self.lower_bound:
            turn, began = min(spent, key=spent.__getitem__), time.monotonic()
            try:
                yield next(turn)
            except StopIteration:
                return
            spent[turn] += time.monotonic() - began

    def _cost(self, rows: RowSet) -> float:
        """Of two sets of one size, prefer one that leaves a row of each class."""
        return len(rows) + 0.5 * any(rows >= members for members in self._classes)

    def _offer(self, rows: RowSet) -> None:
        self.rows = min(self.rows, rows, key=self._cost)

    def _core(self, oracle: Oracle, without: RowSet, kept: RowSet) -> RowSet | None:
        """A core that avoids `without`, less its `kept` rows. None if the rest is separable."""
        oracle.deadline.check()
        if known := [core - kept for core in self._cores if without.isdisjoint(core)]:
            return min(known, key=len)
        rest = np.delete(np.arange(oracle.n_rows), list(without))
        if len(rest) and isinstance(proof := decide(oracle.only(rest)), Core):
            self._cores.append(frozenset(proof.rows))
            return self._cores[-1] - kept
        self._offer(without)
        return None

    def _guess(self, oracle: Oracle) -> Iterator[None]:
        from rosenblatt.separability.proposals import proposals

        for plane in proposals(oracle):
            self._offer(
                frozenset(oracle.offenders(whole(oracle.coordinates.exact(plane))[0], None))
            )
            yield

    def _prove(self, oracle: Oracle) -> Iterator[None]:
        yield from self._pack(oracle)
        for row in sorted(self.rows):  # Put back each row that need not go.
            if row in self.rows:
                self._core(oracle, self.rows - {row}, frozenset())
                yield
        while True:
            yield from self._branch(oracle, frozenset(), frozenset(), self.lower_bound)
            if len(self.rows) == self.lower_bound:
                return
            self.lower_bound += 1

    def _pack(self, oracle: Oracle) -> Iterator[None]:
        """Find disjoint cores. They are many if each uses only one of the rows known to block."""
        blockers, used, found = self.rows, frozenset[int](), 0
        for row in sorted(blockers):
            if core := self._core(oracle, used | blockers - {row}, frozenset()):
                used, found = used | core, found + 1
                self.lower_bound = max(self.lower_bound, found)
            yield

    def _branch(self, oracle: Oracle, gone: RowSet, kept: RowSet, budget: int) -> Iterator[None]:
        """Try every way to remove `budget` more rows, none of them `kept`."""
        cores: list[RowSet] = []
        while (core := self._core(oracle, gone.union(*cores), kept)) is not None:
            yield
            cores.append(core)
            if not core or len(cores) > budget:
                return
        choices: RowSet = min(cores, key=len) if cores else frozenset()
        for row in sorted(choices, key=lambda row: row not in self.rows):
            yield from self._branch(oracle, gone | {row}, kept, budget - 1)
            kept |= {row}
