"""The terms that a table could have beyond its plain ones, and which of them its rows call for.

A term is called for if a model without it errs alike on the rows of each of its cells. The
evidence is a χ² of the residuals' sums, in standard deviations above what chance would give.
"""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.features.dates import column_and_part
from rosenblatt.features.ids import may_be_id
from rosenblatt.features.kinds import SAMPLE, are_spelled
from rosenblatt.features.schema import Schema
from rosenblatt.features.terms.base import Term, TermOptions
from rosenblatt.features.terms.codes import Codes, can_be_code
from rosenblatt.features.terms.curves import Curve
from rosenblatt.features.terms.gaps import Gap
from rosenblatt.features.terms.levels import Levels
from rosenblatt.features.terms.pairs import Pair, Side
from rosenblatt.features.terms.pieces import Pieces
from rosenblatt.training.sample import Sample

RAMPS, PAIR_RAMPS = 10, 4
"""In a curve, and in a side of a pair."""
PAIR_BINS, PAIR_CELLS = 6, 7
"""In the search for pairs a number has so many bins, and a category so many of its levels."""
MOST_COLUMNS, MOST_SINGLES, MOST_SIDES, MOST_PAIRS = 256, 100, 64, 20
FOR_A_CURVE, FOR_A_DATE, FOR_A_PAIR, FOR_CODES = 0, 2, 2, 4
"""The evidence that each needs."""
FOR_ANY = 3
"""Unless one of them has so much, the columns are taken to be straight."""
MANY_LEVELS = 200
"""A category with more, and with few rows for each, is worth cutting into pieces."""


@dataclass(frozen=True)
class Residuals:
    """A line for each of some classes. Rows that must not be looked at have zeros."""

    values: Array
    variances: Array

    def evidence(self, cells: Array) -> float:
        sums, variances = (
            np.array([np.bincount(cells, line) for line in x])
            for x in (self.values, self.variances)
        )
        return float(_evidence(sums, variances, (0, 1)))

    def within(self, cells: Array) -> "Residuals":
        """What is left once each cell has its own mean."""
        means = [
            np.bincount(cells, values) / (np.bincount(cells, variances) + 1)
            for values, variances in zip(self.values, self.variances, strict=True)
        ]
        return Residuals(self.values - np.array(means)[:, cells] * self.variances, self.variances)

    def evidence_of_pairs(self, cells: Sequence[Array]) -> Array:
        """For each two of these ways to put the rows in cells."""
        flags = np.concatenate([own == np.arange(PAIR_CELLS)[:, None] for own in cells], dtype="f4")
        shape = -1, len(cells), PAIR_CELLS, len(cells), PAIR_CELLS
        sums, variances = (
            np.reshape([(flags * line.astype("f4")) @ flags.T for line in x], shape)
            for x in (self.values, self.variances)
        )
        return _evidence(sums, variances, (0, 2, 4))


def _evidence(sums: Array, variances: Array, axes: tuple[int, ...]) -> Array:
    """The 1 keeps a cell of few rows from counting for much."""
    found, expected = sums**2 / (variances + 1), variances / (variances + 1)
    excess = np.sum(found - expected, axes) / np.sqrt(2 * np.sum(expected, axes) + 1e-9)
    return np.asarray(np.round(excess, 2))  # Later digits can differ between processors.


@dataclass(frozen=True)
class Candidate:
    term: Term
    cells: Array
    """The cell of each row."""
    needs: float
    """The evidence."""
    beside: Array | None = None
    """The cells of a term that will be there too, and whose effect is no evidence for this one."""

    def evidence(self, residuals: Residuals) -> float:
        left = residuals if self.beside is None else residuals.within(self.beside)
        return left.evidence(self.cells)


