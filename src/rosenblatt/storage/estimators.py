"""Estimators, to and from an archive. A loaded one can go on learning."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from rosenblatt.core.errors import DataError
from rosenblatt.estimators.kernel import KernelPerceptron
from rosenblatt.estimators.linear import Perceptron
from rosenblatt.learning.classifiers import Dual
from rosenblatt.learning.state import Learner, Rule, State
from rosenblatt.storage.archive import Archive, require
from rosenblatt.storage.classifiers import get_classifier, get_history, put_fit

KINDS = {"Perceptron": Perceptron, "KernelPerceptron": KernelPerceptron}


def put_estimator(archive: Archive, estimator: Any) -> None:
    if type(estimator) not in KINDS.values():
        raise TypeError(
            f"save takes a Model, Perceptron or KernelPerceptron, not {type(estimator).__name__}"
        )
    check_is_fitted(estimator)
    put_fit(archive, estimator._classifier, estimator._history)
    names, classes = estimator._names, estimator.classes_
    archive.meta |= {
        "kind": type(estimator).__name__,
        "parameters": {key: _plain(value) for key, value in estimator.get_params().items()},
        "classes": _plain(classes.tolist()),
        "classes_type": "str" if classes.dtype.kind == "U" else classes.dtype.name,
        "n_features": int(estimator.n_features_in_),
        "feature_names": None if names is None else names.tolist(),
    }
    if isinstance(estimator, Perceptron):
        learner = estimator._learner
        archive.meta["learner"] = {
            "rule": _plain(learner.rule),
            "joint": learner.joint,
            "passes": learner.passes,
            "manner": _plain(estimator._manner),
        }
        archive.put(**{f"learner.{key}": array for key, array in learner.state._asdict().items()})


def _plain(value: Any) -> Any:
    """The value as JSON has it. A dict becomes pairs, since its keys need not be text."""
    if isinstance(value, dict | list | tuple):
        return list(map(_plain, value.items() if isinstance(value, dict) else value))
    if isinstance(value, np.random.RandomState):
        return None
    value = value.item() if isinstance(value, np.generic) else value
    if not isinstance(value, str | int | float | None):
        raise DataError(f"a model file holds text, numbers and booleans, and cannot hold {value!r}")
    return value


def get_estimator(archive: Archive) -> Any:
    meta = archive.meta
    parameters = dict(meta["parameters"])
    if isinstance(parameters["class_weight"], list):
        parameters["class_weight"] = dict(parameters["class_weight"])
    estimator = KINDS[meta["kind"]](**parameters)
    classes = np.array(meta["classes"], np.dtype(meta["classes_type"]).type)
    estimator.n_features_in_ = width = int(meta["n_features"])
    if meta["feature_names"] is not None:
        estimator.feature_names_in_ = np.array(meta["feature_names"], object).reshape(width)
    classifier = get_classifier(archive, len(classes), width)
    linear = isinstance(estimator, Perceptron)
    require(classes.ndim == 1 and isinstance(classifier, Dual) != linear, "a mismatched classifier")
    estimator._record(classes, classifier, get_history(archive))
    if linear:
        estimator._learner = _learner(archive, 1 if len(classes) == 2 else len(classes), width)
        estimator._manner = tuple(meta["learner"]["manner"])
    return estimator


def _learner(archive: Archive, k: int, width: int) -> Learner:
    """The compiled loops trust these shapes."""
    meta = archive.meta["learner"]
    averaged = meta["manner"][0] not in ("last", "pocket")
    state = State(
        archive.get("learner.w", "f", k, width),
        archive.get("learner.b", "f", k).astype(float),
        archive.get("learner.visits", "iu", k).astype(np.int64),
        archive.get("learner.lag_w", "f", k, width * averaged).astype(float),
        archive.get("learner.lag_b", "f", k).astype(float),
    )
    rule = Rule(*map(float, meta["rule"]))
    require(rule.rate > 0, "the rate is not positive")
    return Learner(rule, state, k > 1 and bool(meta["joint"]), abs(int(meta["passes"])))
