"""Whether an exercise has a solution, and its bound, as far as they are quick to find."""

from contextlib import suppress
from fractions import Fraction

import numpy as np

from rosenblatt.core.arrays import Array, quiet_underflow
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.labels import Sides
from rosenblatt.core.sample import Sample
from rosenblatt.separability.findings import QuickVerdict
from rosenblatt.teaching.setup import Setup, converted

QUICK_SECONDS = 1.0
QUICK_PRODUCTS = 200_000
"""So many can be made in fractions in about that time."""


@quiet_underflow
def quick_verdict(sample: Sample, sides: Sides | None, setup: Setup, last: Array) -> QuickVerdict:
    """`last` is the state in which a run ended."""
    if setup.planar and sides:
        return _of_hyperplanes(sample, sides, setup)
    if found := _shown_by(last, setup):
        return found
    return _of_classes(sample, setup) if setup.joint else QuickVerdict("undecided")


def _of_hyperplanes(sample: Sample, sides: Sides, setup: Setup) -> QuickVerdict:
    from rosenblatt.separability.analyses_ import bound_of
    from rosenblatt.separability.check import verdict_on
    from rosenblatt.separability.problem import Problem

    problem = Problem(sample, sides, setup.intercept)
    verdict = verdict_on(problem, Deadline(QUICK_SECONDS))
    if verdict.status == "separable":
        with suppress(TimeoutError):
            oracle = problem.oracle(Deadline(QUICK_SECONDS))
            return QuickVerdict("separable", bound_of(oracle, setup.rate, setup.start.tolist()))
    return QuickVerdict(verdict.status, None, verdict.rows or (), verdict.multipliers or ())


def _of_classes(sample: Sample, setup: Setup) -> QuickVerdict:
    from rosenblatt.separability.joint import Contest, decide_jointly

    if len(sample.classes) > 1:
        with suppress(TimeoutError):
            proof = decide_jointly(sample, setup.intercept, Deadline(QUICK_SECONDS))
            if not isinstance(proof, Contest):
                return QuickVerdict("separable")
            rivals = [int(setup.y[sample.members[k][0]]) for k in proof.rivals]
            return QuickVerdict("inseparable", None, proof.rows, proof.multipliers, rivals)
    return QuickVerdict("undecided")


def _shown_by(last: Array, setup: Setup) -> QuickVerdict | None:
    """Novikoff's proof holds for any solution, so one that was found gives a bound."""
    from rosenblatt.separability.analyses_ import novikoff

    cost = setup.X.size * (len(last) if setup.joint else len(setup.y))
    if cost > QUICK_PRODUCTS or (setup.kernel and setup.kernel.name == "rbf"):
        return None
    exact, state = setup.converted(Fraction), converted(last, Fraction)
    if (least := exact.margins(exact.scores(state)).min()) <= 0:
        return None
    if setup.joint:  # Kesler's rows hold x twice.
        radius, norm = 2 * ((exact.X**2).sum(axis=1).max() + setup.intercept), np.sum(state**2)
    else:
        radius = exact.whole_gram.diagonal().max() + setup.intercept
        norm = state[:-1] @ exact.whole_gram @ state[:-1] + state[-1] ** 2
    bound = novikoff(radius, least**2 / norm, exact.rate, exact.start.ravel(), setup.intercept)
    return QuickVerdict("separable", bound)
