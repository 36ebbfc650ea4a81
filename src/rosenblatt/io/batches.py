"""What every reader gives: column names, and batches of cells that know where they came from."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from rosenblatt.core.arrays import Array, runs_of
from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import counted
from rosenblatt.core.places import Places
from rosenblatt.io.cells import Category, Cells, joined_cells

MAX_COLUMNS = 100_000
BATCH_BYTES = 2**23


@dataclass(frozen=True)
class Expected:
    """What a model knows of the table that it is about to read."""

    names: tuple[str, ...] | None
    """The columns that it needs, or None if it was trained without a header."""
    alone: bool
    """Whether it needs just one column, so that the file may have no delimiter."""
    prose: bool
    """Whether that column is free text."""
    delimiter: str | None
    labels: frozenset[str]
    """The keys of its labels."""
    numeric: frozenset[str] = frozenset()
    """The columns that it takes as numbers."""
    knows: Callable[[str, str], bool] = lambda column, cell: False
    """Whether it has a cell as a level of the column of that name, or as a class."""
    every_row: bool = False
    """Whether each row gets an answer, so that one of empty cells counts, and there may be none."""


@dataclass(frozen=True)
class Entries:
    """The `index:value` pairs of LIBSVM rows, laid out as in a CSR matrix."""

    values: Cells
    indices: Array
    indptr: Array

    @classmethod
    def joined(cls, pieces: Sequence["Entries"]) -> "Entries":
        return cls(
            joined_cells([piece.values for piece in pieces]),
            np.concatenate([piece.indices for piece in pieces]),
            np.cumsum(np.concatenate([[0], *(np.diff(piece.indptr) for piece in pieces)])),
        )

    @property
    def rows(self) -> Array:
        """The row of each pair."""
        return np.repeat(np.arange(len(self.indptr) - 1), np.diff(self.indptr))

    def take(self, rows: Array) -> "Entries":
        pairs, indptr = runs_of(self.indptr, rows)
        return Entries(self.values.take(pairs), self.indices[pairs], indptr)


@dataclass(frozen=True)
class Batch:
    columns: list[Cells]
    """Text as it was typed, or the source's own types."""
    places: Places
    entries: Entries | None = None
    declared: dict[int, str] = field(default_factory=dict)
    """The kinds that the source states for its columns, by position. "words" are never
    numbers, while a "string" may be a number that the table's maker did not parse."""
    labels: Array | None = None
    """The caller's y for these rows, if the labels are not a column."""
    weights: Array | None = None
    """The weight of each row, if the source gives any."""

    @classmethod
    def joined(cls, batches: Sequence["Batch"]) -> "Batch":
        if len(batches) == 1:
            return batches[0]
        columns = zip(*(batch.columns for batch in batches), strict=True)
        entries = [batch.entries for batch in batches if batch.entries]
        if 0 < len(entries) < len(batches):
            raise DataError("LIBSVM files cannot be read as one table with other files")
        weights = [np.ones(len(b)) if b.weights is None else b.weights for b in batches]
        weighted = any(batch.weights is not None for batch in batches)
        labels = [batch.labels for batch in batches if batch.labels is not None]
        return cls(
            list(map(joined_cells, columns)),
            Places.joined([batch.places for batch in batches]),
            Entries.joined(entries) if entries else None,
            {j: kind for batch in batches[::-1] for j, kind in batch.declared.items()},
            np.concatenate(labels) if labels else None,
            np.concatenate(weights) if weighted else None,
        )

    def __len__(self) -> int:
        return len(self.places)

    @property
    def nbytes(self) -> int:
        held = [*self.columns, *([self.entries.values] if self.entries else [])]
        return sum(cells.get_total_buffer_size() for cells in held)

    def take(self, rows: Array) -> "Batch":
        """The cells of some rows."""
        taken = pa.array(rows)
        columns = [cells.take(taken) for cells in self.columns]
        weights = None if self.weights is None else self.weights[rows]
        labels = None if self.labels is None else self.labels[rows]
        entries = self.entries and self.entries.take(rows)
        return Batch(columns, self.places[rows], entries, self.declared, labels, weights)

    def cut(self, most: int) -> "Iterator[Batch]":
        """In runs of up to so many rows. LIBSVM pairs stay whole."""
        if len(self) <= most or self.entries:
            yield self
        else:
            yield from map(self.take, np.array_split(np.arange(len(self)), -(-len(self) // most)))

    def reordered(self, order: Sequence[int]) -> "Batch":
        declared = {k: self.declared[j] for k, j in enumerate(order) if j in self.declared}
        return replace(self, columns=[self.columns[j] for j in order], declared=declared)


@dataclass(frozen=True)
class Table:
    name: str
    header: tuple[str, ...] | None
    batches: Iterable[Batch]
    """They can be gone through once, unless they are the partitions of a cluster."""
    notes: tuple[str, ...] = ()
    """What the reader assumed, in a few words each."""
    typed: bool = False
    """Whether the cells have types of their own, so that a label "1" is meant as text."""
    delimiter: str | None = None
    index: tuple[str, ...] = ()
    """The columns that the source states to be a data frame's index."""
    numbered: bool = False
    """Whether the header is only the 0, 1, 2, ... that pandas gives to unnamed columns."""
    row_names: bool = False
    """Whether the first column is R's names for the rows."""
    label_last: bool = False
    """Whether the source, though it has no header, states that its last column is y."""
    unlabelled: bool = False
    """Whether it states that none of its columns is."""
    keyed: bool = False
    """Whether its rows are records, which may lack a key to say that its value is missing."""
    categories: dict[int, Category] = field(default_factory=dict)
    """By position, those to which the source gives an order or codes."""
    weights: int | None = None
    """The position of the column from which the source takes the weights of its rows."""
    floats: set[int] = field(default_factory=set)
    """The caller may add the positions of columns that it needs only as the nearest floats. The
    batches still to come may then hold those in place of text, with a null for a missing cell."""


def text_batch(rows: Sequence[Sequence[str]], width: int, places: Places) -> Batch:
    columns = zip(*rows, strict=True) if rows else [()] * width
    return Batch([pa.array(column, pa.string()) for column in columns], places)


def require_few_columns(count: int, where: str) -> None:
    if count > MAX_COLUMNS:
        raise DataError(
            f"{where} has {counted(count, 'column')} or more, and the limit is {MAX_COLUMNS:,}; "
            "save wider data in the LIBSVM format"
        )
