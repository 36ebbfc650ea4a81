"""A column that numbers or names the rows tells nothing, yet can separate classes by accident."""

import re

import numpy as np

from rosenblatt.core.arrays import Array

_ID = re.compile(
    r"(?i:(.*[\W_])?(id|idx|rowid|serial|#)|.+[\W_](no|nr)\.?|index|row([\W_]?n(o|r|um|ame)\w*)?)"
    r"|.*[a-z]I[dD]|[Nn][or]\.?|.*[编序学]号"
)
_MAYBE_ID = re.compile(r"(?i).*[\W_](index|row)|no|\w{3,}id|id[\W_].*|obs|case|record")
"""These are also such measurements as a body mass index, nitric oxide and uric acid."""

DISTINCT = 0.9
"""Some rows may have been copied, so an id need only have so many values for each row."""
FEW = 4
"""Fewer values are all different by chance, so they must also count the rows."""


def may_be_id(name: str) -> bool:
    return bool(_ID.fullmatch(name) or _MAYBE_ID.fullmatch(name))


def is_id(name: str, n_distinct: int, n_filled: int) -> bool:
    """By its name and by its values, which are whole numbers or words."""
    return bool(_ID.fullmatch(name)) and n_filled >= FEW and n_distinct > DISTINCT * n_filled


def is_numeric_id(name: str, values: Array) -> bool:
    """`values` has NaN for a missing cell."""
    if not may_be_id(name) or not are_whole(values := values[~np.isnan(values)]):
        return False
    return counts_rows(values, least=3) or is_id(name, len(np.unique(values)), len(values))


def are_whole(values: Array) -> bool:
    return bool(np.isfinite(values).all() and not np.any(values % 1))


def counts_rows(values: Array, least: int) -> bool:
    """Whether they are 0, 1, 2, ... or 1, 2, 3, ..., in any order, and at least so many."""
    if len(values) < least or values.min() not in (0, 1):
        return False
    return bool(np.all(np.diff(np.sort(values)) == 1))
