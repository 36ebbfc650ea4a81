"""What a fit leaves: the one value that `Model` and the estimators hold, and that is saved."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from rosenblatt.core.arrays import Array, Values, require_finite
from rosenblatt.core.errors import DataError
from rosenblatt.learning.classifiers import Classifier, Dual, Linear
from rosenblatt.learning.state import Learner

StopReason = Literal["limit", "early", "plateau", "converged"]
STOP_REASONS: tuple[StopReason, ...] = get_args(StopReason)


@dataclass(frozen=True)
class History:
    stop_reason: StopReason
    mistakes: Array
    """The rows that were wrong when visited, in each pass, summed over the machines."""
    updates: Array
    loss: Array


@dataclass(frozen=True)
class Fit:
    classifier: Classifier
    history: History
    learner: Learner | None = None
    """Where training stood, so that it can go on."""
    checksum: int | None = None
    """Of the weights as they were learned. It shows whether a caller has changed them since."""

    def __post_init__(self) -> None:
        if self.checksum is None:
            object.__setattr__(self, "checksum", self._checksum())

    def _checksum(self) -> int:
        if not (self.learner and isinstance(kept := self.classifier, Linear)):
            return 0
        return zlib.crc32(kept.b.tobytes(), zlib.crc32(np.ascontiguousarray(kept.w).data))

    @property
    def weights(self) -> Linear:
        """Those of a linear model, or the average of those in a vote."""
        if isinstance(self.classifier, Linear):
            return self.classifier
        assert self.learner is not None, "a kernel has no weights for the columns"
        average = self.learner.average()
        average.w.flags.writeable = average.b.flags.writeable = False
        return average

    def to_resume(self) -> Learner | None:
        """The learner, begun again from the weights if they were changed by hand."""
        changed = self._checksum() != self.checksum
        return self.learner.restarted(self.weights) if self.learner and changed else self.learner

    def scores(self, X: Values, names: Sequence[str] | None = None, first_row: int = 0) -> Array:
        """One column for two classes, and otherwise one for each class."""
        with np.errstate(all="ignore"):
            scores = self.classifier.scores(X)
        finite = np.isfinite(scores).all()
        # Looking only now spares a pass over X, but a kernel can hide infinity.
        if not finite or isinstance(self.classifier, Dual):
            require_finite(X, names, first_row)
        if not finite:
            raise DataError(f"a score overflowed the range of {X.dtype}; rescale the data")
        return scores
