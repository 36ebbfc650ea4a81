"""The dual form with a kernel, one block of rows at a time.

Every row keeps its score. When a block's turn comes, matrix products bring its scores up to
date with the updates made since its last turn, and the rule runs on its own small Gram matrix.
With the RBF kernel, a small table is one block, whose matrix is made a row at a time.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rosenblatt.core.arrays import Array, Values, blocks, dense, is_sparse, require_finite
from rosenblatt.core.errors import DataError
from rosenblatt.rule.classifiers import Dual, Kernel, Linear, winners
from rosenblatt.rule.rows import Scored, ScoredOnDemand
from rosenblatt.rule.settings import KernelSettings, Settings
from rosenblatt.rule.state import Learner, Rule, State, empty_log
from rosenblatt.training.fit.examples import Examples, visit
from rosenblatt.training.fit.fitted import Fit
from rosenblatt.training.fit.keep import Keep
from rosenblatt.training.fit.stopping import make_passes, summarise

BLOCK = 1024
HELD_BLOCKS = 8
"""So many blocks keep their Gram matrices from one turn to the next."""
ON_DEMAND_COLUMNS, ON_DEMAND_WORK = 128, 2**29
"""Past these, matrix products on whole blocks are quicker, even if few rows ever update."""
HELD_LOGS = 16
"""A table of one block adds up so many logs at once, since that costs as much as a pass."""
BIAS_ROWS = 100
BOUND, FEWEST_UPDATES = 4, 300
"""A soft margin lets a row update 4 times, or more in a table too small to tell noise in."""
FINEST_STEP, FULL_STEP_ROWS = 1 / 6, 50_000
"""Its steps are small ones, unless the rows are so many that there is time for few passes."""


def _soft_margin(chosen: KernelSettings, margin: float, n_rows: int) -> tuple[float, float]:
    """How often a row may update, and the size of a step as a share of the rate."""
    if chosen.bound is None or (chosen.bound == "auto" and not margin):
        return np.inf, 1.0
    step = min(max(FINEST_STEP, n_rows / FULL_STEP_ROWS), 1.0) if margin else 1.0
    return max(BOUND, FEWEST_UPDATES // n_rows) if chosen.bound == "auto" else chosen.bound, step


def _make_kernel(X: Values, chosen: KernelSettings) -> Kernel:
    gamma = chosen.gamma
    if gamma == "auto":
        gamma = 1 / X.shape[1]
    elif gamma is None or gamma == "scale":
        with np.errstate(all="ignore"):
            parts = (X[block].astype(float) for block in blocks(X))
            mean = X.mean(dtype=float)
            cells = (part.data if is_sparse(part) else part for part in parts)
            stored = sum(np.sum((values - mean) ** 2) for values in cells)
            spread = (stored + (X.shape[0] * X.shape[1] - X.size) * mean**2) / X.shape[0]
        gamma = (2 if gamma is None else 1) / spread if 0 < spread < np.inf else 1.0
    return Kernel(chosen.name, float(gamma), int(chosen.degree), float(chosen.coef0))


def fit_kernel(
    data: Examples, n_classes: int, chosen: KernelSettings, keep: Keep, settings: Settings
) -> Fit:
    if keep.replay:
        raise DataError(f"keep={settings.keep!r} cannot go with a kernel; keep the last or average")
    if chosen.name == "precomputed" and data.X.shape[0] != data.X.shape[1]:
        raise DataError(f"a precomputed kernel must be a square matrix, not {data.X.shape}")
    require_finite(data.X, data.names)
    kernel = _make_kernel(data.X if data.kept is None else data.X[data.kept], chosen)
    with np.errstate(over="ignore", invalid="ignore"):
        dual = _Blocks(data, n_classes, kernel, keep, settings)
        learner = dual.learner
        reasons, tallies = make_passes(dual.sweep, learner.n_machines, data.n_rows, settings)
        for number in range(len(dual.blocks)):
            dual.add_up(number)

    def in_dual_form(weights: Linear) -> Dual:
        rows = np.flatnonzero(weights.w.any(axis=0))
        support = data.X[rows, :0] if kernel.name == "precomputed" else data.X[rows]
        return Dual(kernel, support, rows, weights.w.take(rows, axis=1), weights.b)

    def is_right(kept: Dual) -> bool:
        return all(np.all(winners(kept.scores(data.X[b])) == data.labels[b]) for b in dual.blocks)

    history, kept = summarise(reasons, tallies), in_dual_form(keep.weights(learner))
    at_rest = history.stop_reason == "converged" or not history.updates[-1]
    if keep.yields_to_last and at_rest and (history.mistakes[-1] or not is_right(kept)):
        kept = in_dual_form(learner.last())
    return Fit(kept, history)


class _Block(NamedTuple):
    points: Values
    gram: Examples
    rows: list[Scored] | list[ScoredOnDemand]
    """For each machine."""
    learner: Learner
    """Its weights are the scores of the block's rows."""


def _suits_demand(data: Examples, kernel: Kernel) -> bool:
    """Whether the table is to be one block, with only the support rows of its Gram matrix."""
    width = data.X.shape[1]
    work = data.n_rows**2 * (width + 24)  # An exponential costs as much as so many columns.
    small = width <= ON_DEMAND_COLUMNS and work <= ON_DEMAND_WORK
    if kernel.name != "rbf" or not small or is_sparse(data.X):
        return False
    return data.peak() < 1e15  # The blocks report an overflow, which would spoil predictions too.


