"""How a model did on some rows. A row counts as often as its weight says."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import cast

import numpy as np

from rosenblatt.core.arrays import Array, Features
from rosenblatt.core.errors import DataError
from rosenblatt.core.language import say, say_n
from rosenblatt.core.scrambling import lottery
from rosenblatt.rule.classifiers import winners
from rosenblatt.training.fit.calibration import Calibration
from rosenblatt.training.fit.fitted import Fit

RECALLS = (0.1, 0.25, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
"""A table of thresholds has the highest that reaches each of these."""
MANY_REPEATS = 0.05
"""The report speaks of repeated rows from this share of the unseen ones."""


@dataclass(frozen=True)
class Measures:
    """None stands for what these rows cannot show. The lists have an entry for each class."""

    n_rows: int | float
    accuracy: float
    baseline: float
    balanced_accuracy: float
    auc: float | None
    brier: float | None
    precision: list[float | None]
    recall: list[float | None]


@dataclass(frozen=True)
class Score:
    confusion: Array
    """Rows are the true classes, and columns the predicted ones. It has integers if it can."""
    strangers: dict[str, int | float] = field(default_factory=dict)
    """The labels that the model does not know. Their rows count as wrong."""
    auc: float | None = None
    brier: float | None = None
    curves: Array | None = None
    """For the positive class, or each of a few: falling thresholds, and at each the shares of its
    own rows and of the others that reach it. The shape is (classes, 3, thresholds)."""
    unlabelled: int = 0
    """The rows of the table that it lacks, since they have no label."""
    repeated: float = 0
    """The rows whose features a training row has too."""
    others: "Score | None" = None
    """On the rest, if there are rows of both kinds."""
    before: "Score | None" = None
    """Of the model that was resumed, on the same rows."""

    @property
    def n_rows(self) -> float:
        wrong = self.confusion[~np.eye(len(self.confusion), dtype=bool)].sum().item()
        return cast(float, self.n_right + wrong + sum(self.strangers.values()))

    @property
    def n_right(self) -> float:
        return cast(float, self.confusion.trace().item())

    @property
    def accuracy(self) -> float:
        return self.n_right / self.n_rows

    @property
    def repeats_many(self) -> bool:
        return self.repeated >= MANY_REPEATS * self.n_rows

    @property
    def totals(self) -> Array:
        """The rows in each class."""
        return np.asarray(self.confusion.sum(axis=1))

    def measures(self) -> Measures:
        right = self.confusion.diagonal()
        recall, precision = (_shares(right, self.confusion.sum(axis=axis)) for axis in (1, 0))
        balanced = float(np.mean([x for x in recall if x is not None] + [0] * len(self.strangers)))
        baseline = float(self.totals.max() / self.n_rows)
        return Measures(
            self.n_rows, self.accuracy, baseline, balanced, self.auc, self.brier, precision, recall
        )

    def precisions(self, curve: int) -> Array:
        """At each of a curve's thresholds."""
        assert self.curves is not None
        own = self.totals[curve + (len(self.curves) == 1)]
        _, caught, alarms = self.curves[curve]
        flagged = caught * own + alarms * (self.totals.sum() - own)
        return np.asarray(caught * own / np.where(flagged, flagged, 1))

    def thresholds(self) -> list[dict[str, float]]:
        """Of two classes: some scores, and what calling each row that reaches one positive does."""
        if self.curves is None or len(self.curves) > 1:
            return []
        scores, caught, alarms = self.curves[0]
        chosen = np.unique(np.searchsorted(caught, RECALLS).clip(max=len(caught) - 1))
        table = np.column_stack([scores, caught, self.precisions(0), alarms])[chosen]
        keys = "score", "recall", "precision", "false_positive_rate"
        return [dict(zip(keys, row, strict=True)) for row in table.tolist()]

    def __str__(self) -> str:
        text = say(
            "{share:.2%} ({right:,} of {n:,})",
            share=min(self.accuracy, 0.9999) if self.accuracy < 1 else 1,
            right=amount(self.n_right),
            n=amount(self.n_rows),
        )
        if not self.unlabelled:
            return text
        return text + say_n(
            ", without {n} row that has no label",
            ", without {n} rows that have no label",
            self.unlabelled,
        )


def amount(rows: float) -> float:
    """A sum of weights, to show.

    >>> amount(2201.0), amount(1 / 3), amount(12345.678)
    (2201, 0.3333, 12346)
    """
    is_whole = (rows % 1 == 0 or rows >= 1000) and rows < 1e15
    return round(rows) if is_whole else float(f"{rows:.4g}")


def as_counts(sums: Array) -> Array:
    """Sums of weights as integers, if that is what they are."""
    return sums.astype(np.int64) if sums.sum() < 2**53 and not (sums % 1).any() else sums


def _shares(parts: Array, wholes: Array) -> list[float | None]:
    return [a / b if b else None for a, b in zip(parts.tolist(), wholes.tolist(), strict=True)]


MAX_ROWS, MAX_SCORES = 2**17, 2**20
"""The scores of about so many rows of a class are kept, and about so many scores in all."""


