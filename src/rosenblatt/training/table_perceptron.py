"""`train` as a scikit-learn classifier."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pyarrow as pa
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from rosenblatt.core.arrays import Array, height, is_dask
from rosenblatt.core.errors import DataError
from rosenblatt.core.files import is_path
from rosenblatt.core.labels import encode, miscounted, require_two_classes
from rosenblatt.core.messages import listed
from rosenblatt.io.memory import Columns, columns_of
from rosenblatt.io.options import Names, Reading
from rosenblatt.rule.settings import (
    ALPHA,
    L1_RATIO,
    Bound,
    ClassWeight,
    Expand,
    KeepName,
    KernelName,
    Multiclass,
    PenaltyName,
)
from rosenblatt.training.estimators.inputs import checked_labels, classes_among
from rosenblatt.training.model import Model
from rosenblatt.training.train import train


class TablePerceptron(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`train` for cross-validation, searches and pipelines. The arguments are its options.

    X is a table in memory, with numbers, categories, free text and gaps, or a list of texts.

    Attributes:
        model_: The `Model`, to save, explain or export.
        classes_: The labels, sorted.

    >>> X = {"grams": [150, 170, 10, 12], "colour": ["red", "green", "red", "black"]}
    >>> TablePerceptron().fit(X, ["apple", "apple", "cherry", "cherry"]).predict(X).tolist()
    ['apple', 'apple', 'cherry', 'cherry']
    """

    model_: Model

    def __init__(
        self,
        *,
        holdout: float | None = None,
        cv: int | None = None,
        group: str | int | None = None,
        time: str | int | None = None,
        half_life: float | None = None,
        expand: Expand = "auto",
        class_weight: ClassWeight = None,
        weights: str | int | None = None,
        probabilities: bool = False,
        keep: KeepName = "auto",
        multiclass: Multiclass = "joint",
        margin: float | None = None,
        kernel: KernelName | None = None,
        gamma: float | None = None,
        degree: int = 3,
        bound: Bound = "auto",
        penalty: PenaltyName | None = None,
        alpha: float = ALPHA,
        l1_ratio: float = L1_RATIO,
        max_passes: int | None = None,
        early_stop: bool = True,
        shuffle: bool = True,
        seed: int = 0,
        columns: Names | None = None,
        ignore: Names | None = None,
        numeric: Names | None = None,
        categorical: Names | None = None,
        text: Names | None = None,
        missing: Sequence[str] | None = None,
        decimal: str | None = None,
    ) -> None:
        self.holdout = holdout
        self.cv = cv
        self.group = group
        self.time = time
        self.half_life = half_life
        self.expand = expand
        self.class_weight = class_weight
        self.weights = weights
        self.probabilities = probabilities
        self.keep = keep
        self.multiclass = multiclass
        self.margin = margin
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.bound = bound
        self.penalty = penalty
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.max_passes = max_passes
        self.early_stop = early_stop
        self.shuffle = shuffle
        self.seed = seed
        self.columns = columns
        self.ignore = ignore
        self.numeric = numeric
        self.categorical = categorical
        self.text = text
        self.missing = missing
        self.decimal = decimal

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        given = tags.input_tags
        given.categorical = given.string = given.allow_nan = given.dict = True
        return tags

    def fit(self, X: object, y: object, sample_weight: object = None) -> Self:
        """Call `train` on these rows and labels, and return the estimator."""
        if is_path(X) or is_dask(X) or y is None:
            raise DataError(
                "TablePerceptron requires y to be passed, with a table in memory; "
                "for a file or for Dask, use train"
            )
        options = self.get_params()
        if sample_weight is not None:
            if options["weights"] is not None:
                raise DataError("give sample_weight or a column of weights, not both")
            options["weights"] = np.asarray(sample_weight)
        table, labels = columns_of(X), checked_labels(y)
        require_two_classes(classes := classes_among(labels))
        name = str(getattr(y, "name", None) or "y")
        model = train(*_with_label(table, encode(labels, classes), classes, name), **options)

        order = np.array([model.target.lookup(x) for x in classes.tolist()])
        if sorted(order) != list(range(len(classes))):
            raise DataError(
                f"the labels {listed(list(map(repr, classes.tolist())))} make too few classes: "
                "one is blank, has only rows of weight 0, or is another in a different spelling"
            )
        self.model_, self.classes_, self._order = model, classes, order
        self.n_features_in_ = len(table.cells)
        self.__dict__.pop("feature_names_in_", None)
        if table.names and all(isinstance(name, str) for name in table.names):
            self.feature_names_in_ = np.array(table.names, object)
        return self

    def predict(self, X: object) -> Array:
        """The label of each row."""
        X = self._checked(X)
        coded = self.model_.encode(X, Reading())
        chosen = self.model_.fit.choose_all((rows for _, rows in coded), None)
        return np.asarray(self.classes_[np.argsort(self._order)[chosen]])

    def decision_function(self, X: object) -> Array:
        """Each row's score, or with more than two classes its score for each class."""
        X = self._checked(X)
        scores = self.model_.scores(X)
        return scores[:, self._order] if scores.ndim == 2 else -scores if self._order[0] else scores

    @available_if(lambda self: self.probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: object) -> Array:
        """A column for each of `classes_`. It needs `probabilities=True`."""
        X = self._checked(X)
        return self.model_.probabilities(X)[:, self._order]

    def _checked(self, X: object) -> object:
        """A model would take one more column for its label, but X never holds that."""
        check_is_fitted(self)
        if is_path(X) or is_dask(X):
            return X
        table = columns_of(X)
        by_name = table.names and hasattr(self, "feature_names_in_")
        if not by_name and len(table.cells) != self.n_features_in_:
            raise DataError(
                f"X has {len(table.cells)} features, but TablePerceptron is expecting "
                f"{self.n_features_in_} features as input"
            )
        return table


def _with_label(
    table: Columns, codes: Array, classes: Array, name: str
) -> tuple[Columns, str | None]:
    """The labels are declared to be categories, so that none is taken for a missing cell."""
    if table.cells and (n_rows := height(table.cells[0])) != len(codes):
        raise miscounted(n_rows, len(codes))
    while name in table.names:
        name += "_"
    levels = pa.array(classes if classes.dtype.kind in "biu" else classes.tolist())
    labels = pa.DictionaryArray.from_arrays(codes, levels)
    names = [*table.names, name] if table.names else []
    return Columns(names, [*table.cells, labels], table.index_names), name if names else None
