"""Numbers of a later table that do not suit the scales which a model learned from earlier ones.

A column that told the model little or nothing is learned anew, on its new scale. If the model
relies on it, old weights and new values cannot go together, and the update is refused.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import listed, quoted
from rosenblatt.core.numbers import number
from rosenblatt.core.warnings import warn
from rosenblatt.features.encoder import Encoder, without_zeros
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.terms.base import Scattered, Term
from rosenblatt.features.terms.codes import Codes
from rosenblatt.features.terms.indices import Indices
from rosenblatt.features.terms.numbers import Moments, Numbers, standardised
from rosenblatt.training.fit.fitted import Fit
from rosenblatt.training.merits import Gain, is_better
from rosenblatt.training.model import Model
from rosenblatt.training.resume import WILD
from rosenblatt.training.sample import Sample

FAR, FAR_SHARE, FAR_ROWS = 10, 0.02, 3
"""A column has outgrown its scale if such a share of the rows, and so many, are so many units out.
By Chebyshev's inequality, at most 1% of the earlier rows were."""
RELIED_ON = 0.15
"""A column's importance, as a share of that of all of them."""
SPREAD = 1.4
"""A standard deviation has changed if it is so many times larger or smaller."""
ALIKE = 1.25
"""The mean and the spread changed by one factor if their own factors are within this."""
COLLAPSED = 0.1
"""Values are all near 0 if they have this share of their old size."""
FEWEST_ROWS = 20
GAIN, GAIN_IF_TELLING = Gain(least=0.02, errors=4), Gain(least=0.01, errors=1)
"""From undoing a change of units."""


@dataclass(frozen=True)
class Anew:
    """The features that are to be learned from the later rows alone."""

    features: Array
    origins: Array
    """The value of each on the average earlier row."""
    outgrown: list[str]
    """The names of those that varied before, but far less."""


def rescaled(
    model: Model, encoder: Encoder[Term], w: Array, known: Array, sample: Sample
) -> tuple[Encoder[Term], Anew]:
    """The encoder with new scales where they are due.

    It is an extension of the model's. `w` has the model's weights for it, and `known` marks the
    features that the model had.
    """
    terms, outgrown = [], list[str]()
    anew, origins = np.zeros(encoder.width, bool), np.zeros(encoder.width)
    for term, span in encoder.placed():
        if isinstance(term, Numbers | Indices):
            cells = without_zeros(term.floats(sample.part))
            idle = known[span] & (np.count_nonzero(w[:, span], axis=0) == 0)
            if (penalty := model.record.choices.penalty) and penalty.l1:
                idle &= term.scale == 1  # Any other weight of 0 was learned.
            grown = known[span] & ~idle & _outgrown(cells, term.width, len(sample.labels))
            outgrown += compress(term.names, grown)
            telling = idle[cells.features] | (grown[cells.features] & (abs(cells.values) > FAR))
            sizes = _typical(cells.features[telling], cells.values[telling], term.width)
            anew[span] = sizes > 0
            term = replace(term, scale=term.scale * np.where(sizes > 0, sizes, 1))
        if isinstance(term, Numbers) and anew[span].any():
            term, origins[span] = _centred(term, anew[span], sample.part)
        terms.append(term)
    return Encoder(terms), Anew(np.flatnonzero(anew), origins[anew], outgrown)


def _centred(term: Numbers, anew: Array, part: Parsed) -> tuple[Numbers, Array]:
    """Values that all lie far to one side would be slow to learn. It also gives the old centres."""
    later = Moments.of(part.numbers_of(term.columns))
    apart = anew & (later.deviation > 0) & (3 * later.deviation < abs(later.mean - term.centre))
    centre = np.where(apart, later.mean, term.centre)
    scale = np.where(apart, later.deviation, term.scale)
    return replace(term, centre=centre, scale=scale), (term.centre - centre) / scale


def _outgrown(cells: Scattered, width: int, n_rows: int) -> Array:
    counts = np.bincount(cells.features[abs(cells.values) > FAR], minlength=width)
    return np.asarray(counts >= max(FAR_SHARE * n_rows, min(FAR_ROWS, n_rows)))


def report_outgrown(model: Model, names: list[str]) -> None:
    if not names:
        return
    if needed := sorted(_relied_on(model).intersection(names)):
        raise _other_units(needed, "many values are far beyond all the earlier ones")
    warn(
        f"Many values of {listed(list(map(quoted, names)))} are far beyond the earlier ones, which "
        "told the model little. It has learned a new scale and a new weight from these rows."
    )


