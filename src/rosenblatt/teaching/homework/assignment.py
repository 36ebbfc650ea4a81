"""The folder that `assign` writes and `mark` reads."""

import re
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from rosenblatt.core.errors import DataError
from rosenblatt.core.files import Json, PathLike
from rosenblatt.core.language import say, say_n, speaking
from rosenblatt.core.messages import counted, listed, plain, quoted
from rosenblatt.core.numbers import as_printed
from rosenblatt.core.warnings import Warned
from rosenblatt.teaching.exercise import Exercise
from rosenblatt.teaching.homework.roster import Student

SETTINGS_FILE = "assignment.json"
VERSION = 1


class Settings(msgspec.Struct, forbid_unknown_fields=True):
    """Those of `trace`. Each number is a fraction, as text."""

    form: str
    order: str | list[int] | None
    """None leaves the choice of mistakes to the student."""
    repeat: bool
    rate: str
    start: list[str]
    intercept: bool
    ties: str
    keep: str
    kernel: str
    degree: int
    gamma: str
    exact: bool
    max_passes: int | None
    max_updates: int | None
    seed: int
    from_one: bool
    lang: str | None
    margin: str = "0"
    visits: bool = False

    @classmethod
    def of(cls, exercise: Exercise, ordered: bool) -> "Settings":
        options, paper = exercise.options, exercise.on_paper.setup
        rows = [exercise.named(row) for row in options.listed]
        return cls(
            form=options.form,
            order=(rows or options.order) if ordered else None,
            repeat=options.order == "repeated",
            rate=str(paper.rate),
            start=list(map(str, paper.start.tolist())),
            intercept=options.intercept,
            ties=options.ties,
            keep=options.keep,
            kernel=options.kernel,
            degree=options.degree,
            gamma=str(as_printed(options.gamma)),
            # Paper is exact, and on whole numbers so are floats, which are quicker.
            exact=paper.exact and (not paper.whole or bool(paper.kernel)),
            max_passes=options.max_passes,
            max_updates=options.max_updates,
            seed=options.seed,
            from_one=bool(options.first),
            lang=options.lang,
            margin=str(as_printed(options.margin)),
            visits=options.visits,
        )

    def keywords(self) -> dict[str, Any]:
        found = msgspec.structs.asdict(self)
        found |= {name: _fraction(found[name]) for name in ("rate", "margin", "gamma")}
        found["start"] = list(map(_fraction, self.start))
        return {name: x for name, x in found.items() if x is not None}


class _Version(msgspec.Struct):
    format: Literal["rosenblatt assignment"]
    version: int


class _Saved(_Version):
    updates: int
    settings: Settings
    students: Annotated[list[Student], msgspec.Meta(min_length=1)]


@dataclass(frozen=True, repr=False)
class Assignment(Warned):
    """What `assign` returns."""

    folder: Path
    updates: int
    """The length of every student's run."""
    students: list[Student]
    """Each has an `id` and a `name`."""
    _settings: Settings

    @classmethod
    def read(cls, file: Path) -> "Assignment":
        text = file.read_bytes()
        try:
            if (version := msgspec.json.decode(text, type=_Version).version) > VERSION:
                raise DataError(
                    f"{plain(file)} has version {version}, and this release reads up to "
                    f"{VERSION}; upgrade rosenblatt"
                )
            saved = msgspec.json.decode(text, type=_Saved)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise DataError(f"{plain(file)} is damaged: {error}") from None
        return cls(file.parent, saved.updates, saved.students, saved.settings)

    @property
    def ids(self) -> list[str]:
        """In the roster's order."""
        return [student.id for student in self.students]

    @property
    def settings(self) -> dict[str, Any]:
        """The keywords with which `trace` solves each exercise."""
        return self._settings.keywords()

    def exercise(self, student: str) -> Path:
        """The file with this student's rows."""
        return self.folder / "exercises" / Student(student).file

    def to_dict(self) -> Json:
        """What is saved in assignment.json."""
        saved = _Saved(
            "rosenblatt assignment", VERSION, self.updates, self._settings, self.students
        )
        return dict(msgspec.to_builtins(saved))

    def __str__(self) -> str:
        with speaking(self._settings.lang):
            return say(
                "{folder} has {exercises} of {updates}, for the ids {ids}.",
                folder=plain(self.folder),
                exercises=say_n("{n} exercise", "{n} exercises", len(self.students)),
                updates=counted(self.updates, "update"),
                ids=listed(self.ids, 3),
            )

    def __repr__(self) -> str:
        return f"<Assignment: {self}>"


def settings_file(place: PathLike) -> Path | None:
    """That of the assignment at this path, if it is one."""
    file = Path(place) if Path(place).name == SETTINGS_FILE else Path(place, SETTINGS_FILE)
    return file if file.is_file() else None


def _fraction(text: str) -> Fraction:
    if not re.fullmatch(
        r"-?\d{1,400}(\.\d{1,400})?(e[-+]?\d{1,3})?|-?\d{1,400}/[1-9]\d{0,400}", text
    ):
        raise DataError(f"{SETTINGS_FILE} is damaged: {quoted(text)} is not a number")
    return Fraction(text)
