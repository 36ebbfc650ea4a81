"""Metrics, folds, suspects and probabilities, against scikit-learn's own measures."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import GRID, blobs, customers
from sklearn import datasets, metrics
from sklearn.linear_model import LogisticRegression

import rosenblatt as rb
from rosenblatt.core.strata import dealt
from rosenblatt.io import sources
from rosenblatt.training import metrics as tally
from rosenblatt.training import record as suspects

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")]


def doubts(*arguments, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        rb.train(*arguments, **options)
    return " ".join(str(x.message) for x in caught if str(x.message).startswith("The model"))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("rows", ["training", "test"])
def test_the_metrics_are_scikit_learns(classes, rows):
    seen, unseen = customers(400, 0, classes), customers(300, 1, classes)
    model = rb.train(seen, test=unseen if rows == "test" else None, probabilities=rows == "test")
    table, found = unseen if rows == "test" else seen, model.metrics
    y, chosen, scores = table.buys, model.predict(table), model.scores(table)
    precision, recall, *_ = metrics.precision_recall_fscore_support(y, chosen, zero_division=np.nan)
    precision = [None if np.isnan(x) else x for x in precision]  # Of a class that is never chosen
    if classes == 2:
        auc = metrics.roc_auc_score(y, scores)
    else:
        leads = [scores[:, k] - np.delete(scores, k, 1).max(axis=1) for k in range(3)]
        auc = np.mean(
            [metrics.roc_auc_score(y == c, s) for c, s in zip(model.classes, leads, strict=True)]
        )
    brier = None
    if rows == "test":
        squares = (model.probabilities(table) - pd.get_dummies(y)) ** 2
        brier = (squares.yes if classes == 2 else squares.sum(axis=1)).mean()
    want = {
        "accuracy": metrics.accuracy_score(y, chosen),
        "baseline": y.value_counts(normalize=True).max(),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, chosen),
        "auc": auc,
        "brier": brier,
        "precision": precision,
        "recall": recall,
    }
    assert (found["rows"], found["n_rows"]) == (rows, len(table))
    for name, value in want.items():
        assert found[name] == pytest.approx(value), name
    assert json.loads(json.dumps(model.to_dict(), allow_nan=False))["metrics"] == found


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 4), st.booleans()), min_size=1, max_size=30))
def test_auc_counts_ordered_pairs_and_half_of_the_ties(rows):
    model = rb.train({"x": [0, 4], "y": [False, True]}, test=[list(row) for row in rows])
    pairs = [(a > b) + (a == b) / 2 for a, yes in rows for b, other in rows if yes and not other]
    assert model.metrics["auc"] == (pytest.approx(np.mean(pairs)) if pairs else None)


def test_each_threshold_does_what_its_row_says():
    unseen = customers(500, 1)
    model = rb.train(customers(500), test=unseen, probabilities=True)
    y, table = unseen.buys == "yes", model.metrics["thresholds"]
    assert len(table) > 5 and table[-1]["recall"] >= 0.99
    for row in table:
        said = model.predict(unseen, threshold=row["probability"] - 1e-9) == "yes"
        assert said.tolist() == (model.scores(unseen) >= row["score"]).tolist()
        found = said[y].mean(), y[said].mean(), said[~y].mean()
        assert found == pytest.approx((row["recall"], row["precision"], row["false_positive_rate"]))


def noisy_notes(n, seed):
    """Two words in each tell a little. The others are so rare that they can be memorised."""
    rng = np.random.default_rng(seed)
    y = rng.random(n) < 0.4
    words = np.column_stack(
        [rng.integers(12, size=(n, 2)) + 4 * y[:, None], rng.integers(20, 10**5, size=(n, 6))]
    )
    return pd.DataFrame({"note": [" ".join(f"w{x}" for x in row) for row in words], "y": y})


def test_thresholds_curves_and_the_brier_score_come_from_the_folds_of_the_calibration(tmp_path):
    model, new = rb.train(noisy_notes(2000, 0), probabilities=True), noisy_notes(5000, 1)
    found, chances = model.metrics, model.probabilities(new)[:, 1]
    assert model.train_accuracy > 0.99 and (found["rows"], found["n_rows"]) == ("folds", 2000)
    for row in found["thresholds"]:
        assert np.mean(chances[new.y] >= row["probability"]) == pytest.approx(
            row["recall"], abs=0.06
        )
    assert found["brier"] == pytest.approx(np.mean((chances - new.y) ** 2), abs=0.02)
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(new.y, chances), abs=0.03)
    rb.save(model, tmp_path / "m")
    assert rb.load(tmp_path / "m").metrics == found
    with pytest.raises(rb.DataError, match="train with --cv"):
        model.suspects()


def test_one_fold_is_enough_to_calibrate_many_rows(tmp_path):
    rb.save(rb.train(np.column_stack(blobs(12_000, 2)), probabilities=True), tmp_path / "m")
    model = rb.load(tmp_path / "m")
    model.to_html(tmp_path / "p.html")
    assert model.metrics["n_rows"] == 2400 and "On the unseen rows of 1 fold:" in str(model)


def test_many_rows_are_sampled_alike_however_they_are_cut(monkeypatch, write):
    table = customers(4000)
    exact = rb.train(table, margin=0, shuffle=False, max_passes=3).metrics
    monkeypatch.setattr(tally, "MAX_ROWS", 700)
    monkeypatch.setattr(sources, "HEAD_BYTES", 1)
    for k in range(8):
        folder = write(table[500 * k :][:500].to_csv(index=False), f"parts/{k}.csv").parent
    whole, cut = (
        rb.train(x, margin=0, shuffle=False, max_passes=3).metrics for x in (table, folder)
    )
    assert whole["auc"] == pytest.approx(cut["auc"], abs=1e-6) and whole["auc"] != exact["auc"]
    assert whole["auc"] == pytest.approx(exact["auc"], abs=0.02)
    assert whole["recall"] == exact["recall"]
    assert whole["thresholds"][2]["precision"] == pytest.approx(
        exact["thresholds"][2]["precision"], abs=0.1
    )


def test_a_useless_model_is_warned_of_with_the_option_that_helps():
    rng = np.random.default_rng(0)
    y = np.arange(2000) % 20 == 0
    table = {"x": rng.normal(size=2000) + 0.7 * y, "y": y}
    said = doubts(table, holdout=0.3)
    assert "does not beat the baseline" in said and "nearly ignores the class 'True'" in said
    assert "--class-weight balanced" in said
    assert doubts(table, holdout=0.3, class_weight="balanced") == ""
    assert "--kernel rbf" in doubts([[*x, x[0] ^ x[1]] for x in GRID])
    assert "smaller --alpha" in doubts(np.column_stack(blobs(50, 2)), penalty="l1", alpha=50)
    assert "balanced accuracy" in doubts(
        {"x": [1] * 9, "y": [0, 0, 1] * 3}, class_weight="balanced"
    )
    assert doubts(np.column_stack(blobs(200, 3, spread=0.5)), cv=3) == ""


@pytest.mark.parametrize("options", [{}, {"class_weight": "balanced"}, {"kernel": "rbf"}], ids=str)
def test_each_fold_is_a_whole_training_of_its_own_and_then_all_rows_are_used(options):
    table = customers(200)
    model = rb.train(table, cv=4, seed=3, **options)
    folds = dealt((table.buys == "yes").to_numpy("i2"), 4, 3)
    apart = [
        rb.train(table[folds != k], test=table[folds == k], seed=3, **options) for k in range(4)
    ]
    found = model.metrics
    assert (found["rows"], model.n_rows, model.test_accuracy) == ("folds", 200, None)
    assert model.confusion.tolist() == sum(x.confusion for x in apart).tolist()
    assert found["auc"] == pytest.approx(np.mean([x.metrics["auc"] for x in apart]))
    for name in "accuracy", "balanced_accuracy", "auc", "recall":
        each = [x.metrics[name] for x in apart]
        assert np.array([fold[name] for fold in found["folds"]]) == pytest.approx(np.array(each))
        assert found["spread"][name] == pytest.approx(np.std(each, axis=0, ddof=1))
    assert model.scores(table).tolist() == rb.train(table, seed=3, **options).scores(table).tolist()


def test_with_a_holdout_the_folds_are_of_the_other_rows():
    found = rb.train(customers(200), cv=3, holdout=0.25).metrics
    assert (found["rows"], found["n_rows"], found["cv"]["n_rows"]) == ("holdout", 50, 150)


def flipped_digits():
    X, digits = datasets.load_digits(return_X_y=True)
    X, y = X[np.isin(digits, [3, 8])], digits[np.isin(digits, [3, 8])]
    return X, np.where(wrong := np.arange(len(y)) % 20 == 7, 11 - y, y), np.flatnonzero(wrong)


def test_suspects_are_the_flipped_labels_by_their_rows_and_lines(shell, write):
    X, y, wrong = flipped_digits()
    text = pd.DataFrame(X).add_prefix("p").assign(y=y).to_csv(index=False)
    header, rest = text.split("\n", 1)
    path = write(f"{header}\n{'0,' * 64}\n\n{rest}")  # A row with no label, and a blank line
    found = rb.train(path, cv=5).suspects(len(wrong))
    assert np.isin(found, wrong + 1).mean() > 0.85
    listed = shell("train", path, "--cv", 5, "--suspects", 3, "--json").json["suspects"]
    assert [(x["row"], x["place"]) for x in listed] == [(i, f"line {i + 3}") for i in found[:3]]
    assert all(x["label"] == y[x["row"] - 1] != x["rival"] and x["lead"] < 0 for x in listed)
    assert f"line {found[0] + 3} " in shell("train", path, "--cv", 5, "--suspects", 3).stdout


def test_no_more_suspects_are_promised_than_are_kept(monkeypatch):
    model = rb.train(customers(60, classes=3), cv=2)
    assert sorted(model.suspects(10**6)) == list(range(60))
    monkeypatch.setattr(suspects, "MAX_SUSPECTS", 50)
    with pytest.raises(rb.DataError, match="50 worst suspects"):
        model.suspects(51)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("options", [{}, {"class_weight": "balanced"}, {"kernel": "rbf"}], ids=str)
def test_probabilities_are_near_logistic_regressions(classes, options):
    seen, unseen = (customers(n, n, classes).dropna() for n in (1500, 4000))
    A, B = (
        pd.get_dummies(x.drop(columns="buys")).eval("spend = spend / 300") for x in (seen, unseen)
    )
    peer = LogisticRegression(max_iter=2000).fit(A, seen.buys).predict_proba(B)
    model = rb.train(seen, probabilities=True, **options)
    found = model.probabilities(unseen)
    assert found.sum(axis=1) == pytest.approx(1)
    ours, theirs = (np.mean((p - pd.get_dummies(unseen.buys)) ** 2) for p in (found, peer))
    assert ours < theirs * (1.3 if "kernel" in options else 1.05)
    assert model.scores(seen).tolist() == rb.train(seen, **options).scores(seen).tolist()


def test_memorised_labels_give_no_confidence():
    rng = np.random.default_rng(0)
    table = np.column_stack([rng.normal(size=(200, 400)), np.arange(200) % 2])
    model = rb.train(table, probabilities=True)
    assert model.train_accuracy == 1
    assert abs(model.probabilities(rng.normal(size=(500, 400))) - 0.5).mean() < 0.1


def test_the_command_writes_probabilities_and_uses_a_threshold(shell, write):
    path = write(customers(300).to_csv(index=False))
    shell("train", path, "--probabilities", "-o", "m")
    shell("predict", "m", path, "--probabilities", "--scores", "--threshold", 0.2, "-o", "out.csv")
    found, want = pd.read_csv("out.csv"), rb.load("m").probabilities(path)[:, 1]
    assert list(found) == ["prediction", "score", "probability"]
    assert found.probability.to_numpy() == pytest.approx(want, rel=1e-5)
    assert found.prediction.tolist() == np.where(want >= 0.2, "yes", "no").tolist()
    assert rb.predict("m", path, threshold=0.2).tolist() == found.prediction.tolist()
    assert "--cv" in shell("train", path, "--suspects", 3, status=1).stderr


TWO, THREE = customers(60), customers(60, classes=3)
FEW = {"x": range(8), "y": list("aaaaabbb")}


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (
            lambda: rb.train(FEW, cv=4),
            "too few rows for 4 folds.*'b' has 3 training rows; use --cv 3",
        ),
        (lambda: rb.train(FEW, cv=3, holdout=0.5), "has 2 training rows"),
        (lambda: rb.train(FEW, cv=1), "whole number of 2 or more"),
        (lambda: rb.train(FEW, cv=101), "past the limit"),
        (lambda: rb.train([[1, 0], [2, 0], [3, 1]], probabilities=True), "too few rows for probab"),
        (lambda: rb.train(TWO).suspects(), "train with --cv"),
        (lambda: rb.train(TWO, cv=2).suspects(-1), "whole number"),
        (lambda: rb.train(TWO).probabilities(TWO), "train it with --probabilities"),
        (lambda: rb.train(TWO).predict(TWO, threshold=0.5), "a threshold needs a model with prob"),
        (lambda: rb.train(TWO, probabilities=True).predict(TWO, threshold=2), "from 0 to 1"),
        (lambda: rb.train(THREE, probabilities=True).predict(TWO, threshold=0.5), "two classes"),
        (lambda: rb.train(TWO, penalty="l2", kernel="rbf"), "a penalty cannot go with a kernel"),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_cause(call, cause):
    with pytest.raises(rb.DataError, match=cause):
        call()


def test_two_rows_of_each_class_are_enough_for_probabilities():
    model = rb.train({"x": [1, 2, 8, 9], "y": list("aabb")}, probabilities=True)
    assert 0.5 < model.probabilities({"x": [9]})[0, 1] < 0.95


@pytest.mark.parametrize("options", [{"alpha": 0.1}, {"l1_ratio": 1}, {"bound": 2}], ids=str)
def test_an_idle_option_is_warned_of_at_the_callers_line(options):
    with pytest.warns(rb.DataWarning, match="no effect") as caught:
        rb.train(FEW, **options)
    assert caught[0].filename == __file__


def test_weighted_rows_need_not_beat_the_plain_baseline():
    table = customers(600)
    assert doubts(table, weights=np.where(table.buys == "yes", 9, 1)) == ""
    assert "smaller --alpha" in doubts(table, penalty="l1", alpha=5)
