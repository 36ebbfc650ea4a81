"""Columns that say something about a row beside its features: its weight, group and time."""

from dataclasses import dataclass, replace

import numpy as np

from rosenblatt.core.arrays import Array, first_true
from rosenblatt.core.errors import DataError, FlagError
from rosenblatt.core.messages import quoted
from rosenblatt.core.scrambling import digests
from rosenblatt.features.dates import DAY, UnreadableDate, is_day_first, read_instants
from rosenblatt.features.inference import (
    column_at,
    column_names,
    kind_at,
    role_position,
    with_decimals,
)
from rosenblatt.features.kinds import number_mask
from rosenblatt.features.parsing import Parsed, parse, table_numbers
from rosenblatt.features.schema import Column, Schema
from rosenblatt.features.weights import require_weights, weights_name
from rosenblatt.io.batches import Batch, Table
from rosenblatt.io.options import Reading
from rosenblatt.io.spelling import loosely

NO_GROUP = digests([""])[0]
"""The group of all the rows that lack one."""
FEW_DATES = 5


@dataclass(frozen=True)
class Roles:
    weights: str | None
    group: Column | None
    time: Column | None
    """Numbers, dates, or levels whose order the table declares."""

    @classmethod
    def find(
        cls, table: Table, first: Batch, reading: Reading, group: object, time: object
    ) -> "Roles":
        by_group, by_time = (
            None if given is None else _column(role, given, table, first, reading)
            for role, given in (("group", group), ("time", time))
        )
        return cls(
            weights_name(table, first),
            by_group,
            by_time and _as_time(by_time, table, first, reading),
        )

    @property
    def columns(self) -> list[Column]:
        return [column for column in (self.group, self.time) if column]

    def parsed(self, batch: Batch, schema: Schema) -> Parsed:
        """A row that has no label needs none of the three."""
        part = parse(batch, schema)
        assert part.labels is not None
        require_weights(part, self.weights)
        return replace(
            part,
            groups=_groups(self.group, batch) if self.group else None,
            times=_times(self.time, batch, part.labels.present) if self.time else None,
        )


def could_be_time(table: Table, first: Batch, reading: Reading, j: int) -> bool:
    """Whether the first rows all have a date in that column, and not just a few different ones."""
    if kind_at(first, j, reading.marks) != "date":
        return False
    try:
        column = _as_time(
            column_at(table, first, reading.marks, "", j, "date"), table, first, reading
        )
        times = _times(column, first, np.ones(len(first), bool))
    except DataError:
        return False
    return bool(np.ptp(times) >= DAY and len(np.unique(times)) > FEW_DATES)


def _groups(column: Column, batch: Batch) -> Array:
    """Case and spacing do not part a group, nor does 7 against 7.0."""
    levels, codes = column.levels(batch)
    return np.asarray(digests(map(loosely, levels))[codes])


def _column(role: str, given: object, table: Table, first: Batch, reading: Reading) -> Column:
    if first.entries is not None:
        raise DataError(f"a LIBSVM file has no column for the {role}")
    if isinstance(given, bool) or not isinstance(given, str | int | np.integer):
        raise DataError(
            f"{role} must be one column, by its name or its position from 1, and not this "
            f"{type(given).__name__}"
        )
    names = column_names(table, first)
    j = role_position(role, str(given), names, reading)
    return column_at(table, first, reading.marks, names[j], j, "categorical")


def _as_time(column: Column, table: Table, first: Batch, reading: Reading) -> Column:
    levels, codes = column.levels(first)
    kind = kind_at(first, column.position, reading.marks)
    if kind == "numeric" or number_mask(list(filter(None, levels))).all():
        return with_decimals([replace(column, kind="numeric")], table, first, reading)[0]
    if column.order:
        return column
    column = replace(column, kind="date")
    try:
        return replace(column, day_first=is_day_first(column.cells(first), column.marks))
    except UnreadableDate as error:
        row = int(np.argmax(codes == levels.index(error.text)))
        raise _no_time(f"{column.place(first)(row)}: {error}") from None
    except DataError as error:
        raise _no_time(f"column {quoted(column.name)}: {error}") from None


def _times(column: Column, batch: Batch, labelled: Array) -> Array:
    try:
        times = _in_order(column, batch)
    except FlagError as error:
        raise _no_time(error.args[0].partition("; ")[0]) from None
    if (row := first_true(np.isnan(times) & labelled)) is not None:
        raise DataError(
            f"{column.place(batch)(row)}: the time is missing, so the row has no place in the "
            "order; give it one, or remove the row"
        )
    return times


def _in_order(column: Column, batch: Batch) -> Array:
    """A number for each row, which is higher for a later one, or NaN."""
    if column.kind == "numeric":
        return np.asarray(table_numbers(batch, [column])[0])
    if column.kind == "date":
        cells = column.cells(batch)
        return read_instants(cells, column.day_first, column.marks, column.place(batch))
    ranks = {level: k for k, level in enumerate(column.order or ())}
    levels, codes = column.levels(batch)
    return np.asarray(np.array([ranks.get(level, np.nan) for level in levels], float)[codes])


def _no_time(fault: str) -> DataError:
    return DataError(f"{fault}; a time is a number, or a date such as 2024-03-31 14:05")
