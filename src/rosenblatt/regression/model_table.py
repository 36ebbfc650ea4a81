"""A table whose columns have parts to play: the response, the weights and those of a formula."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np

from rosenblatt.core.arrays import Array, first_true
from rosenblatt.core.errors import DataError, FlagError, require_choice, require_extra
from rosenblatt.core.labels import Label
from rosenblatt.core.messages import listed, quoted
from rosenblatt.core.sample import Sample
from rosenblatt.core.warnings import warn
from rosenblatt.features.ids import may_be_id
from rosenblatt.features.inference import (
    column_names,
    columns_at,
    kind_at,
    label_position,
    left_out,
    set_aside,
)
from rosenblatt.features.kinds import Tally, kind_of
from rosenblatt.features.parsing import exact_columns
from rosenblatt.features.schema import NO_LEVEL
from rosenblatt.features.tables import DROP_FLAG, table_sample
from rosenblatt.features.weights import require_amounts, unweighted
from rosenblatt.io.batches import Batch, Table
from rosenblatt.io.options import Names, Reading, find_column, find_columns, flat_names
from rosenblatt.regression import outcomes
from rosenblatt.regression.design import FAMILIES, Family

if TYPE_CHECKING:
    from rosenblatt.regression.formula_terms import Variables
    from rosenblatt.regression.formulas import Formula


@dataclass(frozen=True)
class ModelOptions:
    intercept: bool = True
    positive: Label = None
    formula: str | None = None
    family: Family | None = None
    weights: object = None
    order: Names | None = None

    def __post_init__(self) -> None:
        if self.family is not None:
            require_choice("family", self.family, FAMILIES)
        if self.positive is not None and self.family not in (None, "binomial"):
            raise DataError(f"positive= (--positive) makes a binomial model, not {self.family}")
        if self.order is not None and self.positive is not None:
            raise DataError("give order= (--order) or positive= (--positive), not both")

    @property
    def weights_column(self) -> str | None:
        return str(self.weights) if isinstance(self.weights, str | Integral) else None


@dataclass(frozen=True)
class Observations:
    """The sample, and what was read beside it for each row of the source."""

    sample: Sample
    counts: Array | None = None
    """In place of classes: a column of counts, or the successes and failures."""
    present: Array | None = None
    formula: "tuple[Formula, Variables] | None" = None
    response: str | None = None
    computed: bool = False
    """Whether the labels are the formula's work."""

    @property
    def has_label(self) -> bool:
        """Whether the sample's classes are the source's own, so that a verdict can be verified."""
        return self.counts is None and not self.computed


def presence(counts: Array) -> Array:
    """Labels that say only whether the response is missing."""
    return np.asarray(0 * counts.sum(axis=1))


@dataclass
class RegressionTable:
    """A table in memory, from which the columns with a part to play are set aside."""

    given: object
    table: Table
    first: Batch
    batch: Batch
    reading: Reading
    drop_incomplete: bool

    def __post_init__(self) -> None:
        self.names = column_names(self.table, self.first)

    def observations(self, options: ModelOptions) -> Observations:
        present, formula, poisson = None, None, options.family == "poisson"
        if options.weights is not None:
            self._drop_own_weights()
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

    def _drop_own_weights(self) -> None:
        self.table, self.batch, self.reading = unweighted(self.table, self.batch, self.reading)
        self.first = replace(self.first, weights=self.batch.weights)

    def _set_aside(self, column: str) -> str:
        name = self.names[j := find_column(column, self.names)]
        if j == self.table.weights:
            self._drop_own_weights()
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

        columns = columns_at(self.table, self.batch, self.reading, self.names, names, levels)
        return Variables.read(self.batch, columns, levels)

    def _formula(self, text: str) -> "tuple[Formula, Variables]":
        require_extra("stats", "formulaic", "a formula")
        from rosenblatt.regression.formulas import Formula

        reading, names = self.reading, self.names
        unwanted = set_aside(self.table, self.first) | {*find_columns(reading.ignore, names)}
        if self.batch.labels is None and not str(text).rpartition("~")[0].strip():
            unwanted.add(label_position(self.table, self.first, reading, names))
        wanted = find_columns(reading.columns, names) or range(len(names))
        spare = [j for j in wanted if j not in unwanted]
        if not reading.columns and re.search(r"(?<![\w`)])\.(?!\w)", str(text)):
            spare = [j for j in spare if not self._is_row_id(j)]
        formula = Formula.parse(text, names, [names[j] for j in spare])
        used = formula.variables(formula.right)
        if both := [quoted(name) for name in used if name in formula.responses]:
            raise DataError(f"the formula has {listed(both)} on both sides")
        data = self._variables(used, formula.categories)
        gaps = data.frame[formula.categories].isna().to_numpy(bool)
        if gaps.any() and not self.drop_incomplete:
            row, j = np.argwhere(gaps)[0].tolist()
            raise DataError(
                f"{self._place(formula.categories[j], row)}: the number is missing; see "
                f"{DROP_FLAG}, or name the column with --categorical to make that a level"
            )
        # To state what would be guessed anyway would silence the warnings about misspelt levels.
        kinds = {x: kind_at(self.batch, names.index(x), reading.marks) for x in formula.categories}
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

    def _is_row_id(self, j: int) -> bool:
        name, cells, marks = self.names[j], self.batch.columns[j], self.reading.marks
        if not may_be_id(name) or j in find_columns(self.reading.numeric, self.names):
            return False
        if found := kind_of(name, Tally(cells), self.batch.declared.get(j), marks) == "row id":
            warn(left_out(name, "row id"))
        return found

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
            if not self.drop_incomplete and (row := first_true(np.isnan(values))) is not None:
                raise DataError(f"{place(row)}: the response is missing; see {DROP_FLAG}")
            counts = poisson or len(terms) == 2
            columns.append(require_amounts(values, "count", place) if counts else values)
            titles.append(name)
        return np.column_stack(columns), " + ".join(titles)
