import csv
import io
import tempfile
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from oracles import EXAMPLES, THREE_POINTS, integer_problems, score

import rosenblatt as rb

THREE = EXAMPLES / "three_points.csv"
BOOK = [0, 2, 2, 2, 0, 2, 2]


@st.composite
def exercises(draw):
    """Any variant, on whole numbers or on tenths."""
    joint = draw(st.integers(0, 3)) == 0
    X, y = draw(integer_problems(("a", "b", "-c") if joint else (-1, 1)))
    options = {
        "order": draw(
            st.sampled_from(["cyclic", "first", "random", "shuffle", "permuted", [1, 1]])
        ),
        "rate": draw(st.sampled_from([1, 1, 0.1, Fraction(1, 3)])),
        "ties": draw(st.sampled_from(["mistake", "mistake", "positive", "negative"])),
        "keep": draw(st.sampled_from(["last", "pocket", "average"])),
        draw(st.sampled_from(["max_passes", "max_updates"])): draw(st.integers(1, 8)),
        **{name: draw(st.booleans()) for name in ("intercept", "exact", "from_one")},
    }
    forms = [{}, {"start": "random"}, {"form": "dual"}, {"kernel": "poly"}]
    options |= draw(
        st.sampled_from(forms[:2] if joint else [*forms, {"kernel": "rbf", "exact": False}])
    )
    return ([[x / 10 for x in row] for row in X] if draw(st.booleans()) else X), y, options


def table_of(run):
    with tempfile.TemporaryDirectory() as folder:
        run.save_table(path := Path(folder, "steps.csv"))
        return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8"))))


def marked(X, y, lines, **options):
    with tempfile.TemporaryDirectory() as folder:
        with open(path := Path(folder, "steps.csv"), "w", encoding="utf-8", newline="") as stream:
            writer = csv.DictWriter(stream, list(lines[0]))
            writer.writeheader()
            writer.writerows(lines)
        return rb.mark(X, y, path, **options)


@pytest.mark.slow
@settings(max_examples=150)
@given(exercises(), st.data())
def test_every_traces_own_table_is_accepted_and_a_planted_slip_is_found(exercise, data):
    X, y, options = exercise
    run = rb.trace(X, y, **options)
    lines = table_of(run)
    found = marked(X, y, lines, **options)
    assert (found.valid, found.step, found.reason, found.updates) == (True, None, None, run.updates)
    assert (found.unchecked, found.blanks) == ([], 0)
    assert rb.mark(X, y, run.to_frame(), **options).valid

    k = data.draw(st.integers(1, len(lines)))
    name = data.draw(st.sampled_from([x for x in lines[0] if x[0] in "wb" or x == "loss"]))
    true = Fraction(lines[k - 1][name])
    lines[k - 1][name] = str(
        float(true + data.draw(st.sampled_from([-1, 1])) * (1 + abs(true) / 8))
    )
    found = marked(X, y, lines, **options)
    assert (found.valid, found.step, found.kind) == (False, min(k, run.updates + 1), "arithmetic")
    assert f" {name} should be" in found.reason


@given(integer_problems(), st.data())
def test_any_legal_choice_is_accepted_and_a_right_row_or_an_early_stop_is_not(problem, data):
    X, y = problem
    assume(rb.trace(X, y, max_passes=10).converged)
    w, b, rows, right = [0] * len(X[0]), 0, [], []
    while wrong := [i for i, x in enumerate(X) if y[i] * score(w, b, x) <= 0]:
        right.append(sorted(set(range(len(y))) - set(wrong)))
        rows.append(i := data.draw(st.sampled_from(wrong)))
        w, b = [a + y[i] * x for a, x in zip(w, X[i], strict=True)], b + y[i]
    assert rb.mark(X, y, rows).valid
    k = data.draw(st.integers(0, len(rows) - 1))
    short = rb.mark(X, y, rows[:k])
    assert (short.step, short.kind) == (k + 1, "stopped_early")
    for i in right[k]:
        found = rb.mark(X, y, [*rows[:k], i, *rows[k + 1 :]])
        assert (found.step, found.kind) == (k + 1, "not_a_mistake")
    assert rb.mark(X, y, [*rows, 0]).step == len(rows) + 1


