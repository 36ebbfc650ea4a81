"""Dask collections on the default scheduler. Rows must stay beside their own labels."""

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from oracles import blobs

import rosenblatt as rb

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
]

X, Y = blobs(400, 3, spread=0.1)
FRAME = pd.DataFrame(X, columns=list("abc")).assign(k=range(400), y=Y)
COLUMNS = list("abc")


def merged(**options):
    left = dd.from_pandas(FRAME.drop(columns="y"), npartitions=8)
    return left.merge(dd.from_pandas(FRAME[["k", "y"]], npartitions=8), on="k", **options)


MIXED = {
    "merge": merged,
    "merge on disk": lambda: merged(shuffle_method="disk"),
    "merge and filter": lambda: (lambda G: G[G.k % 3 > 0])(merged()),
    "shuffle": lambda: dd.from_pandas(FRAME, npartitions=8).shuffle("k"),
    "sort": lambda: dd.from_pandas(FRAME, npartitions=8).sort_values("a"),
}


@pytest.mark.parametrize("how", MIXED)
def test_rows_keep_their_labels_through_a_shuffle(how):
    G = MIXED[how]()
    verdict = rb.check(G[COLUMNS], G.y)
    assert verdict.status == "separable"
    assert rb.verify(verdict.certificate, G[COLUMNS], G.y)
    model, rows = rb.Perceptron().fit(G[COLUMNS], G.y, sample_weight=G.k + 1), G.compute()
    assert model.score(rows[COLUMNS], rows.y) == 1


def test_a_shuffled_frame_has_the_same_row_numbers_each_time():
    G = merged()
    noisy = G.assign(y=G.k % 3 == 0)[[*COLUMNS, "y"]]
    certificate = rb.check(noisy).certificate
    assert certificate["status"] == "inseparable"
    assert all(rb.verify(certificate, noisy) for _ in range(3))


@pytest.mark.parametrize("verb", [rb.check, rb.trace, rb.Perceptron().fit])
@pytest.mark.parametrize(
    "apart",
    [
        lambda G: (G[COLUMNS], G.y.compute()),
        lambda G: (G[COLUMNS].compute(), G.y),
        lambda G: (G[COLUMNS].to_dask_array(), G.y.to_dask_array()),
        lambda G: (G[COLUMNS], dd.from_pandas(FRAME, npartitions=8).y),
    ],
)
def test_rows_and_labels_that_are_shuffled_apart_are_refused(verb, apart):
    with pytest.raises(rb.DataError, match=r"different orders.*persist"):
        verb(*apart(merged()))


@pytest.mark.parametrize("how", MIXED)
def test_the_advice_to_persist_can_be_followed(how):
    G = MIXED[how]().persist()
    assert rb.check(G[COLUMNS], G.y.compute()).status == "separable"
    assert rb.check(G[COLUMNS].to_dask_array(), G.y.to_dask_array()).status == "separable"


def test_an_array_in_another_order_is_no_shuffle():
    order = np.random.default_rng(0).permutation(400)
    assert rb.check(da.from_array(X, 50)[order], Y[order]).status == "separable"


@pytest.mark.parametrize("cuts", [(400,), (1, 0, 399), (100,) * 4, (7, 150, 3, 240)])
def test_labels_may_be_cut_in_other_places_than_the_rows(cuts):
    rows = da.from_array(X, ((90, 0, 110, 200), 2))
    assert rb.check(rows, da.from_array(Y, (cuts,))).status == "separable"
    with pytest.raises(rb.DataError, match="400 rows, but y has 399 labels"):
        rb.check(rows, da.from_array(Y, (cuts,))[1:])


def test_large_integers_beside_floats_are_not_rounded():
    frame = pd.DataFrame({"t": [17 * 10**17, 17 * 10**17 + 1], "z": 0.5, "y": [0, 1]})
    G = dd.from_pandas(frame, npartitions=2)
    verdict = rb.check(G[["t", "z"]], G.y)
    assert (verdict.status, verdict.columns) == ("separable", ("t", "z"))
    false = rb.check(frame[["t", "z"]].astype(float), frame.y).certificate
    assert false["status"] == "inseparable" and not rb.verify(false, G[["t", "z"]], G.y)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("estimator", [rb.Perceptron, rb.KernelPerceptron])
def test_an_estimator_checks_the_names_of_a_dask_frame_as_those_of_pandas(estimator):
    model, G = estimator().fit(FRAME[COLUMNS], Y), dd.from_pandas(FRAME, npartitions=3)
    assert model.predict(G[COLUMNS]).compute().tolist() == Y.tolist()
    for frame in FRAME, G:
        with pytest.raises(rb.DataError, match="same order"):
            model.predict(frame[list("bac")])


def test_columns_of_a_parquet_folder_are_fitted_and_predicted(tmp_path):
    dd.from_pandas(FRAME, npartitions=8).to_parquet(tmp_path)
    G = dd.read_parquet(tmp_path)
    model = rb.Perceptron().fit(G[COLUMNS], G.y)
    assert model.predict(G[COLUMNS]).compute().tolist() == Y.tolist()
    assert rb.check(G[COLUMNS], G.y).status == "separable"


def test_a_bad_row_to_predict_has_its_number_in_the_whole():
    G = dd.from_pandas(FRAME[COLUMNS].mask(FRAME.k == 333), npartitions=4)
    with pytest.raises(rb.DataError, match="row 333, column 'a': NaN"):
        rb.Perceptron().fit(FRAME[COLUMNS], Y).predict(G).compute()


def test_partial_fit_makes_one_pass_in_order_over_a_dask_array():
    here, there = (
        rb.Perceptron().partial_fit(rows, Y, classes=[0, 1]) for rows in (X, da.from_array(X, 50))
    )
    assert there.coef_.tolist() == here.coef_.tolist()
