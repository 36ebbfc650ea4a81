"""The columns that are read from a table: its label, its features, and their kinds."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal

import pyarrow as pa

from rosenblatt.core.arrays import Array
from rosenblatt.core.labels import Labels
from rosenblatt.core.messages import quoted
from rosenblatt.features.classes import read_labels
from rosenblatt.features.dates import PARTS, column_and_part, part_name
from rosenblatt.features.words import Splitting
from rosenblatt.io.batches import Batch, Expected, Table
from rosenblatt.io.cells import Category, Cells, as_text, element, is_list, levels_of
from rosenblatt.io.options import loose_name
from rosenblatt.io.spelling import PLAIN, USUAL, MissingMarks

FeatureKind = Literal["numeric", "categorical", "text", "date", "name"]
"""A name is a short string that is new in nearly every row."""
EXPANDED_ONLY = ("date", "name")
"""The kinds that have no plain feature."""

NO_LEVEL = "(missing)"


@dataclass(frozen=True)
class Column:
    name: str
    position: int
    kind: FeatureKind | Literal["label"] = "label"
    decimal: str | None = None
    marks: MissingMarks = USUAL
    """Those of the table that it is in. They are not saved."""
    element: tuple[int, int] | None = None
    """In a column of lists, its index and their length."""
    category: Category | None = None
    """The order and the codes that its table declares. They are not saved."""
    typed: bool = False
    """Whether its text is meant as text, so that a label "1" is no number. It is not saved."""
    day_first: bool | None = None
    """Of dates such as 03/04/2024, whether the day comes before the month."""

    @property
    def order(self) -> list[str] | None:
        return self.category.order if self.category else None

    def in_order(self, levels: Sequence[str]) -> list[str]:
        """As the source declares them, or else sorted, as numbers if they are. Missing is last."""
        places = {level: k for k, level in enumerate(self.order or ())}
        numeric = all(re.fullmatch(PLAIN, level) for level in levels if level)
        return sorted(
            levels,
            key=lambda x: (not x, places.get(x, len(places)), float(x or 0) if numeric else 0, x),
        )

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
        return read_labels(self.cells(batch), self.marks, self.typed)

    def place(self, batch: Batch) -> Callable[[int], str]:
        return lambda row: f"{batch.places.name(row)}, column {quoted(self.name)}"


IsLevel = Callable[[Column, str], bool]
"""Whether a model has a cell as a level of that column, or else as a class."""


@dataclass(frozen=True)
class Schema:
    features: tuple[Column, ...]
    """Empty for LIBSVM, whose features are its indices."""
    label: Column | None
    width: int
    headed: bool
    delimiter: str | None
    marks: MissingMarks
    weights: int | None = None
    """The position of the column of row weights, which new rows need not have."""
    splitting: Splitting = "unicode"
    spare: tuple[int, ...] = ()
    """The positions of a group and a time that are no features. New rows need not have them."""

    def of_kind(self, kind: str) -> list[Column]:
        return [column for column in self.features if column.kind == kind]

    def names_of(self, kind: str) -> tuple[str, ...]:
        return tuple(column.name for column in self.features if column.kind == kind)

    @property
    def plain_numbers(self) -> set[int]:
        """The positions of the numeric columns in which 1.5 can only be one and a half."""
        return {x.position for x in self.of_kind("numeric") if x.decimal in (None, ".")}

    def named(self, names: Sequence[str]) -> Sequence[Column]:
        if tuple(names) == self._names:  # Only here, in a frame of numbers, can a name come twice.
            return self.features
        return [self._by_name[name] for name in names]

    @cached_property
    def _names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.features)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.features}

    @cached_property
    def date_parts(self) -> dict[str, Column]:
        """Terms read them as if they were columns. Each name leads to its column of dates."""
        return {part_name(x.name, part): x for x in self.of_kind("date") for part in PARTS}

    @property
    def kinds(self) -> dict[str, str]:
        """Of all that a term can read, by name."""
        kinds: dict[str, str] = {column.name: column.kind for column in self.features}
        return kinds | {name: PARTS[column_and_part(name)[1]] for name in self.date_parts}

    def source_of(self, name: str) -> str:
        """The column of a part of a date. Any other name is its own."""
        return self.date_parts[name].name if name in self.date_parts else name

    def read_by(self, names: Iterable[str]) -> "Schema":
        """Without the dates and the names that are not among these, whole or by a part."""
        read = set(map(self.source_of, names))
        kept = (x for x in self.features if x.kind not in EXPANDED_ONLY or x.name in read)
        return replace(self, features=tuple(kept))

    @property
    def is_prose(self) -> bool:
        return [column.kind for column in self.features] in (["text"], ["name"])

    def knowing(self, is_level: IsLevel) -> "Schema":
        """The same, where no mark is missing that a model has as a level or a class."""

        def known(column: Column) -> Column:
            if column.kind not in ("categorical", "label"):
                return column
            return replace(column, marks=column.marks.without(partial(is_level, column)))

        label = self.label and known(self.label)
        return replace(self, features=tuple(map(known, self.features)), label=label)

    def expected(self, labels: Iterable[str], labelled: bool, is_level: IsLevel | None) -> Expected:
        columns = {loose_name(x.name): x for x in [*self.of_kind("categorical"), self.label] if x}

        def knows(name: str, cell: str) -> bool:
            column = columns.get(loose_name(name))
            return bool(column and is_level and is_level(column, cell))

        names = tuple(dict.fromkeys(c.source for c in self.features)) if self.headed else None
        alone = len(self.features) == 1 and not labelled
        numeric = frozenset(column.source for column in self.of_kind("numeric"))
        keys = frozenset(labels)
        return Expected(
            names, alone, self.is_prose, self.delimiter, keys, numeric, knows, not labelled
        )


def level_name(column: str, level: str) -> str:
    return f"{column}={level or NO_LEVEL}"


def plain_schema(table: Table, first: Batch, marks: MissingMarks = USUAL) -> Schema:
    """Every column as a number, under the name that it has."""
    names = table.header or list(map(str, range(len(first.columns))))
    columns = tuple(Column(name, j, "numeric", marks=marks) for j, name in enumerate(names))
    headed = bool(table.header) and not table.numbered
    return Schema(columns, None, len(columns), headed, None, marks)


def is_category(batch: Batch, j: int) -> bool:
    """Whether the source declares it one. Booleans serve as well for numbers."""
    return batch.declared.get(j) == "categorical" and batch.columns[j].type != pa.bool_()
