"""Cross-validation. Each fold's model learns everything anew, its columns' statistics too."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from statistics import fmean

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import counted, quoted
from rosenblatt.core.progress import progress
from rosenblatt.features.classes import Classes
from rosenblatt.features.parsing import Parsed
from rosenblatt.training.fit.calibration import Calibration, for_each_class
from rosenblatt.training.job import Job, Learned
from rosenblatt.training.metrics import Tally
from rosenblatt.training.plan import Plan
from rosenblatt.training.record import Folds, Suspects
from rosenblatt.training.splits import Split

ENOUGH = 1000
"""Calibration alone needs no more folds once it has the scores of so many rows of each class."""


@dataclass(frozen=True)
class FoldScores:
    """Rows as scored by a model that lacked them."""

    tally: Tally
    suspects: Suspects

    def __add__(self, other: "FoldScores") -> "FoldScores":
        return FoldScores(self.tally + other.tally, self.suspects + other.suspects)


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


def _in_turn(job: Job, final: Learned) -> Iterator[FoldScores]:
    classes, totals = final.classes, final.trained.sizes
    count, unit = min(job.plan.n_folds, totals.sum()), final.trained.unit
    with progress("Cross-validating", "folds", count) as advance:
        for fold in range(count):
            own = job.learn(job.summary(fold), classes, fold)
            # Scores have no fixed unit, so each model's are put in those of the final one.
            factor = unit / own.trained.unit
            found = job.parts.gather_with(
                job.splits, _fold_scores, own, fold, factor, totals / count
            )
            yield reduce(operator.add, found)
            advance(1)
            if not job.plan.cv and totals.min() * (fold + 1) / count >= ENOUGH:
                return


def _fold_scores(
    part: Parsed, split: Split, learned: Learned, fold: int, factor: float, totals: Array
) -> FoldScores:
    rows, found = split.among(fold), []
    X, truth = learned.features(part, rows)
    for some, scores in learned.fit.scored(X):
        own, labels, scores = rows[some], truth[some], factor * scores
        weights = None if part.weights is None else part.weights[own]
        tally = Tally.of(split.start + own, labels, weights, scores).thinned(totals)
        if learned.suspect_finder and len(own):
            scores = learned.suspect_finder.scores(X[some])
        places = part.places[own]
        positions = split.start + own if places.positions is None else places.positions
        suspects = Suspects(positions, places, labels, *_contest(scores, labels))
        found.append(FoldScores(tally, suspects.worst()))
    return reduce(operator.add, found)


def _contest(scores: Array, labels: Array) -> tuple[Array, Array]:
    """Each row's best other class, and the lead of its own over that."""
    scores = for_each_class(scores)
    rows = np.arange(len(labels))
    own, scores[rows, labels] = scores[rows, labels], -np.inf
    return scores.argmax(axis=1), own - scores.max(axis=1)
