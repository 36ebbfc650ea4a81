"""How the loops are compiled. The rest of the package knows nothing of Numba."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils, event
from numba.extending import intrinsic, overload, register_jitable

from rosenblatt.messages import log

F = TypeVar("F", bound=Callable[..., Any])

# No loop allocates, so none needs reference counts, which would cost more than a short row does.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
_INLINE: dict[str, Any] = {**_OPTIONS, "forceinline": True, "no_cfunc_wrapper": True}

# Numba's cache watches only the file that defines a loop, not the files that it calls into.
_SOURCES = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


def compiled(function: F) -> F:
    """Compile on first call, and cache on disk where a folder is writable."""
    function.__qualname__ += f"_{_SOURCES:x}"
    options = {**_OPTIONS, "nogil": True, "no_cfunc_wrapper": True}
    try:
        return cast(F, numba.njit(cache=True, **options)(function))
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


def by_kind(function: F) -> F:
    """In compiled code, call the method of this name on the first argument, if it has one."""

    def choose(rows: Any, *_: Any) -> Any:
        return getattr(rows.instance_class, function.__name__, function)

    overload(function, jit_options=_INLINE, strict=False)(choose)
    return function


def _prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Ask the processor to load the memory `offset` bytes into `array`. It cannot fault."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.gep(builder.bitcast(data, cgutils.voidptr_t), [arguments[1]])
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(3), word(1)])

    return numba.void(array, numba.int64), generate


prefetch = intrinsic(_prefetch)


class _Notice(event.Listener):  # type: ignore[misc]
    """Says once why the first run is slow. Loading from the cache is not a compile event."""

    said = False

    def on_start(self, compiling: Any) -> None:
        if not self.said and compiling.data["dispatcher"].py_func.__module__.startswith(
            __package__
        ):
            self.said = True
            log.info("Compiling the learning loop for this machine. Later runs reuse it.")

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _Notice())
