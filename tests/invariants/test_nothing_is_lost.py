"""Each row gets one answer, an export agrees with its model, and a page with its result."""

import csv
import html
import io
import json
import os
import re
import sys
import unicodedata
from fractions import Fraction

import numpy as np
import onnxruntime
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reader import FILES

import rosenblatt as rb
from rosenblatt import cli
from rosenblatt.core import files

pytestmark = [
    pytest.mark.usefixtures("only_text"),
    pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning"),
]


def run_graph(graph, frame):
    session, feed = onnxruntime.InferenceSession(graph.SerializeToString()), {}
    for port in session.get_inputs():
        kind = {"tensor(float)": np.float32, "tensor(double)": float}.get(port.type, object)
        cells = frame if port.name == "X" else frame[[port.name]]
        feed[port.name] = (cells.fillna("") if kind is object else cells).to_numpy(kind)
    names = [port.name for port in session.get_outputs()]
    return dict(zip(names, session.run(None, feed), strict=True))


def page_of(result, folder, **options):
    result.to_html(folder / "page.html", **options)
    return html.unescape((folder / "page.html").read_text(encoding="utf-8"))


LEVELS = ["José", "02134", "Cork", "北京"]
TYPED = [*LEVELS, unicodedata.normalize("NFD", "José"), "2134", "CORK ", "Lyon", "NA", None]
ROW = st.tuples(st.none() | st.integers(-50, 50), st.sampled_from(TYPED))


