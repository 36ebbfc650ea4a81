"""The page's own arithmetic, against the library and against plain loops."""

import math
import random
import re
from fractions import Fraction

import pytest
from oracles import AND, GRID, ROOT, THREE_POINTS, naive_perceptron, read_example
from playing import Playground, fragment, numbers

import rosenblatt as rb
from rosenblatt.report.pages.markup import bundle

pytestmark = pytest.mark.slow

WALKED = 60
WALK = """most => {
    const seen = [];
    const read = s => [...document.querySelectorAll(s)].map(x => x.title || x.textContent);
    while (seen.length < most) {
        document.getElementById("forward").click();
        if (read("#heading")[0] !== `Update ${seen.length + 1}`) break;
        const state = read("#kept .last span").join(", ");
        seen.push([read("#story")[0], state, read("#kept .last td")[2]]);
    }
    return seen;
}"""


def random_problem(seed):
    """Ties, repeated and collinear rows, decimals, thirds, and sizes that floats cannot hold."""
    draw = random.Random(seed)
    unit = Fraction(draw.choice([1, 1, "0.1", "0.01", "1/3", "1e-12", "1e9"]))
    reach, shift = draw.choice([2, 5, 50, 10**17]), draw.choice([0, 0, 0, 3, 10**18]) * unit
    whole = [[draw.randint(-reach, reach) for _ in "12"] for _ in range(draw.randint(2, 14))]
    if draw.random() < 0.1:
        whole = [[a, 2 * a + 1] for a, _ in whole]
    w = [draw.randint(-3, 3) for _ in "12b"]
    y = [1 if w[0] * a + w[1] * b + w[2] > 0 else -1 for a, b in whole]
    if draw.random() < 0.3 or len(set(y)) == 1:
        y[0] *= -1
    y[1] = -y[0] if len(set(y)) == 1 else y[1]
    form, intercept = draw.choice(["primal", "primal", "dual"]), draw.random() < 0.8
    start = [Fraction(draw.randint(-20, 20), 10) for _ in range(2 + intercept)]
    listed = [draw.randrange(len(y)) for _ in range(4)]
    return (
        [[x * unit + shift for x in row] for row in whole],
        y,
        {
            "form": form,
            "order": draw.choice(["cyclic", "first", "random", "shuffle", listed]),
            "rate": Fraction(draw.choice([1, "0.1", "2.5", "1/3"])),
            "start": draw.choice([None, start, "random"]) if form == "primal" else None,
            "intercept": intercept,
            "seed": draw.choice([0, 7, 2**64 + 5]),
        },
    )


def test_updates_verdict_and_margin_are_the_librarys_on_200_random_problems(visit):
    page, kinds = Playground(visit), set()
    for seed in range(200):
        X, y, settings = random_problem(seed)
        page.follow(fragment(rb.playground(X, y, **settings).to_dict()))
        run = rb.trace(X, y, exact=True, max_passes=150, **settings)

        steps = list(run.record.steps(range(2, min(run.updates, WALKED) + 2)))
        seen = page.tab.evaluate(WALK, WALKED)
        assert [int(story.split()[1]) for story, *_ in seen] == list(run.rows[:WALKED]), seed
        assert [numbers(state) for _, state, _ in seen] == [[*s.weights, s.bias] for s in steps]
        assert [int(wrong) for *_, wrong in seen] == [len(s.misclassified) for s in steps]
        if run.stop_reason != "limit":
            page.finish()
            assert page.weights() == [*run.weights, run.bias], seed
            said = "Converged after" if run.converged else "It cycles for ever:"
            assert page.text("#outcome").startswith(f"{said} {run.updates:,} update"), seed

        intercept, verdict = settings["intercept"], page.tab.locator("#verdict")
        status = rb.check(X, y, intercept=intercept).status
        assert verdict.get_attribute("class") == f"verdict {status}", seed
        assert ("through the origin" in verdict.inner_text()) != intercept
        if status == "separable":
            margin = rb.max_margin(X, y, intercept=intercept)
            square = Fraction(verdict.locator("span").get_attribute("title"))
            assert Fraction(margin.lower) ** 2 <= square <= Fraction(margin.upper) ** 2, seed
            shown = float(re.sub("…", "", verdict.inner_text().split()[-1]).partition("/")[0])
            assert "/" in verdict.inner_text() or shown == pytest.approx(margin.lower, rel=1e-3)
        kinds.add((status, run.stop_reason))
    assert len(kinds) == 4


