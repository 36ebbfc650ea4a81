"""Whole `fit` calls beside the peers. Run: python benchmarks/speed.py [--quick]

`--quick` leaves out the peers other than scikit-learn's Perceptron.
"""

import statistics
import sys
import tracemalloc
import warnings
from dataclasses import dataclass

import numpy as np
import peers
from common import fashion, header, noisy, race, row, timed
from scipy import sparse
from sklearn.linear_model import Perceptron, SGDClassifier

import rosenblatt as rb

RUNS = 5
MOST_PASSES = 300
"""A peer's passes all cost the same, so past this many its time is scaled up."""


@dataclass
class Workload:
    name: str
    make: object
    shuffle: bool
    passes: int = 5


def sparse_rows(n=500_000, d=2**18, values=75):
    rng = np.random.default_rng(0)
    columns = np.sort(rng.integers(d, size=(n, values), dtype=np.int32)).ravel()
    indptr = np.arange(n + 1, dtype=np.int32) * values
    X = sparse.csr_array((rng.standard_normal(n * values), columns, indptr), (n, d))
    X.sum_duplicates()
    return X, ((X @ rng.standard_normal(d) > 0) ^ (rng.random(n) < 0.05)).astype(int)


def separable(gap=0.0, n=100_000, d=50):
    rng = np.random.default_rng(0)
    X, w = rng.standard_normal((n, d)), rng.standard_normal(d)
    w /= np.linalg.norm(w)
    return X + gap * np.outer(np.sign(X @ w), w), (X @ w > 0).astype(int)


WORKLOADS = [
    Workload("1,000,000 × 100 float32, in order", lambda: noisy(10**6, 100), False),
    Workload("the same, shuffled", lambda: noisy(10**6, 100), True),
    Workload("1,000,000 × 100 float64, in order", lambda: noisy(10**6, 100, float), False),
    Workload("Fashion-MNIST, one against the rest, shuffled", fashion, True),
    Workload("sparse, 500,000 × 2^18, shuffled", sparse_rows, True),
    Workload("100,000 × 50 separable, to convergence", separable, False, 10**6),
    Workload("the same, with a margin of 0.002", lambda: separable(0.002), False, 10**6),
]


def ours(passes, shuffle, **options):
    classic = {"keep": "last", "margin": 0, "multiclass": "ovr", "tol": None}
    return rb.Perceptron(**classic | options, max_iter=passes, shuffle=shuffle)


def peak_megabytes(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 1e6:.0f}"


def read_once(X):
    for array in (X.data, X.indices) if sparse.issparse(X) else (X,):
        array.view(np.int32).max()


def main():
    quick, rest, leads = "--quick" in sys.argv, [], []
    header(
        "workload",
        "passes",
        "ours, s",
        "scikit-learn, s",
        "ratio",
        "with `n_jobs=2`",
        "reading alone, s",
        "peak MB, ours / theirs",
        "accuracy %, ours / theirs",
    )
    for work in WORKLOADS:
        X, y = work.make()
        passes = ours(work.passes, work.shuffle).fit(X, y).n_iter_  # This also compiles.
        stretch = passes / min(passes, MOST_PASSES)
        same = {"max_iter": min(passes, MOST_PASSES), "tol": None, "shuffle": work.shuffle}
        variants = {}, {"keep": "average"}, {"n_jobs": 2}
        models = [Perceptron(**same), *(ours(passes, work.shuffle, **v) for v in variants)]
        calls = [lambda m=m, X=X, y=y: m.fit(X, y) for m in models]
        runs = RUNS if passes == 5 else 1
        *times, reading = (t for t, _ in race([*calls, lambda X=X: read_once(X)], runs))
        theirs, mine, averaged, threaded = times[0] * stretch, *times[1:]
        right = [f"{100 * model.score(X, y):.1f}" for model in models]
        for model in models[:2]:
            model.set_params(max_iter=min(passes, 50))
        row(
            work.name,
            f"{passes:,}",
            f"{mine:.3f}",
            f"{theirs:.2f}",
            f"**{theirs / mine:.1f}×**",
            f"{theirs / threaded:.1f}×",
            f"{reading * passes:.2f}",
            f"{peak_megabytes(calls[1])} / {peak_megabytes(calls[0])}",
            f"{right[1]} / {right[0]}",
        )
        cells, found = [work.name, f"{averaged / mine:.2f}× ({right[2]})"], [theirs / mine]
        if not quick:
            sgd = SGDClassifier(
                "perceptron", penalty=None, learning_rate="constant", eta0=1, average=True, **same
            )
            seconds, _ = timed(lambda sgd=sgd, X=X, y=y: sgd.fit(X, y))
            cells.append(f"{seconds * stretch / averaged:.1f}× ({100 * sgd.score(X, y):.1f})")
            for peer in peers.mlpack, peers.vowpal_wabbit, peers.river:
                result = peer(X, y, passes)
                cells.append(
                    f"{result[0] / mine:,.1f}× ({100 * result[1]:.1f})" if result else "cannot"
                )
                found += [result[0] / mine] if result else []
        rest.append(cells)
        leads.append(min(found))

    names = [] if quick else ["averaged SGD", "mlpack", "Vowpal Wabbit", "River"]
    header("workload", "our averaging", *names)
    for cells in rest:
        row(*cells)
    print(f"\nGeometric mean over the fastest peer: {statistics.geometric_mean(leads):.1f}×")
    predicting_and_scaling()


def predicting_and_scaling():
    X, y = noisy(10**6, 100)
    models = ours(1, False).fit(X, y), Perceptron(max_iter=1).fit(X, y)
    header("job", "ours", "compared with", "ratio")
    for name, rows, repeats in ("predict 1,000,000 × 100", X, 1), ("predict one row", X[:1], 2000):
        calls = [
            lambda m=m, rows=rows, n=repeats: [m.predict(rows) for _ in range(n)] for m in models
        ]
        mine, theirs = (1000 * t / repeats for t, _ in race(calls, RUNS))
        row(
            name, f"{mine:.3g} ms", f"scikit-learn, {theirs:.3g} ms", f"{theirs / mine:.1f}× faster"
        )
    X, y = noisy(10**7, 50)
    (small, _), (large, _) = race(
        [lambda n=n: ours(5, False).fit(X[:n], y[:n]) for n in (10**6, 10**7)], RUNS
    )
    row(
        "fit 10,000,000 × 50",
        f"{large:.2f} s",
        f"a tenth of the rows, {small:.3f} s",
        f"{large / small:.1f}× as long",
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main()