def test_an_order_is_required_only_if_it_is_given():
    other = [0, 2, 2, 2, 1, 2, 2, 2, 0, 2, 2]
    assert rb.mark(THREE, other) and not (found := rb.mark(THREE, other, order="cyclic"))
    assert (found.step, found.kind) == (5, "out_of_order") and "row 0 first" in found.reason


def test_a_run_may_stop_at_a_repeated_state_or_at_the_limit_that_was_set():
    xor = rb.example("xor")
    assert rb.mark(*xor, [3, 2, 1, 0]) and rb.mark(*xor, [3, 2, 1]).kind == "stopped_early"
    assert rb.mark(THREE, [1, 2], max_updates=2)
    found = rb.mark(THREE, BOOK, max_updates=2)
    assert (found.step, found.kind) == (3, "past_the_limit")


def test_under_the_joint_rule_a_tied_rival_may_be_chosen_and_no_other():
    exercise = [[1, 0]], ["a"]
    options = {"classes": "a,b,c,d", "start": [[0, 0, 0]] * 3 + [[-1, 0, 0]]}
    for rival, valid in ("b", True), ("c", True), ("d", False), ("a", False):
        assert rb.mark(*exercise, {"row": [0], "rival": [rival]}, **options).valid == valid
    assert not rb.mark(
        *exercise, {"row": [0], "rival": ["c"]}, ties="positive", **options | {"classes": "c,b,d,a"}
    )


def thirds(places, carried=False):
    """The book's run at the rate 1/3, rounded."""
    state, lines = [0, 0, 0], []
    for i in [*BOOK, ""]:
        shown = [round(x, places) for x in state]
        lines.append(dict(zip(["w1", "w2", "b", "row"], [*shown, i], strict=True)))
        if i != "":
            x, y = [*THREE_POINTS[0][i], 1], THREE_POINTS[1][i]
            state = [a + y * b / 3 for a, b in zip(shown if carried else state, x, strict=True)]
    return lines


@pytest.mark.parametrize("carried", [False, True])
@pytest.mark.parametrize("places", [2, 3, 4])
def test_rounded_decimals_are_allowed_for_and_a_wrong_last_digit_is_not(places, carried):
    lines = thirds(places, carried)
    assert marked(*THREE_POINTS, lines, rate=Fraction(1, 3))
    lines[2]["w2"] = round(lines[2]["w2"] + 10**-places, places)
    assert marked(*THREE_POINTS, lines, rate=Fraction(1, 3)).step == 3


def test_a_whole_number_is_no_rounding():
    assert marked(*THREE_POINTS, thirds(0)[:2], rate=Fraction(1, 3)).kind == "arithmetic"
    assert rb.mark(THREE, {"row": [0, 2], "b": [0, 0]}, rate=0.3).kind == "arithmetic"


def test_a_student_who_works_in_decimals_is_right_where_floats_differ():
    X, y = [[0.5], [0.7], [2.5]], [1, 1, -1]
    by_hand = rb.trace([[Fraction(str(x))] for (x,) in X], y, rate=Fraction(1, 10), exact=True)
    assert by_hand.rows.tolist() != rb.trace(X, y, rate=0.1).rows.tolist()
    assert rb.mark(X, y, by_hand.rows, rate=0.1, order="cyclic")


