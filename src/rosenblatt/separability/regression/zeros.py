"""Which rows do not score exactly 0 on every one of some hyperplanes."""

from collections.abc import Collection, Iterator

import numpy as np
from scipy import sparse

from rosenblatt.core.arrays import Array, blocks
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.matrix import Matrix
from rosenblatt.solver.algebra import used_columns
from rosenblatt.solver.rationals import BIAS, Vector, combine, whole


def off_planes(matrix: Matrix, planes: Collection[Vector], deadline: Deadline) -> Iterator[Array]:
    """The positions of those rows, a few at a time. No array is empty.

    Floats settle a row where they multiply and add without error, and integers the others.
    """
    by_column: dict[int, Vector] = {}
    for k, plane in enumerate(planes):
        for j, w in plane.items():
            by_column.setdefault(j, {})[k] = w
    exact = {j for j in by_column if j == BIAS or matrix.holds_exactly(j)}
    easy = [x for x in planes if exact.issuperset(x) and sum(map(abs, x.values())) < 2**20]
    weights = _as_columns(easy, matrix.shape[1] + 1)
    summed = used_columns([plane for plane in easy if len(plane) > 1])
    for block in blocks(matrix.values) if planes else ():
        deadline.check()
        values = sparse.csr_array(matrix.values[block], dtype=np.float64)
        values = sparse.hstack([values, np.ones((values.shape[0], 1))], format="csr")
        terms = values[:, summed]
        terms.data = (terms.data != np.rint(terms.data)) | (abs(terms.data) > 2**32)
        sure = terms.sum(axis=1) == 0
        off = sure & (((values @ weights) != 0).sum(axis=1) > 0)
        rest = np.flatnonzero(~(off if len(easy) < len(planes) else sure))
        for i, row in zip(rest, matrix.exact_rows(rest + block.start), strict=True):
            deadline.check()
            entries, _ = whole({j: x for j, x in {**row, BIAS: 1}.items() if j in by_column})
            off[i] = bool(combine((x, by_column[j]) for j, x in entries.items()))
        if off.any():
            yield np.flatnonzero(off) + block.start


def _as_columns(planes: list[Vector], height: int) -> "sparse.csr_array":
    """With the bias last."""
    cells = [(w, j % height, k) for k, plane in enumerate(planes) for j, w in plane.items()]
    weights, *where = np.array(cells, np.int64).reshape(-1, 3).T
    return sparse.csr_array((weights, tuple(where)), (height, len(planes)), dtype=np.float64)
