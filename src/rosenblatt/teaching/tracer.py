"""Drive the rule as the textbook does, on the numbers as given, and log every update."""

from array import array
from collections.abc import Hashable, Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from rosenblatt.core.arrays import Array, plain_dot
from rosenblatt.core.progress import progress
from rosenblatt.rule.rows import LazyGram
from rosenblatt.rule.state import empty_log
from rosenblatt.teaching.exercise import Log
from rosenblatt.teaching.options import TraceOptions
from rosenblatt.teaching.orders import rounds
from rosenblatt.teaching.setup import RunStop, Setup
from rosenblatt.teaching.stepper import Stepper

MAX_UPDATES = 2**25
"""A run keeps every one. Those of a batch count by their rows."""


class Tracer:
    """One perceptron, and the rows of its updates so far."""

    def __init__(
        self, stepper: Stepper, max_updates: int | None = None, averages: bool = False
    ) -> None:
        self.stepper, self.setup = stepper, stepper.setup
        self.max_updates = max_updates or MAX_UPDATES
        self.averages, self.state = averages, stepper.begin(self.setup.first_state, averages)
        self.updated, self.rivals, self.times = bytearray(), bytearray(), bytearray()
        self.ends = array("q")
        """Where each batch ends among the rows that were updated."""
        room = min(stepper.slice, len(self.setup.y), 2**16)
        self.room = empty_log(stepper.entries * room, self.setup.X.dtype)

    def visit(self, order: Array, until_update: bool = False) -> int:
        """Visit the rows in this order, or only up to the first mistake. Count those updated."""
        stepper, start, before = self.stepper, 0, self.rows_updated
        held, last = stepper.held(self.state), before + (1 if until_update else len(order))
        if not self.setup.batch:
            last = min(last, self.max_updates, MAX_UPDATES)
        while start < len(order) and self.rows_updated < last:
            log = self.room[: stepper.entries * (last - self.rows_updated)]
            some = order[start : start + stepper.slice]
            visits, logged = stepper.visit(self.state, some, log, held)
            if logged:
                self._note(log[:logged])
            start += visits
        if self.setup.batch and self.rows_updated > before:
            self.ends.append(self.rows_updated)
        return self.rows_updated - before

    def _note(self, log: Array) -> None:
        own = log[:: self.stepper.entries]
        self.updated += own["row"].astype(np.int32).tobytes()
        if self.setup.joint:
            self.rivals += log["machine"][1::2].astype(np.uint16).tobytes()
        if self.averages:
            self.times += own["visit"].tobytes()

    def position(self) -> Hashable:
        """The hyperplane as it stands. With the order, it fixes all that follows."""
        w, b = self.state.w.ravel(), self.state.b
        if self.setup.dual:
            rows = self.stepper.rows
            w = plain_dot(rows.X.T, w) if isinstance(rows, LazyGram) else rows.X @ w
        return (*w, *b) if self.setup.exact else w.tobytes() + b.tobytes()

    def has_returned(self, since: int) -> bool:
        """Whether an equal position, last seen after `since` rows, is truly the same state."""
        if self.setup.exact or not self.setup.dual:
            return True
        # In the dual form α goes on growing, so ask if the updates since then cancel exactly.
        rows, counts = np.unique(self.log().rows[since:], return_counts=True)
        steps = (counts * self.setup.y[rows]).astype(object)
        moves = self.setup.whole_gram if self.setup.kernel else self.setup.X
        return not any(steps @ np.frompyfunc(Fraction, 1, 1)(moves[rows]))

    @property
    def rows_updated(self) -> int:
        return len(self.updated) // 4

    @property
    def updates(self) -> int:
        return len(self.ends) if self.setup.batch else self.rows_updated

    @property
    def is_full(self) -> bool:
        return self.rows_updated >= MAX_UPDATES

    def log(self) -> Log:
        """A view, which must be let go before the next visit."""
        return Log(
            np.frombuffer(memoryview(self.updated).toreadonly(), np.int32),
            np.frombuffer(bytes(self.rivals), np.uint16),
            np.array([0, *self.ends]) if self.setup.batch else None,
        )

    def result(self) -> Array:
        """The state, as `Setup` has it."""
        return self.stepper.end(self.state.w, self.state.b)

    def average(self) -> tuple[Array, Array]:
        """The mean of the states after each visit, and of the updates on each row so far."""
        w, b, visits, lag_w, lag_b = self.state
        n, times = int(visits[0]), np.frombuffer(self.times, np.int64)
        total = self.stepper.end(w * n - lag_w, b * n - lag_b)
        if self.setup.batch:  # It has one state for each pass.
            n, times = n // len(self.setup.y), times // len(self.setup.y)
            total = sum(states(self.stepper, self.log()), (n - self.updates) * self.result())
        counts = np.full(len(self.setup.y), 0 * self.setup.rate)
        np.add.at(counts, self.log().rows, (n - times).astype(self.setup.X.dtype))
        return total / n, counts / n


