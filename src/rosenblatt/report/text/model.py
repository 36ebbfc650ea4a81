"""A model as the command prints it."""

from typing import cast

from rosenblatt.core.messages import counted, listed, quoted
from rosenblatt.core.numerals import number
from rosenblatt.learning.classifiers import Linear
from rosenblatt.report.text.metrics import (
    CLASS_HEAD,
    SUSPECT_HEAD,
    class_rows,
    headline,
    percent,
    suspect_rows,
)
from rosenblatt.report.text.tables import aligned
from rosenblatt.results.advice import advice
from rosenblatt.results.model import Model

SHOWN = 12
_STOPS = {
    "converged": "its weights got every training row right",
    "plateau": "the updates had stopped falling",
    "early": "with so many features, more passes tend to memorise the rows",
    "limit": "it reached the limit on passes",
}


def model_summary(model: Model) -> str:
    return "\n".join([*training_lines(model), *_measures(model), *advice_lines(model)])


def model_text(model: Model, suspects: int | None) -> str:
    doubted = [] if suspects is None else _suspects(model, suspects)
    return "\n".join([str(model), *_classes(model), *_confusion(model), *_weights(model), *doubted])


def training_lines(model: Model) -> list[str]:
    names, earlier = model.coder.classes.spellings, model.record.earlier_rows
    shown = f"{listed(names)}{f'; {listed(names[1:])} is positive' * (len(names) == 2)}"
    why = _STOPS[model.stop_reason]
    if model.converged and model.train_accuracy < 1:
        why = "its last weights got every training row right, though this model does not"
    rows = counted(model.n_rows, "row") + f", after {earlier:,} earlier," * bool(earlier)
    return [
        f"Trained on {rows} with "
        f"{counted(model.coder.coding.width, 'feature')} and {len(names)} classes ({shown}).",
        f"Stopped after {counted(model.passes, 'pass', 'passes')}: {why} ({model.stop_reason}).",
    ]


def advice_lines(model: Model) -> list[str]:
    record, two = model.record, len(model.classes) == 2
    if record.blurred:
        return [
            "A hyperplane does separate the training rows as typed (proved), but not once they "
            "are rounded to about seven digits for training, so more passes cannot help."
        ]
    if model.train_accuracy == 1 or not isinstance(model.fit.classifier, Linear):
        return []
    if record.choices.penalty or record.earlier_rows:  # It did not try to get every row right.
        return []
    rows = "these rows" if record.judged is record.trained else "the training rows"
    rows = rows if two else "one pair of the training classes"
    more = ["To make more, add --no-early-stop and raise --max-passes."]
    return [advice(record.status, rows=rows, joint=not two), *more * (record.status == "separable")]


def _measures(model: Model) -> list[str]:
    record, metrics = model.record, model.metrics
    lines = [f"Accuracy on the training rows: {record.trained}."]
    if record.folds:
        spread = f"{100 * record.folds.spread()['accuracy']:.2f}"
        lines.append(
            f"Accuracy on the unseen rows of {len(record.folds.each)} folds: "
            f"{record.folds.pooled}, with a standard deviation of {spread} points."
        )
    if record.tested:
        lines.append(f"Accuracy on unseen rows: {record.tested}.")
    commonest = quoted(model.coder.classes.spellings[record.judged.totals.argmax()])
    shown = [f"baseline {percent(metrics['baseline'], 2)} (always {commonest})"]
    shown += [f"{name} {value}" for name, value in headline(metrics, 2).items()][1:]
    return [*lines, f"On {record.judged_rows}: {', '.join(shown)}."]


def _classes(model: Model) -> list[str]:
    names, rows = model.coder.classes.spellings, class_rows(model, 2 * SHOWN)
    note = [f"These are the {len(rows)} of {len(names):,} classes with the lowest recall."]
    table = aligned([CLASS_HEAD, *rows], left=[0])
    return ["", table, *note * (len(rows) < len(names))]


def _suspects(model: Model, count: int) -> list[str]:
    title = "The labels most in doubt, by models that did not see them. Below 0, the rival wins:"
    return ["", title, aligned([SUSPECT_HEAD, *suspect_rows(model, count)], left=[0, 1, 2])]


def _confusion(model: Model) -> list[str]:
    if model.record.judged is model.record.trained:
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
