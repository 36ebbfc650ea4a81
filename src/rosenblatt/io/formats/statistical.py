"""The files of Stata, SPSS and SAS. A variable with value labels is a category."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa

from rosenblatt.core.errors import DataError, require_extra
from rosenblatt.core.messages import listed, quoted
from rosenblatt.core.warnings import warn
from rosenblatt.io.batches import BATCH_BYTES, Expected, Table, require_few_columns
from rosenblatt.io.cells import Category, Cells, as_text, is_number
from rosenblatt.io.formats.signatures import SAS_TRANSPORT, SPSS_DATA
from rosenblatt.io.memory import from_file_columns
from rosenblatt.io.options import Reading, find_columns, loose_name
from rosenblatt.io.spelling import tidy
from rosenblatt.io.streams import peek

PROGRAMS = {"stata": "Stata", "spss": "SPSS", "sas": "SAS"}
FEW_VALUES = 20

ValueLabels = Mapping[object, str]


def read(
    stream: BinaryIO, path: str, file: str, kind: str, reading: Reading, expected: Expected | None
) -> Table:
    data, labels = _load(stream, path, file, kind, reading.encoding)
    require_few_columns(len(names := list(data)), file)
    numeric = {loose_name(names[j]) for j in find_columns(reading.numeric, names)}
    numeric |= {*map(loose_name, expected.numeric if expected else ())}
    stated = {names[j] for j in find_columns(reading.categorical, names)}

    categories: dict[int, Category] = {}

    def column(j: int, name: str) -> Cells:
        cells = data.pop(name)
        cells = cells if isinstance(cells, pa.Array) else pa.array(cells, from_pandas=True)
        cells = _whole_if_possible(cells)
        values = cells.drop_null().unique().to_pylist() if name in labels else []
        named = [x for x in values if x in labels[name] and x not in reading.marks.numbers]
        if not named or loose_name(name) in numeric:
            return cells
        measured = is_number(cells) and len(values) > max(FEW_VALUES, 2 * len(named))
        if measured and not expected and name not in stated:
            shown = listed([f"{x} ({quoted(labels[name][x])})" for x in named], 5)
            warn(
                f"Column {quoted(name)} is read as numbers, since it has labels only for {shown}; "
                "see --missing and --categorical."
            )
            return cells
        cells, categories[j] = _labelled(cells, labels[name], reading)
        return cells

    size = max(64, BATCH_BYTES // (8 * max(1, len(names))))
    columns = [column(j, name) for j, name in enumerate(names)]
    table = from_file_columns(tuple(names), columns, file, size)
    return replace(table, notes=(PROGRAMS[kind],), categories=categories)


def _load(
    stream: BinaryIO, path: str, file: str, kind: str, encoding: str | None
) -> tuple[dict[str, Any], dict[str, ValueLabels]]:
    """The columns, with each program's own missing values empty, and their value labels."""
    require_extra("stats", "pyreadstat", f"reading a file of {PROGRAMS[kind]}")
    import pyreadstat

    head = peek(stream, 32)
    reader = {
        "stata": pyreadstat.read_dta,
        "spss": pyreadstat.read_sav if head.startswith(SPSS_DATA) else pyreadstat.read_por,
        "sas": pyreadstat.read_xport
        if head.startswith(SAS_TRANSPORT)
        else pyreadstat.read_sas7bdat,
    }[kind]
    options = {"encoding": encoding} if encoding and reader is not pyreadstat.read_por else {}
    try:
        data, about = reader(stream, output_format="dict", **options)
        labels = about.variable_value_labels
        if kind == "sas" and (catalog := _catalog(Path(path))):
            formats = pyreadstat.read_sas7bcat(catalog, output_format="dict")[1].value_labels
            labels = {name: formats.get(x, {}) for name, x in about.variable_to_label.items()}
    except (
        pyreadstat.ReadstatError,
        pyreadstat.PyreadstatError,
        ValueError,
        OverflowError,
    ) as error:
        hint = ""
        if "encoding" in str(error) or isinstance(error, UnicodeError):
            hint = "; give its --encoding"
        raise DataError(f"{file} cannot be read as {PROGRAMS[kind]}: {error}{hint}") from None
    for name in (x for x, stored in about.readstat_variable_types.items() if stored == "float"):
        with suppress(pa.ArrowException):  # Dates may be stored so too.
            data[name] = pa.array(data[name], pa.float32(), from_pandas=True)
    return {name or "": cells for name, cells in data.items()}, labels


def _catalog(path: Path) -> Path | None:
    """SAS keeps value labels in a file of their own."""
    beside = (
        path.with_name(path.name.partition(".")[0] + ".sas7bcat"),
        path.with_name("formats.sas7bcat"),
    )
    return next(filter(Path.is_file, beside), None)


def _whole_if_possible(cells: Cells) -> Cells:
    """SPSS and SAS store 1 as 1.0."""
    with suppress(pa.ArrowInvalid):
        return cells.cast(pa.int64()) if pa.types.is_floating(cells.type) else cells
    return cells


def _labelled(cells: Cells, labels: ValueLabels, reading: Reading) -> tuple[Cells, Category]:
    """A value with no label stands for itself. A mark hides the code, never the label."""
    coded = cells.dictionary_encode()
    values = zip(coded.dictionary.to_pylist(), as_text(coded.dictionary).to_pylist(), strict=True)
    marked = reading.marks.numbers
    levels = {x: None if x in marked else labels.get(x) or text for x, text in values}
    # Another file of a folder may have codes that this one only declares.
    declared = {x: text for x, text in labels.items() if isinstance(x, str) != is_number(cells)}
    named: dict[Any, str | None] = declared | levels
    codes: dict[str, Any] = {}
    for code in sorted(named):
        if level := tidy(named[code] or ""):
            codes[level] = None if level in codes else code
    cells = pa.array(list(levels.values()), pa.string()).take(coded.indices).dictionary_encode()
    return cells, Category(list(codes), codes)
