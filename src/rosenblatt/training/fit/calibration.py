"""From scores to probabilities."""

from dataclasses import dataclass

import numpy as np

from rosenblatt.core.arrays import Array


@dataclass(frozen=True)
class Calibration:
    """The probabilities are softmax(slope·scores + offsets)."""

    slope: float
    offsets: Array
    """One for each class. Of two classes, the first has a score of 0."""

    @classmethod
    def learn(cls, scores: Array, truth: Array, weights: Array, totals: Array) -> "Calibration":
        """The likeliest, on rows that the scores' weights did not see.

        They may be a sample of more: `totals` are the rows in each class.
        """
        from scipy.optimize import minimize

        unit = float(np.median(abs(scores))) or 1.0
        scores = for_each_class(scores / unit)
        n, k = scores.shape
        # As if each class had one more row right and one more wrong, so that none is ever certain.
        doubt = 1 / (totals[truth] + 2)
        targets = np.repeat(doubt[:, None] / (k - 1), k, axis=1)
        targets[np.arange(n), truth] = 1 - doubt
        shares = weights / weights.max()
        shares = (shares / shares.sum())[:, None]

        def loss(point: Array) -> tuple[float, Array]:
            logs = _log_softmax(point[0] * scores + point[1:])
            errors = shares * (np.exp(logs) - targets)
            return -np.sum(shares * targets * logs), np.append(
                np.sum(errors * scores), errors.sum(0)
            )

        bounds = [(0, None)] + [(None, None)] * k  # A higher score is never less likely.
        precise = {"ftol": 1e-13, "gtol": 1e-9, "maxiter": 200}
        best = minimize(loss, np.zeros(k + 1), jac=True, bounds=bounds, options=precise).x
        return cls(float(best[0]) / unit, best[1:])

    def __call__(self, scores: Array) -> Array:
        """A column for each class."""
        with np.errstate(under="ignore"):
            logits = self.slope * for_each_class(scores) + self.offsets
            return np.asarray(np.exp(_log_softmax(logits)))


def for_each_class(scores: Array) -> Array:
    """A copy with a column for each class."""
    return (
        np.hstack([0 * scores, scores], dtype=float)
        if scores.shape[1] == 1
        else scores.astype(float)
    )


def _log_softmax(logits: Array) -> Array:
    logits = logits - logits.max(axis=1, keepdims=True)
    return np.asarray(logits - np.log(np.exp(logits).sum(axis=1, keepdims=True)))
