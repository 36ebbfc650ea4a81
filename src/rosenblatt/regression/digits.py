"""The last digits of the data, on which no answer should rest."""

from collections.abc import Sequence
from decimal import Context
from fractions import Fraction

import numpy as np

from rosenblatt.core.arrays import Array, dense, is_sparse
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.matrix import Matrix, Row
from rosenblatt.core.numbers import Number, nearest_float
from rosenblatt.solver.coordinates import NARROW

SMALL = 5000
_TWELVE_DIGITS = Context(prec=12)


def suspects(X: Matrix) -> Array:
    """All the columns of a small table. Of a large one, those whose first digits never change."""
    if X.shape[0] * X.shape[1] <= SMALL:
        return np.arange(X.shape[1])
    low, high = (dense(x).ravel().astype(float) for x in (X.values.min(0), X.values.max(0)))
    with np.errstate(invalid="ignore", over="ignore"):
        return np.flatnonzero((low < high) & (high - low < NARROW * np.maximum(-low, high)))


def to_twelve_digits(
    X: Matrix, columns: Sequence[int], deadline: Deadline
) -> tuple[Matrix, list[int]]:
    """The matrix with these columns rounded, and those of them that this changes."""
    cells: dict[int, dict[int, Number]] = {j: {} for j in columns}
    if columns:
        for i, row in enumerate(X.all_exact_rows()):
            deadline.check()
            for j in cells.keys() & row.keys():
                if (short := _TWELVE_DIGITS.divide(*row[j].as_integer_ratio())) != Fraction(row[j]):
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
