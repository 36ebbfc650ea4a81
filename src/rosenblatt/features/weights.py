"""How much rows and classes count, as the caller or the table says."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from numbers import Integral

import numpy as np

from rosenblatt.core.arrays import Array, first_true
from rosenblatt.core.errors import DataError, require_real
from rosenblatt.core.labels import NO_LABEL, Labels, is_missing, label_array
from rosenblatt.core.messages import counted, listed, quoted
from rosenblatt.core.numbers import as_number, nearest_float, number
from rosenblatt.core.partitions import Parts
from rosenblatt.core.places import Occurrences
from rosenblatt.core.warnings import warn
from rosenblatt.features.classes import Classes
from rosenblatt.features.inference import column_names, columns_at
from rosenblatt.features.parsing import Parsed, parse, table_numbers
from rosenblatt.features.schema import Column, Schema
from rosenblatt.io.batches import Batch, Table
from rosenblatt.io.options import Reading, find_column, flat_names
from rosenblatt.io.spelling import PLAIN, key_of


def as_amounts(given: object, what: str) -> Array:
    """The caller's counts or weights as floats, with NaN for a missing one."""
    try:
        cells = label_array(given)
    except DataError:
        raise DataError(f"there must be one {what} for each row") from None
    if cells.dtype.kind not in "biuf":
        numbers = (
            np.nan if is_missing(x) else nearest_float(as_number(x, f"row {i}: the {what}"))
            for i, x in enumerate(cells.tolist())
        )
        cells = np.fromiter(numbers, np.float64)
    return require_amounts(cells.astype(np.float64), what, lambda row: f"row {row}")


def require_amounts(values: Array, what: str, place: Callable[[int], str]) -> Array:
    if (row := first_true((values < 0) | np.isinf(values))) is not None:
        cause = "negative" if values[row] < 0 else "infinite"
        raise DataError(f"{place(row)}: the {what} is {number(values[row])}, and cannot be {cause}")
    return values


def require_no_gaps(weights: Array, place: Callable[[int], str]) -> None:
    if (row := first_true(np.isnan(weights))) is not None:
        raise DataError(f"{place(row)}: the weight is missing; give 0 to leave the row out")


def require_one_each(weights: Array, n_rows: int) -> None:
    if len(weights) != n_rows:
        found = counted(len(weights), "weight")
        raise DataError(f"the data has {counted(n_rows, 'row')}, but there are {found}")


_PAIR = re.compile(rf"(.+?)\s*[=:]\s*({PLAIN})\s*(?:,|$)", re.DOTALL)


def weights_column(weights: object, table: Table, first: Batch, reading: Reading) -> Column | None:
    if not isinstance(weights, str | Integral):
        return None
    if first.entries is not None:
        raise DataError("a LIBSVM file has no column of weights")
    names = column_names(table, first)
    name = names[find_column(str(weights), names)]
    if reading.label is not None and names[find_column(reading.label, names)] == name:
        raise DataError(f"column {quoted(name)} cannot be both the label and the weights")
    as_number = replace(reading, numeric=name, categorical=(), text=())
    return columns_at(table, first, as_number, names, [name])[0]


def unweighted(table: Table, first: Batch, reading: Reading) -> tuple[Table, Batch, Reading]:
    """Without the weights of the source's own column, which the caller's replace."""
    if table.weights is None:
        return table, first, reading
    name = column_names(table, first)[table.weights]
    batches = (replace(batch, weights=None) for batch in table.batches)
    return (
        replace(table, weights=None, batches=batches),
        replace(first, weights=None),
        replace(reading, ignore=(*flat_names(reading.ignore), name)),
    )


def reporting_weightless(batches: Iterable[Batch]) -> Iterator[Batch]:
    """The same batches. At their end, a warning counts the rows that the source gives no weight."""
    absent = Occurrences()
    for batch in batches:
        if batch.weights is not None:
            absent += Occurrences.of(batch.places[batch.weights == 0])
        yield batch
    if absent.count:
        warn(f"Left out {counted(absent.count, 'row')} of weight 0: {absent}.")


def with_weights(batches: Iterable[Batch], given: object) -> Iterator[Batch]:
    """The batches, each with its part of an array of weights."""
    if isinstance(batches, Parts):
        raise DataError("on Dask the weights must be a column of the table, given by name")
    weights, done = as_amounts(given, "weight"), 0
    for batch in batches:
        own, done = weights[done : done + len(batch)], done + len(batch)
        if len(own) == len(batch):
            yield replace(batch, weights=own * (1 if batch.weights is None else batch.weights))
    require_one_each(weights, done)


def parse_weighted(batch: Batch, schema: Schema, column: Column | None) -> Parsed:
    """A row of weight 0 loses its label, so that it takes part in nothing."""
    part = parse(batch, schema)
    weights, place = part.weights, column.place(batch) if column else batch.places.name
    if column:
        own = table_numbers(batch, [column])[0]
        weights = require_amounts(own, "weight", place) * (1 if weights is None else weights)
    if weights is None or part.labels is None:
        return part
    require_no_gaps(np.where(part.labels.present, weights, 0), place)
    codes = np.where(weights == 0, NO_LABEL, part.labels.codes)
    return replace(part, labels=Labels(part.labels.levels, codes), weights=weights)


def unlabelled(part: Parsed) -> Array:
    """The rows that lack a label, and were not left out on purpose."""
    assert part.labels is not None
    return ~part.labels.present & (True if part.weights is None else part.weights != 0)


def as_class_weight(given: object) -> dict[str, float] | str | None:
    """None, "balanced", or a weight for each of some labels.

    >>> as_class_weight("<=50K=1, >50K=2.5")
    {'<=50K': 1.0, '>50K': 2.5}
    """
    if given is None or (isinstance(given, str) and given == "balanced"):
        return given
    if isinstance(given, str) and not _PAIR.sub("", given).strip():
        given = {label.strip(): float(weight) for label, weight in _PAIR.findall(given)}
    if not isinstance(given, Mapping):
        raise DataError(
            f"class_weight must be 'balanced', or by label such as yes=5,no=1, not {given!r}"
        )
    for label, weight in given.items():
        require_real(f"the class weight of {quoted(label)}", weight, above_zero=True)
    return {str(label): float(weight) for label, weight in given.items()}


def by_class(weights: dict[str, float], classes: Classes) -> dict[object, float]:
    """The same weights by each class's own value, however its label was typed."""
    known = dict(zip(map(key_of, classes.spellings), classes.values, strict=True))
    if strangers := [quoted(label) for label in weights if key_of(label) not in known]:
        raise DataError(
            f"class_weight names {listed(strangers)}, but the classes are "
            f"{listed(list(map(quoted, classes.spellings)))}"
        )
    return {known[key_of(label)]: weight for label, weight in weights.items()}
