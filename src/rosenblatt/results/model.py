"""What `train` returns: a classifier that takes raw rows."""

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.files import Json, PathLike
from rosenblatt.core.host.outputs import require_unread, write_text
from rosenblatt.core.labels import Label
from rosenblatt.core.messages import counted, listed
from rosenblatt.core.options import require_choice
from rosenblatt.core.sample import Status
from rosenblatt.features.coder import Coder
from rosenblatt.io.reading import Reading
from rosenblatt.learning.classifiers import Linear, flattened
from rosenblatt.learning.fitted import Fit, StopReason
from rosenblatt.results.advice import advice
from rosenblatt.results.reporting import report

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_STOPS = {
    "converged": "its weights got every training row right",
    "plateau": "the updates had stopped falling",
    "early": "with so many features, more passes tend to memorise the rows",
    "limit": "it reached the limit on passes",
}


@dataclass(frozen=True)
class Score:
    """How a model did on some rows."""

    confusion: Array
    """Rows are the true classes, and columns the predicted ones."""
    strangers: Counter[str] = field(default_factory=Counter)
    """The labels that the model does not know. Their rows count as wrong."""

    def __add__(self, other: "Score") -> "Score":
        return Score(self.confusion + other.confusion, self.strangers + other.strangers)

    @property
    def n_rows(self) -> int:
        return int(self.confusion.sum()) + self.strangers.total()

    @property
    def n_right(self) -> int:
        return int(self.confusion.trace())

    def __str__(self) -> str:
        shown = min(self.n_right / self.n_rows, 0.9999) if self.n_right < self.n_rows else 1
        return f"{shown:.2%} ({self.n_right:,} of {self.n_rows:,})"


