"""A remedy for a poor model is named only once it has helped, on a sample of the training rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import Labels
from rosenblatt.core.partitions import Memory
from rosenblatt.core.scrambling import lottery
from rosenblatt.features.excerpts import excerpt
from rosenblatt.rule.settings import KERNEL_MARGIN, KernelSettings
from rosenblatt.training.job import Job
from rosenblatt.training.judging import judge
from rosenblatt.training.learning import learn
from rosenblatt.training.metrics import Score
from rosenblatt.training.model import Model
from rosenblatt.training.plan import Plan
from rosenblatt.training.quality import (
    aim,
    faults,
    has_rare_class,
    ignored,
    is_clearly_below,
    ranks_a_rare_class,
)
from rosenblatt.training.record import Remedy
from rosenblatt.training.repeats import Fingerprints
from rosenblatt.training.splits import Keys, Split
from rosenblatt.training.summary import Summary

MOST_ROWS, FEWEST_ROWS, HELD = 3000, 60, 0.4
"""Fewer rows are all trained on, and a remedy can then only mend the score on those."""
MOST_FOR_A_KERNEL, MOST_CLASSES = 20_000, 50


def tried_remedy(model: Model, job: Job) -> Remedy | None:
    if len(model.classes) > MOST_CLASSES:  # The sample has too few rows of each.
        return None
    if job.plan.earlier or not faults(model) or ranks_a_rare_class(model):
        return None  # A resumed model moves only part of the way, whatever the options.
    is_here, job = not job.parts.remote, _small(job)
    on_training = not job.split.judged.any()
    if on_training and model.record.judged is not model.record.trained:
        return None
    for remedy, plan in _changes(model, job.plan, is_here):
        try:
            score = _score(replace(job, plan=plan))
        except DataError:
            continue
        own, chance = aim(score, bool(plan.class_weight))
        n_rows = _rows_behind(score) if plan.class_weight else score.n_rows
        beats = own > chance if on_training else is_clearly_below(chance, own, n_rows)
        if beats and len(ignored(score)) < max(1, len(ignored(model.record.judged))):
            return remedy
        if remedy == "alpha" and _ranks_better(score, model.record.judged):
            return remedy
    return None


def _ranks_better(score: Score, other: Score) -> bool:
    if score.auc is None or other.auc is None:
        return False
    return is_clearly_below(max(other.auc, 0.5), score.auc, _rows_behind(score))


def _rows_behind(score: Score) -> float:
    """A balanced accuracy is as certain as an accuracy on so many rows."""
    totals = score.totals[score.totals > 0]
    return float(len(totals) ** 2 / np.sum(1 / totals))


def _small(job: Job) -> Job:
    """Some rows of its sample, in memory, with a holdout if they are enough."""
    sample, seed = job.recent.sample, job.plan.settings.seed
    rows = np.sort(np.argsort(lottery(np.arange(len(sample.labels)) + 2**32))[:MOST_ROWS])
    spelt = {k: key for key, k in job.classes.numbers.items()}
    labels = Labels([spelt[k] for k in range(len(spelt))], sample.labels[rows])
    part = replace(excerpt(sample.part, rows), labels=labels, weights=sample.weights[rows])
    keys, everything = Keys(labels.codes, part.groups, part.times), np.ones(len(rows), bool)
    split = Split(everything, ~everything)
    if len(rows) >= FEWEST_ROWS and keys.can_hold_out(everything):
        split = keys.holdout(everything, HELD, seed)
    settings = replace(job.plan.settings, half_life=None)  # The sample's weights have faded.
    plan, parts = replace(job.plan, settings=settings, cv=None), Memory([part])
    return Job(parts, keys, split, Summary.of_all(parts, [split]), job.schema, job.classes, plan)


def _changes(model: Model, plan: Plan, is_here: bool) -> Iterator[tuple[Remedy, Plan]]:
    """Those that the caller could add to the same call."""
    settings = plan.settings
    if not plan.class_weight and has_rare_class(model.record):
        yield "class_weight", replace(plan, class_weight="balanced")
    if settings.penalty:
        yield "alpha", replace(plan, settings=replace(settings, penalty=None))
    if settings.kernel:
        return
    if is_here and not (settings.penalty or plan.exports) and model.n_rows <= MOST_FOR_A_KERNEL:
        margin = settings.margin if plan.own_margin else KERNEL_MARGIN
        dual = replace(settings, kernel=KernelSettings("rbf"), margin=margin)
        expand = "none" if plan.expand == "auto" else plan.expand
        yield "kernel", replace(plan, settings=dual, expand=expand, own_margin=True)
    if model.expand != "pairs":
        yield "pairs", replace(plan, expand="pairs")


def _score(job: Job) -> Score:
    learned = learn(job, in_fold=True)
    if not job.split.judged.any():
        return learned.trained.score()
    return judge(job, learned, Fingerprints(job.parts, job.schema)).score()