def test_the_bound_and_both_proofs_hold_on_random_problems(visit):
    page, proofs = Playground(visit), 0
    for seed in range(200, 280):
        X, y, settings = random_problem(seed)
        state = rb.playground(X, y, **settings).to_dict()
        page.follow(fragment(state | {"panel": "theorems", "step": 25}))
        if rb.check(X, y, intercept=settings["intercept"]).status != "separable":
            assert "gives no bound" in page.text("#novikoff")
            continue
        start = list(map(Fraction, state["start"]))
        bound = rb.mistake_bound(X, y, settings["rate"], start, settings["intercept"]).bound
        said = re.search(r"at most (\S+) update", page.text("#novikoff"))[1]
        if bound < 1e9:
            # The library's float is rounded up, perhaps to a whole number.
            assert bound * (1 - 1e-14) - 1 < int(said.replace(",", "")) <= bound, seed
        else:
            assert float(re.sub("[,…]", "", said)) == pytest.approx(bound, rel=1e-3)
        chain = list(map(float, page.text("#chain").split(": ")[1].split(" ≤ ")))
        assert chain == sorted(chain), seed

        *w, b = numbers(page.tab.locator("#hull-proof span").get_attribute("title"))
        least = min(s * (w[0] * x[0] + w[1] * x[1] + b) for x, s in zip(X, y, strict=True))
        square = Fraction(page.tab.get_attribute("#verdict span", "title"))
        assert least > 0 and least**2 / (w[0] ** 2 + w[1] ** 2) == square
        proofs += 1
    assert proofs > 30


def test_a_shared_point_is_a_mean_of_each_class(visit):
    tab, found = visit("<!doctype html>"), 0
    decide = f"""([rows, intercept]) => {{
        const {{Theorems}} = {bundle("maths/theorems.js")};
        const {{Fraction}} = {bundle("maths/fraction.js")};
        const points = rows.map(([a, b, y]) => ({{x: [a, b].map(x => Fraction.parse(x)), y}}));
        const {{widest, closest}} = new Theorems(points, intercept).verdict;
        const written = ({{shares}}) => [...shares].map(([i, s]) => [i, `${{s}}`]);
        return widest ? null : closest.map(written);
    }}"""
    for seed in range(300):
        X, y, settings = random_problem(seed)
        rows = [[*map(str, x), sign] for x, sign in zip(X, y, strict=True)]
        if means := tab.evaluate(decide, [rows, settings["intercept"]]):
            shares = [{i: Fraction(share) for i, share in mean} for mean in means]
            assert all(sum(s.values()) == 1 and min(s.values()) > 0 for s in shares)
            assert len(shares) == 1 or [{y[i] for i in s} for s in shares] == [{1}, {-1}]
            for j in 0, 1:
                assert sum(a * y[i] * X[i][j] for s in shares for i, a in s.items()) == 0
            found += 1
    assert found > 50


def test_a_rate_of_a_tenth_leaves_no_rounding(visit):
    page = Playground(visit)
    page.set("#rate", "0.1")
    page.finish()
    page.tab.check("#tab-table")
    assert page.texts("#lines tr")[3:] == [
        "3\t2\t(0.1, 0.1)\t-0.1\t0.1\t2",
        "4\t2\t(0, 0)\t-0.2\t0.4\t0, 1",
        "5\t0\t(0.3, 0.3)\t-0.1\t0.5\t2",
        "6\t2\t(0.2, 0.2)\t-0.2\t0.2\t2",
        "7\t2\t(0.1, 0.1)\t-0.3\t0\t",
    ]


@pytest.mark.parametrize(
    ("number", "shown"),
    [
        ("-1/3", "-1/3"),
        ("1234.567", "1234.567"),
        ("0.99999999999", "0.9999…"),
        ("0.99999999999999999999999", "0.9999…"),
        ("-22/7000", "-0.003142…"),
        ("1234567.891", "1234567.8…"),
        ("1e-12", "1e-12"),
        ("-1.23456789e30", "-1.234…e30"),
        ("1e-500", "1e-500"),
    ],
)
def test_a_long_number_is_cut_and_never_rounded(visit, number, shown):
    modules = f"[{bundle('views/numbers.js')}, {bundle('maths/fraction.js')}]"
    show = f"text => {{ const [a, b] = {modules}; return a.shown(b.Fraction.parse(text)) }}"
    assert visit("<!doctype html>").evaluate(show, number) == shown


@pytest.mark.parametrize(
    ("square", "shown"),
    [("9/4", "1.5"), ("2", "√2 = 1.414…"), ("0.99999999999999999999999", "0.9999…"), ("0", "0")],
)
def test_a_root_is_cut_and_never_rounded(visit, square, shown):
    modules = f"[{bundle('views/numbers.js')}, {bundle('maths/fraction.js')}]"
    show = f"text => {{ const [a, b] = {modules}; return a.root(b.Fraction.parse(text)) }}"
    assert visit("<!doctype html>").evaluate(show, square) == shown


