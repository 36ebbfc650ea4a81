"""From parsed columns to a feature matrix, by what was learned from the training rows."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise, repeat
from typing import TYPE_CHECKING

import numpy as np

from rosenblatt.core.arrays import Array, Features, Filled, Values, blocks
from rosenblatt.features.column_stats import ColumnStats, Moments, commonest
from rosenblatt.features.parsing import Parsed, index_range
from rosenblatt.features.schema import Schema, level_name
from rosenblatt.io.batches import Entries
from rosenblatt.io.spelling import loosely

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_DENSE_LEVELS = 128
_FAR = 1e12
"""A value further than so many standard deviations from the mean counts as that far."""

Triples = tuple[Array, Array, Array]
"""The rows, columns and values of some features that are mostly 0."""


@dataclass(frozen=True)
class Coding:
    """The features are the numbers as (x - centre) / scale, then the levels, then the terms."""

    centre: Array
    scale: Array
    indices: Array
    """For LIBSVM, the index of each number; otherwise empty."""
    levels: list[list[str]]
    terms: list[list[str]]
    idf: Array
    """The inverse document frequency of each term."""
    shares: Array | None = None
    """Each level's share of the training rows. Release 1 did not save them."""
    typical_idf: float | None = None
    """If set, a text's length is that of all its terms with this idf, whether known or not."""

    @classmethod
    def learn(cls, stats: ColumnStats, prunable: bool = False) -> "Coding":
        centre, scale, indices = stats.moments.mean, stats.moments.deviation, np.zeros(0, int)
        if stats.indices:
            indices = index_range(stats.indices.seen)
            stored = stats.indices.spread_over(indices)
            zeros = stats.n_rows - stored.moments.count
            whole = stored.moments + Moments(zeros, 0 * zeros, 0 * zeros)
            # Centring would fill in the zeros, so a column of mostly zeros is only scaled.
            full = zeros < stats.n_rows / 10
            centre, scale = whole.mean * full, np.where(full, whole.deviation, stored.peak)
        terms = list(map(commonest, stats.terms))
        counts = np.array([count for column in terms for count in column.values()])
        idf = idf_of(counts, stats.n_rows)
        scale = np.where(scale > 0, scale, 1.0)
        levels = list(map(sorted, stats.levels))
        tallies = [tally[x] for tally, own in zip(stats.levels, levels, strict=True) for x in own]
        shares = np.array(tallies) / stats.n_rows if levels else None
        typical = (
            float(np.average(idf**2, weights=counts) ** 0.5) if prunable and len(idf) else None
        )
        return cls(centre, scale, indices, levels, list(map(list, terms)), idf, shares, typical)

    def pruned(self, w: Array) -> tuple["Coding", Array]:
        """The coding and the weights, without the terms that affect no score.

        Unless `typical_idf` is set, every term does, through the length of a text that has it.
        """
        if self.typical_idf is None:
            return self, w
        first, used = self.width - len(self.idf), np.count_nonzero(w, axis=0) > 0
        used[: max(first, 1)] = True
        flags = iter(used[first:].tolist())
        terms = [[term for term in column if next(flags)] for column in self.terms]
        return replace(self, terms=terms, idf=self.idf[used[first:]]), w.compress(used, axis=1)

    @property
    def width(self) -> int:
        return len(self.centre) + sum(map(len, self.levels + self.terms))

    def names(self, schema: Schema) -> list[str]:
        names = [c.name for c in schema.of_kind("numeric")] + list(map(str, self.indices.tolist()))
        for column, levels in zip(schema.of_kind("categorical"), self.levels, strict=True):
            names += [level_name(column.name, level) for level in levels]
        for column, terms in zip(schema.of_kind("text"), self.terms, strict=True):
            names += [f"{column.name}: {term}" for term in terms]
        return names

    def in_own_units(self, w: Array, b: Array) -> tuple[Array, Array]:
        """Weights for the numbers as the table has them."""
        w, numeric = w.astype(float), slice(len(self.centre))
        with np.errstate(over="ignore"):
            b = b - w[:, numeric] @ (self.centre / self.scale)
            w[:, numeric] /= self.scale
        return w, b

    def from_average(self, w: Array) -> Array:
        """The weights, with each level's measured from that of its column's average level."""
        w = w.astype(float)
        for span, shares in self.average_levels():
            w[:, span] -= (w[:, span] @ shares)[:, None]
        return w

    def average_levels(self) -> Iterator[tuple[slice, Array]]:
        """For each category, the place of its features and their means on the training rows."""
        ends = list(accumulate(map(len, self.levels), initial=0))
        for a, b in pairwise(ends):
            shares = np.full(b - a, 1 / (b - a)) if self.shares is None else self.shares[a:b]
            yield slice(len(self.centre) + a, len(self.centre) + b), shares

    def standardised(self, values: Array, columns: Array | slice) -> Array:
        with np.errstate(over="ignore"):
            values = values - self.centre[columns]
            values /= self.scale[columns]
        np.clip(values, -_FAR, _FAR, out=values)
        return values

    def encode(self, part: Parsed) -> Values:
        """A float32 matrix, dense unless most of it would be zeros."""
        if part.entries is not None:
            return self._from_entries(part.entries)
        numbers = np.empty(part.numbers.shape, np.float32)
        for some in blocks(part.numbers, 2**15):  # Small enough to stay in the cache
            block = self.standardised(part.numbers[some].T, some).T
            numbers[some] = np.nan_to_num(block, copy=False) if np.isnan(block).any() else block
        numbers = numbers.T
        start, cells = len(self.centre), []
        for k, (levels, codes) in enumerate(part.categories):
            at = self.find_levels(k, levels)[codes]
            rows = np.flatnonzero(at >= 0)
            cells.append((rows, start + at[rows], np.ones(len(rows))))
            start += len(self.levels[k])
        cells += self._from_texts(part, start)

        shape = len(part), self.width
        if self.terms or start - len(self.centre) > MAX_DENSE_LEVELS:
            rows, columns = numbers.nonzero()
            return _sparse([(rows, columns, numbers[rows, columns]), *cells], shape)
        X = np.zeros(shape, np.float32)
        X[:, : len(self.centre)] = numbers
        for rows, columns, values in cells:
            X[rows, columns] = values
        return X

    def encode_new(self, part: Parsed) -> Features:
        """The same, where a level that no training row had counts as their average level."""
        found = (self.find_levels(k, x)[codes] for k, (x, codes) in enumerate(part.categories))
        marks = np.array([at < 0 for at in found]).T
        return (
            Filled(self.encode(part), marks, self._averages) if marks.any() else self.encode(part)
        )

    @cached_property
    def _averages(self) -> "csr_array":
        cells = [
            (np.full(len(shares), k), np.arange(span.start, span.stop), shares)
            for k, (span, shares) in enumerate(self.average_levels())
        ]
        return _sparse(cells, (len(cells), self.width))

    def unseen(self, part: Parsed, schema: Schema) -> Counter[str]:
        """How many cells in each column have a category that no training row had."""
        counts = Counter[str]()
        for k, column in enumerate(schema.of_kind("categorical")):
            levels, codes = part.categories[k]
            new = (self.find_levels(k, levels) < 0) & np.array(list(map(bool, levels)))
            counts[column.name] = int(new[codes].sum())
        if part.entries is not None:
            counts["index"] = int(np.sum(~np.isin(part.entries.indices, self.indices)))
        return +counts

    def find_levels(self, k: int, levels: list[str]) -> Array:
        at = np.fromiter(map(self._lookups[k].get, levels, repeat(-1)), int)
        for i in np.flatnonzero(at < 0):
            at[i] = self._loose_lookups[k].get(loosely(levels[i]), -1)
        return at

    @cached_property
    def _lookups(self) -> list[dict[str, int]]:
        return [dict(zip(x, range(len(x)), strict=True)) for x in self.levels + self.terms]

    @cached_property
    def _loose_lookups(self) -> list[dict[str, int]]:
        return [{loosely(x): at for at, x in enumerate(levels)} for levels in self.levels]

    def _from_texts(self, part: Parsed, start: int) -> list[Triples]:
        """tf-idf, scaled so that each text has length 1."""
        cells, done = [], 0
        for text, lookup in zip(part.texts, self._lookups[len(self.levels) :], strict=True):
            at = np.fromiter(map(lookup.get, text.terms, repeat(-1)), int)[text.codes]
            rows, counts, at = text.rows[at >= 0], text.counts[at >= 0], done + at[at >= 0]
            values = (1 + np.log(counts)) * self.idf[at]
            if self.typical_idf is None:
                squares = np.bincount(rows, values**2)
            else:
                squares = np.bincount(
                    text.rows, ((1 + np.log(text.counts)) * self.typical_idf) ** 2
                )
            cells.append((rows, start + at, values / np.sqrt(squares[rows])))
            done += len(lookup)
        return cells

    def _from_entries(self, entries: Entries) -> Values:
        n = len(entries.indptr) - 1
        at = np.searchsorted(self.indices, entries.indices).clip(max=len(self.indices) - 1)
        known = self.indices[at] == entries.indices
        rows = np.repeat(np.arange(n), np.diff(entries.indptr))[known]
        at, values = at[known], entries.values[known]
        full, centred = np.flatnonzero(self.centre), self.centre[at] != 0
        block = np.zeros((n, len(full)))
        block[rows[centred], np.searchsorted(full, at[centred])] = values[centred]
        block = self.standardised(block, full)
        rest = rows[~centred], at[~centred], self.standardised(values[~centred], at[~centred])
        filled = np.repeat(np.arange(n), len(full)), np.tile(full, n), block.ravel()
        return _sparse([rest, filled], (n, self.width))


def idf_of(counts: Array, n_rows: int) -> Array:
    return np.asarray(1 + np.log((1 + n_rows) / (1 + counts)))


def _sparse(cells: list[Triples], shape: tuple[int, int]) -> "csr_array":
    from scipy import sparse

    rows, columns, values = map(np.concatenate, zip(*cells, strict=True))
    places = rows.astype(np.int32), columns.astype(np.int32)
    return sparse.csr_array((values.astype(np.float32), places), shape)
