"""JSON Lines: an object on each line. A number means the decimal that is written, as in a CSV."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice, starmap
from typing import Any, TextIO

import numpy as np
import pyarrow as pa

from rosenblatt.core.errors import DataError
from rosenblatt.core.files import Json
from rosenblatt.core.messages import quoted
from rosenblatt.core.partitions import Spool
from rosenblatt.core.places import Places
from rosenblatt.core.progress import progress
from rosenblatt.io.batches import Batch, Table, require_few_columns
from rosenblatt.io.cells import Cells, text_cells
from rosenblatt.io.formats.signatures import not_read
from rosenblatt.io.spelling import SPACES, whole_characters
from rosenblatt.io.streams import chunks

MAX_CELLS = 2**26
"""Of a batch. Rows that each have other keys would lay out far more cells than they hold."""


class _Number(str):
    """As it is written."""


def _object(pairs: list[tuple[str, Any]]) -> Json:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("a key comes twice")
    return found


_decode = json.JSONDecoder(
    parse_float=_Number,
    parse_int=_Number,
    parse_constant=lambda name: None if name == "NaN" else _Number(name),
    object_pairs_hook=_object,
).decode


def resembles(head: str) -> bool:
    """Any JSON does, so that what is not in lines is refused by name."""
    lines = [line for line in map(str.strip, head.split("\n", 20)[:20]) if _is_data(line)]
    key = r"""\{\s*(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*')\s*:"""
    begun = re.match(rf'{key}|\[\s*{key}|\[\s*\[\s*["\d-]|\[[-\d"].*,.*\](\n|$)', "\n".join(lines))
    objects = sum(bool(re.match(key, line)) and line.endswith("}") for line in lines)
    return bool(begun) or 2 * objects > len(lines)


def _is_data(line: str) -> bool:
    return bool(line) and not line.startswith(("#", "//", "```"))


def read(stream: TextIO, file: str) -> Table:
    """Any line may bring a new key, so the whole file is read before its first batch is given."""
    stretches = (found for found in _stretches(stream, file) if found[0])
    if (first := next(stretches, None)) is None:
        raise DataError(f"{file} is empty")
    if len(first[0]) == 1 and first[0][0] and all(map(_is_whole_column, first[0][0].values())):
        raise _not_in_lines(file)
    usual = _names(first[0])
    kinds: dict[str, set[str | None]] = {name: set() for name in usual}

    def laid_out(rows: list[Json], places: Places) -> tuple[dict[str, Cells], Places]:
        keys = dict.fromkeys(chain.from_iterable(rows))
        kinds.update({key: set() for key in keys if key not in kinds})
        require_few_columns(len(kinds), file)
        _require_modest(len(rows), len(kinds), file)
        columns = {}
        for key in keys:
            cells, kind = _column([row.get(key) for row in rows])
            if cells.null_count < len(cells):
                columns[key] = cells
                kinds[key].add(kind)
        return columns, places

    with progress("Reading", "rows") as advance:

        def counted() -> Iterator[tuple[list[Json], Places]]:
            for rows, places in chain([first], stretches):
                advance(len(rows))
                yield rows, places

        held = Spool(starmap(laid_out, counted()))
    names = [name for name in kinds if name not in usual[-1:]] + usual[-1:]
    agreed = {j: next(iter(kinds[x])) for j, x in enumerate(names) if len(kinds[x]) == 1}
    declared = {j: kind for j, kind in agreed.items() if kind}

    def batch(columns: dict[str, Cells], places: Places) -> Batch:
        _require_modest(len(places), len(names), file)
        empty = pa.nulls(len(places), pa.large_string())
        return Batch([columns.get(name, empty) for name in names], places, declared=declared)

    header = tuple(map(whole_characters, names))
    return Table(file, header, starmap(batch, held), ("JSON Lines",), keyed=True)


def _require_modest(n_rows: int, n_keys: int, file: str) -> None:
    if n_rows * n_keys > MAX_CELLS:
        raise DataError(
            f"the lines of {file} have {n_keys:,} different keys, and each has few of them; "
            "save such data in the LIBSVM format"
        )


def _stretches(stream: TextIO, file: str) -> Iterator[tuple[list[Json], Places]]:
    first_line = 1
    for text in chunks(stream, file):
        lines = enumerate((line.strip(SPACES) for line in text.split("\n")), first_line)
        rows = {number: _row(line, number, file) for number, line in lines if _is_data(line)}
        yield list(rows.values()), Places(np.array(list(rows), int), "line", file)
        first_line += text.count("\n")


def _row(line: str, number: int, file: str) -> Json:
    if line.startswith("[") or line == "{":
        raise _not_in_lines(file, number, bool(re.fullmatch(r"\[[^[{]*\]", line)))
    try:
        if isinstance(row := _decode(line), dict):
            return row
        cause = "it is a lone value"
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", str(error)).lower()
    hint = "; if this is a table of text, give --format csv" if number == 1 else ""
    raise DataError(f"{file}, line {number} is not one JSON object ({cause}): {quoted(line)}{hint}")


def _not_in_lines(file: str, line: int = 1, of_arrays: bool = False) -> DataError:
    arguments = "..., lines=True" if of_arrays else "..."
    how = f"in Python, run pandas.read_json({arguments})"
    how += ".to_json('data.jsonl', orient='records', lines=True, double_precision=15)"
    return not_read(file, f"JSON without one object on each line (see line {line})", how)


def _is_whole_column(value: object) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and not _is_vector(value))


def _names(rows: Sequence[Json]) -> list[str]:
    """A row may lack keys, or have more. The key that is most often last is the usual label."""
    ends = Counter(name for row in rows for name in islice(reversed(row), 1))
    last = [name for name, _ in ends.most_common(1)]
    fullest: Json = max(rows, key=len)
    return [name for name in dict.fromkeys(chain(fullest, *rows)) if name not in last] + last


def _is_vector(value: object) -> bool:
    return isinstance(value, list) and {*map(type, value)} <= {_Number, type(None)}


def _column(values: list[Any]) -> tuple[Cells, str | None]:
    """The cells, and the kind that their types declare."""
    types = set(map(type, values)) - {type(None)}
    if types <= {_Number, str}:
        return text_cells(values), "words" if types == {str} else None
    if types == {bool}:
        return pa.array(values), "categorical"
    if types == {list} and all(x is None or _is_vector(x) for x in values):
        return pa.array(values, pa.large_list(pa.large_string())), "list"
    texts = [x if x is None or isinstance(x, str) else json.dumps(x) for x in values]
    nested = 2 * sum(isinstance(x, list | dict) for x in values) > len(values) - values.count(None)
    return text_cells(texts), "nested" if nested else None
