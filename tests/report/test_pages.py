import json
import re
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from oracles import EXAMPLES, THREE_POINTS, customers, read_example
from playing import Playground

import rosenblatt as rb
from rosenblatt import report
from rosenblatt.features.classes import Classes
from rosenblatt.report.pages.markup import figure, render
from rosenblatt.rule.classifiers import Linear
from rosenblatt.training.metrics import Score

pytestmark = pytest.mark.slow

NAMES = ["</script><b>", r"$\frac$ 密度 <!--"]
LIMIT = 2_000_000


def texts(tab, selector):
    return tab.locator(selector).all_inner_texts()


def train_page(classes=("no", "yes"), names=("height", "age"), confusion=((4, 1), (0, 5))):
    """The page of a real model, with a record chosen for the test."""
    model = rb.train({names[0]: [1, 2, 8, 9], names[1]: [5, 6, 5, 6], "y": [0, 0, 1, 1]})
    target = Classes(list(classes), list(classes), {})
    weights = Linear(np.array([[2.5, -1.0]]), np.zeros(1))
    record = replace(
        model.record, trained=Score(np.pad([[9999, 1]], (0, len(classes) - 1))[:, :-1])
    )
    sizes = np.array([2.5, 1.0])
    influence = replace(record.influence, columns=sizes, reasons=sizes, favoured=np.array([1, 0]))
    record = replace(record, tested=Score(np.array(confusion)), influence=influence)
    fit = replace(model.fit, classifier=weights)
    return report.train_page(replace(model, target=target, fit=fit, record=record))


@pytest.mark.parametrize("form", ["primal", "dual"])
def test_the_arrow_keys_step_through_the_textbooks_weights(visit, form):
    tab = visit(report.trace_page(rb.trace(*THREE_POINTS, form=form, order="first")))
    textbook = [(0, 0), (3, 1), (2, 0), (1, -1), (0, -2), (3, -1), (2, -2), (1, -3)]
    for done, (w, b) in enumerate(textbook):
        assert texts(tab, "#weights, #bias, #done") == [f"({w}, {w})", str(b), str(done)]
        assert texts(tab, "#steps [aria-current=true] td")[-4:-2] == [f"({w}, {w})", str(b)]
        tab.keyboard.press("ArrowRight")
    assert texts(tab, "#gram tbody tr") == ["0\t2\t18\t21\t6", "1\t0\t21\t25\t7", "2\t5\t6\t7\t2"]
    assert "7 of at most 117" in tab.inner_text("main")
    tab.keyboard.press("ArrowLeft")
    assert tab.inner_text("#heading") == "Update 7 of 7"


@pytest.mark.parametrize(
    ("form", "work"),
    [
        ("primal", ["(-1)·(3·1 + 3·1 + 1) = -7 ≤ 0", "(3, 3) + 1·(-1)·(1, 1) = (2, 2)"]),
        ("dual", ["(-1)·(1·1·6 + 1) = -7 ≤ 0", "0 + 1 = 1"]),
    ],
)
def test_an_update_shows_its_arithmetic_and_its_row(visit, form, work):
    tab = visit(report.trace_page(rb.trace(*THREE_POINTS, form=form, exact=True)))
    tab.click("#forward")
    assert texts(tab, "#work dd") == [*work, "1 + 1·(-1) = 0"]
    assert texts(tab, "#gram [aria-current=true] th") == ["2"]
    assert tab.locator("#rows .wrong").count() == 1
    assert tab.get_attribute("#current", "cx") == tab.get_attribute("#rows .wrong", "cx")


def test_the_page_states_its_settings_and_marks_the_state_that_came_back(visit):
    tab = visit(report.trace_page(rb.trace(EXAMPLES / "xor.csv", order="first", ties="negative")))
    header = tab.inner_text("header")
    assert "those of xor.csv." in header and "begins again at the first row" in header
    assert "A score of exactly 0 predicts -1." in header
    first, last = (line.split("\t") for line in texts(tab, "#lines .repeated"))
    assert first[2:] == last[2:] and first[0] != last[0] == texts(tab, "#lines td:first-child")[-1]


def test_a_kernel_too_narrow_to_draw_says_so(visit):
    tab = visit(report.trace_page(rb.trace([[20, 3e4], [60, 9e4]], [-1, 1], kernel="rbf")))
    assert "too small to draw" in tab.text_content("#remark")


def test_a_batch_shows_its_sum_and_a_table_of_visits_leads_to_its_frames(visit):
    tab = visit(report.trace_page(rb.trace(*THREE_POINTS, order="batch", visits=True)))
    assert texts(tab, "#work dd") == ["(0, 0) + 1·(6, 5) = (6, 5)", "0 + 1·1 = 1"]
    assert tab.locator("#lines tr").count() == 1 + 13 * 3
    tab.locator("#lines tr").nth(6).click()
    assert texts(tab, "#weights, #bias, #done") == ["(5, 4)", "0", "2"]


