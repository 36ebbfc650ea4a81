"""The record of a model's training, to and from an archive."""

from collections import Counter
from typing import Annotated

import msgspec
import numpy as np

from rosenblatt.core.places import Places
from rosenblatt.core.sample import Status
from rosenblatt.results.training.suspects import Suspects
from rosenblatt.training.metrics import Measures, Score
from rosenblatt.training.record import Choices, Folds, TrainingRecord, Unseen
from rosenblatt.training.storage.archive import Archive, require

_Count = Annotated[int, msgspec.Meta(ge=0, le=2**62)]


class _Folds(msgspec.Struct):
    each: Annotated[list[Measures], msgspec.Meta(min_length=2)]
    unit: str
    files: list[str] | None


class _Record(msgspec.Struct):
    unknown_test_labels: dict[str, _Count] | None
    outlook: Status
    blurred: bool = False
    tested_on: Unseen = "unseen"
    auc: dict[str, float | None] = {}
    brier: dict[str, float | None] = {}
    folds: _Folds | None = None
    choices: Choices = Choices()
    row_weights: bool = False
    earlier_rows: _Count = 0


def put_record(archive: Archive, record: TrainingRecord) -> None:
    tested, folds = record.tested, record.folds
    meta = _Record(
        dict(tested.strangers) if tested else None,
        record.status,
        record.blurred,
        record.tested_on,
        choices=record.choices,
        row_weights=record.row_weights,
        earlier_rows=record.earlier_rows,
    )
    for name, score in (
        ("train", record.trained),
        ("test", tested),
        ("folds", folds and folds.pooled),
    ):
        if isinstance(score, Score):
            meta.auc[name], meta.brier[name] = score.auc, score.brier
            archive.put(**{f"{name}_confusion": score.confusion})
            if score.curves is not None:
                archive.put(**{f"{name}_curves": score.curves})
    if folds:
        suspects, file = folds.suspects, folds.suspects.places.file
        files = file.tolist() if isinstance(file, np.ndarray) else None
        meta.folds = _Folds(list(folds.each), suspects.places.unit, files)
        columns = suspects.rows, suspects.places.numbers, suspects.labels, suspects.rivals
        archive.put(suspects=np.array(columns, np.int64), suspect_leads=suspects.leads)
    archive.meta |= msgspec.to_builtins(meta)


def get_record(archive: Archive, k: int) -> TrainingRecord:
    meta = archive.read(_Record)

    def score(name: str, strangers: dict[str, int] | None = None) -> Score:
        confusion, curves = archive.get(f"{name}_confusion", "iu", k, k), None
        require(confusion.any(), "no rows")
        if f"{name}_curves" in archive.arrays:
            curves = archive.get(f"{name}_curves", "f", 1 if k == 2 else k, 3, None)
            require(curves.size and np.count_nonzero(confusion.any(axis=1)) > 1, "bad curves")
        return Score(
            confusion, Counter(strangers), meta.auc.get(name), meta.brier.get(name), curves
        )

    strangers, folds = meta.unknown_test_labels, None
    if meta.folds:
        sizes = {len(x) for fold in meta.folds.each for x in (fold.precision, fold.recall)}
        require(sizes == {k}, "a fold has other classes")
        folds = Folds(score("folds"), meta.folds.each, _suspects(archive, meta.folds, k))
    return TrainingRecord(
        score("train"),
        None if strangers is None else score("test", strangers),
        meta.outlook,
        meta.blurred,
        meta.tested_on,
        folds,
        meta.choices,
        meta.row_weights,
        meta.earlier_rows,
    )


def _suspects(archive: Archive, meta: _Folds, k: int) -> Suspects:
    rows, numbers, labels, rivals = archive.get("suspects", "iu", 4, None)
    require(max(labels.max(), rivals.max()) < k, "a suspect has no class")
    files = None if meta.files is None else np.array(meta.files, object).reshape(len(rows))
    leads = archive.get("suspect_leads", "f", len(rows))
    return Suspects(rows, Places(numbers, meta.unit, files), labels, rivals, leads)
