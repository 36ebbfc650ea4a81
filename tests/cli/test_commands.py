import csv
import gzip
import io
import json
import re
from pathlib import Path

import pytest
from oracles import EXAMPLES, FIXTURES

THREE, XOR, IRIS = (EXAMPLES / f"{name}.csv" for name in ("three_points", "xor", "iris_sepals"))
PETS = "age,coat,kind\n1,short,cat\n2,long,cat\n8,short,dog\n9,long,dog\n20,none,fish\n"


def test_trace_prints_each_step_and_the_bound(shell):
    out = shell("trace", THREE, "--form", "dual", "--order", "first").stdout
    assert re.split("  +", out.splitlines()[5]) == [
        "4",
        "2",
        "1, 0, 3",
        "0",
        "0",
        "-2",
        "4",
        "0, 1",
    ]
    assert "Novikoff's bound is 117 updates" in out and "made 7 updates" in out
    assert "Hardest rows: 2 (line 4, α = 5)" in out


def test_trace_takes_the_rate_and_the_file_as_typed_when_exact(shell):
    arguments = "trace", IRIS, "--rate", "0.1", "--start", "1,1,0", "--json"
    assert shell(*arguments).json["updates"] == 1473
    result = shell(*arguments, "--exact").json
    assert (result["updates"], result["weights"], result["bias"]) == (1539, [7.9, -10.03], -12.5)
    assert result["exact"] == {"weights": ["7.9", "-10.03"], "bias": "-12.5"}


def test_a_long_trace_is_shortened_on_screen_and_whole_in_a_file(shell):
    out = shell("trace", IRIS, "--table", "steps.csv").stdout
    assert len(out.splitlines()) < 45 and "lines are not shown" in out
    rows = list(csv.DictReader(Path("steps.csv").read_text().splitlines()))
    assert [row["k"] for row in rows] == [*map(str, range(1, len(rows))), "end"]
    assert f"{len(rows) - 1:,} updates" in out


def test_handouts_keep_column_names_as_text(shell, write):
    path = write("a_b|c,$\\x%,y\n3,3,1\n4,3,1\n1,1,-1\n")
    shell("trace", path, "--table", "t.md", "--every", 5), shell("trace", path, "--table", "t.tex")
    assert Path("t.md").read_text().splitlines()[::2] == [
        r"| k | row | w\[a\_b\|c\] | w\[\$\\x%\] | b | loss | misclassified |",
        "| 0 |  | 0 | 0 | 0 | 0 | 0, 1, 2 |",
        "| 7 | 2 | 1 | 1 | -3 | 0 |  |",
    ]
    assert r"w[a\_b\textbar{}c] & w[\$\textbackslash{}x\%]" in Path("t.tex").read_text()
    assert "4 & 2 & 0 & 0 & $-2$ & 4 & 0, 1" in Path("t.tex").read_text()


def test_a_trace_that_ends_with_rows_wrong_says_whether_more_passes_could_help(shell):
    assert re.search("cycle for ever.*No hyperplane", shell("trace", XOR).stdout, re.S)
    assert re.search(
        "at the limit.*could help", shell("trace", IRIS, "--max-passes", 3).stdout, re.S
    )


@pytest.mark.parametrize("path", sorted((FIXTURES / "hard").glob("*.csv")), ids=lambda p: p.stem)
def test_each_hard_file_gets_its_verdict_and_only_the_true_certificate_verifies(shell, path):
    inseparable = path.stem in ("collinear_decimals", "same_row_both_labels")
    result = shell("check", path, "--certificate", "proof.json", "--json").json
    assert result["status"] == ("inseparable" if inseparable else "separable")
    assert "holds" in shell("verify", path, "proof.json").stdout
    proof = json.loads(Path("proof.json").read_text())
    proof["multipliers" if inseparable else "weights"][0] = "-1000000000000000000000/7"
    proof["bias"] = proof["bias"] and "0"
    Path("proof.json").write_text(json.dumps(proof))
    assert "fails" in shell("verify", path, "proof.json", status=1).stderr


def test_a_proof_gives_the_files_own_lines(shell, write):
    assert shell("check", FIXTURES / "hard" / "same_row_both_labels.csv", "--json").json[
        "lines"
    ] == [3, 5]
    path = write("A title\n\nx,y\n1,a\n\n2,b\n3,a\n4,a\n0,a\n")
    result = shell("check", path, "--blocking", "--json").json
    assert 6 in result["lines"] and result["blocking_rows"]["lines"] == [6]


def test_many_classes_get_a_verdict_for_each_pair_or_one_against_the_rest(shell, write):
    path = write(PETS)
    result = shell("check", path, "--columns", "age", "--certificate", "c.json", "--json").json
    assert [pair["status"] for pair in result["pairs"]] == ["separable"] * 3
    assert "3 proved separable" in shell("verify", path, "c.json").stdout
    out = shell(
        "check", path, "--columns", "age", "--positive", "DOG", "--certificate", "c.json"
    ).stdout
    assert out.startswith("Inseparable: no hyperplane splits 'dog' from 'not dog'")
    assert "1 column: age" in shell("verify", path, "c.json", "--positive", "dog").stdout
    shell("verify", path, "c.json", "--positive", "cat", status=1)


