"""A whole table as exact numbers, for `trace`, `check` and `verify`. No number is invented."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.matrix import Matrix, Row, as_matrix, is_table, table_columns
from rosenblatt.core.messages import counted, listed, quoted, warn
from rosenblatt.core.places import Occurrences, Places
from rosenblatt.features.coding import level_name
from rosenblatt.features.columns.classes import Classes, read_labels, require_few
from rosenblatt.features.columns.parsing import column_numbers, entry_numbers, index_range
from rosenblatt.features.columns.schema import Schema, infer
from rosenblatt.io.batches import Batch
from rosenblatt.io.cells import as_text, exact_numbers, is_text, levels_of
from rosenblatt.io.reading import Reading
from rosenblatt.io.sources import open_table

MAX_DENSE_CODING = 2**24


@dataclass(frozen=True)
class Sample:
    matrix: Matrix
    labels: Array
    classes: Classes
    places: list[Places]
    decimal: bool
    """Whether numbers were typed as decimals, as opposed to stored in binary."""

    def _locate(self, row: int) -> tuple[Places, int]:
        for places in self.places:
            if row < len(places):
                return places, row
            row -= len(places)
        raise IndexError(row)

    def line(self, row: int) -> int:
        places, at = self._locate(row)
        return int(places.numbers[at])

    def place(self, row: int) -> str:
        """Such as "line 7", and with the file if there are several."""
        places, at = self._locate(row)
        return places.brief(at)

    def listed(self, rows: Sequence[int], most: int = 20) -> str:
        if len(rows) == 1 or self.places[0].file != self.places[-1].file:
            return listed(list(map(self.place, rows[:most])), most, len(rows))
        return (
            f"{self.places[0].unit}s {listed(list(map(self.line, rows[:most])), most, len(rows))}"
        )


def read_sample(source: Any, reading: Reading, drop_incomplete: bool = False) -> Sample:
    with open_table(source, reading) as (table, first):
        schema = infer(table, first, reading)
        assert schema.label is not None
        batches, labels, tally = [], [], Counter[Any]()
        for batch in table.batches:
            batches.append(batch)
            labels.append(read_labels(batch.columns[schema.label.position]))
            tally += labels[-1].tally()
            require_few(tally, schema.label.name)

    matrix, lacking, uncategorised = exact_matrix(batches, schema)
    lacking |= ~np.concatenate([some.present for some in labels])
    keep = ~(lacking | uncategorised) if drop_incomplete else ~lacking
    ends = np.cumsum([len(batch) for batch in batches])[:-1]
    if not drop_incomplete:
        _object_to_gaps(batches, lacking, uncategorised, "; leave them out with --drop-incomplete")
    elif not keep.all():
        warn(f"Left out {counted(int(np.sum(~keep)), 'incomplete row')}: {_where(batches, ~keep)}.")
        if not keep.any():
            raise DataError(f"{table.name} has no complete rows")
        matrix = matrix.take(np.flatnonzero(keep))
    kept = np.split(keep, ends)
    tally = sum((some[rows].tally() for some, rows in zip(labels, kept, strict=True)), Counter())
    classes = Classes.find(tally, schema.label.name, table.typed)
    numbers = np.concatenate([classes.encode(some) for some in labels])[keep]
    places = [batch.places[rows] for batch, rows in zip(batches, kept, strict=True)]
    return Sample(matrix, numbers, classes, places, not table.typed)


def coded_matrix(X: Any) -> Matrix:
    """Like `as_matrix`, and a table's categories are one-hot coded."""
    if not is_table(X) or not any(map(_has_words, table_columns(X)[1])):
        return as_matrix(X)
    with open_table(X, Reading()) as (table, batch):
        matrix, lacking, uncategorised = exact_matrix(
            [batch], infer(table, batch, Reading(), False)
        )
    _object_to_gaps([batch], lacking, uncategorised, "; leave them out first")
    return matrix


def _has_words(column: Array) -> bool:
    return column.dtype.kind in "UTO" and any(isinstance(cell, str) for cell in column)


def _where(batches: list[Batch], rows: Array) -> Occurrences:
    masks = np.split(rows, np.cumsum([len(batch) for batch in batches])[:-1])
    found = (Occurrences.of(batch.places[mask]) for batch, mask in zip(batches, masks, strict=True))
    return sum(found, Occurrences())


def _object_to_gaps(batches: list[Batch], lacking: Array, uncategorised: Array, way: str) -> None:
    if lacking.any():
        raise DataError(
            f"a number or a label is missing (empty, ?, NA or NaN) in "
            f"{counted(int(lacking.sum()), 'row')}: {_where(batches, lacking)}. "
            f"Exact work never invents a value{way}"
        )
    if uncategorised.any():
        warn(
            f"A category is missing in {counted(int(uncategorised.sum()), 'row')}: "
            f"{_where(batches, uncategorised)}. '(missing)' counts as a category of its own"
            f"{way.replace(';', '; or')}."
        )


