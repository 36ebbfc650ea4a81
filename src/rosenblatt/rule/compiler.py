"""How the loops are compiled. Numba is imported only when one is first run as machine code."""

import threading
import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from rosenblatt.core.messages import log

F = TypeVar("F", bound=Callable[..., object])
P = ParamSpec("P")
Result = TypeVar("Result")

PENCIL_WORK = 200_000
"""Python makes so many multiplications in about a quarter of the time that Numba takes to load."""

_UNREGISTERED: list[Callable[[], object]] = []
_LOCK = threading.Lock()


class compiled(Generic[P, Result]):
    """A loop that compiles on its first call, and is cached on disk where a folder is writable."""

    def __init__(self, plain: Callable[P, Result]) -> None:
        self.plain = plain
        """The same function as Python, which can also work on fractions."""
        self._machine_code: Callable[P, Result] | None = None
        self._work = 0

    def __call__(self, *arguments: P.args, **keywords: P.kwargs) -> Result:
        if _UNREGISTERED or not self._machine_code:
            with _LOCK:
                while _UNREGISTERED:
                    _UNREGISTERED[0]()
                    del _UNREGISTERED[0]
                self._machine_code = self._machine_code or _jitted(self.plain)
        return self._machine_code(*arguments, **keywords)

    def for_work(self, multiplications: int) -> Callable[P, Result]:
        """The loop in Python, until it has had enough work to be worth a compiler."""
        self._work += multiplications
        if self._machine_code or self._work > PENCIL_WORK:
            return self
        return np.errstate(all="ignore")(self.plain)


def _jitted(function: Callable[..., Any]) -> Any:
    import numba

    from rosenblatt.rule.numba_internals import cached

    function.__qualname__ += f"_{_checksum():x}"
    options = _options(nogil=True)
    try:
        return cached(function, options)
    except RuntimeError:
        return numba.njit(**options)(function)


@cache
def _checksum() -> int:
    """Numba's cache watches only the file that defines a loop, not the files that it calls into."""
    return zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


def _options(**more: object) -> dict[str, object]:
    from rosenblatt.rule.numba_internals import quick_options

    return {"error_model": "numpy", **quick_options(), **more}


def _later(register: Callable[..., object], function: F, **options: object) -> F:
    _UNREGISTERED.append(partial(register, function, **options))
    return function


def inlined(function: F) -> F:
    """A plain function that compiled loops may call."""
    return _later(_register, function)


def vectorised(function: F) -> F:
    """Like `inlined`, and its sums may be taken in any order."""
    return _later(_register, function, fastmath={"reassoc"})


def by_kind(function: F) -> F:
    """In compiled code, call the method of this name on the first argument, if it has one."""
    return _later(_register_by_kind, function, inline="never")


def hook(function: F) -> F:
    """Like `by_kind`, for a function that most kinds leave idle. It costs no time to compile."""
    return _later(_register_by_kind, function, inline="always")


def in_instructions(function: F) -> F:
    """In compiled code, use what `instructions.py` has under this name."""
    return _later(_register_instructions, function)


def _register(function: Callable[..., object], **options: object) -> None:
    from numba.extending import register_jitable

    register_jitable(**_options(forceinline=True, **options))(function)


def _register_by_kind(function: Callable[..., object], inline: str) -> None:
    from numba.extending import overload

    def choose(rows: Any, *_: object) -> object:
        _say_why_it_is_slow()  # Only the compiler comes here, and loading from the cache does not.
        return getattr(rows.instance_class, function.__name__, function)

    overload(function, jit_options=_options(forceinline=True), strict=False, inline=inline)(choose)


def _register_instructions(function: Callable[..., object]) -> None:
    from rosenblatt.rule.instructions import register

    register(function)


@cache
def _say_why_it_is_slow() -> None:
    log.info("Compiling the learning loop for this machine. Later runs reuse it.")
