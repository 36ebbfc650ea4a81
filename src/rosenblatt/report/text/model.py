"""A model as the command prints it."""

from typing import cast

from rosenblatt.core.numerals import number
from rosenblatt.report.text.tables import aligned
from rosenblatt.results.model import Model

SHOWN = 12


def model_text(model: Model) -> str:
    return "\n".join([str(model), *_confusion(model), *_weights(model)])


def _confusion(model: Model) -> list[str]:

    if model.test_accuracy is None:
        return []
    if len(names := [name[:20] for name in model.coder.classes.spellings]) > 2 * SHOWN:
        return ["", "The confusion matrix is too large to show here: see --json."]
    rows = ([name, *map(str, row)] for name, row in zip(names, model.confusion, strict=True))
    return ["", aligned([["true \\ predicted", *names], *rows], left=[0])]


def _weights(model: Model) -> list[str]:

    if (weights := model.weights) is None or not (top := model.influential(SHOWN)):
        return []
    names, two = model.features, weights.ndim == 1
    rows = [["feature", "favours", "influence", "weight"]]
    for name, label, size in top:
        k, j = model.classes.index(label), names.index(name)
        weight = weights[j] if two else weights[k, j]
        rows.append([name[:50], model.coder.classes.spellings[k], number(size, 3), number(weight)])
    rows += [["(bias)", "", "", number(cast(float, model.bias))]] if two else []
    title = "The most influential features, with their weights in the file's own units:"
    note = ["A level's influence is measured from the average level of its column."]
    return ["", title, aligned(rows, left=[0, 1]), *note * bool(model.coder.coding.levels)]
