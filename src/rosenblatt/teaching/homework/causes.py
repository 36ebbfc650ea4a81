"""The likely cause of a fault: the usual misreading of the rule that would give the same."""

from collections.abc import Iterator, Sequence
from typing import Any

from rosenblatt.teaching.exercise import Step
from rosenblatt.teaching.homework.layout import Line, figures
from rosenblatt.teaching.homework.marks import Cause
from rosenblatt.teaching.homework.written import slack
from rosenblatt.teaching.stepper import Stepper

MAX_TRIED = 100
"""So many rows are tried as the one that was used in error."""


def cause_of_slip(line: Line | None, before: Step, after: Step, stepper: Stepper) -> Cause | None:
    """`line` should have held the state `after`."""
    setup = before.exercise.setup
    if line is None or setup.joint:
        return None
    for cause, numbers in _slips(before, after, stepper):
        if line.fits(numbers, setup):
            return cause
    return None


def _slips(before: Step, after: Step, stepper: Stepper) -> Iterator[tuple[Cause, list[Any]]]:
    setup, old, new = before.exercise.setup, figures(before), figures(after)
    bias = len(before.numbers) - 1

    def scaled(factor: Any, slots: Sequence[int] = range(len(old))) -> list[Any]:
        """With the change in these numbers so many times as large."""
        return [
            a + factor * (b - a) if j in slots else b
            for j, (a, b) in enumerate(zip(old, new, strict=True))
        ]

    rest = [j for j in range(len(old)) if j != bias]
    yield "bias", scaled(0, [bias])
    yield from (("sign", scaled(-1, slots)) for slots in (range(len(old)), rest, [bias]))
    yield from (
        ("rate", scaled(1 / setup.rate, slots)) for slots in (range(len(old)), rest, [bias])
    )
    for j in range(min(bias + 1, MAX_TRIED)):
        yield "sign", scaled(-1, [j])
        yield "sign", [-x if i == j else x for i, x in enumerate(new)]
    for row in range(min(len(setup.y), MAX_TRIED)):
        other = before.exercise.step(before.state + stepper.change(row), 0 * setup.y, 0)
        yield "other_row", figures(other)


def cause_of_choice(step: Step, rows: Sequence[int]) -> Cause | None:
    """These rows were taken for right where they are mistakes, or the other way round."""
    setup = step.exercise.setup
    scores = setup.scores(step.state)
    if all(abs(x - setup.margin) <= slack(0, setup) for x in setup.margins(scores)[rows]):
        return None if setup.margin else "tie"
    without_bias = set(setup.due(scores - step.bias).tolist())
    if all((row in without_bias) != (row in step.due) for row in rows):
        return "bias"
    return None
