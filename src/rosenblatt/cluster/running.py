"""Run a job where the caller asks: here, or on a cluster. Dask is imported only for the latter."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

from rosenblatt.core.errors import require_extra
from rosenblatt.core.options import require_whole
from rosenblatt.core.partitions import Parts, Result, T


class Runner(Protocol):
    def __call__(self, parts: Parts[T], job: Callable[[Parts[T]], Result], /) -> Result: ...


@contextmanager
def runner(workers: int | None, scheduler: str | None) -> Iterator[Runner]:
    if workers is None and scheduler is None:
        yield lambda parts, job: job(parts)
        return
    if workers is not None:
        require_whole("workers", workers, 1)
    require_extra("dask", "distributed")
    from rosenblatt.cluster.clients import connect, on_cluster

    with connect(workers, scheduler) as client:
        yield lambda parts, job: job(parts) if parts.remote else on_cluster(client, parts, job)
