"""Excel and OpenDocument workbooks."""

import re
import zipfile
from typing import Any, BinaryIO

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import listed, quoted
from rosenblatt.io.batches import Expected, Table
from rosenblatt.io.formats.layout import SAMPLE_ROWS, filled, find_layout
from rosenblatt.io.reading import Reading

MAX_CELLS = 50_000_000
MAX_UNPACKED = 2**31


def read(stream: BinaryIO, file: str, reading: Reading, expected: Expected | None) -> Table:
    try:
        _require_modest_size(stream, file)
        stream.seek(0)
        book = CalamineWorkbook.from_filelike(stream)
        sheet = _choose_sheet(book, file, reading.sheet)
        top, rows = (sheet.start or (0, 0))[0], sheet.to_python()
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, RuntimeError) as error:
        raise DataError(f"{file} cannot be read as a workbook: {error}") from None
    lines = [(top + i + 1, list(map(_as_typed, row))) for i, row in enumerate(rows)]
    lines = [line for line in lines if filled(line[1]) and line[0] > (reading.skip or 0)]
    layout = find_layout(lines[:SAMPLE_ROWS], file, reading, expected)
    count = len(book.sheet_names)
    notes = (f"sheet {quoted(sheet.name)}" + f" of {count}" * (count > 1), *layout.notes)
    return Table(file, layout.header, iter([layout.batch(lines, file)]), notes)


def _as_typed(value: Any) -> str:
    """The shortest decimal for a float is the one that was typed."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value).upper() if isinstance(value, bool) else str(value)


def _choose_sheet(book: Any, file: str, wanted: str | int | None) -> Any:
    names = book.sheet_names
    if wanted is not None:
        numbered = {str(i + 1): name for i, name in enumerate(names)}
        name = (numbered | {name.casefold(): name for name in names}).get(str(wanted).casefold())
        if name is None:
            raise DataError(f"{file} has no sheet {quoted(wanted)}; it has {listed(names)}")
        return book.get_sheet_by_name(name)
    shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    sheets = [book.get_sheet_by_name(name) for name in shown or names]
    if not sheets:
        raise DataError(f"{file} has no sheets")
    # The first sheet, unless it is only a cover or some notes.
    sizes = [sheet.height * sheet.width * (1 if sheet.width > 1 else 0.01) for sheet in sheets]
    enough = min(max(sizes) / 2, 100)
    return next(s for s, n in zip(sheets, sizes, strict=True) if n >= enough or _has_data(s))


def _has_data(sheet: Any) -> bool:
    """Whether a small sheet has several rows of numbers."""
    rows = sheet.to_python() if 1 < sheet.width <= 100 else []
    numeric = sum(any(type(cell) in (int, float) for cell in row) for row in rows)
    return numeric >= max(4, 0.7 * len(rows))


def _require_modest_size(stream: BinaryIO, file: str) -> None:
    """A sheet is laid out in full, so one stray cell in a far corner would fill the memory."""
    if not zipfile.is_zipfile(stream):
        return
    with zipfile.ZipFile(stream) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
            raise DataError(f"{file} unpacks to more than the limit of {MAX_UNPACKED:,} bytes")
        for name in archive.namelist():
            with archive.open(name) as member:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', member.read(4096))
            if corner:
                width = sum((c - 64) * 26**i for i, c in enumerate(corner[1][::-1]))
                if width * int(corner[2]) > MAX_CELLS:
                    raise DataError(
                        f"{file} has a sheet that reaches cell {(corner[1] + corner[2]).decode()}, "
                        f"past the limit of {MAX_CELLS:,} cells"
                    )
