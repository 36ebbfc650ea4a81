"""`save` and `load`."""

import sys
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.files import Json, PathLike, require_unread
from rosenblatt.core.messages import quoted
from rosenblatt.core.places import Places
from rosenblatt.core.sample import Status
from rosenblatt.features.classes import Classes
from rosenblatt.features.encoder import TERMS, Encoder
from rosenblatt.features.schema import Column, Schema
from rosenblatt.features.terms.base import Term
from rosenblatt.rule.classifiers import Linear
from rosenblatt.training.balance import Balance
from rosenblatt.training.influence import Groups, Influence
from rosenblatt.training.metrics import Measures, Score
from rosenblatt.training.model import Model, model_in
from rosenblatt.training.quality import quality_warnings
from rosenblatt.training.record import (
    Choices,
    Chosen,
    Folds,
    Remedy,
    Suspects,
    TestedOn,
    TrainingRecord,
)
from rosenblatt.training.storage.archive import Archive, open_archive, require
from rosenblatt.training.storage.fits import get_fit, put_fit
from rosenblatt.training.storage.migrations import estimated_influence, migrate

if TYPE_CHECKING:
    from rosenblatt.training.estimators.base import Estimator


class _Model(msgspec.Struct):
    schema: Schema
    classes: Classes
    encoder: list[Json]
    warnings: list[str] | None = None
    """Formats 1 and 2 have none, but their record shows those about the model's quality."""


def save(model: "Model | Estimator", path: PathLike) -> None:
    """Write a `Model`, a `Perceptron` or a `KernelPerceptron`, whole or not at all."""
    archive, model = Archive({}, {}), model_in(model)
    if isinstance(model, Model):
        require_unread(path, *model.record.sources)
        _put_model(archive, model)
    else:
        from rosenblatt.training.storage.estimators import put_estimator

        put_estimator(archive, model)
    archive.write(path)


def load(path: PathLike) -> Any:
    """Open what `save` wrote, in this release or an earlier one. No code in the file is run."""
    with open_archive(path) as archive:
        migrate(archive)
        if archive.meta["kind"] == "Model":
            return _get_model(archive)
        from rosenblatt.training.storage.estimators import get_estimator

        return get_estimator(archive)


def _put_model(archive: Archive, model: Model) -> None:
    archive.meta |= {
        "kind": "Model",
        "schema": _saved_schema(model.schema),
        "classes": asdict(model.target),
        "encoder": [_saved_term(archive, term) for term in model.encoder.terms],
        "warnings": model.warnings,
    }
    put_record(archive, model.record)
    put_fit(archive, model.fit, {})


def _saved_term(archive: Archive, term: Term) -> Json:
    """Its fields. An array goes into the archive, and its name there stands for it."""

    def stored(array: Array) -> str:
        name = f"encoder.{len(archive.arrays)}"
        archive.put(**{name: array})
        return name

    return {"kind": term.kind, **msgspec.to_builtins(term, enc_hook=stored)}


def _loaded_term(archive: Archive, saved: Json, kinds: dict[str, str]) -> Term:
    """`kinds` are those of the columns."""

    def array(_: type, name: str) -> Array:
        return archive.get(name, "fiu", *archive.arrays[name].shape)

    known = {kind.kind: kind for kind in TERMS}
    require(saved["kind"] in known, f"this release has no term {quoted(saved['kind'])}")
    term = msgspec.convert(saved, known[saved["kind"]], dec_hook=array)
    require(term.is_sound() and term.suits(kinds), f"the {term.kind} are misdescribed")
    return term


def _saved_schema(schema: Schema) -> Json:
    assert schema.label is not None
    return asdict(replace(schema, features=(), label=None)) | {
        "features": list(map(_saved_column, schema.features)),
        "label": _saved_column(schema.label),
    }


def _saved_column(column: Column) -> Json:
    names = "name", "position", "kind", "decimal", "element", "day_first"
    return {name: getattr(column, name) for name in names}