class Candidates:
    """Their shapes come from all the sample's rows, but from none of its labels."""

    def __init__(self, sample: Sample, schema: Schema, names: Sequence[str]) -> None:
        """`names` are of parts of dates, numbers and categories, from the most promising."""
        self.sample, self.dated, kinds = sample, schema.date_parts, schema.kinds
        tried, paired = set(names[:MOST_COLUMNS]), set(names[:MOST_SIDES])
        self.names = [x for x in kinds if x in tried]
        self.paired = [x for x in self.names if x in paired]
        self.numbers = {
            x: sample.part.numbers_of((x,))[0] for x in self.names if kinds[x] == "numeric"
        }
        self._pairs: dict[tuple[int, int], Pair] = {}

    def singles(self, residuals: Residuals, insist: bool) -> list[Term]:
        """Flags, curves, parts of dates and codes. If we `insist`, only codes need evidence."""
        found = [*self._gaps, *self.shapes, *self._codes]
        evidence = np.array([candidate.evidence(residuals) for candidate in found])
        if not insist and evidence.max(initial=0) < FOR_ANY:
            return []
        best = (
            k
            for k in np.argsort(-evidence, kind="stable")
            if evidence[k] > found[k].needs or (insist and found[k].beside is None)
        )
        return [found[k].term for k in sorted(islice(best, MOST_SINGLES))]

    def pairs(self, residuals: Residuals, insist: bool, without: Container[str]) -> list[Term]:
        """To `insist` is to take the best, whatever its evidence."""
        if len(self._sides) < 2:
            return []
        # Two parts of a calendar would single out days, and learn what happened on them.
        calendar = np.array(
            [self._part(side.columns[0]) not in (None, "hour") for side, _ in self._sides]
        )
        allowed = np.array([side.columns[0] not in without for side, _ in self._sides])
        places = np.nonzero(np.triu(np.outer(allowed, allowed) & ~np.outer(calendar, calendar), 1))
        evidence = residuals.evidence_of_pairs([cells for _, cells in self._sides])[places]
        best = np.argsort(-evidence, kind="stable")[:MOST_PAIRS]
        count = max(int(insist), np.count_nonzero(evidence[best] > FOR_A_PAIR))
        return [self._pair(places[0][k], places[1][k]) for k in np.sort(best[:count])]

    def _part(self, name: str) -> str | None:
        return column_and_part(name)[1] if name in self.dated else None

    def _pair(self, i: int, j: int) -> Pair:
        if (i, j) not in self._pairs:
            (first, _), (second, _) = self._sides[i], self._sides[j]
            self._pairs[i, j] = Pair.of(first, second, self.sample.part, self.sample.weights)
        return self._pairs[i, j]

    @cached_property
    def _gaps(self) -> list[Candidate]:
        found = []
        for name, values in self.numbers.items():
            missing = np.isnan(values)
            if name not in self.dated and missing.any() and not missing.all():
                found.append(Candidate(Gap((name,)), missing.astype(int), -np.inf))
        return found

    @cached_property
    def shapes(self) -> list[Candidate]:
        """Curves, and the months and weekdays of dates."""
        found = []
        for name in self.names:
            dated = name in self.dated
            if name in self.numbers:
                curve = Curve.through(name, self.numbers[name], self.sample.weights, RAMPS)
                if curve and (dated or curve.width > 1):  # One ramp is the plain feature again.
                    cells = _bins(self.numbers[name], (curve.knots[1:] / 2 + curve.knots[:-1] / 2))
                    found.append(Candidate(curve, cells, FOR_A_DATE if dated else FOR_A_CURVE))
            elif dated and np.ptp(cells := self.sample.part.levels_of(name)[1]):
                found.append(Candidate(Levels((name,)), cells, FOR_A_DATE))
        return found

    @cached_property
    def _codes(self) -> list[Candidate]:
        """Whole numbers that repeat, and have more values than a curve has knots."""
        found = []
        for shape in self.shapes:
            name = shape.term.columns[0]
            if not isinstance(shape.term, Curve) or self._part(name) == "day":
                continue
            values = self.numbers[name]
            filled = values[~np.isnan(values)]
            if not can_be_code(filled).all():
                continue
            distinct, cells = np.unique(values, return_inverse=True)
            if RAMPS + 2 < len(distinct) < 0.95 * len(filled):
                needs = FOR_A_CURVE if may_be_id(name) else FOR_CODES
                found.append(Candidate(Codes((name,)), cells, needs, shape.cells))
        return found

    @cached_property
    def _sides(self) -> list[tuple[Side, Array]]:
        found = (self._side(name) for name in self.paired)
        return [side for side in found if side]

    def _side(self, name: str) -> tuple[Side, Array] | None:
        weights = self.sample.weights
        if name in self.numbers:
            values = self.numbers[name]
            curve = Curve.through(name, values, weights, PAIR_RAMPS)
            return (curve, _bins(values, _edges(values))) if curve else None
        levels, codes = self.sample.part.levels_of(name)
        totals = np.bincount(codes, weights, len(levels))
        top = np.lexsort((np.array(levels, object), -totals.round(6)))[:PAIR_CELLS]
        common = sorted(
            top[totals[top] > 0], key=None if name in self.dated else levels.__getitem__
        )
        if len(common) < 2:
            return None
        shares = totals[common] / totals[common].sum()
        side = Levels((name,), tuple(levels[k] for k in common), shares)
        return side, side.feature_of(self.sample.part)


def _edges(values: Array) -> Array:
    filled = np.sort(values[~np.isnan(values)])
    if len(distinct := np.unique(filled)) <= PAIR_BINS:
        return distinct[:-1]
    return np.unique(filled[np.arange(1, PAIR_BINS) * len(filled) // PAIR_BINS])


def _bins(values: Array, edges: Array) -> Array:
    """A missing number has a cell of its own, after the last."""
    return np.where(np.isnan(values), len(edges) + 1, np.searchsorted(edges, values))


def pieces(sample: Sample, schema: Schema, options: TermOptions) -> list[Term]:
    columns = [*schema.names_of("text"), *schema.names_of("name")]
    for name, (levels, codes) in sample.part.categories.items():
        count = np.count_nonzero(np.bincount(codes))
        if count > max(MANY_LEVELS, len(codes) / 10) and are_spelled(sorted(levels)[:SAMPLE]):
            columns.append(name)
    return list(Pieces.of(tuple(columns), options))
