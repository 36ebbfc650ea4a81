"""`trace`: the textbook algorithm, on the numbers as given."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from inspect import signature
from typing import Any, Literal

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import Label
from rosenblatt.core.numbers import Number
from rosenblatt.core.warnings import keeps_warnings, warn
from rosenblatt.io.options import Reading
from rosenblatt.rule.settings import Form, KernelName, Order, Ties, TraceKeep
from rosenblatt.teaching.exercise import Exercise, Record, Step
from rosenblatt.teaching.reading import exercise_of
from rosenblatt.teaching.run import Run
from rosenblatt.teaching.stepper import overflow
from rosenblatt.teaching.tracer import MAX_UPDATES, Tracer, affordable_updates, make_run, pocket
from rosenblatt.teaching.visits import MAX_VISITS


@keeps_warnings
def trace(
    X: object,
    y: object = None,
    form: Form = "primal",
    order: Order | Iterable[int] = "cyclic",
    rate: Number = 1,
    start: Literal["random"] | Iterable[Number] | Iterable[Iterable[Number]] | None = None,
    intercept: bool = True,
    exact: bool = False,
    max_passes: int | None = None,
    seed: int | None = 0,
    positive: Label = None,
    *,
    max_updates: int | None = None,
    margin: Number = 0,
    repeat: bool = False,
    ties: Ties = "mistake",
    keep: TraceKeep = "last",
    kernel: KernelName | None = "linear",
    degree: int = 2,
    gamma: Number = 1,
    multiclass: Literal["joint"] | None = None,
    classes: Iterable[Label] | None = None,
    visits: bool = False,
    from_one: bool = False,
    lang: str | None = None,
    drop_incomplete: bool = False,
    **reading: object,
) -> Run:
    """Run the perceptron as the textbook does, and keep every update.

    Args:
        X, y: The rows and their labels. Without y, X is a path or a table that holds the label,
            and is read as `check` reads it. One class will do if it is ±1, or with `positive`.
        form: "primal", or "dual", which works on α and the Gram matrix and starts from zero.
        order: "cyclic" sweeps the rows, "first" always takes the first misclassified row,
            "random" draws a misclassified row, "shuffle" permutes the rows for each pass, and
            "permuted" once for all passes. A list of rows visits those, and then sweeps. One
            that names each row once is the first pass. "batch" makes one update in a pass, along
            the gradient over all the misclassified rows.
        rate: The learning rate η, above 0.
        start: None for zeros, "random", or the weights followed by the bias; under the joint
            rule, those of each class.
        intercept: Whether there is a bias.
        exact: Work in Fractions. A float is the decimal that it prints as, so 0.1 is a tenth.
        max_passes, max_updates: Limits. With neither, it makes as many passes as take a few
            seconds, up to 100,000. A cycle ends the run sooner.
        seed: Fixes a random order or start. None draws one afresh, which `Run.seed` gives.
        positive: The positive label. The default is the one that says so, or else sorts last.
        margin: Update whenever y·score is at most this, in the data's own units. The loss is then
            the sum of what those rows lack of it.
        repeat: Make every pass in the listed order, which must name each row once.
        ties: A score of exactly 0 is always a "mistake", or predicts "positive" or "negative".
            Under the joint rule those give a tie to the last class or to the first.
        keep: The result is the "last" state, the "pocket" (the earliest with the fewest mistakes)
            or the "average" of the states after each visit.
        kernel: "poly", (gamma·x·z + 1)^degree, or "rbf", exp(-gamma·‖x - z‖²), in the dual form.
        multiclass: "joint" gives each class its own weights, as more than two do unless
            `positive` is given.
        classes: The joint rule's classes, in the order of `start`. Some may have no rows.
        visits: Give the tables a line for each visit, with its score, and not only for each update.
        from_one: Number the rows from 1 in `order` and in every output for people.
        lang: "en" or "zh", for the same outputs. The default is ROSENBLATT_LANG, or English.

    >>> run = trace([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> run.weights, run.bias
    (array([1., 1.]), -3.0)
    >>> print(run)
    Converged after 7 updates in 6 passes: every row is right.
    w = (1, 1), b = -3
    """
    return solved(
        exercise_of(
            X,
            y,
            Reading.of(trace, reading),
            form=form,
            order=order,
            rate=rate,
            start=start,
            intercept=intercept,
            exact=exact,
            max_passes=max_passes,
            seed=seed,
            positive=positive,
            max_updates=max_updates,
            margin=margin,
            repeat=repeat,
            ties=ties,
            keep=keep,
            kernel=kernel,
            degree=degree,
            gamma=gamma,
            multiclass=multiclass,
            classes=classes,
            visits=visits,
            from_one=from_one,
            lang=lang,
            drop_incomplete=drop_incomplete,
        )
    )


SETTINGS = {x.name: x.default for x in [*signature(trace).parameters.values()][2:-1]}
"""With their defaults, for the verbs that take the same."""


def exercise_with(X: object, y: object, given: Mapping[str, Any]) -> Exercise:
    """From any of the keywords of `trace`."""
    reading = Reading.of(trace, {name: x for name, x in given.items() if name not in SETTINGS})
    return exercise_of(X, y, reading, **{name: given.get(name, x) for name, x in SETTINGS.items()})


@np.errstate(all="ignore")
def solved(exercise: Exercise) -> Run:
    setup, options = exercise.setup, exercise.options
    limit = options.max_updates
    if options.keep == "pocket" and not (limit or options.max_passes):
        limit = affordable_updates(setup)
    tracer = Tracer(exercise.stepper(), limit, averages=options.keep == "average")
    reason, mistakes, repeats = make_run(tracer, options)
    log, visits = tracer.log(), int(tracer.state.visits[0])
    if options.visits and visits > MAX_VISITS:
        raise DataError(
            f"the run made {visits:,} visits, and up to {MAX_VISITS:,} can be listed; "
            "end it sooner with max_passes= (--max-passes)"
        )

    def after(state: Array, done: int) -> Step:
        counts = np.zeros(len(setup.y), np.intp)
        np.add.at(counts, log.rows_of(0, done), 1)
        return exercise.step(state, counts, done + 1)

    kept = last = after(tracer.result(), tracer.updates)
    if options.keep == "pocket":
        kept = after(*pocket(tracer.stepper, log))
    elif options.keep == "average":
        kept = exercise.step(*tracer.average(), last.k)
    numbers = last.state, last.weights, kept.state, kept.weights
    if not setup.exact and not all(np.isfinite(x).all() for x in numbers if x is not None):
        raise overflow("the last update")
    given = {field.name: getattr(exercise, field.name) for field in fields(exercise)}
    record = Record(**given, log=log, visits=visits, repeats=repeats, last=last, kept=kept)
    if tracer.is_full and tracer.updates != limit and last.due:
        warn(f"Stopped at {MAX_UPDATES:,} updates, all that a run can keep. For more, use train.")
    return Run(reason if last.due else "converged", mistakes, record)
