"""Open the training table, choose its columns, and parse its rows."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import listed, quoted
from rosenblatt.core.partitions import Parts
from rosenblatt.core.warnings import warn
from rosenblatt.features.encoder import training_encoder
from rosenblatt.features.inference import column_names, infer, label_position, unused_columns
from rosenblatt.features.matching import match, open_like, weights_among
from rosenblatt.features.parsing import Parsed, fit_to_expand, parse_all
from rosenblatt.features.roles import Roles, could_be_time
from rosenblatt.features.schema import Schema
from rosenblatt.features.weights import weighted_table
from rosenblatt.io.batches import Batch, Table
from rosenblatt.io.options import Reading, find_column, find_columns, flat_names, loose_name
from rosenblatt.io.sources import open_table
from rosenblatt.training.model import Model
from rosenblatt.training.plan import Plan
from rosenblatt.training.storage.onnx import require_exportable


@dataclass(frozen=True)
class TrainingTable:
    name: str
    first: Batch
    schema: Schema
    roles: Roles
    find_time: Callable[[], str | None]
    """Gives a column of dates that could be the time. It parses them, so ask only if need be."""


def read_training_rows(
    data: object,
    reading: Reading,
    weights: object,
    group: object,
    time: object,
    plan: Plan,
    here: bool,
) -> tuple[TrainingTable, Parts[Parsed]]:
    """Unless training is to be `here`, each batch becomes a partition on a cluster."""
    earlier = plan.earlier.model if plan.earlier else None
    with _opened(data, reading, earlier) as (table, first, reading):
        if earlier and weights is None and first.weights is None:
            column = weights_among(earlier.schema, table, first, earlier.record.weights_column)
            weights = _kept(None, column, table, first, reading)
        table, first, reading = weighted_table(table, first, reading, weights)
        if earlier:
            group = _kept(group, earlier.record.group, table, first, reading)
            time = _kept(time, earlier.record.time, table, first, reading)
        roles = Roles.find(table, first, reading, group, time)
        if earlier:
            schema = _as_before(earlier, table, first, reading, roles)
        else:
            expands = plan.may_expand and not plan.exports
            reading = _beside(roles, table, first, reading, expands)
            schema, table = infer(table, first, reading, trains=True, expands=expands)
        find_time = partial(_dated, table, first, reading, schema)
        batches = table.batches
        if plan.may_expand and here and not isinstance(batches, Parts):
            batches = fit_to_expand(batches)
        spare = {x.position for x in roles.columns} - {x.position for x in schema.features}
        schema = replace(schema, weights=table.weights, spare=tuple(sorted(spare)))
        if plan.exports:  # Before the rows are read
            encoder = earlier.encoder if earlier else training_encoder(schema, plan.term_options)
            require_exportable(schema, encoder)
        table.floats.update(schema.plain_numbers - {x.position for x in roles.columns})
        parts = parse_all(batches, roles.parsed, schema)
    return TrainingTable(table.name, first, schema, roles, find_time), parts


def _kept(given: object, kept: str | None, table: Table, first: Batch, reading: Reading) -> object:
    """A resumed model keeps a column of weights, groups or times, unless absent or ignored."""
    if given is not None or kept is None:
        return given
    names = column_names(table, first)
    ignored = find_columns(reading.ignore, names)
    same = (
        x for j, x in enumerate(names) if loose_name(x) == loose_name(kept) and j not in ignored
    )
    return next(same, None)


def _dated(table: Table, first: Batch, reading: Reading, schema: Schema) -> str | None:
    assert schema.label is not None
    taken = {x.position for x in [*schema.features, schema.label] if x.kind != "date"}
    if len(taken) == len(first.columns):  # Naming the columns of a wide table is slow.
        return None
    taken |= set(find_columns(reading.ignore, names := column_names(table, first)))
    chosen = find_columns(reading.columns, names) or range(len(first.columns))
    for j in chosen:
        if j not in taken and could_be_time(table, first, reading, j):
            return names[j]
    return None


def _beside(roles: Roles, table: Table, first: Batch, reading: Reading, expands: bool) -> Reading:
    """Neither the group nor the time is the label, or a feature that was not asked for.

    New rows have new groups, and times beyond all of these. But words and a date's parts recur.
    """
    if not roles.columns:
        return reading
    names = column_names(table, first)
    passed_over = (*flat_names(reading.ignore), *(column.name for column in roles.columns))
    label = label_position(table, first, replace(reading, ignore=passed_over), names)
    left_out = []
    if (group := roles.group) and group.position not in find_columns(reading.text, names):
        left_out.append(group.name)
    if time := roles.time:
        asked = find_columns(flat_names(reading.numeric) + flat_names(reading.categorical), names)
        if time.position not in asked and not (time.kind == "date" and expands):
            left_out.append(time.name)
    return replace(reading, label=names[label], ignore=(*flat_names(reading.ignore), *left_out))


@contextmanager
def _opened(
    data: object, reading: Reading, earlier: Model | None
) -> Iterator[tuple[Table, Batch, Reading]]:
    if earlier:
        labels = earlier.target.numbers
        with open_like(earlier.schema, labels, data, reading, True, earlier.is_level) as found:
            yield found
    else:
        with open_table(data, reading) as (table, first):
            yield table, first, reading


def _as_before(
    earlier: Model, table: Table, first: Batch, reading: Reading, roles: Roles
) -> Schema:
    """A resumed model keeps its columns and their kinds. Only the label may have another name."""
    trained = earlier.schema
    assert trained.label is not None
    if not (table.header and trained.headed):
        return match(trained, table, first, reading, True, earlier.is_level)
    names = column_names(table, first)
    if reading.label is not None:
        name = names[find_column(reading.label, names)]
        if name in (column.source for column in trained.features):
            raise DataError(f"the model has {quoted(name)} as a feature, so it cannot be the label")
        trained = replace(trained, label=replace(trained.label, name=name))
    schema = match(trained, table, first, reading, True, earlier.is_level)
    meant = {names[j] for j in find_columns(reading.ignore, names)}
    meant |= {column.name for column in roles.columns}
    others = [quoted(x) for x in unused_columns(table, first, schema) if x not in meant]
    if others and not reading.columns:
        if earlier.record.row_weights and first.weights is None:
            raise DataError(
                f"the resumed model's rows had weights, and {table.name} has {listed(others)} "
                "beside its columns; name the weights with --weights, or the others with --ignore"
            )
        warn(f"Left out {listed(others)}: a resumed model keeps its columns, and takes no others.")
    return schema
