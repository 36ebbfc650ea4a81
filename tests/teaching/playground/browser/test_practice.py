"""A student makes the updates, and `mark` takes what they download."""

import shlex
import shutil
from fractions import Fraction

import pytest
from oracles import naive_perceptron
from playing import Playground

import rosenblatt as rb

pytestmark = pytest.mark.slow

STEPS = [((4, 3), "4 3 1"), ((1, 1), "3 2 0"), ((1, 1), "2 1 -1"), ((1, 1), "1 0 -2")]


def answer(page, row, **numbers):
    page.tab.select_option("#picked", str(row))
    for name, x in numbers.items():
        page.tab.fill(f"#typed-{name}", str(x))
    page.tab.click("#check")
    return page.text("#feedback")


def marked(page, shell, tmp_path):
    """By the very command that the page shows."""
    for button, name in ("#save-steps", "steps.csv"), ("#save-exercise", "points.csv"):
        shutil.copy(page.download(button), tmp_path / name)
    return shell(*shlex.split(page.text("#command"))[1:], "--json").json


def test_a_run_by_mouse_with_a_slip(visit, shell, tmp_path):
    page = Playground(visit)
    page.tab.click("#practise")
    assert page.tab.locator("#rows .wrong").count() == 0
    for k, (place, numbers) in enumerate(STEPS, 1):
        page.click(*place)
        for name, x in zip(["w1", "w2", "b"], numbers.split(), strict=True):
            page.tab.fill(f"#typed-{name}", "1" if (k, name) == (2, "b") else x)
        page.tab.click("#check")
        if k == 2:
            assert page.text("#feedback").startswith("b slipped: it has not changed.")
            assert page.tab.locator("[aria-invalid=true]").get_attribute("id") == "typed-b"
            page.tab.fill("#typed-b", "0")
            page.tab.click("#check")
        assert page.text("#feedback").startswith(f"Update {k} is right.")
    assert "Converged after 4 updates" in page.text("#feedback") and page.tab.is_hidden("#answer")
    found = marked(page, shell, tmp_path)
    assert (found["status"], found["updates"]) == ("right", 4)


def test_a_run_by_touch_at_360_px_with_a_slip(visit, shell, tmp_path):
    page = Playground(visit, width=360, height=640, from_one=True)

    def tap(selector):
        assert page.is_on_screen(selector)
        x, y, width, height = page.tab.locator(selector).bounding_box().values()
        page.touch((x + width / 2, y + height / 2))

    def fill(numbers):
        for name, x in zip(["w1", "w2", "b"], numbers.split(), strict=True):
            tap(f"#typed-{name}")
            page.tab.wait_for_function(f"document.activeElement.id === 'typed-{name}'")
            page.press("Control+a")
            page.tab.keyboard.insert_text(x)
        tap("#check")

    tap("#practise")
    page.tab.wait_for_selector("#practice")
    for k, (place, numbers) in enumerate(STEPS, 1):
        x, y = page.at(*place)
        page.touch((x, y + 30))
        if k == 3:
            fill("4 1 -1")
            page.tab.wait_for_selector("#feedback:has-text('w₁ slipped: it moved the wrong way')")
            assert page.is_on_screen("#feedback") and page.is_on_screen("#plot")
        fill(numbers)
        page.tab.wait_for_selector(f"#feedback:has-text('Update {k} is right')")
    assert len(page.points()) == 3 and marked(page, shell, tmp_path)["status"] == "right"


def test_a_run_by_keyboard_in_the_dual_form_with_a_slip(visit, shell, tmp_path):
    page = Playground(visit, form="dual", rate=Fraction(1, 2))

    def tab_to(name):
        for _ in range(20):
            if page.tab.evaluate("document.activeElement.id") == name:
                return
            page.press("Tab")
        raise AssertionError(f"Tab does not reach {name}")

    tab_to("practise"), page.press("Enter"), tab_to("plot")
    page.press("n", "n", "Enter")
    page.tab.keyboard.type("1/2"), page.press("Tab"), page.tab.keyboard.type(" 0.5\n")
    for k, (alpha, b) in enumerate([("0.5", "0"), ("1", "-0.5"), ("1.5", "−1")], 2):
        page.press("ArrowDown", "ArrowDown", "ArrowDown", "Tab")
        page.tab.keyboard.type("0" if k == 3 else alpha), page.press("Tab")
        page.tab.keyboard.type(f"{b}\n")
        if k == 3:
            assert "α₂ slipped: α grows, whatever y is" in page.text("#feedback")
            page.tab.keyboard.type(f"{alpha}\n")
        assert page.text("#feedback").startswith(f"Update {k} is right.")
    with page.tab.expect_download() as download:
        page.press("Enter")
    assert download.value.path().read_text().endswith("4,2,0,0.5,1.5,-1\n")
    assert marked(page, shell, tmp_path)["status"] == "right"


