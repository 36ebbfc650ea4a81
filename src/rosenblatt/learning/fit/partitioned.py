"""Learning from rows that are too many for memory, one partition of `Examples` at a time."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rosenblatt.core.arrays import Array, require_finite, stacked
from rosenblatt.learning.fit.examples import Examples
from rosenblatt.learning.settings import Settings
from rosenblatt.learning.state import Learner


@dataclass
class Partitioned:
    parts: Any
    n_rows: int
    overhead: int = 0

    def sample(self) -> tuple[float, int, int]:
        squares, nonzero, rows = zip(*self.parts.gather(_sample), strict=True)
        return sum(squares), sum(nonzero), sum(rows)

    def separated_by(self, w: Array, b: Array, machine: int | None) -> bool:
        return all(self.parts.gather(_separated_by, w, b, machine))


def _sample(part: Examples) -> tuple[float, int, int]:
    return part.sample()


def _separated_by(part: Examples, w: Array, b: Array, machine: int | None) -> bool:
    return part.separated_by(w, b, machine)


class Streamed(Partitioned):
    """One perceptron goes through the partitions in turn."""

    def sweep(self, learner: Learner, active: Array, settings: Settings) -> Array:
        parts = enumerate(self.parts, learner.passes * len(self.parts))
        learner.passes += 1
        return np.asarray(sum(part.visit_all(learner, active, settings, n) for n, part in parts))


def split(part: Examples, number: int, count: int) -> list[Examples]:
    """Deal the rows like cards, class by class, so that every hand has its share of each."""
    require_finite(part.X, part.names, part.first_row)  # While rows still have their numbers.
    order = np.argsort(part.labels, kind="stable")
    hands = (np.sort(order[(k + number) % count :: count]) for k in range(count))
    weights = part.importance
    return [
        Examples(part.X[r], part.labels[r], weights[r] if len(weights) else weights) for r in hands
    ]


def join(parts: list[Examples]) -> Examples:
    X, labels, importance = zip(*((p.X, p.labels, p.importance) for p in parts), strict=True)
    return Examples(stacked(X), np.concatenate(labels), np.concatenate(importance))