def _relied_on(model: Model) -> set[str]:
    """The columns whose amounts matter to it, alone or in a pair. New codes may be any numbers."""
    terms, importance = model.encoder.terms, dict(model.importance())
    least = RELIED_ON * math.hypot(*importance.values())
    found = {name for name, size in importance.items() if size > least}
    found = found.union(*(term.columns for term in terms if " × ".join(term.columns) in found))
    found -= {term.columns[0] for term in terms if isinstance(term, Codes)}
    for term, span in model.encoder.placed():
        if isinstance(term, Numbers):  # Importance is by the latest file, however small that was.
            w = model.fit.weights.w[:, span]
            found.update(
                compress(term.columns, (w.std(axis=0) if len(w) > 1 else abs(w[0])) > least)
            )
    return found


def _typical(features: Array, values: Array, width: int) -> Array:
    """Each feature's root mean square, without zeros and with wild values tamed, or else 0."""
    features, sizes = features[values != 0], abs(values[values != 0].astype(float))
    counts = np.maximum(np.bincount(features, minlength=width), 1)
    usual = np.exp(np.bincount(features, np.log(sizes), width) / counts)
    squares = np.bincount(features, np.minimum(sizes, FAR * usual[features]) ** 2, width)
    return np.sqrt(squares / counts).astype(np.float32)  # Later digits can differ by processor.


@dataclass(frozen=True)
class _Shift:
    """A numeric column's mean and standard deviation: in the first rows, and in the later ones."""

    name: str
    centre: float
    scale: float
    mean: float
    deviation: float

    @property
    def is_like_new_units(self) -> bool:
        """They change the spread, and the mean too unless it is near 0."""
        is_spread_alike = self.scale / SPREAD < self.deviation < self.scale * SPREAD
        moved = abs(self.mean - self.centre) > abs(self.centre) * (1 - 1 / SPREAD)
        return (
            bool(self.deviation)
            and not is_spread_alike
            and (moved or abs(self.centre) < self.scale / 4)
        )

    @property
    def is_telling(self) -> bool:
        """Such values are evidence in themselves: all near 0, or far off by one factor."""
        before, now = math.hypot(self.centre, self.scale), math.hypot(self.mean, self.deviation)
        if now < COLLAPSED * before:
            return True
        is_far = bool(self.centre) and abs(self.mean - self.centre) > self.scale
        return is_far and 1 / ALIKE < self.mean / self.centre * self.scale / self.deviation < ALIKE

    def undone(self, part: Parsed) -> Parsed:
        numbers, j = part.numbers.copy(), part.numeric.index(self.name)
        numbers[j] = (numbers[j] - self.mean) / self.deviation * self.scale + self.centre
        return replace(part, numbers=numbers)

    def __str__(self) -> str:
        now = f"{number(self.mean, 3)} ± {number(self.deviation, 3)}"
        return f"{now} here, and were {number(self.centre, 3)} ± {number(self.scale, 3)}"


def require_same_units(model: Model, fitted: Fit, sample: Sample) -> None:
    """Other kinds of row shift a column too, but the model is then as right as it can be.

    So the units have changed if it does clearly better once the shift is undone. `fitted` is the
    model's own, for the sample's classes.
    """
    shifts = list(_shifts(model, sample.part))
    if len(sample.labels) < FEWEST_ROWS or not (shifts and np.ptp(sample.labels)):
        return

    def scores(undone: Sequence[_Shift]) -> Array:
        part = sample.part
        for shift in undone:
            part = shift.undone(part)
        return fitted.scores(model.encoder.floats_of_new(part))

    as_given, aims_at_accuracy = scores([]), not model.record.choices.class_weight
    for some in [*([shift] for shift in shifts), *([shifts] if len(shifts) > 1 else [])]:
        gain = GAIN_IF_TELLING if all(shift.is_telling for shift in some) else GAIN
        if is_better(sample, scores(some), as_given, gain, aims_at_accuracy):
            evidence = f"the values of {quoted(some[0].name)} are {some[0]}"
            raise _other_units([shift.name for shift in some], evidence)


def _shifts(model: Model, part: Parsed) -> Iterator[_Shift]:
    relied_on = _relied_on(model)
    for term in model.encoder.terms:
        if not isinstance(term, Numbers):
            continue
        numbers = part.numbers_of(term.columns)
        is_wild = abs(standardised(numbers.T, term.centre, term.scale).T) > WILD
        later = Moments.of(np.where(is_wild, np.nan, numbers))
        for shift in map(
            _Shift, term.columns, term.centre, term.scale, later.mean, later.deviation
        ):
            if shift.name in relied_on and shift.is_like_new_units:
                yield shift


def _other_units(names: Sequence[str], evidence: str) -> DataError:
    return DataError(
        f"the model relies on {listed(list(map(quoted, names)))}, whose units seem to have "
        f"changed: {evidence}; convert these rows to the earlier units, or train a new model"
    )
