import re
import shutil
import subprocess
import tempfile
from fractions import Fraction
from pathlib import Path

import numpy as np
import pypdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import THREE_POINTS, integer_problems, naive_perceptron

import rosenblatt as rb
from rosenblatt.report.plots import fonts


def solution(run, suffix=".md", **options):
    with tempfile.TemporaryDirectory() as folder:
        run.save_solution(path := Path(folder, f"solution{suffix}"), **options)
        return path.read_text(encoding="utf-8")


def value(tex):
    """Of a number, a vector or a sum of products, in fractions."""
    text = re.sub(r"\\frac\{(\d+)\}\{(\d+)\}", r"(\1/\2)", tex).replace(r"\cdot", "*")
    text = re.sub(r"[\d.]+", r"F('\g<0>')", text)
    text = re.sub(
        r"\(((?:[^(),]|\((?:[^()]|\([^()]*\))*\))+,(?:[^()]|\((?:[^()]|\([^()]*\))*\))+)\)",
        r"V([\1])",
        text,
    )
    return np.ravel(eval(text, {"F": Fraction, "V": np.array})).tolist()


@settings(max_examples=40)
@given(
    integer_problems(), st.sampled_from(["primal", "dual"]), st.sampled_from([1, Fraction(2, 3)])
)
def test_every_visit_is_written_and_each_sum_in_it_is_true(problem, form, rate):
    X, y = problem
    run = rb.trace(X, y, form, rate=rate, exact=True, max_passes=4, from_one=True)
    text = solution(run)
    visits = re.findall(r"(?m)^- \$y_\{(\d+)\}.* = (.*) = (.*) (>|\\le) 0\$, so", text)
    *_, rows, history = naive_perceptron(X, y, run.passes, rate)
    assert [int(i) - 1 for i, *_, sign in visits if sign != ">"] == rows
    assert [int(x[0]) - 1 for x in visits] == [k % len(y) for k in range(len(visits))]
    assert not run.converged or len(visits) >= len(history)
    updates = re.findall(r"(?m)\\leftarrow .* = (.*) = (.*)\$$", text)
    assert len(updates) == 2 * len(rows) == 2 * text.count("The gradient of its loss")
    for worked, result in [*updates, *(x[1:3] for x in visits)]:
        assert value(worked) == value(result)
    separable = rb.check(X, y).status == "separable"
    last = re.findall("(?m)^## (.*)", text)[-1]
    assert last == ("Novikoff's bound" if separable else "Why there is no solution")


def test_the_books_example_in_the_dual_form():
    text = solution(rb.trace(*THREE_POINTS, "dual", from_one=True))
    assert "18 & 21 & 6 \\\\\n21 & 25 & 7 \\\\\n6 & 7 & 2" in text
    assert r"| 7 | 3 | $(2, 0, 5)$ | $(1, 1)$ | $-3$ | $0$ |  |" in text
    assert r"\operatorname{sign}(x^{(1)} + x^{(2)} - 3)" in text and "is at most 117." in text
    assert "x_{0}" not in text and "x_{0}" in solution(rb.trace(*THREE_POINTS))


def test_xor_ends_with_the_shared_point():
    text = solution(rb.trace(*rb.example("xor"), from_one=True))
    assert "0.5 x_{2} + 0.5 x_{3} = 0.5 x_{1} + 0.5 x_{4} = (0, 0)" in text


def test_a_solution_warns_exactly_when_rounding_takes_the_run_off_the_path_on_paper(recwarn):
    parted = set()
    for seed in range(12):
        X, y = rb.example("random", seed=seed)
        run, paper = rb.trace(X, y, rate=0.1), rb.trace(X, y, rate=Fraction(1, 10), exact=True)
        recwarn.clear()
        differs = run.rows.tolist() != paper.rows.tolist()
        assert ("rounding decides" in solution(run)) == bool(recwarn) == differs
        parted.add(differs)
    assert parted == {True, False}


def test_a_run_that_ends_on_a_tie_claims_no_separating_hyperplane():
    run = rb.trace([[1, 0], [-1, 0], [0, -1]], [1, 1, -1], ties="positive", intercept=False)
    assert "separating" not in solution(run) and "no solution without a tie" in solution(run)


def test_a_long_run_says_what_is_left_out_and_a_large_table_is_refused():
    text = solution(rb.trace(*rb.example("iris_sepals")))
    assert "are not written out" in text and "are left out" in text
    with pytest.raises(rb.DataError, match="up to 500 rows"):
        solution(rb.trace(*rb.example("random", rows=501)))
    with pytest.raises(rb.DataError, match=r"\.md, \.tex or \.pdf"):
        solution(rb.trace(*THREE_POINTS), ".docx")


HOSTILE = {
    r"\input{x}$%": [3, 4, 1],
    "<b>é_#猫|": [3, 3, 1],
    "y": ["a&b", "a&b", r"~^\end{document}"],
}


def test_names_stay_text_in_markdown():
    text = solution(rb.trace(HOSTILE))
    assert r"\\input{x}\$%" in text and r"\<b\>é\_#猫\|" in text


RUNS = {
    "names": lambda: rb.trace(HOSTILE, form="dual", keep="pocket"),
    "fractions": lambda: rb.trace(
        *rb.example("xor"), rate=Fraction(1, 3), exact=True, intercept=False
    ),
    "a kernel": lambda: rb.trace(*rb.example("xor"), kernel="rbf", ties="positive", keep="average"),
    "joint": lambda: rb.trace([[1e-9], [2e9], [3e9], [4e9]], ["a_", "b", "a_", "c"], max_updates=5),
    "a batch": lambda: rb.trace(
        *THREE_POINTS, order="batch", margin=2, start=[1, 0, 0], visits=True
    ),
    "long": lambda: rb.trace(
        *rb.example("random", rows=60, features=12, noise=0.3), max_updates=90
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", RUNS)
def test_the_latex_compiles(tmp_path, name):
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    RUNS[name]().save_solution(tmp_path / "solution.tex")
    done = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "solution.tex"],
        cwd=tmp_path,
        capture_output=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stdout.decode(errors="replace")[-1500:]


def words_in_pdf(run, path, **options):
    run.save_solution(path, **options)
    return "\n".join(page.extract_text() for page in pypdf.PdfReader(path).pages)


@pytest.mark.slow
@pytest.mark.parametrize("name", RUNS)
def test_the_pdf_needs_no_latex_and_has_every_section(tmp_path, monkeypatch, name):
    monkeypatch.setenv("PATH", "")
    text = words_in_pdf(run := RUNS[name](), tmp_path / "a.pdf")
    assert all(title in text for title in re.findall("(?m)^#+ (.*)", solution(run)))
    assert name != "names" or all(
        x in text for x in [r"\input{x}$%", "<b>é_#", r"~^\end{document}"]
    )


def test_a_pdf_is_in_chinese_or_names_the_font_to_install(tmp_path, monkeypatch):
    if not fonts.has_chinese():
        pytest.skip("no Chinese font is installed")
    run = rb.trace(*THREE_POINTS, "dual", lang="zh")
    assert "误分类点" in words_in_pdf(run, tmp_path / "a.pdf")
    monkeypatch.setattr(fonts, "_files", list)
    with pytest.warns(rb.DataWarning, match="This PDF is in English"):
        assert "misclassified" in words_in_pdf(run, tmp_path / "a.pdf")
    with pytest.warns(rb.DataWarning, match="No installed font has 猫"):
        words_in_pdf(rb.trace(HOSTILE), tmp_path / "a.pdf")
