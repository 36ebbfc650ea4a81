"""Open the training table, choose its columns, and parse its rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import listed, quoted
from rosenblatt.core.partitions import Parts
from rosenblatt.core.warnings import warn
from rosenblatt.features.encoder import training_encoder
from rosenblatt.features.inference import column_names, infer, unused_columns
from rosenblatt.features.matching import match, open_like
from rosenblatt.features.parsing import Parsed, fit_to_expand, parse, parse_all
from rosenblatt.features.schema import Schema
from rosenblatt.features.weights import require_weights, weighted_table, weights_name
from rosenblatt.io.batches import Batch, Table
from rosenblatt.io.options import Reading, find_column, find_columns
from rosenblatt.io.sources import open_table
from rosenblatt.training.model import Model
from rosenblatt.training.plan import Plan
from rosenblatt.training.storage.onnx import require_exportable


@dataclass(frozen=True)
class TrainingTable:
    name: str
    first: Batch
    schema: Schema
    weights: str | None
    """The name of its column of weights."""


def read_training_rows(
    data: object,
    reading: Reading,
    weights: object,
    plan: Plan,
    here: bool,
) -> tuple[TrainingTable, Parts[Parsed]]:
    """Unless training is to be `here`, each batch becomes a partition on a cluster."""
    earlier = plan.earlier.model if plan.earlier else None
    with _opened(data, reading, earlier) as (table, first, reading):
        table, first, reading = weighted_table(table, first, reading, weights)
        if earlier:
            schema = _as_before(earlier, table, first, reading)
        else:
            schema, table = infer(
                table, first, reading, expands=plan.may_expand and not plan.exports
            )
        batches = table.batches
        if plan.may_expand and here and not isinstance(batches, Parts):
            batches = fit_to_expand(batches)
        schema = replace(schema, weights=table.weights)
        if plan.exports:  # Before the rows are read
            encoder = earlier.encoder if earlier else training_encoder(schema, plan.term_options)
            require_exportable(schema, encoder)
        column = weights_name(table, first)
        parts = parse_all(batches, _parsed, schema, column)
    return TrainingTable(table.name, first, schema, column), parts


def _parsed(batch: Batch, schema: Schema, weights: str | None) -> Parsed:
    part = parse(batch, schema)
    require_weights(part, weights)
    return part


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


def _as_before(earlier: Model, table: Table, first: Batch, reading: Reading) -> Schema:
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
    others = [quoted(x) for x in unused_columns(table, first, schema) if x not in meant]
    if others and not reading.columns:
        warn(f"Left out {listed(others)}: a resumed model keeps its columns, and takes no others.")
    return schema
