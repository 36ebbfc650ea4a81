"""Dask arrays as partitions for an estimator to learn from."""

from collections import Counter
from itertools import accumulate
from typing import Any

import numpy as np

from rosenblatt.cluster.partitions import from_arrays
from rosenblatt.core.arrays import Array, is_sparse
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import as_labels, encode, find_classes, require_two_classes
from rosenblatt.estimators.base import Estimator, as_weights
from rosenblatt.learning.fit.examples import Examples
from rosenblatt.learning.fit.mixing import Mixed, mixed


def mixed_examples(
    estimator: Estimator, X: Any, y: Any, sample_weight: Any, reset: bool
) -> tuple[Mixed, Array, Any]:
    """The rows, their classes, and the type of their numbers."""
    parts = from_arrays(X, y, *([] if sample_weight is None else [sample_weight])).map(_as_given)
    sample = X._meta_nonempty if hasattr(X, "columns") else np.zeros((1, X.shape[1]), X.dtype)
    dtype = estimator._rows(sample, reset).dtype
    starts = [0, *accumulate(parts.gather(_length))]
    found, totals = zip(*parts.gather_with(starts[:-1], _classes), strict=True)
    classes = find_classes(np.concatenate([some for some in found if len(some)]))
    require_two_classes(classes)
    total = sum(totals, Counter[Any]())
    weights = estimator._class_weights(classes, np.array([total[x] for x in classes.tolist()]))
    if not any(total[x] * weight for x, weight in zip(classes.tolist(), weights, strict=True)):
        raise DataError("every sample weight is zero, so there is nothing to learn from")
    examples = parts.map_with(starts[:-1], _examples, classes, weights, dtype)
    return mixed(examples, len(classes)), classes, dtype


def _as_given(part: Any) -> Any:
    return part


def _length(part: Any) -> int:
    return int(part[0].shape[0])


def _classes(part: Any, start: int) -> tuple[Array, Counter[Any]]:
    X, y, *given = part
    labels = as_labels(y, X.shape[0])
    classes = find_classes(labels, start)
    weights = as_weights(given[0], len(labels), "sample_weight") if given else None
    totals = np.bincount(encode(labels, classes), weights).tolist()
    return classes, Counter(dict(zip(classes.tolist(), totals, strict=True)))


def _examples(part: Any, start: int, classes: Array, weights: Array, dtype: Any) -> Examples:
    X, y, *given = part
    codes = encode(np.asarray(y), classes)
    importance = np.zeros(0)
    if given or np.any(weights != 1):
        importance = weights[codes] * (given[0] if given else 1)
    X = (X.tocsr() if is_sparse(X) else X).astype(dtype, copy=False)
    return Examples(X, codes, importance, first_row=start)
