"""Figures, and the frame that every plot shares: axes, title, note and legend."""

import io
import re
import textwrap
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation, Transform, offset_copy

from rosenblatt.core.errors import DataError
from rosenblatt.core.files import PathLike, atomic_write
from rosenblatt.core.messages import quoted, sentences
from rosenblatt.report.geometry.shapes import Viewport
from rosenblatt.report.plots.fonts import advice, make_plain
from rosenblatt.report.text.tables import width
from rosenblatt.report.wording import COLOURS as COLOURS

SHAPES = ("^", "o", "s", "D", "v", "P", "X", "*", "<", ">")
NEGATIVE, POSITIVE = COLOURS[:2]

LINE_STYLES = ("-", "--", "-.", ":")


def ink(ax: Axes) -> str:
    return "#F0F3F6" if _is_dark(ax) else "#1B1F24"


def grey(ax: Axes) -> str:
    return "#AFB8C1" if _is_dark(ax) else "#57606A"


def line_colour(ax: Axes, index: int) -> str:
    colours = ink(ax), *COLOURS[2:]
    return colours[index % len(colours)]


def _is_dark(ax: Axes) -> bool:
    *colour, opacity = to_rgba(ax.get_facecolor())
    return opacity > 0.5 and sum(colour) < 1.2


SIZE = (6.4, 5.8)
LINE = 12.5
"""The height of a line of a note, in points."""

# No dates, so that the same plot is the same bytes.
METADATA: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}


def axes_or_new(ax: Axes | None, size: tuple[float, float] = SIZE) -> Axes:
    """The caller's axes, or new ones that `pyplot.show` and notebooks will display."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained").add_subplot()


def own_style() -> AbstractContextManager[None]:
    """What we save or put on a page is the same whatever the user's Matplotlib settings."""
    return style.context(["default", {"svg.hashsalt": "rosenblatt"}])


def offscreen(size: tuple[float, float] = SIZE, dpi: int = 200) -> tuple[FigureCanvasAgg, Axes]:
    figure = Figure(figsize=size, dpi=dpi, layout="constrained", facecolor="white")
    return FigureCanvasAgg(figure), figure.add_subplot()


def render(draw: Callable[[Axes], object], kind: str, size: tuple[float, float] = SIZE) -> bytes:
    stream = io.BytesIO()
    with own_style():
        canvas, ax = offscreen(size)
        draw(ax)
        canvas.figure.savefig(
            stream, format=kind, dpi=200, metadata=METADATA[kind], bbox_inches="tight"
        )
    return stream.getvalue()


def marked(ax: Axes, role: str) -> list[Any]:
    """The artists that an earlier call drew on these axes in this role."""
    return [artist for artist in ax.get_children() if artist.get_gid() == role]


def name_axes(ax: Axes, captions: Sequence[str]) -> None:
    make_plain(ax.set_xlabel(captions[0], fontsize=11))
    make_plain(ax.set_ylabel(captions[1], fontsize=11))
    ax.spines[["top", "right"]].set_visible(False)


def headline(ax: Axes, title: str, notes: Sequence[str] = ()) -> None:
    """A title, with smaller sentences below it, wrapped to the width of the axes."""
    for old in marked(ax, "note"):
        old.remove()
    points = _width(ax)
    lines = _wrapped(sentences([*notes, advice()]), max(20, int(points / 4.9)))
    if lines:
        note = ax.annotate(
            "\n".join(lines),
            (0.5, 1),
            (0, 6),
            "axes fraction",
            "offset points",
            ha="center",
            va="bottom",
            fontsize=9.5,
            color=grey(ax),
            gid="note",
        )
        make_plain(note)
        _keep_titles_above(ax, note, 4 + LINE * len(lines))
    title = "\n".join(_wrapped(title, max(16, int(points / 6.6))))
    make_plain(ax.set_title(title, fontsize=12.5, color=ink(ax)))


