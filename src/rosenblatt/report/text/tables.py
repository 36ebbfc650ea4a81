"""Tables as text, CSV, Markdown and LaTeX, and the step table of a run."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from rosenblatt.core.messages import plain
from rosenblatt.core.numerals import exactly, number, shortened

if TYPE_CHECKING:
    from rosenblatt.results.run import Run, Step

TextRow = Sequence[str]

_NEGATIVE = re.compile(r"(?<![e$])-[\d./]+")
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


def inert(cell: str) -> str:
    """A cell that a spreadsheet shows as text, and does not run as a formula."""
    if re.match(r"\s*[-=+@＝＋－＠]|[\t\r]", cell) and not re.fullmatch(
        r"\s*[-+]+|\s*[-+]?[\d.,/]+([eE][-+]?\d+)?\s*", cell
    ):
        return f"'{cell}"
    return cell


def as_text(rows: Iterable[TextRow], left: Sequence[int] = ()) -> str:
    """Columns that line up on a terminal: to the right, except those in `left`."""

    def width(cell: str) -> int:
        wide = sum(unicodedata.east_asian_width(c) in "WF" for c in cell)
        return len(cell) + wide - sum(bool(unicodedata.combining(c)) for c in cell)

    table = [list(map(plain, row)) for row in rows]
    widths = [max(map(width, column)) for column in zip(*table, strict=True)]

    def padded(j: int, cell: str) -> str:
        gap = " " * (widths[j] - width(cell))
        return cell + gap if j in left else gap + cell

    return "\n".join("  ".join(map(padded, range(len(row)), row)).rstrip() for row in table)


def as_csv(rows: Iterable[TextRow]) -> str:
    text = io.StringIO()
    # With CR in the terminator, the writer quotes a cell that holds either line ending.
    writer = csv.writer(text, lineterminator="\r\n")
    for row in rows:
        writer.writerow(map(inert, row))
        text.seek(text.tell() - 2)
        text.write("\n")
    return text.getvalue()[: text.tell()]


def step_rows(run: "Run", steps: Iterable["Step | None"], most: int | None) -> Iterator[TextRow]:
    """The header and a row for each step, where None is a gap. `most` shortens long lists."""
    show, dual, limit = exactly if most is None else number, run._setup.dual, most or 2**63
    apart = len(run.weights) <= limit
    names = [f"w[{name}]" for name in run.columns] if apart else ["w"]
    header = ["k", *["α"] * dual, *names, "b", "loss", "row", "misclassified"]
    yield header
    for step in steps:
        if step is None:
            yield ["…"] * len(header)
            continue
        alpha = [shortened(step.alpha.tolist(), limit, show)] if dual else []
        w = step.weights.tolist()
        yield [
            "end" if step.row is None else str(step.k),
            *alpha,
            *(map(show, w) if apart else [shortened(w, 3, show)]),
            *map(show, (step.bias, step.loss)),
            "" if step.row is None else str(step.row),
            shortened(step.misclassified, limit),
        ]


def handout(run: "Run", steps: Iterable["Step"], suffix: str) -> Iterator[str]:
    """The lines of the step table as ".csv", which holds every digit, ".md" or ".tex"."""
    if suffix == ".csv":
        yield from (as_csv([row]) for row in step_rows(run, steps, None))
        return
    for i, row in enumerate(step_rows(run, steps, 12)):
        if suffix == ".md":
            cells = (re.sub(r"[][\\`*_<>|$&~!]", r"\\\g<0>", plain(cell)) for cell in row)
            yield f"| {' | '.join(cells)} |\n" + f"|{'--:|' * (len(row) - 1)}:--|\n" * (i == 0)
        else:
            cells = (plain(x).translate(str.maketrans(_LATEX)) for x in row)
            cells = (_NEGATIVE.sub(r"$\g<0>$", x) if i else x for x in cells)
            line = f"{' & '.join(cells)} \\\\\n"
            yield line if i else f"\\begin{{tabular}}{{{'r' * (len(row) - 1)}l}}\n{line}\\hline\n"
    if suffix == ".tex":
        yield "\\end{tabular}\n"
