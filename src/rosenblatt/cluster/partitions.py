"""Dask's arrays and data frames as `Parts`, with each row beside its own label.

Every task is a pure function, so Dask can redo what a lost worker held.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice
from typing import Any

import dask
import numpy as np
from dask.base import get_scheduler
from dask.delayed import Delayed

from rosenblatt.core.arrays import Array, height, is_dask
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import label_array, miscounted
from rosenblatt.core.partitions import Args, Parts, Result, T, Value

PATIENCE, GLANCE = 30, 2
"""The seconds to wait for a scheduler or a worker, and between looks for one."""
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
        return (computed([part])[0] for part in self.parts)

    @staticmethod
    def holding(parts: Iterable[Result]) -> "Cluster[Result]":
        """The partitions that these delayed values give, all computed in one graph."""
        return Cluster(dask.persist(*parts))

    def gather(self, work: Callable[[T, *Args], Result], *args: *Args) -> list[Result]:
        return computed(self._tasks(work, args))

    def gather_with(
        self, values: Iterable[Value], work: Callable[[T, Value, *Args], Result], *args: *Args
    ) -> list[Result]:
        return computed(self._tasks(work, args, values))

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


def computed(tasks: Sequence[Any]) -> list[Any]:
    """On the current scheduler. Dask itself would wait for ever on a cluster with no workers."""
    client: Any = getattr(get_scheduler(), "__self__", None)
    if not hasattr(client, "nthreads"):
        return list(dask.compute(*tasks))
    from distributed import wait

    futures = client.compute(list(tasks), optimize_graph=False)
    while True:
        try:
            wait(futures, timeout=GLANCE)
            return list(client.gather(futures))
        except TimeoutError:
            _require_workers(client)


def _require_workers(client: Any) -> None:
    try:
        client.wait_for_workers(1, timeout=PATIENCE)
    except TimeoutError:
        raise DataError(f"the cluster has had no worker for {PATIENCE} seconds") from None


_SHUFFLE = re.compile("(task|simple|disk|p2p)shuffle|hashjoinp2p")
_UNDER_WAY = re.compile("barrier|^group-")
"""Dask's names for a shuffle's results, and for tasks that it has until it is persisted."""

Aligned = tuple[object, ...]
"""A block of the rows of X, and then the part of each column that goes with it."""


def aligned_partitions(X: object, *columns: object) -> tuple[Cluster[Aligned], list[int]]:
    """The partitions of X that hold rows, and how many each holds."""
    given = X, *columns
    # Dask optimises each collection into a shuffle of its own, so a shuffled one is left as it is.
    optimise = not require_same_order(*given)
    blocks = [_blocks(values, optimise) for values in given]
    if len(set(map(len, blocks))) == 1:
        parts = _side_by_side(blocks)
        sizes = parts.gather(_heights)
    if len(set(map(len, blocks))) > 1 or any(len(set(size)) > 1 for size in sizes):
        parts = _side_by_side(_cut_alike(blocks))
        sizes = parts.gather(_heights)
    filled = [(part, size[0]) for part, size in zip(parts.parts, sizes, strict=True) if size[0]]
    return Cluster([part for part, _ in filled]), [size for _, size in filled]


def require_same_order(*collections: object) -> bool:
    """Refuse collections that do not share their shuffles, and say whether there are any."""
    first, *others = map(_shuffles, collections)
    if any(other != first for other in others):
        raise DataError(
            "X and y would be computed apart, and after a Dask merge, sort or shuffle their rows "
            "can then come in different orders; give both as columns of one Dask DataFrame, or "
            "call persist() on it before taking them"
        )
    return bool(first)


def _shuffles(values: object) -> set[str]:
    if not is_dask(values):
        return set()
    keys = (key for block in _blocks(values, False)[:1] for key in block.__dask_graph__())
    names = {str(key[0] if isinstance(key, tuple) else key) for key in keys}
    return set(filter(_SHUFFLE.search, names)) if any(map(_UNDER_WAY.search, names)) else set()


def _blocks(values: Any, optimise: bool) -> list[Delayed]:
    if not is_dask(values):
        return [dask.delayed(label_array(values))]
    if hasattr(values, "rechunk"):
        whole_rows = values.rechunk(dict.fromkeys(range(1, values.ndim), -1))
        return list(whole_rows.to_delayed(optimize_graph=optimise).ravel())
    # Only this way of shuffling gives the same order each time, which a certificate relies on.
    with dask.config.set({"dataframe.shuffle.method": "tasks"}):
        return list(values.to_delayed(optimize_graph=optimise))


def _side_by_side(blocks: list[list[Delayed]]) -> Cluster[Aligned]:
    tasks: list[Any] = [dask.delayed(tuple)(list(part)) for part in zip(*blocks, strict=True)]
    return Cluster.holding(tasks)


def _heights(part: Aligned) -> list[int]:
    return list(map(height, part))


def _cut_alike(blocks: list[list[Delayed]]) -> list[list[Delayed]]:
    """Cut each column where X is cut."""
    heights = iter(computed([dask.delayed(height)(block) for some in blocks for block in some]))
    cuts, *others = (np.cumsum([0, *islice(heights, len(some))]) for some in blocks)
    alike = [blocks[0]]
    for column, ends in zip(blocks[1:], others, strict=True):
        if ends[-1] != cuts[-1]:
            raise miscounted(int(cuts[-1]), int(ends[-1]))
        firsts = np.searchsorted(ends, cuts[:-1], "right") - 1
        lasts = np.searchsorted(ends, cuts[1:])
        spans = zip(firsts, lasts, cuts[:-1] - ends[firsts], np.diff(cuts), strict=True)
        alike.append([dask.delayed(_cut)(column[a:b], start, n) for a, b, start, n in spans])
    return alike


def _cut(blocks: list[object], start: int, count: int) -> Array:
    arrays = [array for array in map(label_array, blocks) if len(array)]
    return np.concatenate(arrays or [np.empty(0)])[start : start + count]


def by_blocks(work: Callable[[Any, int], Array], X: Any, sample: Array) -> object:
    """A Dask array of `work` on each block of X and its first row's number, not yet computed."""
    from dask import array

    blocks = _blocks(X, not require_same_order(X))
    heights = X.chunks[0] if hasattr(X, "rechunk") else [np.nan]
    if np.isnan(heights).any():
        heights = computed(list(map(dask.delayed(height), blocks)))
    call, empty = dask.delayed(work, pure=False), dask.delayed(sample)
    tasks = zip(blocks, accumulate(heights, initial=0), heights, strict=False)
    return array.concatenate(
        [
            array.from_delayed(call(block, at) if n else empty, (n, *sample.shape[1:]), meta=sample)
            for block, at, n in tasks
        ]
    )
