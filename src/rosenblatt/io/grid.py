"""A small file that a person laid out, as lines of text cells. Nothing is taken for a header."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from rosenblatt.core.errors import DataError
from rosenblatt.core.files import is_path
from rosenblatt.core.messages import plain
from rosenblatt.io.cells import as_text
from rosenblatt.io.formats import jsonl, signatures, workbook
from rosenblatt.io.formats.delimited import OWN_CSV
from rosenblatt.io.formats.layout import NumberedRow, filled
from rosenblatt.io.options import Reading
from rosenblatt.io.sources import open_table
from rosenblatt.io.spelling import tidy
from rosenblatt.io.streams import decoding, open_bytes, open_text

MAX_CHARACTERS = 2**27
MARKS = "\t", "|", "&", ";", ",", "，", "  ", " "
"""Those that may part the cells of a text. Of two that do as well, the earlier is taken."""
_PATTERNS = {"|": r"(?<!\\)\|", "&": r"(?<!\\)&", "，": "[,，]", "  ": r"\s{2,}|\t", " ": r"\s+"}


@dataclass(frozen=True)
class Grid:
    name: str
    lines: list[NumberedRow]
    """Those that hold something. They may differ in length."""
    delimiter: str | None = None
    header: Sequence[str] | None = None
    """Only if the source itself names its columns, as a data frame does."""
    unit: str = "line"
    is_a_workbook: bool = False


def read_grid(source: object, reading: Reading, most: int, marks: Sequence[str] = MARKS) -> Grid:
    """With up to `most` lines. A workbook gives all its sheets, unless one is named."""
    if not is_path(source):
        return _of_table(source, reading, most)
    name = "standard input" if source == "-" else plain(source)
    with open_bytes(os.fspath(source), name) as stream:
        kind = reading.format or signatures.binary_format(stream, name)
        stream.seek(0)
        if kind == "excel":
            lines = _tidied(workbook.every_line(stream, name, reading.sheet), name, most)
            return Grid(name, lines, is_a_workbook=True)
        if kind in (None, "csv"):
            with decoding(name), open_text(stream, reading.encoding) as decoded:
                text = decoded.read(MAX_CHARACTERS + 1)
            if len(text) > MAX_CHARACTERS or text.count("\n") > most:
                raise _too_long(name, most)
            if not jsonl.resembles(text[: 2**16]):
                return _of_text(text, name, most, reading.delimiter or marks)
    return _of_table(source, reading, most)


def _of_table(source: object, reading: Reading, most: int) -> Grid:
    with open_table(source, reading) as (table, first):
        lines = (
            (int(number), list(cells))
            for batch in table.batches
            for number, *cells in zip(
                batch.places.numbers, *(as_text(x).to_pylist() for x in batch.columns), strict=True
            )
        )
        header = None if table.numbered else table.header
        return Grid(table.name, _tidied(lines, table.name, most), None, header, first.places.unit)


def _of_text(text: str, name: str, most: int, marks: Sequence[str]) -> Grid:
    lines = text.split("\n")

    def agreeing(mark: str) -> tuple[int, int]:
        """How many lines it cuts into the same number of cells, and how many cells they hold."""
        counts = Counter(len(cells) for _, cells in _split(lines[:200], mark) if len(cells) > 1)
        return max(((n, n * width) for width, n in counts.items()), default=(0, 0))

    try:
        fits = {mark: agreeing(mark) for mark in marks}
        mark = max(marks, key=lambda mark: fits[mark][0])
        if mark == "," and fits.get("  ", (0, 0))[1] > 2 * fits[mark][1]:
            mark = "  "  # The commas are those of sentences around a short table.
        return Grid(name, _tidied(_split(lines, mark), name, most), mark)
    except OWN_CSV.Error as error:
        raise DataError(f"{name} is not a table: {error}") from None


def _split(lines: Sequence[str], mark: str) -> Iterator[NumberedRow]:
    if mark in _PATTERNS:
        for number, line in enumerate(lines, 1):
            inner = re.sub(r"^\s*\||\|\s*$", "", line) if mark == "|" else line
            yield number, _rejoined(re.split(_PATTERNS[mark], inner.strip()), mark)
        return
    reader = OWN_CSV.reader((f"{line}\n" for line in lines), delimiter=mark, skipinitialspace=True)
    for cells in reader:
        yield reader.line_num, _rejoined(cells, mark)


def _rejoined(cells: list[str], mark: str) -> list[str]:
    """A vector that was typed without quotes, as (3, 3), is one cell."""
    joined, depth = list[str](), 0
    for cell in cells:
        if depth > 0:
            joined[-1] += mark + cell
        else:
            joined.append(cell)
        depth = max(0, depth + sum(map(cell.count, "([{（【")) - sum(map(cell.count, ")]}）】")))
    return cells if depth else joined


def _tidied(lines: Iterable[NumberedRow], name: str, most: int) -> list[NumberedRow]:
    kept = ((number, list(map(tidy, cells))) for number, cells in lines if filled(cells))
    if len(found := list(islice(kept, most + 1))) > most:
        raise _too_long(name, most)
    return found


def _too_long(name: str, most: int) -> DataError:
    return DataError(f"{name} is past the limit of {most:,} lines or {MAX_CHARACTERS:,} characters")
