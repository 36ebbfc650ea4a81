"""The span of some rows, and the separability of other rows once that span is factored out."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.matrix import Matrix, Row
from rosenblatt.core.numbers import nearest_float
from rosenblatt.separability.decision import WIDE, Core, decide
from rosenblatt.separability.exact.algebra import echelon, laid_out, used_columns
from rosenblatt.separability.exact.rationals import Point, Vector, combine, dot, primitive
from rosenblatt.separability.problem import oracle_on
from rosenblatt.separability.shards import Shard


@dataclass(frozen=True)
class Span:
    """A basis in reduced echelon form. Its hyperplanes are those that score 0 on all of it."""

    tails: dict[int, Vector] = field(default_factory=dict)
    """For each pivot column, the rest of its basis row."""
    unit: int = 1
    """The value of every pivot."""
    banned: frozenset[int] = frozenset()
    """Columns in which the hyperplanes must have no weight."""

    def grown(self, vectors: Iterable[Vector], banned: Set[int], deadline: Deadline) -> "Span":
        banned = self.banned.union(banned)
        rows = [primitive({j: self.unit, **tail}) for j, tail in self.tails.items()] + [*vectors]
        columns = [j for j in used_columns(rows) if j not in banned]
        tails, unit = {}, 1
        for row in echelon(laid_out(rows, columns), deadline) if columns else []:
            (pivot, unit), *tail = [(j, x) for j, x in zip(columns, row, strict=True) if x]
            tails[pivot] = dict(tail)
        return Span(tails, unit, banned)

    def reduce(self, vector: Vector) -> Vector:
        """What is left of `vector` outside the span, times `unit`."""
        free = {j: x for j, x in vector.items() if j not in self.tails and j not in self.banned}
        bound = [(-x, self.tails[j]) for j, x in vector.items() if self.tails.get(j)]
        return combine([(self.unit, free), *bound])

    def separate(self, points: Sequence[Point], deadline: Deadline) -> Vector | list[Point]:
        """One of the span's hyperplanes that separates the points, or some that none can lift."""
        reduced = []
        for point in points:
            deadline.check()
            reduced.append(self.reduce(point.entries))
        if not all(reduced):
            return [point for point, rest in zip(points, reduced, strict=True) if not rest]
        if not points:
            return {}
        columns = used_columns(reduced)
        matrix = _matrix(reduced, [self.unit * point.scale for point in points], columns)
        shard = Shard(matrix, np.ones(len(points), np.int8), np.arange(len(points)), matrix.values)
        proof = decide(oracle_on(shard, False, deadline))
        if isinstance(proof, Core):
            return [points[i] for i in proof.rows]
        free = {columns[k]: w for k, w in proof.items()}
        bound = {pivot: -dot(tail, free) for pivot, tail in self.tails.items()}
        return primitive({j: w * self.unit for j, w in free.items()} | bound)


def _matrix(vectors: list[Vector], scales: list[int], columns: list[int]) -> Matrix:
    place = {j: k for k, j in enumerate(columns)}

    def source(rows: Array) -> list[Row]:
        return [{place[j]: Fraction(x, scales[i]) for j, x in vectors[i].items()} for i in rows]

    def quotient(p: int, q: int) -> float:
        return p / q if p.bit_length() - q.bit_length() < 1000 else nearest_float(Fraction(p, q))

    cells = [quotient(x, q) for v, q in zip(vectors, scales, strict=True) for x in v.values()]
    where = (
        np.repeat(np.arange(len(vectors)), [len(vector) for vector in vectors]),
        [place[j] for vector in vectors for j in vector],
    )
    if len(columns) > WIDE:
        from scipy.sparse import csr_array

        return Matrix(csr_array((cells, where), shape=(len(vectors), len(columns))), None, source)
    values = np.zeros((len(vectors), len(columns)))
    values[where] = cells
    return Matrix(values, None, source)
