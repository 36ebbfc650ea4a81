"""What the two estimators share. They adapt scikit-learn's conventions to the one fit."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from rosenblatt.core.arrays import Array, Values, is_dask
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import as_labels
from rosenblatt.core.language import speaking
from rosenblatt.core.matrix import as_matrix
from rosenblatt.core.messages import through_origin
from rosenblatt.core.reporting import report
from rosenblatt.rule.classifiers import flattened
from rosenblatt.rule.settings import Settings
from rosenblatt.training.estimators.inputs import (
    as_floats,
    column_names_of,
    is_frame,
    is_ready,
    template,
    training_set,
)
from rosenblatt.training.fit.fitted import Fit
from rosenblatt.training.fit.fitting import TrainingSet

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Seed = int | np.random.RandomState | None


class Estimator(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    fit_: Fit
    classes_: Array

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "fit_")

    def decision_function(self, X: object) -> Any:
        """Each row's score, or with more than two classes its score for each class."""
        return self._applied(X, _decisions)

    def predict(self, X: object) -> Any:
        """The label of each row. With two classes, a score of exactly 0 is positive."""
        return self._applied(X, _labels)

    def plot(
        self, X: object, y: object, ax: "Axes | None" = None, *, lang: str | None = None
    ) -> "Axes":
        """Draw the regions of a model of two features, with these rows on top."""
        check_is_fitted(self)
        matrix = as_matrix(self._accept(X, False) if is_frame(X) and self._names else as_floats(X))
        if matrix.shape[1] != 2 or self.n_features_in_ != 2:
            raise DataError("regions can be drawn for two features only")

        names = column_names_of(X) if is_frame(X) else None
        labels = as_labels(y, matrix.shape[0])
        with speaking(lang):
            return report.plot_regions(
                self.fit_.choose, self.classes_, matrix.floats(), labels, names, ax
            )

    def _applied(self, X: object, answer: Callable[..., Array]) -> object:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        names, work = self._names, partial(answer, self.fit_, self.classes_)
        if names is None and is_ready(X) and X.shape[1] == self.n_features_in_:
            return work(X)
        rows = self._accept(X, reset=False)
        if not is_dask(X):
            return work(rows, names)
        from rosenblatt.cluster.partitions import by_blocks

        def on_block(block: object, start: int) -> Array:
            return work(as_floats(block, start, whole=False), names, start)

        return by_blocks(on_block, X, on_block(np.zeros((1, rows.shape[1]), rows.dtype), 0)[:0])

    @property
    def _names(self) -> list[str] | None:
        names = self.__dict__.get("feature_names_in_")
        return None if names is None else list(names)

    def _accept(self, X: object, reset: bool) -> Values:
        """The rows as floats, or a template of those on Dask. The columns are noted or checked."""
        if reset and is_ready(X) and self._names is None:
            self.n_features_in_ = X.shape[1]
            return X
        given = template(X) if is_dask(X) else X
        rows = as_floats(given)
        if not rows.shape[0] and not is_dask(X):
            raise DataError(f"X is empty: it has 0 sample(s) (shape={rows.shape})")
        try:
            validate_data(
                self, given if is_frame(given) else rows, reset=reset, skip_check_array=True
            )
        except ValueError as error:
            raise DataError(str(error)) from None
        return rows

    def _read(
        self, X: object, y: object, sample_weight: object, reset: bool, classes: Array | None = None
    ) -> tuple[TrainingSet, Array]:
        rows = self._accept(X, reset)
        if y is None:
            name = type(self).__name__
            raise DataError(f"{name} requires y to be passed, but the target y is None")
        return training_set(X if is_dask(X) else rows, y, sample_weight, rows, self._names, classes)

    def _settings(self) -> Settings:
        seed, jobs = self.random_state, getattr(self, "n_jobs", None)
        if seed is None or isinstance(seed, np.random.RandomState):
            seed = check_random_state(seed).randint(2**31 - 1)
        if not isinstance(jobs, int | np.integer | None) or jobs == 0:
            raise DataError(f"n_jobs must be None or a whole number other than 0, not {jobs!r}")
        return Settings(
            keep=self.keep,
            multiclass=self.multiclass,
            margin=self.margin,
            rate=self.eta0,
            intercept=bool(self.fit_intercept),
            max_passes=self.max_iter,
            tol=self.tol,
            patience=self.n_iter_no_change,
            shuffle=bool(self.shuffle),
            seed=seed,
            threads=1 if jobs is None else effective_n_jobs(int(jobs)),
            class_weight=self.class_weight,
        )

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """A fit changes no earlier value in place, so putting the attributes back undoes it."""
        before = vars(self).copy()
        try:
            yield
        except BaseException:
            self.__dict__ = before
            raise

    def _warn_if_cut_short(self) -> None:
        if self.stop_reason_ == "limit":
            message = (
                f"Stopped at the limit of {self.n_iter_} passes, with {self.mistakes_[-1]} wrong "
                "in the last. Raise max_iter, or ask rosenblatt.check if the rows are separable"
                f"{through_origin(self.fit_intercept)}."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=3)


def _decisions(
    fitted: Fit, _: Array, X: Values, names: list[str] | None = None, first_row: int = 0
) -> Array:
    return flattened(fitted.scores(X, names, first_row))


def _labels(
    fitted: Fit, classes: Array, X: Values, names: list[str] | None = None, first_row: int = 0
) -> Array:
    return classes.take(fitted.choose(X, names, first_row))


def set_fitted(estimator: Estimator, classes: Array, fitted: Fit) -> None:
    estimator.classes_, estimator.fit_ = classes, fitted
    estimator.mistakes_, estimator.n_iter_ = fitted.history.mistakes, len(fitted.history.mistakes)
    estimator.stop_reason_ = fitted.history.stop_reason
    estimator.converged_ = fitted.history.stop_reason == "converged"
