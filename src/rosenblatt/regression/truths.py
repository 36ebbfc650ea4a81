"""True and false as a formula sees them: in arithmetic they are 1 and 0.

To NumPy and pandas, the sum of two booleans is whether either is true.
"""

from functools import partialmethod
from typing import Any

import pandas as pd


class _Column(pd.Series):  # type: ignore[misc]
    """What is computed from it is one too, so that (a > 0) + (b > 0) counts."""

    @property
    def _constructor(self) -> type:
        return _Column

    def _as_numbers(self, method: str, *others: object) -> Any:
        numbers = pd.Series(self, dtype=int if self.dtype == bool else None)
        return _Column(getattr(numbers, method)(*others))

    __add__ = partialmethod(_as_numbers, "__add__")
    __radd__ = partialmethod(_as_numbers, "__radd__")
    __sub__ = partialmethod(_as_numbers, "__sub__")
    __rsub__ = partialmethod(_as_numbers, "__rsub__")
    __neg__ = partialmethod(_as_numbers, "__neg__")

    def __xor__(self, other: Any) -> Any:
        if self.dtype != bool or isinstance(other, int):
            raise TypeError("^ is no power in Python")
        return super().__xor__(other)


class Frame(pd.DataFrame):  # type: ignore[misc]
    _constructor_sliced = _Column
