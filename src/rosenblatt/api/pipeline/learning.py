"""From parsed partitions to a model: measure the columns, code them, fit, and score."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from rosenblatt.api.pipeline.scoring import confusion, score_rows
from rosenblatt.core.arrays import Array, stacked
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import Label, Labels
from rosenblatt.core.messages import counted, warn
from rosenblatt.core.partitions import Parts
from rosenblatt.features.coder import Coder
from rosenblatt.features.coding import Coding
from rosenblatt.features.column_stats import ColumnStats
from rosenblatt.features.columns.classes import Classes
from rosenblatt.features.columns.parsing import Parsed
from rosenblatt.features.columns.schema import Schema
from rosenblatt.features.holdout import held_out, training_rows
from rosenblatt.features.missing import MissingCells
from rosenblatt.io.batches import Batch, Table
from rosenblatt.learning.fit.examples import Examples
from rosenblatt.learning.fit.fitting import TrainingSet, fit
from rosenblatt.learning.fitted import Fit
from rosenblatt.learning.settings import Settings
from rosenblatt.results.model import Model, Score, TrainingRecord

MAX_POINTS = 2000
QUICK_CELLS = 100_000


@dataclass(frozen=True)
class Plan:
    settings: Settings
    holdout: float | None
    positive: Label


def learn(table: Table, first: Batch, schema: Schema, plan: Plan, parts: Parts[Parsed]) -> Model:
    assert schema.label is not None
    held: Sequence[Array | None] = [None] * len(parts)
    if plan.holdout:
        labels = parts.gather(_labels)
        held = held_out(labels, plan.holdout, plan.settings.seed, schema.label.name)
    stats = ColumnStats.merged(parts.gather_with(held, _stats, schema), schema.label.name)
    coder = _coder(stats, schema, table.typed, plan)
    classes, width = coder.classes.values, coder.coding.width

    examples = parts.map_with(held, _examples, coder, stats.weighted)
    fitted = fit(TrainingSet(examples, classes, width, np.float32), plan.settings)
    fitted = Fit(fitted.classifier, fitted.history)  # A model does not go on learning.
    trained = Score(np.asarray(sum(examples.gather(_confusion, fitted, len(classes)))))
    record = TrainingRecord(trained)
    if plan.holdout:
        scores, unseen = zip(*parts.gather_with(held, _score_held_out, coder, fitted), strict=True)
        sum(unseen, MissingCells()).report()
        record = replace(record, tested=reduce(operator.add, scores))
    if width == len(schema.of_kind("numeric")) == 2:
        step = stats.n_rows // MAX_POINTS + 1
        points, codes = zip(*parts.gather(_points, coder.classes, step), strict=True)
        record = replace(record, points=(np.concatenate(points), np.concatenate(codes)))
    whole = len(first) == stats.labels.total() + stats.unlabelled.count
    if whole and trained.n_right < trained.n_rows and _is_quick(first, coder, plan):
        from rosenblatt.api.pipeline.status import training_status

        rows = np.concatenate(list(parts.gather_with(held, training_rows)))
        X = stacked([part.X for part in examples])
        status, blurred = training_status(first, rows, coder, X)
        record = replace(record, status=status, blurred=blurred)
    return Model(coder, fitted, record)


def _coder(stats: ColumnStats, schema: Schema, typed: bool, plan: Plan) -> Coder:
    assert schema.label is not None
    if stats.unlabelled.count:
        rows = counted(stats.unlabelled.count, "row")
        warn(f"Left out {rows} with no label: {stats.unlabelled}. See --missing.")
    classes = Classes.find(stats.labels, schema.label.name, typed)
    if plan.positive is not None:
        classes = classes.against_rest(plan.positive)
    if plan.holdout and stats.n_rows in (0, stats.labels.total()):
        raise DataError(f"a holdout of {plan.holdout} leaves no rows on one side")
    stats.missing.report()
    if not (coding := Coding.learn(stats)).width:
        raise DataError("the training rows give no features: their text has no words")
    return Coder(schema, coding, classes)


def _labels(part: Parsed) -> Labels:
    assert part.labels is not None
    return part.labels


def _stats(part: Parsed, held: Array | None, schema: Schema) -> ColumnStats:
    return ColumnStats.of(part, schema, training_rows(part, held))


def _examples(part: Parsed, held: Array | None, coder: Coder, weighted: bool) -> Examples:
    X, rows = coder.coding.encode(part), training_rows(part, held)
    labels = coder.classes.encode(_labels(part))[rows].astype(np.uint16)
    weights = np.ones(len(labels) * weighted) if part.weights is None else part.weights[rows]
    return Examples(X if rows.all() else X[rows], labels, weights)


def _confusion(part: Examples, fitted: Fit, n_classes: int) -> Array:
    return confusion(part.labels, fitted.choose(part.X), n_classes)


def _score_held_out(
    part: Parsed, held: Array | None, coder: Coder, fitted: Fit
) -> tuple[Score, MissingCells]:
    rows = ~training_rows(part, held)
    chosen = fitted.choose(coder.coding.encode_new(part)[rows])
    unseen = MissingCells(unseen=coder.coding.unseen(part, coder.schema))
    return score_rows(_labels(part)[rows], chosen, coder.classes), unseen


def _points(part: Parsed, classes: Classes, step: int) -> tuple[Array, Array]:
    rows = np.flatnonzero(_labels(part).present & ~np.isnan(part.numbers).any(axis=0))[::step]
    return part.numbers.T[rows], classes.encode(_labels(part))[rows]


def _is_quick(batch: Batch, coder: Coder, plan: Plan) -> bool:
    """Whether to ask for a proof that more passes could help, or could not."""
    linear = not (plan.settings.kernel or coder.schema.of_kind("text"))
    return linear and len(batch) * coder.coding.width <= QUICK_CELLS