@pytest.mark.slow
@settings(max_examples=25)
@given(
    new=st.lists(ROW | st.just((None, None)), max_size=8),
    offset=st.sampled_from([0, 1_700_000_000]),
    labels=st.sampled_from([("no", "Yes"), ("正", "负"), (" b", " a", " c")]),
    seed=st.integers(0, 99),
)
def test_one_answer_a_row_the_same_from_onnx_and_every_warning_on_the_page(
    tmp_path_factory, new, offset, labels, seed
):
    folder, random = tmp_path_factory.mktemp("rows"), np.random.default_rng(seed)
    x, town = random.integers(-50, 50, 60), random.integers(4, size=60)
    y = np.array(labels)[np.argsort(np.argsort(x + 20 * town)) * len(labels) // 60]
    table = pd.DataFrame({"id": range(60), "x": x + offset, "town": np.take(LEVELS, town), "y": y})
    table["x"] = table.x.mask(table.id == seed)
    frame = pd.DataFrame(new, columns=["x", "town"]).astype({"x": float, "town": object})
    frame["x"] += offset
    model = rb.train(table, probabilities=True)
    want = model.predict(frame).tolist()
    assert len(want) == len(new) and set(want) <= set(labels)

    frame.to_csv(folder / "new.csv", index=False)
    frame.to_parquet(folder / "new.parquet")
    records = [{k: v for k, v in row.items() if pd.notna(v)} for row in frame.to_dict("records")]
    for source in folder / "new.csv", folder / "new.parquet", records:
        assert model.predict(source).tolist() == want
        rb.write_predictions(model, source, stream := io.BytesIO(), scores=True)
        assert stream.getvalue().count(b"\n") == 1 + len(new)
    if new:
        found = run_graph(rb.to_onnx(model), frame)
        assert found["probabilities"] == pytest.approx(model.probabilities(frame), abs=1e-4)
        assert found["label"].tolist() == want

    for result in model, rb.check(table, drop_incomplete=True):
        page = page_of(result, folder)
        assert result.warnings and all(text in page for text in result.warnings)


TABLE = pd.DataFrame({"a": [1, 2, 8, 9], "b": [3, 1, 2, 3], "y": [" no", " no", " yes", " yes"]})


def test_labels_come_back_as_they_were_given():
    assert (rb.train(TABLE).predict(TABLE) == TABLE.y).all()
    verdict = rb.check(TABLE)
    assert verdict.classes == (" no", " yes") and verdict.certificate["labels"]["positive"] == "yes"
    assert rb.verify(verdict.certificate, TABLE)


def test_an_empty_row_has_its_answer_in_a_sheet_and_in_a_lone_column(write, tmp_path):
    model, book = rb.train(TABLE), openpyxl.Workbook()
    for row in ["a", "b"], [1, 3], [], [9, 3]:
        book.active.append(row)
    book.save(tmp_path / "new.xlsx")
    for source in tmp_path / "new.xlsx", write("a,b,c\n1,3,x\n,,\n9,3,x\n\n"):
        assert model.predict(source)[[0, 2]].tolist() == [" no", " yes"]
    assert len(rb.train(TABLE[["a", "y"]]).predict(write("a\n1\n\n9\n\n"))) == 3


def test_an_absent_key_is_missing_unless_all_are(write):
    model = rb.train(TABLE)
    assert model.scores(write('{"a": 1}\n')) == model.scores(write('{"a": 1, "b": null}\n'))
    with pytest.raises(rb.DataError, match="lacks 2 columns"):
        model.predict(write('{"c": 1}\n'))


def test_one_column_too_many_is_not_taken_for_the_label(tmp_path):
    model, X = rb.train(TABLE.assign(y=[0, 0, 1, 1])), np.array([[1, 3, 0], [9, 3, 1]])
    np.savez(tmp_path / "new.npz", X=X)
    with pytest.raises(rb.DataError, match="has 3 columns"):
        model.predict(tmp_path / "new.npz")
    with pytest.raises(rb.DataError, match="column 3 is not its label"):
        model.predict(X + 0.5)
    assert model.predict(X).tolist() == [0, 1]


def test_a_header_that_is_not_the_models_is_not_an_empty_table():
    with pytest.raises(rb.DataError, match="lacks 2 columns"):
        rb.train(TABLE).predict(pd.DataFrame(columns=["red", "green"]))


@pytest.mark.parametrize("labels", [["Yes", "no"], ["正", "负"], ["b", "C", "a"]])
def test_the_graph_of_an_estimator_has_its_order(labels):
    X, y = pd.DataFrame({"x": np.arange(30.0)}), np.repeat(labels, 30 // len(labels))
    model = rb.TablePerceptron(probabilities=True).fit(X, y)
    found = run_graph(graph := rb.to_onnx(model), X)
    assert found["probabilities"] == pytest.approx(model.predict_proba(X), abs=1e-5)
    assert found["scores"].squeeze() == pytest.approx(model.decision_function(X), abs=1e-4)
    assert found["label"].tolist() == model.predict(X).tolist()
    about = {entry.key: entry.value for entry in graph.metadata_props}
    assert json.loads(about["classes"]) == model.classes_.tolist()


@pytest.mark.parametrize(
    ("start", "step", "kind"), [(1.7e9, 1, 11), (1.7e9, 1e4, 11), (0, 1e-50, 11), (2000, 1, 1)]
)
def test_the_default_graph_takes_doubles_where_it_must(start, step, kind):
    X = pd.DataFrame({"time": start + step * np.arange(200)})
    model = rb.train(X.assign(y=np.arange(200) >= 90))
    graph = rb.to_onnx(model)
    assert graph.graph.input[0].type.tensor_type.elem_type == kind
    assert run_graph(graph, X)["label"].tolist() == model.predict(X).tolist()


def test_a_csv_that_is_not_ascii_is_marked_for_excel(tmp_path):
    path, chinese = tmp_path / "out.csv", TABLE.assign(y=list("否否是是"))
    rb.write_predictions(rb.train(chinese), TABLE, path)
    assert path.read_bytes().decode() == "\ufeffprediction\n否\n否\n是\n是\n"
    rb.write_predictions(rb.train(TABLE), chinese, path, copy="y")
    assert path.read_bytes().startswith(b"\xef\xbb\xbfy,")
    rb.write_predictions(rb.train(TABLE), TABLE, path)
    assert path.read_bytes().startswith(b"prediction")
    rb.trace([[1], [2], [3]], list("甲乙丙"), max_passes=2).save_table(path)
    assert path.read_bytes().startswith(b"\xef\xbb\xbfk,")


@pytest.mark.parametrize("n_lines", range(6))
def test_the_mark_comes_first_however_late_it_is_needed(tmp_path, monkeypatch, n_lines):
    monkeypatch.setattr(files, "IN_MEMORY", 4)
    lines = [*(f"a{k}\n" for k in range(n_lines)), "é\n", "b\n", "ü\n"]
    files.write_csv(tmp_path / "out.csv", iter(lines))
    assert (tmp_path / "out.csv").read_bytes() == "".join(lines).encode("utf-8-sig")


def test_on_windows_arguments_are_not_expanded(monkeypatch):
    given = {}
    monkeypatch.setattr(cli, "command", lambda **options: given.update(options))
    for name in "end_cleanly", "quick_start":
        monkeypatch.setattr(cli, name, io.StringIO)
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(sys, "stdout", io.StringIO())
    monkeypatch.setattr(sys, "stderr", io.StringIO())
    cli.main()
    assert given["windows_expand_args"] is False


def test_an_inode_of_0_proves_nothing(write, monkeypatch):
    source, output, stat = write(TABLE.to_csv(index=False)), write("", "out.csv"), os.stat

    def without_inode(*arguments, **options):
        found = stat(*arguments, **options)
        return os.stat_result((found[0], 0, *found[2:]))

    model = rb.train(source)
    monkeypatch.setattr(os, "stat", without_inode)
    rb.write_predictions(model, source, output)
    assert output.read_text().count("\n") == 5
    with pytest.raises(rb.DataError, match="being read"):
        rb.write_predictions(model, source, source)


def wrong_days(weights, bias):
    with (FILES / "days.csv").open() as stream:
        rows = [list(map(int, row)) for row in list(csv.reader(stream))[1:]]
    w, b = [Fraction(x.lstrip("≈")) for x in weights], Fraction(bias.lstrip("≈"))
    return sum((2 * y - 1) * (w[0] * day + w[1] * temp + b) <= 0 for day, temp, y in rows)


def test_a_hyperplane_separates_as_printed(tmp_path):
    verdict = rb.check(FILES / "days.csv", margin=True)
    widest = page_of(verdict, tmp_path).partition("<h2>The widest hyperplane")[2]
    weights = [re.search(f">{name}</th><td>(.*?)<", widest)[1] for name in ("day", "temp")]
    assert wrong_days(weights, re.search(r"its bias is (\S+)\. ", widest)[1]) == 0
    for plane in verdict.hyperplane, verdict.max_margin.hyperplane:
        *weights, bias = re.fullmatch(r"w = \((.*), (.*)\), b = (.*)", str(plane)).groups()
        assert wrong_days(weights, bias) == 0
    text = rb.train(FILES / "days.csv").to_text()
    *weights, bias = (re.search(rf"\n{x} .* (\S+)", text)[1] for x in ("day", "temp", r"\(bias\)"))
    assert wrong_days(weights, bias) == 0


def test_so_do_a_proof_of_many_digits_and_a_run():
    big = 10**30
    assert f"2·x1 - {2 * big + 1}\n" in rb.check([[big], [big + 1]], [0, 1]).to_text()
    run = rb.trace([[1, 1], [-1, -1.0000002]], [1, 0], start=[1.0000003, -1, 0], intercept=False)
    assert "w = (1.0000003, -1)" in str(run)


def test_a_key_that_may_be_misnamed_is_named_beside_the_unknown_one():
    model = rb.train({"age": [1, 2, 8, 9], "sex": list("mfmf"), "y": [0, 0, 1, 1]})
    with pytest.warns(rb.DataWarning, match=r"No row has 'sex'.* among 'gender'"):
        model.predict([{"age": 3, "gender": "m"}])
