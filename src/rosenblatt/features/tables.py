"""A whole table as exact rows, for `trace`, `check` and the rest."""

import operator
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from rosenblatt.core.arrays import Array, first_true
from rosenblatt.core.errors import DataError
from rosenblatt.core.files import Json, is_path
from rosenblatt.core.labels import Labels
from rosenblatt.core.matrix import Matrix
from rosenblatt.core.messages import counted, quoted
from rosenblatt.core.partitions import Memory, Parts
from rosenblatt.core.places import Occurrences, Places
from rosenblatt.core.sample import Labelled, Origin, Sample, assemble
from rosenblatt.core.warnings import warn
from rosenblatt.features.classes import Classes
from rosenblatt.features.encoder import Encoder, ExactRows, exact_encoder
from rosenblatt.features.exact import ExactColumns
from rosenblatt.features.ids import may_be_id
from rosenblatt.features.inference import infer, left_out, unused_columns
from rosenblatt.features.schema import (
    NO_LEVEL,
    Column,
    Schema,
    is_category,
    level_name,
    plain_schema,
)
from rosenblatt.features.survey import find_kinds
from rosenblatt.features.terms.base import ExactTerm
from rosenblatt.features.terms.levels import Levels
from rosenblatt.features.weights import reporting_weightless
from rosenblatt.io.batches import Batch, Table
from rosenblatt.io.cells import Cells, is_list, is_number, is_text
from rosenblatt.io.options import Reading
from rosenblatt.io.sources import open_table

DROP_FLAG = "drop_incomplete=True (--drop-incomplete)"


@dataclass(frozen=True)
class _Faults:
    """The rows that lack something."""

    first: str | None
    """Where the first number or label is missing."""
    incomplete: Occurrences
    uncategorised: Occurrences
    either: Occurrences

    def __add__(self, other: "_Faults") -> "_Faults":
        return _Faults(
            self.first or other.first,
            self.incomplete + other.incomplete,
            self.uncategorised + other.uncategorised,
            self.either + other.either,
        )


@dataclass(frozen=True)
class _Part:
    rows: Labelled
    places: Places
    complete: Array
    """Both are of all the batch's rows, before any are left out."""
    faults: _Faults


def read_table(
    source: object,
    y: object,
    reading: Reading,
    drop_incomplete: bool,
    known: Sequence[str] | None,
    lone: bool,
    screen: Callable[[int, int], None] | None,
) -> Sample:
    with open_table(source, reading, y=y) as (table, first):
        if screen:
            screen(len(first), len(first.columns) - (y is None))
        first = as_known(table, first, known)
        return table_sample(
            source, table, first, reading, drop_incomplete, y is None, lone, known or ()
        )


def table_sample(
    source: object,
    table: Table,
    first: Batch,
    reading: Reading,
    drop_incomplete: bool,
    labelled: bool,
    lone: bool,
    known: Sequence[str] = (),
) -> Sample:
    """`labelled` says whether the label is a column. For `lone`, see `assemble`."""
    schema, named, table = _schema(table, first, reading, labelled, known)
    batches, present = _held(table)
    encoder = exact_encoder(schema, batches)
    if drop_incomplete:
        encoder = Encoder([_without_missing_level(term, known) for term in encoder.terms])
    parts = batches.map(_part, schema, encoder, named, drop_incomplete)
    faults = reduce(operator.add, parts.gather(lambda part: part.faults))
    _report(faults, drop_incomplete)

    path, marks = os.fspath(source) if is_path(source) else None, schema.marks
    could_be_marked = marks.numbers or not all(map(is_number, first.columns))
    origin = Origin(
        path=path,
        decimal=not table.typed,
        unused=unused_columns(table, first, schema),
        missing=list(marks.listed) if could_be_marked else None,
        categories=_categories(schema, encoder),
    )
    dropped = drop_incomplete and faults.either.count
    if dropped or not parts.remote:
        origin = replace(origin, places=Places.joined(list(parts.gather(lambda x: x.places))))
    if dropped and origin.places is not None:
        places, complete = origin.places, np.concatenate(list(parts.gather(lambda x: x.complete)))
        if not len(kept := np.flatnonzero(complete)):
            raise DataError(f"{table.name} has no complete rows")
        origin = replace(origin, places=places[kept], left_out=places[~complete], kept=kept)
    if present is not None:
        kept = np.flatnonzero(present)[slice(None) if origin.kept is None else origin.kept]
        origin = replace(origin, kept=kept, weightless=int(np.sum(~present)))
    options = reading.to_dict() | ({"drop_incomplete": True} if drop_incomplete else {})
    return labelled_sample(parts.map(lambda part: part.rows), origin, schema.label, options, lone)


