"""A regression as its author means it: the coded columns, the family, and each row's outcome."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, get_args

import numpy as np

from rosenblatt.core.arrays import Array, dense
from rosenblatt.core.labels import Label
from rosenblatt.core.matrix import Matrix
from rosenblatt.core.sample import Origin, Sample
from rosenblatt.regression.digits import SINGLE_DIGITS, trusted_digits

MAX_FREE = 2000
"""Of the coefficients that the tied rows leave free, so many can be examined."""
MAX_CELLS = 2**26
"""The numbers in the signed rows that are made for classes, fixed effects or risk sets."""
TABLE_SECONDS = 60
"""With no time limit, what the table of coefficients may take once the rows are known."""


Family = Literal["binomial", "multinomial", "ordinal", "poisson", "cox"]
FAMILIES = get_args(Family)
Estimate = Literal["finite", "+inf", "-inf", "either", "aliased", "undecided"]

INTERCEPT = "Intercept"
CONSTANTS = INTERCEPT, "intercept", "(Intercept)", "const", "_cons"


@dataclass(frozen=True)
class Factor:
    codes: Array
    levels: Sequence[str]

    def __getitem__(self, row: int) -> str:
        return self.levels[int(self.codes[row])]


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
    factors: Mapping[str, Factor] = field(default_factory=dict)
    """A formula's categories, which its columns need not show: a baseline has none."""
    crossings: Sequence[Sequence[str]] = ()
    """The factors of each term, the fewest first."""
    constant: str | int = INTERCEPT
    """The intercept's name."""
    single: frozenset[int] = frozenset()
    """The columns that a formula made from numbers in single precision."""

    @cached_property
    def digits(self) -> Array:
        """How many of each column's are trusted."""
        digits = trusted_digits(self.matrix.values)
        digits[list(self.single)] = SINGLE_DIGITS
        return digits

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
    successes alone and 2 for both, a Poisson row 1 for a count above 0, and a Cox row 1 for an
    event."""
    classes: Sequence[Label]
    spellings: Sequence[str]
    """Each outcome in words."""
    origin: Origin
    response: str | None = None
    weighted: bool = False
    absent: Mapping[str, int] = field(default_factory=dict)
    """How many of the design's rows take no part, by a phrase for the reason."""
    groups: Mapping[str, Array] = field(default_factory=dict)
    """By the name of each fixed effect or stratum, the group of each row that takes part."""
    periods: Array | None = None
    """In Cox's model, each of those is at risk after one time, and up to another."""
    link: str = "logit"
    """That of a binomial model, for its name. Every distribution function has the same answer."""
    thresholds: Sequence[str] = ()
    """Their names in an ordinal model, if a fit has given them any."""

    @property
    def is_stratified(self) -> bool:
        """Whether it is a conditional logit, or a Cox model with strata."""
        return len(self.groups) == 1 and self.family != "poisson"

    @property
    def absorbs_intercept(self) -> bool:
        """Whether fixed effects or a baseline hazard stand in for one."""
        return bool(self.groups) or self.family == "cox"

    @property
    def lacks_intercept(self) -> bool:
        return not (self.design.intercept or self.absorbs_intercept)

    def numbered_groups(self) -> Array:
        """A column for each factor, or else one of zeros. No number is skipped."""
        found = [np.unique(codes, return_inverse=True)[1] for codes in self.groups.values()]
        return np.column_stack(found or [np.zeros(len(self.rows), int)])

    @property
    def n_source_rows(self) -> int:
        return self.design.matrix.shape[0] + self.origin.n_left_out

    def outcomes_of(self, rows: Array) -> Array:
        return self.outcome[np.searchsorted(self.rows, rows)]

    def matrix(self) -> Matrix:
        """Of the rows that take part."""
        whole = self.design.matrix
        return whole if len(self.rows) == whole.shape[0] else whole.take(self.rows)

    def cells_at_fault(self, rows: Array) -> list[str]:
        """The levels of a formula, and combinations of them, that lack an outcome and hold only
        these decided rows. One is not named if those before it account for its rows."""
        factors, decided = self.design.factors, np.isin(self.rows, rows)
        found, unexplained, count = list[str](), decided.copy(), max(2, len(self.classes))
        for names in self.design.crossings:
            cell = np.zeros(len(self.rows), np.int64)
            for name in names:
                keys = cell * len(factors[name].levels) + factors[name].codes[self.rows]
                _, firsts, cell = np.unique(keys, return_index=True, return_inverse=True)
            outcomes = np.bincount(np.unique(np.column_stack([cell, self.outcome]), axis=0)[:, 0])
            whole, new = np.bincount(cell, ~decided) == 0, np.bincount(cell, unexplained) > 0
            faulty = whole & new & (outcomes < count)
            unexplained &= ~faulty[cell]
            for row in self.rows[firsts[faulty]]:
                found.append(" & ".join(f"{name}={factors[name][row]}" for name in names))
        return found


def plain_design(sample: Sample, rows: Array, intercept: bool) -> Design:
    """A level that none of these rows has is left out too."""
    matrix, categories = _levels_in_order(sample)
    design = with_own_intercept(Design(matrix, intercept), _constants(matrix))
    omitted = set(design.omitted)
    present = np.zeros(matrix.shape[0])
    present[rows] = 1
    with np.errstate(all="ignore"):
        counts = present @ matrix.values if categories else present
    for k, columns in enumerate(categories):
        omitted |= {j for j in columns if not counts[j]}
        if design.intercept or k:  # With no intercept, the first category stands in for it.
            omitted.add(next(j for j in columns if counts[j]))
    return replace(design, omitted=frozenset(omitted), levels=frozenset().union(*categories))


def _levels_in_order(sample: Sample) -> tuple[Matrix, list[list[int]]]:
    """Which of some dependent columns is aliased depends on their order."""
    matrix, order = sample.whole().matrix, list(range(sample.width))
    for columns in sample.origin.categories:
        order[min(columns) : max(columns) + 1] = columns
    matrix = matrix if order == sorted(order) else matrix.reordered(order)
    return matrix, list(map(sorted, sample.origin.categories))


def _constants(matrix: Matrix) -> list[int]:
    """Where formulaic, patsy, statsmodels, R and Stata put an intercept, by its name or place."""
    if matrix.names:
        return [j for j, name in enumerate(matrix.names) if name in CONSTANTS]
    return [0, matrix.shape[1] - 1] if matrix.values.dtype.kind == "f" else []


def with_own_intercept(design: Design, among: Iterable[int]) -> Design:
    """The first of these columns that is all ones is the intercept, under its own name."""
    matrix = design.matrix
    for j in among:
        if np.all(dense(matrix.values[:, [j]]) == 1) and (
            matrix.holds_exactly(j) or all(x[j] == 1 for x in matrix.all_exact_rows())
        ):
            return replace(design, intercept=True, omitted=frozenset([j]), constant=matrix.name(j))
    return design
