"""What scikit-learn's callers give, in memory or on Dask, as rows to learn from."""

from collections.abc import Sequence
from typing import Any, TypeGuard, cast

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike
from sklearn.utils import check_array
from sklearn.utils.validation import column_or_1d

from rosenblatt.core.arrays import Array, Values, height, is_dask, is_table, numpy_types
from rosenblatt.core.errors import DataError, FlagError
from rosenblatt.core.labels import as_labels, encode, find_classes, label_array, require_two_classes
from rosenblatt.core.matrix import as_matrix
from rosenblatt.core.messages import listed, quoted
from rosenblatt.core.warnings import warn
from rosenblatt.features.encoder import plain_encoder
from rosenblatt.features.parsing import parse
from rosenblatt.features.schema import is_category, plain_schema
from rosenblatt.io.cells import Cells, is_text
from rosenblatt.io.memory import from_memory
from rosenblatt.io.pieces import Piece, in_pieces
from rosenblatt.training.fit.examples import Examples
from rosenblatt.training.fit.fitting import TrainingSet, as_weights

FLOATS = (np.float64, np.float32)


def as_floats(X: Any, first_row: int = 0, whole: bool = True) -> Values:
    """A float array or CSR matrix. NaN is found later, by its score.

    If X is not the `whole` of the data, it is a partition, which need not be warned of again.
    """
    if is_ready(X):
        return X
    if is_table(X) and hasattr(X, "sparse"):  # A pandas frame whose columns are all sparse
        X = X.sparse.to_coo()
    elif is_frame(X) and not numpy_types(X):  # With those it is as good as an array.
        X = _table_floats(X, first_row, warns=whole)
    elif isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(float), np.nan)
    options = {"accept_sparse": "csr", "ensure_all_finite": False, "ensure_min_samples": 0}
    try:
        values: Values = check_array(X, dtype=FLOATS, input_name="X", **options)
    except ValueError as error:
        if str(error).startswith(("could not convert", "setting an array element")):
            as_matrix(X)  # This names the row and the column.
        raise DataError(str(error)) from None
    return values


def is_ready(X: object) -> TypeGuard[Array]:
    """Whether there is nothing to convert, which spares a small job much of its time."""
    return type(X) is np.ndarray and X.ndim == 2 and X.dtype in FLOATS and X.size > 0


def is_frame(X: object) -> bool:
    return is_table(X) and hasattr(X, "shape")


def column_names_of(X: object) -> tuple[str, ...] | None:
    table, _ = from_memory(X)
    return None if table.numbered else table.header


def template(X: Any) -> object:
    """Something small in memory that has the columns and types of a Dask collection."""
    if hasattr(X, "rechunk"):
        return np.zeros((1, *X.shape[1:]), X.dtype)
    from dask.dataframe.utils import make_meta

    return make_meta(X)


def checked_labels(y: object) -> Array:
    """Labels in memory, as scikit-learn would hold them."""
    labels = label_array(y)
    if np.asarray(y).ndim == 2:
        column_or_1d(y, warn=True)  # For scikit-learn's warning.
    words = labels.dtype == object and isinstance(y, list) and all(isinstance(x, str) for x in y)
    return labels.astype(str) if words else labels


def classes_among(labels: Array, first_row: int = 0) -> Array:
    classes = find_classes(labels, first_row)
    fractional = classes.dtype.kind == "f" and len(classes) > 2 and np.any(classes % 1)
    if fractional or classes.dtype.kind == "c":
        raise DataError("Unknown label type: y is continuous, and a classifier needs classes")
    return classes


def training_set(
    X: object,
    y: object,
    sample_weight: object,
    like: Values,
    names: Sequence[str] | None,
    classes: Array | None = None,
) -> tuple[TrainingSet, Array]:
    """The rows, and their classes. X is `like` itself, or else on Dask with its width and type."""
    columns = [y if is_dask(y) else checked_labels(y)]
    pieces = in_pieces(X, *columns, *([] if sample_weight is None else [sample_weight]))
    found = list(pieces.gather(_classes))
    present = found[0] if len(found) == 1 else classes_among(np.concatenate(found))
    if classes is None:
        require_two_classes(classes := present)
    elif strangers := [repr(x) for x in present.tolist() if x not in classes.tolist()]:
        raise DataError(f"y has {listed(strangers)}, but the classes are {listed(classes)}")
    parts = pieces.map(_examples, classes, like.dtype, names, pieces.remote)
    return TrainingSet(parts, classes.tolist(), like.shape[1], like.dtype), classes


def _classes(piece: Piece) -> Array:
    return classes_among(as_labels(piece.beside[0], height(piece.rows)), piece.start)


def _examples(
    piece: Piece, classes: Array, dtype: DTypeLike, names: Sequence[str] | None, raw: bool
) -> Examples:
    X = as_floats(piece.rows, piece.start, whole=False) if raw else cast("Values", piece.rows)
    y, *given = piece.beside
    weights = as_weights(given[0], X.shape[0], "sample_weight") if given else np.zeros(0)
    codes = encode(label_array(y), classes)
    return Examples(X.astype(dtype, copy=False), codes, weights, names, piece.start)


def _table_floats(X: object, first_row: int, warns: bool) -> Values:
    """Column for column, with NaN where a cell is missing."""
    table, batch = from_memory(X, first_row)
    schema = plain_schema(table, batch)
    single = any(cells.type == pa.float32() for cells in batch.columns)
    dtype = np.float32 if single and all(map(_fits_float32, batch.columns)) else np.float64
    try:
        part = parse(batch, schema, dtype)
    except FlagError as error:
        raise error.advising("train takes categories and text") from None
    categories = [quoted(x.name) for x in schema.features if is_category(batch, x.position)]
    if warns and categories:
        warn(
            f"The levels of the category {listed(categories)} are taken as numbers, as in "
            "scikit-learn. To code them as categories, use train."
        )
    return plain_encoder(schema).floats(part, dtype, order="K")


def _fits_float32(cells: Cells) -> bool:
    """Whether float32 holds every value of the column's type."""
    return cells.type == pa.float32() or (not is_text(cells) and cells.type.bit_width <= 16)
