"""Cross-validation. Each fold's model learns everything anew, its columns' statistics too."""

import operator
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from statistics import fmean

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import counted, quoted
from rosenblatt.core.progress import progress
from rosenblatt.features.roles import Roles
from rosenblatt.training.fit.calibration import Calibration
from rosenblatt.training.holdout import never_judged, scarcity
from rosenblatt.training.job import Job
from rosenblatt.training.judging import Judged, judge
from rosenblatt.training.learning import Learned, learn
from rosenblatt.training.record import Folds
from rosenblatt.training.repeats import Fingerprints
from rosenblatt.training.splits import Split

CALIBRATION_FOLDS = 5
ENOUGH = 1000
"""Calibration alone needs no more folds once it has the scores of so many rows of each class."""


def count_folds(job: Job, roles: Roles) -> int:
    """Those of `cv`, or those that probabilities need, or 0."""
    plan, keys = job.plan, job.keys
    if plan.cv:
        _require_enough(job, roles, plan.cv)
        return plan.cv
    if not plan.probabilities:
        return 0
    among, has_rows = _dealt_rows(job), np.sort(job.sizes)[-2] >= 2
    if has_rows and (most := keys.most_folds(among)) >= keys.fewest_folds:
        return min(CALIBRATION_FOLDS, most)
    if _has_probabilities(job):
        return 0
    cause = "two classes must each have at least 2 training rows"
    raise DataError(
        "there are too few rows for probabilities, which are calibrated on folds: "
        + (scarcity(keys, roles, among) if has_rows else cause)
    )


def _has_probabilities(job: Job) -> bool:
    """A resumed model keeps its own if the new rows are too few to calibrate on."""
    earlier = job.plan.earlier
    return bool(earlier and earlier.model.fit.calibration and not earlier.gains(job.classes))


def _require_enough(job: Job, roles: Roles, count: int) -> None:
    keys, among = job.keys, _dealt_rows(job)
    commonest = np.argsort(-job.sizes, kind="stable")[: min(2, np.count_nonzero(job.sizes))]
    rows, units = int(job.sizes[commonest[-1]]), keys.most_folds(among)
    if (most := min(rows, units)) >= count:
        return
    if keys.are_plain or rows < units:
        name = quoted(job.classes.spellings[commonest[-1]])
        what, needs = "rows", f"rows of two classes, and {name} has {counted(rows, 'training row')}"
    elif keys.times is None:
        what, needs = "groups", f"a group, and {scarcity(keys, roles, among)}"
    else:
        what = "times" if keys.groups is None else "groups or times"
        needs = f"later rows than it learns from, and {scarcity(keys, roles, among)}"
    remedy = f"; use --cv {most}" if most > 1 else ""
    raise DataError(f"there are too few {what} for {count} folds: each needs {needs}{remedy}")


def _dealt_rows(job: Job) -> Array:
    return np.asarray(job.split.training & ~never_judged(job.keys, job.plan))


def cross_validate(
    job: Job, count: int, final: Learned, prints: Fingerprints
) -> tuple[Folds | None, Calibration | None]:
    each = list(_in_turn(job, count, final, prints))
    has_two_classes = np.count_nonzero(sum(fold.tally.sizes for fold in each)) > 1
    if not (has_two_classes or job.plan.cv) and _has_probabilities(job):
        return None, None
    if len(each) < (job.plan.cv or 1):
        raise DataError(
            f"the groups overlap too much in time for {count} folds: each is judged on later rows "
            "of new groups, and some would have none; leave out --group or --time"
        )
    if job.plan.probabilities and not (has_two_classes or _has_probabilities(job)):
        raise DataError(
            "probabilities are calibrated on later rows than a model saw, and all of those have "
            "one class"
        )
    each = each if job.keys.times is None else each[::-1]
    pooled, calibrates = reduce(operator.add, each), job.plan.probabilities and has_two_classes
    calibration = pooled.tally.calibration(job.recency) if calibrates else None

    tallies, measures = [fold.tally for fold in each], []
    for k, tally in enumerate(tallies):
        own = calibration  # A fold's probabilities should not have seen it either.
        if calibration and (others := tallies[:k] + tallies[k + 1 :]):
            own = reduce(operator.add, others).calibration(job.recency)
        measures.append(tally.score(own).measures())
    areas = [fold.auc for fold in measures if fold.auc is not None]
    briers = [fold.brier for fold in measures if fold.brier is not None]
    auc, brier = (fmean(found) if found else None for found in (areas, briers))
    score = replace(pooled.score(calibration), auc=auc, brier=brier)
    return Folds(score, measures, pooled.suspects), calibration


def _in_turn(job: Job, count: int, final: Learned, prints: Fingerprints) -> Iterator[Judged]:
    plan, among, sizes = job.plan, _dealt_rows(job), np.zeros_like(job.sizes)
    with progress("Cross-validating", "folds", count) as advance:
        for split in job.keys.folds(among, count, plan.settings.seed):
            advance(1)
            if not (split.training.any() and split.judged.any()):
                continue
            fold = job.on(Split(split.training | (job.split.training & ~among), split.judged))
            learned = learn(fold, in_fold=True)
            # Scores have no fixed unit, so each model's are put in those of the final one.
            yield (judged := judge(fold, learned, prints, final.trained.unit))
            sizes += judged.tally.sizes
            if not plan.cv and sizes.min() >= ENOUGH:
                return
