"""Python does all that the command does, and gives the same results."""

import io
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from oracles import EXAMPLES, THREE_POINTS

import rosenblatt as rb

pytestmark = pytest.mark.slow

THREE, XOR, IRIS = (EXAMPLES / f"{name}.csv" for name in ("three_points", "xor", "iris_sepals"))
PETS = (
    "id;age;coat;kind\n7;1,5;short;cat\n8;?;long;cat\n9;8;short;dog\n5;2;long;dog\n3;20;none;fish\n"
)
FINDINGS = {"margin": True, "blocking": True, "separation": True}


@pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")
@pytest.mark.parametrize(
    ("verb", "file", "options"),
    [
        ("trace", THREE, {"form": "dual", "exact": True}),
        ("trace", None, {"positive": "DOG", "drop_incomplete": True, "ignore": "id"}),
        ("check", THREE, FINDINGS),
        ("check", XOR, FINDINGS),
        ("check", None, {"drop_incomplete": True, "columns": "age", **FINDINGS}),
        ("train", IRIS, {"holdout": 0.2}),
        ("train", None, {"label": "coat"}),
    ],
)
def test_a_result_holds_what_the_command_prints_and_writes(shell, write, verb, file, options):
    file = file or write(PETS)
    flags = [f"--{k.replace('_', '-')}{'' if v is True else f'={v}'}" for k, v in options.items()]
    result = getattr(rb, verb)(file, **options)
    assert shell(verb, file, *flags, "--json").json == result.to_dict()
    assert shell(verb, file, *flags, "--html", "a.html").stdout == result.to_text() + "\n"
    result.to_html("b.html")
    assert Path("a.html").read_bytes() == Path("b.html").read_bytes()


def test_every_result_is_exported_readable_plain_data_and_picklable():
    run, (X, y) = rb.trace(*THREE_POINTS, exact=True), THREE_POINTS
    results = [run, next(run.steps()), run.hyperplane, rb.check(X, y), rb.check(X, [0, 1, 2])]
    results += [f(X, y) for f in (rb.max_margin, rb.mistake_bound, rb.find_separation)]
    results += [rb.blocking_rows(XOR), rb.train(THREE), rb.verification({}, X, y)]
    results.append(rb.check(X, np.array(["2024-01", "2024-01", "2025-01"], "M8[D]")))
    for result in results:
        assert getattr(rb, type(result).__name__) is type(result)
        assert json.loads(json.dumps(result.to_dict(), allow_nan=False)) == result.to_dict()
        assert str(result) != repr(result)
        assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


@pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")
def test_a_certificate_goes_both_ways_with_its_reading_options(shell, write):
    path = write(PETS)
    certificate = rb.check(path, label=4, ignore=["id", 3], drop_incomplete=True).certificate
    Path("ours.json").write_text(json.dumps(certificate))
    assert "3 pairs of classes" in shell("verify", path, "ours.json").stdout
    shell("check", path, "--ignore=id,3", "--drop-incomplete", "--certificate", "theirs.json")
    assert rb.verify("theirs.json", path) is rb.verify(Path("ours.json"), path) is True
    found = rb.verification(certificate, path, ignore="id")
    assert not found and "columns" in str(found)
    assert rb.verify(certificate | {"reading": {"skip": "x"}}, path) is False


def test_a_proof_gives_the_rows_of_a_frame_from_which_some_were_dropped():
    frame = pd.DataFrame({"x": [None, 1, 2, 3], "y": list("baba")})
    with pytest.warns(rb.DataWarning):
        verdict = rb.check(frame, drop_incomplete=True)
    assert (verdict.rows, verdict.lines) == ([1, 2, 3], [1, 2, 3])


def test_labels_are_given_once():
    with pytest.raises(rb.DataError, match="not both"):
        rb.check(pd.DataFrame({"x": [1, 2], "y": [0, 1]}), [0, 1], label="y")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rb.train(XOR, max_iter=3), "train has no option 'max_iter'.* 'max_passes'"),
        (lambda: rb.train(XOR, holdut=0.2), "train .* 'holdout'"),
        (lambda: rb.trace(XOR, eta0=2), "trace .* 'rate'"),
        (lambda: rb.check(XOR, lable="y"), "check .* 'label'"),
        (lambda: rb.verify({}, XOR, sep=";"), "verify .* 'delimiter'"),
        (lambda: rb.max_margin(XOR, drop_incomplet=True), "max_margin .* 'drop_incomplete'"),
        (lambda: rb.train(XOR).predict(XOR, heder=True), "predict .* 'header'"),
    ],
)
def test_an_unknown_option_names_the_verb_and_the_nearest_option(call, message):
    with pytest.raises(TypeError, match=message) as caught:
        call()
    assert isinstance(caught.value, rb.DataError)


@pytest.mark.parametrize("estimator", [rb.Perceptron, rb.KernelPerceptron])
def test_predict_takes_a_saved_estimator(shell, write, estimator):
    frame, new = pd.DataFrame({"a": [0, 1, 8, 9], "b": [5, 5, 4, 4]}), [[9, 4], [0, 5]]
    for X, text in (frame, "id,b,a\n7,4,9\n8,5,0\n"), (frame.to_numpy(), "9,4\n0,5\n"):
        rb.save(model := estimator().fit(X, list("nnyy")), "m")
        out = shell("predict", "m", write(text), "--scores").stdout
        found = pd.read_csv(io.StringIO(out))
        want = model.decision_function(pd.DataFrame(new, columns=["a", "b"]) if X is frame else new)
        assert found.prediction.tolist() == ["y", "n"]
        assert found.score.tolist() == pytest.approx(want, rel=1e-5)
    error = shell("predict", "m", write("9,4\n0,?\n"), status=1).stderr
    assert "line 2, column 'column 2': the number is missing" in error


def test_python_writes_the_commands_predictions_and_tables(shell):
    rb.save(model := rb.train(IRIS), "m")
    rb.write_predictions(model, IRIS, "ours.csv", copy="all", scores=True)
    assert (
        Path("ours.csv").read_text() == shell("predict", "m", IRIS, "--copy=all", "--scores").stdout
    )
    assert rb.predict("m", IRIS).tolist() == model.predict(IRIS).tolist()
    shell("trace", THREE, "--table", "theirs.md", "--every", 2)
    rb.trace(THREE).save_table("ours.md", every=2)
    assert Path("ours.md").read_text() == Path("theirs.md").read_text()
