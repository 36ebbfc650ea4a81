"""The colours and shapes of plots."""

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from rosenblatt.report.colours import COLOURS as COLOURS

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
