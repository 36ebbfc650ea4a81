"""What the training rows say about the labels. Summaries of batches add up."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.labels import Label
from rosenblatt.core.partitions import Parts
from rosenblatt.core.places import Occurrences
from rosenblatt.features.parsing import Parsed
from rosenblatt.training.splits import Split


@dataclass
class Summary:
    n_read: int
    n_cells: int
    """In those rows: numbers, levels, different words and LIBSVM pairs."""
    sizes: list[int]
    """The training rows in each batch."""
    n_lines: int
    """The rows of the table that they come from. One of a table of counts gives many."""
    labels: Counter[Label]
    """These include the labels of rows that are held out, so that every class is known."""
    trained: Counter[Label]
    judged: Counter[Label]
    unlabelled: Occurrences
    weighted: bool

    @classmethod
    def of(cls, part: Parsed, split: Split) -> "Summary":
        assert part.labels is not None
        positions = part.places.positions
        lines = np.arange(len(part)) if positions is None else positions
        return cls(
            n_read=len(part),
            n_cells=part.n_cells,
            sizes=[int(split.training.sum())],
            n_lines=int(np.count_nonzero(np.diff(lines[split.training], prepend=-1))),
            labels=part.labels.tally(),
            trained=part.labels[split.training].tally(),
            judged=part.labels[split.judged].tally(),
            unlabelled=Occurrences.of(part.places[~part.labels.present]),
            weighted=part.weights is not None or split.recency is not None,
        )

    @classmethod
    def of_all(cls, parts: Parts[Parsed], splits: Iterable[Split]) -> "Summary":
        rest = iter(parts.gather_with(splits, cls.of))
        whole = next(rest)
        for other in rest:
            whole.n_read += other.n_read
            whole.n_cells += other.n_cells
            whole.sizes += other.sizes
            whole.n_lines += other.n_lines
            whole.labels.update(other.labels)
            whole.trained.update(other.trained)
            whole.judged.update(other.judged)
            whole.unlabelled += other.unlabelled
            whole.weighted |= other.weighted
        return whole

    @property
    def n_rows(self) -> int:
        return sum(self.sizes)

    @property
    def starts(self) -> Array:
        """The number of each batch's first row, among the training rows."""
        return np.cumsum([0, *self.sizes[:-1]])
