"""The linear perceptron as a scikit-learn classifier."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from rosenblatt.core.arrays import Array, is_dask
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import encode, require_two_classes
from rosenblatt.core.messages import listed
from rosenblatt.estimators.base import Estimator
from rosenblatt.learning.classifiers import Linear
from rosenblatt.learning.fit.examples import Examples
from rosenblatt.learning.fit.fitting import Data, Earlier, fit, scaled_rule
from rosenblatt.learning.settings import MARGIN, MAX_PASSES, Settings
from rosenblatt.learning.state import Learner


class Perceptron(Estimator):
    """A fast linear perceptron, averaged and with a margin by default.

    Args:
        keep: Which weights make the model: "last"; their "average"; Freund and Schapire's
            "vote"; Gallant's "pocket", those with the fewest training errors; or "auto", the
            average, unless only the last weights separate the rows.
        multiclass: "joint" for one model, or "ovr" for each class against the rest.
        margin: Also update on a row that is right by less than this many updates' worth of
            score. It does not depend on the units of X. 0 is the classic rule.
        max_iter: The limit on passes.
        tol: "auto" stops once the updates in a pass no longer fall, and early if there are at
            least half as many columns as rows. A number is scikit-learn's rule on the loss.
            None stops only at a pass with no update.
        n_iter_no_change: How many passes without progress make a plateau.
        eta0: The learning rate.
        class_weight: "balanced", or a dict of labels. A weight scales the step.
        warm_start: Whether `fit` goes on from the last fit.
        n_jobs: Threads for "ovr". The model does not depend on it.

    Attributes:
        coef_, intercept_: The weights and the bias. For a vote, their average.
        stop_reason_: "converged", "plateau", "early" or "limit".
        converged_, n_iter_, mistakes_: Whether every row was right; the passes; their mistakes.

    >>> nand = Perceptron().fit([[0, 0], [0, 1], [1, 0], [1, 1]], [1, 1, 1, 0])
    >>> nand.converged_, nand.predict([[1, 1], [0, 1]])
    (True, array([0, 1]))
    """

    def __init__(
        self,
        *,
        keep: str = "auto",
        multiclass: str = "joint",
        margin: float = MARGIN,
        fit_intercept: bool = True,
        max_iter: int = MAX_PASSES,
        tol: float | str | None = "auto",
        n_iter_no_change: int = 5,
        shuffle: bool = True,
        eta0: float = 1.0,
        random_state: Any = 0,
        class_weight: Any = None,
        warm_start: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.keep = keep
        self.multiclass = multiclass
        self.margin = margin
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter
        self.tol = tol
        self.n_iter_no_change = n_iter_no_change
        self.shuffle = shuffle
        self.eta0 = eta0
        self.random_state = random_state
        self.class_weight = class_weight
        self.warm_start = warm_start
        self.n_jobs = n_jobs

    @property
    def coef_(self) -> Array:
        return self._linear().w

    @coef_.setter
    def coef_(self, w: Array) -> None:
        self._classifier = Linear(np.atleast_2d(np.array(w, float)), self.intercept_)

    @property
    def intercept_(self) -> Array:
        return self._linear().b

    @intercept_.setter
    def intercept_(self, b: Array) -> None:
        self._classifier = Linear(self.coef_, np.atleast_1d(np.array(b, float)))

    def _linear(self) -> Linear:
        kept = self._classifier
        return kept if isinstance(kept, Linear) else Linear(*self._learner.average())

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        coef_init: Any = None,
        intercept_init: Any = None,
    ) -> Self:
        """Learn from dense, sparse or Dask arrays. A row of weight 0 is as good as absent."""
        settings = self._settings(self.max_iter)
        going_on = bool(self.warm_start) and self.__sklearn_is_fitted__()
        data: Data
        if is_dask(X):
            from rosenblatt.estimators.partitions import mixed_examples

            data, classes, dtype = mixed_examples(self, X, y, sample_weight, reset=not going_on)
        else:
            X = self._rows(X, reset=not going_on)
            labels, classes = self._labels(y, X.shape[0])
            require_two_classes(classes)
            data, dtype = self._examples(X, labels, classes, sample_weight), X.dtype
        if going_on and not np.array_equal(classes, self.classes_):
            raise DataError(f"warm_start needs the same classes as before: {listed(self.classes_)}")
        earlier = self._so_far(data, settings) if going_on else None
        if coef_init is not None or intercept_init is not None:
            earlier = self._from(coef_init, intercept_init, data, len(classes), dtype, settings)
        self._learn(data, classes, dtype, settings, earlier)
        self._warn_if_cut_short()
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Make one pass over these rows. The first call must name all the `classes`."""
        going_on = self.__sklearn_is_fitted__()
        if isinstance(self.class_weight, str):
            raise DataError(
                "partial_fit cannot balance classes that it has yet to see; give a dict"
            )
        if classes is None and not going_on:
            raise DataError("classes must be passed on the first call to partial_fit")
        known = self.classes_ if classes is None else self._labels(classes, len(classes))[1]
        require_two_classes(known, "classes")
        if going_on and not np.array_equal(known, self.classes_):
            raise DataError(f"classes must be the same as before: {listed(self.classes_)}")
        X = self._rows(X, reset=not going_on)
        labels, found = self._labels(y, X.shape[0])
        if strangers := [repr(label) for label in found.tolist() if label not in known.tolist()]:
            raise DataError(f"y has {listed(strangers)}, but the classes are {listed(known)}")

        settings = self._settings(1)
        if settings.keep == "auto":  # To separate one batch is not to separate the data.
            settings = replace(settings, keep="average")
        data = self._examples(X, labels, known, sample_weight)
        self._learn(
            data, known, X.dtype, settings, self._so_far(data, settings) if going_on else None
        )
        return self

    def _examples(self, X: Any, labels: Array, classes: Array, sample_weight: Any) -> Examples:
        codes = encode(labels, classes)
        return Examples(X, codes, self._importance(codes, classes, sample_weight), self._names)

    def _learn(
        self, data: Data, classes: Array, dtype: Any, settings: Settings, earlier: Earlier | None
    ) -> None:
        result = fit(data, (len(classes), self.n_features_in_), dtype, settings, earlier)
        assert result.learner is not None
        self._learner: Learner = result.learner
        self._manner = self.keep, self.multiclass, self.margin, self.fit_intercept
        self._record(classes, result.classifier, result.history)

    def _so_far(self, data: Data, settings: Settings) -> Earlier:
        """Where training stood. Under another rule, only the weights carry over."""
        if self._manner == (self.keep, self.multiclass, self.margin, self.fit_intercept):
            return self._learner, self._classifier
        w, b = self.coef_, self.intercept_
        return self._from(w, b, data, len(self.classes_), w.dtype, settings)

    def _from(
        self, w: Any, b: Any, data: Data, n_classes: int, dtype: Any, settings: Settings
    ) -> Earlier:
        shape = n_classes, self.n_features_in_
        learner = Learner.start(scaled_rule(data, settings), shape, dtype, settings)
        for name, given, own in (
            ("coef_init", w, learner.state.w),
            ("intercept_init", b, learner.state.b),
        ):
            if given is not None:
                if np.squeeze(given).shape != own.squeeze().shape or not np.isfinite(given).all():
                    raise DataError(f"{name} must be finite numbers of the shape {own.shape}")
                own[:] = np.reshape(given, own.shape)
        return learner, None
