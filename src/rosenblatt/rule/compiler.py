"""How the loops are compiled."""

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

import numba
from numba.extending import overload, register_jitable

from rosenblatt.core.messages import log
from rosenblatt.rule.numba_internals import cached, quick_options

F = TypeVar("F", bound=Callable[..., object])

_OPTIONS = {"error_model": "numpy", **quick_options()}
_INLINE = {**_OPTIONS, "forceinline": True}

# Numba's cache watches only the file that defines a loop, not the files that it calls into.
_FILES = sorted(Path(__file__).parent.glob("*.py"))
_SOURCES = zlib.crc32(b"".join(map(Path.read_bytes, _FILES)))


def compiled(function: F) -> F:
    """Compile on first call, and cache on disk where a folder is writable."""
    function.__qualname__ += f"_{_SOURCES:x}"
    options = {**_OPTIONS, "nogil": True}
    try:
        return cast(F, cached(function, options))
    except RuntimeError:
        return cast(F, numba.njit(**options)(function))


def interpreted(function: F) -> F:
    """The same function as plain Python, which can work on fractions."""
    return cast(F, getattr(function, "py_func", function))


def inlined(function: F) -> F:
    """A plain function that compiled loops may call."""
    return cast(F, register_jitable(**_INLINE)(function))


def vectorised(function: F) -> F:
    """Like `inlined`, and its sums may be taken in any order."""
    return cast(F, register_jitable(fastmath={"reassoc"}, **_INLINE)(function))


def compiled_as(plain: F) -> Callable[[F], F]:
    """Give `plain` another body in compiled code, which must compute the same numbers."""

    def register(body: F) -> F:
        overload(plain, jit_options=_INLINE, strict=False)(lambda *_: body)
        return body

    return register


def by_kind(function: F, inline: str = "never") -> F:
    """In compiled code, call the method of this name on the first argument, if it has one."""

    def choose(rows: "numba.types.BaseNamedTuple", *_: object) -> object:
        _say_why_it_is_slow()  # Only the compiler comes here, and loading from the cache does not.
        return getattr(rows.instance_class, function.__name__, function)

    overload(function, jit_options=_INLINE, strict=False, inline=inline)(choose)
    return function


def hook(function: F) -> F:
    """Like `by_kind`, for a function that most kinds leave idle. It costs no time to compile."""
    return by_kind(function, inline="always")


@cache
def _say_why_it_is_slow() -> None:
    log.info("Compiling the learning loop for this machine. Later runs reuse it.")