@dataclass(frozen=True)
class Tally:
    cells: Array
    sums: Array
    """The confusion matrix, as the places and the values of its cells other than 0."""
    sizes: Array
    """The rows in each class, whatever their weights."""
    # Those are of all the rows. The rest are of a sample of each class, or all if they are few.
    rows: Array
    truth: Array
    weights: Array
    scores: Array

    @classmethod
    def of(cls, rows: Array, truth: Array, weights: Array | None, scores: Array) -> "Tally":
        k = max(2, scores.shape[1])
        weights = np.ones(len(rows)) if weights is None else weights
        cells = _filled(truth.astype(int) * k + winners(scores), weights)
        sizes, scores = np.bincount(truth, minlength=k), scores.astype("f4" if k > 2 else "f8")
        return cls(*cells, sizes, rows, truth, weights, scores)

    def thinned(self, totals: Array) -> "Tally":
        """With the sample that suits so many rows in each class. It depends on their numbers."""
        width = self.scores.shape[1]
        if totals.sum() * width <= MAX_SCORES and totals.max() <= MAX_ROWS:
            return self
        most = min(MAX_SCORES // (len(totals) * width), MAX_ROWS)
        tickets, lowest = lottery(self.rows), np.ones(len(totals))
        np.minimum.at(lowest, self.truth, tickets)  # Every class keeps a row.
        kept = (tickets * totals[self.truth] < most) | (tickets == lowest[self.truth])
        rows, truth, weights, scores = (column[kept] for column in self._sample)
        return Tally(self.cells, self.sums, self.sizes, rows, truth, weights, scores)

    def __add__(self, other: "Tally") -> "Tally":
        sample = map(np.concatenate, zip(self._sample, other._sample, strict=True))
        cells = _filled(np.append(self.cells, other.cells), np.append(self.sums, other.sums))
        both = Tally(*cells, self.sizes + other.sizes, *sample)
        return both.thinned(both.sizes)

    @property
    def confusion(self) -> Array:
        return np.bincount(self.cells, self.sums, len(self.sizes) ** 2).reshape(len(self.sizes), -1)

    @property
    def _sample(self) -> tuple[Array, Array, Array, Array]:
        return self.rows, self.truth, self.weights, self.scores

    @property
    def _stands_for(self) -> Array:
        """How many rows each one in the sample stands for."""
        sampled = np.bincount(self.truth, minlength=len(self.sizes))
        return np.asarray(self.sizes[self.truth] / sampled[self.truth])

    @property
    def _counts(self) -> Array:
        """The same, times its weight."""
        return np.asarray(self.weights * self._stands_for)

    @property
    def unit(self) -> float:
        """The size of a typical score."""
        sizes = abs(self.scores).max(axis=1)
        return float(np.quantile(sizes, 0.75, weights=self._counts, method="inverted_cdf")) or 1.0

    def calibration(self, recency: Array | None = None) -> Calibration:
        """`recency` is a further weight for each row of the table."""
        weights = self._counts if recency is None else self._counts * recency[self.rows]
        return Calibration.learn(self.scores, self.truth, weights, self.sizes)

    def score(self, calibration: Calibration | None = None) -> Score:
        if not np.isfinite(self.sums.sum()):
            raise DataError("the weights add up to more than a float can hold; scale them down")
        auc, curves = ranking(self.scores, self.truth, self._counts)
        score = Score(as_counts(self.confusion), auc=auc, curves=curves)
        if calibration is None:
            return score
        errors = calibration(self.scores)
        errors[np.arange(len(errors)), self.truth] -= 1
        squares = np.square(errors).sum(axis=1) / (2 if errors.shape[1] == 2 else 1)
        return replace(score, brier=float(np.average(squares, weights=self._counts)))


def _filled(cells: Array, weights: Array) -> tuple[Array, Array]:
    sums = np.bincount(cells, weights).astype(float, copy=False)
    return (filled := np.flatnonzero(sums)), sums[filled]


def tally_rows(
    fitted: Fit, X: Features, rows: Array, truth: Array, totals: Array, weights: Array | None = None
) -> Tally:
    """`totals` are the rows that each class has, at least, in all the partitions."""
    each = (
        Tally.of(rows[some], truth[some], None if weights is None else weights[some], scores)
        for some, scores in fitted.scored(X)
    )
    return reduce(operator.add, (tally.thinned(totals) for tally in each))


MAX_CURVES, POINTS = 12, 100


def _leads(scores: Array) -> Iterator[tuple[int, Array]]:
    """By how much each class's score is above the best of the others. Of two, the positive's."""
    if scores.shape[1] == 1:
        yield 1, scores[:, 0]
        return
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T.copy()
    for k, own in enumerate(scores.T):
        yield k, own - np.where(own == best, second, best)


def ranking(scores: Array, truth: Array, weights: Array) -> tuple[float | None, Array | None]:
    """The mean AUC of each class against the rest, and `Score.curves`."""
    if len(present := np.unique(truth)) < 2:
        return None, None
    areas, curves = [], []
    for k, column in _leads(scores):
        curve = np.zeros((3, 1))
        if k in present:
            curve = _roc(column, truth == k, weights)
            areas.append(np.trapezoid(np.append(0, curve[1]), np.append(0, curve[2])))
        if scores.shape[1] <= MAX_CURVES:
            curves.append(_thinned(curve))
    return float(np.mean(areas)), np.array(curves) if curves else None


def _roc(scores: Array, own: Array, weights: Array) -> Array:
    order = np.argsort(-scores, kind="stable")
    scores, own, weights = scores[order], own[order], weights[order]
    last_of_ties = np.append(scores[1:] != scores[:-1], True)
    caught, alarms = np.cumsum(weights * own), np.cumsum(weights * ~own)
    return np.array([scores, caught / caught[-1], alarms / alarms[-1]])[:, last_of_ties]


def _thinned(curve: Array) -> Array:
    """The first point to reach each hundredth of either share."""
    marks = np.arange(POINTS + 1) / POINTS
    chosen = np.sort(np.ravel([np.searchsorted(shares, marks) for shares in curve[1:]]))
    return curve[:, chosen.clip(max=curve.shape[1] - 1)]
