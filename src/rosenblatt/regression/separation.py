"""Whether a regression has finite estimates, and if not, which rows and columns are at fault."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, TypeAlias, TypeVar

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import require_extra
from rosenblatt.core.files import Json, PathLike, require_unread, write_text
from rosenblatt.core.labels import Label, label_text
from rosenblatt.core.language import speaking
from rosenblatt.core.numbers import json_labels
from rosenblatt.core.places import Places
from rosenblatt.core.reporting import report
from rosenblatt.core.warnings import Warned
from rosenblatt.regression.design import Estimate, Family, Regression
from rosenblatt.solver.rationals import number_texts

if TYPE_CHECKING:
    import pandas as pd

Value = TypeVar("Value")
Kind = Literal["complete", "quasi-complete", "none", "undecided"]
Name: TypeAlias = str | int
Tables: TypeAlias = dict[Label, dict[Name, Value]]
"""By class and then by coefficient. Only a multinomial model has a class other than None."""


@dataclass(frozen=True)
class Separation(Warned):
    """What `find_separation` returns."""

    kind: Kind
    columns: list[Name]
    """Columns that are enough to decide the rows."""
    rows: list[int]
    """The rows for which the fit drives a probability, or a Poisson mean, to its limit, by their
    positions in the source."""
    model: Regression = field(repr=False, compare=False)
    estimates: Tables[Estimate] | None = field(default=None, repr=False)
    weights: Tables[int] | None = field(default=None, repr=False, compare=False)
    fragile_columns: list[Name] = field(default_factory=list, repr=False, compare=False)
    """The columns on whose last digits the answer rests."""
    timed_out: bool = field(default=False, repr=False)
    """Then the kind or some coefficients are undecided, or some columns may be needless."""
    aliases: Mapping[Name, Sequence[Name]] = field(default_factory=dict, repr=False, compare=False)
    """For an aliased coefficient, the others whose columns make up its own, where that is known."""

    @property
    def family(self) -> Family:
        """Such as "binomial" or "cox"."""
        return self.model.family

    @property
    def intercept(self) -> bool:
        return self.model.design.intercept

    @property
    def coefficients(self) -> Mapping[Name, Estimate] | Tables[Estimate] | None:
        """What becomes of each estimate. A multinomial model has a table for each later class."""
        return _shown(self.estimates)

    @property
    def direction(self) -> Mapping[Name, int] | Tables[int] | None:
        """Integer coefficients that get `rows` right and score 0 on every other row."""
        return _shown(self.weights)

    @property
    def fragile(self) -> bool:
        """Whether the answer rests on the numbers' last digits."""
        return bool(self.fragile_columns)

    @property
    def decided(self) -> Array:
        """`rows`, as numbered in the design."""
        return self.model.origin.rows_at(self.rows)

    @property
    def keep(self) -> Array:
        """For each row of the source, whether it took part and is not decided."""
        keep = np.zeros(self.model.n_source_rows, bool)
        keep[self.model.origin.positions(self.model.rows)] = True
        keep[self.rows] = False
        return keep

    @property
    def groups(self) -> dict[str, int]:
        """For each fixed effect, how many of its groups have only decided rows."""
        tied = ~np.isin(self.model.rows, self.decided)
        return {
            name: len(np.unique(codes)) - len(np.unique(codes[tied]))
            for name, codes in self.model.groups.items()
        }

    @property
    def places(self) -> Places:
        return self.model.origin.of(self.decided)

    @property
    def lines(self) -> list[int]:
        """Where the rows are in the source."""
        return list(self.places.numbers.tolist())

    @property
    def only_class(self) -> str | None:
        """The outcome of the rows, if they all have the same."""
        outcomes = np.unique(self.model.outcomes_of(self.decided))
        return self.model.spellings[outcomes[0]] if len(outcomes) == 1 else None

    @property
    def methods(self) -> str | None:
        """A sentence for the methods section of a paper, if the diagnosis is whole."""
        return report.methods_sentence(self)

    @cached_property
    def design(self) -> "pd.DataFrame":
        """The coded table, with a column for each coefficient, indexed by place in the source."""
        require_extra("stats", "pandas", "the design as a data frame")
        import pandas as pd

        design, names = self.model.design, coefficient_names(self.model)
        values = design.matrix.floats()[:, design.columns]
        if design.intercept and self.family != "ordinal":
            values = np.column_stack([np.ones(len(values)), values])
        return pd.DataFrame(values, self.model.origin.kept, names[len(names) - values.shape[1] :])

    def to_dict(self) -> Json:
        """Plain data, for JSON."""
        names = "kind", "columns", "rows", "lines", "timed_out", "warnings"
        found = {name: getattr(self, name) for name in names}
        if self.estimates is not None:
            found |= {"family": self.family, "classes": json_labels(self.model.classes)}
            found |= {"groups": self.groups} if self.model.groups else {}
            found["coefficients"] = _as_json(self.estimates, str)
            found["direction"] = self.weights and _as_json(self.weights, _integer_text)
            found |= {
                name: getattr(self, name) for name in ("fragile", "fragile_columns", "methods")
            }
        return found

    def to_html(self, path: PathLike, *, lang: str | None = None) -> None:
        """Write a page that shows the diagnosis, and needs no other file."""
        require_unread(path, self.model.origin.path)
        with speaking(lang):
            write_text(path, report.separation_page(self))

    @speaking(None)
    def __str__(self) -> str:
        return report.separation_text(self)


def coefficient_names(model: Regression) -> list[Name]:
    """The intercept or the thresholds, and then the columns. No two are the same."""
    design, words = model.design, model.spellings
    names: list[Name] = [design.constant] if design.intercept else []
    if model.family == "ordinal":
        names = [*(model.thresholds or map("|".join, pairwise(words)))]
    distinct: dict[Name, None] = {}
    for name in [*names, *map(design.matrix.name, design.columns)]:
        while name in distinct:
            name = f"{name} (2)"
        distinct[name] = None
    return list(distinct)


def _shown(tables: Tables[Value] | None) -> Mapping[Name, Value] | Tables[Value] | None:
    return None if tables is None else tables.get(None, tables)


def _integer_text(x: int) -> str:
    return number_texts([x])[0]


def _as_json(tables: Tables[Value], text: Callable[[Value], str]) -> Json:
    found = {k: {str(name): text(x) for name, x in table.items()} for k, table in tables.items()}
    return found[None] if None in found else {label_text(k): table for k, table in found.items()}
