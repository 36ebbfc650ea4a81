"""Rows in partitions. Training and proving see only this, wherever the partitions live."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol

Work = Callable[..., Any]
"""A function of a partition, its number, and any further arguments. It must change none of them."""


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
