"""Draw a problem from a seed: whole numbers, on the two sides of a hidden hyperplane."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import counted
from rosenblatt.core.warnings import warn
from rosenblatt.teaching.exercise import Exercise, Log
from rosenblatt.teaching.setup import Setup, converted
from rosenblatt.teaching.stepper import Stepper
from rosenblatt.teaching.trace import exercise_with
from rosenblatt.teaching.tracer import Tracer, make_run

FEW_ROWS = 1000
"""Up to so many are all different, where there is room for that."""
EFFORT = 150_000
"""In passes over a few rows. It is a count and not a time, so a seed gives one answer."""
TRY_COST, PATIENCE = 15, 150
MAX_HALVED, MAX_SCORES = 30, 200_000
"""The longest run that is searched for a shortcut, and the most scores at a step of the search."""


class Draw:
    def __init__(self, n: int, d: int, seed: int, updates: int = 0, bias: bool = True) -> None:
        """The numbers are as small as leaves room for the rows, and for so many `updates`."""
        self.n, self.d, self.bits = n, d, np.random.PCG64(seed)  # NumPy keeps this stream for ever.
        self.has_bias, self.spent = bias, 0
        roomy = (r for r in range(4, 100) if (2 * r + 1) ** min(d, 9) >= 8 * n and r * r >= updates)
        self.reach = next(roomy, 100)
        self.distinct = n <= FEW_ROWS and (2 * self.reach + 1) ** min(d, 9) >= 4 * n

    def below(self, top: int, count: int) -> Array:
        return (self.bits.random_raw(count) % np.uint64(top)).astype(np.int64)

    def afresh(self) -> Array:
        """A new hyperplane, and rows for it."""
        self.w, self.b = (
            self.below(11, self.d) - 5,
            self.below(2 * self.reach + 1, 1)[0] - self.reach,
        )
        if not self.has_bias:
            self.b = 0
        if abs(self.b) >= self.reach * abs(self.w).sum() / 2:  # One class would be rare, or empty.
            return self.afresh()
        return self.filled(np.zeros((self.n, self.d), np.int64), np.arange(self.n))

    def filled(self, X: Array, rows: Array) -> Array:
        """With these rows drawn anew. None is so near the hyperplane that a run would be long."""
        X, gap = X.copy(), math.isqrt(int(self.w @ self.w) * self.reach**2) // 30
        while len(rows):
            fresh = self.below(2 * self.reach + 1, len(rows) * self.d).reshape(-1, self.d)
            X[rows] = fresh - self.reach
            rows = rows[abs(X[rows] @ self.w + self.b) <= gap]
            if self.distinct and not len(rows):
                _, first = np.unique(X, axis=0, return_index=True)
                rows = np.setdiff1d(np.arange(self.n), first)
        return X

    def signs(self, X: Array) -> Array:
        return np.where(X @ self.w + self.b > 0, 1, -1)

    def separable(self) -> Array:
        while len(np.unique(self.signs(X := self.afresh()))) < 2:
            pass
        return X

    def with_updates(self, fewest: int, most: int, settings: Mapping[str, Any]) -> Array | None:
        """Rows on which `trace` makes so many updates, if a short search finds some.

        Where the settings leave the order free, no other choice of mistakes halves the run.
        """
        model, first = blank_exercise(self.n, self.d, settings), None
        for X, updates in self._candidates(model, fewest, most):
            if "order" in settings:
                return X
            first = X if first is None else first
            if updates > MAX_HALVED:
                break
            self.spent += 2 * TRY_COST
            if not may_end_within(self._setup(model, X), updates // 2):
                return X
        if first is not None:
            warn(
                "Another choice of mistakes may take half as many updates. To prevent that, "
                "set an order, or ask for fewer rows or updates."
            )
        return first

    def _candidates(self, model: Exercise, fewest: int, most: int) -> Iterator[tuple[Array, int]]:
        """A run that is too long loses its last mistakes, and any other tries a new row."""
        cost = 1 + self.n * self.d // 200
        while self.spent < EFFORT:
            X, best, longest = self.separable(), None, 0
            for _ in range(PATIENCE):
                log, passes = self._run(model, X, most + 1, (EFFORT - self.spent) // cost + 1)
                self.spent += cost * (TRY_COST + passes)
                if self.spent >= EFFORT:
                    return
                if len(np.unique(self.signs(X))) == 2:
                    if fewest <= len(log) <= most:
                        yield X, len(log)
                    if len(log) >= longest:
                        best, longest = X, min(len(log), fewest)
                if best is None or (len(log) > most and best is X):
                    X = self.filled(X, np.unique(log.rows_of(min(most, len(log)), len(log))))
                else:
                    X = self.filled(best, self.below(self.n, 1))

    def _setup(self, model: Exercise, X: Array) -> Setup:
        rows = converted(X, Fraction) if model.setup.exact else X.astype(float)
        return replace(model.setup, X=rows, y=self.signs(X))

    def _run(self, model: Exercise, X: Array, updates: int, passes: int) -> tuple[Log, int]:
        """The updates, and the number of passes, within these limits and the model's."""
        options = model.options
        updates = min(updates, options.max_updates or updates)
        passes = min(passes, options.max_passes or passes)
        tracer = Tracer(Stepper(self._setup(model, X)), updates)
        ending = make_run(tracer, replace(options, max_passes=passes))
        return tracer.log(), len(ending.mistakes)

    def flipped(self, y: Array, count: int) -> Array:
        y = y.copy()
        y[np.argsort(self.bits.random_raw(self.n), kind="stable")[:count]] *= -1
        return y


