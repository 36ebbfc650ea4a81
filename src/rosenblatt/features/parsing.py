"""A batch of cells, parsed once into numbers, categories, words and labels."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import groupby
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike

from rosenblatt.core.arrays import Array, first_true
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import Labels
from rosenblatt.core.partitions import Args, Parts, Spool
from rosenblatt.core.places import Places
from rosenblatt.core.progress import progress
from rosenblatt.core.threads import ahead
from rosenblatt.features.dates import LEVELS, column_and_part, part_of, read_dates
from rosenblatt.features.schema import Column, Schema
from rosenblatt.features.words import Counts, count_words
from rosenblatt.io.batches import Batch, Entries
from rosenblatt.io.cells import Cells, as_text, stacks, unstacked
from rosenblatt.io.formats.delimited import WIDE
from rosenblatt.io.numbers import UNSETTLED, DecimalEvidence, read_numbers
from rosenblatt.io.spelling import USUAL

T = TypeVar("T")

EXPANDED_ROWS = 2**15
"""A batch has no more if it may be expanded, since a row can then make a thousand features."""


@dataclass(frozen=True)
class Parsed:
    numeric: tuple[str, ...]
    """The names of the numeric columns."""
    numbers: Array
    """A line for each of them, with NaN for a missing cell."""
    categories: dict[str, tuple[list[str], Array]]
    """By name: the levels, with "" for a missing cell, and the place of each row's among them."""
    texts: dict[str, Counts]
    entries: Entries | None
    labels: Labels | None
    places: Places
    weights: Array | None = None
    dates: dict[str, Array] = field(default_factory=dict)
    """By name, in seconds."""
    groups: Array | None = None
    """A number that stands for each row's group."""
    times: Array | None = None
    """One that is higher for a later row."""

    @classmethod
    def of_numbers(cls, names: tuple[str, ...], X: Array) -> "Parsed":
        return cls(names, np.asarray(X, float).T, {}, {}, None, None, Places.in_memory(len(X)))

    def __len__(self) -> int:
        return len(self.places)

    @property
    def counts(self) -> Array:
        """Each row's weight, which is 1 unless it was given."""
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def n_cells(self) -> int:
        scattered = [text.table.indices for text in self.texts.values()]
        scattered += [self.entries.indices] if self.entries else []
        columns = len(self.numeric) + len(self.categories) + len(self.dates)
        return len(self) * columns + sum(map(len, scattered))

    def numbers_of(self, names: tuple[str, ...]) -> Array:
        """A line for each of these columns. It must not be changed."""
        if names == self.numeric:
            return self.numbers
        lines = self._lines
        return np.array([self.numbers[lines[x]] if x in lines else self._of_date(x) for x in names])

    def levels_of(self, name: str) -> tuple[list[str], Array]:
        """As in `categories`. Here and in `numbers_of`, a part of a date serves as a column."""
        if name in self.categories:
            return self.categories[name]
        levels = [*LEVELS[column_and_part(name)[1]], ""]
        return levels, np.nan_to_num(self._of_date(name), nan=len(levels) - 1).astype(int)

    @cached_property
    def _lines(self) -> dict[str, int]:
        return {name: j for j, name in enumerate(self.numeric)}

    def _of_date(self, name: str) -> Array:
        column, part = column_and_part(name)
        return part_of(self.dates[column], part)


def parse(batch: Batch, schema: Schema, dtype: DTypeLike = float) -> Parsed:
    numeric, worded = schema.of_kind("numeric"), schema.of_kind("text") + schema.of_kind("name")
    return Parsed(
        schema.names_of("numeric"),
        table_numbers(batch, numeric, dtype),
        {column.name: column.levels(batch) for column in schema.of_kind("categorical")},
        {column.name: _words(batch, column, schema) for column in worded},
        batch.entries and replace(batch.entries, values=entry_numbers(batch)[0]),
        schema.label.labels(batch) if schema.label else None,
        batch.places,
        batch.weights,
        {
            column.name: read_dates(
                column.cells(batch), column.day_first, column.marks, column.place(batch)
            )
            for column in schema.of_kind("date")
        },
    )


def _words(batch: Batch, column: Column, schema: Schema) -> Counts:
    texts = as_text(batch.columns[column.position])
    missing = [text in column.marks for text in texts.to_pylist()]
    return count_words(pc.if_else(pa.array(missing, pa.bool_()), "", texts), schema.splitting)


def parse_all(
    batches: Iterable[Batch], work: Callable[[Batch, *Args], Parsed], *args: *Args
) -> Parts[Parsed]:
    """On the cluster if the batches are there, and otherwise into memory or a temporary file."""
    if isinstance(batches, Parts):
        return batches.map(work, *args)
    with progress("Reading", "rows") as advance:

        def parsed(batch: Batch) -> Parsed:
            advance(len(batch))
            return work(batch, *args)

        parts = Spool(in_order(parsed, batches), share=0.25)  # Their features need room too.
    pa.default_memory_pool().release_unused()  # Arrow would keep what the batches took.
    return parts


def fit_to_expand(batches: Iterable[Batch]) -> Iterator[Batch]:
    return (run for batch in batches for run in batch.cut(EXPANDED_ROWS))


def in_order(work: Callable[[Batch], T], batches: Iterable[Batch]) -> Iterator[T]:
    """Ahead of the reader, unless the batches are so wide that they are large and hold the lock."""
    for wide, run in groupby(batches, lambda batch: len(batch.columns) > WIDE):
        yield from (map if wide else ahead)(work, run)


def table_numbers(batch: Batch, columns: Sequence[Column], dtype: DTypeLike = float) -> Array:
    """A line for each of these columns, with NaN for a missing cell."""
    numbers = np.empty((len(columns), len(batch)), dtype)
    for run, values, _ in _in_stacks(batch, columns, exact=False):
        numbers[run.start : run.stop] = values
    return numbers


def exact_columns(batch: Batch, columns: Sequence[Column]) -> Iterator[tuple[Array, Cells]]:
    """Each column's nearest floats, and its cells in plain form."""
    for _, values, cells in _in_stacks(batch, columns, exact=True):
        yield from zip(values, unstacked(cells, len(values)), strict=True)


def _in_stacks(
    batch: Batch, columns: Sequence[Column], exact: bool
) -> Iterator[tuple[range, Array, Cells]]:
    n, cells = len(batch), [column.cells(batch) for column in columns]
    decimals = [column.decimal for column in columns]
    late = [j for j, mark in enumerate(decimals) if mark == UNSETTLED]
    for j, evidence in zip(
        late, DecimalEvidence.of_each([cells[j] for j in late], True), strict=True
    ):
        decimals[j] = evidence.settle(cells[j], None, columns[j].place(batch))

    def place(first: int, at: int) -> str:
        return columns[first + at // n].place(batch)(at % n)

    for run, stack in stacks(cells, [(x, c.marks) for x, c in zip(decimals, columns, strict=True)]):
        j = run.start
        values, plain = read_numbers(stack, decimals[j], columns[j].marks, partial(place, j), exact)
        yield run, values.reshape(len(run), n), plain


def entry_numbers(batch: Batch, exact: bool = False) -> tuple[Array, Cells]:
    entries = batch.entries
    assert entries is not None

    def place(at: int) -> str:
        row = int(np.searchsorted(entries.indptr, at, side="right")) - 1
        return f"{batch.places.name(row)}, index {entries.indices[at]}"

    values, cells = read_numbers(entries.values, None, USUAL, place, exact)
    if (at := first_true(np.isnan(values))) is not None:
        raise DataError(f"{place(at)}: the value is missing or NaN; leave the pair out to mean 0")
    return values, cells
