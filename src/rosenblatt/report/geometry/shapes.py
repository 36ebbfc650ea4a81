"""Lines, boxes and hulls in the plane of a picture."""

import math
from dataclasses import dataclass

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.language import say

SHAPE = 0.72
"""The height of a picture over its width."""


@dataclass(frozen=True)
class Line:
    """The points p where normal·p + offset = 0. The normal points to the positive side."""

    normal: Array
    offset: float

    def scores(self, points: Array) -> Array:
        return np.asarray(points @ self.normal + self.offset)

    def shifted(self, score: float) -> "Line":
        """The parallel line through the points with this score."""
        return Line(self.normal, self.offset - score)


@dataclass(frozen=True)
class Viewport:
    """The box that a picture shows."""

    low: Array
    high: Array
    to_scale: bool = False
    """Whether a unit is as long across as it is up."""

    @classmethod
    def around(cls, points: Array, to_scale: bool = False) -> "Viewport":
        """A box with a border. It is to scale if that is wished and wastes little room."""
        low, high = points.min(axis=0), points.max(axis=0)
        centre, size = (low + high) / 2, high - low
        size = 1.25 * np.where(size > 0, size, (to_scale and size.max()) or 1.0)
        to_scale = to_scale and bool(size.max() < 3 * size.min())
        if to_scale:
            size = np.maximum(size, [size[1] / SHAPE, size[0] * SHAPE])
        return cls(centre - size / 2, centre + size / 2, to_scale)

    @property
    def size(self) -> Array:
        return np.asarray(self.high - self.low)

    @property
    def centre(self) -> Array:
        return np.asarray((self.low + self.high) / 2)

    def widened(self, share: float = 1) -> "Viewport":
        """With room all round, so that the ends of what is drawn across it stay out of sight."""
        return Viewport(self.low - share * self.size, self.high + share * self.size)

    def reach(self, line: Line) -> float:
        """How far the line is from the centre, where 1 is through a corner."""
        return abs(float(line.scores(self.centre))) / float(abs(line.normal) @ self.size / 2)

    def remark(self, line: Line | None) -> str:
        """Why a line cannot be seen, or nothing if it can."""
        if line is None:
            return say("w = 0, so there is no line.")
        if self.reach(line) < 1:
            return ""
        if line.scores(self.centre) > 0:
            return say("The line is out of view: this is all its positive side.")
        return say("The line is out of view: this is all its negative side.")

    def nearest(self, line: Line) -> Array:
        """Where the line meets a diagonal of the box, or that diagonal made longer."""
        corner = np.sign(line.normal) * self.size / 2
        return np.asarray(self.centre - corner * line.scores(self.centre) / (line.normal @ corner))

    def across(self, line: Line) -> Array:
        """Two points of the line, between which it crosses the whole box."""
        steep = int(self._is_steep(line))
        ends = np.array([self.low, self.high])
        ends[:, 1 - steep] = -(line.offset + line.normal[steep] * ends[:, steep])
        ends[:, 1 - steep] /= line.normal[1 - steep]
        return ends

    def positive_side(self, line: Line) -> Array:
        """The corners of a polygon that covers the positive side of the line within the box."""
        ends, axis = self.across(line), 1 - int(self._is_steep(line))
        furthest = max if line.normal[axis] > 0 else min
        far = ends[::-1].copy()
        far[:, axis] = furthest(*ends[:, axis], self.low[axis], self.high[axis])
        return np.vstack([ends, far])

    def _is_steep(self, line: Line) -> bool:
        across, up = abs(line.normal) * self.size
        return bool(across >= up)


def hull(points: Array) -> Array:
    """The indices of the corners of the convex hull, in order. A flat hull has two."""
    from scipy.spatial import ConvexHull, QhullError

    size = np.ptp(points, axis=0)
    try:
        return np.asarray(ConvexHull((points - points[0]) / np.where(size, size, 1)).vertices)
    except QhullError:
        along = points[:, size.argmax()]
        return np.array([along.argmin(), along.argmax()])


def ticks(low: float, high: float, most: int = 6) -> list[float]:
    """Round numbers between two ends."""
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(power * m for m in (1, 2, 5, 10, 20) if (high - low) / (power * m) <= most)
    return [step * i for i in range(math.ceil(low / step), math.floor(high / step) + 1)]
