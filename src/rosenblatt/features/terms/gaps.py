"""That a number is missing can tell as much as the number."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.features.onnx_graph import DOUBLE, TableGraph
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.schema import level_name
from rosenblatt.features.terms.base import Term


@dataclass(frozen=True, eq=False)
class Gap(Term):
    """1 on the rows that lack the number, less the share of such rows in training."""

    share: float = 0.0

    kind = "gap"
    reads = ("numeric",)

    @property
    def names(self) -> list[str]:
        return [level_name(self.columns[0], "")]

    def measure(self, part: Parsed, training: Array) -> int:
        return int(np.sum(np.isnan(part.numbers_of(self.columns)) & training))

    def learned(self, stats: int, n_rows: int) -> Self:
        return replace(self, share=stats / n_rows)

    def floats(self, part: Parsed) -> Array:
        return np.asarray(np.isnan(part.numbers_of(self.columns)).T - self.share, np.float32)

    def in_own_units(self, w: Array) -> tuple[Array, Array]:
        return w, -w[:, 0] * self.share

    def onnx(self, graph: TableGraph, w: Array) -> str:
        flags = graph.node("Cast", graph.node("IsNaN", graph.numbers(self.columns)), to=DOUBLE)
        return graph.node("MatMul", graph.node("Sub", flags, self.share), w)

    def is_sound(self) -> bool:
        return len(self.columns) == 1 and 0 <= self.share <= 1
