"""What a file declares is read: its codes, order, measure, weights, dates, strings and encoding."""

import datetime
import json
import struct

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from oracles import FIXTURES
from reader import FILES, read

import rosenblatt as rb

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")]

RELEASE_2 = FIXTURES / "reading-2"
SCORES = json.loads((RELEASE_2 / "scores.json").read_text())
ARFF = "@relation t\n@attribute exposed real\n@attribute ill {%s}\n@data\n"


def test_codes_that_share_a_label_stay_apart():
    found = rb.find_separation(FILES / "repeated_value_labels.dta")
    assert (found.kind, len(found.rows)) == ("quasi-complete", 6)


def test_so_do_classes_whose_labels_differ_only_in_case_or_are_another_code(tmp_path):
    labels = {"y": {1: "Yes", 2: "yes", 3: "4"}}
    table = pd.DataFrame({"x": [1, 2, 3, 4], "y": [1, 2, 3, 4]})
    pyreadstat.write_dta(table, path := tmp_path / "t", variable_value_labels=labels)
    assert rb.train(path).classes == ["Yes (1)", "yes (2)", "4 (3)", "4 (4)"]


def test_the_higher_code_is_positive_in_every_verb():
    path = FILES / "labelled_outcome.dta"
    assert rb.find_separation(path).coefficients["exposed"] == "+inf"
    for result in rb.check(path), rb.trace(path), rb.train(path):
        assert list(result.classes) == ["Survived", "Died"]


@pytest.mark.parametrize(
    ("first", "last", "positive"),
    [("well", "ill", "ill"), ("1", "-1", 1), ("positive", "negative", "positive")],
)
def test_a_declared_order_gives_way_only_to_numbers_and_signs(write, first, last, positive):
    path = write(ARFF % f"{first},{last}" + f"0,{first}\n1,{last}\n")
    assert rb.check(path).classes[1] == rb.train(path).classes[1] == positive


def test_a_scale_is_a_number_and_a_nominal_variable_is_a_category(tmp_path):
    assert read(FILES / "scale.sav")[0] == ["kids"]
    assert rb.find_separation(FILES / "scale.sav").kind == "none"
    table = pd.DataFrame({"site": [1, 2, 3], "y": [1, 2, 3]})
    about = {"variable_measure": {"site": "nominal", "y": "scale"}}
    labels = {"y": {1: "low", 2: "mid", 3: "high"}}
    pyreadstat.write_sav(table, path := tmp_path / "t", variable_value_labels=labels, **about)
    names, _, classes, _ = read(path)
    assert (names, classes) == (["site=1", "site=2", "site=3"], ["low", "mid", "high"])


def test_the_weight_in_an_spss_header_weights_the_rows(write):
    path = FILES / "weighted.sav"
    arff = write(ARFF % "0,1" + "0,0,{10}\n0,1,{5}\n1,0,{0}\n1,1,{7}\n")
    table = {"exposed": [0, 0, 1, 1], "ill": [0, 1, 0, 1]}
    want = rb.train(table, weights=[10, 5, 0, 7])
    for source in path, arff:
        assert rb.find_separation(source, formula="ill ~ exposed").kind == "quasi-complete"
        verdict = rb.check(source, separation=True)
        assert (verdict.columns, verdict.separation.kind) == (("exposed",), "quasi-complete")
        assert rb.verify(verdict.certificate, source)
        model = rb.train(source)
        assert (model.weights.tolist(), model.bias) == (want.weights.tolist(), want.bias)
        assert len(model.predict(source)) == 4
    assert rb.train(path, weights="count").weights.tolist() == want.weights.tolist()


def test_other_weights_replace_it_and_it_can_be_ignored_or_be_the_response():
    path = FILES / "weighted.sav"
    assert rb.find_separation(path, ignore="count").kind == "none"
    verdict = rb.check(path, weights=[1, 1, 1, 1])
    assert verdict.separation.kind == "none" and rb.verify(verdict.certificate, path)
    assert rb.train(path, weights=[1, 1, 1, 1]).n_rows == 4
    counts = rb.find_separation(path, formula="count ~ exposed * ill", family="poisson")
    assert counts.rows == [2]


