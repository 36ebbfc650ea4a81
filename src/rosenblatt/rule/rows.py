"""The kinds of rows that the rule runs on. They differ only in how to score a row and add it.

`score` is the plain sum, from left to right, and it defines every decision. `estimate` is a
quicker sum with a bound on how far it can be from the plain one. `seek` finds the next row to
visit, and fetches later ones into the cache.
"""

import math
from typing import Any, NamedTuple, Protocol

import numpy as np

from rosenblatt.core.arrays import Array, Values, is_sparse
from rosenblatt.core.errors import DataError
from rosenblatt.rule.compiler import by_kind, hook, inlined
from rosenblatt.rule.state import CACHE_LINE
from rosenblatt.rule.vectors import add_multiple, prefetch, sums

AHEAD = 16


class Rows(Protocol):
    """A named tuple of arrays. Compiled code also calls any other function below that it has."""

    def score(self, w: Array, i: int) -> float: ...

    def add(self, w: Array, i: int, step: float) -> None: ...


@by_kind
def score(rows: Rows, w: Array, i: int) -> float:
    return rows.score(w, i)


@by_kind
def add(rows: Rows, w: Array, i: int, step: float) -> None:
    rows.add(w, i, step)


@by_kind
def estimate(rows: Rows, w: Array, i: int) -> tuple[float, float]:
    return score(rows, w, i), 0


@by_kind
def seek(rows: Rows, order: Array, t: int) -> int:
    return t


@by_kind
def places(rows: Any, i: int) -> range:
    """Where row i's values are stored. `entry` gives the column and the value at each place."""
    return rows.places(i)  # type: ignore[no-any-return]


@by_kind
def entry(rows: Any, i: int, p: int) -> tuple[int, float]:
    return rows.entry(i, p)  # type: ignore[no-any-return]


@hook
def allow(rows: Rows, i: int, rate: float) -> float:
    """How much of an update row i may make. A bound on α goes here."""
    return rate


@hook
def shrink(rows: Rows, w: Array) -> None:
    """Called at each visit, after the score and before any update. A penalty goes here."""


@inlined
def dot(w: Array, x: Array) -> float:
    total = 0
    for j in range(len(x)):
        total += w[j] * x[j]
    return w.dtype.type(total)  # type: ignore[no-any-return]


@inlined
def epsilon(array: Array) -> float:
    """As `np.finfo` gives it. That would make the cached code import SciPy."""
    return 2.0**-23 if array.itemsize == 4 else 2.0**-52


