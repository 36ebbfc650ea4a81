"""rosenblatt mark"""

import os
from typing import Any

import click

import rosenblatt as rb
from rosenblatt.cli import options as shared
from rosenblatt.cli.teaching import run_options, variant_options


@click.command(cls=shared.Verb, short_help="Check a student's steps, or a whole class's.")
@click.argument("file", type=shared.SOURCE)
@click.argument("steps", type=shared.SOURCE)
@run_options
@variant_options
@shared.exact_options
@click.option("--table", type=shared.Output(".csv"), help="Write the marks of a folder.")
@click.option("--steps-encoding", metavar="NAME", help="Of STEPS, such as gbk.")
@shared.json_option
@shared.table_options
def mark(
    file: str, steps: str, seed: int | None, table: str | None, as_json: bool, **options: Any
) -> None:
    """Replay STEPS on the exercise in FILE, and name the first step that is wrong.

    STEPS has the columns that trace --table writes, of which only row is required. It may be a
    folder, with a file for each student. Any mistake may come next, unless --order is given.
    The exit status is 1 if any steps are wrong.

    \b
    rosenblatt mark exercise.csv answers --from-one --table marks.csv
    """
    if table and not os.path.isdir(steps):
        raise click.UsageError("--table writes the marks of a class, so STEPS must be a folder")
    found = rb.mark(file, steps=steps, seed=seed, **shared.given(options))
    if table and isinstance(found, rb.Marks):
        found.save_table(table)
    shared.show(found.to_dict() if as_json else str(found))
    if not found.valid:
        raise SystemExit(1)
