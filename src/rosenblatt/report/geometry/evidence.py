"""What a verdict's picture and page both point to."""

from typing import TYPE_CHECKING, Any

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.matrix import Matrix
from rosenblatt.results.hyperplane import Hyperplane

if TYPE_CHECKING:
    from rosenblatt.api.checking import Verdict


def rows_and_signs(verdict: "Verdict") -> tuple[Matrix, Array]:
    if verdict._matrix is None or verdict._signs is None:
        raise DataError(
            "the rows are on a cluster, so they cannot be drawn; check a sample of them"
        )
    return verdict._matrix, verdict._signs


def separator(verdict: "Verdict", margin: Any) -> Hyperplane:
    """The widest hyperplane if it is known, and otherwise that of the proof."""
    plane = verdict.hyperplane if margin is None else margin.hyperplane
    assert isinstance(plane, Hyperplane), "only a separable verdict has one"
    return plane


def proof_rows(verdict: "Verdict") -> Array:
    """Where the rows of the proof are in the verdict's own matrix."""
    rows = np.array(verdict.rows or [], int)
    return rows if verdict._numbers is None else np.searchsorted(verdict._numbers, rows)
