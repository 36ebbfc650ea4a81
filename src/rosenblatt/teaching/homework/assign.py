"""`assign`: an exercise for each student of a class."""

import hashlib
import json
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError, MissingExtraError, require_known, require_whole
from rosenblatt.core.files import PathLike, as_csv, writing_to
from rosenblatt.core.language import speaking
from rosenblatt.core.messages import listed, plain
from rosenblatt.core.numbers import exactly
from rosenblatt.core.progress import progress
from rosenblatt.core.reporting import report
from rosenblatt.core.warnings import keeps_warnings, warn
from rosenblatt.io.options import Reading
from rosenblatt.rule.settings import Order
from rosenblatt.teaching.drawing import Draw, blank_exercise, not_found, span_of
from rosenblatt.teaching.example import FOR_PENCIL, table_as_csv
from rosenblatt.teaching.exercise import Exercise
from rosenblatt.teaching.homework.assignment import SETTINGS_FILE, Assignment, Settings
from rosenblatt.teaching.homework.roster import Student, read_roster
from rosenblatt.teaching.trace import SETTINGS, trace

MAX_ROWS, MAX_UPDATES = 20, 30
"""More would not suit a pencil."""
FEATURES, SPARE_LINES, TRIES = 2, 3, 20
CONTENTS = "exercises", "templates", "sheets.pdf", "keys.pdf", SETTINGS_FILE
_OF_THE_DATA = "positive", "multiclass", "classes", "drop_incomplete"
_OF_THE_ROSTER = "header", "skip", "delimiter", "encoding", "sheet", "format"


@keeps_warnings
def assign(
    roster: object,
    output: PathLike,
    *,
    seed: int | None = 0,
    rows: int = FOR_PENCIL[0],
    updates: int | str | Sequence[int] | None = None,
    order: Order | Iterable[int] | None = None,
    **options: Any,
) -> Assignment:
    """Draw an exercise for each student, and write the folder that `mark` takes.

    Args:
        roster: A file or a table whose first column is the students' ids, or a list of ids.
        output: The folder. It gets the exercises, templates to fill in and the settings, and with
            the `pdf` extra, sheets.pdf and keys.pdf. An earlier assignment is never overwritten.
        seed: The same seed gives a student the same exercise. None draws one afresh.
        rows: Those of each exercise.
        updates: Such as 5 or "4-6", the default. The whole class gets one length from this range.
        order: The order that the students must follow. Without it any mistake may come next, and
            no choice halves the run.
        options: The other settings of `trace`, and how to read the roster.
    """
    require_known(assign, options, [*(set(SETTINGS) - {*_OF_THE_DATA}), *_OF_THE_ROSTER])
    folder = Path(output)
    _require_unused(folder)
    students = read_roster(
        roster, Reading.of(assign, {x: options.pop(x, None) for x in _OF_THE_ROSTER})
    )
    require_whole("rows", rows, 2)
    fewest, most = span_of(
        updates if updates is not None else options.get("max_updates") or FOR_PENCIL[1]
    )
    if rows > MAX_ROWS or fewest > MAX_UPDATES:
        raise DataError(f"an assignment has up to {MAX_ROWS} rows and {MAX_UPDATES} updates")
    counts_visits = options.get("max_passes") or options.get("visits")
    if order is None and (counts_visits or options.get("keep") == "average"):
        order = "cyclic"  # Passes, visits and their average have no meaning without an order.
    options |= {"seed": seed, "order": "cyclic" if order is None else order}
    model = blank_exercise(rows, FEATURES, options)
    settings = Settings.of(model, ordered=order is not None)

    length, tables = _of_equal_length(
        students, rows, fewest, min(most, MAX_UPDATES), settings.keywords()
    )
    assignment = Assignment(folder, length, students, settings)
    with _drafted(folder) as draft:
        _write(assignment, draft, tables, model)
    return assignment


