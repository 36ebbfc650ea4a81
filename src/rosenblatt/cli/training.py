"""rosenblatt train and predict"""

import re
import sys
from typing import Any

import click

import rosenblatt as rb
from rosenblatt.cli import options as shared
from rosenblatt.core.files import temporary_file, writing_to
from rosenblatt.core.messages import log, plain
from rosenblatt.core.progress import clear_of_progress
from rosenblatt.rule.settings import ALPHA, EXPANDS, KEEPS, KERNELS, L1_RATIO, MULTICLASS, PENALTIES

_SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)


@click.command(cls=shared.Verb, short_help="Fit a classifier on a table.")
@click.argument("file", type=shared.SOURCE)
@click.option("--test", type=shared.SOURCE, help="Measure the accuracy on this file.")
@click.option("--holdout", type=_SHARE, metavar="FRACTION", help="Or on this share of the rows.")
@click.option("--cv", type=click.IntRange(2), metavar="K", help="Or in K folds; then fit all rows.")
@click.option("--group", metavar="COLUMN", help="Keep each group's rows on one side of those.")
@click.option("--time", metavar="COLUMN", help="Judge on later rows than those it learned from.")
@click.option(
    "--suspects",
    type=click.IntRange(1),
    metavar="N",
    help="With --cv, list the labels most in doubt.",
)
@click.option(
    "--expand",
    type=click.Choice(EXPANDS),
    default="auto",
    help="Add curves, or pairs too. Default: auto.",
)
@click.option(
    "--class-weight",
    multiple=True,
    metavar="WEIGHTS",
    callback=shared.joined,
    help="balanced, for rare classes; or such as yes=5,no=1.",
)
@click.option("--weights", metavar="COLUMN", help="The weight of each row.")
@click.option(
    "--probabilities/--no-probabilities", default=None, help="Whether to calibrate the scores."
)
@click.option("--output", "-o", type=shared.Output(), help="Save the model, for predict.")
@click.option(
    "--resume",
    type=click.Path(exists=True, dir_okay=False),
    metavar="MODEL",
    help="Go on from a saved model.",
)
@click.option(
    "--half-life", type=float, metavar="ROWS", help="So many rows later, a row counts half."
)
@click.option("--keep", type=click.Choice(KEEPS), default="auto", help="Which weights to keep.")
@click.option(
    "--multiclass", type=click.Choice(MULTICLASS), default="joint", help="Default: joint."
)
@click.option("--margin", type=click.FloatRange(0), metavar="M", help="0 is the classic rule.")
@click.option("--kernel", type=click.Choice(KERNELS), help="Learn in the dual form.")
@click.option(
    "--gamma", type=click.FloatRange(0, min_open=True), metavar="G", help="Of the kernel."
)
@click.option(
    "--degree", type=click.IntRange(1), default=3, metavar="N", help="Of the poly kernel."
)
@click.option(
    "--bound",
    type=click.IntRange(1),
    metavar="N",
    help="With a kernel, how often a row may update.",
)
@click.option("--penalty", type=click.Choice(PENALTIES), help="Keep the weights small, or few.")
@click.option(
    "--alpha", type=click.FloatRange(0), metavar="A", help=f"Its strength. Default: {ALPHA}."
)
@click.option(
    "--l1-ratio",
    type=click.FloatRange(0, 1),
    metavar="R",
    help=f"The L1 share of elasticnet. Default: {L1_RATIO}.",
)
@click.option("--max-passes", type=click.IntRange(1), metavar="N", help="The limit on passes.")
@click.option(
    "--early-stop/--no-early-stop", default=True, help="Whether to stop when passes gain little."
)
@click.option("--shuffle/--no-shuffle", default=True, help="Whether to shuffle for each pass.")
@shared.seed_option
@shared.positive_option
@shared.cluster_options
@click.option("--onnx", type=shared.Output(), help="Export a linear model without free text.")
@click.option("--plot", type=shared.Output(*shared.PICTURES), help="Draw regions, or the passes.")
@shared.html_option
@shared.lang_option
@shared.json_option
@shared.table_options
@shared.text_option
def train(
    file: str,
    output: str | None,
    plot: str | None,
    html: str | None,
    as_json: bool,
    suspects: int | None,
    **options: Any,
) -> None:
    """Fit a perceptron on FILE, or on a folder of files. It prepares the columns itself.

    \b
    rosenblatt train examples/iris_sepals.csv --holdout 0.2 --output iris.model
    """
    for pair in ("test", "holdout"), ("workers", "scheduler"):
        if all(options[name] for name in pair):
            raise click.UsageError("give --{} or --{}, not both".format(*pair))
    if suspects:
        from rosenblatt.training.record import require_suspects

        require_suspects(suspects, options["cv"])
    model = rb.train(file, **shared.given(options))
    if output:
        rb.save(model, output)
        log.info("Saved the model to %s.", output)
    shared.draw(model, plot, html)
    shared.show((model.to_dict if as_json else model.to_text)(suspects=suspects))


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
