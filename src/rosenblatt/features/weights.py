"""How much rows and classes count, as the caller or the table says."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from numbers import Integral

import numpy as np

from rosenblatt.core.arrays import Array, first_true
from rosenblatt.core.errors import DataError, require_real
from rosenblatt.core.labels import is_missing, label_array
from rosenblatt.core.messages import counted, listed, quoted
from rosenblatt.core.numbers import as_number, nearest_float, number
from rosenblatt.core.partitions import Parts
from rosenblatt.core.places import Occurrences
from rosenblatt.core.warnings import warn
from rosenblatt.features.classes import Classes
from rosenblatt.features.inference import column_names, columns_at, role_position
from rosenblatt.features.parsing import Parsed, table_numbers
from rosenblatt.features.schema import Column
from rosenblatt.io.batches import Batch, Table
from rosenblatt.io.options import Reading, flat_names
from rosenblatt.io.sources import looking_ahead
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


def _weights_column(given: str, table: Table, first: Batch, reading: Reading) -> Column:
    if first.entries is not None:
        raise DataError("a LIBSVM file has no column of weights")
    names = column_names(table, first)
    name = names[role_position("weights", given, names, reading)]
    as_number = replace(reading, numeric=name, categorical=(), text=())
    return columns_at(table, first, as_number, names, [name])[0]


def weights_name(table: Table, first: Batch) -> str | None:
    return None if table.weights is None else column_names(table, first)[table.weights]


def unweighted(table: Table, first: Batch, reading: Reading) -> tuple[Table, Batch, Reading]:
    """Without the weights of the source's own column, which the caller's replace."""
    if (name := weights_name(table, first)) is None:
        return table, first, reading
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


def weighted_table(
    table: Table, first: Batch, reading: Reading, weights: object
) -> tuple[Table, Batch, Reading]:
    """The table with its rows' weights and positions, as if it never had those of weight 0.

    `weights` is a column, an array, or None for the source's own, if it has any.
    """
    column = None
    if weights is not None:
        table, first, reading = unweighted(table, first, reading)
    if isinstance(weights, str | Integral):
        column = _weights_column(str(weights), table, first, reading)
        reading = replace(reading, ignore=(*flat_names(reading.ignore), column.name))
        table = replace(table, weights=column.position)
    given = None if weights is None or column else as_amounts(weights, "weight")
    if not isinstance(table.batches, Parts):
        batches = _in_turn(reporting_weightless(table.batches), column, given)
        if weights is None and first.weights is None:
            return replace(table, batches=batches), first, reading
    elif given is not None:
        raise DataError("on Dask the weights must be a column of the table, given by name")
    elif column:
        starts = np.cumsum([0, *table.batches.gather(len)])[:-1]
        batches = table.batches.map_with(starts, _present, column)
    else:
        return table, first, reading
    table, ahead = looking_ahead(table, batches)
    if ahead is None:
        raise DataError(f"every weight is 0 in {table.name}, so there are no rows")
    return table, ahead, reading


def _in_turn(
    batches: Iterable[Batch], column: Column | None, given: Array | None
) -> Iterable[Batch]:
    start, weighted = 0, column is not None or given is not None
    for batch in batches:
        stop, weighted = start + len(batch), weighted or batch.weights is not None
        if given is None:
            yield _present(batch, start, column) if weighted else batch
        elif stop <= len(given):
            yield _present(_times(batch, given[start:stop]), start, None)
        start = stop
    if given is not None:
        require_one_each(given, start)


def _present(batch: Batch, start: int, column: Column | None) -> Batch:
    batch = replace(batch, places=replace(batch.places, positions=start + np.arange(len(batch))))
    if column:
        own = table_numbers(batch, [column])[0]
        batch = _times(batch, require_amounts(own, "weight", column.place(batch)))
    if batch.weights is None or batch.weights.all():
        return batch
    return batch.take(np.flatnonzero(batch.weights))


def _times(batch: Batch, weights: Array) -> Batch:
    return replace(batch, weights=weights if batch.weights is None else weights * batch.weights)


def require_weights(part: Parsed, column: str | None) -> None:
    """Only a row that has no label may lack its weight."""
    if part.weights is not None and part.labels is not None:
        where = "" if column is None else f", column {quoted(column)}"
        weights = np.where(part.labels.present, part.weights, 0)
        require_no_gaps(weights, lambda row: part.places.name(row) + where)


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
