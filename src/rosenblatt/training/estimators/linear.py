"""The linear perceptron as a scikit-learn classifier."""

from contextlib import suppress
from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix
from sklearn.utils.validation import check_is_fitted

from rosenblatt.core.arrays import Array, dense, is_sparse
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import require_two_classes
from rosenblatt.core.messages import listed
from rosenblatt.core.partitions import Memory
from rosenblatt.rule.classifiers import Linear
from rosenblatt.rule.settings import (
    ALPHA,
    L1_RATIO,
    MARGIN,
    MAX_PASSES,
    ClassWeight,
    KeepName,
    Multiclass,
    Penalty,
    PenaltyName,
    Settings,
    Tolerance,
)
from rosenblatt.training.estimators.base import Estimator, Seed, set_fitted
from rosenblatt.training.estimators.inputs import checked_labels, classes_among
from rosenblatt.training.fit.fitted import Fit
from rosenblatt.training.fit.units import fit_in_any_units

_UNFITTED = "this %(name)s has no weights yet; pass coef_init and intercept_init to fit"


class Perceptron(Estimator):
    """A fast linear perceptron, averaged and with a margin by default.

    Args:
        keep: Which weights make the model: "last"; their "average"; Freund and Schapire's
            "vote"; Gallant's "pocket", those with the fewest training errors; or "auto", the
            average, unless only the last weights separate the rows.
        multiclass: "joint" for one model, or "ovr" for each class against the rest.
        margin: Also update on a row that is right by less than this many updates' worth of
            score. With one, the columns' units hardly matter. 0 is the classic rule.
        max_iter: The limit on passes.
        tol: "auto" stops once the updates in a pass no longer fall, and early if there are at
            least half as many columns as rows. A number is scikit-learn's rule on the loss.
            None stops only at a pass with no update.
        n_iter_no_change: How many passes without progress make a plateau.
        eta0: The learning rate.
        class_weight: "balanced", or a dict of labels. A weight scales the step.
        warm_start: Whether `fit` goes on from the last fit.
        n_jobs: Threads for "ovr". The model does not depend on it.
        penalty, alpha, l1_ratio: "l2", "l1" or "elasticnet", its strength, and the L1 share.
        early_stopping, validation_fraction: Whether to set that share of the rows aside, and stop
            once the errors on them no longer fall.
        half_life: For `partial_fit`: so many rows later, a row counts half. None never forgets.
        verbose: Whether to print a line for each pass.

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
        keep: KeepName = "auto",
        multiclass: Multiclass = "joint",
        margin: float = MARGIN,
        fit_intercept: bool = True,
        max_iter: int = MAX_PASSES,
        tol: Tolerance = "auto",
        n_iter_no_change: int = 5,
        shuffle: bool = True,
        eta0: float = 1.0,
        random_state: Seed = 0,
        class_weight: ClassWeight = None,
        warm_start: bool = False,
        n_jobs: int | None = None,
        penalty: PenaltyName | None = None,
        alpha: float = ALPHA,
        l1_ratio: float = L1_RATIO,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        half_life: float | None = None,
        verbose: int = 0,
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
        self.penalty = penalty
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.half_life = half_life
        self.verbose = verbose

    def _settings(self) -> Settings:
        return replace(
            super()._settings(),
            penalty=Penalty.named(self.penalty, self.alpha, self.l1_ratio),
            validation=self.validation_fraction if self.early_stopping else None,
            verbose=bool(self.verbose),
            half_life=self.half_life,
        )

    @property
    def coef_(self) -> Array:
        """w: one row for two classes, and otherwise one for each."""
        return self.fit_.weights.w

    @coef_.setter
    def coef_(self, w: ArrayLike) -> None:
        check_is_fitted(self, msg=_UNFITTED)
        self._assign(Linear(_shaped("coef_", w, self.coef_), self.intercept_))

    @property
    def intercept_(self) -> Array:
        """b, for each row of `coef_`."""
        return self.fit_.weights.b

    @intercept_.setter
    def intercept_(self, b: ArrayLike) -> None:
        check_is_fitted(self, msg=_UNFITTED)
        self._assign(Linear(self.coef_, _shaped("intercept_", b, self.intercept_)))

    def _assign(self, weights: Linear) -> None:
        same = np.array_equal(dense(weights.w), dense(self.coef_))
        if not (same and np.array_equal(weights.b, self.intercept_)):
            self._require_hyperplane()
            self.fit_ = replace(self.fit_, classifier=weights)

    def _require_hyperplane(self) -> None:
        if not isinstance(self.fit_.classifier, Linear):
            raise DataError(
                "a vote is not one hyperplane, so its coef_ and intercept_ cannot be set; "
                "to start from given weights, pass coef_init and intercept_init to fit"
            )

    def sparsify(self) -> Self:
        """Hold `coef_` as a CSR matrix, and let go of the rest of the state of training."""
        check_is_fitted(self)
        self._require_hyperplane()
        self.fit_ = Fit(Linear(csr_matrix(self.coef_), self.intercept_), self.fit_.history)
        return self

    def densify(self) -> Self:
        """Hold `coef_` as an array again."""
        check_is_fitted(self)
        if is_sparse(self.coef_):
            self.fit_ = Fit(Linear(dense(self.coef_), self.intercept_), self.fit_.history)
        return self

    def fit(
        self,
        X: object,
        y: object,
        sample_weight: object = None,
        *,
        coef_init: ArrayLike | None = None,
        intercept_init: ArrayLike | None = None,
    ) -> Self:
        """Learn from arrays or tables of numbers, on Dask too. A row of weight 0 is absent."""
        settings, going_on = self._settings(), self.warm_start and self.__sklearn_is_fitted__()
        with self._all_or_nothing():
            data, classes = self._read(X, y, sample_weight, reset=not going_on)
            if going_on and not np.array_equal(classes, self.classes_):
                known = listed(self.classes_)
                raise DataError(f"warm_start needs the same classes as before: {known}")
            start: Fit | Linear | None = self.fit_ if going_on else None
            if coef_init is not None or intercept_init is not None:
                zero = Linear.zeros(len(classes), data.width, float)
                w = zero.w if coef_init is None else _shaped("coef_init", coef_init, zero.w)
                b = _shaped(
                    "intercept_init", 0 if intercept_init is None else intercept_init, zero.b
                )
                start = Linear(w, b)
            set_fitted(self, classes, fit_in_any_units(data, settings, start))
            self._warn_if_cut_short()
        return self

    def partial_fit(
        self, X: object, y: object, classes: object = None, sample_weight: object = None
    ) -> Self:
        """Make one pass over these rows. The first call must name all the `classes`."""
        going_on = self.__sklearn_is_fitted__()
        if isinstance(self.class_weight, str):
            raise DataError(
                "partial_fit cannot balance classes that it has yet to see; give a dict"
            )
        if self.early_stopping:
            raise DataError("partial_fit makes one pass, so early_stopping must be False")
        if classes is None and not going_on:
            raise DataError("classes must be passed on the first call to partial_fit")
        known = self.classes_ if classes is None else classes_among(checked_labels(classes))
        require_two_classes(known, "classes")
        if going_on and not np.array_equal(known, self.classes_):
            raise DataError(f"classes must be the same as before: {listed(self.classes_)}")

        settings = replace(self._settings(), max_passes=1, partial=True)
        with self._all_or_nothing():
            data, _ = self._read(X, y, sample_weight, not going_on, known)
            here = replace(data, parts=Memory(data.parts))  # One pass, row after row.
            set_fitted(
                self, known, fit_in_any_units(here, settings, self.fit_ if going_on else None)
            )
        return self


def _shaped(name: str, given: ArrayLike, like: Array) -> Array:
    """A copy of the numbers in the shape of `like`. One number will do for all the biases."""
    with suppress(TypeError, ValueError):
        numbers = np.array(dense(given), float)
        if like.ndim == 1 and numbers.ndim == 0:
            numbers = np.full(like.shape, numbers)
        if (
            numbers.squeeze().shape == tuple(n for n in like.shape if n != 1)
            and np.isfinite(numbers).all()
        ):
            return numbers.reshape(like.shape)
    raise DataError(f"{name} must be finite numbers of the shape {like.shape}")
