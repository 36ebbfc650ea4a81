"""The verdict: a hyperplane that is proved to separate, or rows whose hulls are proved to meet."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.progress import progress
from rosenblatt.separability.search.lbfgs import descend
from rosenblatt.separability.search.principal_axes import start_on_principal_axes
from rosenblatt.solver.algebra import dependence
from rosenblatt.solver.oracle import Oracle
from rosenblatt.solver.rationals import BIAS, Point, Vector, combine, fraction
from rosenblatt.solver.rounding import shortened, simple_planes
from rosenblatt.solver.shards import FloatRows, smallest
from rosenblatt.solver.threads import one_thread
from rosenblatt.solver.wolfe_exact import nearest_point
from rosenblatt.solver.working_set import balanced, nearest, typical, working_size

WIDE = 1000


@dataclass(frozen=True)
class Core:
    """Rows that no hyperplane separates: Σ factor·entries = 0, and every factor is positive."""

    points: list[Point]
    factors: list[int]

    @property
    def rows(self) -> list[int]:
        return [point.number for point in self.points]

    def multipliers(self, intercept: bool) -> list[Fraction]:
        total = self._total(intercept)
        return [
            fraction(f * p.scale, total) for f, p in zip(self.factors, self.points, strict=True)
        ]

    def shared_point(self, width: int, intercept: bool) -> list[Fraction]:
        terms = zip(self.factors, self.points, strict=True)
        summed = combine((factor, p.entries) for factor, p in terms if p.sign > 0)
        total = self._total(intercept)
        return [fraction(summed.get(j, 0), total) for j in range(width)]

    def _total(self, intercept: bool) -> int:
        """What turns the factors into multipliers. With an intercept, each class has half."""
        total = sum(f * p.scale for f, p in zip(self.factors, self.points, strict=True))
        return total // 2 if intercept else total


def decide(oracle: Oracle) -> Vector | Core:
    with one_thread(oracle.cells):
        return _decide(oracle)


def _decide(oracle: Oracle) -> Vector | Core:
    sample = working = oracle.sample(working_size(oracle))
    if oracle.intercept and working.signs.min() == working.signs.max():
        return {BIAS: int(working.signs[0])}
    if np.count_nonzero(oracle.coordinates.reach) > WIDE:
        plane, working = descend(oracle, balanced(oracle, sample))
        if proved := _prove_apart(oracle, plane, working):
            return proved
        working = working.take(smallest(working.scores(plane), working_size(oracle)))
    for geometry in (balanced, typical):
        guess = nearest(oracle, geometry(oracle, sample), working, groups=1, slack=0.25)
        if proved := _prove_apart(oracle, guess.plane, guess.working):
            return proved
        if core := _prove_meeting(oracle, dict(zip(guess.support, guess.weights, strict=True))):
            return core
    return _decide_exactly(oracle, guess.working)


def _prove_apart(oracle: Oracle, plane: Array, working: FloatRows) -> Vector | None:
    planes = simple_planes(oracle, plane, working)
    return next((exact for exact in planes if not oracle.offenders(exact, 1)), None)


def _prove_meeting(oracle: Oracle, weights: Mapping[int, float]) -> Core | None:
    points = oracle.points(sorted(weights, key=weights.__getitem__))  # The last must not be 0.
    factors = dependence([point.entries for point in points], oracle.deadline)
    return _core(points, factors) if factors and min(factors) >= 0 else None


def _decide_exactly(oracle: Oracle, working: FloatRows) -> Vector | Core:
    """Floats were not enough. The working set only grows from here, so this ends."""
    points = oracle.points(working.numbers)
    with progress("searching exactly", "rounds") as advance:
        while True:
            start = start_on_principal_axes(points, oracle.deadline)
            if core := _prove_meeting(oracle, start):
                return core
            found = nearest_point(points, start, 1, oracle.deadline)
            if not found.vector:
                return _core(found.support, found.factors)
            plane = shortened(found.vector, points)
            if not (wrong := oracle.offenders(plane, working_size(oracle))):
                return plane
            points += oracle.points(wrong)
            advance(1)


def _core(points: list[Point], factors: list[int]) -> Core:
    used = sorted((p.number, i) for i, p in enumerate(points) if factors[i])
    return Core([points[i] for _, i in used], [factors[i] for _, i in used])
