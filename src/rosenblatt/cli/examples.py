"""rosenblatt example"""

import sys
from typing import Any

import click

import rosenblatt as rb
from rosenblatt.cli import options as shared
from rosenblatt.cli.teaching import seed_option
from rosenblatt.core.host.temporary import writing_to
from rosenblatt.core.tables import TABLES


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
@click.option("--noise", type=click.FloatRange(0, 1), metavar="P", help="The share to mislabel.")
@seed_option
@click.option("-o", "--output", type=shared.Output(allow_dash=True), help="Write the CSV here.")
def example(name: str, output: str | None, **options: Any) -> None:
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
