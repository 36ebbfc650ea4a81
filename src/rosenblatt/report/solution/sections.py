"""A worked solution, section by section."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rosenblatt.core.errors import DataError
from rosenblatt.core.files import PathLike, atomic_write
from rosenblatt.core.language import phrase, say
from rosenblatt.core.messages import listed, quoted, sentences
from rosenblatt.core.warnings import warn
from rosenblatt.report.lines import (
    MAX_LISTED,
    first_lines,
    kept_lines,
    last_line,
    leading_cells,
    leading_names,
    legend,
    lines_of,
)
from rosenblatt.report.solution.documents import (
    Latex,
    Markdown,
    TableRows,
    factor,
    math,
    number,
    vector,
)
from rosenblatt.report.solution.theorems import write_theorem
from rosenblatt.report.solution.visits import first_parting, owner_name, write_visits
from rosenblatt.report.text.run import outcome, result_lines
from rosenblatt.report.text.settings import (
    margin_sentence,
    order_sentence,
    seed_sentence,
    tie_sentence,
)
from rosenblatt.report.wording import short, short_names
from rosenblatt.teaching.exercise import Step
from rosenblatt.teaching.run import Run

MAX_ROWS, MAX_FEATURES, MAX_CLASSES = 500, 12, 12
MAX_GRAM_ROWS, MAX_LINES = 20, 500


def write_solution(run: Run, path: PathLike) -> None:
    if (suffix := Path(path).suffix.lower()) not in (".md", ".tex", ".pdf"):
        name = quoted(Path(path).name)
        raise DataError(f"a solution's name must end in .md, .tex or .pdf, not {name}")
    (n, d), k = run.record.matrix.shape, len(run.classes)
    if n > MAX_ROWS or d > MAX_FEATURES or k > MAX_CLASSES:
        raise DataError(
            f"a worked solution takes up to {MAX_ROWS} rows, {MAX_FEATURES} features and "
            f"{MAX_CLASSES} classes, and these are {n:,}, {d:,} and {k}; see --table for the steps"
        )
    if suffix == ".pdf":
        from rosenblatt.report.plots.fonts import legibly
        from rosenblatt.report.solution.typst import Typst

        with legibly("PDF"):
            content = _solution(run, Typst)
    else:
        content = _solution(run, Markdown if suffix == ".md" else Latex)
    with atomic_write(path) as stream:
        stream.write(content)


def _solution(run: Run, kind: type[Markdown]) -> bytes:
    page = kind(say("The perceptron: a worked solution"))
    if parting := first_parting(run):
        text = say(
            "Take care: rounding decides update {k:,} of this run, so work on paper goes another "
            "way. For the answer on paper, use exact=True (--exact).",
            k=parting,
        )
        warn(text)
        page.paragraph(page.escape(text))
    for title, section in (
        (say("The data"), _data),
        (say("The rule"), _rule),
        (say("The visits"), write_visits),
        (say("The table"), write_table),
        (say("The model"), write_model),
    ):
        page.heading(title)
        section(page, run)
    write_theorem(page, run)
    return bytes(page)


def _data(page: Markdown, run: Run) -> None:
    record, setup = run.record, run.record.setup
    labels = list(map(page.escape, short_names(record.classes, 40)))
    if setup.joint:
        named = [f"{math(owner_name(k))} ({label})" for k, label in enumerate(labels)]
        page.paragraph(say("The classes are {classes}.", classes=say(", ").join(named)))
    elif [str(label).lstrip("+") for label in record.classes] != ["-1", "1"]:
        page.paragraph(
            say(
                "Here $y = +1$ stands for {positive}, and $y = -1$ for {negative}.",
                negative=labels[0],
                positive=labels[1],
            )
        )
    if names := record.matrix.names:
        features = page.escape(listed([*map(short, names)], MAX_FEATURES))
        page.paragraph(say("The features are {names}.", names=features))
    page.table(data_table(run))
    for caveat in record.origin.caveats:
        page.paragraph(page.escape(caveat))
    write_gram(page, run)


def data_table(run: Run) -> TableRows:
    record, setup = run.record, run.record.setup
    ys = [owner_name(y) if setup.joint else f"{y:+}" for y in setup.y.tolist()]
    rows = [[str(record.named(i)), math(vector(x)), math(ys[i])] for i, x in enumerate(setup.X)]
    return [["$i$", "$x_i$", "$y_i$"], *rows]


def write_gram(page: Markdown, run: Run) -> None:
    if not (setup := run.record.setup).dual:
        return
    entry = r"x_i \cdot x_j"
    if kernel := setup.kernel:
        scale = f"{factor(kernel.gamma)} " if kernel.gamma != 1 else ""
        poly, rbf = (
            f"({scale}{entry} + 1)^{{{kernel.degree}}}",
            rf"\exp(-{scale}\lVert x_i - x_j \rVert^2)",
        )
        entry = (
            rf"K(x_i, x_j) = \phi(x_i) \cdot \phi(x_j) = {poly if kernel.name == 'poly' else rbf}"
        )
    page.paragraph(
        say("The Gram matrix has the entries {entry}.", entry=math(f"G_{{i,j}} = {entry}"))
    )
    if len(setup.y) > MAX_GRAM_ROWS:
        page.paragraph(
            say("It is too large to print, so each visit gives the entries that it uses.")
        )
        return
    lines = " \\\\\n".join(" & ".join(map(number, line)) for line in run.gram)
    page.formula(
        f"G = \\left[\\begin{{array}}{{{'r' * len(setup.y)}}}\n{lines}\n\\end{{array}}\\right]"
    )


def _rule(page: Markdown, run: Run) -> None:
    setup = run.record.setup
    bias = " + b" if setup.intercept else ""
    x = r"\phi(x_i)" if setup.kernel else "x_i"
    if setup.joint:
        loss = say(
            "Each class $c$ has the score {score}. The loss $L$ of a misclassified row is the "
            "score of its best rival less that of its own class.",
            score=math(r"s_c = w_c \cdot x + b_c" if setup.intercept else r"s_c = w_c \cdot x"),
        )
    else:
        loss = say(
            "The loss of a misclassified row is {loss}.",
            loss=math(rf"L = -y_i (w \cdot {x}{bias})"),
        )
    margin = margin_sentence(run, math(f"M = {number(setup.margin)}"))
    shifted = say("The loss of each row that is updated is then larger by $M$.") if margin else ""
    page.paragraph(sentences([loss, tie_sentence(run), margin, shifted]))
    step = phrase("Each mistake leads to one step against the gradient of $L$, at the rate {rate}.")
    if setup.batch:
        step = phrase(
            "Let $L$ be the sum of those losses. Each step goes against its gradient, at the "
            "rate {rate}."
        )
    page.paragraph(say(step, rate=math(rf"\eta = {number(setup.rate)}")))
    if setup.dual:
        page.paragraph(
            say(
                r"The dual form keeps {w} as $\alpha$, so that step adds $\eta$ to $\alpha_i$.",
                w=math(rf"w = \sum_i \alpha_i y_i {x}"),
            )
        )
    page.paragraph(
        sentences([order_sentence(run, row_list), seed_sentence(run), start_sentence(run)])
    )
    if not setup.whole or setup.kernel:
        page.paragraph(
            say("The arithmetic is exact. A long number is printed to six digits.")
            if setup.exact
            else say("The arithmetic is in floating point, and is printed to six digits.")
        )


def row_list(rows: Sequence[int]) -> str:
    """From their numbers for people."""
    return math(", ".join(f"x_{{{i}}}" for i in rows[:MAX_LINES])) if rows else ""


def start_sentence(run: Run) -> str:
    return say("The start is {state}.", state=_state(next(run.record.steps([1]))))


def state_parts(step: Step) -> dict[str, str]:
    """The parts of a state, by name."""
    setup = step.exercise.setup
    if setup.joint:
        each = [(f"_{{{owner_name(k)}}}", line[:-1], line[-1]) for k, line in enumerate(step.state)]
    else:
        each = [("", step.weights, step.bias)]
    parts = {r"\alpha": vector(step.alpha)} if setup.dual and len(setup.y) <= MAX_GRAM_ROWS else {}
    for owner, w, b in each:
        parts |= {} if w is None else {f"w{owner}": vector(w)}
        parts |= {f"b{owner}": number(b)} if setup.intercept else {}
    return parts


def _state(step: Step) -> str:
    return say(", ").join(math(f"{name} = {x}") for name, x in state_parts(step).items()) or "0"


def write_table(page: Markdown, run: Run) -> None:
    page.paragraph(page.escape(legend(run)))
    numbers = first_lines(run, MAX_LINES)
    rows = []
    for line in [*lines_of(run, numbers), *kept_lines(run)]:
        parts = state_parts(line.step)
        if len(run.classes) > 3:  # So many columns would not fit.
            parts = {r"w, b": r"; \; ".join(parts.values())}
        leading = map(page.escape, leading_cells(run, line, MAX_LISTED))
        state = map(math, [*parts.values(), number(line.step.loss)])
        rows.append([line.k, *leading, *state, page.escape(line.misclassified(MAX_LISTED))])
    header = ["$k$", *leading_names(run), *map(math, parts), say("loss"), say("misclassified")]
    page.table([header, *rows])
    if hidden := last_line(run) + 1 - len(numbers):
        page.paragraph(say("Before the last line, {n:,} are left out.", n=hidden))


def write_model(page: Markdown, run: Run) -> None:
    setup, kept = run.record.setup, run.record.kept
    page.paragraph(page.escape(outcome(run)))
    if run.record.options.keep != "last":
        page.paragraph(page.escape(result_lines(run)[0]))
    page.paragraph(_state(kept))
    if not (kept.alpha.any() if kept.weights is None else kept.weights.any()):
        page.paragraph(say("This state scores every point alike, so it draws no boundary."))
        return
    if setup.joint:
        bias = " + b_c" if setup.intercept else ""
        page.formula(rf"f(x) = \arg\max_c \, (w_c \cdot x{bias})")
        return
    if setup.kernel:
        terms = [
            (kept.state[i], f"K(x_{{{run.record.named(i)}}}, x)")
            for i in np.flatnonzero(kept.alpha)
        ]
    else:
        terms = [(w, f"x^{{({j + 1})}}") for j, w in enumerate(kept.weights)]
    signed = [
        f"{'-' if x < 0 else '+'} {number(abs(x)) if abs(x) != 1 or not name else ''} {name}"
        for x, name in [*terms, (kept.bias, "")]
        if x
    ]
    score = " ".join(" ".join(signed).split()).removeprefix("+ ")
    if setup.planar:
        name = say("The hyperplane is {plane}.", plane=math(f"{score} = 0"))
        page.paragraph(
            name
            if setup.margins(setup.scores(kept.state)).min() <= 0
            else say("The separating hyperplane is {plane}.", plane=math(f"{score} = 0"))
        )
    page.paragraph(
        say("The model is {model}.", model=math(rf"f(x) = \operatorname{{sign}}({score})"))
    )
