"""A label column's classes. Labels that differ only in how they were typed are one class."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import compress
from typing import cast

import numpy as np
import pyarrow.compute as pc

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import (
    NO_LABEL,
    Label,
    Labels,
    label_column,
    require_few_classes,
    require_two_classes,
    says_positive,
)
from rosenblatt.core.messages import listed, log, quoted
from rosenblatt.core.warnings import warn
from rosenblatt.io.cells import Category, Cells, is_text, levels_of
from rosenblatt.io.spelling import PLAIN, MissingMarks, key_of, tidy

UNKNOWN = -2

Plain = str | int | float | bool
"""A label as a column of a table holds it."""


def read_labels(cells: Cells, marks: MissingMarks, as_given: bool) -> Labels:
    levels: Sequence[Label]
    if is_text(cells):
        levels, codes = levels_of(cells, marks, as_given)
    else:
        values = cells.unique()
        levels, codes = values.to_pylist(), pc.index_in(cells, values).to_numpy()
    present = np.array([x not in ("", None, *marks.numbers) and x == x for x in levels], bool)
    places = np.where(present, np.cumsum(present) - 1, NO_LABEL).astype(np.int32)
    return Labels(list(compress(levels, present)), places[codes])


def number_among(spellings: Sequence[str], positive: Label) -> int:
    if (key := key_of(positive)) not in (keys := list(map(key_of, spellings))):
        shown = listed(list(map(quoted, spellings)))
        raise DataError(f"the positive class {quoted(positive)} is not among {shown}")
    return keys.index(key)


def require_few(tally: Counter[Label], column: str) -> None:
    if len(tally) > 1000:
        require_few_classes(len({*map(key_of, tally)}), label_column(column))


@dataclass(frozen=True)
class Classes:
    """In order, so that the last of two is positive."""

    values: list[Plain]
    """As Python sees them: in a text file, 1 is a number."""
    spellings: list[str]
    """As the file most often writes them, without the spaces around them."""
    numbers: dict[str, int]
    """The class of each known label, by its key."""

    @classmethod
    def find(
        cls,
        tally: Counter[Label],
        column: str,
        typed: bool,
        category: Category | None = None,
        lone: bool = False,
    ) -> "Classes":
        """Codes give the order. Failing those, numbers or signs do, and then a declared order."""
        groups = defaultdict(list)
        for label, _ in sorted(tally.items(), key=lambda x: (-x[1], len(str(x[0])), str(x[0]))):
            groups[key_of(label)].append(label)
        require_few(tally, column)
        where = label_column(column)
        if not (lone and groups):
            require_two_classes([group[0] for group in groups.values()], where)
        for group in [group for group in groups.values() if len(group) > 1][:5]:
            log.info("The labels %s are read as one class.", listed(list(map(quoted, group))))

        numeric = all(
            re.fullmatch(PLAIN, key) and len(key) < 200 and "e" not in key for key in groups
        )
        if len(groups) > 20 and 4 * len(groups) > tally.total():
            doubt = f"has {len(groups):,} different labels in {tally.total():,} rows"
            if numeric and any("." in key for key in groups) and 2 * len(groups) > tally.total():
                raise DataError(f"{where} {doubt}: a continuous measurement is not a class")
            warn(f"The label column {quoted(column)} {doubt}. Is it the right one? See --label.")
        words = any(isinstance(label, str) for label in tally)
        keys = sorted(groups, key=Decimal if numeric and not (typed and words) else None)
        if len(keys) == 2 and says_positive(*(groups[key][0] for key in keys)):
            keys.reverse()
        signed = len(keys) == 2 and says_positive(*(groups[key][0] for key in keys[::-1]))
        if category and category.order and (category.codes or not (numeric or signed)):
            places = {key_of(level): k for k, level in enumerate(category.order)}
            keys.sort(key=lambda key: places.get(key, len(places)))
        values = [cast(Plain, groups[key][0]) for key in keys]
        spellings = [tidy(str(value)) for value in values]
        if numeric and not typed and not any(re.match(r"0\d", label) for label in spellings):
            values = list(map(float if any("." in key for key in keys) else int, keys))
        return cls(values, spellings, {key: k for k, key in enumerate(keys)})

    def against_rest(self, positive: Label) -> "Classes":
        """Two classes, of which this label is the positive one."""
        k = number_among(self.spellings, positive)
        value, spelling = self.values[k], self.spellings[k]
        other: tuple[Plain, str] = (f"not {spelling}", f"not {spelling}")
        if len(self.values) == 2:
            other = self.values[1 - k], self.spellings[1 - k]
        numbers = {key: int(number == k) for key, number in self.numbers.items()}
        return Classes([other[0], value], [other[1], spelling], numbers)

    def lookup(self, label: Label) -> int:
        return self.numbers.get(key_of(label), UNKNOWN)

    def encode(self, labels: Labels) -> Array:
        """Each row's class number, or NO_LABEL or UNKNOWN."""
        return labels.numbered(self.lookup)

    def totals(self, tally: Counter[Label]) -> Array:
        """The rows in each class."""
        return np.bincount(
            np.fromiter(map(self.lookup, tally), int), [*tally.values()], len(self.values)
        )

    def array(self) -> Array:
        alike = len(set(map(type, self.values))) == 1 and not isinstance(self.values[0], str)
        return np.array(self.values, None if alike else object)


def extend_classes(old: Classes, tally: Counter[Label], column: str, typed: bool) -> Classes:
    """A new label is a new class, unless the model sets one class against the rest."""
    new = Counter({label: n for label, n in tally.items() if old.lookup(label) == UNKNOWN})
    if len(old.numbers) > 2 and old.spellings[0] == f"not {old.spellings[1]}":
        return replace(old, numbers=old.numbers | dict.fromkeys(map(key_of, new), 0))
    alike = {label: old.spellings[old.values.index(label)] for label in new if label in old.values}
    if added := Counter({label: n for label, n in new.items() if label not in alike}):
        known = dict.fromkeys(old.values if typed else old.spellings, tally.total() + 4)
        old = Classes.find(Counter[Label](known) + added, column, typed)
    spelt = {key_of(label): old.lookup(spelling) for label, spelling in alike.items()}
    return replace(old, numbers=old.numbers | spelt)  # Such as True for 1
