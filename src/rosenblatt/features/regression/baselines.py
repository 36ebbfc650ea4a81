"""The design of a model that has no formula: every column, less a baseline for each category."""

import numpy as np

from rosenblatt.core.arrays import Array, dense
from rosenblatt.core.matrix import Matrix
from rosenblatt.core.sample import Sample
from rosenblatt.regression.design import INTERCEPT, Design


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
