"""Whether one set of scores is clearly better than another, on the same rows of a sample."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.rule.classifiers import winners
from rosenblatt.training.sample import Sample

STRETCHES = 10
"""Rows that have times, and no groups, count as so many groups of neighbours."""


@dataclass(frozen=True)
class Gain:
    """What is clearly better: both this much AUC or accuracy, and so many standard errors."""

    least: float
    errors: float


@dataclass(frozen=True)
class Merits:
    """What each row adds to the AUC, or to the accuracy."""

    values: Array
    weights: Array
    groups: Array
    """The rows of one group err together, so they are no more evidence than one large row."""

    @classmethod
    def of_answers(cls, sample: Sample, rows: Array, answers: Array) -> "Merits":
        right = (answers == sample.labels[rows]).astype(float)
        return cls(right, sample.weights[rows], _groups(sample, rows))

    @classmethod
    def of_ranking(cls, sample: Sample, rows: Array, scores: Array) -> "Merits":
        """The share of the other class's rows with which each row is in the right order."""
        labels, weights = sample.labels[rows], sample.weights[rows]
        _, at = np.unique(scores, return_inverse=True)
        tied = np.array([np.bincount(at, weights * (labels == k)) for k in (0, 1)])
        below = (np.cumsum(tied, axis=1) - tied / 2) / tied.sum(axis=1, keepdims=True)
        values = np.where(labels == 1, below[0, at], 1 - below[1, at])
        return cls(values, weights / np.bincount(labels, weights)[labels], _groups(sample, rows))

    @classmethod
    def joined(cls, each: Sequence["Merits"]) -> "Merits":
        return cls(*map(np.concatenate, zip(*(vars(x).values() for x in each), strict=True)))

    @property
    def mean(self) -> float:
        return float(np.sum(self._shares * self.values))

    def beats(self, other: "Merits", needed: Gain) -> bool:
        gain = self.mean - other.mean
        deviations = self._shares * (self.values - other.values - gain)
        by_group = np.bincount(np.unique(self.groups, return_inverse=True)[1], deviations)
        return bool(gain > max(needed.least, needed.errors * np.sqrt(np.sum(by_group**2))))

    @property
    def _shares(self) -> Array:
        return np.asarray(self.weights / self.weights.sum())


def is_better(
    sample: Sample, scores: Array, other: Array, gain: Gain, answers: bool = True
) -> bool:
    """Whether these scores of all the sample's rows rank them better, or give better `answers`."""
    rows, found = np.arange(len(sample.labels)), []
    if scores.shape[1] == 1 and np.ptp(sample.labels):
        found.append([Merits.of_ranking(sample, rows, x[:, 0]) for x in (scores, other)])
    if answers or scores.shape[1] > 1:
        found.append([Merits.of_answers(sample, rows, winners(x)) for x in (scores, other)])
    return any(own.beats(others, gain) for own, others in found)


def _groups(sample: Sample, rows: Array) -> Array:
    groups, times = sample.part.groups, sample.part.times
    if groups is not None or times is None:
        return rows if groups is None else groups[rows]
    starts = np.quantile(times[rows], np.arange(STRETCHES) / STRETCHES, method="lower")
    return np.asarray(starts[np.searchsorted(starts, times[rows], side="right") - 1])
