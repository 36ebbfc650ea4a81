"""Every plot, and how one is saved."""

from collections.abc import Callable
from pathlib import Path

from matplotlib.axes import Axes

from rosenblatt.core.errors import DataError
from rosenblatt.core.files import PathLike
from rosenblatt.core.host.outputs import atomic_write
from rosenblatt.core.messages import quoted
from rosenblatt.report.plots import canvas


def save_plot(path: PathLike, draw: Callable[[Axes], object]) -> None:
    """Call `draw` on new axes, with no display, and write the format that the suffix names."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in canvas.METADATA:
        raise DataError(
            f"a plot's name must end in .png, .svg or .pdf, not {quoted(Path(path).name)}"
        )
    picture = canvas.render(draw, kind)
    with atomic_write(path) as stream:
        stream.write(picture)
