"""Rare classes.

Where a class is rare and overlaps the others, the rule does best by weights near 0, which rank
nothing. So that class's steps are made larger, and the bias is then set for the true shares.
"""

from dataclasses import dataclass, replace

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.rule.classifiers import Linear
from rosenblatt.rule.settings import Settings
from rosenblatt.training.fit.examples import Examples
from rosenblatt.training.fit.fitted import Fit
from rosenblatt.training.fit.fitting import TrainingSet
from rosenblatt.training.metrics import Tally

RARE = 0.5
"""A class is rare if it has under this share of the commonest one's rows."""
FEWEST_ROWS = 10
"""Larger steps for fewer rows would only add noise."""
POWER = 0.75
"""With 1, each class would weigh the same in all."""


@dataclass(frozen=True)
class Balance:
    weights: list[float]
    """The size of each class's steps."""
    shift: list[float]
    """What was then added to the bias."""

    def applied(self, fitted: Fit) -> Fit:
        return Fit(Linear(fitted.weights.w, fitted.weights.b + self.shift), fitted.history)


def allows_balance(settings: Settings) -> bool:
    """The textbook's rules, and the caller's own class weights, are left as they are."""
    averaged = settings.keep in ("auto", "average") and not settings.kernel
    return averaged and bool(settings.margin) and settings.class_weight is None


def rare_class_weights(data: TrainingSet, counts: Array, settings: Settings) -> Array | None:
    """None if there is no call for any. A model that can memorise its rows ranks them anyway."""
    if not allows_balance(settings) or counts.sum() <= 2 * (data.width + 1):
        return None
    totals = np.sum(list(data.parts.gather(Examples.class_totals, len(counts))), axis=0)
    shares = np.where(counts >= FEWEST_ROWS, totals / totals.max(), 1)
    return np.round(shares**-POWER, 2) if shares.min() < RARE else None


def weighing(settings: Settings, data: TrainingSet, weights: Array | None) -> Settings:
    if weights is None:
        return settings
    return replace(settings, class_weight=dict(zip(data.classes, weights, strict=True)))


def true_shift(trained: Tally) -> list[float]:
    """The change of bias after which the highest score is that of the likeliest class."""
    if trained.confusion.trace() == trained.confusion.sum():
        return [0.0] * trained.scores.shape[1]
    calibration = trained.calibration()
    offsets = calibration.offsets / max(calibration.slope, 1e-3 / trained.unit)
    shift = np.diff(offsets) if len(offsets) == 2 else offsets
    return [float(f"{x:.3g}") for x in shift]  # Later digits can differ between processors.
