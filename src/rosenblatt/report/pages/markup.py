"""Pages from Jinja templates, in which text stays text: every value is escaped."""

import base64
import html
import io
import json
import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from rosenblatt.core.files import Json
from rosenblatt.core.language import LANGUAGES, language, say, translations
from rosenblatt.core.messages import plain
from rosenblatt.core.retelling import retold

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SCRIPTS = Path(__file__).parent / "scripts"

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:async )?(?:function|class|const) (\w+))", re.MULTILINE)


def bundle(entry: str) -> Markup:
    """A module of `scripts/` and its imports as one expression, whose value is its exports.

    So a page is one file and needs no build step. Each module becomes a function that returns its
    exports. That covers the two forms that they use: `import { a, b } from "./path.js";` and
    `export` before a declaration.
    """
    modules: dict[str, str] = {}

    def add(name: str) -> str:
        def imported(found: re.Match[str]) -> str:
            other = posixpath.normpath(posixpath.join(posixpath.dirname(name), found[2]))
            return f"const {found[1]} = {add(other)};"

        if name not in modules:
            source = _IMPORT.sub(imported, (SCRIPTS / name).read_text(encoding="utf-8"))
            body = f"{_EXPORT.sub('', source)}\nreturn {{ {', '.join(_EXPORT.findall(source))} }};"
            modules[name] = f'modules["{name}"] = (() => {{\n{body}\n}})();\n'
        return f'modules["{name}"]'

    exports = add(entry)
    definitions = "\n".join(modules.values())
    return Markup(f'((modules) => {{\n"use strict";\n{definitions}\nreturn {exports};\n}})({{}})')


def strings() -> Json:
    """Every word that the scripts show, in English, by its key."""
    return dict(json.loads((SCRIPTS / "strings.json").read_text(encoding="utf-8")))


def catalogue() -> Json:
    """The same in every language, and the one to begin with. A key is its text's context."""

    def translated(lang: str, key: str, text: str | list[str]) -> str | list[str]:
        if isinstance(text, str):
            return translations(lang).pgettext(key, text)
        return [translations(lang).npgettext(key, text[0], text[1], n) for n in (1, 2)]

    english = strings()
    words = {
        lang: {key: translated(lang, key, x) for key, x in english.items()} for lang in LANGUAGES
    }
    return {"language": language(), "words": words}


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
_TEMPLATES.filters["retold"] = retold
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


MAX_PICTURE_BYTES = 300_000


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
    return _in_few_colours(picture) if len(picture) > MAX_PICTURE_BYTES else picture


def _in_few_colours(picture: bytes) -> bytes:
    """At most a byte for each pixel, however busy the picture is."""
    from PIL import Image

    stream = io.BytesIO()
    image = Image.open(io.BytesIO(picture)).convert("RGB")
    image.quantize(method=Image.Quantize.MAXCOVERAGE).save(stream, "PNG")
    return stream.getvalue()
