"""The hyperplanes that score 0 on a span and get every other row right."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np
from scipy import sparse

from rosenblatt.core.arrays import Array
from rosenblatt.core.matrix import Matrix, Row
from rosenblatt.core.numbers import nearest_float
from rosenblatt.regression.span import Span
from rosenblatt.solver.decision import WIDE, Core, decide
from rosenblatt.solver.oracle import Oracle, oracle_on
from rosenblatt.solver.rationals import BIAS, Point, Vector
from rosenblatt.solver.shards import Shard
from rosenblatt.solver.working_set import working_size


class Cone:
    """It is searched on a pool of the rows, which grows from one question to the next."""

    def __init__(self, oracle: Oracle, span: Span) -> None:
        self.oracle, self.span, self.deadline = oracle, span, oracle.deadline
        self._rests: dict[int, _Rest] = {}

    @cached_property
    def pool(self) -> dict[int, Point]:
        if not self.oracle.n_rows:
            return {}
        sample = self.oracle.sample(working_size(self.oracle))
        return {point.number: point for point in self.oracle.points(sample.numbers)}

    def narrowed(
        self, span: Span, oracle: Oracle | None = None, gone: Iterable[int] = ()
    ) -> "Cone":
        """With a larger span, and perhaps without some rows that are now in it."""
        cone = Cone(oracle or self.oracle, span)
        cone.pool = self.pool
        if tied := set(gone):
            cone.pool = {i: point for i, point in self.pool.items() if i not in tied}
        return cone

    def find(self, also: Sequence[Point] = ()) -> Vector | list[Point]:
        """A hyperplane that gets these points right too, or some rows that none can lift."""
        more = [_Rest(point, self.span) for point in also]
        while True:
            found = self._separate([*map(self._rest, self.pool), *more])
            if isinstance(found, list):
                return found
            if not (wrong := self.oracle.offenders(found, working_size(self.oracle))):
                return found
            self.pool.update(zip(wrong, self.oracle.points(wrong), strict=True))

    def _rest(self, number: int) -> "_Rest":
        if number not in self._rests:
            self.deadline.check()
            self._rests[number] = _Rest(self.pool[number], self.span)
        return self._rests[number]

    def _separate(self, rests: list["_Rest"]) -> Vector | list[Point]:
        if not all(rest.vector for rest in rests):
            return [rest.point for rest in rests if not rest.vector]
        if not (rests := list({rest.key: rest for rest in rests}.values())):
            return {}
        columns, matrix = _laid_out(rests)
        proof = decide(oracle_on(Shard.of_signed(matrix), False, self.deadline))
        if isinstance(proof, Core):
            return [rests[i].point for i in proof.rows]
        return self.span.plane({columns[k]: w for k, w in proof.items()})


class _Rest:
    """What is left of a row once a span is factored out: vector / scale."""

    def __init__(self, point: Point, span: Span) -> None:
        self.point, self.vector = point, span.reduce(point.entries)
        self.scale = span.unit * point.scale

    @cached_property
    def key(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        return tuple(self.vector), tuple(self.vector.values())

    @cached_property
    def floats(self) -> tuple[Array, Array]:
        """The columns, and the float nearest each number."""
        try:
            cells = [x / self.scale for x in self.vector.values()]
        except OverflowError:
            cells = [nearest_float(Fraction(x, self.scale)) for x in self.vector.values()]
        return np.fromiter(self.vector, np.int64), np.array(cells)


def _laid_out(rests: list[_Rest]) -> tuple[list[int], Matrix]:
    """The columns that they use, and the rows in those."""
    places, cells = map(np.concatenate, zip(*(rest.floats for rest in rests), strict=True))
    columns = np.flatnonzero(np.bincount(places - BIAS)) + BIAS
    place = {j: k for k, j in enumerate(columns.tolist())}

    def source(rows: Array) -> list[Row]:
        chosen = (rests[i] for i in rows)
        return [{place[j]: Fraction(x, y.scale) for j, x in y.vector.items()} for y in chosen]

    ends = np.cumsum([0, *(len(rest.vector) for rest in rests)])
    layout = cells, np.searchsorted(columns, places), ends
    values = sparse.csr_array(layout, (len(rests), len(columns)))
    values = values.sorted_indices() if len(columns) > WIDE else values.toarray()
    return list(place), Matrix(values, None, source)
