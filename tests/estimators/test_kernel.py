import tracemalloc

import numpy as np
import pytest
from oracles import GRID, blobs
from scipy import sparse
from sklearn import datasets
from sklearn.metrics import pairwise

import rosenblatt as rb
from rosenblatt.learning.fit import kernels

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.mark.parametrize("options", [{}, {"kernel": "poly", "degree": 2}, {"margin": 0}])
def test_a_kernel_solves_xor(options):
    model = rb.KernelPerceptron(**options).fit(GRID, list("abba"))
    assert (model.predict(GRID).tolist(), model.converged_) == (list("abba"), True)


@pytest.mark.parametrize("keep", ["last", "average"])
@pytest.mark.parametrize(("classes", "multiclass"), [(2, "joint"), (3, "joint"), (3, "ovr")])
def test_the_linear_kernel_in_blocks_is_the_primal_form(monkeypatch, keep, classes, multiclass):
    monkeypatch.setattr(kernels, "BLOCK", 16)
    X, y = blobs(100, 4, classes, spread=2)
    X = (3 * X).round()
    same = {"keep": keep, "multiclass": multiclass, "margin": 0, "shuffle": False, "max_iter": 5}
    dual, primal = rb.KernelPerceptron("linear", **same).fit(X, y), rb.Perceptron(**same).fit(X, y)
    assert dual.mistakes_.tolist() == primal.mistakes_.tolist()
    assert dual.decision_function(X) == pytest.approx(primal.decision_function(X))


@pytest.mark.parametrize(
    ("name", "peer"), [("rbf", pairwise.rbf_kernel), ("poly", pairwise.polynomial_kernel)]
)
def test_named_callable_precomputed_and_sparse_kernels_agree(name, peer):
    X, y = blobs(120, 4, 3, spread=1.5)
    new = X[:20] + 0.3
    want = rb.KernelPerceptron(name, gamma=0.25, max_iter=6).fit(X, y).decision_function(new)
    for model, rows, fresh in [
        (rb.KernelPerceptron(peer), X, new),
        (rb.KernelPerceptron("precomputed"), peer(X, X), peer(new, X)),
        (rb.KernelPerceptron(name, gamma=0.25), sparse.csr_array(X), sparse.csr_array(new)),
    ]:
        assert model.set_params(max_iter=6).fit(rows, y).decision_function(fresh) == pytest.approx(
            want
        )


def test_the_defaults_learn_digits():
    X, y = datasets.load_digits(return_X_y=True)
    assert rb.KernelPerceptron().fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.97


def test_rows_far_from_the_origin_keep_their_distances():
    X, y = datasets.make_circles(2500, noise=0.05, factor=0.5, random_state=0)
    assert rb.KernelPerceptron().fit(X + 1e7, y).score(X + 1e7, y) > 0.99


def test_the_whole_kernel_matrix_is_never_built():
    X, y = blobs(12_000, 3)
    rb.KernelPerceptron(max_iter=1).fit(X[:3000], y[:3000])
    tracemalloc.start()
    rb.KernelPerceptron(max_iter=2).fit(X, y).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(X) ** 2 * np.float32().itemsize / 8
