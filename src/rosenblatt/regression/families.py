"""Each family of regression as signed rows. Its estimates are finite unless a hyperplane gets some
of those rows right and none wrong."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from rosenblatt.core.arrays import Array, Values, blocks, is_sparse
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.errors import TooLargeError
from rosenblatt.core.matrix import Matrix, Row
from rosenblatt.core.numbers import negated
from rosenblatt.regression.design import MAX_CELLS, Family, Regression
from rosenblatt.solver.rationals import BIAS, Vector
from rosenblatt.solver.shards import Shard


@dataclass(frozen=True)
class CoefficientLayout:
    """Where the coefficients are among the columns of the signed rows."""

    constants: list[int]
    """The intercepts, or the thresholds."""
    starts: list[int]
    """Where each copy of X's columns begins."""
    width: int

    @classmethod
    def of(cls, model: Regression, effects: int = 0) -> "CoefficientLayout":
        """So many fixed effects come first. They have no place in a table."""
        width, intercept = model.design.matrix.shape[1], model.design.intercept
        if model.family in ("multinomial", "ordinal"):
            return cls.of_classes(model.family, width, len(model.classes), intercept)
        return cls([BIAS] if intercept else [], [effects], width)

    @classmethod
    def of_classes(
        cls, family: Family, width: int, count: int, intercept: bool
    ) -> "CoefficientLayout":
        first, copies = (
            (count - 1, 1) if family == "ordinal" else (intercept * (count - 1), count - 1)
        )
        return cls(list(range(first)), [first + k * width for k in range(copies)], width)

    def copies(self, column: int) -> list[int]:
        return [start + column for start in self.starts]

    def sources(self, columns: Iterable[int]) -> list[int]:
        """The columns of X from which these come."""
        first = self.starts[0]
        return sorted({(j - first) % self.width for j in columns if j >= first})

    def spread(self, values: Array) -> Array:
        """From a value for each column of X to one for each of the signed rows', or else 0."""
        return np.concatenate([np.zeros(self.starts[0]), *[values] * len(self.starts)])

    def tables(self, columns: Sequence[int]) -> list[list[int]]:
        """For each copy, its constants and then these columns of X."""
        shares = [self.constants[k :: len(self.starts)] for k in range(len(self.starts))]
        return [
            x + [start + j for j in columns] for x, start in zip(shares, self.starts, strict=True)
        ]


@dataclass(frozen=True)
class Signed:
    shard: Shard
    owners: Array
    """The row of X from which each signed row comes."""
    effects: int | None = None
    """If the rows are differences of those of X, the number of fixed effects that they keep."""

    def decided(self, rows: Array, plane: Vector, deadline: Deadline) -> tuple[Array, bool]:
        """The rows of X, when a hyperplane gets just these right; and whether that is complete."""
        return np.unique(self.owners[rows]), len(rows) == len(self.owners)


def binomial(X: Matrix, successes: Array, failures: Array) -> Signed:
    """x for a row with a success, and -x for one with a failure.

    A Poisson count of 0 is like a failure, and any other like both.
    """
    owners, sides = np.nonzero(np.column_stack([failures, successes]))
    rows = _compact(X)
    rows = rows if len(owners) == X.shape[0] else rows.take(owners)
    shard = Shard(rows, (2 * sides - 1).astype(np.int8), np.arange(len(owners)), rows.values)
    return Signed(shard, owners)


def multinomial(X: Matrix, classes: Array, count: int, intercept: bool) -> Signed:
    """A row's own class against each of the others."""
    cells = 2 * (count - 1) * (_stored(X.values) + len(classes))
    require_room(cells, "multinomial classes", "classes, or name one with positive=")
    owners, rivals = np.nonzero(classes[:, None] != np.arange(count))
    return against(X, owners, classes[owners], rivals, count, intercept)


