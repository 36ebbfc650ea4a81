"""The findings that `check` adds to its verdicts, all within the one time limit."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from rosenblatt.core.deadline import Deadline
from rosenblatt.core.errors import TooLargeError
from rosenblatt.core.messages import warn
from rosenblatt.core.progress import progress
from rosenblatt.regression.design import Regression
from rosenblatt.regression.separation import Separation
from rosenblatt.separability.analyses_ import BLOCKING_SECONDS, blocking_of, bound_of, margin_of
from rosenblatt.separability.problem import Problem
from rosenblatt.separability.verdict import PairVerdicts, Verdict

SECONDS_A_FINDING, SECONDS_A_ROW = 3e-4, 5e-7
"""About what it takes to report a finding, and each row that it lists."""
GRACE = 0.5


def explained(
    result: PairVerdicts, deadline: Deadline, margin: bool, blocking: bool, model: Regression | None
) -> PairVerdicts:
    """The search for blocking rows comes last, since it can use any amount of time."""
    verdicts, diagnosis = result.pairs, None
    sample = verdicts[0].evidence.problem.sample.in_memory()
    found = [replace(verdict, margin_sought=margin) for verdict in verdicts]
    reporting = 0.0

    def in_turn(what: str) -> Iterator[tuple[int, Problem]]:
        """The pairs, as long as there is time to report a finding about one."""
        with progress(what, "pairs", len(found)) as advance:
            for k, verdict in enumerate(found):
                if reporting < deadline.remaining + GRACE or len(found) == 1:
                    yield k, replace(verdict.evidence.problem, sample=sample)
                else:
                    found[k] = replace(verdict, findings_skipped=True)
                advance(1)

    for k, problem in in_turn("margins") if margin else ():
        found[k] = _with_margin(found[k], problem, deadline)
    if model and len(found) == 1:
        known = found[0] if model.is_plain else None
        found[0] = replace(found[0], separation=diagnosis_of(model, deadline, known))
    elif model:
        try:
            diagnosis = diagnosis_of(model, deadline)
        except TooLargeError as error:
            warn(f"Only the pairs are examined for separation: {error}.")
    plain = model and len(found) > 1 and model.is_plain
    for k, problem in in_turn("separation") if plain else ():
        tied = _between(problem, deadline, found[k])
        found[k] = replace(found[k], separation=tied)
        reporting += SECONDS_A_FINDING + SECONDS_A_ROW * (len(tied.rows) + problem.n_rows / 10)
    searches = sum(verdict.status != "separable" for verdict in found)
    for k, problem in in_turn("blocking rows") if blocking else ():
        share = max(0, deadline.remaining - reporting) / max(1, searches)
        own = Deadline(share if share < math.inf else BLOCKING_SECONDS)
        blockers = blocking_of(problem, own, found[k].status)
        found[k] = replace(found[k], blocking_rows=blockers)
        reporting += SECONDS_A_FINDING + SECONDS_A_ROW * len(blockers.rows)
        searches -= found[k].status != "separable"
    return replace(result, pairs=found, separation=diagnosis)


def diagnosis_of(model: Regression, deadline: Deadline, known: Verdict | None = None) -> Separation:
    from rosenblatt.regression.find_separation import separation_of

    return separation_of(model, deadline, known)


def _between(problem: Problem, deadline: Deadline, known: Verdict) -> Separation:
    from rosenblatt.regression.find_separation import separation_of
    from rosenblatt.regression.reading import regression_on_pair

    model = regression_on_pair(
        problem.sample, problem.sides, problem.sides_rows(), problem.intercept
    )
    return separation_of(model, deadline, known, table=False)


def _with_margin(verdict: Verdict, problem: Problem, deadline: Deadline) -> Verdict:
    if verdict.status == "separable" and deadline.remaining:
        with suppress(TimeoutError):
            oracle = problem.oracle(deadline)
            verdict = replace(verdict, max_margin=margin_of(problem, oracle))
            verdict = replace(verdict, mistake_bound=bound_of(oracle))
    return verdict
