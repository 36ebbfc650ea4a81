"""Start or join a cluster, and send it the partitions that this process has read."""

import logging
import os
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager

import dask
from distributed import Client, KilledWorker, LocalCluster

from rosenblatt.cluster.partitions import PATIENCE, Cluster
from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import log, plain
from rosenblatt.core.partitions import Parts, Result, T
from rosenblatt.core.signals import held_signals

ATTEMPTS = 3


@contextmanager
def connect(workers: int | None, scheduler: str | None) -> Iterator[Client]:
    with ExitStack() as stack:
        try:
            address = scheduler or stack.enter_context(_local_cluster(workers))
            client = stack.enter_context(Client(address, timeout=PATIENCE / 3))
            client.wait_for_workers(1 if scheduler else workers, timeout=PATIENCE * (workers or 1))
        except (OSError, ValueError) as error:
            what = f"use the scheduler at {plain(scheduler)}" if scheduler else "start the workers"
            raise DataError(f"cannot {what}: {error}") from None
        yield client


@contextmanager
def _local_cluster(workers: int | None) -> Iterator[LocalCluster]:
    loopback = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    quiet = {"scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}
    with ExitStack() as stack:
        # Dask would retire a worker that is slow to restart, and then wait for ever with none.
        stack.enter_context(dask.config.set({"distributed.deploy.lost-worker-timeout": "52w"}))
        before, added = set(os.environ), set[str]()
        stack.callback(lambda: [os.environ.pop(name, None) for name in added])
        with held_signals():  # Dask cannot close a cluster that has only half started.
            cluster = LocalCluster(n_workers=workers, threads_per_worker=1, **loopback, **quiet)
            stack.callback(held_signals()(cluster.close))  # A second Ctrl-C must wait too.
            added |= set(os.environ) - before  # Dask sets its workers' environment in ours.
        yield cluster


def on_cluster(client: Client, parts: Parts[T], job: Callable[[Parts[T]], Result]) -> Result:
    """Dask cannot recompute what it was sent, so if a worker takes some with it, begin again."""
    for _ in range(ATTEMPTS):
        try:
            sent = (client.scatter([part], hash=False, timeout=PATIENCE)[0] for part in parts)
            return job(Cluster([dask.delayed(future) for future in sent]))
        except (CancelledError, KilledWorker):
            log.info("A worker was lost with its rows. Sending them again.")
    raise DataError(f"the cluster lost workers in each of {ATTEMPTS} attempts")
