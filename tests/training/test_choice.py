"""`expand`: which features a model gets, and that everything works with them."""

import dask.dataframe as dd
import numpy as np
import onnx
import pandas as pd
import pytest
from oracles import bookings, customers, patients
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import brier_score_loss

import rosenblatt as rb
from rosenblatt.features import parsing
from rosenblatt.training import judging, learning, sample

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")

TABLE, NEW = patients(1500), patients(3000, seed=1)
BOOKED = bookings(800)


@pytest.fixture(scope="module")
def model():
    return rb.train(TABLE)


def kinds(model):
    return {term.kind for term in model.encoder.terms}


def accuracy(model, rows=NEW):
    return np.mean(model.predict(rows) == rows.iloc[:, -1])


def test_each_name_adds_its_terms_and_auto_says_what_it_gained(model):
    plain, curves, pairs = (rb.train(TABLE, expand=x) for x in ("none", "curves", "pairs"))
    assert kinds(plain) == {"numbers", "levels"}
    assert kinds(curves) - kinds(plain) == {"gap", "curve", "codes"}
    assert kinds(pairs) - kinds(curves) == {"pair"}
    assert [x.expand for x in (plain, curves, pairs, model)] == ["none", "curves", "pairs", "pairs"]
    assert accuracy(plain) + 0.1 < accuracy(curves) < accuracy(model) - 0.05
    chosen = model.record.chosen
    assert f"the AUC from {chosen.plain:.3f} to {chosen.best:.3f}" in str(model)


@pytest.mark.parametrize("classes", [2, 3])
def test_it_is_as_accurate_as_boosting(classes):
    table, new = patients(1500, 0, classes), patients(3000, 1, classes)
    X, unseen = (x.drop(columns="state").astype({"drug": "category"}) for x in (table, new))
    peer = HistGradientBoostingClassifier(max_iter=50).fit(X, table.state)
    assert accuracy(rb.train(table), new) > peer.score(unseen, new.state)


def test_xor_is_learned_by_changing_the_features():
    a, b = np.random.default_rng(0).integers(0, 2, (2, 400))
    model = rb.train({"a": a, "b": b, "y": a ^ b})
    assert (model.expand, model.train_accuracy) == ("pairs", 1)
    textbook = {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 1, 1, 0]}
    assert rb.train(textbook, expand="pairs").train_accuracy == 1


@pytest.mark.parametrize("seed", range(5))
def test_a_linear_table_stays_plain(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(2000, 6))
    table = pd.DataFrame(X).assign(y=X @ rng.normal(size=6) + rng.logistic(size=2000) > 0)
    model = rb.train(table)
    assert model.expand == "none" and "Kept the columns plain" in str(model)
    assert model.weights.tolist() == rb.train(table, expand="none").weights.tolist()


def test_a_table_too_small_to_tell_stays_plain():
    assert rb.train(TABLE[:199]).expand == "none"
    few = pd.concat([TABLE[TABLE.state == "fine"], TABLE[TABLE.state == "ill"][:9]])
    assert rb.train(few).record.chosen.too_small


def test_no_held_out_row_and_no_row_of_a_fold_takes_part_in_its_choice(monkeypatch):
    choose, judge, seen, judged = learning.choose, judging.Judge.__call__, [], []

    def choosing(sample, *rest):
        seen.append(set(sample.part.numbers_of(("noise",))[0]))
        return choose(sample, *rest)

    def scoring(self, part, *rest):
        judged.append(set(part.numbers_of(("noise",))[0]))
        return judge(self, part, *rest)

    monkeypatch.setattr(learning, "choose", choosing)
    monkeypatch.setattr(judging.Judge, "__call__", scoring)
    rb.train(TABLE[:600], holdout=0.25, cv=3)
    (final, *chosen_on), (*folds, held) = seen, judged
    assert len(held) + len(final) == len(held | final) == 600
    assert [final - fold for fold in folds] == chosen_on


def test_test_rows_change_nothing(model):
    assert rb.train(TABLE, test=NEW).weights.tolist() == model.weights.tolist()


