"""rosenblatt predict"""

import re
import sys
from typing import Any

import click

import rosenblatt as rb
from rosenblatt.cli import options as shared
from rosenblatt.core.host.temporary import temporary_file, writing_to
from rosenblatt.core.messages import plain
from rosenblatt.core.progress import clear_of_progress


@click.command(cls=shared.Verb, short_help="Apply a saved model to new rows.")
@click.argument("model", type=click.Path(exists=True, dir_okay=False))
@click.argument("file", type=shared.SOURCE)
@click.option(
    "--output", "-o", type=shared.Output(allow_dash=True), help="Default: standard output."
)
@click.option("--copy", multiple=True, metavar="COLUMNS", help="Copy these columns too, or all.")
@click.option("--scores", is_flag=True, help="Add each row's scores.")
@click.option("--probabilities", is_flag=True, help="Add each row's probabilities.")
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Predict the positive class from this probability up.",
)
@click.option(
    "--explain",
    type=click.IntRange(1),
    metavar="N",
    help="Add the N features that move each score most.",
)
@click.option("--label", hidden=True, expose_value=False)  # Harmless, and easy to leave in.
@shared.file_options
def predict(model: str, file: str, output: str | None, **options: Any) -> None:
    """Write CSV with a prediction for each row of FILE, in order.

    Columns are matched by name, or by position if there is no header. Others are ignored.
    """
    if output and output != "-":
        rb.write_predictions(model, file, output, **shared.given(options))
        return
    with temporary_file() as whole:  # A bad row must not leave half a result.
        rb.write_predictions(model, file, whole, **shared.given(options))
        whole.seek(0)
        with clear_of_progress(), writing_to("standard output"):
            while text := b"".join(whole.readlines(2**20)).decode():
                safe = re.sub(r"[^\t\n -~]+", lambda found: plain(found[0]), text)
                sys.stdout.buffer.write(safe.encode())
            sys.stdout.buffer.flush()