def _get_model(archive: Archive) -> Model:
    meta = archive.read(_Model)
    schema, classes, k = meta.schema, meta.classes, len(meta.classes.values)
    _require_sound(schema, classes)
    kinds = schema.kinds
    encoder = Encoder([_loaded_term(archive, saved, kinds) for saved in meta.encoder])
    reads_pairs = any(not term.columns for term in encoder.terms)
    require(encoder.width and reads_pairs != bool(kinds), "the terms do not suit the columns")
    fitted, record = get_fit(archive, k, encoder.width), get_record(archive, k)
    if isinstance(fitted.classifier, Linear):
        record = replace(
            record, influence=_get_influence(archive, schema, encoder, fitted.classifier, k)
        )
    model = Model(schema, encoder, classes, fitted, record)
    return model.with_warnings(quality_warnings(model) if meta.warnings is None else meta.warnings)


def _get_influence(
    archive: Archive, schema: Schema, encoder: Encoder[Term], kept: Linear, k: int
) -> Influence:
    if "influence.columns" not in archive.arrays:
        return estimated_influence(schema, encoder, kept.w)
    n_reasons = len(Groups.reasons(encoder).names)
    influence = Influence(
        archive.get("influence.columns", "f", len(Groups.subjects(encoder, schema).names)),
        archive.get("influence.reasons", "f", n_reasons),
        archive.get("influence.favoured", "iu", n_reasons),
        archive.get("influence.ranges", "f", len(schema.of_kind("numeric")), 2),
    )
    require(influence.favoured.max() < k, "a feature favours no class")
    return influence


def _require_sound(schema: Schema, classes: Classes) -> None:
    """What the types alone do not show."""
    columns = [*schema.features, *filter(None, [schema.label])]
    placed = schema.label and all(0 <= column.position < schema.width for column in columns)
    require(placed and not schema.of_kind("label"), "a column is misdescribed")
    require(schema.weights is None or 0 <= schema.weights < schema.width, "bad weights")
    require(all(0 <= j < schema.width for j in schema.spare), "a bad group or time")
    elements = [column.element for column in columns if column.element]
    require(all(0 <= index < length for index, length in elements), "a list is misdescribed")
    require(schema.delimiter is None or len(schema.delimiter) == 1, "bad delimiter")
    numbered = set(classes.numbers.values()) == set(range(len(classes.values)))
    require(numbered and len(classes.values) == len(classes.spellings), "bad classes")


_Count = Annotated[int, msgspec.Meta(ge=0, le=2**62)]
_Amount = Annotated[float, msgspec.Meta(ge=0, le=sys.float_info.max)]


class _Folds(msgspec.Struct):
    each: Annotated[list[Measures], msgspec.Meta(min_length=1)]
    unit: str | None = None
    """Of the suspects' places, if there are suspects."""
    files: list[str] | None = None


class _Record(msgspec.Struct):
    unknown_test_labels: dict[str, _Count | _Amount] | None
    outlook: Status
    blurred: bool = False
    tested_on: TestedOn = "unseen"
    auc: dict[str, float | None] = {}
    brier: dict[str, float | None] = {}
    unlabelled: dict[str, _Count] = {}
    repeated: dict[str, _Count | _Amount] = {}
    strangers: dict[str, dict[str, _Count | _Amount]] = {}
    """As `unknown_test_labels`, for the scores that stand beside the test's."""
    folds: _Folds | None = None
    choices: Choices = Choices()
    row_weights: bool = False
    weights_column: str | None = None
    earlier_rows: _Count = 0
    chosen: Chosen = Chosen()
    balance: Balance | None = None
    memory: _Amount | None = None
    group: str | None = None
    time: str | None = None
    gaps: bool = False
    remedy: Remedy | None = None
    n_rows: _Count | None = None
    """If it is not given, each row counted once."""


