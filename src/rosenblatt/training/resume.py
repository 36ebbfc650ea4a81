"""Going on from an earlier model, with a later table."""

import math
from dataclasses import dataclass, replace

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import Label
from rosenblatt.core.messages import counted, listed, log, quoted
from rosenblatt.core.partitions import Parts
from rosenblatt.core.warnings import warn
from rosenblatt.features.classes import Classes, extend_classes
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.terms.base import Extension, Term
from rosenblatt.io.spelling import key_of
from rosenblatt.rule.classifiers import Linear, form_of
from rosenblatt.rule.settings import Settings
from rosenblatt.training.balance import Balance, allows_balance
from rosenblatt.training.fit.calibration import Calibration
from rosenblatt.training.fit.examples import Examples
from rosenblatt.training.fit.fitted import Fit
from rosenblatt.training.metrics import Tally, tally_rows
from rosenblatt.training.model import Model
from rosenblatt.training.summary import Summary

WILD = 30.0
"""No value within so many of the old standard deviations is wild."""


@dataclass(frozen=True)
class Earlier:
    model: Model

    def __post_init__(self) -> None:
        if not isinstance(self.model, Model):
            raise DataError(
                f"resume takes a model from train, or the path of one, not this "
                f"{type(self.model).__name__}; a Perceptron goes on with partial_fit"
            )
        if form := form_of(self.model.fit.classifier):
            raise DataError(f"only a linear model can be resumed, and this one has {form}")

    @property
    def n_rows(self) -> int:
        return self.model.n_rows + self.model.record.earlier_rows

    def classes(self, summary: Summary, column: str, typed: bool, positive: Label) -> Classes:
        old = self.model.target
        if positive is not None and [key_of(positive)] != list(map(key_of, old.spellings[1:])):
            raise DataError(
                f"a resumed model keeps its classes, {listed(list(map(quoted, old.spellings)))}, "
                f"so {quoted(positive)} cannot become the positive one"
            )
        classes = extend_classes(old, summary.labels, column, typed)
        if positive is not None and self.gains(classes):
            return classes.against_rest(positive)
        if self.gains(classes):
            places, totals = self._places(classes), classes.totals(summary.trained)
            names = list(map(quoted, classes.spellings))
            added = listed([x for k, x in enumerate(names) if k not in places])
            if not totals[places].any() and len(names) - len(places) > 1:
                raise DataError(
                    f"the labels are {added}, and none is among the model's classes, "
                    f"{listed([names[k] for k in places])}; spell them as the model does, or "
                    "include rows of those"
                )
            log.info("New classes: %s.", added)
            if 4 * summary.n_rows < self.model.record.memory:
                warn(
                    f"For the new class {added}, every weight is fitted again to only "
                    f"{counted(summary.n_rows, 'row')}, which may undo what the {self.n_rows:,} "
                    "earlier ones taught. Check the labels, and the result with --test."
                )
            if absent := [names[k] for k in places if not totals[k]]:
                warn(
                    f"These rows bring a new class but have none of {listed(absent)}, which the "
                    "model may now mistake for it. Include some rows of every class."
                )
        return classes

    def gains(self, classes: Classes) -> bool:
        return len(classes.values) > len(self.model.classes)

    def _places(self, classes: Classes) -> list[int]:
        return list(map(classes.lookup, self.model.target.spellings))

    def start(self, encoder: Encoder[Term], extension: Extension, classes: Classes) -> Linear:
        """Weights on the extended features that predict as the old ones do."""
        kept = self.model.fit.weights
        carried = self.model.encoder.carried(kept.w, encoder, extension.sources)
        return self._for_classes(Linear(carried, kept.b), classes)

    def fit_for(self, classes: Classes) -> Fit:
        return Fit(self._for_classes(self.model.fit.weights, classes), self.model.fit.history)

    def tally(self, part: Parsed, classes: Classes, numbers: Array, sizes: Array) -> Tally:
        """How it does on some labelled rows. For the last two, see `tally_rows`."""
        assert part.labels is not None
        X, truth = self.model.encoder.floats_of_new(part), classes.encode(part.labels)
        return tally_rows(self.fit_for(classes), X, numbers, truth, sizes, part.counts)

    def _for_classes(self, kept: Linear, classes: Classes) -> Linear:
        weights = Linear.zeros(len(classes.values), kept.w.shape[1], np.float32)
        for wide, known in (weights.w, kept.w), (weights.b, kept.b):
            if not self.gains(classes):
                wide[:] = known
                continue
            known = np.concatenate([-known, known]) / 2 if len(known) == 1 else known
            wide[:] = known.mean(axis=0)  # So a new class wins no row until it has learned to.
            wide[self._places(classes)] = known
        return weights

    def balance(self, classes: Classes, settings: Settings) -> Balance | None:
        """Rare classes keep their larger steps, unless the classes or the settings forbid it."""
        goes_on = allows_balance(settings) and not self.gains(classes)
        return self.model.record.balance if goes_on else None

    def without_wild_steps(
        self, parts: Parts[Examples], names: list[str] | None
    ) -> Parts[Examples]:
        """The old scaling knows nothing of a wild value, which would set the size of every step.

        None of n rows is over √n standard deviations from their mean, so that is the limit.
        """
        limit = max(WILD, math.sqrt(self.n_rows))
        features, counts = zip(*parts.gather(_beyond, limit), strict=True)
        if not sum(counts):
            return parts
        if names:
            wild = listed([quoted(names[j]) for j in sorted(set().union(*features))])
            warn(
                f"Some values of {wild} are far beyond all the earlier ones. The model takes no "
                f"step for the {counted(sum(counts), 'row')} with such a value."
            )
        return parts.map(_without_beyond, limit)

    def calibration(self, later: Calibration | None, share: float) -> Calibration | None:
        old = self.model.fit.calibration
        if not (old and later) or len(old.offsets) != len(later.offsets):
            return later or old
        slope = old.slope + share * (later.slope - old.slope)
        return replace(
            old, slope=slope, offsets=old.offsets + share * (later.offsets - old.offsets)
        )


def _beyond(part: Examples, limit: float) -> tuple[list[int], int]:
    """The features that have a value beyond it, and the count of such rows."""
    rows, features = (abs(part.X) > limit).nonzero()
    return np.unique(features).tolist(), len(np.unique(rows))


def _without_beyond(part: Examples, limit: float) -> Examples:
    return part.times(np.asarray((abs(part.X) > limit).sum(axis=1) == 0))
