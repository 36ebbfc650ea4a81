"""What lies behind a verdict: the margin, the mistake bound, and the rows in the way.

Each takes its data as `check` does.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import numpy as np

from rosenblatt.core.arrays import quiet_underflow
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import Label
from rosenblatt.core.messages import through_origin
from rosenblatt.core.numbers import Number, as_number, digits_to_keep, nearest_float
from rosenblatt.core.progress import progress
from rosenblatt.core.sample import Status
from rosenblatt.core.warnings import keeps_warnings
from rosenblatt.features.samples import read_sample, sides_of
from rosenblatt.io.options import Reading
from rosenblatt.rule.state import given_start
from rosenblatt.separability.blocking import Blockers
from rosenblatt.separability.findings import Blocking, Margin, MistakeBound, Stepping
from rosenblatt.separability.hyperplane import Hyperplane
from rosenblatt.separability.margin import squared_radius, widest
from rosenblatt.solver.decision import Core, decide
from rosenblatt.solver.oracle import Oracle, Problem, oracle_on
from rosenblatt.solver.rationals import BIAS, float_above, float_below, root_bounds
from rosenblatt.solver.rounding import unit_plane

BLOCKING_SECONDS = 10


@keeps_warnings
@quiet_underflow
def max_margin(
    X: object,
    y: object = None,
    intercept: bool = True,
    positive: Label = None,
    time_limit: float | None = None,
    *,
    drop_incomplete: bool = False,
    **reading: object,
) -> Margin:
    """The widest separating hyperplane, with proven bounds on its margin.

    Raises DataError if the classes are inseparable, and TimeoutError if the time limit ends.

    >>> margin = max_margin([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> round(margin.lower, 6), margin.closest_points
    (1.414214, (array([3., 3.]), array([1., 1.])))
    """
    problem = _problem(max_margin, X, y, intercept, positive, drop_incomplete, reading)
    oracle = problem.oracle(Deadline(time_limit))
    _require_separable(oracle, "margin")
    return margin_of(problem, oracle)


def margin_of(problem: Problem, oracle: Oracle) -> Margin:
    found, columns = widest(oracle, free_bias=oracle.intercept), range(len(oracle.coordinates.low))
    # Without an intercept there is one hull, of the rows y·x, and its mirror image.
    first, last = (
        np.array([nearest_float(sign * point.get(j, 0)) for j in columns])
        for sign, point in ((1, found.points[0]), (-1, found.points[-1]))
    )
    lower, upper = root_bounds(found.lower)[0], root_bounds(found.upper)[1]
    unit = unit_plane(oracle, found.plane, lower)
    zero = type(next(iter(unit.values())))(0)
    weights, bias = [unit.get(j, zero) for j in columns], unit.get(BIAS, zero)
    size = sum(
        abs(Fraction(w)) * (1 if j == BIAS else oracle.coordinates.largest(j))
        for j, w in unit.items()
    )
    digits, names = digits_to_keep(size, lower), problem.sample.names
    plane = Hyperplane(weights, bias, problem.sides.pair, columns=names, digits=digits)
    return Margin(float_below(lower), float_above(upper), plane, (first, last), oracle.intercept)


@keeps_warnings
@quiet_underflow
def mistake_bound(
    X: object,
    y: object = None,
    rate: Number = 1,
    start: Iterable[Number] | None = None,
    intercept: bool = True,
    positive: Label = None,
    time_limit: float | None = None,
    *,
    drop_incomplete: bool = False,
    **reading: object,
) -> MistakeBound:
    """Novikoff's bound on the number of updates, rounded so that it is safe.

    From zero it is (R/γ)². From `start`, the weights followed by the bias, it is
    (R/γ)² + 2‖start‖/(rate·γ). Raises DataError if the classes are inseparable, and TimeoutError
    if the time limit ends. Its `weights` and `bias` are the optimal unit vector ŵ.

    >>> mistake_bound([[3, 3], [4, 3], [1, 1]], [1, 1, -1]).bound
    117.0
    """
    if (step := Fraction(as_number(rate, "the rate"))) <= 0:
        raise DataError(f"the rate must be above 0, not {rate}")
    problem = _problem(mistake_bound, X, y, intercept, positive, drop_incomplete, reading)
    first = given_start(start, problem.sample.width, intercept)
    oracle = problem.oracle(Deadline(time_limit))
    _require_separable(oracle, "mistake bound")
    return bound_of(oracle, Stepping(step, first))


def bound_of(oracle: Oracle, run: Stepping) -> MistakeBound:
    best = widest(oracle, free_bias=False)
    largest, columns = max(map(abs, best.plane.values())), range(len(oracle.coordinates.low))
    unit = np.array([best.plane.get(j, 0) / largest for j in (*columns, BIAS)])
    unit /= math.hypot(*unit)
    found = novikoff(squared_radius(oracle), best.lower, run, oracle.intercept)
    return replace(found, weights=unit[:-1], bias=float(unit[-1]))


def novikoff(
    radius_square: Fraction, gamma_square: Fraction, run: Stepping, intercept: bool
) -> MistakeBound:
    """(N·R² + 2M/η)/γ² + 2‖start‖/(ηγ), with the margin M and N rows in an update."""
    rate = Fraction(run.rate)
    growth = run.rows_at_once * radius_square + 2 * Fraction(run.margin) / rate
    start_square = sum((Fraction(x) ** 2 for x in run.start), Fraction(0))
    detour = 2 * root_bounds(start_square / gamma_square)[1] / rate
    bound = float_above(growth / gamma_square + detour)
    radius, gamma = root_bounds(radius_square)[1], root_bounds(gamma_square)[0]
    return MistakeBound(float_above(radius), float_below(gamma), bound, not start_square, intercept)


@keeps_warnings
@quiet_underflow
def blocking_rows(
    X: object,
    y: object = None,
    time_limit: float | None = BLOCKING_SECONDS,
    intercept: bool = True,
    positive: Label = None,
    *,
    drop_incomplete: bool = False,
    **reading: object,
) -> Blocking:
    """A small set of rows whose removal leaves the rest separable, and a proven lower bound.

    The true minimum is NP-hard. When the time limit ends, this gives the best that it has found.

    >>> blocking_rows([[1], [2], [3], [4], [5], [6], [7]], [0, 1, 0, 0, 1, 1, 1])
    Blocking(rows=[1], lower_bound=1)
    """
    problem = _problem(blocking_rows, X, y, intercept, positive, drop_incomplete, reading)
    return blocking_of(problem, Deadline(time_limit))


def blocking_of(problem: Problem, deadline: Deadline, known: Status = "undecided") -> Blocking:
    """`known` is the verdict, if there is one already."""
    least = int(known == "inseparable")
    if known == "separable":
        rows = np.empty(0, int)
    elif deadline.remaining:
        shard = problem.shard()
        blockers = Blockers(shard.signs, problem.intercept)
        with suppress(TimeoutError), progress("finding blocking rows", "steps") as advance:
            for _ in blockers.narrow(oracle_on(shard, problem.intercept, deadline)):
                advance(1)
        rows, least = shard.numbers[sorted(blockers.rows)], max(least, blockers.lower_bound)
    else:  # Where the search would begin, with no time even to gather its rows.
        sides = problem.sides_rows()
        rows = min(sides, key=len) if problem.intercept else np.sort(np.concatenate(sides))
    origin = problem.sample.origin
    return Blocking(origin.positions(rows), least, origin.of(rows), problem.intercept)


def _problem(
    verb: Callable[..., object],
    X: object,
    y: object,
    intercept: bool,
    positive: Label,
    drop_incomplete: bool,
    reading: Mapping[str, object],
) -> Problem:
    sample = read_sample(X, y, Reading.of(verb, reading), drop_incomplete).in_memory()
    return Problem(sample, sides_of(sample, positive), bool(intercept))


def _require_separable(oracle: Oracle, what: str) -> None:
    if isinstance(decide(oracle), Core):
        raise DataError(
            f"no hyperplane{through_origin(oracle.intercept)} separates the classes, so there is "
            f"no {what}; check gives the proof, and blocking_rows the rows in the way"
        )
