"""From a roster to grades."""

import csv
import io
import json
import shutil
import zipfile
from fractions import Fraction

import numpy as np
import openpyxl
import pandas as pd
import pypdf
import pytest
from oracles import EXAMPLES, FIXTURES, lengths_of_runs, naive_perceptron

import rosenblatt as rb
from rosenblatt.core import errors
from rosenblatt.io.grid import read_grid
from rosenblatt.report.plots import fonts

AWKWARD = [
    "007",
    "7",
    "07",
    "1e5",
    "NA",
    "s1",
    "s10",
    "_wang",
    "张三",
    "张三丰",
    "=1+1",
    "a.b",
    "Ann Lee",
]
UNSAFE = {"../up": "%2E.%2Fup", "a/b\\c": "a%2Fb%5Cc", "CON": "%43ON", "#$x$*": "#$x$%2A"}
IDS = [*AWKWARD, *UNSAFE, *(str(2026001 + k) for k in range(23))]


def rows_of(path):
    return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig"))))


def exercise(path):
    table = np.loadtxt(path, delimiter=",", skiprows=1, dtype=int).tolist()
    return [row[:2] for row in table], [row[2] for row in table]


def filled_in(folder, file, forget_the_bias=False):
    """The template, by a naive loop."""
    X, y = exercise(folder / "exercises" / file)
    lines = (folder / "templates" / file).read_text().splitlines()
    state = [0, 0, 0]
    for k, i in enumerate(naive_perceptron(X, y, 100)[2], 1):
        state = [a + y[i] * x for a, x in zip(state, [*X[i], not forget_the_bias], strict=True)]
        lines[k + 1] = ",".join(map(str, [k, i + 1, *state]))
    return "\n".join(lines)


@pytest.fixture
def without_pdf(monkeypatch):
    find = errors.find_spec
    monkeypatch.setattr(errors, "find_spec", lambda name: None if name == "typst" else find(name))


@pytest.mark.slow
def test_from_a_roster_of_forty_to_grades(shell, write, tmp_path):
    names = [f"{'王李陈刘杨'[k % 5]}{'伟芳娜敏静丽强磊'[k % 8]}" for k in range(40)]
    lines = io.StringIO()
    csv.writer(lines).writerows([["学号", "姓名"], *zip(IDS, names, strict=True)])
    write(lines.getvalue().encode("gbk"), "roster.csv")
    shell("assign", "roster.csv", "--output", "week1", "--from-one", "--lang", "zh")
    folder, files = tmp_path / "week1", [f"{UNSAFE.get(x, x)}.csv" for x in IDS]
    assert {x.name for x in tmp_path.iterdir()} == {"roster.csv", "week1"}
    for part in "exercises", "templates":
        assert {x.name for x in (folder / part).iterdir()} == set(files)
    tables = [exercise(folder / "exercises" / file) for file in files]
    assert len({str(table) for table in tables}) == 40
    for X, y in tables:
        assert len(naive_perceptron(X, y, 100)[2]) == 5 and min(lengths_of_runs(X, y, 5)) > 2
    for name, title in ("sheets.pdf", "作业"), ("keys.pdf", "参考答案"):
        pages = [page.extract_text() for page in pypdf.PdfReader(folder / name).pages]
        assert len(pages) == 40
        if fonts.has_chinese():
            for page, *words in zip(pages, IDS, names, strict=True):
                assert all(word in page for word in [title, *words])

    answers = {file: filled_in(folder, file) for file in files[:31]}
    answers["作业一_2026013_刘磊.csv"] = answers.pop("2026013.csv")
    answers["2026014 (1)/steps.csv"] = answers.pop("2026014.csv")
    answers |= {file: filled_in(folder, file, forget_the_bias=True) for file in files[31:34]}
    answers["homework.csv"] = filled_in(folder, files[34])
    answers[files[35]] = (folder / "templates" / files[35]).read_text()
    answers["2026020.xlsx"] = b"PK\x03\x04 cut short"
    answers["2026021.csv"] = filled_in(folder, files[0])
    answers[".DS_Store"] = b"\0\0\0\1"
    for name, text in answers.items():
        write(text, f"answers/{name}")
    (tmp_path / "answers" / "2026022").mkdir()

    for _ in range(2):  # The grades may lie in the assignment's folder, and be written again.
        result = shell("mark", "week1", "answers", "--table", "week1/grades.csv", status=1)
    grades = rows_of(folder / "grades.csv")
    assert [x["id"] for x in grades] == [f"'{x}" if x == "=1+1" else x for x in IDS]
    assert [x["name"] for x in grades] == names
    statuses = (
        ["right"] * 31 + ["wrong"] * 3 + ["missing", "review", "review", "wrong"] + ["missing"] * 2
    )
    assert [x["status"] for x in grades] == statuses
    assert [x["score"] == "1" for x in grades] == [x["reason"] == "" for x in grades]
    assert [x["score"] == "1" for x in grades] == [x == "right" for x in statuses]
    assert "homework.csv fits this exercise" in grades[34]["reason"]
    assert "2026020.xlsx" in grades[36]["reason"] and "is empty" in grades[38]["reason"]
    assert "  3  漏掉偏置" in result.stdout and "homework.csv" in result.stdout
    assert ".DS_Store" in result.stderr
    found = shell("mark", "week1", "answers", "--json", status=1).json
    assert [x["id"] for x in found["marks"]] == IDS and found["unmatched"] == ["homework.csv"]
    assert next(iter(found["errors"].items())) == ("bias", 3)


