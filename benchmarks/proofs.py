"""The exact verdict against SciPy's inexact one. Run `python benchmarks/proofs.py`."""

import argparse
import gzip
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import combinations
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import numpy as np

import rosenblatt as rb

SECTIONS = ("memory", "tiny", "linprog", "pairs")


def timed(work, *args):
    start = time.perf_counter()
    result = work(*args)
    return time.perf_counter() - start, result


def table(title, header, rows):
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def gaussian(n, noise):
    """Rows labelled by a random hyperplane, with no gap left around it."""
    random = np.random.default_rng(0)
    X = random.normal(size=(n, 50))
    return X, X @ random.normal(size=50) + noise * random.normal(size=n) > 0


def fashion_pair(folder, first, last):
    def read(name, offset):
        with gzip.open(folder / f"train-{name}-ubyte.gz") as stream:
            return np.frombuffer(stream.read(), np.uint8, offset=offset)

    X, y = read("images-idx3", 16).reshape(-1, 784), read("labels-idx1", 8)
    rows = (y == first) | (y == last)
    return X[rows], y[rows] == last


def verified(verdict, X, y):
    seconds, holds = timed(rb.verify, verdict.certificate, X, y)
    if not holds:
        sys.exit("a certificate failed")
    return f"{seconds:.2f} s"


def linprog_verdict(X, y, limit):
    """Is y·(w·x + b) >= 1 feasible?"""
    from scipy.optimize import linprog

    rows = np.column_stack([X, np.ones(len(X))]) * np.where(y, -1.0, 1.0)[:, None]
    solved = linprog(
        np.zeros(rows.shape[1]),
        A_ub=rows,
        b_ub=-np.ones(len(rows)),
        bounds=(None, None),
        options={"time_limit": limit},
    )
    return {0: "separable", 1: "out of time", 2: "inseparable"}.get(solved.status, "failed")


def against_linprog(name, X, y, limit):
    runs = [timed(rb.check, X, y) for _ in range(3)]
    ours, verdict = median(seconds for seconds, _ in runs), runs[0][1]
    theirs, answer = timed(linprog_verdict, X, y, limit)
    ratio = f"{'over ' * (answer == 'out of time')}{theirs / ours:.0f}×"
    proof = verified(verdict, X, y)
    return name, verdict.status, f"{ours:.3f} s", f"{theirs:.1f} s, {answer}", ratio, proof


def million_rows(noise):
    """In a process of its own, whose peak includes Python, the libraries and the data."""
    X, y = gaussian(1_000_000, noise)
    seconds, verdict = timed(rb.check, X, y)
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    sizes = f"{X.nbytes / 1e6:.0f} MB", f"{peak / 1e6:.0f} MB", f"{peak / X.nbytes:.2f}×"
    return verdict.status, f"{seconds:.2f} s", *sizes


def tiny(name, y):
    X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    return name, f"{1000 * median(timed(rb.check, X, y)[0] for _ in range(500)):.2f} ms"


def one_pair(folder, pair):
    X, y = fashion_pair(folder, *pair)
    seconds, verdict = timed(rb.check, X, y)
    return (
        "{} against {}".format(*pair),
        verdict.status,
        f"{seconds:.2f} s",
        verified(verdict, X, y),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    parser.add_argument("--limit", type=float, default=60, help="seconds for each linprog")
    parser.add_argument("--fashion", type=Path, default="/usr/share/datasets/fashion-mnist")
    options = parser.parse_args()
    if {"linprog", "pairs"} & set(options.only) and not options.fashion.is_dir():
        parser.error("install Debian's dataset-fashion-mnist, or name its folder with --fashion")

    if "memory" in options.only:
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            header = "verdict", "check", "data", "peak of the process", "ratio"
            table("1,000,000 × 50", header, pool.map(million_rows, [0, 1]))
    if "tiny" in options.only:
        rows = [tiny("AND", [0, 0, 0, 1]), tiny("XOR", [0, 1, 1, 0])]
        table("Four points", ("labels", "check, median of 500"), rows)
    if "linprog" in options.only:
        cases = [
            ("100,000 × 50", *gaussian(100_000, 0)),
            ("100,000 × 50, noisy labels", *gaussian(100_000, 1)),
            ("Fashion-MNIST 1 against 9", *fashion_pair(options.fashion, 1, 9)),
        ]
        header = "data", "verdict", "check, median of 3", "linprog", "ratio", "verify"
        table("Against linprog", header, (against_linprog(*c, options.limit) for c in cases))
    if "pairs" in options.only:
        rows = map(partial(one_pair, options.fashion), combinations(range(10), 2))
        table("Fashion-MNIST, 12,000 × 784", ("classes", "verdict", "check", "verify"), rows)


if __name__ == "__main__":
    main()
