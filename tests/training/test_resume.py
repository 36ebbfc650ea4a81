import json

import numpy as np
import pandas as pd
import pytest
from oracles import FIXTURES, blobs, customers

import rosenblatt as rb

pytestmark = [
    pytest.mark.usefixtures("only_text"),
    pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning"),
]

SAVED = FIXTURES / "models-1"


def notes(**words):
    frames = "about the {} today", "a note on {}", "{} again", "more {} please", "is it the {}"
    rows = [(frame.format(word), kind) for kind, word in words.items() for frame in frames]
    return pd.DataFrame(rows, columns=["note", "kind"])


def test_new_words_and_classes_are_learned_and_old_ones_kept():
    first = rb.train(notes(food="bread", sport="tennis"), text="note")
    second = rb.train(notes(food="cheese", sport="rowing"), resume=first)
    third = rb.train(notes(food="soup", music="violin", sport="golf"), resume=second)
    asked = ["bread", "tennis", "cheese", "rowing", "soup", "golf", "violin"]
    assert second.predict(asked[:4]).tolist() == ["food", "sport"] * 2
    assert third.predict(asked).tolist() == ["food", "sport"] * 3 + ["music"]
    assert third.classes == ["food", "music", "sport"] and "after 20 earlier" in str(third)
    assert (
        second.encoder.terms[0].idf[: len(first.features)].tolist()
        == first.encoder.terms[0].idf.tolist()
    )


def test_new_levels_are_added_and_the_old_scaling_is_kept():
    first, later = rb.train(customers(500)), customers(200, 1)
    later.loc[:40, ["town", "buys"]] = "Bern", "yes"
    later = later.replace({"Cork": "cork."})[["buys", "town", "spend", "age"]]
    second = rb.train(later, resume=first)
    assert set(second.features) - set(first.features) == {"town=Bern"}
    for name in "centre", "scale":
        assert (
            getattr(second.encoder.terms[0], name).tolist()
            == getattr(first.encoder.terms[0], name).tolist()
        )
    assert second.predict([[40, 900, "Bern"], [40, 900, "Baku"]]).tolist() == ["yes", "no"]


@pytest.mark.parametrize("classes", [2, 3])
def test_rows_that_are_already_right_change_no_score(classes):
    table = customers(400, 0, classes).assign(note="seen before", more=lambda t: t.buys + " word")
    first = rb.train(table, "buys", text="note,more")
    easy = table[first.predict(table) == table.buys][:20]
    easy = pd.concat([easy, easy[:1].assign(town="Bern", note="seen anew")])
    second = rb.train(easy, resume=first, margin=0)
    assert second.mistakes.tolist() == [0] and len(second.features) == len(first.features) + 3
    assert second.scores(table) == pytest.approx(first.scores(table), abs=1e-4)


def test_weeks_add_up_and_a_small_one_spoils_nothing():
    X, y = blobs(7030, 40, spread=5)
    rows, unseen = np.column_stack([X, y]), slice(2030, None)
    model = rb.train(rows[:200], test=rows[unseen])
    alone, whole = model.test_accuracy, rb.train(rows[:2030], test=rows[unseen]).test_accuracy
    for start in range(200, 2030, 200):
        model = rb.train(rows[start : min(start + 200, 2030)], resume=model, test=rows[unseen])
    assert model.n_rows == 30 and alone < whole - 0.02 < model.test_accuracy


def test_a_file_of_one_class_will_do_and_the_options_stay(shell, write):
    table = customers(400)
    options = "--class-weight", "balanced", "--probabilities", "--penalty", "l2"
    shell("train", write(table.to_csv(index=False)), *options, "-o", "m")
    first, later = rb.load("m"), write(table[table.buys == "no"][:9].to_csv(index=False), "b.csv")
    shell("train", later, "--resume", "m", "-o", "m")
    second = rb.load("m")
    assert (second.n_rows, second.record.choices) == (9, first.record.choices)
    assert second.probabilities(table) == pytest.approx(first.probabilities(table), abs=0.1)
    plain = rb.train(table, resume=second, probabilities=False, class_weight={}, alpha=0)
    assert not (
        plain.fit.calibration or plain.record.choices.class_weight or plain.record.choices.penalty
    )
    assert "being read" in shell("train", later, "--resume", "m", "--html", "m", status=2).stderr


