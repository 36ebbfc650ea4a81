"""The exact solution of a large system, by long division in floats.

A float inverse gives the next 24 bits of each unknown, and the remainder is kept in integers.
With twice as many bits as the determinant has, a continued fraction finds the denominator. Nothing
here is proved: the caller checks the answer.
"""

import math
from fractions import Fraction

import numpy as np
from flint import fmpz

from rosenblatt.core.arrays import Array
from rosenblatt.core.deadline import Deadline

DIGIT, LIMB = 24, 16
"""In bits. A float holds a sum of MOST_EQUATIONS products of the two exactly."""
MOST_EQUATIONS, ENTRY_BITS, DETERMINANT_BITS = 1600, 54, 40_000


@np.errstate(all="ignore")
def lifted(equations: list[list[int]], deadline: Deadline) -> list[int] | None:
    """Integers that seem to solve the equations, the last above 0. None if floats cannot tell."""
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
