"""The text and the page say what is infinite first, and nothing that is about another model."""

import html

import numpy as np
import pandas as pd
import pytest
from oracles import FIXTURES

import rosenblatt as rb

pytestmark = pytest.mark.usefixtures("only_text")

FILES = FIXTURES / "regression"
TABLE = pd.DataFrame(
    {"x": [0, 0, 0, 0, 0, 0, 1, 1], "g": list("aabbaabb"), "y": [0, 1, 0, 1, 1, 0, 0, 0]}
).assign(t=[3, 1, 4, 2, 6, 5, 7, 8], k=[0, 1, 2, 0, 1, 2, 0, 0])


def page_of(found, path):
    found.to_html(path / "page")
    return html.unescape((path / "page").read_text(encoding="utf-8"))


def test_a_fit_may_seem_to_converge():
    text = str(rb.find_separation(TABLE, formula="y ~ x"))
    assert "no finite maximum, although software may report convergence" in text.split("\n")[0]
    assert "cannot converge" not in text


def test_infinite_estimates_come_first_and_are_never_cut_off(tmp_path):
    g = np.repeat(np.arange(160), 4)
    y = np.where(g >= 100, 1, np.tile([0, 1], 320))
    x = (np.arange(640) == 1).astype(int)
    found = rb.find_separation({"g": g, "x": x, "y": y}, formula="y ~ C(g) + x")
    lines = [line.split() for line in str(found).split("\n\n")[1].split("\n")]
    assert lines[1] == ["x", "+inf"] and [line[-1] for line in lines[1:62]] == ["+inf"] * 61
    assert lines[62][2:] == ["100", "more,", "which", "are", "finite"]
    assert str(found).startswith("The estimates for x, C(g)[T.100]")
    assert "61 terms are infinite (among them x)" in found.methods
    page = page_of(found, tmp_path)
    assert page.index(">x</th>") < page.index(">C(g)[T.159]</th>") < page.index(">Intercept</th>")


@pytest.mark.parametrize(
    ("formula", "family", "offered"),
    [
        ("y ~ x", None, {"Coarsen", "Drop the", "Firth"}),
        ("y ~ C(x)", None, {"Merge", "Coarsen", "Drop the", "Firth"}),
        ("y ~ x | g", None, {"Coarsen", "Drop the"}),
        ("y ~ x", "poisson", {"Coarsen", "Drop the"}),
        ("y ~ t | x", "poisson", {"Drop the"}),
        ("k ~ x", "multinomial", {"Coarsen", "Drop the"}),
        ("k ~ x", "ordinal", {"Coarsen", "Drop the"}),
        ("Surv(t, y) ~ x", None, {"Coarsen", "a stratum", "Firth"}),
        ("Surv(t, y) ~ log(t)", None, {"Coarsen", "Firth"}),
        ("Surv(t, y) ~ x | g", None, {"Coarsen", "a stratum"}),
        ("Surv(t - 2, t, y) ~ x", None, {"Coarsen", "a stratum"}),
    ],
)
def test_only_the_remedies_that_apply_are_offered(formula, family, offered):
    text = str(rb.find_separation(TABLE, formula=formula, family=family))
    remedies = "Merge", "Coarsen", "Drop the", "a stratum", "Firth"
    assert {x for x in remedies if x in text} == offered


def test_the_report_is_about_the_regressors_and_counts_the_groups(tmp_path):
    found = rb.find_separation(TABLE, formula="y ~ t | x + g", family="poisson")
    assert (found.coefficients, found.to_dict()["groups"]) == ({"t": "finite"}, {"x": 1, "g": 0})
    for text in str(found), page_of(found, tmp_path):
        assert "Only fixed effects are infinite" in text and "origin" not in text
        assert "1 of 2 groups of 'x' and 0 of 2 groups of 'g'" in text


def test_the_columns_that_depend_on_one_another_are_named():
    found = rb.find_separation(
        FILES / "absorbed.csv", formula="y ~ size + C(firm)", family="poisson"
    )
    assert "C(firm)[T.c] is a combination of Intercept, size and C(firm)[T.b]," in str(found)
    found = rb.find_separation(TABLE.assign(u=TABLE.t + TABLE.x), formula="y ~ t + u | x")
    assert "u is a combination of t," in str(found)


@pytest.mark.parametrize("label", ["y", "k"])
def test_the_verdict_and_the_pairs_stay_out_unless_a_finding_needs_them(label, tmp_path):
    table = TABLE[["x", label]]
    found = rb.check(table, separation=True)
    assert found.status == "inseparable" and found.to_text() == str(found.separation)
    assert "separable:" not in (page := page_of(found, tmp_path)) and "Every pair" not in page
    assert "nseparable" in rb.check(table, separation=True, blocking=True).to_text()
