"""`save` and `load`."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from rosenblatt.core.files import PathLike
from rosenblatt.features.coding import Coding
from rosenblatt.features.columns.classes import Classes
from rosenblatt.features.columns.kinds import FEATURES
from rosenblatt.features.columns.schema import Column, Schema
from rosenblatt.learning.fitted import Fit
from rosenblatt.results.model import Model, Score
from rosenblatt.storage.archive import Archive, open_archive, require
from rosenblatt.storage.fits import get_fit, put_fit


def save(model: Any, path: PathLike) -> None:
    """Write a `Model`, a `Perceptron` or a `KernelPerceptron`, whole or not at all."""
    archive = Archive({}, {})
    if isinstance(model, Model):
        _put_model(archive, model)
    else:
        from rosenblatt.storage.estimators import put_estimator

        put_estimator(archive, model)
    archive.write(path)


def load(path: PathLike) -> Any:
    """Open what `save` wrote, in this release or an earlier one. No code in the file is run."""
    with open_archive(path) as archive:
        if archive.meta["kind"] == "Model":
            return _get_model(archive)
        from rosenblatt.storage.estimators import get_estimator

        return get_estimator(archive)


def _put_model(archive: Archive, model: Model) -> None:
    coding, tested = model._coding, model._tested
    archive.meta |= {
        "kind": "Model",
        "schema": asdict(model._schema),
        "classes": asdict(model._classes),
        "levels": coding.levels,
        "terms": coding.terms,
        "unknown_test_labels": tested and dict(tested.strangers),
        "outlook": model._outlook,
    }
    archive.put(centre=coding.centre, scale=coding.scale, indices=coding.indices)
    archive.put(rarity=coding.idf, train_confusion=model._trained.confusion)
    if tested:
        archive.put(test_confusion=tested.confusion)
    put_fit(archive, Fit(model._classifier, model._history), {})


def _get_model(archive: Archive) -> Model:
    meta = archive.meta
    schema, classes = _schema(meta["schema"]), _classes(meta["classes"])
    levels, terms = list(map(_texts, meta["levels"])), list(map(_texts, meta["terms"]))
    counts = [len(schema.of_kind(kind)) for kind in FEATURES]
    require(counts[1:] == [len(levels), len(terms)], "the columns do not match their coding")
    indices = archive.get("indices", "iu", 0 if schema.features else None)
    centre, scale = (archive.get(x, "f", counts[0] + len(indices)) for x in ("centre", "scale"))
    idf = archive.get("rarity", "f", sum(map(len, terms)))
    coding = Coding(centre, scale, indices, levels, terms, idf)
    require(scale.all() and idf.all() and coding.width, "the coding is empty")

    k, tested = len(classes.values), None
    trained = Score(archive.get("train_confusion", "iu", k, k))
    if (strangers := meta["unknown_test_labels"]) is not None:
        counted = Counter({label: abs(int(n)) for label, n in strangers.items()})
        tested = Score(archive.get("test_confusion", "iu", k, k), counted)
    require(trained.n_rows and (tested or trained).n_rows, "no rows")
    fitted = get_fit(archive, k, coding.width)
    classifier, history = fitted.classifier, fitted.history
    return Model(
        schema, coding, classes, classifier, history, trained, tested, str(meta["outlook"])
    )


def _schema(meta: dict[str, Any]) -> Schema:
    *features, label = (Column(**column) for column in [*meta["features"], meta["label"]])
    for column in (*features, label):
        placed = isinstance(column.position, int) and 0 <= column.position < meta["width"]
        known = column is label or column.kind in FEATURES
        require(placed and known and isinstance(column.name, str), "a column is misdescribed")
    require(meta["delimiter"] is None or len(_texts([meta["delimiter"]])[0]) == 1, "bad delimiter")
    return Schema(
        tuple(features), label, int(meta["width"]), bool(meta["headed"]), meta["delimiter"]
    )


def _classes(meta: dict[str, Any]) -> Classes:
    classes = Classes(list(meta["values"]), _texts(meta["spellings"]), dict(meta["numbers"]))
    simple = all(isinstance(value, str | int | float) for value in classes.values)
    numbered = set(classes.numbers.values()) == set(range(len(classes.values)))
    require(simple and numbered and len(classes.values) == len(classes.spellings), "bad classes")
    return classes


def _texts(items: Any) -> list[str]:
    require(isinstance(items, list) and set(map(type, items)) <= {str}, "text was expected")
    return list(items)
