"""Plots of training: the learning curve, the ROC curves, and the region of each class."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator, PercentFormatter

from rosenblatt.core.arrays import Array
from rosenblatt.core.language import say
from rosenblatt.core.messages import counted
from rosenblatt.core.numbers import nearest_float
from rosenblatt.features.parsing import Parsed
from rosenblatt.report.geometry.sampling import MAX_ROWS, sample, steps_to_show
from rosenblatt.report.geometry.shapes import Viewport
from rosenblatt.report.plots import canvas, marks
from rosenblatt.report.plots.canvas import LINE_STYLES, NEGATIVE, POSITIVE, SHAPES, grey
from rosenblatt.report.plots.fonts import legibly, make_plain
from rosenblatt.report.plots.marks import MAX_NAMED_CLASSES
from rosenblatt.report.wording import COLOURS, column_name, short_names
from rosenblatt.teaching.run import Run
from rosenblatt.training.model import Model

MAX_PASSES = 2000
GRID = 400


@legibly()
def plot_model(model: Model, regions: bool, ax: Axes | None = None) -> Axes:
    """Its regions, if they are wanted and it has rows to draw; else its passes."""
    if not regions or model.record.points is None:
        right = []
        if model.train_accuracy == 1:
            right = [say("At the end, every training row is right.")]
        passes, notes = np.arange(1, model.passes + 1), (right if model.mistakes[-1] else [])
        return plot_passes(passes, model.mistakes, model.fit.history.loss, ax, notes=notes)
    labels, (X, codes) = np.array(model.target.spellings, object), model.record.points

    def choose(grid: Array) -> Array:
        part = Parsed.of_numbers(model.schema.names_of("numeric"), grid)
        return model.fit.choose(model.encoder.floats(part))

    return plot_regions(choose, labels, X, labels[codes], model.schema.names_of("numeric"), ax)


@legibly()
def plot_run_passes(run: Run, ax: Axes | None = None, by_update: bool = False) -> Axes:
    """By update, if the passes would not show how the run ended."""
    has_no_passes_to_show = run.record.options.restarts or run.record.setup.batch
    if by_update or has_no_passes_to_show or (run.converged and run.mistakes[-1]):
        numbers = steps_to_show(run, 500)
        wrong, losses = zip(
            *((len(x.misclassified), x.loss) for x in run.record.steps(numbers)), strict=True
        )
        return plot_passes(np.array(numbers) - 1, np.array(wrong), np.array(losses), ax, "update")
    passes = np.unique(np.linspace(1, run.passes, 500).round().astype(int))
    loss = [step.loss for step in run.record.steps(np.cumsum(run.mistakes)[passes - 1] + 1)]
    return plot_passes(passes, run.mistakes[passes - 1], np.array(loss), ax)


def plot_passes(
    passes: Array,
    mistakes: Array,
    loss: Array,
    ax: Axes | None = None,
    unit: str = "pass",
    notes: Sequence[str] = (),
) -> Axes:
    """The mistakes in each pass or after each update, and the loss on a scale of its own."""
    ax = canvas.axes_or_new(ax)
    shown = np.linspace(0, len(passes) - 1, min(len(passes), MAX_PASSES)).round().astype(int)
    passes, few = np.asarray(passes)[shown], len(shown) <= 40
    style: dict[str, Any] = {"linewidth": 1.8 if few else 1, "clip_on": False}
    ax.plot(
        passes,
        np.asarray(mistakes)[shown],
        "o-" if few else "-",
        color=POSITIVE,
        label=say("mistakes (left scale)"),
        **style,
    )
    canvas.name_axes(
        ax,
        (say("pass"), say("mistakes in the pass"))
        if unit == "pass"
        else (say("update"), say("rows wrong")),
    )
    ax.set_ylim(0, 1.08 * np.max(mistakes, initial=1))
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    ax.yaxis.label.set_color(POSITIVE)

    curves = []
    if len(loss):
        right = ax.twinx()
        curves = right.plot(
            passes,
            list(map(nearest_float, loss[shown])),
            "^--" if few else "--",
            color=NEGATIVE,
            label=say("loss (right scale)"),
            **style,
        )
        make_plain(right.set_ylabel(say("loss"), fontsize=11, color=NEGATIVE))
        right.set_ylim(bottom=0)
        right.spines["top"].set_visible(False)
    total = int(passes.max(initial=0))
    whole = counted(total, "pass", "passes") if unit == "pass" else counted(total, "update")
    sampled = []
    if len(shown) < total:
        sampled = [say("{n:,} of the {all} are drawn.", n=len(shown), all=whole)]
    canvas.headline(
        ax,
        say("Mistakes and loss by pass") if unit == "pass" else say("Mistakes and loss by update"),
        [*notes, *sampled],
    )
    canvas.legend(ax, curves)
    return ax


@legibly()
def plot_regions(
    choose: Callable[[Array], Array],
    known: Array,
    X: Array,
    y: Array,
    names: Sequence[str] | None,
    ax: Axes | None = None,
) -> Axes:
    """The rows of two features, over the regions in which `choose` takes each known class."""
    ax = canvas.axes_or_new(ax)
    view = Viewport.around(X, to_scale=True)
    rows = sample(np.arange(len(X)), MAX_ROWS)
    labels, classes = np.asarray(y)[rows].tolist(), np.asarray(known).tolist()
    classes += sorted({*labels} - {*classes}, key=lambda c: (isinstance(c, str), c))
    codes = {label: i for i, label in enumerate(classes)}
    ax.set(xlim=(view.low[0], view.high[0]), ylim=(view.low[1], view.high[1]))
    _tint(ax, view, choose)
    ax.set_aspect("equal" if view.to_scale else "auto", anchor="N")
    canvas.follow_limits(ax, lambda box: _tint(ax, box, choose))
    of_row, names = np.array([codes[label] for label in labels]), short_names(classes, 28)
    for code in np.unique(of_row):
        ax.scatter(
            X[rows[of_row == code], 0],
            X[rows[of_row == code], 1],
            s=marks.base_size(len(rows)),
            marker=SHAPES[code % len(SHAPES)],
            color=COLOURS[code % len(COLOURS)],
            edgecolors="white",
            linewidths=0.5,
            zorder=3,
            label=names[code] if code <= of_row.min() + MAX_NAMED_CLASSES - 1 else "",
        )
    notes = marks.sampled(len(rows), len(X))
    if len(classes) > MAX_NAMED_CLASSES:
        notes.append(say("The legend names only the first of {n:,} classes.", n=len(classes)))
    canvas.name_axes(ax, [column_name(names, j) for j in (0, 1)])
    canvas.headline(ax, say("The class that the model predicts at each point"), notes)
    canvas.legend(ax)
    return ax


def _tint(ax: Axes, box: Viewport, choose: Callable[[Array], Array]) -> None:
    """Colour each class's region within the box, in place of any earlier colouring."""
    for old in canvas.marked(ax, "regions"):
        old.remove()
    across, up = np.meshgrid(*np.linspace(box.low, box.high, GRID).T)
    regions = choose(np.column_stack([across.ravel(), up.ravel()])).reshape(GRID, GRID)
    tints = 0.82 * np.array(to_rgb(ax.get_facecolor())) + 0.18 * np.array([*map(to_rgb, COLOURS)])
    extent = box.low[0], box.high[0], box.low[1], box.high[1]
    image = AxesImage(ax, origin="lower", extent=extent, interpolation="bilinear", gid="regions")
    image.set_data(tints[regions % len(COLOURS)])
    ax.add_image(image)
    found = np.unique(regions)
    if len(found) <= 50:
        for code in found[:-1]:
            edge = ax.contour(across, up, regions == code, [0.5], colors=grey(ax), linewidths=0.9)
            edge.set_gid("regions")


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
    score, names = model.record.judged, short_names(model.target.spellings, 28)
    assert score.curves is not None
    for curve, (_, caught, alarms) in enumerate(score.curves):
        k = curve + (len(names) == 2)
        style = {"color": COLOURS[k % len(COLOURS)], "linestyle": LINE_STYLES[k // len(COLOURS)]}
        if score.totals[k]:
            yield caught, alarms, score.precisions(curve), style | {"label": names[k]}


def _mark(ax: Axes, x: float, y: float) -> None:
    ax.plot(x, y, "o", color=COLOURS[0], label=say("as it predicts"))


def _frame(model: Model, ax: Axes, title: str, across: str, up: str) -> None:
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_formatter(PercentFormatter(1))
    canvas.name_axes(ax, (across, up))
    each = [say("Each class is set against the rest.")] if len(model.classes) > 2 else []
    canvas.headline(ax, title, [say("On {rows}.", rows=model.record.judged_rows), *each])
    canvas.legend(ax)
