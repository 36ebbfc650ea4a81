"""`train`: fit a classifier on a table."""

import operator
import os
from dataclasses import replace
from functools import partial, reduce
from typing import cast

import numpy as np

from rosenblatt.cluster.running import runner
from rosenblatt.core.arrays import Array, quiet_underflow
from rosenblatt.core.errors import DataError, require_choice
from rosenblatt.core.files import PathLike, is_path, require_unread
from rosenblatt.core.labels import Label, Labels
from rosenblatt.core.language import checked_language
from rosenblatt.core.messages import counted, quoted
from rosenblatt.core.partitions import Parts
from rosenblatt.core.warnings import keeps_warnings, warn
from rosenblatt.features.classes import Classes
from rosenblatt.features.missing import MissingCells
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.schema import Schema
from rosenblatt.features.weights import as_class_weight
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
    Expand,
    KeepName,
    KernelName,
    KernelSettings,
    Multiclass,
    Penalty,
    PenaltyName,
    Settings,
)
from rosenblatt.training.counts import counted_out
from rosenblatt.training.folds import count_folds, cross_validate
from rosenblatt.training.holdout import hold_out, report_never_judged, require_both_sides
from rosenblatt.training.influence import Influence
from rosenblatt.training.job import Job
from rosenblatt.training.judging import judge, judge_earlier
from rosenblatt.training.learning import Learned, learn
from rosenblatt.training.model import Model, model_in
from rosenblatt.training.plan import Plan
from rosenblatt.training.reading import TrainingTable, read_training_rows
from rosenblatt.training.record import Choices, TrainingRecord, quality_warnings
from rosenblatt.training.repeats import Fingerprints, Seen
from rosenblatt.training.resume import Earlier
from rosenblatt.training.scoring import Tester
from rosenblatt.training.splits import Keys, keys_of
from rosenblatt.training.storage.models import load
from rosenblatt.training.storage.onnx import require_linear, to_onnx
from rosenblatt.training.summary import Summary

MAX_POINTS = 2000
"""The rows that a model of two features keeps, to draw."""
QUICK_CELLS = 100_000
"""A table of up to so many numbers is checked for whether more passes could help."""