def labelled_sample(
    rows: Parts[Labelled], origin: Origin, label: Column | None, options: Json, lone: bool
) -> Sample:
    """The labels are those of a column that was read with these options, or else the caller's."""
    if label is None:
        return assemble(rows, origin, lone=lone)
    origin = replace(origin, reading=options, label=label.name, label_order=label.order)
    return assemble(
        rows,
        origin,
        lambda tally: Classes.find(tally, label.name, label.typed, label.category, lone),
    )


def table_matrix(source: object, columns: Sequence[str]) -> Matrix:
    """A table with no labels, coded to have these columns if they are named."""
    with open_table(source, Reading()) as (table, first):
        first = as_known(table, first, columns)
        names = table.header or ()
        numeric = [j for j, name in enumerate(names) if name in columns and j in first.declared]
        first = replace(first, declared=first.declared | dict.fromkeys(numeric, "numeric"))
        schema, _, table = _schema(table, first, Reading(), False, columns)
        batch = Batch.joined(list(table.batches))
    schema = schema.knowing(lambda column, cell: level_name(column.name, cell) in columns)
    terms = [_as_named(term, columns) for term in exact_encoder(schema, Memory([batch])).terms]
    coded = Encoder(terms).exact(cells := ExactColumns(batch, schema))
    for term in terms:
        if isinstance(term, Levels) and "" not in term and "" in term.values_in(cells):
            raise DataError(f"there is no weight for {quoted(level_name(term.column, ''))}")
    if fault := _first_fault(batch, coded, np.ones(len(batch), bool)):
        raise DataError(fault)
    return coded.matrix


def _without_missing_level(term: ExactTerm, known: Sequence[str]) -> ExactTerm:
    """Its rows are to be left out. A certificate may still have its column of zeros."""
    if not isinstance(term, Levels) or level_name(term.column, "") in known:
        return term
    return replace(term, levels=tuple(filter(None, term.levels)) or term.levels)


def _as_named(term: ExactTerm, features: Sequence[str]) -> ExactTerm:
    """A category with the levels that these features have, if they have any."""
    if not isinstance(term, Levels):
        return term
    start = f"{term.column}="
    named = [name.removeprefix(start) for name in features if name.startswith(start)]
    levels = tuple("" if level == NO_LEVEL else level for level in named)
    return replace(term, levels=levels) if levels else term


def _categories(schema: Schema, encoder: Encoder[ExactTerm]) -> list[list[int]]:
    """For each category, the features of its levels in the column's own order."""
    found = []
    for term, span in encoder.placed():
        if isinstance(term, Levels):
            (column,) = schema.named(term.columns)
            features = {level: j for j, level in enumerate(term.levels, span.start)}
            found.append([features[level] for level in column.in_order(term.levels)])
    return found


def as_known(table: Table, first: Batch, columns: Sequence[str] | None) -> Batch:
    """A category of numbers stays numbers for a hyperplane or a certificate that has it so.

    `columns` are theirs: empty if they have no names, and None if there is no such thing to suit.
    """
    if columns is None:
        return first
    header = table.header or ()
    plain = [j for j, name in enumerate(header) if name in columns or not columns]
    numeric = {j: "numeric" for j in plain if is_category(first, j) and is_number(first.columns[j])}
    return replace(first, declared=first.declared | numeric)


