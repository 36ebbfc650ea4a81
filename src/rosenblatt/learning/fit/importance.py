"""How much each row counts. A row's importance scales its steps."""

from collections.abc import Mapping, Sequence

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import Label
from rosenblatt.core.messages import listed
from rosenblatt.core.partitions import Parts
from rosenblatt.rule.settings import ClassWeight
from rosenblatt.training.fit.examples import Examples


def as_weights(given: object, count: int, name: str) -> Array:
    try:
        weights = np.asarray(given, float)
    except (TypeError, ValueError):
        raise DataError(f"{name} must be numbers") from None
    if weights.shape not in ((), (count,)):
        raise DataError(f"{name} must have the shape ({count},), not {weights.shape}")
    if not np.all((weights >= 0) & (weights < np.inf)):
        raise DataError(f"{name} must be finite, and not negative")
    return np.broadcast_to(weights, count)


def class_weights(given: ClassWeight, classes: Sequence[Label], parts: Parts[Examples]) -> Array:
    if isinstance(given, str) and given == "balanced":
        totals = np.sum(list(parts.gather(Examples.class_totals, len(classes))), axis=0)
        return np.asarray(totals.sum() / (len(classes) * np.where(totals, totals, 1)))
    if not isinstance(given, Mapping):
        raise DataError(f"class_weight must be None, 'balanced' or a dict, not {given!r}")
    strangers = [repr(label) for label in given if label not in classes]
    if strangers and any(label not in given for label in classes):
        raise DataError(
            f"class_weight names {listed(strangers)}, but the classes are "
            f"{listed(list(map(repr, classes)))}"
        )
    return as_weights([given.get(label, 1) for label in classes], len(classes), "class_weight")
