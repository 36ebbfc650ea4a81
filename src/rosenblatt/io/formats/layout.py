"""Where the table starts among the first rows of a file, and whether it has a header."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from rosenblatt.core.errors import DataError, TitleError
from rosenblatt.core.messages import counted, listed, quoted
from rosenblatt.core.places import Places
from rosenblatt.core.warnings import warn
from rosenblatt.io.batches import Batch, Expected, require_few_columns, text_batch
from rosenblatt.io.options import Reading
from rosenblatt.io.spelling import SPACES, USUAL, loosely, tidy

NumberedRow = tuple[int, list[str]]
"""A row's line number in the file, and its cells."""

SAMPLE_ROWS, SAMPLE_CELLS = 1000, 2**20
MAX_TITLES = 100
_NUMBER = re.compile(
    r"[-+−–(－]?[.,]?\d[\d.,．'’\s]*([eE][-+−]?\d+|[dD][-+]\d+)?[-)]?|[-+−]?\d+/\d+|(?i:[-+]?inf(inity)?)"
)


@dataclass(frozen=True)
class Layout:
    header: tuple[str, ...] | None
    width: int
    first_line: int
    """The line on which the data begin."""
    notes: tuple[str, ...]
    row_names: bool = False
    tabbed: bool = False

    def batch(self, lines: Iterable[NumberedRow], file: str, unit: str = "line") -> Batch:
        """The rows of data among these lines, which must all be as wide as the table."""
        numbers, rows, width = [], [], self.width
        for number, cells in lines:
            if number < self.first_line:
                continue
            if len(cells) != width:
                if not (cells or self.header):  # A blank line among plain ones
                    continue
                if not filled(cells):
                    cells = [""] * width
                elif len(cells) < width or filled(cells) > width:
                    spaced = self.tabbed and len(" ".join(cells).split()) == width
                    advice = ""
                    if spaced:
                        advice = "; if any blanks part the cells, give --delimiter space"
                    raise DataError(
                        f"{file}, {unit} {number} has {counted(len(cells), 'cell')}, but the "
                        f"table has {counted(width, 'column')}: {quoted(', '.join(cells))}{advice}"
                    )
            numbers.append(number)
            rows.append(cells[:width])
        return text_batch(rows, width, Places(np.array(numbers, int), unit, file))


def filled(cells: Sequence[str]) -> int:
    """The number of cells, less the empty ones at the end."""
    count = len(cells)
    while count and not cells[count - 1].strip(SPACES):
        count -= 1
    return count


def find_layout(
    lines: list[NumberedRow],
    file: str,
    reading: Reading,
    expected: Expected | None,
    begun_quoted: bool = False,
) -> Layout:
    """`lines` are the first that are not blank. `begun_quoted` is said of their first cells."""
    if not lines:
        raise DataError(f"{file} is empty")
    require_few_columns(max(len(cells) for _, cells in lines), file)
    cells_so_far = list(accumulate(len(cells) for _, cells in lines))
    lines = lines[: bisect(cells_so_far, SAMPLE_CELLS) + 1]
    rows = [[tidy(cell) for cell in cells] for _, cells in lines]
    lengths = Counter(len(row) for row in rows)
    usual = max(lengths, key=lambda n: (n > 1, lengths[n], n))
    width = max(filled(row) for row in rows if len(row) == usual)

    def fits(row: list[str]) -> bool:
        return len(row) >= width and filled(row) <= usual

    def has_header(at: int, first: int = 0) -> bool:
        if reading.header is not None:
            return reading.header
        body = [row[first:] for row in rows[at + 1 :] if fits(row)]
        where = f"{file}, line {lines[at][0]}"
        return _is_header(rows[at][first:width], body, where, reading, expected)

    def heads_row_names(at: int) -> bool:
        short = len(rows[at]) == width - 1 and reading.header is not False
        return short and _are_row_names(rows[at], rows[at + 1 :], begun_quoted, reading.header)

    last = 0 if reading.skip is not None else min(MAX_TITLES, len(rows) - 1)
    start = next((i for i in range(last + 1) if fits(rows[i]) and _names(rows[i], expected)), None)
    if start is None:
        full = (i for i in range(last) if fits(rows[i]) and not _is_sparse(rows[i], width))
        start = next(full, last)
    # Anything may stand above a header. Above bare data, only what cannot be a row of it.
    headed = fits(rows[start]) and not (start and reading.header)
    if headed and start and heads_row_names(start - 1):  # A row's name is unlike any other cell.
        headed = has_header(start, first=1)
    headed, row_names = headed and has_header(start), False
    if not headed and (start or not fits(rows[start])):
        start = next((i for i in range(start) if not _is_title(rows[i], width)), start)
        above = next((i for i in range(start, len(rows)) if fits(rows[i])), start + 1) - 1
        if above >= start and heads_row_names(above):
            start, row_names = above, True
            rows[start].insert(0, "")
            if not (begun_quoted or reading.header or _are_plainly_names(rows[start + 1 :])):
                number = lines[start][0]
                warn(
                    f"{file}, line {number} is taken as a header over row names, which are left "
                    f"out. If the first column is a feature, give --skip {number}."
                )
        if not fits(rows[start]):
            raise _too_short_or_long(lines[start], lines[above], usual, file, reading)
        headed = row_names or has_header(start)

    notes = [f"header on line {lines[start][0]}" if headed else "no header"]
    if start:
        titles = [number for number, _ in lines[:start]]
        unit = "lines" if start > 1 else "line"
        notes.append(f"title on {unit} {listed(titles, 5)} passed over")
    if not headed:
        return Layout(None, width, lines[start][0], tuple(notes))
    width = max(width, filled(rows[start]))
    if begun_quoted and not rows[start][0]:  # From write.csv
        row_names = _are_row_names([], rows[start + 1 :], begun_quoted, None)
    return Layout(tuple(rows[start][:width]), width, lines[start][0] + 1, tuple(notes), row_names)


