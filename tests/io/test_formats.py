"""JSON Lines, NumPy, lists of numbers, the statistical formats, and those that are not read."""

import gzip
import io
import pickle
import shutil
import zipfile
from decimal import Decimal

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest
from pyarrow import parquet
from reader import FILES, read

import rosenblatt as rb
from rosenblatt.core import errors
from rosenblatt.io import sources, streams
from rosenblatt.io.formats import npy

X, Y = np.array([[3, 3], [4, 3], [1, 1.5]]), np.array([1, 1, -1])


def saved(save, *arrays, **named):
    save(stream := io.BytesIO(), *arrays, **named)
    return stream.getvalue()


def test_json_lines_are_rows_packed_or_not(write):
    plain = FILES / "numbers.jsonl"
    for path in plain, write(gzip.compress(plain.read_bytes())):
        verdict = rb.check(path)
        assert (verdict.status, verdict.n_rows, verdict.columns) == ("inseparable", 6, ("x", "z"))


def test_json_numbers_are_as_written_and_keys_may_be_absent_or_in_any_order(write):
    lines = [
        '{"c": "u", "y": true}',
        "",
        '{"x": 0.1, "c": "u", "y": true}',
        '{"y": false, "c": "v", "x": 12345678901234567890123}',
        '{"x": NaN, "c": "v", "y": false}',
    ]
    with pytest.warns(rb.DataWarning, match="lines 1 and 5"):
        found = read(write("\n".join(lines)), drop_incomplete=True)
    rows = [[Decimal("0.1"), 1, 0], [12345678901234567890123, 0, 1]]
    assert found == (["x", "c=u", "c=v"], rows, [True, False], [3, 4])


def test_a_json_key_that_comes_late_is_read_and_one_of_objects_is_reported(write, monkeypatch):
    monkeypatch.setattr(streams, "BATCH_BYTES", 5)
    monkeypatch.setattr(sources, "HEAD_BYTES", 1)
    path = write('{"x": 1, "o": {"a": 1}, "y": 0}\n{"x": 2, "o": {}, "late": "b", "y": 1}\n')
    with pytest.warns(rb.DataWarning) as caught:
        assert read(path)[0] == ["x", "late=(missing)", "late=b"]
    assert "Left out column 'o'" in str(caught[0].message)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"x": 2, "y": ', "line 2 is not one JSON object"),
        ('{"x": 2, "x": 3, "y": 1}', "line 2 .*a key comes twice"),
        ("7", "line 2 is not one JSON object"),
        ('{"x": ' + "[" * 100_000, "line 2 is not one JSON object"),
        ('{"x": [2], "y": 1}', "line 2, column 'x'.*not a number"),
        ('{"x": Infinity, "y": 1}', "line 2, column 'x'.*infinity"),
    ],
    ids=lambda x: x[:20],
)
def test_a_bad_json_line_is_named(write, line, message):
    with pytest.raises(rb.DataError, match=message):
        read(write(f'{{"x": 1, "y": 0}}\n{line}\n{{"x": 3, "y": 1}}\n'))


@pytest.mark.parametrize(
    "content",
    [
        saved(np.save, np.column_stack([X, Y])),
        saved(np.save, np.asfortranarray(np.column_stack([X, Y]), ">f4")),
        saved(np.savez, X=X, y=Y),
        saved(np.savez_compressed, y=Y[:, None], X=X.astype(np.float16), more=Y),
        gzip.compress(saved(np.savez, X=X, y=Y)),
    ],
    ids=range(5),
)
def test_numpy_files_are_tables(write, content):
    assert read(write(content)) == (["column 1", "column 2"], X.tolist(), Y.tolist(), [1, 2, 3])


def test_numpy_records_and_labels_of_bytes(write):
    records = np.rec.fromarrays([*X.T, np.array([b"p", b"p", b"n"])], names="a,b,kind")
    assert read(write(saved(np.save, records)))[:3] == (["a", "b"], X.tolist(), ["p", "p", "n"])


