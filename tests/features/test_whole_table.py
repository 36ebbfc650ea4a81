"""A column's kind is a fact about all its rows, and a row's id is no feature."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from reader import FILES

import rosenblatt as rb
from rosenblatt.features import kinds, survey, words
from rosenblatt.io import sources, streams
from rosenblatt.io.formats import delimited

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")

N = 3000
ROWS = np.arange(N)
COLUMNS = {
    "users who come again": ([f"u{i % 300}" for i in ROWS], 300),
    "names that come again": ([f"Ann B{i % 300}" for i in ROWS], 300),
    "numbers that start late": ([None if i < 2000 else i / 8 for i in ROWS], 1),
    "levels that start late": ([None if i < 2000 else "ab"[i % 2] for i in ROWS], 3),
    "numbered users who come again": (ROWS % 300 + 1, 1),
    "numbered rows": (ROWS * 7 % N + 1, 0),
    "named rows": ([f"u{i}" for i in ROWS], 0),
}


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(sources, "HEAD_BYTES", 1)
    monkeypatch.setattr(sources, "HEAD_ROWS", 100)
    monkeypatch.setattr(streams, "BATCH_BYTES", 2000)
    monkeypatch.setattr(delimited, "SAMPLE_CHARACTERS", 1000)


@pytest.mark.parametrize("case", COLUMNS)
def test_a_file_a_frame_and_dask_get_the_same_features(small_batches, tmp_path, case):
    cells, count = COLUMNS[case]
    frame = pd.DataFrame({"x": ROWS % 7, "user_id": cells, "y": ROWS % 3 == 0})
    frame.to_csv(csv := tmp_path / "t.csv", index=False)
    frame.to_parquet(parquet := tmp_path / "t.parquet", row_group_size=100)
    frame.to_json(lines := tmp_path / "t.jsonl", orient="records", lines=True)
    want = rb.train(frame)
    assert len(rb.train(frame, expand="none").features) == 1 + count
    for source in csv, parquet, lines, dd.from_pandas(frame, 3):
        model = rb.train(source)
        assert (model.features, model.n_rows) == (want.features, N)
    proved = rb.check(frame, drop_incomplete=True)
    assert rb.check(csv, drop_incomplete=True).columns == proved.columns


def test_counting_ends_at_the_limit_on_levels_and_loses_no_row(small_batches, monkeypatch, write):
    monkeypatch.setattr(survey, "MAX_LEVELS", 200)
    monkeypatch.setattr(kinds, "MAX_LEVELS", 200)
    model = rb.train(write("user,x,y\n" + "".join(f"u{i % 300},{i},{i % 2}\n" for i in ROWS)))
    assert (model.features, model.n_rows) == (["x"], N)


@pytest.fixture
def numbered(data):
    table = pd.read_csv(data("endometrial.csv")).sort_values("HG")
    table.insert(0, "id", range(1, 80))
    return table


def test_a_row_number_does_not_flatter(numbered, write):
    path = write(numbered.to_csv(index=False))
    X, y = numbered.drop(columns="HG"), numbered.HG
    for verdict in rb.check(path), rb.check(numbered), rb.check(X, y):
        assert verdict.status == "inseparable" and "Left out column 'id'" in verdict.warnings[0]
    assert rb.train(path, cv=5).metrics["accuracy"] < 0.87
    assert "id" not in rb.find_separation(path, formula="HG ~ .").coefficients


def test_unless_it_is_asked_for(numbered):
    for asked in {"numeric": "id"}, {"columns": "id,PI"}:
        verdict = rb.check(numbered, **asked)
        assert verdict.status == "separable" and rb.verify(verdict.certificate, numbered)
    assert rb.find_separation(numbered, formula="HG ~ id").kind == "complete"


@pytest.mark.parametrize(
    ("name", "cells", "kept"),
    [
        ("PassengerId", [892, 15, 7, 33], False),
        ("序号", [1, 2, 3, 4], False),
        ("patientid", [2, 1, 3, 4], False),
        ("id", ["a1", "b2", "c3", "d4"], False),
        ("id", [2**60 + k for k in range(4)], False),
        ("id", [1, 1, 2, 2], True),
        ("id", [0.5, 1.5, 2.5, 3.5], True),
        ("mass index", [22, 31, 27, 19], True),
        ("NO", [22, 31, 27, 19], True),
        ("rownd", [22, 31, 27, 19], True),
        ("dose", [1, 2, 3, 4], True),
    ],
)
def test_an_id_is_one_by_its_name_and_by_its_values(name, cells, kept):
    table = pd.DataFrame({name: cells, "x": [1, 1, 2, 3]})
    assert (name in rb.train(table.assign(y=[0, 0, 1, 1])).features) == kept
    verdict = rb.check(table, [0, 0, 1, 1])
    assert (name in verdict.columns) == kept
    assert verdict.hyperplane.predict(table).tolist() == [0, 0, 1, 1]


def test_statas_letters_are_marks_only_among_numbers(write):
    path = write("x,kind,y\n1,.c,.c\n2,.h,.h\n.a,.c,.py\n4,.h,.c\n")
    model = rb.train(path, test=path)
    assert (model.classes, model.features) == ([".c", ".h", ".py"], ["x", "kind=.c", "kind=.h"])
    assert model.metrics["n_rows"] == 4
    assert rb.train(write("x,y\n1,0\n2,1\n3,.c\n")).classes == [0, 1]


def test_an_accuracy_says_how_many_rows_it_lacks(write, tmp_path):
    path = write("x,y\n" + "1,NN\n2,VB\n3,?\n4,.\n" * 5)
    for options in {}, {"cv": 2}, {"holdout": 0.4}, {"test": path}:
        rb.save(rb.train(path, **options), tmp_path / "m")
        model = rb.load(tmp_path / "m")
        lines = [line for line in str(model).split("\n") if line.startswith("Accuracy")]
        assert all("without 10 rows that have no label" in line for line in lines)
        assert model.metrics["n_unlabelled_rows"] == 10
    model.to_html(tmp_path / "page.html")
    assert "without 10 rows" in (tmp_path / "page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["thai_marks.csv", "lao_text.csv"])
def test_scripts_without_spaces_keep_their_marks(name):
    assert rb.train(FILES / name, cv=5).metrics["accuracy"] > 0.95


def test_arabic_is_read_with_or_without_its_vowel_marks():
    model = rb.train(FILES / "arabic_marks_train.csv", test=FILES / "arabic_marks_new.csv")
    assert model.test_accuracy == 1


@pytest.mark.parametrize(
    ("text", "split"),
    [
        ("ดีดุ ok", ["ดี", "ดุ", "ok"]),
        ("ភាសា", ["ភា", "សា"]),
        ("བོད་ཡིག", ["བོད", "ཡིག"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("שָׁלוֹם לך", ["שלום", "לך", "שָׁלוֹם"]),
        ("𠮷野👍🏽₹5", ["𠮷", "野", "👍🏽", "₹", "5"]),
    ],
)
def test_no_letter_or_mark_is_lost(text, split):
    assert words.split_words(text) == split
