"""What `check` returns when it is asked about one model for all the classes."""

from dataclasses import dataclass
from fractions import Fraction

from rosenblatt.core.files import Json
from rosenblatt.core.labels import Label
from rosenblatt.core.language import speaking
from rosenblatt.core.numerals import json_labels
from rosenblatt.core.reporting import report
from rosenblatt.core.sample import Status
from rosenblatt.separability import certificate_ as writer
from rosenblatt.separability.verdict import PairVerdicts


@dataclass(frozen=True, eq=False, repr=False)
class JointVerdict(PairVerdicts):
    """Whether one linear model gets every row right. Fields that do not apply are None."""

    weights: list[list[int]] | None = None
    bias: list[int] | None = None
    """For each of `classes`. On every row, w·x + b is highest for its own class alone."""
    rows: list[int] | None = None
    rivals: list[Label] | None = None
    multipliers: list[Fraction] | None = None
    """In every model, these rows' leads over these classes, so weighted, sum to 0."""

    @property
    def status(self) -> Status:
        return "separable" if self.weights else "inseparable" if self.rows else "undecided"

    @property
    def timed_out(self) -> bool:
        return self.status == "undecided" or super().timed_out

    @property
    def lines(self) -> list[int] | None:
        """Where the rows of the proof are in the source."""
        return self.rows and self.sample.origin.of(self.rows).numbers.tolist()

    @property
    def certificate(self) -> Json:
        claim = self._claim() | {"classes": list(map(writer.label_text, self.classes))}
        claim["rivals"] = self.rivals and list(map(writer.label_text, self.rivals))
        return writer.certificate(self.sample, self.intercept, claim | {"version": 2})

    def to_dict(self) -> Json:
        """What `check --multiclass joint --json` prints."""
        found = {key: value for key, value in super().to_dict().items() if key != "lines"}
        found |= {key: value for key, value in self._claim().items() if value is not None}
        return found | (
            {"rivals": json_labels(self.rivals), "lines": self.lines} if self.rivals else {}
        )

    def _claim(self) -> Json:
        texts = writer.number_texts
        return {
            "multiclass": "joint",
            "status": self.status,
            "n_rows": self.n_rows,
            "weights": self.weights and list(map(texts, self.weights)),
            "bias": self.bias and texts(self.bias),
            "rows": self.rows and list(self.rows),
            "multipliers": self.multipliers and texts(self.multipliers),
        }

    def __str__(self) -> str:
        with speaking(self.lang):
            return report.joint_line(self)

    def __repr__(self) -> str:
        return f"<JointVerdict: {self.status}, {len(self.classes)} classes>"
