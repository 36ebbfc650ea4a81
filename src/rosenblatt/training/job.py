"""The rows of one fit, and the passes over their partitions that it needs."""

import math
import operator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.partitions import Parts
from rosenblatt.core.scrambling import lottery
from rosenblatt.features.classes import Classes
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.schema import Schema
from rosenblatt.features.terms.base import Term
from rosenblatt.features.terms.pieces import Pieces
from rosenblatt.training.fit.examples import Examples
from rosenblatt.training.fit.fitted import Fit
from rosenblatt.training.fit.fitting import TrainingSet
from rosenblatt.training.forgetting import FORGOTTEN, Evidence, fading, recency
from rosenblatt.training.metrics import Tally, tally_rows
from rosenblatt.training.plan import Plan
from rosenblatt.training.sample import Sample, draw_sample
from rosenblatt.training.splits import Keys, Split
from rosenblatt.training.summary import Summary

SIDE_BY_SIDE = 512
"""The most dense features for which there is room to encode two partitions at once."""


@dataclass(frozen=True)
class Job:
    parts: Parts[Parsed]
    keys: Keys
    split: Split
    summary: Summary
    schema: Schema
    classes: Classes
    plan: Plan

    def on(self, split: Split) -> "Job":
        """The same, with other rows to learn from."""
        summary = Summary.of_all(self.parts, self.keys.by_partition(split))
        return replace(self, split=split, summary=summary)

    @cached_property
    def splits(self) -> list[Split]:
        return self.keys.by_partition(self.split)

    @cached_property
    def sizes(self) -> Array:
        """The training rows in each class."""
        return self.classes.totals(self.summary.trained)

    @cached_property
    def recency(self) -> Array | None:
        half_life = self.plan.settings.half_life
        return recency(self.keys.times, self.split.training, half_life) if half_life else None

    @property
    def recent(self) -> "Job":
        """The job to learn from: under a half-life, with the rows that are not forgotten."""
        return self if self.recency is None else self._faded

    @cached_property
    def _faded(self) -> "Job":
        assert self.recency is not None
        remembered = self.split.training & (self.recency >= FORGOTTEN)
        return self.on(replace(self.split, training=remembered, recency=self.recency))

    @cached_property
    def evidence(self) -> Evidence:
        earlier, n_rows = self.plan.earlier, self.summary.n_rows
        before = earlier.model.record.memory if earlier else 0
        if self.recency is None or not (half_life := self.plan.settings.half_life):
            return Evidence(before, n_rows)
        later = float(self.recency[self.split.training].sum())
        before = min(before, 1 + half_life / math.log(2))  # No number of rows counts for more.
        fade = float(fading(n_rows, half_life))
        return Evidence(before * fade, later, fade)

    @cached_property
    def sample(self) -> Sample:
        return draw_sample(self.parts, self.splits, self.summary, self.classes)

    def inner(self, share: float) -> list[Split]:
        """A holdout of the rows that `encoded` gives. It is empty if a side would lack a class."""
        keys = self.keys.of_some(self.split.training)
        everything = np.ones(self.summary.n_rows, bool)
        if keys.are_plain:
            judged = lottery(np.arange(len(everything))) < share
            return keys.by_partition(Split(~judged, judged))
        if not keys.can_hold_out(everything):
            return []
        split = keys.holdout(everything, share, self.plan.settings.seed)
        return keys.by_partition(split) if keys.can_compare(split) else []

    def measured(self, encoder: Encoder[Term]) -> list[Any]:
        """Each term's statistics. The first grow in place, since a vocabulary is large."""
        each = iter(self._parts_for(encoder).gather_with(self.splits, _measure, encoder))
        whole = next(each)
        for stats in each:
            for k, own in enumerate(stats):
                whole[k] += own
        return whole

    def encoded(self, encoder: Encoder[Term]) -> TrainingSet:
        if not encoder.width:
            raise DataError(
                "the training rows give no features: their text has no words, or their dates do "
                "not vary"
            )
        is_wide = sum(term.width for term in encoder.terms if not term.sparse) > SIDE_BY_SIDE
        parts = self.parts if is_wide else self._parts_for(encoder)
        examples = parts.map_with(
            self.splits, _examples, encoder, self.classes, self.summary.weighted
        )
        return TrainingSet(examples, self.classes.values, encoder.width, np.float32)

    def _parts_for(self, encoder: Encoder[Term]) -> Parts[Parsed]:
        """Pieces of words take too much time and room to be made for two batches at once."""
        has_pieces = any(isinstance(term, Pieces) for term in encoder.terms)
        return self.parts if has_pieces else self.parts.side_by_side()

    def tally(self, data: TrainingSet, fitted: Fit) -> Tally:
        """Of the training rows, as `encoded` gave them."""
        each = data.parts.gather_with(self.summary.starts, _tally, fitted, self.sizes)
        return reduce(operator.add, each)


def _measure(part: Parsed, split: Split, encoder: Encoder[Term]) -> list[Any]:
    return encoder.measure(part, split.training)


def _examples(
    part: Parsed, split: Split, encoder: Encoder[Term], classes: Classes, weighted: bool
) -> Examples:
    assert part.labels is not None
    X, rows = encoder.floats(part), split.training
    labels = classes.encode(part.labels)[rows].astype(np.uint16)
    weights = split.weights(part)[rows] if weighted else np.zeros(0)
    return Examples(X if rows.all() else X[rows], labels, weights)


def _tally(part: Examples, start: int, fitted: Fit, sizes: Array) -> Tally:
    rows, weights = start + np.arange(len(part.labels)), part.importance
    return tally_rows(fitted, part.X, rows, part.labels, sizes, weights if len(weights) else None)
