"""The moment at which a search must give up."""

import math
import time
from numbers import Real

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
