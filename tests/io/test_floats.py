"""Past its first rows, a file's numbers go straight to floats. Their text must give the same."""

import io
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rosenblatt as rb
from rosenblatt.features.schema import Schema
from rosenblatt.io import sources, streams
from rosenblatt.io.cells import is_number
from rosenblatt.io.formats import delimited
from rosenblatt.io.options import Reading

CELLS = [
    *["", " ", "NA", " NA", '"NA"', "?", ".a", "nan", "Nan", "-nan", "inf", "-Infinity", "-999"],
    *["1e999", "1e308", "1e-400", "+1.5", " 2.5 ", '"3.5"', ".5", "5.", "1e", "1e+2", "-0", "007"],
    *["0x10", "1_000", "1d+2", "(4)", "−4", "１２", "1/3", "1 000", '"1,5"', "5%", "true", "--1"],
    *["0.1000000000000000055511151231257827", "9007199254740993", "2.2250738585072011e-308"],
]
LINES = ["", ",,", "NA,NA,", ", ,", "{header}", "1,2", "1,2,no,4", "0.0,1.0,yes"]


@pytest.fixture(autouse=True)
def in_stretches(monkeypatch):
    monkeypatch.setattr(streams, "BATCH_BYTES", 200)
    monkeypatch.setattr(delimited, "SAMPLE_CHARACTERS", 600)
    monkeypatch.setattr(sources, "HEAD_BYTES", 1)


def table(header, line=None, end="\n"):
    X = np.random.default_rng(0).normal(size=(120, 2)).round(3)
    lines = [header, *(f"{a:.3f},{b:.3f},{'yes' if a > b else 'no'}" for a, b in X)]
    lines[100:100] = [] if line is None else [line.format(header=header)]
    return end.join([*lines, ""])


def outcome(job):
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        try:
            return job(), [str(x.message) for x in said]
        except rb.DataError as error:
            return str(error)


def assert_alike(folder, header, line, end="\n", **reading):
    (clean := folder / "clean.csv").write_text(table(header))
    (path := folder / "odd.csv").write_bytes(table(header, line, end).encode())
    options = {"header": True, **reading}
    model = rb.train(clean, expand="none", **options)
    for job in (
        lambda: model.scores(path, **options).tobytes(),
        lambda: rb.train(path, expand="none", **options).scores(clean, **options).tobytes(),
    ):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Schema, "plain_numbers", set())
            by_text = outcome(job)
        assert outcome(job) == by_text


@pytest.mark.slow
@pytest.mark.parametrize("cell", CELLS)
def test_a_cell_means_the_same_wherever_it_is(tmp_path, cell):
    assert_alike(tmp_path, "a,b,y", f"0.5,{cell},yes")


@pytest.mark.parametrize("cell", ["nan", "NA", "-999.0", "gone", ""])
def test_the_callers_marks_hold_there_too(tmp_path, cell):
    assert_alike(tmp_path, "a,b,y", f"{cell},0.5,no", missing=["-999", "gone"])


@pytest.mark.parametrize("header", ["a,b,y", "0,1,2"])
@pytest.mark.parametrize("line", LINES)
def test_a_line_means_the_same_wherever_it_is(tmp_path, header, line):
    assert_alike(tmp_path, header, line, "\r\n")


@pytest.mark.slow
@settings(max_examples=20)
@given(st.text("0123456789+-.eE x", max_size=6) | st.floats().map(repr))
def test_so_does_anything_like_a_number(tmp_path_factory, cell):
    assert_alike(tmp_path_factory.mktemp("cell"), "a,b,y", f"{cell},{cell},no")


def test_numbers_and_gaps_do_come_as_floats_from_a_file_or_a_folder(tmp_path):
    for name in "1.csv", "2.csv":
        (tmp_path / name).write_text(table("a,b,y", "NA,,yes"))
    for source in tmp_path / "1.csv", tmp_path:
        with sources.open_table(source, Reading()) as (opened, _):
            opened.floats.update([0, 1])
            batches = list(opened.batches)
        assert [is_number(cells) for cells in batches[-1].columns] == [True, True, False]
        assert sum(batch.columns[0].null_count for batch in batches) == 1 + source.is_dir()


def test_a_column_that_is_copied_keeps_its_text(tmp_path):
    (path := tmp_path / "rows.csv").write_text(text := table("a,b,y", "+1.50,NA,yes"))
    with pytest.warns(rb.DataWarning):
        rb.write_predictions(rb.train(path), path, output := io.BytesIO(), copy="all")
    written = [line.rpartition(",")[0] for line in output.getvalue().decode().splitlines()]
    assert written == text.splitlines()


def test_a_point_among_decimal_commas_is_not_taken_for_one(tmp_path):
    text = table("a,b,y").replace(",", ";").replace(".", ",") + "1.000;2.000;no\n" * 60
    (path := tmp_path / "rows.csv").write_text(text)
    model = rb.train(path, expand="none")
    assert model.scores(path)[-1] == pytest.approx(model.scores({"a": [1000], "b": [2000]})[0])
