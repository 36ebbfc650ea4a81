"""The rows whose labels are most in doubt, by models that did not see them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rosenblatt.core.arguments import require_whole
from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.files import Json
from rosenblatt.core.labels import Label
from rosenblatt.core.places import Places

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
        some = np.lexsort((self.rows, self.leads))[:count]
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
