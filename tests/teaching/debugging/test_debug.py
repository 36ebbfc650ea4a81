import random
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import EXAMPLES, score
from sklearn.linear_model import Perceptron
from teaching.debugging import students

import rosenblatt as rb
from rosenblatt.teaching.debugging import probes, programs

pytestmark = pytest.mark.slow

STUDENTS = Path(students.__file__)
TEXTBOOK = """
def train(X, y):
    w, b = 0 * X[0], 0
    while (margins := y * (X @ w + b)).min() <= 0:
        i = margins.argmin()
        w, b = w + y[i] * X[i], b + y[i]
    return w, b
"""


def name_of(program):
    return program.__name__


@pytest.mark.parametrize("program", students.RIGHT, ids=name_of)
def test_a_right_program_passes(program):
    found = rb.debug(program)
    assert found.valid and found.faults == [] and found.tables == len(probes.PROBES)
    assert ("only with two features" in str(found)) == (program is students.two_features_only)


def test_a_peer_passes():
    assert rb.debug(Perceptron(tol=None, max_iter=20))


@pytest.mark.parametrize("program", students.WRONG, ids=name_of)
def test_the_fault_of_a_wrong_program_is_named_with_a_small_table(program):
    found = rb.debug(program, time_limit=0.5)
    fault = found.faults[0]
    assert not found.valid and fault.kind == students.WRONG[program], found
    assert len(fault.y) <= 6 and rb.check(fault.X, fault.y).status == "separable"
    if fault.weights is not None and fault.kind != "wrong_predict":
        signs = [1 if label > 0 else -1 for label in fault.y]
        margins = (
            y * score(fault.weights, fault.bias, x) for x, y in zip(fault.X, signs, strict=True)
        )
        assert min(margins) <= 0


def test_the_table_has_no_row_to_spare():
    for program in students.one_pass, students.starts_afresh_in_each_pass:
        assert len(rb.debug(program).faults[0].y) == 2


def test_a_right_program_with_no_limit_is_told_of_xor_and_one_with_a_limit_is_not():
    assert "would never stop" in rb.debug(students.textbook).notes[0]
    assert rb.debug(students.lists_and_zero_one).notes == []


@pytest.mark.parametrize("tie", [0, 1, -1])
def test_any_perceptron_from_zero_separates_each_table_within_the_stated_updates(tie):
    for table in probes.PROBES:
        states = {(0, 0, 0)}
        for _ in range(probes.MOST_UPDATES + 1):
            states = {
                (a + y * p, b + y * q, c + y)
                for a, b, c in states
                for p, q, y in table
                if (margin := y * (a * p + b * q + c)) < 0 or (margin == 0 and y != tie)
            }
        assert not states, table


def test_the_callers_output_tracing_and_random_numbers_are_left_alone(capsys):
    def noisy(X, y):
        print(random.random(), np.random.rand())  # noqa: NPY002
        return students.passes(X, y, students.step, n=10)

    before = random.getstate(), np.random.get_state()[1].tolist(), sys.gettrace()  # noqa: NPY002
    assert rb.debug(noisy) and capsys.readouterr().out == ""
    assert before == (random.getstate(), np.random.get_state()[1].tolist(), sys.gettrace())  # noqa: NPY002


@pytest.mark.parametrize(
    ("program", "data", "kinds", "words"),
    [
        (students.textbook, "xor.csv", [], "The fault is in the data"),
        (students.subtracts, "xor.csv", ["wrong_sign"], "even a right program would not"),
        (students.subtracts, "three_points.csv", ["wrong_sign"], "the fault is in the program"),
        (students.textbook, "three_points.csv", [], "the program finds one"),
        (students.lists_and_zero_one, "three_points.csv", [], "needs the labels 0 and 1"),
        (students.lists_and_zero_one, "iris_sepals.csv", ["stops_early"], "converges in pass"),
        (students.two_features_only, ([[1], [2]], [0, 1]), ["crashes"], "is in the program"),
    ],
    ids=range(7),
)
def test_with_data_it_says_where_the_fault_is(program, data, kinds, words):
    found = rb.debug(program, data=EXAMPLES / data if isinstance(data, str) else data)
    assert [fault.kind for fault in found.faults] == kinds and words in str(found)
    assert found.data == ("inseparable" if data == "xor.csv" else "separable")


def test_the_command_gives_text_json_and_an_exit_status(shell):
    found = shell("debug", f"{STUDENTS}:subtracts", "--json", status=1).json
    assert found["valid"] is False and found["faults"][0]["kind"] == "wrong_sign"
    assert "方向都反了" in shell("debug", f"{STUDENTS}:subtracts", "--lang", "zh", status=1).stdout
    assert "No fault was found in two_" in shell("debug", f"{STUDENTS}:two_features_only").stdout
    assert "no sandbox" in " ".join(shell("debug", "--help").stdout.split())


