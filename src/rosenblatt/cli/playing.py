"""rosenblatt playground"""

from typing import Any

import click

import rosenblatt as rb
from rosenblatt.cli import options as shared
from rosenblatt.cli.teaching import run_options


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
