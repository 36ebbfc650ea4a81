"""The rows that a finding names, all of them, for a page."""

from collections.abc import Callable, Mapping, Sequence
from itertools import islice

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.language import say
from rosenblatt.core.matrix import Matrix
from rosenblatt.core.places import Places
from rosenblatt.regression.design import Factor
from rosenblatt.report.pages.markup import Grid
from rosenblatt.report.wording import number, short

MAX_COLUMNS = 30
MAX_RUNS = 20_000


def rows_grid(
    title: str,
    matrix: Matrix,
    rows: Array,
    places: Places,
    label: Callable[[int], str],
    cells: int,
    first: Sequence[int] = (),
    factors: Mapping[str, Factor] | None = None,
) -> Grid:
    """As many as fit in so many cells are in the table, and the rest are listed below it."""
    columns = shown_columns(matrix, rows, first)
    factors = dict(islice((factors or {}).items(), MAX_COLUMNS))
    shown = rows[: max(12, cells // (len(columns) + len(factors) + 3))]
    more = more_columns(matrix, columns)
    table = [
        [
            places.brief(i),
            short(label(i), 24),
            *(short(factor[shown[i]], 24) for factor in factors.values()),
            *(number(x.get(j, 0)) for j in columns),
            *["…"] * len(more),
        ]
        for i, x in enumerate(matrix.exact_rows(shown))
    ]
    head = [say("where"), say("label"), *map(short, factors)]
    head += [*(column_title(matrix.names, j) for j in columns), *more]
    rest = (
        say(
            "The other {n:,}: {places}.",
            n=len(rows) - len(shown),
            places=runs(places[len(shown) :]),
        )
        if len(shown) < len(rows)
        else ""
    )
    return Grid(title, head, table, below=rest)


def shown_columns(matrix: Matrix, rows: Array, first: Sequence[int] = ()) -> list[int]:
    """Of too many, those that are 0 on all these rows are the first to go."""
    if matrix.shape[1] <= MAX_COLUMNS:
        return list(dict.fromkeys([*first, *range(matrix.shape[1])]))
    filled = np.flatnonzero((matrix.values[rows[:1000]] != 0).sum(axis=0))
    return list(dict.fromkeys([*first, *filled[: 2 * MAX_COLUMNS].tolist()]))[:MAX_COLUMNS]


def more_columns(matrix: Matrix, columns: Sequence[int]) -> list[str]:
    hidden = matrix.shape[1] - len(columns)
    return [say("{n:,} more columns, not shown", n=hidden)] * bool(hidden)


def column_title(names: Sequence[str] | None, j: int) -> str:
    return short(names[j]) if names else say("column {j}", j=j)


def runs(places: Places) -> str:
    """Such as "lines 3, 5–9, 12"."""
    if places.several_files or len(places) == 1:
        return places.listed(most=MAX_RUNS // 10)
    numbers = places.numbers
    starts = np.flatnonzero(np.diff(numbers, prepend=numbers[0] - 2) != 1)
    ends = np.append(starts[1:], len(numbers))[:MAX_RUNS] - 1
    spans = zip(numbers[starts].tolist(), numbers[ends].tolist(), strict=False)
    text = ", ".join(str(a) if a == b else f"{a}–{b}" for a, b in spans)
    rest = len(numbers) - 1 - int(ends[-1])
    return places.naming(text, several=True) + say(
        " and {n:,} more, which --json lists", n=rest
    ) * bool(rest)
