"""All that turns the rows of a new table into features and class numbers."""

from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from os.path import exists

from rosenblatt.core.arrays import Features
from rosenblatt.core.errors import FlagError
from rosenblatt.core.messages import quoted
from rosenblatt.core.progress import progress
from rosenblatt.features.classes import Classes
from rosenblatt.features.coding import Coding
from rosenblatt.features.matching import match
from rosenblatt.features.missing import MissingCells
from rosenblatt.features.parsing import Parsed, in_order, parse
from rosenblatt.features.schema import Column, Schema
from rosenblatt.io.batches import Batch, Table
from rosenblatt.io.numbers import BY_COLUMN
from rosenblatt.io.options import Reading
from rosenblatt.io.sources import open_table


@dataclass(frozen=True)
class NewRows:
    """One batch, with the model's columns found in it."""

    table: Table
    batch: Batch
    schema: Schema
    part: Parsed


@dataclass(frozen=True)
class Coder:
    schema: Schema
    coding: Coding
    classes: Classes

    def encode(
        self, data: object, reading: Reading, labelled: bool = False
    ) -> Iterator[tuple[NewRows, Features]]:
        """Each batch and its features. What was missing or unseen is reported at the end."""
        if isinstance(data, str) and self.schema.is_prose and data != "-" and not exists(data):
            raise FileNotFoundError(
                f"there is no file {quoted(data)}; to classify a text, pass it in a list"
            )
        missing = MissingCells()
        for rows in read_new_rows(
            self.schema, self.classes.numbers, data, reading, labelled, self.is_level
        ):
            unseen = self.coding.unseen(rows.part, rows.schema)
            missing += MissingCells.of(rows.part, rows.schema) + MissingCells(unseen=unseen)
            yield rows, self.coding.encode_new(rows.part)
        missing.report()

    def is_level(self, column: Column, cell: str) -> bool:
        return cell in self._levels.get(column.name, self.classes.spellings)

    @cached_property
    def _levels(self) -> dict[str, Container[str]]:
        columns = self.schema.of_kind("categorical")
        return {c.name: set(x) for c, x in zip(columns, self.coding.levels, strict=True)}


@contextmanager
def open_like(
    trained: Schema, labels: Iterable[str], data: object, reading: Reading, labelled: bool
) -> Iterator[tuple[Table, Batch, Reading]]:
    """Open a table with what a model knows of its own."""
    reading = replace(reading, remembered=trained.marks)
    with open_table(data, reading, trained.expected(labels, labelled)) as (table, first):
        yield table, first, reading


def read_new_rows(
    trained: Schema,
    labels: Iterable[str],
    data: object,
    reading: Reading,
    labelled: bool = False,
    is_level: Callable[[Column, str], bool] | None = None,
) -> Iterator[NewRows]:
    with (
        open_like(trained, labels, data, reading, labelled) as (table, first, reading),
        progress("Predicting", "rows") as advance,
    ):
        schema = match(trained, table, first, reading, labelled, is_level)

        def parsed(batch: Batch) -> NewRows:
            try:
                return NewRows(table, batch, schema, parse(batch, schema))
            except FlagError as error:
                raise FlagError(*(x for x in error.args if x != BY_COLUMN)) from None

        for rows in in_order(parsed, table.batches):
            yield rows
            advance(len(rows.batch))
