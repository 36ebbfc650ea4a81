"""From parsed partitions to a model: measure the columns, code them, learn, and score."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rosenblatt.api.scoring import confusion, score_rows
from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import counted, warn
from rosenblatt.core.partitions import Parts
from rosenblatt.features.coding import Coding
from rosenblatt.features.column_stats import ColumnStats
from rosenblatt.features.columns.classes import Classes, key_of, require_few
from rosenblatt.features.columns.parsing import Parsed
from rosenblatt.features.columns.schema import Schema
from rosenblatt.features.missing import MissingCells
from rosenblatt.learning.classifiers import Classifier
from rosenblatt.learning.fit.examples import Examples
from rosenblatt.learning.fit.fitting import TrainingSet, fit
from rosenblatt.learning.settings import Settings
from rosenblatt.results.model import Model, Score


@dataclass(frozen=True)
class Plan:
    settings: Settings
    holdout: float
    positive: Any


def learn(parts: Parts, schema: Schema, typed: bool, plan: Plan) -> Model:
    assert schema.label is not None
    each = iter(parts.gather_with(range(len(parts)), _stats, schema, plan))
    stats = next(each)
    for other in each:
        require_few(stats.labels, schema.label.name)
        stats.absorb(other)
    if stats.unlabelled.count:
        rows = counted(stats.unlabelled.count, "row")
        warn(f"Left out {rows} with no label: {stats.unlabelled}.")
    classes = Classes.find(stats.labels, schema.label.name, typed)
    if plan.positive is not None:
        classes = classes.against_rest(plan.positive)
    if plan.holdout and stats.n_rows in (0, stats.labels.total()):
        raise DataError(f"a holdout of {plan.holdout} leaves no rows on one side")
    stats.gaps.report()

    coding, n_classes = Coding.learn(stats), len(classes.values)
    if not coding.width:
        raise DataError("the training rows give no features: their text has no words")
    examples = parts.map_with(range(len(parts)), _examples, coding, classes, plan)
    result = fit(TrainingSet(examples, classes.values, coding.width, np.float32), plan.settings)
    trained = Score(np.asarray(sum(examples.gather(_confusion, result.classifier, n_classes))))
    model = Model(schema, coding, classes, result.classifier, result.history, trained)
    if plan.holdout:
        scores, gaps = zip(
            *parts.gather_with(range(len(parts)), _score_held_out, model, plan), strict=True
        )
        sum(gaps, MissingCells()).report()
        model = replace(model, _tested=sum(scores[1:], scores[0]))
    if coding.width == len(schema.of_kind("numeric")) == 2:
        points, labels = zip(*parts.gather(_points, classes, stats.n_rows // 2000 + 1), strict=True)
        model = replace(model, _points=(np.concatenate(points), np.concatenate(labels)))
    return model


def training_rows(part: Parsed, number: int, plan: Plan) -> Array:
    """The rows that have a label and are not held out. Each class gives up its share."""
    assert part.labels is not None
    rows = part.labels.present
    if plan.holdout and rows.any():
        keys = np.unique(list(map(key_of, part.labels.levels)), return_inverse=True)[1]
        draws = np.random.PCG64([plan.settings.seed, number]).random_raw(len(part))
        order = np.lexsort((draws, np.append(keys, 0)[part.labels.codes]))
        order = order[rows[order]]
        turns = np.floor(np.arange(len(order) + 1) * plan.holdout + 0.5)
        rows[order[np.diff(turns) > 0]] = False
    return rows


def _stats(part: Parsed, number: int, schema: Schema, plan: Plan) -> ColumnStats:
    return ColumnStats.of(part, schema, training_rows(part, number, plan))


def _examples(part: Parsed, number: int, coding: Coding, classes: Classes, plan: Plan) -> Examples:
    assert part.labels is not None
    X, rows = coding.encode(part), training_rows(part, number, plan)
    labels = classes.encode(part.labels)[rows].astype(np.uint16)
    return Examples(X if rows.all() else X[rows], labels)


def _confusion(part: Examples, classifier: Classifier, n_classes: int) -> Array:
    return confusion(part.labels, classifier.scores(part.X), n_classes)


def _score_held_out(
    part: Parsed, number: int, model: Model, plan: Plan
) -> tuple[Score, MissingCells]:
    assert part.labels is not None
    rows = ~training_rows(part, number, plan)
    scores = model._classifier.scores(model._coding.encode(part)[rows])
    labels = replace(part.labels, codes=part.labels.codes[rows])
    unseen = MissingCells(unseen=model._coding.unseen(part, model._schema))
    return score_rows(labels, scores, model._classes), unseen


def _points(part: Parsed, classes: Classes, step: int) -> tuple[Array, Array]:
    assert part.labels is not None
    rows = np.flatnonzero(part.labels.present & ~np.isnan(part.numbers).any(axis=0))[::step]
    return part.numbers.T[rows], classes.encode(part.labels)[rows]