def test_an_update_is_written_out_and_drawn_as_arrows(visit):
    page = Playground(visit, [[3, 1], [1, 2]], [1, -1])
    page.press("PageDown", "PageDown")
    assert page.texts("#work dd") == [
        "(-1)·(3·1 + 1·2 + 1) = -6 ≤ 0",
        "(3, 1) + 1·(-1)·(1, 2) = (2, -1)",
        "1 + 1·(-1) = 0",
    ]

    def arrow(kind):
        tail = page.tab.get_attribute(f"#arrows .{kind} polyline", "points").split(",")[:2]
        tip = page.tab.get_attribute(f"#arrows .{kind} polygon", "points").split(",")[:2]
        return complex(*map(float, tail)).conjugate(), complex(*map(float, tip)).conjugate()

    (origin, w), step, (_, new) = map(arrow, ["before", "step", "after"])
    assert step == (w, new)
    assert (new - origin) / (w - origin) == pytest.approx((2 - 1j) / (3 + 1j), abs=0.01)


def test_a_distance_is_drawn_as_the_perpendicular(visit):
    page = Playground(visit, start=[1, 1, -3])
    page.tab.mouse.move(*page.at(4, 3))
    assert page.text("#distance").endswith("= |4|/√2 = 2.828… away.")
    drawn = page.tab.locator("#plot .distance").first.evaluate(
        "line => [...line.points].map(p => p.matrixTransform(line.getScreenCTM()))"
        ".flatMap(p => [p.x, p.y])"
    )
    assert drawn == pytest.approx([*page.at(4, 3), *page.at(2, 1)], abs=1)


def test_the_dual_form_has_the_books_alpha_and_gram_matrix(visit):
    page = Playground(visit, form="dual", order="first")
    page.finish()
    rows = ["0\t2\t+1\t18\t21\t6", "1\t0\t+1\t21\t25\t7", "2\t5\t-1\t6\t7\t2"]
    assert page.texts("#gram tbody tr") == rows
    assert page.texts("#work dd")[:2] == ["(-1)·(2·1·6 + 4·(-1)·2 + (-2)) = -2 ≤ 0", "4 + 1 = 5"]
    page.drag((4, 3), (5, 3), release=False)
    assert page.texts("#gram tbody tr")[1] == "1\t0\t+1\t24\t34\t8"


@pytest.mark.parametrize("seed", range(4))
def test_the_pocket_and_the_average_are_a_plain_loops(visit, seed):
    draw = random.Random(seed)
    X, y = [[draw.randint(-4, 4) for _ in "12"] for _ in range(9)], [1, -1, 1] * 3
    X, y = (X, y) if seed else (GRID, AND)
    page, run = Playground(visit, X, y), rb.trace(X, y)
    page.tab.check("#pocket")
    page.tab.check("#average")
    page.finish()
    *_, history = naive_perceptron(X, y, run.passes)
    states = [[0, 0, 0], *([*w, b] for w, b in history)]

    def wrong(s):
        return sum(t * (s[0] * x[0] + s[1] * x[1] + s[2]) <= 0 for x, t in zip(X, y, strict=True))

    assert page.weights("pocket") == min(states, key=wrong)
    assert page.weights("average") == [
        Fraction(sum(x), len(history)) for x in zip(*states, strict=True)
    ]


@pytest.mark.parametrize(
    ("form", "kernel"),
    [
        ("poly", lambda u, v: (Fraction(u[0] * v[0] + u[1] * v[1], 2) + 1) ** 3),
        ("rbf", lambda u, v: Fraction(math.exp(-((u[0] - v[0]) ** 2 + (u[1] - v[1]) ** 2) / 2))),
    ],
)
def test_a_kernel_makes_a_plain_loops_updates_and_shades_each_point_rightly(visit, form, kernel):
    X = [[a, b] for a in range(-2, 3) for b in range(-1, 2)]
    y = [1 if a * a + b * b < 2 else -1 for a, b in X]
    rows, b, clean = [], 0, 0
    for i in (i for _ in range(999) for i in range(len(X)) if clean < len(X)):
        clean += 1
        if y[i] * (sum(y[j] * kernel(X[j], X[i]) for j in rows) + b) <= 0:
            rows, b, clean = [*rows, i], b + y[i], 0
    page = Playground(visit)
    page.follow(
        fragment(rb.playground(X, y).to_dict() | {"form": form, "degree": 3, "gamma": "0.5"})
    )
    assert [int(story.split()[1]) for story, *_ in page.tab.evaluate(WALK, 999)] == rows
    assert page.text("#outcome").startswith("Converged") and page.weights() == [b]
    shaded = """([x, y]) =>
        side.isPointInFill(new DOMPoint(x, y).matrixTransform(side.getScreenCTM().inverse()))"""
    assert [page.tab.evaluate(shaded, page.at(*x)) for x in X] == [sign > 0 for sign in y]


