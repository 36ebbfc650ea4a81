"""From scores to probabilities."""

from dataclasses import dataclass

import numpy as np

from rosenblatt.core.arrays import Array, quiet_underflow

MAX_STEPS = 100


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
        unit = float(np.median(abs(scores))) or 1.0
        scores = np.ascontiguousarray(for_each_class(scores / unit).T)
        k, n = scores.shape
        # As if each class had one more row right and one more wrong, so that none is ever certain.
        doubt = 1 / (totals[truth] + 2)
        targets = np.tile(doubt / (k - 1), (k, 1))
        targets[truth, np.arange(n)] = 1 - doubt
        shares = weights / weights.max()
        slope, offsets = _likeliest(scores, targets, shares / shares.sum())
        return cls(slope / unit, offsets - offsets.mean())

    def __call__(self, scores: Array) -> Array:
        """A column for each class."""
        with np.errstate(under="ignore"):
            logits = self.slope * for_each_class(scores) + self.offsets
            return np.asarray(np.exp(_log_softmax(logits.T)).T)


def for_each_class(scores: Array) -> Array:
    """A copy with a column for each class."""
    return (
        np.hstack([0 * scores, scores], dtype=float)
        if scores.shape[1] == 1
        else scores.astype(float)
    )


def _log_softmax(logits: Array) -> Array:
    """They have a line for each class."""
    logits = logits - logits.max(axis=0)
    return np.asarray(logits - np.log(np.exp(logits).sum(axis=0)))


@quiet_underflow
def _likeliest(scores: Array, targets: Array, shares: Array) -> tuple[float, Array]:
    """The slope and the offsets, by Newton's method. The arrays have a line for each class."""
    wanted = targets * shares
    prior = np.log(wanted.sum(axis=1))

    def loss_at(point: Array) -> tuple[float, Array]:
        logs = _log_softmax(point[0] * scores + point[1:, None])
        return -np.sum(wanted * logs), np.exp(logs)

    point = np.append(0, prior)
    loss, chances = loss_at(point)
    for _ in range(MAX_STEPS):
        expected, ahead = chances * shares, scores - np.sum(chances * scores, axis=0)
        errors, coupling = expected - wanted, np.sum(expected * ahead, axis=1)
        gradient = np.append(np.sum(errors * scores), errors.sum(axis=1))
        hessian = np.diag(np.append(np.sum(expected * ahead**2), expected.sum(axis=1)) + 1e-12)
        hessian[0, 1:] = hessian[1:, 0] = coupling
        hessian[1:, 1:] += 1 - expected @ chances.T  # The 1 holds the sum of the offsets still.
        step = np.linalg.solve(hessian, gradient)
        if step @ gradient < 1e-14:
            break
        while (trial := loss_at(point - step))[0] > loss:
            step /= 2
        point, (loss, chances) = point - step, trial
    # A higher score is never less likely.
    return (float(point[0]), point[1:]) if point[0] > 0 else (0.0, prior)
