"""rosenblatt trace, example and playground"""

import re
import sys
from decimal import Decimal
from fractions import Fraction
from typing import Any

import click

import rosenblatt as rb
from rosenblatt.cli import options as shared
from rosenblatt.core.files import writing_to
from rosenblatt.rule.settings import FORMS, KERNELS, ORDERS, TIES, TRACE_KEEPS
from rosenblatt.teaching.tables import TABLES


def _number(text: str) -> Fraction:
    """The decimal or the fraction as typed."""
    text = text.strip().replace("−", "-")
    if re.fullmatch(r"[-+]?(\d{1,99}\.?\d{0,99}|\.\d{1,99})([eE][-+]?\d{1,3})?", text):
        return Fraction(Decimal(text))
    if re.fullmatch(r"[-+]?\d{1,99}/[1-9]\d{0,99}", text):
        return Fraction(text)
    raise click.BadParameter(f"{text!r} is not a number such as 0.1 or 1/3")


def _above_zero(_: click.Context, option: click.Parameter, text: str) -> Fraction:
    if (value := _number(text)) <= 0:
        raise click.BadParameter(f"the {option.name} must be above 0, not {text}")
    return value


def _not_negative(_: click.Context, option: click.Parameter, text: str) -> Fraction:
    if (value := _number(text)) < 0:
        raise click.BadParameter(f"the {option.name} must be 0 or more, not {text}")
    return value


def _start(_: click.Context, __: click.Parameter, text: str | None) -> str | list[Fraction] | None:
    if text is None or text == "random":
        return text
    return [
        _number(part)
        for part in re.split(r"\s*[,;，；]\s*|\s+", re.sub(r"[][()]", " ", text).strip())
    ]


def _order(_: click.Context, __: click.Parameter, text: str | None) -> str | list[int] | None:
    if text is None or text in ORDERS:
        return text
    if not re.fullmatch(
        r"\d{1,10}(\s*,\s*\d{1,10})*", rows := text.replace("，", ",").strip("[] ")
    ):
        raise click.BadParameter(f"give one of {', '.join(ORDERS)}, or rows such as 0,2,2")
    return list(map(int, rows.split(",")))


class SeedOption(click.ParamType):  # type: ignore[type-arg]
    name = "seed"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> int | None:
        if str(value).lower() in ("none", "random"):
            return None
        return int(click.IntRange(0).convert(value, param, ctx))


seed_option = click.option(
    "--seed",
    type=SeedOption(),
    default=0,
    metavar="N",
    help="Fixes all that is random. none draws it afresh.",
)
order_option = click.option(
    "--order",
    metavar="ORDER",
    callback=_order,
    help="cyclic (trace's default), first, random, shuffle, permuted, batch, or rows: 0,2,2.",
)
run_options = shared.together(
    click.option("--form", type=click.Choice(FORMS), default="primal", help="Default: primal."),
    order_option,
    click.option("--rate", default="1", metavar="R", callback=_above_zero, help="Default: 1."),
    click.option("--start", metavar="W,..,B", callback=_start, help="Weights and bias, or random."),
    click.option("--kernel", type=click.Choice(KERNELS), help="A kernel, in the dual form."),
    click.option("--degree", type=click.IntRange(1), metavar="N", help="Of poly. Default: 2."),
    click.option(
        "--gamma", default="1", metavar="G", callback=_above_zero, help="Of a kernel. Default: 1."
    ),
    seed_option,
    click.option("--from-one", is_flag=True, help="Number the rows from 1, as the book does."),
    shared.lang_option,
)
variant_options = shared.together(
    click.option(
        "--margin",
        default="0",
        metavar="M",
        callback=_not_negative,
        help="Update if y·score <= M.",
    ),
    click.option("--visits", is_flag=True, help="A line for each visit, with its score."),
    click.option("--repeat", is_flag=True, help="Make every pass in the order that is listed."),
    click.option("--ties", type=click.Choice(TIES), help="What a score of 0 is. Default: mistake."),
    click.option("--keep", type=click.Choice(TRACE_KEEPS), help="The result. Default: last."),
    click.option("--exact", is_flag=True, help="Work in fractions, on the decimals as typed."),
    click.option("--max-passes", type=click.IntRange(1), metavar="N", help="The limit on passes."),
    click.option(
        "--max-updates", type=click.IntRange(1), metavar="N", help="The limit on updates."
    ),
)
joint_options = shared.together(
    click.option("--multiclass", type=click.Choice(["joint"]), help="Weights for each class."),
    click.option("--classes", metavar="A,B,..", help="The joint rule's, in the order of --start."),
)


