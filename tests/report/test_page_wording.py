"""A page says what its figures mean."""

import html
import re

import numpy as np
import pandas as pd
import pytest
from oracles import EXAMPLES
from reader import FILES

import rosenblatt as rb

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")


@pytest.fixture
def page(tmp_path):
    def text_of(result):
        result.to_html(tmp_path / "out.html")
        return html.unescape((tmp_path / "out.html").read_text(encoding="utf-8"))

    return text_of


def test_the_train_page_explains_weights_influence_and_false_alarms(page):
    plain = page(rb.train(EXAMPLES / "customers.csv"))
    weighted = page(rb.train(EXAMPLES / "customers.csv", cv=3, class_weight="balanced"))
    assert "classes were weighted" in weighted and "classes were weighted" not in plain
    assert "learned from these very rows" in plain and "these very rows" not in weighted
    assert "Influence is the standard deviation" in plain and "A false alarm is" in plain


def test_its_thresholds_have_counts_and_mark_the_current_one(page):
    path = EXAMPLES / "customers.csv"
    model, table = rb.train(path), pd.read_csv(path)
    scores, buyers = model.scores(path), table.iloc[:, -1] == "yes"
    rows = re.findall(
        r'row">([-\d.e]+)( \(now\))?</th><td[^>]*>(\d+)</td><td[^>]*>(\d+)<', page(model)
    )
    assert len(rows) > 5 and [x for x, now, *_ in rows if now] == ["0"]
    for threshold, _, found, alarms in rows:
        reached = scores >= float(threshold)
        assert (int(found), int(alarms)) == (sum(reached & buyers), sum(reached & ~buyers))


def test_long_class_names_never_look_alike(page):
    names = [
        f"customer complaint about {x} in the northern region" for x in ("fees", "bags", "food")
    ]
    table = {"x": [1, 2, 5, 6, 9, 10], "y": np.repeat(names, 2)}
    for result in rb.train(table, cv=2), rb.check(table):
        for text in page(result), result.to_text():
            for head, tail in re.findall(r"(customer[ \w]*)…([ \w]*region)", text):
                assert sum(x.startswith(head) and x.endswith(tail) for x in names) == 1


def test_the_check_page_explains_sides_gamma_and_the_certificate(page):
    text = page(rb.check(EXAMPLES / "three_points.csv", margin=True))
    assert "above 0 for every '1' and below 0 for every '-1'" in text
    assert (
        "γ is not the widest geometric margin" in text and "A certificate is a small file" in text
    )


def test_it_lists_no_level_for_the_rows_that_were_left_out(page):
    assert "sex=(missing)" in page(rb.check(FILES / "numbered.csv"))
    assert "(missing)" not in page(rb.check(FILES / "numbered.csv", drop_incomplete=True))


def test_warnings_are_on_a_notebooks_card_too():
    for verb in rb.trace, rb.check, rb.train:
        assert "Left out column 'id'" in html.unescape(verb(FILES / "numbered.csv")._repr_html_())


@pytest.mark.slow
def test_in_print_a_wide_table_keeps_its_columns(tmp_path, visit):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(200, 28)).round(4)).add_prefix("measurement_")
    rb.check(X, random.integers(2, size=200)).to_html(path := tmp_path / "wide.html")
    tab = visit(path.read_text(encoding="utf-8"), width=700)
    tab.emulate_media(media="print")
    edges = tab.eval_on_selector_all(
        "table", "all => all.map(x => x.getBoundingClientRect().right)"
    )
    assert edges and max(edges) <= 700


def test_a_solution_sets_units_and_accents(tmp_path):
    run = rb.trace(FILES / "degrees.csv")
    run.save_solution(tex := tmp_path / "s.tex")
    assert "U+" not in tex.read_text(encoding="utf-8")
    assert r"{00B0}{\ensuremath{^\circ}}" in tex.read_text(encoding="utf-8")


def test_chinese_markdown_leaves_room_before_mathematics(tmp_path):
    rb.trace(FILES / "degrees.csv", lang="zh").save_solution(path := tmp_path / "s.md")
    text = path.read_text(encoding="utf-8")
    assert "， $" in text and not re.search(r"[^\x00-\x7f]\$|\$[^\x00-\x7f]", text)
