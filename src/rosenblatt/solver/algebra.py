"""Exact linear algebra on sparse integer vectors, by FLINT.

A call into FLINT hears neither Ctrl-C nor a deadline. So a long one runs in a process of its own,
which can be ended.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import repeat
from typing import TypeVar

import numpy as np
from flint import fmpz, fmpz_mat, nmod_mat

from rosenblatt.core.arrays import Array
from rosenblatt.core.deadline import Deadline, in_child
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


DIGIT, LIMB = 24, 16
"""In bits. A float holds a sum of MOST_EQUATIONS products of the two exactly."""
MOST_EQUATIONS, ENTRY_BITS, DETERMINANT_BITS = 1600, 54, 40_000


@np.errstate(all="ignore")
def lifted(equations: list[list[int]], deadline: Deadline) -> list[int] | None:
    """Integers that seem to solve the equations, the last above 0. None if floats cannot tell.

    This is long division: a float inverse gives the next 24 bits of each unknown, and the remainder
    is kept in integers. With twice as many bits as the determinant has, a continued fraction finds
    the denominator. Nothing here is proved, so the caller checks the answer.
    """
    unknowns = len(equations[0]) - 1
    if not unknowns <= len(equations) <= MOST_EQUATIONS:
        return None
    try:
        table = np.array(equations, np.int64)
    except OverflowError:
        return None
    A, right = table[:, :-1], -table[:, -1]
    sizes = np.frexp(abs(table.astype(float)).max(axis=1))[1]
    if (bits := int(sizes.max())) > ENTRY_BITS:
        return None
    Q, R = np.linalg.qr(np.ldexp(A, -sizes[:, None]))
    height = np.log2(abs(R.diagonal())).sum() + np.sort(sizes)[-unknowns:].sum()
    if not 0 <= height + 1 < DETERMINANT_BITS:  # No minor of A has more bits.
        return None
    deadline.check()
    inverse = np.ldexp(np.linalg.solve(R, Q.T), -sizes)
    digits = _digits(A, right, inverse, bits, int(2 * height) // DIGIT + 3, deadline)
    if digits is None:
        return None
    return _over_one_denominator(_joined(digits), DIGIT * (len(digits) - 1), deadline)


def _digits(
    A: Array, remainder: Array, inverse: Array, bits: int, count: int, deadline: Deadline
) -> Array | None:
    """The whole part of each unknown, and then so many digits, which may be negative."""
    shifts = range(0, bits, LIMB)
    limbs = [(np.sign(A) * (np.abs(A) >> shift & 2**LIMB - 1)).astype(float) for shift in shifts]
    digits = np.empty((count + 1, A.shape[1]), np.int64)
    for place in range(count + 1):
        deadline.check()
        shift = DIGIT if place else 0
        digit = np.rint(np.ldexp(inverse @ remainder, shift))
        if not abs(digit).max() <= 2 ** (DIGIT + 1):
            return None
        digits[place] = digit
        # The terms may wrap round, but what is left of them is small.
        terms = ((limb @ digit).astype(np.int64) << LIMB * n for n, limb in enumerate(limbs))
        remainder = (remainder << shift) - sum(terms)
    return digits


def _joined(digits: Array) -> list[fmpz]:
    """Each column of digits as one integer."""
    for place in range(len(digits) - 1, 0, -1):
        digits[place - 1] += digits[place] >> DIGIT
    octets = np.ascontiguousarray(digits[1:].T, ">u4")[:, :, None].view(np.uint8)[:, :, 1:]
    return [
        fmpz((whole << 8 * rest.size) + int.from_bytes(rest.tobytes()))
        for whole, rest in zip(digits[0].tolist(), octets, strict=True)
    ]


def _over_one_denominator(nearly: list[fmpz], point: int, deadline: Deadline) -> list[int] | None:
    """The numerators, and then the denominator, of the fractions within 4 of nearly / 2**point."""
    one, denominator = fmpz(1) << point, fmpz(1)
    for x in nearly:
        deadline.check()
        excess = (x * denominator + 4 * denominator) & one - 1
        if excess > 8 * denominator:
            most = math.isqrt(int(one // 16)) // int(denominator)
            if most < 2:
                return None
            found = Fraction(int(x * denominator), int(one)).limit_denominator(most)
            denominator *= found.denominator
    return [*(int(x * denominator + one // 2 >> point) for x in nearly), int(denominator)]
