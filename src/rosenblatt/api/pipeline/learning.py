"""From parsed partitions to a model: measure the columns, code them, fit, and judge."""

from dataclasses import replace

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import Labels
from rosenblatt.core.messages import counted, warn
from rosenblatt.core.partitions import Parts
from rosenblatt.features.classes import Classes
from rosenblatt.features.coder import Coder
from rosenblatt.features.column_stats import ColumnStats
from rosenblatt.features.parsing import Parsed
from rosenblatt.rule.classifiers import Linear
from rosenblatt.training.folds import can_calibrate, cross_validate, require_rows_for_folds
from rosenblatt.training.job import Job
from rosenblatt.training.model import Model
from rosenblatt.training.plan import Plan
from rosenblatt.training.reading import Source
from rosenblatt.training.record import Choices, TrainingRecord
from rosenblatt.training.splits import Split, draw

MAX_POINTS = 2000
QUICK_CELLS = 100_000


def learn(source: Source, plan: Plan, parts: Parts[Parsed]) -> Model:
    schema = source.schema
    assert schema.label is not None
    splits = [Split()] * len(parts)
    if plan.holdout or plan.n_folds > 1:
        labels, seed = parts.gather(_labels), plan.settings.seed
        splits = draw(labels, plan.holdout, plan.n_folds, seed, schema.label.name)
    job = Job(parts, splits, schema, plan)
    stats = job.stats()
    classes = _classes(stats, source, plan)
    earlier, totals = plan.earlier, classes.totals(stats.trained)
    calibrated = earlier and earlier.model.fit.calibration and not earlier.gains(classes)
    in_folds = plan.cv or (plan.probabilities and (can_calibrate(totals) or not calibrated))
    if in_folds:
        require_rows_for_folds(plan, totals, classes)
    if earlier and earlier.model.record.row_weights and not stats.weighted:
        warn("The resumed model's rows had weights, and these have none. See --weights.")
    stats.missing.report()

    final = job.learn(stats, classes)
    folds, calibration = cross_validate(job, final) if in_folds else (None, None)
    if earlier and plan.probabilities and (plan.blends(classes) or not calibration):
        calibration = earlier.calibration(calibration, stats.n_rows)
    choices = Choices(plan.class_weight, plan.settings.penalty)
    record = TrainingRecord(final.trained.score(calibration), folds=folds, choices=choices)
    record = replace(
        record, row_weights=stats.weighted, earlier_rows=earlier.n_rows if earlier else 0
    )
    if plan.holdout:
        held = job.judge_held_out(final, classes.totals(stats.labels - stats.trained))
        record = replace(record, tested=held.score(calibration), tested_on="holdout")
    if final.coder.coding.width == len(schema.of_kind("numeric")) == 2:
        step = stats.n_rows // MAX_POINTS + 1
        points, codes = zip(*parts.gather(_points, classes, step), strict=True)
        record = replace(record, points=(np.concatenate(points), np.concatenate(codes)))
    if record.trained.n_right < stats.n_rows and _is_quick(source, stats.n_read, plan, final.coder):
        from rosenblatt.api.pipeline.status import training_status

        rows = np.concatenate(list(parts.gather_with(splits, _training)))
        status, blurred = training_status(source.first, rows, final.coder)
        record = replace(record, status=status, blurred=blurred)
    coder = replace(final.coder, schema=earlier.model.coder.schema) if earlier else final.coder
    return _pruned(Model(coder, replace(final.fit, calibration=calibration), record))


def _pruned(model: Model) -> Model:
    if not isinstance(kept := model.fit.classifier, Linear):
        return model
    coding, w = model.coder.coding.pruned(kept.w)
    fitted = replace(model.fit, classifier=Linear(w, kept.b))
    return Model(replace(model.coder, coding=coding), fitted, model.record)


def _classes(stats: ColumnStats, source: Source, plan: Plan) -> Classes:
    assert source.schema.label is not None
    if stats.unlabelled.count:
        rows = counted(stats.unlabelled.count, "row")
        warn(f"Left out {rows} with no label: {stats.unlabelled}. See --missing.")
    elif stats.weighted and len(stats.labels) < (1 if plan.earlier else 2):
        found = "every weight is 0" if not stats.labels else "only one class has a weight above 0"
        raise DataError(f"{found}; at least two classes are needed")
    column = source.schema.label.name
    if plan.earlier and stats.labels:
        classes = plan.earlier.classes(stats, column, source.typed, plan.positive)
    else:
        classes = Classes.find(stats.labels, column, source.typed)
        classes = classes if plan.positive is None else classes.against_rest(plan.positive)
    if plan.holdout and stats.n_rows in (0, stats.labels.total()):
        raise DataError(f"a holdout of {plan.holdout} leaves no rows on one side")
    return classes


def _labels(part: Parsed) -> Labels:
    assert part.labels is not None
    return part.labels


def _training(part: Parsed, split: Split) -> Array:
    return split.training(part)


def _points(part: Parsed, classes: Classes, step: int) -> tuple[Array, Array]:
    rows = np.flatnonzero(_labels(part).present & ~np.isnan(part.numbers).any(axis=0))[::step]
    return part.numbers.T[rows], classes.encode(_labels(part))[rows]


def _is_quick(source: Source, n_rows: int, plan: Plan, coder: Coder) -> bool:
    """Whether to ask for a proof that more passes could help, or could not."""
    settings = plan.settings
    plain = not (
        settings.kernel or settings.penalty or plan.earlier or coder.schema.of_kind("text")
    )
    return plain and len(source.first) == n_rows and n_rows * coder.coding.width <= QUICK_CELLS
