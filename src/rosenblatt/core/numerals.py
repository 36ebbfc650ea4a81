"""Numbers as text, for sentences and tables."""

from collections.abc import Sequence
from decimal import Context
from fractions import Fraction
from typing import Any


def number(x: Any, digits: int = 6) -> str:
    """A number to read. An exact one is shown exactly if that is short, and marked ≈ if not."""
    if not isinstance(x, int | Fraction):
        return f"{x + 0:.{digits}g}"
    if max(abs(x.numerator), x.denominator) < 10**24 and len(text := exactly(x)) <= 24:
        return text
    return f"≈{Context(digits).divide(x.numerator, x.denominator):g}"


def exactly(x: Any) -> str:
    """All of a number: a float so that it reads back, a fraction as a decimal if it is one."""
    if not isinstance(x, int | Fraction):
        return repr(float(x) + 0).removesuffix(".0")
    from flint import fmpz  # Python refuses to write an integer of over 4,300 digits.

    if 10**20 % x.denominator:
        return f"{fmpz(x.numerator)}/{fmpz(x.denominator)}"
    whole, part = divmod(abs(x.numerator) * 10**20 // x.denominator, 10**20)
    return f"{'-' * (x < 0)}{fmpz(whole)}.{part:020}".rstrip("0").rstrip(".")


def shortened(items: Sequence[Any], most: int, show: Any = str) -> str:
    shown = ", ".join(map(show, items[:most]))
    return shown if len(items) <= most else f"{shown}, … ({len(items):,} in all)"
