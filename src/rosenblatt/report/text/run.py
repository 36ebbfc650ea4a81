"""A run as the command prints it."""

from rosenblatt.core.messages import counted, listed, through_origin
from rosenblatt.core.numerals import number, update_count
from rosenblatt.report.text.steps import step_rows
from rosenblatt.report.text.tables import aligned
from rosenblatt.results.advice import advice
from rosenblatt.results.teaching.run import Run, Step

HEAD, TAIL = 20, 10


def run_text(run: Run, every: int) -> str:
    return "\n".join([_table(run, every), "", *_sentences(run)])


def _table(run: Run, every: int) -> str:
    numbers = range(every, run.updates + 1, every)
    long = len(numbers) > 2 * (HEAD + TAIL)
    shown = [*numbers[:HEAD], *numbers[-TAIL:]] if long else numbers
    steps: list[Step | None] = [*run.record.steps(shown), run.record.last]
    note = "Each line is the state before update k. Rows count from 0."
    if long:
        steps.insert(HEAD, None)
        note += f" {len(numbers) - HEAD - TAIL:,} steps are not shown: see --every and --table."
    rows = list(step_rows(run, steps, 6))
    return f"{aligned(rows, left=[len(rows[0]) - 1])}\n{note}"


def _sentences(run: Run) -> list[str]:
    lines, verdict, origin = [str(run), str(run.hyperplane)], run.record.verdict, run.record.origin

    def described(row: int) -> str:
        where = f"{origin.place(row)}, " * (origin.place(row) != f"row {row}")
        return f"{row} ({where}α = {number(run.alpha[row])})"

    if hardest := run.hardest(3):
        lines.append(f"Hardest rows: {listed(list(map(described, hardest)))}.")
    if bound := verdict.bound:
        name = "Novikoff's bound" if bound.from_zero else "The general bound"
        lines.append(
            f"{name}{through_origin(bound.intercept)} is {update_count(bound.bound)} updates "
            f"(R = {number(bound.radius)}, γ = {number(bound.gamma)}), "
            f"and this run made {counted(run.updates, 'update')}."
        )
    separable, intercept = verdict.status == "separable", run.record.setup.intercept
    proved = f"{verdict.status}{through_origin(intercept)} (proved)"
    if run.stop_reason == "cycle" and separable:
        lines.append(f"The rows are {proved}: rounding causes this cycle. Try --exact.")
    elif not run.converged:
        lines.append(advice(verdict.status, intercept) + " Raise --max-passes." * separable)
    elif verdict.status == "inseparable":
        lines.append(f"That is in floats only: as typed, the rows are {proved}.")
    return lines + origin.caveats
