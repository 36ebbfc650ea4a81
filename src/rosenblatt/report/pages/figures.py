"""Plots inside a page or a notebook card. Matplotlib is imported only when one is drawn."""

import io
from collections.abc import Callable
from typing import Any

from rosenblatt.report.pages.markup import Html, data_url, tag

MAX_BYTES = 300_000


def figure(draw: Callable[[Any], object], description: str, height: float = 5.2) -> Html:
    from rosenblatt.report.plots import canvas

    # Narrow, so that the lettering can still be read once a phone has shrunk the picture.
    picture = canvas.render(draw, "png", (5.2, height))
    if len(picture) > MAX_BYTES:
        picture = _in_few_colours(picture)
    style = "display:block;width:34em;max-width:100%"
    return tag("img", src=data_url("image/png", picture), alt=description, style=style)


def _in_few_colours(picture: bytes) -> bytes:
    """At most a byte for each pixel, however busy the picture is."""
    from PIL import Image

    stream = io.BytesIO()
    image = Image.open(io.BytesIO(picture)).convert("RGB")
    image.quantize(method=Image.Quantize.MAXCOVERAGE).save(stream, "PNG")
    return stream.getvalue()
