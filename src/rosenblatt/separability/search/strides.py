"""What lets a large corral of one group take some steps with few passes over its matrices."""

import numpy as np

from rosenblatt.core.arrays import Array

ASKEW = 1e-11


class Stride:
    """It follows the corral as its span gains and loses directions. It only advises."""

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

    def is_square(self, rest: Array) -> bool:
        """Whether it seems to be orthogonal to the span."""
        return bool((self._probe @ rest) ** 2 < ASKEW**2 * (rest @ rest))

    def steepest(self) -> int | None:
        """The row that brings the affine hull nearest. That takes far fewer steps in all."""
        slopes = self._beyond / np.sqrt(np.maximum(self._outside, self._blur))
        best = int(np.where(self._beyond < self._level, slopes, 0).argmin())
        return best if self._beyond[best] < self._level else None
