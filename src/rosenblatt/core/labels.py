"""The caller's labels, as classes and signs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import counted, listed, quoted

MAX_CLASSES = 1000


@dataclass(frozen=True)
class Sides:
    """Which labels lie on which side of the hyperplane."""

    positive: Any
    negative: tuple[Any, ...]

    @property
    def pair(self) -> tuple[Any, Any]:
        """One label for each side, the negative first."""
        alone = len(self.negative) == 1
        return self.negative[0] if alone else f"not {self.positive}", self.positive


def as_labels(y: Any, n_rows: int) -> NDArray[Any]:
    try:
        labels = np.asarray(y)
    except ValueError:
        raise DataError("y must hold one label for each row") from None
    if labels.dtype.kind == "U" and not hasattr(y, "__array__"):
        labels = np.array(y, dtype=object)  # NumPy would turn a NaN among words into a word.
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1:
        raise DataError(f"y must hold one label for each row, but its shape is {labels.shape}")
    if len(labels) != n_rows:
        raise DataError(
            f"X has {counted(n_rows, 'row')}, but y has {counted(len(labels), 'label')}"
        )
    return labels


def find_classes(labels: NDArray[Any], first_row: int = 0) -> NDArray[Any]:
    """The distinct labels, sorted."""
    if labels.dtype.kind in "biuf" and len(labels):
        ends = np.unique([labels.min(), labels.max()])  # Two classes need no sort.
        if np.isfinite(ends).all() and sum(np.count_nonzero(labels == e) for e in ends) == len(
            labels
        ):
            return ends
    distinct = set(labels.tolist()) if labels.dtype == object else np.unique(labels).tolist()
    if any(map(_is_missing, distinct)):
        row = next(i for i, label in enumerate(labels.tolist()) if _is_missing(label))
        raise DataError(f"row {first_row + row}: the label is missing, NaN or infinity")
    require_few_classes(len(distinct))
    try:
        return np.fromiter(sorted(distinct), labels.dtype, len(distinct))
    except TypeError:
        shown = listed(sorted(map(repr, distinct)))
        raise DataError(f"the labels mix types that cannot be sorted: {shown}") from None


def _is_missing(label: Any) -> bool:
    if isinstance(label, float | np.floating):
        return not np.isfinite(label)
    return label is None or type(label).__name__ in ("NAType", "NaTType")


def encode(labels: NDArray[Any], classes: NDArray[Any]) -> NDArray[np.uint16]:
    """Each label's position in `classes`, which must hold it."""
    if len(classes) == 2:
        return np.asarray(labels == classes[1], np.uint16)
    return np.searchsorted(classes, labels).astype(np.uint16)


def require_few_classes(count: int, where: str = "y") -> None:
    if count > MAX_CLASSES:
        raise DataError(
            f"{where} has more than {MAX_CLASSES:,} different labels, which is the limit. "
            "A continuous measurement or an id is not a class: is this the right column?"
        )


def require_two_classes(classes: Any, where: str = "y") -> None:
    if len(classes) < 2:
        found = f"only one class, {quoted(classes[0])}" if len(classes) else "no labels"
        raise DataError(f"{where} has {found}; at least two classes are needed")


def choose_sides(classes: list[Any], positive: Any = None) -> Sides:
    """The class that sorts last is positive, unless the caller names another."""
    require_two_classes(classes)
    if positive is None:
        if len(classes) > 2:
            raise DataError(
                f"there are {len(classes)} classes ({listed(classes)}), and a hyperplane has two "
                "sides; name one with positive= (--positive) to set it against the rest"
            )
        positive = classes[-1]
    if positive not in classes:
        raise DataError(f"the positive class {positive!r} is not among {listed(classes)}")
    chosen = classes[classes.index(positive)]
    return Sides(chosen, tuple(label for label in classes if label != chosen))


def as_signs(y: Any, n_rows: int, positive: Any = None) -> tuple[NDArray[np.int8], Sides]:
    """+1 or -1 for each row."""
    labels = as_labels(y, n_rows)
    sides = choose_sides(find_classes(labels).tolist(), positive)
    return signs_of(labels, sides), sides


def signs_of(labels: NDArray[Any], sides: Sides) -> NDArray[np.int8]:
    return np.where(labels == sides.positive, np.int8(1), np.int8(-1))
