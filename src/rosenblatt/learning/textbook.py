"""Drive the rule as the textbook does, on the numbers as given, and log every update."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from rosenblatt.errors import DataError
from rosenblatt.hyperplane import plain_dot
from rosenblatt.inputs import Array
from rosenblatt.learning.compiler import interpreted
from rosenblatt.learning.orders import shuffle
from rosenblatt.learning.rows import Dense, Gram, LazyGram, frozen
from rosenblatt.learning.rule import ROW, Rule, State, sweep
from rosenblatt.messages import progress

MAX_GRAM_ROWS = 2000
MAX_EXACT_GRAM_ROWS = 300


@dataclass(frozen=True)
class Lesson:
    """What a run is given. Its numbers are all floats or all Fractions."""

    X: Array
    y: Array
    start: Array
    rate: Any
    dual: bool
    intercept: bool

    @property
    def exact(self) -> bool:
        return bool(self.X.dtype == object)

    def gram(self, rows: Sequence[int] | Array) -> Array:
        return np.array([plain_dot(self.X, self.X[j]) for j in rows])

    def recover(self, coefficients: Array) -> Array:
        """w = Σ α_j·y_j·x_j."""
        used = np.union1d(np.flatnonzero(coefficients), [0])
        return plain_dot(self.X[used].T, coefficients[used]) + 0


class Machine:
    """One perceptron, and the rows of its updates so far."""

    def __init__(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self.updated = bytearray()
        n, d = lesson.X.shape
        inward = _to_flint if lesson.exact else np.array
        self.rows: Dense | Gram | LazyGram
        if not lesson.dual:
            self.rows, cost = Dense(frozen(inward(lesson.X))), d
        elif n <= (MAX_EXACT_GRAM_ROWS if lesson.exact else MAX_GRAM_ROWS):
            X = inward(lesson.X)
            self.rows, cost = Gram(frozen(np.array([plain_dot(X, x) for x in X]))), n
        else:
            self.rows, cost = LazyGram(frozen(inward(lesson.X))), n * d
        self.slice = max(1, 2**26 // (cost + 32))  # Ctrl-C is heard between slices.

        w = inward(np.full(n, lesson.start[-1]) if lesson.dual else lesson.start[:-1])
        unused = np.zeros((1, 0))
        self.state = State(w[None], inward(lesson.start[-1:]), np.zeros(1, int), unused, unused[0])
        rule = Rule(*inward(np.array([lesson.rate, 0 * lesson.rate, int(lesson.intercept)])))
        self.sweep = interpreted(sweep) if lesson.exact else sweep
        self.data = self.rows, frozen((lesson.y > 0).astype(np.uint16)), frozen(np.zeros(0))
        self.rest = np.zeros(1, int), rule, self.state, np.zeros((1, 3), lesson.X.dtype)
        self.log = np.empty((min(self.slice, 2**16), 3), np.int64)

    def visit(self, order: Array, until_update: bool = False) -> int:
        """Visit the rows in this order, or only up to the first mistake. Count the updates."""
        log = self.log[:1] if until_update else self.log
        start = total = 0
        while start < len(order) and not (until_update and total):
            part = order[start : start + self.slice]
            visits, updates = self.sweep(*self.data, part, *self.rest, log)
            self.updated += log[:updates, ROW].astype(np.int32).tobytes()
            if visits < len(part) and updates < len(log):
                raise overflow(f"row {part[visits]}")
            start, total = start + visits, total + updates
        return total

    def position(self) -> Hashable:
        """The hyperplane as it stands. With the order, it fixes all that follows."""
        w, b = self.state.w[0], self.state.b
        if self.lesson.dual:
            w = plain_dot(self.rows.X.T, w) if isinstance(self.rows, LazyGram) else self.rows.X @ w
        return (*w, *b) if self.lesson.exact else w.tobytes() + b.tobytes()

    def has_returned(self, since: int) -> bool:
        """Whether an equal position, last seen after `since` updates, is truly the same state."""
        if self.lesson.exact or not self.lesson.dual:
            return True
        # In the dual form α goes on growing, so ask if the updates since then cancel exactly.
        rows, counts = np.unique(self.update_rows()[since:], return_counts=True)
        steps = (counts * self.lesson.y[rows]).astype(object)
        return not any(steps @ np.frompyfunc(Fraction, 1, 1)(self.lesson.X[rows]))

    def update_rows(self) -> Array:
        return np.frombuffer(bytes(self.updated), np.int32)

    def result(self) -> tuple[Array, Any]:
        """The weights, or in the dual form each α_j·y_j, and the bias."""
        numbers = np.append(self.state.w[0], self.state.b)
        if self.lesson.exact:
            numbers = np.array([Fraction(int(x.p), int(x.q)) for x in numbers])
        return numbers[:-1], numbers[-1:].tolist()[0]


def run(machine: Machine, order: str | Array, max_passes: int, seed: int) -> tuple[str, int]:
    """Run until no row is wrong, a state repeats or the passes end. Say which, and the passes."""
    n = len(machine.lesson.y)
    if not isinstance(order, str):
        machine.visit(order)
        order = "cyclic"
    restart = order in ("first", "random")  # These begin again after each update.
    random = order in ("shuffle", "random")
    rounds_a_pass = n if restart else 1
    rows = np.arange(n, dtype=np.uint32)
    seen: dict[Hashable, int] = {}
    memory = 2**17 // machine.state.w.size

    with progress("Tracing", "passes", max_passes) as advance:
        for done in range(max_passes * rounds_a_pass):
            if random:
                shuffle(rows, seed, done)
            elif (here := machine.position()) in seen and machine.has_returned(seen[here]):
                return "cycle", -(-done // rounds_a_pass)
            elif done < memory or done.bit_count() == 1:  # Brent's method, once memory is full.
                seen[here] = len(machine.updated) // 4
            if not machine.visit(rows, until_update=restart):
                return "converged", done // rounds_a_pass + 1
            advance((done + 1) % rounds_a_pass == 0)
    return "limit", max_passes


def overflow(where: str) -> DataError:
    return DataError(
        f"{where}: the score overflowed the range of floats; "
        "rescale the data, lower the rate, or use exact arithmetic"
    )


def _to_flint(numbers: Array) -> Array:
    """FLINT's fractions are about ten times quicker than Python's."""
    from flint import fmpq

    return np.frompyfunc(lambda x: fmpq(*x.as_integer_ratio()), 1, 1)(numbers)  # type: ignore[no-any-return]
