"""Plain arithmetic inside I(), done in fractions.

In floats, 0.4 - 0.1 is not 0.5 - 0.2, and so rows that tie would seem to overlap.
"""

import ast
import operator
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np
import pyarrow as pa

from rosenblatt.core.deadline import Deadline
from rosenblatt.io.cells import Cells
from rosenblatt.io.numbers import exact_numbers
from rosenblatt.regression.expansion import syntax_of

MAX_POWER = 16
STEP = 2**15
"""So many rows are worked out between looks at the clock."""

_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


def worked_out(code: str, columns: Mapping[str, Cells], deadline: Deadline) -> "Cells | None":
    """A factor such as I(post - pre), as text. None if it does anything else, or divides by 0."""
    if not code.startswith("I("):
        return None
    tree = syntax_of(code)
    found: list[str] = []
    try:
        for start in range(0, len(next(iter(columns.values()))), STEP):
            deadline.check()
            numbers = {
                name: np.array([Fraction(x) for x in exact_numbers(cells[start : start + STEP])])
                for name, cells in columns.items()
            }
            found += map(str, _value(tree, numbers))
    except (ValueError, ZeroDivisionError):
        return None
    return pa.array(found, pa.large_string())


def _value(node: ast.expr, columns: Mapping[str, Any]) -> Any:
    match node:
        case ast.Call(ast.Name("I"), [inner], []):
            return _value(inner, columns)
        case ast.Name(name) | ast.Call(ast.Name("Q"), [ast.Constant(str(name))], []):
            if name in columns:
                return columns[name]
        case ast.Constant(int(number) | float(number)):
            return Fraction(str(number))
        case ast.UnaryOp(ast.USub(), inner):
            return -_value(inner, columns)
        case ast.BinOp(base, ast.Pow(), ast.Constant(int(power))) if power <= MAX_POWER:
            return _value(base, columns) ** power
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(left, columns), _value(right, columns))
    raise ValueError("this is not plain arithmetic")
