"""`check`: prove that a hyperplane does or does not separate the classes."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations

from rosenblatt.api.analyses import margin_of
from rosenblatt.api.explaining import explained
from rosenblatt.cluster.running import runner
from rosenblatt.core.arrays import blocks, quiet_underflow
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


@quiet_underflow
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
        time_limit: Seconds for all the verdicts and findings together, once the data are read.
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
        deadline, parts = Deadline(time_limit), sample.blocks
        if (workers or scheduler) and not parts.remote:
            parts = _cut(sample.whole(), deadline)
        decide_all = partial(_verdicts, problems, deadline)
        verdicts = run(parts, decide_all) if deadline.remaining else decide_all(parts)
        if margin or blocking or separation:
            verdicts = explained(verdicts, deadline, margin, blocking, separation)
    if time_limit is not None:
        spare = deadline.remaining
        verdicts = [replace(v, evidence=replace(v.evidence, spare=spare)) for v in verdicts]
    return PairVerdicts(verdicts) if paired else verdicts[0]


def pairs_of(sample: Sample) -> list[Sides]:
    if len(sample.classes) > MAX_PAIRED_CLASSES:
        raise DataError(
            f"there are {len(sample.classes)} classes, and the limit for a verdict on each pair is "
            f"{MAX_PAIRED_CLASSES}; name one with positive= (--positive), or see --label"
        )
    return [choose_sides(pair) for pair in combinations(sample.classes, 2)]


def _cut(block: Block, deadline: Deadline) -> Parts[Block]:
    """In partitions to send, or whole if the time ends first."""
    from rosenblatt.features.exact import detached

    spans = list(blocks(block.matrix.values, PARTITION_CELLS))
    cut = [detached(block, rows) for rows in spans if deadline.remaining]
    return Memory(cut if len(cut) == len(spans) else [block])


def _verdicts(problems: list[Problem], deadline: Deadline, parts: Parts[Block]) -> list[Verdict]:
    """From the sample's rows as these partitions hold them."""
    verdicts = []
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


@quiet_underflow
def _quick_margin(problem: Problem, seconds: float) -> Margin | None:
    if seconds and not problem.sample.blocks.remote:
        with suppress(TimeoutError):
            return margin_of(problem, problem.oracle(Deadline(seconds)))
    return None
