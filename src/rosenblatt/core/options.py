"""Checks on the arguments that a caller gives."""

import math
from numbers import Integral, Real
from typing import Any

from rosenblatt.core.errors import DataError


def require_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise DataError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def require_real(name: str, value: Any, above_zero: bool = False) -> None:
    if (
        not isinstance(value, Real)
        or not 0 <= float(value) < math.inf
        or (above_zero and not value)
    ):
        least = "above 0" if above_zero else "of 0 or more"
        raise DataError(f"{name} must be a finite number {least}, not {value!r}")


def require_whole(name: str, value: Any, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise DataError(f"{name} must be a whole number of {least} or more, not {value!r}")
