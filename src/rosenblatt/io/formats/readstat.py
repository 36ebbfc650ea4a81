"""The variables of a Stata, SPSS or SAS file, as they are stored.

One damaged byte can crash the library that reads them, so it runs in a process of its own. That
process imports this module, which therefore needs no Arrow.
"""

import codecs
import io
import re
import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.deadline import Deadline, in_child
from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import plain

SECONDS, BYTES_A_SECOND = 20, 50_000
"""Damage can also send the library round a loop. A sound file takes a small part of this time."""
PACKING = 1000
"""No compression of SPSS or SAS puts more cells than this in a byte."""
CARD = 80
"""A SAS transport file is made of records of so many bytes."""

ValueLabels = Mapping[Any, str]


@dataclass(frozen=True)
class Variable:
    name: str
    values: Array | list[str | None]
    """Numbers have NaN for each of the program's own missing values."""
    format: str
    measure: str
    """SPSS's "scale", "ordinal" or "nominal", or else "unknown"."""
    labels: ValueLabels
    label_set: str | None
    """The name under which a SAS catalog has its labels."""


@dataclass(frozen=True)
class Stored:
    variables: list[Variable]
    label_sets: Mapping[str, ValueLabels]
    weight: str | None
    """The variable by which the rows are weighted."""
    assumed_encoding: str | None
    """If neither the file nor the caller named one."""


def load(content: bytes, reader: str, encoding: str | None, failure: str) -> Stored:
    """`reader` is one of pyreadstat's, such as "dta". `failure` begins the message of an error."""
    deadline = Deadline(SECONDS + _most_cells(content, reader) / BYTES_A_SECOND)
    try:
        found = in_child(_attempt, deadline, content, reader, encoding)
    except ChildProcessError:
        found = "it crashed the reader, so it is damaged, or else too large for the memory"
    except TimeoutError:
        found = "reading it did not end, so it is damaged"
    if isinstance(found, str):
        raise DataError(f"{failure}: {plain(found)}")
    return found


def _attempt(content: bytes, reader: str, encoding: str | None) -> Stored | str:
    """What is stored, or why it cannot be read."""
    try:
        return _read(content, reader, encoding)
    except DataError as error:
        return str(error)
    except MemoryError:
        return "it is damaged, or else too large for the memory"
    except Exception as error:  # A damaged file makes the library raise almost anything.
        if isinstance(error, UnicodeError) or "encoding" in str(error):
            return f"{error}; if it is not damaged, give its --encoding"
        return f"it is damaged, or is another kind of file ({error})"


def _read(content: bytes, reader: str, encoding: str | None) -> Stored:
    import pyreadstat

    def read(**options: object) -> Any:
        if encoding:  # Latin-1 passes every byte through, for Python to decode.
            options["encoding"] = "ISO-8859-1"
        call = getattr(pyreadstat, f"read_{reader}")
        return call(io.BytesIO(content), output_format="dict", **options)

    text = _decoder(encoding)

    def decoded(labels: ValueLabels) -> ValueLabels:
        return {text(x) if isinstance(x, str) else x: text(labels[x] or "") for x in labels}

    if reader == "sas7bcat":
        sets = read()[1].value_labels
        return Stored([], {name: decoded(labels) for name, labels in sets.items()}, None, None)

    about = read(metadataonly=True)[1]  # The library sets memory aside for all that this claims.
    if (about.number_rows or 0) * about.number_columns > _most_cells(content, reader):
        raise DataError(
            f"it is damaged or cut short, since it is too small for its {about.number_rows:,} rows"
        )
    data, about = read(disable_datetime_conversion=True)
    if reader == "xport":
        _require_whole_rows(content, sum(about.variable_storage_width.values()))

    def variable(name: str) -> Variable:
        stored, values = about.readstat_variable_types[name], data.pop(name)
        if stored != "string":
            values = np.array(values, np.float32 if stored == "float" else np.float64)
        elif encoding:
            values = [x and text(x) for x in values]
        return Variable(
            text(name or ""),
            values,
            about.original_variable_types.get(name) or "",
            about.variable_measure.get(name, "unknown"),
            decoded(about.variable_value_labels.get(name, {})),
            about.variable_to_label.get(name),
        )

    variables = list(map(variable, list(data)))
    assumed = None if encoding or about.file_encoding else _assumed_encoding(content, reader)
    return Stored(variables, {}, _weight(content, reader, variables), assumed)


def _most_cells(content: bytes, reader: str) -> int:
    packed = reader == "sas7bdat" or content.startswith(b"$FL3")
    return len(content) * (PACKING if packed else 1)


def _decoder(encoding: str | None) -> Callable[[str], str]:
    """These programs cut a long text at a byte, so half a character at its end is passed over."""
    if encoding is None:
        return str
    decoder = codecs.getincrementaldecoder(encoding)
    return lambda text: decoder().decode(text.encode("latin-1"))


def _assumed_encoding(content: bytes, reader: str) -> str | None:
    if reader == "dta":  # From format 118, its text is UTF-8.
        is_unicode = re.match(b"<stata_dta><header><release>(11[89]|1[2-9])", content)
        return None if is_unicode else "windows-1252"
    return None if reader == "por" else "utf-8"


def _require_whole_rows(content: bytes, width: int) -> None:
    """A transport file does not count its rows, but after the last it has only blanks."""
    if len(content) % CARD:
        raise DataError(f"it is cut short: its size is no multiple of {CARD} bytes")
    start = content.index(b"HEADER RECORD*******OBS") + CARD
    rest = (len(content) - start) % max(1, width)
    if b"HEADER RECORD*******MEMB" in content[start:]:
        raise DataError("it holds several data sets; export the one that you need alone")
    if rest >= CARD or content[len(content) - rest :].strip(b" \0"):
        raise DataError("it is cut short in the middle of a row")


def _weight(content: bytes, reader: str, variables: list[Variable]) -> str | None:
    """The library does not tell which variable an SPSS file is weighted by."""
    if reader == "por":
        head = re.sub(b"[\r\n]", b"", content[:4096])
        found = re.search(b"4[0-9A-T]+/(?:5[0-9A-T]+/)?6([0-9A-T])/(.*)", head)
        return found[2][: int(found[1], 30)].decode("latin-1") if found else None
    if reader != "sav":
        return None
    order = "<" if content[64] else ">"
    (index,) = struct.unpack_from(f"{order}i", content, 76)
    at, numbers = 176, 0
    for _ in range(index):  # A record for each 8 bytes of a row, of which a string has several
        record, width, has_label, n_missing = struct.unpack_from(f"{order}4i", content, at)
        if record != 2:
            raise DataError("it is damaged, since its weight is no variable")
        numbers, at = numbers + (width == 0), at + 32
        if has_label:
            at += 4 + -(-struct.unpack_from(f"{order}i", content, at)[0] // 4) * 4
        at += 8 * abs(n_missing)
    numeric = [x.name for x in variables if isinstance(x.values, np.ndarray)]
    return numeric[numbers - 1] if numbers else None
