"""What each column, and each level or word, does to the scores of real rows."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np

from rosenblatt.core.arrays import (
    Array,
    Features,
    Filled,
    Values,
    blocks,
    dense,
    is_sparse,
    numbered,
)
from rosenblatt.core.errors import DataError, require_whole
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.schema import Schema
from rosenblatt.features.terms.base import Term
from rosenblatt.features.terms.words import Words
from rosenblatt.rule.classifiers import Classifier, Linear, form_of
from rosenblatt.training.sample import Sample

Reasons = list[tuple[str, float]]

TAIL = 0.005
"""A column's range leaves out so many of its rows at each end."""


@dataclass(frozen=True)
class Groups:
    """Features whose terms in the score are added up."""

    names: list[str]
    of: Array
    """The group of each feature. They are numbered as they first come."""

    @classmethod
    def reasons(cls, encoder: Encoder[Term]) -> "Groups":
        """A whole curve or pair is one, and so is each level or word."""
        names: list[str] = []
        places: dict[str, int] = {}
        of = []
        for term in encoder.terms:
            if isinstance(term, Words):  # There can be a million, and no two are alike.
                of.append(len(names) + np.arange(term.width))
                names += term.reasons
                continue
            for name in term.reasons:
                if places.setdefault(name, len(names)) == len(names):
                    names.append(name)
            of.append(np.fromiter(map(places.__getitem__, term.reasons), int))
        return cls(names, np.concatenate(of))

    @classmethod
    def subjects(cls, encoder: Encoder[Term], schema: Schema) -> "Groups":
        """The table's columns, and the pairs."""
        runs = [(x, len(list(run))) for term in encoder.terms for x, run in groupby(term.subjects)]
        names, numbers = numbered(schema.source_of(name) for name, _ in runs)
        return cls(names, np.repeat(numbers, [length for _, length in runs]))

    @cached_property
    def firsts(self) -> Array:
        """The first feature of each."""
        return np.flatnonzero(np.diff(np.maximum.accumulate(self.of), prepend=-1))


@dataclass(frozen=True)
class Influence:
    """Standard deviations of terms in the score, over a sample of the training rows."""

    columns: Array
    """For each of `Groups.subjects`."""
    reasons: Array
    """For each of `Groups.reasons`, in the score of the class that it favours."""
    favoured: Array
    """That class: the one whose score rises most with the feature, or along the curve."""
    ranges: Array
    """The low and the high end of each numeric column."""

    @classmethod
    def measure(
        cls, sample: Sample, schema: Schema, encoder: Encoder[Term], w: Array
    ) -> "Influence":
        X, shares = encoder.floats(sample.part), sample.weights / sample.weights.sum()
        subjects, reasons = Groups.subjects(encoder, schema), Groups.reasons(encoder)
        w = pulls(encoder, w)
        columns = np.sqrt(np.mean(_moves(X, shares, w, subjects)[0] ** 2, axis=0))
        sizes, rises = _moves(X, shares, w, reasons)
        favoured = (rises[0] > 0).astype(int) if len(w) == 1 else rises.argmax(axis=0)
        sizes = sizes[0] if len(w) == 1 else sizes[favoured, np.arange(len(favoured))]
        return cls(columns, sizes, favoured, _ranges(sample.part.numbers))


def pulls(encoder: Encoder[Term], w: Array) -> Array:
    """The weights, measured from the average level, and of many classes from the average one."""
    w = encoder.from_average(dense(w))
    return w if len(w) == 1 else w - w.mean(axis=0)


def _moves(X: Values, shares: Array, w: Array, groups: Groups) -> tuple[Array, Array]:
    """For each score and group: its term's standard deviation, and whether that rises with the
    group's first feature, as a covariance."""
    counts = np.bincount(groups.of)
    first = (X if len(counts) == X.shape[1] else X[:, groups.firsts]).astype(float)
    mean = shares @ first
    variance = np.maximum(shares @ (first * first) - mean**2, 0)
    own = w[:, groups.firsts]
    sizes, rises = abs(own) * np.sqrt(variance), own * variance

    order, ends = np.argsort(groups.of, kind="stable"), np.cumsum(counts)
    by_column = X.tocsc() if is_sparse(X) else X
    for group in np.flatnonzero(counts > 1):
        members = order[ends[group] - counts[group] : ends[group]]
        some = by_column[:, members]
        terms = some @ w[:, members].T
        terms -= shares @ terms
        sizes[:, group] = np.sqrt(shares @ terms**2)
        rises[:, group] = (shares * dense(some[:, [0]])[:, 0]) @ terms
    return sizes, rises


def _ranges(numbers: Array) -> Array:
    ordered = np.sort(numbers, axis=1)  # NaN comes last.
    last = np.maximum(np.count_nonzero(~np.isnan(ordered), axis=1) - 1, 0)
    places = np.round(np.outer(last, [TAIL, 1 - TAIL])).astype(int)
    return np.asarray(np.nan_to_num(np.take_along_axis(ordered, places, axis=1)))


def require_sum(classifier: Classifier) -> Linear:
    if not isinstance(classifier, Linear):
        form = form_of(classifier)
        raise DataError(f"only a linear model's score is a sum over features, and this has {form}")
    return classifier


class Explainer:
    """A contribution is a reason's term in the score: of many classes, in the chosen one's."""

    def __init__(self, classifier: Classifier, encoder: Encoder[Term], count: int) -> None:
        require_whole("the count of features to explain", count, 1)
        self.w, self.count = encoder.from_average(dense(require_sum(classifier).w)), count
        self.groups = Groups.reasons(encoder)

    def __call__(self, X: Features, chosen: Array) -> list[Reasons]:
        rows = X.X if isinstance(X, Filled) else X  # An unseen level is the average, and adds 0.
        machines = chosen if len(self.w) > 1 else np.zeros(len(chosen), int)
        return [x for some in blocks(rows) for x in self._of(rows[some], machines[some])]

    def _of(self, X: Features, machines: Array) -> list[Reasons]:
        from scipy.sparse import coo_array

        names, cells = self.groups.names, coo_array(X)
        terms = cells.data * self.w[machines[cells.row], cells.col]
        cells = coo_array(
            (terms, (cells.row, self.groups.of[cells.col])), (len(machines), len(names))
        )
        cells.sum_duplicates()
        order = np.lexsort((cells.col, -abs(cells.data), cells.row))
        order = order[cells.data[order] != 0]
        ends = np.searchsorted(cells.row[order], np.arange(len(machines) + 1)).tolist()
        columns, values = cells.col[order].tolist(), cells.data[order].tolist()
        return [
            [(names[columns[at]], values[at]) for at in range(start, end)[: self.count]]
            for start, end in pairwise(ends)
        ]
