"""Columns of numbers, each a feature."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Self

import numpy as np
import pyarrow as pa

from rosenblatt.core.arrays import Array, blocks
from rosenblatt.features.exact import ExactColumns, TypedNumbers, in_one
from rosenblatt.features.onnx_graph import TableGraph
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.schema import Schema
from rosenblatt.features.terms.base import ExactTerm, ExactValues, Term, TermOptions, no_floats
from rosenblatt.io.cells import Cells, is_text

FAR = 1e12
"""A value further than so many standard deviations from the mean counts as that far."""


@dataclass(frozen=True)
class Moments:
    """Each column's count, mean and standard deviation, found so that no square overflows."""

    count: Array
    mean: Array
    deviation: Array

    @classmethod
    def of(cls, columns: Array) -> "Moments":
        found = np.zeros((3, len(columns)))
        if columns.size:
            for some in blocks(columns, 2**16):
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
    values = values / unit[:, None]
    gaps = np.nonzero(np.isnan(values)) if np.isnan(values.min()) else (np.zeros(0, int),) * 2
    count = values.shape[1] - np.bincount(gaps[0], minlength=len(values))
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


def standardised(values: Array, centre: Array, scale: Array) -> Array:
    with np.errstate(over="ignore"):
        values = values - centre
        values /= scale
    np.clip(values, -FAR, FAR, out=values)
    return values


def unstandardised(w: Array, centre: Array, scale: Array) -> tuple[Array, Array]:
    """The weights for the numbers as the table has them, and what that adds to the bias."""
    with np.errstate(over="ignore"):
        return w / scale, -(w @ (centre / scale))


def standardised_node(graph: TableGraph, x: str, centre: Array, scale: Array, w: Array) -> str:
    """The ONNX for standardised(x) @ w, where a missing number counts as the centre."""
    scaled = graph.node("Div", graph.node("Sub", x, centre), scale)
    filled = graph.node("Where", graph.node("IsNaN", x), 0.0, scaled)
    return graph.node("MatMul", graph.node("Max", graph.node("Min", filled, FAR), -FAR), w)


def too_fine(names: Sequence[str], centre: Array, scale: Array, w: Array) -> list[str]:
    """The weighted columns whose rows float32 cannot tell apart, or cannot hold at all."""
    size = np.maximum(abs(centre), scale)
    narrow = size / 1e4 > scale
    counts = (size > 2**24) & (size / 10 > scale)  # Such as times, where a step of 1 is lost
    beyond = (size > 1e30) | (size < 1e-30)
    return list(compress(names, (narrow | counts | beyond) & w.any(axis=1)))


@dataclass(frozen=True, eq=False)
class Numbers(Term, ExactTerm):
    """As they stand until it has learned. Then (x - centre) / scale, and 0 for a missing cell."""

    centre: Array = field(default_factory=no_floats)
    scale: Array = field(default_factory=no_floats)

    kind = "numbers"
    reads = ("numeric",)

    @classmethod
    def for_table(cls, schema: Schema, options: TermOptions) -> list[Self]:
        columns = schema.names_of("numeric")
        return [cls(columns)] if columns else []

    @property
    def names(self) -> Sequence[str]:
        return self.columns

    @property
    def subjects(self) -> Sequence[str]:
        return self.names

    def measure(self, part: Parsed, training: Array) -> Moments:
        numbers = part.numbers_of(self.columns)
        return Moments.of(numbers if training.all() else numbers[:, training])

    def learned(self, stats: Moments, n_rows: int) -> Self:
        scale = np.where(stats.deviation > 0, stats.deviation, 1.0)
        return replace(self, centre=stats.mean, scale=scale)

    def floats(self, part: Parsed) -> Array:
        numbers = part.numbers_of(self.columns)
        if not len(self.scale):
            return numbers.T
        found = np.empty(numbers.shape, np.float32)
        for some in blocks(numbers, 2**15):  # Small enough to stay in the cache
            block = standardised(numbers[some].T, self.centre[some], self.scale[some]).T
            found[some] = np.nan_to_num(block, copy=False) if np.isnan(block).any() else block
        return found.T

    def exact(self, table: ExactColumns) -> ExactValues:
        if (integers := table.integers(self.columns)) is not None:
            values = np.column_stack([cells.to_numpy() for cells in integers])
            return ExactValues(values, TypedNumbers(integers), rounded=False)
        floats, typed, rounded = np.empty((len(table), self.width)), [], False
        gaps: dict[str, Array] = {}
        for j, (values, cells) in enumerate(table.numbers(self.columns)):
            floats[:, j] = values
            typed.append(in_one(cells))
            rounded = rounded or _may_round(cells, values)
            if (missing := np.isnan(values)).any():
                name = self.columns[j]  # In a frame of numbers, it may come twice.
                gaps[name] = missing | gaps.get(name, False)
        return ExactValues(floats, TypedNumbers(typed), rounded, no_number=gaps)

    def in_own_units(self, w: Array) -> tuple[Array, Array]:
        return unstandardised(w, self.centre, self.scale)

    def too_fine_for_float32(self, w: Array) -> list[str]:
        return too_fine(self.names, self.centre, self.scale, w)

    def onnx(self, graph: TableGraph, w: Array) -> str:
        x = graph.numbers(self.columns)
        return standardised_node(graph, x, self.centre, self.scale, w)

    def is_sound(self) -> bool:
        return self.centre.shape == self.scale.shape == (self.width,) and bool(self.scale.all())


def _may_round(cells: Cells, values: Array) -> bool:
    if pa.types.is_integer(cells.type):
        return bool(np.any(abs(values) >= 2**53))
    return is_text(cells)
