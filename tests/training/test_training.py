import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from oracles import GRID, blobs, customers, to_csv
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import rosenblatt as rb
from rosenblatt.core import partitions as parts
from rosenblatt.io import sources, streams
from rosenblatt.io.formats import delimited

FRUIT = {
    "grams": [150, 170, 140, 10, 12, 9],
    "colour": ["red", "green", "red", "red", "black", "black"],
    "fruit": ["apple"] * 3 + ["cherry"] * 3,
}


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(delimited, "SAMPLE_CHARACTERS", 4000)
    monkeypatch.setattr(sources, "HEAD_BYTES", 1)
    monkeypatch.setattr(streams, "BATCH_BYTES", 20_000)
    monkeypatch.setattr(parts, "SPILL_BYTES", 30_000)
    monkeypatch.setattr(parts, "BUCKET_BYTES", 20_000)
    monkeypatch.setattr(parts, "MAPPED_BYTES", 500)


@pytest.mark.parametrize("make", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_any_table_trains_and_takes_raw_rows(make):
    model = rb.train(make(FRUIT), label="fruit")
    assert model.features == ["grams", "colour=black", "colour=green", "colour=red"]
    new = make({"other": [1, 2], "colour": ["Red ", "black"], "grams": [160, 11]})
    assert model.predict(new).tolist() == ["apple", "cherry"]


def test_rows_may_be_lists_dicts_or_an_array():
    model = rb.train(FRUIT)
    for rows in [[160, "red"]], [{"colour": "red", "grams": 160}], np.array([[160, "red"]], object):
        assert model.predict(rows).tolist() == ["apple"]


@pytest.mark.parametrize("labels", [[False, True], [-1, 1], [0.5, 1.5], ["1", "2"]])
def test_predictions_are_the_tables_own_labels(labels):
    found = rb.train({"x": [1, 2], "y": labels}).predict({"x": [1, 2]}).tolist()
    assert (found, type(found[0])) == (labels, type(labels[0]))


@pytest.mark.parametrize("x", [[100, 101], [1e-300, 2e-300], [-1e308, 1e308], [1.7e9, 1.7e9 + 1]])
def test_numbers_of_any_size_are_centred_and_done_at_once(x):
    model = rb.train({"x": x, "y": [0, 1]})
    assert (model.train_accuracy, model.converged) == (1, True)
    assert model.passes < 5


@pytest.mark.parametrize("classes", [2, 3])
def test_weights_are_in_the_tables_own_units(classes):
    X, y = blobs(200, 3, classes)
    X = X * [1, 1000, 0.001] + [5, -70_000, 3]
    model = rb.train(np.column_stack([X, y]))
    assert X @ model.weights.T + model.bias == pytest.approx(model.scores(X), abs=1e-3)


def test_missing_cells_are_filled_from_the_training_rows_and_reported(write):
    with pytest.warns(rb.DataWarning) as caught:
        model = rb.train(write("x,y\n1,a\n?,a\n3,a\n8,b\n5,\n"))
    assert "no label" in str(caught[0].message) and "line 6" in str(caught[0].message)
    assert "Filled 1 missing cell" in str(caught[1].message) and "line 3" in str(caught[1].message)
    with pytest.warns(rb.DataWarning, match="Filled 1"):
        filled, mean = model.scores({"x": [None, 4]})
    assert (filled, model.n_rows) == (mean, 4)


def test_unseen_categories_are_counted_and_missing_columns_named():
    model = rb.train(FRUIT)
    with pytest.warns(rb.DataWarning, match=r"2 unseen categories \(2 in 'colour'\)"):
        model.predict({"grams": [1, 2, 3], "colour": ["blue", "pink", "red"]})
    with pytest.raises(rb.DataError, match="lacks 1 column that the model needs: 'colour'"):
        model.predict({"grams": [1], "shade": ["red"]})


@pytest.mark.parametrize(
    ("good", "bad", "frames"),
    [
        (
            "good",
            "not good",
            ["the film was {} at all", "a {} day for me", "this is {} in my view"],
        ),
        ("好看", "难看", ["这部电影真的很{}", "我觉得这本书{}极了", "昨天的比赛非常{}啊"]),
    ],
)
def test_free_text_becomes_words_and_pairs(good, bad, frames):
    texts = [frame.format(word) for frame in frames for word in (good, bad)]
    model = rb.train({"text": texts, "y": [1, 0] * 3})
    new = [f"{frames[0].format(word)} {frames[2].format(word)}" for word in (bad, good)]
    assert model.predict(new).tolist() == [0, 1]
    assert {"text: not good", "text: 难 看"} & set(model.features)


def test_a_file_of_bare_sentences_is_one_column(write):
    lines = "ham\tsee you at the lake, soon\nspam\twin a big prize, call now\n" * 3
    model = rb.train(write(lines), label=1)
    assert model.predict(write("a big prize, now\nthe lake, you see\n")).tolist() == ["spam", "ham"]


def test_a_flag_overrides_a_columns_kind():
    assert rb.train(FRUIT, categorical="grams", ignore="colour").features[0] == "grams=10"
    assert rb.train(FRUIT, text="colour").features[1] == "colour: red"


def test_a_holdout_takes_its_share_of_each_class_and_teaches_the_coding_nothing():
    table = {"name": [f"n{i}" for i in range(40)], "y": [0] * 30 + [1] * 10}
    with pytest.warns(rb.DataWarning, match="8 unseen categories"):
        model = rb.train(table, holdout=0.2, categorical="name")
    assert (model.n_rows, len(model.features), model.confusion.sum(axis=1).tolist()) == (
        32,
        32,
        [6, 2],
    )


def test_test_labels_are_matched_or_named(write):
    path = write("x,y\n1,low\n2,high\n")
    assert rb.train(path, test=write("x,y\n1,Low.\n2,high.\n", "t.csv")).test_accuracy == 1
    with pytest.warns(rb.DataWarning, match="Counted as wrong 1 test row.*'mid'"):
        assert rb.train(path, test=write("x,y\n1,low\n2,mid\n", "t.csv")).test_accuracy == 0.5
    with pytest.raises(rb.DataError, match=r"no label in .* is a training label"):
        rb.train(path, test=write("x,y\n1,0\n2,1\n", "t.csv"))


def test_one_class_can_be_set_against_the_rest():
    model = rb.train({"x": [1, 2, 9], "y": list("abc")}, positive="c")
    assert model.predict({"x": [1, 2, 9]}).tolist() == ["not c", "not c", "c"]


def test_xor_needs_a_kernel_and_the_linear_model_says_so():
    rows = [[*x, x[0] ^ x[1]] for x in GRID]
    assert "No hyperplane separates these rows (proved)" in str(rb.train(rows))
    assert rb.train(rows, kernel="rbf").train_accuracy == 1


def test_the_advice_is_about_the_numbers_as_typed(write):
    """These three are one float, so training cannot tell them apart, though a hyperplane can."""
    rows = "".join(f"{2**60 + i},{i // 2}\n" for i in range(3))
    assert "A hyperplane does separate" in str(rb.train(write("t,y\n" + rows)))


def test_a_streamed_file_sorted_by_label_trains_as_well_as_in_memory(write, request):
    X, y = blobs(6000, 5, 4)
    order = np.argsort(y, kind="stable")
    lines = to_csv(X[order], y[order]).splitlines()
    shades = ["shade"] + ["grey"] * 5999 + ["late"]
    path = write("".join(f"{shade},{line}\n" for shade, line in zip(shades, lines, strict=True)))
    whole = rb.train(path)
    request.getfixturevalue("little_memory")
    streamed = rb.train(path)
    assert streamed.features == whole.features and "shade=late" in whole.features
    assert streamed.encoder.terms[0].centre == pytest.approx(X.mean(axis=0))
    assert streamed.encoder.terms[0].scale == pytest.approx(X.std(axis=0))
    assert streamed.train_accuracy == pytest.approx(whole.train_accuracy, abs=0.01)
    assert np.mean(streamed.predict(path) == y[order]) == streamed.train_accuracy


@pytest.mark.parametrize(("key", "dealt"), [(None, False), (0, True), (2, True)])
def test_a_streamed_file_is_dealt_out_only_if_it_is_in_some_order(
    write, little_memory, monkeypatch, key, dealt
):
    rows = np.random.default_rng(0).normal(size=(9000, 3))
    rows[:, 2] = rows[:, 1] > 0  # Column 0 says nothing of the label.
    rows = rows if key is None else rows[np.argsort(rows[:, key], kind="stable")]
    calls, deal = [], parts.Spool.deal
    monkeypatch.setattr(parts.Spool, "deal", lambda *args: calls.append(1) or deal(*args))
    assert rb.train(write(to_csv(rows[:, :2], rows[:, 2].astype(int)))).train_accuracy > 0.995
    assert bool(calls) == dealt


def test_streaming_in_order_gives_the_model_of_memory(write, little_memory, monkeypatch):
    path = write(to_csv(*blobs(3000, 4)))
    options = {"shuffle": False, "margin": 0, "max_passes": 3}
    streamed = rb.train(path, **options)
    monkeypatch.setattr(parts, "SPILL_BYTES", 2**30)
    assert rb.train(path, **options).weights.tolist() == streamed.weights.tolist()


def test_a_streamed_libsvm_file_learns_its_columns_from_all_rows(write, little_memory):
    X, y = blobs(3000, 3, spread=0.3)
    rows = [f"{k} 1:{x[0] + 500} 2:{x[1]} 3:{x[2]}\n" for x, k in zip(X.tolist(), y, strict=True)]
    model = rb.train(write("".join(rows) + "1 1:500 70000:1\n"))
    assert (model.features, model.n_rows) == (["1", "2", "3", "70000"], 3001)
    right = np.mean(((X + np.array([500, 0, 0])) @ model.weights[:3] + model.bias >= 0) == y)
    assert right == pytest.approx(LinearDiscriminantAnalysis().fit(X, y).score(X, y), abs=0.01)


def test_a_bad_row_in_a_late_batch_has_its_own_line(write, little_memory):
    path = write(to_csv(*blobs(3000, 2)).replace("\n", "\n\n", 1500) + "1,oops,0\n")
    with pytest.raises(rb.DataError, match="line 4502, column 'x1': 'oops'"):
        rb.train(path)


def test_the_advice_to_make_more_passes_can_be_followed(data):
    stopped = rb.train(data("sonar.csv"))
    assert stopped.train_accuracy < 1 and "--no-early-stop" in str(stopped)
    assert rb.train(data("sonar.csv"), early_stop=False, max_passes=200_000).train_accuracy == 1


@pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")
def test_a_streamed_file_has_the_weights_folds_and_probabilities_of_memory(write, request):
    table = customers(4000).assign(n=np.arange(4000) % 3)
    path = write(table.to_csv(index=False))
    options = {"class_weight": "balanced", "cv": 3, "probabilities": True, "penalty": "l1"}
    whole = rb.train(path, weights="n", **options)
    request.getfixturevalue("little_memory")
    for streamed in (
        rb.train(path, weights="n", **options),
        rb.train(path, weights=table.n, ignore="n", **options),
    ):
        for name in "n_rows", "baseline", "balanced_accuracy", "auc", "brier":
            assert streamed.metrics[name] == pytest.approx(whole.metrics[name], abs=0.015)
        assert len({*whole.suspects(20)} & {*streamed.suspects(20)}) > 14
