"""Right answers are right in any layout, and wrong ones never are."""

import csv
import io
import tempfile
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from oracles import EXAMPLES, FIXTURES, THREE_POINTS, score

import rosenblatt as rb

THREE, ANSWERS = EXAMPLES / "three_points.csv", FIXTURES / "answers"
BOOK = [0, 2, 2, 2, 0, 2, 2]


def marked(text, *exercise, **options):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "answer.txt")).write_text(text, encoding="utf-8")
        return rb.mark(*(exercise or [THREE]), steps=path, **{"from_one": True} | options)


@pytest.mark.parametrize("path", sorted(ANSWERS.glob("right_*")), ids=lambda path: path.stem)
def test_a_right_answer_as_it_was_handed_in(path):
    found = rb.mark(THREE, path, from_one=True, form="dual" if "dual" in path.name else "primal")
    assert (found.status, found.valid, found.score, found.unchecked) == ("right", True, 1, [])


@pytest.mark.parametrize(
    ("name", "status", "step", "words"),
    [
        ("wrong_theta", "wrong", 1, "should be 3, not 8"),
        ("wrong_chinese", "wrong", 1, "should be 3, not 8"),
        ("blank_weights", "review", None, "numbers are missing"),
        ("wrong_sign", "wrong", 1, "should be -1, not 1; the likely cause is a wrong sign"),
        ("wrong_past_one_pass", "wrong", 3, "past its limit of passes"),
    ],
)
def test_a_wrong_or_blank_answer_as_it_was_handed_in(name, status, step, words):
    limit = {"order": "cyclic", "max_passes": 1} if "pass" in name else {}
    found = rb.mark(THREE, ANSWERS / f"{name}.csv", from_one=True, **limit)
    assert (found.status, found.valid, found.step, found.score) == (status, False, step, 0)
    assert words in found.reason


@dataclass
class Visit:
    row: int
    margin: Fraction
    updates: bool
    before: list
    after: list
    """The weights, the bias, and then α."""


SLIPS = "sign", "bias", "arithmetic", "miscopied", "right row", "stop", "tie"


def worked(X, y, rate, choose, slip=None, at=0):
    """A student's visits, with this slip at update `at`. None if it cannot be made there."""
    state, visits, made, has_slipped = [Fraction(0)] * (3 + len(y)), [], 0, False
    for _ in range(25):
        margins = [sign * score(state[:2], state[2], x) for x, sign in zip(X, y, strict=True)]
        wrong = [i for i, margin in enumerate(margins) if margin <= 0]
        now = slip if made == at and not has_slipped else None
        if not wrong or now == "stop":
            return visits if not slip or has_slipped or (wrong and made) else None
        right = [i for i in range(len(y)) if i not in wrong]
        ties = [i for i in wrong if margins[i] == 0]
        if (now == "right row" and not right) or (now == "tie" and not ties):
            return None
        if right and now is None and choose([0, 1]):
            visits.append(Visit(i := choose(right), margins[i], False, state, state))
        i = choose(right if now == "right row" else ties if now == "tie" else wrong)
        step = [rate * y[i] * x for x in (*X[i], 1)] + [rate * (j == i) for j in range(len(y))]
        factors = {"sign": [-1] * 3, "bias": [1, 1, 0], "tie": [0] * len(step)}.get(now, [])
        factors += [1] * (len(step) - len(factors))
        true = [a + k * b for a, k, b in zip(state, factors, step, strict=True)]
        shown = [*true[:2], true[2] + 2, *true[3:]] if now in ("arithmetic", "miscopied") else true
        visits.append(Visit(i, margins[i], True, state, shown))
        state, made, has_slipped = (
            true if now == "miscopied" else shown,
            made + 1,
            has_slipped or bool(now),
        )
    return None


