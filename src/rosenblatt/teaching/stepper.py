"""The one rule on the numbers of a textbook run, from any state and on any rows."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rosenblatt.core.arrays import Array, plain_dot
from rosenblatt.core.errors import DataError
from rosenblatt.rule.rows import Dense, Gram, LazyGram, frozen
from rosenblatt.rule.state import Rule, State, empty_log
from rosenblatt.rule.sweep import joint_sweep, sweep
from rosenblatt.teaching.setup import Setup

MAX_GRAM_ROWS = 2000
MAX_EXACT_GRAM_ROWS = 300


_ONE_MACHINE, _NO_WEIGHTS = np.zeros(1, int), frozen(np.zeros(0))


class Update(NamedTuple):
    state: Array
    """The one that it leads to."""
    rows: list[int]
    rival: int | None = None
    """Under the joint rule, the class that it takes its one row from."""


class Stepper:
    """States come and go as `Setup` has them. In between they are as the rule takes them."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.rows, cost = _rows(setup, self._inward)
        self.row_cost = cost + 32
        self.slice = max(1, 2**26 // self.row_cost)  # Ctrl-C is heard between slices.
        self.entries = 2 if setup.joint else 1
        """In the log, for each update."""
        numbers = np.array([setup.rate, setup.margin, int(setup.intercept)])
        rate, margin, bias_step = self._inward(numbers)
        self._rule = Rule(rate, margin, bias_step, 0 if setup.margin else setup.tie)
        self._labels = frozen(setup.codes)

    def after(self, state: Array, rows: Array) -> Array:
        """The state once these rows have been visited in turn, or in a batch all at once."""
        working, no_log = self.begin(state), empty_log(0, self.setup.X.dtype)
        held = self.held(working)
        for start in range(0, len(rows), self.slice):
            self.visit(working, rows[start : start + self.slice].astype(np.uint32), no_log, held)
        return self.end(working.w, working.b)

    def held(self, working: State) -> State | None:
        """In a batch, the state that is to judge all its rows."""
        if not self.setup.batch:
            return None
        return working._replace(w=working.w.copy(), b=working.b.copy())

    def whole_update(self, state: Array) -> Update | None:
        """The one that a batch makes, or None if no row is due."""
        working, n = self.begin(state), len(self.setup.y)
        log = empty_log(self.entries * n + 1, self.setup.X.dtype)
        _, logged = self.visit(working, np.arange(n, dtype=np.uint32), log, self.held(working))
        rows = log["row"][: logged : self.entries].tolist()
        return Update(self.end(working.w, working.b), rows) if rows else None

    def update(self, state: Array, row: int, rival: int | None = None) -> Update | None:
        """The one that the rule makes on this row, or None if the row is right.

        Where no tie rule chooses among the best rivals, the rule takes the first. So a `rival`
        that is asked for is put first.
        """
        labels, classes = self._labels, None
        if rival is not None and not self.setup.tie:
            classes = np.array([rival, *(k for k in range(len(state)) if k != rival)])
            state, labels = state[classes], frozen(np.argsort(classes).astype(np.uint16)[labels])
        working, log = self.begin(state), empty_log(self.entries, self.setup.X.dtype)
        if not self.visit(working, np.array([row], np.uint32), log, None, labels)[1]:
            return None
        state, taken = self.end(working.w, working.b), int(log["machine"][-1])
        if classes is not None:
            return Update(state[np.argsort(classes)], [row], int(classes[taken]))
        return Update(state, [row], taken if self.setup.joint else None)

    def change(self, row: int) -> Array:
        """What an update on this row adds to a state of one class against the other."""
        zero = 0 * self.setup.first_state
        return self._from_zero.after(zero, np.array([row]))

    @cached_property
    def _from_zero(self) -> "Stepper":
        """With no tie rule, every row is a mistake there."""
        return Stepper(replace(self.setup, tie=0)) if self.setup.tie else self

    def begin(self, state: Array, averages: bool = False) -> State:
        lines = np.atleast_2d(self._inward(state))
        w, b = lines[:, :-1].copy(), lines[:, -1].copy()
        lag_w, lag_b = (0 * w, 0 * b) if averages else (w[:, :0].copy(), b[:0].copy())
        return State(w, b, np.zeros(len(b), int), lag_w, lag_b)

    def visit(
        self,
        working: State,
        order: Array,
        log: Array,
        held: State | None,
        labels: Array | None = None,
    ) -> tuple[int, int]:
        """Call the rule. It stops once a log that has any room is full."""
        setup = self.setup
        rule = joint_sweep if setup.joint else sweep
        loop = rule.plain if setup.exact else rule.for_work(len(order) * self.row_cost)
        extra = np.empty(len(working.b), setup.X.dtype) if setup.joint else _ONE_MACHINE
        visits, logged = loop(
            self.rows,
            self._labels if labels is None else labels,
            _NO_WEIGHTS,
            order,
            extra,
            self._rule,
            working,
            np.zeros((1, 3), setup.X.dtype),
            log,
            held,
        )
        if visits < len(order) and not 0 < len(log) <= logged:
            raise overflow(f"row {order[visits]}")
        working.visits[:] += visits
        return visits, logged

    def end(self, w: Array, b: Array) -> Array:
        numbers = np.column_stack([w, b]).ravel()
        if self.setup.exact:
            numbers = np.array([Fraction(int(x.numerator), int(x.denominator)) for x in numbers])
        return numbers.reshape(len(b), -1) if self.setup.joint else numbers

    def _inward(self, numbers: Array) -> Array:
        # The joint rule compares scores with infinity, which FLINT's fractions cannot do.
        return (
            _to_flint(numbers) if self.setup.exact and not self.setup.joint else np.array(numbers)
        )


def _rows(setup: Setup, inward: Callable[[Array], Array]) -> tuple[Dense | Gram | LazyGram, int]:
    """And the multiplications in a visit."""
    n, d = setup.X.shape
    if setup.kernel:
        return Gram(frozen(inward(setup.whole_gram))), n
    X = inward(setup.X)
    if not setup.dual:
        joint_cost = setup.start.size * (10 if setup.exact else 1)
        return Dense(frozen(X)), joint_cost if setup.joint else d
    if n <= (MAX_EXACT_GRAM_ROWS if setup.exact else MAX_GRAM_ROWS):
        return Gram(frozen(np.array([plain_dot(X, x) for x in X]))), n
    return LazyGram(frozen(X)), n * d


def overflow(where: str) -> DataError:
    return DataError(
        f"{where}: the score overflowed the range of floats; "
        "rescale the data, lower the rate, or use exact arithmetic"
    )


def _to_flint(numbers: Array) -> Array:
    """FLINT's fractions are about ten times quicker than Python's."""
    from flint import fmpq

    return np.frompyfunc(lambda x: fmpq(*x.as_integer_ratio()), 1, 1)(numbers)  # type: ignore[no-any-return]