@pytest.mark.parametrize("form", ["primal", "dual"])
def test_the_terminal_the_page_the_playground_and_the_solution_have_one_table(
    visit, tmp_path, form
):
    def numbers(lines):
        return [re.findall(r"-?\d+", line) for line in lines]

    run = rb.trace(*THREE_POINTS, form=form, from_one=True)
    header, *printed = run.to_text().split("\n")[:9]
    run.save_solution(path := tmp_path / "solution.md")
    solved = path.read_text("utf-8").partition("## The table")[2]
    solved_header, _, *solved = re.findall(r"(?m)^\|.*", solved)
    tab = visit(report.trace_page(run))
    paged_header, *paged = texts(tab, "#steps tr")
    page = Playground(visit, form=form, from_one=True)
    page.finish(), page.tab.check("#tab-table")
    played_header, *played = page.texts("#steps tr")

    assert numbers(printed) == numbers(solved) == numbers(paged) == numbers(played)
    assert numbers(printed)[1][:2] == ["1", "1"]
    names = ["k", "row", *(["α"] if form == "dual" else []), "w", "b", "loss", "misclassified"]
    solved_header, header = solved_header.replace(r"\alpha", "α"), header.replace("w[0]", "")
    for found in header.replace("[1]", ""), solved_header, paged_header, played_header:
        assert re.findall(r"\w+", found) == names


def test_the_drawn_line_is_the_vertical_boundary(visit):
    tab = visit(report.trace_page(rb.trace([[1, 0], [2, 0]], [-1, 1])))
    tab.keyboard.press("End")
    x0, y0, x1, y1 = map(float, tab.get_attribute("#line", "points").split(","))
    left = float(tab.get_attribute("#rows .negative", "points").split(",")[0])
    right = float(tab.get_attribute("#rows .positive", "cx"))
    assert x0 == x1 == pytest.approx((left + right) / 2, abs=0.1)
    assert sorted([y0, y1]) == [0, float(tab.get_attribute("#window", "height"))]


def test_play_pause_and_the_slider(visit):
    tab = visit(report.trace_page(rb.trace(*THREE_POINTS)))
    tab.clock.install(time=0)
    tab.clock.pause_at(60)
    tab.keyboard.press("Space")
    tab.clock.run_for(2000)
    tab.click("#play")
    tab.clock.run_for(5000)
    assert tab.inner_text("#done") == "2"
    tab.locator("#slider").fill("5")
    tab.locator("#slider").press("ArrowRight")
    assert tab.inner_text("#done") == "6"
    tab.locator("#play").press("Space")
    tab.clock.run_for(5000)
    assert texts(tab, "#play, #heading") == ["Play", "The end"]


def test_a_long_run_is_sampled_says_so_and_keeps_its_numbers_right(visit):
    run = rb.trace([[100], [101]], [0, 1])
    markup = report.trace_page(run)
    assert len(markup.encode()) < LIMIT
    tab = visit(markup)
    assert "of 40,405 updates" in tab.inner_text("main")
    tab.locator("#slider").fill("1000")
    k = int(tab.inner_text("#steps [aria-current=true] td")) + 1
    step = next(run.steps(every=k))
    assert texts(tab, "#weights, #bias") == [f"({step.weights[0]:.0f})", f"{step.bias:.0f}"]
    tab.keyboard.press("End")
    assert texts(tab, "#weights, #bias") == ["(2)", "-201"]


@pytest.mark.parametrize("columns", [2, 30])
def test_a_trace_of_many_rows_stays_small(columns):
    X = np.random.default_rng(0).normal(size=(1200, columns))
    markup = report.trace_page(rb.trace(X, X[:, 0] * X[:, 1] > 0, max_passes=1))
    assert len(markup.encode()) < LIMIT
    assert "400 of the 1,200 rows" in markup
    assert ("projection of 30 features" in markup) == (columns == 30)


def test_exact_numbers_beyond_floats_make_a_page(visit):
    run = rb.trace([[10**400], [-(10**400)]], [1, 0], rate=Fraction(1, 3), exact=True)
    tab = visit(report.trace_page(run))
    tab.keyboard.press("End")
    assert texts(tab, "#weights, #bias") == ["(3.33333e+399)", "1/3"]


def test_an_inseparable_run_has_no_bound():
    assert "there is no bound" in report.trace_page(rb.trace(*read_example("xor.csv")))


