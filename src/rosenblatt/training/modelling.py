"""From a table's parsed partitions to a model that has been judged."""

import operator
from dataclasses import replace
from functools import reduce

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import Labels
from rosenblatt.core.messages import counted, quoted
from rosenblatt.core.partitions import Parts
from rosenblatt.core.warnings import warn
from rosenblatt.features.classes import Classes
from rosenblatt.features.missing import MissingCells
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.schema import Schema
from rosenblatt.io.options import Reading
from rosenblatt.rule.classifiers import Linear
from rosenblatt.training.counts import counted_out
from rosenblatt.training.fit.calibration import Calibration
from rosenblatt.training.folds import count_folds, cross_validate
from rosenblatt.training.holdout import hold_out, report_never_judged, require_both_sides
from rosenblatt.training.influence import Influence
from rosenblatt.training.job import Job
from rosenblatt.training.judging import judge, judge_earlier, unseen_levels
from rosenblatt.training.learning import Learned, learn
from rosenblatt.training.model import Model
from rosenblatt.training.plan import Plan
from rosenblatt.training.reading import TrainingTable
from rosenblatt.training.record import Choices, Folds, TrainingRecord
from rosenblatt.training.remedies import tried_remedy
from rosenblatt.training.repeats import Fingerprints
from rosenblatt.training.scoring import Tester
from rosenblatt.training.splits import Keys, keys_of
from rosenblatt.training.summary import Summary

MAX_POINTS = 2000
"""The rows that a model of two features keeps, to draw."""
QUICK_CELLS = 100_000
"""A table of up to so many numbers is checked for whether more passes could help."""


def make_model(
    table: TrainingTable, plan: Plan, test: object, reading: Reading, parts: Parts[Parsed]
) -> Model:
    job, earlier = _job(table, plan, parts), plan.earlier
    n_folds = count_folds(job, table.roles)
    if plan.holdout or n_folds:
        report_never_judged(job)

    # Fit on all the training rows, and again without each fold.
    final = learn(job)
    schema = table.schema.read_by(final.encoder.columns)
    missing = reduce(operator.add, parts.gather(MissingCells.of, schema.names_of("date")))
    missing.report()
    _report_unused(table, schema, final)
    if plan.holdout or n_folds or (schema.date_parts and final.chosen.n_rows):
        _advise_time(table)
    prints = Fingerprints(job.parts, schema)
    folds, calibration = cross_validate(job, n_folds, final, prints) if n_folds else (None, None)
    if earlier and plan.probabilities and (plan.blends(job.classes) or not calibration):
        calibration = earlier.calibration(calibration, job.evidence.share)

    # Say what it learned from, and drop the features that affect no score.
    record = _record(table, job, final, folds, calibration)
    record = replace(record, gaps=bool(missing.missing), points=_some_points(job, schema, parts))
    if record.trained.accuracy < 1 and _can_prove(table, job.summary, plan, final):
        from rosenblatt.training.status import training_status  # It loads the solver.

        status, lost_to_rounding = training_status(table.first, job, schema, final.encoder)
        record = replace(record, status=status, lost_to_rounding=lost_to_rounding)
    encoder, classifier = final.encoder, final.fit.classifier
    if isinstance(classifier, Linear):
        encoder, w = encoder.pruned(classifier.w)
        classifier = Linear(w, classifier.b)
        record = replace(record, influence=Influence.measure(job.recent.sample, schema, encoder, w))
    fitted = replace(final.fit, classifier=classifier, calibration=calibration)
    model = Model(earlier.model.schema if earlier else schema, encoder, job.classes, fitted, record)

    # Judge it.
    if plan.holdout:
        held = judge(job, final, prints)
        MissingCells(unseen=unseen_levels(job, final.encoder)).report()
        score = replace(held.score(calibration), unlabelled=record.trained.unlabelled)
        record = record.with_tested(score, "holdout")
    elif test is not None:
        tester = Tester(model, earlier, prints.seen(job.split), table.roles.weights)
        record = record.with_tested(tester.score(test, reading), "test")
    remedy = tried_remedy(replace(model, record=record), job)
    return replace(model, record=replace(record, remedy=remedy))


def _record(
    table: TrainingTable,
    job: Job,
    final: Learned,
    folds: Folds | None,
    calibration: Calibration | None,
) -> TrainingRecord:
    plan, summary, earlier = job.plan, job.summary, job.plan.earlier
    lacking, group, time = summary.unlabelled.count, table.roles.group, table.roles.time
    before = judge_earlier(job, earlier) if earlier else None
    return TrainingRecord(
        summary.n_lines,
        replace(final.trained.score(calibration), unlabelled=lacking, before=before),
        folds=folds and replace(folds, pooled=replace(folds.pooled, unlabelled=lacking)),
        choices=Choices(plan.class_weight, plan.settings.penalty),
        row_weights=summary.weighted,
        weights_column=table.roles.weights,
        earlier_rows=earlier.n_rows if earlier else 0,
        memory=job.evidence.total,
        chosen=final.chosen,
        balance=final.balance,
        group=group.name if group else None,
        time=time.name if time else None,
    )


def _advise_time(table: TrainingTable) -> None:
    if not table.roles.time and (column := table.find_time()) is not None:
        warn(
            f"Column {quoted(column)} holds dates, but rows were set aside at random. If the model "
            f"is for later rows, that flatters it: give --time {quoted(column)}."
        )


def _some_points(job: Job, schema: Schema, parts: Parts[Parsed]) -> tuple[Array, Array] | None:
    if [column.kind for column in schema.features] != ["numeric"] * 2:
        return None
    step = job.summary.n_lines // MAX_POINTS + 1
    points, codes = zip(*parts.gather(_points, job.classes, step), strict=True)
    return np.concatenate(points), np.concatenate(codes)


def _job(table: TrainingTable, plan: Plan, parts: Parts[Parsed]) -> Job:
    """Set the holdout aside, and find the classes."""
    assert table.schema.label is not None
    if table.first.weights is not None:
        parts = counted_out(parts, table.schema)
    keys = Keys.of(parts.gather(keys_of), table.schema.label.name)
    split = hold_out(keys, table.roles, plan)
    summary = Summary.of_all(parts, keys.by_partition(split))
    job = Job(parts, keys, split, summary, table.schema, _classes(summary, table, plan), plan)
    if plan.earlier and plan.earlier.model.record.row_weights and not summary.weighted:
        warn("The resumed model's rows had weights, and these have none. See --weights.")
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
