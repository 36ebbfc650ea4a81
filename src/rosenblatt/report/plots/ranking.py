"""The ROC and precision-recall curves of a model, on the rows that it was judged by."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from rosenblatt.core.arrays import Array
from rosenblatt.core.language import say
from rosenblatt.report.plots import canvas
from rosenblatt.report.plots.fonts import legibly
from rosenblatt.report.plots.palette import COLOURS, LINE_STYLES, grey
from rosenblatt.report.wording import short
from rosenblatt.training.model import Model


@legibly()
def plot_roc(model: Model, ax: Axes) -> None:
    for caught, alarms, _, style in _curves(model):
        ax.plot(np.append(0, alarms), np.append(0, caught), **style)
    ax.plot([0, 1], [0, 1], ":", color=grey(ax), label=say("chance"))
    if len(model.classes) == 2:
        recall = model.metrics["recall"]
        _mark(ax, 1 - recall[0], recall[1])
    _frame(
        model,
        ax,
        say("Recall by false alarms"),
        say("false alarms, among the other rows"),
        say("recall"),
    )


@legibly()
def plot_precision(model: Model, ax: Axes) -> None:
    for caught, _, precision, style in _curves(model):
        ax.plot(caught[caught > 0], precision[caught > 0], **style)
    if len(model.classes) == 2:
        totals, metrics = model.record.judged.totals, model.metrics
        ax.axhline(totals[1] / totals.sum(), linestyle=":", color=grey(ax), label=say("chance"))
        if metrics["precision"][1] is not None:
            _mark(ax, metrics["recall"][1], metrics["precision"][1])
    _frame(model, ax, say("Precision by recall"), say("recall"), say("precision"))


def _curves(model: Model) -> Iterator[tuple[Array, Array, Array, dict[str, Any]]]:
    score, names = model.record.judged, model.coder.classes.spellings
    assert score.curves is not None
    for curve, (_, caught, alarms) in enumerate(score.curves):
        k = curve + (len(names) == 2)
        style = {"color": COLOURS[k % len(COLOURS)], "linestyle": LINE_STYLES[k // len(COLOURS)]}
        if score.totals[k]:
            yield caught, alarms, score.precisions(curve), style | {"label": short(names[k], 28)}


def _mark(ax: Axes, x: float, y: float) -> None:
    ax.plot(x, y, "o", color=COLOURS[0], label=say("as it predicts"))


def _frame(model: Model, ax: Axes, title: str, across: str, up: str) -> None:
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_formatter(PercentFormatter(1))
    canvas.name_axes(ax, (across, up))
    each = [say("Each class is set against the rest.")] * (len(model.classes) > 2)
    canvas.headline(ax, title, [say("On {rows}.", rows=model.record.judged_rows), *each])
    canvas.legend(ax)
