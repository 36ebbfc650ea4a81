"""Users' text, to stay text in Markdown and in LaTeX."""

import re

from rosenblatt.core.messages import plain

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
