"""A batch as exact numbers, with a column for each level of a category. No number is invented."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rosenblatt.core.arrays import Array, Values
from rosenblatt.core.errors import DataError, FlagError
from rosenblatt.core.matrix import Matrix, Row
from rosenblatt.core.messages import listed, quoted
from rosenblatt.core.partitions import Parts
from rosenblatt.core.sample import Block
from rosenblatt.features.parsing import entry_numbers, exact_columns, index_range
from rosenblatt.features.schema import Column, Schema, level_name
from rosenblatt.io.batches import Batch, Entries
from rosenblatt.io.cells import Cells, as_text, exact_text, is_text
from rosenblatt.io.numbers import exact_numbers
from rosenblatt.io.spelling import PLAIN

MAX_DENSE_CODING = 2**24

Levels = dict[int, list[str]]
"""The levels of each category, in the order of their columns, by its position in the table."""


@dataclass(frozen=True)
class Coded:
    matrix: Matrix
    lacking: dict[str, Array]
    """For each numeric column with gaps, the rows that lack a number."""
    uncategorised: Array
    """The rows that lack a category."""

    @property
    def incomplete(self) -> Array:
        return reduce(np.logical_or, self.lacking.values(), np.zeros(self.matrix.shape[0], bool))


def find_levels(batches: Parts[Batch], schema: Schema) -> Levels:
    columns = schema.of_kind("categorical")
    found = zip(*batches.gather(_levels, columns), strict=True) if columns else ()
    return {c.position: sorted(set().union(*some)) for c, some in zip(columns, found, strict=True)}


def _levels(batch: Batch, columns: list[Column]) -> list[list[str]]:
    return [column.levels(batch)[0] for column in columns]


def in_order(levels: Sequence[str], declared: Sequence[str] | None) -> list[str]:
    """As the source declares them, or else sorted, as numbers if they are. Missing comes last."""
    places = {level: k for k, level in enumerate(declared or ())}
    numeric = all(re.fullmatch(PLAIN, level) for level in levels if level)
    return sorted(
        levels,
        key=lambda x: (not x, places.get(x, len(places)), float(x or 0) if numeric else 0, x),
    )


def category_columns(schema: Schema, levels: Levels, orders: Levels) -> list[list[int]]:
    """For each category, the columns that `exact_matrix` gives its levels, in their order."""
    found, start = [], 0
    for column in schema.features if levels else ():
        own = levels[column.position] if column.kind == "categorical" else []
        columns = {level: j for j, level in enumerate(own, start)}
        found += [[columns[x] for x in in_order(own, orders.get(column.position))]] * bool(own)
        start += len(own) or 1
    return found


def exact_matrix(batch: Batch, schema: Schema, levels: Levels) -> Coded:
    n, uncategorised = len(batch), np.zeros(len(batch), bool)
    if batch.entries:
        return Coded(_from_entries(batch, batch.entries), {}, uncategorised)
    if schema.of_kind("text"):
        raise _no_free_text(batch, schema)
    if not (levels or schema.marks.numbers) and (integers := _integers(batch, schema)):
        return Coded(integers, {}, uncategorised)
    names: list[str] = []
    floats, numbers, ones, lacking = {}, {}, [], {}
    read = exact_columns(batch, schema.of_kind("numeric"))
    for column in schema.features:
        if column.kind == "numeric":
            floats[len(names)], numbers[len(names)] = next(read)
            if (gaps := np.isnan(floats[len(names)])).any():
                lacking[column.name] = gaps
            elif numbers[len(names)].type == pa.uint8():  # Many dummies wait here in a byte each.
                floats[len(names)] = floats[len(names)].astype(np.uint8)
            names.append(column.name)
            continue
        found, codes = column.levels(batch)
        rank = {level: k for k, level in enumerate(levels[column.position], len(names))}
        for level in (level for level in found if level not in rank):
            raise DataError(f"there is no weight for {quoted(level_name(column.name, level))}")
        ones.append(np.array([rank[level] for level in found])[codes])
        uncategorised |= codes == (found.index("") if "" in found else -1)
        names += [level_name(column.name, level) for level in rank]

    rounded = any(_rounds(numbers[j], values) for j, values in floats.items())
    source = _Cells({j: in_one(cells) for j, cells in numbers.items()}, ones) if rounded else None
    values = _laid_out(floats, ones, (n, len(names)))
    matrix = Matrix(values, tuple(names), source, source.unrounded if source else None)
    return Coded(matrix, lacking, uncategorised)


def _no_free_text(batch: Batch, schema: Schema) -> FlagError:
    """As categories, texts that never repeat would separate any labels."""
    texts = schema.of_kind("text")
    repeat = all(2 * len(column.levels(batch)[0]) <= len(batch) for column in texts)
    advice = ["leave it out with --ignore"] * (len(texts) < len(schema.features))
    advice += ["or " * bool(advice) + "name it with --categorical"] * repeat
    if not advice and schema.delimiter:
        advice = ["if it holds several columns, give the mark between them with --delimiter"]
    names = listed([quoted(column.name) for column in texts])
    return FlagError(f"only train takes free text, as in {names}", *advice)


def _integers(batch: Batch, schema: Schema) -> Matrix | None:
    """Columns that are all of one integer type need no floats."""
    if not pa.types.is_integer(kind := schema.features[0].cells(batch).type):
        return None
    columns = [column.cells(batch) for column in schema.features]
    if any(cells.type != kind or cells.null_count for cells in columns):
        return None
    values = np.column_stack([cells.to_numpy() for cells in columns])
    return Matrix(values, tuple(column.name for column in schema.features))


def _rounds(cells: Cells, values: Array) -> bool:
    """Whether the floats may differ from the cells."""
    return is_text(cells) or (
        pa.types.is_integer(cells.type) and bool(np.any(abs(values) >= 2**53))
    )


def is_unrounded(cells: Cells) -> bool:
    """Whether they are floats, or whole numbers that are short enough for floats."""
    if pa.types.is_floating(cells.type):
        return True
    return bool(pc.all(pc.match_substring_regex(as_text(cells), r"^-?\d{1,15}$")).as_py())


def in_one(cells: Cells) -> Cells:
    """One array, since Arrow joins the chunks anew for every `take`."""
    cells = cells.cast(pa.large_string()) if is_text(cells) else cells
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def _laid_out(floats: dict[int, Array], ones: list[Array], shape: tuple[int, int]) -> Values:
    n, width = shape
    if n * (width - len(floats)) <= MAX_DENSE_CODING:
        X = np.zeros(shape)
        for j, values in floats.items():
            X[:, j] = values
        for columns in ones:
            X[np.arange(n), columns] = 1
        return X
    from scipy import sparse

    columns = np.column_stack([*(np.full(n, j) for j in floats), *ones])
    stored = np.column_stack([*floats.values(), np.ones((n, len(ones)))])
    indptr = np.arange(n + 1) * columns.shape[1]
    return sparse.csr_array((stored.ravel(), columns.ravel(), indptr), shape).sorted_indices()


@dataclass(frozen=True)
class _Cells:
    """Gives the exact rows of a table: its numbers as typed, and 1 for each row's categories."""

    numbers: dict[int, Cells]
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

    def unrounded(self, column: int) -> bool:
        return column not in self.numbers or is_unrounded(self.numbers[column])


