"""The modules in `scripts/` as one script, so that a page is one file and needs no build step.

Each module becomes a function that returns its exports. That covers the two forms that they use:
`import { a, b } from "./path.js";` and `export` before a declaration.
"""

import json
import posixpath
import re
from pathlib import Path

from markupsafe import Markup

from rosenblatt.core.files import Json
from rosenblatt.core.language import LANGUAGES, language, translations

SCRIPTS = Path(__file__).parent / "scripts"

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:async )?(?:function|class|const) (\w+))", re.MULTILINE)


def bundle(entry: str) -> Markup:
    """An expression that runs a module, and has its exports as its value."""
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
