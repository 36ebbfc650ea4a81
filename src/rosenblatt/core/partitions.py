"""Rows in partitions. Training and proving see only this, wherever the partitions live."""

import pickle
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any, Protocol

Work = Callable[..., Any]
"""A function of a partition, its number, and any further arguments. It must change none of them."""


SPILL_BYTES = 2**28


class Parts(Protocol):
    def __len__(self) -> int: ...

    def gather(self, work: Work, *args: Any) -> Iterable[Any]:
        """The result for each partition, in order."""

    def map(self, work: Work, *args: Any) -> "Parts":
        """The results as new partitions, which stay where they are."""


class Memory(list[Any]):
    """Partitions in a list."""

    def gather(self, work: Work, *args: Any) -> Iterator[Any]:
        return (work(part, number, *args) for number, part in enumerate(self))

    def map(self, work: Work, *args: Any) -> "Memory":
        return Memory(self.gather(work, *args))


class Spool:
    """Partitions that stay in memory while they are small, and then move to a temporary file."""

    def __init__(self, parts: Iterable[Any]) -> None:
        self.nbytes = 0
        self._held: list[Any] = []
        self._offsets: list[int] = []
        self._file: IO[bytes] | None = None
        for part in parts:
            self._held.append(part)
            buffers: list[pickle.PickleBuffer] = []
            self.nbytes += len(pickle.dumps(part, 5, buffer_callback=buffers.append))
            self.nbytes += sum(memoryview(buffer).nbytes for buffer in buffers)
            if self.spilled:
                self._write_out()

    @property
    def spilled(self) -> bool:
        return self.nbytes > SPILL_BYTES

    def _write_out(self) -> None:
        if self._file is None:
            # The file has no name, so only this process can write what it later unpickles.
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        while self._held:
            self._offsets.append(self._file.tell())
            pickle.dump(self._held.pop(0), self._file, 5)

    def __len__(self) -> int:
        return len(self._held or self._offsets)

    def __getitem__(self, number: int) -> Any:
        if self._file is None:
            return self._held[number]
        self._file.seek(self._offsets[number])
        return pickle.load(self._file)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def gather(self, work: Work, *args: Any) -> Iterator[Any]:
        return (work(part, number, *args) for number, part in enumerate(self))

    def map(self, work: Work, *args: Any) -> "Spool":
        return Spool(self.gather(work, *args))