NAMES = {
    "en": {"k": "step", "row": "point", "w": "weights", "b": "bias", "α": "alpha", "s": "y·score"},
    "zh": {
        "k": "迭代次数",
        "row": "误分类点",
        "w": "权值向量w",
        "b": "偏置b",
        "α": "α",
        "s": "函数间隔",
    },
    "theta": {"k": "t", "row": "sample", "w": "θ", "b": "intercept", "α": "α", "s": "margin"},
    "unknown": {
        "k": "Nr",
        "row": "Punkt",
        "w": "Gewicht",
        "b": "Versatz",
        "α": "Zahl",
        "s": "Wert",
    },
}
LAYOUTS = st.fixed_dictionaries(
    {
        "names": st.sampled_from([*NAMES, None]),
        "state": st.sampled_from(
            ["apart", "vector", "bias first", "bias last", "b, w", "α", "α apart"]
        ),
        "rows": st.sampled_from(["{}", "x{}", "x_{}"]),
        "marks": st.sampled_from([",", ";", "\t", "|"]),
        **dict.fromkeys(["after", "visits", "sideways", "ends", "scores", "title"], st.booleans()),
    }
)


def cells_of(state, layout, names):
    """The columns that hold a state, each with its name."""
    w, b, alpha = ([f"{float(x):g}" for x in part] for part in (state[:2], state[2:3], state[3:]))

    def vector(name, numbers):
        return [(names[name], f"({', '.join(numbers)})")]

    def apart(name, numbers):
        return [(f"{names[name]}{j + 1}", x) for j, x in enumerate(numbers)]

    bias = [(names["b"], *b)]
    return {
        "apart": apart("w", w) + bias,
        "vector": vector("w", w) + bias,
        "bias first": vector("w", b + w),
        "bias last": vector("w", w + b),
        "b, w": bias + apart("w", w),
        "α": vector("α", alpha) + bias,
        "α apart": apart("α", alpha) + bias,
    }[layout["state"]]


def written(visits, layout):
    names = NAMES[layout["names"] or "en"]
    visits = [visit for visit in visits if visit.updates or layout["visits"]]

    def line(k, visit, state):
        row = layout["rows"].format(visit.row + 1) if visit else ""
        margin = [(names["s"], f"{float(visit.margin):g}" if visit else "")] * layout["scores"]
        return [(names["k"], str(k)), (names["row"], row), *margin, *cells_of(state, layout, names)]

    if layout["after"]:
        lines = [line(0, None, visits[0].before)] * layout["ends"]
        lines += [line(k + 1, visit, visit.after) for k, visit in enumerate(visits)]
    else:
        states = [visits[0].before, *(visit.after for visit in visits)]
        lines = [
            line(k + 1, *pair) for k, pair in enumerate(zip([*visits, None], states, strict=True))
        ]
    table = [[name for name, _ in lines[0]]] * bool(layout["names"])
    table += [[cell for _, cell in cells] for cells in lines]
    table = list(zip(*table, strict=True)) if layout["sideways"] else table
    text = io.StringIO()
    if layout["marks"] == "|":
        text.writelines(f"| {' | '.join(cells)} |\n" for cells in table)
    else:
        csv.writer(text, delimiter=layout["marks"]).writerows(table)
    return "Homework 2\n" * layout["title"] + text.getvalue()


EXERCISES = [THREE_POINTS, *([a.tolist() for a in rb.example("random", seed=k)] for k in range(8))]
RATES = st.sampled_from([1, 1, Fraction(1, 2), Fraction(1, 10)])


@settings(max_examples=120)
@given(st.sampled_from(EXERCISES), RATES, LAYOUTS, st.randoms(use_true_random=True))
def test_a_right_answer_is_right_in_every_layout(exercise, rate, layout, random):
    assume(visits := worked(*exercise, rate, random.choice))
    found = marked(text := written(visits, layout), *exercise, rate=rate)
    assert (found.status, found.score) == ("right", 1), text
    assert found.updates == sum(visit.updates for visit in visits)


