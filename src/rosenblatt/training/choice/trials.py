"""Brief fits on some rows of the sample, and how they do on the others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.partitions import Memory
from rosenblatt.features.classes import Classes
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.terms.base import Term, TermValues
from rosenblatt.rule.classifiers import Linear
from rosenblatt.training.balance import rare_class_weights, weighing
from rosenblatt.training.choice.candidates import Residuals
from rosenblatt.training.fit.calibration import Calibration
from rosenblatt.training.fit.examples import Examples
from rosenblatt.training.fit.fitting import TrainingSet, fit
from rosenblatt.training.merits import Merits
from rosenblatt.training.plan import Plan
from rosenblatt.training.sample import Sample
from rosenblatt.training.splits import Split

PASSES = 10
MOST_CLASSES = 8
"""The residuals of so many of the commonest are looked at."""

Terms = tuple[Term, ...]


@dataclass(frozen=True)
class Trial:
    encoder: Encoder[Term]
    weights: Linear
    scores: Array
    """Of all the sample's rows."""
    chances: Array
    """Their probability of each class."""


class Trials:
    """No term is encoded twice, and no fit is made twice."""

    def __init__(self, sample: Sample, classes: Classes, plan: Plan, plain: Terms) -> None:
        self.sample, self.classes, self.plan, self.plain = sample, classes, plan, plain
        self._encoded: dict[Term, tuple[Term, TermValues]] = {}
        self._made: dict[tuple[Terms, bytes], Trial] = {}

    def encoded(self, term: Term) -> tuple[Term, TermValues]:
        """The term once it has learned from the sample, which takes no label, and its floats."""
        if term not in self._encoded:
            part = self.sample.part
            learned = term.learned(term.measure(part, np.ones(len(part), bool)), len(part))
            self._encoded[term] = learned, learned.floats(part)
        return self._encoded[term]

    def trial(self, terms: Terms, rows: Array) -> Trial:
        """It learns from the rows that `rows` marks."""
        if (key := (terms, rows.tobytes())) not in self._made:
            self._made[key] = self._fitted(terms, rows)
        return self._made[key]

    def _fitted(self, terms: Terms, rows: Array) -> Trial:
        labels, weights = self.sample.labels[rows], self.sample.weights[rows]
        found = list(map(self.encoded, terms))
        encoder = Encoder([term for term, _ in found])
        counts = np.bincount(labels, minlength=len(self.classes.values))
        kept = Linear.zeros(len(counts), encoder.width, np.float32)
        scores = np.zeros((len(rows), len(kept.b)))
        if encoder.width:
            X = encoder.matrix([values for _, values in found], len(rows))
            examples = Examples(X[rows], labels.astype(np.uint16), weights)
            data = TrainingSet(Memory([examples]), self.classes.values, encoder.width, np.float32)
            settings = self.plan.settings_for(self.classes, not set(terms) <= set(self.plain))
            passes = min(PASSES, settings.max_passes or PASSES)
            settings = replace(settings, keep="average", kernel=None, max_passes=passes, tol="auto")
            by_class = rare_class_weights(data, counts, settings)
            fitted = fit(data, weighing(settings, data, by_class))
            kept, scores = fitted.weights, fitted.scores(X)
        calibration = Calibration.learn(scores[rows], labels, weights, counts)
        return Trial(encoder, kept, scores, calibration(scores))

    def residuals(self, terms: Terms, rows: Array) -> Residuals:
        """Those of a fit without the words, which could memorise the rows and leave none."""
        chances = self.trial(tuple(term for term in terms if not term.sparse), rows).chances
        labels, weights = self.sample.labels, self.sample.weights * rows
        common = np.argsort(-np.bincount(labels[rows], minlength=chances.shape[1]), kind="stable")
        common = common[: 1 if len(common) == 2 else MOST_CLASSES]
        chances = chances.T[common]
        variances = chances * (1 - chances) + 0.01
        return Residuals(weights * ((labels == common[:, None]) - chances), weights**2 * variances)

    def judged(self, terms: Sequence[Terms], folds: Sequence[Split]) -> Merits:
        """Each fold's terms, on the rows that judge it."""
        found = []
        for own, fold in zip(terms, folds, strict=True):
            trial, rows = self.trial(own, fold.training), np.flatnonzero(fold.judged)
            if trial.scores.shape[1] == 1:
                found.append(Merits.of_ranking(self.sample, rows, trial.scores[rows, 0]))
            else:
                found.append(
                    Merits.of_answers(self.sample, rows, trial.chances[rows].argmax(axis=1))
                )
        return Merits.joined(found)
