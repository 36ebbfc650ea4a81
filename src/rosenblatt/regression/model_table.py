"""A table whose columns have parts to play: the response, the weights and those of a formula."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from numbers import Integral
from typing import TYPE_CHECKING, Literal

import numpy as np
import pyarrow.compute as pc

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError, FlagError, require_choice, require_extra
from rosenblatt.core.files import is_path
from rosenblatt.core.labels import Label, Labels
from rosenblatt.core.matrix import Matrix
from rosenblatt.core.messages import listed, log, quoted
from rosenblatt.core.partitions import Memory
from rosenblatt.core.places import Occurrences
from rosenblatt.core.sample import Labelled, Origin, Sample
from rosenblatt.core.warnings import warn
from rosenblatt.features.ids import may_be_id
from rosenblatt.features.inference import (
    column_at,
    column_names,
    columns_at,
    kind_at,
    label_position,
    left_out,
    set_aside,
)
from rosenblatt.features.kinds import Tally, doubt, kind_of
from rosenblatt.features.parsing import exact_columns
from rosenblatt.features.schema import Column
from rosenblatt.features.tables import labelled_sample, table_sample, warn_of_incomplete
from rosenblatt.features.weights import reporting_weightless, require_amounts, unweighted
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
    def may_be_proportions(self) -> bool:
        return outcomes.may_be_proportions(self.family, self.positive, self.order)

    @property
    def weights_column(self) -> str | None:
        return str(self.weights) if isinstance(self.weights, str | Integral) else None


@dataclass(frozen=True)
class Observations:
    """The sample, and what was read beside it for each row of the source."""

    sample: Sample
    """The complete rows. With a formula it has no columns."""
    counts: Array | None = None
    """In place of classes: a column of counts, or the successes and failures."""
    weights: Array | None = None
    formula: "tuple[Formula, Variables] | None" = None
    response: str | None = None
    groups: Mapping[str, Array] = field(default_factory=dict)
    survival: Array | None = None
    """In place of classes or counts: the start, the end and the event."""


def presence(counts: Array) -> Array:
    """Labels that say only whether the response is missing."""
    return np.where(np.isnan(counts).any(axis=1), np.nan, 0)


@dataclass
class RegressionTable:
    """A table in memory, from which the columns with a part to play are set aside."""

    given: object
    table: Table
    first: Batch
    batch: Batch
    reading: Reading
    options: ModelOptions

    def __post_init__(self) -> None:
        self.names = column_names(self.table, self.first)

    def observations(self) -> Observations:
        if self.batch.entries and (self.options.formula or self.options.family == "poisson"):
            raise DataError("a LIBSVM file takes no formula and no Poisson family")
        weights = self._weights()
        formula = None if self.options.formula is None else self._formula(self.options.formula)
        survival = self._survival(formula)
        if formula is None or survival is None:
            counts, response = self._response(formula)
        else:
            counts, response = None, str(formula.left[0])
        gaps = np.zeros(len(self.batch), bool) if weights is None else np.isnan(weights)
        lone = counts is not None or self.options.family == "poisson" or survival is not None
        if formula is None:
            return Observations(self._sample(gaps, lone), counts, weights, None, response)
        data = self._variables(formula.variables([*formula.right, *formula.offsets]), formula)
        groups = self._groups(formula)
        sample = self._labels_alone(
            np.any([gaps, data.gaps, *(x < 0 for x in groups.values())], 0), lone
        )
        return Observations(sample, counts, weights, (formula, data), response, groups, survival)

    def _weights(self) -> Array | None:
        """Those of a column. Any that the caller gives replace the source's own."""
        if self.options.weights is not None:
            self._drop_own_weights()
        if self.options.weights_column is None:
            return None
        name = self._set_aside(self.options.weights_column)
        return require_amounts(self._numbers(name, "weight"), "weight", partial(self._place, name))

    def _response(self, formula: "Formula | None") -> tuple[Array | None, str | None]:
        """Any counts, and a name for a response that is not the label column."""
        terms = formula.responses if formula else []
        if self.batch.labels is not None or self.batch.entries is not None:
            return None, None
        terms = terms or [self.names[self._label_position()]]
        are_counts = self.options.family == "poisson" or len(terms) == 2
        if not are_counts and terms[0] is not None and not self._are_proportions(terms[0]):
            self.reading = replace(self.reading, label=terms[0])
            return None, None

        found = [self._amounts(name, k, formula) for k, name in enumerate(terms)]
        values, counts = np.column_stack([x for _, x in found]), None
        if are_counts:
            for name, column in found:
                require_amounts(column, "count", partial(self._place, name))
            counts = values
        elif self._gives_trials:
            counts = outcomes.split_proportions(values[:, 0])
        labels = values[:, 0] if counts is None else presence(counts)
        self.batch = replace(self.batch, labels=labels)
        self.reading = replace(self.reading, label=None)
        return counts, " + ".join(name for name, _ in found)

    def _survival(self, formula: "Formula | None") -> Array | None:
        stated, is_survival = self.options.family, bool(formula and formula.is_survival)
        if stated == "cox" and not is_survival:
            raise DataError('a Cox model needs a formula such as "Surv(days, died) ~ x"')
        if formula is None or not is_survival:
            return None
        if stated not in (None, "cox"):
            raise DataError(f"Surv() makes a Cox model, not a {stated} one")
        data = self._variables(formula.variables(formula.left))
        columns = np.where(data.gaps[:, None], np.nan, formula.survival(data.frame))
        self.batch = replace(self.batch, labels=presence(columns))
        return outcomes.as_periods(columns, partial(self._place, str(formula.left[0])))

    def _groups(self, formula: "Formula") -> dict[str, Array]:
        """Each row's group in each fixed effect, or -1. A Cox model's strata are all crossed."""
        from rosenblatt.regression.levels import group_codes

        groups = {}
        names = list(dict.fromkeys(chain.from_iterable(formula.groups)))
        codes = {x: group_codes(self._column(x, "categorical"), self.batch) for x in names}
        for first, *others in [names] if formula.is_survival and names else formula.groups:
            crossed = codes[first]
            for other in map(codes.__getitem__, others):
                cells = np.unique(crossed * len(other) + other, return_inverse=True)[1]
                crossed = np.where((crossed < 0) | (other < 0), -1, cells)
            groups[":".join([first, *others])] = crossed
        return groups

    def _amounts(self, name: str | None, k: int, formula: "Formula | None") -> tuple[str, Array]:
        """The response's kth term, with NaN for a gap. It has no `name` if it is computed."""
        if name is not None:
            return name, self._numbers(self._set_aside(name), "count")
        assert formula is not None
        term = formula.left[k]
        data = self._variables(formula.variables([term]))
        return str(term), np.where(data.gaps, np.nan, formula.values(term, data.frame))

    @property
    def _gives_trials(self) -> bool:
        return self.options.may_be_proportions and (
            self.options.weights is not None or self.batch.weights is not None
        )

    def _are_proportions(self, name: str) -> bool:
        if not self._gives_trials:
            return False
        if kind_at(self.batch, self.names.index(name), self.reading.marks) != "numeric":
            return False
        return outcomes.are_proportions(self._numbers(name, "proportion"))

    def _sample(self, gaps: Array, lone: bool) -> Sample:
        """Of all the columns that are left. A row that lacks its weight loses its label."""
        batch = self.batch
        if gaps.any() and batch.labels is not None:
            batch = replace(batch, labels=np.where(gaps, None, batch.labels))  # type: ignore[call-overload]
        elif gaps.any():
            columns, j = list(batch.columns), self._label_position()
            columns[j] = pc.if_else(gaps, None, columns[j])
            batch = replace(batch, columns=columns)
        table, labelled = replace(self.table, batches=[batch]), batch.labels is None
        return table_sample(self.given, table, self.first, self.reading, True, labelled, lone)

    def _labels_alone(self, gaps: Array, lone: bool) -> Sample:
        """The rows that have a label and no gap, without the columns that the formula makes."""
        (batch,), label = reporting_weightless([self.batch]), None
        if batch.labels is None:
            label = self._column(self.names[self._label_position()], "label")
            labels = label.labels(batch)
        else:
            labels = Labels.given(batch.labels, may_lack=True)
        present = np.ones(len(batch), bool) if batch.weights is None else batch.weights > 0
        incomplete = present & (gaps | ~labels.present)
        warn_of_incomplete(Occurrences.of(batch.places[incomplete]))
        if not len(kept := np.flatnonzero(present & ~incomplete)):
            raise DataError(f"{self.table.name} has no row that is complete in the model's columns")
        origin = Origin(
            places=batch.places[kept],
            path=os.fspath(self.given) if is_path(self.given) else None,
            left_out=batch.places[incomplete],
            weightless=None if batch.weights is None else int(np.sum(~present)),
            kept=kept if len(kept) < len(batch) else None,
        )
        rows = Memory([Labelled(Matrix(np.zeros((len(kept), 0))), labels[kept])])
        return labelled_sample(rows, origin, label, self.reading.to_dict(), lone)

    def _column(self, name: str, kind: Literal["label", "categorical"]) -> Column:
        j = self.names.index(name)
        return column_at(self.table, self.batch, self.reading.marks, name, j, kind)

    def _label_position(self) -> int:
        return label_position(self.table, self.first, self.reading, self.names)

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

    def _variables(self, names: Sequence[str], formula: "Formula | None" = None) -> "Variables":
        from rosenblatt.regression.formula_terms import Variables

        levels = formula.categories if formula else []
        columns = columns_at(self.table, self.batch, self.reading, self.names, names, levels)
        stated = {*find_columns(self.reading.categorical, self.names)}
        for x in columns:
            guessed = x.position not in stated and self.batch.declared.get(x.position) != x.kind
            is_doubted = guessed and x.kind == "categorical"
            if is_doubted and (cause := doubt(x.name, x.kind, x.cells(self.batch), x.marks, False)):
                warn(f"Column {quoted(x.name)} {cause}.")
        return Variables.read(self.batch, columns, levels)

    def _formula(self, text: str) -> "Formula":
        require_extra("stats", "formulaic", "a formula")
        from rosenblatt.regression.formulas import Formula

        if self.table.notes:
            log.info("Reading %s: %s.", self.table.name, "; ".join(self.table.notes))
        reading, names = self.reading, self.names
        unwanted = set_aside(self.table, self.first) | {*find_columns(reading.ignore, names)}
        if self.batch.labels is None and not str(text).rpartition("~")[0].strip():
            unwanted.add(self._label_position())
        wanted = find_columns(reading.columns, names) or range(len(names))
        spare = [j for j in wanted if j not in unwanted]
        if not reading.columns and re.search(r"(?<![\w`)])\.(?!\w)", str(text)):
            spare = [j for j in spare if not self._is_row_id(j)]
        formula = Formula.parse(text, names, [names[j] for j in spare])
        terms = formula.responses
        if terms and (self.batch.labels is not None or self._other_label(terms)):
            raise DataError("the formula names the response, so give no other as y or label=")
        used = [*formula.variables(formula.right), *chain.from_iterable(formula.groups)]
        if both := [quoted(name) for name in used if name in terms]:
            raise DataError(f"the formula has {listed(both)} on both sides")
        return formula

    def _is_row_id(self, j: int) -> bool:
        name, cells, marks = self.names[j], self.batch.columns[j], self.reading.marks
        if not may_be_id(name) or j in find_columns(self.reading.numeric, self.names):
            return False
        if found := kind_of(name, Tally(cells), self.batch.declared.get(j), marks) == "row id":
            warn(left_out(name, "row id"))
        return found
