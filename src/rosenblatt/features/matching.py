"""Read new rows for a model, whose columns must be found among theirs."""

from collections.abc import Collection, Container, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pyarrow as pa

from rosenblatt.core.errors import DataError, FlagError
from rosenblatt.core.messages import counted, listed, log, quoted
from rosenblatt.core.places import Places
from rosenblatt.core.progress import progress
from rosenblatt.features.inference import column_at, column_names, with_decimals
from rosenblatt.features.parsing import Parsed, fit_to_expand, in_order, parse
from rosenblatt.features.schema import Column, IsLevel, Schema
from rosenblatt.features.weights import require_weights, weighted_table
from rosenblatt.io.batches import Batch, Entries, Table, text_batch
from rosenblatt.io.cells import as_text, is_list
from rosenblatt.io.formats.sniffing import NO_DELIMITER
from rosenblatt.io.numbers import BY_COLUMN
from rosenblatt.io.options import Reading, loose_name
from rosenblatt.io.sources import open_table
from rosenblatt.io.spelling import USUAL, key_of


@dataclass(frozen=True)
class NewRows:
    """One batch, with the model's columns found in it."""

    table: Table
    batch: Batch
    schema: Schema
    part: Parsed


@contextmanager
def open_like(
    trained: Schema,
    labels: Iterable[str],
    data: object,
    reading: Reading,
    labelled: bool,
    is_level: IsLevel | None,
) -> Iterator[tuple[Table, Batch, Reading]]:
    """Open a table with what a model knows of its own."""
    reading = replace(reading, remembered=trained.marks)
    with open_table(data, reading, trained.expected(labels, labelled, is_level)) as (table, first):
        yield table, first, reading


def read_new_rows(
    trained: Schema,
    labels: Collection[str],
    data: object,
    reading: Reading,
    labelled: bool = False,
    is_level: IsLevel | None = None,
    expanded: bool = False,
    weights: str | None = None,
    as_typed: bool = False,
) -> Iterator[NewRows]:
    """`as_typed` keeps the text of the numbers in each batch."""
    with (
        open_like(trained, labels, data, reading, labelled, is_level) as (table, first, reading),
        progress("Predicting", "rows") as advance,
    ):
        if not len(first) and not table.header:
            table, first = _no_rows(trained, table)
        if labelled:
            column = weights_among(trained, table, first, weights)
            table, first, reading = weighted_table(table, first, reading, column)
        schema = match(trained, table, first, reading, labelled, is_level, labels)
        if not as_typed:
            table.floats.update(schema.plain_numbers)

        def parsed(batch: Batch) -> NewRows:
            try:
                return NewRows(table, batch, schema, parse(batch, schema))
            except FlagError as error:
                raise FlagError(*(x for x in error.args if x != BY_COLUMN)) from None

        for rows in in_order(parsed, fit_to_expand(table.batches) if expanded else table.batches):
            if labelled:
                require_weights(rows.part, column)
            yield rows
            advance(len(rows.batch))


def weights_among(trained: Schema, table: Table, first: Batch, name: str | None) -> str | None:
    """The column that is like the training table's column of weights, if there is one."""
    if name is None:
        return None
    names = column_names(table, first)
    if table.header and trained.headed:
        return next((x for x in names if loose_name(x) == loose_name(name)), None)
    is_laid_out_alike = len(names) == trained.width and not table.label_last
    return names[trained.weights] if is_laid_out_alike and trained.weights is not None else None


def _no_rows(trained: Schema, table: Table) -> tuple[Table, Batch]:
    """An empty table with no names, such as an empty list, has the columns of any model."""
    names = tuple(column.name for column in trained.features)
    batch = text_batch([], len(names), Places.in_memory(0))
    if not trained.features:
        entries = Entries(pa.array([], pa.string()), np.zeros(0, np.int32), np.zeros(1, int))
        batch = replace(batch, entries=entries)
    return replace(table, header=names, batches=[batch]), batch


