"""rosenblatt trace"""

import re
from decimal import Decimal
from fractions import Fraction
from typing import Any

import click

import rosenblatt as rb
from rosenblatt.cli import options as shared
from rosenblatt.learning.settings import FORMS, ORDERS


def _number(text: str) -> Fraction:
    """The decimal or the fraction as typed."""
    text = text.strip().replace("−", "-")
    if re.fullmatch(r"[-+]?(\d{1,99}\.?\d{0,99}|\.\d{1,99})([eE][-+]?\d{1,3})?", text):
        return Fraction(Decimal(text))
    if re.fullmatch(r"[-+]?\d{1,99}/[1-9]\d{0,99}", text):
        return Fraction(text)
    raise click.BadParameter(f"{text!r} is not a number such as 0.1 or 1/3")


def _rate(_: click.Context, __: click.Parameter, text: str) -> Fraction:
    if (rate := _number(text)) <= 0:
        raise click.BadParameter(f"the rate must be above 0, not {text}")
    return rate


def _start(_: click.Context, __: click.Parameter, text: str | None) -> str | list[Fraction] | None:
    if text is None or text == "random":
        return text
    return [_number(part) for part in re.split(r"\s*,\s*|\s+", text.strip("[]() "))]


def _order(_: click.Context, __: click.Parameter, text: str) -> str | list[int]:
    if text in ORDERS:
        return text
    if not re.fullmatch(r"\d{1,10}(\s*,\s*\d{1,10})*", rows := text.strip("[] ")):
        raise click.BadParameter(f"give one of {', '.join(ORDERS)}, or rows such as 0,2,2")
    return list(map(int, rows.split(",")))


run_options = shared.together(
    click.option("--form", type=click.Choice(FORMS), default="primal", help="Default: primal."),
    click.option(
        "--order",
        default="cyclic",
        metavar="ORDER",
        callback=_order,
        help="cyclic (the default), first, random, shuffle, or rows such as 0,2,2.",
    ),
    click.option("--rate", default="1", metavar="R", callback=_rate, help="Default: 1."),
    click.option("--start", metavar="W,..,B", callback=_start, help="Weights and bias, or random."),
)


@click.command(cls=shared.Verb, short_help="Run the textbook algorithm, and show every update.")
@click.argument("file", type=shared.SOURCE)
@run_options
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
def trace(
    file: str,
    every: int | None,
    table: str | None,
    plot: str | None,
    html: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Run the perceptron on the numbers in FILE as they are, and show every update.

    \b
    rosenblatt trace examples/three_points.csv --order first --form dual
    """
    run = rb.trace(file, **shared.given(options))
    if table:
        run.save_table(table, every or 1)
    shared.draw(run, plot, html)
    shared.show(run.to_dict(every) if as_json else run.to_text(every or 1))
