"""Fixed effects, taken out of the signed rows exactly.

Each step leaves the regressors the same hyperplanes that they have beside all the dummies.

1. A row that must score 0 fixes one of its effects, given the others. That effect is substituted.
2. An effect that has one sign in all its rows decides them. They are set aside.
3. An effect of a small group need only lie between the group's two outcomes. It gives way to a row
   for each pair of them.

The effects that remain come before the regressors, as ordinary columns.
"""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, filterfalse

import numpy as np
from scipy import sparse

from rosenblatt.core.arrays import Array
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.errors import TooLargeError
from rosenblatt.core.matrix import Matrix, Row
from rosenblatt.regression.families import Signed, binomial, require_room
from rosenblatt.regression.overlap import MAX_WIDTH
from rosenblatt.regression.sums import WHOLE, Addend, as_ratios, nearest_floats, summed
from rosenblatt.solver.rationals import Vector

FLOATS_AN_INTEGER = 8
"""About how many floats would fit where a dict keeps one short integer."""
FEW_PAIRS = 4
"""A group with no more pairs than this for each of its rows is always paired."""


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
    solved = _substituted(X, levels, np.flatnonzero(successes & failures), deadline)
    owners, sides = np.nonzero(np.column_stack([failures, successes]))
    signs = 2 * sides - 1

    free = _columns_from(solved, width)
    sums = summed([Addend.of(free, x) for x in levels.T], deadline)
    effects, _ = Addend(sums, owners, signs).floats(free.shape[1])
    left = _not_decided_by_one_effect(effects, deadline)
    parents = left[_paired(effects[left], width)]

    addends = [Addend.of(X, np.arange(len(levels))), *(Addend.of(solved, x) for x in levels.T)]
    rows, signs = _added_up(addends, owners[parents], signs[parents], deadline)
    used = np.flatnonzero((rows.values[:, width:] != 0).sum(axis=0)) + width
    if len(used) > max(0, MAX_WIDTH - width):
        raise TooLargeError(
            f"{len(used):,} of the fixed effects cannot be absorbed, and with the regressors the "
            f"limit is {MAX_WIDTH:,}; take fewer factors, or a part of the rows"
        )
    shard = binomial(rows.reordered([*used.tolist(), *range(width)]), signs > 0, signs < 0).shard
    return Absorbed(shard, owners, len(used), parents=parents)


def _added_up(
    addends: list[Addend], rows: Array, signs: Array, deadline: Deadline
) -> tuple[Matrix, Array]:
    """A row for each pair of signed rows, and the sign that it has yet to be given."""
    (first, second), (sign, other_sign) = rows.T, signs.T
    paired = (first != second) | (sign != other_sign)
    if not paired.any():  # Then a row with both outcomes need be added up only once.
        needed, places = np.unique(first, return_inverse=True)
        return summed([x.take(needed) for x in addends], deadline).take(places), sign
    halves = [x.take(first, sign) for x in addends]
    halves += [x.take(second, other_sign * paired) for x in addends]
    return summed(halves, deadline), np.ones(len(first), int)


