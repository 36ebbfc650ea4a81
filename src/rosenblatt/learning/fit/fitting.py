"""A whole fit: scale the rule to the rows, make the passes, and choose which weights to keep."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.learning.classifiers import Classifier, Linear
from rosenblatt.learning.fit import replay
from rosenblatt.learning.fit.examples import Examples
from rosenblatt.learning.fit.stopping import make_passes, summarise
from rosenblatt.learning.fitted import History
from rosenblatt.learning.rule import MISTAKES
from rosenblatt.learning.settings import Settings
from rosenblatt.learning.state import Learner, Rule


class Data(Protocol):
    """Rows to learn from: `Examples` in memory, or partitions of them on a disk or a cluster."""

    n_rows: int
    overhead: int

    def sample(self) -> tuple[float, int, int]: ...

    def sweep(self, learner: Learner, active: Array, settings: Settings) -> Array: ...

    def separated_by(self, w: Array, b: Array, machine: int | None) -> bool: ...


@dataclass(frozen=True)
class Fit:
    classifier: Classifier
    history: History
    learner: Learner | None = None
    """Where training stood, so that it can go on."""


Earlier = tuple[Learner, Classifier | None]
"""Where an earlier fit stood, and what it had kept."""


def scaled_rule(data: Data, settings: Settings) -> Rule:
    """The rule with its margin and bias in the rows' own units. Margin 0 is the classic rule."""
    rate = float(settings.rate)
    if not settings.margin:
        return Rule(rate, 0.0, float(settings.intercept))
    squares, nonzero, rows = data.sample()
    # The constant feature is as large as a typical value, and the margin is a multiple of what
    # one update adds to a typical row's own score. So rescaling X changes no prediction.
    bias_step = (squares / nonzero if squares else 1.0) * settings.intercept
    return Rule(
        rate, float(settings.margin * rate * (squares / rows + bias_step)), float(bias_step)
    )


def fit(
    data: Data,
    shape: tuple[int, int],
    dtype: Any,
    settings: Settings,
    earlier: Earlier | None = None,
) -> Fit:
    """Learn weights of shape (classes, columns), from zero or from an earlier fit."""
    if earlier:
        learner = earlier[0].copy()
        learner.state = learner.state._replace(w=learner.state.w.astype(dtype, copy=False))
        stretch = settings.rate / learner.rule.rate
        learner.rule = Rule(
            float(settings.rate), learner.rule.margin * stretch, learner.rule.bias_step
        )
    else:
        learner = Learner.start(scaled_rule(data, settings), shape, dtype, settings)
    replayed = settings.keep in ("vote", "pocket")
    if replayed and not isinstance(data, Examples):
        raise DataError(f"keep={settings.keep!r} needs all the rows in one machine's memory")
    before = learner.copy() if replayed else learner
    log: list[Array] = []

    def one_pass(active: Array) -> Array:
        if replayed and isinstance(data, Examples):
            return data.sweep(learner, active, settings, log)
        return data.sweep(learner, active, settings)

    # Cover's counting theorem. A round on a cluster learns too little for the early stop to suit.
    memorises = data.n_rows <= 2 * (shape[1] + 1) and not data.overhead
    reasons, tallies = make_passes(
        one_pass, learner.n_machines, data.n_rows, settings, data.overhead, memorises
    )
    last = Linear(learner.state.w.copy(), learner.state.b.copy())
    with np.errstate(all="ignore"):
        kept = Linear(*learner.average()) if settings.keep in ("auto", "average") else last
    if not (np.isfinite(kept.w).all() and np.isfinite(kept.b).all()):
        raise DataError("the weights overflowed the range of floats; rescale the data")

    # The weights can be right on every row although the margin still asked for updates.
    hopeful = tallies[-1, MISTAKES] <= 10 * learner.n_machines + data.n_rows / 100
    for k, reason in enumerate(reasons):
        machine, span = None if learner.joint else k, learner.span(k)
        if (
            kept is not last
            and (hopeful or reason == "converged")
            and data.separated_by(kept.w, kept.b, machine)
        ):
            reasons[k] = "converged"
        elif reason == "converged" or (hopeful and data.separated_by(last.w, last.b, machine)):
            reasons[k] = "converged"
            if settings.keep == "auto":
                kept.w[span], kept.b[span] = last.w[span], last.b[span]

    classifier: Classifier = kept
    if replayed and isinstance(data, Examples):
        updates, held = np.concatenate(log), earlier and earlier[1]
        if settings.keep == "vote":
            classifier = replay.vote(data, updates, before, learner, held)
        else:
            classifier = replay.pocket(data, updates, before, held)
    return Fit(classifier, summarise(reasons, tallies), learner)