AFTER = ["3,3,1", "2,2,0", "1,1,-1", "0,0,-2", "3,3,-1", "2,2,-2", "1,1,-3"]
STEPS = [
    (k + 1, i + 1, *state.split(",")) for k, (i, state) in enumerate(zip(BOOK, AFTER, strict=True))
]
TYPED = {
    "rows alone": ("", "{1}"),
    "a header": ("Row\n", "{1}"),
    "a name above": ("Homework 1\nk,row\n", "{0},{1}"),
    "the book's table": ('k,row,w,b\n0,,"(0, 0)",0\n', '{0},x{1},"({2}, {3})^T",{4}'),
    "the bias as w0": ("row,w0,w1,w2\n", "{1},{4},{2},{3}"),
    "a zero vector": ("row,权重,偏置\n,0,0\n", "{1},{2} {3},{4}"),
    "tight vectors": ('row,w,b\n,"(0,0)",0\n', '{1},"({2},{3})",{4}'),
    "no line for the start": ("row,w_1,w_2,bias\n", "x_{1},{2},{3},{4}"),
    "decimal commas": ("row;w[0];w[1];b\n;0;0;0\n", "{1};{2},0;{3},00;{4}"),
    "tabs and a note": ("row\tw[x2]\tnote\n\t0\t\n", "{1}\t{3}\tfine"),
    "in Chinese": ("迭代次数,误分类点,w,b\n0,,（0，0）,0\n", "{0},x{1},（{2}，{3}）,{4}"),
}


@pytest.mark.parametrize("way", TYPED)
def test_steps_as_students_type_them(write, way):
    head, line = TYPED[way]
    text = head + "\r\n".join(line.format(*step) for step in STEPS)
    found = rb.mark(THREE, write(text), from_one=True)
    assert (found.valid, found.updates, found.unchecked) == (True, 7, ["note"] * ("note" in way))
    for k, row, w1, w2, b in STEPS if "{3}" in line else ():
        slipped = [*STEPS[: k - 1], (k, row, w1, int(w2) + 1, b), *STEPS[k:]]
        text = head + "\n".join(line.format(*step) for step in slipped)
        assert rb.mark(THREE, write(text), from_one=True).step == k


@pytest.mark.parametrize("end", ["0", "none", "无", "-"])
def test_the_books_last_line_says_that_no_mistake_is_left(write, end):
    lines = ["k,row,b", "0,,0", *(f"{k},x{row},{b}" for k, row, *_, b in STEPS), f"8,{end},-3"]
    assert rb.mark(THREE, write("\n".join(lines)), from_one=True)


def test_the_encoding_of_the_steps_can_be_given(write):
    lines = ["row,w", *(f"{row},（{w1}，{w2}）" for _, row, w1, w2, _ in STEPS)]
    assert rb.mark(
        THREE, write("\n".join(lines).encode("gbk")), from_one=True, steps_encoding="gbk"
    )


def test_blank_cells_are_counted_and_zeros_hide_no_update():
    found = rb.mark(THREE, {"row": BOOK, "b": [""] * 7})
    assert found.blanks == 7 and "7 cells were left blank" in str(found)
    assert rb.mark(THREE, {"row": BOOK, "b": ["0.0"] * 7}, rate=0.01).step == 2


def test_alpha_may_have_a_column_for_each_row():
    answer = {"row": [0, 2], "α1": [1, 1], "alpha_2": [0, 0], "a3": [0, 1]}
    assert rb.mark(THREE, answer, form="dual", max_updates=2)
    assert "α1 should be 1, not 2" in rb.mark(THREE, answer | {"α1": [1, 2]}, form="dual").reason


def test_an_average_over_unknown_visits_is_left_unchecked():
    answer = {"k": ["1", "2", "average"], "row": [1, 2, None], "b": [0, 1, 99]}
    assert rb.mark(THREE, answer, keep="average", max_updates=2).unchecked == ["average"]


def test_the_reason_points_to_the_other_numbering_and_to_a_missing_line():
    assert "counted from 1" in rb.mark(THREE, [i + 1 for i in BOOK]).reason
    found = rb.mark(THREE, BOOK, from_one=True)
    assert found.status == "review" and "counted from 0" in found.reason
    lines = table_of(rb.trace(THREE))
    found = marked(THREE, None, lines[:2] + lines[3:])
    assert found.step == 3 and "k jumps" in found.reason


