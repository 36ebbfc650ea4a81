"""What lies behind a verdict: the margin, the mistake bound, and the rows in the way."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from rosenblatt.core.arrays import Array
from rosenblatt.core.files import Json
from rosenblatt.core.language import say, speaking
from rosenblatt.core.messages import counted, through_origin
from rosenblatt.core.numbers import Number, json_number, most_updates, number
from rosenblatt.core.places import Places
from rosenblatt.core.sample import Status
from rosenblatt.core.warnings import Warned
from rosenblatt.separability.hyperplane import Hyperplane


def time_ran_out(before: str) -> str:
    return say(
        "Time ran out before {what}; raise the time limit (--time-limit) to go on.", what=before
    )


@dataclass(frozen=True, eq=False)
class Margin(Warned):
    """What `max_margin` returns."""

    lower: float
    upper: float
    """Proven bounds on the largest distance that a hyperplane can keep from every row."""
    hyperplane: Hyperplane
    """The widest hyperplane, with ‖w‖ = 1. Its numbers are floats unless those are too coarse."""
    closest_points: tuple[Array, Array]
    """The nearest points of the positive hull and the negative hull."""
    intercept: bool = field(repr=False)

    def to_dict(self) -> Json:
        """Plain data, for JSON."""
        bounds: Json = {"lower": json_number(self.lower), "upper": json_number(self.upper)}
        return bounds | {"warnings": self.warnings}

    @speaking(None)
    def __str__(self) -> str:
        return say(
            "The widest margin{origin} is {margin} (proved to lie between {lower!r} and "
            "{upper!r}).",
            origin=through_origin(self.intercept),
            margin=number(self.lower),
            lower=self.lower,
            upper=self.upper,
        )


@dataclass(frozen=True)
class Stepping:
    """The settings of a run that its bound depends on."""

    rate: Number = 1
    start: Sequence[Number] = ()
    margin: Number = 0
    rows_at_once: int = 1
    """The most that one update adds."""


@dataclass(frozen=True)
class MistakeBound(Warned):
    """What `mistake_bound` returns."""

    radius: float
    """R, the largest norm of (x, 1), rounded up."""
    gamma: float
    """γ, the best margin of a unit vector (w, b) on the rows (x, 1), rounded down."""
    bound: float
    """No run makes more updates, in any order of the rows."""
    from_zero: bool = field(default=True, repr=False)
    intercept: bool = field(default=True, repr=False)
    weights: Array | None = field(default=None, repr=False, compare=False)
    """The w of the unit vector that has the margin γ."""
    bias: float | None = field(default=None, repr=False, compare=False)
    """The optimal ŵ = (weights, bias): the unit vector that has the margin γ, in floats."""

    @property
    def hyperplane(self) -> Hyperplane:
        """That of ŵ."""
        return Hyperplane(self.weights, self.bias)

    def to_dict(self) -> Json:
        """Plain data, for JSON."""
        found: Json = {x: json_number(getattr(self, x)) for x in ("radius", "gamma", "bound")}
        if self.weights is not None:
            found |= {"weights": self.weights.tolist(), "bias": self.bias}
        return found | {"warnings": self.warnings}

    @speaking(None)
    def __str__(self) -> str:
        return say(
            "From {start}, a perceptron{origin} makes at most {bound} ({name} bound, with "
            "R = {radius} and γ = {gamma}).",
            start=say("zero") if self.from_zero else say("this start"),
            name=say("Novikoff's") if self.from_zero else say("the general"),
            origin=through_origin(self.intercept),
            bound=most_updates(self.bound),
            radius=number(self.radius),
            gamma=number(self.gamma),
        )


@dataclass(frozen=True)
class Blocking(Warned):
    """What `blocking_rows` returns."""

    rows: list[int]
    """Without these rows the rest are separable."""
    lower_bound: int
    """No fewer rows will do."""
    places: Places = field(repr=False, compare=False)
    intercept: bool = field(repr=False)

    @property
    def fewest(self) -> bool:
        """Whether it is proved that no smaller set will do."""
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
        """Plain data, for JSON."""
        names = "rows", "lines", "lower_bound", "fewest", "timed_out", "warnings"
        return {name: getattr(self, name) for name in names}

    @speaking(None)
    def __str__(self) -> str:
        origin = through_origin(self.intercept)
        if not self.rows:
            return say("No row is in the way of a hyperplane{origin}.", origin=origin)
        least = ""
        if self.lower_bound:
            least = say("At least {n:,} must go (proved). ", n=self.lower_bound)
        least += time_ran_out(say("the fewest were found, so fewer may do"))
        return say(
            "Removing {rows} leaves the rest separable{origin}: {places}. {fewest}",
            rows=counted(len(self.rows), "row"),
            origin=origin,
            places=self.places.listed(),
            fewest=say("That is the fewest.") if self.fewest else least,
        )


@dataclass(frozen=True)
class QuickVerdict:
    """Whether more passes could help, as far as that was quick to decide."""

    status: Status
    bound: MistakeBound | None = None
    rows: Sequence[int] = ()
    multipliers: Sequence[Fraction] = ()
    rivals: Sequence[int] = ()
    """The proof that there is no solution. Only the joint rule's has rival classes."""


def advice(status: Status, intercept: bool = True, rows: str = "", joint: bool = False) -> str:
    words = {"origin": through_origin(intercept), "rows": rows or say("these rows")}
    if status == "separable":
        return say(
            "A hyperplane{origin} does separate {rows} (proved), so more passes could help.",
            **words,
        )
    if status == "inseparable":
        return say(
            "No hyperplane{origin} separates {rows} (proved), so no number of passes gets all "
            "right.",
            **words,
        )
    command = "rosenblatt check"
    if not intercept:
        command += " --no-intercept"
    if joint:
        command += " --multiclass joint"
    return say(
        "To learn whether more passes could get every row right, run `{command}`.", command=command
    )