def test_a_new_class_alone_is_warned_of():
    first = rb.train({"x": [1, 2, 5, 6], "y": [1, 1, 2, 2]})
    with pytest.warns(rb.DataWarning, match="none of '1' and '2'"):
        assert rb.train({"x": [20, 21], "y": [10, 10]}, resume=first).classes == [1, 2, 10]


def test_a_new_label_joins_the_rest():
    first = rb.train({"x": [1, 2, 9], "y": list("abc")}, positive="c")
    assert rb.train({"x": [0, 8], "y": list("dc")}, resume=first).classes == ["not c", "c"]


def test_release_1s_models_are_resumed(write):
    rows = pd.DataFrame(json.loads((SAVED / "expected.json").read_text("utf-8"))["table"]["rows"])
    old = rb.load(SAVED / "table.model")
    later = rows.assign(y=old.predict(rows), shade="grey")
    model = rb.train(later, resume=SAVED / "table.model")
    assert "shade=grey" in model.features and model.predict(rows).tolist() == later.y.tolist()

    old = rb.load(SAVED / "libsvm.model")
    low, high = old.target.spellings[0], old.target.spellings[-1]
    path = write(f"{low} 50000:7\n{high} 60000:0.5\n" * 20)
    model = rb.train(path, resume=old)
    assert model.features == [*old.features, "50000", "60000"] and model.train_accuracy == 1


TABLE = customers(60)


@pytest.mark.parametrize(
    ("later", "options", "cause"),
    [
        (TABLE.rename(columns={"age": "years"}), {}, "lacks 1 column that the model needs: 'age'"),
        (TABLE.drop(columns="buys"), {}, "lacks the label column, 'buys'"),
        (TABLE.assign(age="old"), {}, "column 'age'"),
        (TABLE, {"label": "town"}, "as a feature"),
        (TABLE, {"kernel": "rbf"}, "cannot take a kernel"),
        (TABLE, {"positive": "no"}, "keeps its classes"),
        (TABLE, {"resume": SAVED / "table-kernel.model"}, "has a kernel"),
        (TABLE, {"resume": SAVED / "table-vote.model"}, "has a vote"),
        (TABLE, {"resume": SAVED / "perceptron.model"}, "partial_fit"),
    ],
)
def test_what_cannot_be_resumed_is_refused(later, options, cause):
    with pytest.raises(rb.DataError, match=cause):
        rb.train(later, **{"resume": rb.train(TABLE), **options})


def test_a_column_that_the_model_lacks_is_named():
    with pytest.warns(rb.DataWarning, match="Left out 'pets': a resumed model keeps its columns"):
        later = TABLE.assign(pets=1, n=2, id=3).rename(columns={"buys": "bought"})
        rb.train(later, "bought", resume=rb.train(TABLE), weights="n", ignore="id")


@pytest.mark.parametrize("more", [{}, {"note": "a text makes the rows sparse"}])
def test_one_wild_cell_is_named_and_spoils_nothing(more):
    first, unseen = (
        rb.train(customers(5000).assign(**more), "buys"),
        customers(3000, 1).assign(**more),
    )
    later = customers(30, 2).assign(**more)
    later.loc[0, ["age", "buys"]] = 1e6, "no"
    with pytest.warns(rb.DataWarning, match="values of 'age' are far beyond"):
        second = rb.train(later, resume=first)
    assert np.mean(second.predict(unseen) == first.predict(unseen)) > 0.97
    assert second.train_accuracy == np.mean(second.predict(later) == later.buys)


@pytest.mark.parametrize(("old", "new"), [([0, 1], [False, True]), ([False, True], [0, 1])])
def test_true_is_the_class_1(old, new):
    model = rb.train({"x": [1, 9], "y": old})
    for _ in range(2):
        model = rb.train({"x": [2, 8], "y": new}, resume=model)
    assert (repr(model.classes), model.train_accuracy) == (repr(old), 1)


def test_a_stray_label_in_a_small_file_is_warned_of():
    later = customers(30, 1)
    later.loc[0, "buys"] = "ye"
    with pytest.warns(rb.DataWarning, match="new class 'ye'.*only 30 rows.*500 earlier"):
        rb.train(later, resume=rb.train(customers(500)))


def test_suspects_of_a_resumed_file_ignore_the_class_weights_too():
    first, later = rb.train(customers(500)), customers(300, 1)
    plain, fair = (rb.train(later, resume=first, cv=3, class_weight=x) for x in ({}, "balanced"))
    assert plain.suspects() == fair.suspects()


