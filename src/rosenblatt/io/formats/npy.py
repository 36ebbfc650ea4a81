"""NumPy's files: an array whose last column is the label, or an archive of X and y."""

import math
import zipfile
from dataclasses import replace
from tokenize import TokenError
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import listed
from rosenblatt.io.batches import BATCH_BYTES, Table, require_few_columns
from rosenblatt.io.cells import Cells
from rosenblatt.io.memory import from_file_columns

MAX_HEADER = 2**22
"""Room for the names of as many columns as a table may have."""


def read(stream: BinaryIO, file: str, needs_labels: bool) -> Table:
    X, y, is_archive = _load(stream, file, needs_labels)
    if X.ndim not in (1, 2):
        raise DataError(f"{file} has the shape {X.shape}; save it as X.reshape(len(X), -1)")
    if y is not None and y.shape not in ((len(X),), (len(X), 1)):
        raise DataError(f"{file}: X has {len(X):,} rows, but y has the shape {y.shape}")
    names = X.dtype.names
    if names and X.ndim == 2:
        raise DataError(f"{file} holds records in the shape {X.shape}; save it as X.ravel()")
    require_few_columns(len(names) if names else X.shape[1] if X.ndim == 2 else 1, file)
    columns = [X[name] for name in names] if names else list(np.atleast_2d(X.T))
    columns = [_native(x) for x in (columns if y is None else [*columns, y.ravel()])]
    header = (*names, "y") if names and y is not None else names
    size = max(64, BATCH_BYTES // (8 * max(1, len(columns))))
    table = from_file_columns(header, columns, file, size)
    label_last, unlabelled = y is not None and not names, is_archive and y is None
    return replace(table, notes=("NumPy",), label_last=label_last, unlabelled=unlabelled)


def _load(stream: BinaryIO, file: str, needs_labels: bool) -> tuple[Array, Array | None, bool]:
    """X, any y, and whether they were named so."""
    try:
        found = np.load(stream, allow_pickle=False, max_header_size=MAX_HEADER)
        if isinstance(found, np.ndarray):
            return found, None, False
        if "X" in found and ("y" in found or not needs_labels):
            return np.asarray(found["X"]), np.asarray(found["y"]) if "y" in found else None, True
    except (
        ValueError,
        OSError,
        RuntimeError,
        SyntaxError,
        TokenError,
        zipfile.BadZipFile,
    ) as error:
        if "pickle" in str(error) and "Object" in str(error):
            raise DataError(
                f"{file} holds Python objects in a pickle, which can run code; "
                "save it again after astype(float) or astype(str)"
            ) from None
        if "max_header_size" in str(error):
            raise DataError(
                f"the names of the records in {file} pass the limit of {MAX_HEADER:,} bytes"
            ) from None
        cause = "it does not begin as one does" if "pickle" in str(error) else error
        raise DataError(f"{file} cannot be read as a NumPy file: {cause}") from None
    raise DataError(
        f"{file} must hold a dense X and its y, as numpy.savez(path, X=X, y=y) writes them, "
        f"but it holds {listed(list(found)) or 'nothing'}"
    )


def _native(column: Array) -> "Array | Cells":
    """Arrow takes neither bytes as text, another machine's byte order, nor a field of vectors."""
    if column.ndim > 1:
        return pa.FixedSizeListArray.from_arrays(
            _native(column.ravel()), math.prod(column.shape[1:])
        )
    if column.dtype.kind == "S":
        return np.strings.decode(column, errors="replace")
    return column.astype(column.dtype.newbyteorder("="), copy=False)
