"""Numbers, vectors, rows and formulas, as students write them in a cell."""

import math
import re
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Self
from unicodedata import normalize

from rosenblatt.core.numbers import nearest_float
from rosenblatt.teaching.setup import Setup

UNSIGNED = (
    r"(?:\d{1,400}/0*[1-9]\d{0,400}|(?:\d{1,400}(?:\.\d{0,400})?|\.\d{1,400})(?:e[-+]?\d{1,3})?)"
)
NUMBER = rf"[-+]?{UNSIGNED}"
FEATURE = r"x[_^]?(?:\((\d{1,4})\)|\[(\d{1,4})\]|(\d{1,4}))"
"""As x1, x_1 or the book's x^(1)."""
TERM = rf"(?:\(?{NUMBER}\)?[*·×]?)?{FEATURE}"

COMPARISON = r"(?:[<>]=?|[≤≥⩽⩾])\s*0(?![.,]?\d)"

_SIGNS: dict[str, tuple[int, ...]] = {"<": (-1,), ">": (1,)} | dict.fromkeys(
    ["<=", "≤", "⩽"], (-1, 0)
)
_SIGNS |= dict.fromkeys([">=", "≥", "⩾"], (0, 1))
_GROUPED = r"-?[1-9]\d{0,2}(,\d{3})+[.\d]*"
_TEX = {"alpha": "α", "theta": "θ", "eta": "η", "omega": "w", "cdot": "·", "times": "×"}
_TEX |= {"le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "top": "t", "delta": "δ", "approx": "≈"}
_BLANK = re.compile(r"[-/.…_\"〃?]*|n/?a|nan|same|unchanged|no ?change|不变|同上")
_NO_ROW = re.compile(
    r"(none|no mistakes?|∅|无|没有|无误分类点?|end|done|start|init(ial)?|初始值?|结束)"
)
_YES = "yes y true t 是 ✗ × x update updated mistake wrong misclassified 错 错误 误分类 误分 更新"
_NO = "no n false f 否 ✓ √ ✔ noupdate correct right ok 对 正确 分类正确 不更新"
_FLAGS = dict.fromkeys(_YES.split(), 1) | dict.fromkeys(_NO.split(), 0)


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

    def negated(self) -> Self:
        text = self.text[1:] if self.text.startswith("-") else f"-{self.text.lstrip('+')}"
        return replace(self, text=text, value=-self.value)

    @property
    def is_a_machines(self) -> bool:
        """Whether it has more digits than anyone would work out by hand."""
        return 0 < self.unit < Fraction(1, 10**6) and bool(self.value * 10**6 % 1)

    def fits(self, true: float | Fraction, setup: Setup) -> bool:
        """To its last digit, or a machine's. A 0 must not hide a whole update."""
        if isinstance(true, float):  # Most are settled without fractions.
            (value, unit), size = self._as_floats, abs(true) + setup.rate * setup.largest
            if not math.isfinite(true) or abs(value - true) > unit + setup.rate / 50 + size / 1e9:
                return False
        if self.value == true:
            return True
        last = self.unit if self.value else min(self.unit, Fraction(setup.rate))
        return abs(self.value - Fraction(true)) <= last / 2 + slack(true, setup)

    @cached_property
    def _as_floats(self) -> tuple[float, float]:
        return nearest_float(self.value), nearest_float(self.unit)


def slack(true: float | Fraction, setup: Setup) -> Fraction:
    """How far a program in single precision may stray. It is far less than an update."""
    size, rate = abs(Fraction(true)), Fraction(setup.rate)
    if setup.whole and not setup.kernel and size < 10**15:
        return Fraction(0)
    size += rate * max(Fraction(1), Fraction(setup.largest))
    return min(size / 2**19, rate / 100) + size / 10**12


@lru_cache(2**14)
def bare(cell: str) -> str:
    """In small plain letters, without the markup of Markdown, LaTeX, Python or a spreadsheet."""
    text = re.sub("[−–—‐]", "-", normalize("NFKC", cell).lower()).replace("ŵ", "w")
    text = re.sub(r"\\[dt]?frac\{(-?\d+)\}\{(\d+)\}", r"\1/\2", text)
    text = re.sub(r"fraction\((-?\d+), (\d+)\)", r"\1/\2", text)
    text = re.sub(r"(?:np\.)?(?:float|int)\d+\(([^()]*)\)|(?:array|tensor)(?=\()", r"\1", text)
    text = re.sub(r"\\(?:begin|end)\{(?:[pb]?matrix\}|.*)|\\\\", " ", text)
    text = re.sub(r"\\([a-z]+)", lambda word: _TEX.get(word[1], ""), text)
    return re.sub(r"\\[,;! ]|[\\${}`\u0302]|\*\*", "", text).strip().lstrip("'")


def is_blank(cell: str) -> bool:
    """Or a mark that stands for no number, such as a dash."""
    return bool(_BLANK.fullmatch(bare(cell)))


def names_no_row(cell: str) -> bool:
    return is_blank(cell) or bool(_NO_ROW.fullmatch(bare(cell)))


def flag_in(cell: str) -> int | None:
    """1 or 0 for the two answers to a question such as "is it a mistake?"."""
    return _FLAGS.get(bare(cell).replace(" ", ""))


@lru_cache(2**14)
def numbers_in(cell: str, count: int, delimiter: str | None = None) -> tuple[Written, ...] | None:
    """So many, or None. A comma parts a list. In one number it is decimal, or groups the digits.

    Of a cell with working, as in 0 + 1 = 1 > 0, it is the result that counts.
    """
    compared = re.search(f"{COMPARISON}$", bare(cell))
    text = bare(cell)[: compared.start()] if compared else bare(cell)
    text = re.split("[=≈→←]", text)[-1].strip()
    if delimiter == "," and count == 1 and re.fullmatch(_GROUPED, text):
        text = text.replace(",", "")
    parts = _parts(text, ";" if count == 1 or ";" in text else ",")
    parts = parts * count if parts == ["0"] else [part.replace(",", ".") for part in parts]
    if len(parts) != count or not all(re.fullmatch(NUMBER, part) for part in parts):
        return None
    found = tuple(map(Written.of, parts))
    signs = _SIGNS[compared[0][:-1].strip()] if compared else (-1, 0, 1)
    return found if (found[0].value > 0) - (found[0].value < 0) in signs else None


def is_bracketed(cell: str) -> bool:
    """As accountants write a negative number."""
    return bool(re.fullmatch(rf"\(\s*{UNSIGNED}\s*\)", bare(cell)))


@lru_cache(2**14)
def rows_in(cell: str) -> tuple[int, ...] | None:
    """Such as 3, x₃ as the book writes it, or a list of them."""
    if names_no_row(cell):
        return ()
    text = re.sub(r"(?<=\d)\s*[=:]?\s*\(.*\)(\^?t)?$", "", bare(cell))  # Its coordinates
    text = re.sub(r"(?:[xp#]|row|point|sample|样本|点|第)[\s_^]*|个?(?:点|样本)$", "", text)
    text = re.sub(r"(?<=[\d,])\s*(?:and|&|[和与])\s*(?=\d)", ",", text)
    found = [re.fullmatch(r"(-?\d{1,12})(?:\.0*)?", part) for part in _parts(text, ",;")]
    return tuple(int(match[1]) for match in found if match) if found and all(found) else None


def formula_in(cell: str, width: int) -> tuple[Written, ...] | None:
    """The weights and the bias of a score such as 3x1 + 3x2 - 1, or of that score = 0."""
    text = re.sub(r"^.*sign\((.*)\)$", r"\1", bare(cell).replace(" ", "")).removesuffix("=0")
    terms = [x for x in re.split(r"(?<![-+e(])(?=[-+])", text) if x]
    found: dict[int | None, Written] = {}
    for term in terms:
        feature = re.search(f"[*·×]?{FEATURE}$", term)
        factor = re.sub(r"[()]|^\+", "", term[: feature.start()] if feature else term)
        factor = f"{factor}1" if feature and factor in ("", "-") else factor
        j = int(next(filter(None, feature.groups()))) if feature else None
        if j in found or not re.fullmatch(NUMBER, factor):
            return None
        found[j] = Written.of(factor)
    places = range(width) if 0 in found else range(1, width + 1)
    if not found or set(found) - {*places, None}:
        return None
    return tuple(found.get(j, Written.of("0")) for j in (*places, None))


def _parts(text: str, marks: str) -> list[str]:
    """Without the brackets of a vector, or the sign that transposes it."""
    inner = re.sub(r"[][()<>⟨⟩【】]|(?<=[])])\s*\^?[t⊤']$", " ", text)
    return re.findall(f"[^\\s、{marks}]+", inner)