@click.command(cls=shared.Verb, short_help="Run the textbook algorithm, and show every update.")
@click.argument("file", type=shared.SOURCE)
@run_options
@variant_options
@joint_options
@click.option(
    "--every", type=click.IntRange(1), metavar="N", help="Show every Nth update or visit."
)
@shared.exact_options
@click.option("--table", type=shared.Output(".csv", ".md", ".tex"), help="Write all the steps.")
@click.option(
    "--solution", type=shared.Output(".md", ".tex", ".pdf"), help="Write a worked solution."
)
@click.option("--plot", type=shared.Output(*shared.PICTURES, ".gif"), help="Draw, or animate.")
@shared.html_option
@shared.json_option
@shared.table_options
def trace(
    file: str,
    every: int | None,
    table: str | None,
    solution: str | None,
    seed: int | None,
    plot: str | None,
    html: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Run the perceptron on the numbers in FILE as they are, and show every update.

    \b
    rosenblatt trace examples/three_points.csv --order first --form dual
    """
    run = rb.trace(file, seed=seed, **shared.given(options))
    if solution:
        run.save_solution(solution)
    if table:
        run.save_table(table, every or 1)
    shared.draw(run, plot, html)
    shared.show(run.to_dict(every) if as_json else run.to_text(every or 1))


@click.command(
    cls=shared.Verb,
    short_help="Print a built-in table, or draw an exercise.",
    epilog=f"The names are {', '.join(TABLES)} and random.",
)
@click.argument("name")
@click.option("--rows", type=click.IntRange(2), metavar="N", help="Default: 4, or 100 with noise.")
@click.option("--features", type=click.IntRange(1), metavar="D", help="Default: 2.")
@click.option(
    "--updates", metavar="4-6", help="How many trace is to make. Default: 4-6, without --rows."
)
@order_option
@click.option("--noise", type=click.FloatRange(0, 1), metavar="P", help="The share to mislabel.")
@seed_option
@click.option("-o", "--output", type=shared.Output(allow_dash=True), help="Write the CSV here.")
@shared.lang_option
def example(name: str, output: str | None, lang: str | None, **options: Any) -> None:
    """Print the table NAME as CSV. The name random draws whole numbers that a hyperplane separates.

    \b
    rosenblatt example random --updates 4-6 --seed 7 > exercise.csv
    """
    if output and output != "-":
        rb.example(name, output=output, **options)
        return
    with writing_to("standard output"):
        rb.example(name, output=sys.stdout.buffer, **options)
        sys.stdout.flush()


@click.command(cls=shared.Verb, short_help="Make a page on which to move the points.")
@click.argument("file", type=shared.SOURCE, required=False)
@click.option("--html", type=shared.Output(), help="Write the page here, and open no browser.")
@run_options
@click.option("--sample", type=click.IntRange(2), metavar="N", help="Take N of the rows at random.")
@shared.exact_options
@shared.table_options
def playground(file: str | None, html: str | None, seed: int | None, **options: Any) -> None:
    """Open a page on which a class can move the points, choose the mistakes and see the theorems.

    It is one file that works offline. It starts with FILE's rows, which need one feature or two,
    or else with the book's three points.

    \b
    rosenblatt playground examples/xor.csv --html xor.html
    """
    made = rb.playground(file, html=html, seed=seed, **shared.given(options))
    if not html:
        shared.show(str(made.open()))
