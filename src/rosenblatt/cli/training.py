"""rosenblatt train"""

from typing import Any

import click

import rosenblatt as rb
from rosenblatt.cli import options as shared
from rosenblatt.core.messages import log
from rosenblatt.rule.settings import ALPHA, KEEPS, KERNELS, L1_RATIO, MULTICLASS, PENALTIES

_SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)


@click.command(cls=shared.Verb, short_help="Fit a classifier on a table.")
@click.argument("file", type=shared.SOURCE)
@click.option("--test", type=shared.SOURCE, help="Measure the accuracy on this file.")
@click.option("--holdout", type=_SHARE, metavar="FRACTION", help="Or on this share of the rows.")
@click.option("--cv", type=click.IntRange(2), metavar="K", help="Or in K folds; then fit all rows.")
@click.option(
    "--suspects",
    type=click.IntRange(1),
    metavar="N",
    help="With --cv, list the labels most in doubt.",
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
        from rosenblatt.results.training.suspects import require_suspects

        require_suspects(suspects, options["cv"])
    model = rb.train(file, **shared.given(options))
    if output:
        rb.save(model, output)
        log.info("Saved the model to %s.", output)
    shared.draw(model, plot, html)
    shared.show((model.to_dict if as_json else model.to_text)(suspects=suspects))
