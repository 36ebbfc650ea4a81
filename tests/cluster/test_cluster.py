"""A real cluster of worker processes, on loopback."""

import os
import signal
from itertools import pairwise

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from oracles import EXAMPLES, blobs, customers, patients, to_csv, with_many_levels

import rosenblatt as rb
from rosenblatt.cluster import partitions
from rosenblatt.cluster.clients import connect

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
]
UNEVEN = (700, 0, 1, 1299, 0, 1000)


@pytest.fixture(scope="module")
def client():
    with connect(2, None) as client:
        yield client


def arrays(X, y, chunks=UNEVEN):
    return da.from_array(X, (chunks, -1)), da.from_array(y, (chunks,))


def kill_a_worker(monkeypatch, client, at):
    """Kill a worker that holds data, just before the client's request number `at`."""
    calls, compute = [], partitions.computed

    def fatal(*args):
        calls.append(1)
        if len(calls) == at:
            held = client.has_what()
            os.kill(client.run(os.getpid)[max(held, key=lambda w: len(held[w]))], signal.SIGKILL)
        return compute(*args)

    client.wait_for_workers(2, timeout=60)
    monkeypatch.setattr(partitions, "computed", fatal)
    return calls


def test_one_partition_gives_the_model_of_memory(client):
    X, y = blobs(3000, 5, 3)
    here, there = (rb.Perceptron(max_iter=4).fit(*data) for data in [(X, y), arrays(X, y, (3000,))])
    assert there.mistakes_.tolist() == here.mistakes_.tolist()
    assert there.coef_ == pytest.approx(here.coef_)


def test_a_round_is_the_mean_of_the_partitions_weights_by_rows(client):
    X, y = blobs(400, 3)
    for keep in "last", "average":
        model = rb.Perceptron(keep=keep, margin=0, shuffle=False, max_iter=1)
        first, second = (
            model.fit(X[rows], y[rows]).coef_ for rows in (slice(100), slice(100, None))
        )
        assert model.fit(*arrays(X, y, (100, 300))).coef_ == pytest.approx((first + 3 * second) / 4)


def test_empty_uneven_and_sorted_partitions_learn_as_well_as_memory(client):
    X, y = blobs(3000, 10, 5, spread=1.5)
    order = np.argsort(y, kind="stable")
    rows, labels = arrays(X[order], np.array(list("abcde"))[y[order]])
    model = rb.Perceptron(max_iter=15).fit(rows, labels)
    accuracy = (model.predict(rows) == labels).mean().compute()
    assert accuracy == pytest.approx(rb.Perceptron().fit(X, y).score(X, y), abs=0.015)


def test_the_model_depends_on_neither_the_workers_nor_the_loss_of_one(client, monkeypatch):
    data = arrays(*blobs(3000, 5, 3))
    with dask.config.set(scheduler="synchronous"):
        alone = rb.Perceptron(max_iter=8).fit(*data)
    calls = kill_a_worker(monkeypatch, client, at=7)
    assert rb.Perceptron(max_iter=8).fit(*data).coef_.tobytes() == alone.coef_.tobytes()
    assert len(calls) > 7


@pytest.mark.parametrize(("spread", "status"), [(0.02, "separable"), (1, "inseparable")])
def test_a_proof_has_global_rows_and_survives_the_loss_of_a_worker(
    client, monkeypatch, spread, status
):
    X, y = blobs(3000, 4, spread=spread)
    X, y = X[np.argsort(y, kind="stable")], np.sort(y)
    calm = rb.check(*arrays(X, y))
    calls = kill_a_worker(monkeypatch, client, at=4)
    verdict = rb.check(*arrays(X, y))
    assert (verdict.status, verdict.certificate, len(calls) > 4) == (status, calm.certificate, True)
    assert rb.verify(verdict.certificate, X, y)


def test_a_bad_row_has_its_global_number(client):
    X, y = blobs(3000, 3)
    X[2500, 1] = np.nan
    for labels in y, np.sort(y):
        for verb in rb.check, rb.Perceptron().fit:
            with pytest.raises(rb.DataError, match="row 2500, column 1: NaN"):
                verb(*arrays(X, labels))


def test_a_data_frame_trains_with_categories_from_all_its_partitions(client):
    X, y = blobs(2000, 2, spread=0.3)
    frame = pd.DataFrame(X, columns=["a", "b"]).assign(shade="grey", kind=np.where(y, "p", "q"))
    frame = frame.sort_values("kind", ignore_index=True)
    frame.loc[1999, "shade"] = "late"
    parts = dd.from_pandas(frame, npartitions=5)
    model = rb.train(parts.query("index < 400 or index >= 800"), label="kind", max_passes=10)
    local = rb.train(frame.drop(range(400, 800)), label="kind")
    assert (model.n_rows, model.features) == (1600, local.features)
    assert model.train_accuracy == pytest.approx(local.train_accuracy, abs=0.015)


