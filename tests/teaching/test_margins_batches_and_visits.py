"""Each variant against a loop in fractions, and its tables against `mark`."""

import re
import tempfile
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import EXAMPLES, THREE_POINTS, integer_problems, naive_perceptron, score

import rosenblatt as rb

FORMS = st.sampled_from(["primal", "dual"])
MARGINS = st.sampled_from([0, 1, 3, Fraction(5, 2)])


def naive_batch(X, y, updates, rate=1, margin=0, intercept=True):
    """The state after each update, and the rows that it used."""
    w, b, history = [0] * len(X[0]), 0, []
    while len(history) < updates:
        rows = [i for i in range(len(y)) if y[i] * score(w, b, X[i]) <= margin]
        if not rows:
            break
        w = [w[j] + rate * sum(y[i] * X[i][j] for i in rows) for j in range(len(w))]
        b += rate * intercept * sum(y[i] for i in rows)
        history.append((w, b, rows))
    return history


def state(step):
    return step.weights.tolist(), step.bias


@settings(max_examples=60)
@given(integer_problems(), FORMS, MARGINS, st.booleans(), st.sampled_from(["mistake", "negative"]))
def test_a_margin_equals_the_naive_loop(problem, form, margin, exact, ties):
    X, y = problem
    ties = ties if margin else "mistake"
    run = rb.trace(X, y, form, exact=exact, max_passes=12, margin=margin, ties=ties)
    w, b, rows, _ = naive_perceptron(X, y, run.passes, margin=margin)
    assert (state(run), run.rows.tolist()) == ((w, b), rows)
    lacking = [margin - sign * score(w, b, x) for x, sign in zip(X, y, strict=True)]
    assert run.converged == all(x < 0 for x in lacking)
    assert run.last.loss == sum(x for x in lacking if x > 0)


@settings(max_examples=60)
@given(integer_problems(), FORMS, MARGINS, st.booleans(), st.booleans())
def test_a_batch_equals_the_naive_loop(problem, form, margin, exact, intercept):
    X, y = problem
    run = rb.trace(X, y, form, "batch", 2, None, intercept, exact, max_updates=15, margin=margin)
    history = naive_batch(X, y, run.updates, 2, margin, intercept)
    steps = [*run.steps(), run.last]
    assert [(*state(b), a.rows) for a, b in pairwise(steps)] == history
    assert run.alpha.tolist() == [2 * sum(i in x[2] for x in history) for i in range(len(y))]
    goes_on = len(naive_batch(X, y, run.updates + 1, 2, margin, intercept)) > run.updates
    assert run.converged != goes_on
    if run.stop_reason == "cycle":
        assert state(steps[run.record.repeats]) == state(run.last)


@settings(max_examples=25)
@given(integer_problems(classes=(0, 1, 2)), MARGINS, st.booleans())
def test_a_joint_batch_equals_the_naive_loop(problem, margin, exact):
    X, y = np.column_stack([problem[0], np.ones(len(problem[1]), int)]), problem[1]
    run = rb.trace(*problem, order="batch", margin=margin, exact=exact, max_updates=6)
    W = np.zeros((3, X.shape[1]), int)
    for _ in range(run.updates):
        for x, own, scores in zip(X, y, (X @ W.T).tolist(), strict=True):
            rival = max((k for k in range(3) if k != own), key=scores.__getitem__)
            if scores[own] - scores[rival] <= margin:
                W[own], W[rival] = W[own] + x, W[rival] - x
    assert np.column_stack([run.weights, run.bias]).tolist() == W.tolist()


@settings(max_examples=25)
@given(integer_problems())
def test_a_batch_keeps_a_pocket_or_the_average_of_its_passes(problem):
    X, y = problem
    batch = {"order": "batch", "exact": True, "max_updates": 8}
    mean, pocket = (rb.trace(X, y, keep=keep, **batch) for keep in ("average", "pocket"))
    states = [[*w, b] for w, b, _ in naive_batch(X, y, mean.updates)]
    passes = states + states[-1:] * (mean.passes - mean.updates)
    assert [*mean.weights, mean.bias] == [
        Fraction(sum(x), len(passes)) for x in zip(*passes, strict=True)
    ]
    assert (mean.alpha * y @ np.array(X)).tolist() == mean.weights.tolist()

    def wrong(v):
        return sum(sign * score(v[:-1], v[-1], x) <= 0 for x, sign in zip(X, y, strict=True))

    assert [*pocket.weights, pocket.bias] == min([[0] * len(states[0]), *states], key=wrong)