@dataclass(frozen=True)
class _Cells:
    """Gives the exact rows of a table: its numbers as typed, and 1 for each row's categories."""

    numbers: dict[int, Any]
    ones: list[Array]

    def __call__(self, rows: Array) -> list[Row]:
        taken = pa.array(np.asarray(rows, np.int64))
        columns = [exact_numbers(cells.take(taken)) for cells in self.numbers.values()]
        values = zip(*columns, strict=True) if columns else [()] * len(rows)
        found = [{j: x for j, x in zip(self.numbers, row, strict=True) if x} for row in values]
        for ones in self.ones:
            for row, j in zip(found, ones[rows].tolist(), strict=True):
                row[j] = 1
        return found


@dataclass(frozen=True)
class _Pairs:
    """Gives the exact rows of a LIBSVM file."""

    cells: Any
    columns: Array
    indptr: Array

    def __call__(self, rows: Array) -> list[Row]:
        spans = map(slice, self.indptr[rows].tolist(), self.indptr[np.add(rows, 1)].tolist())
        return [
            dict(zip(self.columns[span].tolist(), exact_numbers(self.cells[span]), strict=True))
            for span in spans
        ]


def _joined(pieces: list[Any]) -> Any:
    """One array, since Arrow joins the chunks anew for every `take`."""
    if len({piece.type for piece in pieces}) > 1 or is_text(pieces[0]):
        pieces = [as_text(piece).cast(pa.large_string()) for piece in pieces]
    chunks = [chunk for piece in pieces for chunk in getattr(piece, "chunks", [piece])]
    return pa.concat_arrays(chunks)


def exact_matrix(batches: list[Batch], schema: Schema) -> tuple[Matrix, Array, Array]:
    """The features, the rows that lack a number, and the rows that lack a category."""
    n = sum(map(len, batches))
    lacking, uncategorised = np.zeros(n, bool), np.zeros(n, bool)
    if not schema.features:
        return _from_entries(batches), lacking, uncategorised
    if texts := [quoted(column.name) for column in schema.of_kind("text")]:
        raise DataError(
            f"only train takes free text, as in {listed(texts)}; leave it out with --ignore, "
            "or name it with --categorical"
        )
    names: list[str] = []
    floats, numbers, ones = {}, {}, []
    for column in schema.features:
        if column.kind == "numeric":
            values, cells = zip(*(column_numbers(b, column, True) for b in batches), strict=True)
            floats[len(names)], numbers[len(names)] = np.concatenate(values), _joined(list(cells))
            lacking |= np.isnan(floats[len(names)])
            names.append(column.name)
            continue
        levels, codes = levels_of(_joined([batch.columns[column.position] for batch in batches]))
        rank = {level: k for k, level in enumerate(sorted(levels))}
        ones.append(len(names) + np.array([rank[level] for level in levels])[codes])
        uncategorised |= codes == (levels.index("") if "" in levels else -1)
        names += [level_name(column.name, level) for level in rank]

    if n * (len(names) - len(floats)) <= MAX_DENSE_CODING:
        X = np.zeros((n, len(names)))
        for j, column_values in floats.items():
            X[:, j] = column_values
        for columns in ones:
            X[np.arange(n), columns] = 1
    else:
        from scipy import sparse

        columns = np.column_stack([*(np.full(n, j) for j in floats), *ones])
        stored = np.column_stack([*floats.values(), np.ones((n, len(ones)))])
        indptr = np.arange(n + 1) * columns.shape[1]
        X = sparse.csr_array((stored.ravel(), columns.ravel(), indptr), (n, len(names)))
        X.sort_indices()
    return Matrix(X, tuple(names), _Cells(numbers, ones)), lacking, uncategorised


def _from_entries(batches: list[Batch]) -> Matrix:
    from scipy import sparse

    entries = [batch.entries for batch in batches if batch.entries]
    values, cells = zip(*(entry_numbers(batch, True) for batch in batches), strict=True)
    indices = np.concatenate([some.indices for some in entries])
    indptr = np.cumsum(np.concatenate([[0], *(np.diff(some.indptr) for some in entries)]))
    used = index_range(np.unique(indices))
    columns = np.searchsorted(used, indices)
    X = sparse.csr_array((np.concatenate(values), columns, indptr), (len(indptr) - 1, len(used)))
    return Matrix(X, tuple(map(str, used.tolist())), _Pairs(_joined(list(cells)), columns, indptr))


def detached(matrix: Matrix, rows: slice) -> Matrix:
    """Some rows, holding nothing of the others, so that they can be sent elsewhere."""
    exact = matrix.exact_rows(np.arange(rows.start, rows.stop))
    cells = pa.array([str(Decimal(x)) for row in exact for x in row.values()], pa.large_string())
    columns = np.array([j for row in exact for j in row], np.int32)
    indptr = np.cumsum([0, *map(len, exact)])
    return Matrix(matrix.values[rows], matrix.names, _Pairs(cells, columns, indptr))
