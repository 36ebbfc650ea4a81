"""Which column of a table is the label, which are features, and of what kind."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, cast

import pyarrow as pa

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import Labels
from rosenblatt.core.messages import counted, listed, log, quoted, warn
from rosenblatt.features.columns.classes import read_labels, require_few
from rosenblatt.features.columns.decimals import UNSETTLED, Evidence
from rosenblatt.features.columns.kinds import (
    FEATURES,
    LEFT_OUT,
    doubt,
    guess_kind,
    guess_kind_of_words,
    short_columns_of_numbers,
)
from rosenblatt.features.columns.lists import common_length, element
from rosenblatt.io.batches import Batch, Expected, Table, require_few_columns
from rosenblatt.io.cells import (
    Cells,
    as_text,
    is_list,
    is_text,
    levels_of,
    plain_floats,
    plain_with_gaps,
    tidy,
)
from rosenblatt.io.marks import RELEASE_1, USUAL, Marks
from rosenblatt.io.names import find_column, find_columns
from rosenblatt.io.reading import Reading
from rosenblatt.io.stacks import stacks

FeatureKind = Literal["numeric", "categorical", "text"]

NO_LEVEL = "(missing)"
NEAR_THE_EDGE = 1000
"""In a wider table, only so many columns at each end are examined for ids and the like."""

_INDEX_NAME = re.compile(r"|Unnamed: 0|__index_level_\d+__|__null_dask_index__")


@dataclass(frozen=True)
class Column:
    name: str
    position: int
    kind: FeatureKind | Literal["label"] = "label"
    decimal: str | None = None
    marks: Marks = USUAL
    """Those of the table that it is in. They are not saved."""
    element: tuple[int, int] | None = None
    """In a column of lists, its index and their length."""

    @property
    def source(self) -> str:
        """The name of the table's column."""
        return self.name.rpartition("[")[0] if self.element else self.name

    def cells(self, batch: Batch) -> Cells:
        cells = batch.columns[self.position]
        if self.element:
            return element(cells, *self.element, replace(self, name=self.source).place(batch))
        return as_text(cells) if is_list(cells) else cells

    def levels(self, batch: Batch) -> tuple[list[str], Array]:
        return levels_of(self.cells(batch), self.marks)

    def labels(self, batch: Batch) -> Labels:
        return read_labels(self.cells(batch), self.marks)

    def place(self, batch: Batch) -> Callable[[int], str]:
        return lambda row: f"{batch.places.name(row)}, column {quoted(self.name)}"


@dataclass(frozen=True)
class Schema:
    features: tuple[Column, ...]
    """Empty for LIBSVM, whose features are its indices."""
    label: Column | None
    width: int
    headed: bool
    delimiter: str | None
    marks: Marks = RELEASE_1
    """Release 1 saved none."""

    def of_kind(self, kind: str) -> list[Column]:
        return [column for column in self.features if column.kind == kind]

    @property
    def is_prose(self) -> bool:
        return [column.kind for column in self.features] == ["text"]

    def knowing(self, is_level: Callable[[Column, str], bool]) -> "Schema":
        """The same, where no mark is missing that a model has as a level or a class."""

        def known(column: Column) -> Column:
            if column.kind in ("numeric", "text"):
                return column
            return replace(column, marks=column.marks.without(partial(is_level, column)))

        label = self.label and known(self.label)
        return replace(self, features=tuple(map(known, self.features)), label=label)

    def expected(self, labels: Iterable[str], labelled: bool) -> Expected:
        names = tuple(dict.fromkeys(c.source for c in self.features)) if self.headed else None
        alone = len(self.features) == 1 and not labelled
        numeric = frozenset(column.source for column in self.of_kind("numeric"))
        return Expected(names, alone, self.is_prose, self.delimiter, frozenset(labels), numeric)


def level_name(column: str, level: str) -> str:
    return f"{column}={level or NO_LEVEL}"


def plain_schema(table: Table, first: Batch, marks: Marks = USUAL) -> Schema:
    """Every column as a number, under the name that it has."""
    names = table.header or list(map(str, range(len(first.columns))))
    columns = tuple(Column(name, j, "numeric", marks=marks) for j, name in enumerate(names))
    headed = bool(table.header) and not table.numbered
    return Schema(columns, None, len(columns), headed, None, marks)


def is_category(batch: Batch, j: int) -> bool:
    """Whether the source declares it one. Booleans serve as well for numbers."""
    return batch.declared.get(j) == "categorical" and batch.columns[j].type != pa.bool_()


