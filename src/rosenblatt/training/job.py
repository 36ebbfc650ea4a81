"""One fit on all the training rows or all but a fold, and its scores on the rows that it lacked."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from rosenblatt.core.arrays import Array, Features
from rosenblatt.core.errors import DataError
from rosenblatt.core.partitions import Parts
from rosenblatt.features.classes import Classes
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.missing import MissingCells
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.terms.base import Term
from rosenblatt.rule.classifiers import Linear, Voted
from rosenblatt.rule.settings import Settings
from rosenblatt.training.fit.examples import Examples
from rosenblatt.training.fit.fitted import Fit
from rosenblatt.training.fit.fitting import TrainingSet, fit
from rosenblatt.training.fit.keep import require_few_scores
from rosenblatt.training.metrics import Tally
from rosenblatt.training.plan import Plan
from rosenblatt.training.scoring import tally_rows
from rosenblatt.training.splits import HELD, Split
from rosenblatt.training.summary import Summary


@dataclass(frozen=True)
class Learned:
    encoder: Encoder[Term]
    classes: Classes
    fit: Fit
    trained: Tally
    suspect_finder: Fit | None = None
    """In a fold, a cautious fit, by which labels are doubted."""

    def features(self, part: Parsed, rows: Array) -> tuple[Features, Array]:
        """Those of some rows that it did not see, and the number of each one's class."""
        assert part.labels is not None
        return self.encoder.floats_of_new(part)[rows], self.classes.encode(part.labels)[rows]


@dataclass(frozen=True)
class Job:
    parts: Parts[Parsed]
    splits: Sequence[Split]
    label: str
    encoder: Encoder[Term]
    """As it is before these rows: new, or that of the resumed model."""
    plan: Plan

    def summary(self, without: int = HELD) -> Summary:
        each = self.parts.gather_with(self.splits, _summary, self.encoder, without)
        return Summary.merged(each, self.label)

    def learn(self, summary: Summary, classes: Classes, without: int = HELD) -> Learned:
        settings, earlier, start = self.plan.settings_for(classes), self.plan.earlier, None
        if earlier:
            encoder, extension = self.encoder.extended(
                summary.terms, earlier.n_rows, summary.n_rows
            )
            start = earlier.start(encoder, extension, classes)
        else:
            encoder = self.encoder.learned(summary.terms, summary.n_rows)
        if not encoder.width:
            raise DataError("the training rows give no features: their text has no words")

        examples = self.parts.map_with(
            self.splits, _examples, encoder, classes, without, summary.weighted
        )
        data = TrainingSet(examples, classes.values, encoder.width, np.float32)
        if earlier:
            names = encoder.names if without == HELD else None
            data = replace(data, parts=earlier.clipped(examples, names))
        fitted = fit(data, settings, start)
        kept = fitted.classifier
        if earlier and start and self.plan.blends(classes) and isinstance(kept, Linear):
            kept = earlier.blended(start, kept, extension.later_share, summary.n_rows)
        if isinstance(kept, Voted):
            require_few_scores("the vote", len(kept.log), summary.n_read)
        fitted = Fit(kept, fitted.history)  # A model resumes from its weights alone.

        starts = np.cumsum([0, *summary.sizes[:-1]])
        tallies = examples.gather_with(starts, _tally, fitted, classes.totals(summary.trained))
        learned = Learned(encoder, classes, fitted, reduce(operator.add, tallies))
        if without == HELD or not self.plan.cv or settings.kernel:
            return learned
        # Many passes would learn the wrong labels too. A few, with a wide margin, cannot.
        brief = fit(data, Settings("average", margin=4.0, max_passes=5, seed=settings.seed), start)
        return replace(learned, suspect_finder=Fit(brief.classifier, brief.history))

    def judge_held_out(self, learned: Learned, totals: Array) -> Tally:
        each = self.parts.gather_with(self.splits, _held_out, learned, totals)
        tally, unseen = reduce(lambda a, b: (a[0] + b[0], a[1] + b[1]), each)
        unseen.report()
        return tally


def _summary(part: Parsed, split: Split, encoder: Encoder[Term], without: int) -> Summary:
    return Summary.of(part, encoder, split.training(part, without))


def _examples(
    part: Parsed,
    split: Split,
    encoder: Encoder[Term],
    classes: Classes,
    without: int,
    weighted: bool,
) -> Examples:
    assert part.labels is not None
    X, rows = encoder.floats(part), split.training(part, without)
    labels = classes.encode(part.labels)[rows].astype(np.uint16)
    if part.weights is not None:
        weights = part.weights[rows]
    else:
        weights = np.ones(len(labels) if weighted else 0)
    return Examples(X if rows.all() else X[rows], labels, weights)


def _tally(part: Examples, start: int, fitted: Fit, totals: Array) -> Tally:
    return tally_rows(fitted, part.X, start + np.arange(len(part.labels)), part.labels, totals)


def _held_out(
    part: Parsed, split: Split, learned: Learned, totals: Array
) -> tuple[Tally, MissingCells]:
    rows = split.among(HELD)
    X, truth = learned.features(part, rows)
    unseen = MissingCells(unseen=learned.encoder.unseen(part))
    return tally_rows(learned.fit, X, split.start + rows, truth, totals), unseen
