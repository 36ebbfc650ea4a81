"""What a model made of some labelled rows. Tallies add up, and do not grow with the rows."""

from dataclasses import dataclass, replace

import numpy as np

from rosenblatt.api.pipeline.ranking import ranking
from rosenblatt.core.arrays import Array
from rosenblatt.learning.calibration import Calibration
from rosenblatt.rule.classifiers import winners
from rosenblatt.training.metrics import Score

MAX_ROWS, MAX_SCORES = 2**17, 2**20
"""The scores of about so many rows of a class are kept, and about so many scores in all."""


@dataclass(frozen=True)
class Tally:
    confusion: Array
    """Of all the rows. The arrays below are of a sample of each class, or all if they are few."""
    rows: Array
    truth: Array
    weights: Array
    scores: Array

    @classmethod
    def of(cls, rows: Array, truth: Array, weights: Array | None, scores: Array) -> "Tally":
        k = max(2, scores.shape[1])
        cells = np.bincount(truth.astype(int) * k + winners(scores), minlength=k * k)
        weights = np.ones(len(rows)) if weights is None else weights
        return cls(
            cells.reshape(k, k), rows, truth, weights, scores.astype("f4" if k > 2 else "f8")
        )

    def thinned(self, totals: Array) -> "Tally":
        """With the sample that suits so many rows in each class. It depends on their numbers."""
        width = self.scores.shape[1]
        if totals.sum() * width <= MAX_SCORES and totals.max() <= MAX_ROWS:
            return self
        most = min(MAX_SCORES // (len(totals) * width), MAX_ROWS)
        tickets, lowest = _lottery(self.rows), np.ones(len(totals))
        np.minimum.at(lowest, self.truth, tickets)  # Every class keeps a row.
        kept = (tickets * totals[self.truth] < most) | (tickets == lowest[self.truth])
        rows, truth, weights, scores = (column[kept] for column in self._sample)
        return Tally(self.confusion, rows, truth, weights, scores)

    def __add__(self, other: "Tally") -> "Tally":
        sample = map(np.concatenate, zip(self._sample, other._sample, strict=True))
        both = Tally(self.confusion + other.confusion, *sample)
        return both.thinned(both.totals)

    @property
    def totals(self) -> Array:
        """The rows in each class."""
        return np.asarray(self.confusion.sum(axis=1))

    @property
    def _sample(self) -> tuple[Array, Array, Array, Array]:
        return self.rows, self.truth, self.weights, self.scores

    @property
    def _stands_for(self) -> Array:
        """How many rows each one in the sample stands for."""
        sampled = np.bincount(self.truth, minlength=len(self.confusion))
        return np.asarray(self.totals[self.truth] / sampled[self.truth])

    @property
    def unit(self) -> float:
        """The size of a typical score."""
        sizes = abs(self.scores).max(axis=1)
        return (
            float(np.quantile(sizes, 0.75, weights=self._stands_for, method="inverted_cdf")) or 1.0
        )

    def calibration(self) -> Calibration:
        weights = self.weights * self._stands_for
        return Calibration.learn(self.scores, self.truth, weights, self.totals)

    def score(self, calibration: Calibration | None = None) -> Score:
        auc, curves = ranking(self.scores, self.truth, self._stands_for)
        score = Score(self.confusion, auc=auc, curves=curves)
        if calibration is None:
            return score
        errors = calibration(self.scores)
        errors[np.arange(len(errors)), self.truth] -= 1
        squares = np.square(errors).sum(axis=1) / (2 if errors.shape[1] == 2 else 1)
        return replace(score, brier=float(np.average(squares, weights=self._stands_for)))


def _lottery(rows: Array) -> Array:
    """A number from 0 to 1 for each row, as good as random."""
    z = rows.astype(np.uint64) + np.uint64(1)
    for _ in range(2):
        z *= np.uint64(0x9E3779B97F4A7C15)
        z ^= z >> np.uint64(29)
    return z / 2.0**64
