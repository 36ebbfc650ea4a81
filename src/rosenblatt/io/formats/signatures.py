"""What a file's first bytes say it is: a format that we read, or one that we only know."""

import re
import zipfile
from contextlib import suppress
from typing import BinaryIO

from rosenblatt.core.errors import DataError
from rosenblatt.io.options import Format
from rosenblatt.io.streams import peek

SAS_DATA = b"\0" * 12 + b"\xc2\xea\x81\x60"
SAS_TRANSPORT = b"HEADER RECORD*******LIB"
SPSS_DATA = b"$FL"

_READ: dict[bytes, Format] = {
    b"PAR1": "parquet",
    b"PK\x03\x04|\xd0\xcf\x11\xe0": "excel",
    b"\x93NUMPY": "numpy",
    b"<stata_dta>|[\x68-\x73][\x01\x02]\x01[\0\x01]": "stata",
    rb"\$FL[23]@\(#\)|.{40}ASCII SPSS PORT FILE": "spss",
    SAS_DATA + b"|" + re.escape(SAS_TRANSPORT): "sas",
}

_PANDAS = "in Python, run pandas.{}(...).to_parquet('data.parquet')"
_UNPACK = "unpack it first; gzip, bzip2 and xz need no unpacking"
_KNOWN = {
    b"[XB]\n\0\0\0[\2\3]|B\n[\2\3]\0\0\0|A\n[23]\n[0-9]{6}\n[0-9]{6}\n": (
        "an R object (.rds)",
        "in R, run write.csv(readRDS(...), 'data.csv')",
    ),
    b"RD[XAB][23]\n[XAB]\n": ("an R workspace (.RData)", "in R, load it and use write.csv"),
    b"\x80[\2-\5]|ccopy_reg\n|cpandas[.]|cnumpy[.]|\\([dl]p0\n": (
        "a pickle, which can run code",
        "if you trust it, then " + _PANDAS.format("read_pickle"),
    ),
    b"ARROW1\0\0|FEA1\0": ("a Feather or Arrow file", _PANDAS.format("read_feather")),
    b"\x89HDF": ("an HDF5 file", _PANDAS.format("read_hdf")),
    b"ORC[\0-\x08\x11]|ORC\n[\0-\x08]": ("an ORC file", _PANDAS.format("read_orc")),
    b"Obj\1": (
        "an Avro file",
        "in Python, run polars.read_avro(...).write_parquet('data.parquet')",
    ),
    b"SQLite format 3\0": ("an SQLite database", "export a table with sqlite3 -header -csv"),
    b"MATLAB [57]\\.[0-9] MAT": ("a MATLAB file", "in MATLAB, use writetable or writematrix"),
    b"\0{12}\xc2\xea\x81\x63": ("a SAS catalog of formats", "give the .sas7bdat file beside it"),
    rb"\*\*COMPRESSED\*\*": (
        "a SAS CPORT file",
        "in SAS, run PROC CIMPORT, and give the .sas7bdat",
    ),
    b"%PDF-": ("a PDF document", "copy its table into a spreadsheet, and save that"),
    b"(\xef\xbb\xbf)?\\s*<(?i:\\?xml |!doctype html|html[ >]|table[ >])": (
        "XML or HTML",
        "open it in a spreadsheet, and save that as .xlsx or CSV",
    ),
    b"[(]\xb5\x2f\xfd": ("packed with Zstandard", _UNPACK),
    b"7z\xbc\xaf\x27\x1c": ("a 7-Zip archive", _UNPACK),
    b"Rar!\x1a\x07": ("a RAR archive", _UNPACK),
    b".{257}ustar[\0 ][0 ]": ("a tar archive", "unpack it, and give the folder"),
}
_ZIPPED = {
    "meta.npy": ("a saved model", "to use it, give it to predict before the data"),
    "word/document.xml": ("a Word document", "copy its table into a spreadsheet, and save that"),
    "Index/Document.iwa": ("an Apple Numbers file", "export it as CSV or for Excel"),
}
_VALUE = r"[^\W\d][^\s:|]*:[-+]?\.?\d\S*"
_LINES = {
    r"__label__\S+ .*": (
        "in fastText's format",
        r"make it two columns with sed -E 's/^__label__([^ ]+) /\1\t/', and give --label 1",
    ),
    rf"[-+]?\d[^|\t]{{0,40}}(\|.* {_VALUE}( .*)?| \|[^\W\d]\w* .*)": (
        "in Vowpal Wabbit's format",
        "write it as JSON Lines, with a key for each feature, or in the LIBSVM format",
    ),
}
"""Formats of text, by what each of their lines is like."""


def refuse_known_text(head: str, file: str) -> None:
    lines = [line[:500].rstrip() for line in head.split("\n", 20)[:20] if line.strip()]
    for pattern, known in _LINES.items():
        if 2 * sum(bool(re.fullmatch(pattern, line)) for line in lines) > len(lines):
            raise not_read(file, *known)


def binary_format(stream: BinaryIO, file: str) -> Format | None:
    """None for what may be a table in text."""
    head = peek(stream, 512)
    for magic, known in _KNOWN.items():
        if re.match(magic, head, re.DOTALL):
            raise not_read(file, *known)
    if head.startswith(b"PK"):
        with suppress(zipfile.BadZipFile, NotImplementedError), zipfile.ZipFile(stream) as archive:
            return _zipped_format(archive.namelist(), file)
    return next((kind for magic, kind in _READ.items() if re.match(magic, head, re.DOTALL)), None)


def not_read(file: str, what: str, how: str) -> DataError:
    return DataError(f"{file} is {what}, and is not read as a table; {how}")


def _zipped_format(names: list[str], file: str) -> Format:
    if "X.npy" not in names and (known := _ZIPPED.keys() & names):
        raise not_read(file, *_ZIPPED[min(known)])
    if names and all(name.endswith(".npy") for name in names):
        return "numpy"
    if any(name.lower().startswith(("xl/", "xl\\", "content.xml")) for name in names):
        return "excel"
    raise not_read(file, "a zip archive", _UNPACK)
