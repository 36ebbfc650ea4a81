"""Weka's ARFF files, dense or sparse, with or without a weight for each row."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import TextIO

import numpy as np

from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import listed, quoted
from rosenblatt.io.batches import Batch, Table, require_few_columns
from rosenblatt.io.cells import Category
from rosenblatt.io.formats.layout import Layout
from rosenblatt.io.spelling import PLAIN, tidy
from rosenblatt.io.streams import chunks

Lines = Iterator[tuple[int, str]]

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)")
_BEFORE_COMMENT = re.compile(rf"(?:(?<![^\s,{{])(?:{_QUOTED})|[^%])*+")
_TOKEN = re.compile(rf"{_QUOTED}|[^\s,]+")
_CELL = re.compile(rf"(?:^|,)\s*((?:\d+\s+)?(?:{_QUOTED})(?=\s*(?:,|$))|[^,]*)\s*")
_WEIGHT = re.compile(r"\{([^{}'\"]*)\}$")
_KINDS = dict.fromkeys(["numeric", "real", "integer"], "numeric")
_KINDS |= {"date": "date", "string": "words", "relational": "nested"}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: str
    zero: str = "0"
    """What a sparse row means by leaving it out."""
    levels: frozenset[str] | None = None
    order: list[str] | None = None
    """The levels as they are declared."""


def resembles(head: str) -> bool:
    return bool(re.match(r"(?i)(\s*+%.*+)*+\s*@(relation|attribute)\b", head))


def read(stream: TextIO, file: str) -> Table:
    every = (line for text in chunks(stream, file) for line in text.removesuffix("\n").split("\n"))
    lines = ((number, line) for number, line in enumerate(map(_uncommented, every), 1) if line)
    attributes = _attributes(lines, file)
    layout = Layout(tuple(x.name for x in attributes), len(attributes), 0, ("ARFF",))
    declared, zeros = dict(enumerate(x.kind for x in attributes)), [x.zero for x in attributes]

    def batches() -> Iterator[Batch]:
        while attributes and (some := list(islice(lines, 2**20 // len(attributes)))):
            rows, weights = [], {}
            for number, line in some:
                values, weights[number] = _without_weight(line, where := f"{file}, line {number}")
                rows.append((number, _row(values, zeros, where)))
            batch = replace(layout.batch(rows, file), declared=declared)
            _require_declared(batch, attributes)
            given = np.array([weights[number] for number in batch.places.numbers.tolist()])
            yield replace(batch, weights=given) if np.any(given != 1) else batch

    categories = {j: Category(x.order) for j, x in enumerate(attributes) if x.order}
    return Table(file, layout.header, batches(), layout.notes, categories=categories)


def _attributes(lines: Lines, file: str) -> list[_Attribute]:
    """From the lines up to @data. Those inside a relational attribute are passed over."""
    found: list[_Attribute] = []
    depth = 0
    for number, line in lines:
        keyword = re.split(r"[\s,]", line, maxsplit=1)[0].lower()
        if keyword == "@data":
            break
        if keyword == "@end" and depth:
            depth -= 1
        elif (parts := _ATTRIBUTE.match(line)) and (attribute := _attribute(*parts.groups())):
            found += [] if depth else [attribute]
            depth += attribute.kind == "nested"
            require_few_columns(len(found), file)
        elif not keyword.startswith("@relation"):
            raise DataError(f"{file}, line {number}: {quoted(line)} is not an ARFF declaration")
    return found


def _attribute(name: str, kind: str) -> _Attribute | None:
    if not kind.startswith("{"):
        known = _KINDS.get(re.split("[^a-z]", kind.lower())[0])
        return _Attribute(_unquoted(name), known) if known else None
    inside = kind[1:].rpartition("}")[0]
    cells, tokens = _cells(inside), _TOKEN.findall(inside)
    declared = list(map(_unquoted, cells if "," in inside else tokens))
    levels = frozenset(map(_unquoted, cells + tokens))
    zero = declared[0] if declared else ""
    return _Attribute(_unquoted(name), "categorical", zero, levels, list(map(tidy, declared)))


def _without_weight(line: str, where: str) -> tuple[str, float]:
    if not line.endswith("}") or not (found := _WEIGHT.search(line, 1)):
        return line, 1.0
    if not (re.fullmatch(PLAIN, text := found[1].strip()) and 0 <= float(text) < math.inf):
        raise DataError(f"{where}: the weight {quoted(text)} is not a number of 0 or more")
    return line[: found.start()].rstrip().removesuffix(","), float(text)


def _row(line: str, zeros: list[str], where: str) -> list[str]:
    """Weka parts values by commas or blanks. Other programs leave blanks in values unquoted."""
    if not line.startswith("{"):
        cells = _cells(line)
        if len(cells) != len(zeros) and len(tokens := _TOKEN.findall(line)) == len(zeros):
            cells = tokens
        return list(map(_value, cells))
    cells, inside = zeros.copy(), line[1:].rstrip().removesuffix("}")
    tokens = _TOKEN.findall(inside)
    pairs = [" ".join(tokens[i : i + 2]) for i in range(0, len(tokens), 2)]
    paired = len(tokens) % 2 == 0 and all(map(str.isdecimal, tokens[::2]))
    for pair in pairs if paired else filter(None, _cells(inside)):
        found = re.fullmatch(r"(\d{1,9})\s+(.*)", pair)
        if not found or int(found[1]) >= len(cells):
            raise DataError(f"{where}: {quoted(pair)} is not a column and value")
        cells[int(found[1])] = _value(found[2])
    return cells


def _require_declared(batch: Batch, attributes: list[_Attribute]) -> None:
    for cells, attribute in zip(batch.columns, attributes, strict=True):
        if (levels := attribute.levels) is None:
            continue
        for value in cells.unique().to_pylist():
            if value and value not in levels:
                raise DataError(
                    f"{batch.places.name(cells.index(value).as_py())}, column "
                    f"{quoted(attribute.name)}: {quoted(value)} is not among the declared values, "
                    f"{listed(sorted(map(quoted, levels)))}"
                )


def _uncommented(line: str) -> str:
    if "%" in line and (before := _BEFORE_COMMENT.match(line)):
        line = before[0]
    return line.strip()


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in _CELL.findall(" " + line)]


def _value(cell: str) -> str:
    return "" if cell == "?" else _unquoted(cell)


def _unquoted(cell: str) -> str:
    if not (cell.startswith(("'", '"')) and re.fullmatch(_QUOTED, cell)):
        return cell
    return re.sub(r"\\(.)", lambda m: _ESCAPES.get(m[1], m[1]), cell[1:-1])
