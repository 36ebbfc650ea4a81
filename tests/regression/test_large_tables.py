"""The cheap proof, on tables whose answer is known by construction."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import rosenblatt as rb
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.matrix import Matrix, as_matrix
from rosenblatt.regression import overlap, ties
from rosenblatt.regression.span import off_planes


@pytest.mark.parametrize("formula", [None, "y ~ g + x"])
@pytest.mark.parametrize("sampled", [False, True])
def test_levels_of_one_class_are_found_with_no_search_for_cores(monkeypatch, formula, sampled):
    random = np.random.default_rng(0)
    g = np.append(np.repeat(np.arange(40), 100), [40, 41, 41])
    y = np.where(np.isin(g, [7, 40]), 1, np.where(g == 9, 0, np.arange(len(g)) % 2))
    table = pd.DataFrame({"g": pd.Categorical(g), "x": random.normal(size=len(g)), "y": y})
    if sampled:
        monkeypatch.setattr(overlap, "SAMPLE_CELLS", 1)
    else:
        monkeypatch.setattr(ties, "decide", None)
    found = rb.find_separation(table, formula=formula)
    assert found.rows == np.flatnonzero(np.isin(g, [7, 9, 40])).tolist()
    infinite = {k: x for k, x in enumerate(found.coefficients.values()) if x != "finite"}
    assert (infinite, len(found.columns)) == ({7: "+inf", 9: "-inf", 40: "+inf"}, 3)


def test_a_relation_that_fails_on_one_row_by_less_than_floats_can_see_is_no_alias():
    X = [[a, 3 * a + Fraction(a == 57, 10**30)] for a in range(100)]
    with pytest.warns(rb.DataWarning, match="last digits"):
        found = rb.find_separation(X, [0, 1] * 50)
    assert (found.rows, found.coefficients) == ([57], {"Intercept": "finite", 0: "-inf", 1: "+inf"})


def test_with_more_columns_than_rows_the_later_ones_are_aliased():
    X = np.random.default_rng(0).normal(size=(6, 2500))
    found = list(rb.find_separation(X, [0, 1] * 3).coefficients.values())
    assert "aliased" not in found[:6] and set(found[6:]) == {"aliased"}


@pytest.mark.parametrize(
    "matrix",
    [
        Matrix(np.array([[1.0, 2, 3], [2.0**60, 1, 2.0**60], [0.1, 0.2, 0.1 + 0.2], [1, 1, 1]])),
        Matrix(sparse.csr_array([[0, 0, 0], [2**60, 1, 2**60], [2**60 + 1, 0, 2**60], [0, 1, 0]])),
        as_matrix([[10**30, 1, 10**30 + 1], [10**30, 1, 10**30], [1, 0, 0], [0, 0, 1]]),
    ],
)
def test_a_sum_that_floats_round_to_0_is_not_0(matrix):
    found = off_planes(matrix, [{0: 1, 1: 1, 2: -1}], Deadline())
    assert np.concatenate(list(found)).tolist() == [1, 2, 3]
