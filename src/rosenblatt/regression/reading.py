"""The caller's data and model options as a `Regression`. The source is read once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rosenblatt.core.arrays import Array, is_dask, is_sparse, is_table, numpy_types
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.errors import DataError
from rosenblatt.core.files import is_path
from rosenblatt.core.labels import Sides, is_missing
from rosenblatt.core.matrix import Matrix
from rosenblatt.core.sample import Sample
from rosenblatt.features.samples import read_sample, require_one_label, with_order_of
from rosenblatt.features.weights import as_amounts, require_no_gaps, require_one_each
from rosenblatt.io.batches import Batch
from rosenblatt.io.options import Reading
from rosenblatt.io.sources import open_table
from rosenblatt.regression import outcomes
from rosenblatt.regression.design import Design, Regression, plain_design
from rosenblatt.regression.fitted import is_fit, regression_of_fit
from rosenblatt.regression.model_table import ModelOptions, Observations, RegressionTable, presence
from rosenblatt.regression.outcomes import Outcomes


@dataclass(frozen=True)
class Question:
    model: Regression
    deadline: Deadline
    """It began once the source was read."""
    sample: Sample | None = None
    """If the model's columns and classes are the table's own, so that a verdict has them too."""


def read_question(
    X: object, y: object, reading: Reading, options: ModelOptions, time_limit: float | None
) -> Question:
    if is_fit(X):
        arrays = y, options.weights, options.order
        if any(x is not None for x in arrays) or options != ModelOptions() or reading != Reading():
            raise DataError(
                "a fit has its own response, rows, columns and weights, so give no others"
            )
        return Question(regression_of_fit(X), Deadline(time_limit))
    data = _observations(X, y, reading, options)
    model = _regression(data, options, deadline := Deadline(time_limit))
    is_own = data.counts is None and data.formula is None
    return Question(model, deadline, data.sample if is_own else None)


def _observations(X: object, y: object, reading: Reading, options: ModelOptions) -> Observations:
    require_one_label(y, reading)
    has_trials = options.weights is not None and options.may_be_proportions
    counts = None if y is None else outcomes.counts_in(y, options.family, has_trials)
    labels = y if counts is None else presence(counts)
    named = options.formula is not None or options.weights_column is not None
    named = named or (options.weights is not None and (y is None or is_path(X)))
    if named or (options.family == "poisson" and y is None) or options.family == "cox":
        with open_table(X, reading, y=labels) as (table, first):
            batch = Batch.joined(list(table.batches))
        table = replace(table, batches=())
        found = RegressionTable(X, table, first, batch, reading, options).observations()
    else:
        drop = y is None or reading != Reading() or is_path(X)
        drop = drop or _may_have_gaps(X) or _may_have_gaps(labels)
        found = Observations(read_sample(X, labels, reading, drop, lone=counts is not None))
    if options.weights is not None and options.weights_column is None:
        weights = as_amounts(options.weights, "weight")
        require_one_each(weights, found.sample.n_rows + found.sample.origin.n_left_out)
        require_no_gaps(weights, "row {}".format)
        found = replace(found, weights=weights)
    if y is not None:
        name = getattr(y, "name", None)
        found = replace(found, sample=with_order_of(y, found.sample), counts=counts)
        found = replace(found, response=name if isinstance(name, str) and name else None)
    return found


def _may_have_gaps(data: Any) -> bool:
    """Rows without any are taken as they are, with no copy and with a design matrix's names."""
    if is_table(data) and len(numpy_types(data)) != 1:
        return True
    if data is None or is_dask(data):
        return False
    data = data.to_numpy() if hasattr(data, "iloc") else data
    cells = data.tocsr().data if is_sparse(data) else data
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "biuf":
        return np.ma.is_masked(cells) or bool(np.isnan(cells).any())
    return any(map(is_missing, np.array(cells, object).flat))


def _regression(data: Observations, options: ModelOptions, deadline: Deadline) -> Regression:
    sample = data.sample.in_memory()
    origin = sample.origin
    kept = np.arange(sample.n_rows) if origin.kept is None else origin.kept
    found = _outcomes(data, sample, kept, options)
    intercept = options.intercept or found.family == "ordinal"  # Its thresholds are intercepts.
    if data.formula is None:
        design = plain_design(sample, found.rows, intercept)
        aside = [options.weights_column, data.response]
        origin = replace(origin, unused=[name for name in origin.unused if name not in aside])
    else:
        from rosenblatt.regression.formula_terms import formula_design

        formula, variables = data.formula[0], data.formula[1].take(kept)

        def place(row: int) -> str:
            return origin.of([row]).name(0)

        if formula.offsets and found.family == "multinomial" and options.family is None:
            raise DataError(
                "an offset suggests counts, but by default each value of the response would be a "
                "class; name the family, as with family='poisson' (--family poisson)"
            )
        for term in formula.offsets:
            found = found.with_offset(formula.values(term, variables.frame), str(term), place)
        try:
            design = formula_design(formula, variables, found.rows, intercept, place, deadline)
        except TimeoutError:  # With no time left, the diagnosis is undecided.
            design = Design(Matrix(np.zeros((len(kept), 0)), ()), intercept, formula=formula.text)
        design = replace(design, intercept=design.intercept or found.family == "ordinal")
    groups = {name: codes[kept] for name, codes in data.groups.items()}
    periods = None if data.survival is None else data.survival[kept, :2]
    response, weighted = data.response or origin.label, data.weights is not None
    return found.regression(design, origin, response, weighted, groups, periods)


def _outcomes(data: Observations, sample: Sample, kept: Array, options: ModelOptions) -> Outcomes:
    present = np.ones(len(kept), bool) if data.weights is None else data.weights[kept] > 0
    if not present.any():
        raise DataError("every weight is 0, so there are no rows")
    if data.counts is None and data.survival is None:
        return outcomes.of_classes(sample, present, options.family, options.positive, options.order)
    if options.positive is not None or options.order is not None:
        raise DataError(
            "positive= and order= (--positive, --order) name classes; times and counts have none"
        )
    if data.counts is not None:
        return outcomes.of_counts(data.counts[kept], options.family).among(present)
    assert data.survival is not None
    return outcomes.of_events(data.survival[kept, 2], present)


def regression_on_pair(
    sample: Sample, sides: Sides, members: Sequence[Array], intercept: bool
) -> Regression:
    """Only its rows and columns are asked for, so it needs no baselines."""
    whole, signs = sample.whole(), sample.signs(sides)
    rows = np.sort(np.concatenate(members))
    outcome, words = (signs[whole.codes[rows]] > 0).astype(np.int8), outcomes.spelled(sample, sides)
    design = Design(whole.matrix, intercept)
    return Regression(design, "binomial", rows, outcome, sides.pair, words, sample.origin)
