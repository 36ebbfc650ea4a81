"""`check`: prove that a hyperplane does or does not separate the classes."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations

from rosenblatt.api.analyses import (
    BLOCKING_SECONDS,
    blocking_of,
    bound_of,
    margin_of,
    separation_of,
)
from rosenblatt.cluster.running import runner
from rosenblatt.core.arrays import blocks
from rosenblatt.core.deadline import Deadline, require_seconds
from rosenblatt.core.errors import DataError
from rosenblatt.core.host.progress import progress
from rosenblatt.core.labels import Label, Sides, choose_sides
from rosenblatt.core.partitions import Memory, Parts
from rosenblatt.core.sample import Block, Sample
from rosenblatt.features.sample import read_sample, sides_of
from rosenblatt.io.reading import Reading
from rosenblatt.results.findings import Margin
from rosenblatt.results.verdict import Evidence, PairVerdicts, Verdict
from rosenblatt.separability.decision import Core, decide
from rosenblatt.separability.exact.rationals import simplest_plane
from rosenblatt.separability.problem import Problem

MAX_PAIRED_CLASSES = 100
PARTITION_CELLS = 2**21
PICTURE_SECONDS = 2.0
"""What a picture may spend on the widest hyperplane."""


def check(
    X: object,
    y: object = None,
    intercept: bool = True,
    time_limit: float | None = None,
    positive: Label = None,
    *,
    margin: bool = False,
    blocking: bool = False,
    separation: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    drop_incomplete: bool = False,
    **reading: object,
) -> Verdict | PairVerdicts:
    """Prove that a hyperplane separates the classes, or that none does. No tolerance takes part.

    Args:
        X, y: The rows and their labels, in memory or on Dask. Without y, X is a path or a table
            that holds the label.
        intercept: If false, the hyperplane must pass through the origin.
        positive: A class to set against the rest. Without it, more than two classes get a verdict
            for each pair.
        margin, blocking, separation: Add the results of `max_margin` and `mistake_bound`, of
            `blocking_rows` and of `find_separation`, under those names.
        workers, scheduler: Start a local Dask cluster, or join the one at this address.
        drop_incomplete: Leave out the rows that have a missing cell.
        **reading: `label`, and the other reading options of `train`.

    >>> verdict = check([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1])
    >>> verdict.status, verdict.weights, verdict.bias
    ('separable', [2, 2], -3)
    >>> check([[0], [1], [3]], ["a", "b", "a"]).multipliers
    [Fraction(2, 3), Fraction(1, 1), Fraction(1, 3)]
    """
    require_seconds(time_limit)
    with runner(workers, scheduler) as run:
        sample = read_sample(X, y, Reading.of(check, reading), drop_incomplete)
        paired = positive is None and len(sample.classes) > 2
        questions = pairs_of(sample) if paired else [sides_of(sample, positive)]
        problems = [Problem(sample, sides, bool(intercept)) for sides in questions]
        to_send = (workers or scheduler) and not sample.blocks.remote
        parts = _cut(sample.whole()) if to_send else sample.blocks
        verdicts = run(parts, partial(_verdicts, problems, time_limit))
        if margin or blocking or separation:
            here = sample.in_memory()
            verdicts = [
                _explained(v, here, time_limit, margin, blocking, separation) for v in verdicts
            ]
    return PairVerdicts(verdicts) if paired else verdicts[0]


def pairs_of(sample: Sample) -> list[Sides]:
    if len(sample.classes) > MAX_PAIRED_CLASSES:
        raise DataError(
            f"there are {len(sample.classes)} classes, and the limit for a verdict on each pair is "
            f"{MAX_PAIRED_CLASSES}; name one with positive= (--positive), or see --label"
        )
    return [choose_sides(pair) for pair in combinations(sample.classes, 2)]


def _cut(block: Block) -> Parts[Block]:
    from rosenblatt.features.exact import detached

    return Memory(detached(block, rows) for rows in blocks(block.matrix.values, PARTITION_CELLS))


def _verdicts(problems: list[Problem], seconds: float | None, parts: Parts[Block]) -> list[Verdict]:
    """Within one time limit, from the sample's rows as these partitions hold them."""
    deadline, verdicts = Deadline(seconds), []
    with progress("checking", "pairs", len(problems)) as advance:
        for problem in problems:
            verdicts.append(verdict_on(problem, deadline, parts))
            advance(len(problems) > 1)
    return verdicts


def verdict_on(problem: Problem, deadline: Deadline, parts: Parts[Block] | None = None) -> Verdict:
    try:
        deadline.check()
        proof = decide(problem.oracle(deadline, parts))
    except TimeoutError:
        return Verdict("undecided", Evidence(problem))
    if isinstance(proof, Core):
        multipliers = proof.multipliers(problem.intercept)
        return Verdict(
            "inseparable", Evidence(problem, proof), rows=proof.rows, multipliers=multipliers
        )
    evidence = Evidence(problem, find_margin=partial(_quick_margin, problem))
    return Verdict("separable", evidence, *simplest_plane(proof, problem.sample.width))


def _quick_margin(problem: Problem) -> Margin | None:
    if not problem.sample.blocks.remote:
        with suppress(TimeoutError):
            return margin_of(problem, problem.oracle(Deadline(PICTURE_SECONDS)))
    return None


def _explained(
    verdict: Verdict,
    sample: Sample,
    seconds: float | None,
    margin: bool,
    blocking: bool,
    separation: bool,
) -> Verdict:
    problem = replace(verdict.evidence.problem, sample=sample)
    verdict = replace(verdict, margin_sought=margin)
    if margin and verdict.status == "separable":
        with suppress(TimeoutError):
            widest = margin_of(problem, problem.oracle(Deadline(seconds)))
            bound = bound_of(problem.oracle(Deadline(seconds)))
            verdict = replace(verdict, max_margin=widest, mistake_bound=bound)
    if blocking:
        deadline = Deadline(BLOCKING_SECONDS if seconds is None else seconds)
        verdict = replace(verdict, blocking_rows=blocking_of(problem, deadline))
    return replace(verdict, separation=separation_of(problem)) if separation else verdict
