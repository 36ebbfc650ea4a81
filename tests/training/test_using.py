"""Explanations, small models, ONNX with categories, and `TablePerceptron`."""

import numpy as np
import onnx
import pandas as pd
import polars as pl
import pytest
from oracles import EXAMPLES, blobs, customers
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict

import rosenblatt as rb
from rosenblatt.features.encoder import Encoder

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")

MESSAGES = EXAMPLES / "messages.csv"


@pytest.mark.parametrize("classes", [2, 3])
def test_contributions_add_up_to_the_score_above_the_average_rows(classes):
    table, new = customers(300, 0, classes), customers(40, 1, classes).replace({"Aden": "Zug"})
    model = rb.train(table)
    lifts = (model.scores(new) - model.scores(table).mean(axis=0)).reshape(40, -1)
    reasons = model.explain(new, count=99)
    totals = [sum(value for _, value in own) for own in reasons]
    assert totals == pytest.approx(
        lifts[range(40), model.scores(new).reshape(40, -1).argmax(1)], abs=1e-3
    )
    for own, (_, row) in zip(reasons, new.iterrows(), strict=True):
        assert own == sorted(own, key=lambda pair: -abs(pair[1]))
        level = {"Zug": []}.get(
            row.town, [f"town={'(missing)' if pd.isna(row.town) else row.town}"]
        )
        assert {name for name, _ in own} == {*row[["age", "spend"]].dropna().index, *level}
    assert model.explain(new, 1) == [own[:1] for own in reasons]


def test_the_command_explains_texts_and_estimators(shell, write):
    shell("train", MESSAGES, "-o", "m")
    texts = ["Claim your free prize now", "zzzz"]
    shell("predict", "m", write("message\n" + "\n".join(texts)), "--explain", 2, "-o", "out.csv")
    found, want = pd.read_csv("out.csv"), rb.load("m").explain(texts, 2)
    assert list(found)[1:] == ["feature 1", "contribution 1", "feature 2", "contribution 2"]
    names, values = zip(*want[0], strict=True)
    assert tuple(found.iloc[0, 1::2]) == names
    assert tuple(found.iloc[0, 2::2]) == pytest.approx(values, rel=1e-5)
    assert want[1] == [] and found.iloc[1, 1:].isna().all()

    model = rb.Perceptron().fit(pd.DataFrame({"=a": [0, 1], "b": [1, 1]}), [0, 1])
    rb.save(model, "e")
    lines = shell("predict", "e", write("=a,b\n9,0\n"), "--explain", 5).stdout.splitlines()
    assert lines[1] == f"1,'=a,{9 * model.coef_[0, 0]:.6g},,"


@pytest.mark.parametrize(
    ("options", "form"), [({"kernel": "rbf"}, "kernel"), ({"keep": "vote"}, "vote")]
)
def test_only_a_linear_model_is_explained(options, form):
    with pytest.raises(rb.DataError, match=f"this has a {form}"):
        rb.train(customers(30), **options).explain(customers(3))


@pytest.mark.parametrize(
    "options", [{}, {"penalty": "l1"}, {"penalty": "elasticnet", "l1_ratio": 0.9}]
)
def test_terms_are_left_out_only_if_no_score_changes(options, monkeypatch, tmp_path):
    table = pd.read_csv(MESSAGES).assign(
        again=lambda t: t.message[::-1].tolist(), n=lambda t: t.index
    )
    rb.save(rb.train(table, "kind", alpha=0.05, **options), tmp_path / "m")
    monkeypatch.setattr(Encoder, "pruned", lambda encoder, w: (encoder, w))
    small, whole = rb.load(tmp_path / "m"), rb.train(table, "kind", alpha=0.05, **options)
    assert small.scores(table) == pytest.approx(whole.scores(table), abs=1e-6)
    assert whole.train_accuracy > 0.8
    if options:
        assert small.weights[1:].all() and len(small.features) < len(whole.features) / 3


def test_a_penalty_that_removes_every_term_leaves_a_model(tmp_path):
    rb.save(rb.train(MESSAGES, penalty="l1", alpha=100), tmp_path / "m")
    assert len(set(rb.load(tmp_path / "m").scores(["free prize", "see you"]))) == 1


def run_onnx(model, table):
    onnxruntime = pytest.importorskip("onnxruntime", reason="it has no build for this Python")
    onnx.checker.check_model(graph := rb.to_onnx(model), full_check=True)
    session, inputs = onnxruntime.InferenceSession(graph.SerializeToString()), {}
    for port in session.get_inputs():
        cells, words = table[[port.name]], port.type == "tensor(string)"
        inputs[port.name] = cells.fillna("").to_numpy(object) if words else cells.to_numpy("f4")
    return session.run(None, inputs)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("gaps", [True, False])
@pytest.mark.parametrize("columns", ["age,spend,town", "town"])
def test_onnx_takes_categories_gaps_and_unseen_levels(classes, gaps, columns):
    table, new = customers(300, 0, classes), customers(100, 1, classes)
    new.loc[:7, "town"] = "Zug", "?", "NA", " Cork", " BAKU ", "aden", "CORK.", " ?"
    model = rb.train(table if gaps else table.dropna(), columns=columns, probabilities=True)
    label, scores, probabilities = run_onnx(model, new)
    assert label.tolist() == model.predict(new).tolist()
    assert scores.squeeze() == pytest.approx(model.scores(new), abs=1e-4)
    assert probabilities == pytest.approx(model.probabilities(new), abs=1e-5)


