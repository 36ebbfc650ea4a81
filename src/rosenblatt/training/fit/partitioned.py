"""Learning from rows that are too many for memory, one partition of `Examples` at a time."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from rosenblatt.core.arrays import Array, require_finite, stacked
from rosenblatt.core.partitions import Parts
from rosenblatt.rule.settings import Settings
from rosenblatt.rule.state import Learner, State
from rosenblatt.training.fit.examples import Examples

DRIFT = 0.02
"""The share of a column's variance that may lie between partitions that count as alike."""


@dataclass
class Partitioned:
    parts: Parts[Examples]
    n_rows: int
    overhead: ClassVar[int] = 0
    """What the stop rule counts for starting a pass, in visits, however few the rows."""

    def sample(self) -> tuple[float, int, int]:
        squares, nonzero, rows = zip(*self.parts.gather(Examples.sample), strict=True)
        return sum(squares), sum(nonzero), sum(rows)

    def column_sums(self) -> Array:
        return np.asarray(sum(self.parts.gather(Examples.column_sums)))

    def separated_by(self, w: Array, b: Array, machine: int | None) -> bool:
        return all(self.parts.gather(Examples.separated_by, w, b, machine))


class Streamed(Partitioned):
    """One perceptron goes through the partitions in turn."""

    def sweep(self, learner: Learner, active: Array, settings: Settings) -> Array:
        parts = enumerate(self.parts, learner.passes * len(self.parts))
        learner.passes += 1
        return np.asarray(sum(part.visit_all(learner, active, settings, n) for n, part in parts))


def look_alike(parts: Parts[Examples]) -> bool:
    """Whether it is known that each column has much the same mean in every partition."""
    whole, explained = np.zeros((4, 1)), np.zeros(1)
    for sums in parts.gather(Examples.column_sums):
        whole, explained = whole + sums, explained + sums[2] ** 2 / np.maximum(sums[0], 1)
    rows, _, total, squares = whole
    between, spread = explained - total**2 / rows, squares - total**2 / rows
    return bool(len(rows) and np.all(between <= DRIFT * spread + 1e-9 * squares))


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
    if len(parts) == 1:
        return parts[0]
    X, labels, importance = zip(*((p.X, p.labels, p.importance) for p in parts), strict=True)
    return Examples(stacked(X), np.concatenate(labels), np.concatenate(importance), parts[0].names)


SKEW = 0.05
"""Rows are dealt out anew if this share of them would have to move to balance the classes."""


class Mixed(Partitioned):
    overhead = 4000

    def sweep(self, learner: Learner, active: Array, settings: Settings) -> Array:
        state = learner.state
        zeros = (np.zeros_like(array) for array in state[2:])
        start = replace(learner, state=State(state.w.copy(), state.b.copy(), *zeros))
        draws = range(learner.passes * len(self.parts), (learner.passes + 1) * len(self.parts))
        ends = list(self.parts.gather_with(draws, _pass, start, active, settings))
        learner.passes += 1

        # The mix is the mean of the partitions' weights, by rows. The lags change so that the
        # running average is over every partition's weights after each of its visits.
        for weights, lag, field in (state.w, state.lag_w, "w"), (state.b, state.lag_b, "b"):
            moves = (n * (getattr(end, field) - weights).astype(float) for n, end, _ in ends)
            move = np.asarray(sum(moves)) / self.n_rows
            if lag.size:
                lag += (move.T * state.visits).T + sum(
                    getattr(e, f"lag_{field}") for _, e, _ in ends
                )
            weights += move
        state.visits[:] += sum(end.visits for _, end, _ in ends)
        return np.asarray(sum(tally for _, _, tally in ends))


def _pass(
    part: Examples, draw: int, start: Learner, active: Array, settings: Settings
) -> tuple[int, State, Array]:
    learner = start.copy()
    tally = part.visit_all(learner, active, replace(settings, threads=1), draw)
    return part.n_rows, learner.state, tally


def is_skewed(parts: Parts[Examples], n_classes: int) -> bool:
    """Whether the partitions would each unlearn the others' classes, as when sorted by label."""
    counts = np.array(list(parts.gather(_class_counts, n_classes)))
    fair = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    return bool(abs(counts - fair).sum() / 2 > SKEW * (counts.sum() - counts.sum(axis=0).max()))


def _class_counts(part: Examples, n_classes: int) -> Array:
    return np.bincount(
        part.labels if part.kept is None else part.labels[part.kept], minlength=n_classes
    )
