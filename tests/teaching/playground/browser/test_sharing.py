"""Links, CSV and pictures, in and out."""

import csv
from contextlib import nullcontext
from xml.etree import ElementTree

import pandas as pd
import pytest
from oracles import FIXTURES, THREE_POINTS
from playing import Playground, fragment

import rosenblatt as rb
from rosenblatt import report

pytestmark = pytest.mark.slow

NAMES = ["</script><b>&amp;", "=1+1 密度\x01 <!--"]
CLEAN = "a,b,y\n1.5,2,yes\n-3,4,no\n0,0.25,yes\n"


def test_a_link_restores_all_that_was_shown(visit):
    page = Playground(visit)
    page.tab.select_option("#preset", "iris_sepals")
    page.click(6.5, 4)
    page.tab.select_option("#form", "poly")
    page.set("#gamma", "1/7")
    page.tab.select_option("#order", "shuffle")
    page.click(7, 3.2)
    page.press("PageDown", "PageDown", "PageDown")
    for box in "#pocket", "#average", "#tab-update":
        page.tab.check(box)
    page.tab.click("#zoom-out")
    page.tab.mouse.move(0, 0)
    page.tab.wait_for_function("location.hash")
    before = page.state(), page.text(".right"), page.tab.inner_html("#learned")
    assert before[0]["step"] == 4

    address = page.tab.url
    page.tab.goto("data:,")
    page.tab.goto(address)
    page.settle()
    state, text, lines = page.state(), page.text(".right"), page.tab.inner_html("#learned")
    assert (state, text, lines) == before


def test_the_address_keeps_up_by_itself_so_a_reload_loses_nothing(visit):
    page = Playground(visit)
    page.click(0, 3)
    page.tab.wait_for_function("location.hash")
    page.tab.reload()
    assert page.points()[3] == [0, 3, 1]


def test_a_link_of_version_1_opens(visit):
    page = Playground(visit)
    page.follow((FIXTURES / "playground-link-1.txt").read_text().strip())
    assert page.weights() == [1, 0, -2] and page.text("#name-positive") == "yes (+1)"
    assert page.tab.is_hidden("#practice")


def test_undo_goes_back_from_a_link_to_all_that_was_there(visit):
    page = Playground(visit)
    page.click(1, 1), page.click(4, 3)
    before = page.state()
    page.follow(fragment(rb.playground([[5, 6], [7, 8]], [0, 1]).to_dict()))
    page.tab.click("#undo")
    assert page.state() == before


def test_a_damaged_link_gets_a_message_and_changes_nothing(visit):
    page, state = Playground(visit), rb.playground([[5, 6], [7, 8]], [0, 1]).to_dict()
    link = fragment(state)
    cut = [link[:n] for n in range(1, len(link), 23)] + [link[:-1]]
    other = fragment(state | {"rate": "2"})
    wrong = [
        {"rate": "0"},
        {"rate": "1e999"},
        {"points": [["1", "2", 0]]},
        {"points": [["1", "2", 1]] * 501},
        {"chosen": [2]},
        {"form": "other"},
        {"columns": ["a"]},
        {"classes": [1, 2]},
        {"step": -1},
        {"zoom": 999},
        {"degree": 999},
        {"extent": ["0", "1"]},
        {"extent": ["1e-140", "1e140"], "centre": ["1e200", "0"]},
        {"intercept": "no"},
        {"seed": "-1"},
    ]
    swapped = f"{other.rpartition('.')[0]}.{link.rpartition('.')[2]}"
    for damaged in *cut, swapped, "%%", fragment(None), *(fragment(state | x) for x in wrong):
        page.follow(damaged)
        assert "link is damaged" in page.text("#alert") and "--html" in page.text("#alert"), damaged
        assert page.tab.locator("#rows .wrong").count() == 3
    page.follow(f"2{link[1:]}")
    assert "newer release" in page.text("#alert")
    page.follow(link)
    assert page.tab.is_hidden("#alert") and len(page.points()) == 2


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n") + "\r\n,,\r\n",
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace(".", ","),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", ", ").replace("\n", ",\n"),
        CLEAN.replace(",", "，").replace("-", "−"),
        '"a","b","y"\n"1.5","2","yes"\n\n"-3.0","4e0","no"\n"+0",".25"," Yes"',
        CLEAN.partition("\n")[2],
    ],
)
def test_pasted_text_gives_the_same_points_however_it_was_saved(visit, text):
    page = Playground(visit)
    assert page.paste(text) == ""
    assert page.points() == [[1.5, 2, 1], [-3, 4, -1], [0, 0.25, 1]]
    assert page.state()["columns"] == (["a", "b"] if "a" in text else ["x1", "x2"])


