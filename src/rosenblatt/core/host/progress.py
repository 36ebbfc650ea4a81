"""Progress bars."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress(what: str, unit: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Give a function that advances a bar. The bar shows after a second, on a terminal only."""
    start, done = time.monotonic(), 0
    bar = None
    terminal = sys.stderr is not None and sys.stderr.isatty()

    def advance(count: int) -> None:
        nonlocal bar, done
        done += count
        if bar is not None:
            bar.update(count)
        elif terminal and time.monotonic() - start > 1:
            from tqdm import tqdm

            bar = tqdm(desc=what, unit=f" {unit}", total=total, initial=done, leave=False)

    try:
        yield advance
    finally:
        if bar is not None:
            bar.close()
