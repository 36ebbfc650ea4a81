"""The design that a formula describes.

formulaic works in floats. A term that only multiplies columns, levels and plain arithmetic is made
again from the exact numbers, so that it is the same with a formula as without.
"""

import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from rosenblatt.core.arrays import Array, dense, first_true
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.errors import DataError
from rosenblatt.core.matrix import Matrix, Row
from rosenblatt.core.messages import quoted
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.exact import ExactColumns, TrueNumbers, in_one, is_unrounded
from rosenblatt.features.parsing import exact_columns
from rosenblatt.features.schema import Column, Schema
from rosenblatt.features.terms.base import ExactTerm, ExactValues, Scattered
from rosenblatt.io.batches import Batch, require_few_columns
from rosenblatt.io.cells import Cells
from rosenblatt.io.numbers import exact_numbers
from rosenblatt.io.spelling import USUAL
from rosenblatt.regression.arithmetic import worked_out
from rosenblatt.regression.design import Design, Factor
from rosenblatt.regression.digits import DIGITS, trusted_digits
from rosenblatt.regression.expansion import is_lookup
from rosenblatt.regression.formulas import Formula
from rosenblatt.regression.levels import categorical
from rosenblatt.regression.sums import Ratios, as_ratios, nearest_floats

FEW_FEATURES = 32
"""A design with fewer is dense."""
STEP = 2**17
"""So many exact products are made between looks at the clock."""


@dataclass(frozen=True)
class Variables(ExactColumns):
    """The columns that a formula names, and the same as formulaic takes them."""

    frame: pd.DataFrame
    cells: dict[str, Cells]
    """The numeric ones as they were typed."""
    gaps: Array
    """Which rows lack one of them."""
    coded: Sequence[str] = ()
    """Numbers that stand for levels. If they are whole, their names should not end in ".0"."""

    @classmethod
    def read(
        cls, batch: Batch, columns: Sequence[Column], levels: Sequence[str] = ()
    ) -> "Variables":
        series, cells, gaps = {}, {}, np.zeros(len(batch), bool)
        for column in columns:
            name, stored = column.name, column.cells(batch)
            if pa.types.is_boolean(stored.type):
                series[name] = stored.fill_null(False).to_numpy(zero_copy_only=False)
                gaps |= stored.is_null().to_numpy(zero_copy_only=False)
            elif column.kind == "numeric":
                series[name], plain = next(exact_columns(batch, [column]))
                cells[name] = in_one(plain)
                gaps |= np.isnan(series[name])
            else:
                series[name] = categorical(column, batch)
                gaps |= series[name].isna()
        coded = [x for x in levels if x in cells and not pa.types.is_floating(cells[x].type)]
        schema = Schema(tuple(columns), None, len(batch.columns), True, None, USUAL)
        return cls(batch, schema, pd.DataFrame(series, range(len(batch))), cells, gaps, coded)

    def numbers(self, names: Sequence[str]) -> Iterator[tuple[Array, Cells]]:
        return ((self.frame[name].to_numpy(), self.cells[name]) for name in names)

    def ratios(self, name: str, rows: Array) -> Ratios:
        if name not in self._ratios:
            self._ratios[name] = as_ratios(exact_numbers(self.cells[name]))
        numerators, denominators = self._ratios[name]
        return numerators[rows], denominators[rows]

    @cached_property
    def _ratios(self) -> dict[str, Ratios]:
        return {}

    def with_columns(self, more: dict[str, Cells]) -> "Variables":
        if not more:
            return self
        floats = {name: nearest_floats(*as_ratios(exact_numbers(x))) for name, x in more.items()}
        return replace(self, frame=self.frame.assign(**floats), cells=self.cells | more)

    def take(self, rows: Array) -> "Variables":
        """The rows ascend."""
        frame = self.frame.iloc[rows].reset_index(drop=True)
        for name in frame.select_dtypes("category"):
            frame[name] = frame[name].cat.remove_unused_categories()
        cells = {name: x.take(pa.array(rows)) for name, x in self.cells.items()}
        for name in self.coded:
            if ((frame[name] % 1 == 0) & (frame[name].abs() < 2**63)).all():
                frame[name] = list(map(int, exact_numbers(cells[name])))
        batch = self.batch if len(rows) == len(self.batch) else self.batch.take(rows)
        return Variables(batch, self.schema, frame, cells, self.gaps[rows])


