"""All that we take from Numba beyond its public interface. It only saves time.

Each is used only if this release of Numba still has it.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numba

try:
    from numba.core.caching import FunctionCache
    from numba.core.cpu import CPUTargetOptions
except ImportError:
    FunctionCache = CPUTargetOptions = None

_CACHE = "_cache"


def quick_options() -> dict[str, bool]:
    """No loop allocates, so none needs reference counts, which cost more than a short row does."""
    wanted = {"_nrt": False, "no_cfunc_wrapper": True}
    return {name: value for name, value in wanted.items() if hasattr(CPUTargetOptions, name)}


def cached(function: Callable[..., object], options: Mapping[str, object]) -> object:
    """A loop that compiles on its first call. RuntimeError means that no folder is writable.

    Numba imports all that it can compile before it loads from its cache, which takes longer than
    a small job does. These loops call nothing outside themselves, so they need none of it.
    """
    loop = numba.njit(cache=True, **options)(function)
    if (load := getattr(FunctionCache, "_load_overload", None)) and hasattr(loop, _CACHE):
        cache = getattr(loop, _CACHE)
        cache.load_overload = partial(load, cache)
    return loop


def has_avx512(context: Any) -> bool:
    """Of the processor being compiled for. Numba keeps a cache for each processor."""
    describe = getattr(context.codegen(), "magic_tuple", None)
    return bool(describe and "+avx512f" in describe()[-1])
