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
from rosenblatt.features.classes import Classes
from rosenblatt.training.fit.calibration import Calibration
from rosenblatt.training.job import Job
from rosenblatt.training.judging import Judged, judge
from rosenblatt.training.learning import Learned, learn
from rosenblatt.training.plan import Plan
from rosenblatt.training.record import Folds

ENOUGH = 1000
"""Calibration alone needs no more folds once it has the scores of so many rows of each class."""


def require_rows_for_folds(plan: Plan, totals: Array, classes: Classes) -> None:
    rarest = int(np.where(totals, totals, np.inf).argmin())
    if plan.cv and (count := int(totals[rarest])) < plan.cv:
        remedy = (
            f"use --cv {count}, or get more rows" if count > 1 else "get more, or use --holdout"
        )
        raise DataError(
            f"there are too few rows for {plan.cv} folds: each needs a row of every class, and "
            f"{quoted(classes.spellings[rarest])} has {counted(count, 'training row')}; {remedy}"
        )
    if plan.probabilities and not can_calibrate(totals):
        raise DataError(
            "there are too few rows for probabilities, which are calibrated on folds: "
            "two classes must each have at least 2 training rows"
        )


def can_calibrate(totals: Array) -> bool:
    return bool(np.sort(totals)[-2] >= 2)


def cross_validate(job: Job, final: Learned) -> tuple[Folds | None, Calibration | None]:
    each = list(_in_turn(job, final))
    pooled = reduce(operator.add, each)
    calibration = pooled.tally.calibration() if job.plan.probabilities else None
    if not job.plan.cv:
        return None, calibration

    tallies, measures = [fold.tally for fold in each], []
    for k, tally in enumerate(tallies):  # A fold's probabilities must not have seen it either.
        others = reduce(operator.add, tallies[:k] + tallies[k + 1 :]) if calibration else None
        measures.append(tally.score(others.calibration() if others else None).measures())
    areas = [fold.auc for fold in measures if fold.auc is not None]
    briers = [fold.brier for fold in measures if fold.brier is not None]
    auc, brier = (fmean(found) if found else None for found in (areas, briers))
    score = replace(pooled.tally.score(), auc=auc, brier=brier)
    return Folds(score, measures, pooled.suspects), calibration


def _in_turn(job: Job, final: Learned) -> Iterator[Judged]:
    plan, sizes = job.plan, np.zeros_like(job.sizes)
    count = min(plan.n_folds, job.summary.n_rows)
    with progress("Cross-validating", "folds", count) as advance:
        for split in job.keys.folds(job.split.training, count, plan.settings.seed):
            learned = learn(fold := job.on(split), suspects=bool(plan.cv))
            # Scores have no fixed unit, so each model's are put in those of the final one.
            yield (judged := judge(fold, learned, final.trained.unit / learned.trained.unit))
            advance(1)
            sizes += judged.tally.sizes
            if not plan.cv and sizes.min() >= ENOUGH:
                return
