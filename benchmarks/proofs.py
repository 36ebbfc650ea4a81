"""The exact verdict against SciPy's inexact one. Run: python benchmarks/proofs.py [--quick]

`--quick` leaves out the 45 pairs of Fashion-MNIST classes, which take some minutes.
"""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations
from multiprocessing import get_context
from statistics import median

import numpy as np
from common import fashion_pixels, header, race, row, timed

import rosenblatt as rb

LINPROG_SECONDS = 60


def gaussian(n, noise):
    """Rows labelled by a random hyperplane, with no gap left around it."""
    random = np.random.default_rng(0)
    X = random.normal(size=(n, 50))
    return X, X @ random.normal(size=50) + noise * random.normal(size=n) > 0


def fashion_pair(first, last):
    X, y = fashion_pixels("train")
    rows = (y == first) | (y == last)
    return X[rows], y[rows] == last


def prove(X, y, runs):
    """The verdict, the seconds to reach it, and the seconds to verify it."""
    [(seconds, verdict)] = race([lambda: rb.check(X, y)], runs)
    verifying, holds = timed(lambda: rb.verify(verdict.certificate, X, y))
    if not holds:
        sys.exit("a certificate failed")
    return verdict.status, seconds, verifying


def linprog_verdict(X, y):
    """Is y·(w·x + b) >= 1 feasible?"""
    from scipy.optimize import linprog

    rows = np.column_stack([X, np.ones(len(X))]) * np.where(y, -1.0, 1.0)[:, None]
    solved = linprog(
        np.zeros(rows.shape[1]),
        A_ub=rows,
        b_ub=-np.ones(len(rows)),
        bounds=(None, None),
        options={"time_limit": LINPROG_SECONDS},
    )
    return {0: "separable", 1: "out of time", 2: "inseparable"}.get(solved.status, "failed")


def against_linprog(name, X, y):
    status, ours, verifying = prove(X, y, 3)
    theirs, answer = timed(lambda: linprog_verdict(X, y))
    ratio = f"{'over ' * (answer == 'out of time')}{theirs / ours:.0f}×"
    row(name, status, f"{ours:.3f}", f"{theirs:.1f}, {answer}", ratio, f"{verifying:.1f}")


def million_rows(noise):
    """In a process of its own, whose peak includes Python, the libraries and the data."""
    X, y = gaussian(1_000_000, noise)
    seconds, verdict = timed(lambda: rb.check(X, y))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return verdict.status, f"{seconds:.2f}", f"{peak / 1e6:.0f}", f"{peak / X.nbytes:.2f}×"


def main():
    header("1,000,000 × 50", "`check`, s", "peak MB", "ratio to the data")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for cells in pool.map(million_rows, [0, 1]):
            row(*cells)

    header("four points", "`check`, ms")
    for name, y in ("AND", [0, 0, 0, 1]), ("XOR", [0, 1, 1, 0]):
        row(name, f"{1000 * prove([[0, 0], [0, 1], [1, 0], [1, 1]], y, 500)[1]:.2f}")

    header("data", "verdict", "`check`, s", "`linprog`, s", "ratio", "`verify`, s")
    against_linprog("100,000 × 50", *gaussian(100_000, 0))
    against_linprog("100,000 × 50, noisy labels", *gaussian(100_000, 1))
    against_linprog("Fashion-MNIST, 1 against 9", *fashion_pair(1, 9))

    if "--quick" not in sys.argv:
        proofs = [prove(*fashion_pair(*pair), 1) for pair in combinations(range(10), 2)]
        header("Fashion-MNIST pairs, 12,000 × 784", "proved", "median s", "slowest s", "total s")
        for status in sorted({status for status, _, _ in proofs}, reverse=True):
            times = [seconds for found, seconds, _ in proofs if found == status]
            row(status, len(times), *(f"{summary(times):.1f}" for summary in (median, max, sum)))


if __name__ == "__main__":
    main()
