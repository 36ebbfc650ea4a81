"""Quasi-complete separation: which rows a hyperplane can get right while it gets none wrong.

Such a hyperplane scores 0 on every row of a core, and so on their whole span. Those rows are tied.
Factor the span out, and look for another core; what is left at the end is decided.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.progress import progress
from rosenblatt.regression.cone import Cone
from rosenblatt.regression.overlap import overlap
from rosenblatt.regression.span import Span, off_planes
from rosenblatt.solver.decision import Core, decide
from rosenblatt.solver.oracle import Oracle
from rosenblatt.solver.rationals import BIAS, Vector
from rosenblatt.solver.shards import Shard

EFFORT = 4_000_000
"""How many numbers the search for fewer columns may visit, roughly."""


@dataclass(frozen=True)
class TiedRows:
    decided: Array
    plane: Vector
    """It gets the decided rows right, and scores 0 on the others."""
    cone: Cone
    """All such hyperplanes. Its span is that of the tied rows."""
    fragile: frozenset[int]
    beyond_floats: bool
    """Whether some rows were shown to be tied only by an exact search."""


def split(oracle: Oracle, doubt: Array) -> TiedRows:
    """`doubt` is each column's relative error, which bears only on what is called fragile."""
    (shard,) = oracle.shards
    with progress("finding tied rows", "rounds") as advance:
        known = overlap(oracle, shard, doubt)
        rows = shard.numbers
        if known.proved:
            rows = outside(oracle, known.span, np.delete(rows, known.rows))
        cone = Cone(oracle.only(rows) if len(rows) < len(shard) else oracle, known.span)
        n_open = len(rows)
        while len(rows):
            found = cone.find() if cone.span.tails else decide(cone.oracle)
            if isinstance(found, dict):
                fragile = known.fragile_given(rows, cone.span)
                return TiedRows(rows, found, cone, fragile, len(rows) < n_open)
            tied = found.points if isinstance(found, Core) else found
            span = cone.span.grown([point.entries for point in tied], oracle.deadline)
            if len(span.tails) in (len(cone.span.tails), len(columns_of(oracle))):
                # The span has stopped growing, so it is worth a visit to every row.
                gone = np.setdiff1d(rows, outside(oracle, span, rows)).tolist()
            else:
                gone = [
                    p.number for p in [*tied, *cone.pool.values()] if not span.reduce(p.entries)
                ]
            rows = np.setdiff1d(rows, gone)
            cone = cone.narrowed(span, oracle.only(rows), gone)
            advance(1)
    return TiedRows(rows, {}, cone, known.fragile_given(rows, cone.span), n_open > 0)


def columns_of(oracle: Oracle) -> range:
    return range(BIAS if oracle.intercept else 0, len(oracle.coordinates.low))


def outside(oracle: Oracle, span: Span, rows: Array) -> Array:
    """Those of the numbered rows that are not in the span."""
    if not len(rows) or not (planes := span.planes(columns_of(oracle))):
        return rows[:0]
    (shard,) = oracle.only(rows).shards
    found = off_planes(shard.matrix, planes.values(), oracle.deadline)
    return np.concatenate([rows[:0], *(rows[some] for some in found)])


def with_fewer_columns(found: TiedRows, groups: Sequence[Sequence[int]]) -> Iterator[Vector]:
    """Spare each group of columns in turn if it can be, trying many at once and halving on failure.

    Each hyperplane decides the same rows as the last, with fewer of the groups.
    """
    cone, plane = found.cone, found.plane
    dimension = len(columns_of(cone.oracle))
    free = dimension - len(cone.span.tails)
    trials = EFFORT // (min(cone.oracle.n_rows, 20 * free) * free + dimension)
    waiting = [list(groups)]
    with progress("finding the columns", "columns", len(groups)) as advance:
        while waiting and trials:
            batch = waiting.pop()
            columns = [j for group in batch for j in group]
            narrower = cone.narrowed(cone.span.without(columns, cone.deadline))
            if not plane.keys().isdisjoint(columns):
                trials -= 1
                if isinstance(answer := narrower.find(), list):
                    half = len(batch) // 2
                    waiting += [batch[half:], batch[:half]] if half else []
                    advance(not half)
                    continue
                yield (plane := answer)
            cone = narrower
            advance(len(batch))


def filled(shard: Shard) -> Array:
    """For each column, the number of rows in which it is not 0."""
    return np.asarray((shard.matrix.values != 0).sum(axis=0)).ravel()
