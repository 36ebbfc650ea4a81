"""Counts and weights: a number for each row, of 0 or more."""

from collections.abc import Callable

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import is_missing, label_array
from rosenblatt.core.messages import counted
from rosenblatt.core.numbers import as_number, nearest_float
from rosenblatt.core.numerals import number


def as_amounts(given: object, what: str) -> Array:
    """The caller's counts or weights as floats, with NaN for a missing one."""
    try:
        cells = label_array(given)
    except DataError:
        raise DataError(f"there must be one {what} for each row") from None
    if cells.dtype.kind not in "biuf":
        numbers = (
            np.nan if is_missing(x) else nearest_float(as_number(x, f"row {i}: the {what}"))
            for i, x in enumerate(cells.tolist())
        )
        cells = np.fromiter(numbers, np.float64)
    return require_amounts(cells.astype(np.float64), what, lambda row: f"row {row}")


def require_amounts(values: Array, what: str, place: Callable[[int], str]) -> Array:
    for row in np.flatnonzero((values < 0) | np.isinf(values))[:1].tolist():
        cause = "negative" if values[row] < 0 else "infinite"
        raise DataError(f"{place(row)}: the {what} is {number(values[row])}, and cannot be {cause}")
    return values


def require_no_gaps(weights: Array, place: Callable[[int], str]) -> None:
    for row in np.flatnonzero(np.isnan(weights))[:1].tolist():
        raise DataError(f"{place(row)}: the weight is missing; give 0 to leave the row out")


def require_one_each(weights: Array, n_rows: int) -> None:
    if len(weights) != n_rows:
        found = counted(len(weights), "weight")
        raise DataError(f"the data has {counted(n_rows, 'row')}, but there are {found}")
