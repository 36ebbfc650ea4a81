"""The table of a run as cells: for a terminal, a handout or a program."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rosenblatt.core.errors import DataError, require_extra
from rosenblatt.core.files import PathLike, as_csv, atomic_write, require_unread, write_csv
from rosenblatt.core.language import language, say, speaking
from rosenblatt.core.messages import quoted
from rosenblatt.core.numbers import exactly, number, shortened
from rosenblatt.core.progress import progress
from rosenblatt.report.lines import (
    Line,
    every_line,
    kept_lines,
    last_line,
    leading_cells,
    leading_names,
    lines_of,
)
from rosenblatt.report.text.tables import for_latex, for_markdown
from rosenblatt.teaching.exercise import Exercise, Step
from rosenblatt.teaching.run import Run, usually_wrong
from rosenblatt.teaching.visits import visits_of

if TYPE_CHECKING:
    import pandas as pd

MAX_NUMBERS = 2**27
HANDOUT_LIST, ALL = 12, 2**63

_NEGATIVE = re.compile(r"(?<![e$])-[\d./]+")


def people_rows(run: Run, lines: Iterable[Line | None], most: int) -> Iterator[list[str]]:
    """The header and the cells of each line, where None is a gap. `most` shortens long lists."""
    header = ["k", *leading_names(run), *_state_names(run, most), say("misclassified")]
    yield header
    for line in lines:
        if line is None:
            yield ["…"] * len(header)
        else:
            state = _state_cells(line.step, most, number)
            yield [line.k, *leading_cells(run, line, most), *state, line.misclassified(most)]


def _state_names(run: Run, most: int) -> list[str]:
    record, setup = run.record, run.record.setup
    owners = [f"[{name}]" for name in record.classes] if setup.joint else [""]
    together = [x + owner for owner in owners for x in "wb"]
    names = record.headings if _has_few_weights(record, most) else together
    return [*(["α"] if setup.dual else []), *names, say("loss")]


def _state_cells(step: Step, most: int, show: Callable[[Any], str]) -> list[str]:
    exercise = step.exercise
    cells = [shortened(step.alpha.tolist(), most, show)] if exercise.setup.dual else []
    if _has_few_weights(exercise, most):
        cells += map(show, step.numbers)
    else:
        for *w, b in step.state.tolist() if exercise.setup.joint else [step.numbers]:
            cells += [shortened(w, 3, show), show(b)]
    return [*cells, show(step.loss)]


def _has_few_weights(exercise: Exercise, most: int) -> bool:
    """Whether each can have a column."""
    setup = exercise.setup
    return bool(setup.kernel) or setup.start[..., :-1].size <= most


def _records(run: Run, every: int) -> Iterator[Line]:
    """For programs, a line is a `Step`: the state before its update or its visit."""
    record = run.record
    if record.options.visits:
        for visit in visits_of(record, range(every, record.visits + 1, every)):
            yield Line(str(visit.before.k), visit.before, [visit.row], visit.rival, visit)
    else:
        yield from (Line(str(x.k), x, x.used, x.rival) for x in run.steps(every))
    yield Line("end", run.last)


def _record_names(run: Run) -> list[str]:
    with speaking("en", insist=True):
        return ["k", *_state_names(run, ALL), *leading_names(run), "misclassified"]


def _csv_rows(run: Run, every: int) -> Iterator[list[str]]:
    """With every digit."""
    yield _record_names(run)
    for line in chain(_records(run, every), kept_lines(run)):
        state = _state_cells(line.step, ALL, exactly)
        yield [line.k, *state, *leading_cells(run, line, ALL, exactly), line.misclassified(ALL)]


def steps_frame(run: Run, every: int) -> "pd.DataFrame":
    require_extra("stats", "pandas", "the table as a data frame")
    import pandas as pd

    record, setup = run.record, run.record.setup
    _require_few(run, every, MAX_NUMBERS // 8, None)
    names, lines = _record_names(run), []
    for _, step, rows, rival, visit in _records(run, every):
        named = list(map(record.named, rows))
        leading: dict[str, object] = {"row": next(iter(named), None), "rows used": named}
        leading["rival"] = rival
        if visit:
            leading |= {"visit": visit.number, "y": setup.y.item(visit.row)}
            leading |= {"score": visit.score, "lead": visit.score}
        state = [*([step.alpha.tolist()] if setup.dual else []), *step.numbers, step.loss]
        used = map(leading.get, names[1 + len(state) : -1])
        lines.append([step.k, *state, *used, list(map(record.named, step.wrong))])
    whole = {name: "Int64" for name in ("visit", "row") if name in names}
    return pd.DataFrame(lines, columns=names).astype(whole)


def _require_few(run: Run, every: int, most: int, longest: int | None) -> None:
    lists = (
        len(run.last.numbers) - 1,
        len(run.alpha) if run.record.setup.dual else 0,
        usually_wrong(run),
    )
    each = 4 + sum(min(size, longest or size) for size in lists)
    run.record.require_few_steps(every, each, most, "the table")


def _written(run: Run, every: int, suffix: str) -> Iterator[str]:
    """The lines of the table's file."""
    if suffix == ".csv":
        yield from (as_csv([row]) for row in _csv_rows(run, every))
        return
    lines = chain(lines_of(run, every_line(run, every)), kept_lines(run))
    for i, row in enumerate(people_rows(run, lines, HANDOUT_LIST)):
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
    with (
        speaking("en" if suffix == ".csv" else language(), insist=True),
        progress("Writing", "steps", last_line(run) // every + 2) as advance,
    ):

        def lines() -> Iterator[str]:
            for line in _written(run, every, suffix):
                yield line
                advance(1)

        if suffix == ".csv":
            write_csv(path, lines())
        else:
            with atomic_write(path) as stream:
                stream.writelines(map(str.encode, lines()))
