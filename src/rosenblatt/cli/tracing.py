"""rosenblatt trace"""

import math
import re
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rosenblatt.cli import options as shared
from rosenblatt.core.files import atomic_write
from rosenblatt.core.messages import counted, listed, progress
from rosenblatt.learning.settings import FORMS, ORDERS

if TYPE_CHECKING:
    from rosenblatt.features.exact import Sample
    from rosenblatt.results.run import Run

HEAD, TAIL = 20, 10


def _number(text: str) -> Fraction:
    """The decimal or the fraction as typed."""
    text = text.strip().replace("−", "-")
    if re.fullmatch(r"[-+]?(\d{1,99}\.?\d{0,99}|\.\d{1,99})([eE][-+]?\d{1,3})?", text):
        return Fraction(Decimal(text))
    if re.fullmatch(r"[-+]?\d{1,99}/[1-9]\d{0,99}", text):
        return Fraction(text)
    raise click.BadParameter(f"{text!r} is not a number such as 0.1 or 1/3")


def _rate(_: Any, __: Any, text: str) -> Fraction:
    if (rate := _number(text)) <= 0:
        raise click.BadParameter(f"the rate must be above 0, not {text}")
    return rate


def _start(_: Any, __: Any, text: str | None) -> Any:
    if text is None or text == "random":
        return text
    return [_number(part) for part in re.split(r"\s*,\s*|\s+", text.strip("[]() "))]


def _order(_: Any, __: Any, text: str) -> Any:
    if text in ORDERS:
        return text
    if not re.fullmatch(r"\d{1,10}(\s*,\s*\d{1,10})*", rows := text.strip("[] ")):
        raise click.BadParameter(f"give one of {', '.join(ORDERS)}, or rows such as 0,2,2")
    return list(map(int, rows.split(",")))


@click.command(cls=shared.Verb, short_help="Run the textbook algorithm, and show every update.")
@click.argument("file", type=shared.SOURCE)
@click.option("--form", type=click.Choice(FORMS), default="primal", help="Default: primal.")
@click.option(
    "--order",
    default="cyclic",
    metavar="ORDER",
    callback=_order,
    help="cyclic (the default), first, random, shuffle, or rows such as 0,2,2.",
)
@click.option("--rate", default="1", metavar="R", callback=_rate, help="Default: 1.")
@click.option("--start", metavar="W,..,B", callback=_start, help="Weights and bias, or random.")
@click.option("--exact", is_flag=True, help="Work in fractions, on the decimals as typed.")
@click.option("--max-passes", type=click.IntRange(1), metavar="N", help="The limit on passes.")
@click.option("--every", type=click.IntRange(1), metavar="N", help="Show every Nth update.")
@shared.seed_option
@shared.exact_options
@click.option("--table", type=shared.Output(".csv", ".md", ".tex"), help="Write all the steps.")
@click.option("--plot", type=shared.Output(*shared.PICTURES, ".gif"), help="Draw, or animate.")
@shared.html_option
@shared.json_option
@shared.table_options
def trace(file: str, every: int | None, as_json: bool, **options: Any) -> None:
    """Run the perceptron on the numbers in FILE as they are, and show every update.

    \b
    rosenblatt trace examples/three_points.csv --order first --form dual
    """
    from rosenblatt.api import tracing
    from rosenblatt.cli.samples import read_sides

    outputs = [options.pop(name) for name in ("table", "plot", "html")]
    names = "form", "order", "rate", "start", "exact", "max_passes", "seed", "intercept"
    setup = {name: options.pop(name) for name in names}
    sample, labels, positive = read_sides(file, **options)
    run = tracing.trace(sample.matrix, labels, positive=positive, **setup)
    _write(run, every or 1, *outputs)
    if as_json:
        shared.print_json(_as_json(run, every))
    else:
        shared.print_lines([_table(run, every or 1), "", *_sentences(run, sample)])


