"""An assignment on paper: a sheet for each student, and a key to each sheet."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import islice

from matplotlib.axes import Axes
from matplotlib.ticker import MultipleLocator

from rosenblatt.core.language import say
from rosenblatt.core.messages import counted, sentences
from rosenblatt.core.progress import progress
from rosenblatt.report.lines import kept_lines, leading_names
from rosenblatt.report.plots.canvas import render
from rosenblatt.report.plots.fonts import legibly
from rosenblatt.report.solution import sections
from rosenblatt.report.solution.documents import math, number
from rosenblatt.report.solution.typst import Typst
from rosenblatt.report.text.settings import margin_sentence, order_sentence, tie_sentence
from rosenblatt.report.wording import short
from rosenblatt.teaching.homework.roster import Student
from rosenblatt.teaching.orders import rounds
from rosenblatt.teaching.run import Run

PLOT = (4.2, 4.2)


@legibly("PDF")
def sheets_pdf(runs: Mapping[Student, Run], ordered: bool, lines: int) -> bytes:
    """With `ordered`, the question sets the order. The table has so many blank `lines`."""
    return _pdf(
        runs, say("The perceptron: homework"), partial(_sheet, ordered=ordered, lines=lines)
    )


@legibly("PDF")
def keys_pdf(runs: Mapping[Student, Run], ordered: bool) -> bytes:
    return _pdf(runs, say("The perceptron: key"), partial(_key, ordered=ordered))


def _pdf(
    runs: Mapping[Student, Run], title: str, write: Callable[[Typst, Student, Run], None]
) -> bytes:
    page = Typst(title)
    with progress("Drawing", "pages", len(runs)) as advance:
        for k, (student, run) in enumerate(runs.items()):
            if k:
                page.new_page(title)
            page.heading(page.escape(f"{student.id}\u2003{short(student.name, 80)}".strip()))
            write(page, student, run)
            advance(1)
    return bytes(page)


def _sheet(page: Typst, student: Student, run: Run, ordered: bool, lines: int) -> None:
    setup = run.record.setup
    form = say("its dual form") if setup.dual else say("its primal form")
    task = say(
        "Run the perceptron on these rows, in {form} and at the rate {rate}.",
        form=form,
        rate=math(rf"\eta = {number(setup.rate)}"),
    )
    start = next(run.record.steps([1]))
    origin = "" if setup.intercept else say("There is no bias.")
    page.paragraph(
        sentences(
            [
                task,
                origin,
                sections.start_sentence(run),
                _mistake(run),
                _order(run, ordered),
                _end(run),
            ]
        )
    )
    page.table_beside(sections.data_table(run), render(partial(_grid, run), "svg", PLOT))
    sections.write_gram(page, run)
    lines_hold = say("On each line, write the row that you use and the state after its update.")
    if run.record.options.visits:
        lines_hold = say(
            "On each line, write the row that you visit, its score and the state after."
        )
    elif setup.batch:
        lines_hold = say(
            "On each line, write the rows that you use and the state after their update."
        )
    hand_in = say(
        "Leave out or add lines as you need. Hand in the table as a file named {file}.",
        file=page.escape(student.file),
    )
    page.paragraph(sentences([lines_hold, hand_in]))
    parts = sections.state_parts(start)
    parts = {name: x for name, x in parts.items() if not (setup.dual and name == "w")}
    counter, *leading = ["$k$", *leading_names(run)]
    if run.record.options.visits:
        counter, leading = say("visit"), [say("row"), say("score")]
    names = [*map(str, range(1, lines + 1)), *(line.k for line in kept_lines(run))]
    blank = [[name, *[""] * (len(leading) + len(parts))] for name in names]
    first = ["0", *[""] * len(leading), *map(math, parts.values())]
    page.table_to_fill([[counter, *leading, *map(math, parts)], first, *blank])


def _key(page: Typst, student: Student, run: Run, ordered: bool) -> None:
    page.table_beside(sections.data_table(run), render(run.plot, "svg", PLOT))
    sections.write_gram(page, run)
    if not ordered:
        page.paragraph(
            say("This takes the rows in turn. Any other choice of mistakes is right too.")
        )
    sections.write_table(page, run)
    sections.write_model(page, run)


def _mistake(run: Run) -> str:
    setup = run.record.setup
    product = r"\sum_j \alpha_j y_j G_{j,i}" if setup.dual else r"w \cdot x_i"
    margin = f"y_i ({product}{' + b' if setup.intercept else ''})"
    if setup.tie:
        rule = say(
            "A row is a mistake when {test}, or when its score is 0 and its label is {y}.",
            test=math(f"{margin} < 0"),
            y="-1" if setup.tie > 0 else "+1",
        )
        rule = sentences([rule, tie_sentence(run)])
    else:
        rule = say("A row is a mistake when {test}.", test=math(rf"{margin} \le 0"))
    return sentences([rule, margin_sentence(run, math(number(setup.margin)))])


def _order(run: Run, ordered: bool) -> str:
    record = run.record
    if not ordered:
        return say("You may take the mistakes in any order.")
    if not record.options.is_random:
        return order_sentence(run, sections.row_list)
    orders = islice(rounds(record.options, len(run.alpha)), run.updates + 1)
    listed = [math(f"({', '.join(str(record.named(i)) for i in rows)})") for rows in orders]
    drawn = say("Those orders are {orders}.", orders=say(", ").join(listed))
    return sentences([order_sentence(run, sections.row_list), drawn])


def _end(run: Run) -> str:
    options, limits = run.record.options, []
    if options.max_updates:
        limits.append(counted(options.max_updates, "update"))
    if options.max_passes:
        limits.append(counted(options.max_passes, "pass", "passes"))
    stops = [say("Stop sooner if you complete {limit}.", limit=limit) for limit in limits]
    kept = {
        "last": "",
        "pocket": say("Then give the pocket: the state with the fewest mistakes."),
        "average": say("Then give the average of the states after each visit."),
    }
    end = say(
        "Stop when no row calls for an update."
        if options.margin
        else "Stop when no mistake is left."
    )
    return sentences([end, *stops, kept[options.keep]])


def _grid(run: Run, ax: Axes) -> None:
    """Squared paper, on which to draw the line."""
    run.plot(ax, kind="data")
    reach = float(run.record.setup.largest) + 1.5
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_locator(MultipleLocator(1 + reach // 8))
    ax.grid(color="0.85", linewidth=0.6)
    for draw in ax.axhline, ax.axvline:
        draw(0, color="0.55", linewidth=0.8)