def test_the_weight_is_found_after_long_strings_and_labels(tmp_path):
    table = pd.DataFrame({"note": ["a" * 20, "b", "c"], "n": [2, np.nan, 3], "y": [0, 1, 1]})
    about = {"column_labels": ["Notes", "Count", None], "missing_ranges": {"n": [9]}}
    pyreadstat.write_sav(table, path := tmp_path / "t", **about)
    content = bytearray(path.read_bytes())
    struct.pack_into("<i", content, 76, 4)
    path.write_bytes(content)
    assert read(path)[2:] == ([0, 1], [1, 3])


SINCE_1582 = (datetime.date(2020, 4, 1) - datetime.date(1582, 10, 14)).days * 86_400


@pytest.mark.parametrize(
    ("program", "format", "value", "date"),
    [
        ("dta", "%tdDD/NN/CCYY", 22006, "2020-04-01"),
        ("dta", "%tm", 723, "2020-04-01"),
        ("dta", "%tq", 241, "2020-04-01"),
        ("dta", "%th", 121, "2020-07-01"),
        ("dta", "%tw", 3121, "2020-01-08"),
        ("dta", "%tcDDmonCCYY_HH:MM", 61_000, "1960-01-01 00:01:01.000000"),
        ("sav", "MOYR8", SINCE_1582, "2020-04-01"),
        ("sav", "QYR8", SINCE_1582, "2020-04-01"),
        ("sav", "TIME8", 3661, "01:01:01.000000"),
        ("xport", "MONYY7.", 22006, "2020-04-01"),
    ],
)
def test_a_date_is_known_by_its_format(tmp_path, program, format, value, date):
    table = pd.DataFrame({"d": [float(value)] * 2, "x": [1.0, 2.0], "y": [0.0, 1.0]})
    save = getattr(pyreadstat, f"write_{program}")
    save(table, path := tmp_path / "t", variable_format={"d": format})
    assert read(path)[0] == ["x"]
    assert read(path, categorical="d")[0] == [f"d={date}", "x"]
    assert read(path, numeric="d")[1][0] == [value, 1]


def test_a_date_is_left_out_however_far_off():
    assert read(FILES / "date_format.dta")[0] == ["x"]
    assert read(FILES / "far_date.dta", numeric="d")[1][-1] == [99_999_999]
    with pytest.raises(rb.DataError, match="no column of features"):
        read(FILES / "far_date.dta", ignore="d")


def test_an_undeclared_encoding_is_named_and_pythons_names_work():
    path = FILES / "gbk.dta"
    assert "is read as windows-1252" in rb.check(path).warnings[0]
    assert "s=北京" in read(path, encoding="gbk")[0] == read(path, encoding="cp936")[0]
    assert "s=±±¾©" in read(path, encoding="latin-1")[0]
    assert rb.check(path, encoding="gbk").warnings == []
    with pytest.raises(rb.DataError, match="not the name of an encoding"):
        read(path, encoding="base64")


def test_quoted_digits_are_levels(write):
    path = FILES / "quoted_codes.jsonl"
    frame = pd.read_json(path, lines=True, dtype={"code": str})
    for source in path, frame, write(frame.to_csv(index=False)):
        verdict = rb.check(source)
        assert (verdict.status, len(verdict.columns)) == ("separable", 4)
        assert rb.check(source, numeric="code").status == "inseparable"


def test_numbers_that_a_frame_merely_failed_to_parse_are_numbers():
    y = [0, 0, 1]
    for cells in ["1", "?", "3"], ["0.5", "1.5", "2.5"]:
        assert rb.train({"x": cells, "y": y}).features == ["x"]
    assert rb.train({"x": ["1", "2", "3"], "y": list("aab")}).features == ["x"]
    assert rb.train({"x": ["1", "2", "3"], "y": y}).features == ["x=1", "x=2", "x=3"]


@pytest.mark.parametrize("name", SCORES)
def test_a_model_of_release_2_gives_the_same_scores(name):
    model = rb.load(RELEASE_2 / f"{name}.model")
    assert model.scores(FILES / name) == pytest.approx(SCORES[name], rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("name", ["numbered.csv", "labelled_outcome.dta"])
def test_a_certificate_of_release_2_holds(name):
    assert rb.verify(RELEASE_2 / f"{name}.json", FILES / name)


@pytest.mark.parametrize("name", ["repeated_value_labels.dta", "quoted_codes.jsonl", "scale.sav"])
def test_unless_release_2_misread_its_file(name):
    assert "table differs" in rb.verification(RELEASE_2 / f"{name}.json", FILES / name).reason
