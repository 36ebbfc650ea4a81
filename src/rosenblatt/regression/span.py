"""The span of some rows, and the hyperplanes that score 0 on all of it."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from rosenblatt.core.deadline import Deadline
from rosenblatt.solver.algebra import echelon, laid_out, used_columns
from rosenblatt.solver.rationals import Vector, combine, dot, primitive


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
    for row in echelon(laid_out(vectors, columns), deadline) if columns else []:
        (pivot, unit), *tail = [(j, x) for j, x in zip(columns, row, strict=True) if x]
        tails[pivot] = dict(tail)
    return Span(tails, unit)


def ray(vector: Vector) -> frozenset[tuple[int, int]]:
    """A key that vectors share if they point the same way."""
    return frozenset(primitive(vector).items())
