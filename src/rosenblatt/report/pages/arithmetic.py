"""One update, written out with its own numbers."""

import numpy as np

from rosenblatt.core.arrays import Array, plain_dot
from rosenblatt.core.numbers import Number
from rosenblatt.report.wording import number, vector
from rosenblatt.results.teaching.run import Run, Step

MAX_TERMS = 6


def worked(run: Run, before: Step, after: Step) -> list[tuple[str, str]]:
    """The test that found the mistake, and what it changed: each a formula and its numbers."""
    setup, i = run.record.setup, before.row
    assert i is not None
    x, sign = setup.X[i], int(setup.y[i])
    step = f"{number(setup.rate)}·{_factor(sign)}"
    factors: tuple[Array, ...]
    if setup.dual:
        used = np.flatnonzero(before.alpha)
        alpha, signs = before.alpha[used], setup.y[used].astype(setup.X.dtype)
        gram = plain_dot(setup.X[used], x) if len(used) else alpha
        formula, factors, products = "Σ αⱼ·yⱼ·Gⱼᵢ", (alpha, signs, gram), alpha * signs * gram
        grown = f"{number(before.alpha[i])} + {number(setup.rate)} = {number(after.alpha[i])}"
        change = f"αᵢ ← αᵢ + η, for i = {i}", grown
    else:
        formula, products = "w·x", before.weights * x
        factors = before.weights, x
        moved = f"{vector(before.weights)} + {step}·{vector(x)} = {vector(after.weights)}"
        change = "w ← w + η·y·x", moved

    shown = len(products) if len(products) <= MAX_TERMS else 3
    terms = ["·".join(_factor(f[j]) for f in factors) for j in range(shown)]
    terms = (terms or ["0"]) + ["…"] * (shown < len(products))
    score = np.cumsum(np.array([*products, before.bias]))[-1]
    if setup.intercept:
        formula, terms = f"{formula} + b", [*terms, _factor(before.bias)]
    test = f"{_factor(sign)}·({' + '.join(terms)}) = {number(sign * score)} ≤ 0"
    bias = "b ← b + η·y", f"{number(before.bias)} + {step} = {number(after.bias)}"
    return [(f"y·({formula})", test), change] + [bias] * setup.intercept


def _factor(x: Number) -> str:
    text = number(x)
    return f"({text})" if x < 0 or "/" in text else text
