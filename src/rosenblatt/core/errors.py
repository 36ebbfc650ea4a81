"""What the package raises and warns of, and the checks on a caller's arguments."""

import difflib
import math
from collections.abc import Callable, Iterable, Sequence
from importlib.util import find_spec
from inspect import signature
from numbers import Integral, Real


class DataError(ValueError):
    """The data, or a saved file, cannot be used. The message names the place and the cause."""


class FlagError(DataError):
    """A fault, and then pieces of advice on the reading options for a caller who has them."""

    def __str__(self) -> str:
        return "; ".join(self.args)

    def advising(self, advice: str) -> DataError:
        return DataError(f"{self.args[0]}; {advice}")


class TitleError(FlagError):
    """The first lines of a file are not rows. `skip` would pass over them."""

    skip = 0


class ArgumentError(DataError, TypeError):
    """A call has an unknown keyword, or an object of the wrong type."""


class TooLargeError(DataError):
    """An analysis is past its stated limit."""


class DataWarning(UserWarning):
    """The work went on, but something in the data deserves a look."""


class MissingExtraError(ImportError):
    """An optional dependency is not installed."""


def require_extra(extra: str, module: str, what: str = "this") -> None:
    if find_spec(module) is None:
        raise MissingExtraError(
            f"{what} needs the {extra!r} extra, rosenblatt[{extra}]: "
            f"in a clone of the project, run pip install '.[{extra}]'"
        )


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