@inlined
def rounding(w: Array, x: Array) -> float:
    """How far a vector sum can be from `dot`, as a share of Σ|w·x|."""
    steps = len(x) + 2
    if w.itemsize == 4:  # `dot` adds in double precision, and vectors have eight lanes or more.
        steps = min(steps, len(x) // 8 + 20)
    return steps * epsilon(x)


@inlined
def quick_dot(w: Array, x: Array) -> tuple[float, float]:
    """w·x summed in any order, and the most by which that can differ from `dot`."""
    total, size = sums(w, x)
    return np.float64(total), np.float64(size) * rounding(w, x)


@inlined
def add_scaled(w: Array, x: Array, step: float) -> None:
    add_multiple(w, x, w.dtype.type(step))


@inlined
def fetch(array: Array, start: int, count: int) -> None:
    first: Any = np.int64(start) * array.itemsize
    size: Any = min(np.int64(count) * array.itemsize, 4096)
    prefetch(array, first, first + size + CACHE_LINE)


class Dense(NamedTuple):
    X: Array

    def score(self, w: Array, i: int) -> float:
        return dot(w, self.X[i])

    def estimate(self, w: Array, i: int) -> tuple[float, float]:
        return quick_dot(w, self.X[i])

    def add(self, w: Array, i: int, step: float) -> None:
        add_scaled(w, self.X[i], step)

    def places(self, i: int) -> range:
        return range(self.X.shape[1])

    def entry(self, i: int, p: int) -> tuple[int, float]:
        return p, self.X[i, p]

    def seek(self, order: Array, t: int) -> int:
        if t + AHEAD < len(order):
            fetch(self.X, order[t + AHEAD] * self.X.shape[1], self.X.shape[1])
        return t


class Sparse(NamedTuple):
    """The arrays of a CSR matrix, with unsigned indices."""

    data: Array
    indices: Array
    indptr: Array

    def score(self, w: Array, i: int) -> float:
        total = 0.0
        for p in range(self.indptr[i], self.indptr[i + 1]):
            total += w[self.indices[p]] * self.data[p]
        return w.dtype.type(total)  # type: ignore[no-any-return]

    def add(self, w: Array, i: int, step: float) -> None:
        step = w.dtype.type(step)
        for p in range(self.indptr[i], self.indptr[i + 1]):
            w[self.indices[p]] += step * self.data[p]

    def places(self, i: int) -> range:
        return range(self.indptr[i], self.indptr[i + 1])

    def entry(self, i: int, p: int) -> tuple[int, float]:
        return self.indices[p], self.data[p]

    def seek(self, order: Array, t: int) -> int:
        if t + AHEAD < len(order):
            fetch(self.indptr, order[t + AHEAD], 0)
            i = order[t + AHEAD // 4]
            start, count = self.indptr[i], self.indptr[i + 1] - self.indptr[i]
            fetch(self.data, start, count)
            fetch(self.indices, start, count)
        return t


class Gram(NamedTuple):
    """The dual form. X is the Gram matrix, and w[j] holds α_j·y_j."""

    X: Array

    def score(self, w: Array, i: int) -> float:
        return dot(w, self.X[i])

    def estimate(self, w: Array, i: int) -> tuple[float, float]:
        return quick_dot(w, self.X[i])

    def add(self, w: Array, i: int, step: float) -> None:
        w[i] += step


class LazyGram(NamedTuple):
    """The dual form, with each Gram entry x_j·x_i computed when it is needed."""

    X: Array

    def score(self, w: Array, i: int) -> float:
        total = 0
        for j in range(len(w)):
            if w[j] != 0:
                total += w[j] * dot(self.X[j], self.X[i])
        return total

    def add(self, w: Array, i: int, step: float) -> None:
        w[i] += step


class Scored(NamedTuple):
    """The dual form on a block of rows. X is its kernel matrix, and w[i] is row i's score."""

    X: Array
    room: Array
    """How many more updates each row may make: the bound on α of a soft margin."""

    def score(self, w: Array, i: int) -> float:
        return w[i]  # type: ignore[no-any-return]

    def add(self, w: Array, i: int, step: float) -> None:
        add_scaled(w, self.X[i], step)

    def allow(self, i: int, rate: float) -> float:
        return _within_bound(self.room, i, rate)


@inlined
def _within_bound(room: Array, i: int, rate: float) -> float:
    room[i] -= 1
    return rate if room[i] >= 0 else 0.0


class ScoredOnDemand(NamedTuple):
    """As `Scored`, for the RBF kernel. A row of its matrix is made when that row first updates."""

    columns: Array
    """Of the data."""
    gamma: float
    made: Array
    """The rows of the matrix so far."""
    slots: Array
    """Where each row's is, or -1. The last entry counts them."""
    room: Array

    def score(self, w: Array, i: int) -> float:
        return w[i]  # type: ignore[no-any-return]

    def allow(self, i: int, rate: float) -> float:
        return _within_bound(self.room, i, rate)

    def add(self, w: Array, i: int, step: float) -> None:
        if self.slots[i] < 0:
            self.slots[i] = self.slots[len(w)]
            self.slots[len(w)] += 1
            _gaussian(self.made[self.slots[i]], self.columns, i, self.gamma)
        add_scaled(w, self.made[self.slots[i]], step)


@inlined
def _gaussian(values: Array, columns: Array, i: int, gamma: float) -> None:
    """exp(-gamma·‖x - x_i‖²) for every row x."""
    for k in range(len(values)):
        values[k] = 0
    for j in range(len(columns)):
        own = columns[j, i]
        for k in range(len(values)):
            values[k] += (columns[j, k] - own) * (columns[j, k] - own)
    for k in range(len(values)):
        values[k] = math.exp(-gamma * values[k])


def as_rows(X: Values) -> Dense | Sparse:
    """Wrap a float array or CSR matrix. C-ordered arrays are not copied."""
    if not is_sparse(X):
        return Dense(frozen(X))
    indices, indptr = (frozen(a).view(f"u{a.itemsize}") for a in (X.indices, X.indptr))
    spans = len(indptr) == X.shape[0] + 1 and indptr[-1] <= min(len(indices), len(X.data))
    if not spans or np.any(indptr[1:] < indptr[:-1]) or _reach(indices) > X.shape[1]:
        raise DataError("the sparse matrix is damaged: it has an index outside its shape")
    return Sparse(frozen(X.data), indices, indptr)


def _reach(indices: Array) -> int:
    return int(indices.max()) + 1 if len(indices) else 0


def frozen(array: Array) -> Array:
    """A read-only, C-ordered view, so that one compiled loop serves every kind of array."""
    view = np.require(array, requirements=["C", "A", "E"]).view()
    view.flags.writeable = False
    return view