class Ending(NamedTuple):
    reason: RunStop
    mistakes: Array
    """The rows that were updated in each pass."""
    repeats: int | None
    """In a cycle, the number of updates after which the run was in its last state before."""


def default_passes(tracer: Tracer, options: TraceOptions) -> int:
    """As many passes as take a few seconds."""
    n = len(tracer.setup.y)
    passes = (2**25 if tracer.setup.exact else 2**31) // (n * tracer.stepper.row_cost)
    if tracer.setup.exact and tracer.setup.joint:
        passes //= 8
    if options.restarts:
        return int(np.clip(min(passes // 8, 250_000 // n), 1, 100_000))
    return int(np.clip(passes, 10, 100_000))


def make_run(tracer: Tracer, options: TraceOptions) -> Ending:
    """Run until no row is due, a state repeats or a limit is reached."""
    n = len(tracer.setup.y)
    max_passes = options.max_passes or options.max_updates or default_passes(tracer, options)
    rounds_a_pass = n if options.restarts else 1
    seen: dict[Hashable, int] = {}
    memory = 2**17 // tracer.state.w.size
    reason: RunStop = "limit"
    totals, repeats = array("q"), None

    tracer.visit(options.first_rows)
    with progress("Tracing", "passes", max_passes) as advance:
        for done, rows in zip(range(max_passes * rounds_a_pass), rounds(options, n), strict=False):
            is_unlike_the_rest = options.lists_a_pass and options.order == "cyclic" and not done
            if not (options.is_random or is_unlike_the_rest):
                if (here := tracer.position()) in seen and tracer.has_returned(seen[here]):
                    reason, repeats = "cycle", tracer.log().updates_of(seen[here])
                    break
                if done < memory or done.bit_count() == 1:  # Brent's method, once memory is full.
                    seen[here] = tracer.rows_updated
            if done % rounds_a_pass == 0:
                totals.append(tracer.rows_updated if done else 0)
                advance(1)
            updated = tracer.visit(rows, until_update=options.restarts)
            if tracer.updates == tracer.max_updates or tracer.is_full:
                break
            if not updated:
                reason = "converged"
                break
    return Ending(reason, np.diff(totals, append=tracer.rows_updated), repeats)


def states(stepper: Stepper, log: Log) -> Iterator[Array]:
    """The one after each update."""
    state = stepper.setup.first_state
    for k in range(len(log)):
        state = stepper.after(state, log.rows_of(k, k + 1))
        yield state


def pocket(stepper: Stepper, log: Log) -> tuple[Array, int]:
    """The earliest state with the fewest mistakes, and the number of updates that led to it."""
    setup, first = stepper.setup, stepper.setup.first_state
    best, fewest = (first, 0), len(setup.mistakes(setup.scores(first)))
    with progress("Filling the pocket", "updates", len(log)) as advance:
        for k, state in enumerate(states(stepper, log), 1):
            if (wrong := len(setup.mistakes(setup.scores(state)))) < fewest:
                best, fewest = (state, k), wrong
            advance(1)
    return best


def affordable_updates(setup: Setup) -> int:
    """As many as the pocket, which scores every row after each, can follow in a few seconds."""
    cost = len(setup.y) ** 2 if setup.dual else len(setup.y) * setup.start.size
    return int(np.clip(2**29 // (cost * (500 if setup.exact else 1)), 100, 50_000))
