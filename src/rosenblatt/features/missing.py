"""What some rows lack, and what they have that no training row had."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rosenblatt.core.messages import counted, listed, quoted
from rosenblatt.core.places import Occurrences
from rosenblatt.core.warnings import warn
from rosenblatt.features.parsing import Parsed


@dataclass
class MissingCells:
    rows: Occurrences = field(default_factory=Occurrences)
    missing: Counter[str] = field(default_factory=Counter)
    unseen: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, part: Parsed, dates: Sequence[str]) -> "MissingCells":
        """`dates` are those of its columns of dates that are in use."""
        absent = [*np.isnan(part.numbers), *(np.isnan(part.dates[name]) for name in dates)]
        for levels, codes in part.categories.values():
            absent.append(codes == (levels.index("") if "" in levels else -1))
        columns = zip([*part.numeric, *dates, *part.categories], absent, strict=True)
        counts = {name: int(np.count_nonzero(rows)) for name, rows in columns}
        if not any(counts.values()):
            return cls()
        return cls(Occurrences.of(part.places[np.any(absent, axis=0)]), +Counter(counts))

    def __add__(self, other: "MissingCells") -> "MissingCells":
        return MissingCells(
            self.rows + other.rows, self.missing + other.missing, self.unseen + other.unseen
        )

    def report(self) -> None:
        if self.missing:
            warn(
                f"Filled {counted(self.missing.total(), 'missing cell')} "
                f"({_by_column(self.missing)}), a number with the training mean and a category "
                f"with '(missing)': {self.rows}."
            )
        if self.unseen:
            meaning = "A level that no training row had counts as their average level"
            if "index" in self.unseen:
                meaning += ", and a LIBSVM index as 0"
            warn(
                f"Found {counted(self.unseen.total(), 'unseen category', 'unseen categories')} "
                f"({_by_column(self.unseen)}). {meaning}."
            )


def _by_column(counts: Counter[str]) -> str:
    return listed([f"{count:,} in {quoted(name)}" for name, count in counts.items()], 6)
