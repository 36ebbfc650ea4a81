"""Start or join a cluster, and send it the partitions that this process has read."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager

import dask
from distributed import Client, KilledWorker, LocalCluster

from rosenblatt.cluster.partitions import Cluster
from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import log, plain
from rosenblatt.core.partitions import Parts, Result, T

ATTEMPTS = 3
PATIENCE = 30
"""The seconds to wait for a scheduler, or for its first worker."""


@contextmanager
def connect(workers: int | None, scheduler: str | None) -> Iterator[Client]:
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    if scheduler is not None:
        try:
            client = Client(scheduler, timeout=PATIENCE / 3)
            client.wait_for_workers(1, timeout=PATIENCE)
        except (OSError, ValueError) as error:
            raise DataError(f"cannot use the scheduler at {plain(scheduler)}: {error}") from None
        with client:
            yield client
        return
    loopback = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    quiet = {"scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}
    with (
        LocalCluster(n_workers=workers, threads_per_worker=1, **loopback, **quiet) as cluster,
        Client(cluster) as client,
    ):
        yield client


def on_cluster(client: Client, parts: Parts[T], job: Callable[[Parts[T]], Result]) -> Result:
    """Dask cannot recompute what it was sent, so if a worker takes some with it, begin again."""
    for _ in range(ATTEMPTS):
        try:
            sent = (client.scatter([part], hash=False, timeout=PATIENCE)[0] for part in parts)
            return job(Cluster([dask.delayed(future) for future in sent]))
        except (CancelledError, KilledWorker):
            log.info("A worker was lost with its rows. Sending them again.")
    raise DataError(f"the cluster lost workers in each of {ATTEMPTS} attempts")
