"""Draw a problem from a seed: whole numbers, on the two sides of a hidden hyperplane."""

import math
from itertools import repeat

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.teaching.setup import Setup
from rosenblatt.teaching.stepper import Stepper
from rosenblatt.teaching.tracer import Tracer

FEW_ROWS = 1000
"""Up to so many are all different, where there is room for that."""
EFFORT = 150_000
"""In passes over a few rows. It is a count and not a time, so a seed gives one answer."""
TRY_COST, PATIENCE = 15, 150


class Draw:
    def __init__(self, n: int, d: int, seed: int, updates: int = 0) -> None:
        """The numbers are as small as leaves room for the rows, and for so many `updates`."""
        self.n, self.d, self.bits = n, d, np.random.PCG64(seed)  # NumPy keeps this stream for ever.
        roomy = (r for r in range(4, 100) if (2 * r + 1) ** min(d, 9) >= 8 * n and r * r >= updates)
        self.reach = next(roomy, 100)
        self.distinct = n <= FEW_ROWS and (2 * self.reach + 1) ** min(d, 9) >= 4 * n

    def below(self, top: int, count: int) -> Array:
        return (self.bits.random_raw(count) % np.uint64(top)).astype(np.int64)

    def afresh(self) -> Array:
        """A new hyperplane, and rows for it."""
        self.w, self.b = (
            self.below(11, self.d) - 5,
            self.below(2 * self.reach + 1, 1)[0] - self.reach,
        )
        if abs(self.b) >= self.reach * abs(self.w).sum() / 2:  # One class would be rare, or empty.
            return self.afresh()
        return self.filled(np.zeros((self.n, self.d), np.int64), np.arange(self.n))

    def filled(self, X: Array, rows: Array) -> Array:
        """With these rows drawn anew. None is so near the hyperplane that a run would be long."""
        X, gap = X.copy(), math.isqrt(int(self.w @ self.w) * self.reach**2) // 30
        while len(rows):
            fresh = self.below(2 * self.reach + 1, len(rows) * self.d).reshape(-1, self.d)
            X[rows] = fresh - self.reach
            rows = rows[abs(X[rows] @ self.w + self.b) <= gap]
            if self.distinct and not len(rows):
                _, first = np.unique(X, axis=0, return_index=True)
                rows = np.setdiff1d(np.arange(self.n), first)
        return X

    def signs(self, X: Array) -> Array:
        return np.where(X @ self.w + self.b > 0, 1, -1)

    def separable(self) -> Array:
        while len(np.unique(self.signs(X := self.afresh()))) < 2:
            pass
        return X

    def with_updates(self, fewest: int, most: int) -> Array | None:
        """Rows on which the default run makes so many updates, if a short search finds some.

        A run that is too long loses its last mistakes, and one that is too short tries a new row.
        """
        spent, cost = 0, 1 + self.n * self.d // 200
        while spent < EFFORT:
            X, best, longest = self.separable(), None, 0
            for _ in range(PATIENCE):
                rows, passes = _run(X, self.signs(X), most + 1, (EFFORT - spent) // cost)
                spent += cost * (TRY_COST + passes)
                if spent >= EFFORT:
                    break
                if len(np.unique(self.signs(X))) == 2:
                    if fewest <= len(rows) <= most:
                        return X
                    if len(rows) >= longest:
                        best, longest = X, min(len(rows), fewest)
                if best is None or (len(rows) > most and best is X):
                    X = self.filled(X, np.unique(rows[most:]))
                else:
                    X = self.filled(best, self.below(self.n, 1))
        return None

    def flipped(self, y: Array, count: int) -> Array:
        y = y.copy()
        y[np.argsort(self.bits.random_raw(self.n), kind="stable")[:count]] *= -1
        return y


def _run(X: Array, y: Array, max_updates: int, max_passes: int) -> tuple[Array, int]:
    """The row of each update of the default run, and its number of passes."""
    setup = Setup(X.astype(float), y, np.zeros(X.shape[1] + 1), 1.0, dual=False, intercept=True)
    tracer, passes = Tracer(Stepper(setup), max_updates), 1
    for order in repeat(np.arange(len(y), dtype=np.uint32), max_passes):
        if not tracer.visit(order):
            break
        passes += 1
    return tracer.update_rows(), passes