def test_an_assignment_of_version_1_is_marked_as_it_was():
    folder = FIXTURES / "assignment-1"
    found = rb.mark(folder / "week1", folder / "answers")
    assert {student: (x.status, x.kind) for student, x in found.items()} == {
        "007": ("right", None),
        "a/b": ("wrong", "out_of_order"),
        "张三": ("missing", "missing"),
    }


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "has version 2, and this release reads up to 1"),
        ({"students": [{"id": 7}]}, "is damaged"),
        ({"students": []}, "is damaged"),
        ({"settings": {}}, "is damaged"),
    ],
)
def test_a_later_or_damaged_assignment_is_refused(tmp_path, change, message):
    shutil.copytree(FIXTURES / "assignment-1", tmp_path, dirs_exist_ok=True)
    file = tmp_path / "week1" / "assignment.json"
    file.write_text(json.dumps(json.loads(file.read_bytes()) | change))
    with pytest.raises(rb.DataError, match=message):
        rb.mark(tmp_path / "week1", tmp_path / "answers")


def test_an_assignment_takes_its_own_settings_and_no_others(shell):
    folders = [FIXTURES / "assignment-1" / name for name in ("week1", "answers")]
    assert "Right: 1 of 3" in shell("mark", *folders, "--order", "first", status=1).stdout
    for flags in ["--order", "cyclic"], ["--rate", 2], ["--positive", "-1"]:
        assert "has its own settings" in shell("mark", *folders, *flags, status=1).stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"order": "first", "updates": "7-9", "rows": 5},
        {"order": "shuffle", "seed": 3, "form": "dual"},
        {"order": [2, 0, 1, 3], "repeat": True, "rate": 0.1, "start": [0.1, 0.2, 0.3]},
        {"intercept": False, "ties": "negative", "updates": 3},
        {"start": "random", "rate": Fraction(1, 3), "keep": "pocket", "max_updates": 4},
        {"kernel": "poly", "keep": "average", "from_one": True},
    ],
    ids=str,
)
def test_every_run_has_one_length_under_the_settings_and_its_key_is_right(tmp_path, settings):
    made = rb.assign(["s1", "s2", "s3"], tmp_path / "week", **settings)
    (tmp_path / "answers").mkdir()
    own = {name: x for name, x in settings.items() if name not in ("rows", "updates")}
    for student in made.ids:
        run = rb.trace(made.exercise(student), exact=True, **own)
        assert run.updates == made.updates
        run.save_table(tmp_path / "answers" / f"{student}.csv")
    assert rb.mark(made, tmp_path / "answers").valid
    assert len(pypdf.PdfReader(made.folder / "sheets.pdf").pages) == 3
    assert {x.status for x in rb.mark(made, made.folder / "templates").values()} == {"review"}


