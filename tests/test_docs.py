"""The examples in the manual and in the docstrings run, and give what they show."""

import doctest
import importlib
import pkgutil
import re
import runpy
import shutil

import manual
import matplotlib
import pytest
from oracles import EXAMPLES, ROOT

import rosenblatt

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
CHINESE = [page for page in PAGES if page.name.endswith(".zh.md")]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_a_pages_examples_run_in_order(page, shell, tmp_path, request):
    matplotlib.use("agg")
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    if "lin_hw1" in page.read_text(encoding="utf-8"):
        for path in request.getfixturevalue("data")("").glob("lin_hw1_*"):
            shutil.copy(path, tmp_path)
    names = {}
    for language, block in manual.blocks(page):
        if language == "pycon":
            examples = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert (
                not doctest.DocTestRunner(optionflags=FLAGS).run(examples, clear_globs=False).failed
            )
            names = examples.globs
        elif language == "python":
            exec(block, names)
        else:
            assert language in ("sh", "console"), f"no test would run {block}"
            for arguments, status, shown in manual.commands(language, block):
                printed = shell(*arguments, status=status).stdout
                checker = doctest.OutputChecker()
                assert shown is None or checker.check_output(shown, printed, FLAGS), printed


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_a_pages_links_lead_to_files(page):
    """Building the site checks the headings that they name."""
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists()


@pytest.mark.parametrize("page", CHINESE, ids=name_of)
def test_a_chinese_page_has_the_sections_examples_and_figures_of_the_english(page):
    def skeleton(page):
        text = page.read_text(encoding="utf-8")
        text = re.sub(r' --lang zh|(, )?lang="zh"', "", text)
        figures = set(re.findall(r"\d[\d,.]*\d", text))
        # What an example prints may be in Chinese, and is checked where the page is run.
        parts = r"(?ms)^(?:>>> |\.\.\. |(?:\$ )?rosenblatt )[^\n]*|^\$\$.*?\$\$|^```|^#+ |^\| |^- "
        return re.findall(parts, text), figures, sorted(re.findall(r"(?<!\$)\$[^$\n]+\$", text))

    chinese, english = skeleton(page), skeleton(page.with_name(page.name.replace(".zh", "")))
    assert chinese[:2] == english[:2] and set(chinese[2]) == set(english[2])


NOTEBOOKS = runpy.run_path(str(ROOT / "docs" / "notebooks.py"))


@pytest.mark.slow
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
