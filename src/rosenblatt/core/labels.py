"""The caller's labels, as classes and signs."""

import math
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import counted, listed, quoted

Label: TypeAlias = Hashable

MAX_CLASSES = 1000
NO_LABEL = -1
_SIGNS = ("正负", "正負", "正反", "阳阴", "陽陰", "+-", "+−", "+–")


@dataclass(frozen=True)
class Labels:
    """The labels of some rows: the distinct ones, and which each row has, or NO_LABEL."""

    levels: Sequence[Label]
    codes: Array

    @classmethod
    def given(cls, labels: Array, first_row: int = 0, may_lack: bool = False) -> "Labels":
        """A caller's y, whose labels are taken as they are."""
        present: Array | slice = slice(None)
        if may_lack and labels.dtype.kind in "biuf":
            present = np.isfinite(labels)
        elif may_lack:
            present = ~np.array([_is_no_label(label) for label in labels.tolist()], bool)
        classes, codes = find_classes(labels[present], first_row), np.empty(len(labels), np.int16)
        codes[:] = NO_LABEL
        codes[present] = encode(labels[present], classes)
        return cls(classes.tolist(), codes)

    def __getitem__(self, rows: Array) -> "Labels":
        return Labels(self.levels, self.codes[rows])

    @property
    def present(self) -> Array:
        return self.codes >= 0

    def tally(self) -> Counter[Label]:
        counts = np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:].tolist()
        return Counter({label: n for label, n in zip(self.levels, counts, strict=True) if n})

    def numbered(self, number: Callable[[Label], int]) -> Array:
        """The number of each row's label, or NO_LABEL."""
        return np.array([*map(number, self.levels), NO_LABEL], np.int16)[self.codes]


@dataclass(frozen=True)
class Sides:
    """Which labels lie on which side of the hyperplane."""

    positive: Label
    negative: tuple[Label, ...]

    @property
    def pair(self) -> tuple[Label, Label]:
        """One label for each side, the negative first."""
        alone = len(self.negative) == 1
        return self.negative[0] if alone else f"not {self.positive}", self.positive


def as_labels(y: object, n_rows: int) -> Array:
    """One label for each row. Whatever marks a missing one in its container becomes None."""
    labels = label_array(y)
    if len(labels) != n_rows:
        raise miscounted(n_rows, len(labels))
    return labels


def label_array(y: Any) -> Array:
    if getattr(y, "null_count", 0) and hasattr(y, "to_pylist"):  # NumPy misreads Arrow's nulls.
        y = np.fromiter(y.to_pylist(), object)
    elif isinstance(y, np.ma.MaskedArray) and y.mask.any():
        y = np.where(y.mask, np.array(None), y.data.astype(object))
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
    return labels


def miscounted(n_rows: int, n_labels: int) -> DataError:
    return DataError(f"X has {counted(n_rows, 'row')}, but y has {counted(n_labels, 'label')}")


def find_classes(labels: Array, first_row: int = 0) -> Array:
    """The distinct labels, sorted."""
    if labels.dtype.kind in "biuf" and len(labels):
        ends = np.unique([labels.min(), labels.max()])  # Two classes need no sort.
        found = sum(np.count_nonzero(labels == end) for end in ends)
        if np.isfinite(ends).all() and found == len(labels):
            return ends
    distinct = set(labels.tolist()) if labels.dtype.kind in "OT" else np.unique(labels).tolist()
    if any(map(_is_no_label, distinct)):
        row = next(i for i, label in enumerate(labels.tolist()) if _is_no_label(label))
        raise DataError(f"row {first_row + row}: the label is missing, NaN or infinity")
    require_few_classes(len(distinct))
    try:
        return np.fromiter(sorted(distinct), labels.dtype, len(distinct))
    except TypeError:
        shown = listed(sorted(map(repr, distinct)))
        raise DataError(f"the labels mix types that cannot be sorted: {shown}") from None


def is_missing(value: object) -> bool:
    """Whether it is what some container puts in an empty cell."""
    if isinstance(value, float | np.floating | Decimal):
        return math.isnan(value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def _is_no_label(value: object) -> bool:
    return is_missing(value) or (isinstance(value, float | np.floating) and math.isinf(value))


def encode(labels: Array, classes: Array) -> NDArray[np.uint16]:
    """Each label's position in `classes`, which must hold it."""
    if len(classes) == 2:
        return np.asarray(labels == classes[1], np.uint16)
    return np.searchsorted(classes, labels).astype(np.uint16)


def labels_at(classes: Sequence[Label], numbers: Array) -> Array:
    """The labels with these class numbers. Words among numbers stay as they are."""
    alike = len({isinstance(label, str) for label in classes}) == 1
    return np.take(np.array(classes, dtype=None if alike else object), numbers)


def label_text(label: Label) -> str:
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


def label_column(column: str) -> str:
    return f"the label column, {quoted(column)} (see --label),"


def require_few_classes(count: int, where: str = "y") -> None:
    if count > MAX_CLASSES:
        raise DataError(
            f"{where} has more than {MAX_CLASSES:,} different labels, which is the limit. "
            "A continuous measurement or an id is not a class: is this the right column?"
        )


def require_two_classes(classes: Sequence[Label] | Array, where: str = "y") -> None:
    if len(classes) < 2:
        found = f"only one class, {quoted(classes[0])}" if len(classes) else "no labels"
        raise DataError(f"{where} has {found}; at least two classes are needed")


def says_positive(label: Label, other: Label) -> bool:
    """Whether two labels differ only in a sign, and this one has the plus.

    >>> says_positive("阳性", "阴性"), says_positive("HER2+", "HER2-"), says_positive("-", "+")
    (True, True, False)
    """
    one, two = (unicodedata.normalize("NFKC", str(x)).strip().casefold() for x in (label, other))
    if (one, two) in (("positive", "negative"), ("pos", "neg")):
        return True
    if len(one) != len(two):
        return two in (f"-{one}", f"−{one}", f"{one}-")
    differences = [a + b for a, b in zip(one, two, strict=True) if a != b]
    return len(differences) == 1 and differences[0] in _SIGNS


def choose_sides(classes: Sequence[Label], positive: Label = None) -> Sides:
    """The class that sorts last is positive, unless the labels or the caller say otherwise."""
    require_two_classes(classes)
    if positive is None:
        if len(classes) > 2:
            raise DataError(
                f"there are {len(classes)} classes ({listed(classes)}), and a hyperplane has two "
                "sides; name one with positive= (--positive) to set it against the rest"
            )
        positive = classes[0] if says_positive(*classes) else classes[1]
    if positive not in classes:
        raise DataError(f"the positive class {positive!r} is not among {listed(classes)}")
    chosen = classes[classes.index(positive)]
    return Sides(chosen, tuple(label for label in classes if label != chosen))


def as_signs(y: object, n_rows: int, positive: Label = None) -> tuple[NDArray[np.int8], Sides]:
    """+1 or -1 for each row."""
    labels = as_labels(y, n_rows)
    sides = choose_sides(find_classes(labels).tolist(), positive)
    return signs_of(labels, sides), sides


def signs_of(labels: Array, sides: Sides) -> NDArray[np.int8]:
    return np.where(labels == sides.positive, np.int8(1), np.int8(-1))
