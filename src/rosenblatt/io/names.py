"""Find the columns that the user has named."""

import re

from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import listed, quoted
from rosenblatt.io.options import Names
from rosenblatt.io.spelling import loosely, tidy


def loose_name(name: str) -> str:
    return re.sub(r"[\s_.-]+", " ", loosely(name))


def find_columns(spec: Names, names: list[str]) -> list[int]:
    if not isinstance(spec, str) and hasattr(spec, "__iter__"):
        return [j for item in spec for j in find_columns(item, names)]
    text = str(spec)
    if tidy(text) not in names:
        if "," in text:
            return find_columns(text.split(","), names)
        if span := re.fullmatch(r"\s*(\d+)-(\d+)\s*", text):
            start, end = (_position(x, names) for x in span.groups())
            return list(range(min(start, end), max(start, end) + 1))
    return [find_column(text, names)]


def find_column(spec: str | int, names: list[str]) -> int:
    if (name := tidy(str(spec))) in names:
        return names.index(name)
    alike = [j for j, other in enumerate(names) if loose_name(other) == loose_name(name)]
    return alike[0] if len(alike) == 1 else _position(name, names)


def _position(text: str, names: list[str]) -> int:
    if not re.fullmatch("[0-9]{1,9}", text) or not 1 <= int(text) <= len(names):
        raise DataError(
            f"there is no column {quoted(text)}: give a position from 1 to {len(names)}, "
            f"or one of the names {listed(names, 20)}"
        )
    return int(text) - 1
