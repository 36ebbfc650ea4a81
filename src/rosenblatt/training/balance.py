"""Rare classes.

Where a class is rare and overlaps the others, the rule does best by weights near 0, which rank
nothing. So that class's steps are made larger, and the bias is then set for the true shares.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.rule.classifiers import Linear
from rosenblatt.rule.settings import Settings
from rosenblatt.training.fit.examples import Examples
from rosenblatt.training.fit.fitted import Fit
from rosenblatt.training.fit.fitting import TrainingSet, fit
from rosenblatt.training.metrics import Tally, tally_rows
from rosenblatt.training.splits import Split

RARE = 0.5
"""A class is rare if it has under this share of the commonest one's rows."""
FEWEST_ROWS = 10
"""Larger steps for fewer rows would only add noise."""
POWER, POWER_IF_MANY = 0.75, 0.4
"""With 1, each class would weigh the same in all. Of many, the large steps of the rare ones also
shake the boundaries between the common ones."""
ROWS_PER_FEATURE = 30
"""With fewer, the scores of the training rows make a rare class look easier to find than it is."""
UNSEEN, ENOUGH = 0.25, 100
"""A second fit then leaves out this share of the rows, if two classes each have enough."""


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
    if not allows_balance(settings) or data.can_memorise(counts.sum()):
        return None
    totals = np.sum(list(data.parts.gather(Examples.class_totals, len(counts))), axis=0)
    shares = np.where(counts >= FEWEST_ROWS, totals / totals.max(), 1)
    power = POWER if len(counts) == 2 else POWER_IF_MANY
    return np.round(shares**-power, 2) if shares.min() < RARE else None


def weighing(settings: Settings, data: TrainingSet, weights: Array | None) -> Settings:
    if weights is None:
        return settings
    return replace(settings, class_weight=dict(zip(data.classes, weights, strict=True)))


def true_shift(
    data: TrainingSet, settings: Settings, trained: Tally, inner: Callable[[float], Sequence[Split]]
) -> list[float]:
    """The change of bias after which the highest score is that of the likeliest class.

    `trained` has the fit's scores. `inner` sets a share of each partition's rows aside.
    """
    if len(trained.cells) == np.count_nonzero(trained.confusion.diagonal()):
        return [0.0] * trained.scores.shape[1]
    totals, telling, factor = trained.sizes, trained, 1.0
    flatters = totals.sum() < ROWS_PER_FEATURE * data.width
    if flatters and np.sort(totals)[-2] >= ENOUGH and (splits := inner(UNSEEN)):
        again = fit(replace(data, parts=data.parts.map_with(splits, _without_some)), settings)
        each = data.parts.gather_with(splits, _seen_and_unseen, again, totals)
        seen, telling = (reduce(operator.add, own) for own in zip(*each, strict=True))
        factor = trained.unit / seen.unit
    calibration = telling.calibration()
    offsets = factor * calibration.offsets / max(calibration.slope, 1e-3 / telling.unit)
    shift = np.diff(offsets) if len(offsets) == 2 else offsets
    return [float(f"{x:.3g}") for x in shift]  # Later digits can differ between processors.


def _without_some(part: Examples, split: Split) -> Examples:
    return part.times(split.training)


def _seen_and_unseen(part: Examples, split: Split, fitted: Fit, totals: Array) -> list[Tally]:
    found = []
    for marks in split.training, split.judged:
        rows = np.flatnonzero(marks)
        weights = part.importance[rows] if len(part.importance) else None
        truth = part.labels[rows]
        found.append(tally_rows(fitted, part.X[rows], split.start + rows, truth, totals, weights))
    return found
