"""HTML in which text stays text: every string is escaped unless it is already `Html`."""

import base64
import html
from collections.abc import Iterable, Sequence
from importlib.resources import files
from string import Template
from typing import Any

from rosenblatt.core.messages import plain

MAX_BYTES = 1_900_000


class Html(str):
    """Markup that is safe to insert."""


def join(*parts: Any) -> Html:
    """Markup, text and lists of them, one after another. None is left out."""
    pieces = []
    for part in parts:
        if isinstance(part, list):
            pieces.append(join(*part))
        elif part is not None:
            pieces.append(part if isinstance(part, Html) else Html(html.escape(plain(part))))
    return Html("".join(pieces))


def tag(name: str, /, *children: Any, **attributes: Any) -> Html:
    """An element. The keyword `class_` is the attribute class, and `aria_label` is aria-label."""
    given = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{join(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    end = "" if name == "img" else f"{join(*children)}</{name}>"
    return Html(f"<{name}{given}>{end}")


def table(caption: str, head: Sequence[Any], rows: Iterable[Sequence[Any]]) -> Html:
    """A table whose first cell names each row. A cell that is `Html` brings its own <td>."""
    body = [
        tag("tr", tag("th", first, scope="row"), [_cell(cell) for cell in rest])
        for first, *rest in rows
    ]
    header = tag("thead", tag("tr", [tag("th", cell, scope="col") for cell in head]))
    whole = tag("table", header, tag("tbody", body))
    return tag("div", whole, class_="scroll", tabindex=0, role="region", aria_label=caption)


def _cell(content: Any) -> Html:
    return content if isinstance(content, Html) else tag("td", content)


def bar(share: float, text: str) -> Html:
    """A cell with a bar behind its text."""
    return tag("td", text, class_="bar", style=f"--share:{share:.1%}")


def section(title: str, *children: Any) -> Html:
    return tag("section", tag("h2", title), *children)


def note(text: str) -> Html:
    return tag("p", text, class_="note")


def data_url(media_type: str, content: bytes) -> Html:
    return Html(f"data:{media_type};base64,{base64.b64encode(content).decode()}")


def asset(name: str) -> Html:
    return Html((files("rosenblatt.report.pages") / "templates" / name).read_text(encoding="utf-8"))


def fill(name: str, /, **parts: Any) -> Html:
    return Html(Template(asset(name)).substitute({key: join(x) for key, x in parts.items()}))


def page(title: str, *body: Any) -> Html:
    return fill("page.html", title=title, style=asset("page.css"), body=join(*body))


def fits(markup: str) -> bool:
    return len(markup.encode()) <= MAX_BYTES
