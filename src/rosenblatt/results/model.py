"""What `train` returns: a classifier that takes raw rows."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from os.path import exists
from typing import Any

import numpy as np

from rosenblatt.api.quick_verdicts import advice
from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.files import PathLike, write_text
from rosenblatt.core.messages import counted, listed, progress, quoted
from rosenblatt.core.options import require_choice
from rosenblatt.core.places import Places
from rosenblatt.features.coding import Coding
from rosenblatt.features.columns.classes import Classes
from rosenblatt.features.columns.parsing import Parsed, parse
from rosenblatt.features.columns.schema import Schema, match
from rosenblatt.features.missing import MissingCells
from rosenblatt.io.batches import Batch, Table
from rosenblatt.io.reading import Reading
from rosenblatt.io.sources import open_table
from rosenblatt.learning.classifiers import Classifier, Linear, winners
from rosenblatt.learning.fitted import History

_STOPS = {
    "converged": "its weights got every training row right",
    "plateau": "the mistakes had stopped falling",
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


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A trained perceptron, with the coding of its columns and the record of its training."""

    _schema: Schema
    _coding: Coding
    _classes: Classes
    _classifier: Classifier
    _history: History
    _trained: Score
    _tested: Score | None = None
    _outlook: str = "undecided"
    _points: tuple[Array, Array] | None = None
    """Some training rows to draw, if there are two features. They are not saved."""

    @property
    def classes(self) -> list[Any]:
        """The labels. Of two, the last is positive."""
        return list(self._classes.values)

    @property
    def features(self) -> list[str]:
        return self._coding.names(self._schema)

    @property
    def weights(self) -> Array | None:
        """A weight for each feature in the table's own units; a row of them for each class if
        there are more than two. None for a kernel or a vote, which are not one hyperplane."""
        return self._in_own_units()[0]

    @property
    def bias(self) -> Any:
        return self._in_own_units()[1]

    def _in_own_units(self) -> tuple[Array | None, Any]:
        if not isinstance(self._classifier, Linear):
            return None, None
        w, b = self._coding.in_own_units(self._classifier.w, self._classifier.b)
        return (w[0], float(b[0])) if len(b) == 1 else (w, b)

    @property
    def n_rows(self) -> int:
        """The number of training rows."""
        return self._trained.n_rows

    @property
    def passes(self) -> int:
        return len(self._history.mistakes)

    @property
    def mistakes(self) -> Array:
        """The rows that were wrong when visited, in each pass."""
        return self._history.mistakes

    @property
    def stop_reason(self) -> str:
        """One of "converged", "plateau", "early" and "limit"."""
        return self._history.stop_reason

    @property
    def converged(self) -> bool:
        return self.stop_reason == "converged"

    @property
    def train_accuracy(self) -> float:
        return self._trained.n_right / self._trained.n_rows

    @property
    def test_accuracy(self) -> float | None:
        """The accuracy on the test or held-out rows, if there were any."""
        return self._tested.n_right / self._tested.n_rows if self._tested else None

    @property
    def confusion(self) -> Array:
        """True classes by predicted ones: on the unseen rows if any, else the training rows."""
        return (self._tested or self._trained).confusion

    def influential(self, count: int = 10) -> list[tuple[str, Any, float]]:
        """The features that weigh most: each name, the class that more of it favours, and the
        weight for one standard deviation of a number or for the presence of a category."""
        if not isinstance(self._classifier, Linear):
            return []
        w, names = self._classifier.w.astype(float), self.features
        pulls = np.vstack([-w, w]) if len(w) == 1 else w - w.mean(axis=0)
        favoured, sizes = pulls.argmax(axis=0), pulls.max(axis=0)
        top = np.argsort(-sizes, kind="stable")[:count]
        return [(names[j], self.classes[favoured[j]], float(sizes[j])) for j in top if sizes[j]]

    def scores(self, data: Any, **reading: Any) -> Array:
        """Each row's score, or with more than two classes its score for each class."""
        scores = np.concatenate([some for *_, some in self._scored(data, Reading(**reading))])
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, data: Any, **reading: Any) -> Array:
        """The label of each row of a file, a folder or a table. Columns are matched by name."""
        found = [winners(scores) for *_, scores in self._scored(data, Reading(**reading))]
        return self._classes.array().take(np.concatenate(found))

    def _scored(
        self, data: Any, reading: Reading, labelled: bool = False
    ) -> Iterator[tuple[Table, Batch, Parsed, Array]]:
        gaps, expected = MissingCells(), self._schema.expected(self._classes.numbers, labelled)
        if isinstance(data, str) and self._schema.is_prose and data != "-" and not exists(data):
            raise FileNotFoundError(
                f"there is no file {quoted(data)}; to classify a text, pass it in a list"
            )
        with (
            open_table(data, reading, expected) as (table, first),
            progress("Predicting", "rows") as advance,
        ):
            schema = match(self._schema, table, first, reading, labelled)
            for batch in table.batches:
                part = parse(batch, schema)
                gaps += MissingCells.of(part, schema) + MissingCells(
                    unseen=self._coding.unseen(part, schema)
                )
                yield table, batch, part, self._classifier.scores(self._coding.encode(part))
                advance(len(batch))
        gaps.report()

    def plot(self, ax: Any = None, kind: str | None = None) -> Any:
        """Draw the regions of a model of two numeric features ("boundary"), or else the mistakes
        and the loss ("passes"). A loaded model has no rows, so it has only the latter."""
        from rosenblatt.report.plots import saving as plots

        require_choice("kind", kind or "passes", ("boundary", "passes"))
        if kind != "passes" and (regions := self._regions()):
            predict, X, y, names = regions
            return plots.plot_regions(predict, X, y, names, ax)
        if kind == "boundary":
            raise DataError("only a model just trained on two numeric features has regions to draw")
        passes = np.arange(1, self.passes + 1)
        return plots.plot_passes(passes, self.mistakes, self._history.loss, ax)

    def _regions(self) -> Any:
        if self._points is None:
            return None
        labels = np.array(self._classes.spellings, object)

        def predict(grid: Array) -> Array:
            part = Parsed(
                np.asarray(grid, float).T, [], [], None, None, Places(np.arange(len(grid)))
            )
            return labels[winners(self._classifier.scores(self._coding.encode(part)))]

        return predict, self._points[0], labels[self._points[1]], self.features

    def to_html(self, path: PathLike) -> None:
        """Write a page with the accuracy, the confusion matrix and the learning curve."""
        from rosenblatt.report import outputs as pages

        accuracies = [("On the training rows", self.train_accuracy)]
        if self.test_accuracy is not None:
            accuracies.insert(0, ("On unseen rows", self.test_accuracy))
        page = pages.train_page(
            sentences=[line for line in str(self).split("\n") if not line.startswith("Accuracy")],
            accuracies=accuracies,
            classes=self._classes.spellings,
            confusion=self.confusion,
            confusion_title=f"Confusion matrix, {'unseen' if self._tested else 'training'} rows",
            mistakes=self.mistakes,
            loss=self._history.loss,
            influential=self.influential(15),
            regions=self._regions(),
        )
        write_text(path, page)

    def __str__(self) -> str:
        names = self._classes.spellings
        shown = f"{listed(names)}{f'; {listed(names[1:])} is positive' * (len(names) == 2)}"
        lines = [
            f"Trained on {counted(self.n_rows, 'row')} with "
            f"{counted(self._coding.width, 'feature')} and {len(names)} classes ({shown}).",
            f"Stopped after {counted(self.passes, 'pass', 'passes')}: {_STOPS[self.stop_reason]}"
            f" ({self.stop_reason}).",
            f"Accuracy on the training rows: {self._trained}.",
        ]
        if self._tested:
            lines.append(f"Accuracy on unseen rows: {self._tested}.")
        if self.train_accuracy < 1 and isinstance(self._classifier, Linear):
            lines.append(advice(self._outlook))
            if self._outlook == "separable":
                lines.append("To make more, add --no-early-stop and raise --max-passes.")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<Model: {counted(self._coding.width, 'feature')}, {len(self.classes)} classes>"