def test_the_page_and_the_library_choose_the_same_positive_class(visit, write):
    page = Playground(visit)
    pairs = (
        "1 0",
        "-1 +1",
        "9 10",
        "2.0 1",
        "B a",
        "+ -",
        "正 负",
        "阴性 阳性",
        "T F",
        "pos neg",
        "x -x",
    )
    for first, second in map(str.split, pairs):
        text = f"a,b,y\n1,2,{first}\n3,4,{second}\n"
        assert page.paste(text) == ""
        assert page.state()["points"] == rb.playground(write(text)).to_dict()["points"], text


def test_text_that_cannot_be_used_is_refused_with_its_cause(visit):
    page = Playground(visit)
    for text, words in [
        ("a,b,c,y\n1,2,3,0\n4,5,6,1", "--columns"),
        ("1,2,a\n3,4,b\n5,6,c", "--positive"),
        ("1,2,0\n3,4,1\n" * 250 + "5,6,1", "--sample 500"),
        ("1,2,0\n3,4,1\n" * 5000, "--sample 500"),
        ("1,2,0\n\n3,x,1", "Line 3: “x” is not a number"),
        ("NA,NA,0\n3,4,1\n5,6,0", "Line 1: a number or the label is missing"),
        ("1,2,0\n3,4,", "Line 2: a number or the label is missing"),
        ("1,2,0\n3,4", "Line 2 has 2 cells"),
        ("1,250\t2\t0\n3\t4\t1", "decimals or thousands"),
        ("1,5;2.000;0\n3;4;1", "decimals or thousands"),
        ("1,2,cat\n3,4,cat", "could be either class"),
        ("a,b,y\n", "no points"),
        ("1e99,2,0\n3,4,1", "60 digits"),
    ]:
        assert words in page.paste(text), text
        assert page.tab.is_disabled("#undo")


def test_the_points_can_be_retyped(visit):
    page = Playground(visit)
    page.tab.check("#tab-points")
    assert page.tab.input_value("#csv") == "x1,x2,y\n3,3,1\n4,3,1\n1,1,-1\n"
    page.tab.focus("#csv")
    page.press("Control+End")
    page.tab.keyboard.type("2, 0.5, -1")
    assert page.points()[3:] == [[2, 0.5, -1]]
    assert page.download("#save-csv").read_text().endswith("1,1,-1\n2,0.5,-1\n")
    page.click(0, 3)
    assert page.tab.input_value("#csv").endswith("2,0.5,-1\n0,3,1\n")
    page.tab.click("#undo"), page.tab.click("#undo")
    assert len(page.points()) == 3 and page.tab.is_disabled("#undo")


def test_a_stray_key_in_the_box_is_named_and_freezes_nothing(visit):
    page = Playground(visit)
    page.tab.check("#tab-points")
    page.tab.focus("#csv")
    page.press("Control+End", "q")
    assert "Line 5 has 1 cell" in page.text("#csv-error")
    for button in "#save-csv", "#copy-link":
        page.tab.click(button)
        assert "Mend the text" in page.text("#alert")
        page.tab.click("#dismiss")
    page.click(0, 3)
    assert page.tab.input_value("#csv") == "x1,x2,y\n3,3,1\n4,3,1\n1,1,-1\n0,3,1\n"
    assert page.text("#csv-error") == "" and len(page.points()) == 4
    page.tab.click("#restore-csv")
    assert page.tab.input_value("#csv").endswith("-1\nq") and len(page.points()) == 4


