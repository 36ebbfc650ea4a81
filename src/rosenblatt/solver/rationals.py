"""Exact rows and hyperplanes as sparse integer vectors, and the ways back to other numbers."""

import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Rational
from typing import Any, cast

from flint import fmpq, fmpz

from rosenblatt.core.matrix import Row
from rosenblatt.core.numbers import Number, nearest_float

Vector = dict[int, int]
"""The non-zero entries by column."""

BIAS = -1
"""The column of a hyperplane's bias, and of the constant 1 in a row."""


HUGE = 2000
"""Bits. Python can be set to refuse decimal text that is much longer, but never hexadecimal."""


@dataclass(frozen=True)
class Point:
    """A signed row y·(x, 1), which equals entries / scale."""

    number: int
    sign: int
    entries: Vector
    scale: int


def signed_point(number: int, sign: int, row: Row, intercept: bool) -> Point:
    entries, scale = whole({**row, BIAS: 1} if intercept else row, sign)
    return Point(number, sign, entries, scale)


def whole(numbers: Mapping[int, Number], sign: int = 1) -> tuple[Vector, int]:
    """The numerators over the least common denominator, and that denominator."""
    if set(map(type, numbers.values())) == {int}:
        return {j: sign * x for j, x in cast(Vector, numbers).items() if x}, 1
    ratios = [x.as_integer_ratio() for x in numbers.values()]
    scale = math.lcm(*{q for _, q in ratios})
    top = sign * scale
    return {j: p * (top // q) for j, (p, q) in zip(numbers, ratios, strict=True) if p}, scale


def primitive(vector: Vector) -> Vector:
    """The shortest integer vector in the same direction."""
    divisor = math.gcd(*vector.values())
    return {j: x // divisor for j, x in vector.items() if x}


def dot(a: Vector, b: Vector) -> int:
    if len(a) > len(b):
        a, b = b, a
    return sum([x * b[j] for j, x in a.items() if j in b])


def combine(terms: Iterable[tuple[int, Vector]]) -> Vector:
    """Σ factor·vector."""
    total: Vector = {}
    for factor, vector in terms:
        for j, x in vector.items():
            total[j] = total.get(j, 0) + factor * x
    return {j: x for j, x in total.items() if x}


@Rational.register
@dataclass(frozen=True)
class _Reduced:
    numerator: int
    denominator: int


def fraction(p: int, q: int = 1) -> Fraction:
    """p / q. FLINT reduces it, because Python's own gcd takes quadratic time."""
    x = fmpq(p, q)
    reduced: Any = _Reduced(int(x.p), int(x.q))
    return Fraction(reduced)


def magnitude(x: Fraction) -> int:
    """An integer within 1 of log2 |x|."""
    return x.numerator.bit_length() - x.denominator.bit_length()


def scaled_float(p: int, q: int, exponent: int) -> float:
    """The float nearest to p / q / 2**exponent."""
    return p / (q << exponent) if exponent >= 0 else (p << -exponent) / q


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the smallest terms in the closed interval, by continued fractions."""
    if low <= 0 <= high:
        return Fraction(0)
    if high < 0:
        return -simplest_between(-high, -low)
    (a, b), (c, d) = low.as_integer_ratio(), high.as_integer_ratio()
    p, q, p_before, q_before = 1, 0, 0, 1
    while (term := -(-a // b)) * d > c:
        term -= 1
        p, q, p_before, q_before = term * p + p_before, term * q + q_before, p, q
        a, b, c, d = d, c - term * d, b, a - term * b
    return Fraction(term * p + p_before, term * q + q_before)


def root_bounds(x: Fraction) -> tuple[Fraction, Fraction]:
    """Fractions just below and just above √x."""
    unit = Fraction(2) ** (magnitude(x) // 2 - 80)
    below = math.isqrt(math.floor(x / unit**2)) * unit
    return below, below if below**2 == x else below + unit


def float_below(x: Fraction) -> float:
    near = min(nearest_float(x), sys.float_info.max)
    return near if near <= x else math.nextafter(near, -math.inf)


def float_above(x: Fraction) -> float:
    near = nearest_float(x)
    return near if near >= x else math.nextafter(near, math.inf)


def simplest_plane(plane: Vector, width: int) -> tuple[list[int], int | Fraction]:
    """All integers if they are small; else the smallest integer weights, and a fraction."""
    small = primitive({j: w for j, w in plane.items() if j != BIAS})
    if (stretch := next((plane[j] // w for j, w in small.items()), 1)) <= 4:
        small, stretch = plane, 1
    bias = fraction(plane.get(BIAS, 0), stretch)
    return [small.get(j, 0) for j in range(width)], int(bias) if bias.denominator == 1 else bias


def number_texts(numbers: Sequence[int | Fraction]) -> list[str]:
    """In lowest terms if short; else over one denominator, which spares the reader gcds."""
    common = fmpz(1)
    for denominator in {x.denominator for x in numbers}:
        common = common.lcm(denominator)
    if common.bit_length() <= 64:
        return [_text(x.numerator, x.denominator) for x in numbers]
    return [_text(int(common // x.denominator * x.numerator), int(common)) for x in numbers]


def _text(numerator: int, denominator: int) -> str:
    terms = [numerator] if denominator == 1 else [numerator, denominator]
    return "/".join(str(x) if x.bit_length() <= HUGE else hex(x) for x in terms)
