"""Guess which column is the label, which are features, and of what kind."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, cast

from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import counted, listed, log, quoted
from rosenblatt.core.warnings import warn
from rosenblatt.features.classes import require_few
from rosenblatt.features.dates import PARTS, is_day_first, part_name
from rosenblatt.features.ids import may_be_id
from rosenblatt.features.kinds import (
    FEATURES,
    LEFT_OUT,
    Tally,
    are_names,
    doubt,
    kind_of,
    marks_among,
)
from rosenblatt.features.schema import Column, FeatureKind, Schema
from rosenblatt.features.survey import find_kinds
from rosenblatt.io.batches import Batch, Table, require_few_columns
from rosenblatt.io.cells import Cells, common_length, is_text, stacks
from rosenblatt.io.numbers import UNSETTLED, DecimalEvidence, plain_floats, plain_with_gaps
from rosenblatt.io.options import Reading, find_column, find_columns
from rosenblatt.io.spelling import MissingMarks, tidy

NEAR_THE_EDGE = 1000
"""In a wider table, only so many columns at each end are examined for ids and the like."""

_INDEX_NAME = re.compile(r"|Unnamed: 0|__index_level_\d+__|__null_dask_index__")


def infer(
    table: Table,
    first: Batch,
    reading: Reading,
    labelled: bool = True,
    known: Sequence[str] = (),
    trains: bool = False,
    expands: bool = False,
) -> tuple[Schema, Table]:
    """Guess what the user has not said, and report it. Read on from the table that is returned.

    `known` are the features of a hyperplane or a certificate, which are as good as asked for.
    `trains` says that the columns are for a model. One that `expands` may use dates and names.
    """
    names, marks = column_names(table, first), reading.marks
    if first.entries is not None:
        if reading.label not in (None, 1, "1", "label") or any(
            (reading.columns, reading.ignore, reading.categorical, reading.text)
        ):
            raise DataError("a LIBSVM file has its label first, and its columns cannot be chosen")
        log.info("Reading %s: %s.", table.name, ", ".join(table.notes))
        return Schema((), Column("label", 0, marks=marks), 1, True, None, marks), table

    stated = _stated_kinds(reading, names)
    ignored, wanted = {*find_columns(reading.ignore, names)}, find_columns(reading.columns, names)
    label = label_position(table, first, reading, names) if labelled else None

    features: list[Column] = []
    notes = list(table.notes)
    if table.weights is not None:
        notes.append(f"rows weighted by {quoted(names[table.weights])}")
        ignored |= {table.weights} - {*wanted, *stated}
    elif first.weights is not None:
        notes.append("weighted rows")
    chosen = [
        j for j in dict.fromkeys(wanted or range(len(names))) if j != label and j not in ignored
    ]
    if index := index_positions(table, first).intersection(chosen) - {*wanted, *stated}:
        notes.append("index column left out")
    chosen = [j for j in chosen if j not in index]
    asked = {*wanted} | {j for j in chosen if known and _is_among(names[j], known)}
    # A column that was asked for goes without its name, so that it is not taken for an id.
    unstated = {j: "" if j in asked else names[j] for j in chosen if j not in stated}
    kinds, table = find_kinds(table, first, unstated, marks)
    for j in chosen:
        if length := common_length(first.columns[j]):
            require_few_columns(len(features) + length, table.name)
            features += [
                Column(f"{names[j]}[{i}]", j, "numeric", None, marks, (i, length))
                for i in range(length)
            ]
            continue
        kind = stated.get(j) or kinds[j]
        if expands and kind == "date":
            features += _dates(column_at(table, first, marks, names[j], j, "date"), first, names)
            continue
        if expands and kind == "id" and are_names(names[j], first.columns[j]):
            kind = "name"
        if kind in LEFT_OUT:
            if kind != "empty" or not table.header or table.header[j]:
                warn(left_out(names[j], kind, first.columns[j], trains))
            continue
        features.append(column_at(table, first, marks, names[j], j, cast(FeatureKind, kind)))
        leading = j == 0 and not table.header
        guessed = j not in stated and first.declared.get(j) != "categorical"
        guessed = guessed and min(j, len(names) - j) < NEAR_THE_EDGE
        if guessed and (cause := doubt(names[j], kind, first.columns[j], marks, leading)):
            warn(f"Column {quoted(names[j])} {cause}.")
    if not features:
        hint = ""
        if len(names) == 1 and bool(table.delimiter):
            hint = "; if that is wrong, give --delimiter"
        raise DataError(f"{table.name} has no column of features beside its label{hint}")

    features = with_decimals(features, table, first, reading)
    if any(column.decimal == "," for column in features):
        notes.append("decimal commas")
    notes += [] if label is None else [f"label {quoted(names[label])}"]
    for kind, count in Counter(column.kind for column in features).items():
        shown = [column.name for column in features if column.kind == kind]
        note = counted(count, f"{kind} column")
        notes.append(note if kind == "numeric" else f"{note} ({listed(shown, 4)})")
    log.info("Reading %s: %s.", table.name, "; ".join(notes))
    target = None
    if label is not None:  # A continuous label need not wait for the whole file.
        target = column_at(table, first, marks, names[label], label, "label")
        require_few(target.labels(first).tally(), target.name)
    headed = table.header is not None
    return Schema(tuple(features), target, len(names), headed, table.delimiter, marks), table


def _dates(column: Column, first: Batch, names: list[str]) -> list[Column]:
    """The column, unless it cannot be read without a guess."""
    try:
        if taken := [name for part in PARTS if (name := part_name(column.name, part)) in names]:
            raise DataError(f"one of its parts would have the name of column {quoted(taken[0])}")
        return [replace(column, day_first=is_day_first(column.cells(first), column.marks))]
    except DataError as cause:
        warn(f"Left out column {quoted(column.name)}: {cause}. Dates such as 2024-03-31 are read.")
        return []


def _is_among(name: str, features: Sequence[str]) -> bool:
    return may_be_id(name) and any(x == name or x.startswith(f"{name}=") for x in features)


def column_at(
    table: Table,
    first: Batch,
    marks: MissingMarks,
    name: str,
    j: int,
    kind: FeatureKind | Literal["label"],
) -> Column:
    """With all that the table declares of it."""
    own = marks.in_column(declared := first.declared.get(j))
    if kind in ("categorical", "label"):
        own = marks_among(first.columns[j], own)
    typed = table.typed or declared == "words"
    return Column(name, j, kind, marks=own, category=table.categories.get(j), typed=typed)


def left_out(name: str, kind: str, cells: "Cells | None" = None, trains: bool = False) -> str:
    """As categories, dates would teach a model what happened on days that never come again."""
    text = f"Left out column {quoted(name)}: {LEFT_OUT[kind]}."
    if kind in ("list", "nested", "empty") or (kind == "date" and trains):
        return text
    flags = "--columns or --numeric" if kind == "row id" else "--categorical"
    if kind == "duration" or (kind == "id" and plain_floats(cells) is not None):
        flags += " or --numeric"
    return f"{text} To use it, name it with {flags}."


def label_position(table: Table, first: Batch, reading: Reading, names: list[str]) -> int:
    if reading.label is not None:
        return find_column(reading.label, names)
    passed_over = set_aside(table, first) | {*find_columns(reading.ignore, names)}
    passed_over |= {j for j, kind in first.declared.items() if kind == "list"}
    return max(set(range(len(names))) - passed_over, default=len(names) - 1)


def role_position(role: str, given: str, names: list[str], reading: Reading) -> int:
    """Of the column that holds the rows' weights, groups or times."""
    j = find_column(given, names)
    if reading.label is not None and find_column(reading.label, names) == j:
        raise DataError(f"column {quoted(names[j])} cannot be both the label and the {role}")
    return j