@pytest.mark.usefixtures("without_pdf")
class TestWithoutSheets:
    def test_the_rest_is_written_and_the_extra_is_named(self, tmp_path):
        with pytest.warns(rb.DataWarning, match=r"rosenblatt\[pdf\]"):
            rb.assign(["s1"], tmp_path)
        assert {x.name for x in tmp_path.iterdir()} == {"exercises", "templates", "assignment.json"}

    def test_an_earlier_assignment_is_never_overwritten(self, tmp_path):
        before = rb.assign(["s1"], tmp_path).exercise("s1").read_bytes()
        with pytest.raises(rb.DataError, match="never overwritten"):
            rb.assign(["s1"], tmp_path, seed=1)
        assert (tmp_path / "exercises" / "s1.csv").read_bytes() == before

    def test_a_seed_fixes_each_students_exercise_whoever_else_is_on_the_roster(self, tmp_path):
        rosters = (["s1", "s2"], 0), (["s0", "s2"], 0), (["s1", "s2"], 1)
        made = [
            rb.assign(ids, tmp_path / str(k), seed=seed) for k, (ids, seed) in enumerate(rosters)
        ]
        first, same, other = (x.exercise("s2").read_text() for x in made)
        assert first == same != other

    @pytest.mark.parametrize(
        ("text", "ids"),
        [
            ("007\n008\n", ["007", "008"]),
            ("alice\nbob\ncarol\n", ["alice", "bob", "carol"]),
            ("Ann Lee\nBo Wu\n", ["Ann Lee", "Bo Wu"]),
            ("2026001,张三\n2026002,李四\n", ["2026001", "2026002"]),
            ("\ufeffStudent ID;Name\r\n01;Lee, Ann\r\n\r\n02;Wu, Bo\r\n;\r\n", ["01", "02"]),
            ("机器学习 2026 名单,\n学号,姓名\n1,张三\n2,李四\n", ["1", "2"]),
            ("001,Ann,Student\n002,Bo,No\n", ["001", "002"]),
            ('id\n="001"\n="002"\n', ["001", "002"]),
            ("Teilnehmer\n11\n12\n", ["11", "12"]),
        ],
    )
    def test_a_roster_as_it_is_saved_loses_no_student(self, write, tmp_path, text, ids):
        assert rb.assign(write(text), tmp_path / "week").ids == ids

    def test_ids_that_are_not_in_the_first_column_are_mentioned(self, shell, write):
        assert (
            "not from '学号'" in shell("assign", write("序号,学号\n1,2026001\n"), "-o", "w").stderr
        )

    def test_a_roster_may_be_a_workbook_or_a_frame(self, tmp_path):
        book = openpyxl.Workbook()
        for line in ["id", "name"], [202612345678, "a"], ["007", "b"]:
            book.active.append(line)
        book.save(tmp_path / "roster.xlsx")
        frame = pd.DataFrame({"who": ["202612345678", "007"]})
        for k, roster in enumerate([tmp_path / "roster.xlsx", frame]):
            assert rb.assign(roster, tmp_path / str(k)).ids == ["202612345678", "007"]
        book.create_sheet("evening").append(["008"])
        book.save(tmp_path / "roster.xlsx")
        with pytest.raises(rb.DataError, match="several sheets"):
            rb.assign(tmp_path / "roster.xlsx", tmp_path / "both")
        assert rb.assign(tmp_path / "roster.xlsx", tmp_path / "one", sheet="evening").ids == ["008"]

    @pytest.mark.parametrize(
        ("text", "flags", "message"),
        [
            ("id\n7\n8\n7\n", [], "line 4 repeats the id '7' of line 2"),
            ("id\nab1\nAB1\n", [], "repeats the id 'AB1'"),
            ("id,name\n7,a\n,b\n", [], "line 3 has no id"),
            ("id\n2.02401E+11\n", [], "save that column as text"),
            ("id,name\n", [], "1 to 2,000 students"),
            ("id\n" + "7" * 300, [], "too long"),
            ("\n".join(map(str, range(3000))), [], "past the limit"),
            ("7\n", ["--rows", 21], "up to 20 rows"),
            ("7\n", ["--updates", 9, "--max-updates", 3], "no problem with"),
        ],
        ids=range(9),
    )
    def test_a_bad_request_is_refused_and_leaves_nothing(
        self, shell, write, tmp_path, text, flags, message
    ):
        assert message in shell("assign", write(text), "-o", "week", *flags, status=1).stderr
        assert not (tmp_path / "week").exists()

    @pytest.mark.parametrize(
        ("file", "owner"),
        [
            ("S1.CSV", "s1"),
            ("hw_s10_final.csv", "s10"),
            ("wang2026001.csv", "2026001"),
            ("2026001张三.csv", "2026001"),
            ("张三丰作业.csv", "张三丰"),
            ("hw1_7.csv", "7"),
            ("7 (1).csv", "7"),
            ("Lee_2026001_submission/hw1.csv", "2026001"),
            ("hw1_Bo.csv", None),
            ("20260011.csv", None),
            ("s1_and_s10.csv", None),
        ],
    )
    def test_an_answer_belongs_to_the_id_in_its_name(self, write, tmp_path, file, owner):
        made = rb.assign(["1", "7", "s1", "s10", "2026001", "张三丰"], tmp_path / "week")
        write("row\n0\n", f"answers/{file}")
        found = rb.mark(made, tmp_path / "answers")
        assert [student for student, x in found.items() if x.file] == [owner] * bool(owner)
        assert found.unmatched == [file] * (not owner)

    def test_an_answer_under_another_id_or_beside_a_damaged_one_goes_to_review(
        self, write, tmp_path
    ):
        made = rb.assign(["s1", "s2", "s3"], tmp_path / "week", from_one=True)
        write(filled_in(made.folder, "s2.csv"), "answers/s1.csv")
        write(filled_in(made.folder, "s3.csv"), "answers/s3.csv")
        write("row,w1,w2,b\n1,3?,0,1\n", "answers/s3_corrected.csv")
        found = rb.mark(made, tmp_path / "answers")
        assert [x.kind for x in found.values()] == ["ambiguous", "missing", "ambiguous"]
        assert "s1.csv fits this exercise" in found["s2"].reason

    def test_an_answer_needs_every_state_and_two_answers_must_agree(self, write, tmp_path):
        made = rb.assign(["s1", "s2", "s3", "s4"], tmp_path / "week", from_one=True)
        rows = rb.trace(made.exercise("s1")).rows + 1
        write("\n".join(map(str, rows)), "answers/s1.csv")
        for student in "s2", "s3":
            write(filled_in(made.folder, f"{student}.csv"), f"answers/{student}/a.csv")
        write(filled_in(made.folder, "s2.csv", forget_the_bias=True), "answers/s2/b.csv")
        write(b"%PDF-1.4", "answers/s3/scan.pdf")
        rb.trace(made.exercise("s4"), from_one=True).to_frame()[:-1].to_csv(
            tmp_path / "answers/s4.csv"
        )
        found = rb.mark(made, tmp_path / "answers")
        assert [x.kind for x in found.values()] == ["blank", "ambiguous", None, "blank"]
        assert found["s1"].score == 0 and found["s3"].unchecked == ["s3/scan.pdf"]


