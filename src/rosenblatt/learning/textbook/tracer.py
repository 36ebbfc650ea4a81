"""Drive the rule as the textbook does, on the numbers as given, and log every update."""

from array import array
from collections.abc import Callable, Hashable
from fractions import Fraction

import numpy as np

from rosenblatt.core.arrays import Array, plain_dot
from rosenblatt.core.errors import DataError
from rosenblatt.core.host.progress import progress
from rosenblatt.learning.jit.compiler import interpreted
from rosenblatt.learning.orders import shuffle
from rosenblatt.learning.rows import Dense, Gram, LazyGram, frozen
from rosenblatt.learning.rule import sweep
from rosenblatt.learning.state import Rule, State, empty_log
from rosenblatt.learning.textbook.options import restarts
from rosenblatt.learning.textbook.setup import RunStop, Setup, Updates

MAX_GRAM_ROWS = 2000
MAX_EXACT_GRAM_ROWS = 300


class Tracer:
    """One perceptron, and the rows of its updates so far."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.updated = bytearray()
        n, d = setup.X.shape
        inward = _to_flint if setup.exact else np.array
        self.rows: Dense | Gram | LazyGram
        if not setup.dual:
            self.rows, cost = Dense(frozen(inward(setup.X))), d
        elif n <= (MAX_EXACT_GRAM_ROWS if setup.exact else MAX_GRAM_ROWS):
            X = inward(setup.X)
            self.rows, cost = Gram(frozen(np.array([plain_dot(X, x) for x in X]))), n
        else:
            self.rows, cost = LazyGram(frozen(inward(setup.X))), n * d
        self.row_cost = cost + 32
        self.slice = max(1, 2**26 // self.row_cost)  # Ctrl-C is heard between slices.

        w = inward(setup.first_state[:-1])
        unused = np.zeros((1, 0))
        self.state = State(w[None], inward(setup.start[-1:]), np.zeros(1, int), unused, unused[0])
        rule = Rule(*inward(np.array([setup.rate, 0 * setup.rate, int(setup.intercept)])))
        self.sweep: Callable[..., tuple[int, int]] = interpreted(sweep) if setup.exact else sweep
        self.data = self.rows, frozen((setup.y > 0).astype(np.uint16)), frozen(np.zeros(0))
        self.rest = np.zeros(1, int), rule, self.state, np.zeros((1, 3), setup.X.dtype)
        self.log = empty_log(min(self.slice, 2**16), setup.X.dtype)
        self.steps = np.zeros(n, setup.X.dtype)

    def visit(self, order: Array, until_update: bool = False) -> int:
        """Visit the rows in this order, or only up to the first mistake. Count the updates."""
        log = self.log[:1] if until_update else self.log
        start = total = 0
        while start < len(order) and not (until_update and total):
            part = order[start : start + self.slice]
            visits, updates = self.sweep(*self.data, part, *self.rest, log)
            if updates:
                rows = log["row"][:updates]
                self.updated += rows.astype(np.int32).tobytes()
                self.steps[rows] = log["step"][:updates]
            if visits < len(part) and updates < len(log):
                raise overflow(f"row {part[visits]}")
            start, total = start + visits, total + updates
        return total

    def position(self) -> Hashable:
        """The hyperplane as it stands. With the order, it fixes all that follows."""
        w, b = self.state.w[0], self.state.b
        if self.setup.dual:
            w = plain_dot(self.rows.X.T, w) if isinstance(self.rows, LazyGram) else self.rows.X @ w
        return (*w, *b) if self.setup.exact else w.tobytes() + b.tobytes()

    def has_returned(self, since: int) -> bool:
        """Whether an equal position, last seen after `since` updates, is truly the same state."""
        if self.setup.exact or not self.setup.dual:
            return True
        # In the dual form α goes on growing, so ask if the updates since then cancel exactly.
        rows, counts = np.unique(self.update_rows()[since:], return_counts=True)
        steps = (counts * self.setup.y[rows]).astype(object)
        return not any(steps @ np.frompyfunc(Fraction, 1, 1)(self.setup.X[rows]))

    @property
    def updates(self) -> int:
        return len(self.updated) // 4

    def update_rows(self) -> Array:
        return np.frombuffer(bytes(self.updated), np.int32)

    def result(self) -> Array:
        """The weights, or in the dual form each α_j·y_j, and then the bias."""
        return self._outward(np.append(self.state.w[0], self.state.b))

    def log_of_updates(self) -> Updates:
        return Updates(self.update_rows(), self._outward(self.steps))

    def _outward(self, numbers: Array) -> Array:
        if self.setup.exact:
            return np.array([Fraction(int(x.numerator), int(x.denominator)) for x in numbers])
        return numbers


def default_passes(tracer: Tracer, order: str | Array) -> int:
    """As many passes as take a few seconds."""
    n = len(tracer.setup.y)
    passes = (2**25 if tracer.setup.exact else 2**31) // (n * tracer.row_cost)
    if restarts(order):
        return int(np.clip(min(passes // 8, 250_000 // n), 1, 100_000))
    return int(np.clip(passes, 10, 100_000))


def make_run(
    tracer: Tracer, order: str | Array, max_passes: int, seed: int
) -> tuple[RunStop, Array]:
    """Run until no row is wrong, a state repeats or the passes end.

    Returns which it was, and the updates in each pass.
    """
    n = len(tracer.setup.y)
    if not isinstance(order, str):
        tracer.visit(order)
        order = "cyclic"
    restart, random = restarts(order), order in ("shuffle", "random")
    rounds_a_pass = n if restart else 1
    rows = np.arange(n, dtype=np.uint32)
    seen: dict[Hashable, int] = {}
    memory = 2**17 // tracer.state.w.size
    reason: RunStop = "limit"
    totals = array("q")

    with progress("Tracing", "passes", max_passes) as advance:
        for done in range(max_passes * rounds_a_pass):
            if random:
                shuffle(rows, seed, done)
            elif (here := tracer.position()) in seen and tracer.has_returned(seen[here]):
                reason = "cycle"
                break
            elif done < memory or done.bit_count() == 1:  # Brent's method, once memory is full.
                seen[here] = tracer.updates
            if done % rounds_a_pass == 0:
                totals.append(tracer.updates if done else 0)
                advance(1)
            if not tracer.visit(rows, until_update=restart):
                reason = "converged"
                break
    return reason, np.diff(totals, append=tracer.updates)


def overflow(where: str) -> DataError:
    return DataError(
        f"{where}: the score overflowed the range of floats; "
        "rescale the data, lower the rate, or use exact arithmetic"
    )


def _to_flint(numbers: Array) -> Array:
    """FLINT's fractions are about ten times quicker than Python's."""
    from flint import fmpq

    return np.frompyfunc(lambda x: fmpq(*x.as_integer_ratio()), 1, 1)(numbers)  # type: ignore[no-any-return]
