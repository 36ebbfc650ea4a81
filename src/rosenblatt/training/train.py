"""`train`: fit a classifier on a table."""

import os
from dataclasses import replace
from functools import partial
from typing import cast

from rosenblatt.api.pipeline.learning import learn
from rosenblatt.cluster.running import runner
from rosenblatt.core.arguments import require_choice
from rosenblatt.core.arrays import quiet_underflow
from rosenblatt.core.errors import DataError
from rosenblatt.core.files import PathLike, is_path
from rosenblatt.core.host.outputs import require_unread
from rosenblatt.core.labels import Label
from rosenblatt.core.language import checked_language
from rosenblatt.core.messages import warn
from rosenblatt.features.schema import Schema
from rosenblatt.features.weights import as_class_weight
from rosenblatt.io.options import Reading
from rosenblatt.results.training.doubts import doubts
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
from rosenblatt.training.model import Model, model_in
from rosenblatt.training.plan import Plan
from rosenblatt.training.reading import read_training_rows
from rosenblatt.training.record import Choices
from rosenblatt.training.resume import Earlier
from rosenblatt.training.scoring import score_test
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

    def vet(schema: Schema) -> None:
        if onnx is not None:
            require_no_text(schema)

    with runner(workers, scheduler) as run:
        source, parts = read_training_rows(
            data, options, weights, earlier.model.coder if earlier else None, vet
        )
        model = run(parts, partial(learn, source, plan))
        paths = [os.fspath(x) if is_path(x) else None for x in (data, test)]
        names = source.name if paths[0] else None, paths[1]
        record = replace(model.record, sources=tuple(filter(None, paths)), names=names, lang=lang)
        if test is not None:
            record = replace(record, tested=score_test(model, test, options), tested_on="test")
    for doubt in doubts(record, model.coder.classes.spellings, model.fit.classifier):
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
