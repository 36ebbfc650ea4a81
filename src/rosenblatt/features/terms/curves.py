"""A number's curve: a broken line, which is a sum of ramps from each knot to the next."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Self

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.features.onnx_graph import TableGraph
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.terms.base import Term, no_floats
from rosenblatt.features.terms.numbers import too_fine, unstandardised

TAIL = 0.005
"""So many of the rows lie beyond the knots at each end, where a ramp is level."""
SPREAD, LEAST_DEVIATION = 0.3, 0.15
"""A ramp is scaled to this standard deviation, since a step should bend a curve only a little.
One that few rows climb counts as having the least."""


@dataclass(frozen=True, eq=False)
class Curve(Term):
    """A ramp climbs from 0 to 1. Its feature is (ramp - centre) / scale, or 0 in a gap."""

    knots: Array = field(default_factory=no_floats)
    centre: Array = field(default_factory=no_floats)
    scale: Array = field(default_factory=no_floats)

    kind = "curve"
    reads = ("numeric",)

    @classmethod
    def through(cls, column: str, values: Array, weights: Array, most: int) -> Self | None:
        """With up to `most` ramps, which share these rows evenly. None if they do not vary."""
        filled = ~np.isnan(values)
        values, weights = values[filled], weights[filled]
        knots = _knots(values, most)
        if not _are_apart(knots):
            return None
        ramps, shares = _ramps(values, knots), weights / weights.sum()
        centre = np.sum(ramps * shares, axis=1)
        deviation = np.sqrt(np.sum((ramps - centre[:, None]) ** 2 * shares, axis=1))
        return cls((column,), knots, centre, np.maximum(deviation, LEAST_DEVIATION) / SPREAD)

    @property
    def names(self) -> list[str]:
        return [f"{self.columns[0]}: {low} to {high}" for low, high in pairwise(self.ends)]

    @property
    def ends(self) -> list[str]:
        """The knots, with the digits that tell them apart."""
        written = ([f"{knot:.{digits}g}" for knot in self.knots] for digits in range(6, 18))
        return next(ends for ends in written if len(set(ends)) == len(ends))

    def floats(self, part: Parsed) -> Array:
        values = part.numbers_of(self.columns)[0]
        ramps = _ramps(values, self.knots)
        ramps -= self.centre[:, None]
        ramps /= self.scale[:, None]
        ramps[:, np.isnan(values)] = 0
        return ramps.astype(np.float32).T

    def in_own_units(self, w: Array) -> tuple[Array, Array]:
        return unstandardised(w, self.centre, self.scale)

    def too_fine_for_float32(self, w: Array) -> list[str]:
        fine = too_fine(self.names, self.knots[:-1], np.diff(self.knots), w)
        return list(self.columns) if fine else []

    def onnx(self, graph: TableGraph, w: Array) -> str:
        x = graph.numbers(self.columns)
        slopes = graph.node("Div", graph.node("Sub", x, self.knots[:-1]), np.diff(self.knots))
        ramps = graph.node("Max", graph.node("Min", slopes, 1.0), 0.0)
        scaled = graph.node("Div", graph.node("Sub", ramps, self.centre), self.scale)
        return graph.node("MatMul", graph.node("Where", graph.node("IsNaN", x), 0.0, scaled), w)

    def is_sound(self) -> bool:
        shaped = self.knots.ndim == 1 and len(self.columns) == 1 and _are_apart(self.knots)
        scaled = shaped and self.centre.shape == self.scale.shape == (self.width,)
        return scaled and bool(self.scale.all())


def _knots(values: Array, most: int) -> Array:
    """Quantiles, where no one value, such as 0 among payments, takes the knots of the others."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= most + 1:
        return distinct
    ranks = np.cumsum(np.minimum(counts, (len(values) - counts.max()) / most))
    wanted = np.linspace(TAIL, 1 - TAIL, most + 1) * ranks[-1]
    return np.unique(distinct[np.searchsorted(ranks, wanted)])


@np.errstate(over="ignore")
def _are_apart(knots: Array) -> bool:
    widths = np.diff(knots)
    return bool(len(widths) and np.all((widths > 0) & (widths < np.inf)))


@np.errstate(over="ignore")
def _ramps(values: Array, knots: Array) -> Array:
    """A line for each ramp."""
    ramps: Array = values - knots[:-1, None]
    ramps /= np.diff(knots)[:, None]
    return np.clip(ramps, 0, 1, out=ramps)
