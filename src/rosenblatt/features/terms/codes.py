"""Whole numbers that name things, such as users or shops, with a feature for each."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.features.kinds import MAX_LEVELS
from rosenblatt.features.onnx_graph import INT64, TableGraph
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.schema import level_name
from rosenblatt.features.terms.base import Extension, OneHot, no_floats

LARGEST = 2**53
"""Beyond it, different codes can be the same float."""


@dataclass(frozen=True)
class CodeCounts:
    """Sorted codes, and the rows that have each. Only the commonest are kept."""

    codes: Array
    counts: Array

    @classmethod
    def of(cls, values: Array, counts: Array) -> "CodeCounts":
        codes, at = np.unique(values, return_inverse=True)
        counts = np.bincount(at, counts, len(codes))
        kept = np.sort(np.argsort(-counts, kind="stable")[:MAX_LEVELS])
        return cls(codes[kept], counts[kept])

    def __add__(self, other: "CodeCounts") -> "CodeCounts":
        return self.of(np.append(self.codes, other.codes), np.append(self.counts, other.counts))


@dataclass(frozen=True, eq=False)
class Codes(OneHot):
    """As `Levels`, except that a missing cell counts as the average code, like any other number."""

    codes: Array = field(default_factory=no_floats)
    shares: Array = field(default_factory=no_floats)

    kind = "codes"
    reads = ("numeric",)

    @property
    def names(self) -> list[str]:
        return [level_name(self.columns[0], str(int(code))) for code in self.codes.tolist()]

    def measure(self, part: Parsed, training: Array) -> CodeCounts:
        values = part.numbers_of(self.columns)[0][training]
        values = values[can_be_code(values)]
        return CodeCounts.of(values, np.ones(len(values)))

    def learned(self, stats: CodeCounts, n_rows: int) -> Self:
        return replace(self, codes=stats.codes, shares=stats.counts / stats.counts.sum())

    def extended(self, stats: CodeCounts, n_earlier: float, n_later: int) -> tuple[Self, Extension]:
        both = CodeCounts(self.codes, self.shares * n_earlier) + stats
        sources = self._find(both.codes)
        earlier = np.where(sources < 0, 0, self.shares[sources] * n_earlier)
        term = self.learned(both, n_later)
        return term, Extension(sources, 1 - earlier / both.counts)

    def feature_of(self, part: Parsed) -> Array:
        return self._find(part.numbers_of(self.columns)[0])

    def _find(self, values: Array) -> Array:
        """The feature of each, or -1."""
        at = np.searchsorted(self.codes, values).clip(max=len(self.codes) - 1)
        return np.where(self.codes[at] == values, at, -1)

    def too_fine_for_float32(self, w: Array) -> list[str]:
        return list(self.columns) if abs(self.codes).max() > 2**24 else []

    def onnx(self, graph: TableGraph, w: Array) -> str:
        x = graph.node("Squeeze", graph.numbers(self.columns), [1])
        at = graph.node(
            "LabelEncoder",
            graph.node("Cast", x, to=INT64),
            domain="ai.onnx.ml",
            keys_int64s=self.codes.astype(np.int64).tolist(),
            values_int64s=list(range(self.width)),
            default_int64=-1,
        )
        at = graph.node("Where", graph.node("Equal", graph.node("Floor", x), x), at, -1)
        return graph.node("Gather", np.vstack([w, self.shares @ w]), at)

    def is_sound(self) -> bool:
        flat = self.codes.ndim == 1 and self.codes.shape == self.shares.shape
        shaped = flat and len(self.columns) == 1
        return shaped and self.width > 0 and bool(np.all(np.diff(self.codes) > 0))


def can_be_code(values: Array) -> Array:
    return np.asarray((np.floor(values) == values) & (abs(values) < LARGEST))
