"""The page that steps through a run."""

from rosenblatt.core.arrays import plain_dot
from rosenblatt.core.errors import DataError
from rosenblatt.core.files import Json
from rosenblatt.core.messages import through_origin
from rosenblatt.core.numerals import update_count
from rosenblatt.report.geometry.sampling import steps_to_show
from rosenblatt.report.pages import markup
from rosenblatt.report.pages.markup import Cell, Grid
from rosenblatt.report.pages.playground import playground_data
from rosenblatt.report.pages.trace_steps import StepData
from rosenblatt.report.wording import class_name, number, rounded
from rosenblatt.results.findings import QuickVerdict
from rosenblatt.results.teaching.playground import MAX_POINTS, playground_of
from rosenblatt.results.teaching.run import Run

MAX_STEPS = 2000
MAX_PROJECTED_STEPS = 200
"""Fewer, since each has a projection of its own."""


def trace_page(run: Run) -> str:
    shown = StepData(run)
    most = MAX_PROJECTED_STEPS if shown.scene.projected else MAX_STEPS
    while True:
        numbers = steps_to_show(run, most)
        page = _page(run, shown, numbers)
        if markup.fits(page):
            return page
        most = int(0.9 * len(numbers) * markup.MAX_BYTES / len(page.encode()))


def _page(run: Run, shown: StepData, numbers: list[int]) -> str:
    setup, n = run.record.setup, len(run.alpha)
    notes = list(run.record.origin.caveats)
    if len(numbers) <= run.updates:
        notes.append(f"This page shows a sample: {len(numbers) - 1:,} of {run.updates:,} updates.")
    if len(shown.rows) < n:
        notes.append(f"A sample of {len(shown.rows):,} of the {n:,} rows is drawn.")
    if shown.scene.projected:
        notes.append(
            f"The plot is a projection of {len(run.weights):,} features, made again at each step: "
            "rows that look close may be far apart."
        )
    return markup.render(
        "trace.html",
        summary=str(run),
        settings=(
            f"{'Dual' if setup.dual else 'Primal'} form{through_origin(setup.intercept)}, "
            f"η = {number(setup.rate)}, "
            f"in {'exact' if setup.exact else 'floating-point'} arithmetic."
        ),
        notes=" ".join(notes),
        last=len(numbers) - 1,
        positive=class_name(run.record.classes, 1),
        negative=class_name(run.record.classes, -1),
        projected=shown.scene.projected,
        gram=_gram(run, shown.gram_rows),
        data=shown.setting() | {"frames": list(shown.frames(numbers))},
        playground=_playground(run),
        **_bound(run.record.verdict, through_origin(setup.intercept)),
    )


def _playground(run: Run) -> Json | None:
    """The same run to play with, if it lies in the plane and its numbers are not too long."""
    record, exact = run.record, run.record.setup.exact
    if len(run.weights) != 2:
        return None
    given = record.matrix, record.setup.y, record.classes, record.origin, record.options
    try:
        data = playground_data(playground_of(*given, MAX_POINTS, binary=exact))
    except DataError:
        return None
    state = data["state"]
    numbers = [state["rate"], *state["start"], *(x for p in state["points"] for x in p[:2])]
    if not exact and not all(x.lstrip("-").isdigit() for x in numbers):
        state["notes"].append("This is exact and the trace was rounded, so their paths may part.")
    return data


def _gram(run: Run, rows: list[int]) -> Grid:
    X = run.record.setup.X[rows]
    cells = [
        [i, Cell("", "alpha"), *(number(g, 4) for g in plain_dot(X, x))]
        for i, x in zip(rows, X, strict=True)
    ]
    text = "αᵢ is η times the updates on row i so far, and Gᵢⱼ = xᵢ·xⱼ."
    if len(rows) < len(run.alpha):
        text += f" These are the {len(rows)} rows whose α ends largest."
    head = ["row i", "αᵢ", *(f"j = {j}" for j in rows)]
    return Grid("α and the Gram matrix", head, cells, text)


def _bound(verdict: QuickVerdict, origin: str) -> dict[str, object]:
    if (found := verdict.bound) is None:
        reason = {
            "inseparable": (
                f"No hyperplane{origin} separates these rows (proved), so there is no bound."
            ),
            "separable": f"These rows are separable{origin} (proved); the bound was slow to find.",
            "undecided": f"There is a bound if the rows are separable{origin}: ask check.",
        }[verdict.status]
        return {"bound": None, "about_bound": reason}
    radius, gamma = rounded(found.radius, 4), rounded(found.gamma, 4)
    formula = "The bound (R/γ)²" if found.from_zero else "The bound for this start and rate"
    return {
        "bound": update_count(found.bound),
        "most": min(found.bound, 1e300),
        "about_bound": f"{formula}{origin}, with R\xa0=\xa0{radius} and γ\xa0=\xa0{gamma}.",
    }
