"""How a fit does on the rows that its split keeps from it."""

import operator
from collections import Counter
from dataclasses import dataclass
from functools import reduce

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.features.classes import Classes
from rosenblatt.features.excerpts import excerpt
from rosenblatt.features.parsing import Parsed
from rosenblatt.training.fit.calibration import for_each_class
from rosenblatt.training.job import Job
from rosenblatt.training.learning import Learned
from rosenblatt.training.metrics import Tally
from rosenblatt.training.record import Suspects
from rosenblatt.training.splits import Split


@dataclass(frozen=True)
class Judged:
    tally: Tally
    suspects: Suspects
    unseen: Counter[str]
    """By column, the cells that hold what no training row had."""

    def __add__(self, other: "Judged") -> "Judged":
        return Judged(
            self.tally + other.tally, self.suspects + other.suspects, self.unseen + other.unseen
        )


def judge(job: Job, learned: Learned, factor: float = 1.0) -> Judged:
    """The scores are multiplied by `factor`."""
    sizes = job.classes.totals(job.summary.judged)
    each = job.parts.gather_with(job.splits, _judged, learned, job.classes, factor, sizes)
    return reduce(operator.add, each)


def _judged(
    part: Parsed, split: Split, learned: Learned, classes: Classes, factor: float, sizes: Array
) -> Judged:
    part = excerpt(part, rows := np.flatnonzero(split.judged))
    assert part.labels is not None
    X, truth = learned.encoder.floats_of_new(part), classes.encode(part.labels)
    numbers = split.start + rows
    positions = numbers if part.places.positions is None else part.places.positions
    tallies, suspects = [], []
    for some, scores in learned.fit.scored(X):
        labels, scores = truth[some], factor * scores
        tallies.append(Tally.of(numbers[some], labels, part.counts[some], scores).thinned(sizes))
        if learned.suspect_finder and len(labels):
            scores = learned.suspect_finder.scores(X[some])
        found = Suspects(positions[some], part.places[some], labels, *_contest(scores, labels))
        suspects.append(found.worst())
    unseen = learned.encoder.unseen(part)
    return Judged(reduce(operator.add, tallies), reduce(operator.add, suspects), unseen)


def _contest(scores: Array, labels: Array) -> tuple[Array, Array]:
    """Each row's best other class, and the lead of its own over that."""
    scores = for_each_class(scores)
    rows = np.arange(len(labels))
    own, scores[rows, labels] = scores[rows, labels], -np.inf
    return scores.argmax(axis=1), own - scores.max(axis=1)
