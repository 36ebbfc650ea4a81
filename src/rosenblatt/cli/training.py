"""rosenblatt train"""

from typing import TYPE_CHECKING, Any

import click

from rosenblatt.cli import options as shared
from rosenblatt.core.errors import require_extra
from rosenblatt.core.messages import log
from rosenblatt.learning.settings import KEEPS, KERNELS, MULTICLASS

if TYPE_CHECKING:
    from rosenblatt.results.model import Model

SHOWN = 12
_SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)


@click.command(cls=shared.Verb, short_help="Fit a classifier on a table.")
@click.argument("file", type=shared.SOURCE)
@click.option("--test", type=shared.SOURCE, help="Measure the accuracy on this file.")
@click.option("--holdout", type=_SHARE, metavar="FRACTION", help="Or on this share of the rows.")
@click.option("--output", "-o", type=shared.Output(), help="Save the model, for predict.")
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
@click.option("--max-passes", type=click.IntRange(1), metavar="N", help="The limit on passes.")
@click.option(
    "--early-stop/--no-early-stop", default=True, help="Whether to stop when passes gain little."
)
@click.option("--shuffle/--no-shuffle", default=True, help="Whether to shuffle for each pass.")
@shared.seed_option
@shared.positive_option
@shared.cluster_options
@click.option("--onnx", type=shared.Output(), help="Export a linear model of numeric columns.")
@click.option("--plot", type=shared.Output(*shared.PICTURES), help="Draw regions, or the passes.")
@shared.html_option
@shared.json_option
@shared.table_options
@shared.text_option
def train(file: str, as_json: bool, **options: Any) -> None:
    """Fit a perceptron on FILE, or on a folder of files. It prepares the columns itself.

    \b
    rosenblatt train examples/iris_sepals.csv --holdout 0.2 --output iris.model
    """
    from rosenblatt.api import training
    from rosenblatt.storage.models import save

    output, onnx, plot, html = (options.pop(name) for name in ("output", "onnx", "plot", "html"))
    for pair in ("test", "holdout"), ("workers", "scheduler"):
        if all(options[name] for name in pair):
            raise click.UsageError("give --{} or --{}, not both".format(*pair))
    if onnx:
        require_extra("onnx", "onnx")
    model = training.train(file, **shared.given(options))
    if output:
        save(model, output)
        log.info("Saved the model to %s.", output)
    if onnx:
        from rosenblatt.storage.onnx_export import to_onnx

        to_onnx(model, onnx)
    if plot:
        from rosenblatt.report.plots.saving import save_plot

        save_plot(plot, model.plot)
    if html:
        model.to_html(html)
    if as_json:
        shared.print_json(_as_json(model))
    else:
        shared.print_lines([str(model), *_confusion(model), *_weights(model)])


def _confusion(model: "Model") -> list[str]:
    from rosenblatt.report.text.tables import as_text

    if model.test_accuracy is None:
        return []
    if len(names := [name[:20] for name in model._classes.spellings]) > 2 * SHOWN:
        return ["", "The confusion matrix is too large to show here: see --json."]
    rows = ([name, *map(str, row)] for name, row in zip(names, model.confusion, strict=True))
    return ["", as_text([["true \\ predicted", *names], *rows], left=[0])]


def _weights(model: "Model") -> list[str]:
    from rosenblatt.core.numerals import number
    from rosenblatt.report.text.tables import as_text

    if (weights := model.weights) is None or not (top := model.influential(SHOWN)):
        return []
    names, two = model.features, weights.ndim == 1
    rows = [["feature", "favours", "influence", "weight"]]
    for name, label, size in top:
        k, j = model.classes.index(label), names.index(name)
        weight = weights[j] if two else weights[k, j]
        rows.append([name[:50], model._classes.spellings[k], number(size, 3), number(weight)])
    rows += [["(bias)", "", "", number(model.bias)]] if two else []
    title = "The most influential features, with their weights in the file's own units:"
    return ["", title, as_text(rows, left=[0, 1])]


def _as_json(model: "Model") -> dict[str, Any]:
    names = "n_rows", "classes", "passes", "stop_reason", "converged", "train_accuracy"
    result = {name: getattr(model, name) for name in names}
    if model._tested:
        result |= {"n_test_rows": model._tested.n_rows, "test_accuracy": model.test_accuracy}
    keys = "feature", "favours", "influence"
    result["influential"] = [dict(zip(keys, top, strict=True)) for top in model.influential()]
    arrays = "confusion", "mistakes", "features", "weights", "bias"
    return result | {name: getattr(model, name) for name in arrays}
