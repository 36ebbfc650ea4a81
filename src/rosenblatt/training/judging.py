"""How a fit does on rows that it did not see."""

import operator
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.features.classes import Classes
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.excerpts import excerpt
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.terms.base import Term
from rosenblatt.training.fit.calibration import Calibration, for_each_class
from rosenblatt.training.fit.fitted import Fit
from rosenblatt.training.job import Job
from rosenblatt.training.learning import Learned
from rosenblatt.training.metrics import Score, Tally, as_counts
from rosenblatt.training.record import Suspects
from rosenblatt.training.repeats import Fingerprints
from rosenblatt.training.resume import Earlier
from rosenblatt.training.splits import Split


@dataclass(frozen=True)
class Judged:
    repeated: Tally | None
    others: Tally
    """Of the rows that have the features of a training row, and of the rest."""
    before: Tally | None
    """By the model that was resumed."""
    suspects: Suspects | None

    def __add__(self, other: "Judged") -> "Judged":
        return Judged(
            _either_or_both(self.repeated, other.repeated),
            self.others + other.others,
            _either_or_both(self.before, other.before),
            self.suspects + other.suspects if self.suspects and other.suspects else None,
        )

    @cached_property
    def tally(self) -> Tally:
        return self.others + self.repeated if self.repeated else self.others

    def score(self, calibration: Calibration | None = None) -> Score:
        before = self.before.score() if self.before else None
        score = replace(self.tally.score(calibration), before=before)
        if not self.repeated:
            return score
        repeated = as_counts(self.repeated.sums.sum()).item()
        others = self.others.score(calibration) if self.others.sizes.any() else None
        return replace(score, repeated=repeated, others=others)


@dataclass(frozen=True)
class Judge:
    encoder: Encoder[Term]
    fit: Fit
    classes: Classes
    earlier: Earlier | None
    factor: float = 1.0
    """For the scores."""
    finds_suspects: bool = False
    suspect_finder: Fit | None = None
    """If that is not the fit itself."""

    def __call__(self, part: Parsed, numbers: Array, repeats: Array, sizes: Array) -> Judged:
        """Each row has a known label and a number. For `sizes`, see `tally_rows`."""
        judged = reduce(operator.add, self._in_blocks(part, numbers, repeats, sizes))
        before = self.earlier.tally(part, self.classes, numbers, sizes) if self.earlier else None
        return replace(judged, before=before)

    def _in_blocks(
        self, part: Parsed, numbers: Array, repeats: Array, sizes: Array
    ) -> Iterator[Judged]:
        assert part.labels is not None
        X, truth = self.encoder.floats_of_new(part), self.classes.encode(part.labels)
        positions = numbers if part.places.positions is None else part.places.positions
        weights = part.counts
        for some, scores in self.fit.scored(X):
            scores, suspects = self.factor * scores, None
            own, again = (numbers[some], truth[some], weights[some], scores), repeats[some]
            repeated = _tally(own, again, sizes) if again.any() else None
            others = _tally(own, ~again, sizes)
            if self.finds_suspects:
                if self.suspect_finder and len(scores):
                    scores = self.suspect_finder.scores(X[some])
                rows = positions[some], part.places[some], truth[some]
                suspects = Suspects(*rows, *_contest(scores, truth[some])).worst()
            yield Judged(repeated, others, None, suspects)


def _tally(columns: tuple[Array, ...], rows: Array, sizes: Array) -> Tally:
    return Tally.of(*(x if rows.all() else x[rows] for x in columns)).thinned(sizes)


def _either_or_both(first: Tally | None, second: Tally | None) -> Tally | None:
    return first + second if first and second else first or second


def judge(job: Job, learned: Learned, prints: Fingerprints, unit: float | None = None) -> Judged:
    """On the rows that the job's split gives for it. A fold's scores are put in `unit`."""
    own = Judge(learned.encoder, learned.fit, job.classes, job.plan.earlier)
    if unit is not None:
        factor, finder = unit / learned.trained.unit, learned.suspect_finder
        own = replace(own, factor=factor, finds_suspects=bool(job.plan.cv), suspect_finder=finder)
    rows = zip(job.splits, job.keys.cut(prints.repeats(job.split)), strict=True)
    each = job.parts.gather_with(rows, _judged, own, job.classes.totals(job.summary.judged))
    return reduce(operator.add, each)


def _judged(part: Parsed, flags: tuple[Split, Array], judge: Judge, sizes: Array) -> Judged:
    split, repeats = flags
    rows = np.flatnonzero(split.judged)
    return judge(excerpt(part, rows), split.start + rows, repeats[rows], sizes)


def unseen_levels(job: Job, encoder: Encoder[Term]) -> Counter[str]:
    """By column, the cells of the judged rows that hold what no training row had."""
    return sum(job.parts.gather_with(job.splits, _unseen, encoder), Counter())


def _unseen(part: Parsed, split: Split, encoder: Encoder[Term]) -> Counter[str]:
    return encoder.unseen(excerpt(part, np.flatnonzero(split.judged)))


def judge_earlier(job: Job, earlier: Earlier) -> Score:
    """On the training rows, which are new to it."""
    each = job.parts.gather_with(job.splits, _before, earlier, job.classes, job.sizes)
    return reduce(operator.add, each).score()


def _before(part: Parsed, split: Split, earlier: Earlier, classes: Classes, sizes: Array) -> Tally:
    rows = np.flatnonzero(split.training)
    return earlier.tally(excerpt(part, rows), classes, split.start + rows, sizes)


def _contest(scores: Array, labels: Array) -> tuple[Array, Array]:
    """Each row's best other class, and the lead of its own over that."""
    scores = for_each_class(scores)
    rows = np.arange(len(labels))
    own, scores[rows, labels] = scores[rows, labels], -np.inf
    return scores.argmax(axis=1), own - scores.max(axis=1)
