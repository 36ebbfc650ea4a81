"""How the package talks: notes, warnings, and users' text made safe to show."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from typing import TYPE_CHECKING, Any

from rosenblatt.core.language import say, say_n

if TYPE_CHECKING:
    from numpy.typing import NDArray

log = logging.getLogger("rosenblatt")

# Control characters, the marks that reorder or break a line, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


@contextmanager
def without_notes() -> Iterator[None]:
    """Warnings are still shown."""

    def is_no_note(record: logging.LogRecord) -> bool:
        return record.levelno > logging.INFO

    log.addFilter(is_no_note)
    try:
        yield
    finally:
        log.removeFilter(is_no_note)


def plain(value: object) -> str:
    """The text of `value` on one line, with control characters spelled out."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], str(value))


def quoted(value: object, width: int = 60) -> str:
    text = plain(value)
    return f"'{text}'" if len(text) <= width else f"'{text[:width]}...'"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return say_n(f"{{n}} {noun}", f"{{n}} {plural or noun + 's'}", count)


def listed(
    items: "Sequence[object] | NDArray[Any]", most: int = 10, total: int | None = None
) -> str:
    """'a, b and c', or the first few items and how many more there are."""
    shown = [plain(item) for item in items[:most]]
    if (rest := (len(items) if total is None else total) - len(shown)) > 0:
        shown.append(say("{n:,} more", n=rest))
    if len(shown) < 2:
        return "".join(shown)
    first = reduce(lambda x, y: say("{item}, {next}", item=x, next=y), shown[:-1])
    # A Chinese bracket has its own space.
    return say("{items} and {last}", items=first, last=shown[-1]).replace("） 和", "）和")


def sentences(texts: Iterable[str]) -> str:
    """As one text. A Chinese full stop has its own space."""
    return " ".join(filter(None, texts)).replace("。 ", "。")


class _Origin(str):
    @property
    def before(self) -> str:
        """For a translation that puts the words before their noun, as {origin.before}."""
        return self and say("through-the-origin ")


def through_origin(intercept: bool) -> str:
    """The words that every claim about hyperplanes needs when there is no intercept."""
    return _Origin("" if intercept else say(" through the origin"))
