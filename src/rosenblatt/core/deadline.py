"""The moment at which a search must give up, and a way to end work that cannot check it."""

import math
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from numbers import Real
from typing import TypeVar, cast

from rosenblatt.core.errors import DataError


def require_seconds(seconds: object) -> None:
    if seconds is not None and not (isinstance(seconds, Real) and float(seconds) >= 0):
        raise DataError(f"the time limit must be 0 or more seconds, not {seconds!r}")


def out_of_time() -> TimeoutError:
    return TimeoutError("the time limit ended")


class Deadline:
    def __init__(self, seconds: float | None = None) -> None:
        require_seconds(seconds)
        self._end = math.inf if seconds is None else time.monotonic() + float(seconds)

    @property
    def remaining(self) -> float:
        return max(0.0, self._end - time.monotonic())

    def check(self) -> None:
        if time.monotonic() >= self._end:
            raise out_of_time()

    def __reduce__(self) -> tuple[object, ...]:
        return Deadline, (self.remaining,)  # Another machine has another clock.


Result = TypeVar("Result")

ATTEMPTS = 2

# Start-up scripts may print, so the child marks where its own output begins. On Linux it also asks
# to be killed when its parent ends, however that happens.
_CHILD = """
import ctypes, pickle, sys
if sys.platform == "linux":
    ctypes.CDLL(None).prctl(1, 9)
mark, work, arguments = pickle.load(sys.stdin.buffer)
with open(1, "wb", closefd=False) as output:
    output.write(mark)
    output.flush()
    output.write(mark + pickle.dumps(work(*arguments)))
"""


def in_child(work: Callable[..., Result], deadline: Deadline, *arguments: object) -> Result:
    """The work is done here only if this host cannot start a Python that takes it up."""
    if getattr(sys, "frozen", False) or not sys.executable:  # It would start the application.
        return work(*arguments)
    mark = os.urandom(16)
    order = pickle.dumps((mark, work, arguments))
    for _ in range(ATTEMPTS):
        try:
            child = subprocess.run(
                [sys.executable, "-P", "-c", _CHILD],
                input=order,
                capture_output=True,
                timeout=deadline.remaining if deadline.remaining < 1e6 else None,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            )
        except subprocess.TimeoutExpired:
            raise out_of_time() from None
        except OSError:
            return work(*arguments)
        begun, answered = mark in child.stdout, child.stdout.count(mark) == 2
        if answered and not child.returncode:
            return cast(Result, pickle.loads(child.stdout.rpartition(mark)[2]))
        if not begun and child.returncode >= 0:
            return work(*arguments)
    raise ChildProcessError(
        f"the process that does the exact arithmetic was killed or failed {ATTEMPTS} times, last "
        f"with status {child.returncode}; the usual cause is too little memory"
    )