def blank_exercise(n: int, d: int, settings: Mapping[str, Any]) -> Exercise:
    """The settings of `trace`, checked for a table of this size whose rows are yet to be drawn."""
    return exercise_with(np.zeros((n, d), int), np.resize([1, -1], n), settings)


def may_end_within(setup: Setup, updates: int) -> bool:
    """False only if every choice of so many mistakes leaves a row wrong.

    An update on a row adds the same to the scores from any state, so the scores tell all.
    """
    n = len(setup.y)
    if n * n > MAX_SCORES:
        return True
    stepper = Stepper(setup)
    changes = np.array([setup.scores(stepper.change(row)) for row in range(n)])
    reached = setup.scores(setup.first_state)[None]
    for _ in range(updates):
        states, rows = np.divmod(setup.due(reached), n)
        if len(set(states)) < len(reached) or len(rows) * n > MAX_SCORES:
            return True
        reached = np.array([*{tuple(x) for x in (reached[states] + changes[rows]).tolist()}])
    return len(set(setup.due(reached) // n)) < len(reached)


def span_of(updates: object) -> tuple[int, int]:
    ends = [*updates[:1], *updates[-1:]] if isinstance(updates, range) else updates
    text = "-".join(map(str, ends)) if isinstance(ends, list | tuple) else str(ends)
    found = re.fullmatch(r"\s*(\d{1,9})(?:\s*(?:[-–~,]|\.\.|to)\s*(\d{1,9}))?\s*", text)
    if not found or int(found[1]) > int(found[2] or found[1]):
        raise DataError(f"updates must be a count or a rising range such as 4-6, not {updates!r}")
    if not (most := int(found[2] or found[1])):
        raise DataError("a run from zero makes at least 1 update, since its first score is 0")
    return int(found[1]), most


def not_found(n: int, d: int, fewest: int, most: int) -> DataError:
    wanted = counted(most, "update") if fewest == most else f"{fewest:,} to {most:,} updates"
    return DataError(
        f"no problem with {n:,} rows, {counted(d, 'feature')} and {wanted} was found; "
        "widen the range of updates, or change the rows or the seed"
    )