def match(
    trained: Schema,
    table: Table,
    first: Batch,
    reading: Reading,
    labelled: bool,
    is_level: IsLevel | None = None,
    labels: Container[str] = (),
) -> Schema:
    """Find a model's columns in another table: by name, or else by position.

    `labels` are the keys of the model's own.
    """
    if (first.entries is None) != bool(trained.features):
        kind = "a table with columns" if trained.features else "a LIBSVM file"
        raise DataError(f"the model was trained on {kind}, and {table.name} is not one")
    names, notes = column_names(table, first), list(table.notes)
    wanted, exact = [*trained.features, *filter(None, [trained.label])], _places(names)
    # A list's places may be columns of their own here.
    wanted = [replace(c, element=None) if c.element and c.name in exact else c for c in wanted]
    if table.header and (trained.headed or all(c.source in exact for c in trained.features)):
        own = {column.source for column in wanted}
        where = {
            key: j for key, j in _places(map(loose_name, names)).items() if names[j] not in own
        }
        found = [exact.get(c.source, where.get(loose_name(c.source))) for c in wanted]
        absent = (
            c.source
            for c, j in zip(wanted, found[: len(trained.features)], strict=False)
            if j is None
        )
        if missing := list(dict.fromkeys(absent)):
            raise DataError(
                f"{table.name} lacks {counted(len(missing), 'column')} that the model needs: "
                f"{listed(list(map(quoted, missing)), 20)}. It has {listed(names)}"
            )
    else:
        layout = trained
        if any(c.element for c in trained.features) and not any(map(is_list, first.columns)):
            wanted = [replace(c, position=j, element=None) for j, c in enumerate(wanted)]
            layout = replace(
                trained,
                features=(*wanted[:-1],),
                label=wanted[-1],
                width=len(wanted),
                weights=None,
                spare=(),
            )
        found = _by_position(layout, wanted, len(names), table, labelled)
        if trained.is_prose and trained.width == len(names) == 2 and not labelled:
            found = [_wordier(first, trained.features[0].position), None]
            notes.append(f"the text is {quoted(names[found[0] or 0])}")
        else:
            notes.append("columns matched by position")
            if not labelled and not table.label_last and found[-1] is not None:
                _require_labels(table, first, found[-1], len(trained.features), labels)
    log.info("Reading %s: %s.", table.name, "; ".join(notes) or "columns matched by name")
    placed = [
        replace(column, position=j, marks=reading.marks.in_column(first.declared.get(j)))
        for column, j in zip(wanted, found, strict=True)
        if j is not None
    ]
    alike = table.delimiter in (trained.delimiter or NO_DELIMITER, NO_DELIMITER)
    features = with_decimals(placed[: len(trained.features)], table, first, reading, alike)
    if labelled and len(placed) == len(features):
        raise DataError(f"{table.name} lacks the label column, {quoted(wanted[-1].name)}")
    label = None
    if labelled:
        last = placed[-1]
        label = column_at(table, first, reading.marks, last.name, last.position, "label")
    schema = replace(trained, features=tuple(features), label=label)
    return schema.knowing(is_level) if is_level and reading.marks == trained.marks else schema


def _places(names: Iterable[str]) -> dict[str, int]:
    return {name: j for j, name in enumerate(names)}


def _by_position(
    trained: Schema, wanted: list[Column], width: int, table: Table, labelled: bool
) -> list[int | None]:
    own_label = width - 1 if table.label_last else None
    width -= table.label_last
    if width == trained.width and not (table.label_last or table.unlabelled):
        return [column.position for column in wanted]
    if found := _lacking(trained, width, labelled and not table.label_last):
        if len({tuple(places[:-1]) for places in found}) > 1:
            other = "the group or the time" if trained.spare else "the weights"
            raise DataError(
                f"{table.name} has no names to match, and lacks either the label or {other} "
                "that the training file had; give it all columns, only the features, or a header"
            )
        return [*found[0][:-1], own_label if table.label_last else found[0][-1]]
    if width == len(trained.features):
        return [*range(width), own_label]
    raise DataError(
        f"{table.name} has {counted(width, 'column')} and no names to match, but the model needs "
        f"{len(trained.features)}: {listed([column.name for column in trained.features])}"
    )


def _require_labels(
    table: Table, first: Batch, j: int, n_features: int, labels: Container[str]
) -> None:
    """With no names, a column is passed over as the label only if it can be one, or a stand-in."""
    cells = as_text(first.columns[j][:1000]).to_pylist()
    strange = [cell for cell in cells if cell not in USUAL and key_of(cell) not in labels]
    is_stand_in = len(set(cells)) == 1 < len(cells)
    if 2 * len(strange) > len(cells) and not is_stand_in:
        raise DataError(
            f"{table.name} has {counted(len(first.columns), 'column')} and no names to match, but "
            f"the model needs {n_features}; column {j + 1} is not its label, since it holds "
            f"{quoted(strange[0])}"
        )


def _lacking(trained: Schema, width: int, labelled: bool) -> list[list[int | None]]:
    """The places of the features and the label, for each way to lack what is no feature."""
    assert trained.label is not None
    label, places = trained.label.position, [column.position for column in trained.features]
    optional = [label, *trained.spare] + ([] if trained.weights is None else [trained.weights])
    ways = list(combinations(optional, trained.width - width)) if width < trained.width else []
    ways = [gone for gone in ways if not (labelled and label in gone)] or ways
    return [
        [None if j in gone else j - sum(j > other for other in gone) for j in (*places, label)]
        for gone in ways
    ]


def _wordier(first: Batch, usual: int) -> int:
    """Of two columns, the usual one, unless the other is plainly the text beside an id."""
    lengths = [sum(map(len, as_text(cells[:100]).to_pylist())) for cells in first.columns]
    plainly = max(2 * lengths[usual], 12 * min(len(first), 100))
    return 1 - usual if lengths[1 - usual] > plainly else usual
