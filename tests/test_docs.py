"""The examples in the manual and in the docstrings run, and give what they show."""

import doctest
import importlib
import pkgutil
import re
import runpy
import shlex
import shutil

import matplotlib
import pytest
from oracles import EXAMPLES, ROOT

import rosenblatt

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_and_its_links_lead_somewhere(page, shell, tmp_path, request):
    matplotlib.use("agg")
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    text = page.read_text(encoding="utf-8")
    for path in request.getfixturevalue("data")("").glob("lin_hw1_*") if "lin_hw1" in text else ():
        shutil.copy(path, tmp_path)
    examples = doctest.DocTestParser().get_doctest(
        text.replace("```", "\n"), {}, page.name, None, 0
    )
    assert not doctest.DocTestRunner(optionflags=FLAGS).run(examples).failed

    for block in re.findall(r"```sh\n(.*?)```", text, re.S):
        for line in re.findall(r"(?m)^rosenblatt (.*)", block):
            shell(*shlex.split(line, comments=True))
    for line, shown in re.findall(r"```console\n\$ rosenblatt (.*?)\n(.*?)```", text, re.S):
        printed = shell(*shlex.split(line), status=int(line.startswith("mark"))).stdout
        assert doctest.OutputChecker().check_output(shown, printed, FLAGS), printed

    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists()


@pytest.mark.parametrize(
    "name", ["README", "docs/tutorial", "docs/chapter", "docs/reference/teaching"]
)
def test_a_chinese_page_has_the_sections_examples_and_figures_of_the_english(name):
    def skeleton(suffix):
        text = (ROOT / f"{name}{suffix}").read_text(encoding="utf-8")
        text = re.sub(r' --lang zh|(, )?lang="zh"', "", text)
        figures = set(re.findall(r"\d[\d,.]*\d", text))
        # What an example prints may be in Chinese, and is checked where the page is run.
        parts = r"(?ms)^(?:>>> |\.\.\. |(?:\$ )?rosenblatt )[^\n]*|^\$\$.*?\$\$|^```|^#+ |^\| |^- "
        return re.findall(parts, text), figures, sorted(re.findall(r"(?<!\$)\$[^$\n]+\$", text))

    chinese, english = skeleton(".zh.md"), skeleton(".md")
    assert chinese[:2] == english[:2] and set(chinese[2]) == set(english[2])


NOTEBOOKS = runpy.run_path(str(ROOT / "docs" / "notebooks.py"))


@pytest.mark.parametrize("page", NOTEBOOKS["PAGES"], ids=lambda page: page.name)
def test_a_notebook_runs_and_prints_what_its_page_shows(page, tmp_path, monkeypatch):
    nbclient, nbformat = map(pytest.importorskip, ["nbclient", "nbformat"])
    saved = page.with_suffix(".ipynb").read_text(encoding="utf-8")
    assert saved == NOTEBOOKS["notebook_of"](page), "run docs/notebooks.py"
    nbformat.validate(notebook := nbformat.reads(saved, 4))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    printed = "".join(output.text for output in outputs if output.get("name") == "stdout")
    text = page.read_text(encoding="utf-8").replace("```", "\n")
    assert printed == "".join(x.want for x in doctest.DocTestParser().get_examples(text))
    assert sum("image/png" in output.get("data", {}) for output in outputs) == text.count(".plot(")


def test_the_docstrings_examples_run():
    found = pkgutil.walk_packages(rosenblatt.__path__, "rosenblatt.")
    names = ["rosenblatt", *(module.name for module in found if "__main__" not in module.name)]
    results = [doctest.testmod(importlib.import_module(name), optionflags=FLAGS) for name in names]
    assert sum(result.failed for result in results) == 0 < sum(r.attempted for r in results)


def test_the_tutorials_say_that_the_book_chooses_a_mistake_at_random():
    for page, words in ("tutorial.md", "row at random"), ("tutorial.zh.md", "随机选取一个误分类点"):
        assert words in (ROOT / "docs" / page).read_text(encoding="utf-8")
