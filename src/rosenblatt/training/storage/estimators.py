"""Estimators, to and from an archive. A loaded one can go on learning."""

from typing import Literal

import numpy as np
from msgspec import Struct
from sklearn.utils.validation import check_is_fitted

from rosenblatt.core.errors import ArgumentError, DataError
from rosenblatt.rule.classifiers import Dual, Linear
from rosenblatt.training.estimators.base import Estimator, set_fitted
from rosenblatt.training.estimators.kernel import KernelPerceptron
from rosenblatt.training.estimators.linear import Perceptron
from rosenblatt.training.storage.archive import Archive, require
from rosenblatt.training.storage.fits import get_fit, put_fit

_Simple = str | int | float | bool

KINDS: dict[str, type[Estimator]] = {"Perceptron": Perceptron, "KernelPerceptron": KernelPerceptron}


class _Estimator(Struct):
    kind: Literal["Perceptron", "KernelPerceptron"]
    parameters: dict[str, _Simple | list[tuple[_Simple, _Simple]] | None]
    classes: list[_Simple]
    classes_type: str
    n_features: int
    feature_names: list[str] | None


def put_estimator(archive: Archive, estimator: Estimator) -> None:
    if type(estimator) not in KINDS.values():
        raise ArgumentError(
            f"save takes a Model, Perceptron or KernelPerceptron, not {type(estimator).__name__}"
        )
    check_is_fitted(estimator)
    names, classes = getattr(estimator, "feature_names_in_", None), np.asarray(estimator.classes_)
    times = classes.dtype.kind in "mM"
    description = {
        "kind": type(estimator).__name__,
        "parameters": {key: _plain(value) for key, value in estimator.get_params().items()},
        "classes": _plain((classes.astype(np.int64) if times else classes).tolist()),
        "classes_type": "str" if classes.dtype.kind == "U" else classes.dtype.name,
        "n_features": int(estimator.n_features_in_),
        "feature_names": None if names is None else list(names),
    }
    put_fit(archive, estimator.fit_, description)


def _plain(value: object) -> object:
    """The value as JSON has it. A dict becomes pairs, since its keys need not be text."""
    if isinstance(value, dict | list | tuple):
        return list(map(_plain, value.items() if isinstance(value, dict) else value))
    if isinstance(value, np.random.RandomState):
        return None
    if callable(value):
        raise DataError("a model file holds no code, so a callable kernel cannot be saved")
    value = value.item() if isinstance(value, np.generic) else value
    if not isinstance(value, str | int | float | None):
        raise DataError(f"a model file holds text, numbers and booleans, and cannot hold {value!r}")
    return value


def get_estimator(archive: Archive) -> Estimator:
    meta = archive.read(_Estimator)
    parameters = {k: dict(x) if isinstance(x, list) else x for k, x in meta.parameters.items()}
    estimator = KINDS[meta.kind](**parameters)
    estimator.n_features_in_ = width = meta.n_features
    if meta.feature_names is not None:
        estimator.feature_names_in_ = np.array(meta.feature_names, object).reshape(width)
    # NumPy does not read back the name that it gives to its type for text of any length.
    dtype = "T" if meta.classes_type.startswith("StringDType") else meta.classes_type
    classes, fitted = np.array(meta.classes, dtype), get_fit(archive, len(meta.classes), width)
    dual = isinstance(fitted.classifier, Dual)
    matched = dual == isinstance(estimator, KernelPerceptron)
    matched &= isinstance(fitted.classifier, Linear) or dual == (fitted.learner is None)
    require(matched and classes.ndim == 1, "a mismatched classifier")
    set_fitted(estimator, classes, fitted)
    return estimator
