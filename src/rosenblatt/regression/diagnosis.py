"""The whole diagnosis of a regression, in the order in which a time limit can cut it short."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Context
from fractions import Fraction

import numpy as np

from rosenblatt.core.arrays import Array, dense, is_sparse
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.matrix import Matrix, Row
from rosenblatt.core.numbers import Number, nearest_float
from rosenblatt.core.progress import progress
from rosenblatt.regression import families
from rosenblatt.regression.cone import Cone
from rosenblatt.regression.design import MAX_FREE, TABLE_SECONDS, Design, Estimate, Regression
from rosenblatt.regression.families import CoefficientLayout, Signed
from rosenblatt.regression.span import Span, ray
from rosenblatt.regression.ties import (
    TiedRows,
    columns_of,
    filled,
    outside,
    split,
    with_fewer_columns,
)
from rosenblatt.solver.coordinates import NARROW
from rosenblatt.solver.oracle import oracle_on
from rosenblatt.solver.rationals import BIAS, Point, Vector
from rosenblatt.solver.shards import spread
from rosenblatt.solver.threads import one_thread


@dataclass
class Diagnosis:
    """What is proved so far. Coefficients go by the columns of the signed rows."""

    layout: CoefficientLayout
    rows: Array | None = None
    """The rows of the design that are decided."""
    complete: bool = False
    columns: list[int] = field(default_factory=list)
    """Columns of the design that are enough to decide them."""
    estimates: dict[int, Estimate] = field(default_factory=dict)
    direction: Vector | None = None
    fragile: list[int] = field(default_factory=list)
    """Columns of the design on whose last digits the answer rests."""
    timed_out: bool = False


def signed_rows(model: Regression, X: Matrix) -> Signed:
    outcome, count = model.outcome, len(model.classes)
    match model.family:
        case "binomial":
            return families.binomial(X, outcome != 0, outcome != 1)
        case "poisson":
            return families.poisson(X, outcome != 0)
        case "multinomial":
            return families.multinomial(X, outcome, count, model.design.intercept)
        case "ordinal":
            return families.ordinal(X, outcome, count)


def diagnose(model: Regression, deadline: Deadline, table: bool) -> Diagnosis:
    """Without `table`, only the rows and the columns."""
    design, width = model.design, model.design.matrix.shape[1]
    layout = CoefficientLayout.of(model.family, width, len(model.classes), design.intercept)
    found = Diagnosis(layout, timed_out=True)
    with suppress(TimeoutError), one_thread(len(model.rows) * width):
        deadline.check()
        signed = signed_rows(model, X := model.matrix())
        parted = _find_rows(found, design, signed, deadline)
        for plane in _simpler_planes(layout, signed, parted):
            found.columns = layout.sources(plane)
        if table:
            own = deadline if deadline.remaining < math.inf else Deadline(TABLE_SECONDS)
            _find_estimates(found, design, parted, own)
            found.fragile = found.fragile or _changed_by_rounding(found, model, X, own)
        found.timed_out = False
    return found


def _find_rows(found: Diagnosis, design: Design, signed: Signed, deadline: Deadline) -> TiedRows:
    parted = split(oracle_on(signed.shard, BIAS in found.layout.constants, deadline))
    found.rows = np.unique(signed.owners[parted.decided])
    found.complete = len(parted.decided) == len(signed.owners)
    found.columns, near = map(found.layout.sources, (parted.plane, parted.fragile))
    found.fragile = [j for j in near if j not in design.levels] or near
    return parted


def _simpler_planes(
    layout: CoefficientLayout, signed: Signed, parted: TiedRows
) -> Iterable[Vector]:
    """A level that decides rows could as well be written as all the other levels of its category.

    To name the level itself, spare first the columns that are commonest among the tied rows.
    """
    if not len(parted.decided):
        return ()
    (decided,) = parted.cone.oracle.shards
    everywhere, among_decided = (
        filled(shard)[layout.starts[0] :].reshape(-1, layout.width).sum(axis=0)
        for shard in (signed.shard, decided)
    )
    order = np.lexsort((everywhere, everywhere - among_decided))[::-1].tolist()
    return with_fewer_columns(parted, list(map(layout.copies, order)))


def _find_estimates(found: Diagnosis, design: Design, parted: TiedRows, deadline: Deadline) -> None:
    omitted = {k for j in design.omitted for k in found.layout.copies(j)}
    oracle, plane = replace(parted.cone.oracle, deadline=deadline), parted.plane
    cone = parted.cone.narrowed(parted.cone.span.without(omitted, deadline), oracle)
    columns = [j for j in columns_of(oracle) if j not in omitted]
    found.estimates |= {j: "finite" for j in columns if cone.span.tails.get(j) == {}}
    if (dependent := aliased(cone)) is None:
        return
    found.estimates |= dict.fromkeys(dependent, "aliased")
    cone = cone.narrowed(cone.span.without(dependent, deadline))
    columns = [j for j in columns if j not in found.estimates]
    found.estimates |= {j: "finite" for j in columns if cone.span.tails.get(j) == {}}
    if not plane.keys().isdisjoint([*omitted, *dependent]):
        plane = _inside(cone)
    found.direction = plane
    if columns := [j for j in columns if j not in found.estimates]:
        for j, estimate in signs(cone, plane, columns):
            found.estimates[j] = estimate


def _inside(cone: Cone) -> Vector:
    plane = cone.find()
    assert isinstance(plane, dict), "a column that the others make up adds no hyperplane"
    return plane


def _changed_by_rounding(
    found: Diagnosis, model: Regression, X: Matrix, deadline: Deadline
) -> list[int]:
    """The columns whose rounding changes the answer, if it does."""
    design, layout = model.design, found.layout
    X, changed = to_twelve_digits(X, suspects(X).tolist(), deadline)
    # A column that repeats others to its very last digit was made to, and rounding would hide that.
    repeats = layout.sources(j for j, x in found.estimates.items() if x == "aliased")
    if not changed or not set(changed).isdisjoint(repeats):
        return []
    other = Diagnosis(layout)
    parted = _find_rows(other, design, signed_rows(model, X), deadline)
    _find_estimates(other, design, parted, deadline)
    assert found.rows is not None and other.rows is not None
    moved = [j for j, x in other.estimates.items() if found.estimates.get(j, x) != x]
    if not moved and other.complete == found.complete and np.array_equal(other.rows, found.rows):
        return []
    involved = {*layout.sources(moved), *found.columns}
    return [j for j in changed if j in involved] or changed


SMALL = 5000
_TWELVE_DIGITS = Context(prec=12)


def suspects(X: Matrix) -> Array:
    """All the columns of a small table. Of a large one, those whose first digits never change."""
    if X.shape[0] * X.shape[1] <= SMALL:
        return np.arange(X.shape[1])
    low, high = (dense(x).ravel().astype(float) for x in (X.values.min(0), X.values.max(0)))
    with np.errstate(invalid="ignore", over="ignore"):
        return np.flatnonzero((low < high) & (high - low < NARROW * np.maximum(-low, high)))


def to_twelve_digits(
    X: Matrix, columns: Sequence[int], deadline: Deadline
) -> tuple[Matrix, list[int]]:
    """The matrix with these columns rounded, and those of them that this changes."""
    cells: dict[int, dict[int, Number]] = {j: {} for j in columns}
    if columns:
        for i, row in enumerate(X.all_exact_rows()):
            deadline.check()
            for j in cells.keys() & row.keys():
                if (short := _TWELVE_DIGITS.divide(*row[j].as_integer_ratio())) != Fraction(row[j]):
                    cells[j][i] = short
    if not (cells := {j: some for j, some in cells.items() if some}):
        return X, []

    def source(rows: Array) -> list[Row]:
        found = zip(rows.tolist(), X.exact_rows(rows), strict=True)
        return [row | {j: some[i] for j, some in cells.items() if i in some} for i, row in found]

    values = X.values.astype(np.float64)
    values = values.tolil() if is_sparse(values) else values
    for j, some in cells.items():
        values[list(some), j] = list(map(nearest_float, some.values()))
    return Matrix(values.tocsr() if is_sparse(values) else values, X.names, source), list(cells)


def aliased(cone: Cone) -> list[int] | None:
    """The columns that are combinations of earlier ones on all the rows. None past the limit."""
    oracle, span = cone.oracle, cone.span
    free = [j for j in columns_of(oracle) if j not in span.tails]
    # With fewer rows than columns, the first columns are often enough to span all the others.
    if 0 < oracle.n_rows < len(free) and oracle.n_rows <= MAX_FREE:
        first, rest = free[: oracle.n_rows], free[oracle.n_rows :]
        if _with_all_rows(cone, span.without(rest, cone.deadline)).tails.keys() >= set(first):
            return rest
    if oracle.n_rows and len(free) > MAX_FREE:
        return None
    whole = _with_all_rows(cone, span)
    return [j for j in free if j not in whole.tails]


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
