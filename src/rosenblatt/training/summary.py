"""What the training rows say about the labels and the columns. Summaries of batches add up."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from rosenblatt.core.arrays import Array
from rosenblatt.core.labels import Label
from rosenblatt.core.places import Occurrences
from rosenblatt.features.classes import require_few
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.missing import MissingCells
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.terms.base import Term
from rosenblatt.features.weights import unlabelled


@dataclass
class Summary:
    n_read: int
    sizes: list[int]
    """The training rows in each batch."""
    labels: Counter[Label]
    """These include the labels of rows that are held out, so that every class is known."""
    trained: Counter[Label]
    unlabelled: Occurrences
    missing: MissingCells
    weighted: bool
    terms: list[Any]
    """The statistics of each of the encoder's terms."""

    @classmethod
    def of(cls, part: Parsed, encoder: Encoder[Term], training: Array) -> "Summary":
        assert part.labels is not None
        return cls(
            n_read=len(part),
            sizes=[int(training.sum())],
            labels=part.labels.tally(),
            trained=part.labels[training].tally(),
            unlabelled=Occurrences.of(part.places[unlabelled(part)]),
            missing=MissingCells.of(part),
            weighted=part.weights is not None,
            terms=encoder.measure(part, training),
        )

    @classmethod
    def merged(cls, each: Iterable["Summary"], label: str) -> "Summary":
        """The first grows in place, since a vocabulary is large."""
        rest = iter(each)
        whole = next(rest)
        for other in rest:
            require_few(whole.labels, label)
            whole.n_read += other.n_read
            whole.sizes += other.sizes
            whole.labels.update(other.labels)
            whole.trained.update(other.trained)
            whole.unlabelled += other.unlabelled
            whole.missing += other.missing
            whole.weighted |= other.weighted
            for k, stats in enumerate(other.terms):
                whole.terms[k] += stats
        return whole

    @property
    def n_rows(self) -> int:
        return sum(self.sizes)
