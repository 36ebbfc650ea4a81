"""How far a workbook's sheets reach, found before the library lays them out."""

import re
import struct
from dataclasses import dataclass, field
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from rosenblatt.core.errors import DataError

MAX_CELLS = 50_000_000


FREE_CELLS, CELLS_A_FILLED = 2**23, 10
"""A sheet may span so many cells, or else so many for each one that is filled."""


Merge = tuple[int, int, int]
"""The column, and the first and last rows, of cells that are merged downwards. All from 0."""


_FILLED = re.compile(rb"<(?:\w+:)?c\s[^>]*?r=[\"']([A-Z]+)([0-9]+)[^>]*+(?<!/)>\s*<(?!/)")


@dataclass
class Extent:
    """How far a sheet reaches, from a look through it before it is laid out.

    The layout takes memory for every cell up to the last one that is filled, however far off.
    """

    height: int = 0
    width: int = 0
    filled: int = 0
    merges: list[Merge] = field(default_factory=list)

    def add(self, height: int, width: int, filled: int) -> None:
        self.height, self.width = max(self.height, height), max(self.width, width)
        self.filled += filled

    @property
    def limit(self) -> int:
        return min(MAX_CELLS, max(FREE_CELLS, CELLS_A_FILLED * self.filled))

    def require_modest(self, where: str) -> None:
        if self.height * self.width > self.limit:
            stray = "; clear any stray cell in that row or column" if self.limit < MAX_CELLS else ""
            raise DataError(
                f"{where} reaches cell {_letters(self.width)}{self.height}, past the limit of "
                f"{self.limit:,} cells for a sheet with {self.filled:,} filled{stray}"
            )


def scan_xlsx(archive: ZipFile, sheet: str) -> Extent:
    extent, rest = Extent(), b""
    with archive.open(_member_of(archive, sheet)) as stream:
        while more := stream.read(2**22):
            text = rest + more
            found = _FILLED.findall(text)
            rest = text[-256:]  # A cell that is counted twice does no harm.
            if found:
                columns, rows = map(set, zip(*found, strict=True))
                extent.add(max(map(int, rows)), max(map(_number, columns)), len(found))
    return extent


def _member_of(archive: ZipFile, sheet: str) -> str:
    members = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
    book, links = (
        ElementTree.fromstring(archive.read(members[name]))
        for name in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
    )
    entry = next(x for x in book.iterfind(".//{*}sheet") if x.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    target = {x.get("Id"): x.get("Target", "") for x in links}[link].lower()
    return members["xl/" + target.removeprefix("/").removeprefix("xl/")]


def scan_ods(content: IO[bytes]) -> dict[str, Extent]:
    """Here one element may stand for any number of rows or cells."""
    sheets: dict[str, Extent] = {}
    extent, top, height, left = Extent(), 0, 0, 0

    def begin(tag: str, attributes: dict[str, str]) -> None:
        nonlocal extent, top, height, left
        if tag in ("table:table-cell", "table:covered-table-cell"):
            width = int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes or "office:value" in attributes:
                extent.add(top + height, left + width, width * height)
            if (span := int(attributes.get("table:number-rows-spanned", 1))) > 1:
                extent.merges.append((left, top, top + span - 1))
            left += width
        elif tag == "table:table-row":
            top, left = top + height, 0
            height = int(attributes.get("table:number-rows-repeated", 1))
        elif tag == "table:table":
            extent, top, height = Extent(), 0, 0
            sheets[attributes.get("table:name", "")] = extent

    parser = expat.ParserCreate()
    parser.StartElementHandler = begin
    parser.ParseFile(content)
    return sheets


_XLS_BEGIN, _XLS_LOCKED, _XLS_SEVERAL = 0x809, 0x2F, 0xBD
_XLS_CELLS = {0x06, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E, _XLS_SEVERAL}
"""The kinds of record that hold a value. Each begins with its row and its column."""


def scan_xls(stream: IO[bytes]) -> list[Extent]:
    """The file is a row of records, in which each sheet has a beginning."""
    import olefile

    with olefile.OleFileIO(stream) as container:
        name = next(filter(container.exists, ["Workbook", "Book"]), None)
        content = container.openstream(name).read() if name else b""
    sheets, at = [Extent()], 0
    while at + 8 <= len(content):
        kind, size, row, column = struct.unpack_from("<4H", content, at)
        if kind == _XLS_LOCKED:
            break
        if kind == _XLS_BEGIN:
            sheets.append(Extent())
        elif kind in _XLS_CELLS:
            count = (size - 6) // 6 if kind == _XLS_SEVERAL else 1
            sheets[-1].add(row + 1, column + count, count)
        at += 4 + size
    return sheets


def scan_xlsb(content: bytes) -> Extent:
    """Of one sheet. A record of kind 0 begins a row, and those of 2 to 11 hold a value."""
    extent, at, row = Extent(), 0, 0
    while at < len(content):
        kind, at = _varying_integer(content, at)
        size, at = _varying_integer(content, at)
        first = int.from_bytes(content[at : at + 4], "little")
        if kind == 0:
            row = first
        elif 2 <= kind <= 11:
            extent.add(row + 1, first + 1, 1)
        at += size
    return extent


def _varying_integer(content: bytes, at: int) -> tuple[int, int]:
    """Up to four bytes of seven bits each, and the place after them."""
    value = 0
    for k, byte in enumerate(content[at : at + 4]):
        value |= (byte & 0x7F) << 7 * k
        if byte < 0x80:
            return value, at + k + 1
    return value, at + 4


def _number(letters: bytes) -> int:
    return sum((letter - 64) * 26**i for i, letter in enumerate(letters[::-1]))


def _letters(number: int) -> str:
    return _letters((number - 1) // 26) + chr(65 + (number - 1) % 26) if number else ""
