"""Quasi-complete separation: which rows a hyperplane can get right while it gets none wrong.

Such a hyperplane scores 0 on every row of a core, and so on their whole span. Those rows are tied.
Factor the span out, and look for another core; what is left at the end is separable.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.host.progress import progress
from rosenblatt.separability.decision import Core, decide
from rosenblatt.separability.exact.rationals import BIAS, Point, Vector
from rosenblatt.separability.oracle import Oracle
from rosenblatt.separability.regression.span import Span
from rosenblatt.separability.search.working_set import working_size
from rosenblatt.separability.shards import Shard

EFFORT = 4_000_000
"""How many numbers the search for fewer columns may visit, roughly."""


def separation(oracle: Oracle) -> Iterator[tuple[Array, list[int]]]:
    """The decided rows and columns enough to decide them, and again with ever fewer columns."""
    span, rows, proof = Span(), np.arange(oracle.n_rows), decide(oracle)
    decided = oracle
    if isinstance(proof, Core):
        span, rows, proof = _untie(
            oracle, proof.points, len(oracle.coordinates.low) + oracle.intercept
        )
        if not len(rows):
            yield rows, []
            return
        decided = oracle.only(rows)
    yield rows, sorted(set(proof) - {BIAS})
    # A level that decides rows could as well be written as all the other levels of its category.
    # To name the level itself, drop first the columns that are commonest among the tied rows.
    everywhere, among_decided = (
        np.sum(list(o.shards.gather(_filled)), axis=0) for o in (oracle, decided)
    )
    columns = np.lexsort((everywhere, everywhere - among_decided))[::-1].tolist()
    for plane in _with_fewer_columns(decided, span, proof, columns):
        yield rows, sorted(set(plane) - {BIAS})


def _filled(shard: Shard) -> Array:
    return np.asarray((shard.matrix.values != 0).sum(axis=0)).ravel()


def _untie(oracle: Oracle, tied: list[Point], dimension: int) -> tuple[Span, Array, Vector]:
    span, rows, pool = Span(), np.arange(oracle.n_rows), _pool(oracle)
    with progress("finding tied rows", "rounds") as advance:
        while True:
            if outside := [point.entries for point in tied if span.reduce(point.entries)]:
                span = span.grown(outside, set(), oracle.deadline)
                tied += [point for point in pool.values() if not span.reduce(point.entries)]
                gone = [point.number for point in tied]
            else:  # The span has stopped growing, so it is worth a visit to every row.
                chunks = np.array_split(rows, len(rows) // 1000 + 1)
                points = (point for chunk in chunks for point in oracle.points(chunk))
                gone = [point.number for point in points if not span.reduce(point.entries)]
            rows = np.setdiff1d(rows, gone)
            if len(span.tails) == dimension or not len(rows):
                return span, rows[:0], {}
            for number in gone:
                pool.pop(number, None)
            found = _attempt(oracle.only(rows), span, pool)
            if isinstance(found, dict):
                return span, rows, found
            tied = found
            advance(1)


def _pool(oracle: Oracle) -> dict[int, Point]:
    sample = oracle.sample(working_size(oracle))
    return {point.number: point for point in oracle.points(sample.numbers)}


def _attempt(oracle: Oracle, span: Span, pool: dict[int, Point]) -> Vector | list[Point]:
    """`Span.separate` for all the oracle's rows, by a working set that it adds to."""
    while True:
        found = span.separate(list(pool.values()), oracle.deadline)
        if isinstance(found, list) or not (wrong := oracle.offenders(found, working_size(oracle))):
            return found
        pool.update(zip(wrong, oracle.points(wrong), strict=True))


def _with_fewer_columns(
    oracle: Oracle, span: Span, plane: Vector, columns: Sequence[int]
) -> Iterator[Vector]:
    """Ban each column that can be spared, trying many at once and halving on failure."""
    rank = len(span.tails)
    free = len(columns) + 1 - rank
    trials = EFFORT // (min(oracle.n_rows, 20 * free) * free + rank * len(columns))
    pool, groups = _pool(oracle) if trials else {}, [list(columns)]
    spared: set[int] = set()
    with progress("finding the columns", "columns", len(columns)) as advance:
        while groups and trials:
            group = groups.pop()
            if not plane.keys().isdisjoint(group):
                trials -= 1
                found = _attempt(oracle, span.grown([], {*spared, *group}, oracle.deadline), pool)
                if isinstance(found, list):
                    half = len(group) // 2
                    groups += [group[half:], group[:half]] if half else []
                    advance(not half)
                    continue
                yield (plane := found)
            spared.update(group)
            advance(len(group))
