"""Tables for a terminal and as CSV."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from rosenblatt.core.messages import plain

TextRow = Sequence[str]


def width(text: str) -> int:
    """In narrow letters, of which a Chinese character takes two."""
    wide = sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    return len(text) + wide - sum(bool(unicodedata.combining(c)) for c in text)


def aligned(rows: Iterable[TextRow], left: Sequence[int] = ()) -> str:
    """Columns that line up on a terminal: to the right, except those in `left`."""

    table = [list(map(plain, row)) for row in rows]
    widths = [max(map(width, column)) for column in zip(*table, strict=True)]

    def padded(j: int, cell: str) -> str:
        gap = " " * (widths[j] - width(cell))
        return cell + gap if j in left else gap + cell

    return "\n".join("  ".join(map(padded, range(len(row)), row)).rstrip() for row in table)


_LATEX = {c: f"\\{c}" for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "…": r"\ldots{}",
    "≈": r"$\approx$",
    "α": r"$\alpha$",
}


def for_markdown(text: object) -> str:
    return re.sub(r"[][\\`*_<>|$&~!]", r"\\\g<0>", plain(text))


def for_latex(text: object) -> str:
    return plain(text).translate(str.maketrans(_LATEX)).replace("--", "-{}-")
