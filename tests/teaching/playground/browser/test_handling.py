"""The page under a mouse, a finger and a keyboard."""

import re
from fractions import Fraction

import pytest
from oracles import THREE_POINTS
from playing import Playground

import rosenblatt as rb

pytestmark = pytest.mark.slow

THREE = [[3, 3, 1], [4, 3, 1], [1, 1, -1]]


def test_the_mouse_adds_drags_relabels_and_deletes_and_each_is_undone(visit):
    page, history = Playground(visit), [THREE]

    def now(*points):
        assert page.points() == list(points)
        history.append(list(points))

    page.click(0.2, 2.9)
    now(*THREE, [0, 3, 1])
    page.tab.check("#add-negative")
    page.click(4.1, 0)
    now(*THREE, [0, 3, 1], [4, 0, -1])
    page.drag((0, 3), (2.2, 0.1))
    now(*THREE, [2, 0, 1], [4, 0, -1])
    page.tab.check("#tool-relabel")
    page.click(2, 0)
    now(*THREE, [2, 0, -1], [4, 0, -1])
    page.tab.check("#tool-delete")
    page.click(3, 3)
    now(*THREE[1:], [2, 0, -1], [4, 0, -1])

    for points in history[-2::-1]:
        page.press("Control+z")
        assert page.points() == points
    assert page.tab.is_disabled("#undo")
    page.tab.click("#redo")
    assert page.points() == history[1]


def test_the_grid_sets_where_a_point_lands(visit):
    page = Playground(visit)
    for grid, x1 in ("coarse", "0"), ("medium", "0.5"), ("fine", "0.4"):
        page.tab.select_option("#grid", grid)
        page.click(0.41, 2)
        assert page.points()[3] == [Fraction(x1), 2, 1]
        page.tab.click("#undo")
    page.tab.select_option("#grid", "off")
    page.click(0.44, 2)
    assert page.points()[3][0] == pytest.approx(0.44, abs=0.015)


def test_the_verdict_and_the_finished_run_follow_a_drag(visit):
    page = Playground(visit, [[0, 0], [4, 0], [2, 3]], [1, 1, -1])
    page.finish()
    assert page.text("#verdict").endswith("margin is 1.5")
    page.drag((2, 3), (2, 1), release=False)
    assert page.text("#verdict").endswith("margin is 0.5")
    run = rb.trace([[0, 0], [4, 0], [2, 1]], [1, 1, -1])
    assert page.weights() == [*run.weights, run.bias]
    page.tab.mouse.move(*page.at(3, 0))
    page.settle()
    assert "(3, 0) is in both hulls" in page.text("#verdict")
    assert page.tab.locator("#shared").count() == 1 and not page.tab.locator("#widest").count()


def test_a_drag_among_many_points_leaves_nothing_out_of_date(visit):
    page = Playground(visit)
    page.tab.select_option("#preset", "iris_sepals")
    page.finish()
    labels = page.tab.locator("#labels text:not(:empty)").count()
    page.drag((4.5, 2.3), (4.3, 2.5))
    points = page.points()
    run = rb.trace([p[:2] for p in points], [p[2] for p in points], exact=True)
    assert points[41] == [Fraction("4.3"), Fraction("2.5"), -1]
    assert page.text("#heading") == f"Update {run.updates:,}"
    assert page.tab.locator("#labels text:not(:empty)").count() > labels - 5 > 40


def test_a_class_chooses_the_mistakes_and_a_right_point_is_refused(visit):
    page = Playground(visit)
    page.click(4, 3)
    assert page.weights() == [4, 3, 1]
    page.click(3, 3)
    assert "Point 0 is not a mistake. Its score is 22," in page.text("#message")
    assert page.text("#heading") == "Update 1"
    for _ in range(3):
        page.click(1, 1)
    assert page.weights() == [1, 0, -2]
    assert page.text("#outcome").startswith("Converged after 4 updates")

    page.press("Home", "PageDown", "PageDown")
    page.click(1, 1)
    assert page.state()["chosen"] == [1, 2, 2]
    page.press("Home")
    page.click(1, 1)
    page.finish()
    run = rb.trace(*THREE_POINTS, order=[2])
    assert page.weights() == [*run.weights, run.bias]


def test_deleting_a_point_keeps_the_choices_of_the_others(visit):
    page = Playground(visit, order=[1, 2, 0, 2])
    page.tab.check("#tool-delete")
    page.click(4, 3)
    assert page.state()["chosen"] == [1, 0, 1]


