"""The ways in which one cell can be typed."""

import re
import unicodedata
from decimal import Decimal

from rosenblatt.core.labels import Label

SPACES = " \0\t\n\r\x0b\x0c\xa0\u2002\u2003\u2007\u2009\u200b\u200e\u200f\u202f\u2060\u3000\ufeff"

# These patterns are read by Python and by Arrow, so they keep to what both understand.
EXPONENT = "(?:[eE][+-]?[0-9]+)?"
PLAIN = rf"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+){EXPONENT}"


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.strip(SPACES))


def loosely(cell: str) -> str:
    """The same for cells that differ only in case, spacing, a final full stop, or 1 against 1.0."""
    text = " ".join(unicodedata.normalize("NFKC", cell).strip(SPACES).casefold().split())
    number = re.sub(r"^([+-]?[0-9]+),([0-9]{1,2})$", r"\1.\2", text.replace("−", "-"))
    if len(number) < 60 and re.fullmatch(PLAIN, number) and not re.search("e.{4}", number):
        digits = f"{Decimal(number):f}"
        digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
        return "0" if digits == "-0" else digits
    return text.removesuffix(".").rstrip() or text


def key_of(label: Label) -> str:
    return loosely(str(label))