def put_record(archive: Archive, record: TrainingRecord) -> None:
    tested, folds = record.tested, record.folds
    meta = _Record(
        dict(tested.strangers) if tested else None,
        record.status,
        record.lost_to_rounding,
        record.tested_on,
        choices=record.choices,
        row_weights=record.row_weights,
        weights_column=record.weights_column,
        earlier_rows=record.earlier_rows,
        chosen=record.chosen,
        balance=record.balance,
        memory=float(record.memory),
        group=record.group,
        time=record.time,
        gaps=record.gaps,
        remedy=record.remedy,
        n_rows=record.n_rows,
    )
    if record.influence:
        archive.put(**{f"influence.{name}": x for name, x in vars(record.influence).items()})
    _put_score(archive, meta, "train", record.trained)
    _put_score(archive, meta, "test", tested)
    _put_score(archive, meta, "folds", folds.pooled if folds else None)
    meta.folds = _Folds(list(folds.each)) if folds else None
    if folds and (suspects := folds.suspects):
        file = suspects.places.file
        files = file.tolist() if isinstance(file, np.ndarray) else None
        meta.folds = _Folds(list(folds.each), suspects.places.unit, files)
        columns = suspects.rows, suspects.places.numbers, suspects.labels, suspects.rivals
        archive.put(suspects=np.array(columns, np.int64), suspect_leads=suspects.leads)
    archive.meta |= msgspec.to_builtins(meta)


def _put_score(archive: Archive, meta: _Record, name: str, score: Score | None) -> None:
    if score is None:
        return
    meta.auc[name], meta.brier[name] = score.auc, score.brier
    meta.unlabelled[name], meta.repeated[name] = score.unlabelled, score.repeated
    archive.put(**{f"{name}_confusion": score.confusion})
    if score.curves is not None:
        archive.put(**{f"{name}_curves": score.curves})
    for key, beside in (f"{name}_others", score.others), (f"{name}_before", score.before):
        if beside:
            _put_score(archive, meta, key, replace(beside, curves=None))
            meta.strangers[key] = beside.strangers


def get_record(archive: Archive, k: int) -> TrainingRecord:
    meta = archive.read(_Record)

    def score(name: str, strangers: dict[str, int | float] | None = None) -> Score:
        confusion, curves = archive.get(f"{name}_confusion", "fiu", k, k), None
        require(confusion.any() and confusion.min() >= 0, "no rows")
        if f"{name}_curves" in archive.arrays:
            curves = archive.get(f"{name}_curves", "f", 1 if k == 2 else k, 3, None)
            require(curves.size and np.count_nonzero(confusion.any(axis=1)) > 1, "bad curves")
        auc, brier = meta.auc.get(name), meta.brier.get(name)
        counts = meta.unlabelled.get(name, 0), meta.repeated.get(name, 0)
        others, before = (
            score(key, meta.strangers[key]) if key in meta.strangers else None
            for key in (f"{name}_others", f"{name}_before")
        )
        return Score(confusion, strangers or {}, auc, brier, curves, *counts, others, before)

    if balance := meta.balance:
        shaped = len(balance.weights) == k and len(balance.shift) == (1 if k == 2 else k)
        finite = np.isfinite(balance.weights + balance.shift).all()
        require(shaped and finite and min(balance.weights) > 0, "a bad balance")
    strangers, folds = meta.unknown_test_labels, None
    if meta.folds:
        sizes = {len(x) for fold in meta.folds.each for x in (fold.precision, fold.recall)}
        require(sizes == {k}, "a fold has other classes")
        folds = Folds(score("folds"), meta.folds.each, _suspects(archive, meta.folds, k))
    trained = score("train")
    return TrainingRecord(
        meta.n_rows or int(trained.n_rows),
        trained,
        None if strangers is None else score("test", strangers),
        meta.outlook,
        meta.blurred,
        meta.tested_on,
        folds,
        meta.choices,
        meta.row_weights,
        meta.weights_column,
        meta.earlier_rows,
        meta.memory or trained.n_rows + meta.earlier_rows,
        meta.chosen,
        meta.balance,
        meta.group,
        meta.time,
        meta.gaps,
        meta.remedy,
    )


def _suspects(archive: Archive, meta: _Folds, k: int) -> Suspects | None:
    if meta.unit is None:
        return None
    rows, numbers, labels, rivals = archive.get("suspects", "iu", 4, None)
    require(max(labels.max(), rivals.max()) < k, "a suspect has no class")
    files = None if meta.files is None else np.array(meta.files, object).reshape(len(rows))
    leads = archive.get("suspect_leads", "f", len(rows))
    return Suspects(rows, Places(numbers, meta.unit, files), labels, rivals, leads)
