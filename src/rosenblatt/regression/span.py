"""The span of some rows, and the hyperplanes that score 0 on all of it."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from rosenblatt.core.arrays import Array, blocks
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.matrix import Matrix
from rosenblatt.solver.algebra import echelon, laid_out, used_columns
from rosenblatt.solver.rationals import BIAS, Vector, combine, dot, primitive, whole


@dataclass(frozen=True)
class Span:
    """A basis in reduced echelon form.

    So a column is a pivot unless, on the span's rows, it is a combination of earlier columns. A
    hyperplane's weights in those other, free columns fix its weights in the pivots.
    """

    tails: dict[int, Vector] = field(default_factory=dict)
    """For each pivot column, the rest of its basis row."""
    unit: int = 1
    """The value of every pivot."""

    @classmethod
    def under(cls, planes: Mapping[int, Vector], pivots: Iterable[int]) -> "Span":
        """The span that has these `planes`."""
        unit = math.lcm(*(plane[j] for j, plane in planes.items()))
        tails: dict[int, Vector] = {pivot: {} for pivot in pivots}
        for j, plane in planes.items():
            for pivot in plane.keys() - {j}:
                tails[pivot][j] = -plane[pivot] * (unit // plane[j])
        return cls(tails, unit)

    def planes(self, columns: Iterable[int]) -> dict[int, Vector]:
        """For each free column, the hyperplane that has no weight in the other free ones."""
        planes = {j: {j: self.unit} for j in columns if j not in self.tails}
        for pivot, tail in self.tails.items():
            for j, x in tail.items():
                planes[j][pivot] = -x
        return {j: primitive(plane) for j, plane in planes.items()}

    def plane(self, free: Vector) -> Vector:
        """The hyperplane whose weights in the free columns are in this proportion."""
        bound = {pivot: -dot(tail, free) for pivot, tail in self.tails.items() if tail}
        return primitive({j: w * self.unit for j, w in free.items()} | bound)

    def reduce(self, vector: Vector) -> Vector:
        """What is left of `vector` outside the span, times `unit`."""
        free = {j: x for j, x in vector.items() if j not in self.tails}
        bound = [(-vector[j], self.tails[j]) for j in vector.keys() - free.keys() if self.tails[j]]
        return combine([(self.unit, free), *bound]) if bound or self.unit > 1 else free

    def grown(self, vectors: Iterable[Vector], deadline: Deadline) -> "Span":
        more = _spanned([*map(self.reduce, vectors)], deadline)
        tails = {pivot: tail and more.reduce(tail) for pivot, tail in self.tails.items()}
        tails |= {
            pivot: tail and combine([(self.unit, tail)]) for pivot, tail in more.tails.items()
        }
        unit = self.unit * more.unit
        if (divisor := math.gcd(unit, *(x for tail in tails.values() for x in tail.values()))) > 1:
            tails = {p: {j: x // divisor for j, x in tail.items()} for p, tail in tails.items()}
        return Span(tails, unit // divisor)

    def without(self, columns: Iterable[int], deadline: Deadline) -> "Span":
        """Grown so that its hyperplanes have no weight in these columns."""
        return self.grown(({j: 1} for j in columns if self.tails.get(j) != {}), deadline)


def _spanned(vectors: list[Vector], deadline: Deadline) -> Span:
    """A vector with one entry clears its column, which spares sparse rows the dense algebra."""
    tails: dict[int, Vector] = {}
    while lone := {j for vector in vectors if len(vector) == 1 for j in vector}:
        deadline.check()
        tails |= {j: {} for j in lone}
        longer = (vector for vector in vectors if len(vector) > 1)
        vectors = [{j: x for j, x in vector.items() if j not in lone} for vector in longer]
    vectors = list(map(dict, dict.fromkeys(map(ray, filter(None, vectors)))))
    columns, unit = used_columns(vectors), 1
    if columns:
        for row in echelon(laid_out(vectors, columns), deadline):
            (pivot, unit), *tail = [(j, x) for j, x in zip(columns, row, strict=True) if x]
            tails[pivot] = dict(tail)
    return Span(tails, unit)


def ray(vector: Vector) -> frozenset[tuple[int, int]]:
    """A key that vectors share if they point the same way."""
    return frozenset(primitive(vector).items())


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
    if not planes:
        return
    for block in blocks(matrix.values):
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
