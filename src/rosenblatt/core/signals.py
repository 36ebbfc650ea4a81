"""Ctrl-C and the other requests to end."""

import logging
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_ENDINGS = [x for x in signal.Signals if x.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def end_cleanly() -> None:
    """For our own process: hear each request as Ctrl-C, which clears away drafts and children."""

    def interrupt(number: int, _: object) -> None:
        logging.disable()  # Dask and asyncio would complain of the work that is left undone.
        raise KeyboardInterrupt(number)

    for number in _ENDINGS:
        if signal.getsignal(number) != signal.SIG_IGN:  # As it is under nohup
            signal.signal(number, interrupt)


def exit_status(interrupt: KeyboardInterrupt) -> int:
    return 128 + int(interrupt.args[0] if interrupt.args else signal.SIGINT)


@contextmanager
def held_signals() -> Iterator[None]:
    """Requests to end wait until the block is over.

    Ctrl-C reaches every process of a terminal, but it is for us to end our own. So the threads
    made in the block, and the processes that they start, never hear it.
    """
    held: list[int] = []
    try:
        with ExitStack() as stack:
            may_handle = threading.current_thread() is threading.main_thread()
            for number in _ENDINGS:
                if may_handle and callable(handler := signal.getsignal(number)):
                    stack.callback(signal.signal, number, handler)
                    signal.signal(number, lambda number, _: held.append(number))
            if sys.platform != "win32":
                from multiprocessing import resource_tracker

                resource_tracker.ensure_running()  # Starting it later would lift the mask.
                mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
                stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
            yield
    finally:
        if held:
            signal.raise_signal(held[0])
