"""What the caller says of a model, and what is read for it."""

from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np

from rosenblatt.core.arguments import require_choice
from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import Label
from rosenblatt.core.sample import Sample
from rosenblatt.io.options import Names
from rosenblatt.regression.design import FAMILIES, Family

if TYPE_CHECKING:
    from rosenblatt.regression.formula_terms import Variables
    from rosenblatt.regression.formulas import Formula


@dataclass(frozen=True)
class Options:
    intercept: bool = True
    positive: Label = None
    formula: str | None = None
    family: Family | None = None
    weights: object = None
    order: Names | None = None

    def __post_init__(self) -> None:
        if self.family is not None:
            require_choice("family", self.family, FAMILIES)
        if self.positive is not None and self.family not in (None, "binomial"):
            raise DataError(f"positive= (--positive) makes a binomial model, not {self.family}")
        if self.order is not None and self.positive is not None:
            raise DataError("give order= (--order) or positive= (--positive), not both")

    @property
    def weights_column(self) -> str | None:
        return str(self.weights) if isinstance(self.weights, str | Integral) else None


@dataclass(frozen=True)
class Observations:
    """The sample, and what was read beside it for each row of the source."""

    sample: Sample
    counts: Array | None = None
    """In place of classes: a column of counts, or the successes and failures."""
    present: Array | None = None
    formula: "tuple[Formula, Variables] | None" = None
    response: str | None = None
    computed: bool = False
    """Whether the labels are the formula's work."""

    @property
    def has_label(self) -> bool:
        """Whether the sample's classes are the source's own, so that a verdict can be verified."""
        return self.counts is None and not self.computed


def presence(counts: Array) -> Array:
    """Labels that say only whether the response is missing."""
    return np.asarray(0 * counts.sum(axis=1))
