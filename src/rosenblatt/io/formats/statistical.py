"""The files of Stata, SPSS and SAS, with all that they declare of their variables."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

from rosenblatt.core.errors import DataError, require_extra
from rosenblatt.core.labels import label_text
from rosenblatt.core.messages import listed, plain, quoted
from rosenblatt.core.warnings import warn
from rosenblatt.io.batches import BATCH_BYTES, Batch, Expected, Table, require_few_columns
from rosenblatt.io.cells import Category, Cells, as_text, is_number
from rosenblatt.io.formats import readstat
from rosenblatt.io.formats.dates import as_dates, date_unit
from rosenblatt.io.formats.readstat import Stored, ValueLabels, Variable
from rosenblatt.io.formats.signatures import SAS_TRANSPORT, SPSS_DATA
from rosenblatt.io.memory import from_file_columns
from rosenblatt.io.options import Names, Reading, find_columns, loose_name
from rosenblatt.io.spelling import loosely, tidy

PROGRAMS = {"stata": "Stata", "spss": "SPSS", "sas": "SAS"}
FEW_VALUES = 20


@dataclass(frozen=True)
class Wanted:
    """What the caller, or a model, asks of one variable."""

    numbers: bool
    levels: bool
    is_label: bool
    knows: Callable[[str], bool]
    """Whether a model has this level."""


def read(
    stream: BinaryIO, path: str, file: str, kind: str, reading: Reading, expected: Expected | None
) -> Table:
    stored = _load(stream.read(), path, file, kind, reading.encoding)
    names = [x.name for x in stored.variables]
    require_few_columns(len(names), file)
    if stored.assumed_encoding and not all(map(_is_ascii, stored.variables)):
        warn(
            f"{file} does not say how its text is encoded, and is read as "
            f"{stored.assumed_encoding}. If that garbles it, give --encoding."
        )
    numeric, categorical, ignored, label = (
        _named(spec, names)
        for spec in (reading.numeric, reading.categorical, reading.ignore, reading.label or ())
    )
    weight = names.index(stored.weight) if stored.weight in names else None
    weight = None if weight in ignored | label else weight
    label = label or {max({*range(len(names))} - ignored - {weight}, default=0)}
    trained = {*map(loose_name, expected.numeric if expected else ())}

    def column(j: int, name: str) -> tuple[Cells, Category | None]:
        wanted = Wanted(
            numbers=j in numeric or j == weight or loose_name(name) in trained,
            levels=j in categorical or expected is not None,
            is_label=j in label,
            knows=lambda cell: expected is not None and expected.knows(name, cell),
        )
        return _column(stored.variables[j], kind, wanted, reading.marks.numbers)

    found = [column(j, name) for j, name in enumerate(names)]
    size = max(64, BATCH_BYTES // (8 * max(1, len(names))))
    table = from_file_columns(tuple(names), [cells for cells, _ in found], file, size)
    categories = {j: category for j, (_, category) in enumerate(found) if category}
    table = replace(table, notes=(PROGRAMS[kind],), categories=categories)
    if weight is None:
        return table
    return replace(table, weights=weight, batches=(_weighted(x, weight) for x in table.batches))


def _named(spec: Names, names: list[str]) -> set[int]:
    """A name that is not here is refused later, unless this is only a test file."""
    with suppress(DataError):
        return set(find_columns(spec, names))
    return set()


def _load(content: bytes, path: str, file: str, kind: str, encoding: str | None) -> Stored:
    require_extra("stats", "pyreadstat", f"reading a file of {PROGRAMS[kind]}")
    reader = {
        "stata": "dta",
        "spss": "sav" if content.startswith(SPSS_DATA) else "por",
        "sas": "xport" if content.startswith(SAS_TRANSPORT) else "sas7bdat",
    }[kind]
    encoding = None if reader == "por" else encoding  # It has its own table of characters.
    stored = readstat.load(content, reader, encoding, f"{file} cannot be read as {PROGRAMS[kind]}")
    if kind != "sas" or not (catalog := _catalog(Path(path))):
        return stored
    failure = f"{plain(catalog)}, the catalog of value labels beside the data, cannot be read"
    sets = readstat.load(catalog.read_bytes(), "sas7bcat", encoding, failure).label_sets
    labelled = [replace(x, labels=sets.get(x.label_set or "", {})) for x in stored.variables]
    return replace(stored, variables=labelled)


def _catalog(path: Path) -> Path | None:
    """SAS keeps value labels in a file of their own."""
    beside = (
        path.with_name(path.name.partition(".")[0] + ".sas7bcat"),
        path.with_name("formats.sas7bcat"),
    )
    return next(filter(Path.is_file, beside), None)


def _is_ascii(variable: Variable) -> bool:
    texts = filter(None, variable.values) if isinstance(variable.values, list) else ()
    return all(map(str.isascii, chain([variable.name], variable.labels.values(), texts)))


def _weighted(batch: Batch, j: int) -> Batch:
    """As in SPSS, a row whose weight is missing or negative is absent."""
    weights = batch.columns[j].cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    return replace(batch, weights=np.where((weights > 0) & (weights < np.inf), weights, 0))


def _column(
    variable: Variable, program: str, wanted: Wanted, marked: list[float]
) -> tuple[Cells, Category | None]:
    """`marked` are the numbers that stand for a missing cell."""
    cells = _whole_if_possible(pa.array(variable.values, from_pandas=True))
    if wanted.numbers:
        return cells, None
    if isinstance(variable.values, np.ndarray) and (unit := date_unit(program, variable.format)):
        if wanted.levels and any(map(wanted.knows, as_text(cells.unique()).to_pylist())):
            return cells, None
        return as_dates(variable.values, program, unit), None

    named = variable.measure in ("nominal", "ordinal")
    values = cells.drop_null().unique().to_pylist() if variable.labels or named else []
    values = [x for x in values if x not in marked]
    labelled = [x for x in values if x in variable.labels]
    if not labelled:  # Two levels make the same model as a number does.
        is_category = named and is_number(cells) and len(values) > 2 and not marked
        return cells.dictionary_encode() if is_category else cells, None
    if is_number(cells) and not wanted.levels and _is_measured(variable, values, wanted.is_label):
        shown = listed([f"{x} ({quoted(variable.labels[x])})" for x in labelled], 5)
        warn(
            f"Column {quoted(variable.name)} is read as numbers, though it has labels for "
            f"{shown}; see --missing and --categorical."
        )
        return cells, None
    return _labelled(cells, variable.labels, wanted, marked)


def _is_measured(variable: Variable, values: list[Any], is_label: bool) -> bool:
    """Whether numbers are amounts, although some have labels."""
    labelled = sum(x in variable.labels for x in values)
    if variable.measure == "unknown":
        return len(values) > max(FEW_VALUES, 2 * labelled)
    only_names = labelled == len(values) and (is_label or len(values) <= 2)
    return variable.measure == "scale" and not only_names


def _whole_if_possible(cells: Cells) -> Cells:
    """SPSS and SAS store 1 as 1.0."""
    with suppress(pa.ArrowInvalid):
        return cells.cast(pa.int64()) if pa.types.is_floating(cells.type) else cells
    return cells


def _labelled(
    cells: Cells, labels: ValueLabels, wanted: Wanted, marked: list[float]
) -> tuple[Cells, Category]:
    """Each code is a level. One with no label stands for itself, and a mark hides the code."""
    coded = cells.dictionary_encode()
    present = coded.dictionary.to_pylist()
    texts = dict(zip(present, as_text(coded.dictionary).to_pylist(), strict=True))
    # Another file of a folder may have codes that this one only declares.
    declared = (x for x in labels if isinstance(x, str) != is_number(cells) and x == x)
    texts = {x: label_text(x) for x in declared if x is not None} | texts
    names = {x: tidy(labels.get(x) or texts[x]) for x in sorted(texts) if x not in marked}
    uses = Counter(map(loosely, names.values()))

    def level(code: Any) -> str:
        """A model may know it from a file in which its label was unshared, or was absent."""
        name = names[code]
        own = f"{name} ({texts[code]})" if name and uses[loosely(name)] > 1 else name
        return next(filter(wanted.knows, (own, name, texts[code])), own)

    levels = {code: level(code) for code in names}
    cells = pa.array(list(map(levels.get, present)), pa.string()).take(coded.indices)
    codes = {name: code for code, name in levels.items() if name}
    return cells.dictionary_encode(), Category(list(codes), codes)
