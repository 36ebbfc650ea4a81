"""Whether blanks part the cells of a file that also has a tab or a comma on each line."""

import re
from collections import Counter
from collections.abc import Sequence

from rosenblatt.io.formats.layout import filled

MOST = 0.8
_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}( \d{3})+([.,]\d*)?")
_WITH_COMMA = re.compile(r"[-+−]?\d+,\d+(?:[eE][-+]?\d+)?")


def tabs_are_blanks(lines: list[str], may_split_cells: bool) -> bool:
    """Whether the words line up, while the tabs do not, or else enclose several numbers."""
    rows, even, header_agrees = _between_tabs(lines)
    if rows and max(map(filled, rows)) > min(map(len, rows)):
        return even == len(rows)
    lined_up = may_split_cells and header_agrees and even > MOST * len(rows)
    return lined_up and any(map(_holds_several, _columns(rows)))


def tabs_may_be_blanks(lines: list[str]) -> bool:
    """Whether the words line up, and a column has a number and something more on every line."""
    rows, even, header_agrees = _between_tabs(lines)

    def mixed(cell: str) -> bool:
        return len(words := cell.split()) > 1 and any(map(_NUMBER.fullmatch, words))

    lined_up = header_agrees and even == len(rows) > 1
    return lined_up and any(all(map(mixed, cells[1:])) for cells in _columns(rows))


def commas_are_decimal(lines: list[str]) -> bool:
    """As in `0,5 1,5 yes`, which the commas would cut into 0, `5 1` and `5 yes`."""

    def fits(words: list[str]) -> bool:
        decimal = all(_WITH_COMMA.fullmatch(word) for word in words if "," in word)
        return decimal and sum(bool(_NUMBER.fullmatch(word)) for word in words) > 1

    rows = [line.split(None, 2000)[:2000] for line in lines if "," in line]
    return len(set(map(len, rows))) == 1 and len(rows[0]) > 2 and all(map(fits, rows))


def _between_tabs(lines: list[str]) -> tuple[list[list[str]], int, bool]:
    """The rows below any titles; how many have the usual number of words; and if a header has."""
    lines = [line for line in lines if not line.startswith("#")]
    first = next((i for i, line in enumerate(lines) if "\t" in line), None)
    if first is None:
        return [], 0, False
    counts = [len(line.split()) for line in lines]
    usual = Counter(counts[::-1]).most_common(1)[0][0]
    headed = not any(map(_NUMBER.fullmatch, lines[first].split()))
    titled = headed or (first and counts[first - 1] != usual)
    start = first + (headed and counts[first] == usual - 1) if titled else 0  # R's header is short.
    rows = [line.split("\t") for line in lines[start:]]
    return rows, counts[start:].count(usual), not headed or counts[first] == usual


def _columns(rows: list[list[str]]) -> list[Sequence[str]]:
    return list(zip(*(row[:2000] for row in rows), strict=False))


def _holds_several(cells: Sequence[str]) -> bool:
    """Groups of thousands are one number, and a sentence or a date may hold whole numbers."""

    def several(cell: str) -> bool:
        numbers = [word for word in cell.split() if _NUMBER.fullmatch(word)]
        measured = sum("." in number[1:-1] for number in numbers)
        return len(numbers) == len(cell.split()) > 1 or 2 * measured > max(2, len(cell.split()))

    found = [cell.strip() for cell in cells if several(cell)]
    return 2 * len(found) >= len(cells) and not all(map(_THOUSANDS.fullmatch, found))
