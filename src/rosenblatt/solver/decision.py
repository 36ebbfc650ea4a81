"""The verdict: a hyperplane that is proved to separate, or rows whose hulls are proved to meet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.progress import progress
from rosenblatt.solver.algebra import Integers, dependence, laid_out, product, used_columns
from rosenblatt.solver.oracle import Oracle
from rosenblatt.solver.rationals import BIAS, Point, Vector, combine, fraction, scaled_float
from rosenblatt.solver.rounding import shortened, simple_planes
from rosenblatt.solver.shards import FloatRows, joined, smallest
from rosenblatt.solver.threads import one_thread
from rosenblatt.solver.wolfe_exact import nearest_point
from rosenblatt.solver.wolfe_float import Corral
from rosenblatt.solver.working_set import Scaling, balanced, nearest, typical, working_size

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


STEPS = 2000


def descend(oracle: Oracle, scaling: Scaling) -> tuple[Array, FloatRows]:
    """A first try for very many columns, where Wolfe's dense basis would be too large.

    It minimises Σ max(0, 1 - z·v)² by L-BFGS, which needs only products with the rows. It gives a
    hyperplane, which may well not separate, and the working set behind it. If the loss does not
    reach 0, that set holds the rows whose hulls meet, which is where Wolfe's method starts.
    """
    columns = np.flatnonzero(scaling.scale)
    count = 2 * len(columns) + 2
    working, point = oracle.sample(count), np.zeros(len(columns) + 1)
    while True:
        point = _minimise(working, scaling, point, oracle.deadline)
        plane = scaling.plane(point, columns)
        if working.scores(plane).min() <= 0:
            return plane, working
        fresh = oracle.worst(plane, 0.1, count)
        fresh = fresh.take(np.flatnonzero(~np.isin(fresh.numbers, working.numbers)))
        if not len(fresh):
            return plane, working
        working = joined([working, fresh])


def _minimise(floats: FloatRows, scaling: Scaling, start: Array, deadline: Deadline) -> Array:
    from scipy.optimize import minimize

    columns = np.flatnonzero(scaling.scale)
    scale, offset = scaling.scale[columns], scaling.offset[columns]
    clear = False

    def loss(point: Array) -> tuple[float, Array]:
        nonlocal clear
        deadline.check()
        lack = np.maximum(1 - floats.scores(scaling.plane(point, columns)), 0)
        clear = lack.max() < 0.5
        push = -lack * floats.signs
        slopes = (push @ floats.values)[columns] * scale + push.sum() * offset
        return lack @ lack / 2, np.concatenate([[push.sum() * scaling.one], slopes])

    def stop_once_clear(_: Array) -> None:
        if clear:
            raise StopIteration

    options = {"maxiter": STEPS, "gtol": 1e-7, "ftol": 1e-13}
    found = minimize(
        loss, start, jac=True, method="L-BFGS-B", callback=stop_once_clear, options=options
    )
    return np.asarray(found.x)


def start_on_principal_axes(points: Sequence[Point], deadline: Deadline) -> dict[int, float]:
    """Weights, by row number, on the rows that seem to hold the nearest point.

    Shares that sum to 1, or a total beside its parts, leave the rows in a slab too thin for floats
    to see into. Turn the rows exactly onto their principal axes, and the slab's thickness becomes a
    column of its own, which can be stretched.
    """
    vectors = [point.entries for point in points]
    table = laid_out(vectors, used_columns(vectors))
    floats, exponents = _unit_columns(table, points, deadline)
    axes = np.rint(np.linalg.svd(floats, full_matrices=False)[2].T * 2.0**60).astype(np.int64)
    turn = [
        [x << max(exponents) - exponent for x in axis]
        for axis, exponent in zip(axes.tolist(), exponents, strict=True)
    ]
    turned, _ = _unit_columns(product(table, turn, deadline), points, deadline)
    corral, numbers = Corral(1), np.array([point.number for point in points])
    corral.approach(np.column_stack([np.ones(len(points)), turned]), numbers, 0.25, deadline)
    return dict(zip(corral.members, corral.weights.tolist(), strict=True))


def _unit_columns(
    table: Integers, points: Sequence[Point], deadline: Deadline
) -> tuple[Array, list[int]]:
    """The true values, with each column divided by 2**exponent to make it of about unit size."""
    columns, exponents = [], []
    for column in zip(*table, strict=True):
        deadline.check()
        ratios = [(x, point.scale) for x, point in zip(column, points, strict=True)]
        exponents.append(max((p.bit_length() - q.bit_length() for p, q in ratios if p), default=0))
        columns.append([scaled_float(p, q, exponents[-1]) for p, q in ratios])
    return np.array(columns).T, exponents
