"""`train`: fit a classifier on a table."""

from dataclasses import replace
from functools import partial

from rosenblatt.api.pipeline.learning import Plan, learn
from rosenblatt.api.pipeline.scoring import score_test
from rosenblatt.cluster.running import runner
from rosenblatt.core.arrays import quiet_underflow
from rosenblatt.core.errors import DataError
from rosenblatt.core.files import is_path
from rosenblatt.core.labels import Label
from rosenblatt.core.options import require_choice, require_real
from rosenblatt.features.columns.inference import infer
from rosenblatt.features.columns.parsing import parse_all
from rosenblatt.io.reading import Reading
from rosenblatt.io.sources import open_table
from rosenblatt.learning.settings import (
    KERNEL_MARGIN,
    KERNELS,
    MARGIN,
    KeepName,
    KernelName,
    KernelSettings,
    Multiclass,
    Settings,
    Tolerance,
)
from rosenblatt.results.model import Model


@quiet_underflow
def train(
    data: object,
    label: str | int | None = None,
    *,
    test: object = None,
    holdout: float | None = None,
    positive: Label = None,
    keep: KeepName = "auto",
    multiclass: Multiclass = "joint",
    margin: float | None = None,
    kernel: KernelName | None = None,
    gamma: float | None = None,
    degree: int = 3,
    max_passes: int | None = None,
    early_stop: bool = True,
    shuffle: bool = True,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    **reading: object,
) -> Model:
    """Fit a perceptron on a table, preparing its columns.

    Args:
        data: A path to a file or a folder, a table, or a Dask DataFrame.
        label: The label column, by name or by position from 1. The default is the last.
        test: Other labelled rows, on which to measure the accuracy.
        holdout: Or else the share of the rows to set aside for that.
        positive: A label to set against all the rest.
        keep: Which weights make the model: "auto", "last", "average", "vote" or "pocket".
        multiclass: "joint" for one model, or "ovr" for each class against the rest.
        margin: Also update on rows that are right by less than this. 0 is the classic rule.
        kernel: "linear", "poly" or "rbf", to learn in the dual form, with `gamma` and `degree`.
        early_stop: If false, go on until a pass makes no update, or until `max_passes`.
        workers: Start a local Dask cluster of so many processes.
        scheduler: Or else join the cluster at this address.
        **reading: `columns`, `ignore`, `numeric`, `categorical`, `text`, `header`, `skip`,
            `delimiter`, `quote`, `decimal`, `missing`, `encoding`, `sheet` and `format`.

    >>> model = train({"hours": [1, 2, 8, 9], "result": ["fail", "fail", "pass", "pass"]})
    >>> model.predict({"hours": [0, 7]}).tolist()
    ['fail', 'pass']
    """
    if margin is None:
        margin = MARGIN if kernel is None else KERNEL_MARGIN
    tol: Tolerance = "auto" if early_stop else None
    settings = Settings(
        keep, multiclass, margin, max_passes=max_passes, tol=tol, shuffle=shuffle, seed=seed
    )
    if holdout is not None:
        require_real("holdout", holdout, above_zero=True)
        if holdout >= 1 or test is not None:
            raise DataError("holdout must be a share below 1, and cannot go with a test file")
    if kernel is not None:
        require_choice("kernel", kernel, KERNELS)
        settings = replace(settings, kernel=KernelSettings(kernel, gamma, degree))
    plan = Plan(settings, holdout, positive)
    options = Reading.of(train, {"label": label, **reading})

    with runner(workers, scheduler) as run:
        with open_table(data, options) as (table, first):
            schema = infer(table, first, options)
            parts = parse_all(table.batches, schema)
        model = run(parts, partial(learn, table, first, schema, plan))
        record = replace(model.record, sources=tuple(filter(is_path, [data, test])))
        if test is not None:
            record = replace(record, tested=score_test(model, test, options))
    return replace(model, record=record)
