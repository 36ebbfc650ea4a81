"""What the caller has set in other libraries changes no result."""

import numpy as np
import pytest
from oracles import blobs

import rosenblatt as rb

X, y = blobs(60, 2)
TINY = [[1e-320, 1], [3e-320, 1e-200], [5e-320, -1e100], [2e-320, 0]], [0, 1, 1, 0]


@pytest.mark.parametrize(
    "call",
    [
        lambda: rb.KernelPerceptron(gamma=5000).fit(X, y).decision_function(X).tolist(),
        lambda: rb.train(np.column_stack([X, y]), kernel="rbf", gamma=5000).to_dict(),
        lambda: rb.check(*TINY, margin=True, blocking=True, separation=True).to_dict(),
        lambda: rb.max_margin(*TINY).to_dict(),
        lambda: rb.trace(*TINY, max_passes=3).to_dict(),
    ],
)
def test_numpy_may_be_set_to_raise(call):
    usual = call()
    with np.errstate(all="raise"):
        assert call() == usual