def _substituted(X: Matrix, levels: Array, equations: Array, deadline: Deadline) -> Matrix:
    """Each level's effect, once these rows must score 0.

    It is a combination of the coefficients of X and, in further columns, of the effects that stay
    free. The work is in integers, with each column of X over one denominator.
    """
    factors = levels.shape[1]
    steps = list(_in_solvable_order(levels[equations], int(levels.max()) + 1))
    solving = equations[[row for _, row in steps if row is not None]]
    rows, scales = _in_integers(X, solving, deadline)
    levels_of_rows = levels[solving].ravel().tolist()  # Flat, since a list for each row is slow.
    effects: list[Vector] = [{}] * len(steps)
    floats_a_cell = FLOATS_AN_INTEGER + max(scales, default=1).bit_length() // 64
    n_solved = n_cells = 0
    for level, row in steps:
        deadline.check()
        if row is None:
            effects[level] = {len(scales): 1}
            scales.append(1)
            continue
        rest = rows[n_solved]  # The row's score without this level, whose effect is still empty
        for other in levels_of_rows[n_solved * factors : (n_solved + 1) * factors]:
            for j, x in effects[other].items():
                rest[j] = rest.get(j, 0) + x
        effects[level] = {j: -x for j, x in rest.items() if x}
        n_solved, n_cells = n_solved + 1, n_cells + len(rest)
        _require_room(n_cells * floats_a_cell)

    sizes = np.fromiter(map(len, effects), int, len(effects))
    _require_room(int(sizes[levels].sum()) // factors)
    return _as_matrix(effects, scales)


def _in_integers(X: Matrix, rows: Array, deadline: Deadline) -> tuple[list[Vector], list[int]]:
    """The numerators of these rows, and the denominator of each column."""
    exact, scales = X.exact_rows(rows), [1] * X.shape[1]
    cells = as_ratios([x for row in exact for x in row.values()])
    columns = list(chain.from_iterable(exact))
    for j, denominator in set(zip(columns, cells[1], strict=True)):
        deadline.check()
        scales[j] = math.lcm(scales[j], denominator)
    numerators = iter(cells[0] * (np.array(scales, object)[columns] // cells[1]))
    return [{j: next(numerators) for j in row} for row in exact], scales


def _in_solvable_order(levels: Array, count: int) -> Iterator[tuple[int, int | None]]:
    """Each level, and a row whose other levels came before it. With no row, it is left free.

    That happens only when no row has just one level to go, and then to the commonest level.
    """
    sizes, factors = np.bincount(levels.ravel(), minlength=count), levels.shape[1]
    # A memoryview gives Python's integers, without the cost of a list.
    members = (np.argsort(levels.ravel(), kind="stable") // factors).data
    ends, known = [0, *np.cumsum(sizes).tolist()], [False] * count
    cells, unknowns = levels.ravel().data, [factors] * len(levels)
    ready = deque(range(len(levels)) if factors == 1 else ())
    commonest = iter(np.argsort(-sizes, kind="stable").tolist())
    for _ in range(count):
        while ready and not unknowns[ready[0]]:
            ready.popleft()
        solver = ready.popleft() if ready else None
        among = commonest if solver is None else cells[solver * factors : (solver + 1) * factors]
        yield (level := next(filterfalse(known.__getitem__, among))), solver
        known[level] = True
        for row in members[ends[level] : ends[level + 1]]:
            unknowns[row] = left = unknowns[row] - 1
            if left == 1:
                ready.append(row)


def _as_matrix(rows: list[Vector], scales: list[int]) -> Matrix:
    """From numerators, and the denominator of each column."""
    columns = np.fromiter(chain.from_iterable(rows), np.int64)
    above = np.fromiter(chain.from_iterable(row.values() for row in rows), object)
    floats = nearest_floats(above, np.array(scales, object)[columns])
    exact = np.array([scale == 1 for scale in scales], bool)
    exact[columns[abs(floats) >= WHOLE]] = False
    ends = np.cumsum([0, *map(len, rows)])

    def source(some: Array) -> list[Row]:
        return [
            {j: x if scales[j] == 1 else Fraction(x, scales[j]) for j, x in rows[i].items()}
            for i in some.tolist()
        ]

    values = sparse.csr_array((floats, columns, ends), (len(rows), len(scales)))
    return Matrix(values, None, source, exact.__getitem__)


def _columns_from(X: Matrix, first: int) -> Matrix:
    def source(some: Array) -> list[Row]:
        return [{j - first: x for j, x in row.items() if j >= first} for row in X.exact_rows(some)]

    return Matrix(X.values[:, first:], None, source, lambda j: X.holds_exactly(first + j))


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
    taken = sparse.csr_array(effects[:, _effects_to_pair(effects, width)])
    meeting = ((taken > 0).astype(np.int8) @ (taken < 0).astype(np.int8).T).tocoo()
    staying = np.flatnonzero(np.diff(taken.indptr) == 0)
    return np.column_stack([np.append(side, staying) for side in (meeting.row, meeting.col)])


def _effects_to_pair(effects: "sparse.csr_array", width: int) -> Array:
    """No two of them share a row, and each is 1 or -1 in all its rows."""
    cells, (height, count) = effects.tocoo(), effects.shape
    above = np.bincount(cells.col[cells.data > 0], minlength=count)
    below = np.bincount(cells.col[cells.data < 0], minlength=count)
    pairs, sizes = above * below, above + below

    # Each row goes with the one of its effects that has the fewest pairs. All of them must agree.
    order = np.argsort(pairs, kind="stable")
    ranks, best = np.argsort(order)[cells.col], np.full(height, count)
    np.minimum.at(best, cells.row, ranks)
    chosen = sizes > 0
    chosen[cells.col[(ranks != best[cells.row]) | (abs(cells.data) != 1)]] = False

    # Some of those are cheaper as columns, as far as there is room beside the others.
    n_effects, n_chosen = np.count_nonzero(sizes), np.count_nonzero(chosen)
    room = MAX_WIDTH - width - (n_effects - n_chosen)
    if n_chosen <= min(room, n_effects / 3):  # So few are not worth a second sum.
        return order[:0]
    costliest_first = order[(chosen & (pairs > FEW_PAIRS * sizes))[order]][::-1]
    chosen[costliest_first[: max(0, room)]] = False
    _require_room(int(pairs[chosen].sum()) * max(1, width))
    return np.flatnonzero(chosen)


def _require_room(cells: int) -> None:
    require_room(cells, "fixed effects", "factors")
