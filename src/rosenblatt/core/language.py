"""The language of what is written for people.

Words are translated only inside `speaking`, which the reports enter. So JSON, CSV and errors, which
are made outside it, are in English. For showing an error, see `retelling`.
"""

import gettext
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from rosenblatt.core.errors import require_choice

LANGUAGES = ("en", "zh")
LOCALE = Path(__file__).parents[1] / "locale"

_spoken: ContextVar[str | None] = ContextVar("language", default=None)


def checked_language(lang: str | None) -> str | None:
    """A name such as zh_CN.UTF-8 is taken by its first part."""
    if lang is None:
        return None
    name = re.split("[-_.]", str(lang).strip().lower())[0]
    require_choice("the language (lang, --lang or ROSENBLATT_LANG)", name or lang, LANGUAGES)
    return name


@contextmanager
def speaking(lang: str | None, insist: bool = False) -> Iterator[None]:
    """One output has one language, so an outer choice stands unless this one insists."""
    outer = None if insist else _spoken.get()
    token = _spoken.set(outer or checked_language(lang or os.getenv("ROSENBLATT_LANG") or "en"))
    try:
        yield
    finally:
        _spoken.reset(token)


def language() -> str:
    return _spoken.get() or "en"


@cache
def translations(lang: str) -> gettext.NullTranslations:
    """Compiled as it is read, so that no compiled copy can fall behind."""
    if lang == "en":
        return gettext.NullTranslations()
    return gettext.GNUTranslations(io.BytesIO(catalogue_of(lang, "rosenblatt").to_binary()))


def catalogue_of(lang: str, name: str) -> Any:
    import polib

    return polib.pofile(str(LOCALE / lang / "LC_MESSAGES" / f"{name}.po"), encoding="utf-8")


def say(text: str, /, **values: object) -> str:
    """In the present language, with a value for each {name}."""
    return translations(language()).gettext(text).format_map(values)


def say_n(one: str, many: str, n: int, /, **values: object) -> str:
    """Like `say`, for a text that depends on the count {n}."""
    return translations(language()).ngettext(one, many, n).format(n=f"{n:,}", **values)


def phrase(text: str) -> str:
    """Marks a text for the catalogue, to be given to `say` later."""
    return text