@settings(max_examples=40)
@given(integer_problems(), FORMS, MARGINS, st.integers(1, 12))
def test_the_visits_are_those_of_the_naive_loop(problem, form, margin, limit):
    X, y = problem
    run = rb.trace(X, y, form, visits=True, margin=margin, max_updates=limit)
    *_, history = naive_perceptron(X, y, run.passes, margin=margin)
    befores = [([0] * len(X[0]), 0), *history]
    visits, frame = run.to_dict()["visits"], run.to_frame()[:-1]
    rows = [t % len(y) for t in range(len(visits))]
    scores = [score(*befores[t], X[i]) for t, i in enumerate(rows)]
    assert [(x["row"], x["score"]) for x in visits] == [*zip(rows, scores, strict=True)]
    assert (frame.row.tolist(), frame.score.tolist()) == (rows, scores)
    assert [x["mistake"] for x in visits] == [
        y[i] * scores[t] <= margin for t, i in enumerate(rows)
    ]
    assert len(visits) == len(history) or (visits[-1]["mistake"] and run.updates == limit)


@pytest.mark.parametrize("order", ["first", "random", "shuffle", "permuted", [2, 2], [1, 2, 0]])
def test_in_any_order_the_visits_hold_the_updates_and_end_with_a_clean_round(order):
    run = rb.trace(*THREE_POINTS, order=order, visits=True)
    visits = run.to_dict()["visits"]
    assert [x["row"] for x in visits if x["mistake"]] == run.rows.tolist()
    assert all(x["mistake"] == (THREE_POINTS[1][x["row"]] * x["score"] <= 0) for x in visits)
    assert {x["row"] for x in visits[-3:] if not x["mistake"]} == {0, 1, 2}
    assert run.to_dict(5)["visits"] == visits[4::5]


@settings(max_examples=40)
@given(st.integers(0, 999), MARGINS, st.sampled_from(["batch", "first"]), st.integers(-9, 9))
def test_the_bound_holds_and_the_solution_shows_its_two_inequalities(seed, margin, order, b):
    X, y = rb.example("random", rows=5, seed=seed)
    rate = Fraction(1, 2)
    run = rb.trace(X, y, order=order, margin=margin, rate=rate, start=[1, 0, b] if b else None)
    plain, start = rb.mistake_bound(X, y), np.hypot(bool(b), b)
    growth = (5 if order == "batch" else 1) * plain.radius**2 + 2 * margin / rate
    bound = growth / plain.gamma**2 + 2 * start / (rate * plain.gamma)
    assert run.converged and len(run.rows) <= run.to_dict()["mistake_bound"][
        "bound"
    ] == pytest.approx(bound)

    with tempfile.TemporaryDirectory() as folder:
        run.save_solution(path := Path(folder, "solution.md"))
        (chain,) = re.findall(r"(?m)^(?:[-\d.]+ \\le ){3}[\d.]+$", path.read_text("utf-8"))
    best, end, added = np.append(plain.weights, plain.bias), [*run.weights, run.bias], len(run.rows)
    floor = best @ [bool(b), 0, b] + added * rate * plain.gamma
    wanted = [floor, best @ end, np.linalg.norm(end), np.sqrt(start**2 + added * rate**2 * growth)]
    assert [*map(float, chain.split(r" \le "))] == pytest.approx(wanted, rel=1e-5, abs=1e-9)


def test_a_batch_can_pass_novikoffs_own_bound():
    run = rb.trace([[2, 1]] * 30 + [[1, -2.5]], [1] * 31, order="batch", intercept=False)
    plain = rb.mistake_bound([[2, 1], [-1, 2.5]], [1, -1], intercept=False).bound
    assert run.converged and run.updates <= run.to_dict()["mistake_bound"]["bound"]
    assert run.updates > plain


@pytest.mark.parametrize("margin", [-1, float("nan"), "wide"])
def test_a_margin_must_be_a_number_of_0_or_more(margin):
    with pytest.raises(rb.DataError, match=r"the margin (must be|.* is not a)"):
        rb.trace(*THREE_POINTS, margin=margin)


def test_what_cannot_be_shown_is_refused():
    with pytest.raises(rb.DataError, match="up to 1,000,000 can be listed"):
        rb.trace(
            *rb.example("random", rows=2000, noise=0.3),
            visits=True,
            max_passes=501,
            order="shuffle",
        )
    with pytest.raises(rb.DataError, match="one mistake at a time"):
        rb.playground(order="batch")


VARIANTS = [
    "--margin 2",
    "--margin 1/2 --rate 1/3 --exact --form dual",
    "--order batch",
    "--order batch --margin 3 --form dual --keep pocket",
    "--order batch --visits --from-one",
    "--visits",
    "--visits --order first --keep average --lang zh",
    "--visits --label x1 --max-updates 5",
    "--order batch --label x1 --max-updates 5",
]


