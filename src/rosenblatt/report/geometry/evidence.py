"""What a verdict's picture and page both point to."""

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.matrix import Matrix
from rosenblatt.separability.findings import Margin
from rosenblatt.separability.hyperplane import Hyperplane
from rosenblatt.separability.verdict import Verdict


def rows_and_signs(verdict: Verdict) -> tuple[Matrix, Array]:
    if (shard := verdict.evidence.shard) is None:
        raise DataError(
            "the rows are on a cluster, so they cannot be drawn; check a sample of them"
        )
    return shard.matrix, shard.signs


def separator(verdict: Verdict, margin: Margin | None) -> Hyperplane:
    """The widest hyperplane if it is known, and otherwise that of the proof."""
    plane = verdict.hyperplane if margin is None else margin.hyperplane
    assert isinstance(plane, Hyperplane), "only a separable verdict has one"
    return plane


def proof_rows(verdict: Verdict) -> Array:
    """Where the rows of the proof are in the verdict's own matrix."""
    rows, shard = np.array(verdict.rows or [], int), verdict.evidence.shard
    return rows if shard is None else shard.locate(rows)
