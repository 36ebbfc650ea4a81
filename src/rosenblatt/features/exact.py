"""A table's cells as the numbers that were typed, for a run or a proof. None is invented."""

from abc import ABC, abstractmethod
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rosenblatt.core.arrays import Array
from rosenblatt.core.matrix import Matrix, Row
from rosenblatt.core.sample import Block
from rosenblatt.features.parsing import exact_columns
from rosenblatt.features.schema import Schema
from rosenblatt.io.batches import Batch
from rosenblatt.io.cells import Cells, as_text, exact_text, is_text
from rosenblatt.io.numbers import exact_numbers


@dataclass(frozen=True)
class ExactColumns:
    """A batch, whose columns are read by name."""

    batch: Batch
    schema: Schema

    def __len__(self) -> int:
        return len(self.batch)

    def numbers(self, names: Sequence[str]) -> Iterator[tuple[Array, Cells]]:
        """Each column's nearest floats, and its cells in plain form."""
        return exact_columns(self.batch, self.schema.named(names))

    def integers(self, names: Sequence[str]) -> list[Cells] | None:
        """The cells, if they are the whole table and all of one integer type, so need no floats."""
        if len(names) < len(self.schema.features) or self.schema.marks.numbers:
            return None
        if not pa.types.is_integer(kind := self.schema.features[0].cells(self.batch).type):
            return None
        columns = [column.cells(self.batch) for column in self.schema.named(names)]
        return None if any(x.type != kind or x.null_count for x in columns) else columns

    def levels(self, name: str) -> tuple[list[str], Array]:
        return self.schema.named([name])[0].levels(self.batch)


class TrueNumbers(ABC):
    """The numbers behind a term's floats. They are made only for the rows that are asked for."""

    @abstractmethod
    def fill(self, found: list[Row], rows: Array, start: int) -> None:
        """Put those of these rows into `found`. The term's first feature is number `start`."""

    def is_float(self, feature: int) -> bool:
        """Whether the floats of a feature are known to be its true numbers."""
        return False

    def part(self, rows: Array) -> "TrueNumbers":
        """Of these rows, holding nothing of the others."""
        found: list[Row] = [{} for _ in rows]
        self.fill(found, rows, 0)
        return TypedPairs.of(found)


@dataclass(frozen=True)
class TypedNumbers(TrueNumbers):
    columns: Sequence[Cells]
    """Each is best `in_one`."""

    def fill(self, found: list[Row], rows: Array, start: int) -> None:
        taken = pa.array(np.asarray(rows).tolist(), pa.int64())  # An array would load numpy.ma.
        columns = [exact_numbers(cells.take(taken)) for cells in self.columns]
        for row, values in zip(found, zip(*columns, strict=True), strict=True):
            row.update(compress(enumerate(values, start), values))

    def is_float(self, feature: int) -> bool:
        return is_unrounded(self.columns[feature])

    def part(self, rows: Array) -> "TypedNumbers":
        taken = pa.array(rows)
        return TypedNumbers([cells.take(taken) for cells in self.columns])


@dataclass(frozen=True)
class Ones(TrueNumbers):
    features: Array
    """For each row, the one feature that is not 0."""

    def fill(self, found: list[Row], rows: Array, start: int) -> None:
        for row, j in zip(found, (start + self.features[rows]).tolist(), strict=True):
            row[j] = 1

    def is_float(self, feature: int) -> bool:
        return True

    def part(self, rows: Array) -> "Ones":
        return Ones(self.features[rows])


@dataclass(frozen=True)
class TypedPairs(TrueNumbers):
    """Laid out as in a CSR matrix."""

    cells: Cells
    features: Array
    indptr: Array

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "TypedPairs":
        cells = exact_text(x for row in rows for x in row.values())
        features = np.array([j for row in rows for j in row], np.int32)
        return cls(cells, features, np.cumsum([0, *map(len, rows)]))

    def fill(self, found: list[Row], rows: Array, start: int) -> None:
        spans = map(slice, self.indptr[rows].tolist(), self.indptr[np.add(rows, 1)].tolist())
        for row, span in zip(found, spans, strict=True):
            features = (start + self.features[span]).tolist()
            row.update(zip(features, exact_numbers(self.cells[span]), strict=True))


@dataclass(frozen=True)
class TrueRows:
    """Gives the exact rows of a matrix, from those of its terms."""

    starts: Sequence[int]
    """The number of each term's first feature."""
    terms: Sequence[TrueNumbers]

    def __call__(self, rows: Array) -> list[Row]:
        found: list[Row] = [{} for _ in range(len(rows))]
        for start, term in zip(self.starts, self.terms, strict=True):
            term.fill(found, rows, start)
        return found

    def is_float(self, feature: int) -> bool:
        k = bisect(self.starts, feature) - 1
        return self.terms[k].is_float(feature - self.starts[k])


def detached(block: Block, rows: slice) -> Block:
    """Some rows, holding nothing of the others, so that they can be sent elsewhere."""
    matrix, some, source = block.matrix, np.arange(rows.start, rows.stop), None
    if isinstance(whole := matrix.source, TrueRows):
        source = TrueRows(whole.starts, [term.part(some) for term in whole.terms])
    elif matrix.source is not None:
        source = TrueRows([0], [TypedPairs.of(matrix.exact_rows(some))])
    return Block(Matrix(matrix.values[rows], matrix.names, source), block.codes[rows], rows.start)


def is_unrounded(cells: Cells) -> bool:
    """Whether they are floats, or whole numbers that are short enough for floats."""
    if pa.types.is_floating(cells.type):
        return True
    return bool(pc.all(pc.match_substring_regex(as_text(cells), r"^-?\d{1,15}$")).as_py())


def in_one(cells: Cells) -> Cells:
    """One array, since Arrow joins the chunks anew for every `take`."""
    cells = cells.cast(pa.large_string()) if is_text(cells) else cells
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
