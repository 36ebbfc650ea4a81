"""What a verdict's picture and page both point to."""

from typing import TYPE_CHECKING, Any

import numpy as np

from rosenblatt.hyperplane import Hyperplane
from rosenblatt.inputs import Array
from rosenblatt.report.projection import distances

if TYPE_CHECKING:
    from rosenblatt.verbs.checking import Verdict


def separator(verdict: "Verdict", margin: Any) -> tuple[Hyperplane, bool]:
    """The hyperplane to show, and whether it is the widest: rounding can spoil that one."""
    if margin is not None and any(margin.hyperplane.weights):
        matrix = verdict._matrix
        if matrix is None or np.all(verdict._signs * distances(matrix, margin.hyperplane)[0] > 0):
            return margin.hyperplane, True
    return verdict.hyperplane, False


def proof_rows(verdict: "Verdict") -> Array:
    """Where the rows of the proof are in the verdict's own matrix."""
    rows = np.array(verdict.rows if verdict.status == "inseparable" else [], int)
    return rows if verdict._numbers is None else np.searchsorted(verdict._numbers, rows)
