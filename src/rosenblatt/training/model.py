"""What `train` returns: a classifier that takes raw rows."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import pairwise
from os.path import exists
from typing import TYPE_CHECKING, Literal, TypeVar

import numpy as np

from rosenblatt.core.arrays import Array, Features, Filled, blocks, dense
from rosenblatt.core.errors import DataError, require_choice, require_whole
from rosenblatt.core.files import Json, PathLike, require_unread, write_text
from rosenblatt.core.labels import Label
from rosenblatt.core.language import speaking
from rosenblatt.core.messages import counted, quoted
from rosenblatt.core.reporting import report
from rosenblatt.core.warnings import Warned
from rosenblatt.features.classes import Classes
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.matching import NewRows, read_new_rows
from rosenblatt.features.missing import MissingCells
from rosenblatt.features.schema import Column, Schema
from rosenblatt.features.terms.base import Term
from rosenblatt.io.options import Reading
from rosenblatt.rule.classifiers import Classifier, Linear, flattened, form_of
from rosenblatt.training.fit.fitted import Fit, StopReason
from rosenblatt.training.metrics import Score
from rosenblatt.training.record import TrainingRecord

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Reasons = list[tuple[str, float]]


Given = TypeVar("Given")


@dataclass(frozen=True, eq=False, repr=False)
class Model(Warned):
    """A trained perceptron, with the encoder of its columns and the record of its training."""

    schema: Schema
    encoder: Encoder[Term]
    target: Classes
    """The classes, and the ways in which their labels are typed."""
    fit: Fit
    record: TrainingRecord

    @property
    def classes(self) -> list[Label]:
        """The labels. Of two, the last is positive."""
        return list(self.target.values)

    @property
    def features(self) -> list[str]:
        return self.encoder.names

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
        w, b = self.encoder.in_own_units(self.fit.classifier.w, self.fit.classifier.b)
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
        return self.record.judged.confusion

    @property
    def metrics(self) -> Json:
        """How good it is: on the unseen rows if there are any, and "rows" says which."""
        found = self._metrics(self.record.judged, self.record.judged_on)
        if folds := self.record.folds:
            more = {"spread": folds.spread(), "folds": list(map(asdict, folds.each))}
            apart = {"cv": self._metrics(folds.pooled, "folds") | more}
            found |= apart if self.record.tested else more
        return found

    def _metrics(self, score: Score, rows: str) -> Json:
        table = score.thresholds()
        if calibration := self.fit.calibration:
            table = [
                row | {"probability": float(calibration(np.array([[row["score"]]]))[0, 1])}
                for row in table
            ]
        more = {"n_unlabelled_rows": score.unlabelled, "thresholds": table}
        return {"rows": rows, **asdict(score.measures()), **more}

    def suspects(self, count: int = 20) -> list[int]:
        """The numbers of the training rows whose label is most in doubt, worst first."""
        rows: list[int] = self.record.suspects(count).rows.tolist()
        return rows

    def influential(self, count: int = 10) -> list[tuple[str, Label, float]]:
        """The features that weigh most: each name, the class that more of it favours, and the
        weight for one standard deviation of a number, or for a level against the average one."""
        if not isinstance(self.fit.classifier, Linear):
            return []
        w, names = self.encoder.from_average(self.fit.classifier.w), self.features
        pulls = np.vstack([-w, w]) if len(w) == 1 else w - w.mean(axis=0)
        favoured, sizes = pulls.argmax(axis=0), pulls.max(axis=0)
        top = np.argsort(-sizes, kind="stable")[:count]
        return [(names[j], self.classes[favoured[j]], float(sizes[j])) for j in top if sizes[j]]

    def encode(
        self, data: object, reading: Reading, labelled: bool = False
    ) -> Iterator[tuple[NewRows, Features]]:
        """Each batch and its features. What was missing or unseen is reported at the end."""
        if isinstance(data, str) and self.schema.is_prose and data != "-" and not exists(data):
            raise FileNotFoundError(
                f"there is no file {quoted(data)}; to classify a text, pass it in a list"
            )
        missing, labels = MissingCells(), self.target.numbers
        for new in read_new_rows(self.schema, labels, data, reading, labelled, self.is_level):
            missing += MissingCells.of(new.part) + MissingCells(
                unseen=self.encoder.unseen(new.part)
            )
            yield new, self.encoder.floats_of_new(new.part)
        missing.report()

    def is_level(self, column: Column, cell: str) -> bool:
        """Whether it is a level of that category, or else one of the classes."""
        return cell in self.encoder.categories.get(column.name, self.target.spellings)

    def scores(self, data: object, **reading: object) -> Array:
        """Each row's score, or with more than two classes its score for each class."""
        coded = self.encode(data, Reading.of(self.scores, reading))
        return flattened(np.concatenate([self.fit.scores(X) for _, X in coded]))

    def probabilities(self, data: object, **reading: object) -> Array:
        """Each row's probability of each of `classes`. It needs `train(probabilities=True)`."""
        calibration = self.fit.calibrated()
        coded = self.encode(data, Reading.of(self.probabilities, reading))
        return np.concatenate([calibration(self.fit.scores(X)) for _, X in coded])

    def predict(self, data: object, *, threshold: float | None = None, **reading: object) -> Array:
        """The label of each row of a file, a folder or a table. Columns are matched by name.

        With a `threshold`, a row is positive if its probability of being so is at least that.
        """
        coded = self.encode(data, Reading.of(self.predict, reading))
        return self.target.array().take(self.fit.choose_all((X for _, X in coded), threshold))

    def explain(self, data: object, count: int = 5, **reading: object) -> list[Reasons]:
        """For each row, the features that move its score most, each with its contribution.

        They are measured from the average row, and the largest in size comes first. Of two classes,
        a contribution above 0 favours the positive one; of more, the predicted one.
        """
        explain = Explainer(self.fit.classifier, self.encoder, count)
        coded = self.encode(data, Reading.of(self.explain, reading))
        return [reasons for _, X in coded for reasons in explain(X, self.fit.choose(X))]

    def to_dict(self, *, suspects: int | None = None) -> Json:
        """What `train --json` prints, with so many suspects."""
        names = "n_rows", "classes", "passes", "stop_reason", "converged", "train_accuracy"
        found = {name: getattr(self, name) for name in names}
        if tested := self.record.tested:
            found |= {"n_test_rows": tested.n_rows, "test_accuracy": self.test_accuracy}
        found["metrics"] = self.metrics
        if suspects is not None:
            found["suspects"] = self.record.suspects(suspects).to_dicts(self.classes)
        keys = "feature", "favours", "influence"
        found["influential"] = [dict(zip(keys, top, strict=True)) for top in self.influential()]
        found |= {"confusion": self.confusion.tolist(), "mistakes": self.mistakes.tolist()}
        weights, bias = (np.asarray(x).tolist() for x in self._in_own_units())
        found |= {"features": self.features, "weights": weights, "bias": bias}
        return found | {"warnings": self.warnings}

    def to_text(self, *, suspects: int | None = None, lang: str | None = None) -> str:
        """What the command prints: the summary, each class's results, and the weights."""
        with speaking(lang or self.record.lang):
            return report.model_text(self, suspects)

    def plot(
        self,
        ax: "Axes | None" = None,
        kind: Literal["boundary", "passes"] | None = None,
        *,
        lang: str | None = None,
    ) -> "Axes":
        """Draw the regions of a model of two numeric features ("boundary"), or else the mistakes
        and the loss ("passes"). A loaded model has no rows, so it has only the latter."""
        require_choice("kind", kind or "passes", ("boundary", "passes"))
        if kind == "boundary" and self.record.points is None:
            raise DataError("only a model just trained on two numeric features has regions to draw")
        with speaking(lang or self.record.lang):
            return report.plot_model(self, kind != "passes", ax)

    def save_plot(self, path: PathLike, *, lang: str | None = None) -> None:
        """Write the plot as .png, .svg or .pdf."""
        require_unread(path, *self.record.sources)
        with speaking(lang or self.record.lang):
            report.save_plot(path, self.plot)

    def to_html(self, path: PathLike, *, lang: str | None = None) -> None:
        """Write a page with the metrics, their curves and thresholds, and the learning curve."""
        require_unread(path, *self.record.sources)
        with speaking(lang or self.record.lang):
            write_text(path, report.train_page(self))

    def _repr_html_(self) -> str:
        with speaking(self.record.lang):
            return report.model_card(self)

    def _repr_png_(self) -> bytes:
        with speaking(self.record.lang):
            return report.png(self.plot)

    def __str__(self) -> str:
        with speaking(self.record.lang):
            return report.model_summary(self)

    def __repr__(self) -> str:
        return f"<Model: {counted(self.encoder.width, 'feature')}, {len(self.classes)} classes>"


