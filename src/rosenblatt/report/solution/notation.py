"""Numbers and vectors in TeX's notation, which Markdown shares."""

import re
from collections.abc import Iterable

from rosenblatt.core.numbers import Number
from rosenblatt.report import wording

COMMA = r", "


def number(x: Number) -> str:
    text = re.sub(r"(\d+)/(\d+)", r"\\frac{\1}{\2}", wording.number(x))
    return re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", text).replace("inf", r"\infty")


def factor(x: Number) -> str:
    """In brackets if it could be misread in a product."""
    text = number(x)
    return f"({text})" if x < 0 or "times" in text else text


def vector(numbers: Iterable[Number]) -> str:
    return f"({COMMA.join(map(number, numbers))})"


def math(formula: str) -> str:
    return f"${formula}$"