def _wrapped(text: str, letters: int) -> list[str]:
    """Chinese has wider characters, and may break between any two that no stop follows."""
    if width(text) == len(text):
        return textwrap.wrap(text, letters)
    lines = [""]
    for piece in re.findall(r"(?:[!-~]{1,20}|.)[，。：；、）]*", text):
        if width(lines[-1] + piece) > letters:
            lines.append("")
        lines[-1] += piece
    return [line.strip() for line in lines]


def _keep_titles_above(ax: Axes, note: Text, points: float) -> None:
    """`set_title` puts the titles back at the top of the axes, so lift them whenever it has."""
    lift = ScaledTranslation(0, points / 72, ax.figure.figure.dpi_scale_trans)
    lifted: dict[Artist, Transform] = {}

    def keep_above(title: Artist) -> None:
        if note.axes and title.get_transform() is not lifted.get(title):
            lifted[title] = title.get_transform() + lift
            title.set_transform(lifted[title])

    for child in ax.get_children():
        if isinstance(child, Text) and child not in ax.texts:  # The left, centre and right titles
            child.add_callback(keep_above)


def follow_limits(ax: Axes, redraw: Callable[[Viewport], object]) -> None:
    """Call `redraw` with the new box whenever the caller changes the limits."""

    def changed(_: Axes) -> None:
        low, high = np.sort([ax.get_xlim(), ax.get_ylim()]).T
        redraw(Viewport(low, high))

    for signal in "xlim_changed", "ylim_changed":
        ax.callbacks.connect(signal, changed)


def legend(ax: Axes, extra: Sequence[Artist] = ()) -> None:
    """Below the axes where the figure's layout will make room, and otherwise inside them."""
    artists = [*ax.collections, *ax.lines, *ax.patches, *extra]
    entries = {str(artist.get_label()): artist for artist in reversed(artists)}
    labels = [x for x in entries if x and not x.startswith(("_child", "_nolegend"))][::-1]
    placing: dict[str, Any] = {"fontsize": 9, "framealpha": 0.85}
    if ax.figure.figure.get_layout_engine() is not None:
        below = offset_copy(ax.transAxes, ax.figure.figure, y=-36, units="points")
        placing = {
            "loc": "upper center",
            "bbox_to_anchor": (0.5, 0),
            "bbox_transform": below,
            "ncols": _columns(labels, _width(ax) + 30),
            "frameon": False,
            "fontsize": 10,
        }
    # The labels go in afterwards, since Matplotlib drops one that starts with an underscore.
    box = ax.legend(
        [entries[label] for label in labels],
        ["-"] * len(labels),
        handletextpad=0.5,
        columnspacing=1.2,
        **placing,
    )
    for text, label in zip(box.get_texts(), labels, strict=True):
        text.set_text(label)
        make_plain(text)
    for handle in box.legend_handles:
        if isinstance(handle, PathCollection):
            handle.set_sizes([60])
        elif isinstance(handle, Line2D):
            handle.set_markersize(
                min(handle.get_markersize(), 13 if handle.get_marker() == "*" else 7)
            )


def _columns(labels: list[str], points: float) -> int:
    """How many columns of labels fit, up to three."""
    for count in (3, 2):
        columns = np.array_split([width(label) for label in labels], count)
        if sum(36 + 5.3 * column.max(initial=0) for column in columns) <= points:
            return count
    return 1


def _width(ax: Axes) -> float:
    """About how many points wide the axes and their labels will be."""
    spec = ax.get_subplotspec()
    share = len(spec.colspan) / spec.get_gridspec().ncols if spec else ax.get_position().width
    return float(ax.figure.bbox.width / ax.figure.dpi * 72 * share - 50)


def save_plot(path: PathLike, draw: Callable[[Axes], object]) -> None:
    """Call `draw` on new axes, with no display, and write the format that the suffix names."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in METADATA:
        raise DataError(
            f"a plot's name must end in .png, .svg or .pdf, not {quoted(Path(path).name)}"
        )
    picture = render(draw, kind)
    with atomic_write(path) as stream:
        stream.write(picture)
