"""Short columns are read many at a time, with the result of reading each alone."""

import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reader import read

import rosenblatt as rb
from rosenblatt.features.terms.numbers import Moments
from rosenblatt.io import cells as stacks

pytestmark = pytest.mark.slow

KINDS = [["1", "20"], ["1.5", "-2", "NA"], ["2,5", "3", ""], ["1/2", "3"], ["u", "v", "."], ["?"]]
KINDS += [["1.234", "(5)"], ["1", "2", "3", "oops"]]
COLUMNS = st.sampled_from(KINDS).flatmap(
    lambda x: st.lists(st.sampled_from(x), min_size=6, max_size=6)
)


@settings(max_examples=150)
@given(st.lists(COLUMNS, min_size=2, max_size=5), st.sampled_from(";\t"))
def test_columns_read_together_as_they_do_alone(tmp_path_factory, columns, delimiter):
    path = tmp_path_factory.getbasetemp() / "stacked.csv"
    rows = [[*"abcde"[: len(columns)], "y"], *zip(*columns, "pqpqpq", strict=True)]
    path.write_text("\n".join(map(delimiter.join, rows)))

    def outcome():
        try:
            with warnings.catch_warnings(action="ignore"):
                return read(path, True, header=True, delimiter=delimiter)
        except rb.DataError as error:
            return str(error)

    together = outcome()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stacks, "TALL", 0)
        assert outcome() == together


def test_a_wide_table_trains_on_its_own_numbers_and_names_a_bad_cell(write):
    X = np.random.default_rng(0).integers(0, 999, (40, 12_000)) / 8
    cells = np.column_stack([X.astype(str), ["a", "b"] * 20])
    cells[3, 7000], X[3, 7000] = "NA", np.nan

    def table():
        header = [*(f"g{j}" for j in range(X.shape[1])), "y"]
        return write("\n".join(map(",".join, [header, *cells.tolist()])))

    with pytest.warns(rb.DataWarning, match="1 in 'g7000'"):
        numbers = rb.train(table()).encoder.terms[0]
    assert numbers.centre == pytest.approx(np.nanmean(X, axis=0))
    assert numbers.scale == pytest.approx(np.nanstd(X, axis=0))
    cells[38, 11_000] = "oops"
    with pytest.raises(rb.DataError, match="line 40, column 'g11000': 'oops'"):
        rb.train(table())


def test_moments_of_empty_constant_and_huge_columns():
    found = Moments.of(np.array([[np.nan] * 3, [0.1, np.nan, 0.1], [1e308, -1e308, np.nan]]))
    each = np.array([found.count, found.mean, found.deviation]).T.tolist()
    assert each == [[0, 0, 0], [2, 0.1, 0], [2, 0, 1e308]]
