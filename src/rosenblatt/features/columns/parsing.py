"""A batch of cells, parsed once into numbers, categories, terms and labels."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.host.progress import progress
from rosenblatt.core.labels import Labels
from rosenblatt.core.partitions import Parts, Spool
from rosenblatt.core.places import Places
from rosenblatt.features.columns.decimals import UNSETTLED, Evidence
from rosenblatt.features.columns.schema import Column, Schema
from rosenblatt.features.columns.words import Counts, count_terms
from rosenblatt.io.batches import Batch, Entries
from rosenblatt.io.cells import Cells, as_text, read_numbers
from rosenblatt.io.marks import USUAL

AHEAD = 2


@dataclass(frozen=True)
class Parsed:
    numbers: Array
    """One row for each numeric column, with NaN for a missing cell."""
    categories: list[tuple[list[str], Array]]
    texts: list[Counts]
    entries: Entries | None
    labels: Labels | None
    places: Places
    weights: Array | None = None

    def __len__(self) -> int:
        return len(self.places)


def parse(batch: Batch, schema: Schema) -> Parsed:
    numeric = schema.of_kind("numeric")
    numbers = np.empty((len(numeric), len(batch)))
    for row, column in zip(numbers, numeric, strict=True):
        row[:] = column_numbers(batch, column)[0]
    categories = [column.levels(batch) for column in schema.of_kind("categorical")]
    counts = [_terms(batch, column) for column in schema.of_kind("text")]
    entries = batch.entries and replace(batch.entries, values=entry_numbers(batch)[0])
    labels = schema.label.labels(batch) if schema.label else None
    return Parsed(numbers, categories, counts, entries, labels, batch.places, batch.weights)


def _terms(batch: Batch, column: Column) -> Counts:
    texts = as_text(batch.columns[column.position]).to_pylist()
    return count_terms(["" if text in column.marks else text for text in texts])


def parse_all(batches: Iterable[Batch], schema: Schema) -> Parts[Parsed]:
    """On the cluster if the batches are there, and otherwise into memory or a temporary file."""
    if isinstance(batches, Parts):
        return batches.map(parse, schema)
    return Spool(_parse_ahead(batches, schema))


def _parse_ahead(batches: Iterable[Batch], schema: Schema) -> Iterator[Parsed]:
    """Parse some batches while the next is read. Arrow and NumPy release the lock as they work."""
    with ThreadPoolExecutor(AHEAD) as pool, progress("Reading", "rows") as advance:
        waiting: deque[Future[Parsed]] = deque()
        for batch in batches:
            waiting.append(pool.submit(parse, batch, schema))
            advance(len(batch))
            if len(waiting) > AHEAD:
                yield waiting.popleft().result()
        yield from (job.result() for job in waiting)


def column_numbers(batch: Batch, column: Column, exact: bool = False) -> tuple[Array, Cells]:
    cells, mark, place = column.cells(batch), column.decimal, column.place(batch)
    if mark == UNSETTLED:
        mark = Evidence.of(cells, commas_likely=True).settle(cells, None, place)
    return read_numbers(cells, mark, column.marks, place, exact)


def entry_numbers(batch: Batch, exact: bool = False) -> tuple[Array, Cells]:
    entries = batch.entries
    assert entries is not None

    def place(at: int) -> str:
        row = int(np.searchsorted(entries.indptr, at, side="right")) - 1
        return f"{batch.places.name(row)}, index {entries.indices[at]}"

    values, cells = read_numbers(entries.values, None, USUAL, place, exact)
    for at in np.flatnonzero(np.isnan(values))[:1].tolist():
        raise DataError(f"{place(at)}: the value is missing or NaN; leave the pair out to mean 0")
    return values, cells


def index_range(seen: Array) -> Array:
    """The LIBSVM indices that become columns: all up to the highest, if that is modest."""
    if not len(seen):
        raise DataError("the file has no index:value pairs")
    return np.arange(min(1, seen[0]), seen[-1] + 1) if seen[-1] <= 10_000 else seen
