"""A category, with a feature for each level: 1 on the rows that have it, and 0 elsewhere."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat
from typing import Self

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import quoted
from rosenblatt.features.exact import ExactColumns, Ones
from rosenblatt.features.kinds import MAX_LEVELS
from rosenblatt.features.onnx_graph import TableGraph
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.schema import Schema, level_name
from rosenblatt.features.terms.base import (
    ExactTerm,
    ExactValues,
    Extension,
    OneHot,
    Scattered,
    TermOptions,
    no_floats,
)
from rosenblatt.io.spelling import MissingMarks, loosely, tidy

PADDED = 10
"""A graph knows a level that is a whole number with zeros before it, up to so many digits."""


@dataclass
class LevelCounts:
    counts: Counter[str]

    def __iadd__(self, other: Self) -> Self:
        self.counts.update(other.counts)
        if len(self.counts) > MAX_LEVELS:
            raise DataError(
                f"a column has more than {MAX_LEVELS:,} categories, which is the limit; "
                "name it with --text or --ignore"
            )
        return self


@dataclass(frozen=True, eq=False)
class Levels(OneHot, ExactTerm):
    levels: tuple[str, ...] = ()
    """The missing level is ""."""
    shares: Array = field(default_factory=no_floats)
    """Each level's share of the training rows."""
    as_missing: tuple[str, ...] = ()
    """Cells that count as the missing level even where a source declares them to be levels."""

    kind = "levels"
    reads = ("categorical",)

    @classmethod
    def for_table(cls, schema: Schema, options: TermOptions) -> list[Self]:
        return [cls((name,)) for name in schema.names_of("categorical")]

    @property
    def column(self) -> str:
        return self.columns[0]

    @property
    def names(self) -> list[str]:
        return [level_name(self.column, level) for level in self.levels]

    @property
    def reasons(self) -> Sequence[str]:
        return self.names

    def measure(self, part: Parsed, training: Array) -> LevelCounts:
        levels, codes = part.levels_of(self.column)
        counts = Counter[str]()
        for level, n in tally(self._as_read(levels), codes[training]):
            counts[level] += n
        return LevelCounts(+counts)

    def learned(self, stats: LevelCounts, n_rows: int) -> Self:
        levels = tuple(sorted(stats.counts))
        shares = np.array([stats.counts[level] for level in levels]) / n_rows
        return replace(self, levels=levels, shares=shares)

    def extended(
        self, stats: LevelCounts, n_earlier: float, n_later: int
    ) -> tuple[Self, Extension]:
        later = Counter[str]()
        for level, j in zip(stats.counts, self.find(list(stats.counts)).tolist(), strict=True):
            later[level if j < 0 else self.levels[j]] += stats.counts[level]
        levels = tuple(sorted({*self.levels, *later}))
        sources = np.array([self._places.get(level, -1) for level in levels])
        counts = np.array([later[level] for level in levels])
        both = np.where(sources < 0, 0, self.shares[sources] * n_earlier) + counts
        term = replace(self, levels=levels, shares=both / (n_earlier + n_later))
        return term, Extension(sources, counts / np.maximum(both, 1))

    def feature_of(self, part: Parsed) -> Array:
        levels, codes = part.levels_of(self.column)
        return np.asarray(self.find(levels)[codes])

    def unseen(self, part: Parsed) -> Counter[str]:
        levels, codes = part.levels_of(self.column)
        new = (self.find(levels) < 0) & np.array(list(map(bool, self._as_read(levels))), bool)
        return Counter({self.column: int(new[codes].sum())})

    def __contains__(self, cell: str) -> bool:
        return cell in self._places

    def find(self, levels: list[str]) -> Array:
        """The feature of each, or -1. Failing all else, case and spacing do not count."""
        levels = self._as_read(levels)
        at = np.fromiter(map(self._places.get, levels, repeat(-1)), int)
        for i in np.flatnonzero(at < 0):
            at[i] = self._loose_places.get(loosely(levels[i]), -1)
        return at

    def _as_read(self, levels: list[str]) -> list[str]:
        return ["" if x in self.as_missing else x for x in levels] if self.as_missing else levels

    @cached_property
    def _places(self) -> dict[str, int]:
        return {level: j for j, level in enumerate(self.levels)}

    @cached_property
    def _loose_places(self) -> dict[str, int]:
        return {loosely(level): j for j, level in enumerate(self.levels)}

    def values_in(self, table: ExactColumns) -> set[str]:
        return set(table.levels(self.column)[0])

    def covering(self, values: set[str]) -> Self:
        return replace(self, levels=tuple(sorted(values)))

    def exact(self, table: ExactColumns) -> ExactValues:
        levels, codes = table.levels(self.column)
        if unknown := [level for level in levels if level and level not in self]:
            raise DataError(f"there is no weight for {quoted(level_name(self.column, unknown[0]))}")
        # With no feature for a missing cell, its row is only marked, for the caller to leave out.
        at, n = np.array([self._places.get(level, 0) for level in levels])[codes], len(codes)
        no_level = codes == (levels.index("") if "" in levels else -1)
        ones = Scattered(np.arange(n), at, np.broadcast_to(1.0, n))
        return ExactValues(ones, Ones(at), rounded=False, no_level=no_level)

    def onnx(self, graph: TableGraph, w: Array) -> str:
        known = self._spellings(graph.marks)
        level = graph.node(
            "LabelEncoder",
            graph.cells(self.column),
            domain="ai.onnx.ml",
            keys_strings=list(known),
            values_int64s=list(known.values()),
            default_int64=-1,
        )
        return graph.node("Gather", np.vstack([w, self.shares @ w]), level)

    def _spellings(self, marks: MissingMarks) -> dict[str, int]:
        """A graph cannot tidy a cell, so it is given the usual ways to type each level or a gap."""
        forms = [form for level in self.levels for form in _ways_to_type(level)]
        padded = ((x, f" {x}", f"{x} ", f" {x} ") for x in [*forms, *sorted(marks.cells)])
        cells = list(dict.fromkeys(cell for ways in padded for cell in ways))
        marks = marks.without(self.__contains__)
        at = self.find(["" if x in marks else x for x in map(tidy, cells)])
        return {cell: j for cell, j in zip(cells, at.tolist(), strict=True) if j >= 0}

    def is_sound(self) -> bool:
        return len(self.columns) == 1 and self.shares.shape == (self.width,) and self.width > 0


def _ways_to_type(level: str) -> Iterator[str]:
    key = loosely(level)
    cases = dict.fromkeys([level, key, level.lower(), level.upper(), level.title()])
    for form in dict.fromkeys(
        unicodedata.normalize(way, x) for x in cases for way in ("NFC", "NFD")
    ):
        yield from (form, f"{form}.", f"{form}.0")
    if key.isdecimal():
        yield from map(key.zfill, range(len(key) + 1, max(PADDED, len(level)) + 1))


def tally(names: list[str], codes: Array) -> Iterator[tuple[str, int]]:
    """Each name, and how many of the codes stand for it."""
    return zip(names, np.bincount(codes, minlength=len(names)).tolist(), strict=True)
