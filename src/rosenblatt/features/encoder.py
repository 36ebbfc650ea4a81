"""The one way from a table's columns to a matrix: a list of terms, whose features stand in a row.

Users' weights are given and stored by position, so the order of the terms is fixed. A trained
model has them in the order of `TERMS`. A run or a proof has them in the order of the table.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import accumulate, groupby, pairwise
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from rosenblatt.core.arrays import Array, Features, Filled, Values
from rosenblatt.core.errors import FlagError
from rosenblatt.core.matrix import Matrix
from rosenblatt.core.messages import listed, quoted
from rosenblatt.core.partitions import Parts
from rosenblatt.features.exact import ExactColumns, TrueRows
from rosenblatt.features.onnx_graph import TableGraph
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.schema import Schema
from rosenblatt.features.terms.base import (
    BaseTerm,
    ExactTerm,
    Extension,
    Scattered,
    Term,
    TermOptions,
    TermValues,
)
from rosenblatt.features.terms.codes import Codes
from rosenblatt.features.terms.curves import Curve
from rosenblatt.features.terms.gaps import Gap
from rosenblatt.features.terms.indices import Indices
from rosenblatt.features.terms.levels import Levels
from rosenblatt.features.terms.numbers import Numbers
from rosenblatt.features.terms.pairs import Pair
from rosenblatt.features.terms.pieces import Pieces
from rosenblatt.features.terms.words import Words
from rosenblatt.io.batches import Batch

if TYPE_CHECKING:
    from scipy.sparse import csr_array

TERMS: tuple[type[Term], ...] = (Numbers, Indices, Levels, Words, Pieces, Gap, Curve, Codes, Pair)
"""Every kind that a trained model can have."""

MAX_DENSE_FEATURES = 128
"""For training, a matrix is sparse if its features that are mostly 0 outnumber the others twice
over, and by this."""
MAX_DENSE_ZEROS = 2**24
"""For exact work, it is sparse if such features take more cells than this."""

AnyTerm = TypeVar("AnyTerm", bound=BaseTerm, covariant=True)


@dataclass(frozen=True)
class ExactRows:
    matrix: Matrix
    no_number: dict[str, Array]
    """For each numeric column with gaps, the rows that lack a number."""
    no_level: Array
    """The rows that lack a category."""

    @property
    def incomplete(self) -> Array:
        return reduce(np.logical_or, self.no_number.values(), np.zeros(len(self.no_level), bool))


@dataclass(frozen=True, eq=False)
class Encoder(Generic[AnyTerm]):
    terms: Sequence[AnyTerm]

    @cached_property
    def spans(self) -> list[slice]:
        """Where each term's features stand."""
        ends = accumulate((term.width for term in self.terms), initial=0)
        return [slice(start, stop) for start, stop in pairwise(ends)]

    def placed(self) -> Iterator[tuple[AnyTerm, slice]]:
        return zip(self.terms, self.spans, strict=True)

    @property
    def width(self) -> int:
        return self.spans[-1].stop if self.terms else 0

    @property
    def names(self) -> list[str]:
        return [name for term in self.terms for name in term.names]

    @property
    def columns(self) -> list[str]:
        return [column for term in self.terms for column in term.columns]

    def floats(
        self: "Encoder[Term]",
        part: Parsed,
        dtype: DTypeLike = np.float32,
        order: Literal["C", "K"] = "C",
    ) -> Values:
        return self.matrix([term.floats(part) for term in self.terms], len(part), dtype, order)

    def matrix(
        self,
        found: list[TermValues],
        n_rows: int,
        dtype: DTypeLike = np.float32,
        order: Literal["C", "K"] = "C",
    ) -> Values:
        """Each term's floats side by side. It is dense unless most of it would be zeros."""
        filled = sum(values.shape[1] for values in found if isinstance(values, np.ndarray))
        if self._is_sparse(found, MAX_DENSE_FEATURES + 2 * filled):
            return self._sparse(list(map(without_zeros, found)), n_rows, dtype)
        if len(found) == 1 and isinstance(found[0], np.ndarray):
            return np.asarray(found[0], dtype, order=order)
        return self._dense(found, n_rows, dtype)

    def floats_of_new(self: "Encoder[Term]", part: Parsed) -> Features:
        """The same, where a value that no training row had counts as their average one."""
        unknown = np.array([term.unknown_rows(part) for term, _, _ in self._averaged]).T
        X = self.floats(part)
        return Filled(X, unknown, self._averages) if unknown.any() else X

    def exact(self: "Encoder[ExactTerm]", table: ExactColumns) -> ExactRows:
        """A matrix that gives the true numbers of any row on demand."""
        found, n = [term.exact(table) for term in self.terms], len(table)
        floats = [own.floats for own in found]
        if self._is_sparse(floats, MAX_DENSE_ZEROS // n):
            values: Values = self._sparse(list(map(_with_zeros, floats)), n, float)
        elif len(floats) == 1 and isinstance(floats[0], np.ndarray):
            values = floats[0]
        else:
            values = self._dense(floats, n, float)
        matrix = Matrix(values, tuple(self.names))
        if any(own.rounded for own in found):
            true = TrueRows([span.start for span in self.spans], [own.true for own in found])
            matrix = replace(matrix, source=true, unrounded=true.is_float)
        no_number = {name: rows for own in found for name, rows in own.no_number.items()}
        no_level = reduce(np.logical_or, (own.no_level for own in found), np.zeros(n, bool))
        return ExactRows(matrix, no_number, no_level)

    def _is_sparse(self, found: list[TermValues], most: int) -> bool:
        both = zip(self.terms, found, strict=True)
        mostly_zero = sum(term.width for term, values in both if isinstance(values, Scattered))
        return mostly_zero > most or any(term.sparse for term in self.terms)

    def _dense(self, found: list[TermValues], n_rows: int, dtype: DTypeLike) -> Array:
        X = np.zeros((n_rows, self.width), dtype)
        for values, span in zip(found, self.spans, strict=True):
            if isinstance(values, Scattered):
                X[values.rows, span.start + values.features] = values.values
            else:
                X[:, span] = values
        return X

    def _sparse(self, found: list[Scattered], n_rows: int, dtype: DTypeLike) -> "csr_array":
        moved = [
            own._replace(features=span.start + own.features) if span.start else own
            for own, span in zip(found, self.spans, strict=True)
        ]
        return _csr(moved, (n_rows, self.width), dtype)

    def measure(self: "Encoder[Term]", part: Parsed, training: Array) -> list[Any]:
        """Each term's statistics."""
        return [term.measure(part, training) for term in self.terms]

    def learned(self: "Encoder[Term]", stats: list[Any], n_rows: int) -> "Encoder[Term]":
        both = zip(self.terms, stats, strict=True)
        return Encoder([term.learned(own, n_rows) for term, own in both])

    def extended(
        self: "Encoder[Term]", stats: list[Any], n_earlier: float, n_later: int
    ) -> tuple["Encoder[Term]", Extension]:
        """For the rows of a later table too."""
        terms, sources, shares = [], [], []
        for (old, span), own in zip(self.placed(), stats, strict=True):
            term, extension = old.extended(own, n_earlier, n_later)
            terms.append(term)
            sources.append(np.where(extension.sources < 0, -1, span.start + extension.sources))
            shares.append(extension.later_share)
        return Encoder(terms), Extension(np.concatenate(sources), np.concatenate(shares))

    def carried(self: "Encoder[Term]", w: Array, later: "Encoder[Term]", sources: Array) -> Array:
        """These weights on the features of an extension. A new level starts as the average one."""
        wide = np.where(sources >= 0, w[:, sources], 0)
        for (term, before), after in zip(self.placed(), later.spans, strict=True):
            if term.average is not None:
                wide[:, after][:, sources[after] < 0] = (w[:, before] @ term.average)[:, None]
        return wide

    def pruned(self: "Encoder[Term]", w: Array) -> tuple["Encoder[Term]", Array]:
        """The encoder and the weights, without the features that affect no score."""
        used = np.count_nonzero(w, axis=0) > 0
        used[0] = True  # A model needs one.
        terms, kept = zip(*(term.pruned(used[span]) for term, span in self.placed()), strict=True)
        return Encoder(terms), w.compress(np.concatenate(kept), axis=1)

    def in_own_units(self: "Encoder[Term]", w: Array, b: Array) -> tuple[Array, Array]:
        """The weights and the bias for the numbers as the table has them."""
        w = w.astype(float)
        for term, span in self.placed():
            w[:, span], shift = term.in_own_units(w[:, span])
            b = b + shift
        return w, b

    def from_average(self: "Encoder[Term]", w: Array) -> Array:
        """The weights, with each level's measured from that of its column's average level."""
        w = w.astype(float)
        for _, span, average in self._averaged:
            w[:, span] -= (w[:, span] @ average)[:, None]
        return w

    def of_average(self: "Encoder[Term]", w: Array) -> Array:
        """What the average level of each column adds to each score."""
        return sum((w[:, span] @ average for _, span, average in self._averaged), np.zeros(len(w)))

    def unseen(self: "Encoder[Term]", part: Parsed) -> Counter[str]:
        return sum((term.unseen(part) for term in self.terms), Counter())

    def require_exportable(self: "Encoder[Term]") -> None:
        for term in self.terms:
            term.require_exportable()

    def too_fine_for_float32(self: "Encoder[Term]", w: Array) -> list[str]:
        found = (term.too_fine_for_float32(w[span]) for term, span in self.placed())
        return list(dict.fromkeys(name for names in found for name in names))

    def onnx(self: "Encoder[Term]", graph: TableGraph, w: Array) -> str:
        """The node for w·x, from the table's own cells."""
        return graph.node("Sum", *(term.onnx(graph, w[span]) for term, span in self.placed()))

    @property
    def is_exact(self) -> bool:
        """Whether `check` sees the same features, so that its verdict is about them too."""
        return all(isinstance(term, ExactTerm) for term in self.terms)

    @cached_property
    def categories(self) -> dict[str, Levels]:
        """By the name of the column."""
        return {term.column: term for term in self.terms if isinstance(term, Levels)}

    @cached_property
    def _averaged(self: "Encoder[Term]") -> list[tuple[Term, slice, Array]]:
        return [(x, span, x.average) for x, span in self.placed() if x.average is not None]

    @cached_property
    def _averages(self: "Encoder[Term]") -> "csr_array":
        lines = [
            Scattered(np.full(term.width, k), np.arange(span.start, span.stop), average)
            for k, (term, span, average) in enumerate(self._averaged)
        ]
        return _csr(lines, (len(lines), self.width), np.float32)


def training_encoder(schema: Schema, options: TermOptions) -> Encoder[Term]:
    """The plain terms of a model, before they have learned anything."""
    return Encoder([term for kind in TERMS for term in kind.for_table(schema, options)])


def plain_encoder(schema: Schema) -> Encoder[Numbers]:
    """For a table of numbers, which stay as they are."""
    return Encoder([Numbers(schema.names_of("numeric"))])


def exact_encoder(schema: Schema, batches: Parts[Batch]) -> Encoder[ExactTerm]:
    """The numbers as they stand, and a feature for each level that any of these rows has."""
    terms: list[ExactTerm] = [] if schema.features else [Indices(())]
    for kind, run in groupby(schema.features, lambda column: column.kind):
        names = tuple(column.name for column in run)
        if kind == "text":
            raise _no_free_text(next(iter(batches)), schema)
        terms += [Numbers(names)] if kind == "numeric" else [Levels((name,)) for name in names]
    if all(isinstance(term, Numbers) for term in terms):
        return Encoder(terms)
    found = zip(*batches.gather(_values_in, schema, terms), strict=True)
    return Encoder([x.covering(set().union(*sets)) for x, sets in zip(terms, found, strict=True)])


def _values_in(batch: Batch, schema: Schema, terms: list[ExactTerm]) -> list[set[Any]]:
    return [term.values_in(ExactColumns(batch, schema)) for term in terms]


def _no_free_text(batch: Batch, schema: Schema) -> FlagError:
    """As categories, texts that never repeat would separate any labels."""
    texts = schema.of_kind("text")
    repeat = all(2 * len(column.levels(batch)[0]) <= len(batch) for column in texts)
    advice = []
    if len(texts) < len(schema.features):
        advice.append("leave it out with --ignore")
    if repeat:
        advice.append("or name it with --categorical" if advice else "name it with --categorical")
    if not advice and schema.delimiter:
        advice = ["if it holds several columns, give the mark between them with --delimiter"]
    names = listed([quoted(column.name) for column in texts])
    return FlagError(f"only train takes free text, as in {names}", *advice)


def without_zeros(values: TermValues) -> Scattered:
    if isinstance(values, Scattered):
        return values
    rows, features = values.nonzero()
    return Scattered(rows, features, values[rows, features])


def _with_zeros(values: TermValues) -> Scattered:
    """The search for a proof can centre a column only if every row stores a number for it."""
    if isinstance(values, Scattered):
        return values
    rows, features = np.indices(values.shape, np.int32)
    return Scattered(rows.ravel(), features.ravel(), values.ravel())


def _csr(pieces: list[Scattered], shape: tuple[int, int], dtype: DTypeLike) -> "csr_array":
    from scipy import sparse

    rows, features, values = zip(*pieces, strict=True)
    places = np.concatenate(rows, dtype=np.int32), np.concatenate(features, dtype=np.int32)
    return sparse.csr_array((np.concatenate(values, dtype=dtype), places), shape)
