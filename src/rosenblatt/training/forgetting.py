"""A half-life: so many rows later, a row counts half."""

from dataclasses import dataclass

import numpy as np

from rosenblatt.core.arrays import Array

FORGOTTEN = 2.0**-7
"""A row that counts for less takes no step, or the mean of the others' would be far too large."""


def recency(times: Array | None, among: Array, half_life: float) -> Array:
    """What each row counts for, by the rows that are later and that `among` marks.

    Without times, the rows are in order. With them, those of one time count alike.
    """
    if times is None:
        later = np.count_nonzero(among) - np.cumsum(among)
    else:
        ordered = np.sort(times[among])
        later = len(ordered) - np.searchsorted(ordered, times, side="right")
    return np.asarray(fading(later, half_life))


def fading(rows: Array | int, half_life: float) -> Array:
    """It stays above 0, so that it can be divided by."""
    with np.errstate(over="ignore"):
        return np.asarray(0.5 ** np.minimum(np.divide(rows, half_life), 60))


@dataclass(frozen=True)
class Evidence:
    """What the rows of a resumed model, and those of this table, count for at its end."""

    earlier: float
    later: float
    fade: float = 1.0
    """What is left of an earlier row."""

    @property
    def total(self) -> float:
        return self.earlier + self.later

    @property
    def share(self) -> float:
        """That of the later rows."""
        return self.later / self.total
