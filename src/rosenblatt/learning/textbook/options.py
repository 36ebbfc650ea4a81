"""The settings of a textbook run, checked, with their numbers as the caller gave them."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.numbers import Number, as_number
from rosenblatt.core.options import require_choice, require_whole
from rosenblatt.learning.settings import FORMS, ORDERS, Form, Order
from rosenblatt.learning.textbook.setup import given_start


@dataclass(frozen=True)
class Options:
    form: Form
    order: str | Array
    """A name, or the rows to visit before sweeping."""
    rate: Number
    start: Sequence[Number]
    """The weights and then the bias."""
    intercept: bool
    seed: int

    @classmethod
    def checked(
        cls,
        form: Form,
        order: Order | Iterable[int],
        rate: Number,
        start: object,
        intercept: bool,
        seed: int,
        shape: tuple[int, int],
    ) -> "Options":
        require_choice("form", form, FORMS)
        require_whole("the seed", seed, 0)
        if (step := as_number(rate, "the rate")) <= 0:
            raise bad_rate(rate)
        first = _start(start, shape[1], intercept, seed)
        if form == "dual" and any(first):
            raise DataError("the dual form starts from α = 0, so it takes no other start")
        return cls(form, _order(order, shape[0]), step, first, bool(intercept), int(seed))


def restarts(order: str | Array) -> bool:
    """Whether it begins again after each update, so that a pass is one update for each row."""
    return isinstance(order, str) and order in ("first", "random")


def bad_rate(rate: Number) -> DataError:
    return DataError(f"the rate must be a finite number above 0, not {rate}")


def _start(start: object, d: int, intercept: bool, seed: int) -> Sequence[Number]:
    if not (isinstance(start, str) and start == "random"):
        return given_start(start, d, intercept)
    draw = random.Random(int(seed)).random  # Python promises this sequence for ever.
    numbers = [Fraction(round(200 * draw()) - 100, 100) for _ in range(d + 1)]
    return [*numbers[:-1], numbers[-1] * bool(intercept)]


def _order(order: Order | Iterable[int], n: int) -> str | Array:
    if isinstance(order, str) or not hasattr(order, "__iter__"):
        require_choice("order, unless it is a list of rows,", order, ORDERS)
        return str(order)
    rows = list(order)
    for row in rows:
        if not isinstance(row, int | np.integer) or not 0 <= row < n:
            raise DataError(f"the order names row {row}, but the rows run from 0 to {n - 1}")
    return np.array(rows, np.uint32)
