"""An estimator's columns come in any units, and the rule learns one in small units very slowly.

So with a margin, it learns on columns in like units, and its weights are then put in the caller's.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rosenblatt.core.arrays import Array, Values, blocks, dense, is_sparse, require_finite, stacked
from rosenblatt.core.errors import DataError
from rosenblatt.core.partitions import Parts, Spool
from rosenblatt.rule.classifiers import Classifier, Linear, Voted
from rosenblatt.rule.settings import Settings
from rosenblatt.rule.state import State, Units
from rosenblatt.training.fit.examples import SAMPLE_ROWS, Examples
from rosenblatt.training.fit.fitted import Fit
from rosenblatt.training.fit.fitting import TrainingSet, count_rows, fit
from rosenblatt.training.fit.stopping import are_standardised

SAMPLE_CELLS, FEWEST_ROWS = 2**20, 64
BLOCK_CELLS = 2**22
UNLIKE, FAR = 5, 3
"""Columns stay as they are unless one's unit is so many times another's, or unless the average
row is so many standard deviations from the origin."""
UNLIKE_IF_WIDE = 100
"""Where the rows are too few for the columns, their sizes may be all that tells signal from noise,
as among principal components."""
FILLED, RARELY_FILLED, MOSTLY_EMPTY = 0.5, 0.1, 0.25
"""Shares of cells that are not 0: of a column, of a column, and of a whole table."""

Change = Callable[[Values, Array], tuple[Values, Array]]
"""From some weights and their biases, to the same in other units."""


def fit_in_any_units(data: TrainingSet, settings: Settings, start: Fit | Linear | None) -> Fit:
    """As `fit`. One that goes on from another keeps its units."""
    units = None
    if isinstance(start, Fit) and start.learner and start.learner.manner == settings.manner:
        units = start.learner.units
    elif settings.margin and not settings.partial and not _is_standardised(data):
        unlike = UNLIKE_IF_WIDE if data.can_memorise(count_rows(data.parts)) else UNLIKE
        units = _units(_sample(data), settings.intercept, unlike)
    if units is None:
        return fit(data, settings, start)

    def inward(w: Values, b: Array) -> tuple[Values, Array]:
        return _times(w, units.scale), b + w @ units.centre

    def outward(w: Values, b: Array) -> tuple[Values, Array]:
        own = _times(w, 1 / units.scale)
        return own, b - own @ units.centre

    if isinstance(start, Fit):
        start = _changed_fit(start, inward, units)
    elif start:
        start = Linear(*inward(dense(start.w), start.b))
    fitted = fit(replace(data, parts=_in_units(data.parts, units)), settings, start)
    return _changed_fit(fitted, outward, units)


def _is_standardised(data: TrainingSet) -> bool:
    """A quick test, whose sums the stop rule needs anyway."""
    return are_standardised(np.asarray(sum(data.parts.gather(Examples.column_sums))))


def _sample(data: TrainingSet) -> Values:
    count = min(SAMPLE_ROWS, max(FEWEST_ROWS, SAMPLE_CELLS // data.width))
    return stacked(list(data.parts.gather(Examples.spaced_rows, -(-count // len(data.parts)))))


@np.errstate(all="ignore")
def _units(sample: Values, intercept: bool, unlike: float) -> Units | None:
    """None if the columns will do as they are, or hold what the fit will refuse.

    A column that is mostly filled is standardised. Any other keeps its zeros, and is divided by its
    typical value. But rare values up to 1, such as tf-idf, were weighed against one another.
    """
    n, width = sample.shape
    used = np.unique(sample.indices) if is_sparse(sample) else np.arange(width)
    X = np.asarray(dense(sample[:, used]) if is_sparse(sample) else sample, float)
    counts, peaks = np.count_nonzero(X, axis=0), abs(X).max(axis=0, initial=0)
    if not (counts.any() and np.isfinite(peaks).all()):
        return None
    X = X / np.where(counts, peaks, 1)
    typical, deviation = np.sqrt(np.sum(X**2, axis=0) / np.maximum(counts, 1)), X.std(axis=0)
    is_flag = typical == 1  # It has one value beside 0.
    centred = (counts > FILLED * n) & ~is_flag & intercept
    scale = peaks * np.where(centred, deviation, typical)
    centre = peaks * X.mean(axis=0) * centred

    rare = (counts < RARELY_FILLED * n) | (counts.sum() < MOSTLY_EMPTY * n * width)
    stays = (rare & (peaks <= 1)) | (scale == 0)
    sizes = scale[~stays]
    if largest_rare := scale[stays].max(initial=0):
        sizes = np.append(sizes, largest_rare)
    top = sizes.max()
    is_near = np.linalg.norm(centre / top) <= FAR * np.linalg.norm(sizes / top)
    if is_near and top <= unlike * sizes.min():
        return None
    units = Units(np.zeros(width), np.ones(width))
    units.centre[used[~stays]], units.scale[used[~stays]] = centre[~stays], scale[~stays]
    return units


def _in_units(parts: Parts[Examples], units: Units) -> Parts[Examples]:
    """A copy, which goes to a temporary file if it is large."""
    if parts.remote:
        return parts.map(_standardised, slice(None), units)
    return Spool(_standardised(x, rows, units) for x in parts for rows in blocks(x.X, BLOCK_CELLS))


@np.errstate(all="ignore")
def _standardised(part: Examples, rows: slice, units: Units) -> Examples:
    given, first = part.X[rows], part.first_row + (rows.start or 0)
    require_finite(given, part.names, first)
    if is_sparse(given):
        from scipy import sparse

        centres = sparse.kron(np.ones((given.shape[0], 1)), units.centre[None], format="csr")
        X = sparse.csr_array(given.astype(float) - centres)
        X.data /= units.scale[X.indices]
    else:
        X = (given - units.centre) / units.scale
    return Examples(
        X.astype(given.dtype), part.labels[rows], part.importance[rows], part.names, first
    )


@np.errstate(over="ignore")
def _times(w: Values, factors: Array) -> Values:
    product = w.multiply(factors).tocsr() if is_sparse(w) else w * factors
    product = product.astype(w.dtype)
    if not np.isfinite(product.data if is_sparse(product) else product).all():
        raise DataError("the weights overflowed the range of floats; rescale the data")
    return product


def _changed_fit(fitted: Fit, change: Change, units: Units) -> Fit:
    learner = fitted.to_resume()
    if learner:
        w, b, visits, lag_w, lag_b = learner.state
        lags = change(lag_w, lag_b) if lag_w.size else (lag_w, lag_b)
        learner = replace(learner, state=State(*change(w, b), visits, *lags), units=units)
    return Fit(_changed(fitted.classifier, change), fitted.history, learner)


def _changed(kept: Classifier, change: Change) -> Classifier:
    if isinstance(kept, Voted):  # Each update is a multiple of a support row.
        support, shifts = change(kept.support, np.zeros(kept.support.shape[0]))
        bias_steps = kept.bias_steps + kept.steps * shifts[kept.log[:, 1]]
        start = Linear(*change(kept.start.w, kept.start.b))
        return replace(kept, start=start, support=support, bias_steps=bias_steps)
    assert isinstance(kept, Linear)
    return Linear(*change(dense(kept.w), kept.b))
