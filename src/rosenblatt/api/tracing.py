"""`trace`: the textbook algorithm, on the numbers as given."""

import math
import random
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import as_signs
from rosenblatt.core.matrix import as_matrix
from rosenblatt.core.messages import counted
from rosenblatt.core.numbers import as_number, nearest_float
from rosenblatt.core.options import require_choice, require_whole
from rosenblatt.learning.settings import FORMS, ORDERS
from rosenblatt.learning.textbook import tracer as textbook
from rosenblatt.learning.textbook.setup import Setup
from rosenblatt.results.run import Run, describe


def trace(
    X: Any,
    y: Any,
    form: str = "primal",
    order: Any = "cyclic",
    rate: Any = 1,
    start: Any = None,
    intercept: bool = True,
    exact: bool = False,
    max_passes: int | None = None,
    seed: int = 0,
    positive: Any = None,
) -> Run:
    """Run the perceptron as the textbook does, and keep every update.

    Args:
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
        positive: The positive label. The default is the one that sorts last.

    >>> run = trace([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> run.weights, run.bias
    (array([1., 1.]), -3.0)
    >>> print(run)
    Converged after 7 updates in 6 passes: every row is right.
    """
    require_choice("form", form, FORMS)
    require_whole("the seed", seed, 0)
    if max_passes is not None:
        require_whole("max_passes", max_passes, 1)
    matrix = as_matrix(X)
    n, d = matrix.shape
    signs, sides = as_signs(y, n, positive)
    number = Fraction if exact else nearest_float
    if not 0 < number(as_number(rate, "the rate")) < math.inf:
        raise DataError(f"the rate must be a finite number above 0, not {rate}")
    first = np.array([number(x) for x in _start(start, d, intercept, seed)])
    if form == "dual" and any(first):
        raise DataError("the dual form starts from α = 0, so it takes no other start")

    rows = matrix.fractions() if exact else matrix.floats().copy()
    setup = Setup(rows, signs, first, number(as_number(rate)), form == "dual", bool(intercept))
    order = _order(order, n)
    with np.errstate(all="ignore"):
        tracer = textbook.Tracer(setup)
        limit = max_passes or textbook.default_passes(tracer, order)
        reason, mistakes = textbook.run(tracer, order, int(limit), int(seed))

    updated = tracer.update_rows()
    counts = np.bincount(updated, minlength=n)
    last = describe(setup, tracer.result(), counts, len(updated) + 1, None)
    if not exact and not np.isfinite([*last.weights, last.bias]).all():
        raise textbook.overflow("the last update")
    reason = reason if last.misclassified else "converged"
    # A copy, since the caller may change X later.
    kept = replace(
        matrix, values=rows if matrix.values.dtype == rows.dtype else matrix.values.copy()
    )
    return Run(reason, updated, mistakes, setup, kept, sides.pair, last, tracer.log_of_updates())


def _start(start: Any, d: int, intercept: bool, seed: int) -> list[Any]:
    if start is None:
        return [0] * (d + 1)
    if isinstance(start, str) and start == "random":
        draw = random.Random(int(seed)).random  # Python promises this sequence for ever.
        numbers = [Fraction(round(200 * draw()) - 100, 100) for _ in range(d + 1)]
        return [*numbers[:-1], numbers[-1] * bool(intercept)]
    if isinstance(start, str) or not hasattr(start, "__iter__"):
        raise DataError(f"start must be None, 'random' or a list of numbers, not {start!r}")
    given = [as_number(x, "in the start,") for x in start]
    if not intercept and len(given) == d:
        given.append(0)
    if len(given) != d + 1:
        raise DataError(
            f"the start has {counted(len(given), 'number')}, but needs {d + bool(intercept)}: "
            f"{counted(d, 'weight')}{' and then the bias' if intercept else ''}"
        )
    if not intercept and given[-1]:
        raise DataError("with no intercept, the bias of the start must be 0")
    return given


def _order(order: Any, n: int) -> str | Array:
    if isinstance(order, str) or not hasattr(order, "__iter__"):
        require_choice("order, unless it is a list of rows,", order, ORDERS)
        return str(order)
    rows = list(order)
    for row in rows:
        if not isinstance(row, int | np.integer) or not 0 <= row < n:
            raise DataError(f"the order names row {row}, but the rows run from 0 to {n - 1}")
    return np.array(rows, np.uint32)
