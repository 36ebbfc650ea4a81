import numpy as np
import pandas as pd
import pytest
from oracles import blobs, customers
from sklearn import metrics

import rosenblatt as rb

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")

TABLE = customers(300)


def test_the_classic_rule_steps_by_the_rows_weight_times_its_classs():
    (X, y), own = blobs(50, 2, spread=2), np.arange(50) % 3 + 1
    Z, w, b = (X - X.mean(axis=0)) / X.std(axis=0), np.zeros(2), 0
    for i in list(range(50)) * 3:
        if (sign := 2 * y[i] - 1) * (w @ Z[i] + b) <= 0:
            step = sign * own[i] * (1, 2.5)[y[i]]
            w, b = w + step * Z[i], b + step
    table = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "y": y, "n": own})
    classic = {"margin": 0, "keep": "last", "shuffle": False, "max_passes": 3}
    model = rb.train(table, weights="n", class_weight={1: 2.5}, **classic)
    assert model.features == ["a", "b"]
    assert model.scores(table) == pytest.approx(Z @ w + b, abs=1e-4)


def test_every_way_to_say_the_same_weights_gives_one_model(shell, write):
    no, yes = TABLE.buys.value_counts()
    own = np.where(TABLE.buys == "yes", no / yes, 1)
    path, weighted = write(TABLE.to_csv(index=False)), TABLE.assign(n=own)
    commas = write(weighted.to_csv(index=False, sep=";", decimal=","), "commas.csv")
    want = rb.train(TABLE, class_weight="balanced")
    found = [
        rb.train(weighted, weights="n").weights,
        rb.train(path, weights=own).weights,
        rb.train(TABLE, class_weight={"Yes ": no, "no": yes}).weights,
        shell("train", commas, "--weights", 5, "--json").json["weights"],
        shell("train", path, "--class-weight", f"yes={no},no={yes}", "--json").json["weights"],
        shell("train", path, "--class-weight", "balanced", "--json").json["weights"],
    ]
    assert np.array(found) == pytest.approx(np.tile(want.weights, (6, 1)), rel=1e-4)
    assert want.metrics["recall"][1] > rb.train(TABLE).metrics["recall"][1] + 0.15


def test_a_row_of_weight_0_is_absent_but_keeps_its_number(recwarn):
    junk = pd.DataFrame({"age": [1e9], "spend": [0], "town": ["Zug"], "buys": ["what"], "n": [0]})
    table = pd.concat([junk, TABLE.assign(n=1)])
    found, want = rb.train(table, weights="n"), rb.train(TABLE)
    assert (found.features, found.classes, found.n_rows) == (want.features, want.classes, 300)
    assert found.weights == pytest.approx(want.weights, rel=1e-12)
    assert sorted(rb.train(table, weights="n", cv=3).suspects(999)) == list(range(1, 301))
    assert rb.train(table, weights="n", holdout=0.5).metrics["n_rows"] == 150
    assert not any("no label" in str(x.message) for x in recwarn)


def test_probabilities_follow_the_rows_weights():
    table = {"x": [0, 0, 1, 1] * 100, "y": [0, 1] * 200, "n": [9, 1, 1, 3] * 100}
    model = rb.train(table, weights="n", probabilities=True)
    assert model.probabilities({"x": [0, 1]})[:, 1] == pytest.approx([0.1, 0.75], abs=0.04)


@pytest.mark.parametrize(
    ("cells", "options", "cause"),
    [
        ("1,-2,1", {}, "line 3, column 'n': the weight is -2, and cannot be negative"),
        ("1,,1", {}, "line 3, column 'n': the weight is missing"),
        ("1,heavy,1", {}, "line 3, column 'n': 'heavy'"),
        ("1,inf,1", {}, "line 3, column 'n'"),
        ("0,0,0", {}, "every weight is 0"),
        ("1,0,1", {}, "only one class has a weight above 0"),
        ("1,1,1", {"weights": "m"}, "there is no column 'm'"),
        ("1,1,1", {"label": "n"}, "both the label and the weights"),
        ("1,1,1", {"weights": [1, 1]}, "3 rows, but there are 2 weights"),
        ("1,1,1", {"weights": [1] * 4}, "3 rows, but there are 4 weights"),
        ("1,1,1", {"weights": [1, None, 1]}, "line 3: the weight is missing"),
        ("1,1,1", {"class_weight": "even"}, "'balanced', or by label"),
        ("1,1,1", {"class_weight": "a=1,b"}, "'balanced', or by label"),
        ("1,1,1", {"class_weight": {"c": 2}}, "names 'c', but the classes are 'a' and 'b'"),
        ("1,1,1", {"class_weight": "a=-1"}, "class weight of 'a' must be"),
        ("1,1,1", {"class_weight": {"a": np.nan}}, "class weight of 'a' must be"),
    ],
)
def test_bad_weights_are_named(write, cells, options, cause):
    path = write("x,n,y\n1,{},a\n2,{},b\n3,{},a\n".format(*cells.split(",")))
    with pytest.raises(rb.DataError, match=cause):
        rb.train(path, **{"weights": "n", **options})


