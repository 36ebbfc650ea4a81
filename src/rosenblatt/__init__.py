"""The perceptron: trace every update, prove separability exactly, and train fast.

The names in ``__all__`` are the whole public interface. Every submodule is private.

>>> import rosenblatt as rb
>>> rb.trace([[3, 3], [4, 3], [1, 1]], [1, 1, -1]).updates
7
>>> rb.check([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]).status
'inseparable'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rosenblatt.api.analyses import (
        blocking_rows,
        find_separation,
        max_margin,
        mistake_bound,
    )
    from rosenblatt.api.checking import Verdict, check, verify
    from rosenblatt.api.tracing import trace
    from rosenblatt.api.training import train
    from rosenblatt.core.errors import DataError, DataWarning
    from rosenblatt.estimators.kernel import KernelPerceptron
    from rosenblatt.estimators.linear import Perceptron
    from rosenblatt.results.hyperplane import Hyperplane
    from rosenblatt.results.model import Model
    from rosenblatt.results.run import Run
    from rosenblatt.storage.models import load, save
    from rosenblatt.storage.onnx_export import to_onnx

__version__ = "1.0.0"

__all__ = [
    "DataError",
    "DataWarning",
    "Hyperplane",
    "KernelPerceptron",
    "Model",
    "Perceptron",
    "Run",
    "Verdict",
    "blocking_rows",
    "check",
    "find_separation",
    "load",
    "max_margin",
    "mistake_bound",
    "save",
    "to_onnx",
    "trace",
    "train",
    "verify",
]

# Each name is imported on first use, so that nobody waits for a library they do not need.
_HOMES = {
    "core.errors": ("DataError", "DataWarning"),
    "estimators.kernel": ("KernelPerceptron",),
    "estimators.linear": ("Perceptron",),
    "results.hyperplane": ("Hyperplane",),
    "storage.models": ("load", "save"),
    "storage.onnx_export": ("to_onnx",),
    "api.checking": ("Verdict", "check", "verify"),
    "api.analyses": ("blocking_rows", "find_separation", "max_margin", "mistake_bound"),
    "results.model": ("Model",),
    "results.run": ("Run",),
    "api.tracing": ("trace",),
    "api.training": ("train",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(import_module(f"rosenblatt.{home}"), name)
            return globals()[name]
    raise AttributeError(f"module 'rosenblatt' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
