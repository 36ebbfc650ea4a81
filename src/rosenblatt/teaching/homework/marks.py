"""What marking found, for one student and for a class."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from rosenblatt.core.files import Json, PathLike, require_unread, write_text
from rosenblatt.core.language import speaking
from rosenblatt.core.reporting import report
from rosenblatt.core.warnings import Warned

Status = Literal["right", "wrong", "review", "missing"]
Kind = Literal[
    "not_a_mistake",
    "missed_update",
    "arithmetic",
    "stopped_early",
    "out_of_order",
    "no_such_row",
    "past_the_limit",
    "conclusion",
    "unreadable",
    "blank",
    "unchecked",
    "ambiguous",
    "missing",
]
FOR_REVIEW = "unreadable", "blank", "unchecked", "ambiguous"
Cause = Literal["sign", "bias", "tie", "rate", "other_row"]


@dataclass(frozen=True)
class Fault:
    """Why an answer is not right."""

    step: int
    kind: Kind
    text: str
    """For `say`, with the values. A `place` is a unit, such as "line", and a number."""
    values: Mapping[str, object] = field(default_factory=dict)
    cause: Cause | None = None
    hints: Sequence[str] = ()


@dataclass(frozen=True, repr=False)
class Mark(Warned):
    """What `mark` returns for one student. It is true if the steps are right."""

    score: float
    """The share of the steps that were shown to be right. A slip that is carried on costs once."""
    updates: int
    unchecked: list[str]
    """The columns, lines and files of the answer that were passed over."""
    blanks: int
    """The cells that were left without a number."""
    _fault: Fault | None
    _lang: str | None
    file: str | None = None
    """In a class, where the answer lies in its folder."""

    @property
    def status(self) -> Status:
        """One of "right", "wrong" or "review", or in a class "missing"."""
        if self._fault is None:
            return "right"
        if self.kind == "missing":
            return "missing"
        return "review" if self.kind in FOR_REVIEW else "wrong"

    @property
    def valid(self) -> bool:
        """Whether the status is "right"."""
        return self.status == "right"

    @property
    def step(self) -> int | None:
        """The first wrong k. A run that stops too soon is wrong at the step that it lacks."""
        return (self._fault.step or None) if self._fault else None

    @property
    def kind(self) -> Kind | None:
        """What is wrong, or why it is for review."""
        return self._fault.kind if self._fault else None

    @property
    def cause(self) -> Cause | None:
        """The usual slip that would explain the first fault, if one would."""
        return self._fault.cause if self._fault else None

    @property
    def reason(self) -> str | None:
        """In English. The mark's own text follows the language."""
        with speaking("en", insist=True):
            return report.fault_text(self._fault) if self._fault else None

    def __bool__(self) -> bool:
        return self.valid

    def to_dict(self) -> Json:
        """What `mark --json` prints."""
        names = "status", "valid", "score", "step", "kind", "cause", "reason", "updates"
        return {name: getattr(self, name) for name in (*names, "unchecked", "blanks", "warnings")}

    def __str__(self) -> str:
        with speaking(self._lang):
            return report.mark_text(self, self._fault)

    def __repr__(self) -> str:
        return f"<Mark: {self}>"


@dataclass(frozen=True, repr=False, eq=False)
class Marks(Warned, Mapping[str, Mark]):
    """What `mark` returns for a class: a `Mark` by each id, or without a roster by each file."""

    _marks: dict[str, Mark]
    names: dict[str, str] | None
    """Each student's by their id, if there is a roster."""
    unmatched: list[str]
    """The files that belong to no one student on the roster."""
    _sources: Sequence[object]
    _lang: str | None

    def __getitem__(self, student: str) -> Mark:
        return self._marks[student]

    def __iter__(self) -> Iterator[str]:
        return iter(self._marks)

    def __len__(self) -> int:
        return len(self._marks)

    @property
    def valid(self) -> bool:
        """Whether every answer is right."""
        return all(self.values())

    def __bool__(self) -> bool:
        return self.valid

    @property
    def errors(self) -> dict[str, int]:
        """The number of wrong answers by their cause, or else their kind, commonest first."""
        wrong = (x for x in self.values() if x.status == "wrong")
        return dict(Counter(str(x.cause or x.kind) for x in wrong).most_common())

    def to_dict(self) -> Json:
        """What `mark --json` prints for a class."""
        marks = []
        for student, found in self.items():
            who = {} if self.names is None else {"id": student, "name": self.names[student]}
            marks.append(who | {"file": found.file} | found.to_dict())
        return {
            "valid": self.valid,
            "n_valid": sum(map(bool, self.values())),
            "marks": marks,
            "errors": self.errors,
            "unmatched": self.unmatched,
            "warnings": self.warnings,
        }

    def save_table(self, path: PathLike) -> None:
        """Write a CSV with a line for each student, or without a roster for each file."""
        require_unread(path, *self._sources)
        write_text(path, f"\ufeff{report.marks_csv(self)}")  # Or Excel garbles Chinese names.

    def __str__(self) -> str:
        with speaking(self._lang):
            return report.marks_text(self)

    def __repr__(self) -> str:
        return f"<Marks: {sum(map(bool, self.values()))} of {len(self)} are right>"