@keeps_warnings
@quiet_underflow
def train(
    data: object,
    label: str | int | None = None,
    *,
    test: object = None,
    holdout: float | None = None,
    cv: int | None = None,
    group: str | int | None = None,
    time: str | int | None = None,
    positive: Label = None,
    expand: Expand = "auto",
    class_weight: ClassWeight | str = None,
    weights: object = None,
    probabilities: bool | None = None,
    resume: Model | PathLike | None = None,
    half_life: float | None = None,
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
        group: A column whose rows stay on one side of every holdout and fold. It is no feature.
        time: A column that orders the rows. The model is then judged on later rows than it saw.
        positive: A label to set against all the rest.
        expand: "none" for one weight for each number, level and word. "curves" adds curves, flags
            for missing cells, codes, parts of dates and pieces of words, and "pairs" also adds
            pairs of columns. "auto" chooses, on rows that the weights did not see.
        class_weight: "balanced", or a dict of labels and their weights.
        weights: The column that holds each row's weight, or an array. 0 leaves a row out.
        probabilities: Whether to calibrate the scores, on rows that the weights did not see.
        resume: A linear model to go on from, or its path. Its class weights, penalty and
            probabilities stay unless they are given here.
        half_life: So many rows later, a row counts half, in this table or a resumed model. The
            rows are in the order of `time`, or else of the table. The default is never to forget.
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
    earlier = None if resume is None else Earlier(_model_at(resume))
    kept = earlier.model.record.choices if earlier else Choices()
    own_margin = margin is not None or kernel is not None
    if expand == "auto" and kernel is not None:  # It bends the boundary itself.
        expand = "none"
    if margin is None:
        margin = MARGIN if kernel is None else KERNEL_MARGIN
    if kernel is not None:
        require_choice("kernel", kernel, KERNELS)
    settings = Settings(
        keep,
        multiclass,
        margin,
        max_passes=max_passes,
        tol="auto" if early_stop else None,
        shuffle=shuffle,
        seed=seed,
        penalty=_penalty(penalty, alpha, l1_ratio, kept.penalty),
        kernel=None if kernel is None else KernelSettings(kernel, gamma, degree, bound=bound),
        half_life=half_life,
    )
    if holdout is not None and test is not None:
        raise DataError("holdout must be a share below 1, and cannot go with a test file")
    by_label = kept.class_weight if class_weight is None else as_class_weight(class_weight)
    if probabilities is None:
        probabilities = bool(earlier and earlier.model.fit.calibration)
    if not settings.penalty and (alpha not in (None, 0, ALPHA) or l1_ratio not in (None, L1_RATIO)):
        warn("Without --penalty, --alpha and --l1-ratio have no effect.")
    if kernel is None and bound != "auto":
        warn("Without --kernel, --bound has no effect.")
    plan = Plan(
        settings,
        holdout,
        positive,
        cv,
        bool(probabilities),
        by_label,
        earlier,
        onnx is not None,
        expand,
        own_margin,
    )
    if onnx is not None:
        require_linear("a kernel" if kernel else "a vote" if keep == "vote" else None)
        require_unread(onnx, data, test, resume)
    options = Reading.of(train, {"label": label, **reading})

    with runner(workers, scheduler) as run:
        table, parts = read_training_rows(
            data, options, weights, group, time, plan, here=workers is None and scheduler is None
        )
        model, seen = run(parts, partial(_learn, table, plan, test is not None))
        paths = [os.fspath(x) if is_path(x) else None for x in (data, test)]
        names = table.name if paths[0] else None, paths[1]
        record = replace(model.record, sources=tuple(filter(None, paths)), names=names, lang=lang)
        if seen:
            tested = Tester(model, earlier, seen, table.roles.weights).score(test, options)
            record = record.with_tested(tested, "test")
    model = replace(model, record=record)
    for text in quality_warnings(record, model.target.spellings, model.fit.classifier):
        warn(text)
    if onnx is not None:
        to_onnx(model, onnx)
    return model


def _learn(
    table: TrainingTable, plan: Plan, tests: bool, parts: Parts[Parsed]
) -> tuple[Model, Seen | None]:
    """From parsed partitions to a model that has been judged, and what it saw if it `tests`."""
    job, earlier = _job(table, plan, parts), plan.earlier
    summary, classes = job.summary, job.classes
    n_folds = count_folds(job, table.roles)
    if plan.holdout or n_folds:
        report_never_judged(job)
    if earlier and earlier.model.record.row_weights and not summary.weighted:
        warn("The resumed model's rows had weights, and these have none. See --weights.")

    # Fit on all the training rows, and again without each fold.
    final = learn(job)
    schema = table.schema.read_by(final.encoder.columns)
    reduce(operator.add, parts.gather(MissingCells.of, schema.names_of("date"))).report()
    _report_unused(table, schema, final)
    prints = Fingerprints.of(job.parts, schema) if n_folds or plan.holdout or tests else None
    folds, calibration = None, None
    if prints and n_folds:
        folds, calibration = cross_validate(job, n_folds, final, prints)
    if earlier and plan.probabilities and (plan.blends(classes) or not calibration):
        calibration = earlier.calibration(calibration, job.evidence.share)

    # Judge the model.
    lacking, group, time = summary.unlabelled.count, table.roles.group, table.roles.time
    record = TrainingRecord(
        summary.n_lines,
        replace(
            final.trained.score(calibration),
            unlabelled=lacking,
            before=judge_earlier(job, earlier) if earlier else None,
        ),
        folds=folds and replace(folds, pooled=replace(folds.pooled, unlabelled=lacking)),
        choices=Choices(plan.class_weight, plan.settings.penalty),
        row_weights=summary.weighted,
        earlier_rows=earlier.n_rows if earlier else 0,
        memory=job.evidence.total,
        chosen=final.chosen,
        balance=final.balance,
        group=group.name if group else None,
        time=time.name if time else None,
    )
    if prints and plan.holdout:
        held = judge(job, final, prints)
        MissingCells(unseen=held.unseen).report()
        tested = replace(held.score(calibration), unlabelled=lacking)
        record = record.with_tested(tested, "holdout")
    if [column.kind for column in schema.features] == ["numeric"] * 2:
        step = summary.n_lines // MAX_POINTS + 1
        points, codes = zip(*parts.gather(_points, classes, step), strict=True)
        record = replace(record, points=(np.concatenate(points), np.concatenate(codes)))
    if record.trained.accuracy < 1 and _can_prove(table, summary, plan, final):
        from rosenblatt.training.status import training_status  # It loads the solver.

        status, lost_to_rounding = training_status(table.first, job, schema, final.encoder)
        record = replace(record, status=status, lost_to_rounding=lost_to_rounding)

    # Drop the features that affect no score.
    encoder, classifier = final.encoder, final.fit.classifier
    if isinstance(classifier, Linear):
        encoder, w = encoder.pruned(classifier.w)
        classifier = Linear(w, classifier.b)
        record = replace(record, influence=Influence.measure(job.recent.sample, schema, encoder, w))
    fitted = replace(final.fit, classifier=classifier, calibration=calibration)
    model = Model(earlier.model.schema if earlier else schema, encoder, classes, fitted, record)
    return model, prints.seen(job.split) if prints and tests else None


def _job(table: TrainingTable, plan: Plan, parts: Parts[Parsed]) -> Job:
    """Set the holdout aside, and find the classes."""
    assert table.schema.label is not None
    if table.first.weights is not None:
        parts = counted_out(parts, table.schema)
    keys = Keys.of(parts.gather(keys_of), table.schema.label.name)
    split = hold_out(keys, table.roles, plan)
    summary = Summary.of_all(parts, keys.by_partition(split))
    job = Job(parts, keys, split, summary, table.schema, _classes(summary, table, plan), plan)
    if plan.holdout:
        require_both_sides(job)
    if not plan.earlier and np.count_nonzero(job.recent.sizes) < 2 <= np.count_nonzero(job.sizes):
        raise DataError(
            f"with a half-life of {plan.settings.half_life:g}, the rows that are not forgotten all "
            "have one class; it is a number of rows, so give a longer one"
        )
    return job


def _report_unused(table: TrainingTable, schema: Schema, final: Learned) -> None:
    used = {column.name for column in [*schema.features, *table.roles.columns]}
    for column in table.schema.features:
        if column.name not in used:
            what = "the parts of its dates" if column.kind == "date" else "the pieces of its words"
            why = (
                "the table is too small to tell whether"
                if final.chosen.too_small
                else "nothing shows that"
            )
            warn(f"Left out column {quoted(column.name)}: {why} {what} help.")


def _can_prove(table: TrainingTable, summary: Summary, plan: Plan, final: Learned) -> bool:
    """Whether it is quick to prove that more passes could help, or could not."""
    seeks_all_right = not (plan.settings.kernel or plan.settings.penalty or plan.earlier)
    small = (
        len(table.first) == summary.n_read and summary.n_read * final.encoder.width <= QUICK_CELLS
    )
    return seeks_all_right and final.chosen.expand == "none" and final.encoder.is_exact and small


def _model_at(given: Model | PathLike) -> Model:
    return cast(Model, load(given) if is_path(given) else model_in(given))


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


def _classes(summary: Summary, table: TrainingTable, plan: Plan) -> Classes:
    assert table.schema.label is not None
    if summary.unlabelled.count:
        rows = counted(summary.unlabelled.count, "row")
        warn(f"Left out {rows} with no label: {summary.unlabelled}. See --missing.")
    elif summary.weighted and len(summary.labels) < 2 and not plan.earlier:
        raise DataError("only one class has a weight above 0; at least two classes are needed")
    column = table.schema.label
    if plan.earlier and summary.labels:
        classes = plan.earlier.classes(summary, column.name, column.typed, plan.positive)
    else:
        classes = Classes.find(summary.labels, column.name, column.typed, column.category)
        classes = classes if plan.positive is None else classes.against_rest(plan.positive)
    return classes


def _labels(part: Parsed) -> Labels:
    assert part.labels is not None
    return part.labels


def _points(part: Parsed, classes: Classes, step: int) -> tuple[Array, Array]:
    rows = np.flatnonzero(_labels(part).present & ~np.isnan(part.numbers).any(axis=0))[::step]
    return part.numbers.T[rows], classes.encode(_labels(part))[rows]
