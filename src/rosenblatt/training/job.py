"""One fit on all the training rows or all but a fold, and its scores on the rows that it lacked."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.partitions import Parts
from rosenblatt.features.classes import Classes
from rosenblatt.features.coder import Coder
from rosenblatt.features.coding import Coding
from rosenblatt.features.column_stats import ColumnStats
from rosenblatt.features.missing import MissingCells
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.schema import Schema
from rosenblatt.rule.classifiers import Linear
from rosenblatt.rule.settings import Settings
from rosenblatt.training.fit.examples import Examples
from rosenblatt.training.fit.fitted import Fit
from rosenblatt.training.fit.fitting import TrainingSet, fit
from rosenblatt.training.metrics import Tally
from rosenblatt.training.plan import Plan
from rosenblatt.training.scoring import tally_rows
from rosenblatt.training.splits import HELD, Split


@dataclass(frozen=True)
class Learned:
    coder: Coder
    fit: Fit
    trained: Tally
    suspect_finder: Fit | None = None
    """In a fold, the fit that finds the suspects."""


@dataclass(frozen=True)
class Job:
    parts: Parts[Parsed]
    splits: Sequence[Split]
    schema: Schema
    plan: Plan

    def stats(self, without: int = HELD) -> ColumnStats:
        assert self.schema.label is not None
        each = self.parts.gather_with(self.splits, _stats, self.schema, without)
        return ColumnStats.merged(each, self.schema.label.name)

    def learn(self, stats: ColumnStats, classes: Classes, without: int = HELD) -> Learned:
        settings = self.plan.settings_for(classes)
        earlier, start = self.plan.earlier, None
        if earlier:
            extension, start = earlier.extended(stats, classes)
            coding = extension.coding
        else:
            coding = Coding.learn(stats, prunable=bool(settings.penalty and settings.penalty.l1))
        if not coding.width:
            raise DataError("the training rows give no features: their text has no words")
        coder = Coder(self.schema, coding, classes)
        examples = self.parts.map_with(self.splits, _examples, coder, without, stats.weighted)
        data = TrainingSet(examples, classes.values, coding.width, np.float32)
        if earlier:
            names = coding.names(self.schema) if without == HELD else None
            data = replace(data, parts=earlier.clipped(examples, names))
        fitted = fit(data, settings, start)
        kept = fitted.classifier
        if earlier and start and self.plan.blends(classes) and isinstance(kept, Linear):
            kept = earlier.blended(start, kept, extension.news, stats.n_rows)
        fitted = Fit(kept, fitted.history)  # A model resumes from its weights alone.
        starts = np.cumsum([0, *stats.sizes[:-1]])
        tallies = examples.gather_with(starts, _tally, fitted, classes.totals(stats.trained))
        learned = Learned(coder, fitted, reduce(operator.add, tallies))
        if without == HELD or not self.plan.cv or settings.kernel:
            return learned
        # Many passes would learn the wrong labels too. A few, with a wide margin, cannot.
        suspect_finder = fit(
            data, Settings("average", margin=4.0, max_passes=5, seed=settings.seed), start
        )
        return replace(
            learned, suspect_finder=Fit(suspect_finder.classifier, suspect_finder.history)
        )

    def judge_held_out(self, learned: Learned, totals: Array) -> Tally:
        each = self.parts.gather_with(self.splits, _held_out, learned.coder, learned.fit, totals)
        tally, unseen = reduce(lambda a, b: (a[0] + b[0], a[1] + b[1]), each)
        unseen.report()
        return tally


def _stats(part: Parsed, split: Split, schema: Schema, without: int) -> ColumnStats:
    return ColumnStats.of(part, schema, split.training(part, without))


def _examples(part: Parsed, split: Split, coder: Coder, without: int, weighted: bool) -> Examples:
    assert part.labels is not None
    X, rows = coder.coding.encode(part), split.training(part, without)
    labels = coder.classes.encode(part.labels)[rows].astype(np.uint16)
    weights = np.ones(len(labels) * weighted) if part.weights is None else part.weights[rows]
    return Examples(X if rows.all() else X[rows], labels, weights)


def _tally(part: Examples, start: int, fitted: Fit, totals: Array) -> Tally:
    return tally_rows(fitted, part.X, start + np.arange(len(part.labels)), part.labels, totals)


def _held_out(
    part: Parsed, split: Split, coder: Coder, fitted: Fit, totals: Array
) -> tuple[Tally, MissingCells]:
    assert part.labels is not None
    rows = split.among(HELD)
    X, truth = coder.coding.encode_new(part)[rows], coder.classes.encode(part.labels)[rows]
    unseen = MissingCells(unseen=coder.coding.unseen(part, coder.schema))
    return tally_rows(fitted, X, split.start + rows, truth, totals), unseen
