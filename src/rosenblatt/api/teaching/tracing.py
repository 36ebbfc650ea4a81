"""`trace`: the textbook algorithm, on the numbers as given."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Literal

import numpy as np

from rosenblatt.core.arrays import quiet_underflow
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.labels import Label
from rosenblatt.core.numbers import Number, nearest_float
from rosenblatt.core.options import require_whole
from rosenblatt.core.partitions import Memory
from rosenblatt.core.sample import Block
from rosenblatt.features.sample import read_sample, sides_of
from rosenblatt.io.reading import Reading
from rosenblatt.learning.settings import Form, Order
from rosenblatt.learning.textbook.options import Options, bad_rate
from rosenblatt.learning.textbook.setup import Setup
from rosenblatt.learning.textbook.tracer import (
    Tracer,
    default_passes,
    make_run,
    overflow,
)
from rosenblatt.results.findings import QuickVerdict
from rosenblatt.results.teaching.run import Record, Run, describe
from rosenblatt.separability.problem import Problem

QUICK_SECONDS = 1.0


def trace(
    X: object,
    y: object = None,
    form: Form = "primal",
    order: Order | Iterable[int] = "cyclic",
    rate: Number = 1,
    start: Literal["random"] | Iterable[Number] | None = None,
    intercept: bool = True,
    exact: bool = False,
    max_passes: int | None = None,
    seed: int = 0,
    positive: Label = None,
    *,
    drop_incomplete: bool = False,
    **reading: object,
) -> Run:
    """Run the perceptron as the textbook does, and keep every update.

    Args:
        X, y: The rows and their labels. Without y, X is a path or a table that holds the label,
            and is read as `check` reads it.
        form: "primal", or "dual", which works on α and the Gram matrix and starts from zero.
        order: "cyclic" sweeps the rows, "first" always takes the first misclassified row,
            "random" draws a misclassified row, and "shuffle" permutes the rows for each pass.
            A list of row indices visits those, and then sweeps.
        rate: The learning rate η, above 0.
        start: None for zeros, "random", or the weights followed by the bias.
        intercept: Whether there is a bias.
        exact: Work in Fractions. A float is then its binary value, so write 0.1 as
            `Fraction(1, 10)` or `Decimal("0.1")` to mean the decimal.
        max_passes: The limit. The default is as many as take a few seconds, up to 100,000.
        seed: Fixes a random order or start.
        positive: The positive label. The default is the one that says so, or else sorts last.

    >>> run = trace([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> run.weights, run.bias
    (array([1., 1.]), -3.0)
    >>> print(run)
    Converged after 7 updates in 6 passes: every row is right.
    """
    if max_passes is not None:
        require_whole("max_passes", max_passes, 1)
    sample = read_sample(X, y, Reading.of(trace, reading), drop_incomplete)
    sides, block = sides_of(sample, positive), sample.whole()
    matrix, signs, n = block.matrix, sample.signs(sides)[block.codes], sample.n_rows
    options = Options.checked(form, order, rate, start, intercept, seed, matrix.shape)
    number = Fraction if exact else nearest_float
    if not 0 < number(options.rate) < math.inf:
        raise bad_rate(rate)

    rows = matrix.fractions() if exact else matrix.floats().copy()
    first = np.array([number(x) for x in options.start])
    setup = Setup(rows, signs, first, number(options.rate), form == "dual", options.intercept)
    with np.errstate(all="ignore"):
        tracer = Tracer(setup)
        limit = max_passes or default_passes(tracer, options.order)
        reason, mistakes = make_run(tracer, options.order, int(limit), options.seed)

    updates = tracer.log_of_updates()
    counts = np.bincount(updates.rows, minlength=n)
    last = describe(setup, tracer.result(), counts, len(updates.rows) + 1, None)
    if not exact and not np.isfinite(np.append(last.weights, float(last.bias))).all():
        raise overflow("the last update")
    reason = reason if last.misclassified else "converged"
    # A copy, since the caller may change X later.
    kept = replace(
        matrix, values=rows if matrix.values.dtype == rows.dtype else matrix.values.copy()
    )
    problem = Problem(
        replace(sample, blocks=Memory([Block(kept, block.codes)])), sides, bool(intercept)
    )
    verdict = partial(_quick_verdict, problem, setup)
    record = Record(setup, updates, last, kept, sides.pair, sample.origin, verdict, options)
    return Run(reason, mistakes, record)


@quiet_underflow
def _quick_verdict(problem: Problem, setup: Setup) -> QuickVerdict:
    """Whether more passes could help, and the bound, as far as they are quick to find."""
    from rosenblatt.api.analyses import bound_of
    from rosenblatt.api.checking import verdict_on

    status = verdict_on(problem, Deadline(QUICK_SECONDS)).status
    if status == "separable":
        with suppress(TimeoutError):
            oracle = problem.oracle(Deadline(QUICK_SECONDS))
            return QuickVerdict(status, bound_of(oracle, setup.rate, setup.start.tolist()))
    return QuickVerdict(status)
