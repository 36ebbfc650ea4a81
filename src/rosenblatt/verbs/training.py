"""`train`: read once, survey the columns, code them, and learn."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

import numpy as np

from rosenblatt.errors import DataError, require_choice, require_extra
from rosenblatt.inputs import Array, is_dask
from rosenblatt.learning import kernels
from rosenblatt.learning.classifiers import Classifier
from rosenblatt.learning.fitting import Fit, fit
from rosenblatt.learning.learner import Examples
from rosenblatt.learning.partitioned import Streamed, dealt, join
from rosenblatt.learning.settings import (
    KERNEL_MARGIN,
    KERNELS,
    MARGIN,
    MAX_PASSES,
    Settings,
    require_real,
)
from rosenblatt.messages import counted, warn
from rosenblatt.parts import Parts, Spool
from rosenblatt.tables import frames
from rosenblatt.tables.classes import Classes, key_of, require_few
from rosenblatt.tables.coding import Coding
from rosenblatt.tables.exact import exact_matrix
from rosenblatt.tables.gaps import Gaps
from rosenblatt.tables.parsing import Parsed, parse, parse_all
from rosenblatt.tables.reading import Reading
from rosenblatt.tables.schema import Schema, infer
from rosenblatt.tables.sources import open_table
from rosenblatt.tables.survey import Survey
from rosenblatt.tables.table import Batch
from rosenblatt.verbs.model import Model, Score
from rosenblatt.verbs.scoring import confusion, score_rows, score_table

QUICK_CELLS = 100_000
"""On a table this small, ask for a proof of whether more passes could help."""


@dataclass(frozen=True)
class Plan:
    settings: Settings
    holdout: float
    positive: Any
    kernel: dict[str, Any] | None
    max_passes: int | None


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
    passes = MAX_PASSES if max_passes is None else max_passes
    settings = Settings(keep, multiclass, margin, max_passes=passes, shuffle=shuffle, seed=seed)
    if holdout is not None:
        require_real("holdout", holdout, above_zero=True)
        if holdout >= 1 or test is not None:
            raise DataError("holdout must be a share below 1, and cannot go with a test file")
    if kernel is not None:
        require_choice("kernel", kernel, KERNELS)
    shape = kernel and {"name": kernel, "gamma": gamma, "degree": degree, "coef0": 1.0}
    plan = Plan(settings, holdout or 0, positive, shape or None, max_passes)
    options = Reading(label=label, **reading)

    with ExitStack() as stack:
        client = None
        if workers is not None or scheduler is not None:
            require_extra("dask", "distributed")
            from rosenblatt.distributed.clients import connect

            client = stack.enter_context(connect(workers, scheduler))
        if is_dask(data):
            model = _from_frame(data, options, plan)
        else:
            model = _from_source(data, options, plan, client)
    if test is None:
        return model
    # A test file is a file of its own, with its own title lines.
    test = test.compute() if is_dask(test) else test
    return replace(model, _tested=score_table(model, test, replace(options, skip=None)))


def _from_source(data: Any, reading: Reading, plan: Plan, client: Any) -> Model:
    with open_table(data, reading) as (table, first):
        schema = infer(table, first, reading)
        parts = Spool(parse_all(table.batches, schema))
    if client is not None:
        from rosenblatt.distributed.clients import on_cluster

        return on_cluster(client, parts, lambda sent: _learn(sent, schema, table.typed, plan))
    model = _learn(parts, schema, table.typed, plan)
    small = len(parts) == 1 and len(first) * model._coding.width <= QUICK_CELLS
    if small and model.train_accuracy < 1 and not (plan.kernel or schema.of_kind("text")):
        return replace(model, _outlook=_outlook(first, parts[0], model, plan))
    return model


def _from_frame(frame: Any, reading: Reading, plan: Plan) -> Model:
    from rosenblatt.distributed.cluster import from_frame

    parts = from_frame(frame)
    lengths = parts.gather(_length)
    if not any(lengths):
        raise DataError("the table has no rows")
    heads = parts.gather(_head, 20_000 // np.count_nonzero(lengths) + 1)
    from pandas import concat

    with open_table(concat([head for head in heads if len(head)]), reading) as (table, first):
        schema = infer(table, first, reading)
    return _learn(parts.map(_parse_frame, schema, [0, *accumulate(lengths)]), schema, True, plan)


def _length(frame: Any, _: int) -> int:
    return len(frame)


def _head(frame: Any, _: int, count: int) -> Any:
    return frame.head(count)


def _parse_frame(frame: Any, number: int, schema: Schema, starts: list[int]) -> Parsed:
    return parse(next(frames.from_memory(frame, starts[number]).batches), schema)


def _learn(parts: Parts, schema: Schema, typed: bool, plan: Plan) -> Model:
    assert schema.label is not None
    surveys = iter(parts.gather(_survey, schema, plan))
    survey = next(surveys)
    for other in surveys:
        require_few(survey.labels, schema.label.name)
        survey.absorb(other)
    if survey.unlabelled.count:
        rows = counted(survey.unlabelled.count, "row")
        warn(f"Left out {rows} with no label: {survey.unlabelled}.")
    classes = Classes.find(survey.labels, schema.label.name, typed)
    if plan.positive is not None:
        classes = classes.against_rest(plan.positive)
    if plan.holdout and survey.n_rows in (0, survey.labels.total()):
        raise DataError(f"a holdout of {plan.holdout} leaves no rows on one side")
    survey.gaps.report()

    coding, n_classes = Coding.learn(survey), len(classes.values)
    examples = parts.map(_examples, coding, classes, plan)
    result = _fit(examples, survey.n_rows, (n_classes, coding.width), plan)
    trained = Score(np.asarray(sum(examples.gather(_confusion, result.classifier, n_classes))))
    model = Model(schema, coding, classes, result.classifier, result.history, trained)
    if plan.holdout:
        scores, gaps = zip(*parts.gather(_score_held_out, model, plan), strict=True)
        sum(gaps, Gaps()).report()
        model = replace(model, _tested=sum(scores[1:], scores[0]))
    if coding.width == len(schema.of_kind("numeric")) == 2:
        points, labels = zip(
            *parts.gather(_points, classes, survey.n_rows // 2000 + 1), strict=True
        )
        model = replace(model, _points=(np.concatenate(points), np.concatenate(labels)))
    return model


def _fit(examples: Any, n_rows: int, shape: tuple[int, int], plan: Plan) -> Fit:
    settings = plan.settings
    if not isinstance(examples, Spool):
        from rosenblatt.distributed.mixing import mixed

        if plan.kernel:
            raise DataError("a kernel needs all the rows in one machine's memory")
        return fit(mixed(examples, shape[0]), shape, np.float32, settings)
    if plan.kernel:
        data = join(list(examples))
        limit = plan.max_passes or kernels.default_passes(n_rows)
        kernel = kernels.make_kernel(data.X, **plan.kernel)
        return kernels.fit_kernel(data, shape[0], kernel, replace(settings, max_passes=limit))
    if examples.spilled and settings.keep not in ("vote", "pocket"):
        streamed = Streamed(dealt(examples) if settings.shuffle else examples, n_rows)
        return fit(streamed, shape, np.float32, settings)
    return fit(join(list(examples)), shape, np.float32, settings)


def _training_rows(part: Parsed, number: int, plan: Plan) -> Array:
    """The rows that have a label and are not held out. Each class gives up its share."""
    assert part.labels is not None
    rows = part.labels.present
    if plan.holdout and rows.any():
        keys = np.unique(list(map(key_of, part.labels.levels)), return_inverse=True)[1]
        draws = np.random.PCG64([plan.settings.seed, number]).random_raw(len(part))
        order = np.lexsort((draws, keys[part.labels.codes]))
        order = order[rows[order]]
        turns = np.floor(np.arange(len(order) + 1) * plan.holdout + 0.5)
        rows[order[np.diff(turns) > 0]] = False
    return rows


def _survey(part: Parsed, number: int, schema: Schema, plan: Plan) -> Survey:
    return Survey.of(part, schema, _training_rows(part, number, plan))


def _examples(part: Parsed, number: int, coding: Coding, classes: Classes, plan: Plan) -> Examples:
    assert part.labels is not None
    X, rows = coding.encode(part), _training_rows(part, number, plan)
    labels = classes.encode(part.labels)[rows].astype(np.uint16)
    return Examples(X if rows.all() else X[rows], labels)


def _confusion(part: Examples, _: int, classifier: Classifier, n_classes: int) -> Array:
    return confusion(part.labels, classifier.scores(part.X), n_classes)


def _score_held_out(part: Parsed, number: int, model: Model, plan: Plan) -> tuple[Score, Gaps]:
    assert part.labels is not None
    rows = ~_training_rows(part, number, plan)
    scores = model._classifier.scores(model._coding.encode(part)[rows])
    labels = replace(part.labels, codes=part.labels.codes[rows])
    unseen = Gaps(unseen=model._coding.unseen(part, model._schema))
    return score_rows(labels, scores, model._classes), unseen


def _points(part: Parsed, _: int, classes: Classes, step: int) -> tuple[Array, Array]:
    assert part.labels is not None
    rows = np.flatnonzero(part.labels.present & ~np.isnan(part.numbers).any(axis=0))[::step]
    return part.numbers.T[rows], classes.encode(part.labels)[rows]


def _outlook(batch: Batch, part: Parsed, model: Model, plan: Plan) -> str:
    """The verdict on the training rows as they were typed, not as they were standardised."""
    from rosenblatt.verbs.outlook import multiclass_status

    assert part.labels is not None
    matrix, lacking, _ = exact_matrix([batch], model._schema)
    rows = np.flatnonzero(_training_rows(part, 0, plan) & ~lacking)
    status = multiclass_status(matrix.take(rows), model._classes.encode(part.labels)[rows])
    return "undecided" if status == "separable" and lacking.any() else status
