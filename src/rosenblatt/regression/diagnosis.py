"""The whole diagnosis of a regression, in the order in which a time limit can cut it short."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.matrix import Matrix
from rosenblatt.regression import families
from rosenblatt.regression.cone import Cone
from rosenblatt.regression.design import TABLE_SECONDS, Estimate, Regression
from rosenblatt.regression.digits import doubt_of, left_by_rounding, rounded, suspects
from rosenblatt.regression.effects import absorbed
from rosenblatt.regression.estimates import Relations, aliased, relations, signs
from rosenblatt.regression.families import CoefficientLayout, Signed
from rosenblatt.regression.risk_sets import risk_sets
from rosenblatt.regression.ties import (
    TiedRows,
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
    relations: Relations = field(default_factory=dict)
    direction: Vector | None = None
    fragile: list[int] = field(default_factory=list)
    """Columns of the design on whose last digits the answer rests."""
    timed_out: bool = False


def signed_rows(model: Regression, X: Matrix, deadline: Deadline) -> Signed:
    outcome, count = model.outcome, len(model.classes)
    match model.family:
        case "multinomial":
            return families.multinomial(X, outcome, count, model.design.intercept)
        case "ordinal":
            return families.ordinal(X, outcome, count)
        case "cox":
            assert model.periods is not None
            strata = model.numbered_groups()[:, 0]
            return risk_sets(X, outcome == 1, model.periods, strata, deadline)
    successes, failures = outcome != 0, (outcome != 1) | (model.family == "poisson")
    if model.groups:
        return absorbed(X, model.numbered_groups(), successes, failures, deadline)
    return families.binomial(X, successes, failures)


def diagnose(model: Regression, deadline: Deadline, table: bool) -> Diagnosis:
    """Without `table`, only the rows and the columns."""
    found = Diagnosis(CoefficientLayout.of(model), timed_out=True)
    with suppress(TimeoutError), one_thread(len(model.rows) * model.design.matrix.shape[1]):
        deadline.check()
        signed, parted = _find_rows(found, model, X := model.matrix(), deadline)
        for plane in _simpler_planes(found.layout, signed, parted):
            found.columns = found.layout.sources(plane)
        if table:
            own = deadline if deadline.remaining < math.inf else Deadline(TABLE_SECONDS)
            _find_estimates(found, model, X, parted, own)
            if not found.fragile:
                columns = suspects(X, parted.beyond_floats)
                found.fragile = _changed_by_rounding(found, model, X, columns, own)
        found.timed_out = False
    return found


def _find_rows(
    found: Diagnosis, model: Regression, X: Matrix, deadline: Deadline
) -> tuple[Signed, TiedRows]:
    signed, doubt = signed_rows(model, X, deadline), doubt_of(model.design.digits)
    found.layout = layout = CoefficientLayout.of(model, signed.effects or 0)
    parted = _split(signed, layout, doubt, deadline)
    found.rows, found.complete = signed.decided(parted.decided, parted.plane, deadline)
    found.columns, near = map(layout.sources, (parted.plane, parted.fragile))
    found.fragile = [j for j in near if j not in model.design.levels] or near
    if signed.effects is not None:
        tied = np.delete(np.arange(len(signed.shard)), parted.decided)
        differences = signed.shard.values[tied][:, signed.effects :]
        found.fragile = found.fragile or left_by_rounding(X.values, differences, doubt)
    return signed, parted


def _split(signed: Signed, layout: CoefficientLayout, doubt: Array, deadline: Deadline) -> TiedRows:
    return split(oracle_on(signed.shard, BIAS in layout.constants, deadline), layout.spread(doubt))


def _simpler_planes(
    layout: CoefficientLayout, signed: Signed, parted: TiedRows
) -> Iterable[Vector]:
    """A level that decides rows could as well be written as all the other levels of its category.

    To name the level itself, spare first the columns that are commonest among the tied rows.
    """
    if not len(parted.decided) or not layout.width:
        return ()
    (decided,) = parted.cone.oracle.shards
    everywhere, among_decided = (
        filled(shard)[layout.starts[0] :].reshape(-1, layout.width).sum(axis=0)
        for shard in (signed.shard, decided)
    )
    order = np.lexsort((everywhere, everywhere - among_decided))[::-1].tolist()
    return with_fewer_columns(parted, list(map(layout.copies, order)))


def _find_estimates(
    found: Diagnosis, model: Regression, X: Matrix, parted: TiedRows, deadline: Deadline
) -> None:
    omitted = {k for j in model.design.omitted for k in found.layout.copies(j)}
    oracle, plane = replace(parted.cone.oracle, deadline=deadline), parted.plane
    cone = parted.cone.narrowed(parted.cone.span.without(omitted, deadline), oracle)
    columns = list(chain.from_iterable(found.layout.tables(model.design.columns)))
    found.estimates |= {j: "finite" for j in columns if cone.span.tails.get(j) == {}}
    if not model.groups or model.family == "cox":
        dependent = aliased(cone)
    elif len(found.estimates) < len(columns):
        dependent = _absorbed_columns(model, X, found.layout, deadline)
    else:
        dependent = {}
    if dependent is None:
        return
    found.relations = dependent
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


def _absorbed_columns(
    model: Regression, X: Matrix, layout: CoefficientLayout, deadline: Deadline
) -> Relations:
    """As `aliased`. It takes all the rows again, since those of decided groups were set aside."""
    every = np.ones(len(model.rows), bool)
    signed = absorbed(X, model.numbered_groups(), every, every, deadline)
    own = CoefficientLayout.of(model, first := signed.effects or 0)
    span = _split(signed, own, np.zeros(own.width), deadline).cone.span
    shift = layout.starts[0] - first
    return {
        j + shift: [k + shift for k in others or () if k >= first]
        for j, others in relations(span, range(first + own.width)).items()
        if j >= first
    }


def _inside(cone: Cone) -> Vector:
    plane = cone.find()
    assert isinstance(plane, dict), "a column that the others make up adds no hyperplane"
    return plane


def _changed_by_rounding(
    found: Diagnosis, model: Regression, X: Matrix, columns: Array, deadline: Deadline
) -> list[int]:
    """The columns whose rounding changes the answer, if it does."""
    design, layout = model.design, found.layout
    X, changed = rounded(X, columns.tolist(), design.digits, deadline)
    # A column that repeats others to its very last digit was made to, and rounding would hide that.
    repeats = layout.sources(j for j, x in found.estimates.items() if x == "aliased")
    if not changed or not set(changed).isdisjoint(repeats):
        return []
    other = Diagnosis(layout)
    _, parted = _find_rows(other, model, X, deadline)
    _find_estimates(other, model, X, parted, deadline)
    assert found.rows is not None and other.rows is not None
    moved = [j for j, x in other.estimates.items() if found.estimates.get(j, x) != x]
    if not moved and other.complete == found.complete and np.array_equal(other.rows, found.rows):
        return []
    involved = {*layout.sources(moved), *found.columns}
    return [j for j in changed if j in involved] or changed
