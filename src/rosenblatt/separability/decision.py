"""The verdict: a hyperplane that is proved to separate, or rows whose hulls are proved to meet."""

from dataclasses import dataclass

import numpy as np

from rosenblatt.inputs import Array
from rosenblatt.messages import progress
from rosenblatt.separability.algebra import dependence
from rosenblatt.separability.descent import descend
from rosenblatt.separability.oracle import Oracle
from rosenblatt.separability.rationals import BIAS, Point, Vector
from rosenblatt.separability.rounding import shortened, simple_planes
from rosenblatt.separability.search import Guess, balanced, batch_size, nearest
from rosenblatt.separability.shards import Batch, smallest
from rosenblatt.separability.wolfe import nearest_point

WIDE = 1000


@dataclass(frozen=True)
class Core:
    """Rows that no hyperplane separates: Σ factor·entries = 0, and every factor is positive."""

    points: list[Point]
    factors: list[int]

    @property
    def rows(self) -> list[int]:
        return [point.number for point in self.points]


def decide(oracle: Oracle) -> Vector | Core:
    working = oracle.sample(batch_size(oracle))
    if oracle.intercept and working.signs.min() == working.signs.max():
        return {BIAS: int(working.signs[0])}
    view = balanced(oracle, working)
    if np.count_nonzero(view.scale) > WIDE:
        plane, working = descend(oracle, view)
        if proved := _prove_apart(oracle, plane, working):
            return proved
        working = working.take(smallest(working.scores(plane), batch_size(oracle)))
    guess = nearest(oracle, view, working, groups=1, slack=0.25)
    return (
        _prove_apart(oracle, guess.plane, guess.working)
        or _prove_meeting(oracle, guess)
        or _decide_exactly(oracle, guess)
    )


def _prove_apart(oracle: Oracle, plane: Array, working: Batch) -> Vector | None:
    planes = simple_planes(oracle, plane, working)
    return next((exact for exact in planes if not oracle.offenders(exact, 1)), None)


def _prove_meeting(oracle: Oracle, guess: Guess) -> Core | None:
    points = oracle.points(guess.support)
    factors = dependence([point.entries for point in points], oracle.deadline)
    return _core(points, factors) if factors and min(factors) >= 0 else None


def _decide_exactly(oracle: Oracle, guess: Guess) -> Vector | Core:
    """Floats were not enough. The working set only grows from here, so this ends."""
    points = oracle.points(guess.support)
    start = dict(zip(guess.support, guess.weights.tolist(), strict=True))
    with progress("searching exactly", "rounds") as advance:
        while True:
            found = nearest_point(points, start, 1, oracle.deadline)
            if not found.vector:
                return _core(found.support, found.factors)
            plane = shortened(found.vector, points)
            if not (wrong := oracle.offenders(plane, batch_size(oracle) // 4)):
                return plane
            points += oracle.points(wrong)
            start = found.weights
            advance(1)


def _core(points: list[Point], factors: list[int]) -> Core:
    used = sorted((p.number, i) for i, p in enumerate(points) if factors[i])
    return Core([points[i] for _, i in used], [factors[i] for _, i in used])
