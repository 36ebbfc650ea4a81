"""Drive the rule as the textbook does, on the numbers as given, and log every update."""

from array import array
from collections.abc import Callable, Hashable
from fractions import Fraction

import numpy as np

from rosenblatt.core.arrays import Array, plain_dot
from rosenblatt.core.errors import DataError
from rosenblatt.core.progress import progress
from rosenblatt.rule.compiler import interpreted
from rosenblatt.rule.rows import Dense, Gram, LazyGram, frozen
from rosenblatt.rule.state import Rule, State, empty_log
from rosenblatt.rule.sweep import joint_sweep, sweep
from rosenblatt.teaching.options import TraceOptions
from rosenblatt.teaching.orders import rounds
from rosenblatt.teaching.setup import RunStop, Setup, Updates

MAX_GRAM_ROWS = 2000
MAX_EXACT_GRAM_ROWS = 300


class Tracer:
    """One perceptron, and the rows of its updates so far."""

    def __init__(self, setup: Setup, max_updates: int | None = None, timed: bool = False) -> None:
        """If it is `timed`, it notes the visit of each update too."""
        self.setup, self.max_updates, self.timed = setup, max_updates or 2**62, timed
        self.updated, self.rivals, self.times = bytearray(), bytearray(), bytearray()
        self.visits = 0
        # The joint rule compares scores with infinity, which FLINT's fractions cannot do.
        inward = _to_flint if setup.exact and not setup.joint else np.array
        self.rows, cost = _rows(setup, inward)
        self.row_cost = cost + 32
        self.slice = max(1, 2**26 // self.row_cost)  # Ctrl-C is heard between slices.

        first = np.atleast_2d(inward(setup.first_state))
        unused, dtype = np.zeros((len(first), 0)), setup.X.dtype
        w, b = first[:, :-1].copy(), first[:, -1].copy()
        self.state = State(w, b, np.zeros(len(b), int), unused, unused[0])
        rate, margin, bias_step = inward(
            np.array([setup.rate, 0 * setup.rate, int(setup.intercept)])
        )
        loop, extra = (
            (joint_sweep, np.empty(len(b), dtype)) if setup.joint else (sweep, np.zeros(1, int))
        )
        self.sweep: Callable[..., tuple[int, int]] = interpreted(loop) if setup.exact else loop
        self.data = self.rows, frozen(setup.codes), frozen(np.zeros(0))
        self.rest = (
            extra,
            Rule(rate, margin, bias_step, setup.tie),
            self.state,
            np.zeros((1, 3), dtype),
        )
        self.entries = 1 + setup.joint  # In the log, for each update
        self.log = empty_log(self.entries * min(self.slice, len(setup.y), 2**16), dtype)
        self.steps = np.zeros(len(setup.y), dtype)

    def visit(self, order: Array, until_update: bool = False) -> int:
        """Visit the rows in this order, or only up to the first mistake. Count the updates."""
        start, before = 0, self.updates
        last = min(self.max_updates, before + (1 if until_update else len(order)))
        while start < len(order) and self.updates < last:
            part = order[start : start + self.slice]
            log = self.log[: self.entries * (last - self.updates)]
            visits, logged = self.sweep(*self.data, part, *self.rest, log)
            if logged:
                self._note(log[:logged])
            if visits < len(part) and logged < len(log):
                raise overflow(f"row {part[visits]}")
            start, self.visits = start + visits, self.visits + visits
        return self.updates - before

    def _note(self, log: Array) -> None:
        own = log[:: self.entries]
        self.updated += own["row"].astype(np.int32).tobytes()
        self.steps[own["row"]] = own["step"]
        if self.setup.joint:
            self.rivals += log["machine"][1::2].astype(np.uint16).tobytes()
        if self.timed:
            self.times += (own["visit"] + self.visits).tobytes()

    def position(self) -> Hashable:
        """The hyperplane as it stands. With the order, it fixes all that follows."""
        w, b = self.state.w.ravel(), self.state.b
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
        moves = self.setup.whole_gram if self.setup.kernel else self.setup.X
        return not any(steps @ np.frompyfunc(Fraction, 1, 1)(moves[rows]))

    @property
    def updates(self) -> int:
        return len(self.updated) // 4

    def update_rows(self) -> Array:
        return np.frombuffer(bytes(self.updated), np.int32)

    def result(self) -> Array:
        """The state, as `Setup` has it."""
        state = self._outward(np.column_stack([self.state.w, self.state.b]).ravel())
        return state.reshape(len(self.state.b), -1) if self.setup.joint else state

    def log_of_updates(self) -> Updates:
        return Updates(
            self.update_rows(),
            self._outward(self.steps),
            np.frombuffer(bytes(self.rivals), np.uint16),
        )

    def _outward(self, numbers: Array) -> Array:
        if self.setup.exact:
            return np.array([Fraction(int(x.numerator), int(x.denominator)) for x in numbers])
        return numbers


def _rows(setup: Setup, inward: Callable[[Array], Array]) -> tuple[Dense | Gram | LazyGram, int]:
    """And the multiplications in a visit."""
    n, d = setup.X.shape
    if setup.kernel:
        return Gram(frozen(inward(setup.whole_gram))), n
    X = inward(setup.X)
    if not setup.dual:
        return Dense(frozen(X)), setup.start.size * (10 if setup.exact else 1) if setup.joint else d
    if n <= (MAX_EXACT_GRAM_ROWS if setup.exact else MAX_GRAM_ROWS):
        return Gram(frozen(np.array([plain_dot(X, x) for x in X]))), n
    return LazyGram(frozen(X)), n * d


def default_passes(tracer: Tracer, options: TraceOptions) -> int:
    """As many passes as take a few seconds."""
    n = len(tracer.setup.y)
    passes = (2**25 if tracer.setup.exact else 2**31) // (n * tracer.row_cost)
    passes //= 1 + 7 * (tracer.setup.exact and tracer.setup.joint)
    if options.restarts:
        return int(np.clip(min(passes // 8, 250_000 // n), 1, 100_000))
    return int(np.clip(passes, 10, 100_000))


def make_run(tracer: Tracer, options: TraceOptions) -> tuple[RunStop, Array]:
    """Run until no row is wrong, a state repeats or a limit is reached.

    Returns which it was, and the updates in each pass.
    """
    n = len(tracer.setup.y)
    max_passes = options.max_passes or options.max_updates or default_passes(tracer, options)
    rounds_a_pass = n if options.restarts else 1
    seen: dict[Hashable, int] = {}
    memory = 2**17 // tracer.state.w.size
    reason: RunStop = "limit"
    totals = array("q")

    tracer.visit(options.first_rows)
    with progress("Tracing", "passes", max_passes) as advance:
        for done, rows in zip(range(max_passes * rounds_a_pass), rounds(options, n), strict=False):
            if not options.is_random:
                if (here := tracer.position()) in seen and tracer.has_returned(seen[here]):
                    reason = "cycle"
                    break
                if done < memory or done.bit_count() == 1:  # Brent's method, once memory is full.
                    seen[here] = tracer.updates
            if done % rounds_a_pass == 0:
                totals.append(tracer.updates if done else 0)
                advance(1)
            updated = tracer.visit(rows, until_update=options.restarts)
            if tracer.updates == tracer.max_updates:
                break
            if not updated:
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


def pocket(setup: Setup, updates: Updates) -> tuple[Array, int]:
    """The earliest state with the fewest mistakes, and the number of updates that led to it."""
    state = setup.first_state
    best, fewest = (state, 0), len(setup.mistakes(setup.scores(state)))
    with progress("Filling the pocket", "updates", len(updates.rows)) as advance:
        for k in range(len(updates.rows)):
            state = setup.after(state, updates[k : k + 1])
            if (wrong := len(setup.mistakes(setup.scores(state)))) < fewest:
                best, fewest = (state, k + 1), wrong
            advance(1)
    return best


def average(setup: Setup, updates: Updates, before: Array, visits: int) -> tuple[Array, Array]:
    """The mean of the states after each visit, and of the updates on each row so far.

    `before` holds the number of visits that came before each update.
    """
    lasted = (visits - before).astype(setup.X.dtype)
    counts = np.full(len(setup.y), 0 * setup.rate)
    np.add.at(counts, updates.rows, lasted)
    return setup.after(setup.first_state * visits, updates, lasted) / visits, counts / visits


def affordable_updates(setup: Setup) -> int:
    """As many as the pocket, which scores every row after each, can follow in a few seconds."""
    cost = len(setup.y) ** 2 if setup.dual else len(setup.y) * setup.start.size
    return int(np.clip(2**29 // (cost * (500 if setup.exact else 1)), 100, 50_000))