def test_few_rows_for_the_columns_bring_covers_warning(shell, write):
    assert "Cover" in shell("check", write("a,b,c,y\n1,2,4,0\n3,1,1,1\n0,5,2,1\n")).stdout
    assert "Cover" not in shell("check", IRIS).stdout


def test_a_time_limit_of_zero_is_undecided_and_writes_no_proof(shell):
    assert (
        shell("check", XOR, "--time-limit", 0, "--certificate", "c.json", "--json").json["status"]
        == "undecided"
    )
    assert not Path("c.json").exists()


def test_a_certificate_saved_by_the_command_in_format_1_still_verifies(shell):
    assert "holds" in shell("verify", IRIS, FIXTURES / "certificate-1.json").stdout


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        "{}",
        "[" * 100_000,
        '{"version": 1, "reading": {"skip": "x"}}',
        "\x00\x01",
        "9" * 9000,
    ],
    ids=lambda x: x[:9],
)
def test_a_damaged_certificate_gives_a_message(shell, write, text):
    assert "certificate" in shell("verify", XOR, write(text, "c.json"), status=1).stderr


def test_predict_matches_columns_by_name_or_position(shell, write):
    shell("train", write(PETS), "--output", "m")
    for text in (
        "coat,extra,AGE\nshort,x,1\nlong,x,9\n",
        "1,short\n9,long\n",
        "1,short,?\n9,long,?\n",
    ):
        assert shell("predict", "m", "-", stdin=text).stdout == "prediction\ncat\ndog\n"
    assert "needs: 'coat'" in shell("predict", "m", write("age,x\n1,2\n"), status=1).stderr


def test_predict_writes_nothing_if_a_row_is_bad(shell, write):
    shell("train", write(PETS), "--output", "m")
    bad, earlier = write("age,coat\n1,long\nold,long\n2,long\n"), write("earlier", "out.csv")
    assert shell("predict", "m", bad, status=1).stdout == ""
    assert "line 3" in shell("predict", "m", bad, "--output", earlier, status=1).stderr
    assert earlier.read_text() == "earlier"


def test_predict_writes_no_formula(shell, write):
    shell("train", write("x,y\n1,=1+1\n2,-1\n"), "--output", "m")
    new = write('@id,x\n"=cmd|a",1\n-5,2\n"+A1\rb",2\n')
    shell("predict", "m", new, "--copy", "all", "--output", "out.csv")
    assert list(csv.reader(io.StringIO(Path("out.csv").read_text()))) == [
        ["'@id", "x", "prediction"],
        ["'=cmd|a", "1", "'=1+1"],
        ["-5", "2", "-1"],
        ["'+A1\nb", "2", "-1"],
    ]


def test_control_characters_do_not_reach_the_terminal(shell, write):
    path = write("\x1b]0;x\x07,y\n1,\x1b[2Ja\n2,b\x9b\u202e\n3,\x1b[2Ja\n")
    for arguments in [
        ("trace", path),
        ("check", path, "--separation", "--blocking"),
        ("check", write("a,\x1b[2Jb,y\n1,2,0\n2,4,1\n", "aliased.csv"), "--separation"),
        ("check", path, "--formula", "y ~ `\x1b]0;x\x07`"),
        ("train", path, "--test", path, "--output", "m"),
        ("predict", "m", path, "--copy", "all"),
    ]:
        output = shell(*arguments).output
        assert "\\x1b" in output and not re.search("[\x00-\x09\x0b-\x1f\x9b\u202e]", output)


def test_standard_input_may_be_gzipped(shell):
    assert shell("train", "-", "--json", stdin=gzip.compress(PETS.encode())).json["n_rows"] == 5


def test_train_reports_unseen_rows_apart_from_training_rows(shell):
    result = shell("train", IRIS, "--holdout", 0.2)
    assert "on the training rows: 100.00% (80 of 80)" in result.stdout
    assert "on unseen rows" in result.stdout and "true \\ predicted" in result.stdout
    assert "label 'y'" in result.stderr and "\r" not in result.stderr


@pytest.mark.parametrize(
    "options",
    ["--keep vote", "--keep pocket --margin 0", "--multiclass ovr", "--kernel poly --degree 2"],
)
def test_each_variant_trains_and_predicts(shell, write, options):
    shell("train", write(PETS), *options.split(), "--output", "m")
    assert shell("predict", "m", "table.csv").stdout.split()[1:] == [
        "cat",
        "cat",
        "dog",
        "dog",
        "fish",
    ]


@pytest.mark.parametrize("verb", ["trace", "check", "train"])
def test_each_verb_writes_a_plot_and_a_page(shell, verb):
    shell(verb, THREE, "--plot", "p.png", "--html", "p.html")
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")
    assert "x1" in Path("p.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "arguments",
    [
        ("trace", XOR, "--rate", "0"),
        ("trace", XOR, "--rate", "fast"),
        ("trace", XOR, "--order", "best"),
        ("trace", XOR, "--plot", "x.bmp"),
        ("trace", "absent.csv"),
        ("train", XOR, "--output", "absent/m"),
        ("train", XOR, "--test", XOR, "--holdout", "0.5"),
        ("train", "table.csv", "--output", "./table.csv"),
    ],
)
def test_a_wrong_call_exits_with_2(shell, write, arguments):
    write(PETS)
    assert "Error" in shell(*arguments, status=2).stderr
