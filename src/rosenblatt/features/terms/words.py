"""Free text, with a feature for each word and each pair of neighbouring words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import listed, quoted
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.schema import FeatureKind, Schema
from rosenblatt.features.terms.base import Extension, Scattered, Term, TermOptions, no_floats
from rosenblatt.features.vocabulary import Vocabulary
from rosenblatt.features.words import Counts

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_WORDS = 1_000_000
"""A column keeps so many of its commonest words and pairs."""


class Frequencies(NamedTuple):
    vocabulary: Vocabulary
    counts: Array
    """In how many training rows each entry occurs."""

    @classmethod
    def total(cls, each: list["Frequencies"]) -> "Frequencies":
        if len(each) == 1:
            return each[0]
        vocabulary, numbers = Vocabulary.joined([own.vocabulary for own in each])
        counts = np.zeros(len(vocabulary), int)
        for own, new in zip(each, numbers, strict=True):
            counts[new] += own.counts
        return cls(vocabulary, counts)

    def commonest(self) -> Array:
        """Marks those that a column keeps. Of equals it takes the first, so words before pairs."""
        if np.count_nonzero(self.counts) <= MAX_WORDS:
            return np.asarray(self.counts > 0)
        least = np.partition(self.counts, -MAX_WORDS)[-MAX_WORDS]
        kept = self.counts > least
        kept[np.flatnonzero(self.counts == least)[: MAX_WORDS - np.count_nonzero(kept)]] = True
        return np.asarray(kept)


@dataclass
class WordCounts:
    columns: list[list[Frequencies]]
    """Those of several batches, which are added up only when they take much room."""

    def __iadd__(self, other: Self) -> Self:
        for mine, theirs in zip(self.columns, other.columns, strict=True):
            mine += theirs
            if sum(len(own.counts) for own in mine) > 4 * MAX_WORDS:
                total = Frequencies.total(mine)
                if len(total.counts) > 2 * MAX_WORDS:
                    kept = total.commonest()
                    total = Frequencies(total.vocabulary.among(kept), total.counts[kept])
                mine[:] = [total]
        return self

    def final(self) -> Iterator[Frequencies]:
        return map(Frequencies.total, self.columns)


class _Lookup(NamedTuple):
    vocabulary: Vocabulary
    features: Array
    """For each entry, or -1. There is one more -1 at the end, for what is no entry."""

    @classmethod
    def of(cls, words: list[str], start: int) -> "_Lookup":
        vocabulary, numbers = Vocabulary.of(words)
        features = np.full(len(vocabulary) + 1, -1, np.int32)
        features[numbers] = start + np.arange(len(words))
        return cls(vocabulary, features)

    def features_of(self, other: Vocabulary) -> Array:
        return np.asarray(self.features[self.vocabulary.numbers_of(other)])


@dataclass(frozen=True, eq=False)
class Words(Term):
    """tf-idf, scaled so that each text has length 1."""

    words: tuple[list[str], ...] = ()
    """For each column."""
    idf: Array = field(default_factory=no_floats)
    """The inverse document frequency of each feature."""
    typical_idf: float | None = None
    """If set, a text's length is that of all its words with this idf, whether known or not.
    Otherwise every word affects the score through that length, so that none can be pruned."""

    kind = "words"
    reads: ClassVar[tuple[FeatureKind, ...]] = ("text",)
    sparse = True

    @classmethod
    def for_table(cls, schema: Schema, options: TermOptions) -> list[Self]:
        return cls.of(schema.names_of("text"), options)

    @classmethod
    def of(cls, columns: tuple[str, ...], options: TermOptions) -> list[Self]:
        return [cls(columns, typical_idf=1.0 if options.prunable else None)] if columns else []

    @cached_property
    def names(self) -> list[str]:
        columns = zip(self.columns, self.words, strict=True)
        return [f"{column}: {word}" for column, words in columns for word in words]

    @cached_property
    def width(self) -> int:
        return sum(map(len, self.words))

    @property
    def subjects(self) -> Sequence[str]:
        return [x for x, words in zip(self.columns, self.words, strict=True) for _ in words]

    @property
    def reasons(self) -> Sequence[str]:
        return self.names

    def counts(self, part: Parsed, column: str) -> Counts:
        return part.texts[column]

    def measure(self, part: Parsed, training: Array) -> WordCounts:
        found = []
        for column in self.columns:
            text = self.counts(part, column)
            codes = (text.table if training.all() else text.table[training]).indices
            counts = np.bincount(codes, minlength=len(text.vocabulary))
            found.append([Frequencies(text.vocabulary, counts)])
        return WordCounts(found)

    def learned(self, stats: WordCounts, n_rows: int) -> Self:
        words, each = [], []
        for column in stats.final():
            kept = np.flatnonzero(column.commonest())
            words.append(column.vocabulary.texts(kept))
            each.append(column.counts[kept])
        counts = np.concatenate(each)
        idf, typical = _idf(counts, n_rows), None
        if self.typical_idf is not None and len(idf):
            typical = float(np.average(idf**2, weights=counts) ** 0.5)
        return replace(self, words=tuple(words), idf=idf, typical_idf=typical)

    def extended(self, stats: WordCounts, n_earlier: float, n_later: int) -> tuple[Self, Extension]:
        all_words, idfs, sources, shares, start = [], [], [], [], 0
        for later, words, lookup in zip(stats.final(), self.words, self._lookups, strict=True):
            at, counts = lookup.features_of(later.vocabulary), np.zeros(len(words), int)
            counts[at[at >= 0] - start] = later.counts[at >= 0]
            fresh = np.flatnonzero((at < 0) & (later.counts > 0))
            added = fresh[np.argsort(-later.counts[fresh], kind="stable")]
            added = added[: max(0, MAX_WORDS - len(words))]
            idf = self.idf[start : start + len(words)]
            earlier = np.maximum((1 + n_earlier) * np.exp(1 - idf) - 1, 1)  # The counts behind it
            all_words.append([*words, *later.vocabulary.texts(added)])
            idfs += [idf, _idf(later.counts[added], n_earlier + n_later)]
            sources += [start + np.arange(len(words)), np.full(len(added), -1)]
            shares += [counts / (earlier + counts), np.ones(len(added))]
            start += len(words)
        term = replace(self, words=tuple(all_words), idf=np.concatenate(idfs))
        return term, Extension(np.concatenate(sources), np.concatenate(shares))

    def pruned(self, used: Array) -> tuple[Self, Array]:
        if self.typical_idf is None:
            return super().pruned(used)
        flags = iter(used.tolist())
        words = tuple([word for word in column if next(flags)] for column in self.words)
        return replace(self, words=words, idf=self.idf[used]), used

    def floats(self, part: Parsed) -> Scattered:
        columns = zip(self.columns, self._lookups, strict=True)
        found = [self._tf_idf(self.counts(part, column), lookup) for column, lookup in columns]
        return (
            found[0]
            if len(found) == 1
            else Scattered(*map(np.concatenate, zip(*found, strict=True)))
        )

    def _tf_idf(self, text: Counts, lookup: _Lookup) -> Scattered:
        features, table = lookup.features_of(text.vocabulary), text.table
        known = table[:, features >= 0]
        at = features[features >= 0][known.indices]
        values = _damped(known.data)
        values *= self.idf[at]
        if self.typical_idf is None:
            lengths = _lengths(values, known)
        else:
            lengths = _lengths(_damped(table.data) * self.typical_idf, table)
        rows = _rows(known)
        values /= lengths[rows]
        return Scattered(rows, at, values.astype(np.float32))

    @cached_property
    def _lookups(self) -> list[_Lookup]:
        """For each column."""
        return list(map(_Lookup.of, self.words, accumulate(map(len, self.words), initial=0)))

    def require_exportable(self) -> None:
        raise DataError(
            f"free text cannot be exported to ONNX; name {listed(list(map(quoted, self.columns)))} "
            "with --ignore or --categorical, in training a new model"
        )

    def is_sound(self) -> bool:
        sized = len(self.words) == len(self.columns) and self.idf.shape == (self.width,)
        typical = self.typical_idf is None or 0 < self.typical_idf <= 100
        return sized and typical and bool(self.idf.all())


def _damped(counts: Array) -> Array:
    logs = 1 + np.log(np.arange(1, int(counts.max(initial=0)) + 1))
    return np.asarray(logs[counts - 1])


def _rows(table: "csr_array") -> Array:
    """Of each entry."""
    return np.repeat(np.arange(table.shape[0], dtype=np.int32), np.diff(table.indptr))


def _lengths(values: Array, table: "csr_array") -> Array:
    """Of each row, if its entries had these values."""
    squares = type(table)((values**2, table.indices, table.indptr), table.shape)
    return np.asarray(np.sqrt(squares @ np.ones(table.shape[1])))


def _idf(counts: Array, n_rows: float) -> Array:
    return np.asarray(1 + np.log((1 + n_rows) / (1 + counts)))
