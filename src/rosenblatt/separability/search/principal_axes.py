"""A start for the exact search, when columns are dependent but for their rounding.

Shares that sum to 1, or a total beside its parts, leave the rows in a slab too thin for floats to
see into. Turn the rows exactly onto their principal axes, and the slab's thickness becomes a
column of its own, which can be stretched.
"""

from collections.abc import Sequence

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.deadline import Deadline
from rosenblatt.solver.algebra import Integers, laid_out, product, used_columns
from rosenblatt.solver.rationals import Point, scaled_float
from rosenblatt.solver.wolfe_float import Corral


def start_on_principal_axes(points: Sequence[Point], deadline: Deadline) -> dict[int, float]:
    """Weights, by row number, on the rows that now seem to hold the nearest point."""
    vectors = [point.entries for point in points]
    table = laid_out(vectors, used_columns(vectors))
    floats, exponents = _unit_columns(table, points, deadline)
    axes = np.rint(np.linalg.svd(floats, full_matrices=False)[2].T * 2.0**60).astype(np.int64)
    turn = [
        [x << max(exponents) - exponent for x in axis]
        for axis, exponent in zip(axes.tolist(), exponents, strict=True)
    ]
    turned, _ = _unit_columns(product(table, turn, deadline), points, deadline)
    corral, numbers = Corral(1), np.array([point.number for point in points])
    corral.approach(np.column_stack([np.ones(len(points)), turned]), numbers, 0.25, deadline)
    return dict(zip(corral.members, corral.weights.tolist(), strict=True))


def _unit_columns(
    table: Integers, points: Sequence[Point], deadline: Deadline
) -> tuple[Array, list[int]]:
    """The true values, with each column divided by 2**exponent to make it of about unit size."""
    columns, exponents = [], []
    for column in zip(*table, strict=True):
        deadline.check()
        ratios = [(x, point.scale) for x, point in zip(column, points, strict=True)]
        exponents.append(max((p.bit_length() - q.bit_length() for p, q in ratios if p), default=0))
        columns.append([scaled_float(p, q, exponents[-1]) for p, q in ratios])
    return np.array(columns).T, exponents
