"""The things that score rows. Predicting needs no compiled code."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import DTypeLike

from rosenblatt.core.arrays import Array, Values, blocks, dense, is_sparse
from rosenblatt.core.errors import DataError
from rosenblatt.core.progress import in_turn
from rosenblatt.rule.settings import AnyKernel

MAX_WEIGHTS = 2**28
BYTES_A_WEIGHT = 32


def winners(scores: Array) -> Array:
    """The class number of each row. With two classes, a score of 0 is positive."""
    return (scores[:, 0] >= 0).view(np.uint8) if scores.shape[1] == 1 else scores.argmax(axis=1)


def flattened(scores: Array) -> Array:
    """As callers get them: with two classes, one score for each row."""
    return scores[:, 0] if scores.shape[1] == 1 else scores


@dataclass(frozen=True)
class Linear:
    w: Array
    """Dense, except in an estimator that was told to `sparsify`."""
    b: Array

    @classmethod
    def zeros(
        cls, n_classes: int, width: int, dtype: DTypeLike, unit: str = "features"
    ) -> "Linear":
        """One row of weights for two classes, and otherwise one for each class."""
        k = 1 if n_classes == 2 else n_classes
        if k * width > MAX_WEIGHTS:
            raise DataError(
                f"{n_classes:,} classes and {width:,} {unit} need {k * width:,} weights, about "
                f"{k * width * BYTES_A_WEIGHT / 1e9:,.0f} GB in training, and the limit is "
                f"{MAX_WEIGHTS:,} weights; use fewer classes or fewer {unit}"
            )
        return cls(np.zeros((k, width), dtype), np.zeros(k))

    def scores(self, X: Values) -> Array:
        w = dense(self.w).astype(X.dtype, copy=False)
        scores: Array = X @ w.T + self.b
        if len(w) == 1 and len(scores) and not is_sparse(X):
            # Training judges a row by the plain sum, so a score within rounding of 0 must too.
            size = abs(X[:: len(X) // 16 + 1]).max() * abs(w).sum()
            close = np.flatnonzero(abs(scores) < size * (1e-5 if X.itemsize == 4 else 1e-13))
            if len(close):
                for rows in np.array_split(close, len(close) // 1024 + 1):
                    sums = np.cumsum(X[rows] * w, axis=1, dtype=float)[:, -1:]
                    scores[rows] = sums.astype(X.dtype) + self.b
        return scores


@dataclass(frozen=True)
class Voted:
    """Freund and Schapire's vote: all the weights of a run, each by how long it lasted.

    The weights are kept as the updates that lead from one to the next.
    """

    start: Linear
    support: Values
    """The rows that caused updates."""
    log: Array
    """For each update: the visits before it, its row in `support`, and the weights it moved."""
    steps: Array
    bias_steps: Array
    visits: Array
    joint: bool

    def scores(self, X: Values) -> Array:
        """The share of the vote: from -1 to 1 for each machine, or of each class if joint."""
        scores = np.empty((X.shape[0], len(self.visits)))
        size = max(1, 2**21 // max(1, len(self.log)))
        count = self._joint_vote if self.joint else self._vote
        for some in in_turn("Counting the votes", X.shape[0], size):
            rows = X[some].astype(float)
            products = dense(self.support @ rows.T)[self.log[:, 1]]
            changes = self.steps[:, None] * products + self.bias_steps[:, None]
            scores[some] = count(self.start.scores(rows).T, changes).T
        return scores

    def times(self, factor: float) -> "Voted":
        """The same vote, with all its weights scaled."""
        start = Linear(self.start.w * factor, self.start.b * factor)
        steps, bias_steps = self.steps * factor, self.bias_steps * factor
        return replace(self, start=start, steps=steps, bias_steps=bias_steps)

    def _history(self, k: int, start: Array, changes: Array) -> Array:
        """Class k's scores at the start and after each of its own updates."""
        return np.cumsum(np.vstack([start[k], changes[self.log[:, 2] == k]]), axis=0)

    def _vote(self, start: Array, changes: Array) -> Array:
        shares = []
        for k, visits in enumerate(self.visits):
            lasted = np.diff(self.log[self.log[:, 2] == k, 0], prepend=0, append=visits)
            shares.append(lasted @ np.where(self._history(k, start, changes) >= 0, 1.0, -1.0))
        return np.asarray(np.array(shares) / self.visits[:, None])

    def _joint_vote(self, start: Array, changes: Array) -> Array:
        lasted = np.diff(self.log[:, 0], prepend=0, append=self.visits[0]).astype(float)
        voters = np.flatnonzero(lasted)
        best = np.full((len(voters), start.shape[1]), -np.inf)
        choice = np.zeros(best.shape, np.uint16)
        for k in range(len(start)):
            made = np.cumsum(np.append(0, self.log[:, 2] == k))[voters]
            scores = self._history(k, start, changes)[made]
            choice[scores > best] = k
            best = np.maximum(best, scores)
        votes = [lasted[voters] @ (choice == k) for k in range(len(start))]
        return np.asarray(np.array(votes) / self.visits[0])


@dataclass(frozen=True)
class Kernel:
    """A kernel by scikit-learn's name and parameters, or a function of two sets of rows."""

    name: AnyKernel
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 1.0

    def __call__(self, A: Values, B: Values) -> Array:
        if callable(self.name):
            return np.asarray(dense(self.name(A, B)), dtype=float)
        K: Array = dense(A @ B.T)
        if self.name == "poly":
            return (self.gamma * K + self.coef0) ** self.degree
        if self.name == "rbf":
            K *= 2 * self.gamma
            K -= self.gamma * squared_norms(A)[:, None]
            K -= self.gamma * squared_norms(B)
            zeros = np.zeros(K.shape[1], K.dtype)  # NumPy is slower with one 0.
            np.exp(np.minimum(K, zeros, out=K), out=K)
        return K


def squared_norms(X: Values) -> Array:
    return np.ravel(X.multiply(X).sum(axis=1)) if is_sparse(X) else np.einsum("ij,ij->i", X, X)


@dataclass(frozen=True)
class Dual:
    """Σ α_j·y_j·K(x_j, x) + b over the support rows."""

    kernel: Kernel
    support: Values
    support_rows: Array
    coefficients: Array
    b: Array

    def scores(self, X: Values) -> Array:
        if self.kernel.name == "precomputed":
            return np.asarray(X[:, self.support_rows] @ self.coefficients.T + self.b)
        support, centre = self.support.astype(X.dtype, copy=False), None
        if self.kernel.name == "rbf" and not is_sparse(X) and not is_sparse(support):
            centre = support.mean(axis=0)  # Distances lose their digits far from the origin.
            support = support - centre
        scores = np.tile(self.b, (X.shape[0], 1))
        for block in in_turn("Scoring", X.shape[0], 1024):
            rows = X[block] if centre is None else X[block] - centre
            for some in blocks(self.support_rows[:, None], 2048):
                scores[block] += self.kernel(rows, support[some]) @ self.coefficients[:, some].T
        return scores


Classifier = Linear | Voted | Dual


def form_of(classifier: Classifier) -> str | None:
    """In words, what it has in place of one hyperplane."""
    return {Dual: "a kernel", Voted: "a vote"}.get(type(classifier))
