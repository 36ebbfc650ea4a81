"""Pages from Jinja templates, in which text stays text: every value is escaped."""

import base64
import html
import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from rosenblatt.core.language import language, say
from rosenblatt.core.messages import plain
from rosenblatt.report.pages.bundle import bundle, catalogue

MAX_BYTES = 1_900_000


@dataclass(frozen=True)
class Cell:
    """A cell with a look of its own."""

    text: str
    kind: str
    style: str = ""
    link: str = ""

    @classmethod
    def bar(cls, share: float, text: str) -> "Cell":
        return cls(text, "bar", f"--share:{share:.1%}")


@dataclass(frozen=True)
class Grid:
    """A table under a title. The first cell of each row names it."""

    title: str
    head: Sequence[object]
    rows: Sequence[Sequence[object]]
    note: str = ""
    below: str = ""
    narrow: bool = False
    """Whether it is fit to stand beside a picture."""


def _asset(name: str) -> Markup:
    return Markup((files(__package__) / "templates" / name).read_text(encoding="utf-8"))


def _as_json(value: object) -> Markup:
    """For a script element, which nothing in the text can then close."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    return Markup(text.encode(errors="backslashreplace").decode())


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    finalize=lambda value: value if isinstance(value, Markup) else plain(value),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(
    asset=_asset, bundle=bundle, catalogue=catalogue, as_json=_as_json, say=say, language=language
)


def render(template: str, /, **values: object) -> Markup:
    return Markup(_TEMPLATES.get_template(template).render(values))


def framed(page: str, title: str) -> Markup:
    """A whole page, to stand inside a notebook."""
    return render("frame.html", page=Markup(html.escape(str(page))), title=title)


def data_url(media_type: str, content: bytes) -> Markup:
    return Markup(f"data:{media_type};base64,{base64.b64encode(content).decode()}")


def fits(markup: str) -> bool:
    return len(markup.encode()) <= MAX_BYTES
