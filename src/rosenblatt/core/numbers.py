"""Single numbers, with nothing rounded until it is asked for."""

import math
from decimal import Context, Decimal
from fractions import Fraction
from numbers import Rational

import numpy as np

from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import quoted

Number = int | float | Fraction | Decimal
MAX_DIGITS = 1000
MAX_EXPONENT = 5000


def as_number(value: object, name: str = "") -> Number:
    """`value` as a finite number of the standard library, with nothing rounded."""
    subject = f"{name} " * bool(name)
    if isinstance(value, np.timedelta64):
        raise DataError(f"{subject}{quoted(value)} is not a number")
    if isinstance(value, int | np.integer | np.bool_):
        return int(value)
    if isinstance(value, Rational):
        return Fraction(value)
    if isinstance(value, Decimal) and value.is_finite():
        if len(value.as_tuple().digits) > MAX_DIGITS or abs(value.adjusted()) > MAX_EXPONENT:
            raise DataError(
                f"{subject}{quoted(value)} is past the limit of {MAX_DIGITS:,} digits "
                f"and an exponent of ±{MAX_EXPONENT:,}"
            )
        return value
    if isinstance(value, float | np.floating) and np.isfinite(value):
        return float(value) if float(value) == value else Fraction(*value.as_integer_ratio())
    if isinstance(value, float | np.floating | Decimal):
        raise DataError(f"{subject}{not_finite(value)}")
    raise DataError(f"{subject}{quoted(value)} is not a number")


def nearest_float(x: Number) -> float:
    try:
        return float(x)
    except OverflowError:
        return math.inf if x > 0 else -math.inf


def not_finite(value: object) -> str:
    nan = "nan" in str(value).lower()
    return f"{'NaN, a missing value,' if nan else 'infinity'} is not a finite number"


def square_root(x: Fraction) -> float:
    """√x, also where x itself is outside the range of floats."""
    context = Context(prec=40)
    return float(context.divide(x.numerator, x.denominator).sqrt(context))


def negated(x: Number) -> Number:
    return x.copy_negate() if isinstance(x, Decimal) else -x  # A Decimal's minus would round it.


def as_printed(x: Number) -> Fraction:
    """With a float as the decimal that it prints as, so that 0.1 is a tenth."""
    return Fraction(str(x) if isinstance(x, float) else x)
