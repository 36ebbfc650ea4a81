"""`predict`: apply a model or an estimator, saved or not, to the rows of a file or a table."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, TypeAlias, cast

import numpy as np

from rosenblatt.core.arrays import Array, Features
from rosenblatt.core.errors import ArgumentError, DataError
from rosenblatt.core.files import PathLike, as_csv, is_path, require_unread, write_csv
from rosenblatt.features.encoder import Encoder, plain_encoder
from rosenblatt.features.inference import column_names
from rosenblatt.features.matching import NewRows, read_new_rows
from rosenblatt.features.schema import Column, Schema
from rosenblatt.features.terms.base import Term
from rosenblatt.io.batches import require_few_columns
from rosenblatt.io.cells import as_text
from rosenblatt.io.options import Names, Reading, find_columns, flat_names
from rosenblatt.io.spelling import USUAL, key_of, tidy
from rosenblatt.training.fit.calibration import Calibration
from rosenblatt.training.fit.fitted import Fit
from rosenblatt.training.influence import Explainer
from rosenblatt.training.model import Model, model_in
from rosenblatt.training.storage.models import load

if TYPE_CHECKING:
    from rosenblatt.training.estimators.base import Estimator

Predictor: TypeAlias = "Model | Estimator | PathLike"
Batches = Iterator[tuple[NewRows, Features]]


class _Opened(NamedTuple):
    fit: Fit
    classes: Array
    spellings: list[str]
    encoder: Encoder[Term]
    batches: Batches


def predict(
    model: Predictor, data: object, *, threshold: float | None = None, **reading: object
) -> Array:
    """The label of each row. `model` may be the path of a saved one.

    Columns are matched by name, or by position if either side has no names. With a `threshold`,
    a row is positive if its probability of being so is at least that.
    """
    fitted, classes, _, _, batches = _opened(model, data, Reading.of(predict, reading))
    return classes.take(fitted.choose_all((X for _, X in batches), threshold))


def write_predictions(
    model: Predictor,
    data: object,
    output: PathLike | BinaryIO,
    *,
    copy: Names = (),
    scores: bool = False,
    probabilities: bool = False,
    threshold: float | None = None,
    explain: int | None = None,
    **reading: object,
) -> None:
    """Write CSV with a prediction for each row, a batch at a time.

    Args:
        output: A path, which is written whole or not at all, or a binary stream.
        copy: Columns of the data to write too, or "all".
        scores, probabilities: Whether to add each row's. Of two classes, the positive one's.
        threshold: As in `predict`.
        explain: Add so many of the features behind each prediction, as in `Model.explain`.
    """
    wanted = flat_names(copy)
    fitted, _, spellings, encoder, batches = _opened(
        model, data, Reading.of(write_predictions, reading), as_typed=bool(wanted)
    )
    calibration = fitted.calibrated("--probabilities") if probabilities else None
    explainer = None if explain is None else Explainer(fitted.classifier, encoder, explain)
    answers = Answers(spellings, fitted.decider(threshold), bool(scores), calibration, explainer)
    texts = predictions_csv(fitted, batches, answers, wanted)
    if is_path(output):
        require_unread(output, model, data)
        write_csv(output, texts)
    else:
        cast(BinaryIO, output).writelines(map(str.encode, texts))


def _opened(given: Predictor, data: object, reading: Reading, as_typed: bool = False) -> _Opened:
    model: Model | Estimator = load(given) if is_path(given) else cast("Estimator", model_in(given))
    if isinstance(model, Model):
        coded, classes = model.encode(data, reading, as_typed), model.target
        return _Opened(model.fit, classes.array(), classes.spellings, model.encoder, coded)
    if not isinstance(getattr(model, "fit_", None), Fit):
        raise ArgumentError(
            "predict takes a Model, a fitted Perceptron or KernelPerceptron, or the path of a "
            f"saved one, not this {type(model).__name__}"
        )
    spellings = list(map(str, model.classes_))
    schema = _schema(model)
    rows = read_new_rows(schema, {*map(key_of, spellings)}, data, reading, as_typed=as_typed)
    batches = _as_numbers(model, schema, rows)
    return _Opened(
        model.fit_, np.asarray(model.classes_), spellings, plain_encoder(schema), batches
    )


def _schema(estimator: "Estimator") -> Schema:
    width, named = estimator.n_features_in_, hasattr(estimator, "feature_names_in_")
    require_few_columns(width, "the estimator")
    names = estimator.feature_names_in_ if named else [f"column {j + 1}" for j in range(width)]
    columns = tuple(Column(tidy(name), j, "numeric") for j, name in enumerate(names))
    return Schema(columns, Column("label", width), width + 1, named, None, USUAL)


def _as_numbers(estimator: "Estimator", schema: Schema, rows: Iterable[NewRows]) -> Batches:
    """An estimator takes every column as a number, and fills in none."""
    encoder = plain_encoder(schema)
    for new in rows:
        X = encoder.floats(new.part, float, order="K")
        if (gaps := np.isnan(X)).any():
            row, j = np.argwhere(gaps)[0].tolist()
            raise DataError(
                f"{schema.features[j].place(new.batch)(row)}: the number is missing; a model from "
                f"train would fill it, but a {type(estimator).__name__} cannot"
            )
        yield new, X


@dataclass(frozen=True)
class Answers:
    """What is written for each row."""

    labels: list[str]
    decide: Callable[[Array], Array]
    scores: bool
    calibration: Calibration | None
    explain: Explainer | None

    @property
    def header(self) -> list[str]:
        names = ["prediction"]
        for name, wanted in ("score", self.scores), ("probability", self.calibration):
            each = [name] if len(self.labels) == 2 else [f"{name} {x}" for x in self.labels]
            if wanted:
                names += each
        return names + [
            f"{x} {k + 1}" for k in range(self._reasons) for x in ("feature", "contribution")
        ]

    @property
    def _reasons(self) -> int:
        return min(self.explain.count, len(self.explain.groups.names)) if self.explain else 0

    def columns(self, X: Features, rows: slice, scores: Array) -> list[list[str]]:
        chosen = self.decide(scores)
        numbers = [*scores.T] if self.scores else []
        if self.calibration:
            numbers += [*self.calibration(scores).T[-scores.shape[1] :]]
        columns = [[self.labels[k] for k in chosen.tolist()]]
        columns += [[f"{x:.6g}" for x in column.tolist()] for column in numbers]
        reasons = self.explain(X[rows], chosen) if self.explain else []
        for k in range(self._reasons):
            columns.append([own[k][0] if k < len(own) else "" for own in reasons])
            columns.append([f"{own[k][1]:.6g}" if k < len(own) else "" for own in reasons])
        return columns


def predictions_csv(
    fitted: Fit, batches: Iterable[tuple[NewRows, Features]], answers: Answers, copy: list[str]
) -> Iterator[str]:
    lines, copied, header = [as_csv([[label]]) for label in answers.labels], None, answers.header
    for new, X in batches:
        if copied is None:
            copied, header = _header(new, copy, header)
            yield as_csv([header])
        for rows, scores in fitted.scored(X):
            if len(header) == 1:
                yield "".join(map(lines.__getitem__, answers.decide(scores).tolist()))
                continue
            columns = [as_text(new.batch.columns[j][rows]).to_pylist() for j in copied]
            yield as_csv(zip(*columns, *answers.columns(X, rows, scores), strict=True))


def _header(new: NewRows, wanted: list[str], added: list[str]) -> tuple[list[int], list[str]]:
    """The positions of the columns to copy, and the names of all that are written."""
    names = column_names(new.table, new.batch) if wanted else []
    everything = wanted == ["all"] and "all" not in names
    copied = list(range(len(names))) if everything else find_columns(wanted, names)
    header = [names[j] for j in copied]
    if clash := set(header) & set(added):
        raise DataError(f"cannot copy the column {min(clash)!r}, since predict writes one")
    return copied, header + added
