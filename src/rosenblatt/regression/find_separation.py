"""`find_separation`: why a regression will not converge."""

from collections.abc import Mapping

import numpy as np

from rosenblatt.core.arrays import quiet_underflow
from rosenblatt.core.deadline import Deadline, require_seconds
from rosenblatt.core.labels import Label
from rosenblatt.core.reporting import report
from rosenblatt.core.warnings import keeps_warnings, warn
from rosenblatt.io.options import Names, Reading
from rosenblatt.regression.design import Family, Regression
from rosenblatt.regression.diagnosis import Diagnosis, diagnose
from rosenblatt.regression.model_table import ModelOptions
from rosenblatt.regression.reading import read_question
from rosenblatt.regression.separation import (
    Kind,
    Name,
    Separation,
    Tables,
    Value,
    coefficient_names,
)


@keeps_warnings
@quiet_underflow
def find_separation(
    X: object,
    y: object = None,
    intercept: bool = True,
    positive: Label = None,
    *,
    formula: str | None = None,
    family: Family | None = None,
    weights: object = None,
    order: Names | None = None,
    time_limit: float | None = None,
    drop_incomplete: bool = False,
    **reading: object,
) -> Separation:
    """Decide exactly which estimates of a regression are finite: all of them only with "none".

    Args:
        X, y, intercept, positive, **reading: As in `check`. X may also be a model of statsmodels,
            or its result, which needs no other argument.
        formula: The model in formulaic's syntax, such as "low ~ C(race) * smoke", or
            "dead + alive ~ dose" for successes and failures, or "Surv(days, died) ~ x".
            Fixed effects or strata follow a bar: "y ~ x | firm + year". It is run as Python code.
        family: "binomial", "multinomial", "ordinal", "poisson" or "cox". The default is
            binomial for two classes, multinomial for more, and cox with Surv().
        weights: A column or an array of frequencies. A row of weight 0 is absent. For a response
            of proportions, they are the numbers of trials.
        order: The classes of an ordinal model from the lowest, or a multinomial one's from its
            reference.
        time_limit: Seconds, after which whatever is not yet proved is "undecided".
        drop_incomplete: As every verb takes it. A regression leaves such rows out in any case.

    >>> X = [[0, 1], [0, 2], [0, 3], [0, 4], [1, 1], [1, 3]]
    >>> found = find_separation(X, [0, 1, 1, 0, 1, 1])
    >>> found
    Separation(kind='quasi-complete', columns=[0], rows=[4, 5])
    >>> found.coefficients
    {'Intercept': 'finite', 0: '+inf', 1: 'finite'}
    """
    require_seconds(time_limit)
    options = ModelOptions(bool(intercept), positive, formula, family, weights, order)
    asked = read_question(X, y, Reading.of(find_separation, reading), options, time_limit)
    return separation_of(asked.model, asked.deadline)


def separation_of(
    model: Regression, deadline: Deadline, separating: list[Name] | None = None, table: bool = True
) -> Separation:
    """`separating` are the columns of a hyperplane that is proved to separate the same rows."""
    found = diagnose(model, deadline, table)
    name = model.design.matrix.name
    columns = list(map(name, found.columns))
    if found.rows is None and separating:
        found.rows, found.complete = np.arange(len(model.rows)), True
        columns = separating
    rows = [] if found.rows is None else model.origin.positions(model.rows[found.rows])
    separation = Separation(
        _kind(model, found),
        columns,
        rows,
        model,
        _tables(model, found, found.estimates, "undecided") if table else None,
        None if found.direction is None else _tables(model, found, found.direction, 0),
        list(map(name, found.fragile)),
        found.timed_out,
        _aliases(model, found),
    )
    if separation.fragile and table:
        warn(report.fragility(separation))
    return separation


def _kind(model: Regression, found: Diagnosis) -> Kind:
    """A conditional logit has no effects to estimate, so a stratum of one outcome does no harm."""
    if found.rows is None:
        return "undecided"
    if found.complete:
        return "complete"
    fates = [found.estimates.get(j) for j in found.layout.tables(model.design.columns)[0]]
    in_strata = model.is_stratified and set(fates) <= {"finite", "aliased"}
    return "quasi-complete" if len(found.rows) and not in_strata else "none"


def _aliases(model: Regression, found: Diagnosis) -> dict[Name, list[Name]]:
    """Each class of a multinomial model has the same."""
    columns = found.layout.tables(model.design.columns)[0]
    names = dict(zip(columns, coefficient_names(model), strict=True))
    return {
        names[j]: [names[k] for k in others]
        for j, others in found.relations.items()
        if j in names and others is not None
    }


def _tables(
    model: Regression, found: Diagnosis, values: Mapping[int, Value], otherwise: Value
) -> Tables[Value]:
    names, tables = coefficient_names(model), {}
    owners = model.classes[1:] if model.family == "multinomial" else [None]
    for owner, columns in zip(owners, found.layout.tables(model.design.columns), strict=True):
        tables[owner] = {x: values.get(j, otherwise) for x, j in zip(names, columns, strict=True)}
    return tables
