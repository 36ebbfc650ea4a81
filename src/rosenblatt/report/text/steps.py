"""The step table of a run, for a terminal or as a handout."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from rosenblatt.core.errors import DataError
from rosenblatt.core.files import PathLike
from rosenblatt.core.host.outputs import atomic_write, require_unread
from rosenblatt.core.host.progress import progress
from rosenblatt.core.messages import plain, quoted
from rosenblatt.core.numerals import exactly, number, shortened
from rosenblatt.report.text.tables import TextRow, as_csv
from rosenblatt.results.teaching.run import Run, Step, usually_wrong

MAX_NUMBERS = 2**27
HANDOUT_LIST = 12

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


def step_rows(run: Run, steps: Iterable[Step | None], most: int | None) -> Iterator[TextRow]:
    """The header and a row for each step, where None is a gap. `most` shortens long lists."""
    show, dual, limit = exactly if most is None else number, run.record.setup.dual, most or 2**63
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


def handout(run: Run, steps: Iterable[Step], suffix: str) -> Iterator[str]:
    """The lines of the step table as ".csv", which holds every digit, ".md" or ".tex"."""
    if suffix == ".csv":
        yield from (as_csv([row]) for row in step_rows(run, steps, None))
        return
    for i, row in enumerate(step_rows(run, steps, HANDOUT_LIST)):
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


def write_steps(run: Run, path: PathLike, every: int) -> None:
    if (suffix := Path(path).suffix.lower()) not in (".csv", ".md", ".tex"):
        name = quoted(Path(path).name)
        raise DataError(f"a table's name must end in .csv, .md or .tex, not {name}")
    require_unread(path, run.record.origin.path)
    lists = len(run.weights), len(run.alpha) * run.record.setup.dual, usually_wrong(run)
    each = 4 + sum(size if suffix == ".csv" else min(size, HANDOUT_LIST) for size in lists)
    run.record.require_few_steps(every, each, MAX_NUMBERS, "the table")
    steps = chain(run.steps(every), [run.record.last])
    with (
        atomic_write(path) as stream,
        progress("Writing", "steps", run.updates // every + 2) as advance,
    ):
        for line in handout(run, steps, suffix):
            stream.write(line.encode())
            advance(1)
