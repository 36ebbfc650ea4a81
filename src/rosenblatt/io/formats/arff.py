"""Weka's ARFF files, dense or sparse."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import TextIO

from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import quoted
from rosenblatt.io.batches import Batch, Table, require_few_columns
from rosenblatt.io.formats.layout import Layout, Line
from rosenblatt.io.streams import chunks

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)")
_CELL = re.compile(rf"(?:^|,)\s*((?:\d+\s+)?(?:{_QUOTED})(?=\s*(?:,|%|$))|[^,%]*)\s*(?:%.*)?")
_KINDS = {"numeric": "numeric", "real": "numeric", "integer": "numeric", "date": "date"}


def resembles(head: str) -> bool:
    return bool(re.match(r"(?i)(\s*+%.*+)*+\s*@(relation|attribute)\b", head))


def read(stream: TextIO, file: str) -> Table:
    every = (line for text in chunks(stream, file) for line in text.removesuffix("\n").split("\n"))
    stripped = enumerate(map(str.strip, every), 1)
    lines = ((number, line) for number, line in stripped if line and not line.startswith("%"))
    names: list[str] = []
    zeros: list[str] = []
    kinds: dict[int, str] = {}
    for number, line in lines:
        if line.lower().startswith("@data"):
            break
        if attribute := _ATTRIBUTE.match(line):
            kind = attribute[2]
            if kind.startswith("{"):
                kinds[len(names)] = "categorical"
            elif known := _KINDS.get(kind.split()[0].lower()):
                kinds[len(names)] = known
            names.append(_unquoted(attribute[1]))
            zeros.append(_unquoted(_cells(kind.strip("{}"))[0]) if kind.startswith("{") else "0")
            require_few_columns(len(names), file)
        elif not line.lower().startswith("@relation"):
            raise DataError(f"{file}, line {number}: {quoted(line)} is not an ARFF declaration")
    layout = Layout(tuple(names), len(names), 0, ("ARFF",))

    def row(number: int, line: str) -> Line:
        if not line.startswith("{"):
            return number, list(map(_unquoted, _cells(line)))
        cells = zeros.copy()
        for pair in filter(None, _cells(line[1:].removesuffix("}"))):
            found = re.fullmatch(r"(\d{1,9})\s+(.*)", pair)
            if not found or int(found[1]) >= len(cells):
                raise DataError(f"{file}, line {number}: {quoted(pair)} is not a column and value")
            cells[int(found[1])] = _unquoted(found[2])
        return number, cells

    def batches() -> Iterator[Batch]:
        while names and (some := list(islice(lines, 2**20 // len(names)))):
            yield replace(layout.batch((row(*line) for line in some), file), declared=kinds)

    return Table(file, layout.header, batches(), layout.notes)


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in _CELL.findall(" " + line)]


def _unquoted(cell: str) -> str:
    if not re.fullmatch(_QUOTED, cell):
        return cell
    return re.sub(r"\\(.)", lambda m: {"n": "\n", "t": "\t", "r": "\r"}.get(m[1], m[1]), cell[1:-1])
