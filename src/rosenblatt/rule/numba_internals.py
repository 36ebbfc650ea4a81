"""All that we take from Numba beyond its public interface. It saves time, and guards the cache.

Each is used only if this release of Numba still has it.
"""

import pickle
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numba

try:
    from numba.core.caching import FunctionCache
    from numba.core.cpu import CPUTargetOptions
    from numba.core.serialize import dumps
except ImportError:
    FunctionCache = CPUTargetOptions = None

_CACHE, _FILES = "_cache", "_cache_file"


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
    cache: Any = getattr(loop, _CACHE, None)
    if (load := getattr(FunctionCache, "_load_overload", None)) and hasattr(cache, _FILES):
        setattr(cache, _FILES, _Sealed(getattr(cache, _FILES)))
        cache.load_overload = partial(_or_nothing, load, cache)
        cache.save_overload = partial(_or_nothing, cache.save_overload)
    return loop


def _or_nothing(use_cache: Callable[..., object], *arguments: object) -> object:
    """Whatever is wrong with the cache, it is only a miss."""
    with suppress(Exception):
        return use_cache(*arguments)
    return None


@dataclass(frozen=True)
class _Sealed:
    """Numba's files, with a checksum and its own key in each entry.

    After a failed write or a race, the index can lead to machine code for other arguments.
    """

    files: Any

    def load(self, key: object) -> object:
        checksum, entry = self.files.load(key)
        own_key, code = pickle.loads(entry) if zlib.crc32(entry) == checksum else (None, None)
        return code if own_key == key else None

    def save(self, key: object, code: object) -> None:
        entry = dumps((key, code))
        try:
            self.files.save(key, (zlib.crc32(entry), entry))
        except Exception:  # The index cannot be read, so begin it again.
            self.files.flush()
            self.files.save(key, (zlib.crc32(entry), entry))


def has_avx512(context: Any) -> bool:
    """Of the processor being compiled for. Numba keeps a cache for each processor."""
    describe = getattr(context.codegen(), "magic_tuple", None)
    return bool(describe and "+avx512f" in describe()[-1])
