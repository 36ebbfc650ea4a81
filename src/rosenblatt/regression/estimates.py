"""What becomes of each coefficient, once the tied rows are known."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction

import numpy as np

from rosenblatt.core.progress import progress
from rosenblatt.regression.cone import Cone
from rosenblatt.regression.design import MAX_FREE, Estimate
from rosenblatt.regression.span import Span, ray
from rosenblatt.regression.ties import columns_of, outside
from rosenblatt.solver.rationals import BIAS, Point, Vector
from rosenblatt.solver.shards import spread

Relations = dict[int, list[int] | None]
"""For each aliased column, those of which it is a combination. None if there are too few rows."""


def aliased(cone: Cone) -> Relations | None:
    """The columns that are combinations of earlier ones on all the rows. None past the limit."""
    oracle, span = cone.oracle, cone.span
    free = [j for j in columns_of(oracle) if j not in span.tails]
    # With fewer rows than columns, the first columns are often enough to span all the others.
    if 0 < oracle.n_rows < len(free) and oracle.n_rows <= MAX_FREE:
        first, rest = free[: oracle.n_rows], free[oracle.n_rows :]
        if _with_all_rows(cone, span.without(rest, cone.deadline)).tails.keys() >= set(first):
            return dict.fromkeys(rest)
    if oracle.n_rows and len(free) > MAX_FREE:
        return None
    return relations(_with_all_rows(cone, span), columns_of(oracle))


def relations(span: Span, columns: Iterable[int]) -> Relations:
    return {j: sorted(plane.keys() - {j}) for j, plane in span.planes(columns).items()}


def _with_all_rows(cone: Cone, span: Span) -> Span:
    oracle = cone.oracle
    rows = np.concatenate([shard.numbers for shard in oracle.shards])
    while len(rows):
        some = spread(rows, len(columns_of(oracle)) - len(span.tails) + 10)
        span = span.grown([point.entries for point in oracle.points(some)], cone.deadline)
        rows = outside(oracle, span, np.setdiff1d(rows, some))
    return span


def signs(cone: Cone, plane: Vector, columns: Iterable[int]) -> Iterator[tuple[int, Estimate]]:
    """The fate of each coefficient that is not always 0, given one hyperplane inside the cone.

    A coefficient keeps the sign that it has there unless another hyperplane gives it the opposite.
    Many are turned at once, and those that take part in a failure are then tried in smaller groups.
    """
    alike: dict[frozenset[tuple[int, int]], list[int]] = {}
    for j in columns:
        if j in plane:
            alike.setdefault(ray(cone.span.reduce({j: _sign(plane[j])})), []).append(j)
        else:
            yield j, "either"
    # The weight that is itself the score of a row cannot turn.
    scores = {ray(cone.span.reduce(point.entries)) for point in cone.pool.values()}
    fellows = {some[0]: some for some in alike.values()}

    def settle(j: int, turns: bool) -> Iterator[tuple[int, Estimate]]:
        advance(1)
        for k in fellows.pop(j):
            yield k, "either" if turns else "+inf" if plane[k] > 0 else "-inf"

    with progress("examining the coefficients", "columns", len(fellows)) as advance:
        for key in alike.keys() & scores:
            yield from settle(alike[key][0], False)
        waiting = [list(fellows)]
        while waiting:
            if not (batch := [j for j in waiting.pop() if j in fellows]):
                continue
            found = cone.find([_against(cone, j, plane[j], -1 - k) for k, j in enumerate(batch)])
            if isinstance(found, dict):
                for j in [j for j in fellows if found.get(j, 0) * plane[j] <= 0]:
                    yield from settle(j, True)
                continue
            involved = [batch[-1 - point.number] for point in found if point.number < 0]
            if len(involved) == 1:
                yield from settle(involved[0], False)
            size = math.isqrt(len(involved))
            waiting += [involved[k : k + size] for k in range(0, len(involved), size)]
            waiting.append([j for j in batch if j not in involved])


def _against(cone: Cone, column: int, weight: int, number: int) -> Point:
    """A row that is right only if this weight turns, of a size to suit the column's numbers."""
    coordinates, size = cone.oracle.coordinates, Fraction(1)
    if column != BIAS and coordinates.reach[column]:
        size = Fraction(coordinates.reach[column]) * Fraction(2) ** int(
            coordinates.exponents[column]
        )
    return Point(number, 1, {column: -_sign(weight) * size.numerator}, size.denominator)


def _sign(weight: int) -> int:
    return 1 if weight > 0 else -1