def test_a_column_may_have_the_name_of_an_output():
    names = {"age": "scores", "spend": "constant 0", "town": "label"}
    table = customers(100).rename(columns=names)
    assert run_onnx(model := rb.train(table), table)[0].tolist() == model.predict(table).tolist()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [(["--kernel", "rbf"], "has a kernel"), (["--keep", "vote"], "has a vote"), ([], "'message'")],
)
def test_what_cannot_be_exported_is_refused_before_training(
    shell, monkeypatch, tmp_path, flags, cause
):
    monkeypatch.setattr("rosenblatt.training.reading.parse_all", None)
    said = shell("train", MESSAGES, "--onnx", "m.onnx", "-o", "m", *flags, status=1).stderr
    assert "ONNX" in said and cause in said and not list(tmp_path.iterdir())


def test_a_table_perceptron_in_scikit_learns_folds_is_train():
    table, folds = customers(200), StratifiedKFold(3)
    X, y, options = (
        table.drop(columns="buys"),
        table.buys,
        {"class_weight": "balanced", "probabilities": True},
    )
    found = cross_val_predict(rb.TablePerceptron(**options), X, y, cv=folds, method="predict_proba")
    for seen, held in folds.split(X, y):
        assert found[held] == pytest.approx(
            rb.train(table.iloc[seen], **options).probabilities(X.iloc[held])
        )
    search = GridSearchCV(
        rb.TablePerceptron(penalty="l1"), {"alpha": [10, 1e-4]}, scoring="roc_auc"
    )
    assert search.fit(X, y).best_params_ == {"alpha": 1e-4}
    assert search.best_estimator_.feature_names_in_.tolist() == list(X)
    assert not hasattr(search, "predict_proba")


@pytest.mark.parametrize(
    "labels",
    [["pos", "neg"], ["+", "-"], ["10", "9", "NA"], [10, 9, 2], [True, False], [0.5, 1.5]],
    ids=str,
)
@pytest.mark.parametrize(
    "make", [np.array, list, pd.DataFrame, lambda X: pl.DataFrame(X, ["y", "b"])]
)
def test_its_columns_follow_scikit_learns_sorted_classes(labels, make):
    X, codes = blobs(60, 2, len(labels), spread=0.02)
    X, y = make(X), np.array(labels)[codes]
    model = rb.TablePerceptron(probabilities=True).fit(X, y)
    scores = model.decision_function(X)
    assert model.classes_.tolist() == sorted(labels) and model.predict(X).tolist() == y.tolist()
    for chosen in (
        model.predict_proba(X).argmax(1),
        scores.argmax(1) if scores.ndim == 2 else 1 * (scores > 0),
    ):
        assert model.classes_[chosen].tolist() == y.tolist()


def test_it_takes_texts_and_weights_and_is_calibrated_like_the_other_estimators():
    table = pd.read_csv(MESSAGES)
    weights = np.arange(len(table)) % 3
    model = rb.TablePerceptron().fit(table.message.tolist(), table.kind, weights)
    want = rb.train(table, "kind", weights=weights).scores(table)
    assert model.decision_function(table.message).tolist() == want.tolist()
    X, y = blobs(120, 2, spread=0.02)
    for inner in rb.TablePerceptron(), rb.Perceptron(), rb.KernelPerceptron():
        assert CalibratedClassifierCV(inner, cv=3).fit(X, y).score(X, y) == 1


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        ([[1], [2], [3]], ["a", "A", "b"], "too few classes"),
        ([[1], [2], [3]], [0, 1], "3 rows, but y has 2"),
        ([[1], [2]], [0, None], "row 1: the label is missing"),
        (MESSAGES, [0, 1], "use train"),
    ],
)
def test_it_refuses_labels_that_it_would_misread(X, y, cause):
    with pytest.raises(rb.DataError, match=cause):
        rb.TablePerceptron().fit(X, y)


def test_it_refuses_rows_of_another_width_and_stands_for_its_model(tmp_path):
    X, y = blobs(30, 2)
    model = rb.TablePerceptron().fit(X, np.uint64([3, 2**64 - 1])[y])
    with pytest.raises(ValueError, match="X has 3 features"):
        model.predict(np.column_stack([y, X]))
    table = customers(50)
    model.fit(table.drop(columns="buys"), table.buys)
    rb.save(model, tmp_path / "m")
    for found in (
        rb.predict(model, table),
        rb.predict(tmp_path / "m", table),
        run_onnx(model, table)[0],
    ):
        assert found.tolist() == model.predict(table).tolist()
    assert rb.train(table, resume=model).record.earlier_rows == 50


def test_onnx_warns_of_numbers_that_float32_would_blur():
    model = rb.train({"time": [1.7e9, 1.7e9 + 9], "y": [0, 1]})
    with pytest.warns(rb.DataWarning, match="'time' will lose digits.*Leave dtype out"):
        rb.to_onnx(model, dtype="float32")


def test_without_l1_a_term_of_weight_0_stays_since_it_shortens_the_others():
    table = {"text": ["good", "bad", "good indeed"], "y": [1, 0, 1]}
    model = rb.train(table, text="text", margin=0, shuffle=False)
    assert model.weights[model.features.index("text: indeed")] == 0
    short, long = model.scores(["good", "good indeed"])
    assert short > long
