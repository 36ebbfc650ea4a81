"""`train`: fit a classifier on a table."""

import os
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np

from rosenblatt.cluster.running import runner
from rosenblatt.core.arrays import Array, quiet_underflow
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.errors import DataError, require_choice
from rosenblatt.core.files import PathLike, is_path, require_unread
from rosenblatt.core.labels import Label, Labels
from rosenblatt.core.language import checked_language
from rosenblatt.core.matrix import Matrix, as_matrix
from rosenblatt.core.messages import counted, warn
from rosenblatt.core.partitions import Memory, Parts
from rosenblatt.core.sample import Labelled, Origin, Status, assemble
from rosenblatt.features.classes import Classes
from rosenblatt.features.coder import Coder
from rosenblatt.features.column_stats import ColumnStats
from rosenblatt.features.exact import exact_matrix, find_levels
from rosenblatt.features.parsing import Parsed, parse
from rosenblatt.features.schema import Schema
from rosenblatt.features.weights import as_class_weight
from rosenblatt.io.batches import Batch
from rosenblatt.io.options import Reading
from rosenblatt.rule.classifiers import Linear
from rosenblatt.rule.settings import (
    ALPHA,
    KERNEL_MARGIN,
    KERNELS,
    L1_RATIO,
    MARGIN,
    Bound,
    ClassWeight,
    KeepName,
    KernelName,
    KernelSettings,
    Multiclass,
    Penalty,
    PenaltyName,
    Settings,
    Tolerance,
)
from rosenblatt.separability.check import pairs_of, verdict_on
from rosenblatt.solver.oracle import Problem
from rosenblatt.training.folds import can_calibrate, cross_validate, require_rows_for_folds
from rosenblatt.training.job import Job
from rosenblatt.training.model import Model, model_in
from rosenblatt.training.plan import Plan
from rosenblatt.training.reading import TrainingTable, read_training_rows
from rosenblatt.training.record import Choices, TrainingRecord, quality_warnings
from rosenblatt.training.resume import Earlier
from rosenblatt.training.scoring import score_test
from rosenblatt.training.splits import Split, draw
from rosenblatt.training.storage.models import load
from rosenblatt.training.storage.onnx import require_linear, require_no_text, to_onnx


@quiet_underflow
def train(
    data: object,
    label: str | int | None = None,
    *,
    test: object = None,
    holdout: float | None = None,
    cv: int | None = None,
    positive: Label = None,
    class_weight: ClassWeight | str = None,
    weights: object = None,
    probabilities: bool | None = None,
    resume: Model | PathLike | None = None,
    onnx: PathLike | None = None,
    keep: KeepName = "auto",
    multiclass: Multiclass = "joint",
    margin: float | None = None,
    kernel: KernelName | None = None,
    gamma: float | None = None,
    degree: int = 3,
    bound: Bound = "auto",
    penalty: PenaltyName | None = None,
    alpha: float | None = None,
    l1_ratio: float | None = None,
    max_passes: int | None = None,
    early_stop: bool = True,
    shuffle: bool = True,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    lang: str | None = None,
    **reading: object,
) -> Model:
    """Fit a perceptron on a table, preparing its columns.

    Args:
        data: A path to a file or a folder, a table, or a Dask DataFrame.
        label: The label column, by name or by position from 1. The default is the last.
        test: Other labelled rows, on which to measure the accuracy.
        holdout: Or else the share of the rows to set aside for that.
        cv: Measure it in so many stratified folds, and then train on all the rows.
        positive: A label to set against all the rest.
        class_weight: "balanced", or a dict of labels and their weights.
        weights: The column that holds each row's weight, or an array. 0 leaves a row out.
        probabilities: Whether to calibrate the scores, on rows that the weights did not see.
        resume: A linear model to go on from, or its path. Its class weights, penalty and
            probabilities stay unless they are given here.
        onnx: Also export the model to this path. What cannot be is refused before training.
        keep: Which weights make the model: "auto", "last", "average", "vote" or "pocket".
        multiclass: "joint" for one model, or "ovr" for each class against the rest.
        margin: Also update on rows that are right by less than this. 0 is the classic rule.
        kernel: "linear", "poly" or "rbf", to learn in the dual form, with `gamma` and `degree`.
        bound: A kernel's soft margin, as in `KernelPerceptron`.
        penalty: "l2", "l1" or "elasticnet", with `alpha` (0.0001) and `l1_ratio` (0.15).
        early_stop: If false, go on until a pass makes no update, or until `max_passes`.
        workers: Start a local Dask cluster of so many processes.
        scheduler: Or else join the cluster at this address.
        lang: "en" or "zh", for the text, plot and page.
        **reading: `columns`, `ignore`, `numeric`, `categorical`, `text`, `header`, `skip`,
            `delimiter`, `quote`, `decimal`, `missing`, `encoding`, `sheet` and `format`.

    >>> model = train({"hours": [1, 2, 8, 9], "result": ["fail", "fail", "pass", "pass"]})
    >>> model.predict({"hours": [0, 7]}).tolist()
    ['fail', 'pass']
    """
    lang = checked_language(lang)
    if margin is None:
        margin = MARGIN if kernel is None else KERNEL_MARGIN
    tol: Tolerance = "auto" if early_stop else None
    settings = Settings(
        keep, multiclass, margin, max_passes=max_passes, tol=tol, shuffle=shuffle, seed=seed
    )
    earlier = (
        None
        if resume is None
        else Earlier(load(resume) if is_path(resume) else cast(Model, model_in(resume)))
    )
    kept = earlier.model.record.choices if earlier else Choices()
    settings = replace(settings, penalty=_penalty(penalty, alpha, l1_ratio, kept.penalty))
    if kernel is not None:
        require_choice("kernel", kernel, KERNELS)
        settings = replace(settings, kernel=KernelSettings(kernel, gamma, degree, bound=bound))
    if holdout is not None and test is not None:
        raise DataError("holdout must be a share below 1, and cannot go with a test file")
    by_label = kept.class_weight if class_weight is None else as_class_weight(class_weight)
    if probabilities is None:
        probabilities = bool(earlier and earlier.model.fit.calibration)
    if not settings.penalty and (alpha not in (None, 0, ALPHA) or l1_ratio not in (None, L1_RATIO)):
        warn("Without --penalty, --alpha and --l1-ratio have no effect.", verb=True)
    if kernel is None and bound != "auto":
        warn("Without --kernel, --bound has no effect.", verb=True)
    plan = Plan(settings, holdout, positive, cv, bool(probabilities), by_label, earlier)
    if onnx is not None:
        require_linear("a kernel" if kernel else "a vote" if keep == "vote" else None)
        require_unread(onnx, data, test, resume)
    options = Reading.of(train, {"label": label, **reading})

    def check_columns(schema: Schema) -> None:
        if onnx is not None:
            require_no_text(schema)

    with runner(workers, scheduler) as run:
        source, parts = read_training_rows(
            data, options, weights, earlier.model.coder if earlier else None, check_columns
        )
        model = run(parts, partial(learn, source, plan))
        paths = [os.fspath(x) if is_path(x) else None for x in (data, test)]
        names = source.name if paths[0] else None, paths[1]
        record = replace(model.record, sources=tuple(filter(None, paths)), names=names, lang=lang)
        if test is not None:
            record = replace(record, tested=score_test(model, test, options), tested_on="test")
    for doubt in quality_warnings(record, model.coder.classes.spellings, model.fit.classifier):
        warn(doubt, verb=True)
    model = replace(model, record=record)
    if onnx is not None:
        to_onnx(model, onnx)
    return model