@dataclass(frozen=True)
class TrainingRecord:
    trained: Score
    tested: Score | None = None
    status: Status = "undecided"
    """Whether the training rows are separable, if that was quick to prove."""
    blurred: bool = False
    """Whether they are separable only until they are rounded to features."""
    points: tuple[Array, Array] | None = None
    """Some training rows to draw, if there are two features. They are not saved."""
    sources: tuple[PathLike, ...] = ()
    """The files and folders that were read, which no output may replace. They are not saved."""


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A trained perceptron, with the coding of its columns and the record of its training."""

    coder: Coder
    fit: Fit
    record: TrainingRecord

    @property
    def classes(self) -> list[Label]:
        """The labels. Of two, the last is positive."""
        return list(self.coder.classes.values)

    @property
    def features(self) -> list[str]:
        return self.coder.coding.names(self.coder.schema)

    @property
    def weights(self) -> Array | None:
        """A weight for each feature in the table's own units; a row of them for each class if
        there are more than two. None for a kernel or a vote, which are not one hyperplane."""
        return self._in_own_units()[0]

    @property
    def bias(self) -> float | Array | None:
        return self._in_own_units()[1]

    def _in_own_units(self) -> tuple[Array | None, float | Array | None]:
        if not isinstance(self.fit.classifier, Linear):
            return None, None
        w, b = self.coder.coding.in_own_units(self.fit.classifier.w, self.fit.classifier.b)
        return (w[0], float(b[0])) if len(b) == 1 else (w, b)

    @property
    def n_rows(self) -> int:
        """The number of training rows."""
        return self.record.trained.n_rows

    @property
    def passes(self) -> int:
        return len(self.fit.history.mistakes)

    @property
    def mistakes(self) -> Array:
        """The rows that were wrong when visited, in each pass."""
        return self.fit.history.mistakes

    @property
    def stop_reason(self) -> StopReason:
        """One of "converged", "plateau", "early" and "limit"."""
        return self.fit.history.stop_reason

    @property
    def converged(self) -> bool:
        return self.stop_reason == "converged"

    @property
    def train_accuracy(self) -> float:
        return self.record.trained.n_right / self.record.trained.n_rows

    @property
    def test_accuracy(self) -> float | None:
        """The accuracy on the test or held-out rows, if there were any."""
        tested = self.record.tested
        return tested.n_right / tested.n_rows if tested else None

    @property
    def confusion(self) -> Array:
        """True classes by predicted ones: on the unseen rows if any, else the training rows."""
        return (self.record.tested or self.record.trained).confusion

    def influential(self, count: int = 10) -> list[tuple[str, Label, float]]:
        """The features that weigh most: each name, the class that more of it favours, and the
        weight for one standard deviation of a number, or for a level against the average one."""
        if not isinstance(self.fit.classifier, Linear):
            return []
        w, names = self.coder.coding.from_average(self.fit.classifier.w), self.features
        pulls = np.vstack([-w, w]) if len(w) == 1 else w - w.mean(axis=0)
        favoured, sizes = pulls.argmax(axis=0), pulls.max(axis=0)
        top = np.argsort(-sizes, kind="stable")[:count]
        return [(names[j], self.classes[favoured[j]], float(sizes[j])) for j in top if sizes[j]]

    def scores(self, data: object, **reading: object) -> Array:
        """Each row's score, or with more than two classes its score for each class."""
        coded = self.coder.encode(data, Reading.of(self.scores, reading))
        return flattened(np.concatenate([self.fit.scores(X) for _, X in coded]))

    def predict(self, data: object, **reading: object) -> Array:
        """The label of each row of a file, a folder or a table. Columns are matched by name."""
        coded = self.coder.encode(data, Reading.of(self.predict, reading))
        found = [self.fit.choose(X) for _, X in coded]
        return self.coder.classes.array().take(np.concatenate(found))

    def to_dict(self) -> Json:
        """What `train --json` prints."""
        names = "n_rows", "classes", "passes", "stop_reason", "converged", "train_accuracy"
        found = {name: getattr(self, name) for name in names}
        if tested := self.record.tested:
            found |= {"n_test_rows": tested.n_rows, "test_accuracy": self.test_accuracy}
        keys = "feature", "favours", "influence"
        found["influential"] = [dict(zip(keys, top, strict=True)) for top in self.influential()]
        found |= {"confusion": self.confusion.tolist(), "mistakes": self.mistakes.tolist()}
        weights, bias = (np.asarray(x).tolist() for x in self._in_own_units())
        return found | {"features": self.features, "weights": weights, "bias": bias}

    def to_text(self) -> str:
        """What the command prints: the summary, the confusion matrix and the weights."""
        return report.model_text(self)

    def plot(
        self, ax: "Axes | None" = None, kind: Literal["boundary", "passes"] | None = None
    ) -> "Axes":
        """Draw the regions of a model of two numeric features ("boundary"), or else the mistakes
        and the loss ("passes"). A loaded model has no rows, so it has only the latter."""
        require_choice("kind", kind or "passes", ("boundary", "passes"))
        if kind == "boundary" and self.record.points is None:
            raise DataError("only a model just trained on two numeric features has regions to draw")
        return report.plot_model(self, kind != "passes", ax)

    def save_plot(self, path: PathLike) -> None:
        """Write the plot as .png, .svg or .pdf."""
        require_unread(path, *self.record.sources)
        report.save_plot(path, self.plot)

    def to_html(self, path: PathLike) -> None:
        """Write a page with the accuracy, the confusion matrix and the learning curve."""
        require_unread(path, *self.record.sources)
        write_text(path, report.train_page(self))

    def __str__(self) -> str:
        names = self.coder.classes.spellings
        shown = f"{listed(names)}{f'; {listed(names[1:])} is positive' * (len(names) == 2)}"
        why = _STOPS[self.stop_reason]
        if self.converged and self.train_accuracy < 1:
            why = "its last weights got every training row right, though this model does not"
        lines = [
            f"Trained on {counted(self.n_rows, 'row')} with "
            f"{counted(self.coder.coding.width, 'feature')} and {len(names)} classes ({shown}).",
            f"Stopped after {counted(self.passes, 'pass', 'passes')}: {why} ({self.stop_reason}).",
            f"Accuracy on the training rows: {self.record.trained}.",
        ]
        if self.record.tested:
            lines.append(f"Accuracy on unseen rows: {self.record.tested}.")
        if self.record.blurred:
            lines.append(
                "A hyperplane does separate the training rows as typed (proved), but not once they "
                "are rounded to about seven digits for training, so more passes cannot help."
            )
        elif self.train_accuracy < 1 and isinstance(self.fit.classifier, Linear):
            rows = "the training rows" if self.record.tested else "these rows"
            rows = rows if len(names) == 2 else "one pair of the training classes"
            lines.append(advice(self.record.status, rows=rows, joint=len(names) > 2))
            if self.record.status == "separable":
                lines.append("To make more, add --no-early-stop and raise --max-passes.")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return (
            f"<Model: {counted(self.coder.coding.width, 'feature')}, {len(self.classes)} classes>"
        )
