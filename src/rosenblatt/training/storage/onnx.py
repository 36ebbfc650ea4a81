"""Linear models as ONNX graphs."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from rosenblatt.core.arrays import Array, dense
from rosenblatt.core.errors import ArgumentError, DataError, require_choice, require_extra
from rosenblatt.core.files import PathLike, atomic_write, require_unread
from rosenblatt.features.onnx_graph import DOUBLE, INT64, Graph, TableGraph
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
    if isinstance(model, Model):
        model.encoder.require_exportable()
        graph: Graph = (table := TableGraph(model.schema, dtype))
        sums = model.encoder.onnx(table, w)
        classes, names = model.target.array(), model.features
    else:
        graph = Graph()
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


def _fit_of(model: object) -> Fit:
    fitted = model.fit if isinstance(model, Model) else getattr(model, "fit_", None)
    if not isinstance(fitted, Fit):
        kind = type(model).__name__
        kind = f"a {kind} that is not fitted" if hasattr(model, "keep") else kind
        raise ArgumentError(f"only a Model or a fitted Perceptron exports to ONNX, not {kind}")
    return fitted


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
