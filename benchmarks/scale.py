"""Files larger than memory, and Dask. Run: python benchmarks/scale.py [streaming] [dask]

Streaming needs about 15 GB free in the temporary folder.
"""

import json
import sys
import tempfile
import warnings
from pathlib import Path

import dask
import dask.array as da
import numpy as np
from common import COMMAND, fashion, header, noisy, process, race, row, timed, write_csv
from distributed import wait
from sklearn.linear_model import Perceptron

import rosenblatt as rb
from rosenblatt.cluster.clients import connect


def streaming(folder):
    header(
        "CSV of 50 columns",
        "rows",
        "passes",
        "train, s",
        "µs a row",
        "peak MB",
        "predict, s",
        "peak MB",
    )
    path, model = folder / "rows.csv", folder / "model"
    for n in 2_750_000, 5_500_000, 11_000_000:
        write_csv(path, n, 50)
        seconds, (text, peak) = timed(
            lambda: process([*COMMAND, "train", path, "--json", "-o", model])
        )
        later, (_, lesser) = timed(
            lambda: process([*COMMAND, "predict", model, path, "-o", folder / "out"])
        )
        row(
            f"{path.stat().st_size / 1e9:.1f} GB",
            f"{n:,}",
            json.loads(text)["passes"],
            f"{seconds:.0f}",
            f"{1e6 * seconds / n:.1f}",
            f"{peak / 1e6:.0f}",
            f"{later:.0f}",
            f"{lesser / 1e6:.0f}",
        )


def calibrated(folder):
    header("balanced classes and probabilities", "train, s", "peak MB")
    write_csv(path := folder / "rows.csv", 5_500_000, 50)
    options = "--class-weight", "balanced", "--probabilities"
    seconds, (_, peak) = timed(lambda: process([*COMMAND, "train", path, *options]))
    row(f"{path.stat().st_size / 1e9:.1f} GB", f"{seconds:.0f}", f"{peak / 1e6:.0f}")


def expanded(folder):
    header("labels that call for curves", "chosen", "features", "train, s", "peak MB")
    write_csv(path := folder / "rows.csv", 5_500_000, 50, bent=True)
    seconds, (text, peak) = timed(lambda: process([*COMMAND, "train", path, "--json"]))
    found, size = json.loads(text), f"{path.stat().st_size / 1e9:.1f} GB"
    row(size, found["expand"], len(found["features"]), f"{seconds:.0f}", f"{peak / 1e6:.0f}")


def partitions(client, X, y, count=8):
    """Dask arrays that the workers already hold."""

    def sent(array):
        pieces = np.array_split(array, count)
        futures = client.scatter(pieces, hash=False)
        return da.concatenate(
            [da.from_delayed(f, p.shape, p.dtype) for f, p in zip(futures, pieces, strict=True)]
        )

    return wait_for(dask.persist(sent(X), sent(y)))


def wait_for(arrays):
    wait(arrays)
    return arrays


def one_after_another(X, y, passes, count=8):
    model, classes = Perceptron(), np.unique(y)
    for _ in range(passes):
        for rows, labels in zip(np.array_split(X, count), np.array_split(y, count), strict=True):
            model.partial_fit(rows, labels, classes=classes)
    return model


def on_dask():
    images, unseen = fashion(), fashion("t10k")
    order = np.argsort(images[1], kind="stable")
    header("Fashion-MNIST in 8 partitions", "passes", "accuracy")
    with connect(2, None) as client:
        for name, rows in ("shuffled", slice(None)), ("sorted by label", order):
            model = rb.Perceptron().fit(*partitions(client, images[0][rows], images[1][rows]))
            row(name, model.n_iter_, f"{model.score(*unseen):.2%}")

    header(
        "8 partitions, 5 passes",
        "1 worker, s",
        "2 workers, s",
        "speed-up",
        "`partial_fit`, s",
        "ratio",
    )
    for name, (X, y) in (
        ("4,000,000 × 100 float32", noisy(4 * 10**6, 100)),
        ("Fashion-MNIST", images),
    ):
        seconds = []
        for workers in 1, 2:
            with connect(workers, None) as client:
                data, model = partitions(client, X, y), rb.Perceptron(max_iter=5, tol=None)
                model.fit(*data)  # This loads the compiled loop in each worker.
                seconds.append(race([lambda m=model, data=data: m.fit(*data)], 5)[0][0])
        ((theirs, _),) = race([lambda X=X, y=y: one_after_another(X, y, 5)], 3)
        one, two = seconds
        row(
            name,
            f"{one:.2f}",
            f"{two:.2f}",
            f"{one / two:.1f}×",
            f"{theirs:.2f}",
            f"**{theirs / two:.1f}×**",
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    chosen = sys.argv[1:] or ["streaming", "dask"]
    if "streaming" in chosen:
        with tempfile.TemporaryDirectory() as name:
            streaming(Path(name))
            calibrated(Path(name))
            expanded(Path(name))
    if "dask" in chosen:
        on_dask()
