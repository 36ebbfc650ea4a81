"""Errors, warnings and notes in the reader's language.

They are made in English, since programs match them and results store them. So they are translated
only as they are shown, by the entry of `messages.po` that fits. Any other stays as it is.
"""

import re
from functools import cache, lru_cache

from rosenblatt.core.language import catalogue_of, language, say
from rosenblatt.core.messages import listed

MAX_LENGTH, MAX_CLAUSES = 2000, 30

_OURS = "place", "subject", "cause", "count", "other_count"
"""A field with one of these names holds our own words, which are retold in their turn."""
_LISTS = "names", "rows"
_NUMBERS = "n", "m", "k"
_ANY_TEXT = "cause", "detail"
"""Any other field ends at a colon or a semicolon, unless that is inside quotes."""


def retold(message: str) -> str:
    """In the present language. Users' text is left alone."""
    is_a_sentence = len(message) <= MAX_LENGTH and len(re.findall("[:;] ", message)) <= MAX_CLAUSES
    return _retold(message, language()) if is_a_sentence and language() != "en" else message


@lru_cache(2**10)  # A clause is reached by many ways of cutting its message.
def _retold(message: str, lang: str) -> str:
    for pattern, translation in _entries(lang):
        if found := pattern.fullmatch(message):
            values = {name: _value(name, x) for name, x in found.groupdict().items()}
            has_words = bool(re.search(r"\w", re.sub("{.*?}", "", translation)))
            if has_words or values != found.groupdict():
                return translation.format_map(values)
    if parts := re.fullmatch(r"((?:'[^']*'|[^'])+?); (.+)", message):
        first, rest = map(retold, parts.groups())
        if (first, rest) != parts.groups():
            return say("; ").join([first, rest])
    return message


def _value(name: str, text: str) -> str:
    if name in _LISTS:
        first, _, last = text.rpartition(" and ")
        return (
            listed([*first.split(", "), last], len(text))
            if first and last.count("'") != 1
            else text
        )
    return retold(text) if name in _OURS else text


@cache
def _entries(lang: str) -> list[tuple[re.Pattern[str], str]]:
    """Those with the most words come first, since they are the most particular."""

    def pattern(english: str) -> str:
        pieces = re.split(r"\{(\w+)\}", english)
        return "".join(_field(x) if k % 2 else re.escape(x) for k, x in enumerate(pieces))

    entries = sorted(
        catalogue_of(lang, "messages"), key=lambda x: -len(re.sub("{.*?}", "", x.msgid))
    )
    return [(re.compile(pattern(entry.msgid)), entry.msgstr) for entry in entries]


def _field(name: str) -> str:
    if name in _NUMBERS:
        return rf"(?P<{name}>-?[\d,]+)"
    if name in _ANY_TEXT:
        return f"(?P<{name}>.+)"
    return f"(?P<{name}>(?:'[^']*'|[^':;]|[:;](?! ))+?)"
