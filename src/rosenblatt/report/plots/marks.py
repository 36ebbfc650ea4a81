"""The marks that plots of runs and of verdicts share: rows, lines and sides."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.ticker import NullLocator

from rosenblatt.core.arrays import Array
from rosenblatt.core.labels import Label
from rosenblatt.core.language import say
from rosenblatt.report.geometry.scene import Scene
from rosenblatt.report.geometry.shapes import Line, Viewport
from rosenblatt.report.plots.canvas import SHAPES, follow_limits, grey, ink, name_axes
from rosenblatt.report.plots.fonts import make_plain
from rosenblatt.report.wording import COLOURS, class_name, short_names

MAX_NAMED_CLASSES = 12
VISIBLE = 0.015
"""The share of the axes that a row needs between itself and a line to look clear of it."""


def frame(ax: Axes, scene: Scene, view: Viewport) -> None:
    name_axes(ax, scene.captions)
    ax.set(xlim=(view.low[0], view.high[0]), ylim=(view.low[1], view.high[1]))
    # Matplotlib's layout can cut the title off axes of fixed shape, unless they hang from the top.
    ax.set_aspect("equal" if view.to_scale else "auto", anchor="C" if scene.flat else "N")
    ax.ticklabel_format(useOffset=False, style="plain")
    ax.locator_params(nbins=6)
    if scene.flat:
        ax.set(yticks=[], box_aspect=0.3)
        ax.spines["left"].set_visible(False)
        ax.axhline(0, color="0.75", linewidth=1, zorder=1)


def base_size(count: int) -> float:
    """A marker's area: the more rows, the smaller."""
    return float(np.clip(420 / math.sqrt(count), 12, 80))


def draw_rows(
    ax: Axes, points: Array, signs: Array, classes: Sequence[Label], sizes: float | Array
) -> None:
    draw_classes(ax, points, signs > 0, classes, sizes)


def draw_classes(
    ax: Axes,
    points: Array,
    codes: Array,
    classes: Sequence[Label],
    sizes: float | Array,
    joint: bool = False,
) -> None:
    """Two classes are the positive and the negative, unless they are the `joint` rule's."""
    sizes, signed = np.broadcast_to(sizes, len(points)), len(classes) == 2 and not joint
    names = short_names(classes, 28)
    for k in (1, 0) if signed else range(len(classes)):
        name = class_name(classes, k) if signed else names[k]
        ax.scatter(
            points[codes == k, 0],
            points[codes == k, 1],
            s=sizes[codes == k],
            marker=SHAPES[k % len(SHAPES)],
            color=COLOURS[k % len(COLOURS)],
            edgecolors="white",
            linewidths=0.5,
            alpha=0.9,
            zorder=3,
            gid="rows",
            label=name if k < MAX_NAMED_CLASSES else "",
        )


def draw_region(ax: Axes, outlines: Sequence[Array], k: int) -> None:
    path = Path.make_compound_path(*(Path(points, closed=True) for points in outlines))
    tint = to_rgba(COLOURS[k % len(COLOURS)], 0.13)
    ax.add_artist(
        PathPatch(path, facecolor=tint, edgecolor=ink(ax), linewidth=1.4, zorder=0.5, gid="region")
    )


def number_rows(ax: Axes, points: Array, sizes: Array | None, name: Callable[[int], int]) -> None:
    """Above each marker, its row's number. A run's markers have `sizes`, and may have rings."""
    for point in np.unique(points, axis=0):
        rows = np.flatnonzero((points == point).all(axis=1))
        clear = 5 if sizes is None else max(0.6 * math.sqrt(sizes[rows].max()) + 6, 16)
        text = say("row {n}", n=", ".join(str(name(row)) for row in rows.tolist()))
        style: Any = {"color": grey(ax), "fontsize": "small", "gid": "detail", "in_layout": False}
        make_plain(
            ax.annotate(
                text, tuple(point), (0, clear), textcoords="offset points", ha="center", **style
            )
        )


def draw_rings(ax: Axes, points: Array, sizes: float | Array, **style: Any) -> None:
    around = (1.35 * np.sqrt(sizes) + 2.5) ** 2
    ax.scatter(points[:, 0], points[:, 1], s=around, facecolors="none", zorder=4, **style)


def draw_line(ax: Axes, view: Viewport, line: Line, **style: Any) -> None:
    drawn = Line2D(*view.widened().across(line).T, zorder=2.5, **style)
    ax.add_artist(drawn)
    follow_limits(ax, lambda box: drawn.set_data(*box.widened().across(line).T))


def draw_area(ax: Axes, corners: Array, **style: Any) -> Polygon:
    ax.add_artist(area := Polygon(corners, **{"linewidth": 0, "zorder": 0.5, **style}))
    return area


def shade(ax: Axes, view: Viewport, corners: Callable[[Viewport], Array], **style: Any) -> None:
    """An area with no end, of which `corners` gives the part within a box."""
    area = draw_area(ax, corners(view.widened()), **style)
    follow_limits(ax, lambda box: area.set_xy(corners(box.widened())))


def draw_arrow(ax: Axes, view: Viewport, line: Line, colour: str, shift: float = 0) -> None:
    """An arrow from the line to a plus sign, on its positive side."""
    if view.reach(line) >= 1:
        return
    ends = view.across(line)
    along = ends[0] + np.linspace(0, 1, 201)[:, None] * (ends[1] - ends[0])
    inside = along[np.all(abs(along - view.centre) < 0.45 * view.size, axis=1)]
    if not len(inside):
        return
    foot = inside[int((0.93 - shift) % 1 * len(inside))]
    on_screen = line.normal * view.size / (view.size if view.to_scale else [1, 0.75])
    ax.annotate(
        "+",
        tuple(foot),
        tuple(26 * on_screen / math.hypot(*on_screen)),
        textcoords="offset points",
        ha="center",
        va="center",
        fontsize=13,
        color=colour,
        arrowprops={"arrowstyle": "<|-", "color": colour, "shrinkA": 0, "shrinkB": 0},
        zorder=5,
        gid="arrow",
    ).set_in_layout(False)


def stretch(ax: Axes, distances: Array) -> list[str]:
    """Where a true gap would not show, make the distances logarithmic. Returns a note if so."""
    near, far = abs(distances).min(), abs(distances).max()
    if not 0 < near < VISIBLE * np.ptp(distances):
        return []
    decades = math.log10(far / near)
    ax.set_xscale("symlog", linthresh=near, linscale=max(0.3, decades / 4))
    border = 10 ** (decades / 8)
    ax.set_xlim(distances.min() * border, distances.max() * border)
    powers = np.arange(math.ceil(math.log10(near)), math.log10(far * border), 1 + decades // 3)
    ticks = [x for x in [*-(10**powers), 0, *10**powers] if ax.get_xlim()[0] < x < ax.get_xlim()[1]]
    ax.set_xticks(ticks, [f"{x:g}".replace("-", "−") for x in ticks])
    ax.xaxis.set_minor_locator(NullLocator())
    return [say("Distances are on a log scale, to show the narrow gap.")]


def sampled(shown: int, total: int) -> list[str]:
    if shown < total:
        return [say("A sample of {n:,} of the {all:,} rows is drawn.", n=shown, all=total)]
    return []