def test_an_npz_has_its_label_last_wherever_the_training_file_had_it(write):
    both, table = write(saved(np.savez, X=X, y=Y), "both"), {"k": Y, "a": X[:, 0], "b": X[:, 1]}
    model = rb.train(table, "k", test=both)
    assert model.test_accuracy == 1 and read(both, label="y")[2] == Y.tolist()
    for content in saved(np.savez, X=X, y=Y), saved(np.savez, X=X), saved(np.save, X):
        assert model.scores(write(content)).tolist() == model.scores(table).tolist()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (saved(np.save, X.astype(object)), "Python objects in a pickle"),
        (saved(np.savez, X=X, y=Y.astype(object)), "Python objects in a pickle"),
        (saved(np.savez, X, Y), "X and its y.*arr_0 and arr_1"),
        (saved(np.savez, X=X), "X and its y"),
        (saved(np.savez, X=X, y=Y[:2]), r"3 rows, but y has the shape \(2,\)"),
        (saved(np.save, np.zeros((3, 2, 2))), "reshape"),
        (saved(np.save, X)[:-9], "cannot be read as a NumPy file"),
        (saved(np.save, X[:0]), "has no rows"),
    ],
    ids=range(8),
)
def test_a_numpy_file_that_is_no_table_is_refused(write, content, message):
    with pytest.raises(rb.DataError, match=message):
        read(write(content))


def embeddings(kind, path):
    table = {"y": Y.tolist(), "v": X.tolist(), "n": [7, 8, 9]}
    if kind == "json":
        pd.DataFrame(table).to_json(path, orient="records", lines=True)
    elif kind == "two types":
        path.mkdir()
        for k, (rows, inner) in enumerate([(slice(2), pa.int8()), (slice(2, 3), pa.float32())]):
            part = {name: cells[rows] for name, cells in table.items()}
            part["v"] = pa.array(part["v"]).cast(pa.list_(inner))
            parquet.write_table(pa.table(part), path / f"{k}.parquet")
    elif isinstance(kind, pa.DataType):
        parquet.write_table(pa.table(table | {"v": pa.array(table["v"]).cast(kind)}), path)
    else:
        return kind(table)
    return path


LISTS = pa.list_(pa.float64()), pa.large_list(pa.float32()), pa.list_(pa.float32(), 2)


@pytest.mark.parametrize(
    "kind", [*LISTS, "json", "two types", dict, pd.DataFrame, pl.DataFrame], ids=str
)
def test_a_column_of_lists_gives_a_feature_for_each_place(tmp_path, kind):
    data = embeddings(kind, tmp_path / "data")
    assert read(data, ignore="n")[:3] == (["v[0]", "v[1]"], X.tolist(), Y.tolist())
    assert read(data, label="y", columns="3,2")[0] == ["n", "v[0]", "v[1]"]
    assert rb.verify(rb.check(data, label="y").certificate, data)
    rb.save(rb.train(data, "y", ignore=3), tmp_path / "m")
    model, plain = rb.load(tmp_path / "m"), {"v[0]": X[:, 0], "v[1]": X[:, 1]}
    want = rb.train(plain | {"y": Y}).scores(plain).tolist()
    assert [model.scores(x).tolist() for x in (data, plain, X)] == [want] * 3


def test_lists_on_dask(tmp_path):
    frame = dd.read_parquet(embeddings(pa.list_(pa.float64()), tmp_path / "data.parquet"))
    assert rb.train(frame.repartition(npartitions=5), "y").features == ["v[0]", "v[1]", "n"]


def test_a_missing_list_is_missing_and_one_of_another_length_is_never_used(write, monkeypatch):
    table = {"v": [[1, 2], None, [3, None], [5, 6]], "x": [1, 2, 3, 4], "y": [0, 0, 1, 1]}
    with pytest.warns(rb.DataWarning, match="rows 1 and 2"):
        assert read(table, True)[1] == [[1, 2, 1], [5, 6, 4]]
    with pytest.warns(rb.DataWarning, match="'v': its lists are not all of one length"):
        assert read(table | {"v": [[1], [2], [3, 4], [5]]})[0] == ["x"]
    monkeypatch.setattr(sources, "HEAD_BYTES", 1)
    monkeypatch.setattr(streams, "BATCH_BYTES", 5)
    path = write('{"v": [1, 2], "x": 1, "y": 0}\n{"v": [1, 2, 3], "x": 2, "y": 1}\n')
    with pytest.raises(rb.DataError, match="line 2, column 'v': the list has length 3, not 2"):
        rb.train(path)
    assert rb.train(path, ignore="v").features == ["x"]