@pytest.mark.parametrize("kind", ["trace", "check", "train", "cards"])
def test_names_are_plain_text_and_the_page_fits_a_phone(visit, kind):
    X, y = pd.DataFrame(THREE_POINTS[0], columns=NAMES), [NAMES[0], NAMES[0], "w" * 300]
    run, verdict = rb.trace(X, y), rb.check(X, y, separation=True)
    markup = {
        "trace": lambda: report.trace_page(run),
        "check": lambda: report.check_page(verdict),
        "train": lambda: train_page(classes=NAMES, names=NAMES),
        "cards": lambda: f"<meta charset=utf-8>{run._repr_html_()}{verdict._repr_html_()}",
    }[kind]()
    tab = visit(markup, width=360)
    shown = tab.inner_text("body")
    assert NAMES[0] in shown
    if kind == "cards":
        assert "Converged" in shown and "Separable" in shown
        assert tab.evaluate("[...document.images].map(x => x.naturalWidth > 0)") == [True, True]
    else:
        assert NAMES[1] in shown
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_downloaded_certificate_verifies(visit):
    X, y = read_example("xor.csv")
    command = "rosenblatt verify xor.csv certificate.json"
    tab = visit(report.check_page(rb.check(EXAMPLES / "xor.csv")))
    assert tab.inner_text(".verdict").startswith("Inseparable")
    assert texts(tab, "tbody tr")[::4] == ["line 2\t0.5\t-1\t1\t1", "shared point\t\tboth\t0\t0"]
    assert tab.inner_text("pre") == command
    with tab.expect_download() as download:
        tab.click("a[download]")
    assert download.value.suggested_filename == "certificate.json"
    assert rb.verify(json.loads(download.value.path().read_text()), X, y)


def test_each_pair_of_penguins_names_its_own_rows(visit, data):
    table = pd.read_csv(data("penguins.csv")).dropna()
    tab = visit(report.check_page(rb.check(table.iloc[:, 2:6], table.species)))
    assert tab.locator("article img").count() == 3
    cited = [row.split("\t") for row in texts(tab, "tbody tr") if row.startswith("row ")]
    assert len(cited) == 18
    assert all(table.species.iloc[int(where[4:])] == label for where, label, _ in cited)


def test_a_certificate_that_would_not_fit_is_left_out(monkeypatch):
    monkeypatch.setattr(rb.Verdict, "certificate", {"a": "1" * LIMIT})
    markup = report.check_page(rb.check(*THREE_POINTS))
    assert len(markup.encode()) < LIMIT
    assert "too large for this page" in markup


@pytest.mark.parametrize("name", ["xor.csv", "three_points.csv"])
def test_rows_on_a_cluster_get_a_page_without_a_picture(name):
    array = pytest.importorskip("dask.array")
    verdict = rb.check(*(array.from_array(np.array(x), chunks=2) for x in read_example(name)))
    markup = report.check_page(verdict)
    assert "<img" not in markup and "no picture" in markup
    with pytest.raises(rb.DataError, match="cluster"):
        verdict.plot()


def test_the_train_page_shows_accuracy_confusion_curve_and_features(visit):
    tab = visit(train_page())
    assert texts(tab, ".scores b") == ["90.0%", "50.0%", "90.0%", "99.9%"]
    names = [text.split("\n")[1] for text in texts(tab, ".scores p")]
    assert names == ["Accuracy", "Baseline", "Balanced accuracy", "Training accuracy"]
    rows = ["no\t5\t100%\t80.0%", "yes\t5\t83.3%\t100%", "no\t4\t1", "yes\t0\t5"]
    rows += ["height\tyes\t2.5", "age\tno\t1", "height\t2.5", "age\t1"]
    assert texts(tab, "tbody tr") == rows
    assert tab.locator("img").count() == 4


@pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")
def test_the_train_page_names_its_data_and_its_thresholds_can_be_used(visit, write):
    table = customers(400).rename(columns={"buys": "<b>buys"})
    path = write(table.to_csv(index=False), "<i>shop.csv")
    model = rb.train(path, test=path, cv=3, probabilities=True)
    tab = visit(report.train_page(model), width=360)
    shown = tab.inner_text("main")
    assert "the label '<b>buys'" in shown and "from <i>shop.csv." in shown
    assert {"ROC curve", "Precision-recall curve", "Labels most in doubt"} <= {*texts(tab, "h2")}
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    rows = texts(tab, "[aria-label=Thresholds] tbody tr")
    assert len(rows) > 5
    for threshold, _, _, recall, *_ in (row.replace("(now)", "").split() for row in rows):
        said = model.predict(path, threshold=float(threshold))[table["<b>buys"] == "yes"]
        assert np.mean(said == "yes") == pytest.approx(float(recall[:-1]) / 100, abs=0.001)


def test_a_thousand_classes_are_shortened_to_the_most_confused():
    confusion = np.eye(1000, dtype=int)
    confusion[777, 3] = 9
    markup = train_page(classes=[f"c{i}" for i in range(1000)], confusion=confusion)
    assert len(markup.encode()) < LIMIT
    assert "20 of 1,000 classes" in markup and ">c777<" in markup


def test_the_same_input_gives_the_same_page():
    def both():
        verdict = rb.check(*THREE_POINTS)
        trace = report.trace_page(rb.trace(*THREE_POINTS))
        return trace, report.check_page(verdict)

    assert both() == both()


def test_the_busiest_picture_still_fits_in_a_page():
    draw = np.random.default_rng(0)
    rows = draw.random((9, 2)), range(9), None
    regions = lambda grid: draw.integers(1000, size=len(grid)), np.arange(1000), *rows
    picture = figure(lambda ax: report.plot_regions(*regions, ax), "")
    assert len(render("card.html", lines=[""], warnings=[], picture=picture).encode()) < LIMIT / 2
