"""Do work that hears no signal in a process of its own, which can be ended."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import TypeVar, cast

from rosenblatt.core.deadline import Deadline, out_of_time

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
