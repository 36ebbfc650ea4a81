"""A file of any format, or a folder of files, as a table."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.files import files_in
from rosenblatt.core.messages import counted, listed, plain
from rosenblatt.core.places import Occurrences
from rosenblatt.core.warnings import warn
from rosenblatt.io.batches import Batch, Expected, Table
from rosenblatt.io.cells import is_number
from rosenblatt.io.formats import arff, delimited, jsonl, libsvm, signatures, sniffing
from rosenblatt.io.options import Reading
from rosenblatt.io.spelling import SPACES
from rosenblatt.io.streams import decoding, open_bytes, open_text


@contextmanager
def open_file(path: str, reading: Reading, expected: Expected | None) -> Iterator[Table]:
    file = "standard input" if path == "-" else plain(path)
    with open_bytes(path, file) as stream, ExitStack() as stack, decoding(file):
        yield _read(stream, path, file, reading, expected, stack)


def _read(
    stream: BinaryIO,
    path: str,
    file: str,
    reading: Reading,
    expected: Expected | None,
    stack: ExitStack,
) -> Table:
    kind = reading.format or signatures.binary_format(stream, file)
    stream.seek(0)
    if kind == "numpy":
        from rosenblatt.io.formats import npy

        return npy.read(stream, file, needs_labels=expected is None)
    if kind in ("stata", "spss", "sas"):
        from rosenblatt.io.formats import statistical

        return statistical.read(stream, path, file, kind, reading, expected)
    if kind == "parquet":
        from rosenblatt.io.formats import parquet

        return parquet.read(stream, file)
    if kind == "excel":
        from rosenblatt.io.formats import workbook

        return _without_fillers(workbook.read(stream, file, reading, expected), expected)

    text = stack.enter_context(open_text(stream, reading.encoding))
    head = text.read(2**16)
    text.seek(0)
    if not kind and arff.resembles(head):
        kind = "arff"
    if not (kind or reading.delimiter) and jsonl.resembles(head):
        kind = "jsonl"
    if not (kind or reading.delimiter) and not (expected and expected.prose):
        signatures.refuse_known_text(head, file)
    if kind in (None, "csv") and expected and expected.alone:
        kind, reading = "csv", sniffing.for_one_column(head, reading, expected)
    if kind == "arff":
        table = arff.read(text, file)
    elif kind == "jsonl":
        table = jsonl.read(text, file)
    elif kind == "libsvm" or (not kind and not reading.delimiter and libsvm.resembles(head)):
        table = libsvm.read(text, file)
    else:
        table = _without_fillers(delimited.read(text, file, reading, expected), expected)
    unusual = () if text.encoding == "utf-8-sig" else (f"encoding {text.encoding}",)
    return replace(table, notes=(*unusual, *table.notes))


def _without_fillers(table: Table, expected: Expected | None) -> Table:
    """Leave out the header where it comes again, and rows of empty cells that need no answer."""

    def equal(batch: Batch, row: Sequence[str]) -> Array:
        same = np.ones(len(batch), bool)
        for cells, cell in zip(batch.columns, row, strict=False):
            same &= pc.equal(pc.utf8_trim(cells, SPACES), cell).to_numpy(zero_copy_only=False)
            if not same.any():
                break
        return same

    def clean(batch: Batch) -> Batch:
        if table.floats and any(map(is_number, batch.columns)):  # Those come with no fillers.
            return batch
        filler = np.zeros(len(batch), bool)
        if not (expected and expected.every_row):
            filler = equal(batch, [""] * len(batch.columns))
        if table.header and len(table.header) > 1 and (again := equal(batch, table.header)).any():
            warn(f"Passed over a repeat of the header: {Occurrences.of(batch.places[again])}.")
            filler |= again
        return batch.take(np.flatnonzero(~filler)) if filler.any() else batch

    return replace(table, batches=map(clean, table.batches))


_NO_KEY = "__HIVE_DEFAULT_PARTITION__"


def read_folder(
    folder: Path, reading: Reading, expected: Expected | None, stack: ExitStack
) -> Table:
    """The files in order of name, as one table. Folders such as `year=2024` give a column."""
    paths = [path.relative_to(folder) for path in files_in(folder)]
    if not paths:
        raise DataError(f"the folder {plain(folder)} has no files of data")

    @contextmanager
    def opened(path: Path, reading: Reading) -> Iterator[Table]:
        pairs = [unquote(part).split("=", 1) for part in path.parts[:-1] if "=" in part]
        with open_file(str(folder / path), reading, expected) as table:
            keys = {k: "" if v == _NO_KEY else v for k, v in pairs if k not in (table.header or ())}
            if keys and table.typed:
                batches = (
                    replace(b, columns=[*b.columns, *(pa.repeat(v, len(b)) for v in keys.values())])
                    for b in table.batches
                )
                table = replace(table, header=(*(table.header or ()), *keys), batches=batches)
            yield table

    first = stack.enter_context(opened(paths[0], reading))

    def batches() -> Generator[Batch, None, None]:
        width = None
        for path in paths:
            with ExitStack() as inner:
                table = first if path == paths[0] else inner.enter_context(opened(path, reading))
                names, wanted = table.header or (), first.header or ()
                if names == wanted and table.delimiter:
                    table.floats.update(first.floats)
                for batch in table.batches:
                    width = width or len(batch.columns)
                    if sorted(names) != sorted(wanted) or len(batch.columns) != width:
                        raise DataError(
                            f"{table.name} does not have the columns of {first.name}: it has "
                            f"{listed(names) or counted(len(batch.columns), 'unnamed column')}"
                        )
                    if names != wanted:
                        batch = batch.reordered([names.index(name) for name in wanted])
                    yield batch

    every = batches()
    stack.callback(every.close)
    notes = (counted(len(paths), "file"), *first.notes)
    return replace(first, name=plain(folder), batches=every, notes=notes)
