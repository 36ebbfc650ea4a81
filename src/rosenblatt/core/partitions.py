"""Rows in partitions. Training and proving see only this, wherever the partitions live."""

import pickle
import tempfile
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from io import BufferedRandom
from itertools import chain
from typing import Generic, TypeVar, TypeVarTuple

from rosenblatt.core.host.temporary import writing_to_temporary_folder

T = TypeVar("T")
Value = TypeVar("Value")
Result = TypeVar("Result")
Args = TypeVarTuple("Args")

SPILL_BYTES = 2**28
BUCKET_BYTES = 2**26


class Parts(ABC, Generic[T]):
    """Work is a function of one partition and any further arguments. It must change none."""

    remote = False
    """Whether the partitions are on a cluster."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __iter__(self) -> Iterator[T]: ...

    @staticmethod
    @abstractmethod
    def holding(parts: Iterable[Result]) -> "Parts[Result]":
        """New partitions, in the same kind of place."""

    def gather(self, work: Callable[[T, *Args], Result], *args: *Args) -> Iterable[Result]:
        """The result for each partition, in order."""
        return (work(part, *args) for part in self)

    def gather_with(
        self, values: Iterable[Value], work: Callable[[T, Value, *Args], Result], *args: *Args
    ) -> Iterable[Result]:
        """The same, and each partition is given its own one of the values."""
        return (work(part, value, *args) for part, value in zip(self, values, strict=True))

    def map(self, work: Callable[[T, *Args], Result], *args: *Args) -> "Parts[Result]":
        """The results as new partitions, which stay where they are."""
        return self.holding(self.gather(work, *args))

    def map_with(
        self, values: Iterable[Value], work: Callable[[T, Value, *Args], Result], *args: *Args
    ) -> "Parts[Result]":
        return self.holding(self.gather_with(values, work, *args))

    def deal(
        self, split: Callable[[T, int, int], list[T]], join: Callable[[list[T]], T]
    ) -> "Parts[T]":
        """New partitions that each hold rows from all over.

        `split` is given a partition, its number, and how many hands to cut it into.
        """
        return self.holding([join(list(self))])


class Memory(Parts[T]):
    """Partitions in a list."""

    def __init__(self, parts: Iterable[T]) -> None:
        self._parts = list(parts)

    def __len__(self) -> int:
        return len(self._parts)

    def __iter__(self) -> Iterator[T]:
        return iter(self._parts)

    @staticmethod
    def holding(parts: Iterable[Result]) -> "Memory[Result]":
        return Memory(parts)


class Spool(Parts[T]):
    """Partitions that stay in memory while they are small, and then move to a temporary file."""

    def __init__(self, parts: Iterable[T]) -> None:
        self.nbytes = 0
        self._held: list[T] = []
        self._offsets: list[int] = []
        self._file: BufferedRandom | None = None
        for part in parts:
            self._held.append(part)
            buffers: list[pickle.PickleBuffer] = []
            self.nbytes += len(pickle.dumps(part, 5, buffer_callback=buffers.append))
            self.nbytes += sum(memoryview(buffer).nbytes for buffer in buffers)
            if self.spilled:
                with writing_to_temporary_folder():
                    self._write_out()

    @property
    def spilled(self) -> bool:
        return self.nbytes > SPILL_BYTES

    def _write_out(self) -> None:
        if self._file is None:
            # The file has no name, so only this process can write what it later unpickles.
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.raw.close)  # With no flush, for the disk may be full.
        while self._held:
            self._offsets.append(self._file.tell())
            pickle.dump(self._held.pop(0), self._file, 5)
        self._file.flush()

    def __len__(self) -> int:
        return len(self._held or self._offsets)

    def __getitem__(self, number: int) -> T:
        if self._file is None:
            return self._held[number]
        self._file.seek(self._offsets[number])
        part: T = pickle.load(self._file)
        return part

    def __iter__(self) -> Iterator[T]:
        return map(self.__getitem__, range(len(self)))

    @staticmethod
    def holding(parts: Iterable[Result]) -> "Spool[Result]":
        return Spool(parts)

    def deal(
        self, split: Callable[[T, int, int], list[T]], join: Callable[[list[T]], T]
    ) -> "Spool[T]":
        count = self.nbytes // BUCKET_BYTES + 1
        hands = Spool(chain.from_iterable(self.gather_with(range(len(self)), split, count)))
        return Spool(join([hands[i] for i in range(k, len(hands), count)]) for k in range(count))
