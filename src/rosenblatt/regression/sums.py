"""Sums and differences of rows, in which each float is still the one nearest its true number."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import chain

import numpy as np
from scipy import sparse

from rosenblatt.core.arrays import Array, dense
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.matrix import Matrix, Row
from rosenblatt.core.numbers import Number, nearest_float

WHOLE = 2**53
"""Floats hold every whole number up to this."""
LONG_BITS = 4096
STEP = 2**17
"""So many exact sums are made between looks at the clock."""

Ratios = tuple[Array, Array]
"""Numerators and denominators, as Python's integers."""


def as_ratios(numbers: Sequence[Number]) -> Ratios:
    halves = np.fromiter(chain.from_iterable(x.as_integer_ratio() for x in numbers), object)
    return halves[::2], halves[1::2]


def nearest_floats(above: Array, below: Array) -> Array:
    """Python divides two integers of any size to the nearest float."""
    try:
        return np.asarray(above / below, float)
    except OverflowError:
        return np.array([nearest_float(Fraction(*x)) for x in zip(above, below, strict=True)])


def _rational(x: Number) -> int | Fraction:
    if isinstance(x, int | Fraction):
        return x
    above, below = x.as_integer_ratio()
    return above if below == 1 else Fraction(above, below)


@dataclass(frozen=True)
class Addend:
    """A row of X for each row of a sum, times 1, -1 or 0."""

    X: Matrix
    rows: Array
    signs: Array

    @classmethod
    def of(cls, X: Matrix, rows: Array, signs: Array | int = 1) -> "Addend":
        return cls(X, rows, np.broadcast_to(signs, len(rows)))

    def take(self, some: Array, signs: Array | int = 1) -> "Addend":
        return Addend(self.X, self.rows[some], self.signs[some] * signs)

    def floats(self, width: int) -> tuple["sparse.csr_array", Array]:
        """With any further columns of zeros, and whether each column has its true numbers."""
        values = sparse.csr_array(self.X.values.astype(np.float64, copy=False))[self.rows]
        if np.any(self.signs != 1):
            values.data *= np.repeat(self.signs, np.diff(values.indptr))
        values.resize((len(self.rows), width))
        exact = np.array(
            [j >= self.X.shape[1] or self.X.holds_exactly(j) for j in range(width)], bool
        )
        if self.X.values.dtype.kind in "iu":
            exact[values.indices[abs(values.data) >= WHOLE]] = False
        return values, exact

    def numbers(self, rows: Array, columns: list[int]) -> list[list[Number]]:
        """For each of these columns, its true numbers in some rows of X."""
        if all(map(self.X.holds_exactly, columns)):
            return list(dense(self.X.values[rows][:, columns]).T.tolist())
        exact = self.X.exact_rows(rows)
        return [[row.get(j, 0) for row in exact] for j in columns]


def difference(X: Matrix, first: Array, second: Array, deadline: Deadline) -> Matrix:
    return summed([Addend.of(X, first), Addend.of(X, second, -1)], deadline)


def summed(addends: Sequence[Addend], deadline: Deadline) -> Matrix:
    """As wide as the widest. A column is added again, exactly, if floats would round it twice."""
    width = max(addend.X.shape[1] for addend in addends)
    parts, flags = zip(*(addend.floats(width) for addend in addends), strict=True)
    exact = np.all(flags, axis=0)
    unrounded = exact.copy()
    for part in parts:
        long = (part.data != np.rint(part.data)) | (abs(part.data) >= WHOLE / len(parts))
        unrounded[part.indices[long]] = False

    doubtful = np.flatnonzero(~unrounded & ~(exact & (len(parts) <= 2)))
    met = reduce(operator.add, ((part[:, doubtful] != 0).astype(np.int32) for part in parts))
    again = doubtful[np.unique(met.indices[met.data > 1 + exact[doubtful][met.indices]])]
    sums = reduce(operator.add, parts)
    sums.data[np.isin(sums.indices, again)] = 0
    sums.eliminate_zeros()
    unrounded |= exact & (np.bincount(sums.indices, minlength=width) == 0)
    if len(again):
        cells, unrounded[again] = _exactly(addends, again.tolist(), deadline)
        sums = sums + sparse.csr_array((cells.data, again[cells.indices], cells.indptr), sums.shape)
    return Matrix(sums.sorted_indices(), None, _Sums(addends), unrounded.__getitem__)


def _exactly(
    addends: Sequence[Addend], columns: list[int], deadline: Deadline
) -> tuple["sparse.csr_array", Array]:
    """The nearest floats to the sums in these columns, and which columns are all truly 0."""
    parts, zero, height = [], np.ones(len(columns), bool), len(addends[0].rows)
    for some in np.array_split(np.arange(height), height * len(columns) // STEP + 1):
        part = np.empty((len(some), len(columns)))
        needed = [np.unique(addend.rows[some], return_inverse=True) for addend in addends]
        found = (x.numbers(rows, columns) for x, (rows, _) in zip(addends, needed, strict=True))
        for k, terms in enumerate(zip(*found, strict=True)):
            deadline.check()
            numerators, denominator = _over_one_denominator(terms)
            total = np.zeros(len(some), object)
            for addend, (_, places), above in zip(addends, needed, numerators, strict=True):
                np.add(total, above[places], out=total, where=addend.signs[some] > 0)
                np.subtract(total, above[places], out=total, where=addend.signs[some] < 0)
            part[:, k] = nearest_floats(total, np.full(len(some), denominator, object))
            zero[k] &= not total.any()
        parts.append(sparse.csr_array(part))
    return sparse.vstack(parts, format="csr"), zero


def _over_one_denominator(terms: Sequence[list[Number]]) -> tuple[list[Array], int]:
    """Decimals and floats have a short one. Fractions that have none stay as they are, over 1."""
    ratios, common = list(map(as_ratios, terms)), 1
    for denominator in set().union(*(below for _, below in ratios)):
        if (common := math.lcm(common, denominator)).bit_length() > LONG_BITS:
            return [np.array([Fraction(x) for x in numbers], object) for numbers in terms], 1
    return [above * (common // below) for above, below in ratios], common


@dataclass(frozen=True)
class _Sums:
    """Gives the true numbers of some rows."""

    addends: Sequence[Addend]

    def __call__(self, rows: Array) -> list[Row]:
        totals: list[dict[int, int | Fraction]] = [{} for _ in rows]
        for addend in self.addends:
            exact, signs = addend.X.exact_rows(addend.rows[rows]), addend.signs[rows].tolist()
            for total, sign, row in zip(totals, signs, exact, strict=True):
                for j, cell in row.items() if sign else ():
                    x = _rational(cell) if sign > 0 else -_rational(cell)
                    total[j] = total[j] + x if j in total else x
        return [{j: x for j, x in total.items() if x} for total in totals]
