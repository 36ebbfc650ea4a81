"""BLAS on one thread. The search makes thousands of small products, and on a busy machine each
would wait for a second thread for longer than it takes."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from types import ModuleType
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from threadpoolctl import ThreadpoolController

SMALL = 5000
"""BLAS gives no second thread to so few numbers, so they are spared the look for its libraries."""

_lock = threading.Lock()
_limit = ExitStack()
_users = 0


@cache
def _controller() -> "ThreadpoolController":
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@cache
def scipy_blas() -> ModuleType:
    """SciPy has a BLAS of its own, which comes under the limit once it is loaded."""
    from scipy.linalg import blas

    with _lock:
        _controller.cache_clear()
        if _users:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
    return cast(ModuleType, blas)


@contextmanager
def one_thread(cells: int) -> Iterator[None]:
    """The limit is the whole process's, so the last search to end is the one that lifts it."""
    global _users
    if cells < SMALL:
        yield
        return
    with _lock:
        if not _users:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()
