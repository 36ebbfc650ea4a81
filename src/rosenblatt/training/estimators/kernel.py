"""The dual form with a kernel, as a scikit-learn classifier."""

from dataclasses import replace
from typing import Self, cast

from sklearn.utils import Tags

from rosenblatt.core.arrays import Array, Values
from rosenblatt.rule.classifiers import Dual
from rosenblatt.rule.settings import (
    KERNEL_MARGIN,
    AnyKernel,
    Bound,
    ClassWeight,
    Gamma,
    KeepName,
    KernelSettings,
    Multiclass,
    Tolerance,
)
from rosenblatt.training.estimators.base import Estimator, Seed, set_fitted
from rosenblatt.training.fit.fitting import fit


class KernelPerceptron(Estimator):
    """The perceptron in its dual form. It never builds the N × N matrix.

    Args:
        kernel: "linear", "poly", "rbf", "precomputed", or a function of two sets of rows that
            returns their matrix of kernel values.
        gamma: A number, "scale" or "auto" as in scikit-learn, or None for twice "scale".
        degree, coef0: The polynomial kernel is (gamma·x·z + coef0) ** degree.
        bound: The soft margin: how often one row may update. "auto" is 4, or more in a table of
            up to 60 rows. None sets no bound, and so does "auto" with margin=0.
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

    def __init__(
        self,
        kernel: AnyKernel = "rbf",
        *,
        gamma: Gamma = None,
        degree: int = 3,
        coef0: float = 1.0,
        bound: Bound = "auto",
        keep: KeepName = "auto",
        multiclass: Multiclass = "joint",
        margin: float = KERNEL_MARGIN,
        fit_intercept: bool = True,
        max_iter: int | None = None,
        tol: Tolerance = "auto",
        n_iter_no_change: int = 5,
        shuffle: bool = True,
        eta0: float = 1.0,
        random_state: Seed = 0,
        class_weight: ClassWeight = None,
    ) -> None:
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.bound = bound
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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags

    @property
    def _dual(self) -> Dual:
        return cast(Dual, self.fit_.classifier)

    @property
    def support_(self) -> Array:
        """The numbers of the rows that caused an update."""
        return self._dual.support_rows

    @property
    def support_vectors_(self) -> Values:
        """Those rows."""
        return self._dual.support

    @property
    def dual_coef_(self) -> Array:
        """α·y for each of them."""
        return self._dual.coefficients

    @property
    def intercept_(self) -> Array:
        """b, for each score."""
        return self._dual.b

    def fit(self, X: object, y: object, sample_weight: object = None) -> Self:
        """Learn from dense or sparse rows, or from their matrix of kernel values."""
        kernel = KernelSettings(self.kernel, self.gamma, self.degree, self.coef0, self.bound)
        settings = replace(self._settings(), kernel=kernel)
        with self._all_or_nothing():
            data, classes = self._read(X, y, sample_weight, reset=True)
            set_fitted(self, classes, fit(data, settings))
            self._warn_if_cut_short()
        return self