def _write(run: "Run", every: int, table: str | None, plot: str | None, html: str | None) -> None:
    if table:
        from rosenblatt.report.text.tables import handout

        steps = chain(run.steps(every), [run._last])
        with atomic_write(table) as stream, progress("Writing", "steps") as advance:
            for line in handout(run, steps, Path(table).suffix.lower()):
                stream.write(line.encode())
                advance(1)
    if plot and plot.lower().endswith(".gif"):
        from rosenblatt.report.plots.animation import save_animation

        save_animation(run, plot)
    elif plot:
        from rosenblatt.report.plots.saving import save_plot

        save_plot(plot, run.plot)
    if html:
        run.to_html(html)


def _table(run: "Run", every: int) -> str:
    from rosenblatt.report.text.tables import as_text, step_rows

    numbers = range(every, run.updates + 1, every)
    long = len(numbers) > 2 * (HEAD + TAIL)
    steps: list[Any] = list(run._steps([*numbers[:HEAD], *numbers[-TAIL:]] if long else numbers))
    if long:
        steps.insert(HEAD, None)
    rows = list(step_rows(run, [*steps, run._last], 6))
    text = as_text(rows, left=[len(rows[0]) - 1])
    note = "Each line is the state before update k. Rows count from 0."
    if long:
        note += f" {len(numbers) - HEAD - TAIL:,} steps are not shown: see --every and --table."
    return f"{text}\n{note}"


def _sentences(run: "Run", sample: "Sample") -> list[str]:
    from rosenblatt.api.quick_verdicts import advice
    from rosenblatt.core.numerals import number, shortened

    lines = [
        str(run),
        f"w = ({shortened(run.weights.tolist(), 12, number)}), b = {number(run.bias)}",
    ]
    if hardest := run.hardest(3):
        rows = [f"{i} ({sample.place(i)}, α = {number(run.alpha[i])})" for i in hardest]
        lines.append(f"Hardest rows: {listed(rows)}.")
    if bound := run._outlook.bound:
        name = "The general bound" if any(run._setup.start) else "Novikoff's bound"
        limit = f"{math.floor(bound.bound):,}" if bound.bound < 1e15 else f"about {bound.bound:.3g}"
        lines.append(
            f"{name} is {limit} updates (R = {number(bound.radius)}, γ = {number(bound.gamma)}), "
            f"and this run made {counted(run.updates, 'update')}."
        )
    if not run.converged:
        if run.stop_reason == "cycle" and run._outlook.status == "separable":
            lines.append(
                "The rows are separable (proved): rounding causes this cycle. Try --exact."
            )
        else:
            separable = run._outlook.status == "separable"
            lines.append(advice(run._outlook.status) + " Raise --max-passes." * separable)
    elif run._outlook.status == "inseparable":
        lines.append("That is in floats only: as typed, the rows are inseparable (proved).")
    return lines


def _as_json(run: "Run", every: int | None) -> dict[str, Any]:
    from rosenblatt.core.numerals import exactly

    def value(x: Any) -> Any:
        """The nearest float, or all the digits as text where there is none."""
        if isinstance(x, Fraction) and x.denominator == 1 and abs(x) < 2**53:
            return int(x)
        return float(x) if abs(x) < 1.7e308 else exactly(x)

    def state(step: Any) -> dict[str, Any]:
        found = {"weights": list(map(value, step.weights)), "bias": value(step.bias)}
        if run._setup.exact:
            found["exact"] = {
                "weights": list(map(exactly, step.weights)),
                "bias": exactly(step.bias),
            }
        found |= {"loss": value(step.loss), "misclassified": step.misclassified}
        return found | {"alpha": list(map(value, step.alpha))}

    bound = run._outlook.bound
    result = {
        "n_rows": len(run.alpha),
        "columns": run.columns,
        "classes": run._classes,
        "updates": run.updates,
        "passes": run.passes,
        "converged": run.converged,
        "stop_reason": run.stop_reason,
        **state(run._last),
        "status": run._outlook.status,
        "mistake_bound": bound and {key: value(x) for key, x in vars(bound).items()},
    }
    if every:
        result["steps"] = [{"k": s.k, "row": s.row, **state(s)} for s in run.steps(every)]
    return result
