"""The record of a model's training."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Literal

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError, require_whole
from rosenblatt.core.files import Json, PathLike
from rosenblatt.core.labels import Label
from rosenblatt.core.language import phrase, say, say_n
from rosenblatt.core.places import Places
from rosenblatt.core.sample import Status
from rosenblatt.rule.settings import Expansion, Penalty
from rosenblatt.training.balance import Balance
from rosenblatt.training.influence import Influence
from rosenblatt.training.metrics import Measures, Score

MAX_SUSPECTS = 10_000


@dataclass(frozen=True)
class Suspects:
    rows: Array
    """Their numbers among all the rows of the source."""
    places: Places
    labels: Array
    rivals: Array
    """The other class with the highest score."""
    leads: Array
    """By how much the label's score is above the rival's."""

    def worst(self, count: int = MAX_SUSPECTS) -> "Suspects":
        """Each row once, though a row of a table of counts is judged many times."""
        order = np.lexsort((self.rows, self.leads))
        if self.places.positions is not None:
            order = order[np.sort(np.unique(self.rows[order], return_index=True)[1])]
        some = order[:count]
        return Suspects(*(column[some] for column in vars(self).values()))

    def to_dicts(self, classes: Sequence[Label]) -> list[Json]:
        return [
            {
                "row": int(row),
                "place": self.places.brief(i),
                "label": classes[self.labels[i]],
                "rival": classes[self.rivals[i]],
                "lead": float(self.leads[i]),
            }
            for i, row in enumerate(self.rows)
        ]

    def __add__(self, other: "Suspects") -> "Suspects":
        return Suspects(
            np.append(self.rows, other.rows),
            Places.joined([self.places, other.places]),
            np.append(self.labels, other.labels),
            np.append(self.rivals, other.rivals),
            np.append(self.leads, other.leads),
        ).worst()


def require_suspects(count: int, cv: object) -> None:
    require_whole("the count of suspects", count, 0)
    if not cv:
        raise DataError("suspects are found by cross-validation; train with --cv 5 (cv=5)")
    if count > MAX_SUSPECTS:
        raise DataError(f"a model keeps its {MAX_SUSPECTS:,} worst suspects, which is the limit")


TestedOn = Literal["test", "holdout", "unseen"]
"""The last is for a model of format 1, which does not say which of the others it had."""
Remedy = Literal["class_weight", "alpha", "kernel", "pairs"]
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
class Chosen:
    """Which features a model got, and why."""

    expand: Expansion = "none"
    n_rows: int = 0
    """The unseen rows on which they were chosen, or 0 if there was no choosing."""
    plain: float = 0.0
    best: float = 0.0
    """The AUC there, or with more than two classes the accuracy: of plain columns and of these."""
    too_small: bool = False


@dataclass(frozen=True)
class Folds:
    pooled: Score
    """Of all their rows, except that its AUC is the mean of theirs."""
    each: Sequence[Measures]
    suspects: Suspects | None
    """None if the folds were made only to calibrate the probabilities."""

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
    n_rows: int
    """The table's own training rows, whatever their weights."""
    trained: Score
    tested: Score | None = None
    status: Status = "undecided"
    """Whether the training rows are separable, if that was quick to prove."""
    lost_to_rounding: bool = False
    """Whether they are separable only until they are rounded to features."""
    tested_on: TestedOn = "unseen"
    folds: Folds | None = None
    choices: Choices = Choices()
    row_weights: bool = False
    weights_column: str | None = None
    earlier_rows: int = 0
    """The rows of the models that this one resumes."""
    memory: float = 0
    """What those and its own count for, once a half-life has faded them."""
    chosen: Chosen = Chosen()
    balance: Balance | None = None
    group: str | None = None
    time: str | None = None
    """The names of the columns that shaped the holdout and the folds."""
    gaps: bool = False
    """Whether some cells were missing."""
    remedy: Remedy | None = None
    """For a poor model, an option that did better on a sample."""
    influence: Influence | None = None
    """None for a kernel or a vote."""
    points: tuple[Array, Array] | None = None
    """Some training rows to draw, if there are two features. They are not saved."""
    sources: tuple[PathLike, ...] = ()
    """The files and folders that were read, which no output may replace. They are not saved."""
    names: tuple[str | None, str | None] = (None, None)
    """Of the training table and the test table. They are not saved."""
    lang: str | None = None
    """Nor is this."""

    def suspects(self, count: int) -> Suspects:
        found = self.folds.suspects if self.folds else None
        require_suspects(min(count, self.n_rows) if isinstance(count, int) else count, found)
        assert found
        return found.worst(count)

    def with_tested(self, score: Score, rows: TestedOn) -> "TrainingRecord":
        """These rows judge the final model itself, so folds stay only if they were asked for."""
        folds = self.folds if self.folds and self.folds.suspects else None
        return replace(self, tested=score, tested_on=rows, folds=folds)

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
            return say_n(
                "the unseen rows of {n} fold", "the unseen rows of {n} folds", len(self.folds.each)
            )
        return say(_ROWS[self.judged_on])