def test_in_a_folder_nothing_is_passed_over_and_no_file_stops_the_rest(
    write, tmp_path, monkeypatch
):
    for name in "_wang.csv", ".li.csv", "zhao.csv":
        write("row\n1\n2\n2\n2\n", f"class/{name}")
    (tmp_path / "class" / "chen").mkdir()
    (tmp_path / "class" / "link.csv").symlink_to("nowhere")
    write(b"\x1f\x8b\x08 damaged", "class/sun.csv.gz")
    with zipfile.ZipFile(tmp_path / "class" / "wu.xlsx", "w") as archive:
        archive.writestr("xl/workbook.xml", "<damaged")
    write("anything", "class/unforeseen.csv")
    monkeypatch.setattr(
        "rosenblatt.teaching.homework.marker.read_grid",
        lambda path, *rest: 1 / 0 if "unforeseen" in path.name else read_grid(path, *rest),
    )
    found = rb.mark(EXAMPLES / "three_points.csv", tmp_path / "class")
    assert {file: x.status for file, x in found.items()} == {
        **dict.fromkeys(["_wang.csv", ".li.csv", "zhao.csv"], "right"),
        **dict.fromkeys(["link.csv", "sun.csv.gz", "wu.xlsx", "unforeseen.csv"], "review"),
        "chen": "missing",
    }


@pytest.mark.parametrize(("ties", "label"), [("negative", "+1"), ("positive", "-1")])
def test_a_sheet_says_which_rows_of_score_0_are_mistakes(tmp_path, ties, label):
    rb.assign(["s1"], tmp_path / "week", ties=ties, order="cyclic")
    text = "".join(
        pypdf.PdfReader(tmp_path / "week" / "sheets.pdf").pages[0].extract_text().split()
    )
    assert f"orwhenitsscoreis0anditslabelis{label}." in text
