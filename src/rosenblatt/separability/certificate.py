"""Writes what `verifier` reads."""

import copy
from collections.abc import Sequence
from fractions import Fraction

from flint import fmpz

from rosenblatt.core.files import Json
from rosenblatt.core.labels import Label, Sides
from rosenblatt.core.sample import Sample

HUGE = 2000
"""Bits. Python can be set to refuse decimal text that is much longer, but never hexadecimal."""


def certificate(sample: Sample, intercept: bool, claim: Json) -> Json:
    origin = sample.origin
    return {
        "format": "rosenblatt-certificate",
        "version": 1,
        "numbers": "decimal" if origin.decimal else "exact",
        "intercept": intercept,
        "columns": None if sample.names is None else list(sample.names),
        **claim,
        **({} if origin.missing is None else {"missing": list(origin.missing)}),
        **({} if origin.reading is None else {"reading": copy.deepcopy(origin.reading)}),
    }


def label_text(label: Label) -> str:
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


def label_texts(sides: Sides) -> Json:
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