def test_later_steps_are_hidden_until_they_are_reached(visit):
    page = Playground(visit)
    page.press("PageDown", "PageDown")
    assert len(page.tab.get_attribute("#loss-chart .curve", "points").split(",")) == 6
    page.tab.check("#tab-table")
    lines = [line.split("\t")[:2] for line in page.texts("#lines tr")]
    assert lines == [["0", ""], ["1", "0"], ["2", "2"]]
    assert page.tab.get_attribute("#slider", "max") == "2"
    page.tab.locator("#slider").fill("1")
    assert page.weights() == [3, 3, 1]
    page.tab.click("#lines tr:last-child")
    assert page.weights() == [2, 2, 0]


@pytest.mark.parametrize("focus", ["#undo", "#forward", "#hulls", "#preset", "#rate", "#plot"])
def test_space_plays_and_the_page_keys_step_wherever_the_focus_is(visit, focus):
    page = Playground(visit)
    page.set("#rate", "2")
    page.tab.clock.install(time=0)
    page.tab.clock.pause_at(60)
    page.tab.focus(focus)
    page.press("Space")
    page.tab.clock.run_for(2500)
    page.press("Space")
    page.tab.clock.run_for(2500)
    page.press("PageDown", "PageDown", "PageUp")
    state = page.state()
    assert (state["step"], state["rate"], state["hulls"]) == (3, "2", True)


def test_the_arrows_still_step_after_a_tab_or_a_list_was_used(visit):
    page = Playground(visit)
    page.tab.check("#tab-table")
    page.press("ArrowRight")
    page.tab.focus("#form")
    page.press("ArrowRight")
    assert [page.state()[key] for key in ("step", "panel", "form")] == [2, "table", "primal"]


def test_playing_quickly_stops_at_the_end(visit):
    page = Playground(visit)
    page.tab.select_option("#speed", "200")
    page.tab.click("#play")
    page.tab.wait_for_selector("#outcome.converged")
    assert page.text("#play") == "Play"


def test_the_keyboard_does_all_that_the_mouse_does(visit):
    page = Playground(visit)
    page.tab.focus("#tool-choose")
    page.press("Tab", "ArrowLeft", "ArrowLeft", "ArrowUp", "Enter")
    assert page.points()[3:] == [[0, 3, 1]]
    page.press("Shift+ArrowDown", "Shift+ArrowRight", "r")
    assert page.points()[3:] == [[1, 2, -1]]
    page.press("ArrowRight", "-", "n", "Delete")
    assert page.points() == [*THREE[1:], [1, 2, -1], [2, 2, -1]]
    page.press("Delete")
    assert "No point is under the cursor" in page.text("#message")
    page.press("n", "Enter")
    assert page.weights() == [4, 3, 1]
    page.tab.focus("#pocket")
    page.press("Enter")
    assert page.tab.is_checked("#pocket")


def test_a_finger_adds_drags_and_chooses_and_elsewhere_scrolls(visit):
    page = Playground(visit, width=360)
    touch = page.touch
    touch(page.at(0, 3))
    touch(page.at(0.2, 3.2), page.at(0.2, 2), page.at(0.2, 0.2))
    assert page.points()[3:] == [[0, 0, 1]] and page.tab.evaluate("scrollY") == 0
    touch(page.at(3.7, 3.2))
    assert page.weights() == [4, 3, 1]
    touch(*(page.at(2, x2) for x2 in range(5)))
    page.tab.wait_for_function("scrollY > 0")
    assert len(page.points()) == 4


def test_each_setting_gives_the_librarys_run(visit):
    page = Playground(visit)
    page.finish()
    page.set("#rate", "1/3")
    for j, text in enumerate(["−1", "0.5", "2"]):
        page.set(f"#start-{j}", text)
    page.tab.select_option("#order", "shuffle")
    page.set("#seed", "11")
    rate, start = Fraction(1, 3), [-1, 0.5, 2]
    run = rb.trace(*THREE_POINTS, "primal", "shuffle", rate, start, exact=True, seed=11)
    assert page.weights() == [*run.weights, run.bias]
    page.tab.uncheck("#intercept")
    page.settle()
    assert page.weights()[2] == 0 and "No line through the origin" in page.text("#verdict")


@pytest.mark.parametrize(
    ("text", "reason"), [("0", "above 0"), ("fast", "not a number"), ("1e-70", "60 digits")]
)
def test_a_bad_rate_is_refused_and_the_old_one_stays(visit, text, reason):
    page = Playground(visit)
    page.set("#rate", text)
    assert reason in page.text("#settings-error")
    assert page.tab.input_value("#rate") == page.state()["rate"] == "1"


