"""The two directions along which many features are drawn. Sparse rows stay sparse."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from rosenblatt.core.arrays import Array, Values, blocks, is_sparse
from rosenblatt.core.language import say
from rosenblatt.core.matrix import Matrix
from rosenblatt.core.numbers import Number, nearest_float
from rosenblatt.report.geometry.sampling import MAX_ROWS, sample
from rosenblatt.report.wording import decimal, number
from rosenblatt.separability.hyperplane import Hyperplane

LEAST, MOST = 1e-250, 1e250


@dataclass(frozen=True)
class Ruler:
    """Draws x at (x - origin) / unit."""

    origin: Fraction = Fraction(0)
    unit: Fraction = Fraction(1)

    @classmethod
    def between(cls, low: Fraction, high: Fraction) -> "Ruler":
        """The origin moves, and the unit changes, only where the ticks would be hard to read."""
        size = high - low or abs(high) or Fraction(1)
        power = Fraction(10) ** decimal(size, 3).adjusted()
        origin = low // (10 * power) * 10 * power if abs(low) > 10_000 * size else Fraction(0)
        return cls(origin, Fraction(1) if Fraction(1, 1000) <= power <= 10_000 else power)

    def read(self, x: Number) -> float:
        return bounded((Fraction(x) - self.origin) / self.unit)

    def read_floats(self, values: Array) -> Array:
        return (values - float(self.origin)) / float(self.unit)

    def caption(self, name: str) -> str:
        if self.origin:
            name += f" {'−' if self.origin > 0 else '+'} {_in_full(abs(self.origin))}"
        return (
            name
            if self.unit == 1
            else say("{name}, in units of {unit:.0e}", name=name, unit=decimal(self.unit, 1))
        )


def _in_full(x: Fraction) -> str:
    return number(x) if x.denominator == 1 and x < 10**20 else f"{decimal(x, 30):g}"


def bounded(x: Fraction) -> float:
    """The nearest float that is safe to draw with. It has the sign of x."""
    size = min(max(abs(nearest_float(x)), LEAST), MOST)
    return size * ((x > 0) - (x < 0))


def floats_suffice(low: Array, high: Array) -> bool:
    """Whether floats resolve the widest of the columns with these ends."""
    size = float(np.max([abs(low), abs(high)]))
    return 1e-100 < size < 1e100 and bool(np.max(high - low) > 1e-8 * size)


def column_ends(values: Values) -> tuple[Array, Array]:
    ends = values.min(axis=0), values.max(axis=0)
    low, high = (np.ravel(e.toarray() if hasattr(e, "toarray") else e) for e in ends)
    return low.astype(float), high.astype(float)


def product(values: Values, directions: Array) -> Array:
    """values @ directions, without a float64 copy of all the rows."""
    return np.concatenate([values[block] @ directions for block in blocks(values)])


def unit_normal(plane: Hyperplane) -> tuple[Array, Fraction]:
    """w / ‖w‖, and ‖w‖ to the precision of a float but not bound by its range."""
    size = abs(plane.weights).max()
    scaled = np.array(plane.weights / size, float)
    length = math.hypot(*scaled)
    return scaled / length, Fraction(size) * Fraction(length)


def distance(plane: Hyperplane, point: Sequence[Number] | Array) -> Fraction:
    terms = (Fraction(w) * Fraction(x) for w, x in zip(plane.weights, point, strict=True) if w)
    return (sum(terms) + Fraction(plane.bias)) / unit_normal(plane)[1]


def distances(matrix: Matrix, plane: Hyperplane) -> tuple[Array, Ruler]:
    """Each row's signed distance from the hyperplane, on a ruler. Every sign is the true one."""
    normal, length = unit_normal(plane)
    values, offset = matrix.values, nearest_float(Fraction(plane.bias) / length)
    with np.errstate(all="ignore"):
        found = product(values, normal) + offset
        # The floor under the weights allows for those that are too small for a float.
        sizes = [abs(values[b].astype(float)) @ (abs(normal) + LEAST) for b in blocks(values)]
        sure = abs(found) > 1e-10 * (np.concatenate(sizes) + abs(offset)) + 1e-100
        sure &= abs(found) < 1e100
    exact = [
        (
            sum(Fraction(plane.weights[j]) * Fraction(x) for j, x in row.items())
            + Fraction(plane.bias)
        )
        / length
        for row in matrix.exact_rows(np.flatnonzero(~sure))
    ]
    largest = max([Fraction(abs(found[sure]).max(initial=0)), *map(abs, exact)])
    ruler = Ruler.between(Fraction(0), largest)
    found[sure] *= bounded(1 / ruler.unit)
    found[~sure] = [ruler.read(x) for x in exact]
    return found, ruler


def between_classes(values: Values, signs: Array) -> Array:
    """The difference of the class means, with each column weighed by its variance."""
    sides = [sample(np.flatnonzero(signs == sign), MAX_ROWS // 2) for sign in (1, -1)]
    if not all(map(len, sides)):
        return main_direction(values, np.zeros(values.shape[1]))
    rows = _centred(values[np.concatenate(sides)])
    shares = np.repeat([1 / len(sides[0]), -1 / len(sides[1])], [len(side) for side in sides])
    squares = rows.multiply(rows) if is_sparse(rows) else rows**2
    variance = squares.T @ np.ones(len(shares))
    direction = rows.T @ shares / np.where(variance > 1e-100, variance, np.inf)
    return _unit(direction) if direction.any() else main_direction(values, direction)


def main_direction(values: Values, besides: Array) -> Array:
    """The direction of most variance at right angles to a unit vector, by power iteration."""
    rows = _centred(values[sample(np.arange(values.shape[0]), MAX_ROWS)])
    direction = np.random.default_rng(0).standard_normal(len(besides))
    for _ in range(30):
        direction = _unit(direction - (direction @ besides) * besides)
        along = rows @ direction
        pulled = _unit(rows.T @ (along - along.mean()))
        if np.linalg.norm(pulled - (pulled @ besides) * besides) < 1e-12:  # Nothing else varies.
            break
        direction = pulled
    direction = _unit(direction - (direction @ besides) * besides)
    return np.asarray(direction * np.sign(direction[abs(direction).argmax()]))


def _centred(rows: Values) -> Values:
    rows = rows.astype(float)
    return rows if is_sparse(rows) else rows - rows.mean(axis=0)


def _unit(direction: Array) -> Array:
    return direction / (math.hypot(*direction) or 1)