def columns_at(
    table: Table,
    first: Batch,
    reading: Reading,
    names: list[str],
    wanted: Sequence[str],
    levels: Sequence[str] = (),
) -> list[Column]:
    """Columns that the caller needs, as numbers or categories. Any words among `levels` will do."""
    stated = _stated_kinds(reading, names)
    columns = []
    for j in map(names.index, wanted):
        kind = stated.get(j) or kind_at(first, j, reading.marks)
        if kind not in ("numeric", "categorical") and names[j] not in levels:
            cause = LEFT_OUT.get(kind, "it is free text")
            raise DataError(
                f"column {quoted(names[j])} cannot be used: {cause}; "
                "name it with --categorical or --numeric, or leave it out"
            )
        own: FeatureKind = "numeric" if kind == "numeric" else "categorical"
        columns.append(column_at(table, first, reading.marks, names[j], j, own))
    return with_decimals(columns, table, first, reading)


def _stated_kinds(reading: Reading, names: list[str]) -> dict[int, str]:
    return {j: kind for kind in FEATURES for j in find_columns(getattr(reading, kind), names)}


def kind_at(rows: Batch, j: int, marks: MissingMarks) -> str:
    """Of a column that was asked for, by these rows."""
    return kind_of("", Tally(rows.columns[j]), rows.declared.get(j), marks)