def test_without_a_header_the_weights_are_never_taken_for_a_feature(tmp_path):
    X, y = blobs(60, 2)
    n = np.arange(60) % 3 + 1
    model = rb.train(np.column_stack([n, X, y]), weights=1, test=np.column_stack([X, y]))
    rb.save(model, tmp_path / "m")
    model, want = rb.load(tmp_path / "m"), model.scores(X).tolist()
    right = model.predict(X) == y
    assert model.test_accuracy == right.mean()
    assert model.train_accuracy == np.average(right, weights=n)
    weighted = np.column_stack([n, X, y])
    assert rb.train(weighted, weights=1, test=weighted).test_accuracy == model.train_accuracy
    assert model.scores(np.column_stack([n, X, y])).tolist() == want
    with pytest.raises(rb.DataError, match="lacks either the label or the weights"):
        model.predict(np.column_stack([X, y]))
    last = rb.train(np.column_stack([X, y, n]), weights=4)
    assert last.scores(np.column_stack([X, y])).tolist() == want


@pytest.mark.parametrize(
    "options", [{"holdout": 0.3}, {"cv": 3, "probabilities": True}, {"expand": "pairs"}], ids=str
)
@pytest.mark.parametrize("as_array", [False, True])
def test_rows_of_weight_0_change_nothing_at_all(options, as_array):
    table = TABLE.assign(n=np.arange(300) % 3 + 0.5).astype({"age": str})
    junk = customers(400, 1).assign(age="old", town=[f"t{i}" for i in range(400)], n=0)
    places = np.append(np.arange(300) + 30.5, np.arange(400))
    mixed = pd.concat([table, junk]).iloc[np.argsort(places)].reset_index(drop=True)

    def trained(rows):
        if as_array:
            return rb.train(rows.drop(columns="n"), weights=rows.n, numeric="age", **options)
        return rb.train(rows, weights="n", numeric="age", **options)

    found, want = trained(mixed).to_dict(), trained(table).to_dict()
    for model in found, want:  # The rows' numbers differ.
        model["warnings"] = [text.partition(": row")[0] for text in model["warnings"]]
    assert found == want


def test_a_libsvm_row_of_weight_0_brings_no_index(write):
    model = rb.train(write("1 1:2\n-1 70000:5\n-1 1:-2 2:1\n"), weights=[1, 0, 1])
    assert (model.features, model.n_rows) == (["1", "2"], 2)


@pytest.mark.parametrize("unit", [1, 0.37])
@pytest.mark.parametrize("rows", ["training", "test"])
def test_the_metrics_follow_the_rows_weights_and_not_the_classes(unit, rows, tmp_path):
    seen, unseen = (customers(300, k).assign(n=unit * (np.arange(300) % 7)) for k in (0, 1))
    test = unseen if rows == "test" else None
    model = rb.train(seen, weights="n", test=test, class_weight="balanced")
    rb.save(model, tmp_path / "m")
    table, found = seen if test is None else test, rb.load(tmp_path / "m")
    y, said, by = table.buys, model.predict(table), {"sample_weight": table.n}
    assert found.confusion == pytest.approx(metrics.confusion_matrix(y, said, **by))
    assert found.confusion.dtype.kind == ("i" if unit == 1 else "f")
    assert [found.metrics[key] for key in ("n_rows", "accuracy", "auc")] == pytest.approx(
        [
            table.n.sum(),
            metrics.accuracy_score(y, said, **by),
            metrics.roc_auc_score(y, model.scores(table), **by),
        ]
    )
    assert found.n_rows == (seen.n > 0).sum() and found.to_text() == model.to_text()


def test_a_test_row_with_an_unknown_label_is_wrong_as_often_as_it_counts():
    test = {"x": [1, 9, 5, 5], "y": list("abcd"), "n": [2, 3, 5, 0]}
    model = rb.train({"x": [1, 9], "y": list("ab"), "n": [1, 1]}, weights="n", test=test)
    assert (model.test_accuracy, model.metrics["n_rows"]) == (0.5, 10)
