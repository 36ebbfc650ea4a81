"""What lies behind a verdict: the margin, the mistake bound, and the rows in the way."""

from dataclasses import dataclass, field

from rosenblatt.core.arrays import Array
from rosenblatt.core.files import Json
from rosenblatt.core.messages import counted, through_origin
from rosenblatt.core.numerals import json_number, number, update_count
from rosenblatt.core.places import Places
from rosenblatt.core.sample import Status
from rosenblatt.results.hyperplane import Hyperplane


def time_ran_out(before: str) -> str:
    return f"Time ran out before {before}; raise the time limit (--time-limit) to go on."


@dataclass(frozen=True, eq=False)
class Margin:
    lower: float
    upper: float
    """Proven bounds on the largest distance that a hyperplane can keep from every row."""
    hyperplane: Hyperplane
    """The widest hyperplane, with ‖w‖ = 1. Its numbers are floats unless those are too coarse."""
    closest_points: tuple[Array, Array]
    """The nearest points of the positive hull and the negative hull."""
    intercept: bool = field(repr=False)

    def to_dict(self) -> Json:
        return {"lower": json_number(self.lower), "upper": json_number(self.upper)}

    def __str__(self) -> str:
        return (
            f"The widest margin{through_origin(self.intercept)} is {number(self.lower)} "
            f"(proved to lie between {self.lower!r} and {self.upper!r})."
        )


@dataclass(frozen=True)
class MistakeBound:
    radius: float
    """R, the largest norm of (x, 1), rounded up."""
    gamma: float
    """γ, the best margin of a unit vector (w, b) on the rows (x, 1), rounded down."""
    bound: float
    """No run makes more updates, in any order of the rows."""
    from_zero: bool = field(default=True, repr=False)
    intercept: bool = field(default=True, repr=False)

    def to_dict(self) -> Json:
        return {name: json_number(getattr(self, name)) for name in ("radius", "gamma", "bound")}

    def __str__(self) -> str:
        start, name = ("zero", "Novikoff's") if self.from_zero else ("this start", "the general")
        return (
            f"From {start}, a perceptron{through_origin(self.intercept)} makes at most "
            f"{update_count(self.bound)} updates ({name} "
            f"bound, with R = {number(self.radius)} and γ = {number(self.gamma)})."
        )


@dataclass(frozen=True)
class Blocking:
    rows: list[int]
    """Without these rows the rest are separable."""
    lower_bound: int
    """No fewer rows will do."""
    places: Places = field(repr=False, compare=False)
    intercept: bool = field(repr=False)

    @property
    def fewest(self) -> bool:
        return len(self.rows) == self.lower_bound

    @property
    def timed_out(self) -> bool:
        """Nothing else ends the search before its bounds meet."""
        return not self.fewest

    @property
    def lines(self) -> list[int]:
        """Where the rows are in the source."""
        return list(self.places.numbers.tolist())

    def to_dict(self) -> Json:
        names = "rows", "lines", "lower_bound", "fewest", "timed_out"
        return {name: getattr(self, name) for name in names}

    def __str__(self) -> str:
        if not self.rows:
            return f"No row is in the way of a hyperplane{through_origin(self.intercept)}."
        least = f"At least {self.lower_bound:,} must go (proved). " * bool(self.lower_bound)
        least += time_ran_out("the fewest were found, so fewer may do")
        return (
            f"Removing {counted(len(self.rows), 'row')} leaves the rest separable"
            f"{through_origin(self.intercept)}: {self.places.listed()}. "
            f"{'That is the fewest.' if self.fewest else least}"
        )


@dataclass(frozen=True)
class QuickVerdict:
    """Whether more passes could help, as far as that was quick to decide."""

    status: Status
    bound: MistakeBound | None = None
