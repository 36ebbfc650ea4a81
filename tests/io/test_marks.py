"""Which cells are missing, and how models and certificates remember that."""

import numpy as np
import pandas as pd
import pytest
from oracles import FIXTURES
from reader import FILES, read

import rosenblatt as rb

OLD = FIXTURES / "reading-1"
pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")


@pytest.mark.parametrize("mark", [".", " .", ".a", ".z", ".R", "._", "#NULL!"])
def test_the_marks_of_statistical_programs_are_missing(write, mark):
    for name, kept in ("sas_dot.csv", [2, 4, 5, 7]), ("sas_dot_label.csv", [2, 3, 4, 5, 7, 8]):
        path = write((FILES / name).read_text().replace(",.", f",{mark}"))
        assert read(path, drop_incomplete=True)[::3] == (["age", "bmi"], kept)
        assert rb.train(path).classes == [0, 1]


def test_missing_replaces_the_marks(shell):
    assert rb.train(FILES / "na_label.csv").classes == ["AS", "EU"]
    for marks in [], ["?"], "?,-":
        assert rb.train(FILES / "na_label.csv", missing=marks).classes == ["AS", "EU", "NA"]
    assert shell("train", FILES / "na_label.csv", "--missing", "", "--json").json["n_rows"] == 9
    with pytest.raises(rb.DataError, match=r"'\.' is not a number.*--missing"):
        rb.train(FILES / "sas_dot.csv", missing=["NA"])


def test_an_empty_cell_is_always_missing(write):
    assert read(write("x,y\n1,a\n,a\n2,b\n"), True, missing=[])[3] == [2, 4]


@pytest.mark.parametrize("dtype", [str, "int64", "float64", "float32"])
def test_a_mark_that_is_a_number_is_missing_however_it_is_stored(dtype):
    frame = pd.DataFrame({"x": [1, -999, 3, 4], "y": [0, 0, 1, -999]}).astype(dtype)
    assert read(frame, True, missing=[-999])[1::2] == ([[1], [3]], [0, 2])
    assert read(frame, True, missing="-999.0", categorical="x")[3] == [0, 2]
    assert rb.train(frame, missing=[-999]).n_rows == 3


def test_a_mark_that_float32_rounds_is_still_found():
    frame = pd.DataFrame({"x": np.float32([1, -99.9, 3]), "y": [0, 0, 1]})
    assert read(frame, True, missing=["-99.9"])[3] == [0, 2]


def test_a_mark_in_the_first_row_does_not_make_it_a_header(write):
    assert read(write("1,none,a\n2,3,a\n4,5,b\n"), True, missing="none")[3] == [2, 3]


def test_a_declared_level_is_never_missing(write):
    assert read(FILES / "na_label.arff")[2] == ["NA", "NA", "EU", "EU"]
    frame = pd.DataFrame({"c": pd.Categorical(["NA", "EU", "NA", "EU"]), "y": [0, 1, 0, 1]})
    assert read(frame, missing=["NA"])[0] == ["c=EU", "c=NA"]
    model, plain = rb.train(frame), write("c\nNA\nEU\n")
    assert model.scores(plain).tolist() == model.scores(frame)[:2].tolist()
    assert rb.trace(frame).hyperplane.predict({"c": ["NA", "EU"]}).tolist() == [0, 1]
    tested = rb.train(FILES / "na_label.arff", test=write("x,r\n1,NA\n6,EU\n2,?\n"))
    assert tested.record.tested.n_rows == 2


def test_a_saved_model_remembers_its_marks(write, tmp_path):
    rb.save(rb.train(write("x,y\n1,a\n-9,a\n3,b\n"), missing="-9,none"), tmp_path / "m")
    model = rb.load(tmp_path / "m")
    assert len(set(model.scores({"x": ["-9", "none", "", "2"]}))) == 1
    assert model.predict({"x": ["-9", "NA"]}, missing="NA")[0] == "a"
    with pytest.raises(rb.DataError, match="'NA' is not a number"):
        model.predict({"x": ["NA"]})


def test_a_certificate_remembers_its_marks():
    assert rb.verify(
        rb.check(FILES / "na_label.csv", missing=[]).certificate, FILES / "na_label.csv"
    )
    dotted = rb.check(FILES / "sas_dot.csv", drop_incomplete=True).certificate
    assert rb.verify(dotted, FILES / "sas_dot.csv")
    X, y = {"c": ["NA", "b"]}, [0, 1]
    assert rb.verify(rb.check(X, y, missing=[]).certificate, X, y)
    for damage in "NA", [1], None:
        assert not rb.verify(dotted | {"missing": damage}, FILES / "sas_dot.csv")


def test_a_certificate_of_release_1_keeps_the_marks_of_its_time():
    assert rb.verify(OLD / "dots.json", OLD / "dots.csv")


@pytest.mark.parametrize(
    "name",
    ["declared.arff", "halves.csv", "lists.parquet", "escaped.csv", "numbered.csv", "merged.xlsx"],
)
def test_a_file_that_release_1_misread_differs_from_its_certificate(name):
    found = rb.verification((OLD / name).with_suffix(".json"), OLD / name)
    assert not found and "the table differs" in found.reason


def test_such_a_certificate_holds_for_the_table_that_it_was_about():
    assert rb.verify(OLD / "halves.json", OLD / "halves.csv", categorical="share")
    assert rb.verify(OLD / "lists.json", OLD / "lists.parquet", columns="x")


@pytest.mark.parametrize(
    ("name", "scores"),
    [
        ("dots.csv", [4.493333, 3.86, 3.126667, 4.493333, -2.006667, -3.106667]),
        ("declared.arff", [-2.159091, -1.94697, 2.590909, 3.015151]),
    ],
)
def test_a_model_of_release_1_keeps_its_marks_even_when_saved_again(name, scores, tmp_path):
    rb.save(rb.load((OLD / name).with_suffix(".model")), tmp_path / "m")
    assert rb.load(tmp_path / "m").scores(OLD / name) == pytest.approx(scores, abs=1e-5)
