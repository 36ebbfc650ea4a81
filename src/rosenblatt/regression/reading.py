"""The caller's data and model options as a `Regression`. The source is read once."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.errors import DataError
from rosenblatt.core.files import is_path
from rosenblatt.core.labels import Sides
from rosenblatt.core.matrix import Matrix
from rosenblatt.core.sample import Sample
from rosenblatt.features.samples import read_sample, require_one_label
from rosenblatt.features.weights import as_amounts
from rosenblatt.io.batches import Batch
from rosenblatt.io.memory import declared_order
from rosenblatt.io.options import Reading
from rosenblatt.io.sources import open_table
from rosenblatt.regression import outcomes
from rosenblatt.regression.design import Design, Regression, plain_design
from rosenblatt.regression.model_table import ModelOptions, Observations, RegressionTable, presence
from rosenblatt.regression.outcomes import ABSENT

if TYPE_CHECKING:
    pass


def read_observations(
    X: object, y: object, reading: Reading, drop_incomplete: bool, options: ModelOptions
) -> Observations:
    require_one_label(y, reading)
    counts = None if y is None else outcomes.counts_in(y, options.family)
    labels = y if counts is None else presence(counts)
    named = options.formula is not None or options.weights_column is not None
    named = named or (options.weights is not None and is_path(X))  # It may have weights of its own.
    if named or (options.family == "poisson" and y is None):
        with open_table(X, reading, y=labels) as (table, first):
            batch = Batch.joined(list(table.batches))
        source = RegressionTable(
            X, replace(table, batches=()), first, batch, reading, drop_incomplete
        )
        found = source.observations(options)
    else:
        found = Observations(
            read_sample(X, labels, reading, drop_incomplete, lone=counts is not None)
        )
    if options.weights is not None and options.weights_column is None:
        origin = found.sample.origin
        n_rows = found.sample.n_rows + origin.dropped + (origin.weightless or 0)
        weights = as_amounts(options.weights, "weight")
        found = replace(found, present=outcomes.present_rows(weights, n_rows, "row {}".format))
    if y is not None:
        origin = replace(found.sample.origin, label_order=declared_order(y))
        name = getattr(y, "name", None)
        found = replace(found, sample=replace(found.sample, origin=origin), counts=counts)
        found = replace(found, response=name if isinstance(name, str) and name else None)
    return found


def regression_of(data: Observations, options: ModelOptions, deadline: Deadline) -> Regression:
    sample = data.sample.in_memory()
    origin = sample.origin
    kept = np.arange(sample.n_rows) if origin.kept is None else origin.kept
    present = np.ones(len(kept), bool) if data.present is None else data.present[kept]
    if data.counts is None:
        found = outcomes.of_classes(
            sample, present, options.family, options.positive, options.order
        )
    elif options.positive is not None or options.order is not None:
        raise DataError("positive= and order= (--positive, --order) name classes; counts have none")
    else:
        found = outcomes.of_counts(data.counts[kept], options.family).among(present)
    if not len(rows := np.flatnonzero(found.codes != ABSENT)):
        raise DataError("no row has any weight, successes or failures")

    intercept = options.intercept or found.family == "ordinal"  # Its thresholds are intercepts.
    if data.formula is None:
        design = plain_design(sample, rows, intercept)
        aside = [options.weights_column, data.response]
        unused = [name for name in origin.unused if name not in aside]
    else:
        from rosenblatt.regression.formula_terms import formula_design

        formula, variables = data.formula[0], data.formula[1].take(kept)
        try:
            design = formula_design(
                formula, variables, rows, intercept, lambda i: origin.of([i]).name(0), deadline
            )
        except TimeoutError:  # With no time left, the diagnosis is undecided.
            design = Design(Matrix(np.zeros((len(kept), 0)), ()), intercept, formula=formula.text)
        design, unused = (
            replace(design, intercept=design.intercept or found.family == "ordinal"),
            [],
        )
    return Regression(
        design,
        found.family,
        rows,
        found.codes[rows],
        found.classes,
        found.spellings,
        replace(origin, unused=unused),
        data.response or origin.label,
        data.present is not None,
    )


def regression_on_pair(
    sample: Sample, sides: Sides, members: Sequence[Array], intercept: bool
) -> Regression:
    """Only its rows and columns are asked for, so it needs no baselines."""
    whole, signs = sample.whole(), sample.signs(sides)
    rows = np.sort(np.concatenate(members))
    outcome, words = (signs[whole.codes[rows]] > 0).astype(np.int8), outcomes.spelled(sample, sides)
    design = Design(whole.matrix, intercept)
    return Regression(design, "binomial", rows, outcome, sides.pair, words, sample.origin)
