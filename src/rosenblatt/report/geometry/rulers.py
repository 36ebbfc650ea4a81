"""Floats that keep numbers apart, even those that share their first 17 digits or exceed 1e308."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from rosenblatt.core.arrays import Array, Values
from rosenblatt.core.language import say
from rosenblatt.core.numbers import Number, nearest_float
from rosenblatt.report.wording import decimal, number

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
