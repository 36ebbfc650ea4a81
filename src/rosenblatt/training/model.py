"""What `train` returns: a classifier that takes raw rows."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from os.path import exists
from typing import TYPE_CHECKING, Literal, TypeVar

import numpy as np

from rosenblatt.core.arrays import Array, Features
from rosenblatt.core.errors import DataError, require_choice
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
from rosenblatt.features.terms.pairs import Pair
from rosenblatt.io.options import Reading
from rosenblatt.rule.classifiers import Linear, flattened
from rosenblatt.rule.settings import Expansion
from rosenblatt.training.effects import Effects
from rosenblatt.training.fit.fitted import Fit, StopReason
from rosenblatt.training.influence import Explainer, Groups, Reasons, require_sum
from rosenblatt.training.metrics import Score
from rosenblatt.training.record import TrainingRecord

if TYPE_CHECKING:
    from matplotlib.axes import Axes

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
        """The name of each of `weights`."""
        return self.encoder.names

    @property
    def expand(self) -> Expansion:
        """Which features it has: "none" for plain columns, "curves" or "pairs"."""
        return self.record.chosen.expand

    @property
    def weights(self) -> Array | None:
        """A weight for each feature in the table's own units; a row of them for each class if
        there are more than two. None for a kernel or a vote, which are not one hyperplane."""
        return self._in_own_units()[0]

    @property
    def bias(self) -> float | Array | None:
        """b, to go with `weights`."""
        return self._in_own_units()[1]

    def _in_own_units(self) -> tuple[Array | None, float | Array | None]:
        if not isinstance(self.fit.classifier, Linear):
            return None, None
        w, b = self.encoder.in_own_units(self.fit.classifier.w, self.fit.classifier.b)
        return (w[0], float(b[0])) if len(b) == 1 else (w, b)

    @property
    def average_score(self) -> float | Array | None:
        """That of a row with average numbers and levels and no words. `explain` counts from it."""
        if not isinstance(kept := self.fit.classifier, Linear):
            return None
        scores = kept.b + self.encoder.of_average(kept.w)
        return float(scores[0]) if len(scores) == 1 else scores

    @property
    def n_rows(self) -> int:
        """The number of training rows, whatever their weights."""
        return self.record.n_rows

    @property
    def passes(self) -> int:
        """How many passes training made."""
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
        """Whether `stop_reason` is "converged"."""
        return self.stop_reason == "converged"

    @property
    def train_accuracy(self) -> float:
        """On the training rows, which flatter any model."""
        return self.record.trained.accuracy

    @property
    def test_accuracy(self) -> float | None:
        """The accuracy on the test or held-out rows, if there were any."""
        return self.record.tested.accuracy if self.record.tested else None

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
        more: Json = {"n_unlabelled_rows": score.unlabelled, "thresholds": table}
        if score.repeated:
            others = score.others and asdict(score.others.measures())
            more["repeated"] = {"n_rows": score.repeated, "others": others}
        if score.before:
            more["before"] = asdict(score.before.measures())
        return {"rows": rows, **asdict(score.measures()), **more}

    def suspects(self, count: int = 20) -> list[int]:
        """The numbers of the training rows whose label is most in doubt, worst first."""
        rows: list[int] = self.record.suspects(count).rows.tolist()
        return rows

    def importance(self) -> list[tuple[str, float]]:
        """Each column and pair, with the standard deviation of what it adds to the scores of the
        training rows. The largest comes first. A kernel or a vote has none."""
        if not (influence := self.record.influence):
            return []
        names = Groups.subjects(self.encoder, self.schema).names
        order = np.argsort(-influence.columns, kind="stable").tolist()
        return [(names[j], float(influence.columns[j])) for j in order]

    def influential(self, count: int = 10) -> list[tuple[str, Label, float]]:
        """The same for single numbers, levels and words, each with the class that more of it
        favours. A number with a curve counts whole."""
        if not (influence := self.record.influence):
            return []
        groups, sizes = Groups.reasons(self.encoder), influence.reasons.copy()
        for term, span in self.encoder.placed():
            if isinstance(term, Pair):  # It has no "more".
                sizes[groups.of[span]] = 0
        top = np.argsort(-sizes, kind="stable")[:count]
        found = (
            (groups.names[j], self.classes[influence.favoured[j]], float(sizes[j])) for j in top
        )
        return [entry for entry in found if entry[2]]

    @property
    def effects(self) -> Effects:
        w = require_sum(self.fit.classifier).w
        assert self.record.influence
        return Effects(self.schema, self.encoder, w, self.record.influence)

    def read(
        self,
        data: object,
        reading: Reading,
        labelled: bool = False,
        weights: str | None = None,
        as_typed: bool = False,
    ) -> Iterator[NewRows]:
        """Each batch. What was missing or unseen is reported at the end.

        Labelled rows have their weights, if they have that column or weights of their own.
        """
        if isinstance(data, str) and self.schema.is_prose and data != "-" and not exists(data):
            raise FileNotFoundError(
                f"there is no file {quoted(data)}; to classify a text, pass it in a list"
            )
        missing, labels = MissingCells(), self.target.numbers
        expanded = self.expand != "none"
        for new in read_new_rows(
            self.schema, labels, data, reading, labelled, self.is_level, expanded, weights, as_typed
        ):
            missing += MissingCells.of(new.part, self.schema.names_of("date"))
            missing += MissingCells(unseen=self.encoder.unseen(new.part))
            yield new
        missing.report()

    def encode(
        self, data: object, reading: Reading, as_typed: bool = False
    ) -> Iterator[tuple[NewRows, Features]]:
        """Each batch and its features."""
        batches = self.read(data, reading, as_typed=as_typed)
        return ((new, self.encoder.floats_of_new(new.part)) for new in batches)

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
        """For each row, what moves its score most, each with its contribution.

        That is a number with its whole curve, a level, a word or a pair. They are measured from the
        average row, and the largest in size comes first. Of two classes, a contribution above 0
        favours the positive one; of more, the predicted one.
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
        if before := self.record.trained.before:
            found["train_accuracy_before"] = before.accuracy
        found |= {"expand": self.expand, "metrics": self.metrics}
        if suspects is not None:
            found["suspects"] = self.record.suspects(suspects).to_dicts(self.classes)
        found["importance"] = [{"column": name, "value": x} for name, x in self.importance()]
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
        kind: Literal["boundary", "passes", "effects"] | None = None,
        *,
        lang: str | None = None,
    ) -> "Axes":
        """Draw the regions of a model of two numeric features ("boundary"), or else the mistakes
        and the loss ("passes"), or what its most important columns add to the score ("effects").
        A loaded model has no rows, so it has no regions."""
        require_choice("kind", kind or "passes", ("boundary", "passes", "effects"))
        if kind == "boundary" and self.record.points is None:
            raise DataError("only a model just trained on two numeric features has regions to draw")
        with speaking(lang or self.record.lang):
            if kind == "effects":
                return report.plot_effects(self, ax)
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
