"""Work on the next items in other threads, while the caller uses this one."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")
Result = TypeVar("Result")

AHEAD = 2


def ahead(work: Callable[[T], Result], items: Iterable[T]) -> Iterator[Result]:
    """As `map`, errors in their turn too. Work must be short, since Ctrl-C waits for it."""
    waiting: deque[Future[Result]] = deque()
    source = iter(items)
    pool = ThreadPoolExecutor(AHEAD)
    try:
        while True:
            try:
                waiting.append(pool.submit(copy_context().run, work, next(source)))
            except Exception as end:
                while waiting:
                    yield waiting.popleft().result()
                if isinstance(end, StopIteration):
                    return
                raise
            if len(waiting) > AHEAD:
                yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
