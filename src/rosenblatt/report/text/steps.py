"""The step table of a run, for a terminal or as a handout."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from rosenblatt.core.errors import DataError, require_extra
from rosenblatt.core.files import PathLike, as_csv, atomic_write, require_unread, write_csv
from rosenblatt.core.language import language, phrase, say, speaking
from rosenblatt.core.messages import quoted
from rosenblatt.core.numbers import exactly, number, shortened
from rosenblatt.core.progress import progress
from rosenblatt.report.text.tables import for_latex, for_markdown
from rosenblatt.teaching.exercise import Step
from rosenblatt.teaching.run import Run, usually_wrong

if TYPE_CHECKING:
    import pandas as pd

MAX_NUMBERS = 2**27
HANDOUT_LIST = 12

_NEGATIVE = re.compile(r"(?<![e$])-[\d./]+")
_KEPT = {"last": phrase("end"), "pocket": phrase("pocket"), "average": phrase("average")}


def ending(run: Run) -> list[Step]:
    """The last state, and any other that is kept."""
    return [run.last] if run.record.options.keep == "last" else [run.last, run.record.kept]


def step_rows(run: Run, steps: Iterable[Step | None], most: int | None) -> Iterator[list[str]]:
    """The header and a row for each step, where None is a gap. `most` shortens long lists."""
    record, setup = run.record, run.record.setup
    show, limit = exactly if most is None else number, most or 2**63
    owners = [f"[{name}]" for name in record.classes] if setup.joint else [""]
    apart = len(record.headings) <= limit + len(owners)
    names = record.headings if apart else [x + owner for owner in owners for x in "wb"]
    header = [
        "k",
        *(["α"] if setup.dual else []),
        *names,
        say("loss"),
        say("row"),
        *([say("rival")] if setup.joint else []),
        say("misclassified"),
    ]
    yield header
    for step in steps:
        if step is None:
            yield ["…"] * len(header)
            continue
        numbers, width = step.numbers, len(record.headings) // len(owners)
        lines = [numbers[j : j + width] for j in range(0, len(numbers), width)]
        joined = (x for *w, b in lines for x in (shortened(w, 3, show), show(b)))
        yield [
            str(step.k)
            if step.index is not None
            else say(_KEPT["last" if step is run.last else record.options.keep]),
            *([shortened(step.alpha.tolist(), limit, show)] if setup.dual else []),
            *(map(show, numbers) if apart else joined),
            show(step.loss),
            "" if step.index is None else str(record.named(step.index)),
            *(["" if step.index is None else str(step.rival)] if setup.joint else []),
            shortened([i + record.options.first for i in step.misclassified], limit),
        ]


def steps_frame(run: Run, every: int) -> "pd.DataFrame":
    require_extra("stats", "pandas", "the table as a data frame")
    import pandas as pd

    record, setup = run.record, run.record.setup
    _require_few(run, every, MAX_NUMBERS // 8, None)
    lines = [
        [
            step.k,
            *([step.alpha.tolist()] if setup.dual else []),
            *step.numbers,
            step.loss,
            None if step.index is None else record.named(step.index),
            *([step.rival] if setup.joint else []),
            list(map(record.named, step.wrong)),
        ]
        for step in chain(run.steps(every), [run.last])
    ]
    with speaking("en", insist=True):
        header = next(step_rows(run, (), None))
    return pd.DataFrame(lines, columns=header).astype({"row": "Int64"})


def _require_few(run: Run, every: int, most: int, longest: int | None) -> None:
    lists = (
        len(run.last.numbers) - 1,
        len(run.alpha) if run.record.setup.dual else 0,
        usually_wrong(run),
    )
    each = 4 + sum(min(size, longest or size) for size in lists)
    run.record.require_few_steps(every, each, most, "the table")


def handout(run: Run, steps: Iterable[Step], suffix: str) -> Iterator[str]:
    """The lines of the step table as ".csv", which holds every digit, ".md" or ".tex"."""
    if suffix == ".csv":
        yield from (as_csv([row]) for row in step_rows(run, steps, None))
        return
    for i, row in enumerate(step_rows(run, steps, HANDOUT_LIST)):
        if suffix == ".md":
            cells = (for_markdown(cell) for cell in row)
            yield f"| {' | '.join(cells)} |\n" + (
                f"|{'--:|' * (len(row) - 1)}:--|\n" if i == 0 else ""
            )
        else:
            cells = (for_latex(x) for x in row)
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
    _require_few(run, every, MAX_NUMBERS, None if suffix == ".csv" else HANDOUT_LIST)
    steps = chain(run.steps(every), ending(run))
    with (
        speaking("en" if suffix == ".csv" else language(), insist=True),
        progress("Writing", "steps", run.updates // every + 2) as advance,
    ):

        def lines() -> Iterator[str]:
            for line in handout(run, steps, suffix):
                yield line
                advance(1)

        if suffix == ".csv":
            write_csv(path, lines())
        else:
            with atomic_write(path) as stream:
                stream.writelines(map(str.encode, lines()))
