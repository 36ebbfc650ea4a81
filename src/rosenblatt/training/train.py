"""`train`: fit a classifier on a table."""

import os
from dataclasses import replace
from functools import partial
from typing import cast

from rosenblatt.cluster.running import runner
from rosenblatt.core.arrays import quiet_underflow
from rosenblatt.core.errors import DataError, require_choice
from rosenblatt.core.files import PathLike, is_path, require_unread
from rosenblatt.core.labels import Label
from rosenblatt.core.language import checked_language
from rosenblatt.core.warnings import keeps_warnings, warn
from rosenblatt.features.weights import as_class_weight
from rosenblatt.io.options import Reading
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
from rosenblatt.training.model import Model, model_in
from rosenblatt.training.modelling import make_model
from rosenblatt.training.plan import Plan
from rosenblatt.training.quality import quality_warnings, seen_before
from rosenblatt.training.reading import read_training_rows
from rosenblatt.training.record import Choices
from rosenblatt.training.resume import Earlier
from rosenblatt.training.storage.models import load
from rosenblatt.training.storage.onnx import require_linear, to_onnx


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
        resume: A linear model to go on from, or its path. Its class weights, penalty,
            probabilities and columns of weights, groups and times stay unless they are given here.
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
        model = run(parts, partial(make_model, table, plan, test, options))
    paths = [os.fspath(x) if is_path(x) else None for x in (data, test)]
    names = table.name if paths[0] else None, paths[1]
    record = replace(model.record, sources=tuple(filter(None, paths)), names=names, lang=lang)
    model = replace(model, record=record)
    for text in quality_warnings(model) + (seen_before(record, earlier.model) if earlier else []):
        warn(text)
    if onnx is not None:
        to_onnx(model, onnx)
    return model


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