@pytest.mark.parametrize("flags", VARIANTS)
@pytest.mark.parametrize("file", ["three_points.csv", "xor.csv"])
def test_mark_takes_each_table_of_a_variant_and_finds_a_slip(shell, write, tmp_path, file, flags):
    def marked(steps, status):
        return shell("mark", EXAMPLES / file, steps, *flags.split(), "--json", status=status).json

    for name in "steps.csv", "steps.md":
        printed = shell("trace", EXAMPLES / file, *flags.split(), "--table", name).stdout
        assert marked(name, 0)["status"] == "right"
    if "lines are not shown" not in printed and "未显示" not in printed:
        assert marked(write(printed, "printed.txt"), 0)["status"] == "right"
    head, rule, first, second, *rest = (tmp_path / "steps.md").read_text("utf-8").splitlines()
    cells = second.split("|")
    cells[-4] = " 77 "
    slipped = write("\n".join([head, rule, first, "|".join(cells), *rest]), "slipped.md")
    assert marked(slipped, 1)["status"] == "wrong"


@pytest.mark.parametrize(
    ("answered", "asked", "status", "kind"),
    [
        ({}, {"margin": 2}, "wrong", "stopped_early"),
        ({"margin": 2}, {}, "wrong", "not_a_mistake"),
        ({}, {"order": "batch"}, "wrong", "arithmetic"),
        ({"order": "batch", "max_updates": 9}, {"order": "batch"}, "wrong", "stopped_early"),
        ({}, {"visits": True}, "review", "blank"),
    ],
)
def test_an_answer_to_another_question_is_not_right(answered, asked, status, kind):
    steps = rb.trace(*THREE_POINTS, **answered).to_frame().drop(columns=["loss", "misclassified"])
    found = rb.mark(*THREE_POINTS, steps, **asked)
    assert (found.status, found.kind) == (status, kind)


def test_a_slip_in_a_batch_costs_once_and_a_missing_visit_is_noticed():
    X, y = [[1], [2], [-3]], [1, 1, -1]
    assert rb.mark(X, y, {"w": [6], "b": [1]}, order="batch").valid
    states = [[*w, b] for w, b, _ in naive_batch(*THREE_POINTS, 99)]
    states[-1][0] += 0.25
    found = rb.mark(
        *THREE_POINTS,
        dict(zip(["w1", "w2", "b"], zip(*states, strict=True), strict=True)),
        order="batch",
    )
    assert (found.step, found.kind, found.score) == (12, "arithmetic", 1 - 1 / 12)

    frame = rb.trace(*THREE_POINTS, visits=True).to_frame()
    assert rb.mark(*THREE_POINTS, frame, visits=True, order="cyclic").valid
    assert rb.mark(*THREE_POINTS, frame.drop(index=1), visits=True, order="cyclic").kind == "blank"


@pytest.mark.parametrize("variant", [{"margin": 4}, {"order": "batch"}, {"visits": True}])
def test_an_assignment_carries_a_variant_to_the_marks(tmp_path, variant):
    week = rb.assign(["001", "002"], tmp_path / "week", **variant)
    (answers := tmp_path / "answers").mkdir()
    rb.trace(week.exercise("001"), **variant).save_table(answers / "001.csv")
    rb.trace(week.exercise("002"), rate=2).save_table(answers / "002.csv")
    assert [x.valid for x in rb.mark(tmp_path / "week", answers).values()] == [True, False]
    header = (tmp_path / "week" / "templates" / "001.csv").read_text().split("\n")[0]
    assert ("score" in header) == ("visits" in variant)


def test_the_textbooks_own_examples_have_no_distractions(shell, tmp_path):
    xor, three = EXAMPLES / "xor.csv", EXAMPLES / "three_points.csv"
    assert "Hardest" not in shell("trace", xor, "--solution", "xor.md").stdout
    assert "Hardest rows: 2" in shell("trace", three).stdout
    assert "{sign}" not in (tmp_path / "xor.md").read_text("utf-8")
    for file in xor, three:
        printed = shell("check", file, "--html", "page.html").stdout
        page = re.sub(r"(?s)<style.*?</style>", "", (tmp_path / "page.html").read_text("utf-8"))
        assert not re.search("regression|random labels", printed + page)


def test_where_no_margin_is_proved_the_solution_still_states_this_rules_bound(tmp_path):
    run = rb.trace(*rb.example("xor"), kernel="rbf", margin=10)
    run.save_solution(path := tmp_path / "solution.md")
    assert r"at most $\frac{R^2 + 2 M / \eta}{\gamma^2}$ updates" in path.read_text("utf-8")


