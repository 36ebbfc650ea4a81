"""The page of a trained model."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from rosenblatt.core.labels import Label
from rosenblatt.report.pages.figures import figure
from rosenblatt.report.pages.markup import Cell, Grid, render
from rosenblatt.report.wording import rounded, sentence, short
from rosenblatt.results.model import Model

MAX_CLASSES = 20
MAX_FEATURES = 15


def train_page(model: Model) -> str:
    unseen, accuracies = model.test_accuracy, {"On the training rows": model.train_accuracy}
    accuracies = accuracies if unseen is None else {"On unseen rows": unseen} | accuracies
    grids = [_confusion(model)]
    if influential := model.influential(MAX_FEATURES):
        grids.append(_influential(influential))
    pictures = {"Learning curve": figure(partial(model.plot, kind="passes"), "Mistakes by pass", 4)}
    if model.record.points is not None:
        pictures["Regions"] = figure(model.plot, "Each class's region")
    lines = [line for line in str(model).split("\n") if not line.startswith("Accuracy")]
    return render(
        "train.html",
        accuracies={caption: _percent(share) for caption, share in accuracies.items()},
        sentences=list(map(sentence, lines)),
        grids=grids,
        pictures=pictures,
    )


def _percent(share: float) -> str:
    """Never rounded up to 100%."""
    return "100%" if share == 1 else f"{min(share, 0.999):.1%}"


def _confusion(model: Model) -> Grid:
    classes, counts = model.coder.classes.spellings, model.confusion
    totals, right = counts.sum(axis=1), counts.diagonal()
    shown = np.sort(np.argsort(right - totals, kind="stable")[:MAX_CLASSES])
    names = [short(classes[i], 24) for i in shown]

    def cell(i: int, j: int) -> Cell:
        share = counts[i, j] / max(1, totals[i])
        tint = 0.1 + 0.3 * share if share else 0
        kind = "right" if i == j else "wrong"
        return Cell(f"{counts[i, j]:,}", kind, f"--tint:{tint:.2f}")

    rows = [
        [name, *(cell(i, j) for j in shown), _percent(right[i] / totals[i]) if totals[i] else "–"]
        for i, name in zip(shown, names, strict=True)
    ]
    text = "Each row is a true class, and each column a predicted one."
    if len(shown) < len(classes):
        text += f" These are the {len(shown)} of {len(classes):,} classes with the most errors."
    title = f"Confusion matrix, {'unseen' if model.record.tested else 'training'} rows"
    return Grid(title, ["true class", *names, "right"], rows, text)


def _influential(features: Sequence[tuple[str, Label, float]]) -> Grid:
    largest = max(weight for *_, weight in features)
    rows = [
        [short(name), short(label, 24), Cell.bar(weight / largest, rounded(weight))]
        for name, label, weight in features
    ]
    return Grid("Most influential features", ["feature", "favours", "influence"], rows)
