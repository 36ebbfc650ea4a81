"""The features behind each prediction of a linear model."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from rosenblatt.core.arguments import require_whole
from rosenblatt.core.arrays import Array, Features, Filled, blocks, dense
from rosenblatt.core.errors import DataError
from rosenblatt.features.coder import Coder
from rosenblatt.rule.classifiers import Classifier, Linear, form_of

Reasons = list[tuple[str, float]]


class Explainer:
    """A contribution is a feature's term in the score: of many classes, in the chosen one's."""

    def __init__(self, classifier: Classifier, columns: Coder | Sequence[str], count: int) -> None:
        require_whole("the count of features to explain", count, 1)
        if not isinstance(classifier, Linear):
            form = form_of(classifier)
            raise DataError(
                f"only a linear model's score is a sum over features, and this has {form}"
            )
        self.w, self.count = dense(classifier.w), count
        if isinstance(columns, Coder):
            self.w, columns = (
                columns.coding.from_average(self.w),
                columns.coding.names(columns.schema),
            )
        self.names = columns

    def __call__(self, X: Features, chosen: Array) -> list[Reasons]:
        rows = X.X if isinstance(X, Filled) else X  # An unseen level is the average, and adds 0.
        machines = chosen if len(self.w) > 1 else np.zeros(len(chosen), int)
        return [x for some in blocks(rows) for x in self._of(rows[some], machines[some])]

    def _of(self, X: Features, machines: Array) -> list[Reasons]:
        from scipy.sparse import coo_array

        cells = coo_array(X)
        terms = cells.data * self.w[machines[cells.row], cells.col]
        order = np.lexsort((cells.col, -abs(terms), cells.row))
        order = order[terms[order] != 0]
        ends = np.searchsorted(cells.row[order], np.arange(len(machines) + 1)).tolist()
        columns, values = cells.col[order].tolist(), terms[order].tolist()
        return [
            [(self.names[columns[at]], values[at]) for at in range(start, end)[: self.count]]
            for start, end in pairwise(ends)
        ]
