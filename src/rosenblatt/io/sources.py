"""The one door: a file, a folder, a table in memory or on Dask becomes the same typed batches."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from rosenblatt.core.errors import DataError
from rosenblatt.core.files import is_path
from rosenblatt.core.labels import as_labels
from rosenblatt.core.messages import listed, quoted
from rosenblatt.core.partitions import Parts
from rosenblatt.core.places import Places
from rosenblatt.core.warnings import call_by_name, warn
from rosenblatt.io.batches import Batch, Expected, Table, text_batch
from rosenblatt.io.files import open_file, read_folder
from rosenblatt.io.memory import from_memory
from rosenblatt.io.options import Reading, loose_name
from rosenblatt.io.pieces import Piece, in_pieces

HEAD_BYTES = 2**19
"""The first batch holds at least so much, however finely the source is cut."""
HEAD_ROWS = 20_000
"""On Dask, about so many rows are fetched in its place, from all the partitions."""


@contextmanager
def open_table(
    source: object, reading: Reading, expected: Expected | None = None, y: object = None
) -> Iterator[tuple[Table, Batch]]:
    """The table, and its first rows for a look ahead. No batch is empty, unless it is the only one.

    With `y`, each batch carries the labels of its own rows.
    """
    pieces = in_pieces(source, *([] if y is None else [y]))
    if pieces.remote:
        yield _on_cluster(pieces)
        return
    if is_path(source):
        call_by_name(source)
    with ExitStack() as stack:
        if not is_path(source):
            table, _ = from_memory(source)
        elif Path(source).is_dir():
            table = read_folder(Path(source), reading, expected, stack)
        else:
            table = stack.enter_context(open_file(os.fspath(source), reading, expected))
        if table.keyed and expected and expected.names:
            table = _with_keys(table, expected.names)
        table, first = looking_ahead(table, table.batches)
        if first is None:
            if not (expected and expected.every_row and (expected.names or table.typed)):
                raise DataError(f"{table.name} has no rows")
            first = text_batch([], len(table.header or ()), Places.in_memory(0))
            table = replace(table, batches=[first])
        if y is None:
            yield table, first
        else:
            yield replace(table, batches=[_labelled(Batch.joined(list(table.batches)), y)]), first


def _with_keys(table: Table, wanted: Sequence[str]) -> Table:
    """A key that no record has is missing from each, unless they have none of those wanted."""
    header = table.header or ()
    own = {*map(loose_name, header)}
    lacking = [x for x in wanted if loose_name(x) not in own and f"{x}[0]" not in header]
    if not lacking or (any(header) and len(lacking) == len(wanted)):
        return table
    known = {*map(loose_name, wanted)}
    if others := [quoted(x) for x in header if x and loose_name(x) not in known]:
        warn(
            f"No row has {listed(list(map(quoted, lacking)))}, so that is taken as missing in all. "
            f"If it is among {listed(others)}, give it the model's name."
        )
    batches = (
        replace(x, columns=[*x.columns, *[pa.nulls(len(x), pa.string())] * len(lacking)])
        for x in table.batches
    )
    return replace(table, header=(*header, *lacking), batches=batches)


def looking_ahead(table: Table, batches: Iterable[Batch]) -> tuple[Table, Batch | None]:
    """The table with these batches in place of its own, and their first rows, if there are any."""
    if isinstance(batches, Parts):
        head = list(filter(len, batches.gather(_top, HEAD_ROWS // len(batches) + 1)))
        return replace(table, batches=batches), Batch.joined(head) if head else None
    rest = filter(len, batches)
    if not (head := _leading(rest)):
        return table, None
    first = Batch.joined(head)
    return replace(table, batches=chain([first], rest)), first


def _leading(batches: Iterator[Batch]) -> list[Batch]:
    head, size = [], 0
    while size < HEAD_BYTES and (batch := next(batches, None)):
        head.append(batch)
        size += batch.nbytes
    return head


def _labelled(batch: Batch, y: object) -> Batch:
    return replace(batch, labels=as_labels(y, len(batch)))


def _on_cluster(pieces: Parts[Piece]) -> tuple[Table, Batch]:
    read = pieces.map(_read_piece)
    tables, heads = zip(*read.gather(_head, HEAD_ROWS // len(read) + 1), strict=True)
    if len({(t.header, len(head.columns)) for t, head in zip(tables, heads, strict=True)}) > 1:
        raise DataError("the partitions do not all have the same columns")
    return replace(tables[0], batches=read.map(_batch)), Batch.joined(heads)


def _read_piece(piece: Piece) -> tuple[Table, Batch]:
    table, batch = from_memory(piece.rows, piece.start)
    return replace(table, batches=()), _labelled(batch, *piece.beside) if piece.beside else batch


def _head(read: tuple[Table, Batch], count: int) -> tuple[Table, Batch]:
    table, batch = read
    return table, _top(batch, count)


def _top(batch: Batch, count: int) -> Batch:
    return batch.take(np.arange(min(count, len(batch))))


def _batch(read: tuple[Table, Batch]) -> Batch:
    return read[1]
