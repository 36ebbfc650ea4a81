import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import GRID, blobs, integer_problems
from scipy import sparse
from sklearn import datasets
from sklearn.metrics import pairwise
from sklearn.svm import SVC

import rosenblatt as rb
from rosenblatt.training.fit import kernels

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.mark.parametrize(
    "options", [{}, {"kernel": "poly", "degree": 2}, {"kernel": "poly"}, {"margin": 0}]
)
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


@pytest.mark.parametrize("multiclass", ["joint", "ovr"])
@settings(max_examples=15)
@given(st.integers(2, 4), st.integers(1, 9), st.sampled_from(["last", "average"]), st.booleans())
def test_rows_of_the_matrix_on_demand_give_the_fit_of_the_whole_matrix(
    multiclass, classes, width, keep, weighted
):
    X, y = blobs(90, width, classes, spread=2)
    weights = np.arange(90) % 3 if weighted else None
    same = {"multiclass": multiclass, "keep": keep, "bound": None, "max_iter": 20, "tol": None}
    on_demand = rb.KernelPerceptron(**same).fit(X, y, weights)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kernels, "ON_DEMAND_WORK", 0)
        patch.setattr(kernels, "HELD_LOGS", 0)
        whole = rb.KernelPerceptron(**same).fit(X, y, weights)
    assert on_demand.mistakes_.tolist() == whole.mistakes_.tolist()
    assert on_demand.dual_coef_.tolist() == whole.dual_coef_.tolist()


@pytest.mark.parametrize(("dtype", "size"), [(np.float64, 1e200), (np.float32, 1e30)])
def test_distances_that_overflow_are_refused_by_the_fit(dtype, size):
    with pytest.raises(rb.DataError, match="overflow"):
        rb.KernelPerceptron(gamma=1).fit(np.array(GRID, dtype) * dtype(size), list("abba"))


def test_the_defaults_learn_digits():
    X, y = datasets.load_digits(return_X_y=True)
    assert rb.KernelPerceptron().fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.97


@pytest.mark.parametrize("n", [2500, 5000])
def test_rows_far_from_the_origin_keep_their_distances(n):
    X, y = datasets.make_circles(n, noise=0.05, factor=0.5, random_state=0)
    assert rb.KernelPerceptron().fit(X + 1e7, y).score(X + 1e7, y) > 0.99


def test_the_whole_kernel_matrix_is_never_built():
    X, y = blobs(12_000, 3)
    rb.KernelPerceptron(max_iter=1).fit(X[:3000], y[:3000])
    tracemalloc.start()
    rb.KernelPerceptron(max_iter=2).fit(X, y).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(X) ** 2 * np.float32().itemsize / 8


def noisy_rings(n, seed):
    X, y = datasets.make_circles(n, noise=0.1, factor=0.5, random_state=seed)
    return X, y ^ (np.random.default_rng(seed).random(n) < 0.2)


def test_the_soft_margin_matches_svc_on_noise_and_claims_no_convergence():
    seen, unseen = noisy_rings(300, 0), noisy_rings(3000, 1)
    soft, hard = (rb.KernelPerceptron(bound=b).fit(*seen) for b in ("auto", None))
    assert soft.score(*unseen) > SVC().fit(*seen).score(*unseen) - 0.02
    assert (soft.stop_reason_, soft.converged_) == ("plateau", False)
    assert soft.mistakes_[-1] == np.sum(soft.predict(seen[0]) != seen[1])
    assert soft.n_iter_ < 20 < hard.n_iter_


@settings(max_examples=40)
@given(integer_problems(), st.sampled_from([1, 3, None, "auto"]))
def test_a_bound_on_alpha_is_the_naive_dual_form(problem, bound):
    X, y = map(np.array, problem)
    alpha, gram = np.zeros(len(y)), X @ X.T + 1
    for i in list(range(len(y))) * 8:
        if y[i] * (alpha * y) @ gram[i] <= 0 and alpha[i] != bound:
            alpha[i] += 1
    classic = {"margin": 0, "keep": "last", "shuffle": False, "max_iter": 8, "tol": None}
    model = rb.KernelPerceptron("linear", bound=bound, **classic).fit(X, y)
    assert model.dual_coef_[0].tolist() == (alpha * y)[alpha > 0].tolist()


def test_each_machine_has_its_own_bound():
    X, y = blobs(90, 2, 3, spread=2)
    same = {"bound": 2, "keep": "last", "shuffle": False}
    scores = rb.KernelPerceptron(multiclass="ovr", **same).fit(X, y).decision_function(X)
    for k in range(3):
        alone = rb.KernelPerceptron(**same).fit(X, y == k)
        assert scores[:, k] == pytest.approx(alone.decision_function(X))


@pytest.mark.parametrize("bound", [0, 1.5, "soft"])
def test_a_bad_bound_is_refused(bound):
    with pytest.raises(rb.DataError, match="bound"):
        rb.KernelPerceptron(bound=bound).fit(GRID, list("abba"))
