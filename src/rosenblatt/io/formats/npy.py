"""NumPy's files: an array whose last column is the label, or an archive of X and y."""

import zipfile
from dataclasses import replace
from tokenize import TokenError
from typing import BinaryIO

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import listed
from rosenblatt.io.batches import BATCH_BYTES, Table, require_few_columns
from rosenblatt.io.memory import from_file_columns


def read(stream: BinaryIO, file: str, needs_labels: bool) -> Table:
    X, y = _load(stream, file, needs_labels)
    if X.ndim not in (1, 2):
        raise DataError(f"{file} has the shape {X.shape}; save it as X.reshape(len(X), -1)")
    if y is not None and y.shape not in ((len(X),), (len(X), 1)):
        raise DataError(f"{file}: X has {len(X):,} rows, but y has the shape {y.shape}")
    names = X.dtype.names
    require_few_columns(X.shape[1] if X.ndim == 2 else 1, file)
    columns = [X[name] for name in names] if names else list(np.atleast_2d(X.T))
    columns = [_native(x) for x in (columns if y is None else [*columns, y.ravel()])]
    header = (*names, "y") if names and y is not None else names
    size = max(64, BATCH_BYTES // (8 * max(1, len(columns))))
    table = from_file_columns(header, columns, file, size)
    return replace(table, notes=("NumPy",), label_last=y is not None and not names)


def _load(stream: BinaryIO, file: str, needs_labels: bool) -> tuple[Array, Array | None]:
    try:
        found = np.load(stream, allow_pickle=False)
        if isinstance(found, np.ndarray):
            return found, None
        if "X" in found and ("y" in found or not needs_labels):
            return np.asarray(found["X"]), np.asarray(found["y"]) if "y" in found else None
    except (ValueError, OSError, RuntimeError, TokenError, zipfile.BadZipFile) as error:
        if "pickle" in str(error) and "Object" in str(error):
            raise DataError(
                f"{file} holds Python objects in a pickle, which can run code; "
                "save it again after astype(float) or astype(str)"
            ) from None
        cause = "it does not begin as one does" if "pickle" in str(error) else error
        raise DataError(f"{file} cannot be read as a NumPy file: {cause}") from None
    raise DataError(
        f"{file} must hold a dense X and its y, as numpy.savez(path, X=X, y=y) writes them, "
        f"but it holds {listed(list(found)) or 'nothing'}"
    )


def _native(column: Array) -> Array:
    """Arrow takes neither bytes as text nor another machine's byte order."""
    if column.dtype.kind == "S":
        return np.strings.decode(column, errors="replace")
    return column.astype(column.dtype.newbyteorder("="), copy=False)