def against(
    X: Matrix, owners: Array, classes: Array, rivals: Array, count: int, intercept: bool
) -> Signed:
    """Kesler's rows, (own class - rival class) ⊗ (1, x). The first class scores 0."""
    unit = sparse.eye_array(count, format="csr")[:, 1:]
    difference = unit[classes] - unit[rivals]
    return _blocks(X, owners, difference if intercept else difference[:, :0], difference)


def ordinal(X: Matrix, classes: Array, count: int) -> Signed:
    """x·b less the threshold below a row's class, and the threshold above it less x·b."""
    owners, above = np.nonzero(np.column_stack([classes > 0, classes < count - 1]))
    signs = sparse.csr_array(1.0 - 2 * above[:, None])
    thresholds = sparse.eye_array(count - 1, format="csr")[classes[owners] - 1 + above]
    return _blocks(X, owners, sparse.csr_array(thresholds.multiply(-signs)), signs)


def _blocks(
    X: Matrix, owners: Array, constants: "sparse.csr_array", factors: "sparse.csr_array"
) -> Signed:
    """For each owner, its constants and then factors ⊗ x. Each of those is 1, -1 or 0."""
    first, width, copies = constants.shape[1], X.shape[1], factors.shape[1]
    terms = _as_sparse(X.values)[np.repeat(owners, np.diff(factors.indptr))]
    lengths = np.diff(terms.indptr)
    terms.data *= np.repeat(factors.data, lengths)
    columns = terms.indices + np.repeat(factors.indices.astype(np.int64) * width, lengths)
    layout = terms.data, columns, terms.indptr[factors.indptr]
    values = sparse.csr_array(layout, (len(owners), copies * width))
    values = sparse.hstack([constants, values], format="csr").sorted_indices()

    def source(rows: Array) -> list[Row]:
        ones, signs = (Matrix(part).exact_rows(rows) for part in (constants, factors))
        for row, some, x in zip(ones, signs, X.exact_rows(owners[rows]), strict=True):
            for k, sign in some.items():
                row |= {
                    first + k * width + j: cell if sign > 0 else negated(cell)
                    for j, cell in x.items()
                }
        return ones

    def unrounded(column: int) -> bool:
        return column < first or X.holds_exactly((column - first) % width)

    rounded = X.source is not None or _has_long_integers(X.values)
    values = values.toarray() if _is_dense(values) else values
    matrix = Matrix(values, None, source if rounded else None, unrounded if X.source else None)
    return Signed(Shard.of_signed(matrix), owners)


def _has_long_integers(values: Values) -> bool:
    return values.dtype.kind in "iu" and max(int(values.max()), -int(values.min())) >= 2**53


def _stored(values: Values) -> int:
    return int(values.nnz if is_sparse(values) else np.count_nonzero(values))


def _is_dense(values: Values) -> bool:
    """Whether the products of a fit are quicker with the zeros laid out."""
    return bool(values.shape[1] < 32 or 6 * _stored(values) > values.shape[0] * values.shape[1])


def _as_sparse(values: Values, dtype: DTypeLike = np.float64) -> "sparse.csr_array":
    parts = [values] if is_sparse(values) else (values[block] for block in blocks(values, 2**20))
    return sparse.vstack([sparse.csr_array(part.astype(dtype)) for part in parts], format="csr")


def _compact(X: Matrix) -> Matrix:
    """Dense or sparse, as suits it. Sums of rows come sparse, however full they are."""
    if is_sparse(X.values) and X.shape[1] < 32 and 3 * X.values.nnz > X.shape[0] * X.shape[1]:
        return replace(X, values=X.values.toarray())
    if is_sparse(X.values) or _is_dense(X.values) or X.values.dtype == np.float16:
        return X
    return Matrix(_as_sparse(X.values, X.values.dtype), X.names, X.source, X.unrounded)


def require_room(cells: int, what: str, fewer: str) -> None:
    if cells > MAX_CELLS:
        raise TooLargeError(
            f"the {what} of this table put at least {cells:,} numbers in its signed rows, and the "
            f"limit is {MAX_CELLS:,}; take fewer rows or {fewer}"
        )
