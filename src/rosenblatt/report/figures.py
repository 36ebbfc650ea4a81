"""Plots inside a page or a notebook card. Matplotlib is imported only when one is drawn."""

from collections.abc import Callable
from typing import Any

from rosenblatt.report.markup import Html, data_url, tag


def figure(draw: Callable[[Any], object], description: str, height: float = 5.2) -> Html:
    from rosenblatt.report import canvas

    # Narrow, so that the lettering can still be read once a phone has shrunk the picture.
    picture = canvas.render(draw, "png", (5.2, height))
    style = "display:block;width:34em;max-width:100%"
    return tag("img", src=data_url("image/png", picture), alt=description, style=style)
