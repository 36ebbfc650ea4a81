"""A cheap proof that many rows are tied, with their exact span.

Let Z hold some signed rows, and weigh them by any α > 0, so that M = diag(α)·Z and r = Zᵀα. If
Zb ≥ 0, then ‖Mb‖ ≤ αᵀZb = r·b. So if the least singular value of M is above ‖r‖, b is 0. That takes
independent columns, so each of the others is first shown, exactly, to be a combination of them.
"""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse

from rosenblatt.core.arrays import Array, Values, is_sparse
from rosenblatt.regression.barrier import balance, cholesky, unit_gram
from rosenblatt.regression.span import Span
from rosenblatt.separability.regression.relations import (
    exact_relations,
    float_relations,
    nearly_holds,
)
from rosenblatt.solver.oracle import EPSILON, Oracle
from rosenblatt.solver.rationals import BIAS
from rosenblatt.solver.shards import FloatRows, Shard, spread
from rosenblatt.solver.working_set import centre

MAX_WIDTH = 4096
SAMPLE_CELLS = 2**21


@dataclass(frozen=True)
class Overlap:
    rows: Array
    """The rows that seem tied. There may be more."""
    rank: int = 0
    """What they seem to span."""
    span: Span = field(default_factory=Span)
    proved: bool = False
    near: frozenset[int] = frozenset()
    """Columns that, on these rows, are dependent to about twelve digits."""

    def fragile_given(self, decided: Array, span: Span) -> frozenset[int]:
        """Those columns, if the exact answer is not the one that floats saw."""
        alike = len(span.tails) == self.rank and not np.isin(self.rows, decided).any()
        return frozenset() if alike else self.near


def overlap(oracle: Oracle, shard: Shard) -> Overlap:
    """`shard` holds all the oracle's rows."""
    width = shard.values.shape[1]
    found = Overlap(np.empty(0, int))
    if width > MAX_WIDTH:
        return found
    enough = max(SAMPLE_CELLS * len(shard) // max(1, shard.values.size), 20 * width)
    if 2 * enough < len(shard):  # The span of a sample is often that of all the tied rows.
        chosen = np.sort(np.random.default_rng(0).choice(len(shard), enough, replace=False))
        found = _among(oracle, shard.take(chosen))
    return found if found.proved and len(found.rows) > enough // 2 else _among(oracle, shard)


def _among(oracle: Oracle, shard: Shard) -> Overlap:
    nothing, deadline = Overlap(np.empty(0, int)), oracle.deadline
    floats = shard.floats(slice(None))
    Z, middle = _centred(oracle, floats)
    if not Z.shape[1] or (found := balance(Z, deadline)) is None:
        return nothing
    if len(found.rows) < len(shard):
        shard, Z = shard.take(found.rows), Z[found.rows]
    weights = found.weights
    gram, scale = unit_gram(Z, weights, deadline)
    if (relations := float_relations(Z, weights, gram, scale)) is None:
        return nothing

    first = BIAS if oracle.intercept else 0
    guesses = {k + first: _uncentred(v, middle, first) for k, v in relations.items()}
    planes = exact_relations(oracle, shard, guesses)
    basis = np.setdiff1d(np.arange(Z.shape[1]), list(relations))
    seen = Overlap(shard.numbers, len(basis))
    if failed := [guesses[j] for j in guesses.keys() - planes.keys()]:
        near = (np.flatnonzero(x[:-1]).tolist() for x in failed if nearly_holds(shard, x))
        return replace(seen, near=frozenset().union(*near))
    if not _is_proved(middle, weights @ Z, weights, gram, scale, basis):
        return seen
    return replace(seen, span=Span.under(planes, (basis + first).tolist()), proved=True)


def _centred(oracle: Oracle, floats: FloatRows) -> tuple[Values, Array]:
    """The rows y·(1, u - middle), and the middle. With no intercept they are y·u."""
    values, signs = floats.values, floats.signs.astype(np.float64)[:, None]
    middle = np.zeros(values.shape[1])
    if is_sparse(values):
        middle = centre(oracle.coordinates, floats) * oracle.intercept
        Z = values.copy()
        Z.data -= middle[Z.indices]
        Z = sparse.hstack([np.ones((len(signs), 1)), Z], format="csr") if oracle.intercept else Z
        Z.data *= np.repeat(signs, np.diff(Z.indptr))
    elif oracle.intercept:
        middle = np.median(values[spread(np.arange(len(values)), 255)], axis=0)
        Z = np.column_stack([np.ones(len(values)), values])
        Z[:, 1:] -= middle
        Z *= signs
    else:
        Z = values * signs
    return Z, np.append(0, middle) if oracle.intercept else middle


def _uncentred(relation: Array, middle: Array, first: int) -> Array:
    """As weights for u, and then the bias."""
    if first != BIAS:
        return np.append(relation, 0)
    bias = relation[0] - relation @ middle
    noise = 1e-11 * (abs(relation[0]) + abs(relation) @ abs(middle))
    return np.append(relation[1:], bias * (abs(bias) > noise))


def _is_proved(
    middle: Array, sums: Array, weights: Array, gram: Array, scale: Array, basis: Array
) -> bool:
    """Whether, in the basis columns, the true M has σ_min > ‖r‖, whatever rounding has done.

    M has columns of length 1 at most. Each bound below is at least twice the first-order one.
    """
    n, p = len(weights), len(basis)
    size = math.sqrt(p)
    # A number is rounded once as it is read, and again as it is centred.
    drift = 2 * EPSILON * (size + np.linalg.norm(weights) * np.linalg.norm((middle * scale)[basis]))
    drift += 2.0**-500 * n * p * (1 + weights.max())  # Underflow, for a scale under 2**400
    imbalance = np.linalg.norm((scale * sums)[basis]) * 1.01
    imbalance += math.sqrt(n) * ((n + 2) * EPSILON * size + drift)
    # Forming MᵀM and factoring it each move its eigenvalues by at most ε/2 · terms · trace.
    least = 1.01 * (imbalance + drift) ** 2 + (n + p + 8) * EPSILON * p
    return not p or cholesky(gram[np.ix_(basis, basis)], -float(least)) is not None
