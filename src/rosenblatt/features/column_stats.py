"""What the training rows say about each column. Statistics of batches add up."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from rosenblatt.core.arrays import Array, blocks
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import Label
from rosenblatt.core.places import Occurrences
from rosenblatt.features.classes import require_few
from rosenblatt.features.missing import MissingCells
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.schema import Schema
from rosenblatt.features.weights import unlabelled
from rosenblatt.io.batches import Entries

MAX_LEVELS = 1_000_000
MAX_TERMS = 1_000_000


@dataclass(frozen=True)
class Moments:
    """Each column's count, mean and standard deviation, found so that no square overflows."""

    count: Array
    mean: Array
    deviation: Array

    @classmethod
    def of(cls, columns: Array) -> "Moments":
        found = np.zeros((3, len(columns)))
        for some in blocks(columns, 2**16) if columns.size else ():
            found[:, some] = _moments(columns[some])
        return cls(*found)

    def __add__(self, other: "Moments") -> "Moments":
        count = self.count + other.count
        share = other.count / np.maximum(count, 1)
        half_gap = other.mean / 2 - self.mean / 2
        within = np.hypot(np.sqrt(1 - share) * self.deviation, np.sqrt(share) * other.deviation)
        between = 2 * np.sqrt(share * (1 - share)) * half_gap
        mean = np.where(share == 1, other.mean, self.mean + share * half_gap + share * half_gap)
        return Moments(count, mean, np.hypot(within, between))


def _moments(values: Array) -> tuple[Array, Array, Array]:
    low, high = (
        np.fmin.reduce(values, 1, initial=np.inf),
        np.fmax.reduce(values, 1, initial=-np.inf),
    )
    unit = 2.0 ** (np.frexp(np.maximum(-low, high))[1] - 1)
    values, gaps = values / unit[:, None], np.isnan(values)
    count = values.shape[1] - np.count_nonzero(gaps, 1)
    values[gaps] = 0
    mean = values.sum(1) / np.maximum(count, 1)
    values -= mean[:, None]
    values[gaps] = 0
    deviation = np.sqrt(np.square(values, out=values).sum(1) / np.maximum(count, 1))
    return (
        count,
        np.where(low == high, low, mean * unit),
        np.where(low == high, 0, deviation * unit),
    )


@dataclass(frozen=True)
class Indices:
    """The same for LIBSVM columns, from the values that are stored."""

    seen: Array
    moments: Moments
    peak: Array

    @classmethod
    def of(cls, entries: Entries, rows: Array) -> "Indices":
        used = np.repeat(rows, np.diff(entries.indptr))
        seen, at, count = np.unique(entries.indices[used], return_inverse=True, return_counts=True)
        peak = np.full(len(seen), np.finfo(float).tiny)
        np.maximum.at(peak, at, abs(entries.values[used]))
        values = entries.values[used] / peak[at]
        mean = np.bincount(at, values) / count
        deviation = np.sqrt(np.bincount(at, (values - mean[at]) ** 2) / count)
        return cls(seen, Moments(count, mean * peak, deviation * peak), peak)

    def spread_over(self, seen: Array) -> "Indices":
        wide = np.zeros((4, len(seen)))
        moments = self.moments.count, self.moments.mean, self.moments.deviation
        wide[:, np.searchsorted(seen, self.seen)] = *moments, self.peak
        return Indices(seen, Moments(*wide[:3]), wide[3])

    def __add__(self, other: "Indices") -> "Indices":
        seen = np.union1d(self.seen, other.seen)
        a, b = self.spread_over(seen), other.spread_over(seen)
        return Indices(seen, a.moments + b.moments, np.maximum(a.peak, b.peak))


@dataclass
class ColumnStats:
    n_read: int
    sizes: list[int]
    """The training rows in each batch."""
    labels: Counter[Label]
    """These include the labels of rows that are held out, so that every class is known."""
    trained: Counter[Label]
    unlabelled: Occurrences
    missing: MissingCells
    moments: Moments
    levels: list[Counter[str]]
    terms: list[Counter[str]]
    """In how many rows each term occurs."""
    indices: Indices | None
    weighted: bool

    @classmethod
    def of(cls, part: Parsed, schema: Schema, rows: Array) -> "ColumnStats":
        """`rows` marks the training rows."""
        assert part.labels is not None
        return cls(
            len(part),
            [int(rows.sum())],
            part.labels.tally(),
            part.labels[rows].tally(),
            Occurrences.of(part.places[unlabelled(part)]),
            MissingCells.of(part, schema),
            Moments.of(part.numbers if rows.all() else part.numbers[:, rows]),
            [+_tally(levels, codes[rows]) for levels, codes in part.categories],
            [_tally(text.terms, text.codes[rows[text.rows]]) for text in part.texts],
            Indices.of(part.entries, rows) if part.entries else None,
            part.weights is not None,
        )

    @property
    def n_rows(self) -> int:
        return sum(self.sizes)

    def absorb(self, other: "ColumnStats") -> None:
        """Add another batch's statistics to these, in place since a vocabulary is large."""
        self.n_read += other.n_read
        self.sizes += other.sizes
        self.weighted |= other.weighted
        self.labels.update(other.labels)
        self.trained.update(other.trained)
        self.unlabelled += other.unlabelled
        self.missing += other.missing
        self.moments += other.moments
        if self.indices and other.indices:
            self.indices += other.indices
        for mine, theirs in zip(self.levels + self.terms, other.levels + other.terms, strict=True):
            mine.update(theirs)
        if any(len(levels) > MAX_LEVELS for levels in self.levels):
            raise DataError(
                f"a column has more than {MAX_LEVELS:,} categories, which is the limit; "
                "name it with --text or --ignore"
            )
        self.terms = [commonest(t) if len(t) > 2 * MAX_TERMS else t for t in self.terms]

    @classmethod
    def merged(cls, each: Iterable["ColumnStats"], label: str) -> "ColumnStats":
        stats, *_ = islice(rest := iter(each), 1)
        in_order = True
        for other in rest:
            require_few(stats.labels, label)
            stats.absorb(other)
            in_order = False
        stats.terms = [+(terms if in_order else _in_order(terms)) for terms in stats.terms]
        return stats


def _in_order(terms: Counter[str]) -> Counter[str]:
    """As one batch has them: the words as they first come, and then the pairs by their words."""
    rank = {term: k for k, term in enumerate(term for term in terms if " " not in term)}
    keys = {term: [rank.get(word, 0) for word in term.split(" ")] for term in terms}
    return Counter({x: terms[x] for x in sorted(terms, key=lambda x: (len(keys[x]), keys[x]))})


def commonest(terms: Counter[str]) -> Counter[str]:
    return terms if len(terms) <= MAX_TERMS else Counter(dict(terms.most_common(MAX_TERMS)))


def _tally(names: list[str], codes: Array) -> Counter[str]:
    counts = np.bincount(codes, minlength=len(names)).tolist()
    return Counter(dict(zip(names, counts, strict=True)))
