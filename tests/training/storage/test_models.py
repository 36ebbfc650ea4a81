import io
import json
import zipfile
from contextlib import suppress

import numpy as np
import onnx
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import FIXTURES, blobs, bookings, patients
from scipy import sparse
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rosenblatt as rb

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

X, y = blobs(60, 3, 3)
TABLE = pd.DataFrame(X, columns=list("abc")).assign(
    shade=np.where(X[:, 0] > 0, "dark", "light"),
    note=[f"this is row {i} of kind {k}" for i, k in enumerate(y)],
    y=np.array(["ant", "bee", "猫"])[y],
)
KINDS = {
    "table": lambda: (rb.train(TABLE, holdout=0.2), TABLE),
    "table-vote": lambda: (rb.train(TABLE, keep="vote", max_passes=2), TABLE),
    "table-kernel": lambda: (rb.train(TABLE, kernel="rbf", ignore="note"), TABLE),
    "perceptron": lambda: (rb.Perceptron(class_weight={0: 2}).fit(X, y), X),
    "perceptron-named": lambda: (
        rb.Perceptron().fit(TABLE[["a", "b"]], TABLE.y),
        TABLE[["a", "b"]],
    ),
    "perceptron-vote": lambda: (
        rb.Perceptron(keep="vote", max_iter=3).fit(sparse.csr_array(X), y > 0),
        X,
    ),
    "kernel": lambda: (rb.KernelPerceptron("poly").fit(np.float32(X), y.astype(str)), X),
    "precomputed": lambda: (
        rb.KernelPerceptron("precomputed", max_iter=5).fit(X @ X.T, y),
        X @ X.T,
    ),
}
LATER_KINDS = {
    "table-folds": lambda: (
        rb.train(
            TABLE, cv=2, holdout=0.2, probabilities=True, class_weight={"ant": 2}, max_passes=5
        ),
        TABLE,
    ),
    "table-l1-resumed": lambda: (
        rb.train(
            TABLE[30:],
            resume=rb.train(TABLE[:30], positive="bee", penalty="l1", alpha=0.02),
            max_passes=5,
        ),
        TABLE,
    ),
    "perceptron-sparse": lambda: (rb.Perceptron(penalty="l1", max_iter=5).fit(X, y).sparsify(), X),
    "kernel-bound": lambda: (rb.KernelPerceptron(bound=2).fit(X, y), X),
}
WRITTEN = bookings(300).assign(when=lambda table: table.when.dt.strftime("%d/%m/%Y %H:%M"))
RARE = np.arange(150) % 10 == 0
VISITS = patients(300).assign(n=0.5, ward=np.arange(300) // 10, day=np.arange(300))
CELLS = pd.DataFrame({"plan": list("aabbc"), "n": [90, 10, 30, 70, 20], "left": [0, 1, 0, 1, 1]})
NEWEST_KINDS = {
    "table-terms": lambda: (rb.train(TABLE.assign(a=TABLE.a.where(y > 0)), max_passes=5), TABLE),
    "table-pruned": lambda: (rb.train(TABLE, penalty="l1", alpha=0.01, max_passes=5), TABLE),
    "table-pairs": lambda: (rb.train(patients(1000), expand="pairs"), patients(60, 1)),
    "table-dates-names": lambda: (rb.train(WRITTEN), WRITTEN),
    "table-balance": lambda: (rb.train(patients(150).assign(state=RARE)), patients(60, 1)),
    "table-updated": lambda: (
        rb.train(
            VISITS,
            "state",
            resume=rb.train(patients(150, 2)),
            test=VISITS[280:].assign(dose=lambda table: table.dose + table.index % 2),
            cv=2,
            half_life=200,
            weights="n",
            group="ward",
            time="day",
        ),
        patients(60, 1),
    ),
    "table-counts": lambda: (rb.train(CELLS, weights="n", probabilities=True), CELLS),
    "perceptron-fading": lambda: (rb.Perceptron(half_life=9).partial_fit(X, y, [0, 1, 2]), X),
    "perceptron-units": lambda: (rb.Perceptron(max_iter=5).fit(X * [1, 1, 99], y), X),
}
SAVED, SAVED_2, SAVED_3 = (FIXTURES / f"models-{version}" for version in (1, 2, 3))
FOLDERS = dict.fromkeys([*KINDS, "libsvm"], SAVED) | dict.fromkeys(LATER_KINDS, SAVED_2)
FOLDERS |= dict.fromkeys([*NEWEST_KINDS, "indices"], SAVED_3)
KINDS |= LATER_KINDS | NEWEST_KINDS


def expected(name):
    return json.loads((FOLDERS[name] / "expected.json").read_text(encoding="utf-8"))[name]


def facts(model):
    if not isinstance(model, rb.Model):
        return repr(model)
    folds = model.record.folds
    return model.to_dict(suspects=5 if folds and folds.suspects else None)


def scores(model, rows):
    return model.scores(rows) if isinstance(model, rb.Model) else model.decision_function(rows)


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_model_opens_whole(tmp_path, kind):
    model, rows = KINDS[kind]()
    rb.save(model, tmp_path / "first")
    loaded = rb.load(tmp_path / "first")
    assert (type(loaded), str(loaded), facts(loaded)) == (type(model), str(model), facts(model))
    assert scores(loaded, rows).tolist() == scores(model, rows).tolist()
    assert loaded.predict(rows).tolist() == model.predict(rows).tolist()
    rb.save(loaded, tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


@pytest.mark.parametrize("name", FOLDERS)
def test_a_model_of_each_format_still_gives_its_predictions(name, write):
    known = expected(name)
    model, rows = rb.load(FOLDERS[name] / f"{name}.model"), known["rows"]
    rows = write(rows) if isinstance(rows, str) else rows
    assert model.predict(rows).tolist() == known["predictions"]
    assert scores(model, rows) == pytest.approx(np.array(known["scores"]), rel=1e-4, abs=1e-4)


@pytest.mark.parametrize("name", FOLDERS)
def test_a_model_of_each_format_scores_the_same_when_saved_again(name, write, tmp_path):
    model, rows = rb.load(FOLDERS[name] / f"{name}.model"), expected(name)["rows"]
    rows = write(rows) if isinstance(rows, str) else rows
    rb.save(model, tmp_path / "m")
    assert scores(rb.load(tmp_path / "m"), rows).tolist() == scores(model, rows).tolist()


@pytest.mark.parametrize("name", ["table", "table-folds", "table-terms"])
def test_a_model_of_each_format_resumes_and_shows_its_columns(name):
    old = rb.load(FOLDERS[name] / f"{name}.model")
    resumed = rb.train(TABLE, resume=old)
    assert resumed.expand == old.expand == "none" and resumed.train_accuracy > 0.95
    assert set(dict(old.importance())) == set(dict(resumed.importance())) == {*TABLE} - {"y"}
    assert len(list(old.effects)) == 5


@pytest.mark.parametrize(
    ("term", "change", "cause"),
    [
        (0, {"kind": "splines"}, "no term 'splines'"),
        (0, {"columns": ["a", "b", "shade"]}, "numbers are misdescribed"),
        (1, {"levels": ["dark"]}, "levels are misdescribed"),
    ],
)
def test_a_term_that_is_unknown_or_unsound_is_named(write, term, change, cause):
    with pytest.raises(rb.DataError, match=cause):
        rb.load(
            write(rewritten("table-terms", lambda meta, _: meta["encoder"][term].update(change)))
        )


def test_a_loaded_estimator_goes_on_learning_where_it_was(tmp_path):
    model = rb.Perceptron().partial_fit(X, y, classes=[0, 1, 2])
    rb.save(model, tmp_path / "m")
    loaded = rb.load(tmp_path / "m")
    assert loaded.partial_fit(X, y).coef_.tolist() == model.partial_fit(X, y).coef_.tolist()


def test_a_failed_save_leaves_the_earlier_file(write, tmp_path):
    path = write("earlier", "m")
    with pytest.raises(rb.DataError, match="callable kernel"):
        rb.save(rb.KernelPerceptron(lambda A, B: A @ B.T, max_iter=1).fit(X, y), path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("earlier", [path])


def rewritten(name, change):
    arrays = dict(np.load(FOLDERS[name] / f"{name}.model"))
    meta = json.loads(arrays["meta"].tobytes())
    change(meta, arrays)
    arrays["meta"] = np.frombuffer(json.dumps(meta).encode(), np.uint8)
    np.savez_compressed(stream := io.BytesIO(), **arrays)
    return stream.getvalue()


def test_a_newer_format_is_named(write):
    with pytest.raises(rb.DataError, match="newer release, in format 4"):
        rb.load(write(rewritten("table", lambda meta, _: meta.update(version=4))))


def test_a_pickle_inside_is_refused(write):
    with pytest.raises(rb.DataError, match="damaged"):
        rb.load(write(rewritten("table", lambda _, arrays: arrays.update(w=np.array([print])))))


def test_a_file_that_unpacks_too_far_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "m", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("meta.npy", bytes(2**26 + 1))
    with pytest.raises(rb.DataError, match="past the limit"):
        rb.load(tmp_path / "m")


@settings(max_examples=300)
@given(st.sampled_from(list(KINDS)), st.data())
def test_damaged_bytes_give_our_own_error_or_the_same_model(tmp_path_factory, name, data):
    whole = (FOLDERS[name] / f"{name}.model").read_bytes()
    at = data.draw(st.integers(0, len(whole) - 1))
    tail = data.draw(st.binary(min_size=1, max_size=1)) + whole[at + 1 :]
    path = tmp_path_factory.getbasetemp() / "damaged.model"
    path.write_bytes(whole[:at] + tail * data.draw(st.booleans()))
    with suppress(rb.DataError):
        rb.save(rb.load(path), path)
        rb.save(rb.load(FOLDERS[name] / f"{name}.model"), intact := path.with_name("intact.model"))
        assert path.read_bytes() == intact.read_bytes()


def leaves(value):
    items = value.items() if isinstance(value, dict) else enumerate(value[:3])
    for key, item in items:
        yield value, key
        if isinstance(item, dict | list):
            yield from leaves(item)


@settings(max_examples=400)
@given(st.sampled_from(list(KINDS)), st.data())
def test_altered_contents_give_only_our_own_errors(tmp_path_factory, name, data):
    def change(meta, arrays):
        if data.draw(st.booleans()):
            holder, key = data.draw(st.sampled_from(list(leaves(meta))))
            holder[key] = data.draw(st.sampled_from([None, -1, 10**9, "x", [], {}, [[1]], 0.5]))
        else:
            key = data.draw(st.sampled_from(sorted(arrays)))
            array = arrays[key]
            arrays[key] = data.draw(
                st.sampled_from([array[:-1], array[None], array * np.nan, array * 99])
            )

    path = tmp_path_factory.getbasetemp() / "altered.model"
    path.write_bytes(rewritten(name, change))
    rows = expected(name)["rows"]
    with suppress(rb.DataError):
        model = rb.load(path)
        assert len(model.predict(rows)) == 5 and facts(model) and str(model)


@pytest.mark.parametrize("labels", [y, y > 0, TABLE.y, np.minimum(y, 1) + 0.5])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_onnxruntime_gives_our_predictions(tmp_path, labels, dtype):
    onnxruntime = pytest.importorskip("onnxruntime", reason="it has no build for this Python")
    rows = (X * [1, 100, 0.01] + 7).astype(dtype)
    gappy = np.where(np.arange(3) == np.arange(60)[:, None], np.nan, rows).astype(dtype)
    table = pd.DataFrame(rows).assign(y=labels)
    for model, inputs in (rb.Perceptron().fit(rows, labels), rows), (rb.train(table), gappy):
        onnx.checker.check_model(rb.to_onnx(model, tmp_path / "m.onnx", dtype), full_check=True)
        label, found = onnxruntime.InferenceSession(tmp_path / "m.onnx").run(None, {"X": inputs})
        want = scores(model, inputs)
        assert label.tolist() == model.predict(inputs).tolist()
        assert found.reshape(want.shape) == pytest.approx(want, abs=1e-5 * abs(want).max())


@pytest.mark.parametrize("kind", ["table", "kernel", "perceptron-vote"])
def test_onnx_refuses_text_and_what_is_not_linear(kind):
    with pytest.raises(rb.DataError, match="ONNX"):
        rb.to_onnx(rb.load(SAVED / f"{kind}.model"))


def test_onnx_names_the_type_that_it_cannot_export():
    pipeline = make_pipeline(StandardScaler(), rb.Perceptron()).fit(X, y)
    for model, name in (pipeline, "Pipeline"), (rb.Perceptron(), "Perceptron that is not fitted"):
        with pytest.raises(rb.DataError, match=name):
            rb.to_onnx(model)


@pytest.mark.parametrize("dtype", ["T", "U", "O", "?", "u8", "f2", "M8[ns]", "M8[D]", "m8[s]"])
def test_labels_of_any_of_numpys_types_are_saved_as_they_are(tmp_path, dtype):
    model = rb.Perceptron().fit(X, (y > 0).astype(int).astype(dtype))
    rb.save(model, tmp_path / "m")
    found, want = rb.load(tmp_path / "m").predict(X), model.predict(X)
    assert (found.tolist(), found.dtype.kind) == (want.tolist(), want.dtype.kind)


def test_a_file_of_format_1_with_labels_of_stringdtype_opens():
    model = rb.load(SAVED / "perceptron-stringdtype.model")
    assert model.predict([[0], [9]]).tolist() == ["low", "high"]


def test_files_with_the_optional_parts_of_format_1_open_whole():
    a, b, new = rb.load(SAVED / "table-shares.model").scores({"c": ["a", "b", "new"]})
    assert a < 0 < b and new == pytest.approx(0.75 * a + 0.25 * b, rel=1e-5)
    scale = rb.load(SAVED / "perceptron-scale.model").fit_.learner.scale
    assert (scale.importance.mean, scale.size.row) == pytest.approx((0.2, (18 + 25 + 2) / 3))


@pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")
def test_onnx_takes_the_models_marks_as_missing():
    onnxruntime = pytest.importorskip("onnxruntime", reason="it has no build for this Python")
    model = rb.train({"x": [1, 2, -9, 5], "y": [0, 0, 1, 1]}, missing=[-9, 99.9])
    rows = np.float32([[-9], [99.9], [np.nan], [7]])
    session = onnxruntime.InferenceSession(rb.to_onnx(model).SerializeToString())
    found = session.run(["scores"], {"X": rows})[0].ravel()
    assert found == pytest.approx(model.scores(rows), abs=1e-5) and found[0] == found[2] != found[3]


@pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")
def test_a_file_with_marks_and_a_list_opens_whole():
    model = rb.load(SAVED / "table-marks-lists.model")
    marked, empty, other = model.scores({"v": [[-9, 2], [None, 2], [0, 2]]})
    assert model.features == ["v[0]", "v[1]"] and marked == empty != other


def test_files_of_format_2_keep_their_metrics_probabilities_and_choices():
    model, known = rb.load(SAVED_2 / "table-folds.model"), expected("table-folds")
    assert model.probabilities(known["rows"]) == pytest.approx(
        np.array(known["probabilities"]), abs=1e-5
    )
    assert (model.metrics["auc"], model.metrics["cv"]["brier"]) == pytest.approx(
        (known["auc"], known["brier"])
    )
    assert (model.suspects(5), model.record.choices.class_weight) == (known["suspects"], {"ant": 2})
    record = rb.load(SAVED_2 / "table-l1-resumed.model").record
    assert (record.earlier_rows, record.choices.penalty.l1) == (30, 0.02)


def test_a_model_of_format_1_has_the_metrics_that_its_counts_give():
    found = (model := rb.load(SAVED / "table.model")).metrics
    assert (found["rows"], found["accuracy"], found["auc"]) == ("unseen", model.test_accuracy, None)


@pytest.mark.parametrize(("mean", "spread"), [(1e6, 0.05), (1e5, 0.01), (1e3, 1e-4), (50, 3)])
def test_an_estimators_graph_takes_the_digits_that_its_answers_need(mean, spread, tmp_path):
    onnxruntime = pytest.importorskip("onnxruntime", reason="it has no build for this Python")
    unit = np.random.default_rng(0).normal(size=(500, 2))
    rows = unit * [spread, 1] + [mean, 0]
    rb.save(rb.Perceptron().fit(rows, unit @ [1, 0.3] > 0), tmp_path / "m")
    model = rb.load(tmp_path / "m")
    session = onnxruntime.InferenceSession(rb.to_onnx(model).SerializeToString())
    dtype = {"tensor(float)": np.float32, "tensor(double)": np.float64}[
        session.get_inputs()[0].type
    ]
    assert (session.run(["label"], {"X": rows.astype(dtype)})[0] == model.predict(rows)).all()
    assert (dtype == np.float32) == (mean == 50)