def test_alpha_and_the_misclassified_rows_are_checked():
    for name, cell in ("α", "1, 0, 2"), ("misclassified", "1, 2"):
        lines = table_of(rb.trace(THREE, form="dual"))
        lines[2][name] = cell
        found = marked(THREE, None, lines, form="dual")
        assert (found.step, found.kind) == (3, "arithmetic") and name in found.reason


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no table of steps"),
        ("k,row,w,b\n0,,0,0\n1,,,\n", "no step is filled in"),
        ("k,b\n5,7\n6,9\n", "no column names the rows"),
        ("row,b\n0,zero\n", "line 2: 'zero' should be a number"),
        ("row,b\n0,1/0\n", "should be a number"),
        ("row,b\n0,1e99999\n", "should be a number"),
        ("row,b\n0,1\nthird,0\n2,-1\n", "line 3: 'third' should name a row"),
        ("row,b\n0,1\n,0\n2,-1\n", "a step names no row"),
        ("row,w\n0,1\n", "should be 2 numbers"),
        ("row,w1\n0,3\n", "not clear what these columns hold: w1"),
    ],
)
def test_steps_that_cannot_be_read_go_to_review_with_the_cause(write, text, message):
    found = rb.mark(THREE, write(text))
    assert (found.status, found.valid) == ("review", False) and message in found.reason


def test_the_command_gives_json_and_an_exit_status(shell, write):
    shell("trace", THREE, "--table", "steps.csv")
    assert shell("mark", THREE, "steps.csv", "--json").json["valid"] is True
    found = shell("mark", THREE, write("row\n0\n1\n"), "--json", status=1).json
    assert (found["valid"], found["step"]) == (False, 2) and "not a mistake" in found["reason"]
    assert (
        "only with its seed"
        in shell("mark", THREE, "steps.csv", "--order", "random", "--seed", "none", status=1).stderr
    )


def test_a_folder_gives_each_file_a_mark_and_loses_none(shell, write, tmp_path):
    data = write(THREE.read_text(), "class/exercise.csv")
    answers = {
        "2.csv": "\n".join(map(str, BOOK)),
        "10.csv": "row\n0\n",
        "=late.csv": "",
        "sub/a.png": b"\x89PNG\0\0",
    }
    for name, text in (answers | {"~$2.xlsx": "a lock"}).items():
        write(text, f"class/{name}")
    found = shell("mark", data, "class", "--json", "--table", "marks.csv", status=1).json
    kinds = {x["file"]: x["kind"] for x in found["marks"]}
    assert kinds == dict(
        zip(answers, [None, "stopped_early", "unreadable", "unreadable"], strict=True)
    )
    assert (found["valid"], found["n_valid"]) == (False, 1)
    saved = list(csv.DictReader(io.StringIO((tmp_path / "marks.csv").read_text("utf-8-sig"))))
    assert [x["file"] for x in saved] == ["2.csv", "10.csv", "'=late.csv", "sub/a.png"]
    assert "Right: 1 of 4." in shell("mark", data, "class", status=1).stdout
    assert rb.mark(data, tmp_path / "class")["10.csv"].step == 2


@pytest.mark.parametrize("name", ["misclassified rows", "wrong points"])
def test_a_list_of_mistakes_beside_the_row_is_not_taken_for_the_row(name):
    steps = rb.trace(*rb.example("three_points")).to_frame()
    assert rb.mark(*rb.example("three_points"), steps.rename(columns={"misclassified": name})).valid


def test_a_lone_slip_in_the_working_is_corrected_for_the_lines_own_state():
    steps = {"row": [0], "w1": [3], "w2": [3], "b": [1], "loss": [2]}
    assert "loss should be 7, not 2" in rb.mark(*rb.example("three_points"), steps).reason
