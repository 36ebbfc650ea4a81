"""The numbers that go into a score, for the outputs that write it out."""

from typing import Any

import numpy as np

from rosenblatt.results.teaching.record import Step


def products(step: Step, row: int, owner: int | None = None) -> list[tuple[Any, ...]]:
    """The factors of each term of the row's score, without the bias.

    Under the joint rule, `owner` is the number of the class.
    """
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
    return int(setup.y[row]), int(setup.update_on(step.state, row).rivals[0])
