"""`train`: its arguments, and the ways in which its rows arrive."""

from contextlib import ExitStack
from dataclasses import replace
from itertools import accumulate
from typing import Any

import numpy as np

from rosenblatt.api.pipeline import Plan, learn, training_rows
from rosenblatt.api.scoring import score_table
from rosenblatt.core.arrays import is_dask
from rosenblatt.core.errors import DataError, require_extra
from rosenblatt.core.options import require_choice, require_real
from rosenblatt.core.partitions import Spool
from rosenblatt.features.columns.classes import read_labels, require_few
from rosenblatt.features.columns.parsing import Parsed, parse, parse_all
from rosenblatt.features.columns.schema import Schema, infer
from rosenblatt.features.exact import exact_matrix
from rosenblatt.io import memory as frames
from rosenblatt.io.batches import Batch
from rosenblatt.io.reading import Reading
from rosenblatt.io.sources import open_table
from rosenblatt.learning.settings import (
    KERNEL_MARGIN,
    KERNELS,
    MARGIN,
    KernelSettings,
    Settings,
)
from rosenblatt.results.model import Model

QUICK_CELLS = 100_000
"""On a table this small, ask for a proof of whether more passes could help."""


def train(
    data: Any,
    label: str | int | None = None,
    *,
    test: Any = None,
    holdout: float | None = None,
    positive: Any = None,
    keep: str = "auto",
    multiclass: str = "joint",
    margin: float | None = None,
    kernel: str | None = None,
    gamma: float | None = None,
    degree: int = 3,
    max_passes: int | None = None,
    early_stop: bool = True,
    shuffle: bool = True,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    **reading: Any,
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
            `delimiter`, `quote`, `decimal`, `encoding`, `sheet` and `format`.

    >>> model = train({"hours": [1, 2, 8, 9], "result": ["fail", "fail", "pass", "pass"]})
    >>> model.predict({"hours": [0, 7]}).tolist()
    ['fail', 'pass']
    """
    if margin is None:
        margin = MARGIN if kernel is None else KERNEL_MARGIN
    tol = "auto" if early_stop else None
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
    plan = Plan(settings, holdout or 0, positive)
    options = Reading(label=label, **reading)

    with ExitStack() as stack:
        client = None
        if workers is not None or scheduler is not None:
            require_extra("dask", "distributed")
            from rosenblatt.cluster.clients import connect

            client = stack.enter_context(connect(workers, scheduler))
        if is_dask(data):
            model = _from_frame(data, options, plan)
        else:
            model = _from_source(data, options, plan, client)
    if test is None:
        return model
    # A test file is a file of its own, with its own title lines.
    return replace(model, _tested=score_table(model, test, replace(options, skip=None)))


def _from_source(data: Any, reading: Reading, plan: Plan, client: Any) -> Model:
    with open_table(data, reading) as (table, first):
        schema = infer(table, first, reading)
        if label := schema.label:  # A continuous label need not wait for the whole file.
            require_few(read_labels(first.columns[label.position]).tally(), label.name)
        parts = Spool(parse_all(table.batches, schema))
    if client is not None:
        from rosenblatt.cluster.clients import on_cluster

        return on_cluster(client, parts, lambda sent: learn(sent, schema, table.typed, plan))
    model = learn(parts, schema, table.typed, plan)
    small = len(parts) == 1 and len(first) * model._coding.width <= QUICK_CELLS
    if small and model.train_accuracy < 1 and not (plan.settings.kernel or schema.of_kind("text")):
        return replace(model, _outlook=_outlook(first, parts[0], model, plan))
    return model


def _from_frame(frame: Any, reading: Reading, plan: Plan) -> Model:
    from rosenblatt.cluster.partitions import from_frame

    parts = from_frame(frame)
    lengths = parts.gather(_length)
    if not any(lengths):
        raise DataError("the table has no rows")
    heads = parts.gather(_head, 20_000 // np.count_nonzero(lengths) + 1)
    from pandas import concat

    with open_table(concat([head for head in heads if len(head)]), reading) as (table, first):
        schema = infer(table, first, reading)
    return learn(
        parts.map_with([0, *accumulate(lengths)][:-1], _parse_frame, schema), schema, True, plan
    )


def _length(frame: Any) -> int:
    return len(frame)


def _head(frame: Any, count: int) -> Any:
    return frame.head(count)


def _parse_frame(frame: Any, start: int, schema: Schema) -> Parsed:
    return parse(frames.from_memory(frame, start)[1], schema)


def _outlook(batch: Batch, part: Parsed, model: Model, plan: Plan) -> str:
    """The verdict on the training rows as they were typed, not as they were standardised."""
    from rosenblatt.api.quick_verdicts import multiclass_status

    assert part.labels is not None
    matrix, lacking, _ = exact_matrix([batch], model._schema)
    rows = np.flatnonzero(training_rows(part, 0, plan) & ~lacking)
    status = multiclass_status(matrix.take(rows), model._classes.encode(part.labels)[rows])
    return "undecided" if status == "separable" and lacking.any() else status
