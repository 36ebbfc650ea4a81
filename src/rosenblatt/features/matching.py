"""Read new rows for a model, whose columns must be found among theirs."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import combinations

from rosenblatt.core.errors import DataError, FlagError
from rosenblatt.core.messages import counted, listed, log, quoted
from rosenblatt.core.progress import progress
from rosenblatt.features.inference import column_at, column_names, with_decimals
from rosenblatt.features.parsing import Parsed, in_order, parse
from rosenblatt.features.schema import Column, IsLevel, Schema
from rosenblatt.io.batches import Batch, Table
from rosenblatt.io.cells import as_text, is_list
from rosenblatt.io.formats.sniffing import NO_DELIMITER
from rosenblatt.io.numbers import BY_COLUMN
from rosenblatt.io.options import Reading, loose_name
from rosenblatt.io.sources import open_table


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
    labels: Iterable[str],
    data: object,
    reading: Reading,
    labelled: bool = False,
    is_level: IsLevel | None = None,
) -> Iterator[NewRows]:
    with (
        open_like(trained, labels, data, reading, labelled, is_level) as (table, first, reading),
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


def match(
    trained: Schema,
    table: Table,
    first: Batch,
    reading: Reading,
    labelled: bool,
    is_level: IsLevel | None = None,
) -> Schema:
    """Find a model's columns in another table: by name, or else by position."""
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
                trained, features=(*wanted[:-1],), label=wanted[-1], width=len(wanted), weights=None
            )
        found = _by_position(layout, wanted, len(names), table, labelled)
        if trained.is_prose and trained.width == len(names) == 2 and not labelled:
            found = [_wordier(first, trained.features[0].position), None]
            notes.append(f"the text is {quoted(names[found[0] or 0])}")
        else:
            notes.append("columns matched by position")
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
    if width == trained.width and not table.label_last:
        return [column.position for column in wanted]
    if found := _lacking(trained, width, labelled and not table.label_last):
        if len({tuple(places[:-1]) for places in found}) > 1:
            raise DataError(
                f"{table.name} has no names to match, and lacks either the label or the weights "
                "that the training file had; give it both, neither, or a header"
            )
        return [*found[0][:-1], own_label if table.label_last else found[0][-1]]
    if width == len(trained.features):
        return [*range(width), own_label]
    raise DataError(
        f"{table.name} has {counted(width, 'column')} and no names to match, but the model needs "
        f"{len(trained.features)}: {listed([column.name for column in trained.features])}"
    )


def _lacking(trained: Schema, width: int, labelled: bool) -> list[list[int | None]]:
    """The places of the features and the label, for each way to lack the label or the weights."""
    assert trained.label is not None
    label, places = trained.label.position, [column.position for column in trained.features]
    optional = [label] + ([] if trained.weights is None else [trained.weights])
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
