"""Rows in memory, and passes of the rule over them."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from rosenblatt.core.arrays import Array, Values, blocks, dense, is_sparse, require_finite
from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import counted
from rosenblatt.rule.orders import shuffle, shuffle_runs, suits_runs
from rosenblatt.rule.penalties import PenalisedWeights, repeats_a_column
from rosenblatt.rule.rows import Dense, Rows, Sparse, as_rows, frozen
from rosenblatt.rule.screening import SCORED, Screened, screen
from rosenblatt.rule.settings import Settings
from rosenblatt.rule.small_tables import sweep_repeatedly
from rosenblatt.rule.state import Importance, Learner, State, empty_log
from rosenblatt.rule.sweep import (
    LOSS,
    UPDATES,
    count_errors,
    count_joint_errors,
    joint_sweep,
    sweep,
)
from rosenblatt.rule.wide_rows import WIDE, wide_rows

SAMPLE_ROWS, SAMPLE_CELLS, GROUP_CELLS = 1024, 2**17, 2**15
STRAY = 10
"""Of 16 groups of sampled rows, one that is so many times the third largest is left out."""
SLICE_CELLS = 2**27
"""Work is cut into calls of about so many multiplications, and Ctrl-C is heard between them."""
SMALL_TABLE_CELLS = 2**22
"""A table that has room for two passes in it has too few rows to be shuffled in runs."""
SCREENED_CELLS = 2**16

_NO_LOG = empty_log(0)


@dataclass
class Examples:
    """Float rows in memory, with class numbers and, if not empty, each row's importance."""

    X: Values
    labels: Array
    importance: Array = field(default_factory=lambda: np.zeros(0))
    names: Sequence[str] | None = None
    first_row: int = 0
    overhead = 0

    def __post_init__(self) -> None:
        if self.X.shape[0] >= 2**32:
            raise DataError("one array may have at most 4,294,967,295 rows; use partitions")
        self.rows = as_rows(self.X)
        self.X = self.rows.X if isinstance(self.rows, Dense) else self.X
        self.labels, self.importance = frozen(self.labels), frozen(self.importance)
        self._top_label = int(self.labels.max(initial=0))
        self.kept: Array | None = None
        if not self.importance.all():  # A row of no importance is as good as absent.
            require_finite(self.X, self.names)
            self.kept = np.flatnonzero(self.importance).astype(np.uint32)
        self.n_rows: int = self.X.shape[0] if self.kept is None else len(self.kept)
        self.row_cost: int = self.X.size // max(1, self.X.shape[0]) + 32
        self._screened: Screened | None = None

    def __reduce__(self) -> tuple[object, ...]:
        return Examples, (self.X, self.labels, self.importance, self.names, self.first_row)

    def weighted(self, by_class: Array) -> "Examples":
        return self.times(by_class[self.labels])

    def times(self, factors: Array) -> "Examples":
        return replace(
            self, importance=factors * (self.importance if len(self.importance) else 1.0)
        )

    def relative_to(self, mean: float) -> "Examples":
        given = self.importance if len(self.importance) else np.ones(len(self.labels))
        return replace(self, importance=given / mean)

    @cached_property
    def without_repeats(self) -> Rows:
        """The rows, where no sparse one has two entries for a column. A penalty needs that."""
        if not is_sparse(self.X) or self.X.has_canonical_format:
            return self.rows
        assert isinstance(self.rows, Sparse)
        if not repeats_a_column(self.rows, np.full(self.X.shape[1], -1)):  # They are only unsorted.
            return self.rows
        X = self.X.copy()
        X.sum_duplicates()
        return as_rows(X)

    def mean_importance(self) -> Importance:
        """It is exact if the rows are all alike, and no sum overflows."""
        if not (top := float(self.importance.max(initial=0))):
            return Importance(self.n_rows)
        return Importance(self.n_rows, top * (float((self.importance / top).sum()) / self.n_rows))

    def class_totals(self, n_classes: int) -> Array:
        """The importance of the rows in each class."""
        weights = self.importance if len(self.importance) else None
        return np.bincount(self.labels, weights, n_classes)

    def peak(self) -> float:
        """The largest size of a value."""
        return max((float(abs(self.X[block]).max()) for block in blocks(self.X)), default=0.0)

    def require_shape(self, w: Array, b: Array) -> None:
        """The compiled loops check no index."""
        n, width = self.X.shape
        rows_agree = len(self.labels) == n and len(self.importance) in (0, n)
        if not rows_agree or w.shape != (len(b), width) or self._top_label >= max(2, len(b)):
            raise DataError(
                f"weights of the shape {w.shape} do not suit {counted(width, 'column')} and "
                f"{counted(self._top_label + 1, 'class', 'classes')}"
            )

    def _spaced(self, most: int) -> Array:
        count = min(self.n_rows, most)
        chosen = np.arange(count) * self.n_rows // max(count, 1)
        return np.asarray(chosen if self.kept is None else self.kept[chosen])

    def spaced_rows(self, most: int) -> Values:
        return self.X[self._spaced(most)]

    def sample(self) -> tuple[float, int, int]:
        """The sum of squares, the count of non-zeros and the count of some evenly spaced rows."""
        count = len(chosen := self._spaced(SAMPLE_ROWS))
        with np.errstate(over="ignore"):
            groups = [_measured(self.X[g]) for g in np.array_split(chosen, min(count, 16) or 1)]
        if not np.isfinite(sum(squares for squares, _, _ in groups)):
            raise self.failure()
        if count >= 100 and (third := sorted(groups)[-3][0]):  # A stray row must set no margin.
            groups = [group for group in groups if group[0] <= STRAY * third]
        squares, nonzero, rows = zip(*groups, strict=True)
        return sum(squares), sum(nonzero), sum(rows)

    def column_sums(self) -> Array:
        """Of evenly spaced rows: the count, the non-zeros, the sum and the sum of squares."""
        return self._column_sums

    @cached_property
    @np.errstate(all="ignore")
    def _column_sums(self) -> Array:
        if (width := self.X.shape[1]) > SAMPLE_CELLS // 32:
            return np.zeros((4, 0))
        chosen = self._in_order[:: self.n_rows * width // SAMPLE_CELLS + 1]
        groups = np.array_split(chosen, len(chosen) * width // GROUP_CELLS + 1)
        return np.asarray(sum(_column_sums(self.X[group]) for group in groups))

    def order(self, settings: Settings, draw: int) -> Array:
        if settings.shuffle:
            order = np.empty(self.n_rows, np.uint32)
            (shuffle_runs if self._in_runs else shuffle)(order, settings.seed, draw)
            return order if self.kept is None else self.kept[order]
        return self._in_order

    @cached_property
    def _in_order(self) -> Array:
        return np.arange(self.n_rows, dtype=np.uint32) if self.kept is None else self.kept

    @cached_property
    def _in_runs(self) -> bool:
        return suits_runs(self.labels if self.kept is None else self.labels[self.kept])

    def sweep(
        self, learner: Learner, active: Array, settings: Settings, log: list[Array] | None = None
    ) -> Array:
        """Make the learner's next pass, and return each machine's tally."""
        tally = self.visit_all(learner, active, settings, learner.passes, log)
        learner.passes += 1
        self._consider_screening(learner, tally, settings)
        return tally

    def sweeps(
        self, learner: Learner, active: Array, settings: Settings, most: int, mistakes: float
    ) -> Array:
        """Make the next pass, or on a small table up to `most` of them in one call."""
        cost = self.n_rows * self.row_cost * len(learner.state.b)
        plain = self.kept is None and not settings.penalty and self.X.size < SCREENED_CELLS
        if not plain or 2 * cost > SMALL_TABLE_CELLS:
            return self.sweep(learner, active, settings)[None]
        rows, state = _prepared(self, self.rows, learner, active)
        data, order = (rows, self.labels, self.importance), self._in_order.copy()
        scores = np.empty(len(state.b)) if learner.joint else None
        tallies = np.zeros((min(most, SMALL_TABLE_CELLS // cost), learner.n_machines, 3))
        draws = settings.seed % 2**63 if settings.shuffle else -1, learner.passes
        made, visits = sweep_repeatedly(
            *data, order, active, scores, learner.rule, state, tallies, _NO_LOG, *draws, mistakes
        )
        if visits < len(order):
            raise self.failure(int(order[visits]))
        learner.passes += made
        return tallies[:made]

    def visit_all(
        self,
        learner: Learner,
        active: Array,
        settings: Settings,
        draw: int,
        log: list[Array] | None = None,
    ) -> Array:
        """Visit each row once, in permutation number `draw` if the rows are shuffled."""
        return self.visit_in(self.order(settings, draw), learner, active, settings, log)

    def visit_in(
        self,
        order: Array,
        learner: Learner,
        active: Array,
        settings: Settings,
        log: list[Array] | None = None,
    ) -> Array:
        if settings.penalty and not learner.penalty:
            watched = settings.tol not in (None, "auto")
            learner.penalty = PenalisedWeights(learner, settings.penalty, watched)
        groups = min(settings.threads, len(active))
        if groups == 1:
            tally = visit(self, self._screened or self.rows, order, learner, active, log)
        else:
            tally = self._in_threads(order, learner, np.array_split(active, groups), log)
        if learner.penalty:
            costs = learner.penalty.settle(learner.state)
            tally[:, LOSS] += costs.sum() if learner.joint else costs
        return tally

    def _in_threads(
        self, order: Array, learner: Learner, groups: list[Array], log: list[Array] | None
    ) -> Array:
        tally = np.zeros((learner.n_machines, 3))
        with ThreadPoolExecutor(len(groups)) as pool:
            for part in slices(order, self.row_cost * len(groups[0])):
                jobs = [pool.submit(visit, self, self.rows, part, learner, g, log) for g in groups]
                tally += sum(job.result() for job in jobs)
        return tally

    def _consider_screening(self, learner: Learner, tally: Array, settings: Settings) -> None:
        """A new reference costs about three passes, so take one when that much work has passed."""
        if not isinstance(self.rows, Dense) or len(learner.state.b) > 1:
            return
        if self.X.size < SCREENED_CELLS or settings.penalty:  # It turns w between updates too.
            return
        if self._screened is None:
            due = 10 <= learner.passes <= settings.pass_limit(self.n_rows) - 20
            due = due and tally[0, UPDATES] < 0.02 * self.n_rows
        else:
            due = self._screened.gauge[SCORED] > 20 * self.n_rows
        if due:
            in_order = not settings.shuffle and self.kept is None
            self._screened = screen(self.X, self.labels, learner.rule, learner.state, in_order)

    def errors(
        self, w: Array, b: Array, machine: int | None, most: float, order: Array | None = None
    ) -> float:
        """The importance of the rows that are wrong, counted only until it reaches `most`.

        `machine` is None for joint weights.
        """
        self.require_shape(w, b)
        order = self._in_order if order is None else order
        total, data = 0.0, (self.rows, self.labels, self.importance)
        for part in slices(order, self.row_cost * len(b)):
            if machine is None:
                total += count_joint_errors(*data, part, w, b, np.empty(len(b)), most - total)
            else:
                total += count_errors(*data, part, w, b, machine, most - total)
            if total >= most:
                break
        return total

    def separated_by(self, w: Array, b: Array, machine: int | None) -> bool:
        return not self.errors(w, b, machine, 5e-324)

    def failure(self, row: int | None = None) -> DataError:
        """Explain a score that is not finite. Looking only now spares every fit a pass."""
        require_finite(self.X, self.names, self.first_row)
        if row is None:
            peaks = (abs(self.X[block]).max(axis=1) for block in blocks(self.X))
            row = int(
                np.concatenate(
                    [np.ravel(p.todense() if is_sparse(p) else p) for p in peaks]
                ).argmax()
            )
        return DataError(
            f"row {self.first_row + row}: the score overflowed the range of {self.X.dtype}; "
            "rescale the data, for example with StandardScaler"
        )


def _column_sums(rows: Values) -> Array:
    X = dense(rows).astype(float, copy=False)
    sums = np.einsum("ij->j", X), np.einsum("ij,ij->j", X, X)
    return np.array([np.full(X.shape[1], len(X)), np.count_nonzero(X, axis=0), *sums])


def _measured(X: Values) -> tuple[float, int, int]:
    values = X
    if is_sparse(X):
        X.sum_duplicates()
        values = X.data
    squares = np.square(values[values != 0], dtype=float)
    return float(squares.sum()), len(squares), X.shape[0]


def slices(order: Array, row_cost: int) -> list[Array]:
    step = max(1, SLICE_CELLS // row_cost)
    return [order[start : start + step] for start in range(0, len(order), step)]


def _prepared(data: Examples, rows: Rows, learner: Learner, active: Array) -> tuple[Rows, State]:
    state = learner.state
    data.require_shape(state.w, state.b)
    if learner.penalty:
        return learner.penalty.around(data.without_repeats, state)
    if isinstance(rows, Dense) and len(state.b) > 1 and state.w.shape[1] >= WIDE:
        return wide_rows(rows, state, None if learner.joint else active)
    return rows, state


def visit(
    data: Examples,
    rows: Rows,
    order: Array,
    learner: Learner,
    active: Array,
    log: list[Array] | None,
) -> Array:
    """Run the rule for the active machines over these rows, and return the tally."""
    (rows, state), joint = _prepared(data, rows, learner, active), learner.joint
    tally = np.zeros((learner.n_machines, 3))
    loop, extra = (joint_sweep, np.empty(len(state.b))) if joint else (sweep, active)
    for part in slices(order, data.row_cost * len(extra)):
        room = _NO_LOG if log is None else empty_log(len(part) * len(extra))
        visits, updates = loop(
            rows, data.labels, data.importance, part, extra, learner.rule, state, tally, room, None
        )
        if visits < len(part):
            raise data.failure(int(part[visits]))
        state.visits[slice(None) if joint else active] += visits
        if log is not None:
            log.append(room[:updates].copy())
    return tally
