"""The same document as a PDF. Typst sets it, so no LaTeX need be installed."""

import re
from collections.abc import Iterator, Sequence

from rosenblatt.core.errors import require_extra
from rosenblatt.core.language import language
from rosenblatt.core.messages import listed, plain
from rosenblatt.core.warnings import warn
from rosenblatt.report.plots.fonts import NO_CHINESE, without_a_font
from rosenblatt.report.solution.documents import Markdown, TableRows

_OPENING = """
#set page(paper: "a4", margin: 2cm)
#set text(lang: "{lang}", size: 10.5pt, font: ("Libertinus Serif", "Noto Serif CJK SC",
  "Noto Sans CJK SC", "Songti SC", "PingFang SC", "SimSun", "Microsoft YaHei"))
#set math.mat(delim: "[", align: right, column-gap: 1em)
#set table(align: center + horizon, stroke: 0.5pt + luma(150), inset: (x: 8pt, y: 5pt))
#show heading: set block(below: 0.9em)
#let fit(body) = layout(room => {{
  let width = measure(body).width
  align(center, if width > room.width {{
    scale(room.width / width * 100%, reflow: true, box(width: width, body))
  }} else {{ body }})
}})
"""


class Typst(Markdown):
    """All text goes in as strings, so none of it is markup."""

    def __init__(self, title: str) -> None:
        require_extra("pdf", "typst", "a PDF")
        super().__init__(title)
        self.pictures: dict[str, bytes] = {}
        self.heading(self.escape(title), 0)

    def escape(self, text: object) -> str:
        return re.sub(r"[\\$]", r"\\\g<0>", plain(text))

    def paragraph(self, text: str) -> None:
        self.parts.append(_markup(text))

    def heading(self, text: str, level: int = 1) -> None:
        self.parts.append(f"#heading(level: {level + 1})[{_markup(text)}]")

    def formula(self, formula: str) -> None:
        self.parts.append(f"#fit($display({from_tex(formula)})$)")

    def bullets(self, items: Sequence[str]) -> None:
        self.parts.append(f"#list({_cells(items)})")

    def table(self, rows: TableRows) -> None:
        self.parts.append(f"#align(center, {_table(rows, str(len(rows[0])))})")

    def table_to_fill(self, rows: TableRows) -> None:
        """With room for handwriting."""
        height = 2.3 if len(rows) <= 10 else 1.7
        widths = ", ".join(["4.5em", "6em", *["1fr"] * (len(rows[0]) - 2)])
        self.parts.append(f"#{_table(rows, f'({widths}), rows: {height}em')}")

    def table_beside(self, rows: TableRows, svg: bytes) -> None:
        self.pictures[name := f"{len(self.pictures)}.svg"] = svg
        table, picture = _table(rows, str(len(rows[0]))), f'image("{name}", width: 100%)'
        layout = "columns: (1fr, 7.5cm), gutter: 1em, align: center + horizon"
        self.parts.append(f"#grid({layout}, {table}, {picture})")

    def new_page(self, title: str) -> None:
        self.parts.append("#pagebreak()")
        self.heading(self.escape(title), 0)

    def __str__(self) -> str:
        return "\n\n".join([_OPENING.format(lang=language()), *self.parts])

    def __bytes__(self) -> bytes:
        import typst

        source = str(self)
        if lacking := without_a_font(source):
            warn(
                f"No installed font has {listed(sorted(lacking))}, so the PDF shows boxes. "
                f"{NO_CHINESE}"
            )
        files = {"main.typ": source.encode(), **self.pictures}
        return bytes(typst.compile(files, format="pdf", timestamp=0))  # type: ignore[call-overload]


def _table(rows: TableRows, columns: str) -> str:
    body = _cells([cell for row in rows[1:] for cell in row])
    return f"table(columns: {columns}, table.header({_cells(rows[0])}), {body})"


def _cells(texts: Sequence[str]) -> str:
    return ", ".join(f"[{_markup(text)}]" for text in texts)


def _markup(text: str) -> str:
    """From text with TeX between dollar signs."""
    pieces = re.findall(r"\$([^$]*)\$|((?:\\.|[^\\$])+)", text)
    unescaped = ((tex, re.sub(r"\\(.)", r"\1", words)) for tex, words in pieces)
    return "".join(
        f"${from_tex(tex)}$" if tex else f"#{_string(words)};" for tex, words in unescaped
    )


def _string(text: str) -> str:
    return '"' + re.sub(r'[\\"]', r"\\\g<0>", text) + '"'


_SIGNS = {
    r"\cdot": "dot.op",
    r"\cdots": "dots.h.c",
    r"\le": "<=",
    r"\ge": ">=",
    r"\leftarrow": "<-",
    r"\infty": "oo",
    r"\phi": "phi.alt",
    r"\lVert": 'class("opening", ‖)',
    r"\rVert": 'class("closing", ‖)',
    r"\qquad": "wide",
    r"\,": "thin",
    r"\;": "thick",
    r"\left": "",
    r"\right": "",
    ",": r"\,",
    ";": r"\;",
    "/": r"\/",
}
"""Any other, such as \\alpha, has the same name in both."""


def from_tex(tex: str) -> str:
    """For the part of TeX that our own documents use."""
    if found := re.fullmatch(
        r"(?s)(.*)\\left\[\\begin\{array\}\{r*\}(.*)\\end\{array\}\\right\]", tex
    ):
        lines = (", ".join(map(from_tex, line.split("&"))) for line in found[2].split(r"\\"))
        return f"{from_tex(found[1])} mat({'; '.join(lines)})"
    return _group(
        iter(re.findall(r"\\(?:operatorname|mathrm)\{\w+\}|\\[a-zA-Z]+|\\.|\d+(?:\.\d+)?|\S", tex))
    )


def _group(tokens: Iterator[str]) -> str:
    text = ""
    for token in tokens:
        if token == "}":
            break
        text += (
            f"{token}({_atom(next(tokens), tokens)})"
            if token in "_^"
            else f" {_atom(token, tokens)}"
        )
    return text.strip()


def _atom(token: str, tokens: Iterator[str]) -> str:
    if token == "{":
        return _group(tokens)
    if token == r"\frac":
        return f"frac({_atom(next(tokens), tokens)}, {_atom(next(tokens), tokens)})"
    if token in (r"\hat", r"\sqrt"):
        return f"{token[1:]}({_atom(next(tokens), tokens)})"
    if token.endswith("}"):
        return f'op("{token[token.index("{") + 1 : -1]}")'
    return _SIGNS.get(token, token.removeprefix("\\"))
