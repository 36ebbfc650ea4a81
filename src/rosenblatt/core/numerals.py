"""Numbers as text, for sentences, tables and JSON."""

import math
from collections.abc import Callable, Iterable, Sequence
from decimal import Context
from fractions import Fraction
from typing import TypeVar

from rosenblatt.core.language import say
from rosenblatt.core.numbers import Number

Item = TypeVar("Item")


def number(x: Number, digits: int = 6) -> str:
    """A number to read. An exact one is shown exactly if that is short, and marked ≈ if not."""
    if not isinstance(x, int | Fraction):
        return f"{x + 0:.{digits}g}"
    if max(abs(x.numerator), x.denominator) < 10**24 and len(text := exactly(x)) <= 24:
        return text
    return f"≈{Context(digits).divide(x.numerator, x.denominator):g}"


def exactly(x: Number) -> str:
    """All of a number: a float so that it reads back, a fraction as a decimal if it is one."""
    if not isinstance(x, int | Fraction):
        return repr(float(x) + 0).removesuffix(".0")
    from flint import fmpz  # Python refuses to write an integer of over 4,300 digits.

    if 10**20 % x.denominator:
        return f"{fmpz(x.numerator)}/{fmpz(x.denominator)}"
    whole, part = divmod(abs(x.numerator) * 10**20 // x.denominator, 10**20)
    return f"{'-' * (x < 0)}{fmpz(whole)}.{part:020}".rstrip("0").rstrip(".")


def shortened(items: Sequence[Item], most: int, show: Callable[[Item], str] = str) -> str:
    shown = ", ".join(map(show, items[:most]))
    return (
        shown if len(items) <= most else say("{some}, … ({n:,} in all)", some=shown, n=len(items))
    )


def json_number(x: Number) -> int | float | str:
    """The nearest float, or all the digits as text where there is none."""
    if isinstance(x, Fraction) and x.denominator == 1 and abs(x) < 2**53:
        return int(x)
    return float(x) if -1.7e308 < x < 1.7e308 else exactly(x)


def json_labels(labels: Iterable[object]) -> list[object]:
    return [x if isinstance(x, str | int | float) else str(x) for x in labels]


def update_count(bound: float) -> str:
    return f"{math.floor(bound):,}" if bound < 1e15 else say("about {n:.3g}", n=bound)
