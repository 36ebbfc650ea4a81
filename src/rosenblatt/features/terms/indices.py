"""The pairs of a LIBSVM file, with a feature for each index."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.features.exact import ExactColumns, TypedPairs, in_one
from rosenblatt.features.onnx_graph import TableGraph
from rosenblatt.features.parsing import Parsed, entry_numbers
from rosenblatt.features.schema import Schema
from rosenblatt.features.terms.base import (
    ExactTerm,
    ExactValues,
    Extension,
    Scattered,
    Term,
    TermOptions,
    no_floats,
)
from rosenblatt.features.terms.numbers import (
    Moments,
    standardised,
    standardised_node,
    too_fine,
    unstandardised,
)
from rosenblatt.io.batches import Entries

FEW_INDICES = 10_000
"""If none is higher, an index that no row has gets a feature too."""


@dataclass(frozen=True)
class IndexStats:
    """The moments and the largest size of the values that are stored at each index."""

    seen: Array
    moments: Moments
    peak: Array

    @classmethod
    def of(cls, entries: Entries, rows: Array) -> "IndexStats":
        used = np.repeat(rows, np.diff(entries.indptr))
        seen, at, count = np.unique(entries.indices[used], return_inverse=True, return_counts=True)
        peak = np.full(len(seen), np.finfo(float).tiny)
        np.maximum.at(peak, at, abs(entries.values[used]))
        values = entries.values[used] / peak[at]
        mean = np.bincount(at, values) / count
        deviation = np.sqrt(np.bincount(at, (values - mean[at]) ** 2) / count)
        return cls(seen, Moments(count, mean * peak, deviation * peak), peak)

    def spread_over(self, seen: Array) -> "IndexStats":
        wide = np.zeros((4, len(seen)))
        moments = self.moments.count, self.moments.mean, self.moments.deviation
        wide[:, np.searchsorted(seen, self.seen)] = *moments, self.peak
        return IndexStats(seen, Moments(*wide[:3]), wide[3])

    def __add__(self, other: "IndexStats") -> "IndexStats":
        seen = np.union1d(self.seen, other.seen)
        a, b = self.spread_over(seen), other.spread_over(seen)
        return IndexStats(seen, a.moments + b.moments, np.maximum(a.peak, b.peak))


@dataclass(frozen=True, eq=False)
class Indices(Term, ExactTerm):
    """Scaled as `Numbers` are. Centring would fill in zeros, so an index of many is only scaled."""

    indices: Array = field(default_factory=no_floats)
    centre: Array = field(default_factory=no_floats)
    scale: Array = field(default_factory=no_floats)

    kind = "indices"
    reads = ("numeric",)
    sparse = True

    @classmethod
    def for_table(cls, schema: Schema, options: TermOptions) -> list[Self]:
        return [] if schema.features else [cls(())]

    @property
    def names(self) -> list[str]:
        return list(map(str, self.indices.tolist()))

    @property
    def subjects(self) -> Sequence[str]:
        return self.names

    def measure(self, part: Parsed, training: Array) -> IndexStats:
        assert part.entries is not None
        return IndexStats.of(part.entries, training)

    def learned(self, stats: IndexStats, n_rows: int) -> Self:
        indices = _index_range(stats.seen)
        stored = stats.spread_over(indices)
        zeros = n_rows - stored.moments.count
        whole = stored.moments + Moments(zeros, 0 * zeros, 0 * zeros)
        full = zeros < n_rows / 10
        scale = np.where(full, whole.deviation, stored.peak)
        scale = np.where(scale > 0, scale, 1.0)
        return replace(self, indices=indices, centre=whole.mean * full, scale=scale)

    def extended(self, stats: IndexStats, n_earlier: float, n_later: int) -> tuple[Self, Extension]:
        later = self.learned(stats, n_later)
        indices, at = np.unique(np.append(self.indices, later.indices), return_index=True)
        centre, scale = np.append(self.centre, later.centre), np.append(self.scale, later.scale)
        sources = np.where(at < self.width, at, -1)
        share = np.where(sources < 0, 1, n_later / (n_earlier + n_later))
        term = replace(self, indices=indices, centre=centre[at], scale=scale[at])
        return term, Extension(sources, share)

    def floats(self, part: Parsed) -> Scattered:
        assert part.entries is not None
        entries, n = part.entries, len(part)
        at = np.searchsorted(self.indices, entries.indices).clip(max=self.width - 1)
        known = self.indices[at] == entries.indices
        rows, at, values = entries.rows[known], at[known], entries.values[known]

        # A centred index has a value in every row.
        full, centred = np.flatnonzero(self.centre), self.centre[at] != 0
        block = np.zeros((n, len(full)))
        block[rows[centred], np.searchsorted(full, at[centred])] = values[centred]
        block = standardised(block, self.centre[full], self.scale[full])

        rows, at, values = rows[~centred], at[~centred], values[~centred]
        return Scattered(
            np.append(rows, np.repeat(np.arange(n), len(full))),
            np.append(at, np.tile(full, n)),
            np.append(standardised(values, self.centre[at], self.scale[at]), block),
        )

    def unseen(self, part: Parsed) -> Counter[str]:
        assert part.entries is not None
        return Counter(index=int(np.sum(~np.isin(part.entries.indices, self.indices))))

    def values_in(self, table: ExactColumns) -> set[int]:
        assert table.batch.entries is not None
        return set(np.unique(table.batch.entries.indices).tolist())

    def covering(self, values: set[int]) -> Self:
        return replace(self, indices=_index_range(np.array(sorted(values), int)))

    def exact(self, table: ExactColumns) -> ExactValues:
        entries = table.batch.entries
        assert entries is not None
        values, cells = entry_numbers(table.batch, exact=True)
        at = np.searchsorted(self.indices, entries.indices)
        true = TypedPairs(in_one(cells), at, entries.indptr)
        return ExactValues(Scattered(entries.rows, at, values), true, rounded=True)

    def in_own_units(self, w: Array) -> tuple[Array, Array]:
        return unstandardised(w, self.centre, self.scale)

    def too_fine_for_float32(self, w: Array) -> list[str]:
        return too_fine(self.names, self.centre, self.scale, w)

    def onnx(self, graph: TableGraph, w: Array) -> str:
        x = graph.matrix(self.width)
        return standardised_node(graph, x, self.centre, self.scale, w)

    def is_sound(self) -> bool:
        alike = self.indices.shape == self.centre.shape == self.scale.shape == (self.indices.size,)
        return alike and self.indices.dtype.kind in "iu" and bool(self.scale.all())


def _index_range(seen: Array) -> Array:
    if not len(seen):
        raise DataError("the file has no index:value pairs")
    return np.arange(min(1, seen[0]), seen[-1] + 1) if seen[-1] <= FEW_INDICES else seen