def _penalty(
    name: PenaltyName | None, alpha: float | None, l1_ratio: float | None, kept: Penalty | None
) -> Penalty | None:
    """What the caller has not said is as in the resumed model, or else the default."""
    strength, ratio = ALPHA, L1_RATIO
    if kept and name is None:
        name, strength, ratio = "elasticnet", kept.l1 + kept.l2, kept.l1 / (kept.l1 + kept.l2)
    return Penalty.named(
        name, strength if alpha is None else alpha, ratio if l1_ratio is None else l1_ratio
    )


MAX_POINTS = 2000
QUICK_CELLS = 100_000


def learn(source: TrainingTable, plan: Plan, parts: Parts[Parsed]) -> Model:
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


def _classes(stats: ColumnStats, source: TrainingTable, plan: Plan) -> Classes:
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


def _is_quick(source: TrainingTable, n_rows: int, plan: Plan, coder: Coder) -> bool:
    """Whether to ask for a proof that more passes could help, or could not."""
    settings = plan.settings
    plain = not (
        settings.kernel or settings.penalty or plan.earlier or coder.schema.of_kind("text")
    )
    return plain and len(source.first) == n_rows and n_rows * coder.coding.width <= QUICK_CELLS


SECONDS = 0.5
FEW_CLASSES = 10


def training_status(batch: Batch, training: Array, coder: Coder) -> tuple[Status, bool]:
    """The verdict on the training rows as they were typed, and whether rounding undid it."""
    schema = coder.schema
    assert schema.label is not None
    coded = exact_matrix(batch, schema, find_levels(Memory([batch]), schema))
    labels = coder.classes.encode(schema.label.labels(batch))
    rows = np.flatnonzero(training & ~coded.incomplete)
    status = _multiclass_status(coded.matrix.take(rows), labels[rows])
    if status != "separable" or coded.lacking:
        return "undecided" if status == "separable" else status, False
    features = coder.coding.encode(parse(batch, schema))[training]
    return status, _multiclass_status(as_matrix(features), labels[training]) == "inseparable"


def _multiclass_status(matrix: Matrix, labels: Array) -> Status:
    """One inseparable pair defeats any linear model, but separable pairs promise nothing."""
    if not 2 <= len(set(labels.tolist())) <= FEW_CLASSES:
        return "undecided"
    sample = assemble(Memory([Labelled(matrix, Labels.given(labels))]), Origin())
    deadline = Deadline(SECONDS)
    statuses = [verdict_on(Problem(sample, x, True), deadline).status for x in pairs_of(sample)]
    if "inseparable" in statuses:
        return "inseparable"
    return statuses[0] if len(statuses) == 1 else "undecided"