def test_alpha_changes_the_kept_penalty_and_row_weights_are_missed():
    first = rb.train(TABLE.assign(n=2), weights="n", penalty="elasticnet", alpha=0.01, l1_ratio=0.5)
    with pytest.warns(rb.DataWarning, match="had weights, and these have none"):
        penalty = rb.train(TABLE, resume=first, alpha=1e-4).record.choices.penalty
    assert (penalty.l1, penalty.l2) == (5e-5, 5e-5)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_old_models_score_on_the_new_rows_stands_beside_the_new_ones(classes, tmp_path):
    first, later, test = rb.train(customers(300)), *(customers(400, k, classes) for k in (1, 2))
    rb.save(rb.train(later, resume=first, test=test, cv=2), tmp_path / "m")
    model = rb.load(tmp_path / "m")
    on_later, on_test = (np.mean(first.predict(x) == x.buys) for x in (later, test))
    assert model.to_dict()["train_accuracy_before"] == on_later
    assert model.metrics["cv"]["before"]["accuracy"] == on_later
    assert model.metrics["before"]["accuracy"] == on_test
    for share in on_later, on_test:
        assert f"Before this update, the model's accuracy on them was {share:.2%}" in str(model)
    model.to_html(page := tmp_path / "p.html")
    assert "Accuracy before the update" in page.read_text("utf-8")


def test_the_row_of_a_wild_cell_takes_no_step():
    first, later = rb.train(customers(500)), customers(200, 2)
    wild = pd.concat([later, later[:1].assign(age=1e6, buys="no")])
    found, want = (rb.train(x, resume=first, keep="last", max_passes=3) for x in (wild, later))
    assert found.weights == pytest.approx(want.weights, rel=1e-3)


CELLS = {
    "plan": ["basic", "basic", "gold", "gold"],
    "n": [90, 10, 30, 70],
    "left": ["no", "yes"] * 2,
}


def test_a_resumed_model_keeps_its_column_of_weights(tmp_path):
    rb.save(rb.train(CELLS, weights="n"), path := tmp_path / "m")
    later = {"N": [5, 950, 900, 45], "plan": CELLS["plan"], "left": CELLS["left"]}
    kept, named = rb.train(later, resume=path), rb.train(later, resume=path, weights="N")
    assert kept.metrics["n_rows"] == 1900 and kept.to_dict() == named.to_dict()
    assert rb.train(later, resume=kept).metrics["n_rows"] == 1900
    with pytest.warns(rb.DataWarning, match="had weights, and these have none"):
        assert rb.train(later, resume=path, ignore="N").metrics["n_rows"] == 4


def test_and_so_it_does_without_a_header(write):
    rows = write("1,9,no\n2,7,no\n8,3,yes\n9,6,yes\n")
    assert rb.train(rows, resume=rb.train(rows, weights=2)).metrics["n_rows"] == 25


def test_a_column_that_may_be_the_weights_is_never_just_left_out():
    first = rb.train(CELLS, ignore="n", weights=CELLS["n"])
    with pytest.raises(rb.DataError, match=r"had weights, .* has 'n' beside .* --weights"):
        rb.train(CELLS, resume=first)


def test_labels_that_are_all_spelled_otherwise_are_not_new_classes():
    first = rb.train(TABLE.assign(buys=(TABLE.buys == "yes").astype(int)))
    with pytest.raises(rb.DataError, match=r"'no' and 'yes', and none is among .* '0' and '1'"):
        rb.train(TABLE, resume=first)


def test_rows_that_the_earlier_model_memorised_are_not_passed_off_as_unseen():
    random = np.random.default_rng(0)
    notes = [" ".join(f"w{k}" for k in random.integers(5000, size=8)) for _ in range(600)]
    table = customers(600).assign(note=notes, buys=random.choice(["no", "yes"], 600))
    first = rb.train(table[:300], "buys", cv=3)
    again, fresh = (rb.train(rows, resume=first, cv=3) for rows in (table[:400], table[300:]))
    assert "seems to have learned from some of these rows" in " ".join(again.warnings)
    assert "seems to have learned" not in " ".join(fresh.warnings)
    assert "unseen only if the earlier model had none of them" in fresh.to_text()