def test_an_edit_during_play_outlasts_a_reload(visit):
    page = Playground(visit)
    page.tab.select_option("#preset", "iris_sepals")
    page.tab.select_option("#speed", "20")
    page.tab.click("#play")
    page.tab.wait_for_function("+slider.value > 15")
    page.click(6.5, 4)
    page.tab.reload()
    assert len(page.points()) == 101 and page.state()["step"] > 15


TABLE = "<table><tr><td>age</td><td>income</td><td>class</td></tr></table>"
CLIPBOARDS = {
    "Excel": "age\tincome\tclass\r\n25\t1.5\tyes\r\n-3\t40\tno\r\n",
    "Excel, a wrapped name": '"age\n(years)"\tincome\tclass\r\n25\t1.5\tyes\r\n-3\t40\tno\r\n',
    "Excel, with a margin of empty cells": "\t\t\t\t\r\n\t25\t1.5\tyes\t\r\n\t-3\t40\tno\t\r\n",
    "Excel in German": "Alter\tLohn\tKlasse\r\n25\t1,5\tWAHR\r\n-3\t40\tFALSCH\r\n",
    "Excel on a Mac": "age\tincome\tclass\r25\t1.50E+00\tTRUE\r-3\t40\tFALSE",
    "WPS": "年龄\t收入\t类别\r\n25.00 \t1.50 \t正类\r\n-3.00 \t40.00 \t负类\r\n",
    "WPS on Linux": "年龄\t收入\t类别\n２５\t1.5\t+1\n－3\t40\t-1\n",
}


@pytest.mark.parametrize("into", ["body", "#csv"])
def test_cells_from_a_spreadsheet_are_pasted_as_its_clipboard_holds_them(visit, into):
    page = Playground(visit)
    page.tab.check("#tab-points")
    page.tab.evaluate(
        """html => document.addEventListener("copy", event => {
            event.clipboardData.setData("text/html", html);
            event.clipboardData.setData("text/plain", window.cells);
            event.preventDefault();
        })""",
        TABLE,
    )
    for name, cells in CLIPBOARDS.items():
        page.tab.select_option("#preset", "three_points")
        page.tab.evaluate("cells => { window.cells = cells; document.activeElement.blur() }", cells)
        page.press("Control+c")
        page.tab.focus(into)
        page.press(*(["Control+a"] if into == "#csv" else []), "Control+v")
        assert page.points() == [[25, 1.5, 1], [-3, 40, -1]], name


def test_a_cell_is_missing_here_just_when_it_is_in_python(visit, write):
    page = Playground(visit)
    for label in "#N/A", "NULL", "#NULL!", ".", "Na", "none":
        text = f"a,b,y\n1,2,{label}\n3,4,x\n5,6,{label}\n7,8,x\n"
        is_missing = "is missing" in page.paste(text)
        with pytest.raises(rb.DataError) if is_missing else nullcontext():
            rb.playground(write(text))
        assert is_missing == (label not in ("Na", "none"))


def test_classes_can_be_swapped_and_keep_their_names_in_a_download(visit, write):
    names = ["treatment group A, second visit", "treatment group B, second visit"]
    page = Playground(visit, THREE_POINTS[0], [names[1], names[1], names[0]], width=360)
    page.tab.click("#swap")
    positive, negative = page.texts(".choices .key")
    assert "group A" in positive and "group B" in negative
    assert page.tab.evaluate("document.documentElement.scrollWidth") <= 360
    points = page.points()
    assert [point[2] for point in points] == [-1, -1, 1]

    page.tab.check("#tab-points")
    path = write(page.download("#save-csv").read_bytes())
    run = rb.trace(path)
    assert names[0] in run.classes[1] and run.predict([[1, 1]])[0] == run.classes[1]
    page.tab.select_option("#preset", "xor")
    assert page.paste(path.read_text()) == "" and page.points() == points
    assert page.state()["classes"] == names[::-1]


