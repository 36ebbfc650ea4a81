"""The findings that `check` adds to its verdicts, all within the one time limit."""

from contextlib import suppress
from dataclasses import replace

from rosenblatt.api.analyses import (
    BLOCKING_SECONDS,
    blocking_of,
    bound_of,
    margin_of,
    separation_of,
)
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.host.progress import progress
from rosenblatt.results.verdict import Verdict
from rosenblatt.separability.problem import Problem

MANY_PAIRS = 300
"""Among more, the pairs that the time limit left undecided get no findings, which take time too."""


def explained(
    verdicts: list[Verdict], deadline: Deadline, margin: bool, blocking: bool, separation: bool
) -> list[Verdict]:
    """The search for blocking rows comes last, since it can use any amount of time."""
    sample, found = verdicts[0].evidence.problem.sample.in_memory(), list(verdicts)
    problems = {
        k: replace(verdict.evidence.problem, sample=sample)
        for k, verdict in enumerate(verdicts)
        if verdict.status != "undecided" or len(verdicts) <= MANY_PAIRS
    }
    with progress(
        "explaining", "findings", len(problems) * (margin + blocking + separation)
    ) as step:
        for k, problem in problems.items() if margin else ():
            found[k] = _with_margin(found[k], problem, deadline)
            step(1)
        for k, problem in problems.items() if separation else ():
            tied = separation_of(problem, deadline, found[k].weights)
            found[k] = replace(found[k], separation=tied)
            step(1)
        searches = sum(found[k].status != "separable" for k in problems)
        for k, problem in problems.items() if blocking else ():
            own = deadline.share(searches or 1) if deadline.is_set else Deadline(BLOCKING_SECONDS)
            found[k] = replace(found[k], blocking_rows=blocking_of(problem, own, found[k].status))
            searches -= found[k].status != "separable"
            step(1)
    return found


def _with_margin(verdict: Verdict, problem: Problem, deadline: Deadline) -> Verdict:
    verdict = replace(verdict, margin_sought=True)
    if verdict.status == "separable" and deadline.remaining:
        with suppress(TimeoutError):
            oracle = problem.oracle(deadline)
            verdict = replace(verdict, max_margin=margin_of(problem, oracle))
            verdict = replace(verdict, mistake_bound=bound_of(oracle))
    return verdict