def test_each_usual_slip_is_named_and_takes_no_step(visit):
    page = Playground(visit, rate=Fraction(1, 3), start=[2, 5, 1])
    page.tab.click("#practise")
    right = {"w1": "5/3", "w2": "14/3", "b": "2/3"}
    for typed, words in [
        ("5", "has not changed"),
        ("16/3", "the wrong way"),
        ("4", "the rate was left out"),
        ("-1/3", "the old value was left out"),
        ("4.667", "as a fraction"),
        ("9", "check the sum. Work out w₂ + η·y·x⁽²⁾ = 5 + (1/3)·(-1)·1."),
        ("", "Type a number for w₂"),
        ("<b>", "“<b>” is not a number"),
    ]:
        feedback = answer(page, 2, **right | {"w2": typed})
        assert words in feedback and "w₁" not in feedback
    assert "Point 0 is not a mistake" in answer(page, 0, **right)
    assert "First pick" in answer(page, -1) and page.state()["step"] == 0
    assert answer(page, 2, **right) == "Update 1 is right."


def test_nothing_but_an_answer_moves_the_run_or_the_points(visit):
    page = Playground(visit)
    page.finish()
    page.tab.click("#practise")
    answer(page, 0, w1=3, w2=3, b=1)
    page.click(0, 3), page.drag((4, 3), (2, 0))
    page.tab.focus("#plot")
    page.press("End", "PageDown", "Space", "n", "Delete", "r", "+", "Shift+ArrowUp")
    assert page.text("#task") == "At k = 1: w = (3, 3), b = 1, η = 1"
    assert page.points() == [[3, 3, 1], [4, 3, 1], [1, 1, -1]]
    page.tab.reload()
    assert page.text("#task").startswith("At k = 1:")
    page.set("#rate", "2")
    assert page.text("#task") == "At k = 0: w = (0, 0), b = 0, η = 2"
    assert "Undo brings them back" in page.text("#feedback")
    page.tab.click("#undo")
    assert page.text("#task").startswith("At k = 1:")
    page.tab.press("#again", "Space")
    assert page.text("#task").startswith("At k = 0:")


def test_work_outlasts_what_does_not_change_it(visit):
    page = Playground(visit)
    page.tab.click("#practise")
    answer(page, 1, w1=4, w2=3, b=1)
    page.tab.click("#practise"), page.finish(), page.tab.click("#practise")
    page.tab.check("#tab-settings"), page.tab.select_option("#order", "random")
    page.tab.select_option("#form", "dual")
    page.paste("1\t1\t-1")
    assert page.text("#task") == "At k = 1: α = (0, 1, 0), b = 1, η = 1"


def test_on_xor_it_says_when_a_state_comes_back(visit, shell, tmp_path):
    page = Playground(visit, *rb.example("xor"))
    page.tab.click("#practise")
    for row, (w1, w2, b) in enumerate([(-1, -1, -1), (0, -2, 0), (-1, -1, 1), (0, 0, 0)]):
        assert "again" not in page.text("#feedback")
        answer(page, row, w1=w1, w2=w2, b=b)
    assert "the state at k = 0 again" in page.text("#feedback")
    assert marked(page, shell, tmp_path)["status"] == "right"


def test_a_kernel_is_practised_on_alpha(visit, shell, tmp_path):
    xor, kernel = rb.example("xor"), {"kernel": "poly", "degree": 3, "gamma": 2, "intercept": False}
    page, run = Playground(visit, *xor, **kernel), rb.trace(*xor, **kernel)
    page.tab.click("#practise")
    assert page.tab.is_hidden("#typed-b")
    for step in run.steps():
        answer(page, step.row, alpha=step.alpha[step.row] + 1)
    assert marked(page, shell, tmp_path)["status"] == "right"


@pytest.mark.parametrize("intercept", [True, False])
def test_a_fresh_exercise_is_short_and_whole_and_new(visit, intercept):
    page, seen = Playground(visit, intercept=intercept), set()
    page.tab.click("#practise")
    for _ in range(12):
        page.tab.click("#fresh")
        points = page.points()
        X, y = [p[:2] for p in points], [p[2] for p in points]
        assert 4 <= len(naive_perceptron(X, y, 99, intercept=intercept)[2]) <= 6
        assert set(y) == {-1, 1} and all(x.denominator == 1 for row in X for x in row)
        seen.add(str(points))
    assert len(seen) > 9 and page.text("#task").startswith("At k = 0: w = (0, 0)")
