"""What lies behind a verdict: the margin, the mistake bound, and the rows and columns at fault."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import Sides
from rosenblatt.core.messages import counted, progress
from rosenblatt.core.numbers import as_number, nearest_float
from rosenblatt.results.hyperplane import Hyperplane
from rosenblatt.separability.analyses.blocking import Blockers
from rosenblatt.separability.analyses.margin import widest
from rosenblatt.separability.analyses.radius import squared_radius
from rosenblatt.separability.analyses.ties import separation
from rosenblatt.separability.deadline import Deadline
from rosenblatt.separability.decision import Core, decide
from rosenblatt.separability.exact.rationals import BIAS, float_above, float_below, root_bounds
from rosenblatt.separability.oracle import Oracle
from rosenblatt.separability.problem import Problem, as_problem, is_partitioned
from rosenblatt.separability.search.rounding import unit_plane


@dataclass(frozen=True, eq=False)
class Margin:
    lower: float
    upper: float
    """Proven bounds on the largest distance that a hyperplane can keep from every row."""
    hyperplane: Hyperplane
    """The widest hyperplane, with ‖w‖ = 1. Its numbers are floats unless those are too coarse."""
    closest_points: tuple[Array, Array]
    """The nearest points of the positive hull and the negative hull."""


@dataclass(frozen=True)
class MistakeBound:
    radius: float
    """R, the largest norm of (x, 1), rounded up."""
    gamma: float
    """γ, the best margin of a unit vector (w, b) on the rows (x, 1), rounded down."""
    bound: float
    """No run makes more updates, in any order of the rows."""


@dataclass(frozen=True)
class Blocking:
    rows: list[int]
    """Without these rows the rest are separable."""
    lower_bound: int
    """No fewer rows will do."""

    @property
    def fewest(self) -> bool:
        return len(self.rows) == self.lower_bound


@dataclass(frozen=True)
class Separation:
    kind: str
    """One of "complete", "quasi-complete" and "none"."""
    columns: list[str | int]
    """Columns that are enough to decide the rows."""
    rows: list[int]
    """The rows whose fitted probability a logistic regression would drive to 0 or 1."""


def max_margin(
    X: Any, y: Any, intercept: bool = True, positive: Any = None, time_limit: float | None = None
) -> Margin:
    """The widest separating hyperplane, with proven bounds on its margin.

    Raises DataError if the classes are inseparable, and TimeoutError if the time limit ends.

    >>> margin = max_margin([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> round(margin.lower, 6), margin.closest_points
    (1.414214, (array([3., 3.]), array([1., 1.])))
    """
    deadline = Deadline(time_limit)
    problem, sides = _prepare(X, y, positive)
    oracle = problem.oracle(sides, intercept, deadline)
    _require_separable(oracle, "margin")
    return margin_of(oracle, sides)


def margin_of(oracle: Oracle, sides: Sides) -> Margin:
    found, columns = widest(oracle, free_bias=oracle.intercept), range(len(oracle.coordinates.low))
    # Without an intercept there is one hull, of the rows y·x, and its mirror image.
    first, last = (
        np.array([nearest_float(sign * point.get(j, 0)) for j in columns])
        for sign, point in ((1, found.points[0]), (-1, found.points[-1]))
    )
    lower, upper = root_bounds(found.lower)[0], root_bounds(found.upper)[1]
    unit = unit_plane(oracle, found.plane, lower)
    zero = type(next(iter(unit.values())))(0)
    plane = Hyperplane([unit.get(j, zero) for j in columns], unit.get(BIAS, zero), sides.pair)
    return Margin(float_below(lower), float_above(upper), plane, (first, last))


def mistake_bound(
    X: Any,
    y: Any,
    rate: Any = 1,
    start: Any = None,
    intercept: bool = True,
    positive: Any = None,
    time_limit: float | None = None,
) -> MistakeBound:
    """Novikoff's bound on the number of updates, rounded so that it is safe.

    From zero it is (R/γ)². From `start`, the weights followed by the bias, it is
    (R/γ)² + 2‖start‖/(rate·γ). Raises DataError if the classes are inseparable, and TimeoutError
    if the time limit ends.

    >>> mistake_bound([[3, 3], [4, 3], [1, 1]], [1, 1, -1]).bound
    117.0
    """
    if (step := Fraction(as_number(rate, "the rate"))) <= 0:
        raise DataError(f"the rate must be above 0, not {rate}")
    deadline = Deadline(time_limit)
    problem, sides = _prepare(X, y, positive)
    start_square = sum((x * x for x in _start(start, problem.width, intercept)), Fraction(0))
    oracle = problem.oracle(sides, intercept, deadline)
    _require_separable(oracle, "mistake bound")
    radius_square, gamma_square = squared_radius(oracle), widest(oracle, free_bias=False).lower
    bound = radius_square / gamma_square + 2 * root_bounds(start_square / gamma_square)[1] / step
    radius, gamma = root_bounds(radius_square)[1], root_bounds(gamma_square)[0]
    return MistakeBound(float_above(radius), float_below(gamma), float_above(bound))


def _start(start: Any, width: int, intercept: bool) -> list[Fraction]:
    if start is None:
        return []
    if isinstance(start, str) or not hasattr(start, "__len__"):
        raise DataError("the start must be None, or a list of the weights followed by the bias")
    numbers = [Fraction(as_number(x, "the start")) for x in start]
    if len(numbers) != width + 1 and (intercept or len(numbers) != width):
        wanted = counted(width, "weight") + " and the bias" * bool(intercept)
        raise DataError(
            f"the start must hold {wanted}, but it has {counted(len(numbers), 'number')}"
        )
    if not intercept and any(numbers[width:]):
        raise DataError("the start has a bias, but there is no intercept")
    return numbers


def blocking_rows(
    X: Any, y: Any, time_limit: float | None = 10, intercept: bool = True, positive: Any = None
) -> Blocking:
    """A small set of rows whose removal leaves the rest separable, and a proven lower bound.

    The true minimum is NP-hard. When the time limit ends, this gives the best that it has found.

    >>> blocking_rows([[1], [2], [3], [4], [5], [6], [7]], [0, 1, 0, 0, 1, 1, 1])
    Blocking(rows=[1], lower_bound=1)
    """
    deadline = Deadline(time_limit)
    problem, sides = _prepare(X, y, positive)
    blockers = Blockers(problem.shard(sides).signs, bool(intercept))
    with suppress(TimeoutError), progress("finding blocking rows", "steps") as advance:
        for _ in blockers.narrow(problem.oracle(sides, intercept, deadline)):
            advance(1)
    return Blocking(sorted(blockers.rows), blockers.lower_bound)


def find_separation(X: Any, y: Any, intercept: bool = True, positive: Any = None) -> Separation:
    """Decide exactly whether a logistic regression has finite coefficients: only with "none".

    >>> find_separation([[0, 1], [0, 2], [0, 3], [0, 4], [1, 1], [1, 3]], [0, 1, 1, 0, 1, 1])
    Separation(kind='quasi-complete', columns=[0], rows=[4, 5])
    """
    problem, sides = _prepare(X, y, positive)
    matrix = problem.shard(sides).matrix
    rows, columns = separation(problem.oracle(sides, intercept, Deadline()))
    kind = "complete" if len(rows) == matrix.shape[0] else "quasi-complete" if len(rows) else "none"
    return Separation(kind, [matrix.name(j) for j in columns], rows.tolist())


def _prepare(X: Any, y: Any, positive: Any) -> tuple[Problem, Sides]:
    if is_partitioned(X):
        raise DataError("this needs the rows in memory; only check and verify take partitions")
    problem = as_problem(X, y)
    return problem, problem.sides(positive)


def _require_separable(oracle: Oracle, what: str) -> None:
    if isinstance(decide(oracle), Core):
        raise DataError(
            f"no hyperplane separates the classes, so there is no {what}; "
            "check gives the proof, and blocking_rows the rows in the way"
        )
