"""`check`: prove that a hyperplane does or does not separate the classes."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Literal

from rosenblatt.cluster.running import runner
from rosenblatt.core.arrays import blocks, quiet_underflow
from rosenblatt.core.deadline import Deadline, require_seconds
from rosenblatt.core.errors import DataError, TooLargeError, require_choice
from rosenblatt.core.labels import Label, Sides, choose_sides
from rosenblatt.core.language import checked_language
from rosenblatt.core.partitions import Memory, Parts
from rosenblatt.core.progress import progress
from rosenblatt.core.sample import Block, Sample, Status
from rosenblatt.core.warnings import keeps_warnings, warn
from rosenblatt.features.samples import read_sample, sides_of
from rosenblatt.io.options import Names, Reading
from rosenblatt.regression.design import Family, Regression
from rosenblatt.regression.separation import Separation
from rosenblatt.separability.analyses import BLOCKING_SECONDS, blocking_of, bound_of, margin_of
from rosenblatt.separability.findings import Margin, Stepping
from rosenblatt.separability.verdict import (
    Evidence,
    JointVerdict,
    PairVerdicts,
    RegressionCheck,
    Verdict,
    no_verdict,
)
from rosenblatt.solver.decision import Core, decide
from rosenblatt.solver.oracle import Problem
from rosenblatt.solver.rationals import BIAS, simplest_plane

MAX_PAIRED_CLASSES = 100
PARTITION_CELLS = 2**21


@keeps_warnings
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
    multiclass: Literal["pairs", "joint"] = "pairs",
    formula: str | None = None,
    family: Family | None = None,
    weights: object = None,
    order: Names | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    drop_incomplete: bool = False,
    lang: str | None = None,
    **reading: object,
) -> Verdict | PairVerdicts | RegressionCheck:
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
        multiclass: With "joint", more than two classes get a verdict on one linear model with a
            score for each class, as well as on each pair.
        formula, family, weights, order: The regression, as in `find_separation`. Each implies
            `separation`. There is no verdict with a formula or with counts, or where rows of
            weight 0 could change it.
        workers, scheduler: Start a local Dask cluster, or join the one at this address.
        drop_incomplete: Leave out the rows that have a missing cell, as a regression always does.
        lang: "en" or "zh", for the text, plot and page.
        **reading: `label`, and the other reading options of `train`.

    >>> verdict = check([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1])
    >>> verdict.status, verdict.weights, verdict.bias
    ('separable', [2, 2], -3)
    >>> check([[0], [1], [3]], ["a", "b", "a"]).multipliers
    [Fraction(2, 3), Fraction(1, 1), Fraction(1, 3)]
    """
    require_seconds(time_limit)
    lang = checked_language(lang)
    require_choice("multiclass", multiclass, ("pairs", "joint"))
    joint, model_options = multiclass == "joint", (formula, family, weights, order)
    with runner(workers, scheduler) as run:
        how, model = Reading.of(check, reading), None
        if separation or any(option is not None for option in model_options):
            from rosenblatt.regression.model_table import ModelOptions
            from rosenblatt.regression.reading import read_question

            options = ModelOptions(bool(intercept), positive, *model_options)
            asked = read_question(X, y, how, options, time_limit)
            model, deadline = asked.model, asked.deadline
            if (asked.sample is None or model.absent) and (margin or blocking or joint):
                raise no_verdict("margin, blocking row or joint verdict")
            if asked.sample is None or (model.absent and len(asked.sample.classes) > 2):
                return RegressionCheck(diagnosis_of(model, deadline), lang)
            sample = asked.sample
        else:
            sample = read_sample(X, y, how, drop_incomplete)
            deadline = Deadline(time_limit)
        paired = positive is None and len(sample.classes) > 2
        questions = pairs_of(sample) if paired else [sides_of(sample, positive)]
        problems = [Problem(sample, sides, bool(intercept)) for sides in questions]
        parts = sample.blocks
        if (workers or scheduler) and not parts.remote:
            parts = _cut(sample.whole(), deadline)
        decide_all = partial(_verdicts, problems, deadline)
        verdicts = run(parts, decide_all) if deadline.remaining else decide_all(parts)
        found = _jointly(verdicts, deadline) if paired and joint else PairVerdicts(verdicts)
        if margin or blocking or model:
            found = explained(found, deadline, margin, blocking, model)
    if (own := found.pairs[0].separation) and _may_rest_on_absent_rows(found.status, own):
        return RegressionCheck(own, lang)
    if time_limit is not None or lang:
        spare = deadline.remaining
        pairs = [
            replace(v, evidence=replace(v.evidence, spare=spare, lang=lang)) for v in found.pairs
        ]
        found = replace(found, pairs=pairs)
    return found if paired else found.pairs[0]


