"""Numbers, vectors and rows, as students write them in a cell."""

import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from unicodedata import normalize

from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import counted, quoted

_NUMBER = r"[-+]?(\d+/0*[1-9]\d*|(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?)"
_GROUPED = r"-?[1-9]\d{0,2}(,\d{3})+[.\d]*"


@dataclass(frozen=True)
class Written:
    """A number as it was written."""

    text: str
    value: Fraction
    unit: Fraction
    """Of its last digit, or 0 if it is meant exactly."""

    @classmethod
    def of(cls, text: str) -> "Written":
        if "/" in text:
            above, below = (Fraction(Decimal(x)) for x in text.split("/"))
            return cls(text, above / below, Fraction(0))
        unit = Fraction(10) ** int(Decimal(text).as_tuple().exponent)
        if text.lstrip("+-").isdecimal() and abs(Decimal(text)) < 100:  # 3 is no rounding of 3.4.
            unit /= 100
        return cls(text, Fraction(Decimal(text)), unit)


def numbers_in(cell: str, count: int, place: str, delimiter: str | None) -> list[Written]:
    """A comma parts a list. In one number it is the decimal mark, or groups the digits."""
    parts = _parts(cell, ";" if count == 1 or re.search("[;；]", cell) else ",")
    if delimiter == "," and count == 1 and re.fullmatch(_GROUPED, cell):
        parts = [cell.replace(",", "")]
    parts = parts * count if parts == ["0"] else [part.replace(",", ".") for part in parts]
    if len(parts) != count or not all(re.fullmatch(_NUMBER, part) for part in parts):
        raise _unreadable(cell, counted(count, "number"), place)
    return list(map(Written.of, parts))


def rows_in(cell: str, place: str, most: int | None = None) -> list[int]:
    """Such as 3, or x₃ as the book writes it."""
    parts = [] if cell.lower() in ("none", "∅", "无") else _parts(cell.replace("_{", "_"), ",;")
    found = [re.fullmatch(r"(?:x_?)?(-?\d{1,12})(?:\.0*)?", part) for part in parts]
    if not all(found) or len(found) > (most or len(found)):
        raise _unreadable(cell, "the number of a row", place)
    return [int(match[1]) for match in found if match]


def _parts(cell: str, marks: str) -> list[str]:
    """Without the brackets of a vector, or the sign that transposes it."""
    text = re.sub("[−–‐]", "-", normalize("NFKC", cell).lower())
    text = re.sub(r"fraction\((-?\d+), (\d+)\)", r"\1/\2", text)  # From an exact run's data frame
    bare = re.sub(r"[][(){}≈]|(?<=[])])\s*\^?[t⊤]$", " ", text)
    return re.findall(f"[^\\s、{marks}]+", bare)


def _unreadable(cell: str, what: str, place: str) -> DataError:
    advice = "; if that is garbled, give --steps-encoding" * (not cell.isascii())
    return DataError(f"{place}: {quoted(cell)} should be {what}{advice}")
