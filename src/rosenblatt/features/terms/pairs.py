"""Two columns together, as XOR needs: each feature of one, times each of the other."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.features.onnx_graph import TableGraph
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.terms.base import Term, no_floats
from rosenblatt.features.terms.curves import Curve
from rosenblatt.features.terms.levels import Levels

SIZE = 2.0
"""The product of two small features would be too small to learn from without it."""

Side = Curve | Levels


@dataclass(frozen=True, eq=False)
class Pair(Term):
    """Each side is measured from its average, so a pair adds little to what its columns do alone.

    A missing number is the average, and so is any but a category's commonest levels.
    """

    curves: tuple[Curve, ...] = ()
    categories: tuple[Levels, ...] = ()
    """With the curves, which come first, they are its two sides."""
    centre: Array = field(default_factory=no_floats)
    """The mean of each product."""

    kind = "pair"
    reads = ("numeric", "categorical")

    @classmethod
    def of(cls, first: Side, second: Side, part: Parsed, weights: Array) -> Self:
        curves = tuple(side for side in (first, second) if isinstance(side, Curve))
        categories = tuple(side for side in (first, second) if isinstance(side, Levels))
        pair = cls(tuple(side.columns[0] for side in (*curves, *categories)), curves, categories)
        a, b = (centred(side, part).astype(float) for side in pair.sides)
        means = np.einsum("in,jn->ij", a * (weights / weights.sum()), b)
        return replace(pair, centre=SIZE * means.ravel())

    @property
    def sides(self) -> tuple[Side, ...]:
        return *self.curves, *self.categories

    @property
    def names(self) -> list[str]:
        first, second = (side.names for side in self.sides)
        return [f"{a} × {b}" for a in first for b in second]

    def floats(self, part: Parsed) -> Array:
        a, b = (centred(side, part) for side in self.sides)
        products = (SIZE * a[:, None] * b).reshape(self.width, len(part))
        products -= self.centre[:, None].astype(np.float32)
        return np.asarray(products.T)

    def in_own_units(self, w: Array) -> tuple[Array, Array]:
        return w, -(w @ self.centre)

    def too_fine_for_float32(self, w: Array) -> list[str]:
        return [x for c in self.curves for x in c.too_fine_for_float32(np.ones((c.width, 1)))]

    def onnx(self, graph: TableGraph, w: Array) -> str:
        a, b = (_centred_node(side, graph) for side in self.sides)
        products = graph.node(
            "Mul", graph.node("Unsqueeze", a, [2]), graph.node("Unsqueeze", b, [1])
        )
        products = graph.node("Mul", graph.node("Flatten", products), SIZE)
        return graph.node("MatMul", graph.node("Sub", products, self.centre), w)

    def suits(self, kinds: dict[str, str]) -> bool:
        return all(side.suits(kinds) for side in self.sides)

    def is_sound(self) -> bool:
        sides = len(self.sides) == 2 and all(side.is_sound() for side in self.sides)
        named = sides and self.columns == tuple(side.columns[0] for side in self.sides)
        return named and self.centre.shape == (self.width,)


def centred(side: Side, part: Parsed) -> Array:
    """A line for each of its features."""
    if isinstance(side, Curve):
        return side.floats(part).T
    return np.asarray(centred_levels(side).T[:, side.feature_of(part)], np.float32)


def centred_levels(side: Levels) -> Array:
    """The features of each level, and last those of any other."""
    return np.asarray(np.vstack([np.eye(side.width), side.shares]) - side.shares)


def _centred_node(side: Side, graph: TableGraph) -> str:
    features = side.onnx(graph, np.eye(side.width))
    return features if isinstance(side, Curve) else graph.node("Sub", features, side.shares)
