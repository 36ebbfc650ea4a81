"""The dual form with a kernel, as a scikit-learn classifier."""

from typing import Any, Self

from rosenblatt.core.arrays import Array, is_dask, require_finite
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import encode, require_two_classes
from rosenblatt.estimators.base import Estimator
from rosenblatt.learning.classifiers import Dual
from rosenblatt.learning.fit import kernels
from rosenblatt.learning.fit.examples import Examples
from rosenblatt.learning.settings import KERNEL_MARGIN


class KernelPerceptron(Estimator):
    """The perceptron in its dual form. It never builds the N × N matrix.

    Args:
        kernel: "linear", "poly", "rbf", "precomputed", or a function of two sets of rows that
            returns their matrix of kernel values.
        gamma: A number, "scale" or "auto" as in scikit-learn, or None for twice "scale".
        degree, coef0: The polynomial kernel is (gamma·x·z + coef0) ** degree.
        keep: "auto", "last" or "average".
        max_iter: The limit on passes. None gives 10¹⁰ / N², from 2 to 1,000, since a pass
            costs about N².

    The other arguments and attributes are those of `Perceptron`.

    Attributes:
        support_, support_vectors_: The numbers of the rows that caused updates, and the rows.
        dual_coef_, intercept_: Each support row's α·y, and the bias.

    >>> X, xor = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    >>> KernelPerceptron().fit(X, xor).predict(X)
    array([0, 1, 1, 0])
    """

    _classifier: Dual

    def __init__(
        self,
        kernel: Any = "rbf",
        *,
        gamma: float | str | None = None,
        degree: int = 3,
        coef0: float = 1.0,
        keep: str = "auto",
        multiclass: str = "joint",
        margin: float = KERNEL_MARGIN,
        fit_intercept: bool = True,
        max_iter: int | None = None,
        tol: float | str | None = "auto",
        n_iter_no_change: int = 5,
        shuffle: bool = True,
        eta0: float = 1.0,
        random_state: Any = 0,
        class_weight: Any = None,
    ) -> None:
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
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

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags

    @property
    def support_(self) -> Array:
        return self._classifier.support_rows

    @property
    def support_vectors_(self) -> Any:
        return self._classifier.support

    @property
    def dual_coef_(self) -> Array:
        return self._classifier.coefficients

    @property
    def intercept_(self) -> Array:
        return self._classifier.b

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from dense or sparse rows, or from their matrix of kernel values."""
        if is_dask(X):
            raise DataError("a kernel needs all the rows in one machine's memory")
        X = self._rows(X, reset=True)
        labels, classes = self._labels(y, X.shape[0])
        require_finite(X, self._names)
        require_two_classes(classes)
        if self.kernel == "precomputed" and X.shape[0] != X.shape[1]:
            raise DataError(f"a precomputed kernel must be a square matrix, not {X.shape}")
        codes = encode(labels, classes)
        data = Examples(X, codes, self._importance(codes, classes, sample_weight), self._names)
        limit = kernels.default_passes(data.n_rows) if self.max_iter is None else self.max_iter
        counted = X if data.kept is None else X[data.kept]
        kernel = kernels.make_kernel(counted, self.kernel, self.gamma, self.degree, self.coef0)
        result = kernels.fit_kernel(data, len(classes), kernel, self._settings(limit))
        self._record(classes, result.classifier, result.history)
        self._warn_if_cut_short()
        return self

    def _scores(self, X: Any) -> Array:
        scores = super()._scores(X)
        require_finite(self._rows(X, reset=False), self._names)  # A kernel can hide infinity.
        return scores
