"""The units of the rows and of their importance. A rule with a margin works in them.

So rescaling X, or all the weights, changes no prediction. From batch to batch they follow the data.
"""

from dataclasses import dataclass, replace

SHRUNK = 4
"""Rows that are so many times smaller than before, in their squares, need smaller weights."""


@dataclass(frozen=True)
class Importance:
    """The mean importance of some rows."""

    rows: int = 0
    mean: float = 1.0

    def __add__(self, other: "Importance") -> "Importance":
        if not (self.rows and other.rows):
            return self if self.rows else other
        rows = self.rows + other.rows
        return Importance(rows, self.mean + (other.mean - self.mean) * (other.rows / rows))


@dataclass(frozen=True)
class Size:
    rows: int = 0
    """How many it stands for. Rows of zeros alone tell nothing."""
    row: float = 0.0
    """The mean of ‖x‖²."""
    value: float = 1.0
    """The mean square of a value that is not 0."""

    @classmethod
    def of(cls, rows: int, squares: float, nonzero: int, sampled: int) -> "Size":
        return cls(rows, squares / sampled, squares / nonzero) if squares / sampled else cls()

    def then(self, later: "Size") -> "Size":
        """A geometric mean, in which a few rows count for little however far out they are."""
        if not (self.rows and later.rows):
            return self if self.rows else later
        rows = self.rows + later.rows

        def between(old: float, new: float) -> float:
            share = later.rows / rows
            return old if old == new else float(old ** (1 - share) * new**share)

        return Size(rows, between(self.row, later.row), between(self.value, later.value))

    def gain(self, intercept: bool) -> float:
        """What one update adds to a typical row's own score, if the constant is a typical value."""
        return self.row + self.value * intercept


@dataclass(frozen=True)
class Scale:
    importance: Importance = Importance()
    size: Size = Size()
    largest: float = 0.0
    """The largest gain with which the weights were learned."""

    def fitted_to(self, gain: float) -> tuple["Scale", float]:
        """The scale from now on, and a factor for the weights.

        Weights that were learned on much larger rows would take very many updates to correct.
        """
        if 0 < gain < self.largest / SHRUNK:
            return replace(self, largest=gain), gain / self.largest
        return replace(self, largest=max(gain, self.largest)), 1.0
