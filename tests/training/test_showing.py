"""`importance`, `explain` and the effects, against the model's own scores."""

import matplotlib.figure
import numpy as np
import pandas as pd
import pytest
from oracles import bookings, patients

import rosenblatt as rb

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")

TABLE = patients(1500)


@pytest.fixture(scope="module")
def model():
    return rb.train(TABLE)


@pytest.mark.parametrize("table", [TABLE, patients(900, 0, 3), bookings(600)], ids=range(3))
def test_the_contributions_add_up_to_the_score(table):
    model, rows = rb.train(table), table[:50].assign(clinic=np.arange(90, 140), drug="other")
    sums = np.array([sum(x for _, x in own) for own in model.explain(rows, 1000)])
    scores = model.scores(rows) - model.average_score
    if scores.ndim == 2:
        scores = scores[np.arange(50), model.scores(rows).argmax(axis=1)]
    assert sums == pytest.approx(scores, abs=1e-3)


def test_a_curve_and_a_pair_are_each_one_reason(model):
    names = [name for name, _ in model.explain(TABLE[:1], 1000)[0]]
    assert {"age", "clinic", "dose × drug"} < set(names) and len(set(names)) == len(names)
    assert not any(": " in name for name in names)


def test_importance_is_the_spread_of_a_column_s_contributions(model):
    each = pd.DataFrame(map(dict, model.explain(TABLE, 1000))).fillna(0)
    by_column = each.T.groupby(lambda name: name.partition("=")[0]).sum().T
    found = model.importance()
    assert dict(found) == pytest.approx(by_column.std(ddof=0).to_dict(), rel=1e-3)
    assert [x for _, x in found] == sorted(dict(found).values(), reverse=True)
    assert {name for name, _ in found[:4]} == {"age", "clinic", "weight", "dose × drug"}


def test_rare_levels_with_large_weights_are_not_influential():
    rng = np.random.default_rng(0)
    x, tag = rng.normal(size=3000), rng.integers(0, 600, 3000)
    table = {"x": x, "tag": [f"t{k}" for k in tag], "y": x + rng.logistic(size=3000) > 0}
    model = rb.train(table, expand="none")
    assert abs(model.weights).argmax() != 0 and model.influential()[0][0] == "x"


def panels(model):
    figure = matplotlib.figure.Figure()
    model.plot(figure.add_subplot(), kind="effects")
    figure.draw_without_rendering()
    return {(ax.get_xlabel(), ax.get_ylabel()): ax for ax in figure.axes}


def test_a_curve_is_drawn_in_the_table_s_own_units():
    model = rb.train(TABLE, expand="curves")
    x, y = panels(model)["age", "towards 'ill'"].lines[1].get_data()
    assert (x.min(), x.max()) == (20, 80)
    explained = model.explain(TABLE.iloc[[0] * len(x)].assign(age=x), 1000)
    assert y == pytest.approx([dict(own)["age"] for own in explained], abs=1e-3)


def test_a_pair_is_drawn_with_what_it_adds(model):
    ax = panels(model)["dose", "drug"]
    doses, drugs = ([x.get_text() for x in a.get_ticklabels()] for a in (ax.xaxis, ax.yaxis))
    rows = TABLE.iloc[[0] * len(doses)].assign(dose=list(map(float, doses)), drug=drugs[1])
    want = [dict(own)["dose × drug"] for own in model.explain(rows, 1000)]
    assert np.array(ax.images[0].get_array()[1]) == pytest.approx(want, abs=0.01)


def test_the_users_text_stays_text_in_the_effects(tmp_path):
    table = TABLE.rename(columns={"dose": r"$\frac{$"}).replace({"new": r"$\nope$", "ill": "<b>"})
    model = rb.train(table)
    assert len(panels(model)) >= 4
    model.to_html(tmp_path / "p.html")
    page = (tmp_path / "p.html").read_text(encoding="utf-8")
    assert "What the model does" in page and "&lt;b&gt;" in page and "'<b>'" not in page


def test_a_kernel_has_no_effects_to_draw():
    model = rb.train(TABLE[:300], kernel="rbf")
    assert (model.expand, model.importance(), model.average_score) == ("none", [], None)
    with pytest.raises(rb.DataError, match="only a linear model"):
        model.plot(kind="effects")
