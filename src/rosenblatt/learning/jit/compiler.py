"""How the loops are compiled. Only this file and `vectors.py` know of Numba."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.extending import overload, register_jitable

from rosenblatt.core.messages import log

F = TypeVar("F", bound=Callable[..., Any])

# No loop allocates, so none needs reference counts, which would cost more than a short row does.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
_INLINE: dict[str, Any] = {**_OPTIONS, "forceinline": True, "no_cfunc_wrapper": True}

# Numba's cache watches only the file that defines a loop, not the files that it calls into.
_SOURCES = zlib.crc32(
    b"".join(map(Path.read_bytes, sorted(Path(__file__).parents[1].rglob("*.py"))))
)


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba imports all that it can compile before it loads from its cache, which takes longer
    than a small job does. These loops call nothing outside themselves, so they need none of it."""

    load_overload = getattr(FunctionCache, "_load_overload", FunctionCache.load_overload)


def compiled(function: F) -> F:
    """Compile on first call, and cache on disk where a folder is writable."""
    function.__qualname__ += f"_{_SOURCES:x}"
    loop = numba.njit(**_OPTIONS, nogil=True, no_cfunc_wrapper=True)(function)
    with suppress(RuntimeError):
        loop._cache = _Cache(function)
    return cast(F, loop)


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


def by_kind(function: F) -> F:
    """In compiled code, call the method of this name on the first argument, if it has one."""

    def choose(rows: Any, *_: Any) -> Any:
        return getattr(rows.instance_class, function.__name__, function)

    overload(function, jit_options=_INLINE, strict=False)(choose)
    return function


class _Notice(event.Listener):  # type: ignore[misc]
    """Says once why the first run is slow. Loading from the cache is not a compile event."""

    said = False

    def on_start(self, compiling: Any) -> None:
        if not self.said and compiling.data["dispatcher"].py_func.__module__.startswith(
            "rosenblatt."
        ):
            self.said = True
            log.info("Compiling the learning loop for this machine. Later runs reuse it.")

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _Notice())
