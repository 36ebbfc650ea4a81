"""The page that steps through a run."""

from functools import partial
from pathlib import Path

from rosenblatt.core.errors import DataError
from rosenblatt.core.files import Json
from rosenblatt.core.language import phrase, say
from rosenblatt.core.messages import sentences, through_origin
from rosenblatt.core.numbers import shortened, update_count
from rosenblatt.core.retelling import retold
from rosenblatt.report.geometry.sampling import steps_to_show
from rosenblatt.report.lines import last_line, legend
from rosenblatt.report.pages import markup
from rosenblatt.report.pages.markup import Cell, Grid
from rosenblatt.report.pages.playground import playground_data
from rosenblatt.report.pages.trace_steps import StepData
from rosenblatt.report.text.run import outcome, result_lines
from rosenblatt.report.text.settings import (
    margin_sentence,
    order_sentence,
    seed_sentence,
    tie_sentence,
)
from rosenblatt.report.wording import COLOURS, class_name, number, rounded, short, short_names
from rosenblatt.teaching.playground import MAX_POINTS, playground_of
from rosenblatt.teaching.run import Run

MAX_STEPS = 2000
MAX_PROJECTED_STEPS = 200
"""Fewer, since each has a projection or regions of its own."""


def trace_page(run: Run, playable: bool = True, most: int = MAX_STEPS) -> str:
    """If it is `playable` and the run allows, the page carries the playground too."""
    shown = StepData(run)
    if shown.scene.projected or not run.last.plane:
        most = min(most, MAX_PROJECTED_STEPS)
    while True:
        numbers = steps_to_show(run, most)
        if run.record.repeats is not None:
            numbers = sorted({*numbers, run.record.repeats + 1})
        page = _page(run, shown, numbers, most, playable)
        if markup.fits(page):
            return page
        most = int(0.9 * min(most, last_line(run) + 1) * markup.MAX_BYTES / len(page.encode()))


def _page(run: Run, shown: StepData, numbers: list[int], most: int, playable: bool) -> str:
    setup, n = run.record.setup, len(run.alpha)
    notes = [*map(retold, run.warnings), *run.record.origin.caveats]
    if len(numbers) <= run.updates:
        notes.append(
            say(
                "This page shows a sample: {n:,} of {all:,} updates.",
                n=len(numbers) - 1,
                all=run.updates,
            )
        )
    if run.record.options.visits and run.record.visits > most:
        notes.append(say("The table lists the first {n:,} visits, and the last.", n=most - 1))
    if len(shown.rows) < n:
        notes.append(
            say("A sample of {n:,} of the {all:,} rows is drawn.", n=len(shown.rows), all=n)
        )
    if shown.scene.projected:
        notes.append(
            say(
                "The plot is a projection of {n:,} features, made again at each step: rows that "
                "look close may be far apart.",
                n=len(run.columns),
            )
        )
    if run.record.options.keep != "last":
        notes.insert(0, " ".join(result_lines(run)))
    names = (
        short_names(run.classes) if setup.joint else [class_name(run.classes, k) for k in (0, 1)]
    )
    return markup.render(
        "trace.html",
        summary=outcome(run),
        settings=_settings(run),
        state="α" if setup.kernel else "w",
        joint=setup.joint,
        notes=sentences(notes),
        last=len(numbers) - 1,
        classes=[(name, COLOURS[k % len(COLOURS)]) for k, name in enumerate(names)],
        lined=setup.planar and not shown.scene.projected,
        gram=_gram(run, shown.gram_rows),
        header=shown.header(),
        legend=legend(run),
        data=shown.setting()
        | {"frames": list(shown.frames(numbers)), "lines": list(shown.lines(numbers, most))},
        playground=_playground(run) if playable else None,
        **_bound(run),
    )


