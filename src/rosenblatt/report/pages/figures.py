"""Plots inside a page or a notebook card. Matplotlib is imported only when one is drawn."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rosenblatt.report.pages.markup import data_url

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_BYTES = 300_000


@dataclass(frozen=True)
class Picture:
    address: str
    description: str


def figure(draw: Callable[["Axes"], object], description: str, height: float = 5.2) -> Picture:
    return Picture(data_url("image/png", png(draw, height)), description)


def png(draw: Callable[["Axes"], object], height: float = 5.2) -> bytes:
    from rosenblatt.report.plots import canvas

    # Narrow, so that the lettering can still be read once a phone has shrunk the picture.
    picture = canvas.render(draw, "png", (5.2, height))
    return _in_few_colours(picture) if len(picture) > MAX_BYTES else picture


def _in_few_colours(picture: bytes) -> bytes:
    """At most a byte for each pixel, however busy the picture is."""
    from PIL import Image

    stream = io.BytesIO()
    image = Image.open(io.BytesIO(picture)).convert("RGB")
    image.quantize(method=Image.Quantize.MAXCOVERAGE).save(stream, "PNG")
    return stream.getvalue()