@pytest.fixture(params=[pyreadstat.write_dta, pyreadstat.write_sav], ids=["stata", "spss"])
def survey(request, tmp_path):
    def save(labels, **columns):
        request.param(pd.DataFrame(columns), tmp_path / "survey", variable_value_labels=labels)
        return tmp_path / "survey"

    return save


def test_value_labels_are_categories_and_never_missing(survey):
    labels = {"region": {1: "NA", 2: "EU"}, "y": {0: "no", 1: "yes"}, "x": {9: "absent"}}
    path = survey(labels, region=[1, 2, 3], x=[0.5, 1, 2], y=[0, 1, 1])
    names, _, found, _ = read(path)
    assert (names, found) == (["region=3", "region=EU", "region=NA", "x"], ["no", "yes", "yes"])
    assert read(path, numeric="region")[1] == [[1, 0.5], [2, 1], [3, 2]]
    assert rb.train(path, numeric=1, test=path).test_accuracy == 1


def test_a_measurement_with_a_few_labels_stays_one_and_each_way_out_works(survey):
    path = survey({"age": {99: "refused"}}, age=[*range(30, 59), 99], y=[0, 1] * 15)
    with pytest.warns(rb.DataWarning, match=r"'age' is read as numbers.*99 \('refused'\)"):
        assert read(path)[0] == ["age"]
    with pytest.warns(rb.DataWarning, match="row 30"):
        assert len(read(path, True, missing=99)[1]) == 29
    assert "age=refused" in read(path, categorical="age")[0]


def test_each_programs_own_missing_values_are_missing(tmp_path):
    frame = pd.DataFrame({"x": [1, 9, 2], "y": [0, 1, 1]})
    pyreadstat.write_sav(frame, tmp_path / "spss", missing_ranges={"x": [9]})
    frame["x"] = [1, "a", 2]
    pyreadstat.write_dta(frame, tmp_path / "stata", missing_user_values={"x": ["a"]})
    for name in "spss", "stata":
        with pytest.warns(rb.DataWarning, match="row 2"):
            assert read(tmp_path / name, True)[1:3] == ([[1], [2]], [0, 1])


def test_sas_has_its_value_labels_in_a_catalog_beside_it(tmp_path):
    names, _, labels, _ = read(FILES / "trial.sas7bdat")
    assert (names, labels) == (["dose", "arm=drug", "arm=placebo"], [0, 0, 1, 1])
    assert read(shutil.copy(FILES / "trial.sas7bdat", tmp_path))[0] == ["dose", "arm"]


def test_without_the_extra_the_message_names_it(survey, monkeypatch, shell):
    monkeypatch.setattr(errors, "find_spec", lambda _: None)
    assert "rosenblatt[stats]" in shell("check", survey({}, x=[1, 2], y=[0, 1]), status=1).stderr


@pytest.mark.parametrize("format", ["stata", "spss", "sas", "numpy", "jsonl"])
def test_a_file_that_is_not_of_the_stated_format_is_refused(write, format):
    with pytest.raises(rb.DataError, match=r"cannot be read as|not one JSON object"):
        read(write("x,y\n1,a\n2,b\n"), format=format)


def zipped(name):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr(name, "x,y\n1,a\n")
    return stream.getvalue()


FRAME = pd.DataFrame({"x": [1, 2], "y": ["a", "b"]})
NOT_READ = [
    (gzip.compress(b"X\n\0\0\0\3\0\4\3\1"), r"\.rds.*write\.csv"),
    (gzip.compress(b"RDX3\nX\n\0\0\0\3"), r"\.RData.*write\.csv"),
    *((pickle.dumps(FRAME, protocol), "pickle.*read_pickle") for protocol in range(6)),
    (saved(pl.DataFrame({"x": [1]}).write_ipc), "Feather.*read_feather"),
    (b"\x89HDF\r\n\x1a\n", "HDF5"),
    (b"SQLite format 3\0", "SQLite"),
    (b"\x28\xb5\x2f\xfd\0", "Zstandard.*unpack"),
    (b'<?xml version="1.0"?>\n<a/>', "XML"),
    (zipped("data.csv"), "zip archive.*unpack"),
    (zipped("meta.npy"), "saved model"),
    ((FILES / "trial.sas7bcat").read_bytes(), "SAS catalog"),
    *((FRAME.to_json(orient=x), "JSON.*lines=True") for x in ("records", "columns", "values")),
    (FRAME.to_json(orient="records", indent=1), "JSON.*lines=True"),
    (FRAME.to_json(indent=1), "JSON.*lines=True"),
]


