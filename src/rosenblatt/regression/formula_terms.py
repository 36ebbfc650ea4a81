"""The design that a formula describes.

formulaic works in floats. A term that only multiplies columns and levels is made again from the
exact numbers, so that it is the same with a formula as without.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.matrix import Matrix, Row
from rosenblatt.core.messages import quoted
from rosenblatt.core.numbers import nearest_float
from rosenblatt.features.exact import in_one, in_order, is_unrounded
from rosenblatt.features.parsing import exact_columns
from rosenblatt.features.schema import NO_LEVEL, Column
from rosenblatt.io.batches import Batch, Table, require_few_columns
from rosenblatt.io.cells import Cells
from rosenblatt.io.numbers import exact_numbers
from rosenblatt.regression.design import Design, Factor
from rosenblatt.regression.formulas import Formula, is_lookup


@dataclass(frozen=True)
class Variables:
    """Some columns of a table as formulaic takes them, and the numeric ones as they were typed."""

    frame: pd.DataFrame
    cells: dict[str, Cells]
    coded: Sequence[str] = ()
    """Numbers that stand for levels. If they are whole, their names should not end in ".0"."""

    @classmethod
    def read(
        cls, table: Table, batch: Batch, columns: Sequence[Column], levels: Sequence[str] = ()
    ) -> "Variables":
        series, cells = {}, {}
        for column in columns:
            name, stored = column.name, column.cells(batch)
            if pa.types.is_boolean(stored.type) and not stored.null_count:
                series[name] = stored.to_numpy(zero_copy_only=False)
            elif column.kind == "numeric":
                series[name], plain = next(exact_columns(batch, [column]))
                cells[name] = in_one(plain)
            else:
                found, codes = column.levels(batch)
                order = in_order(found, table.orders.get(column.position))
                coded = pd.Categorical.from_codes(codes, [x or NO_LEVEL for x in found])
                series[name] = coded.reorder_categories([x or NO_LEVEL for x in order])
        coded = [x for x in levels if x in cells and not pa.types.is_floating(cells[x].type)]
        return cls(pd.DataFrame(series), cells, coded)

    def take(self, rows: Array) -> "Variables":
        frame = self.frame.iloc[rows].reset_index(drop=True)
        for name in frame.select_dtypes("category"):
            frame[name] = frame[name].cat.remove_unused_categories()
        cells = {name: x.take(pa.array(rows)) for name, x in self.cells.items()}
        for name in self.coded:
            if ((frame[name] % 1 == 0) & (frame[name].abs() < 2**63)).all():
                frame[name] = list(map(int, exact_numbers(cells[name])))
        return Variables(frame, cells)


def formula_design(
    formula: Formula, data: Variables, rows: Array, intercept: bool, place: Callable[[int], str]
) -> Design:
    """Levels, centres and knots are learned from the rows that take part."""
    values, spec = formula.learned(data.take(rows).frame, intercept)
    if len(rows) < len(data.frame):
        values = formula.coded(spec, data.frame)
    spans = {term: span for term, span in spec.term_indices.items() if str(term) != "1"}
    columns = [j for span in spans.values() for j in span]
    if not columns:
        raise DataError(f"the formula {quoted(formula.text)} gives no column but the intercept")
    require_few_columns(len(columns), "the formula")
    names = tuple(spec.column_names[j] for j in columns)

    pieces, products, levels = list[Any](), dict[int, tuple[str, ...]](), set[int]()
    for term, span in spans.items():
        here = range(start := sum(piece.shape[1] for piece in pieces), start + len(span))
        factors, piece = _exact_factors(formula, term, data), values[:, span]
        if factors and len(span):
            ones = formula.coded(
                spec.subset([term]), data.frame.assign(**dict.fromkeys(factors, 1))
            )
            piece, products = ones, products | dict.fromkeys(here, factors)
        elif all(spec.factor_contrasts.get(x) for x in term.factors) and set(piece.data) <= {0, 1}:
            levels.update(here)
        pieces.append(piece)
    pattern = sparse.csr_array(sparse.hstack(pieces, format="csr"))
    _require_finite(pattern, rows, names, place)
    pattern.eliminate_zeros()
    has_intercept = len(spans) < len(spec.term_indices)
    matrix = _Products(pattern, products, data.cells).matrix(names, data.frame)
    crossings = [*filter(None, dict.fromkeys(formula.factors(term, data.frame) for term in spans))]
    return Design(
        matrix,
        has_intercept,
        levels=frozenset(levels),
        formula=formula.text,
        factors={name: _factor(data.frame[name]) for names in crossings for name in names},
        crossings=sorted(crossings, key=len),
    )


def _factor(column: pd.Series) -> Factor:
    codes, levels = pd.factorize(column, sort=True)
    return Factor(codes, list(map(str, levels)))


def _exact_factors(formula: Formula, term: Any, data: Variables) -> tuple[str, ...]:
    """The columns of numbers that the term multiplies as they stand, if floats would round them."""
    plain = tuple(x.expr for x in term.factors if is_lookup(x) and x.expr in data.cells)
    computed = [x for x in term.factors if not is_lookup(x)]
    if not set(plain).isdisjoint(formula.variables_in(computed)):
        return ()
    return () if len(plain) == 1 and is_unrounded(data.cells[plain[0]]) else plain


def _require_finite(
    values: "sparse.csr_array", rows: Array, names: Sequence[str], place: Callable[[int], str]
) -> None:
    """In the rows that take no part, such a number becomes 0."""
    cells, bad = values.tocoo(), ~np.isfinite(values.data)
    for k in np.flatnonzero(bad & np.isin(cells.row, rows))[:1]:
        term = quoted(names[cells.col[k]])
        raise DataError(
            f"{place(int(cells.row[k]))}: {term} is {cells.data[k]}, not a finite number"
        )
    values.data[bad] = 0


@dataclass(frozen=True)
class _Products:
    """Gives exact rows: the pattern, with some of its columns multiplied by the table's."""

    pattern: "sparse.csr_array"
    factors: Mapping[int, tuple[str, ...]]
    cells: Mapping[str, Cells]

    def __call__(self, rows: Array) -> list[Row]:
        taken, used = pa.array(np.asarray(rows, np.int64)), set().union(*self.factors.values())
        numbers = {x: exact_numbers(self.cells[x].take(taken)) for x in used}
        found = Matrix(self.pattern).exact_rows(rows)
        for i, row in enumerate(found):
            for j in row.keys() & self.factors.keys():
                row[j] = Fraction(row[j]) * math.prod(
                    Fraction(numbers[x][i]) for x in self.factors[j]
                )
        return found

    def unrounded(self, column: int) -> bool:
        return column not in self.factors

    def matrix(self, names: tuple[str, ...], frame: pd.DataFrame) -> Matrix:
        """Each float must be the one nearest its exact number, as a product of floats is not."""
        values, cells = self.pattern.copy(), self.pattern.tocoo()
        rounded = np.zeros(len(values.data), bool)
        for factors in set(self.factors.values()):
            here = np.isin(cells.col, [j for j, x in self.factors.items() if x == factors])
            simple = here & (abs(cells.data) == 1) & (len(factors) == 1)
            values.data[simple] *= frame[factors[0]].to_numpy()[cells.row[simple]]
            rounded |= here & ~simple
        rows = np.unique(cells.row[rounded])
        exact = dict(zip(rows.tolist(), self(rows), strict=True))
        where = zip(cells.row[rounded].tolist(), cells.col[rounded].tolist(), strict=True)
        values.data[rounded] = [nearest_float(exact[i][j]) for i, j in where]
        values = values if len(names) >= 32 else values.toarray()
        return (
            Matrix(values, names, self, self.unrounded) if self.factors else Matrix(values, names)
        )
