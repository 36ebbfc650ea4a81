"""What every reader gives: column names, and batches of cells that know where they came from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import counted
from rosenblatt.core.places import Places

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


@dataclass(frozen=True)
class Entries:
    """The `index:value` pairs of LIBSVM rows, laid out as in a CSR matrix."""

    values: Any
    indices: Array
    indptr: Array


@dataclass(frozen=True)
class Batch:
    columns: list[Any]
    """Arrow arrays: text as it was typed, or the source's own types."""
    places: Places
    entries: Entries | None = None

    def __len__(self) -> int:
        return len(self.places)

    def where(self, keep: Array) -> "Batch":
        mask = pa.array(keep)
        return Batch([column.filter(mask) for column in self.columns], self.places[keep])


@dataclass(frozen=True)
class Table:
    name: str
    header: tuple[str, ...] | None
    batches: Iterator[Batch]
    notes: tuple[str, ...] = ()
    """What the reader assumed, in a few words each."""
    typed: bool = False
    """Whether the cells have types of their own, so that a label "1" is meant as text."""
    delimiter: str | None = None
    declared: dict[int, str] = field(default_factory=dict)
    """The kinds that the source states for its columns."""
    index: tuple[str, ...] = ()
    """The columns that the source states to be a data frame's index."""


def text_batch(rows: Sequence[Sequence[str]], width: int, places: Places) -> Batch:
    columns = zip(*rows, strict=True) if rows else [()] * width
    return Batch([pa.array(column, pa.string()) for column in columns], places)


def require_few_columns(count: int, where: str) -> None:
    if count > MAX_COLUMNS:
        raise DataError(
            f"{where} has {counted(count, 'column')} or more, and the limit is {MAX_COLUMNS:,}; "
            "save wider data in the LIBSVM format"
        )