@pytest.mark.parametrize(("content", "message"), NOT_READ, ids=range(len(NOT_READ)))
def test_a_format_that_is_known_and_not_read_is_refused_by_name(write, content, message):
    with pytest.raises(rb.DataError, match=message):
        rb.train(write(content))


@pytest.mark.parametrize("name", ["X", "ORC", "[id]", "{a}", "Obj", "<5", "RDX2"])
def test_a_header_that_only_resembles_a_signature_is_a_header(write, name):
    assert read(write(f"{name},y\n1,a\n2,b\n"))[0] == [name]


def test_json_lines_under_a_comment_or_a_title_are_never_a_csv(write):
    text = (FILES / "numbers.jsonl").read_text()
    for above in "# by hand", "// by hand", "```json":
        assert read(write(f"{above}\n{text}"))[::3] == (["x", "z"], [2, 3, 4, 5, 6, 7])
    with pytest.raises(rb.DataError, match="line 1 is not one JSON object"):
        read(write("My data\n" + text))
    tabbed = write('{"a": 1}\t1\tp\n{"a": 2}\t2\tq\n')
    with pytest.raises(rb.DataError, match="--format csv"):
        read(tabbed)
    assert read(tabbed, format="csv", ignore=1)[2] == ["p", "q"]


def test_a_key_that_one_line_adds_is_not_the_label(write):
    text = (FILES / "numbers.jsonl").read_text().replace("}", ', "seen": 1}', 1)
    assert read(write(text), ignore="seen")[2] == [0, 0, 1, 1, 1, 0]


def test_a_decimal_mark_is_found_in_a_float_of_stata(tmp_path):
    frame = pd.DataFrame({"a": np.float32([1.5, -999.9, 2.5]), "y": [0, 0, 1]})
    frame.to_stata(tmp_path / "t", write_index=False)
    with pytest.warns(rb.DataWarning, match="row 2"):
        assert read(tmp_path / "t", True, missing="-999.9")[1] == [[1.5], [2.5]]


def test_lines_that_are_nearly_json_objects_are_refused(write):
    with pytest.raises(rb.DataError, match="line 1 is not one JSON object"):
        read(write("{'x': 0, 'y': 1}\n{'x': 1, 'y': 0}\n"))
    with pytest.raises(rb.DataError, match=r"read_json\(\.\.\., lines=True\)"):
        read(write("[0, 0, 1]\n[1, 1, 0]\n"))


def test_half_an_emoji_is_read_in_a_file_and_in_memory():
    assert "t=ok \ufffd" in read(FILES / "half_emoji.jsonl")[0]
    assert "t=ok \ufffd" in rb.check({"t": ["ok \ud83d", "b"], "y": [1, 0]}).columns


def test_numpy_records_may_hold_vectors_and_have_many_fields(write):
    assert read(FILES / "vector_field.npy")[0] == ["v[0]", "v[1]", "v[2]"]
    records = np.rec.fromarrays(np.eye(500, 2), names=[f"measurement_{j}" for j in range(500)])
    assert len(read(write(saved(np.save, records)), label=1)[0]) == 499


def test_the_limit_on_their_names_is_given_as_the_cause(write, monkeypatch):
    monkeypatch.setattr(npy, "MAX_HEADER", 1000)
    records = np.rec.fromarrays(np.eye(500, 2))
    with pytest.raises(rb.DataError, match=r"names of the records .* limit of 1,000 bytes"):
        read(write(saved(np.save, records)))


@pytest.mark.parametrize(("name", "what"), [("vowpal.vw", "Vowpal"), ("fasttext.txt", "fastText")])
def test_other_learners_formats_are_refused_by_name(name, what):
    with pytest.raises(rb.DataError, match=f"is in {what}.* format, .*; (write|make) it"):
        rb.train(FILES / name)


@pytest.mark.parametrize("line", ["{} | 2.5 | {}", "{}|at 10:30 sharp|{}"])
def test_a_table_with_bars_is_not_taken_for_one(write, line):
    path = write("".join(line.format(k * k, "ab"[k % 2]) + "\n" for k in range(6)))
    assert rb.train(path, header=False).classes == ["a", "b"]