def _schema(
    table: Table, first: Batch, reading: Reading, labelled: bool, known: Sequence[str]
) -> tuple[Schema, bool, Table]:
    """The columns, whether they have names, and the table to go on reading.

    Beside a y, a table of numbers is a matrix, unless it holds the rows' ids.
    """
    if not labelled and reading == Reading() and table.typed and _is_matrix(first):
        schema = plain_schema(table, first, reading.marks)
        suspects = {x.position: x.name for x in schema.features if may_be_id(x.name)}
        suspects = {j: name for j, name in suspects.items() if name not in known}
        ids = []
        if suspects:
            kinds, table = find_kinds(table, first, suspects, reading.marks)
            ids = [j for j, kind in kinds.items() if kind == "row id"]
        for j in ids:
            warn(left_out(suspects[j], "row id"))
        if not (features := tuple(x for x in schema.features if x.position not in ids)):
            raise DataError(f"{table.name} has no column of features")
        return replace(schema, features=features), schema.headed, table
    schema, table = infer(table, first, reading, labelled, known)
    return schema, True, table


def _is_matrix(first: Batch) -> bool:
    def numeric(j: int, cells: Cells) -> bool:
        empty = cells.null_count == len(cells) and first.declared.get(j, "string") == "string"
        return not (is_text(cells) or is_list(cells)) or first.declared.get(j) == "numeric" or empty

    columns = list(enumerate(first.columns))
    return bool(columns) and all(numeric(j, c) and not is_category(first, j) for j, c in columns)


def _held(table: Table) -> tuple[Parts[Batch], Array | None]:
    """The batches where they are on a cluster, and otherwise as one.

    If the source has weights, only the rows that have any, and which those are.
    """
    if isinstance(table.batches, Parts):
        return table.batches, None
    whole = Batch.joined(list(reporting_weightless(table.batches)))
    if whole.weights is None:
        return Memory([whole]), None
    if not (present := whole.weights > 0).any():
        raise DataError(f"every weight in {table.name} is 0, so there are no rows")
    return Memory([whole.take(np.flatnonzero(present))]), present


def _part(
    batch: Batch, schema: Schema, encoder: Encoder[ExactTerm], named: bool, drop: bool
) -> _Part:
    coded, places = encoder.exact(ExactColumns(batch, schema)), batch.places
    if schema.label:
        labels = schema.label.labels(batch)
    else:
        assert batch.labels is not None
        labels = Labels.given(
            batch.labels, 0 if places.file is not None else int(places.numbers[0]), drop
        )
    incomplete = coded.incomplete | ~labels.present
    either = incomplete | coded.no_level
    found = (Occurrences.of(places[rows]) for rows in (incomplete, coded.no_level, either))
    faults = _Faults(_first_fault(batch, coded, labels.present), *found)
    matrix = coded.matrix if named else replace(coded.matrix, names=None)
    if drop and either.any():
        rows = np.flatnonzero(~either)
        matrix, labels = matrix.take(rows), labels[rows]
    return _Part(Labelled(matrix, labels), places, ~either, faults)


def _first_fault(batch: Batch, coded: ExactRows, labelled: Array) -> str | None:
    if (row := first_true(coded.incomplete | ~labelled)) is not None:
        columns = [name for name, gaps in coded.no_number.items() if gaps[row]]
        what = f", column {quoted(columns[0])}: the number" if columns else ": the label"
        return f"{batch.places.name(row)}{what} is missing (empty, or a mark; see --missing)"
    return None


def warn_of_incomplete(rows: Occurrences) -> None:
    if rows.count:
        warn(f"Left out {counted(rows.count, 'incomplete row')}: {rows}.")


def _report(faults: _Faults, dropped: bool) -> None:
    if dropped:
        warn_of_incomplete(faults.either)
    elif rows := faults.incomplete.count:
        where = faults.incomplete.first.listed(rows)
        raise DataError(
            f"{faults.first}. Exact work never invents a value: leave out "
            f"{counted(rows, 'incomplete row')} ({where}) with {DROP_FLAG}"
        )
    elif rows := faults.uncategorised.count:
        warn(
            f"A category is missing in {counted(rows, 'row')}: {faults.uncategorised}. "
            f"{quoted(NO_LEVEL)} counts as a category of its own; "
            f"or leave them out with {DROP_FLAG}."
        )