def _too_short_or_long(
    line: NumberedRow, last: NumberedRow, usual: int, file: str, reading: Reading
) -> TitleError:
    """`last` is the last line above the table, if these are titles."""
    (number, cells), skip = line, max(line[0], last[0])
    advice = f"if it is a title, pass over it with --skip {skip}"
    if len(cells) == usual - 1 and all(map(_is_word, cells)) and reading.header is None:
        advice += ", or if it is a header over row names, give --header"
    fault = f"{file}, line {number} has {counted(len(cells), 'cell')}, but most lines have {usual}"
    error = TitleError(fault, advice)
    error.skip = skip
    return error


def _is_word(cell: str) -> bool:
    return cell not in USUAL and not _NUMBER.fullmatch(cell)


def _is_sparse(row: list[str], width: int) -> bool:
    return any(map(_is_word, row)) and (filled(row) < width or 2 * sum(map(bool, row)) <= width)


def _is_title(row: list[str], width: int) -> bool:
    if row[0].startswith(("#", "%", "//")) or (filled(row) == 1 and _is_word(row[0])):
        return len(row) != width or filled(row) == 1 < width
    return abs(len(row) - width) > 1 and _is_word(row[0]) and sum(map(_is_word, row)) > len(row) / 2


def _are_row_names(
    header: list[str], body: list[list[str]], begun_quoted: bool, said: bool | None
) -> bool:
    """R writes row names with no cell above them. Bare decimals are more likely a feature."""
    names = [cells[0] for cells in body]
    if said or len(set(names)) < len(names):
        return bool(said)
    decimals = sum(bool(_NUMBER.fullmatch(name)) and not name.isdecimal() for name in names)
    numbered = any(map(_NUMBER.fullmatch, header))
    return begun_quoted or not (numbered or 2 * decimals > len(names))


def _are_plainly_names(body: list[list[str]]) -> bool:
    names = [cells[0] for cells in body]
    return names == [str(i + 1) for i in range(len(names))] or all(map(_is_word, names))


def _names(row: list[str], expected: Expected | None) -> bool:
    """Whether the row holds most of the names that a model needs."""
    if not (expected and expected.names):
        return False
    return 2 * len({*map(loosely, row)} & {*map(loosely, expected.names)}) > len(expected.names)


def _is_header(
    row: list[str], body: list[list[str]], where: str, reading: Reading, expected: Expected | None
) -> bool:
    """Each column votes: is its first cell like the cells below it?"""
    if _names(row, expected) or (_is_word(label := str(reading.label or "")) and label in row):
        return True
    words, strangers, numbers, repeats = [], [], [], []
    marks = USUAL.cells | reading.marks.cells
    for j, cell in enumerate(row[:2000]):
        below = [cells[j] for cells in body[: 200_000 // len(row) + 10] if cells[j] not in marks]
        numeric = 2 * sum(map(_is_word, below[:50])) < len(below[:50])
        if cell in marks:
            continue
        if not _is_word(cell):
            numbers.append(cell)
        elif numeric:
            words.append(cell)
        elif loosely(cell) in (kinds := {*map(loosely, set(below))}):
            repeats.append(cell)
        elif len(below) >= 8 and (4 * len(kinds) <= len(below) or _is_name_of_prose(cell, below)):
            strangers.append(cell)

    counts = len(numbers) > 1 and all(x.isdecimal() and len(x) < 9 for x in numbers)
    counts = counts and all(int(b) - int(a) == 1 for a, b in pairwise(numbers))
    years = counts and 1900 < int(numbers[0]) < 2100 and any(map(_is_word, row))
    if counts and not repeats and (words or strangers or years or _numbers_columns(row, body)):
        return True  # Such as 0, 1, 2 or 2023, 2024, 2025.
    if words and not numbers:
        return True
    if not words and expected and (not expected.names or not strangers):
        return False
    if not words and not numbers and not repeats:
        return True
    rising = len(numbers) > 2 and row[-1] in strangers and not repeats and _rise(numbers)
    if not words and not rising and len(strangers) != len(numbers + repeats):
        return len(strangers) > len(numbers + repeats)
    raise DataError(
        f"{where} could be a header or a row of data: {quoted((words + strangers)[0])} is unlike "
        f"the cells below it, but {quoted((numbers + repeats)[0])} could be a value. "
        "Correct it, or say which with --header or --no-header"
    )


def _is_name_of_prose(cell: str, below: list[str]) -> bool:
    return cell.isidentifier() and len(cell) < 16 and sum(map(len, below)) > 30 * len(below)


def _numbers_columns(row: list[str], body: list[list[str]]) -> bool:
    """Whether 0, 1, 2, ... are the names that pandas gives, since no row has such a label."""
    labels = {loosely(cells[len(row) - 1]) for cells in body}
    from_zero = row[0] == "0" or row[:2] == ["", "0"]
    return from_zero and len(row) > 2 and row[-1] not in labels and 1 < len(labels) <= len(body) / 2


def _rise(numbers: list[str]) -> bool:
    try:
        return all(a < b for a, b in pairwise(float(x.replace(",", ".")) for x in numbers))
    except ValueError:
        return False
