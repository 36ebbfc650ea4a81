"""A folder of files as one table."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from rosenblatt.core.errors import DataError
from rosenblatt.core.files import files_in
from rosenblatt.core.messages import counted, listed, plain
from rosenblatt.io.batches import Batch, Expected, Table
from rosenblatt.io.files import open_file
from rosenblatt.io.options import Reading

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
