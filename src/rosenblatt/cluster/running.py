"""Run a job where the caller asks: here, or on a cluster. Dask is imported only for the latter."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

from rosenblatt.core.errors import DataError, require_extra, require_whole
from rosenblatt.core.partitions import Parts, Result, T

MAX_WORKERS, WORKERS_A_CORE = 64, 4


class Runner(Protocol):
    def __call__(self, parts: Parts[T], job: Callable[[Parts[T]], Result], /) -> Result: ...


@contextmanager
def runner(workers: int | None, scheduler: str | None) -> Iterator[Runner]:
    if workers is None and scheduler is None:
        yield lambda parts, job: job(parts)
        return
    if workers is not None:
        require_whole("workers", workers, 1)
        if workers > (most := max(MAX_WORKERS, WORKERS_A_CORE * (os.cpu_count() or 1))):
            raise DataError(
                f"{workers:,} workers are past the limit of {most:,} for this machine: each is a "
                "process, and more than one for each core gains nothing"
            )
    require_extra("dask", "distributed")
    from rosenblatt.cluster.clients import connect, on_cluster

    with connect(workers, scheduler) as client:
        yield lambda parts, job: job(parts) if parts.remote else on_cluster(client, parts, job)