def _require_unused(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise DataError(f"{plain(folder)} is a file, and an assignment needs a folder")
    if found := [name for name in CONTENTS if (folder / name).exists()]:
        raise DataError(
            f"{plain(folder)} already has {listed(found)}, and an assignment is never "
            "overwritten; give another folder"
        )


def _of_equal_length(
    students: Sequence[Student], rows: int, fewest: int, most: int, settings: Mapping[str, Any]
) -> tuple[int, dict[Student, tuple[Array, Array]]]:
    """That nearest the middle of the range for which every student gets an exercise."""
    for length in sorted(range(fewest, most + 1), key=lambda k: abs(2 * k - fewest - most))[:3]:
        tables, taken = {}, set[frozenset[tuple[int, ...]]]()
        with progress("Drawing", "exercises", len(students)) as advance:
            for student in students:
                fresh = (
                    x for x in _drawn(student, rows, length, settings) if _points(*x) not in taken
                )
                if (table := next(fresh, None)) is None:
                    break
                tables[student] = table
                taken.add(_points(*table))
                advance(1)
        if len(tables) == len(students):
            return length, tables
    raise not_found(rows, FEATURES, fewest, most)


def _drawn(
    student: Student, rows: int, length: int, settings: Mapping[str, Any]
) -> Iterator[tuple[Array, Array]]:
    """They depend on the student's own id, so a late entry on the roster changes no other's."""
    for attempt in range(TRIES):
        digest = hashlib.sha256(
            json.dumps([settings["seed"], student.id, attempt]).encode()
        ).digest()
        draw = Draw(rows, FEATURES, int.from_bytes(digest), length, settings["intercept"])
        if (X := draw.with_updates(length, length, settings)) is None:
            return
        yield X, draw.signs(X)


def _points(X: Array, y: Array) -> frozenset[tuple[int, ...]]:
    return frozenset(map(tuple, np.column_stack([X, y]).tolist()))


def _template(model: Exercise, lines: int) -> str:
    setup, keep = model.setup, model.options.keep
    names, start = [f"w{j + 1}" for j in range(FEATURES)], model.on_paper.setup.first_state.tolist()
    if setup.dual:
        names = [f"alpha{model.named(i)}" for i in range(len(setup.y))]
    names += ["b"] if setup.intercept else []
    later = [*map(str, range(1, lines + 1)), *([] if keep == "last" else [keep])]
    counter, *leading = "k", "rows used" if setup.batch else "row"
    if model.options.visits:
        counter, *leading = "visit", "row", "score"
    first = ["0", *[""] * len(leading), *map(exactly, start[: len(names)])]
    blank = ([k, *[""] * (len(first) - 1)] for k in later)
    return as_csv([[counter, *leading, *names], first, *blank])


def _write(
    assignment: Assignment,
    draft: Path,
    tables: Mapping[Student, tuple[Array, Array]],
    model: Exercise,
) -> None:
    settings = assignment.settings
    runs = {student: trace(*table, **settings) for student, table in tables.items()}
    longest = max(run.record.visits for run in runs.values())
    lines = longest if model.options.visits else assignment.updates + SPARE_LINES
    template = _template(model, lines)
    for name in "exercises", "templates":
        (draft / name).mkdir()
    for student, table in tables.items():
        (draft / "exercises" / student.file).write_bytes(table_as_csv(*table))
        (draft / "templates" / student.file).write_bytes(template.encode())
    text = json.dumps(assignment.to_dict(), ensure_ascii=False, indent=1)
    (draft / SETTINGS_FILE).write_bytes(f"{text}\n".encode())

    try:
        with speaking(settings.get("lang")):
            ordered = "order" in settings
            (draft / "sheets.pdf").write_bytes(report.sheets_pdf(runs, ordered, lines))
            (draft / "keys.pdf").write_bytes(report.keys_pdf(runs, ordered))
    except MissingExtraError as error:
        warn(f"There are no sheets or keys, since {error}.")


@contextmanager
def _drafted(folder: Path) -> Iterator[Path]:
    """A place whose contents go into the folder only once the block has ended well."""
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with writing_to(str(folder)), tempfile.TemporaryDirectory(".part", ".", folder) as draft:
            yield Path(draft)
            _require_unused(folder)
            for name in CONTENTS:
                if Path(draft, name).exists():
                    Path(draft, name).rename(folder / name)
    except BaseException:
        if is_new:
            with suppress(OSError):
                folder.rmdir()
        raise
