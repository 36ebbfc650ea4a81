"""Warnings, which are shown as they arise and are kept with the result that they qualify."""

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import wraps
from inspect import currentframe
from pathlib import Path
from typing import Any, ParamSpec, Self, TypeVar

from rosenblatt.core.errors import DataError, DataWarning
from rosenblatt.core.language import speaking
from rosenblatt.core.messages import plain
from rosenblatt.core.progress import clear_of_progress
from rosenblatt.core.retelling import retold

_PACKAGE = str(Path(__file__).parents[1]) + os.sep


@dataclass(frozen=True, eq=False)
class Warned:
    """The base of what a verb returns."""

    warnings: list[str] = field(default_factory=list, kw_only=True, repr=False, compare=False)
    """The sentences that qualify the result, in English."""

    def with_warnings(self, found: list[str]) -> Self:
        return replace(self, warnings=list(found))


@dataclass
class _Collector:
    found: list[str] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)
    """The name of each source, by its path."""


_collectors: ContextVar[tuple[_Collector, ...]] = ContextVar("collectors", default=())
Arguments = ParamSpec("Arguments")
AnyWarned = TypeVar("AnyWarned", bound=Warned)


def warn(message: str) -> None:
    """While a result is being made, each message is shown once."""
    collectors = _collectors.get()
    is_new = not collectors
    for collector in reversed(collectors):
        for path in sorted(collector.names, key=len, reverse=True):  # One may end another.
            message = message.replace(path, collector.names[path])
        if message not in collector.found:
            collector.found.append(message)
            is_new = True
    if is_new:
        with clear_of_progress():
            warnings.warn(message, DataWarning, stacklevel=_callers_level())


def call_by_name(source: str | os.PathLike[str]) -> None:
    """Warnings go into pages and model files, so they give a source's name without its folders."""
    if (collectors := _collectors.get()) and (name := plain(Path(source).name)):
        for path in Path(source), os.fspath(source).rstrip(os.sep):
            collectors[-1].names[plain(path)] = name


@contextmanager
def collecting() -> Iterator[list[str]]:
    """Gives a list that gains each warning of the block."""
    token = _collectors.set((*_collectors.get(), collector := _Collector()))
    try:
        yield collector.found
    finally:
        _collectors.reset(token)


def keeps_warnings(verb: Callable[Arguments, AnyWarned]) -> Callable[Arguments, AnyWarned]:
    """A decorator. The result gets the warnings that arose as it was made."""

    @wraps(verb)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> AnyWarned:
        with collecting() as found:
            try:
                return verb(*args, **kwargs).with_warnings(found)
            except DataError as error:
                _add_translation(error, kwargs.get("lang"))
                raise

    return call


def _add_translation(error: DataError, lang: Any) -> None:
    """As a note, which a traceback shows below the English."""
    with suppress(DataError), speaking(lang):  # The language itself may be the fault.
        if (text := retold(str(error))) not in [str(error), *getattr(error, "__notes__", ())]:
            error.add_note(text)


def _callers_level() -> int:
    """For `warn`: the line from which the package was called."""
    frame, level, outermost = currentframe(), 0, 0
    while frame:
        if frame.f_code.co_filename.startswith(_PACKAGE):
            outermost = level
        frame, level = frame.f_back, level + 1
    return outermost + 1
