"""A regression as its author means it: the coded columns, the family, and each row's outcome."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from rosenblatt.core.arrays import Array
from rosenblatt.core.labels import Label
from rosenblatt.core.matrix import Matrix
from rosenblatt.core.sample import Origin

Family = Literal["binomial", "multinomial", "ordinal", "poisson"]
FAMILIES = get_args(Family)
Estimate = Literal["finite", "+inf", "-inf", "either", "aliased", "undecided"]

INTERCEPT = "Intercept"


@dataclass(frozen=True)
class Design:
    matrix: Matrix
    """Every row that has a number, present or not. The intercept has no column."""
    intercept: bool
    omitted: frozenset[int] = frozenset()
    """Columns with no coefficient, such as baselines. They may still be named as deciding rows."""
    levels: frozenset[int] = frozenset()
    """Columns that mark a level of a category."""
    formula: str | None = None

    @property
    def columns(self) -> list[int]:
        """Those that have a coefficient."""
        return [j for j in range(self.matrix.shape[1]) if j not in self.omitted]


@dataclass(frozen=True)
class Regression:
    design: Design
    family: Family
    rows: Array
    """The rows that take part."""
    outcome: Array
    """For each of them the place of its class. A binomial row has 0 for failures alone, 1 for
    successes alone and 2 for both, and a Poisson row 1 for a count above 0."""
    classes: Sequence[Label]
    spellings: Sequence[str]
    """Each outcome in words."""
    origin: Origin
    response: str | None = None
    weighted: bool = False

    def matrix(self) -> Matrix:
        """Of the rows that take part."""
        whole = self.design.matrix
        return whole if len(self.rows) == whole.shape[0] else whole.take(self.rows)
