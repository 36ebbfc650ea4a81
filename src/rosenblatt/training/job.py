"""One fit on all the training rows or all but a fold, and its scores on the rows that it lacked."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from rosenblatt.core.arrays import Array, Features
from rosenblatt.core.errors import DataError
from rosenblatt.core.partitions import Parts
from rosenblatt.features.classes import Classes
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.missing import MissingCells
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.schema import Schema
from rosenblatt.features.terms.base import Term
from rosenblatt.rule.classifiers import Linear, Voted
from rosenblatt.rule.settings import Settings
from rosenblatt.training.balance import Balance, rare_class_weights, true_shift, weighing
from rosenblatt.training.choice.choosing import choose
from rosenblatt.training.fit.examples import Examples
from rosenblatt.training.fit.fitted import Fit
from rosenblatt.training.fit.fitting import TrainingSet, fit
from rosenblatt.training.fit.keep import require_few_scores
from rosenblatt.training.metrics import Tally, tally_rows
from rosenblatt.training.plan import Plan
from rosenblatt.training.record import Chosen
from rosenblatt.training.sample import Sample, draw_sample
from rosenblatt.training.splits import HELD, Split
from rosenblatt.training.summary import Summary


@dataclass(frozen=True)
class Learned:
    schema: Schema
    """Without the columns that no term reads."""
    encoder: Encoder[Term]
    classes: Classes
    fit: Fit
    trained: Tally
    sample: Sample
    chosen: Chosen
    balance: Balance | None
    missing: MissingCells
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
    schema: Schema
    plan: Plan

    def summary(self, without: int = HELD) -> Summary:
        assert self.schema.label is not None
        each = self.parts.gather_with(self.splits, _summary, without)
        return Summary.merged(each, self.schema.label.name)

    def learn(self, summary: Summary, classes: Classes, without: int = HELD) -> Learned:
        earlier, start = self.plan.earlier, None
        sample = draw_sample(self.parts, self.splits, summary, classes, without)

        # Choose the terms, or keep the earlier ones, and let them learn from all these rows.
        if earlier:
            encoder, chosen = earlier.model.encoder, earlier.model.record.chosen
        else:
            encoder, chosen = choose(sample, self.schema, classes, self.plan)
        schema = self.schema.read_by(encoder.columns)
        stats, missing = self._measured(encoder, schema, without)
        if earlier:
            encoder, extension = encoder.extended(stats, earlier.n_rows, summary.n_rows)
            start = earlier.start(encoder, extension, classes)
        else:
            encoder = encoder.learned(stats, summary.n_rows)
        if not encoder.width:
            raise DataError(
                "the training rows give no features: their text has no words, or their dates do "
                "not vary"
            )

        # Run the rule.
        examples = self.parts.map_with(
            self.splits, _examples, encoder, classes, without, summary.weighted
        )
        data = TrainingSet(examples, classes.values, encoder.width, np.float32)
        settings = self.plan.settings_for(classes, chosen.expand != "none")
        counts, balance = classes.totals(summary.trained), None
        if earlier and start:
            names = encoder.names if without == HELD else None
            data = replace(data, parts=earlier.clipped(examples, names))
            if balance := earlier.balance(classes, settings):
                start = Linear(start.w, start.b - balance.shift)
            by_class = np.array(balance.weights) if balance else None
        else:
            by_class = rare_class_weights(data, counts, settings)
        weighed = weighing(settings, data, by_class)
        fitted = fit(data, weighed, start)
        kept = fitted.classifier
        if earlier and start and self.plan.blends(classes) and isinstance(kept, Linear):
            kept = earlier.blended(start, kept, extension.later_share, summary.n_rows)
        if isinstance(kept, Voted):
            require_few_scores("the vote", len(kept.log), summary.n_read)
        fitted = Fit(kept, fitted.history)  # A model resumes from its weights alone.

        def tally(fitted: Fit) -> Tally:
            return reduce(
                operator.add, examples.gather_with(summary.starts, _tally, fitted, counts)
            )

        if by_class is not None and balance is None:
            shift = true_shift(data, weighed, summary.starts, tally(fitted))
            balance = Balance(by_class.tolist(), shift)
        if balance:
            fitted = balance.applied(fitted)
        learned = Learned(
            schema, encoder, classes, fitted, tally(fitted), sample, chosen, balance, missing
        )
        if without == HELD or not self.plan.cv or settings.kernel:
            return learned
        # Many passes would learn the wrong labels too. A few, with a wide margin, cannot.
        brief = fit(data, Settings("average", margin=4.0, max_passes=5, seed=settings.seed), start)
        return replace(learned, suspect_finder=Fit(brief.classifier, brief.history))

    def _measured(
        self, encoder: Encoder[Term], schema: Schema, without: int
    ) -> tuple[list[Any], MissingCells]:
        """Each term's statistics. The first grow in place, since a vocabulary is large."""
        dates = schema.names_of("date")
        each = iter(self.parts.gather_with(self.splits, _measure, encoder, dates, without))
        whole, missing = next(each)
        for stats, lacking in each:
            missing += lacking
            for k, own in enumerate(stats):
                whole[k] += own
        return whole, missing

    def judge_held_out(self, learned: Learned, totals: Array) -> Tally:
        each = self.parts.gather_with(self.splits, _held_out, learned, totals)
        tally, unseen = reduce(lambda a, b: (a[0] + b[0], a[1] + b[1]), each)
        unseen.report()
        return tally


def _summary(part: Parsed, split: Split, without: int) -> Summary:
    return Summary.of(part, split.training(part, without))


def _measure(
    part: Parsed, split: Split, encoder: Encoder[Term], dates: Sequence[str], without: int
) -> tuple[list[Any], MissingCells]:
    return encoder.measure(part, split.training(part, without)), MissingCells.of(part, dates)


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
    rows, weights = start + np.arange(len(part.labels)), part.importance
    return tally_rows(fitted, part.X, rows, part.labels, totals, weights if len(weights) else None)


def _held_out(
    part: Parsed, split: Split, learned: Learned, totals: Array
) -> tuple[Tally, MissingCells]:
    rows = split.among(HELD)
    X, truth = learned.features(part, rows)
    unseen = MissingCells(unseen=learned.encoder.unseen(part))
    weights = None if part.weights is None else part.weights[rows]
    return tally_rows(learned.fit, X, split.start + rows, truth, totals, weights), unseen
