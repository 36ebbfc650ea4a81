"""Linear models as ONNX graphs."""

import json
from typing import TYPE_CHECKING, Literal

import numpy as np

from rosenblatt.core.arrays import dense
from rosenblatt.core.errors import ArgumentError, DataError, require_extra
from rosenblatt.core.files import PathLike
from rosenblatt.core.host.outputs import atomic_write, require_unread
from rosenblatt.core.options import require_choice
from rosenblatt.learning.classifiers import Dual, Linear
from rosenblatt.learning.fitted import Fit
from rosenblatt.results.model import Model

if TYPE_CHECKING:
    from onnx import ModelProto

    from rosenblatt.estimators.linear import Perceptron

OPSET, IR_VERSION = 17, 8


def to_onnx(
    model: "Model | Perceptron",
    path: PathLike | None = None,
    dtype: Literal["float32", "float64"] = "float32",
) -> "ModelProto":
    """A linear `Model` or `Perceptron` with numeric inputs, as an ONNX model.

    The graph takes `X`, rows of `dtype` in the table's own units, and gives `label` and `scores`.
    It is also written to `path`, if there is one.
    """
    require_extra("onnx", "onnx")
    require_choice("dtype", dtype, ("float32", "float64"))
    from onnx import TensorProto, helper, numpy_helper

    linear = _linear(model)
    k, width = linear.w.shape
    constants = {
        "w": dense(linear.w).T.astype(float),
        "b": linear.b,
        "zero": np.zeros(()),
        "axis": np.array([1]),
    }
    node = helper.make_node
    nodes, features = [node("Cast", ["X"], ["numbers"], to=TensorProto.DOUBLE)], "numbers"
    if isinstance(model, Model):
        if width != len(model.coder.coding.centre):
            raise DataError("only numeric columns export to ONNX, and this has categories or text")
        classes, names = model.coder.classes.array(), model.features
        constants |= {"centre": model.coder.coding.centre, "scale": model.coder.coding.scale}
        features = "filled"
        nodes += [
            node("Sub", ["numbers", "centre"], ["centred"]),
            node("Div", ["centred", "scale"], ["standard"]),
            node("IsNaN", ["X"], [missing := "missing"]),
        ]
        for j, mark in enumerate(model.coder.schema.marks.numbers):
            constants[f"mark {j}"] = np.array(mark, dtype)
            nodes.append(node("Equal", ["X", f"mark {j}"], [f"marked {j}"]))
            nodes.append(node("Or", [missing, f"marked {j}"], [missing := f"missing {j}"]))
        nodes.append(node("Where", [missing, "zero", "standard"], ["filled"]))
    else:
        classes, names = model.classes_, list(getattr(model, "feature_names_in_", ()))
    nodes += [node("MatMul", [features, "w"], ["dot"]), node("Add", ["dot", "b"], ["scores"])]
    if k == 1:
        nodes += [
            node("Squeeze", ["scores", "axis"], ["score"]),
            node("GreaterOrEqual", ["score", "zero"], ["positive"]),
            node("Cast", ["positive"], ["class"], to=TensorProto.INT64),
        ]
    else:
        nodes.append(node("ArgMax", ["scores"], ["class"], axis=1, keepdims=0))
    nodes.append(node("Gather", ["classes", "class"], ["label"]))

    classes = np.array(classes.tolist())
    constants["classes"] = (
        classes if classes.dtype.kind in "bif" else classes.astype(str).astype(object)
    )
    used = {name for step in nodes for name in step.input}
    tensors = {x: numpy_helper.from_array(value, x) for x, value in constants.items() if x in used}
    port = helper.make_tensor_value_info
    inputs = [port("X", helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), ["rows", width])]
    outputs = [
        port("label", tensors["classes"].data_type, ["rows"]),
        port("scores", TensorProto.DOUBLE, ["rows", k]),
    ]
    graph = helper.make_graph(nodes, "perceptron", inputs, outputs, list(tensors.values()))
    opsets = [helper.make_opsetid("", OPSET)]
    result = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
    helper.set_model_props(result, {"features": json.dumps(names)})
    if path is not None:
        require_unread(path, *(model.record.sources if isinstance(model, Model) else ()))
        with atomic_write(path) as stream:
            stream.write(result.SerializeToString())
    return result


def _linear(model: object) -> Linear:
    fitted = model.fit if isinstance(model, Model) else getattr(model, "fit_", None)
    kind = type(model).__name__
    if not isinstance(fitted, Fit):
        kind = f"a {kind} that is not fitted" if hasattr(model, "keep") else kind
        raise ArgumentError(f"only a Model or a fitted Perceptron exports to ONNX, not {kind}")
    if not isinstance(fitted.classifier, Linear):
        form = "a kernel" if isinstance(fitted.classifier, Dual) else "a vote"
        raise DataError(f"only a linear model exports to ONNX, and this {kind} has {form}")
    return fitted.classifier
