"""Where two labels state their sign, it decides which is positive."""

import pandas as pd
import pyarrow as pa
import pytest
from oracles import THREE_POINTS, to_csv

import rosenblatt as rb

X = THREE_POINTS[0]
PAIRS = ["正/负", "正类/负类", "正例/反例", "阳性/阴性", "正類/負類", "陽性/陰性"]
PAIRS += ["+/-", "＋/－", "+/−", "+1/-1", "ER+/er-", "1/1-", "Positive/negative"]


@pytest.mark.parametrize("pair", PAIRS)
def test_every_verb_takes_the_stated_sign(write, pair):
    plus, minus = pair.split("/")
    y = [plus, plus, minus]
    path = write(to_csv(X, y))
    for data in (X, y), (path,):
        run = rb.trace(*data)
        assert (run.weights.tolist(), run.bias) == ([1, 1], -3)
        assert rb.check(*data).bias < 0
        assert rb.max_margin(*data).hyperplane.bias < 0
        assert rb.trace(*data, positive=minus).bias == 3
    assert (rb.train(path).scores(X) > 0).tolist() == [True, True, False]
    assert rb.Hyperplane([1, 1], -3).loss(X, y) == 0
    assert rb.Perceptron().fit(X, y).classes_.tolist() == sorted([plus, minus])


def test_each_pair_among_more_classes_takes_it_too():
    pairs = rb.check([[0], [1], [2]], ["负类", "中性", "正类"]).pairs
    assert ("负类", "正类") in [pair.classes for pair in pairs]


@pytest.mark.parametrize("labels", [("正常", "负载"), ("a+b-", "a-b+"), ("正", "负类")])
def test_other_labels_keep_their_order(labels):
    assert rb.check([[0], [1]], labels).classes == tuple(sorted(labels))


def test_a_certificate_with_the_other_class_positive_still_holds(write):
    path = write(to_csv(X, ["正类", "正类", "负类"]))
    assert rb.verify(rb.check(path, positive="负类").certificate, path)


@pytest.mark.parametrize("order", [["well", "ill"], ["ill", "well"], ["pos", "neg"], [2, 1]])
def test_a_declared_order_means_the_same_in_a_y_as_in_a_column(order):
    table = pd.DataFrame({"x": [1.0, 2.0], "y": pd.Categorical(order, order, ordered=True)})
    whole = rb.trace(table)
    for y in table.y, table.y.array, pa.array(table.y):
        for X in table[["x"]], [[1], [2]]:
            run = rb.trace(X, y)
            assert (list(run.classes), run.bias) == (list(whole.classes), whole.bias)
            assert list(rb.check(X, y).classes) == list(whole.classes)
            assert rb.Hyperplane(run.weights, run.bias).loss(X, y) == 0