def test_an_alert_and_the_rest_of_the_classes_follow_the_language(visit):
    page = Playground(visit, THREE_POINTS[0], ["a", "b", "setosa"], positive="setosa")
    assert "Line 1" in page.paste("1,x,0\n3,4,1\n5,6,0")
    page.set("#rate", "fast")
    page.tab.evaluate("document.getElementById('lang').value = 'zh'")
    page.tab.dispatch_event("#lang", "change")
    assert page.text("#alert-text") == "第 1 行：“x”不是 0.1 或 1/3 这样的数。"
    assert "设置保持不变" in page.text("#settings-error")
    assert page.text("#name-negative") == "非 setosa（−1）"


def test_a_saved_picture_has_a_key_to_what_it_shows(visit):
    page = Playground(visit)
    page.press("PageDown", "PageDown")
    words = "".join(ElementTree.parse(page.download("#save-svg")).getroot().itertext())
    wanted = "boundary", "positive side", "mistake", "last update", "old line", "widest line"
    assert all(x in words for x in wanted) and "pocket" not in words


@pytest.mark.parametrize(
    ("labels", "positive"),
    [(["no", "yes"], None), (["no", "yes"], "no"), (["+", "=cmd"], "+"), (['a,"b"', "正"], None)],
)
def test_downloaded_points_read_back_alike_and_hold_no_formula(visit, write, labels, positive):
    table = pd.DataFrame([[0.1, 1e-7], [-3.25, 1e20]], columns=["=a", "y"])
    page = Playground(visit, table, labels, positive=positive)
    points = page.points()
    page.tab.check("#tab-points")
    path = write(page.download("#save-csv").read_bytes())
    text = path.read_text(encoding="utf-8-sig")
    header, *rows = csv.reader(text.splitlines())
    assert header[:2] == ["'=a", "y"] and not any(row[2][0] in "=+@" for row in rows)
    assert Playground(visit, path).points() == points
    assert page.paste(text) == "" and page.points() == points


def test_names_stay_text_on_the_page_and_in_the_saved_picture(visit):
    table = pd.DataFrame(THREE_POINTS[0], columns=NAMES)
    page = Playground(visit, table, ["<img src=x>", "<img src=x>", "{sign}"], width=360)
    page.finish()
    assert page.texts(".choices .key") == ["{sign} (+1)", "<img src=x> (−1)"]
    assert page.tab.locator("img, main b").count() == 0
    assert page.tab.evaluate("document.documentElement.scrollWidth") <= 360

    picture = ElementTree.parse(page.download("#save-svg")).getroot()
    words = "".join(picture.itertext())
    assert NAMES[0] in words and "密度\\u0001" in words and "w = (-1, -1), b = 3" in words
    parts = {part.get("id"): part for part in picture.iter()}
    assert picture.tag == "{http://www.w3.org/2000/svg}svg"
    assert parts["line"].get("stroke") == "rgb(27, 31, 36)" and parts["line"].get("d")
    assert [row.get("fill") for row in parts["rows"]].count("rgb(213, 94, 0)") == 2


def test_a_trace_page_opens_its_own_run_in_the_playground_and_goes_back(visit):
    run = rb.trace(*THREE_POINTS, rate=0.5, order="shuffle", seed=3, start=[1, 0, 1])
    page = Playground(visit)
    tab = visit(report.trace_page(run))
    tab.click("#to-playground")
    page.finish()
    assert page.weights() == [*run.weights, run.bias]
    page.click(0, 3)
    assert len(page.points()) == 4
    tab.reload()
    assert len(page.points()) == 4
    tab.go_back()
    tab.wait_for_selector("#to-playground")
    assert page.text("#heading") == f"Update 1 of {run.updates}"


def test_a_notebook_shows_it_in_a_frame_of_its_own(visit):
    tab = visit(f"<!doctype html><meta charset=utf-8>{rb.playground()._repr_html_()}")
    inner = tab.frame_locator("iframe")
    inner.locator("#last").click()
    inner.locator("#copy-link").click()
    assert inner.locator("#outcome").inner_text().startswith("Converged after 7 updates")
    inner.locator("#practise").click()
    inner.locator("#check").click()
    assert inner.locator("#feedback").inner_text().startswith("First pick")
