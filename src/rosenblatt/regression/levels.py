"""A category as a formula sees it: in its own order, and with its own numbers or codes."""

import operator
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partialmethod, reduce
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from rosenblatt.core.arrays import Array, numbered
from rosenblatt.core.messages import quoted
from rosenblatt.core.warnings import warn
from rosenblatt.features.kinds import NEARLY_ALIKE
from rosenblatt.features.schema import Column
from rosenblatt.io.batches import Batch
from rosenblatt.io.cells import is_number
from rosenblatt.io.spelling import PLAIN, loosely

_WHOLE = re.compile(r"(-?[0-9]+)\.0+")


class _Label(str):
    """A value label, which is also equal to its code."""

    code: float

    def __eq__(self, other: object) -> bool:
        return _number_of(self) == other if isinstance(other, Real) else str(self) == other

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


class _Categorical(pd.Categorical):  # type: ignore[misc]
    """Beside a number a level is its number or its code, and beside text it is its name.

    pandas would find `stage == 3` false on every row of a column whose levels are text.
    """

    def _compared(self, other: object, how: Callable[[Any, Any], Any]) -> Any:
        if isinstance(other, Real):
            levels = np.array(list(map(_number_of, self.categories)))
        elif isinstance(other, str) and how in (operator.eq, operator.ne):
            levels = np.array(list(map(str, self.categories)), object)
        else:
            return getattr(super(), f"__{how.__name__}__")(other)
        return np.append(how(levels, other), False)[self.codes]  # A gap has the code -1.

    __eq__ = partialmethod(_compared, how=operator.eq)
    __ne__ = partialmethod(_compared, how=operator.ne)
    __lt__ = partialmethod(_compared, how=operator.lt)
    __le__ = partialmethod(_compared, how=operator.le)
    __gt__ = partialmethod(_compared, how=operator.gt)
    __ge__ = partialmethod(_compared, how=operator.ge)

    def isin(self, values: Iterable[object]) -> Array:
        return reduce(np.logical_or, (self == x for x in values), np.zeros(len(self), bool))


def categorical(column: Column, batch: Batch) -> pd.Categorical:
    found, codes = column.levels(batch)
    order = column.in_order(list(filter(None, found)))
    places = {level: k for k, level in enumerate(order)}
    levels: list[object] = list(order)
    if column.category and column.category.codes:
        levels = [_labelled(level, column.category.codes) for level in order]
    elif is_number(column.cells(batch)) or not column.typed:
        numbers = list(map(_as_written_by_python, order))
        levels = levels if None in numbers else numbers
    codes = np.array([places.get(level, -1) for level in found])[codes]
    return _Categorical.from_codes(codes, pd.Index(levels, object))


def as_numbers(values: Any) -> Array:
    """A category gives its numbers or its codes."""
    if not isinstance(getattr(values, "dtype", None), pd.CategoricalDtype):
        return np.asarray(values, np.float64)
    levels = pd.Categorical(values)
    try:
        return np.take([*map(_number_of, levels.categories), np.nan], np.asarray(levels.codes))
    except ValueError:
        name, last = getattr(values, "name", "status"), str(levels.categories[-1])
        raise ValueError(
            f"{name} holds words; if one of them is the event, say so, as in {name} == {last!r}"
        ) from None


def group_codes(column: Column, batch: Batch) -> Array:
    """A number for each row's level, or -1 if it has none. 1.0 is 1, but 1.10 is not 1.1."""
    levels, codes = column.levels(batch)
    distinct, numbers = numbered(
        x[1] if (x := _WHOLE.fullmatch(level)) else level for level in levels
    )
    if len({*map(loosely, distinct)}) < len(distinct):
        warn(f"Column {quoted(column.name)} {NEARLY_ALIKE}.")
    return np.asarray(np.where(list(map(bool, levels)), numbers, -1)[codes], np.int64)


def _labelled(level: str, codes: Mapping[str, Any]) -> str:
    if level not in codes or isinstance(codes[level], str):
        return level
    label = _Label(level)
    label.code = codes[level]
    return label


def _as_written_by_python(level: str) -> object:
    """The number, unless a coefficient would then lose its name, as 007 or 1.50 would."""
    if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", level):
        return int(level)
    if re.fullmatch(r"-?[0-9]+\.[0-9]*[1-9]", level) and str(float(level)) == level:
        return float(level)
    return None


def _number_of(level: object) -> float:
    if isinstance(level, _Label):
        return level.code
    if isinstance(level, int | float):
        return level
    if not re.fullmatch(PLAIN, str(level)):
        raise ValueError(
            f"the level {quoted(level)} is no number, so it cannot be compared with one"
        )
    return float(str(level))
