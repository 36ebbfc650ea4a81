"""The caller's X, and the columns that go beside it, cut into partitions as one."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from rosenblatt.core.arrays import is_dask
from rosenblatt.core.errors import DataError
from rosenblatt.core.partitions import Memory, Parts


@dataclass(frozen=True)
class Piece:
    rows: object
    """In the caller's own container."""
    beside: Sequence[object]
    """For these rows, the part of y and of any other column."""
    start: int = 0
    """The number of the first row."""


def in_pieces(X: object, *columns: object) -> Parts[Piece]:
    """One piece, unless X is on Dask."""
    if any(map(is_dask, (X, *columns))):
        from rosenblatt.cluster.partitions import aligned_partitions, require_same_order

        if is_dask(X):
            parts, heights = aligned_partitions(X, *columns)
            if not heights:
                raise DataError("X is empty: it has no rows")
            return parts.map_with(accumulate(heights[:-1], initial=0), _piece)
        require_same_order(X, *columns)
    return Memory([Piece(X, columns)])


def _piece(part: tuple[object, ...], start: int) -> Piece:
    return Piece(part[0], part[1:], start)
