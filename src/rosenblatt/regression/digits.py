"""The last digits of the data, on which no answer should rest."""

from collections.abc import Sequence
from decimal import Context
from fractions import Fraction

import numpy as np

from rosenblatt.core.arrays import Array, Values, blocks, dense, is_sparse
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.matrix import Matrix, Row
from rosenblatt.core.numbers import Number, nearest_float
from rosenblatt.solver.coordinates import NARROW

SMALL = 5000
DIGITS, SINGLE_DIGITS = 12, 6
"""Those that are trusted in most columns, and in one that was stored in single precision."""


def trusted_digits(values: Values) -> Array:
    """For each column. Its numbers tell, since readers and fits turn float32 into float64.

    Single precision shows as numbers that it holds exactly, and of which some fill nearly all of
    it. Whole numbers, halves and so on to sixteenths are as they were meant.
    """
    double, long = np.zeros((2, values.shape[1]), bool)
    for block in blocks(values):
        part = values[block]
        cells = (part.data if is_sparse(part) else part).astype(np.float64, copy=False)
        with np.errstate(over="ignore", invalid="ignore"):
            bits = cells.view(np.uint64)  # The last 29 of 52 are those that float32 lacks.
            found = bits % 2**29 > 0, (bits % 2**34 > 0) & (16 * cells != np.rint(16 * cells))
        for columns, marked in zip((double, long), found, strict=True):
            columns[part.indices[marked] if is_sparse(part) else marked.any(axis=0)] = True
        if double.all():
            break
    return np.where(long & ~double, SINGLE_DIGITS, DIGITS)


def doubt_of(digits: Array) -> Array:
    """The most by which rounding to so many digits changes a number, relative to its size."""
    return np.asarray(5 * 10.0**-digits)


def left_by_rounding(X: Values, differences: Values, doubt: Array) -> list[int]:
    """The columns that differ between rows, but only in their last digits."""
    if 0 in differences.shape:
        return []
    sizes, rests = (dense(abs(x.astype(float)).max(axis=0)).ravel() for x in (X, differences))
    return list(np.flatnonzero((rests > 0) & (rests < doubt * sizes)).tolist())


def suspects(X: Matrix, beyond_floats: bool) -> Array:
    """All the columns, if the table is small or floats could not prove its answer.

    Otherwise those whose first digits never change.
    """
    if beyond_floats or X.shape[0] * X.shape[1] <= SMALL:
        return np.arange(X.shape[1])
    low, high = (dense(x).ravel().astype(float) for x in (X.values.min(0), X.values.max(0)))
    with np.errstate(invalid="ignore", over="ignore"):
        return np.flatnonzero((low < high) & (high - low < NARROW * np.maximum(-low, high)))


def rounded(
    X: Matrix, columns: Sequence[int], digits: Array, deadline: Deadline
) -> tuple[Matrix, list[int]]:
    """The matrix with these columns rounded, and those of them that this changes."""
    cells: dict[int, dict[int, Number]] = {j: {} for j in columns}
    divide = {j: Context(prec=int(digits[j])).divide for j in columns}
    if columns:
        for i, row in enumerate(X.all_exact_rows()):
            deadline.check()
            for j in cells.keys() & row.keys():
                if (short := divide[j](*row[j].as_integer_ratio())) != Fraction(row[j]):
                    cells[j][i] = short
    if not (cells := {j: some for j, some in cells.items() if some}):
        return X, []

    def source(rows: Array) -> list[Row]:
        found = zip(rows.tolist(), X.exact_rows(rows), strict=True)
        return [row | {j: some[i] for j, some in cells.items() if i in some} for i, row in found]

    values = X.values.astype(np.float64)
    values = values.tolil() if is_sparse(values) else values
    for j, some in cells.items():
        values[list(some), j] = list(map(nearest_float, some.values()))
    return Matrix(values.tocsr() if is_sparse(values) else values, X.names, source), list(cells)
