"""Blocks of rows, dense or sparse."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import NDArray

from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import quoted
from rosenblatt.core.numbers import not_finite

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Array = NDArray[Any]
Values: TypeAlias = "Array | csr_array"
"""Rows of numbers, dense or sparse."""


@dataclass(frozen=True)
class Filled:
    """The rows X + marks @ values, which may be far too many numbers to lay out."""

    X: Values
    marks: Array
    values: "csr_array"

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.X.shape)

    def __getitem__(self, rows: Array | slice) -> "Filled":
        return Filled(self.X[rows], self.marks[rows], self.values)

    def laid_out(self) -> Values:
        more = type(self.values)(self.marks, dtype=self.X.dtype) @ self.values
        return self.X + (more if is_sparse(self.X) else more.toarray())


Features: TypeAlias = "Values | Filled"


def require_finite(X: Values, names: Sequence[str] | None = None, first_row: int = 0) -> None:
    if X.dtype.kind != "f":
        return
    for block in blocks(X):
        part = X[block]
        if not np.isfinite(part.data if is_sparse(part) else part).all():
            if is_sparse(part):
                cells = part.tocoo()
                first = np.argmin(np.isfinite(cells.data))
                i, j = cells.row[first], cells.col[first]
            else:
                i, j = np.argwhere(~np.isfinite(part))[0]
            where = place(first_row + block.start + i, int(j) if names is None else names[j])
            raise DataError(f"{where}: {not_finite(part[i, j])}")


def place(row: int, column: str | int) -> str:
    return f"row {row}, column {quoted(column) if isinstance(column, str) else column}"


def blocks(X: Values, cells: int = 2**17) -> Iterator[slice]:
    """Slices of rows that each hold about so many stored numbers."""
    n = X.shape[0]
    step = max(1, cells * n // max(1, X.size))
    return (slice(start, min(start + step, n)) for start in range(0, n, step))


def first_true(flags: Array) -> int | None:
    """The position of the first, if there is any."""
    return int(flags.argmax()) if flags.any() else None


def numbered(names: Iterable[str]) -> tuple[list[str], Array]:
    """The different names as they first come, and the number of each among them.

    >>> numbered(["b", "a", "b"])
    (['b', 'a'], array([0, 1, 0], dtype=int32))
    """
    places: dict[str, int] = {}
    codes = np.fromiter((places.setdefault(name, len(places)) for name in names), np.int32)
    return list(places), codes


def is_sparse(X: object) -> TypeGuard["csr_array"]:
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and bool(sparse.issparse(X))


def is_dask(X: object) -> bool:
    return hasattr(X, "__dask_graph__")


def dense(X: Values) -> Array:
    array: Array = X.toarray() if is_sparse(X) else X
    return array


def stacked(parts: Sequence[Values]) -> Values:
    """Dense or sparse blocks of rows, one below another."""
    if len(parts) == 1:
        return parts[0]
    if not any(map(is_sparse, parts)):
        return np.concatenate(parts)
    from scipy import sparse

    return sparse.vstack([sparse.csr_array(part) for part in parts], format="csr")


def plain_dot(X: Array, w: Array) -> Array:
    """X @ w, with each sum taken from left to right as a hand-written loop takes it."""
    if len(X) < len(w):
        return np.cumsum(X * w, axis=1)[:, -1]
    total: Array = X[:, 0] * w[0]
    for j in range(1, len(w)):
        total += X[:, j] * w[j]
    return total


def height(X: Any) -> int:
    """The number of rows in any container. A sparse matrix has no `len`."""
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)


def is_table(data: object) -> bool:
    """Whether it has columns of its own, as opposed to being rows of numbers."""
    kind = type(data)
    named = isinstance(data, Mapping) and not is_sparse(data)
    return named or hasattr(kind, "columns") or hasattr(kind, "read_all")


def numpy_types(X: Any) -> set[np.dtype[Any]]:
    """Those of a pandas frame whose columns are all NumPy's numbers or booleans; else none."""
    if not (is_table(X) and hasattr(X, "iloc")) or is_dask(X):
        return set()
    kinds = set(X.dtypes)
    return kinds if all(isinstance(x, np.dtype) and x.kind in "biuf" for x in kinds) else set()


quiet_underflow = np.errstate(under="ignore")
"""A decorator. Our bounds allow for underflow, whatever the caller has asked of `np.seterr`."""


def runs_of(indptr: Array, rows: Array) -> tuple[Array, Array]:
    """For some rows of a CSR layout: where their entries are, and their own `indptr`.

    >>> runs_of(np.array([0, 2, 3]), np.array([1, 0, 0]))
    (array([2, 0, 1, 0, 1]), array([0, 1, 3, 5]))
    """
    lengths = np.diff(indptr)[rows]
    own = np.append(0, lengths.cumsum())
    return np.arange(own[-1]) + np.repeat(indptr[rows] - own[:-1], lengths), own


def cut_into(values: Array, lengths: Sequence[int]) -> list[Array]:
    """Runs of these lengths, which add up to its own."""
    return np.split(values, np.cumsum(lengths[:-1], dtype=int))
