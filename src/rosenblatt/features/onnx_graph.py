"""An ONNX graph, written a node at a time. No name of its own can clash with a column's."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from rosenblatt.features.schema import Schema

OPSETS, IR_VERSION = {"": 17, "ai.onnx.ml": 2}, 8
INT64, DOUBLE = 7, 11  # ONNX's numbers for these types


class Graph:
    def __init__(self) -> None:
        from onnx import helper, numpy_helper

        self._helper, self._tensor = helper, numpy_helper.from_array
        self._nodes: list[Any] = []
        self._inputs: list[Any] = []
        self._outputs: list[Any] = []
        self._constants: list[Any] = []
        self._names: set[str] = set()

    def input(self, name: str, dtype: DTypeLike, width: int) -> str:
        """Every input comes before the first node."""
        self._inputs.append(self._port(self._free(name), dtype, width))
        return name

    def node(self, operator: str, *inputs: str | ArrayLike, **attributes: object) -> str:
        """The name of its result. An input is such a name, or a constant."""
        names = [x if isinstance(x, str) else self._constant(x) for x in inputs]
        result = self._free(f"{operator} {len(self._nodes)}")
        self._nodes.append(self._helper.make_node(operator, names, [result], **attributes))
        return result

    def output(self, name: str, value: str, dtype: DTypeLike, *width: int) -> None:
        self._nodes.append(self._helper.make_node("Identity", [value], [name := self._free(name)]))
        self._outputs.append(self._port(name, dtype, *width))

    def finished(self, features: Sequence[str], classes: Sequence[object]) -> Any:
        helper, domains = self._helper, {node.domain for node in self._nodes}
        graph = helper.make_graph(
            self._nodes, "perceptron", self._inputs, self._outputs, self._constants
        )
        opsets = [helper.make_opsetid(domain, OPSETS[domain]) for domain in sorted(domains)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
        helper.set_model_props(
            model, {"features": json.dumps(features), "classes": json.dumps(classes)}
        )
        return model

    def _constant(self, value: ArrayLike) -> str:
        name = self._free(f"constant {len(self._constants)}")
        self._constants.append(self._tensor(np.asarray(value), name))
        return name

    def _port(self, name: str, dtype: DTypeLike, *width: int) -> Any:
        kind = self._helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        return self._helper.make_tensor_value_info(name, kind, ["rows", *width])

    def _free(self, name: str) -> str:
        while name in self._names:
            name += "_"
        self._names.add(name)
        return name


class TableGraph(Graph):
    """A graph whose inputs are the cells of a table.

    With no categories it takes one matrix, X. Otherwise it takes each column under its name.
    """

    def __init__(self, schema: Schema, dtype: str) -> None:
        super().__init__()
        self.dtype, self.marks, self._numeric = dtype, schema.marks, schema.names_of("numeric")
        self._by_column = len(self._numeric) < len(schema.features)
        if self._by_column:
            for column in schema.features:
                self.input(column.name, dtype if column.kind == "numeric" else "O", 1)

    def numbers(self, columns: Sequence[str]) -> str:
        """These columns as doubles of the shape [N, len(columns)], with NaN for a missing cell."""
        if self._by_column:
            return self._doubles(self.node("Concat", *columns, axis=1))
        X = self.matrix(len(self._numeric))
        if tuple(columns) == self._numeric:
            return X
        return self.node("Gather", X, list(map(self._numeric.index, columns)), axis=1)

    def matrix(self, width: int) -> str:
        """The same for all of X."""
        if not self._inputs:
            self.input("X", self.dtype, width)
        return self._doubles("X")

    def cells(self, column: str) -> str:
        """A category as strings of the shape [N]."""
        return self.node("Squeeze", column, [1])

    def _doubles(self, given: str) -> str:
        x = self.node("Cast", given, to=DOUBLE)
        for mark in self.marks.numbers:
            x = self.node("Where", self.node("Equal", given, np.array(mark, self.dtype)), np.nan, x)
        return x
