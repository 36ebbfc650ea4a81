"""One update, written out with its own numbers."""

from rosenblatt.core.language import say
from rosenblatt.core.numbers import Number
from rosenblatt.report.arithmetic import Notation, contestants, score, written_sum
from rosenblatt.report.wording import number, short, vector
from rosenblatt.teaching.exercise import Step


def _factor(x: Number) -> str:
    text = number(x)
    return f"({text})" if x < 0 or "/" in text else text


PLAIN = Notation(_factor, "·", "…", most=6, few=3)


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
    test = (
        f"{_factor(sign)}·({written_sum(PLAIN, before, i)}) = {number(sign * score(before, i))} ≤ 0"
    )
    bias = "b ← b + η·y", f"{number(before.bias)} + {step} = {number(after.bias)}"
    return [(f"y·({formula})", test), change] + [bias] * setup.intercept


def _jointly(before: Step, after: Step, i: int) -> list[tuple[str, str]]:
    setup, scores, changes = before.exercise.setup, [], []
    for k, sign in zip(contestants(before, i), "+−", strict=True):
        w, b = (f"{x}[{short(before.exercise.classes[k], 12)}]" for x in "wb")
        total = f"{written_sum(PLAIN, before, i, k)} = {number(score(before, i)[k])}"
        scores.append((f"{w}·x" + f" + {b}" * setup.intercept, total))
        bias = f", b = {number(after.bias[k])}" * setup.intercept
        changes.append((f"{w} ← {w} {sign} η·x", vector(after.weights[k]) + bias))
    return scores + changes
