"""Fixed effects, taken out of the signed rows exactly.

Each step leaves the regressors the same hyperplanes that they have beside all the dummies.

1. A row that must score 0 fixes one of its effects, given the others. That effect is substituted.
2. An effect that has one sign in all its rows decides them. They are set aside.
3. An effect of a small group need only lie between the group's two outcomes. It gives way to a row
   for each pair of them.

The effects that remain come before the regressors, as ordinary columns.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from typing import cast

import numpy as np
from scipy import sparse

from rosenblatt.core.arrays import Array
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.errors import TooLargeError
from rosenblatt.core.matrix import Matrix, Row
from rosenblatt.core.numbers import nearest_float, negated
from rosenblatt.regression.families import Signed, binomial, require_room
from rosenblatt.regression.overlap import MAX_WIDTH
from rosenblatt.regression.sums import WHOLE, Addend, rational, summed
from rosenblatt.solver.rationals import Vector

ROOM_OF_A_FRACTION = 8
"""About how many floats would fit where one exact number is kept."""
FEW_PAIRS = 4
"""A group with no more pairs than this for each of its rows is always paired."""

Effect = dict[int, int | Fraction]
"""A combination of the coefficients of X and, in the columns after them, of the free effects."""


@dataclass(frozen=True, kw_only=True)
class Absorbed(Signed):
    """`owners` are those of the signed rows that the model has with all its dummies."""

    parents: Array
    """For each row of the shard, the two of those that it stands for. They may be the same."""

    def decided(self, rows: Array, plane: Vector, deadline: Deadline) -> tuple[Array, bool]:
        tied = np.delete(self.parents, rows, axis=0)
        return np.unique(np.delete(self.owners, tied.ravel())), not len(tied)


def absorbed(
    X: Matrix, groups: Array, successes: Array, failures: Array, deadline: Deadline
) -> Signed:
    """`groups` has a column for each factor, whose levels are numbered from 0."""
    width, levels = X.shape[1], groups + np.cumsum([0, *groups.max(axis=0)[:-1] + 1])
    solved, n_free = _substituted(X, levels, np.flatnonzero(successes & failures), deadline)
    owners, sides = np.nonzero(np.column_stack([failures, successes]))
    signs = 2 * sides - 1

    free = _as_matrix(
        [{j: x for j, x in row.items() if j >= width} for row in solved], width + n_free
    )
    effects = summed([Addend(free, x[owners], signs) for x in levels.T], deadline).values
    left = _not_decided_by_one_effect(sparse.csr_array(effects), deadline)
    parents = left[_paired(sparse.csr_array(effects[left]), width)]

    whole, (first, second) = _as_matrix(solved, width + n_free), parents.T
    addends = [Addend.of(X, np.arange(len(levels))), *(Addend.of(whole, x) for x in levels.T)]
    if np.any(paired := first != second):
        halves = (owners[first], signs[first]), (owners[second], signs[second] * paired)
        rows = summed([x.take(*half) for half in halves for x in addends], deadline)
        signs = np.ones(len(first), int)
    else:  # A row with both outcomes is added up once.
        needed, places = np.unique(owners[first], return_inverse=True)
        rows = summed([x.take(needed) for x in addends], deadline).take(places)
        signs = signs[first]
    used = np.flatnonzero((rows.values[:, width:] != 0).sum(axis=0)) + width
    if len(used) > max(0, MAX_WIDTH - width):
        raise TooLargeError(
            f"{len(used):,} of the fixed effects cannot be absorbed, and with the regressors the "
            f"limit is {MAX_WIDTH:,}; take fewer factors, or a part of the rows"
        )
    shard = binomial(rows.reordered([*used.tolist(), *range(width)]), signs > 0, signs < 0).shard
    return Absorbed(shard, owners, len(used), parents=parents)


def _substituted(
    X: Matrix, levels: Array, equations: Array, deadline: Deadline
) -> tuple[list[Effect], int]:
    """Each level's effect once these rows must score 0, and how many effects stay free."""
    steps, width = list(_in_solvable_order(levels[equations], int(levels.max()) + 1)), X.shape[1]
    solving = equations[[row for _, row in steps if row is not None]]
    own = zip(X.exact_rows(solving), levels[solving].tolist(), strict=True)
    effects: list[Effect] = [{}] * len(steps)
    n_free = n_cells = 0
    for level, row in steps:
        deadline.check()
        if row is None:
            effects[level], n_free = {width + n_free: 1}, n_free + 1
            continue
        cells, others = next(own)
        effect = {j: rational(negated(x)) for j, x in cells.items()}
        for other in others:
            for j, x in effects[other].items():
                effect[j] = effect[j] - x if j in effect else -x
        effects[level] = {j: x for j, x in effect.items() if x}
        n_cells += len(effect)
        require_room(ROOM_OF_A_FRACTION * n_cells, "fixed effects", "factors")

    sizes = np.fromiter(map(len, effects), int, len(effects))
    require_room(int(sizes[levels].sum()) // levels.shape[1], "fixed effects", "factors")
    return effects, n_free


def _in_solvable_order(levels: Array, count: int) -> Iterator[tuple[int, int | None]]:
    """Each level, and a row whose other levels came before it. With no row, it is left free.

    That happens only when no row has just one level to go, and then to the commonest level.
    """
    sizes = np.bincount(levels.ravel(), minlength=count)
    members = (np.argsort(levels.ravel(), kind="stable") // levels.shape[1]).tolist()
    ends, known = [0, *np.cumsum(sizes).tolist()], [False] * count
    unknowns = [levels.shape[1]] * len(levels)
    sums = levels.sum(axis=1).tolist()  # Of the unknown levels, so the last one is there to read.
    ready = deque(range(len(levels)) if levels.shape[1] == 1 else ())
    commonest = (level for level in np.argsort(-sizes, kind="stable").tolist() if not known[level])
    for _ in range(count):
        while ready and not unknowns[ready[0]]:
            ready.popleft()
        solver = ready.popleft() if ready else None
        level = next(commonest) if solver is None else sums[solver]
        yield level, solver
        known[level] = True
        for row in members[ends[level] : ends[level + 1]]:
            sums[row] -= level
            unknowns[row] -= 1
            if unknowns[row] == 1:
                ready.append(row)


def _as_matrix(rows: list[Effect], width: int) -> Matrix:
    columns = np.fromiter(chain.from_iterable(rows), np.int64)
    cells = list(chain.from_iterable(row.values() for row in rows))
    floats = np.fromiter(map(nearest_float, cells), np.float64)
    exact = np.ones(width, bool)
    exact[columns[np.array([type(x) is not int for x in cells], bool) | (abs(floats) >= WHOLE)]] = 0
    values = sparse.csr_array(
        (floats, columns, np.cumsum([0, *map(len, rows)])), (len(rows), width)
    )

    def source(some: Array) -> list[Row]:
        return cast(list[Row], [rows[i] for i in some.tolist()])

    return Matrix(values, None, source, exact.__getitem__)


def _not_decided_by_one_effect(effects: "sparse.csr_array", deadline: Deadline) -> Array:
    """The rows that are left, when those of each effect with a single sign have gone in turn."""
    above, below = ((sign * effects > 0).astype(np.float32) for sign in (1, -1))
    left, filled = np.ones(effects.shape[0], bool), above + below
    while True:
        deadline.check()
        one_sided = (left @ above > 0) != (left @ below > 0)
        if not one_sided.any():
            return np.flatnonzero(left)
        left &= filled @ one_sided == 0


def _paired(effects: "sparse.csr_array", width: int) -> Array:
    """Pairs of rows in whose sum an effect cancels. A row that stays is paired with itself."""
    cells, (height, count) = effects.tocoo(), effects.shape
    above, below = (
        np.bincount(cells.col[x], minlength=count) for x in (cells.data > 0, cells.data < 0)
    )
    pairs, sizes = above * below, above + below
    # Each row goes with the one of its effects that has the fewest pairs. All of them must agree.
    order = np.argsort(pairs, kind="stable")
    ranks, best = np.argsort(order)[cells.col], np.full(height, count)
    np.minimum.at(best, cells.row, ranks)
    chosen = sizes > 0
    chosen[cells.col[(ranks != best[cells.row]) | (abs(cells.data) != 1)]] = False
    room = MAX_WIDTH - width - np.count_nonzero(sizes) + np.count_nonzero(chosen)
    if np.count_nonzero(chosen) <= min(room, np.count_nonzero(sizes) / 3):  # Too few to be worth it
        chosen[:] = False
    costly = order[(chosen & (pairs > FEW_PAIRS * sizes))[order]]
    chosen[costly[::-1][: max(0, room)]] = False
    require_room(int(pairs[chosen].sum()) * max(1, width), "fixed effects", "factors")

    taken = sparse.csr_array(effects[:, np.flatnonzero(chosen)])
    meeting = ((taken > 0).astype(np.int8) @ (taken < 0).astype(np.int8).T).tocoo()
    staying = np.flatnonzero(np.diff(taken.indptr) == 0)
    return np.column_stack([np.append(side, staying) for side in (meeting.row, meeting.col)])
