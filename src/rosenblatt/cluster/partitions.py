"""`Parts` on Dask. Every task is a pure function, so Dask can redo what a lost worker held."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import dask
from dask.delayed import Delayed

from rosenblatt.core.partitions import Args, Parts, Result, T, Value

DEALERS = 32
"""Rows are dealt among at most so many partitions, so that the tasks grow only linearly."""


@dataclass(frozen=True)
class Cluster(Parts[T]):
    """Partitions as Dask's delayed values, on whichever scheduler is current."""

    parts: Sequence[Delayed]
    remote = True

    def __len__(self) -> int:
        return len(self.parts)

    def __iter__(self) -> Iterator[T]:
        """Bring the partitions here, one at a time."""
        return (part.compute() for part in self.parts)

    @staticmethod
    def holding(parts: Iterable[Result]) -> "Cluster[Result]":
        """The partitions that these delayed values give, all computed in one graph."""
        return Cluster(dask.persist(*parts))

    def gather(self, work: Callable[[T, *Args], Result], *args: *Args) -> list[Result]:
        return _computed(self._tasks(work, args))

    def gather_with(
        self, values: Iterable[Value], work: Callable[[T, Value, *Args], Result], *args: *Args
    ) -> list[Result]:
        return _computed(self._tasks(work, args, values))

    def map(self, work: Callable[[T, *Args], Result], *args: *Args) -> "Cluster[Result]":
        return self.holding(self._tasks(work, args))

    def map_with(
        self, values: Iterable[Value], work: Callable[[T, Value, *Args], Result], *args: *Args
    ) -> "Cluster[Result]":
        return self.holding(self._tasks(work, args, values))

    def deal(
        self, split: Callable[[T, int, int], list[T]], join: Callable[[list[T]], T]
    ) -> "Cluster[T]":
        groups, dealt = -(-len(self) // DEALERS), []
        for group in (self.parts[first::groups] for first in range(groups)):
            count = len(group)
            hands = [dask.delayed(split)(part, n, count) for n, part in enumerate(group)]
            dealt += [dask.delayed(join)([hand[k] for hand in hands]) for k in range(count)]
        return self.holding(dealt)

    def _tasks(
        self, work: Callable[..., object], args: tuple[object, ...], *values: Iterable[object]
    ) -> list[Delayed]:
        # In a closure, the arguments are safe from Dask, which would search and rebuild them.
        def task(*own: object) -> object:
            return work(*own, *args)

        task.__name__ = work.__name__.strip("_<>")
        call = dask.delayed(task, pure=False)
        return [call(*own) for own in zip(self.parts, *values, strict=True)]


def _computed(tasks: list[Delayed]) -> list[Result]:
    return list(dask.compute(*tasks))
