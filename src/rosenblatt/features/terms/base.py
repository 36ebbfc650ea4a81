"""What a term is: some features, made from some columns of a table."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import listed, quoted
from rosenblatt.features.exact import ExactColumns, TrueNumbers
from rosenblatt.features.onnx_graph import TableGraph
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.schema import FeatureKind, Schema


class Scattered(NamedTuple):
    """Features that are mostly 0: the row, the feature and the value of each of the others."""

    rows: Array
    features: Array
    values: Array


TermValues = Array | Scattered
"""A term's features. An array has a line for each row and a column for each feature."""


@dataclass(frozen=True)
class TermOptions:
    """What `train` was asked, as far as it bears on the features."""

    prunable: bool = False
    """Whether features whose weights end at 0 are to be dropped."""


@dataclass(frozen=True)
class Extension:
    """Where the features come from, once a term or an encoder has met a later table."""

    sources: Array
    """For each feature, its place among the old ones, or -1."""
    later_share: Array
    """For each feature, the share of the rows with it that are in the later table."""


@dataclass(frozen=True, eq=False)
class BaseTerm(ABC):
    columns: tuple[str, ...]
    """The names of the columns that it reads."""

    sparse: ClassVar[bool] = False
    """Whether a matrix with this term is sparse, however few its features."""

    @property
    @abstractmethod
    def names(self) -> Sequence[str]:
        """One for each feature."""

    @cached_property
    def width(self) -> int:
        return len(self.names)


class Term(BaseTerm):
    """A term of a trained model.

    A subclass is a frozen dataclass. Its fields are what it has learned, and are what is saved:
    arrays of numbers, or anything that JSON holds. It needs `kind`, `reads`, `names`
    and `floats`. The other methods have defaults that suit a term which learns nothing.
    """

    kind: ClassVar[str]
    """Its name in a model file."""
    reads: ClassVar[tuple[FeatureKind, ...]]
    """The kinds that its columns may have."""

    @classmethod
    def for_table(cls, schema: Schema, options: TermOptions) -> Sequence[Self]:
        """The terms of this kind that every model of a table has, before they have learned."""
        return []

    @property
    def subjects(self) -> Sequence[str]:
        """For each feature, the column or the pair that it is about."""
        return [" × ".join(self.columns)] * self.width

    @property
    def reasons(self) -> Sequence[str]:
        """For each feature, the name under which it is explained. Those of one name add up."""
        return self.subjects

    @abstractmethod
    def floats(self, part: Parsed) -> TermValues:
        """Finite numbers for every row, at best of about the size of 1."""

    def measure(self, part: Parsed, training: Array) -> Any:
        """Statistics of the rows that `training` marks. Those of two batches must add with +=."""
        return 0

    def learned(self, stats: Any, n_rows: int) -> Self:
        """The term, given the statistics of all the training rows."""
        return self

    def extended(self, stats: Any, n_earlier: float, n_later: int) -> tuple[Self, Extension]:
        """The term for a resumed model. Each old feature must keep its meaning."""
        share = n_later / (n_earlier + n_later)
        return self, Extension(np.arange(self.width), np.full(self.width, share))

    def pruned(self, used: Array) -> tuple[Self, Array]:
        """The term without such unused features as affect no score, and which are kept."""
        return self, np.ones(self.width, bool)

    def in_own_units(self, w: Array) -> tuple[Array, Array | float]:
        """The weights for the features as they are named, and what that adds to the bias."""
        return w, 0.0

    @property
    def average(self) -> Array | None:
        """The mean of each feature, if that is what an unseen value counts as."""
        return None

    def unknown_rows(self, part: Parsed) -> Array:
        """The rows that count as the `average`."""
        return np.zeros(len(part), bool)

    def unseen(self, part: Parsed) -> Counter[str]:
        """By column, how many cells hold what no training row had."""
        return Counter()

    def require_exportable(self) -> None:
        """Called before training, if the model is to be exported."""
        if type(self).onnx is Term.onnx:
            raise self._not_exportable()

    def too_fine_for_float32(self, w: Array) -> list[str]:
        """The features for which a graph needs its input as doubles. w is as in `onnx`."""
        return []

    def onnx(self, graph: TableGraph, w: Array) -> str:
        """Add the nodes for features @ w, and return the last. w has a line for each feature."""
        raise self._not_exportable()

    def _not_exportable(self) -> DataError:
        columns = listed(list(map(quoted, self.columns)))
        return DataError(f"the {self.kind} of {columns} cannot be exported to ONNX")

    def suits(self, kinds: dict[str, str]) -> bool:
        """Whether a table whose columns have these kinds has what it reads."""
        return all(kinds.get(column) in self.reads for column in self.columns)

    def is_sound(self) -> bool:
        """Whether fields that came from a file agree with one another."""
        return True


class OneHot(Term):
    """A feature for each value, which is 1 on its rows. Any other value counts as the average."""

    shares: Array

    @abstractmethod
    def feature_of(self, part: Parsed) -> Array:
        """For each row, its feature, or -1."""

    def floats(self, part: Parsed) -> Scattered:
        at = self.feature_of(part)
        rows = np.flatnonzero(at >= 0)
        return Scattered(rows, at[rows], np.ones(len(rows)))

    @property
    def average(self) -> Array:
        return self.shares

    def unknown_rows(self, part: Parsed) -> Array:
        return self.feature_of(part) < 0


@dataclass(frozen=True)
class ExactValues:
    floats: TermValues
    """The nearest, or else integers. NaN stands for a missing number."""
    true: TrueNumbers
    rounded: bool
    """Whether the floats may differ from the true numbers."""
    no_number: dict[str, Array] = field(default_factory=dict)
    """For each column with gaps, the rows that lack a number."""
    no_level: Array | bool = False
    """The rows that lack a category."""


class ExactTerm(BaseTerm):
    """A term of a run or a proof, in which no number is rounded or invented."""

    @abstractmethod
    def exact(self, table: ExactColumns) -> ExactValues: ...

    def values_in(self, table: ExactColumns) -> set[Any]:
        """Those that each need a feature, such as levels."""
        return set()

    def covering(self, values: set[Any]) -> Self:
        """The term with a feature for each of them."""
        return self


def no_floats() -> Array:
    """The default of a field that is yet to be learned."""
    return np.zeros(0)
