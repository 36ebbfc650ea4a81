"""Progress bars, on a terminal only. A thread draws them, so a step that is silent shows too."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

PATIENCE, TICK = 1.0, 0.2


@dataclass(eq=False)
class _Task:
    what: str
    unit: str | None
    total: int | None
    done: int = 0
    began: float = field(default_factory=time.monotonic)

    def advance(self, count: int) -> None:
        self.done += count


class _Line:
    """One line of standard error. It shows the newest task that has lasted a second."""

    def __init__(self) -> None:
        self.tasks: list[_Task] = []
        self.lock = threading.RLock()
        self.painter: threading.Thread | None = None
        self.shown: _Task | None = None
        self.width = 0

    def begin(self, task: _Task) -> None:
        with self.lock:
            self.tasks.append(task)
            if not (self.painter and self.painter.is_alive()):
                self.painter = threading.Thread(target=self._paint, daemon=True)
                self.painter.start()

    def end(self, task: _Task) -> None:
        with self.lock:
            self.tasks.remove(task)
            if task is self.shown:
                self.clear()

    def clear(self) -> None:
        if self.shown:
            self._write("")
            self.shown, self.width = None, 0

    def _paint(self) -> None:
        while True:
            time.sleep(TICK)
            task = next((x for x in self.tasks[::-1] if _age(x) > PATIENCE), None)
            text = task and _meter(task)
            with self.lock:
                if not self.tasks:
                    self.painter = None
                    return
                if text and task in self.tasks:
                    self.shown = task
                    self._write(text)

    def _write(self, text: str) -> None:
        with suppress(OSError, ValueError):  # The terminal may have gone.
            print(f"\r{text:{self.width}}\r", end="", file=sys.stderr, flush=True)
        self.width = len(text)


_line = _Line()


@contextmanager
def progress(
    what: str, unit: str | None = None, total: int | None = None
) -> Iterator[Callable[[int], None]]:
    """Give a function that advances a bar. With no unit, there is only a clock."""
    task = _Task(what, unit, total)
    if sys.stderr is None or not sys.stderr.isatty():
        yield task.advance
        return
    _line.begin(task)
    try:
        yield task.advance
    finally:
        _line.end(task)


def in_turn(what: str, rows: int, size: int) -> Iterator[slice]:
    """So many rows at a time, with a bar."""
    with progress(what, "rows", rows) as advance:
        for first in range(0, rows, size):
            yield slice(first, last := min(first + size, rows))
            advance(last - first)


@contextmanager
def clear_of_progress() -> Iterator[None]:
    """For writing to the terminal."""
    with _line.lock:
        _line.clear()
        yield


def _age(task: _Task) -> float:
    return time.monotonic() - task.began


def _meter(task: _Task) -> str:
    from tqdm import tqdm

    if task.unit is None:
        return f"{task.what} [{tqdm.format_interval(_age(task))}]"
    text = tqdm.format_meter(
        task.done, task.total, _age(task), prefix=task.what, unit=f" {task.unit}", ascii=True
    )
    return str(text)[: _columns() - 1]


def _columns() -> int:
    """Of standard error. A line that wraps could not be drawn over."""
    with suppress(OSError, ValueError):
        return os.get_terminal_size(sys.stderr.fileno()).columns or 80
    return 80