def model_in(given: Given) -> "Given | Model":
    """A fitted `TablePerceptron` stands for its model."""
    inside = getattr(given, "model_", None)
    return inside if isinstance(inside, Model) else given


class Explainer:
    """A contribution is a feature's term in the score: of many classes, in the chosen one's."""

    def __init__(self, classifier: Classifier, encoder: Encoder[Term], count: int) -> None:
        require_whole("the count of features to explain", count, 1)
        if not isinstance(classifier, Linear):
            form = form_of(classifier)
            raise DataError(
                f"only a linear model's score is a sum over features, and this has {form}"
            )
        self.w, self.names, self.count = (
            encoder.from_average(dense(classifier.w)),
            encoder.names,
            count,
        )

    def __call__(self, X: Features, chosen: Array) -> list[Reasons]:
        rows = X.X if isinstance(X, Filled) else X  # An unseen level is the average, and adds 0.
        machines = chosen if len(self.w) > 1 else np.zeros(len(chosen), int)
        return [x for some in blocks(rows) for x in self._of(rows[some], machines[some])]

    def _of(self, X: Features, machines: Array) -> list[Reasons]:
        from scipy.sparse import coo_array

        cells = coo_array(X)
        terms = cells.data * self.w[machines[cells.row], cells.col]
        order = np.lexsort((cells.col, -abs(terms), cells.row))
        order = order[terms[order] != 0]
        ends = np.searchsorted(cells.row[order], np.arange(len(machines) + 1)).tolist()
        columns, values = cells.col[order].tolist(), terms[order].tolist()
        return [
            [(self.names[columns[at]], values[at]) for at in range(start, end)[: self.count]]
            for start, end in pairwise(ends)
        ]
