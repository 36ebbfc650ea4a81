"""Rows that are set aside to tell a fit when to stop."""

from dataclasses import replace

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.partitions import Parts
from rosenblatt.core.strata import set_aside
from rosenblatt.rule.classifiers import Linear
from rosenblatt.training.fit.examples import Examples


class Validation:
    """Both sides share the rows, and each gives the other's no importance."""

    def __init__(self, parts: Parts[Examples], share: float, seed: int) -> None:
        self.training, self._held = (parts.map(_side, share, seed, held) for held in (False, True))
        left, self._total = (sum(x.gather(_total)) for x in (self.training, self._held))
        if not (left and self._total):
            raise DataError(
                f"a validation_fraction of {share} leaves no rows on one side; "
                "change it, or turn off early_stopping"
            )

    def error(self, weights: Linear, machine: int | None) -> float:
        """The share of the rows that are wrong, by importance."""
        errors = self._held.gather(Examples.errors, weights.w, weights.b, machine, np.inf)
        return sum(errors) / self._total


def _side(part: Examples, share: float, seed: int, held: bool) -> Examples:
    given: Array = part.importance if len(part.importance) else np.ones(len(part.labels))
    taken = set_aside(np.where(given > 0, part.labels.astype(np.int16), -1), share, seed)
    return replace(part, importance=given * (taken == held))


def _total(part: Examples) -> float:
    return float(part.importance.sum())
