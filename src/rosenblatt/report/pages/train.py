"""The page of a trained model."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.report.pages.figures import figure
from rosenblatt.report.pages.markup import Html, bar, note, page, section, table, tag
from rosenblatt.report.wording import rounded, sentence, short

MAX_CLASSES = 20
MAX_FEATURES = 40


def train_page(
    *,
    sentences: Sequence[str],
    accuracies: Sequence[tuple[str, float]],
    classes: Sequence[Any],
    confusion: Array,
    confusion_title: str,
    mistakes: Any,
    loss: Any,
    influential: Sequence[tuple[str, Any, float]],
    regions: Sequence[Any] | None = None,
) -> str:
    from rosenblatt.report.plots.model import plot_passes, plot_regions

    scores = [tag("p", tag("b", _percent(share)), caption) for caption, share in accuracies]
    tables = [section(confusion_title, _confusion(classes, np.asarray(confusion)))]
    pictures = []
    if len(mistakes):
        passes = np.arange(1, len(mistakes) + 1)
        curve = figure(lambda ax: plot_passes(passes, mistakes, loss, ax), "Mistakes by pass", 4)
        pictures.append(section("Learning curve", curve))
    if influential:
        tables.append(section("Most influential features", _influential(influential)))
    if regions is not None:
        predict, X, y, names = regions
        picture = figure(lambda ax: plot_regions(predict, X, y, names, ax), "Each class's region")
        pictures.append(section("Regions", picture))
    return page(
        "A trained perceptron",
        tag("div", scores, class_="scores"),
        [tag("p", sentence(text)) for text in sentences],
        tag("div", tag("div", tables), tag("div", pictures), class_="columns"),
    )


def _percent(share: float) -> str:
    """Never rounded up to 100%."""
    return "100%" if share == 1 else f"{min(share, 0.999):.1%}"


def _confusion(classes: Sequence[Any], counts: Array) -> list[Html]:
    totals, right = counts.sum(axis=1), counts.diagonal()
    shown = np.sort(np.argsort(right - totals, kind="stable")[:MAX_CLASSES])
    names = [short(classes[i], 24) for i in shown]

    def cell(i: int, j: int) -> Html:
        share = counts[i, j] / max(1, totals[i])
        tint = 0.1 + 0.3 * share if share else 0
        kind = "right" if i == j else "wrong"
        return tag("td", f"{counts[i, j]:,}", class_=kind, style=f"--tint:{tint:.2f}")

    rows = [
        [name, *(cell(i, j) for j in shown), _percent(right[i] / totals[i]) if totals[i] else "–"]
        for i, name in zip(shown, names, strict=True)
    ]
    text = "Each row is a true class, and each column a predicted one."
    if len(shown) < len(classes):
        text += f" These are the {len(shown)} of {len(classes):,} classes with the most errors."
    return [note(text), table("Confusion matrix", ["true class", *names, "right"], rows)]


def _influential(features: Sequence[tuple[str, Any, float]]) -> list[Html]:
    largest = max(abs(weight) for *_, weight in features) or 1
    rows = [
        [short(name), short(label, 24), bar(abs(weight) / largest, rounded(float(weight)))]
        for name, label, weight in features[:MAX_FEATURES]
    ]
    cut = [note(f"The first {len(rows)} of {len(features):,}.")] * (len(rows) < len(features))
    return [*cut, table("Most influential features", ["feature", "favours", "influence"], rows)]
