"""Which rows seem to be tied: a regression by Newton's method, which drops the rows that run off.

The loss is -log(1 + s) for a score s above 0, and a parabola below. Like the logistic loss it has a
minimum only if there is no separation. Unlike it, it leaves no row with a residual that is
exponentially small, which would be of no use to a proof.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from rosenblatt.core.arrays import Array, Values, blocks, is_sparse
from rosenblatt.core.deadline import Deadline

STEPS = 80
RIDGE = 1e-12
SETTLED = 0.02


@dataclass(frozen=True)
class Balance:
    """Some rows, and positive weights α with which they seem to sum to 0."""

    rows: Array
    weights: Array


def balance(Z: Values, deadline: Deadline) -> Balance | None:
    """None if no rows seem to be tied, or floats cannot tell."""
    rows, plane = np.arange(Z.shape[0]), np.zeros(Z.shape[1])
    for _ in range(STEPS):
        if not len(rows) or (scores := Z @ plane).min() > 0:
            break
        root = 1 / (1 + np.maximum(scores, 0))
        residuals = root - np.minimum(scores, 0)
        hessian, scale = unit_gram(Z, root, deadline)
        if (factor := cholesky(hessian, RIDGE)) is None:
            break
        step = scale * linalg.cho_solve((factor, True), scale * (residuals @ Z), check_finite=False)
        moves = Z @ step
        # The step takes this share off each residual, and what it leaves is in balance. A row that
        # a hyperplane decides doubles its score at each step, and so loses all.
        shares = moves * root**2 / residuals
        if shares.max() < 0.9:
            return Balance(rows, residuals * (1 - shares))
        lengths, before = 0.5 ** np.arange(20), _loss(scores)
        plane += step * next((t for t in lengths if _loss(scores + t * moves) < before), 0)
        staying = np.flatnonzero(shares < 0.5)
        if abs(shares[staying]).max(initial=0) < SETTLED:
            rows, Z = rows[staying], Z[staying]
    return None


def _loss(scores: Array) -> float:
    wrong = np.minimum(scores, 0)
    return float((wrong**2 / 2 - wrong - np.log1p(scores - wrong)).sum())


def unit_gram(Z: Values, weights: Array, deadline: Deadline) -> tuple[Array, Array]:
    """MᵀM for M = diag(weights)·Z·diag(scale), and the scale that gives M columns of length 1."""
    gram = np.zeros((Z.shape[1], Z.shape[1]))
    for block in blocks(Z, 2**20):
        deadline.check()
        if is_sparse(part := Z[block]):
            part.data = part.data * np.repeat(weights[block], np.diff(part.indptr))
            gram += (part.T.tocsr() @ part).toarray()
        else:
            part = part * weights[block, None]
            gram += part.T @ part
    squares = gram.diagonal()
    scale = 1 / np.sqrt(np.where(squares > 2.0**-800, squares, 1))
    gram *= scale
    gram *= scale[:, None]
    return gram, scale


def cholesky(gram: Array, shift: float) -> Array | None:
    """The lower factor of gram + shift·I, if floats find that positive definite."""
    shifted = gram.copy()
    shifted[np.diag_indices(len(gram))] += shift
    factor, failed = linalg.lapack.dpotrf(shifted.T, lower=True, overwrite_a=True)
    return None if failed or not np.isfinite(factor.diagonal()).all() else np.asarray(factor)
