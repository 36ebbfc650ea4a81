"""A result carries the warnings that arose as it was made, into its JSON, page and file."""

import html
import warnings

import pytest
from oracles import EXAMPLES, FIXTURES

import rosenblatt as rb

pytestmark = pytest.mark.usefixtures("only_text")

CELLS = [(i, i * 7 % 5, "" if i == 3 else int(i > 5)) for i in range(12)]
TABLE = "n,x,y\n" + "".join(f"{a},{b},{c}\n" for a, b, c in CELLS)
DROP = {"drop_incomplete": True}
VERBS = {
    "trace": lambda path: rb.trace(path, **DROP),
    "playground": lambda path: rb.playground(path, **DROP),
    "mark": lambda path: rb.mark(path, [0], **DROP),
    "marks": lambda path: rb.mark(path, path.parent / "answers", **DROP),
    "check": lambda path: rb.check(path, **DROP),
    "its separation": lambda path: rb.check(path, separation=True, **DROP).separation,
    "pairs": lambda path: rb.check(path, label="x", **DROP),
    "one pair": lambda path: rb.check(path, label="x", **DROP).pairs[1],
    "joint": lambda path: rb.check(path, label="x", multiclass="joint", **DROP),
    "counts": lambda path: rb.check(path, label="x", family="poisson", **DROP),
    "find_separation": lambda path: rb.find_separation(path, **DROP),
    "max_margin": lambda path: rb.max_margin(path, **DROP),
    "mistake_bound": lambda path: rb.mistake_bound(path, **DROP),
    "blocking_rows": lambda path: rb.blocking_rows(path, **DROP),
    "verification": lambda path: rb.verification({}, path, **DROP),
    "train": rb.train,
}


@pytest.mark.parametrize("verb", VERBS)
def test_every_result_carries_its_warnings(verb, write, tmp_path):
    write("row\n0\n", "answers/one.csv")
    with pytest.warns(rb.DataWarning) as caught:
        result = VERBS[verb](write(TABLE))
    said = [str(x.message) for x in caught if x.category is rb.DataWarning]
    assert result.warnings == result.to_dict()["warnings"] == said
    assert "like a row number" in said[0] and ": table.csv, line 5." in said[1]
    assert caught[0].filename == __file__
    if hasattr(result, "to_html"):
        result.to_html(page := tmp_path / "page.html")
        text = html.unescape(page.read_text(encoding="utf-8"))
        assert all(sentence in text for sentence in said) and str(tmp_path) not in text


def test_they_are_kept_when_silenced_and_do_not_pass_to_the_next_result(write):
    with warnings.catch_warnings(action="ignore"):
        assert len(rb.trace(write(TABLE), **DROP).warnings) == 2
    assert rb.trace(EXAMPLES / "three_points.csv").warnings == []


@pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")
def test_a_model_file_keeps_them_and_names_no_folder(write, tmp_path):
    rb.save(model := rb.train(write(TABLE)), saved := tmp_path / "m")
    assert rb.load(saved).warnings == model.warnings != []
    assert tmp_path.name.encode() not in saved.read_bytes()
    assert rb.load(FIXTURES / "models-1" / "table.model").warnings == []


@pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")
def test_a_page_gives_a_warning_about_the_model_once_and_in_its_language(tmp_path):
    model = rb.train(EXAMPLES / "xor.csv")
    for lang, count in ("en", 1), ("zh", 0):
        model.to_html(page := tmp_path / "page.html", lang=lang)
        assert page.read_text(encoding="utf-8").count("does not beat the baseline") == count


@pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")
def test_a_path_that_ends_another_leaves_no_folder_behind(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = rb.train("data/table.csv", test=write(TABLE, "data/table.csv")).warnings
    assert "Left out 1 test row with no label: table.csv, line 5." in found


def test_a_warning_is_shown_once(shell, write):
    path = write("x,x,g,y\n1,2,1,a\n3,4,2,b\n5,6,3,a\n")
    assert shell("train", path, "--group", "g").stderr.count("The header repeats") == 1
