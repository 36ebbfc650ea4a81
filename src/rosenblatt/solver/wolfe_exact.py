"""Wolfe's method in exact arithmetic. It is the method of `wolfe_float`, and it always ends."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from flint import fmpq, fmpq_mat, fmpz, fmpz_mat

from rosenblatt.core.deadline import Deadline
from rosenblatt.solver.algebra import laid_out, solve_gram, used_columns
from rosenblatt.solver.rationals import BIAS, Point, Vector


@dataclass(frozen=True)
class Nearest:
    """The point vector / denominator, which is Σ factor·entries / denominator over the support."""

    support: list[Point]
    factors: list[int]
    denominator: int
    vector: Vector

    @property
    def weights(self) -> dict[int, int]:
        """In proportion to each row's share of the point, by row number."""
        return {p.number: f * p.scale for p, f in zip(self.support, self.factors, strict=True)}


def nearest_point(
    points: Sequence[Point], start: Mapping[int, float], groups: int, deadline: Deadline
) -> Nearest:
    """The point nearest the origin, from positive weights on some rows, given by row number.

    With two groups, the weights sum to 1 in each class, and the constant column is left out.
    """
    columns = [j for j in used_columns([p.entries for p in points]) if j != BIAS or groups == 1]
    group = [int(groups == 2 and p.sign < 0) for p in points]
    marks = [
        [p.scale * (g == k) for k in range(groups)] for p, g in zip(points, group, strict=True)
    ]
    cells = laid_out([p.entries for p in points], columns)
    rows = [mark + row for mark, row in zip(marks, cells, strict=True)]
    matrix = fmpz_mat(rows)

    def affine_minimum(members: list[int]) -> tuple[dict[int, fmpq], fmpq_mat] | None:
        right = [marks[i] for i in members]
        if (solution := solve_gram([rows[i] for i in members], right, deadline)) is None:
            return None
        top = fmpz_mat(solution[0])
        pull = fmpq_mat(fmpz_mat(right).transpose() * top).solve(fmpq_mat([[1]] * groups))
        return dict(zip(members, (top * pull).entries(), strict=True)), pull * solution[1]

    weights = {
        i: fmpq(*start[p.number].as_integer_ratio()) / p.scale
        for i, p in enumerate(points)
        if start.get(p.number, 0) > 0
    }
    while True:
        found = (
            affine_minimum(list(weights)) if len({group[i] for i in weights}) == groups else None
        )
        if found is None:  # Only the start can be dependent, or lack a group.
            weights = {i: fmpq(1, points[i].scale) for i in map(group.index, range(groups))}
            continue
        target, pull = found
        if steps := [w / (w - target[i]) for i, w in weights.items() if target[i] < 0]:
            step = min(steps)
            weights = {i: w + step * (target[i] - w) for i, w in weights.items()}
            weights = {i: w for i, w in weights.items() if w > 0}
            continue
        weights = {i: w for i, w in target.items() if w > 0}
        factors, denominator = fmpq_mat([list(weights.values())]).numer_denom()
        point = (factors * fmpz_mat([rows[i] for i in weights])).entries()[groups:]
        levels = [denominator * (x - 1) for x in pull.entries()]
        normal, _ = fmpq_mat([[-x] for x in levels] + [[x] for x in point]).numer_denom()
        beyond = (matrix * normal).entries()
        best = min(range(len(points)), key=lambda i: (beyond[i] << 64) // fmpz(points[i].scale))
        if beyond[best] >= 0:
            vector = {j: int(x) for j, x in zip(columns, point, strict=True) if x}
            support = [points[i] for i in weights]
            return Nearest(support, list(map(int, factors.entries())), int(denominator), vector)
        weights[best] = fmpq(0)
