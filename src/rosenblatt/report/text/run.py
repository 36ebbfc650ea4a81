"""A run as the command prints it."""

from functools import partial

from rosenblatt.core.language import say, say_n
from rosenblatt.core.messages import counted, listed, plain, sentences, through_origin
from rosenblatt.core.numbers import most_updates, number, shortened
from rosenblatt.report.lines import Line, every_line, kept_lines, legend, lines_of
from rosenblatt.report.text.steps import people_rows
from rosenblatt.report.text.tables import aligned
from rosenblatt.separability.findings import advice
from rosenblatt.teaching.exercise import Step
from rosenblatt.teaching.run import Run

HEAD, TAIL = 20, 10
SHOWN = 12


def run_text(run: Run, every: int) -> str:
    table, note = short_table(run, every)
    lines = [str(run), *_findings(run), *_prospects(run), *run.record.origin.caveats]
    cells = ([cell or "-" for cell in row] for row in table)  # Blanks cannot show an empty cell.
    return "\n".join([aligned(cells, left=[len(table[0]) - 1]), note, "", *lines])


def short_table(run: Run, every: int = 1) -> tuple[list[list[str]], str]:
    """And the note that goes below it."""
    numbers = every_line(run, every)
    hidden = len(numbers) - HEAD - TAIL
    long = hidden > HEAD + TAIL + 1
    shown = [*numbers[:HEAD], *numbers[-TAIL:]] if long else numbers
    lines: list[Line | None] = [*lines_of(run, shown), *kept_lines(run)]
    notes = [legend(run), say("Rows count from {first}.", first=run.record.options.first)]
    if long:
        lines.insert(HEAD, None)
        notes.append(say("{n:,} lines are not shown: see --every and --table.", n=hidden))
    return list(people_rows(run, lines, 6)), sentences(notes)


def outcome(run: Run) -> str:
    work = counted(run.updates, "update")
    if run.record.options.has_passes:
        passes = counted(run.passes, "pass", "passes")
        work = say("{updates} in {passes}", updates=work, passes=passes)
    margin = run.record.setup.margin
    if run.converged and margin:
        return say(
            "Converged after {work}: every row is right by more than {margin}.",
            work=work,
            margin=number(margin),
        )
    if run.converged:
        return say("Converged after {work}: every row is right.", work=work)
    wrong = say(
        "{n:,} of {rows} still wrong or within the margin"
        if margin
        else "{n:,} of {rows} still wrong",
        n=len(run.last.due),
        rows=counted(len(run.alpha), "row"),
    )
    if run.stop_reason == "cycle":
        return say(
            "Back in an earlier state after {work}, so it would cycle for ever: {wrong}.",
            work=work,
            wrong=wrong,
        )
    return say("Stopped at the limit, after {work}: {wrong}.", work=work, wrong=wrong)


def result_lines(run: Run) -> list[str]:
    kept, keep = run.record.kept, run.record.options.keep
    wrong = counted(len(kept.misclassified), "row")
    if keep == "pocket":
        updates = counted(kept.k - 1, "update")
        return [
            say(
                "The pocket is the state after {updates}, with {rows} wrong:",
                updates=updates,
                rows=wrong,
            ),
            *state_lines(kept),
        ]
    if keep == "average":
        return [
            say("The average over the visits has {rows} wrong:", rows=wrong),
            *state_lines(kept),
        ]
    return state_lines(kept)


def state_lines(step: Step) -> list[str]:
    show = partial(number, digits=max(6, step.digits))

    def line(name: str, w: list[float], b: float, owner: str = "") -> str:
        return f"{name}{owner} = ({shortened(w, SHOWN, show)}), b{owner} = {show(b)}"

    if step.weights is None:
        return [line("α", step.alpha.tolist(), step.bias)]
    if not step.exercise.setup.joint:
        return [line("w", step.weights.tolist(), step.bias)]
    each = zip(step.exercise.classes, step.state.tolist(), strict=True)
    return [line("w", x[:-1], x[-1], f"[{plain(name)}]") for name, x in each]


def step_line(step: Step) -> str:
    when = say("At the end")
    if step.used:
        rows = shortened(list(map(step.exercise.named, step.used)), SHOWN)
        when = say_n(
            "Before update {k:,}, on row {rows}",
            "Before update {k:,}, on rows {rows}",
            len(step.used),
            k=step.k,
            rows=rows,
        )
    wrong = counted(len(step.wrong), "row")
    return say(
        "{when}: {state}, with {rows} wrong.",
        when=when,
        state="; ".join(state_lines(step)),
        rows=wrong,
    )


def _findings(run: Run) -> list[str]:
    record, lines = run.record, []

    def described(row: int) -> str:
        places, position = record.origin.of([row]), record.origin.position(row)
        is_counted = places.unit == "row" and not places.several_files
        obvious = is_counted and places.numbers[0] == position
        alpha = f"α = {number(run.last.alpha[row])}"
        if obvious:
            return say("{row} ({alpha})", row=record.named(row), alpha=alpha)
        words = {"row": record.named(row), "place": places.brief(0), "alpha": alpha}
        return say("{row} ({place}, {alpha})", **words)

    if len(set(run.last.alpha.tolist()) - {0}) > 1:  # Where all tie, none is harder.
        hardest = list(map(described, record.hardest(3)))
        lines.append(say("Hardest rows: {rows}.", rows=listed(hardest)))
    if bound := record.verdict.bound:
        name = say("Novikoff's bound") if bound.from_zero else say("The general bound")
        if record.setup.margin or record.setup.batch:
            name = say("The bound for this rule")
        lines.append(
            say(
                "{name}{origin} is {bound} (R = {radius}, γ = {gamma}), and this run made "
                "{updates}.",
                name=name,
                origin=through_origin(bound.intercept),
                bound=most_updates(bound.bound),
                radius=number(bound.radius),
                gamma=number(bound.gamma),
                updates=counted(run.updates, "update"),
            )
            + (
                say(" That γ is the last state's, and the best may be wider.")
                if bound.weights is None
                else ""
            )
        )
    if record.options.drawn:
        lines.append(say("The seed was {seed}.", seed=run.seed))
    return lines


def _prospects(run: Run) -> list[str]:
    """Whether more passes could help."""
    setup, status = run.record.setup, run.record.verdict.status
    origin, limit = through_origin(setup.intercept), run.record.options.max_updates
    flag = "--max-updates" if run.updates == limit else "--max-passes"
    more = say(" Raise {flag}.", flag=flag) if status == "separable" else ""
    proved = say("{status}{origin} (proved)", status=say(status), origin=origin)
    if status == "inseparable" and setup.tie and not setup.intercept:  # Ties may yet be right.
        return [say("No weights get every row right without a tie (proved).")]
    if run.stop_reason == "cycle" and status == "separable":
        return [
            say("The rows are {proved}: rounding causes this cycle. Try --exact.", proved=proved)
        ]
    if run.converged:
        lucky = say("That is in floats only: as typed, the rows are {proved}.", proved=proved)
        return [lucky] if status == "inseparable" else []
    if setup.kernel:
        return []
    if not setup.joint or status == "undecided":
        return [advice(status, setup.intercept, joint=setup.joint) + more]
    if status == "separable":
        return [say("Some weights get every row right (proved), so more passes could help.") + more]
    return [say("No weights get every row right (proved).")]
