"""What the two estimators share: validation, weights for rows, and prediction."""

import os
import warnings
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from rosenblatt.core.arrays import Array, is_dask, require_finite
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import as_labels, find_classes
from rosenblatt.core.matrix import as_matrix
from rosenblatt.core.messages import listed
from rosenblatt.learning.classifiers import Classifier, winners
from rosenblatt.learning.fitted import History
from rosenblatt.learning.settings import Settings

FLOATS = (np.float64, np.float32)


class Estimator(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    _classifier: Classifier
    classes_: Array

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "stop_reason_")

    def decision_function(self, X: Any) -> Any:
        """Each row's score, or with more than two classes its score for each class."""
        if is_dask(X):
            return self._by_blocks(self.decision_function, X)
        scores = self._scores(X)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: Any) -> Any:
        """The label of each row. With two classes, a score of exactly 0 is positive."""
        if is_dask(X):
            return self._by_blocks(self.predict, X)
        chosen = winners(self._scores(X))
        return self.classes_.take(chosen)

    def plot(self, X: Any, y: Any, ax: Any = None) -> Any:
        """Draw the regions of a model of two features, with these rows on top."""
        from rosenblatt.report.plots.model import plot_regions

        check_is_fitted(self)
        matrix = as_matrix(X)
        if matrix.shape[1] != 2 or self.n_features_in_ != 2:
            raise DataError("regions can be drawn for two features only")

        def predict(grid: Array) -> Array:
            return self.classes_.take(winners(self._classifier.scores(grid)))

        labels = as_labels(y, matrix.shape[0])
        return plot_regions(predict, matrix.floats(), labels, matrix.names, ax)

    def _scores(self, X: Any) -> Array:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        plain = type(X) is np.ndarray and X.ndim == 2 and X.dtype in FLOATS and len(X)
        if not plain or X.shape[1] != self.n_features_in_ or self._names is not None:
            X = self._rows(X, reset=False)
        with np.errstate(all="ignore"):
            scores = self._classifier.scores(X)
        if not np.isfinite(scores).all():  # Looking only now spares a pass over X.
            require_finite(X, self._names)
            raise DataError(f"a score overflowed the range of {X.dtype}; rescale the data")
        return scores

    def _by_blocks(self, method: Any, X: Any) -> Any:
        check_is_fitted(self)
        if hasattr(X, "map_partitions"):
            X = X.to_dask_array(lengths=True)
        X = X.rechunk({1: -1})
        sample = method(np.zeros((1, self.n_features_in_)))[:0]

        def on_block(block: Any) -> Any:
            return method(block) if block.shape[0] else sample

        if sample.ndim == 1:
            return X.map_blocks(on_block, drop_axis=1, meta=sample)
        return X.map_blocks(on_block, chunks=(X.chunks[0], sample.shape[1:]), meta=sample)

    @property
    def _names(self) -> Any:
        return self.__dict__.get("feature_names_in_")

    def _rows(self, X: Any, reset: bool) -> Any:
        """Floats, in a C-ordered array or a CSR matrix. NaN is found later, by its score."""
        if isinstance(X, np.ma.MaskedArray):
            X = np.ma.filled(X.astype(float), np.nan)
        options = {"accept_sparse": "csr", "dtype": FLOATS, "ensure_all_finite": False}
        try:
            return validate_data(self, X, reset=reset, order="C" if reset else None, **options)
        except ValueError as error:
            if str(error).startswith(("could not convert", "setting an array element")):
                as_matrix(X)  # This names the row and the column.
            raise DataError(str(error)) from None

    def _labels(self, y: Any, n_rows: int) -> tuple[Array, Array]:
        if y is None:
            raise DataError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        labels = as_labels(y, n_rows)
        if np.asarray(y).ndim == 2:
            column_or_1d(y, warn=True)  # For scikit-learn's warning.
        if labels.dtype == object and isinstance(y, list) and all(isinstance(x, str) for x in y):
            labels = labels.astype(str)
        classes = find_classes(labels)
        if classes.dtype.kind == "c" or (
            classes.dtype.kind == "f" and len(classes) > 2 and np.any(classes % 1)
        ):
            raise DataError("Unknown label type: y is continuous, and a classifier needs classes")
        return labels, classes

    def _class_weights(self, classes: Array, totals: Array) -> Array:
        if self.class_weight is None:
            return np.ones(len(classes))
        if isinstance(self.class_weight, str) and self.class_weight == "balanced":
            return np.asarray(totals.sum() / (len(classes) * np.where(totals, totals, 1)))
        if not isinstance(self.class_weight, dict):
            raise DataError(
                f"class_weight must be None, 'balanced' or a dict, not {self.class_weight!r}"
            )
        known = classes.tolist()
        strangers = [repr(label) for label in self.class_weight if label not in known]
        if strangers and any(label not in self.class_weight for label in known):
            raise DataError(
                f"class_weight names {listed(strangers)}, but the classes are "
                f"{listed(list(map(repr, known)))}"
            )
        return as_weights([self.class_weight.get(x, 1) for x in known], len(known), "class_weight")

    def _importance(self, codes: Array, classes: Array, sample_weight: Any) -> Array:
        """What scales each row's step, or nothing if all are 1."""
        if sample_weight is None and self.class_weight is None:
            return np.zeros(0)
        weights = as_weights(
            1 if sample_weight is None else sample_weight, len(codes), "sample_weight"
        )
        totals = np.bincount(codes, weights, len(classes))
        weights = weights * self._class_weights(classes, totals)[codes]
        if not weights.any():
            raise DataError("every sample weight is zero, so there is nothing to learn from")
        return weights

    def _settings(self, max_passes: int) -> Settings:
        seed = self.random_state
        if seed is None or isinstance(seed, np.random.RandomState):
            seed = check_random_state(seed).randint(2**31 - 1)
        jobs = getattr(self, "n_jobs", None)
        jobs = 1 if jobs is None else jobs
        if not isinstance(jobs, int | np.integer) or jobs == 0:
            raise DataError(f"n_jobs must be None or a whole number other than 0, not {jobs!r}")
        threads = max(1, (os.cpu_count() or 1) + 1 + int(jobs)) if jobs < 0 else jobs
        return Settings(
            keep=self.keep,
            multiclass=self.multiclass,
            margin=self.margin,
            rate=self.eta0,
            intercept=bool(self.fit_intercept),
            max_passes=max_passes,
            tol=self.tol,
            patience=self.n_iter_no_change,
            shuffle=bool(self.shuffle),
            seed=seed,
            threads=int(threads),
        )

    def _record(self, classes: Array, classifier: Classifier, history: History) -> None:
        self.classes_, self._classifier, self._history = classes, classifier, history
        self.mistakes_, self.n_iter_ = history.mistakes, len(history.mistakes)
        self.stop_reason_ = history.stop_reason
        self.converged_ = history.stop_reason == "converged"

    def _warn_if_cut_short(self) -> None:
        if self.stop_reason_ == "limit":
            message = (
                f"Stopped at the limit of {self.n_iter_} passes, with {self.mistakes_[-1]} wrong "
                "in the last. Raise max_iter, or ask rosenblatt.check if the rows are separable."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=3)


def as_weights(given: Any, count: int, name: str) -> Array:
    try:
        weights = np.asarray(given, float)
    except (TypeError, ValueError):
        raise DataError(f"{name} must be numbers") from None
    if weights.shape not in ((), (count,)):
        raise DataError(f"{name} must have the shape ({count},), not {weights.shape}")
    if not np.all((weights >= 0) & (weights < np.inf)):
        raise DataError(f"{name} must be finite, and not negative")
    return np.broadcast_to(weights, count)