@dataclass(frozen=True)
class _Pairs:
    """Gives the exact rows of a LIBSVM file."""

    cells: Cells
    columns: Array
    indptr: Array

    def __call__(self, rows: Array) -> list[Row]:
        spans = map(slice, self.indptr[rows].tolist(), self.indptr[np.add(rows, 1)].tolist())
        return [
            dict(zip(self.columns[span].tolist(), exact_numbers(self.cells[span]), strict=True))
            for span in spans
        ]


def _from_entries(batch: Batch, entries: Entries) -> Matrix:
    from scipy import sparse

    values, cells = entry_numbers(batch, exact=True)
    used = index_range(np.unique(entries.indices))
    columns = np.searchsorted(used, entries.indices)
    X = sparse.csr_array((values.copy(), columns, entries.indptr), (len(batch), len(used)))
    return Matrix(X, tuple(map(str, used.tolist())), _Pairs(in_one(cells), columns, entries.indptr))


def detached(block: Block, rows: slice) -> Block:
    """Some rows, holding nothing of the others, so that they can be sent elsewhere."""
    matrix = block.matrix
    source: _Cells | _Pairs | None = None
    if isinstance(whole := matrix.source, _Cells):
        taken = pa.array(np.arange(rows.start, rows.stop))
        numbers = {j: cells.take(taken) for j, cells in whole.numbers.items()}
        source = _Cells(numbers, [ones[rows] for ones in whole.ones])
    elif matrix.source is not None:
        exact = matrix.exact_rows(np.arange(rows.start, rows.stop))
        cells = exact_text(x for row in exact for x in row.values())
        columns = np.array([j for row in exact for j in row], np.int32)
        source = _Pairs(cells, columns, np.cumsum([0, *map(len, exact)]))
    return Block(Matrix(matrix.values[rows], matrix.names, source), block.codes[rows], rows.start)
