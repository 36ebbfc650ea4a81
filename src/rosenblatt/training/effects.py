"""What a column adds to the score, in the table's own units and measured from the average row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.features.dates import LEVELS, column_and_part
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.ids import may_be_id
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.schema import NO_LEVEL, Schema
from rosenblatt.features.terms.base import Term
from rosenblatt.features.terms.codes import Codes
from rosenblatt.features.terms.curves import Curve
from rosenblatt.features.terms.gaps import Gap
from rosenblatt.features.terms.indices import Indices
from rosenblatt.features.terms.levels import Levels
from rosenblatt.features.terms.numbers import Numbers
from rosenblatt.features.terms.pairs import SIZE, Pair, Side, centred, centred_levels
from rosenblatt.features.terms.words import Words
from rosenblatt.training.influence import Groups, Influence, pulls

MOST_BARS, MOST_DOTS = 14, 150


@dataclass(frozen=True)
class Line:
    """Of a number. Here and below, the last axis of the values has one entry for each score."""

    name: str
    x: Array
    values: Array
    dotted: bool
    """Whether each x has a weight of its own, so that nothing holds between them."""
    missing: Array | None


@dataclass(frozen=True)
class Bars:
    """Of the levels, codes, words or pieces that move the scores of real rows most."""

    name: str
    kind: str
    """That of the term. For words, pieces and indices, a value is a signed standard deviation."""
    labels: list[str]
    values: Array
    total: int


@dataclass(frozen=True)
class Cells:
    """Of a pair, at each knot or level of its two sides."""

    name: str
    columns: tuple[str, ...]
    labels: tuple[list[str], ...]
    values: Array


Effect = Line | Bars | Cells


class Effects:
    def __init__(
        self, schema: Schema, encoder: Encoder[Term], w: Array, influence: Influence
    ) -> None:
        self.schema, self.encoder, self.influence = schema, encoder, influence
        self.w = pulls(encoder, w).T
        self.subjects, self.reasons = Groups.subjects(encoder, schema), Groups.reasons(encoder)

    def __iter__(self) -> Iterator[Effect]:
        """From the most important column down. One of dates or of text may have several."""
        if isinstance(term := self.encoder.terms[0], Indices):
            yield self._words("LIBSVM", term, np.arange(term.width), term.names)
            return
        for subject in np.argsort(-self.influence.columns, kind="stable"):
            yield from self._of(self.subjects.names[subject], self.subjects.of == subject)

    def _of(self, name: str, own: Array) -> Iterator[Effect]:
        """`own` marks the features that are about it."""
        numbers: dict[str, list[tuple[Term, Array]]] = {}
        for term, span in self.encoder.placed():
            if not len(at := np.flatnonzero(own[span])):
                continue
            w = self.w[span][at]
            if isinstance(term, Pair):
                yield _cells(name, term, w)
            elif isinstance(term, Levels):
                yield self._levels(term, w)
            elif isinstance(term, Words):
                yield self._words(name, term, span.start + at, term.words[term.columns.index(name)])
            elif isinstance(term, Numbers):
                numbers[name] = [(Numbers((name,), term.centre[at], term.scale[at]), w)]
            else:
                numbers.setdefault(term.columns[0], []).append((term, w))
        for column, terms in numbers.items():
            yield self._number(column, terms)

    def _number(self, name: str, terms: list[tuple[Term, Array]]) -> Effect:
        def values(x: Array) -> Array:
            part = Parsed.of_numbers((name,), x[:, None])
            X = Encoder([term for term, _ in terms]).floats(part, float)
            return np.asarray(X @ np.vstack([w for _, w in terms]))

        places = [term.knots for term, _ in terms if isinstance(term, Curve)]
        if name in (numeric := self.schema.names_of("numeric")):
            places.append(self.influence.ranges[numeric.index(name)])
        codes = next((term for term, _ in terms if isinstance(term, Codes)), None)
        if codes and (codes.width > MOST_DOTS or may_be_id(name)):
            labels = [str(int(code)) for code in codes.codes]
            return _bars(name, codes.kind, labels, values(codes.codes), codes.shares)
        x = codes.codes if codes else np.unique(np.concatenate(places))
        gap = any(isinstance(term, Gap) for term, _ in terms)
        return Line(name, x, values(x), bool(codes), values(np.array([np.nan]))[0] if gap else None)

    def _levels(self, term: Levels, w: Array) -> Bars:
        labels = [level or NO_LEVEL for level in term.levels]
        if term.column not in self.schema.date_parts:
            return _bars(term.column, term.kind, labels, w, term.shares)
        calendar = [*LEVELS[column_and_part(term.column)[1]], NO_LEVEL]
        order = [labels.index(x) for x in calendar if x in labels]
        return Bars(term.column, term.kind, [labels[k] for k in order], w[order], len(labels))

    def _words(self, name: str, term: Term, features: Array, labels: Sequence[str]) -> Bars:
        groups = self.reasons.of[features]
        sizes, favoured = self.influence.reasons[groups], self.influence.favoured[groups]
        top = np.argsort(-sizes, kind="stable")[:MOST_BARS]
        if self.w.shape[1] == 1:
            values = np.where(favoured[top], sizes[top], -sizes[top])[:, None]
        else:
            values = sizes[top, None] * (favoured[top, None] == np.arange(self.w.shape[1]))
        order = np.argsort(-values.max(axis=1), kind="stable")
        return Bars(name, term.kind, [labels[k] for k in top[order]], values[order], len(labels))


def _bars(name: str, kind: str, labels: list[str], values: Array, shares: Array) -> Bars:
    top = np.argsort(-shares * np.max(values**2, axis=1), kind="stable")[:MOST_BARS]
    top = top[np.argsort(-values[top].max(axis=1), kind="stable")]
    return Bars(name, kind, [labels[k] for k in top], values[top], len(labels))


def _cells(name: str, pair: Pair, w: Array) -> Cells:
    (first, a), (second, b) = map(_marks, pair.sides)
    products = SIZE * np.einsum("ik,jl->ijkl", a, b).reshape(len(a), len(b), -1) - pair.centre
    return Cells(name, pair.columns, (first, second), products @ w)


def _marks(side: Side) -> tuple[list[str], Array]:
    """Its knots or levels, and its features at each."""
    if isinstance(side, Levels):
        return [level or NO_LEVEL for level in side.levels], centred_levels(side)[:-1]
    return side.ends, centred(side, Parsed.of_numbers(side.columns, side.knots[:, None])).T