@pytest.mark.parametrize(
    ("code", "kind", "words"),
    [
        ("def f(X, y):\n  while True: print('x' * 999)", "never_stops", "had not stopped"),
        ("import time\ndef f(X, y):\n  while True: time.sleep(60)", "never_stops", "had not"),
        ("import threading\ndef f(X, y): threading.Event().wait()", "never_stops", "killed"),
        ("def f(X, y): return f(X, y)", "never_stops", "RecursionError"),
        ("while True: pass\ndef f(X, y): pass", "never_stops", "still running"),
        ("def f(X, y):\n  return 1 / 0", "crashes", "ZeroDivisionError: division by zero (line 2)"),
        ("import sys\ndef f(X, y): sys.exit(0)", "crashes", "SystemExit"),
        ("import os\ndef f(X, y): os._exit(0)", "crashes", "ended, with the status 0"),
        ("import os\nos.abort()", "crashes", "process ended"),
        ("def f(X, y): input()", "crashes", "EOFError"),
        ("def f(X, y):\n\n  w = (", "crashes", "(line 3)"),
        ("def f(X, y): raise ValueError('\\x1b[2J')", "crashes", r"\x1b[2J"),
        (TEXTBOOK + "open('absent.csv')", None, "did not finish: FileNotFoundError"),
        (TEXTBOOK + "while True:\n  x = 1", None, "was stopped"),
        (TEXTBOOK + "if __name__ == '__main__': raise SystemExit", None, "train"),
        (
            "import os, matplotlib.pyplot as plt\nos.write(1, b'{}\\n')\nplt.plot([1])\nplt.show()"
            + TEXTBOOK
            + "def accuracy(X, y): pass\ndef dot(a, b): pass",
            None,
            "train",
        ),
    ],
    ids=range(16),
)
def test_in_a_child_process_nothing_that_it_does_harms_the_check(
    shell, write, monkeypatch, code, kind, words
):
    monkeypatch.setattr(programs, "GRACE", 1 if "threading" in code else 60)
    result = shell(
        "debug", write(code, "mine.py"), "--time-limit", 0.5, "--json", status=int(bool(kind))
    )
    found = result.json
    assert [x["kind"] for x in found["faults"]] == [kind] * bool(kind) and result.stderr == ""
    texts = [found["name"], *found["notes"], *(x["reason"] for x in found["faults"])]
    assert words in " ".join(texts)


@pytest.mark.parametrize(
    ("code", "name", "message"),
    [
        ("x = 1", "", "has no function f(X, y)"),
        (TEXTBOOK, ":other", "has no 'other'"),
        (TEXTBOOK + "def train_dual(X, y): pass", "", "say which to check, as in mine.py:train"),
    ],
    ids=range(3),
)
def test_a_file_with_no_one_program_is_refused(shell, write, code, name, message):
    assert message in shell("debug", f"{write(code, 'mine.py')}{name}", status=1).stderr


def test_a_bad_argument_is_refused():
    for program, options in (7, {}), ("absent.py", {}), (students.textbook, {"time_limit": 0}):
        with pytest.raises(rb.DataError):
            rb.debug(program, **options)


@settings(max_examples=15)
@given(
    st.sampled_from([1, 0.5, 0.1, 0.01]),
    st.sampled_from(
        [np.zeros, np.ones, lambda n: np.array([random.gauss(0, 1) for _ in range(n)])]
    ),
    st.booleans(),
    st.sampled_from([0, 1, -1]),
    st.sampled_from([None, 50, 1000]),
    st.sampled_from([-1, 0]),
    st.sampled_from([lambda w: (w[:-1], w[-1]), list, lambda w: np.roll(w, 1)]),
)
def test_any_rate_start_order_and_tie_rule_passes(
    rate, start, shuffles, tie, limit, negative, answer
):
    def program(X, y):
        rows, signs = np.c_[X, np.ones(len(X))], y if negative else 2 * y - 1
        w = start(rows.shape[1])
        for _ in range(limit or 10**9):
            updates = 0
            for i in random.sample(range(len(y)), len(y)) if shuffles else range(len(y)):
                if (np.sign(rows[i] @ w) or tie) != signs[i]:
                    w, updates = w + rate * signs[i] * rows[i], updates + 1
            if not updates:
                break
        return answer(w)

    assert rb.debug(program).faults == []
