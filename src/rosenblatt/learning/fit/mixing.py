"""Iterative parameter mixing: each partition makes a pass from the shared weights."""

from dataclasses import replace

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.partitions import Parts
from rosenblatt.rule.settings import Settings
from rosenblatt.rule.state import Learner, State
from rosenblatt.training.fit.examples import Examples
from rosenblatt.training.fit.partitioned import Partitioned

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
