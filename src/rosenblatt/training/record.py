"""The record of a model's training."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Literal

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.files import Json, PathLike
from rosenblatt.core.language import phrase, say
from rosenblatt.core.sample import Status
from rosenblatt.results.training.suspects import Suspects, require_suspects
from rosenblatt.rule.settings import Penalty
from rosenblatt.training.metrics import Measures, Score

Unseen = Literal["test", "holdout", "unseen"]
"""The last is for a model of format 1, which does not say which of the others it had."""
_ROWS = {
    "test": phrase("the test rows"),
    "holdout": phrase("the held-out rows"),
    "unseen": phrase("the unseen rows"),
    "training": phrase("the training rows"),
}


@dataclass(frozen=True)
class Choices:
    """Those that a resumed model keeps unless it is told otherwise."""

    class_weight: dict[str, float] | str | None = None
    penalty: Penalty | None = None


@dataclass(frozen=True)
class Folds:
    pooled: Score
    """Of all their rows, except that its AUC is the mean of theirs."""
    each: Sequence[Measures]
    suspects: Suspects

    def spread(self) -> Json:
        """The standard deviation of each measure."""
        folds = [asdict(fold) for fold in self.each]
        return {key: _deviation([x[key] for x in folds]) for key in folds[0] if key != "n_rows"}


def _deviation(values: Sequence[object]) -> object:
    if lists := [x for x in values if isinstance(x, list)]:
        return list(map(_deviation, zip(*lists, strict=True)))
    known = [x for x in values if isinstance(x, float)]
    return float(np.std(known, ddof=1)) if len(known) > 1 else None


@dataclass(frozen=True)
class TrainingRecord:
    trained: Score
    tested: Score | None = None
    status: Status = "undecided"
    """Whether the training rows are separable, if that was quick to prove."""
    blurred: bool = False
    """Whether they are separable only until they are rounded to features."""
    tested_on: Unseen = "unseen"
    folds: Folds | None = None
    choices: Choices = Choices()
    row_weights: bool = False
    earlier_rows: int = 0
    """The rows of the models that this one resumes."""
    points: tuple[Array, Array] | None = None
    """Some training rows to draw, if there are two features. They are not saved."""
    sources: tuple[PathLike, ...] = ()
    """The files and folders that were read, which no output may replace. They are not saved."""
    names: tuple[str | None, str | None] = (None, None)
    """Of the training table and the test table. They are not saved."""
    lang: str | None = None
    """Nor is this."""

    def suspects(self, count: int) -> Suspects:
        require_suspects(
            min(count, self.trained.n_rows) if isinstance(count, int) else count, self.folds
        )
        assert self.folds
        return self.folds.suspects.worst(count)

    @property
    def judged(self) -> Score:
        """On the unseen rows, if there are any."""
        return self.tested or (self.folds.pooled if self.folds else self.trained)

    @property
    def judged_on(self) -> str:
        return self.tested_on if self.tested else "folds" if self.folds else "training"

    @property
    def judged_rows(self) -> str:
        """The same, in words."""
        if self.folds and not self.tested:
            return say("the unseen rows of {n} folds", n=len(self.folds.each))
        return say(_ROWS[self.judged_on])