def _may_rest_on_absent_rows(status: Status, diagnosis: Separation) -> bool:
    """A verdict counts rows of weight 0. It holds without them if they are not all that is in the
    way of a hyperplane, as the diagnosis shows, or if nothing is."""
    holds = status == "separable" or diagnosis.kind in ("none", "quasi-complete")
    return bool(diagnosis.model.absent) and not holds


def _jointly(pairs: list[Verdict], deadline: Deadline) -> JointVerdict:
    """The proof for one inseparable pair will do. Only if there is none is there more to search."""
    from rosenblatt.separability.joint import Contest, decide_jointly

    sample, intercept = pairs[0].evidence.problem.sample, pairs[0].intercept
    if cores := [(pair, core) for pair in pairs if (core := pair.evidence.core)]:
        pair, core = min(cores, key=lambda x: len(x[1].points))
        rivals = [pair.classes[point.sign < 0] for point in core.points]
        return JointVerdict(
            pairs, cited=core.rows, rivals=rivals, multipliers=core.multipliers(False)
        )
    try:
        deadline.check()
        proof = decide_jointly(sample.in_memory(), intercept, deadline)
    except TimeoutError:
        return JointVerdict(pairs)
    if isinstance(proof, Contest):
        rivals = [sample.classes[k] for k in proof.rivals]
        return JointVerdict(pairs, cited=proof.rows, rivals=rivals, multipliers=proof.multipliers)
    weights = [[plane.get(j, 0) for j in range(sample.width)] for plane in proof]
    return JointVerdict(pairs, weights=weights, bias=[plane.get(BIAS, 0) for plane in proof])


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
            "inseparable", Evidence(problem, proof), cited=proof.rows, multipliers=multipliers
        )
    evidence = Evidence(problem, find_margin=partial(_quick_margin, problem))
    return Verdict("separable", evidence, *simplest_plane(proof, problem.sample.width))


@quiet_underflow
def _quick_margin(problem: Problem, seconds: float) -> Margin | None:
    if seconds and not problem.sample.blocks.remote:
        with suppress(TimeoutError):
            return margin_of(problem, problem.oracle(Deadline(seconds)))
    return None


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

    if margin:
        for k, problem in in_turn("margins"):
            found[k] = _with_margin(found[k], problem, deadline)
    if model and len(found) == 1:
        found[0] = replace(found[0], separation=diagnosis_of(model, deadline, found[0]))
    elif model:
        try:
            diagnosis = diagnosis_of(model, deadline)
        except TooLargeError as error:
            warn(f"Only the pairs are examined for separation: {error}.")
    if model and len(found) > 1:
        for k, problem in in_turn("separation"):
            tied = _between(problem, deadline, found[k])
            found[k] = replace(found[k], separation=tied)
            reporting += SECONDS_A_FINDING + SECONDS_A_ROW * (len(tied.rows) + problem.n_rows / 10)
    searches = sum(verdict.status != "separable" for verdict in found)
    if blocking:
        for k, problem in in_turn("blocking rows"):
            share = max(0, deadline.remaining - reporting) / max(1, searches)
            own = Deadline(share if share < math.inf else BLOCKING_SECONDS)
            blockers = blocking_of(problem, own, found[k].status)
            found[k] = replace(found[k], blocking_rows=blockers)
            reporting += SECONDS_A_FINDING + SECONDS_A_ROW * len(blockers.rows)
            searches -= found[k].status != "separable"
    return replace(result, pairs=found, separation=diagnosis)


def diagnosis_of(model: Regression, deadline: Deadline, known: Verdict | None = None) -> Separation:
    from rosenblatt.regression.find_separation import separation_of

    return separation_of(model, deadline, _separating(known))


def _between(problem: Problem, deadline: Deadline, known: Verdict) -> Separation:
    from rosenblatt.regression.find_separation import separation_of
    from rosenblatt.regression.reading import regression_on_pair

    model = regression_on_pair(
        problem.sample, problem.sides, problem.sides_rows(), problem.intercept
    )
    return separation_of(model, deadline, _separating(known), table=False)


def _separating(verdict: Verdict | None) -> list[str | int] | None:
    """The columns that its hyperplane uses, if it has one."""
    if verdict is None or verdict.weights is None:
        return None
    return [
        verdict.columns[j] if verdict.columns else j for j, w in enumerate(verdict.weights) if w
    ]


def _with_margin(verdict: Verdict, problem: Problem, deadline: Deadline) -> Verdict:
    if verdict.status == "separable" and deadline.remaining:
        with suppress(TimeoutError):
            oracle = problem.oracle(deadline)
            verdict = replace(verdict, max_margin=margin_of(problem, oracle))
            verdict = replace(verdict, mistake_bound=bound_of(oracle, Stepping()))
    return verdict
