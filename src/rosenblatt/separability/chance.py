"""How likely it is that rows would be separable whatever their labels."""

import math
from collections import Counter

import numpy as np

from rosenblatt.core.arrays import Array, dense, is_sparse
from rosenblatt.solver.oracle import Problem

USUAL_SPREAD = 3
"""A fair coin gives class sizes within so many standard deviations of even."""
NEGLIGIBLE, MOST_WORK = 0.001, 10**9
"""The rank is not worked out for a smaller chance, or if it would take more multiplications."""
FEW_COPIES = 0.1
"""Up to this share of the rows, repeats are an accident, and each counts once."""
ROUNDING = 1e-10
"""A singular value under this share of the largest counts as 0."""


def chance_of_separation(n_rows: int, n_weights: int) -> float:
    """The share of all labellings of rows in general position that a hyperplane separates.

    It is the chance of fewer than `n_weights` heads in `n_rows - 1` tosses of a coin.

    >>> chance_of_separation(4, 3)
    0.875
    """
    n = n_rows - 1
    if n_weights > n:
        return 1.0
    if n <= 200:
        return sum(math.comb(n, k) for k in range(n_weights)) / (1 << n)
    if 2 * n_weights > n + 1:
        return 1 - chance_of_separation(n_rows, n_rows - n_weights)
    whole = math.lgamma(n + 1) - n * math.log(2)
    heads = range(max(0, n_weights - 10 * math.isqrt(n)), n_weights)  # The rest add nothing.
    return math.fsum(math.exp(whole - math.lgamma(k + 1) - math.lgamma(n - k + 1)) for k in heads)


def chance_for_classes(sizes: tuple[int, int], width: int, intercept: bool) -> float | None:
    """The same for labels that are dealt at random to classes of these sizes.

    A rare class is far easier to split off than Cover's count says, since nearly all the
    labellings that it counts are even. With no intercept, that depends on where the origin lies.
    """
    n = sum(sizes)
    if suits_covers_count(sizes, width + intercept):
        return chance_of_separation(n, width + intercept)
    if not intercept:
        return None
    return chance_of_separation(round(2 * n * _columns_a_row(min(sizes) / n)), width + 1)


def suits_covers_count(sizes: tuple[int, int], n_weights: int) -> bool:
    n = sum(sizes)
    return abs(sizes[0] - sizes[1]) <= USUAL_SPREAD * math.sqrt(n) or n_weights >= n


def chance_for_problem(problem: Problem) -> float | None:
    """Rows in general position are the easiest to separate, so first see if even those would be."""
    n, width, intercept = problem.n_rows, problem.sample.width, problem.intercept
    most = chance_for_classes(problem.sizes, width, intercept)
    is_quick = n * width * min(n, width) <= MOST_WORK and not problem.sample.blocks.remote
    if most is None or most < NEGLIGIBLE or not is_quick:
        return most
    values = problem.shard().values
    rows = dense(values[:, np.unique(values.indices)] if is_sparse(values) else values).astype(
        float
    )
    if not np.isfinite(rows).all():
        return most

    distinct, copies = _distinct_rows(rows)
    n_dependent, rank = _dependent_rows(distinct, intercept)
    share = problem.sizes[0] / n
    sizes = (positive := round(share * n_dependent)), n_dependent - positive
    chance = chance_for_classes(sizes, rank - intercept, intercept) if n_dependent else 1.0
    if chance is None or n - len(distinct) <= FEW_COPIES * n:
        return chance
    return chance * float(np.prod(share**copies + (1 - share) ** copies))  # Copies must agree.


def _distinct_rows(rows: Array) -> tuple[Array, Array]:
    """And the copies of each. NumPy's `unique` takes seconds on very wide rows."""
    copies = Counter(row.tobytes() for row in rows + 0.0)  # Adding 0 makes -0 the same as 0.
    return np.array([np.frombuffer(row) for row in copies]), np.array(list(copies.values()))


def _dependent_rows(rows: Array, intercept: bool) -> tuple[int, int]:
    """The number and the rank of the rows that are combinations of others.

    Any other row, such as the only one with some level, can take either label whatever the rest do.
    """
    rows = _in_like_units(rows)
    if intercept:
        rows = np.column_stack([_in_like_units(rows - rows[0]), np.ones(len(rows))])
    left, singular, _ = np.linalg.svd(rows, full_matrices=False)
    basis = left[:, singular > ROUNDING * singular.max(initial=0)]
    free = int(np.count_nonzero(np.sum(basis**2, axis=1) > 1 - ROUNDING))
    return len(rows) - free, basis.shape[1] - free


def _in_like_units(rows: Array) -> Array:
    peaks = abs(rows).max(axis=0)
    scaled: Array = rows[:, peaks > 0] / peaks[peaks > 0]
    return scaled


def _columns_a_row(share: float) -> float:
    """Gardner's threshold: Gaussian rows become separable at so many columns for each row.

    It is the least mean of (Z - t·y)₊² over the bias t, where y is -1 in this share of the rows.
    """

    def beyond(t: float) -> float:
        density = math.exp(-t * t / 2) / math.sqrt(2 * math.pi)
        return (1 + t * t) * math.erfc(t / math.sqrt(2)) / 2 - t * density

    return min((1 - share) * beyond(k / 100) + share * beyond(-k / 100) for k in range(700))
