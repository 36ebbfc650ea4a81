"""A small job is mostly imports, so the command's own process skips those that it will not use."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class _Unwanted:
    """Arrow imports pandas wherever it is installed, and does as well without."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


@contextmanager
def quick_start() -> Iterator[None]:
    finders = sys.meta_path.copy()
    needs_pandas = any(x.startswith(("--workers", "--scheduler", "--formula")) for x in sys.argv)
    if not needs_pandas and "numpy" not in sys.modules:
        sys.meta_path.insert(0, _Unwanted)
    gc.set_threshold(200_000)  # Imports make many objects and no garbage.
    # An idle thread of NumPy's would spin for 2^28 cycles, and slow the imports beside it.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    try:
        yield
    finally:
        sys.meta_path[:] = finders
        gc.freeze()  # There is no need to search the heap on the way out.
