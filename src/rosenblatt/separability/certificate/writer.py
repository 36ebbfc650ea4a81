"""Writes what `verifier` reads."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from flint import fmpz

from rosenblatt.core.labels import Sides

HUGE = 2000
"""Bits. Python can be set to refuse decimal text that is much longer, but never hexadecimal."""

PROOF_KEYS = ("status", "labels", "n_rows", "weights", "bias", "rows", "multipliers")


def header(intercept: bool, columns: Sequence[str] | None) -> dict[str, Any]:
    return {
        "format": "rosenblatt-certificate",
        "version": 1,
        "numbers": "exact",
        "intercept": intercept,
        "columns": None if columns is None else list(columns),
    }


def label_text(label: Any) -> str:
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


def label_texts(sides: Sides) -> dict[str, Any]:
    return {"positive": label_text(sides.positive), "negative": [*map(label_text, sides.negative)]}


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
