"""All the layouts that a table may have."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from rosenblatt.teaching.exercise import Exercise
from rosenblatt.teaching.homework.headings import Meaning, index_in, key
from rosenblatt.teaching.homework.layout import (
    Layout,
    Slots,
    by_exact_name,
    mostly,
    names_rows,
    parts_of,
    row_in,
)
from rosenblatt.teaching.homework.tables import Column, Table, is_value
from rosenblatt.teaching.homework.written import (
    is_bracketed,
    names_no_row,
    numbers_in,
    rows_in,
)

MAX_GUESSED = 12
"""So many columns with unknown names are tried as the state."""


def layouts_of(table: Table, exercise: Exercise) -> Iterator[Layout]:
    """The likelier ones first."""
    table = table.oldest_first().with_points(list(map(str, exercise.columns)))
    rows = [x for x in table.columns if _holds_rows(x, exercise)]
    named = [x for x in rows if names_rows(x)]
    renumbered = replace(
        exercise, options=replace(exercise.options, first=1 - exercise.options.first)
    )
    unnamed: list[Column | None] = [*rows, None]
    candidates = named or unnamed
    if exercise.setup.batch:  # Its rows are a list, unless there is a line for each visit.
        single = (x for x in named if all(row_in(cell, exercise) is not None for cell in x.cells))
        candidates = [*single, None]
    for row in candidates:
        for slots in _states([x for x in table.columns if x is not row], table, exercise):
            if row is None and not slots:
                continue
            may_count_otherwise = row and (slots or _is_past_an_end(row, exercise))
            numberings = [exercise, renumbered] if may_count_otherwise else [exercise]
            afters = _likelier_first(table, row) if slots else (True,)
            brackets = (False, True) if _may_negate(table, slots, exercise) else (False,)
            for numbered, after, negate in product(numberings, afters, brackets):
                yield _in_its_form(Layout(table, numbered, row, slots, after, negate))


def _likelier_first(table: Table, row: Column | None) -> tuple[bool, bool]:
    """Whether a line has the state after its update. If only the last has no row, likely not."""
    ends = (
        [names_no_row(table.body[i][1][row.place]) for i in (0, -1)] if row and table.body else []
    )
    return (False, True) if ends == [False, True] else (True, False)


def _in_its_form(layout: Layout) -> Layout:
    """A slip is carried on in the numbers that the student keeps, be they w or α."""
    setup = layout.exercise.setup
    dual = layout.states("alpha")
    if not setup.planar or setup.start.any() or dual in (setup.dual, layout.states("weights")):
        return layout
    return replace(layout, exercise=replace(layout.exercise, setup=replace(setup, dual=dual)))


def _may_negate(table: Table, slots: Slots, exercise: Exercise) -> bool:
    """A weight that is always in brackets may just be a vector of one."""
    marked = {j: [*map(is_bracketed, table.columns[j].cells)] for j in slots}
    is_vector = len(exercise.columns) == 1 and any(all(marked[j]) for j in slots if 0 in slots[j])
    return any(map(any, marked.values())) and not is_vector


def _holds_rows(column: Column, exercise: Exercise) -> bool:
    last = exercise.named(len(exercise.setup.y) - 1) + 1

    def is_row(cell: str) -> bool:
        row = row_in(cell, exercise)
        return row is not None and (names_rows(column) or 0 <= row <= last)

    if "row" in column.meanings and all(map(names_no_row, column.cells)):
        return True
    stated = replace(column, cells=[x for x in column.cells if not names_no_row(x)])
    return column.meanings <= {"row", "wrong"} and mostly(stated, is_row)


def _is_past_an_end(column: Column, exercise: Exercise) -> bool:
    """Whether it has the number that the first or the last row has in the other numbering."""
    end = 0 if exercise.options.first else exercise.named(len(exercise.setup.y) - 1) + 1
    return any(rows_in(cell) == (end,) for cell in column.cells)


def _states(columns: list[Column], table: Table, exercise: Exercise) -> Iterator[Slots]:
    """Each part of the state is in the columns named for it, or else in some with no known name."""
    setup, parts = exercise.setup, parts_of(exercise)
    fixed = by_exact_name(columns, exercise)
    covered = {slot for slots in fixed.values() for slot in slots}
    free = [x for x in columns if x.place not in fixed]
    unknown = [x for x in free if not x.meanings and mostly(x, is_value)][-MAX_GUESSED:]
    unknown = [x for x in unknown if x.place or not _counts_up(x)]  # A bias may do so too.

    def named(part: Meaning) -> list[Column]:
        found = [x for x in free if part in x.meanings]
        if part == "weights" and any("w" in key(x.name) for x in found):
            found = [x for x in found if key(x.name) not in ("θ", "theta")]  # It is a threshold.
        indices = {index_in(x.name) for x in found} - {None}
        is_indexed = len(indices) == len(found)
        return sorted(found, key=lambda x: index_in(x.name) or 0) if is_indexed else found

    def choices(pool: list[Column], orders: list[list[int]], guess: bool) -> list[Slots]:
        if not orders[0] or covered & set(orders[0]):
            return [{}]
        if pool:
            found = [x for slots in orders for x in _spans(pool, slots, table)]
            return found or [_as_named(pool, orders[0])]
        return [{}, *(x for slots in orders if guess for x in _spans(unknown, slots, table))]

    w, b = parts["weights"], parts["bias"]
    augmented = [] if named("bias") or setup.joint else [w + b, b + w]
    zeroth = [x for x in named("weights") if index_in(x.name) == 0 and len(named("weights")) > 1]
    alphas = named("alpha")
    guesses_alpha = not named("weights") and not fixed and not setup.joint
    for weights in choices(named("weights"), [w, *augmented], not alphas):
        has_bias = any(b[0] in slots for slots in weights.values())
        for bias in [{}] if has_bias else choices(named("bias") or zeroth, [b], True):
            for alpha in choices(alphas, [parts["alpha"]], guesses_alpha and not weights):
                if len(found := weights | bias | alpha) == len(weights) + len(bias) + len(alpha):
                    yield fixed | found


def _counts_up(column: Column) -> bool:
    cells = [cell for cell in column.cells[:100] if is_value(cell)]
    return any(cells == [str(k + first) for k in range(len(cells))] for first in (0, 1))


def _as_named(pool: list[Column], slots: list[int]) -> Slots:
    """Though their cells do not suit, so that the first such cell is named."""
    if len(pool) == len(slots):
        return {column.place: [slot] for column, slot in zip(pool, slots, strict=True)}
    return {pool[0].place: slots} if len(pool) == 1 and index_in(pool[0].name) is None else {}


def _spans(pool: list[Column], slots: list[int], table: Table) -> Iterator[Slots]:
    """One column with a whole vector in each cell, or neighbours with a number each.

    The later ones come first, since of an old state and a new one, the new is the answer.
    """

    def holds(column: Column, count: int) -> bool:
        return not column.cells or mostly(column, lambda x: numbers_in(x, count, table.delimiter))

    for i in reversed(range(len(pool))):
        is_one_of_several = len(pool) > 1 and set(pool[i].cells) <= {"0"}
        if len(slots) > 1 and holds(pool[i], len(slots)) and not is_one_of_several:
            yield {pool[i].place: slots}
        run = pool[i : i + len(slots)]
        if len(run) == len(slots) and all(holds(column, 1) for column in run):
            yield {column.place: [slot] for column, slot in zip(run, slots, strict=True)}