@pytest.mark.parametrize("form", ["primal", "dual", "poly", "rbf"])
def test_no_points_and_one_class_can_be_played_with(visit, form):
    page = Playground(visit)
    page.tab.select_option("#preset", "empty")
    page.tab.select_option("#form", form)
    page.tab.check("#average")
    for place, outcome in (None, "There are no points"), ((2, 1), "Converged after 1 update:"):
        if place:
            page.click(*place)
        for panel in "theorems", "table", "points", "update":
            page.tab.check(f"#tab-{panel}")
            page.finish()
        assert page.text("#outcome").startswith(outcome)
        assert "once both classes have a point" in page.text("#verdict")


def test_the_501st_point_is_refused(visit):
    page = Playground(visit, [[i % 2 * 4, i % 2 * 4] for i in range(500)], [0, 1] * 250)
    page.click(1, 3)
    assert "at most 500 points" in page.text("#message") and len(page.points()) == 500


def test_zooming_says_what_is_out_of_view_and_fit_brings_it_back(visit):
    page = Playground(visit)
    page.press("PageDown", "PageDown")
    page.tab.click("#zoom-in")
    assert page.tab.text_content("#remark").startswith("2 points are out of view")
    page.tab.click("#fit")
    assert page.tab.text_content("#remark") == ""


def test_a_preset_brings_the_books_settings_and_keeps_the_form(visit):
    page = Playground(visit, form="dual", rate=3, order="random", intercept=False)
    page.tab.select_option("#preset", "three_points")
    page.finish()
    assert page.weights() == [1, 1, -3] and page.state()["form"] == "dual"


@pytest.mark.parametrize("kernel", ["poly", "rbf"])
def test_an_example_drops_the_kernel_that_would_belie_its_words(visit, kernel):
    page = Playground(visit, kernel=kernel, gamma=0.001)
    page.tab.select_option("#preset", "outlier")
    assert "never settle" in page.text("#message")
    page.finish()
    assert "cycles for ever" in page.text("#outcome")
    page.tab.select_option("#preset", "xor")
    page.tab.select_option("#form", kernel)
    page.finish()
    assert page.text("#outcome").startswith("Converged after 4 updates")
    assert "No line separates" in page.text("#verdict") and "A kernel" in page.text("#verdict")


def test_after_undo_or_the_mouse_delete_takes_the_point_under_the_cursor(visit):
    page = Playground(visit)
    page.tab.focus("#plot")
    page.press("n", "Delete", "n", "Control+z", "Delete")
    assert page.points() == [THREE[0], THREE[2]]
    page.press("Control+z")
    page.tab.mouse.move(*page.at(1, 1))
    page.press("Delete")
    assert page.points() == [THREE[0], THREE[2]]
    page.press("Control+z", "p", "Control+y", "Delete")
    assert page.points() == [THREE[2]]


def test_undo_takes_back_the_edit_and_leaves_the_view(visit):
    page = Playground(visit)
    page.click(0, 3)
    page.tab.check("#pocket"), page.tab.uncheck("#hulls"), page.tab.click("#zoom-out")
    page.tab.check("#tab-settings"), page.tab.check("#fromOne")
    before = page.state()
    page.tab.click("#undo")
    assert page.state() == before | {"points": before["points"][:3]}
    page.tab.select_option("#preset", "iris_sepals")
    page.tab.click("#undo")
    assert page.state() == before | {"points": before["points"][:3]}


def test_on_a_small_phone_a_taps_result_is_in_sight_and_a_near_miss_asks_first(visit):
    page = Playground(visit, width=360, height=640)
    page.touch(page.at(3, 3))
    assert "w = (3, 3), b = 1" in page.text("#message")
    assert page.is_on_screen("#message") and page.is_on_screen("#plot")
    x, y = page.at(1, 1)
    page.touch((x + 34, y))
    assert "beside point 2" in page.text("#message") and page.points() == THREE
    page.touch((x + 34, y))
    assert page.points() == [*THREE, [2, 1, 1]]


def test_the_switch_changes_the_language_and_keeps_the_run(visit):
    page = Playground(visit, lang="zh", from_one=True)
    page.press("ArrowRight")
    assert (
        "点 1 是误分类点" in page.text("body")
        and page.tab.get_attribute("html", "lang")[:2] == "zh"
    )
    before = page.weights()
    page.tab.select_option("#lang", "en")
    assert "Point 1 was a mistake" in page.text("body") and page.weights() == before
    assert re.findall("[一-鿿]+", page.text("body")) in ([], ["中文"])


def test_one_drawn_permutation_is_the_librarys(visit):
    X, y = rb.example("random", rows=12, updates="10-20")
    page, run = (
        Playground(visit, X, y, order="permuted", seed=5),
        rb.trace(X, y, order="permuted", seed=5),
    )
    page.finish()
    assert page.weights() == [*run.weights, run.bias]
