"""Every claim states the conditions under which it holds, in text, on pages and in pictures."""

import html
import re
from pathlib import Path

import pytest
from matplotlib.figure import Figure
from oracles import EXAMPLES, THREE_POINTS, blobs, to_csv

import rosenblatt as rb

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")

CLAIM = re.compile(
    r"(?i)\(proved|separable[ :,.(]|separation (is|th)|no separation|finite coef|way"
)
TABLES = {
    "separable with a bias only": to_csv(*THREE_POINTS),
    "separable": to_csv([[1, 2], [2, 1], [-1, -1]], [1, 1, -1]),
    "no separation": to_csv([[1], [2], [-1], [-2]], [1, 0, 1, 0]),
    "three classes": to_csv([[1], [2], [-3]], ["a", "b", "c"]),
}


def paragraphs(path):
    page = re.sub(r"(?s)<(style|script).*?</\1>", "", Path(path).read_text(encoding="utf-8"))
    return [
        html.unescape(x) for x in re.findall(r'(?s)(?:<(?:p|li|h1)\b[^>]*>|alt=")([^<"]*)', page)
    ]


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
@pytest.mark.parametrize("intercept", [True, False])
def test_a_claim_says_when_it_is_about_the_origin(shell, write, table, intercept):
    flags = [write(table), "--html", "page"] + ["--no-intercept"] * (not intercept)
    found = "--margin", "--blocking", "--separation"
    lines = shell("check", *flags, *found).stdout.splitlines() + paragraphs("page")
    if "a\n" not in table:
        lines += shell("trace", *flags).stdout.splitlines() + paragraphs("page")
    claims = [line for line in lines if CLAIM.search(line) and "Take care" not in line]
    assert len(claims) > 4
    assert [x for x in claims if ("through the origin" in x) == intercept] == []


def test_the_textbooks_example_is_not_called_inseparable(shell):
    arguments = "trace", EXAMPLES / "three_points.csv", "--no-intercept"
    assert "No hyperplane through the origin separates" in shell(*arguments).stdout
    assert shell(*arguments, "--json").json["intercept"] is False
    proof = rb.check(*THREE_POINTS, intercept=False).certificate
    assert rb.verification(proof, *THREE_POINTS).to_dict()["intercept"] is False


@pytest.mark.parametrize("verb", [rb.max_margin, rb.mistake_bound])
def test_a_refusal_states_its_conditions(verb):
    with pytest.raises(rb.DataError, match="no hyperplane through the origin"):
        verb(*THREE_POINTS, intercept=False)


@pytest.mark.parametrize("X", [[[1], [2]], [[-1], [2]]])
def test_a_picture_states_its_conditions(X):
    ax = rb.check(X, [0, 1], intercept=False).plot(Figure().add_subplot())
    assert "through the origin" in " ".join(ax.get_title().split())


def test_rows_and_columns_that_were_left_out_are_stated(shell, write):
    path = write("day,x,y\n2024-01-01,1,a\n2024-01-02,2,b\n2024-01-03,,a\n")
    caveat = "This is about the data without 1 incomplete row, and without the column 'day'."
    for verb, *more in ["trace"], ["check", "--certificate", "proof"]:
        assert caveat in shell(verb, path, "--drop-incomplete", "--html", "page", *more).stdout
        assert caveat in " ".join(paragraphs("page"))
        assert shell(verb, path, "--drop-incomplete", "--json").json["n_dropped_rows"] == 1
    assert caveat in shell("verify", path, "proof").stdout
    assert "all 2 complete rows" in str(rb.check(path, drop_incomplete=True))
    assert "without" not in shell("check", EXAMPLES / "xor.csv").stdout


def test_each_finding_on_a_page_names_its_pair(shell, write):
    shell("check", write(TABLES["three classes"]), "--separation", "--margin", "--html", "page")
    found = [x.split(":")[0] for x in paragraphs("page") if "The separation" in x]
    assert found[1:] == ["b against a", "c against a", "c against b"]
    assert found[0].startswith("The separation is complete")  # That of all three classes


def test_a_model_that_gets_rows_wrong_does_not_claim_all_right():
    rows = {"x": [*range(40), 39.1], "y": [0] * 40 + [1]}
    model = rb.train(rows, keep="average", margin=0, early_stop=False, max_passes=10**5)
    assert model.converged and model.train_accuracy < 1
    assert "its last weights got every training row right, though" in str(model)


def test_with_many_classes_the_advice_is_about_a_pair(write):
    assert "one pair of the training classes" in str(rb.train(write(to_csv(*blobs(90, 2, 3, 3)))))


def test_more_passes_are_not_advised_where_rounding_has_joined_two_rows(write, tmp_path):
    model = rb.train(write("x,y\n1700000000000000000,a\n1700000000000000001,b\n0,a\n"))
    rb.save(model, tmp_path / "m")
    assert "more passes cannot help" in str(model) == str(rb.load(tmp_path / "m"))
    assert "--max-passes" not in str(model)
