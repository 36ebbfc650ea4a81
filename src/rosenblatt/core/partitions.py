"""Rows in partitions. Training and proving see only this, wherever the partitions live."""

import ctypes
import mmap
import pickle
import sys
import tempfile
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from io import BufferedRandom
from itertools import chain
from typing import Generic, TypeVar, TypeVarTuple

from rosenblatt.core.files import writing_to_temporary_folder
from rosenblatt.core.threads import ahead

T = TypeVar("T")
Value = TypeVar("Value")
Result = TypeVar("Result")
Args = TypeVarTuple("Args")

SPILL_BYTES = 2**28
BUCKET_BYTES = 2**26
MAPPED_BYTES, ALIGNMENT = 2**20, 64
"""An array of this size is read where it lies in the file, with no copy."""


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

    def side_by_side(self) -> "Parts[T]":
        """The same, whose `gather_with` and `map_with` may use threads. Ctrl-C waits for those."""
        return self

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

    def __init__(self, parts: Iterable[T], share: float = 1) -> None:
        """`share` is how much of the usual room they may take."""
        self.nbytes, self._room = 0, share * SPILL_BYTES
        self._held: list[T] = []
        self._spans: list[list[slice]] = []
        self._file: BufferedRandom | None = None
        for part in parts:
            self._held.append(part)
            self.nbytes += sum(data.nbytes for data in _pickled(part, 0))
            if self.spilled:
                with writing_to_temporary_folder():
                    self._write_out()
        if self.nbytes > BUCKET_BYTES:
            _give_back_freed_memory()

    @property
    def spilled(self) -> bool:
        return self.nbytes > self._room

    def _write_out(self) -> None:
        if self._file is None:
            # The file has no name, so only this process can write what it later unpickles.
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.raw.close)  # With no flush, for the disk may be full.
        while self._held:
            self._spans.append(spans := [])
            for data in _pickled(self._held.pop(0), MAPPED_BYTES):
                self._file.write(bytes(-self._file.tell() % ALIGNMENT))
                spans.append(slice(self._file.tell(), self._file.tell() + data.nbytes))
                self._file.write(data)
        self._file.flush()

    def __len__(self) -> int:
        return len(self._held or self._spans)

    def __getitem__(self, number: int) -> T:
        if self._file is None:
            return self._held[number]
        text, *arrays = self._spans[number]
        self._file.seek(text.start)
        if arrays and hasattr(mmap, "MADV_DONTNEED"):
            self._mapped.madvise(mmap.MADV_DONTNEED)  # So earlier partitions do not count as ours.
        part: T = pickle.load(self._file, buffers=[memoryview(self._mapped)[x] for x in arrays])
        return part

    @cached_property
    def _mapped(self) -> mmap.mmap:
        assert self._file
        return mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)

    def __iter__(self) -> Iterator[T]:
        return map(self.__getitem__, range(len(self)))

    @staticmethod
    def holding(parts: Iterable[Result]) -> "Spool[Result]":
        return Spool(parts)

    def side_by_side(self) -> Parts[T]:
        return _SideBySide(self) if len(self) > 1 else self

    def deal(
        self, split: Callable[[T, int, int], list[T]], join: Callable[[list[T]], T]
    ) -> "Spool[T]":
        count = self.nbytes // BUCKET_BYTES + 1
        hands = Spool(chain.from_iterable(self.gather_with(range(len(self)), split, count)))
        return Spool(join([hands[i] for i in range(k, len(hands), count)]) for k in range(count))


class _SideBySide(Parts[T]):
    def __init__(self, spool: Spool[T]) -> None:
        self._spool = spool

    def __len__(self) -> int:
        return len(self._spool)

    def __iter__(self) -> Iterator[T]:
        return iter(self._spool)

    @staticmethod
    def holding(parts: Iterable[Result]) -> Spool[Result]:
        return Spool(parts)

    def gather_with(
        self, values: Iterable[Value], work: Callable[[T, Value, *Args], Result], *args: *Args
    ) -> Iterable[Result]:
        return ahead(lambda pair: work(pair[0], pair[1], *args), zip(self, values, strict=True))


def _give_back_freed_memory() -> None:
    """Linux's allocator would keep hundreds of megabytes that the making of partitions took."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _pickled(part: object, least: int) -> list[memoryview]:
    """The pickle, and then the arrays of at least so many bytes, which it leaves out."""
    apart: list[memoryview] = []

    def stays(buffer: pickle.PickleBuffer) -> bool:
        if not (small := buffer.raw().nbytes < least):
            apart.append(buffer.raw())
        return small

    return [memoryview(pickle.dumps(part, 5, buffer_callback=stays)), *apart]
