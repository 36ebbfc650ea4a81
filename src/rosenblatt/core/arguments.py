"""Checks on the arguments that a caller gives."""

import difflib
import math
from collections.abc import Callable, Iterable, Sequence
from inspect import signature
from numbers import Integral, Real

from rosenblatt.core.errors import ArgumentError, DataError


def require_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise DataError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def require_real(name: str, value: object, above_zero: bool = False) -> None:
    if (
        not isinstance(value, Real)
        or not 0 <= float(value) < math.inf
        or (above_zero and not value)
    ):
        least = "above 0" if above_zero else "of 0 or more"
        raise DataError(f"{name} must be a finite number {least}, not {value!r}")


def require_share(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise DataError(f"{name} must be a number from 0 to 1, not {value!r}")


def require_whole(name: str, value: object, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise DataError(f"{name} must be a whole number of {least} or more, not {value!r}")


_ELSEWHERE = {
    "max_iter": "max_passes",
    "random_state": "seed",
    "eta0": "rate",
    "fit_intercept": "intercept",
    "n_jobs": "workers",
    "tol": "early_stop",
    "sep": "delimiter",
    "skiprows": "skip",
    "usecols": "columns",
    "target": "label",
}
"""What scikit-learn and pandas call some of our options."""


def require_known(verb: Callable[..., object], given: Iterable[str], more: Sequence[str]) -> None:
    """Refuse a keyword that is not among `more`, and name the verb's nearest option."""
    for name in (name for name in given if name not in more):
        own = [p.name for p in signature(verb).parameters.values() if p.default is not p.empty]
        meant, options = _ELSEWHERE.get(name, name), [*own, *more]
        (nearest,) = difflib.get_close_matches(meant if meant in options else name, options, 1, 0)
        raise ArgumentError(f"{verb.__name__} has no option {name!r}; the nearest is {nearest!r}")