def in_uneven_partitions(table):
    ends = np.cumsum([0, *UNEVEN]) * len(table) // sum(UNEVEN)
    return dd.concat([dd.from_pandas(table[a:b], 1) for a, b in pairwise(ends)])


def test_curves_and_pairs_are_chosen_and_learned_on_the_cluster(client):
    table, new = patients(3000), patients(3000, seed=1)
    here, there = (rb.train(x, test=new) for x in (table, in_uneven_partitions(table)))
    assert (there.expand, there.features) == ("pairs", here.features)
    assert there.test_accuracy > here.test_accuracy - 0.02


def test_the_bias_of_a_rare_class_is_set_on_unseen_rows_of_the_cluster(client):
    table, new = with_many_levels(9000, 1), with_many_levels(20_000, 2)
    model = rb.train(in_uneven_partitions(table), test=new, expand="none")
    assert model.record.balance is not None
    assert model.test_accuracy > model.metrics["baseline"] - 0.01


def test_the_command_joins_a_cluster_and_survives_the_loss_of_a_worker(
    client, shell, write, monkeypatch
):
    path = write(to_csv(*blobs(500, 3)))
    arguments = path, "--scheduler", client.scheduler.address, "--json"
    for verb, at in (["train", "--max-passes", 6], 4), (["check"], 2):
        calm = shell(*verb, *arguments).json
        with monkeypatch.context() as patch:
            calls = kill_a_worker(patch, client, at)
            assert shell(*verb, *arguments).json == calm
            assert len(calls) > at
    assert calm["lines"] == shell("check", path, "--json").json["lines"]


def test_a_worker_that_is_slow_to_restart_is_not_given_up():
    hasty = dask.config.set({"distributed.deploy.lost-worker-timeout": "1ms"})
    with hasty, connect(1, None) as alone:
        (lost,) = alone.run(os.getpid).values()
        os.kill(lost, signal.SIGKILL)
        assert alone.submit(os.getpid, pure=False).result(timeout=30) != lost
        assert len(alone.cluster.workers) == 1


def test_the_command_starts_its_own_workers(shell):
    result = shell("train", EXAMPLES / "two_squares.csv", "--workers", 1, "--json")
    assert result.json["train_accuracy"] == 1


@pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")
def test_weights_folds_probabilities_and_resuming_work_on_the_cluster(client):
    table = customers(3000).assign(n=np.arange(3000) % 3)
    options = {"weights": "n", "class_weight": "balanced", "cv": 2, "probabilities": True}
    options |= {"max_passes": 8, "penalty": "elasticnet"}
    frame = dd.from_pandas(table, npartitions=3)
    here, there = (rb.train(data, **options) for data in (table, frame))
    for name in "n_rows", "baseline", "balanced_accuracy", "auc", "brier":
        assert there.metrics[name] == pytest.approx(here.metrics[name], abs=0.02)
    assert len({*here.suspects(20)} & {*there.suspects(20)}) > 14
    later = rb.train(frame.replace({"Aden": "Bern"}), weights="n", resume=there, max_passes=2)
    assert "town=Bern" in later.features
    assert later.metrics["auc"] == pytest.approx(there.metrics["auc"], abs=0.02)
    with pytest.raises(rb.DataError, match="on Dask the weights must be a column"):
        rb.train(frame, weights=table.n.to_numpy())


@pytest.mark.parametrize("options", [{"penalty": "l2", "alpha": 0.01}, {"early_stopping": True}])
def test_penalties_and_early_stopping_work_on_uneven_partitions(client, options):
    X, y = blobs(3000, 5, 3)
    model = rb.Perceptron(max_iter=8, **options)
    assert model.fit(*arrays(X, y)).score(X, y) == pytest.approx(
        model.fit(X, y).score(X, y), abs=0.02
    )


def test_a_fit_does_not_wait_for_ever_on_a_cluster_that_lost_its_only_worker(monkeypatch):
    monkeypatch.setattr(partitions, "PATIENCE", 1)
    monkeypatch.setattr(partitions, "GLANCE", 0.2)
    loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with LocalCluster(n_workers=1, processes=False, **loopback) as cluster, Client(cluster):
        cluster.scale(0)
        cluster.sync(cluster._correct_state)
        with pytest.raises(rb.DataError, match="no worker for 1 seconds"):
            rb.Perceptron().fit(*arrays(*blobs(3000, 3)))
