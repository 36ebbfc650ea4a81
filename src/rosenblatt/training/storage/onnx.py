"""Linear models as ONNX graphs."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from rosenblatt.core.arrays import Array, dense
from rosenblatt.core.errors import ArgumentError, DataError, require_choice, require_extra
from rosenblatt.core.files import PathLike, atomic_write, require_unread
from rosenblatt.core.messages import listed, quoted, warn
from rosenblatt.features.coder import Coder
from rosenblatt.features.onnx_graph import DOUBLE, INT64, Graph
from rosenblatt.features.schema import Schema
from rosenblatt.io.spelling import tidy
from rosenblatt.rule.classifiers import form_of
from rosenblatt.training.fit.fitted import Calibration, Fit, for_each_class
from rosenblatt.training.model import Model, model_in

if TYPE_CHECKING:
    from onnx import ModelProto

    from rosenblatt.training.estimators.linear import Perceptron


def to_onnx(
    model: "Model | Perceptron",
    path: PathLike | None = None,
    dtype: Literal["float32", "float64"] = "float32",
) -> "ModelProto":
    """A linear `Model` without free text, or a `Perceptron`, as an ONNX model.

    The graph takes `X`, rows of `dtype` in the table's own units. If there are categories, it takes
    an input of the shape [N, 1] for each column instead, under the column's name. It gives `label`
    and `scores`, and `probabilities` if the model has them. It is also written to `path`, if any.
    """
    require_choice("dtype", dtype, ("float32", "float64"))
    fitted = _fit_of(model := model_in(model))
    require_linear(form_of(fitted.classifier))
    w, b = dense(fitted.weights.w).T.astype(float), fitted.weights.b
    graph = Graph()
    if isinstance(model, Model):
        require_no_text(model.coder.schema)
        sums = _table_sums(graph, model.coder, w, dtype)
        classes, names = model.coder.classes.array(), model.features
    else:
        numbers = graph.node("Cast", graph.input("X", dtype, len(w)), to=DOUBLE)
        sums = graph.node("MatMul", numbers, w)
        classes, names = model.classes_, list(getattr(model, "feature_names_in_", ()))
    _answers(graph, graph.node("Add", sums, b), classes, fitted.calibration)

    result = graph.finished(names)
    if path is not None:
        require_unread(path, *(model.record.sources if isinstance(model, Model) else ()))
        with atomic_write(path) as stream:
            stream.write(result.SerializeToString())
    return result


def require_linear(form: str | None) -> None:
    require_extra("onnx", "onnx")
    if form:
        raise DataError(f"only a linear model exports to ONNX, and this one has {form}")


def require_no_text(schema: Schema) -> None:
    if texts := [quoted(column.name) for column in schema.of_kind("text")]:
        raise DataError(
            f"free text cannot be exported to ONNX; name {listed(texts)} with --ignore or "
            "--categorical"
        )


def _fit_of(model: object) -> Fit:
    fitted = model.fit if isinstance(model, Model) else getattr(model, "fit_", None)
    if not isinstance(fitted, Fit):
        kind = type(model).__name__
        kind = f"a {kind} that is not fitted" if hasattr(model, "keep") else kind
        raise ArgumentError(f"only a Model or a fitted Perceptron exports to ONNX, not {kind}")
    return fitted


def _table_sums(graph: Graph, coder: Coder, w: Array, dtype: str) -> str:
    """w·x, from the table's own cells."""
    schema, coding, terms = coder.schema, coder.coding, []
    named = {
        column.name: graph.input(column.name, dtype if column.kind == "numeric" else "O", 1)
        for column in (schema.features if coding.levels else ())
    }
    if width := len(coding.centre):
        numeric = [named.get(column.name, "") for column in schema.of_kind("numeric")]
        X = graph.node("Concat", *numeric, axis=1) if named else graph.input("X", dtype, width)
        if dtype == "float32" and len(
            far := np.flatnonzero((abs(coding.centre) / 1e4 > coding.scale) & w[:width].any(axis=1))
        ):
            names = coding.names(schema)
            warn(
                f"In float32, {listed([quoted(names[j]) for j in far])} will lose digits that "
                'tell its rows apart. Export with to_onnx(model, path, dtype="float64").'
            )
        missing = graph.node("IsNaN", X)
        for mark in schema.marks.numbers:
            missing = graph.node("Or", missing, graph.node("Equal", X, np.array(mark, dtype)))
        centred = graph.node("Sub", graph.node("Cast", X, to=DOUBLE), coding.centre)
        filled = graph.node("Where", missing, 0.0, graph.node("Div", centred, coding.scale))
        terms.append(graph.node("MatMul", filled, w[:width]))
    categories = zip(schema.of_kind("categorical"), coding.average_levels(), strict=True)
    for k, (column, (span, shares)) in enumerate(categories):
        known, cells = _spellings(coder, k), graph.node("Squeeze", named[column.name], [1])
        lookup = {"keys_strings": list(known), "values_int64s": list(known.values())}
        level = graph.node("LabelEncoder", cells, domain="ai.onnx.ml", default_int64=-1, **lookup)
        terms.append(graph.node("Gather", np.vstack([w[span], shares @ w[span]]), level))
    return graph.node("Sum", *terms)


def _spellings(coder: Coder, k: int) -> dict[str, int]:
    """A graph cannot tidy a cell, so it is given the usual ways to type each level or a gap."""
    column, levels = coder.schema.of_kind("categorical")[k], coder.coding.levels[k]
    cases = dict.fromkeys(y for x in levels for y in (x, x.lower(), x.upper(), x.title()))
    forms = [x + end for x in cases for end in ("", ".", ".0")] + sorted(coder.schema.marks.cells)
    cells = list(dict.fromkeys(y for x in forms for y in (x, f" {x}", f"{x} ")))
    marks = coder.schema.marks.without(lambda cell: coder.is_level(column, cell))
    at = coder.coding.find_levels(k, ["" if x in marks else x for x in map(tidy, cells)])
    return {cell: j for cell, j in zip(cells, at.tolist(), strict=True) if j >= 0}


def _answers(graph: Graph, scores: str, classes: Array, calibration: Calibration | None) -> None:
    k = 1 if len(classes) == 2 else len(classes)
    if k == 1:
        positive = graph.node("GreaterOrEqual", graph.node("Squeeze", scores, [1]), 0.0)
        chosen = graph.node("Cast", positive, to=INT64)
    else:
        chosen = graph.node("ArgMax", scores, axis=1, keepdims=0)
    labels = np.array(classes.tolist())
    labels = labels if labels.dtype.kind in "bif" else labels.astype(str).astype(object)
    graph.output("label", graph.node("Gather", labels, chosen), labels.dtype)
    graph.output("scores", scores, float, k)
    if calibration:
        slopes = calibration.slope * for_each_class(np.ones((1, k)))
        logits = graph.node("Add", graph.node("Mul", scores, slopes), calibration.offsets)
        graph.output("probabilities", graph.node("Softmax", logits, axis=1), float, len(classes))