@dataclass(frozen=True, eq=False)
class FormulaTerm(ExactTerm):
    """One term of a formula, on the rows that it was evaluated for.

    Its features are the pattern times each of its `columns`, of which it may have none.
    """

    features: Sequence[str]
    pattern: "sparse.csr_array"
    deadline: Deadline

    sparse = True

    @property
    def names(self) -> Sequence[str]:
        return self.features

    def exact(self, table: ExactColumns) -> ExactValues:
        """Each float must be the one nearest its exact number, as a product of floats is not."""
        factors = list(table.numbers(self.columns))
        true = _Products(self.pattern, [cells for _, cells in factors])
        cells = self.pattern.tocoo()
        values, rounded = cells.data.copy(), np.full(cells.nnz, bool(self.columns))
        if len(self.columns) == 1:
            rounded = abs(values) != 1
            values *= factors[0][0][cells.row]
        assert isinstance(table, Variables)
        for some in np.array_split(np.flatnonzero(rounded), cells.nnz // STEP + 1):
            self.deadline.check()
            ratios = (table.ratios(name, cells.row[some]) for name in self.columns)
            values[some] = _nearest_products(cells.data[some], ratios)
        return ExactValues(Scattered(cells.row, cells.col, values), true, bool(self.columns))


def _nearest_products(values: Array, factors: Iterable[Ratios]) -> Array:
    distinct, places = np.unique(values, return_inverse=True)
    above, below = (half[places] for half in as_ratios(distinct.tolist()))
    for numerators, denominators in factors:
        above, below = above * numerators, below * denominators
    return nearest_floats(above, below)


def formula_design(
    formula: Formula,
    data: Variables,
    rows: Array,
    intercept: bool,
    place: Callable[[int], str],
    deadline: Deadline,
) -> Design:
    """Levels, centres and knots are learned from the rows that take part.

    It raises TimeoutError if the time ends first.
    """
    values, spec = formula.learned(data.take(rows).frame, intercept, deadline)
    if len(rows) < len(data.frame):
        values = formula.coded(spec, data.frame)
    spans = {term: span for term, span in spec.term_indices.items() if str(term) != "1"}
    columns = [j for span in spans.values() for j in span]
    has_intercept = len(spans) < len(spec.term_indices)
    if not columns and formula.groups:
        return Design(Matrix(np.zeros((len(data.frame), 0)), ()), False, formula=formula.text)
    if not columns:
        raise DataError(f"the formula {quoted(formula.text)} gives no column but the intercept")
    require_few_columns(len(columns), "the formula")
    terms, levels, single, start = [], set[int](), set[int](), 0
    coarse = {x for x in data.cells if trusted_digits(data.frame[[x]].to_numpy(float)) < DIGITS}
    for term, span in spans.items():
        deadline.check()
        arithmetic = _exact_arithmetic(formula, term, data, deadline)
        data = data.with_columns(arithmetic)
        factors, pattern = _exact_factors(formula, term, data, arithmetic), values[:, span]
        if factors and len(span):
            ones = data.frame.assign(**dict.fromkeys(factors, 1))
            pattern = formula.coded(spec.subset([term]), ones, without_arithmetic=bool(arithmetic))
        elif all(spec.factor_contrasts.get(x) for x in term.factors) and set(pattern.data) <= {
            0,
            1,
        }:
            levels.update(range(start, start + len(span)))
        if names := [spec.column_names[j] for j in span]:
            terms.append(
                FormulaTerm(factors, names, _finite(pattern, rows, names, place), deadline)
            )
        if coarse.intersection(formula.variables([term])):
            single.update(range(start, start + len(span)))
        start += len(span)
    matrix = Encoder(terms).exact(data).matrix
    if len(columns) < FEW_FEATURES:
        matrix = replace(matrix, values=dense(matrix.values))
    crossings = [*filter(None, dict.fromkeys(formula.factors(term, data.frame) for term in spans))]
    return Design(
        matrix,
        has_intercept,
        levels=frozenset(levels),
        formula=formula.text,
        factors={name: _factor(data.frame[name]) for names in crossings for name in names},
        crossings=sorted(crossings, key=len),
        single=frozenset(single),
    )


def _factor(column: pd.Series) -> Factor:
    codes, levels = pd.factorize(column, sort=True)
    return Factor(codes, list(map(str, levels)))


def _exact_arithmetic(
    formula: Formula, term: Any, data: Variables, deadline: Deadline
) -> dict[str, Cells]:
    """Each I() in a term, by its code, if they are all plain arithmetic and some is on decimals."""
    factors = [x for x in term.factors if not is_lookup(x) and re.search(r"\bI\(", x.expr)]
    names = formula.variables_in(factors)
    if any(name not in data.cells or data.cells[name].null_count for name in names):
        return {}
    if all(is_unrounded(data.cells[name]) for name in names):
        return {}
    found = {}
    for factor in factors:
        columns = {name: data.cells[name] for name in formula.variables_in([factor])}
        if not columns or (cells := worked_out(factor.expr, columns, deadline)) is None:
            return {}
        found[factor.expr] = cells
    return found


def _exact_factors(
    formula: Formula, term: Any, data: Variables, arithmetic: Collection[str]
) -> tuple[str, ...]:
    """The columns of numbers that the term multiplies as they stand, if floats would round them."""
    plain = tuple(x.expr for x in term.factors if is_lookup(x) and x.expr in data.cells)
    computed = [x for x in term.factors if not is_lookup(x) and x.expr not in arithmetic]
    if not set(plain).isdisjoint(formula.variables_in(computed)):
        return ()
    if not arithmetic and len(plain) == 1 and is_unrounded(data.cells[plain[0]]):
        return ()
    return (*plain, *arithmetic)


def _finite(
    pattern: "sparse.csc_array", rows: Array, names: Sequence[str], place: Callable[[int], str]
) -> "sparse.csr_array":
    """A number that is not finite is an error, or becomes 0 in a row that takes no part."""
    values = sparse.csr_array(pattern)
    cells, bad = values.tocoo(), ~np.isfinite(values.data)
    if (k := first_true(bad & np.isin(cells.row, rows))) is not None:
        term = quoted(names[cells.col[k]])
        raise DataError(
            f"{place(int(cells.row[k]))}: {term} is {cells.data[k]}, not a finite number"
        )
    values.data[bad] = 0
    values.eliminate_zeros()
    return values


@dataclass(frozen=True)
class _Products(TrueNumbers):
    pattern: "sparse.csr_array"
    factors: Sequence[Cells]

    def fill(self, found: list[Row], rows: Array, start: int) -> None:
        taken = pa.array(np.asarray(rows, np.int64))
        numbers = [exact_numbers(cells.take(taken)) for cells in self.factors]
        cells = self.pattern[rows].tocoo()
        for i, j, x in zip(
            cells.row.tolist(), cells.col.tolist(), cells.data.tolist(), strict=True
        ):
            if len(numbers) == 1 and x == 1:
                x = numbers[0][i]
            elif numbers:
                x = math.prod((Fraction(column[i]) for column in numbers), start=Fraction(x))
            found[i][start + j] = x

    def is_float(self, feature: int) -> bool:
        return not self.factors
