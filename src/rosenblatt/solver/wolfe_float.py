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
from rosenblatt.solver.threads import scipy_blas

NOISE = 1e-14
LARGE, STEPS = 128, 32
"""A corral of so many rows takes so many steps at a time with a `StepAdvisor`."""
NEAR = 1e-9
"""Nearer the origin than this, or after a setback, it takes each step with care."""
SCIPY_CELLS = 2**18
"""SciPy reflects a matrix six times as fast, which from this size on repays its import."""


ANGLE_TOLERANCE = 1e-11


class StepAdvisor:
    """Lets a large corral take some steps with few passes over its matrices.

    It follows the corral as its span gains and loses directions. It only advises.
    """

    def __init__(self, rows: Array, basis: Array) -> None:
        self._rows = rows.astype(np.float32)
        squares = np.einsum("ij,ij->i", rows, rows)
        inside = self._rows @ basis.T.astype(np.float32)
        self._outside = squares - np.einsum("ij,ij->i", inside, inside)
        """The square of each row's distance from the span."""
        self._blur = 1e-6 * squares

    def begin(self, beyond: Array, basis: Array, recipe: Array) -> None:
        """Start afresh, so that rounding does not build up."""
        self._beyond, self._level = beyond, beyond.min() / 100
        self._probe = basis.sum(axis=0)
        self.target = basis[:, 0] @ recipe
        """In proportion to the weights of the affine hull's nearest point."""

    def turn(self, direction: Array, recipe: Array, sign: int) -> None:
        """The span has gained this unit vector, or lost it."""
        along = self._rows @ direction.astype(np.float32)
        self._outside -= sign * along**2
        self._beyond += sign * direction[0] * along
        self._probe += (1 if sign > 0 else -(self._probe @ direction)) * direction
        self.target[: len(recipe)] += sign * direction[0] * recipe

    def weights(self, count: int) -> Array:
        return np.asarray(self.target[:count] / self.target[:count].sum())

    def is_orthogonal(self, rest: Array) -> bool:
        """Whether it seems to be orthogonal to the span."""
        return bool((self._probe @ rest) ** 2 < ANGLE_TOLERANCE**2 * (rest @ rest))

    def steepest(self) -> int | None:
        """The row that brings the affine hull nearest. That takes far fewer steps in all."""
        slopes = self._beyond / np.sqrt(np.maximum(self._outside, self._blur))
        best = int(np.where(self._beyond < self._level, slopes, 0).argmin())
        return best if self._beyond[best] < self._level else None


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

    @property
    def is_large(self) -> bool:
        return self.groups == 1 and len(self.members) >= LARGE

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
        setbacks, advisor = 0, None
        while self.distance > NOISE and setbacks < 8:
            deadline.check()
            beyond = rows @ self.normal
            best, before = int(beyond.argmin()), self.distance
            if beyond[best] >= -before * max(slack * before, NOISE):
                return True
            if self.is_large and before > NEAR and not setbacks:
                advisor = advisor or StepAdvisor(rows, self._basis[: len(self.members)])
                self._advised_steps(advisor, beyond, rows, numbers, deadline)
            elif self._add(rows[best], int(numbers[best])):
                advisor = None
            else:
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

    def _add(self, row: Array, number: int, advisor: StepAdvisor | None = None) -> bool:
        k = len(self.members)
        basis = self._basis[:k]
        along = basis @ row
        rest = row - along @ basis
        if not (advisor and advisor.is_orthogonal(rest)):
            again = basis @ rest  # Twice is enough to keep the basis orthogonal.
            rest -= again @ basis
            along += again
        length = math.sqrt(rest @ rest)
        if k == len(self._basis) or length <= NOISE / 10:
            return False
        self._basis[k] = rest / length
        self._recipe[k, :k] = along @ self._recipe[:k, :k] / -length
        self._recipe[:k, k], self._recipe[k, k] = 0, 1 / length
        self.members.append(number)
        self.weights = np.concatenate([self.weights, [0.0]])
        if advisor:
            advisor.target[k] = 0
            advisor.turn(self._basis[k], self._recipe[k, : k + 1], 1)
        return True

    def _drop(self, i: int, advisor: StepAdvisor | None) -> None:
        """Reflect the basis so that only its last vector needs member i, and lose both."""
        k = len(self.members)
        mirror = self._recipe[:k, i] / math.sqrt(self._recipe[:k, i] @ self._recipe[:k, i])
        mirror[-1] += math.copysign(1, mirror[-1])
        mirror /= math.sqrt(abs(mirror[-1]))
        _reflect(self._basis[:k], mirror, self._basis.shape[1])
        _reflect(self._recipe[:k], mirror, k)
        if advisor:
            advisor.turn(self._basis[k - 1], self._recipe[k - 1, :k], -1)
            advisor.target[i] = advisor.target[k - 1]
        self._recipe[:k, i] = self._recipe[:k, k - 1]
        self.members[i], self.weights[i] = self.members[-1], self.weights[-1]
        self.members, self.weights = self.members[:-1], self.weights[:-1]

    def _walk(self, target: Array, advisor: StepAdvisor | None = None) -> bool:
        """Move the weights to the target, or else drop the row whose weight ends on the way."""
        if not target.min() < 0:
            self.weights = target
            return True
        falling = np.flatnonzero(target < 0)
        steps = self.weights[falling] / (self.weights[falling] - target[falling])
        self.weights = np.maximum(self.weights + steps.min() * (target - self.weights), 0)
        self._drop(int(falling[steps.argmin()]), advisor)
        return False

    def _settle(self) -> None:
        """Walk to the nearest point of the affine hull."""
        while True:
            k = len(self.members)
            basis = self._basis[:k]
            marks = basis[:, : self.groups]
            gram = marks.T @ marks
            pull = 1 / gram[0] if self.groups == 1 else np.linalg.solve(gram, np.ones(2))
            place = marks @ pull
            if self._walk(place @ self._recipe[:k, :k]):
                break
        normal = place @ basis
        normal[: self.groups] -= pull
        # The true normal is orthogonal to every member. Making it so restores its small digits.
        normal -= (basis @ normal) @ basis
        point = normal[self.groups :]
        self.normal, self.distance = normal, math.sqrt(point @ point)

    def _advised_steps(
        self, advisor: StepAdvisor, beyond: Array, rows: Array, numbers: Array, deadline: Deadline
    ) -> None:
        """Take some steps on the advisor's advice."""
        k = len(self.members)
        advisor.begin(beyond / (1 + self.distance**2), self._basis[:k], self._recipe[:k])
        for _ in range(STEPS):
            deadline.check()
            best = advisor.steepest()
            if best is None or not self._add(rows[best], int(numbers[best]), advisor):
                break
            while not self._walk(advisor.weights(len(self.members)), advisor):
                pass


def _reflect(matrix: Array, mirror: Array, width: int) -> None:
    """Only so many columns matter."""
    image = np.zeros(matrix.shape[1])
    image[:width] = mirror @ matrix[:, :width]
    if len(matrix) * width >= SCIPY_CELLS:
        scipy_blas().dger(-1.0, image, mirror, a=matrix.T, overwrite_a=True)
        return
    for start in range(0, len(matrix), 32):  # A slab at a time stays in the cache.
        matrix[start : start + 32, :width] -= mirror[start : start + 32, None] * image[:width]


def _padded(matrix: Array, rows: int, columns: int) -> Array:
    larger = np.zeros((rows, columns))
    larger[: matrix.shape[0], : matrix.shape[1]] = matrix
    return larger