@pytest.mark.slow
@settings(max_examples=160)
@given(
    st.sampled_from(EXERCISES),
    RATES,
    LAYOUTS,
    st.sampled_from(SLIPS),
    st.integers(0, 3),
    st.randoms(use_true_random=True),
)
def test_a_slip_is_never_right_and_under_known_names_it_is_found(
    exercise, rate, layout, slip, at, random
):
    assume(not (slip == "sign" and "α" in layout["state"]))  # A wrong w would not show.
    assume(visits := worked(*exercise, rate, random.choice, slip, at))
    found = marked(text := written(visits, layout), *exercise, rate=rate)
    assert found.status != "right" and found.score < 1, text
    is_rounding_possible = rate == Fraction(1, 10) and slip in ("tie", "stop")
    if layout["names"] in ("en", "zh", "theta") and at and not is_rounding_possible:
        is_seen_later = not layout["after"] and slip not in ("right row", "stop", "tie")
        assert (found.status, found.step) == ("wrong", at + 1 + is_seen_later), text
        if slip in ("sign", "bias", "tie"):
            assert found.cause == slip, text


@pytest.mark.parametrize("slip", ["sign", "bias", "arithmetic", "miscopied", "right row"])
@pytest.mark.parametrize("after", [True, False])
def test_a_slip_costs_once_whether_or_not_it_is_carried_on(slip, after):
    visits = worked(*THREE_POINTS, 1, min, slip, 2)
    layout = dict.fromkeys(["visits", "sideways", "ends", "scores", "title"], False)
    layout |= {"names": "en", "state": "apart", "rows": "{}", "marks": ",", "after": after}
    found = marked(written(visits, layout))
    steps = sum(visit.updates for visit in visits)
    assert found.status == "wrong" and found.score == 1 - 1 / min(7, steps)


def test_an_alpha_below_zero_is_carried_on_as_it_stands():
    lines = "row,α,b\n1,(1,0,0),1\n3,(1,0,-1),0\n3,(1,0,0),-1\n"
    found = marked(lines, form="dual", max_updates=3)
    assert (found.step, found.score) == (2, 1 - 1 / 3)


STEPS = "k,row,w,b\n1,x2,(4,3),1\n2,x3,(3,2),0\n3,x3,(2,1),-1\n4,x3,(1,0),-2\n"


@pytest.mark.parametrize(
    ("remark", "status"),
    [
        ("So w = (1, 0) and b = -2, after 4 updates.", "right"),
        ("f(x) = sign(x^(1) - 2)", "right"),
        ("分离超平面为 2x1 - 4 = 0，共迭代 4 次", "right"),
        ("Now all 3 points have y·score > 0.", "right"),
        ("w,(1,0)\nb,-2", "right"),
        ("So w = (1, 0) and b = 2.", "wrong"),
        ("The bias is -1.", "wrong"),
        ("f(x) = sign(x1 + x2 - 2)", "wrong"),
        ("f(x) = sign(-x1 + 2)", "wrong"),
        ("w,(1,0)\nb,-3", "wrong"),
        ("It took 6 updates.", "review"),
        ("The margin is 0.71.", "review"),
        ("x1+x2-9", "review"),
        ("After step 1, w = (4, 3)", "review"),
        ("Another order gives w = (1, 1)", "review"),
        ("end,,(1,0),", "review"),
        ("I began with w = (0, 0), and ended with w = (1, 0).", "right"),
        ("Number of updates: 4", "right"),
        ("intercept = 4", "wrong"),
        ("The bias term equals -1", "wrong"),
        ("The bias ends at 0", "review"),
        ("Check: w·x + b = 1 > 0", "review"),
        ("Ann, Group B 2", "review"),
        ("Normalised, w = (0.45, 0)", "review"),
        ("Number of updates: 5", "review"),
        ("It converged after 99 passes", "review"),
        ("5,,,\n6,,,", "right"),
    ],
)
def test_a_conclusion_is_checked_or_goes_to_review(remark, status):
    assert marked(STEPS + remark).status == status


