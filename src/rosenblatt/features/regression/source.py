"""A table whose columns have parts to play: the response, the weights and a formula's terms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from rosenblatt.core.amounts import require_amounts
from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError, FlagError, require_extra
from rosenblatt.core.messages import listed, quoted
from rosenblatt.features.inference import (
    column_names,
    columns_at,
    index_positions,
    kind_at,
    label_position,
)
from rosenblatt.features.parsing import exact_columns
from rosenblatt.features.regression.observations import Observations, Options, presence
from rosenblatt.features.schema import NO_LEVEL
from rosenblatt.features.tables import DROP_FLAG, table_sample
from rosenblatt.io.batches import Batch, Table
from rosenblatt.io.names import find_column, find_columns
from rosenblatt.io.options import Reading, flat_names
from rosenblatt.regression import outcomes

if TYPE_CHECKING:
    from rosenblatt.regression.formula_terms import Variables
    from rosenblatt.regression.formulas import Formula


@dataclass
class Source:
    """A table in memory, from which the columns with a part to play are set aside."""

    given: object
    table: Table
    first: Batch
    batch: Batch
    reading: Reading
    drop_incomplete: bool

    def __post_init__(self) -> None:
        self.names = column_names(self.table, self.first)

    def observations(self, options: Options) -> Observations:
        present, formula, poisson = None, None, options.family == "poisson"
        if options.weights_column is not None:
            name = self._set_aside(options.weights_column)
            place = partial(self._place, name)
            weights = require_amounts(self._numbers(name, "weight"), "weight", place)
            present = outcomes.present_rows(weights, len(self.batch), place)
        if options.formula is not None:
            formula = self._formula(options.formula)
        terms = formula[0].responses if formula else []
        if terms and (self.batch.labels is not None or self._other_label(terms)):
            raise DataError("the formula names the response, so give no other as y or label=")
        if not terms and self.batch.labels is None and (poisson or formula):
            terms = [self.names[label_position(self.table, self.first, self.reading, self.names)]]

        counts, response = None, None
        if len(terms) == 1 and terms[0] is not None and not poisson:
            self.reading = replace(self.reading, label=terms[0])
        elif terms:
            values, response = self._response(terms, formula and formula[0], poisson)
            counts = values if poisson or len(terms) == 2 else None
            labels = values[:, 0] if counts is None else presence(counts)
            self.batch = replace(self.batch, labels=labels)
            self.reading = replace(self.reading, label=None)
        table, labelled = replace(self.table, batches=[self.batch]), self.batch.labels is None
        lone = poisson or counts is not None
        sample = table_sample(
            self.given, table, self.first, self.reading, self.drop_incomplete, labelled, lone=lone
        )
        return Observations(sample, counts, present, formula, response, response is not None)

    def _other_label(self, terms: Sequence[str | None]) -> bool:
        label = self.reading.label
        return label is not None and [self.names[find_column(label, self.names)]] != terms

    def _set_aside(self, column: str) -> str:
        name = self.names[find_column(column, self.names)]
        self.reading = replace(self.reading, ignore=(*flat_names(self.reading.ignore), name))
        return name

    def _place(self, name: str, row: int) -> str:
        return f"{self.batch.places.name(row)}, column {quoted(name)}"

    def _numbers(self, name: str, what: str) -> Array:
        reading = replace(self.reading, numeric=(name,), categorical=(), text=())
        columns = columns_at(self.table, self.first, reading, self.names, [name])
        try:
            return next(exact_columns(self.batch, columns))[0]
        except FlagError as error:
            raise DataError(f"{error.args[0]}, as a {what} must be") from None

    def _variables(self, names: Sequence[str], levels: Sequence[str] = ()) -> "Variables":
        from rosenblatt.regression.formula_terms import Variables

        columns = columns_at(self.table, self.first, self.reading, self.names, names, levels)
        return Variables.read(self.table, self.batch, columns, levels)

    def _formula(self, text: str) -> "tuple[Formula, Variables]":
        require_extra("stats", "formulaic", "a formula")
        from rosenblatt.regression.formulas import Formula

        reading, names = self.reading, self.names
        unwanted = index_positions(self.table, self.first) | {*find_columns(reading.ignore, names)}
        if self.batch.labels is None and not str(text).rpartition("~")[0].strip():
            unwanted.add(label_position(self.table, self.first, reading, names))
        wanted = find_columns(reading.columns, names) or range(len(names))
        formula = Formula.parse(text, names, [names[j] for j in wanted if j not in unwanted])
        used = formula.variables(formula.right)
        if both := [quoted(name) for name in used if name in formula.responses]:
            raise DataError(f"the formula has {listed(both)} on both sides")
        data = self._variables(used, formula.categories)
        gaps = data.frame[formula.categories].isna().to_numpy(bool) & (not self.drop_incomplete)
        for row, j in np.argwhere(gaps)[:1].tolist():
            raise DataError(
                f"{self._place(formula.categories[j], row)}: the number is missing; see "
                f"{DROP_FLAG}, or name the column with --categorical to make that a level"
            )
        # To state what would be guessed anyway would silence the warnings about misspelt levels.
        kinds = {x: kind_at(self.first, names.index(x), reading.marks) for x in formula.categories}
        words = [name for name, kind in kinds.items() if kind != "categorical"]
        self.reading = replace(
            reading,
            columns=tuple(used),
            ignore=tuple(
                names[j] for j in find_columns(reading.ignore, names) if names[j] not in used
            ),
            categorical=(*flat_names(reading.categorical), *words),
        )
        return formula, data

    def _response(
        self, terms: Sequence[str | None], formula: "Formula | None", poisson: bool
    ) -> tuple[Array, str]:
        """A column for each term, with NaN where it is missing, and a name for them."""
        columns, titles = [], []
        for k, name in enumerate(terms):
            if name is not None:
                values = self._numbers(self._set_aside(name), "count")
            else:
                assert formula is not None
                name, frame = (
                    str(formula.left[k]),
                    self._variables(formula.variables([formula.left[k]])).frame,
                )
                gaps = (frame.isna() | frame.isin([NO_LEVEL])).any(axis=1).to_numpy()
                values = np.where(gaps, np.nan, formula.response(k, frame))
            place = partial(self._place, name)
            for row in (
                () if self.drop_incomplete else np.flatnonzero(np.isnan(values))[:1].tolist()
            ):
                raise DataError(f"{place(row)}: the response is missing; see {DROP_FLAG}")
            counts = poisson or len(terms) == 2
            columns.append(require_amounts(values, "count", place) if counts else values)
            titles.append(name)
        return np.column_stack(columns), " + ".join(titles)
