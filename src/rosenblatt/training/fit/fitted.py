"""What a fit leaves: the one value that `Model` and the estimators hold, and that is saved."""

import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np

from rosenblatt.core.arrays import Array, Features, Filled, require_finite
from rosenblatt.core.errors import DataError, require_share
from rosenblatt.core.progress import in_turn
from rosenblatt.rule.classifiers import Classifier, Dual, Linear, Voted, winners
from rosenblatt.rule.state import Learner
from rosenblatt.training.fit.calibration import Calibration

StopReason = Literal["limit", "early", "plateau", "converged"]
STOP_REASONS: tuple[StopReason, ...] = get_args(StopReason)
BLOCK_SCORES = 2**20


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
    calibration: Calibration | None = None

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

    def scores(self, X: Features, names: Sequence[str] | None = None, first_row: int = 0) -> Array:
        """One column for two classes, and otherwise one for each class."""
        if isinstance(X, Filled):
            return self._filled_scores(X)
        with np.errstate(all="ignore"):
            scores = self.classifier.scores(X)
        finite = np.isfinite(scores).all()
        # Looking only now spares a pass over X, but a kernel can hide infinity.
        if not finite or isinstance(self.classifier, Dual):
            require_finite(X, names, first_row)
        if not finite:
            raise DataError(f"a score overflowed the range of {X.dtype}; rescale the data")
        return scores

    def scored(
        self, X: Features, names: Sequence[str] | None = None, first_row: int = 0
    ) -> Iterator[tuple[slice, Array]]:
        """The scores of a few rows at a time, since with many classes they dwarf the rows."""
        if not X.shape[0]:
            yield slice(0), np.zeros((0, len(self._start.b)))
        for rows in in_turn("Scoring", X.shape[0], self._block_rows):
            some = X if X.shape[0] <= self._block_rows else X[rows]  # A sparse slice is a copy.
            yield rows, self.scores(some, names, first_row + rows.start)

    def choose(self, X: Features, names: Sequence[str] | None = None, first_row: int = 0) -> Array:
        """The class number of each row."""
        if X.shape[0] <= self._block_rows:
            return winners(self.scores(X, names, first_row))
        return np.concatenate([winners(scores) for _, scores in self.scored(X, names, first_row)])

    def choose_all(self, batches: Iterable[Features], threshold: float | None) -> Array:
        decide = self.decider(threshold)
        return np.concatenate([decide(scores) for X in batches for _, scores in self.scored(X)])

    def calibrated(self, what: str = "this") -> Calibration:
        if self.calibration is None:
            raise DataError(
                f"{what} needs a model with probabilities, and this one has none; "
                "train it with --probabilities (probabilities=True)"
            )
        return self.calibration

    def decider(self, threshold: float | None) -> Callable[[Array], Array]:
        """From scores to class numbers. A threshold is on the positive class's probability."""
        if threshold is None:
            return winners
        require_share("the threshold", threshold)
        calibration = self.calibrated("a threshold")
        if (count := len(calibration.offsets)) > 2:
            raise DataError(
                f"a threshold needs two classes, and this model has {count:,}; "
                "train one against the rest with --positive"
            )
        return lambda scores: (calibration(scores)[:, 1] >= threshold).view(np.uint8)

    def _filled_scores(self, rows: Filled) -> Array:
        if isinstance(kept := self.classifier, Linear):
            return np.asarray(self.scores(rows.X) + rows.marks @ (rows.values @ kept.w.T))
        scores, marked = self.scores(rows.X), np.flatnonzero(rows.marks.any(axis=1))
        for some in in_turn("Scoring", len(marked), max(1, BLOCK_SCORES // rows.values.size)):
            scores[marked[some]] = self.scores(rows[marked[some]].laid_out())
        return scores

    @property
    def _start(self) -> Linear | Dual:
        return self.classifier.start if isinstance(self.classifier, Voted) else self.classifier

    @cached_property
    def _block_rows(self) -> int:
        kept = self._start
        # A block may cost a copy of the weights, so it has at least as many scores.
        cells = max(BLOCK_SCORES, kept.w.size if isinstance(kept, Linear) else 0)
        return sys.maxsize if len(kept.b) == 1 else cells // len(kept.b)
