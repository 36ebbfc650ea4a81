"""Free text, with a feature for each word and each pair of neighbouring words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat
from typing import ClassVar, Self

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import listed, quoted
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.schema import FeatureKind, Schema
from rosenblatt.features.terms.base import Extension, Scattered, Term, TermOptions, no_floats
from rosenblatt.features.terms.levels import tally
from rosenblatt.features.words import Counts

MAX_WORDS = 1_000_000
"""A column keeps so many of its commonest words and pairs."""


@dataclass
class WordCounts:
    """For each column, in how many training rows each word or pair occurs."""

    counts: list[Counter[str]]
    merged: bool = False

    def __iadd__(self, other: Self) -> Self:
        for mine, theirs in zip(self.counts, other.counts, strict=True):
            mine.update(theirs)
        self.counts = [_commonest(x) if len(x) > 2 * MAX_WORDS else x for x in self.counts]
        self.merged = True
        return self

    def final(self) -> list[Counter[str]]:
        """In an order that does not depend on how the rows were cut into batches."""
        return [+(_in_order(counts) if self.merged else counts) for counts in self.counts]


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

    @property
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
        texts = (self.counts(part, column) for column in self.columns)
        return WordCounts([Counter(dict(tally(x.words, x.codes[training[x.rows]]))) for x in texts])

    def learned(self, stats: WordCounts, n_rows: int) -> Self:
        kept = list(map(_commonest, stats.final()))
        counts = np.array([count for column in kept for count in column.values()])
        idf, typical = _idf(counts, n_rows), None
        if self.typical_idf is not None and len(idf):
            typical = float(np.average(idf**2, weights=counts) ** 0.5)
        return replace(self, words=tuple(map(list, kept)), idf=idf, typical_idf=typical)

    def extended(self, stats: WordCounts, n_earlier: float, n_later: int) -> tuple[Self, Extension]:
        all_words, idfs, sources, shares, start = [], [], [], [], 0
        for later, words in zip(stats.final(), self.words, strict=True):
            fresh = later.copy()
            for word in words:
                del fresh[word]
            added = dict(fresh.most_common(max(0, MAX_WORDS - len(words))))
            idf = self.idf[start : start + len(words)]
            earlier = np.maximum((1 + n_earlier) * np.exp(1 - idf) - 1, 1)  # The counts behind it
            counts = np.array([later[word] for word in words])
            all_words.append([*words, *added])
            idfs += [idf, _idf(np.array([*added.values()]), n_earlier + n_later)]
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
        columns = zip(self.columns, self._places, strict=True)
        found = [self._tf_idf(self.counts(part, column), places) for column, places in columns]
        return (
            found[0]
            if len(found) == 1
            else Scattered(*map(np.concatenate, zip(*found, strict=True)))
        )

    def _tf_idf(self, text: Counts, places: dict[str, int]) -> Scattered:
        at = np.fromiter(map(places.get, text.words, repeat(-1)), int)[text.codes]
        rows, counts, at = text.rows[at >= 0], text.counts[at >= 0], at[at >= 0]
        values = (1 + np.log(counts)) * self.idf[at]
        if self.typical_idf is None:
            squares = np.bincount(rows, values**2)
        else:
            squares = np.bincount(text.rows, ((1 + np.log(text.counts)) * self.typical_idf) ** 2)
        return Scattered(rows, at, values / np.sqrt(squares[rows]))

    @cached_property
    def _places(self) -> list[dict[str, int]]:
        """For each column, the feature of each word."""
        features = iter(range(self.width))
        return [dict(zip(words, features, strict=False)) for words in self.words]

    def require_exportable(self) -> None:
        raise DataError(
            f"free text cannot be exported to ONNX; name {listed(list(map(quoted, self.columns)))} "
            "with --ignore or --categorical"
        )

    def is_sound(self) -> bool:
        sized = len(self.words) == len(self.columns) and self.idf.shape == (self.width,)
        typical = self.typical_idf is None or 0 < self.typical_idf <= 100
        return sized and typical and bool(self.idf.all())


def _idf(counts: Array, n_rows: float) -> Array:
    return np.asarray(1 + np.log((1 + n_rows) / (1 + counts)))


def _commonest(counts: Counter[str]) -> Counter[str]:
    return counts if len(counts) <= MAX_WORDS else Counter(dict(counts.most_common(MAX_WORDS)))


def _in_order(counts: Counter[str]) -> Counter[str]:
    """As one batch has them: the words as they first come, and then the pairs by their words."""
    rank = {word: k for k, word in enumerate(word for word in counts if " " not in word)}
    keys = {x: [rank.get(word, 0) for word in x.split(" ")] for x in counts}
    return Counter({x: counts[x] for x in sorted(counts, key=lambda x: (len(keys[x]), keys[x]))})
