"""How a model did on some rows. Each row counts once, whatever its weight."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.language import say

RECALLS = (0.1, 0.25, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
"""A table of thresholds has the highest that reaches each of these."""


@dataclass(frozen=True)
class Measures:
    """None stands for what these rows cannot show. The lists have an entry for each class."""

    n_rows: int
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
    """Rows are the true classes, and columns the predicted ones."""
    strangers: Counter[str] = field(default_factory=Counter)
    """The labels that the model does not know. Their rows count as wrong."""
    auc: float | None = None
    brier: float | None = None
    curves: Array | None = None
    """For the positive class, or each of a few: falling thresholds, and at each the shares of its
    own rows and of the others that reach it. The shape is (classes, 3, thresholds)."""

    @property
    def n_rows(self) -> int:
        return int(self.confusion.sum()) + self.strangers.total()

    @property
    def n_right(self) -> int:
        return int(self.confusion.trace())

    @property
    def totals(self) -> Array:
        """The rows in each class."""
        return np.asarray(self.confusion.sum(axis=1))

    def measures(self) -> Measures:
        right = self.confusion.diagonal()
        recall, precision = (_shares(right, self.confusion.sum(axis=axis)) for axis in (1, 0))
        balanced = float(np.mean([x for x in recall if x is not None] + [0] * len(self.strangers)))
        accuracy, baseline = self.n_right / self.n_rows, int(self.totals.max()) / self.n_rows
        return Measures(
            self.n_rows, accuracy, baseline, balanced, self.auc, self.brier, precision, recall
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
        shown = min(self.n_right / self.n_rows, 0.9999) if self.n_right < self.n_rows else 1
        return say(
            "{share:.2%} ({right:,} of {n:,})", share=shown, right=self.n_right, n=self.n_rows
        )


def _shares(parts: Array, wholes: Array) -> list[float | None]:
    return [a / b if b else None for a, b in zip(parts.tolist(), wholes.tolist(), strict=True)]