class _Blocks:
    def __init__(
        self, data: Examples, n_classes: int, kernel: Kernel, keep: Keep, settings: Settings
    ) -> None:
        self.data, self.kernel, self.settings = data, kernel, settings
        self.on_demand, order = _suits_demand(data, kernel), data.order(settings, 0)
        self.blocks = [order] if self.on_demand else np.array_split(order, -(-len(order) // BLOCK))
        self.centre = None
        if kernel.name == "rbf" and not (is_sparse(data.X) or self.on_demand):
            self.centre = data.X[self.blocks[0]].mean(axis=0)
        # RBF values lie between 0 and 1, so a margin dwarfs what single precision rounds off.
        single = kernel.name == "rbf" and settings.margin >= 0.01 and len(self.blocks) > 1
        self.dtype = np.float32 if single else data.X.dtype

        size, first_gram = (1.0, None) if self.on_demand else self.first_look(order)
        # A step of the bias moves every row's score, so with many rows it must be a small one.
        gentle = (size or 1.0) * min(1, BIAS_ROWS / data.n_rows)
        bias_step = (gentle if settings.margin else 1.0) * settings.intercept
        assert settings.kernel
        bound, step = _soft_margin(settings.kernel, settings.margin, data.n_rows)
        rule = Rule(step * settings.rate, settings.margin * settings.rate * size, float(bias_step))
        # The learner's weights are each row's α·y.
        zeros = Linear.zeros(n_classes, data.X.shape[0], float, "rows")
        self.learner = Learner.start(rule, zeros, keep.averages, settings)
        self.scores = [np.zeros((len(self.learner.state.b), len(rows))) for rows in self.blocks]
        machines = self.learner.n_machines
        self.rooms = [np.full((machines, len(rows)), float(bound)) for rows in self.blocks]
        self.latest: dict[int, tuple[Values, Array]] = {}
        self.logs: list[list[Array]] = [[] for _ in self.blocks]
        self.held: dict[int, _Block] = {}
        self.block(0, first_gram)

    def first_look(self, order: Array) -> tuple[float, Array]:
        """The mean of K(x, x), and the first block's Gram matrix."""
        first = self.points(self.blocks[0])
        gram = first_gram = self.products(first, first)
        # The first block is a fair sample only if the rows are shuffled, or it is all of them.
        if not self.settings.shuffle and len(self.blocks) > 1:
            spread = self.points(order[:: len(self.blocks)])
            gram = self.products(spread, spread)
        size = float(abs(gram.diagonal()).mean())
        if not np.isfinite(size):
            raise DataError("the kernel's values are NaN or overflow; rescale the data")
        return size, first_gram

    def points(self, rows: Array) -> Values:
        if self.kernel.name == "precomputed":
            return rows
        points = self.data.X[rows]
        return (points if self.centre is None else points - self.centre).astype(self.dtype)

    def products(self, A: Values, B: Values) -> Array:
        if self.kernel.name == "precomputed":
            return np.asarray(dense(self.data.X[np.ix_(A, B)]))
        values = self.kernel(A, B)
        if values.shape != (A.shape[0], B.shape[0]):
            raise DataError("kernel(A, B) must return a value for each row of A and each row of B")
        return values

    def sweep(self, active: Array, *_: object) -> Array:
        self.learner.passes += 1
        return np.array([sum(self.turn(number, active) for number in range(len(self.blocks)))])

    def block(self, number: int, gram: Array | None = None) -> _Block:
        if number in self.held:
            return self.held[number]
        rows, data, state = self.blocks[number], self.data, self.learner.state
        points, scores = self.points(rows), self.scores[number]
        if gram is None:
            gram = np.empty((len(rows),) * 2) if self.on_demand else self.products(points, points)
        importance = data.importance[rows] if len(data.importance) else data.importance
        local = State(scores, state.b, state.visits, scores[:, :0].copy(), state.lag_b)
        examples, rooms = Examples(gram, data.labels[rows], importance), self.rooms[number]
        each: list[Scored] | list[ScoredOnDemand]
        if self.on_demand:
            columns, slots = points.T.astype(float, order="C"), np.full(len(rows) + 1, -1)
            slots[-1] = 0
            each = [ScoredOnDemand(columns, self.kernel.gamma, gram, slots, x) for x in rooms]
        else:
            each = [Scored(examples.X, room) for room in rooms]
        block = _Block(points, examples, each, replace(self.learner, state=local))
        if number < HELD_BLOCKS:
            self.held[number] = block
        return block

    def turn(self, number: int, active: Array) -> Array:
        scores = self.scores[number]
        points, gram, each, local = self.block(number)
        self.latest.pop(number, None)
        for support, change in self.latest.values():
            scores += change @ self.products(support, points)

        order = gram.order(self.settings, self.learner.passes * len(self.blocks) + number)
        logs: list[Array] = []
        tally = np.zeros((local.n_machines, 3))
        try:
            for k in active:
                tally += visit(gram, each[k], order, local, np.array([k]), logs)
        except DataError:
            raise DataError("the kernel's values are NaN or overflow; rescale the data") from None

        self.logs[number] += logs
        if len(self.blocks) > 1:
            change = np.zeros(scores.shape, gram.X.dtype)
            for log in logs:
                change[log["machine"], log["row"]] = log["step"]
            if len(used := np.flatnonzero(change.any(axis=0))):
                self.latest[number] = points[used], change[:, used]
        if len(self.blocks) > 1 or len(self.logs[number]) > HELD_LOGS:
            self.add_up(number)
        return tally

    def add_up(self, number: int) -> None:
        """Bring a block's α up to date with its logs."""
        joined = b"".join(log.tobytes() for log in self.logs[number])  # NumPy is slow with records.
        log, state = np.frombuffer(joined, empty_log(0).dtype), self.learner.state
        cells = log["machine"], self.blocks[number][log["row"]]
        np.add.at(state.w, cells, log["step"])
        if state.lag_w.size:
            np.add.at(state.lag_w, cells, log["step"] * log["visit"])
        self.logs[number] = []
