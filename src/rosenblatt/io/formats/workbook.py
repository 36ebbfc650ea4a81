"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import chain, islice
from typing import Any, BinaryIO

import numpy as np
from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import listed, quoted
from rosenblatt.core.places import Places
from rosenblatt.core.warnings import warn
from rosenblatt.io.batches import Batch, Expected, Table
from rosenblatt.io.formats.extents import Merge, scan_ods, scan_xls, scan_xlsb, scan_xlsx
from rosenblatt.io.formats.layout import SAMPLE_ROWS, NumberedRow, filled, find_layout
from rosenblatt.io.options import Reading
from rosenblatt.io.streams import peek

MAX_UNPACKED = 2**31
BATCH_CELLS = 2**20
MAX_SHEETS = 20
"""In a workbook that is read whole."""


def read(stream: BinaryIO, file: str, reading: Reading, expected: Expected | None) -> Table:
    with _opening(file):
        sheet, merges, count = _open(stream, file, reading.sheet)
    every = _lines(sheet, merges)
    lines: Iterator[NumberedRow] = (line for line in every if line[0] > (reading.skip or 0))
    head = list(islice(lines, SAMPLE_ROWS))
    lines = _without_notes(chain(head, lines), _right_edge(head), file)
    head = list(islice(lines, SAMPLE_ROWS))
    layout = find_layout(head, file, reading, expected)
    rest: Iterator[NumberedRow] = chain(head, lines)
    if expected and expected.every_row:
        rest = _with_empty_rows(rest)

    def batches() -> Iterator[Batch]:
        while some := list(islice(rest, max(64, BATCH_CELLS // sheet.width))):
            yield layout.batch(some, file)

    notes = (f"sheet {quoted(sheet.name)}" + (f" of {count}" if count > 1 else ""), *layout.notes)
    return Table(file, layout.header, batches(), notes)


def every_line(stream: BinaryIO, file: str, wanted: str | int | None) -> Iterator[NumberedRow]:
    """Those of one sheet, or of all in turn, numbered on from one sheet to the next."""
    above = 0
    for position in range(1, MAX_SHEETS + 1):
        with _opening(file):
            sheet, merges, count = _open(stream, file, wanted or position)
        if not wanted and count > MAX_SHEETS:
            raise DataError(f"{file} has over {MAX_SHEETS} sheets, which is the limit")
        yield from ((above + number, cells) for number, cells in _lines(sheet, merges))
        if wanted or position == count:
            return
        above += sheet.end[0] + 1 if sheet.end else 0


@contextmanager
def _opening(file: str) -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except BaseException as error:  # A panic in Rust is no Exception, and has no class to name.
        if not (isinstance(error, Exception) or type(error).__name__ == "PanicException"):
            raise
        raise DataError(f"{file} cannot be read as a workbook: {error}") from None


def _open(
    stream: BinaryIO, file: str, wanted: str | int | None
) -> tuple[CalamineSheet, list[Merge], int]:
    """The sheet, its merged cells, and how many sheets there are."""
    archive = zipfile.ZipFile(stream) if zipfile.is_zipfile(stream) else None
    members, extents = archive.namelist() if archive else [], {}
    if archive and sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
        raise DataError(f"{file} unpacks to more than the limit of {MAX_UNPACKED:,} bytes")
    if archive and "content.xml" in members:  # All its sheets are laid out as it is opened.
        extents = scan_ods(archive.open("content.xml"))
        for name, extent in extents.items():
            extent.require_modest(f"sheet {quoted(name)} of {file}")
    for member in filter(re.compile(r"xl/worksheets/[^/]*\.bin$").match, members):
        assert archive is not None
        scan_xlsb(archive.read(member)).require_modest(f"a sheet of {file}")
    if peek(stream, 4) == b"\xd0\xcf\x11\xe0":  # Its sheets too are laid out as it is opened.
        for extent in scan_xls(stream):
            extent.require_modest(f"a sheet of {file}")
    stream.seek(0)
    book = CalamineWorkbook.from_filelike(stream)

    def load(name: str) -> CalamineSheet:
        if archive and "xl/workbook.xml" in members:
            scan_xlsx(archive, name).require_modest(f"sheet {quoted(name)} of {file}")
        return book.get_sheet_by_name(name)

    sheet = _choose_sheet(book, file, wanted, load)
    if extents:  # Calamine knows no merged cells in an .ods file, and refuses to be asked.
        merges = extents[sheet.name].merges
    else:
        merges = [(left, top, end[0]) for (top, left), end in sheet.merged_cell_ranges or ()]
    return sheet, merges, len(book.sheet_names)


def _lines(sheet: CalamineSheet, merges: list[Merge]) -> Iterator[NumberedRow]:
    """The rows that hold something. Each of them that a merged cell covers has its value."""
    if sheet.start is None:
        return
    left, ahead = sheet.start[1], sorted(merges, key=lambda merge: -merge[1])
    covering: list[tuple[int, int, str]] = []
    for i, row in enumerate(sheet.iter_rows()):
        if row.count("") == len(row) or not filled(cells := list(map(_as_typed, row))):
            continue
        while ahead and ahead[-1][1] <= i:
            column, first, last = ahead.pop()
            if first == i and 0 <= column - left < len(cells):
                covering.append((column - left, last, cells[column - left]))
        covering = [merge for merge in covering if merge[1] >= i]
        for j, _, value in covering:
            cells[j] = value
        yield i + 1, cells


def _with_empty_rows(lines: Iterable[NumberedRow]) -> Iterator[NumberedRow]:
    last = None
    for number, cells in lines:
        yield from ((empty, [""]) for empty in range(last + 1 if last else number, number))
        yield number, cells
        last = number


def _right_edge(head: list[NumberedRow]) -> int | None:
    """The first empty column after the last one that is commonly filled, if any lie beyond it."""
    counts = [len(cells) - cells.count("") for cells in zip(*(row for _, row in head), strict=True)]
    common = [j for j, count in enumerate(counts) if count > max(1, len(head) / 5)]
    return (
        next((j for j in range(common[-1], len(counts)) if not counts[j]), None) if common else None
    )


def _without_notes(
    lines: Iterable[NumberedRow], edge: int | None, file: str
) -> Iterator[NumberedRow]:
    """Leave out the few cells that an empty column parts from the table."""
    noted = []
    for number, cells in lines:
        kept = cells if edge is None or cells[edge] else cells[: edge + 1]
        if filled(cells) > len(kept):
            noted.append(number)
        if filled(kept):
            yield number, kept
    if noted:
        where = Places(np.array(noted), "line").listed()
        warn(f"Passed over cells that stand apart, to the right of the table: {file}, {where}.")


def _as_typed(value: Any) -> str:
    """The shortest decimal for a float is the one that was typed."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value).upper() if isinstance(value, bool) else str(value)


def _choose_sheet(
    book: Any, file: str, wanted: str | int | None, load: Callable[[str], CalamineSheet]
) -> CalamineSheet:
    names = book.sheet_names
    if wanted is not None:
        numbered = {str(i + 1): name for i, name in enumerate(names)}
        name = (numbered | {name.casefold(): name for name in names}).get(str(wanted).casefold())
        if name is None:
            raise DataError(f"{file} has no sheet {quoted(wanted)}; it has {listed(names)}")
        return load(name)
    shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible] or names
    if not shown:
        raise DataError(f"{file} has no sheets")
    # The first sheet, unless it is only a cover or some notes. One is in memory at a time.
    largest = cache(lambda: max(_size(load(name)) for name in shown))
    return next(
        sheet
        for sheet in map(load, shown)
        if len(shown) == 1
        or _size(sheet) >= 100
        or _has_data(sheet)
        or 2 * _size(sheet) >= largest()
    )


def _size(sheet: CalamineSheet) -> float:
    return sheet.height * sheet.width * (1 if sheet.width > 1 else 0.01)


def _has_data(sheet: CalamineSheet) -> bool:
    """Whether a small sheet has several rows of numbers."""
    rows = sheet.to_python() if 1 < sheet.width <= 100 else []
    numeric = sum(any(type(cell) in (int, float) for cell in row) for row in rows)
    return numeric >= max(4, 0.7 * len(rows))