def column_names(table: Table, first: Batch) -> list[str]:
    names, seen = dict[str, None](), Counter[str]()
    unnamed = [""] * (len(first.columns) - 1) + ["y" if table.label_last else ""]
    for j, cell in enumerate(table.header or unnamed[: len(first.columns)]):
        name = tidy(cell) or f"column {j + 1}"
        seen[name] += 1
        distinct = name if seen[name] == 1 else f"{name} ({seen[name]})"
        while distinct in names:  # The header has an "x (2)" of its own.
            distinct += " (2)"
        names[distinct] = None
    if repeated := [quoted(name) for name, count in seen.items() if count > 1]:
        warn(
            f"The header repeats {listed(repeated)}; the later columns are numbered, as in 'x (2)'."
        )
    return list(names)


def unused_columns(table: Table, first: Batch, schema: Schema) -> list[str]:
    """Those that are neither features, the label, an index nor the weights."""
    used = {column.position for column in [*schema.features, schema.label] if column}
    used |= set_aside(table, first)
    names = table.header or [f"column {j + 1}" for j in range(schema.width)]
    return [tidy(name) for j, name in enumerate(names) if j not in used and name]


def set_aside(table: Table, first: Batch) -> set[int]:
    """The columns to which the source gives another part than that of a feature or the label."""
    return index_positions(table, first) | (set() if table.weights is None else {table.weights})


def index_positions(table: Table, first: Batch) -> set[int]:
    names = enumerate(table.header or ())
    found = {j for j, name in names if name in table.index or _is_index(name, j, first)}
    return found | {0} if table.row_names else found


def _is_index(name: str, j: int, first: Batch) -> bool:
    if not _INDEX_NAME.fullmatch(name):
        return False
    if name.startswith("__"):
        return True
    values = plain_floats(first.columns[j])
    distinct = len(first.columns[j].unique()) > 0.9 * len(first)
    return j == 0 and distinct and (values is None or not (values % 1).any())


def with_decimals(
    columns: list[Column], table: Table, first: Batch, reading: Reading, alike: bool = False
) -> list[Column]:
    """A column's own cells settle its decimal mark, and failing that the other columns do.

    The marks from training come last, if the file is `alike` in its delimiter.
    """
    if reading.decimal:
        return [replace(column, decimal=reading.decimal) for column in columns]
    numeric = (c.position for c in columns if c.kind == "numeric" and not c.element)
    cells = {j: first.columns[j] for j in numeric}
    likely = table.delimiter == ";" or any(column.decimal == "," for column in columns)
    texts = (typed for _, typed in stacks([*cells.values()]) if is_text(typed))
    if not likely and all(plain := [plain_with_gaps(typed, reading.marks) for typed in texts]):
        mark = "." if any(found and (found[0] % 1 > 0).any() for found in plain) else None
        return [replace(column, decimal=mark) for column in columns]

    found = dict(zip(cells, DecimalEvidence.of_each([*cells.values()], likely), strict=True))
    marks = {evidence.mark for evidence in found.values()} - {None}
    common = next(iter(marks)) if len(marks) == 1 else None

    def settled(column: Column) -> str | None:
        evidence = found.get(column.position, DecimalEvidence())
        trained = alike and evidence.doubtful is not None and column.decimal in (".", ",")
        otherwise = common or (column.decimal if trained else None)
        mark = evidence.settle(first.columns[column.position], otherwise, column.place(first))
        return mark or (UNSETTLED if likely else None)

    return [replace(column, decimal=settled(column)) for column in columns]