FOUR = [[2, 2], [1, 0], [0, 3], [-1, 1]], [1, -1, 1, -1]
BOTH = "k,w1,w2,b,new w1,new w2,new b\n1,0,0,0,2,4,0\n2,2,4,0,2,3,-2\n3,2,3,-2,1,3,{}\n"
SLOPES = (
    'k,∇w,∇b,w,b\n1,"(-2, -4)",0,"(2, 4)",0\n2,"(0, {})",2,"(2, 3)",-2\n3,"(1, 0)",1,"(1, 3)",-3\n'
)
LISTS = "k,misclassified,w1,w2,b\n1,{},2,4,0\n2,{},2,3,-2\n3,2,1,3,-3\n"
BY_ROW = "row,w1,w2,b\n1,2,2,1\n2,1,2,0\n{}"


@pytest.mark.parametrize(
    ("text", "status", "step"),
    [
        (SLOPES.format(1), "right", None),
        (SLOPES.format(7), "wrong", 2),
        (LISTS.format('"1, 2, 3 and 4"', "2和4"), "right", None),
        (LISTS.format("1-4", "2 & 4"), "review", None),
        (LISTS.format("1 2 3 4", "2 3"), "wrong", 2),
        (LISTS.format(1, 2).replace("misclassified", "rows"), "review", None),
        (BOTH.format(-3) + "Total,4,7,-2,5,10,-5\n", "review", None),
        (BOTH.format(-3), "right", None),
        (BOTH.format(-4), "wrong", 3),
        (BY_ROW.format("4,2,1,-1\n2,1,1,-2\n"), "wrong", 1),
        (BY_ROW.format("3,1,5,1\n4,2,4,0\n2,1,4,-1\n4,2,3,-2\n2,1,3,-3\n"), "review", None),
    ],
)
def test_a_batch_as_students_write_it(write, text, status, step):
    found = rb.mark(*FOUR, write(text), order="batch", from_one=True)
    assert (found.status, found.step) == (status, step)


def test_a_row_within_the_margin_is_updated_and_is_no_mistake():
    frame = rb.trace(*FOUR, margin=2, visits=True).to_frame()
    margins = (frame.y * frame.score)[:-1]
    for name, most in ("misclassified?", 0), ("update?", 2):
        frame[name] = [*np.where(margins <= most, "yes", "no"), None]
    assert any(frame["misclassified?"][:-1] != frame["update?"][:-1])
    assert rb.mark(*FOUR, frame, margin=2, visits=True).valid


@pytest.mark.parametrize("order", ["cyclic", "first"])
def test_with_no_order_set_each_visit_is_still_needed_with_its_own_score(order):
    frame = rb.trace(*THREE_POINTS, visits=True, order=order).to_frame()
    assert rb.mark(*THREE_POINTS, frame, visits=True).valid
    assert (
        rb.mark(*THREE_POINTS, frame.drop(index=2 if order == "first" else 1), visits=True).kind
        == "blank"
    )
    X, later = np.array(THREE_POINTS[0]), frame[["w[0]", "w[1]", "b"]][1:].to_numpy()
    frame.loc[frame.index[:-1], "score"] = (X[frame.row[:-1]] * later[:, :2]).sum(axis=1) + later[
        :, 2
    ]
    assert rb.mark(*THREE_POINTS, frame, visits=True).status == "review"


def test_a_long_list_of_rows_is_checked_by_its_first_ones_and_its_length(write, tmp_path):
    X, y = rb.example("two_squares")
    rb.trace(X, y, order="batch", max_updates=3).save_table(path := tmp_path / "steps.md")
    text = path.read_text("utf-8")
    for old, new, valid in (
        ("", "", True),
        ("50 in all", "49 in all", False),
        ("0, 1, 2,", "0, 1, 3,", False),
    ):
        steps = write(text.replace(old, new, 1), "changed.md")
        assert rb.mark(X, y, steps, order="batch", max_updates=3).valid == valid


@pytest.mark.parametrize(
    ("X", "rate", "has_numbers"),
    [([[100], [101]], 1, True), ([[10**12], [10**12 + 1]], 1, False), ([[1], [2]], 1e200, False)],
)
def test_a_solution_gives_no_numbers_that_floats_cannot_hold(tmp_path, X, rate, has_numbers):
    run = rb.trace(X, [-1, 1], rate=rate, exact=True, max_updates=5)
    run.save_solution(path := tmp_path / "solution.md")
    text = path.read_text("utf-8")
    assert "Squaring the two" in text and ("those of this run" in text) == has_numbers
