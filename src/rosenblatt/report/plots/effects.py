"""What a model does with each important column: its curve, its levels, its words or its cells."""

from itertools import islice

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import FixedFormatter, MaxNLocator

from rosenblatt.core.arrays import Array
from rosenblatt.core.language import phrase, say
from rosenblatt.report.plots import canvas
from rosenblatt.report.plots.canvas import NEGATIVE, POSITIVE, grey
from rosenblatt.report.plots.fonts import legibly, make_plain
from rosenblatt.report.wording import COLOURS, short, short_names
from rosenblatt.training.effects import Bars, Cells, Effect, Line
from rosenblatt.training.model import Model

PANELS, ACROSS, PANEL_SIZE = 6, 2, (5.2, 4.0)
_SHOWN = {
    "levels": phrase("The {n} of {all:,} levels that matter most."),
    "codes": phrase("The {n} of {all:,} codes that matter most."),
    "words": phrase("The {n} of {all:,} words that matter most."),
    "pieces": phrase("The {n} of {all:,} pieces of words that matter most."),
    "indices": phrase("The {n} of {all:,} indices that matter most."),
}


@legibly()
def plot_effects(model: Model, ax: Axes | None = None) -> Axes:
    """The panels share the room of the axes, which become the first."""
    effects = list(islice(model.effects, PANELS))
    across = min(ACROSS, len(effects))
    down = -(-len(effects) // across)
    ax = canvas.axes_or_new(ax, (across * PANEL_SIZE[0], down * PANEL_SIZE[1]))
    panels = [ax]
    if room := ax.get_subplotspec():
        grid = room.subgridspec(down, across)
        ax.set_subplotspec(grid[0])
        panels += [ax.figure.add_subplot(grid[k]) for k in range(1, len(effects))]
    for effect, panel in zip(effects, panels, strict=False):
        plot_effect(model, effect, panel)
    return ax


@legibly()
def plot_effect(model: Model, effect: Effect, ax: Axes) -> None:
    classes = short_names(model.target.spellings, 20)
    if isinstance(effect, Line):
        notes = _line(effect, classes, ax)
    elif isinstance(effect, Bars):
        notes = _bars(effect, classes, ax)
    else:
        notes = _cells(effect, classes, ax)
    canvas.headline(ax, short(effect.name, 60), notes)


def _towards(classes: list[str]) -> str:
    if len(classes) > 2:
        return say("added to the class's score")
    return say("towards {label}", label=f"'{classes[1]}'")


def _line(line: Line, classes: list[str], ax: Axes) -> list[str]:
    two, notes = len(classes) == 2, []
    shown = np.sort(np.argsort(-np.ptp(line.values, axis=0), kind="stable")[: len(COLOURS)])
    ax.axhline(0, color=grey(ax), linewidth=0.8)
    for place, k in enumerate(shown):
        colour = POSITIVE if two else COLOURS[place]
        style = "o" if line.dotted else "o-"
        ax.plot(
            line.x,
            line.values[:, k],
            style,
            markersize=3.5,
            color=colour,
            label="" if two else classes[k],
        )
        if line.missing is not None:
            ax.axhline(line.missing[k], color=colour, linestyle=":")
    if line.dotted:
        notes.append(say("Each value has a weight of its own."))
    if line.missing is not None:
        notes.append(say("The dotted line is for a missing cell."))
    if len(classes) > len(COLOURS):
        notes.append(say("These are the {n} classes that it moves most.", n=len(shown)))
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=not np.any(line.x % 1)))
    canvas.name_axes(ax, (short(line.name), _towards(classes)))
    if not two:
        canvas.legend(ax)
    return notes


def _bars(bars: Bars, classes: list[str], ax: Axes) -> list[str]:
    labels, lengths = short_names(bars.labels, 28), bars.values.max(axis=1)
    notes = []
    if len(labels) < bars.total:
        notes.append(say(_SHOWN[bars.kind], n=len(labels), all=bars.total))
    if len(classes) > 2:
        favoured = bars.values.argmax(axis=1)
        labels = [f"{label} → {classes[k]}" for label, k in zip(labels, favoured, strict=True)]
        notes.append(say("Each is shown with the class that it favours."))
    ax.barh(
        np.arange(len(labels)), lengths, color=[POSITIVE if x > 0 else NEGATIVE for x in lengths]
    )
    ax.axvline(0, color=grey(ax), linewidth=0.8)
    _tick(ax.yaxis, labels)
    ax.invert_yaxis()
    ax.xaxis.set_major_locator(MaxNLocator(5))
    caption = _towards(classes)
    if bars.kind not in ("levels", "codes"):
        caption = say("influence, {towards}", towards=caption)
    canvas.name_axes(ax, (caption, ""))
    return notes


def _cells(cells: Cells, classes: list[str], ax: Axes) -> list[str]:
    k = int(cells.values.var(axis=(0, 1)).argmax())
    values: Array = cells.values[:, :, k].T
    most = float(abs(values).max()) or 1.0
    colours = LinearSegmentedColormap.from_list("effect", [NEGATIVE, "white", POSITIVE])
    ax.imshow(values, colours, vmin=-1.4 * most, vmax=1.4 * most, origin="lower", aspect="auto")
    places = max(0, 1 - int(np.floor(np.log10(most))))
    for (i, j), value in np.ndenumerate(values):
        text = f"{round(value, places) + 0:+.{places}f}"
        ax.text(j, i, text, ha="center", va="center", fontsize=9, color="black")
    for axis, labels in zip((ax.xaxis, ax.yaxis), cells.labels, strict=True):
        _tick(axis, short_names(labels, 12))
    canvas.name_axes(ax, list(map(short, cells.columns)))
    label = f"'{classes[1 if len(classes) == 2 else k]}'"
    return [
        say("What the two add together towards {label}, beyond what each adds alone.", label=label)
    ]


def _tick(axis: Axis, labels: list[str]) -> None:
    """The formatter sets the texts anew at each drawing, so it gets them once they are plain."""
    axis.set_ticks(np.arange(len(labels)), labels, fontsize=9.5)
    texts = axis.get_ticklabels()
    for text in texts:
        make_plain(text)
    axis.set_major_formatter(FixedFormatter([text.get_text() for text in texts]))