def test_a_cycle_marks_the_state_that_it_repeats(visit):
    page = Playground(visit)
    page.tab.select_option("#preset", "outlier")
    page.finish()
    assert page.tab.locator("#errors-chart .repeated").count() == 2
    assert [cells.split("\t")[-1] for cells in page.texts("#kept tr")] == ["5", "1"]
    page.tab.check("#tab-table")
    earlier, last = (line.split("\t") for line in page.texts("#lines .repeated"))
    assert earlier[2:] == last[2:] and f"{last[0]} updates led back" in page.text("#outcome")
    assert page.text("#outcome").endswith(f"k = {earlier[0]}.")


def test_a_run_that_would_never_end_stops_and_says_so(visit):
    page = Playground(visit, *read_example("xor.csv"), order="random")
    page.finish()
    assert page.text("#outcome").startswith("Stopped at the page's limit of 20,000 updates")
    page.click(*read_example("xor.csv")[0][0])
    assert page.text("#heading") == "Update 20,000"


def test_files_that_floats_misjudge_get_the_librarys_verdict(visit, data):
    judged = 0
    for path in sorted((ROOT.parent / "shared" / "hard").glob("*.csv")):
        if len((verdict := rb.check(path)).columns) <= 2:
            page = Playground(visit, path)
            assert page.tab.get_attribute("#verdict", "class") == f"verdict {verdict.status}"
            assert page.tab.locator("#rows :is(.positive, .negative)").count() == verdict.n_rows
            for panel in "theorems", "table", "update":
                page.tab.check(f"#tab-{panel}")
                page.press("PageDown")
            judged += 1
    assert judged > 5


def test_the_bounds_of_novikoffs_picture_meet_at_117(visit):
    page = Playground(visit, *THREE_POINTS)
    page.tab.check("#tab-theorems")
    page.finish()
    assert page.text("#chain") == "At k = 7: 3.3 ≤ 3.3 ≤ 3.317 ≤ 13.49"
    assert page.tab.text_content("#far-chart .end") == "k = 117"
    on_both = """meet => [...meet.parentNode.querySelectorAll(".bound")].map(curve => {
        curve.style.strokeDasharray = "none";
        return curve.isPointInStroke(new DOMPoint(meet.cx.baseVal.value, meet.cy.baseVal.value));
    })"""
    assert page.tab.locator("#far-chart .meet").evaluate(on_both) == [True, True]


def test_the_dual_form_names_the_gram_matrix_and_recovers_w(visit):
    page = Playground(visit, form="dual")
    page.finish()
    assert page.text("#gram-note").startswith("The Gram matrix")
    assert page.text("#recovered") == "w = Σ αᵢ·yᵢ·xᵢ = 2·1·(3, 3) + 5·(-1)·(1, 1) = (1, 1)"


def test_no_stroke_stands_before_a_term_of_novikoffs_chain(visit):
    page = Playground(visit)
    page.tab.check("#tab-theorems")
    looks = page.tab.eval_on_selector_all(
        ".chain span",
        "all => all.map(x => [getComputedStyle(x, '::before').content, getComputedStyle(x).color])",
    )
    assert [before for before, _ in looks] == ["none"] * 4
    assert looks[0][1] == looks[1][1] != looks[2][1] == looks[3][1]


def test_on_ages_and_incomes_the_gaussian_kernel_shows_its_positive_region(visit):
    X = [[23, 21000], [31, 48000], [38, 35000], [45, 91000], [52, 66000], [60, 118000]]
    y = [-1, -1, -1, 1, 1, 1]
    page = Playground(visit, X, y, kernel="rbf")
    page.finish()
    assert page.tab.locator(".speck.inside").count() == 3
    assert "Try gamma" in page.tab.text_content("#remark")

    page = Playground(visit, X, y)
    page.tab.select_option("#form", "rbf")
    assert "Gamma is now" in page.text("#message")
    page.finish()
    assert page.text("#outcome").startswith("Converged") and not page.tab.locator(".speck").count()
    shaded = page.tab.eval_on_selector_all(
        "#rows circle.positive",
        """all => all.map(({cx, cy}) =>
            side.isPointInFill(new DOMPoint(cx.baseVal.value, cy.baseVal.value)))""",
    )
    assert shaded == [True] * 3
