"""What `debug` found in a program."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from rosenblatt.core.files import Json
from rosenblatt.core.language import say, speaking
from rosenblatt.core.reporting import report
from rosenblatt.core.warnings import Warned

Kind = Literal[
    "no_bias",
    "wrong_sign",
    "zero_counts_as_right",
    "stops_early",
    "never_stops",
    "ignores_label",
    "ignores_row",
    "one_class",
    "skips_row",
    "skips_feature",
    "overwrites",
    "updates_when_right",
    "no_threshold",
    "whole_numbers",
    "wrong_update",
    "wrong_predict",
    "no_answer",
    "crashes",
]


@dataclass(frozen=True)
class Sentence:
    """To be said later, in any language."""

    text: str
    values: Mapping[str, object] = field(default_factory=dict)

    def __str__(self) -> str:
        return say(self.text, **self.values)

    @property
    def in_english(self) -> str:
        return self.text.format_map(self.values)


@dataclass(frozen=True, repr=False)
class ProgramFault:
    kind: Kind
    sentence: Sentence
    X: list[list[float]]
    y: list[int]
    """The smallest table that was found to show it, with the labels that the program was given."""
    weights: list[float] | None = None
    bias: float | None = None
    """Those that the program ended with there, if it showed any."""

    @property
    def reason(self) -> str:
        return self.sentence.in_english

    def to_dict(self) -> Json:
        return {
            name: getattr(self, name) for name in ("kind", "reason", "X", "y", "weights", "bias")
        }

    def __str__(self) -> str:
        return self.reason

    def __repr__(self) -> str:
        return f"<{self.kind}: {self}>"


@dataclass(frozen=True, repr=False)
class ProgramCheck(Warned):
    """What `debug` returns. It is true if no fault was found."""

    name: str
    faults: list[ProgramFault]
    """Each has a `kind`, a `reason`, and the table `X` and `y` that shows it."""
    tables: int
    """Those that it passed."""
    labels: tuple[int, int]
    """The pair that suits it."""
    data: Literal["separable", "inseparable", "undecided"] | None
    """The verdict on the caller's own table, if there was one."""
    _notes: Sequence[Sentence]
    _lang: str | None

    @property
    def valid(self) -> bool:
        """Whether no fault was found."""
        return not self.faults

    @property
    def notes(self) -> list[str]:
        """What is worth knowing, and is no fault of the program. In English."""
        return [note.in_english for note in self._notes]

    def __bool__(self) -> bool:
        return self.valid

    def to_dict(self) -> Json:
        """What `debug --json` prints."""
        return {
            "name": self.name,
            "valid": self.valid,
            "faults": [fault.to_dict() for fault in self.faults],
            "tables": self.tables,
            "labels": list(self.labels),
            "data": self.data,
            "notes": self.notes,
            "warnings": self.warnings,
        }

    def __str__(self) -> str:
        with speaking(self._lang):
            return report.program_text(self, self._notes)

    def __repr__(self) -> str:
        kinds = ", ".join(fault.kind for fault in self.faults)
        return f"<ProgramCheck: {kinds or 'no fault was found'}>"