@pytest.mark.parametrize(
    ("above", "status"),
    [
        ("学号 2026001，2026-10-08\n", "right"),
        ("i,x1,x2,y\n1,3,3,1\n2,4,3,1\n3,1,1,-1\n", "right"),
        ("Start from w = 0, b = 0.\n", "right"),
        ("Answer: w = (7, 7)\n", "review"),
        ("k,row,α,b\n1,x2,(0,9,0),8\n", "review"),
    ],
)
def test_a_title_and_the_data_may_stand_above_and_no_other_numbers(above, status):
    assert marked(above + STEPS).status == status


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("row,foo\n2,5\n3,9\n3,2\n3,7\n", "review"),
        ("row,w,foo\n2,(4,3),0\n3,(3,2),0\n3,(2,1),0\n3,(1,0),0\n", "review"),
        ("row,w,foo\n2,(4,3),1\n3,(3,2),2\n3,(2,1),3\n3,(1,0),4\n", "review"),
        ("row,foo\n2,(4,3)\n3,(-1,-1)\n3,(-1,-1)\n3,(-1,-1)\n", "review"),
        ("row,A,B,C\n2,3,4,1\n3,2,3,0\n3,1,2,-1\n3,0,1,-2\n", "review"),
        ("row,w,b\n2,big,1\n3,less,0\n3,less,-1\n3,least,-2\n", "review"),
        ("row,b,score\n2,1,\n3,0,\n3,-1,\n3,-2,\n", "review"),
        ("row,b,score\n2,1,0\n3,0,8\n3,-1,5\n3,-2,3\n", "wrong"),
        ("row,b,score\n2,1,0\n3,0,8\n3,-1,5\n3,-2,2\n", "right"),
        (
            "row,w,b,w·x+b\n2,(4,3),1,4x1+3x2+1\n3,(3,2),0,3x1+2x2\n3,(2,1),-1,2x1+x2-1\n3,(1,0),-2,x1-2\n",
            "right",
        ),
        ("w,b\n(4,3),1\n(3,2),0\n(2,1),-1\n(1,0),-2\n", "right"),
        ("x1,x2,y,w,b\n4,3,1,(4,3),1\n1,1,-1,(3,2),0\n1,1,-1,(2,1),-1\n1,1,-1,(1,0),-2\n", "right"),
        ("row,w,b\n1,(4,3),1\n2,(3,2),0\n2,(2,1),-1\n2,(1,0),-2\n", "right"),
        ("row,b\n2,1\n3,0\nthen 3 again to -1 as before\n3,-2\n", "review"),
        ("2,3,3,3", "right"),
        (STEPS.replace("\n1,", "\n0,0,(0,0),0\n1,"), "right"),
        ("k,row,b\n4,3,-2\n3,3,-1\n2,3,0\n1,2,1\n", "right"),
        (STEPS.replace("x2", "x2 = (4, 3)"), "right"),
        (STEPS.replace("x2", "x2 = (9, 9)"), "review"),
        (STEPS.replace("x3", "x3 = (9, 9)"), "review"),
        (STEPS.replace("4,x3", "4,"), "review"),
        (STEPS + "5,x1,,\n", "review"),
        (STEPS + "5,x1,-,-\n", "right"),
        (STEPS + "best,,(9,9),9\n", "review"),
        ("row,w1,w2,theta\n2,4,3,-1\n3,3,2,0\n3,2,1,1\n3,1,0,2\n", "review"),
        ("row,b,margin\n2,1,0≤0\n3,0,-8≤0\n3,-1,-5<0\n3,-2,-2≤0\n", "right"),
        ("row,b,margin\n2,1,0≤0\n3,0,-8>0\n3,-1,-5<0\n3,-2,-2≤0\n", "wrong"),
        ("row,t,w,b\n2,1,(4,3),1\n3,-1,(3,2),0\n3,-1,(2,1),-1\n3,-1,(1,0),-2\n", "right"),
        ("row,t,w,b\n2,1,(4,3),1\n3,-1,(3,2),0\n3,-7,(2,1),-1\n3,-1,(1,0),-2\n", "review"),
    ],
)
def test_other_columns_are_matched_by_their_values_or_go_to_review(text, status):
    assert marked(text).status == status


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("form", ["primal", "dual"])
def test_each_of_our_own_tables_is_right(tmp_path, form, lang):
    run = rb.trace(THREE, form=form, from_one=True, lang=lang)
    for name in "steps.csv", "steps.md", "steps.tex":
        run.save_table(tmp_path / name)
    (tmp_path / "printed.txt").write_text(run.to_text(), encoding="utf-8")
    found = rb.mark(THREE, tmp_path, from_one=True, form=form)
    assert {file: x.reason for file, x in found.items() if not x} == {}


