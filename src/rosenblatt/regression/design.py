"""A regression as its author means it: the coded columns, the family, and each row's outcome."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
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
"""The numbers, other than 0, in the signed rows of a multinomial model."""
TABLE_SECONDS = 60
"""With no time limit, what the table of coefficients may take once the rows are known."""


Family = Literal["binomial", "multinomial", "ordinal", "poisson"]
FAMILIES = get_args(Family)
Estimate = Literal["finite", "+inf", "-inf", "either", "aliased", "undecided"]

INTERCEPT = "Intercept"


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
    successes alone and 2 for both, and a Poisson row 1 for a count above 0."""
    classes: Sequence[Label]
    spellings: Sequence[str]
    """Each outcome in words."""
    origin: Origin
    response: str | None = None
    weighted: bool = False
    absent: Mapping[str, int] = field(default_factory=dict)
    """How many of the design's rows take no part, by a phrase for the reason."""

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
    omitted = _own_intercept(matrix)
    intercept = intercept or bool(omitted)
    present = np.zeros(matrix.shape[0])
    present[rows] = 1
    with np.errstate(all="ignore"):
        counts = present @ matrix.values if categories else present
    for k, columns in enumerate(categories):
        omitted |= {j for j in columns if not counts[j]}
        if intercept or k:  # With no intercept, the first category stands in for it.
            omitted.add(next(j for j in columns if counts[j]))
    return Design(matrix, intercept, frozenset(omitted), frozenset().union(*categories))


def _levels_in_order(sample: Sample) -> tuple[Matrix, list[list[int]]]:
    """Which of some dependent columns is aliased depends on their order."""
    matrix, order = sample.whole().matrix, list(range(sample.width))
    for columns in sample.origin.categories:
        order[min(columns) : max(columns) + 1] = columns
    matrix = matrix if order == sorted(order) else matrix.reordered(order)
    return matrix, list(map(sorted, sample.origin.categories))


def _own_intercept(matrix: Matrix) -> set[int]:
    """The column of ones that formulaic and patsy put in a design matrix."""
    named = [j for j, name in enumerate(matrix.names or ()) if name == INTERCEPT]
    ones = (j for j in named if np.all(dense(matrix.values[:, [j]]) == 1))
    return {
        j
        for j in ones
        if matrix.holds_exactly(j) or all(x[j] == 1 for x in matrix.all_exact_rows())
    }
