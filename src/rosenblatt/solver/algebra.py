"""Exact linear algebra on sparse integer vectors, by FLINT.

A call into FLINT hears neither Ctrl-C nor a deadline. So a long one runs in a process of its own,
which can be ended.
"""

import math
from collections.abc import Callable, Sequence
from itertools import repeat
from typing import TypeVar

from flint import fmpz_mat, nmod_mat

from rosenblatt.core.deadline import Deadline
from rosenblatt.core.host.child import in_child
from rosenblatt.separability.exact.lifting import lifted
from rosenblatt.solver.rationals import Vector

Integers = list[list[int]]

Result = TypeVar("Result")

MANY_UNKNOWNS = 100
"""From here on `lifted` is quicker than FLINT."""
PRIME = 2**31 - 1
LONG = 3e8
"""The estimate of work, in `_run`, at which a call takes about half a second."""


def laid_out(vectors: Sequence[Vector], columns: Sequence[int]) -> Integers:
    return [[vector.get(j, 0) for j in columns] for vector in vectors]


def used_columns(vectors: Sequence[Vector]) -> list[int]:
    return sorted(set().union(*vectors))


def dependence(vectors: Sequence[Vector], deadline: Deadline) -> list[int] | None:
    """Factors, not all 0, that make the vectors sum to 0. None if they are not easy to find."""
    equations = []
    for j in used_columns(vectors):
        deadline.check()
        equation = list(map(dict.get, vectors, repeat(j), repeat(0)))
        divisor = math.gcd(*equation)
        equations.append(equation if divisor == 1 else [x // divisor for x in equation])
    if not equations:
        return [1] * len(vectors)
    if len(vectors) >= MANY_UNKNOWNS:
        factors = lifted(equations, deadline)
        if factors and _is_solution(factors, equations, deadline):
            return factors
    return _run(_kernel_vector, deadline, equations)


def _is_solution(factors: list[int], equations: Integers, deadline: Deadline) -> bool:
    column = fmpz_mat(len(factors), 1, factors)
    for start in range(0, len(equations), 64):
        deadline.check()
        if not (fmpz_mat(equations[start : start + 64]) * column).is_zero():
            return False
    return any(factors)


def solve_gram(rows: Integers, right: Integers, deadline: Deadline) -> tuple[Integers, int] | None:
    """X with (rows·rowsᵀ)·X = right, as numerators and a denominator. None if singular."""
    return _run(_solve_gram, deadline, rows, right)


def product(left: Integers, right: Integers, deadline: Deadline) -> Integers:
    return _run(_product, deadline, left, right)


def echelon(rows: Integers, deadline: Deadline) -> Integers:
    """The non-zero rows of the reduced echelon form, times a common positive denominator."""
    return _run(_echelon, deadline, rows)


def _kernel_vector(equations: Integers) -> list[int] | None:
    """Pick a square system modulo a prime, solve it, and check the answer on every equation."""
    matrix = fmpz_mat(equations)
    unknowns = matrix.ncols()
    chosen = _pivots(nmod_mat(matrix.transpose(), PRIME))
    if len(chosen) == unknowns:
        return None
    bound = _pivots(nmod_mat(fmpz_mat([equations[i] for i in chosen]), PRIME))
    free = min(set(range(unknowns)) - set(bound))
    square = fmpz_mat([[equations[i][k] for k in bound] for i in chosen])
    top, bottom = square.solve(fmpz_mat([[-equations[i][free]] for i in chosen])).numer_denom()
    found = {free: bottom, **dict(zip(bound, top.entries(), strict=True))}
    factors = [int(found.get(k, 0)) for k in range(unknowns)]
    return factors if (matrix * fmpz_mat(unknowns, 1, factors)).is_zero() else None


def _pivots(matrix: nmod_mat) -> list[int]:
    reduced, rank = matrix.rref()
    pivots, j = [], 0
    for i in range(rank):
        while not int(reduced[i, j]):
            j += 1
        pivots.append(j)
    return pivots


def _solve_gram(rows: Integers, right: Integers) -> tuple[Integers, int] | None:
    matrix = fmpz_mat(rows)
    try:
        top, bottom = (matrix * matrix.transpose()).solve(fmpz_mat(right)).numer_denom()
    except ZeroDivisionError:
        return None
    return [list(map(int, row)) for row in top.tolist()], int(bottom)


def _product(left: Integers, right: Integers) -> Integers:
    return [list(map(int, row)) for row in (fmpz_mat(left) * fmpz_mat(right)).tolist()]


def _echelon(rows: Integers) -> Integers:
    reduced, denominator, rank = fmpz_mat(rows).rref()
    table = [list(map(int, row)) for row in reduced.tolist()[:rank]]
    divisor = math.gcd(*(x for row in table for x in row)) * (1 if denominator > 0 else -1)
    return [[x // divisor for x in row] for row in table]


def _run(
    work: Callable[..., Result], deadline: Deadline, table: Integers, *more: Integers
) -> Result:
    deadline.check()
    short, long = sorted((len(table), len(table[0])))
    bits = max(max(max(row), -min(row)) for row in table).bit_length()
    if short**2 * long * (bits + 8) * (1 + bits / 200) < LONG:
        return work(table, *more)
    return in_child(work, deadline, table, *more)
