"""The numbers that go into a score, for the outputs that write it out."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rosenblatt.teaching.exercise import Step


class Notation(NamedTuple):
    factor: Callable[[Any], str]
    times: str
    dots: str
    most: int
    few: int
    """A sum of more than `most` terms shows only this many."""


def weights_and_bias(step: Step, owner: int) -> tuple[Any, Any]:
    """Under the joint rule, those of the class with this number. Otherwise there is one pair."""
    if step.exercise.setup.joint:
        return step.weights[owner], step.bias[owner]
    return step.weights, step.bias


def written_sum(notation: Notation, step: Step, row: int, owner: int | None = None) -> str:
    """The row's score, term by term. Under the joint rule, `owner` is the number of the class."""
    found = _products(step, row, owner)
    shown = found if len(found) <= notation.most else found[: notation.few]
    terms = [notation.times.join(map(notation.factor, factors)) for factors in shown] or ["0"]
    if len(shown) < len(found):
        terms.append(notation.dots)
    bias = step.bias if owner is None else step.bias[owner]
    if step.exercise.setup.intercept:
        terms.append(notation.factor(bias))
    return " + ".join(terms)


def _products(step: Step, row: int, owner: int | None) -> list[tuple[Any, ...]]:
    """The factors of each term, without the bias."""
    setup = step.exercise.setup
    if not setup.dual:
        w = step.weights if owner is None else step.weights[owner]
        return list(zip(w.tolist(), setup.X[row].tolist(), strict=True))
    if not len(used := np.flatnonzero(step.alpha)):
        return []
    factors = step.alpha[used], setup.y[used], setup.products(setup.X[used], row)
    return list(zip(*(x.tolist() for x in factors), strict=True))


def score(step: Step, row: int) -> Any:
    """Under the joint rule, one for each class."""
    setup = step.exercise.setup
    return setup.scores(step.state, setup.X[[row]]).tolist()[0]


def contestants(step: Step, row: int) -> tuple[int, int]:
    """The numbers of the row's own class and of the best of the others."""
    setup = step.exercise.setup
    others = np.delete(np.arange(len(step.state)), setup.y[row])
    (best,) = setup.choices(setup.scores(step.state[others], setup.X[[row]]))
    return int(setup.y[row]), int(others[best])


def moved_by(step: Step) -> dict[int, dict[int, int]]:
    """For each line of the weights that the next update moves, the sign of each row it gains."""
    setup = step.exercise.setup
    if not setup.joint:
        return {0: {row: int(setup.y[row]) for row in step.used}}
    moved: dict[int, dict[int, int]] = {}
    for row in step.used:
        for k, sign in zip(contestants(step, row), (1, -1), strict=True):
            moved.setdefault(k, {})[row] = sign
    return moved
