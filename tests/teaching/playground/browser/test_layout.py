"""What the trace page and the playground both promise of their look."""

import numpy as np
import pytest
from oracles import EXAMPLES
from playing import Playground

import rosenblatt as rb
from rosenblatt import report

pytestmark = pytest.mark.slow

PRESETS = "three_points", "two_squares", "iris_sepals", "and", "xor", "narrow_gap", "outlier"
WIDE = np.random.default_rng(0).normal(size=(60, 5))
RUNS = {
    "three points": lambda: rb.trace(EXAMPLES / "three_points.csv", form="dual"),
    "iris": lambda: rb.trace(EXAMPLES / "iris_sepals.csv", rate=0.1),
    "long decimals": lambda: rb.trace(EXAMPLES / "two_squares.csv", rate=0.01, order="first"),
    "five features": lambda: rb.trace(WIDE, WIDE[:, 0] * WIDE[:, 1] > 0, max_passes=2),
}

CUT_OFF = """() => [...document.querySelectorAll("main *")].filter(element => {
    const box = element.getBoundingClientRect(), picture = element.closest("svg:not(#window)");
    if (!box.width || (picture && !element.matches("text, svg:not(#window)"))) return false;
    const frame = picture?.getBoundingClientRect() ?? {left: 0, right: innerWidth};
    const hidden = !picture && element.scrollWidth > element.clientWidth + 1 && element.clientWidth;
    return hidden || box.left < frame.left - 1 || box.right > frame.right + 1;
}).map(element => element.outerHTML.slice(0, 120))"""
PLACES = """selector => [...document.querySelectorAll(selector)].map(
    element => element.getBoundingClientRect()).map(box => [box.x, Math.round(box.y + scrollY)])"""


def assert_the_plot_leads(tab):
    def area(box):
        return box["width"] * box["height"] if box else 0

    plot, controls = (tab.locator(x).bounding_box() for x in ("#plot", ".controls"))
    others = tab.locator("section, #tables, #panels, .scroll").all()
    assert area(plot) > max(area(other.bounding_box()) for other in others)
    assert controls["y"] + controls["height"] <= 720


def assert_still_and_whole(tab, selector, steps=12):
    places = tab.evaluate(PLACES, selector)
    for key in *["PageDown"] * steps, "End", "PageUp", "Home":
        tab.keyboard.press(key)
        tab.wait_for_selector("#plot:not([aria-busy=true])")
        assert tab.evaluate(PLACES, selector) == places
        assert tab.evaluate(CUT_OFF) == []


@pytest.mark.parametrize("name", RUNS)
def test_a_trace_on_a_projector_and_on_paper(visit, name):
    tab = visit(report.trace_page(run := RUNS[name]()))
    assert_the_plot_leads(tab)
    assert tab.text_content("#labels .current") == str(run.rows[0])
    labels = tab.locator("#labels text:not(:empty)").all_text_contents()
    assert len(labels) > 2 / 3 * len(np.unique(run.record.setup.X, axis=0))

    def is_last_row_in_its_box():
        row, box = (tab.locator(x).last.bounding_box() for x in ("#lines td", "#steps"))
        return box["y"] < row["y"] < row["y"] + row["height"] <= box["y"] + box["height"] + 1

    assert is_last_row_in_its_box() and tab.locator("#lines td").last.bounding_box()["y"] < 700
    tab.emulate_media(media="print")
    assert tab.eval_on_selector("#steps", "box => box.scrollHeight <= box.clientHeight")
    assert is_last_row_in_its_box()


@pytest.mark.parametrize("name", RUNS)
def test_a_trace_on_a_phone(visit, name):
    tab = visit(report.trace_page(RUNS[name]()), 360)
    assert_still_and_whole(tab, "#plot, button, #update, #bound, #steps, #gram th, footer")


def test_the_playground_on_a_projector_and_on_paper(visit):
    page = Playground(visit)
    assert page.tab.locator("#labels text").all_text_contents() == ["0", "1", "2"]
    page.tab.select_option("#preset", "narrow_gap")
    assert_the_plot_leads(page.tab)
    assert page.tab.evaluate("document.documentElement.scrollHeight") < 800
    assert "x1,x2" not in page.text("body")
    assert_still_and_whole(page.tab, "#plot, button, .tabs, .charts")
    page.tab.check("#tab-table")
    page.finish()
    updates = page.text("#outcome").split()[2]
    page.press("Home")
    last = page.tab.locator("#lines tr:last-child td").first
    assert last.inner_text() == updates and last.bounding_box()["y"] < 700
    page.tab.emulate_media(media="print")
    assert page.tab.eval_on_selector("#steps", "box => box.scrollHeight <= box.clientHeight")


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_on_a_phone(visit, preset):
    page = Playground(visit, width=360)
    page.tab.select_option("#preset", preset)
    assert page.tab.input_value("#preset") == preset
    page.tab.check("#average")
    assert_still_and_whole(page.tab, "#plot, .view, #verdict, .tabs, #sum, .charts, footer")
    for form, panel in ("dual", "update"), ("dual", "table"), ("primal", "theorems"):
        page.tab.select_option("#form", form)
        page.tab.check(f"#tab-{panel}")
        page.tab.evaluate("document.activeElement.blur()")
        assert_still_and_whole(page.tab, "#plot, .view, #verdict, .tabs", steps=2)
    for panel in "settings", "points":
        page.tab.check(f"#tab-{panel}")
        assert [x for x in page.tab.evaluate(CUT_OFF) if not x.startswith("<textarea")] == []
