"""Open the training table, choose its columns, and parse its rows."""

from dataclasses import dataclass, replace

from rosenblatt.core.partitions import Parts
from rosenblatt.features.columns.inference import infer
from rosenblatt.features.columns.parsing import Parsed, parse_all
from rosenblatt.features.columns.schema import Schema
from rosenblatt.features.weights import parse_weighted, weights_column, with_weights
from rosenblatt.io.batches import Batch
from rosenblatt.io.reading import Reading, flat_names
from rosenblatt.io.sources import open_table


@dataclass(frozen=True)
class Source:
    name: str
    typed: bool
    first: Batch
    schema: Schema


def read_training_rows(
    data: object, reading: Reading, weights: object
) -> tuple[Source, Parts[Parsed]]:
    with open_table(data, reading) as (table, first):
        batches = table.batches
        if column := weights_column(weights, table, first, reading):
            reading = replace(reading, ignore=[*flat_names(reading.ignore), column.name])
        elif weights is not None:
            batches = with_weights(batches, weights)
        schema = infer(table, first, reading)
        parts = parse_all(batches, parse_weighted, schema, column)
    return Source(table.name, table.typed, first, schema), parts
