"""One way in, for a file of any format, a folder of them, or a table in memory."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import counted, listed, plain, warn
from rosenblatt.core.places import Occurrences
from rosenblatt.io import memory as frames
from rosenblatt.io.batches import Batch, Expected, Table
from rosenblatt.io.cells import SPACES
from rosenblatt.io.formats import arff, delimited, libsvm, sniffing
from rosenblatt.io.reading import Reading
from rosenblatt.io.streams import open_bytes, open_text, peek

_MAGIC = {b"PAR1": "parquet", b"PK\x03\x04": "excel", b"\xd0\xcf\x11\xe0": "excel"}
_NO_KEY = "__HIVE_DEFAULT_PARTITION__"


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


@contextmanager
def open_table(
    source: Any, reading: Reading, expected: Expected | None = None
) -> Iterator[tuple[Table, Batch]]:
    """The table, and its first batch for a look ahead. No batch is empty."""
    with ExitStack() as stack:
        if not is_path(source):
            table = frames.from_memory(source)
        elif Path(source).is_dir():
            table = _read_folder(Path(source), reading, expected, stack)
        else:
            table = stack.enter_context(_open_file(os.fspath(source), reading, expected))
        batches = filter(len, table.batches)
        if (first := next(batches, None)) is None:
            raise DataError(f"{table.name} has no rows")
        yield replace(table, batches=chain([first], batches)), first


@contextmanager
def _open_file(path: str, reading: Reading, expected: Expected | None) -> Iterator[Table]:
    file = "standard input" if path == "-" else plain(path)
    with open_bytes(path, file) as stream, ExitStack() as stack:
        try:
            yield _read(stream, file, reading, expected, stack)
        except UnicodeError as error:
            raise DataError(
                f"{file} cannot be read as text ({error}); if it is text, give --encoding"
            ) from None


def _read(
    stream: BinaryIO, file: str, reading: Reading, expected: Expected | None, stack: ExitStack
) -> Table:
    kind = reading.format or _MAGIC.get(peek(stream, 4))
    if kind == "parquet":
        return frames.read_parquet(stream, file)
    if kind == "excel":
        from rosenblatt.io.formats import workbook

        return _without_fillers(workbook.read(stream, file, reading, expected))

    text = stack.enter_context(open_text(stream, reading.encoding))
    head = text.read(2**16)
    text.seek(0)
    if not kind and arff.resembles(head):
        kind = "arff"
    if kind in (None, "csv") and expected and expected.alone:
        kind, reading = "csv", sniffing.for_one_column(head, reading, expected)
    if kind == "arff":
        table = arff.read(text, file)
    elif kind == "libsvm" or (not kind and not reading.delimiter and libsvm.resembles(head)):
        table = libsvm.read(text, file)
    else:
        table = _without_fillers(delimited.read(text, file, reading, expected))
    unusual = () if text.encoding == "utf-8-sig" else (f"encoding {text.encoding}",)
    return replace(table, notes=(*unusual, *table.notes))


def _without_fillers(table: Table) -> Table:
    """Leave out rows of empty cells, and the header where it comes again."""

    def equal(batch: Batch, row: Any) -> Any:
        same = np.ones(len(batch), bool)
        for cells, cell in zip(batch.columns, row, strict=False):
            same &= pc.equal(pc.utf8_trim(cells, SPACES), cell).to_numpy(zero_copy_only=False)
            if not same.any():
                break
        return same

    def clean(batch: Batch) -> Batch:
        filler = equal(batch, [""] * len(batch.columns))
        if len(table.header or ()) > 1 and (again := equal(batch, table.header)).any():
            warn(f"Passed over a repeat of the header: {Occurrences.of(batch.places[again])}.")
            filler |= again
        return batch.where(~filler) if filler.any() else batch

    if table.delimiter == sniffing.NO_DELIMITER:  # There, "" is a row whose one cell is missing.
        return table
    return replace(table, batches=map(clean, table.batches))


def _natural_order(path: Path) -> list[Any]:
    """So that part.2 comes before part.10."""
    pieces = re.split("([0-9]+)", path.as_posix())
    return [(int(x), x) if i % 2 else x for i, x in enumerate(pieces)]


def _read_folder(
    folder: Path, reading: Reading, expected: Expected | None, stack: ExitStack
) -> Table:
    """The files in order of name, as one table. Folders such as `year=2024` give a column."""
    inside = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    paths = [path for path in inside if not any(p.startswith((".", "_")) for p in path.parts)]
    paths = sorted((path for path in paths if (folder / path).stat().st_size), key=_natural_order)
    if not paths:
        raise DataError(f"the folder {plain(folder)} has no files of data")

    @contextmanager
    def opened(path: Path, reading: Reading) -> Iterator[Table]:
        pairs = [unquote(part).split("=", 1) for part in path.parts[:-1] if "=" in part]
        with _open_file(str(folder / path), reading, expected) as table:
            keys = {k: "" if v == _NO_KEY else v for k, v in pairs if k not in (table.header or ())}
            if keys and table.typed:
                batches = (
                    replace(b, columns=[*b.columns, *(pa.repeat(v, len(b)) for v in keys.values())])
                    for b in table.batches
                )
                table = replace(table, header=(*(table.header or ()), *keys), batches=batches)
            yield table

    first = stack.enter_context(opened(paths[0], reading))

    def batches() -> Iterator[Batch]:
        width = None
        for path in paths:
            with ExitStack() as inner:
                table = first if path == paths[0] else inner.enter_context(opened(path, reading))
                names, wanted = table.header or (), first.header or ()
                for batch in table.batches:
                    width = width or len(batch.columns)
                    if sorted(names) != sorted(wanted) or len(batch.columns) != width:
                        raise DataError(
                            f"{table.name} does not have the columns of {first.name}: it has "
                            f"{listed(names) or counted(len(batch.columns), 'unnamed column')}"
                        )
                    if names != wanted:
                        batch = replace(
                            batch, columns=[batch.columns[names.index(n)] for n in wanted]
                        )
                    yield batch

    every = batches()
    stack.callback(every.close)  # type: ignore[attr-defined]
    notes = (counted(len(paths), "file"), *first.notes)
    return replace(first, name=plain(folder), batches=every, notes=notes)
