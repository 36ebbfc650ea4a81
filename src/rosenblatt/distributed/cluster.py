"""`Parts` on Dask. Every task is a pure function, so Dask can redo what a lost worker held."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from rosenblatt.errors import DataError, require_extra
from rosenblatt.inputs import is_dask
from rosenblatt.messages import counted
from rosenblatt.parts import Work

require_extra("dask", "distributed")

import dask  # noqa: E402


@dataclass(frozen=True)
class _Call:
    """Hides arguments from Dask, which would otherwise search and rebuild them."""

    work: Work
    args: tuple[Any, ...]


@dataclass(frozen=True)
class Cluster:
    """Partitions as Dask's delayed values, on whichever scheduler is current."""

    parts: Sequence[Any]

    def __len__(self) -> int:
        return len(self.parts)

    def gather(self, work: Work, *args: Any) -> list[Any]:
        return list(dask.compute(*self._tasks(work, args)))

    def map(self, work: Work, *args: Any) -> "Cluster":
        return Cluster(dask.persist(*self._tasks(work, args)))

    def _tasks(self, work: Work, args: tuple[Any, ...]) -> list[Any]:
        call = dask.delayed(lambda part, number: work(part, number, *args), name=work.__name__)
        return [call(part, number) for number, part in enumerate(self.parts)]


def from_arrays(X: Any, y: Any) -> Cluster:
    """Pairs (rows, labels), one for each block of the rows of X."""
    from dask import array

    if hasattr(X, "to_dask_array"):
        X = X.to_dask_array(lengths=True)
    if hasattr(y, "to_dask_array"):
        y = y.to_dask_array(lengths=True)
    X, y = (a if is_dask(a) else array.asarray(a) for a in (X, y))
    X, y = (
        a if a.shape == a.shape and sum(a.shape) >= 0 else a.copy().compute_chunk_sizes()
        for a in (X, y)
    )
    if X.ndim != 2 or 0 in X.shape:
        raise DataError(f"X must be a table of rows and columns, but its shape is {X.shape}")
    if y.shape not in ((X.shape[0],), (X.shape[0], 1)):
        raise DataError(f"X has {counted(X.shape[0], 'row')}, but the shape of y is {y.shape}")
    X = X.rechunk({1: -1})
    y = (y[:, 0] if y.ndim == 2 else y).rechunk((X.chunks[0],))
    pairs = zip(X.to_delayed().ravel(), y.to_delayed(), strict=True)
    return Cluster([dask.delayed(tuple)(list(pair)) for pair in pairs])