def test_a_workbook_is_read_on_whichever_sheet_has_the_steps(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Homework", 2])
    sheet = book.create_sheet("steps")
    for line in [
        ["row", "w1", "w2", "b"],
        [2, 4, 3, 1],
        [3, 3, 2, 0],
        [3, 2, 1, -1],
        [3, 1, 0, -2],
    ]:
        sheet.append(line)
    book.save(tmp_path / "a.xlsx")
    assert rb.mark(THREE, tmp_path / "a.xlsx", from_one=True).status == "right"


def single_precision(X, y, line):
    w, b, lines, rate = np.zeros(2, np.float32), np.float32(0), [], np.float32(0.1)
    while wrong := [i for i, x in enumerate(X) if y[i] * (w @ np.float32(x) + b) <= 0]:
        i = wrong[0]
        w, b = w + rate * np.float32(y[i] * X[i]), b + rate * np.float32(y[i])
        lines.append(line.format(len(lines) + 1, i + 1, *w.tolist(), float(b)))
    return "\n".join(lines)


@pytest.mark.parametrize(
    "line", ["{0},{1},{2},{3},{4}", "update {0}: row {1}, w = [{2:.8g} {3:.8g}], b = {4:.8g}"]
)
def test_the_log_of_a_program_in_single_precision_is_right(line):
    parted = 0
    for seed in range(25):
        X, y = rb.example("random", seed=seed)
        log = single_precision(X, y, line)
        header = "k,row,w1,w2,b\n" * ("=" not in line)
        found = marked(header + log, X, y, rate=0.1, order="first")
        assert found.status == "right", log
        parted += found.updates != rb.trace(X, y, rate=0.1, order="first", exact=True).updates
    assert parted  # Rounding has decided a tie in some.


def test_a_tie_that_floats_would_break_does_not_hide_the_layout():
    text = "1;1;(0, 0);0\n2;3;(0.1, 0.1);0.1\n3;2;(0.2, -0.1);0.2\n"
    text += "4;3;(0.5, 0.3);0.1\n5;;(0.6, 0.1);0.2"
    assert marked(text, [[1, 1], [-3, -4], [1, -2], [1, -1]], [1, -1, 1, 1], rate=0.1)


def test_brackets_may_stand_for_a_minus():
    lines = "row,w1,w2,b\n2,2,1.5,0.5\n3,1.5,1,0\n3,1,0.5,(0.5)\n3,0.5,0,{}\n"
    assert marked(lines.format("(1)"), rate=0.5).status == "right"
    assert marked(lines.format("1"), rate=0.5).status == "wrong"
    assert marked("row,w,b\n1,(2),-1\n", [[2], [-2]], [-1, 1]).status == "wrong"


def test_a_limit_on_passes_holds_with_or_without_an_order():
    assert rb.mark(THREE, [0, 2], order="cyclic", max_passes=1)
    assert rb.mark(THREE, [0], order="cyclic", max_passes=1).kind == "stopped_early"
    assert rb.mark(THREE, BOOK, max_passes=1).kind == "past_the_limit"
    assert rb.mark(THREE, [2, 0], max_passes=1).status == "review"


@pytest.mark.parametrize("piece", ["x1+", "a1", "w=1 "])
def test_a_very_long_line_goes_to_review(piece):
    assert marked(f"w = 0\n{STEPS}{piece * 50_000}").status == "review"


def test_what_is_no_table_gets_a_clear_message():
    with pytest.raises(rb.DataError, match="a list of rows, and not a Hyperplane"):
        rb.mark(THREE, rb.trace(THREE).hyperplane)
