"""Someone who has only the page can follow the check."""

import html
import re

import numpy as np
from matplotlib.figure import Figure

import rosenblatt as rb
from rosenblatt.report.pages import check

FLAG = np.arange(90) < 30
TABLE = {"<flag>": FLAG * 1, "x": np.arange(90) % 3, "y": (FLAG | (np.arange(90) % 2 == 0)) * 1}


def tables(result, tmp_path):
    """The page, and the rows of each table by its title."""
    result.to_html(tmp_path / "page")
    page = (tmp_path / "page").read_text(encoding="utf-8")
    assert "<flag>" not in page
    found = {
        title: [
            [html.unescape(x) for x in re.findall("<t[hd][^>]*>(.*?)</t[hd]>", row)]
            for row in re.findall("<tr>(.*?)</tr>", body)
        ]
        for title, body in re.findall(r'(?s)aria-label="(.*?)">(.*?)</table>', page)
    }
    return html.unescape(page), found


def test_the_coefficients_and_all_the_rows_responsible_are_shown(tmp_path):
    verdict = rb.check(TABLE, separation=True, blocking=True)
    page, found = tables(verdict, tmp_path)
    assert found["Coefficients"][1:] == [
        ["<flag>", "+inf"],
        ["Intercept", "finite"],
        ["x", "finite"],
    ]
    decided = found["The 30 rows that the separation decides"]
    assert [row[:3] for row in decided[1:]] == [[f"row {i}", "1", "1"] for i in range(30)]
    blocking = verdict.blocking_rows.rows
    assert [x[0] for x in found[f"The {len(blocking)} blocking rows"][1:]] == [
        f"row {i}" for i in blocking
    ]
    assert page.index("are infinite") < page.index("Inseparable") < page.index("Yet the separation")

    drawn = {
        x.get_gid(): len(x.get_offsets()) for x in verdict.plot(Figure().add_subplot()).collections
    }
    assert (drawn["decided-rows"], drawn["blocking-rows"]) == (30, len(blocking))


def test_rows_and_columns_that_do_not_fit_are_accounted_for(tmp_path, monkeypatch):
    monkeypatch.setattr(check, "CELLS", 10)
    X = np.column_stack([FLAG, np.tile(np.arange(90)[:, None] % 3, 39)])
    page, found = tables(rb.find_separation(X, 1 - TABLE["y"], family="poisson"), tmp_path)
    assert found["The 30 rows that the separation decides"][0][-1] == "10 more columns, not shown"
    assert "The other 18: rows 12–29." in page


def test_a_joint_verdict_leads_its_page(tmp_path, monkeypatch):
    monkeypatch.setattr(check, "MAX_PICTURES", 0)
    X = [[2, 2], [4, 6], [3, 3], [8, 1], [5, 3], [4, 8]]
    verdict = rb.check(X, list("aabbcc"), multiclass="joint")
    page, found = tables(verdict, tmp_path)
    assert page.index("Inseparable: no linear model") < page.index("Of the 3 pairs")
    assert [row[2] for row in found["Rows that prove it"][1:]] == verdict.rivals
