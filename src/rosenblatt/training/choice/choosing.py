"""Choose among plain columns, curves and pairs, on rows that the weights did not see."""

from collections.abc import Callable, Sequence

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.features.classes import Classes
from rosenblatt.features.encoder import TERMS, Encoder
from rosenblatt.features.schema import Schema
from rosenblatt.features.terms.base import Term
from rosenblatt.rule.settings import Expansion
from rosenblatt.training.choice.candidates import Candidates, pieces
from rosenblatt.training.choice.trials import Terms, Trials
from rosenblatt.training.merits import Gain
from rosenblatt.training.plan import Plan
from rosenblatt.training.record import Chosen
from rosenblatt.training.sample import Sample
from rosenblatt.training.splits import Keys, Split

FEWEST_ROWS, FEWEST_IN_A_CLASS = 200, 10
"""A table with fewer, or without two such classes, is too small to tell."""
FOLDS, ENOUGH = 3, 4000
"""Each is left out in turn, until so many rows have been. In time, all are."""
FOR_MORE_FEATURES = Gain(least=0.001, errors=1)
FOR_A_DATE_IN_TIME = Gain(least=0.01, errors=2)
"""A smaller gain is lost in the drift from one period to the next."""
MOST_WEIGHTS = 2**24
"""Pieces of words are not tried if they would take more."""

Recipe = Callable[[Array], Terms]
"""From the rows to learn from, to the terms that they call for."""


def choose(
    sample: Sample, plain: Terms, schema: Schema, classes: Classes, plan: Plan
) -> tuple[Encoder[Term], Chosen]:
    """The terms, before they have learned from all the rows."""
    asked, everything = plan.expand, np.ones(len(sample.labels), bool)
    if asked == "auto" and not plain:
        asked = "curves"
    folds = _folds(sample, plan.settings.seed) if asked == "auto" else []
    if asked == "auto" and not folds:
        return Encoder(plain), Chosen(too_small=True)

    trials = Trials(sample, classes, plan, plain)
    recipes = _Recipes(trials, schema, insist=asked != "auto")
    if asked == "auto":
        recipe, chosen = _best(trials, recipes, folds)
    else:
        recipes.start = *plain, *recipes.pieces
        recipe, chosen = recipes.pairs if asked == "pairs" else recipes.curves, Chosen(asked)
    order = {name: j for j, name in enumerate(schema.kinds)}
    terms = sorted(
        recipe(everything), key=lambda x: (TERMS.index(type(x)), *map(order.get, x.columns))
    )
    return Encoder(terms), chosen


class _Recipes:
    def __init__(self, trials: Trials, schema: Schema, insist: bool) -> None:
        self.trials, self.insist = trials, insist
        self.start = trials.plain
        """What the curves are added to."""
        self.pieces = (
            () if trials.plan.exports else pieces(trials.sample, schema, trials.plan.term_options)
        )
        in_time = trials.sample.part.times is not None and not insist
        dated = Candidates(trials.sample, schema, list(schema.date_parts) if in_time else [])
        self.dates = [shape.term for shape in dated.shapes]
        """The rows of a day or a season err alike, whether or not it will be so again. So in time,
        each part of a date must show its own worth on later rows."""
        self.schema = schema
        self._candidates: Candidates | None = None

    def unchanged(self, rows: Array) -> Terms:
        return self.start

    def curves(self, rows: Array) -> Terms:
        residuals = self.trials.residuals(self.start, rows)
        singles = self.candidates(rows).singles(residuals, self.insist)
        return *self.start, *(x for x in singles if x.columns[0] not in _columns(self.dates))

    def pairs(self, rows: Array) -> Terms:
        curves = self.curves(rows)
        residuals = self.trials.residuals(curves, rows)
        failed = _columns(self.dates) - _columns(self.start)
        return *curves, *self.candidates(rows).pairs(residuals, self.insist, failed)

    def candidates(self, rows: Array) -> Candidates:
        if self._candidates is None:
            names = [*self.schema.date_parts, *self._promising(rows)]
            self._candidates = Candidates(self.trials.sample, self.schema, names)
        return self._candidates

    def _promising(self, rows: Array) -> list[str]:
        """The numbers and the categories, by their largest plain weight."""
        trial = self.trials.trial(tuple(x for x in self.trials.plain if not x.sparse), rows)
        names = [name for term in trial.encoder.terms for name in term.subjects]
        order = np.argsort(-abs(trial.weights.w).max(axis=0), kind="stable")
        return list(dict.fromkeys(names[j] for j in order))


def _columns(terms: Sequence[Term]) -> set[str]:
    return {column for term in terms for column in term.columns}


def _folds(sample: Sample, seed: int) -> list[Split]:
    """There are none if the table is too small to tell."""
    keys = Keys(sample.labels, sample.part.groups, sample.part.times)
    everything = np.ones(len(sample.labels), bool)
    counts = np.bincount(sample.labels, minlength=2)
    if len(everything) < FEWEST_ROWS or np.sort(counts)[-2] < FEWEST_IN_A_CLASS:
        return []
    folds: list[Split] = []
    count = min(FOLDS, keys.most_folds(everything))
    for split in filter(keys.can_compare, keys.folds(everything, count, seed)):
        if keys.times is not None or sum(fold.judged.sum() for fold in folds) < ENOUGH:
            folds.append(split)
    return folds


def _best(trials: Trials, recipes: _Recipes, folds: Sequence[Split]) -> tuple[Recipe, Chosen]:
    plain = merits = trials.judged([trials.plain] * len(folds), folds)

    def is_better(recipe: Recipe, gain: Gain = FOR_MORE_FEATURES) -> bool:
        nonlocal merits
        own = trials.judged([recipe(fold.training) for fold in folds], folds)
        if better := own.beats(merits, gain):
            merits = own
        return better

    def with_more(terms: Sequence[Term]) -> Recipe:
        return lambda rows: (*best(rows), *terms)

    name: Expansion = "none"
    best: Recipe = recipes.unchanged
    width = sum(trials.encoded(term)[0].width for term in recipes.pieces)
    if width * len(trials.classes.values) <= MOST_WEIGHTS and is_better(with_more(recipes.pieces)):
        name, recipes.start = "curves", (*recipes.start, *recipes.pieces)
    if is_better(recipes.curves):
        name, best = "curves", recipes.curves
    for term in recipes.dates:
        if is_better(with_more([term]), FOR_A_DATE_IN_TIME):
            name, recipes.start = "curves", (*recipes.start, term)
    if is_better(recipes.pairs):
        name, best = "pairs", recipes.pairs
    return best, Chosen(name, len(merits.values), plain.mean, merits.mean)
