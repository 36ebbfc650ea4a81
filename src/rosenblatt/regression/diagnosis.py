"""The whole diagnosis of a regression, in the order in which a time limit can cut it short."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.matrix import Matrix
from rosenblatt.regression import families
from rosenblatt.regression.cone import Cone
from rosenblatt.regression.design import TABLE_SECONDS, Design, Estimate, Regression
from rosenblatt.regression.digits import doubt_of, rounded, suspects
from rosenblatt.regression.estimates import aliased, signs
from rosenblatt.regression.families import CoefficientLayout, Signed
from rosenblatt.regression.ties import (
    TiedRows,
    columns_of,
    filled,
    split,
    with_fewer_columns,
)
from rosenblatt.solver.oracle import oracle_on
from rosenblatt.solver.rationals import BIAS, Vector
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
    oracle = oracle_on(signed.shard, BIAS in found.layout.constants, deadline)
    parted = split(oracle, found.layout.spread(doubt_of(design.digits)))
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
    X, changed = rounded(X, suspects(X).tolist(), design.digits, deadline)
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
