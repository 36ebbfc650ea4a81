"""Wolfe's method in floats: the point of a hull that is nearest the origin.

Each row starts with one indicator for each group, and the weights sum to 1 within each group. One
group gives the hull of the signed rows, and two give the difference of the classes' hulls. The
corral is the set of rows with positive weight. It keeps an orthonormal basis of their span, so
that a row enters or leaves in quadratic time, and it survives from one working set to the next.
"""

import math

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.deadline import Deadline

NOISE = 1e-14


class Corral:
    def __init__(self, groups: int) -> None:
        self.groups = groups
        self.members: list[int] = []
        self.weights = np.empty(0)
        self.normal = np.zeros(groups)
        """Minus each group's level, then the point. A row lies beyond if row·normal < 0."""
        self.distance = math.inf
        self._basis = np.zeros((0, groups))
        self._recipe = np.zeros((0, 0))  # basis = recipe @ the members' rows

    def approach(self, rows: Array, numbers: Array, slack: float, deadline: Deadline) -> bool:
        """Move until no row is under the level by more than a share `slack` of it.

        The rows may have more columns than before. False means that floats can do no more.
        """
        self._reserve(len(self.members) + len(rows), rows.shape[1])
        if not self.members:
            for first in rows[:, : self.groups].argmax(axis=0):
                self._add(rows[first], int(numbers[first]))
            self.weights = np.ones(self.groups)
            self._settle()
        setbacks = 0
        while self.distance > NOISE and setbacks < 8:
            deadline.check()
            beyond = rows @ self.normal
            best, before = int(beyond.argmin()), self.distance
            if beyond[best] >= -before * max(slack * before, NOISE):
                return True
            if not self._add(rows[best], int(numbers[best])):
                break
            self._settle()
            setbacks += self.distance >= before
        return False

    def _reserve(self, rows: int, columns: int) -> None:
        room = max(min(rows, columns), len(self._basis))
        if (room, columns) != self._basis.shape:
            self._basis = _padded(self._basis, room, columns)
            self._recipe = _padded(self._recipe, room, room)
            self.normal = _padded(self.normal[None], 1, columns)[0]

    def _add(self, row: Array, number: int) -> bool:
        k = len(self.members)
        basis = self._basis[:k]
        along = basis @ row
        rest = row - along @ basis
        again = basis @ rest  # Twice is enough to keep the basis orthogonal.
        rest -= again @ basis
        length = math.sqrt(rest @ rest)
        if k == len(self._basis) or length <= NOISE / 10:
            return False
        self._basis[k] = rest / length
        self._recipe[k, :k] = (along + again) @ self._recipe[:k, :k] / -length
        self._recipe[:k, k], self._recipe[k, k] = 0, 1 / length
        self.members.append(number)
        self.weights = np.concatenate([self.weights, [0.0]])
        return True

    def _drop(self, i: int) -> None:
        """Reflect the basis so that only its last vector needs member i, and lose both."""
        k = len(self.members)
        mirror = self._recipe[:k, i] / math.sqrt(self._recipe[:k, i] @ self._recipe[:k, i])
        mirror[-1] += math.copysign(1, mirror[-1])
        mirror /= math.sqrt(abs(mirror[-1]))
        for matrix in (self._basis[:k], self._recipe[:k, :k]):
            image = mirror @ matrix
            for start in range(0, k, 32):  # A slab at a time stays in the cache.
                matrix[start : start + 32] -= mirror[start : start + 32, None] * image
        self._recipe[:k, i] = self._recipe[:k, k - 1]
        self.members[i], self.weights[i] = self.members[-1], self.weights[-1]
        self.members, self.weights = self.members[:-1], self.weights[:-1]

    def _settle(self) -> None:
        """Walk towards the nearest point of the affine hull, dropping rows whose weight ends."""
        while True:
            k = len(self.members)
            basis = self._basis[:k]
            marks = basis[:, : self.groups]
            gram = marks.T @ marks
            pull = 1 / gram[0] if self.groups == 1 else np.linalg.solve(gram, np.ones(2))
            place = marks @ pull
            target = place @ self._recipe[:k, :k]
            if target.min() >= 0:
                break
            falling = np.flatnonzero(target < 0)
            steps = self.weights[falling] / (self.weights[falling] - target[falling])
            self.weights = np.maximum(self.weights + steps.min() * (target - self.weights), 0)
            self._drop(int(falling[steps.argmin()]))
        normal = place @ basis
        normal[: self.groups] -= pull
        # The true normal is orthogonal to every member. Making it so restores its small digits.
        normal -= (basis @ normal) @ basis
        point = normal[self.groups :]
        self.weights, self.normal, self.distance = target, normal, math.sqrt(point @ point)


def _padded(matrix: Array, rows: int, columns: int) -> Array:
    larger = np.zeros((rows, columns))
    larger[: matrix.shape[0], : matrix.shape[1]] = matrix
    return larger
