"""The caller's X and y as a `Sample`. Plain arrays are not copied, and need no Arrow."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rosenblatt.core.arrays import is_dask, is_table, numpy_types
from rosenblatt.core.errors import DataError
from rosenblatt.core.files import is_path
from rosenblatt.core.labels import (
    Label,
    Labels,
    Sides,
    as_labels,
    choose_sides,
    says_positive,
)
from rosenblatt.core.matrix import Matrix, as_matrix
from rosenblatt.core.messages import log, quoted
from rosenblatt.core.sample import Labelled, Origin, Sample, assemble
from rosenblatt.features.ids import is_numeric_id, may_be_id
from rosenblatt.io.options import Reading
from rosenblatt.io.pieces import Piece, in_pieces
from rosenblatt.io.spelling import PLAIN, key_of


def read_sample(
    X: object,
    y: object,
    reading: Reading,
    drop_incomplete: bool = False,
    known: Sequence[str] | None = None,
    lone: bool = False,
    screen: Callable[[int, int], None] | None = None,
) -> Sample:
    """Without y, X is a table that holds the label. For `known`, see `tables.as_known`.

    `screen` is given the rows and columns of a table's first batch, and may refuse the rest unread.
    """
    require_one_label(y, reading)
    plain = y is not None and not drop_incomplete and reading == Reading()
    if plain and (matrix := _design_matrix(X) or _array_inside(X)):
        X = matrix
    if not plain or is_table(X) or is_path(X):
        from rosenblatt.features.tables import read_table

        sample = read_table(X, y, reading, drop_incomplete, known, lone, screen)
    else:
        sample = assemble(in_pieces(X, y).map(_plain), Origin(), lone=lone)
    return with_order_of(y, sample)


def with_order_of(y: object, sample: Sample) -> Sample:
    if y is None:
        return sample
    return replace(sample, origin=replace(sample.origin, label_order=order_of(y)))


def order_of(y: object) -> list[str] | None:
    """The order that a categorical y declares for its labels."""
    if isinstance(y, list | tuple) or isinstance(getattr(y, "dtype", None), np.dtype):
        return None
    from rosenblatt.io.memory import declared_order

    return declared_order(y)


def later_of_two(classes: Sequence[Label], order: Sequence[str] | None) -> Label:
    """In a declared order. As in a label column, numbers and signs speak for themselves."""
    if not order or len(classes) != 2:
        return None
    if says_positive(*classes) or says_positive(*classes[::-1]):
        return None
    places = {key_of(level): k for k, level in enumerate(order)}
    if all(re.fullmatch(PLAIN, key_of(label)) for label in classes):
        return None
    return max(classes, key=lambda label: places.get(key_of(label), len(places)))


def usual_positive(sample: Sample) -> Label:
    """None if the labels alone decide. A label column's classes are already in order."""
    if sample.origin.reading is None:
        return later_of_two(sample.classes, sample.origin.label_order)
    return sample.classes[1] if len(sample.classes) == 2 else None


def require_one_label(y: object, reading: Reading) -> None:
    if y is not None and reading.label is not None:
        raise DataError("give the labels as y or name their column with label=, not both")


def _design_matrix(X: Any) -> Matrix | None:
    """What formulaic or patsy has coded is a plain array with names."""
    for attribute in "model_spec", "design_info":
        if not is_dask(X) and (names := getattr(getattr(X, attribute, None), "column_names", None)):
            inside = getattr(X, "__wrapped__", X)
            if len(names) == inside.shape[-1] and list(getattr(inside, "columns", names)) == [
                *names
            ]:
                values = inside.to_numpy(np.float64) if is_table(inside) else inside
                return replace(as_matrix(values), names=tuple(names))
    return None


def _array_inside(X: Any) -> Matrix | None:
    """A pandas frame of one NumPy type, with no gaps and no ids, is a plain array with names."""
    if len(numpy_types(X)) != 1 or not len(X) or not np.isfinite(values := X.to_numpy()).all():
        return None
    named = ((str(name), j) for j, name in enumerate(X.columns) if may_be_id(str(name)))
    if any(is_numeric_id(name, values[:, j]) for name, j in named):
        return None
    numbered = list(X.columns) == list(range(X.shape[1]))
    return replace(as_matrix(values), names=None if numbered else tuple(map(str, X.columns)))


def _plain(piece: Piece) -> Labelled:
    matrix = as_matrix(piece.rows, piece.start)
    return Labelled(matrix, Labels.given(as_labels(piece.beside[0], matrix.shape[0]), piece.start))


def named_class(sample: Sample, label: Label) -> Label:
    """A class of a label column may be spelled in any way."""
    if label is None or sample.origin.reading is None:
        return label
    from rosenblatt.features.classes import number_among

    return sample.classes[number_among(sample.spellings, label)]


def sides_of(sample: Sample, positive: Label) -> Sides:
    """The positive class against the rest."""
    positive = usual_positive(sample) if positive is None else named_class(sample, positive)
    sides = choose_sides(sample.classes, positive)
    if sample.origin.reading is None:
        return sides
    spelling = sample.spellings[sample.classes.index(sides.positive)]
    log.info("The positive class is %s.", quoted(spelling))
    return sides


def read_matrix(X: object, columns: Sequence[str] | None) -> Matrix:
    """Rows with no labels. A table's categories are coded as these columns have them."""
    if not is_table(X := _array_inside(X) or X):
        return as_matrix(X)
    from rosenblatt.features.tables import table_matrix

    return table_matrix(X, columns or ())