def infer(table: Table, first: Batch, reading: Reading, labelled: bool = True) -> Schema:
    """Guess from the first batch what the user has not said, and report it."""
    names, marks = column_names(table, first), reading.marks
    if first.entries is not None:
        if reading.label not in (None, 1, "1", "label") or any(
            (reading.columns, reading.ignore, reading.categorical, reading.text)
        ):
            raise DataError("a LIBSVM file has its label first, and its columns cannot be chosen")
        log.info("Reading %s: %s.", table.name, ", ".join(table.notes))
        return Schema((), Column("label", 0, marks=marks), 1, True, None, marks)

    stated = {j: kind for kind in FEATURES for j in find_columns(getattr(reading, kind), names)}
    ignored, wanted = {*find_columns(reading.ignore, names)}, find_columns(reading.columns, names)
    index = index_positions(table, first)
    label = None
    if reading.label is not None:
        label = find_column(reading.label, names)
    elif labelled:
        passed_over = index | ignored | {j for j, x in first.declared.items() if x == "list"}
        usable = [j for j in range(len(names)) if j not in passed_over]
        label = usable[-1] if usable else len(names) - 1

    features: list[Column] = []
    notes, numbers = list(table.notes), short_columns_of_numbers(first.columns, marks)
    notes += ["row weights, which only train uses"] * (first.weights is not None)
    for j in dict.fromkeys(wanted or range(len(names))):
        if j == label or j in ignored:
            continue
        if j in index and j not in wanted and j not in stated:
            notes.append("index column left out")
            continue
        if not marks.release_1 and (length := common_length(first.columns[j])):
            require_few_columns(len(features) + length, table.name)
            features += [
                Column(f"{names[j]}[{i}]", j, "numeric", None, marks, (i, length))
                for i in range(length)
            ]
            continue
        kind = stated.get(j) or _kind(first, j, marks, j in numbers)
        if kind in LEFT_OUT:
            flags = "--categorical" + " or --numeric" * (kind == "empty")
            undo = f" To use it, name it with {flags}." * (kind not in ("list", "nested"))
            if kind != "empty" or not table.header or table.header[j]:
                warn(f"Left out column {quoted(names[j])}: {LEFT_OUT[kind]}.{undo}")
            continue
        own = marks.in_column(first.declared.get(j))
        features.append(Column(names[j], j, cast(FeatureKind, kind), marks=own))
        leading = j == 0 and not table.header
        guessed = j not in stated and first.declared.get(j) not in ("categorical", "words")
        guessed = guessed and min(j, len(names) - j) < NEAR_THE_EDGE
        if guessed and (cause := doubt(names[j], kind, first.columns[j], marks, leading)):
            warn(f"Column {quoted(names[j])} {cause}.")
    if not features:
        hint = "; if that is wrong, give --delimiter" * (len(names) == 1 and bool(table.delimiter))
        raise DataError(f"{table.name} has no column of features beside its label{hint}")

    features = with_decimals(features, table, first, reading)
    notes += ["decimal commas"] * any(column.decimal == "," for column in features)
    notes += [] if label is None else [f"label {quoted(names[label])}"]
    for kind, count in Counter(column.kind for column in features).items():
        shown = [column.name for column in features if column.kind == kind]
        notes.append(
            counted(count, f"{kind} column") + f" ({listed(shown, 4)})" * (kind != "numeric")
        )
    log.info("Reading %s: %s.", table.name, "; ".join(notes))
    target = None
    if label is not None:  # A continuous label need not wait for the whole file.
        target = Column(names[label], label, marks=marks.in_column(first.declared.get(label)))
        require_few(target.labels(first).tally(), target.name)
    headed = table.header is not None
    return Schema(tuple(features), target, len(names), headed, table.delimiter, marks)


def _kind(first: Batch, j: int, marks: Marks, all_numbers: bool) -> str:
    declared = first.declared.get(j)
    if declared == "words":
        return (guess_kind if marks.release_1 else guess_kind_of_words)(first.columns[j], marks)
    return declared or ("numeric" if all_numbers else guess_kind(first.columns[j], marks))


def column_names(table: Table, first: Batch) -> list[str]:
    names, seen = [], Counter[str]()
    unnamed = [""] * (len(first.columns) - 1) + ["y" * table.label_last]
    for j, cell in enumerate(table.header or unnamed[: len(first.columns)]):
        name = tidy(cell) or f"column {j + 1}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    if repeated := [quoted(name) for name, count in seen.items() if count > 1]:
        warn(
            f"The header repeats {listed(repeated)}; the later columns are numbered, as in 'x (2)'."
        )
    return names


def unused_columns(table: Table, first: Batch, schema: Schema) -> list[str]:
    """Those that are neither features, the label nor an index."""
    used = {column.position for column in [*schema.features, schema.label] if column}
    used |= index_positions(table, first)
    names = table.header or [f"column {j + 1}" for j in range(schema.width)]
    return [tidy(name) for j, name in enumerate(names) if j not in used and name]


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

    found = dict(zip(cells, Evidence.of_each([*cells.values()], likely), strict=True))
    marks = {evidence.mark for evidence in found.values()} - {None}
    common = next(iter(marks)) if len(marks) == 1 else None

    def settled(column: Column) -> str | None:
        evidence = found.get(column.position, Evidence())
        trained = alike and evidence.doubtful is not None and column.decimal in (".", ",")
        otherwise = common or (column.decimal if trained else None)
        mark = evidence.settle(first.columns[column.position], otherwise, column.place(first))
        return mark or (UNSETTLED if likely else None)

    return [replace(column, decimal=settled(column)) for column in columns]
