"""Numbers and names, short enough for a picture."""

from collections.abc import Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction

from rosenblatt.core.arrays import Array
from rosenblatt.core.labels import Label
from rosenblatt.core.language import say
from rosenblatt.core.messages import plain
from rosenblatt.core.numbers import Number

MAX_COORDINATES = 6


def number(x: Number, digits: int = 6) -> str:
    """An exact number in full where it is short, and anything else rounded."""
    if isinstance(x, float):
        return str(int(x)) if x.is_integer() and abs(x) < 1e15 else f"{x:.{digits}g}"
    x = Fraction(x)
    if x.denominator == 1 and abs(x) < 10**20:
        return str(x)
    if 10**12 % x.denominator == 0 and abs(x) < 10**12:
        return f"{decimal(x, 24):f}"
    if abs(x.numerator) < 10**6 and x.denominator < 10**6:
        return str(x)
    return rounded(x, digits)


def rounded(x: float | Fraction, digits: int = 3) -> str:
    """So many significant digits, also outside the range of floats."""
    if isinstance(x, float) or not x or (1e-300 < abs(x) < 1e300 and digits <= 15):
        return f"{float(x):.{digits}g}"
    return f"{decimal(Fraction(x), digits):g}"


def decimal(x: Fraction, digits: int) -> Decimal:
    context = Context(prec=digits, Emin=MIN_EMIN, Emax=MAX_EMAX)
    return context.divide(x.numerator, x.denominator).normalize(context)


def vector(numbers: Array, digits: int = 6) -> str:
    """In full if it is short, and otherwise its first three numbers."""
    shown = [
        number(x, digits) for x in (numbers[:3] if len(numbers) > MAX_COORDINATES else numbers)
    ]
    if len(numbers) > len(shown):
        shown.append("…")
    return f"({', '.join(shown)})"


def short(value: object, width: int = 40) -> str:
    """Plain text, with the middle cut out if it is long: names often differ only at the end."""
    text = plain(value)
    if len(text) <= width:
        return text
    tail = width // 3
    return f"{text[: width - tail - 1]}…{text[-tail:]}"


def short_names(values: Sequence[object], width: int = 24) -> list[str]:
    """Each one `short`, but never so short that two of them look alike."""
    whole = list(map(plain, values))
    while len(set(names := [short(name, width) for name in whole])) < len(set(whole)):
        width += width // 2
    return names


def column_name(names: Sequence[str] | None, column: int) -> str:
    return short(names[column]) if names else f"x{column + 1}"


def class_name(classes: Sequence[Label], sign: int) -> str:
    """A label with its sign, unless the labels are the signs."""
    mark = "+1" if sign > 0 else "−1"
    if [str(c).lstrip("+").removesuffix(".0") for c in classes] == ["-1", "1"]:
        return say("class {label}", label=mark)
    negative, positive = short_names(classes, 28)
    if str(classes[0]) == f"not {classes[1]}":
        negative = say("not {label}", label=positive)
    name = positive if sign > 0 else negative
    return f"{say('class {label}', label=name) if name.isdigit() else name} ({mark})"


def sentence(text: str) -> str:
    """Text for a paragraph, cut short only if something in it is absurdly long."""
    return short(" ".join(text.splitlines()), 1500)


COLOURS = ("#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#666666")