def test_the_choice_is_on_a_bounded_sample_however_the_rows_are_cut(monkeypatch, write):
    monkeypatch.setattr(sample, "MOST_ROWS", 1000)
    whole = rb.train(NEW)
    assert whole.record.chosen.n_rows == pytest.approx(1000, rel=0.1)
    monkeypatch.setattr(parsing, "EXPANDED_ROWS", 700)
    for source in write(NEW.to_csv(index=False)), dd.from_pandas(NEW, 3):
        own = rb.train(source)
        assert (own.features, own.n_rows) == (whole.features, len(NEW))
        assert accuracy(own, TABLE) == pytest.approx(accuracy(whole, TABLE), abs=0.02)


def test_folds_and_probabilities_tell_the_truth():
    model = rb.train(TABLE, cv=3, probabilities=True)
    assert model.metrics["accuracy"] == pytest.approx(accuracy(model), abs=0.04)
    chances, ill = model.probabilities(NEW)[:, 1], NEW.state == "ill"
    assert brier_score_loss(ill, chances) == pytest.approx(model.metrics["brier"], abs=0.03)
    assert chances.mean() == pytest.approx(ill.mean(), abs=0.03)


def test_a_resumed_model_keeps_its_terms_and_adds_new_codes(model, tmp_path):
    rb.save(model, tmp_path / "m")
    later = patients(1500, seed=2).replace({"clinic": {100: 500}})
    resumed = rb.train(later, resume=tmp_path / "m")
    assert set(resumed.features) - set(model.features) == {"clinic=500"}
    assert resumed.expand == "pairs" and accuracy(resumed) > accuracy(model) - 0.01
    with pytest.raises(rb.DataError, match="keeps its features"):
        rb.train(later, resume=model, expand="none")


def test_dates_and_names_resume_and_go_in_parts(monkeypatch):
    first, new = rb.train(BOOKED), bookings(2000, seed=1)
    assert "pieces" in kinds(first) and accuracy(first, new) > 0.85
    assert accuracy(rb.train(bookings(800, seed=2), resume=first), new) > 0.85
    assert rb.train(dd.from_pandas(BOOKED, 2)).features == first.features


def test_a_list_of_names_alone_is_a_table():
    model = rb.train({"name": BOOKED.guest, "slavic": BOOKED.guest.str.endswith("ov")})
    assert model.predict(["Petrov", "Jackson"]).tolist() == [True, False]
    assert model.explain(["Petrov"], 1)[0][0][0].startswith("name: …ov")


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("columns", [None, "age,dose,weight,clinic"])
def test_onnx_takes_curves_gaps_codes_and_pairs(classes, columns):
    onnxruntime = pytest.importorskip("onnxruntime", reason="it has no build for this Python")
    model = rb.train(patients(1500, 0, classes), columns=columns, expand="pairs")
    assert {"curve", "gap", "codes", "pair"} < kinds(model)
    new = NEW[:300].astype({"clinic": float})
    new.loc[:3, "clinic"], new.loc[4, "drug"] = (np.nan, 7, 110.5, 1e30), "other"
    new.loc[5:6, ["age", "dose"]] = [[np.nan, np.nan], [-500, 500]]
    onnx.checker.check_model(graph := rb.to_onnx(model, dtype="float64"), full_check=True)
    inputs = {name: new[[name]].to_numpy() for name in new.columns[:-1]}
    if columns:
        inputs = {"X": new[[column.name for column in model.schema.features]].to_numpy()}
    _, scores = onnxruntime.InferenceSession(graph.SerializeToString()).run(None, inputs)
    want = model.scores(new)
    assert scores.reshape(want.shape) == pytest.approx(want, rel=1e-4, abs=1e-3)


def test_what_onnx_cannot_take_is_refused_or_not_chosen(tmp_path):
    for unused, cause in ("guest", "the dates of 'when'"), ("when", "pieces of words in 'guest'"):
        with pytest.raises(rb.DataError, match=cause):
            rb.to_onnx(rb.train(BOOKED, ignore=unused))
    model = rb.train(BOOKED, onnx=tmp_path / "m.onnx")
    assert (tmp_path / "m.onnx").exists() and set(model.encoder.columns) == {"x"}


def test_the_command_and_the_estimator_take_expand(shell, write):
    path = write(TABLE.to_csv(index=False))
    assert shell("train", path, "--expand", "curves", "--json").json["expand"] == "curves"
    fitted = rb.TablePerceptron(expand="none").fit(TABLE.iloc[:, :-1], TABLE.state)
    assert fitted.model_.expand == "none"
    with pytest.raises(rb.DataError, match="expand"):
        rb.train(customers(50), expand="splines")
