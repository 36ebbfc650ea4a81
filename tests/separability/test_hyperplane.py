from fractions import Fraction

import numpy as np
import pytest
from oracles import THREE_POINTS
from scipy import sparse

import rosenblatt as rb

X, y = THREE_POINTS


def test_scores_distance_loss_and_mistakes_follow_the_definitions():
    plane = rb.Hyperplane([3.0, 4.0], -22.0)
    assert plane.scores(X).tolist() == [-1, 2, -15]
    assert plane.scores(sparse.csr_array(X)).tolist() == [-1, 2, -15]
    assert plane.distance(X).tolist() == [0.2, 0.4, 3]
    assert plane.distance([1, 1]) == 3
    assert plane.misclassified(X, y).tolist() == [0]
    assert plane.loss(X, y) == 1


def test_a_score_of_zero_predicts_positive_and_is_still_a_mistake():
    plane = rb.Hyperplane([1.0, 1.0], -6.0)
    assert plane.predict(X).tolist() == [1, 1, -1]
    assert plane.misclassified(X, y).tolist() == [0]


def test_exact_weights_keep_integers_that_floats_would_merge():
    plane = rb.Hyperplane([2], -(2**61 + 1))
    assert plane.scores([[2**60], [2**60 + 1]]).tolist() == [Fraction(-1), Fraction(1)]


def test_predictions_are_the_callers_own_labels():
    assert rb.trace(X, ["b", "b", "a"]).hyperplane.predict(X).tolist() == ["b", "b", "a"]
    assert rb.trace(X, [True, True, False]).hyperplane.predict(X).dtype == np.bool_


def test_the_wrong_number_of_columns_is_named():
    with pytest.raises(rb.DataError, match="3 columns, but the hyperplane has 2"):
        rb.Hyperplane([1.0, 1.0]).scores([[1, 2, 3]])
