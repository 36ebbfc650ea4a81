"""One update, written out with its own numbers."""

from rosenblatt.core.language import say
from rosenblatt.core.numbers import Number
from rosenblatt.report.arithmetic import contestants, products, score
from rosenblatt.report.wording import number, short, vector
from rosenblatt.results.teaching.record import Step

MAX_TERMS = 6


def worked(before: Step, after: Step) -> list[tuple[str, str]]:
    """The test that found the mistake, and what it changed: each a formula and its numbers."""
    setup, i = before.exercise.setup, before.row
    assert i is not None
    if setup.joint:
        return _jointly(before, after, i)
    sign = int(setup.y[i])
    step = f"{number(setup.rate)}·{_factor(sign)}"
    if setup.dual:
        grown = f"{number(before.alpha[i])} + {number(setup.rate)} = {number(after.alpha[i])}"
        change = say("αᵢ ← αᵢ + η, for i = {row}", row=before.exercise.named(i)), grown
    else:
        moved = f"{vector(before.weights)} + {step}·{vector(setup.X[i])} = {vector(after.weights)}"
        change = "w ← w + η·y·x", moved
    formula = ("Σ αⱼ·yⱼ·Gⱼᵢ" if setup.dual else "w·x") + " + b" * setup.intercept
    test = f"{_factor(sign)}·({_sum(before, i)}) = {number(sign * score(before, i))} ≤ 0"
    bias = "b ← b + η·y", f"{number(before.bias)} + {step} = {number(after.bias)}"
    return [(f"y·({formula})", test), change] + [bias] * setup.intercept


def _jointly(before: Step, after: Step, i: int) -> list[tuple[str, str]]:
    setup, scores, changes = before.exercise.setup, [], []
    for k, sign in zip(contestants(before, i), "+−", strict=True):
        w, b = (f"{x}[{short(before.exercise.classes[k], 12)}]" for x in "wb")
        total = f"{_sum(before, i, k)} = {number(score(before, i)[k])}"
        scores.append((f"{w}·x" + f" + {b}" * setup.intercept, total))
        bias = f", b = {number(after.bias[k])}" * setup.intercept
        changes.append((f"{w} ← {w} {sign} η·x", vector(after.weights[k]) + bias))
    return scores + changes


def _sum(step: Step, row: int, owner: int | None = None) -> str:
    found = products(step, row, owner)
    shown = found if len(found) <= MAX_TERMS else found[:3]
    terms = ["·".join(map(_factor, factors)) for factors in shown] or ["0"]
    terms += ["…"] * (len(shown) < len(found))
    bias = step.bias if owner is None else step.bias[owner]
    return " + ".join(terms + [_factor(bias)] * step.exercise.setup.intercept)


def _factor(x: Number) -> str:
    text = number(x)
    return f"({text})" if x < 0 or "/" in text else text
