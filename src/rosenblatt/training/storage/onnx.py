"""Linear models as ONNX graphs."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from rosenblatt.core.arrays import Array, dense
from rosenblatt.core.errors import ArgumentError, DataError, require_choice, require_extra
from rosenblatt.core.files import PathLike, atomic_write, require_unread
from rosenblatt.core.messages import listed, log, quoted
from rosenblatt.core.numbers import json_labels
from rosenblatt.core.warnings import warn
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.onnx_graph import DOUBLE, INT64, Graph, TableGraph
from rosenblatt.features.schema import Schema
from rosenblatt.features.terms.base import Term
from rosenblatt.features.terms.numbers import too_fine
from rosenblatt.rule.classifiers import form_of
from rosenblatt.training.fit.calibration import Calibration, for_each_class
from rosenblatt.training.fit.fitted import Fit
from rosenblatt.training.model import Model, model_in

if TYPE_CHECKING:
    from onnx import ModelProto

    from rosenblatt.training.estimators.linear import Perceptron


def to_onnx(
    model: "Model | Perceptron",
    path: PathLike | None = None,
    dtype: Literal["float32", "float64"] | None = None,
) -> "ModelProto":
    """A linear `Model` or `TablePerceptron` without free text, or a `Perceptron`, as ONNX.

    The graph takes `X`, rows of `dtype` in the table's own units. By default that is float32,
    unless the columns need more digits. If there are categories, it takes an input of the shape
    [N, 1] for each column instead, under the column's name. It gives `label` and `scores`, and
    `probabilities` if the model has them. It is also written to `path`, if any.
    """
    require_choice("dtype", "float32" if dtype is None else dtype, ("float32", "float64"))
    fitted = _fit_of(inner := model_in(model))
    require_linear(form_of(fitted.classifier))
    w, b = dense(fitted.weights.w).T.astype(float), fitted.weights.b
    if isinstance(inner, Model):
        require_exportable(inner.schema, inner.encoder)
        dtype = _input_type(dtype, inner.encoder.too_fine_for_float32(w))
        graph: Graph = (table := TableGraph(inner.schema, dtype))
        sums, names = inner.encoder.onnx(table, w), inner.features
        classes, order = inner.target.array(), np.arange(len(inner.classes))
        if not isinstance(model, Model):  # An estimator has its classes sorted.
            classes = model.classes_
            order = np.array(list(map(inner.target.lookup, classes.tolist())))
    else:
        graph, dtype = Graph(), _input_type(dtype, ["X"] if _loses_digits(fitted, w) else [])
        numbers = graph.node("Cast", graph.input("X", dtype, len(w)), to=DOUBLE)
        sums = graph.node("MatMul", numbers, w)
        names = list(getattr(inner, "feature_names_in_", ()))
        classes, order = inner.classes_, np.arange(len(inner.classes_))
    _answers(graph, graph.node("Add", sums, b), classes, order, fitted.calibration)

    result = graph.finished(names, json_labels(classes.tolist()))
    if path is not None:
        require_unread(path, *(inner.record.sources if isinstance(inner, Model) else ()))
        with atomic_write(path) as stream:
            stream.write(result.SerializeToString())
    return result


def _input_type(asked: str | None, narrow: list[str]) -> Literal["float32", "float64"]:
    shown = listed(list(map(quoted, narrow)))
    if narrow and asked == "float32":
        warn(f"In float32, {shown} will lose digits that tell its rows apart. Leave dtype out.")
    elif narrow and asked is None:
        log.info("The ONNX graph takes float64, since float32 would lose digits of %s.", shown)
    return "float64" if asked == "float64" or (narrow and asked is None) else "float32"


def _loses_digits(fitted: Fit, w: Array) -> bool:
    """Whether an estimator learned from doubles whose differences float32 would lose."""
    if fitted.weights.w.dtype != np.float64:
        return False
    learner = fitted.learner
    if learner and learner.units and too_fine(["X"] * len(w), *learner.units, w):
        return True
    size = learner.scale.size.value**0.5 if learner and learner.scale else float(abs(w).max())
    return size > 2**24 or 0 < size < 1e-30


def require_exportable(schema: Schema, encoder: Encoder[Term]) -> None:
    if dates := schema.names_of("date"):
        raise DataError(
            f"the dates of {listed(list(map(quoted, dates)))} cannot be exported to ONNX; "
            "train with --onnx, which leaves them out"
        )
    encoder.require_exportable()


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


def _answers(
    graph: Graph, scores: str, classes: Array, order: Array, calibration: Calibration | None
) -> None:
    """`order` is the place of each of the classes among those of the scores."""
    k = 1 if len(classes) == 2 else len(classes)
    if k == 1:
        positive = graph.node("GreaterOrEqual", graph.node("Squeeze", scores, [1]), 0.0)
        chosen = graph.node("Cast", positive, to=INT64)
    else:
        chosen = graph.node("ArgMax", scores, axis=1, keepdims=0)
    labels = np.array(classes[np.argsort(order)].tolist())
    labels = labels if labels.dtype.kind in "bif" else labels.astype(str).astype(object)
    graph.output("label", graph.node("Gather", labels, chosen), labels.dtype)
    if k == 1:
        graph.output("scores", graph.node("Neg", scores) if order[0] else scores, float, k)
    else:
        graph.output("scores", graph.node("Gather", scores, order, axis=1), float, k)
    if calibration:
        slopes = calibration.slope * for_each_class(np.ones((1, k)))
        logits = graph.node("Add", graph.node("Mul", scores, slopes), calibration.offsets)
        shares = graph.node("Gather", graph.node("Softmax", logits, axis=1), order, axis=1)
        graph.output("probabilities", shares, float, len(classes))