def _settings(run: Run) -> str:
    """The file, the rule and the order behind the run."""
    setup, path = run.record.setup, run.record.origin.path
    if setup.joint:
        form = say("The joint rule")
    else:
        form = say("Dual form") if setup.dual else say("Primal form")
    if kernel := setup.kernel:
        gamma = number(kernel.gamma)
        formula = (
            f"({gamma}·x·z + 1)^{kernel.degree}"
            if kernel.name == "poly"
            else f"exp(−{gamma}·‖x − z‖²)"
        )
        form += say(" with the kernel {formula}", formula=formula)
    rule = say(
        "{form}{origin}, η = {rate}, in {arithmetic} arithmetic.",
        form=form,
        origin=through_origin(setup.intercept),
        rate=number(setup.rate),
        arithmetic=say("exact") if setup.exact else say("floating-point"),
    )
    name = short(Path(path).name, 60) if path and path != "-" else ""
    return sentences(
        [
            say("The rows are those of {file}.", file=name) if name else "",
            rule,
            order_sentence(run, partial(shortened, most=12)),
            seed_sentence(run),
            tie_sentence(run),
            margin_sentence(run, number(setup.margin)),
        ]
    )


def _playground(run: Run) -> Json | None:
    """The same run to play with, if it lies in the plane and its numbers are not too long."""
    record, setup = run.record, run.record.setup
    if len(run.columns) != 2 or setup.joint:
        return None
    notes = []
    if not setup.exact and not setup.whole:
        notes.append(phrase("This is exact and the trace was rounded, so their paths may part."))
    if setup.tie or record.options.order == "repeated":
        notes.append(
            phrase("The playground has no tie rule or repeated order, so its path may differ.")
        )
    given = record.matrix, setup.y, record.classes, record.origin, record.options
    try:
        return playground_data(playground_of(*given, MAX_POINTS, notes))
    except DataError:
        return None


def _gram(run: Run, rows: list[int]) -> Grid:
    setup, names = run.record.setup, list(map(run.record.named, rows))
    cells = [
        [name, Cell("", "alpha"), *(number(g, 4) for g in setup.products(setup.X[rows], i))]
        for i, name in zip(rows, names, strict=True)
    ]
    text = say(
        "αᵢ is η times the updates on row i so far, and Gᵢⱼ = {entry}.",
        entry="K(xᵢ, xⱼ)" if setup.kernel else "xᵢ·xⱼ",
    )
    if setup.planar and not setup.start.any():
        text += say(" The weights are w = Σ αᵢ·yᵢ·xᵢ.")
    if len(rows) < len(run.alpha):
        text += say(" These are the {n} rows whose α ends largest.", n=len(rows))
    head = [say("row {n}", n="i"), "αᵢ", *(f"j = {j}" for j in names)]
    return Grid(say("α and the Gram matrix"), head, cells, text)


def _bound(run: Run) -> dict[str, object]:
    verdict, origin = run.record.verdict, through_origin(run.record.setup.intercept)
    if (found := verdict.bound) is None:
        reason = {
            "inseparable": say(
                "No hyperplane{origin} separates these rows (proved), so there is no bound.",
                origin=origin,
            ),
            "separable": say(
                "These rows are separable{origin} (proved); the bound was slow to find.",
                origin=origin,
            ),
            "undecided": say(
                "There is a bound if the rows are separable{origin}: ask check.", origin=origin
            ),
        }[verdict.status]
        if not run.record.setup.planar:
            reason = say("No bound was proved for this run.")
        return {"bound": None, "about_bound": reason}
    formula = (
        say("The bound (R/γ)²") if found.from_zero else say("The bound for this start and rate")
    )
    if run.record.setup.margin or run.record.setup.batch:
        formula = say("The bound for this rule")
    return {
        "bound": update_count(found.bound),
        "most": min(found.bound, 1e300),
        "about_bound": say(
            "{formula}{origin}, with R\xa0=\xa0{radius} and γ\xa0=\xa0{gamma}.",
            formula=formula,
            origin=origin,
            radius=rounded(found.radius, 4),
            gamma=rounded(found.gamma, 4),
        ),
    }
