"""What assignment and failed calls do to a fitted estimator."""

import numpy as np
import pytest
from oracles import blobs
from scipy import sparse
from sklearn import linear_model

import rosenblatt as rb

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

X, Y = blobs(60, 2, spread=2)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("call", ["partial_fit", "fit"])
def test_learning_goes_on_from_assigned_weights_as_in_scikit_learn(classes, call):
    X, y = blobs(60, 2, classes, spread=2)
    same = {"shuffle": False, "tol": None, "max_iter": 1, "warm_start": True}
    ours = rb.Perceptron(keep="last", margin=0, multiclass="ovr", **same)
    theirs = linear_model.Perceptron(**same)
    for model in ours, theirs:
        model.fit(X, y)
        model.coef_ = np.full(model.coef_.shape, 50.0)
        getattr(model, call)(X, y)
    assert ours.coef_ == pytest.approx(theirs.coef_)
    assert ours.intercept_ == pytest.approx(theirs.intercept_)


def test_a_vote_stays_a_vote():
    model = rb.Perceptron(keep="vote", max_iter=3).fit(X, Y)
    shares = model.decision_function(X).tolist()
    model.intercept_ = model.intercept_
    with pytest.raises(rb.DataError, match="a vote is not one hyperplane"):
        model.intercept_ = model.intercept_ + 1
    assert model.decision_function(X).tolist() == shares


@pytest.mark.parametrize("value", [[1, 2, 3], [np.nan, 1], "words"])
def test_weights_that_do_not_fit_are_refused(value):
    with pytest.raises(rb.DataError, match=r"coef_ must be finite numbers of the shape \(1, 2\)"):
        rb.Perceptron().fit(X, Y).coef_ = value


@pytest.mark.parametrize("estimator", [rb.Perceptron, rb.KernelPerceptron])
def test_a_refused_refit_leaves_the_model_as_it_was(estimator):
    model = estimator(max_iter=2).fit(X, Y)
    scores = model.decision_function(X).tolist()
    wide = sparse.csr_array(([1.0, 1.0], [5, 10**7 - 1], [0, 1, 2]), (2, 10**7))
    with pytest.raises(rb.DataError, match="only one class"):
        model.fit(wide, [1, 1])
    with pytest.raises(rb.DataError, match="expecting 2 features"):
        getattr(model, "partial_fit", lambda rows, _: model.predict(rows))(wide, [0, 1])
    assert model.decision_function(X).tolist() == scores


@pytest.mark.parametrize("keep", ["auto", "pocket"])
def test_shapes_are_checked_before_compiled_code_whatever_the_attributes_say(keep):
    model = rb.Perceptron(keep=keep, max_iter=2).fit(X, Y)
    model.n_features_in_ = 3
    with pytest.raises(rb.DataError, match="do not suit 3 columns"):
        model.partial_fit(np.ones((2, 3)), [0, 1])
    model = rb.Perceptron(keep=keep, max_iter=2).fit(*blobs(9, 2, 3))
    model.classes_ = np.arange(9)
    with pytest.raises(rb.DataError, match="9 classes"):
        model.partial_fit(np.ones((2, 2)), [0, 8])


@pytest.mark.parametrize("index", [2, -1])
def test_a_sparse_index_outside_the_matrix_never_reaches_compiled_code(index):
    rows = sparse.csr_array(X)
    rows.indices[7] = index
    with pytest.raises(rb.DataError, match="index outside its shape"):
        rb.Perceptron(margin=0).fit(rows, Y)
