import ast
import gettext
import re
from string import Formatter

import polib
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from oracles import EXAMPLES, THREE_POINTS
from phrases import SOURCE, phrases

import rosenblatt as rb
from rosenblatt.core import language
from rosenblatt.core.retelling import retold
from rosenblatt.report.plots import fonts

CATALOGUE = polib.pofile(str(SOURCE / "locale" / "zh" / "LC_MESSAGES" / "rosenblatt.po"))
THREE, XOR = EXAMPLES / "three_points.csv", EXAMPLES / "xor.csv"


def test_every_string_has_a_translation_and_no_translation_is_left_over():
    translated = {(x.msgctxt, x.msgid, x.msgid_plural) for x in CATALOGUE.translated_entries()}
    assert set(phrases()) ^ translated == set()


def test_a_translation_keeps_its_values_flags_and_mathematics():
    def kept(text):
        fields = {x[1:] for x in Formatter().parse(text.replace(".before}", "}")) if x[1]}
        return fields, set(re.findall(r"--[a-z][-a-z]*|\$[^$]*\$", text))

    for entry in CATALOGUE:
        assert kept(entry.msgstr or entry.msgstr_plural[0]) == kept(
            entry.msgid_plural or entry.msgid
        )


class Misses(gettext.NullTranslations):
    def __init__(self):
        super().__init__()
        self.texts = set()

    def gettext(self, message):
        self.texts |= (
            {message} if re.search("[a-z]", re.sub("{.*?}|inf|AUC", "", message)) else set()
        )
        return message

    def ngettext(self, one, many, n):
        return self.gettext(one)


JOBS = [
    f"trace {THREE} --form dual --keep pocket --solution out.md --plot out.svg --html out.html",
    f"trace {XOR} --kernel poly --keep average --ties negative --solution out.md --html out.html",
    f"trace {THREE} --label x1 --solution out.md --html out.html",
    f"trace {XOR} --no-intercept --solution out.md --table steps.md",
    f"check {THREE} --margin --separation --html out.html",
    f"check {XOR} --blocking --separation --html out.html",
    f"check {THREE} --label x1 --multiclass joint --html out.html",
    f"train {EXAMPLES / 'customers.csv'} --cv 2 --probabilities --suspects 2 --html out.html",
]


@pytest.mark.parametrize("job", JOBS, ids=lambda job: job.replace(str(EXAMPLES), "")[:40])
def test_no_english_reaches_a_chinese_reader(shell, tmp_path, monkeypatch, job):
    """This finds the strings that are looked up by a variable, or not at all."""
    monkeypatch.setattr(language.translations("zh"), "_fallback", misses := Misses())
    texts = [shell(*job.split(), "--lang", "zh").stdout]
    for path in tmp_path.iterdir():
        markup = re.sub(
            r"(?s)<(script|style|pre|metadata)\b.*?</\1>|<!--|-->",
            "",
            path.read_text(encoding="utf-8"),
        )
        texts.append(re.sub(r"(?s)<[^>]*>|\$\$.*?\$\$|\$.*?\$|rosenblatt [a-z]+", "", markup))
    assert misses.texts == set()
    assert (
        re.findall(
            r"(?<![-\w])[A-Za-z]{2,} [a-z]{2,}\b", "\n".join(texts).replace("predict --", "")
        )
        == []
    )


def test_the_books_terms_are_used(shell, tmp_path):
    shell("trace", THREE, "--form", "dual", "--solution", "a.md", "--lang", "zh")
    shell("trace", XOR, "--solution", "b.tex", "--lang", "zh")
    text = "".join(x.read_text(encoding="utf-8") for x in tmp_path.iterdir())
    assert all(x in text for x in ["误分类点", "分离超平面", "对偶形式", "凸壳", "{ctexart}"])


def test_the_language_comes_from_the_call_and_then_from_the_environment(monkeypatch):
    assert "收敛" in str(rb.trace(THREE, lang="zh")) and "Converged" in str(rb.trace(THREE))
    monkeypatch.setenv("ROSENBLATT_LANG", "zh_CN.UTF-8")
    assert "收敛" in str(rb.trace(THREE)) and "Converged" in rb.trace(THREE).to_text(lang="en")
    assert (
        str(rb.mark(THREE, [0, 1]))
        == "第 2 步有误：样本 1 不是误分类点，因为 y·得分 = 22。得分率：14%。"
    )


def test_json_and_csv_do_not_change_with_the_language(shell, write, tmp_path, monkeypatch):
    write("row,loss\n0,5\n", "class/a.csv")
    seen = []
    for lang in "en", "zh":
        monkeypatch.setenv("ROSENBLATT_LANG", lang)
        printed = [
            shell("trace", XOR, "--keep", "pocket", "--every", 1, "--json", "--table", "steps.csv"),
            shell("mark", XOR, "class", "--json", "--table", "marks.csv", status=1),
            shell("check", THREE, "--separation", "--json"),
            shell("train", XOR, "--json"),
        ]
        saved = [(tmp_path / name).read_bytes() for name in ("steps.csv", "marks.csv")]
        seen.append([*saved, *(x.stdout for x in printed)])
    assert seen[0] == seen[1]


def words_in_a_plot():
    ax = rb.trace(*THREE_POINTS, lang="zh").plot(Figure().subplots())
    return " ".join(" ".join(x.get_text().split()) for x in ax.figure.findobj(Text))


def test_a_plot_is_in_chinese_or_names_the_font_to_install(monkeypatch):
    if not fonts.has_chinese():
        pytest.skip("no Chinese font is installed")
    assert "分类正确" in words_in_a_plot()
    monkeypatch.setattr(fonts, "_files", list)
    with pytest.warns(rb.DataWarning, match="Noto Sans CJK SC"):
        words = words_in_a_plot()
    assert "Noto Sans CJK SC" in words and "Every row is right" in words


@pytest.mark.parametrize(
    ("job", "words"),
    [
        (f"check {XOR} --no-intercept", "不存在过原点的分离超平面"),
        (f"trace {THREE} --no-intercept", "这些样本不存在过原点的分离超平面"),
        (
            f"trace {THREE} --order batch",
            "2（数据的第 4 行，α = 11）、0（数据的第 2 行，α = 2）和 1（",
        ),
        (f"assign {EXAMPLES / 'roster.csv'} -o week", "已在 week 中生成 3 道题"),
        (f"trace {THREE} --start 1,1,1", "任意初值下的上界"),
        (f"check {THREE} --label x1 --separation", "多项逻辑斯谛回归"),
        ("check wide.csv", "相对于 4 个特征，样本太少"),
    ],
)
def test_phrases_that_once_misled(shell, write, job, words):
    write("a,b,c,d,y\n1,0,0,0,1\n0,1,0,0,0\n0,0,1,5,1\n", "wide.csv")
    assert words in shell(*job.split(), "--lang", "zh").stdout
    text = str(CATALOGUE)
    assert not re.search("只差一点|多项回归|平局|已用掉|一般上界|更新的版本|超平面{origin}", text)


def english_in(text):
    return re.findall(r"(?<![-\w.])[A-Za-z]{2,} [a-z]{2,}\b", text.replace("pip install", ""))


def test_each_error_and_warning_of_teaching_can_be_retold():
    def sample(node):
        if isinstance(node, ast.JoinedStr):
            return "".join(
                x.value if isinstance(x, ast.Constant) else "7" for x in node.values
            ).replace(")7", ")")
        if isinstance(node, ast.BinOp):
            return sample(node.left)
        return node.value.replace("%d", "7") if isinstance(node, ast.Constant) else ""

    messages = [
        sample(call.args[0])
        for path in [*(SOURCE / "teaching").rglob("*.py"), SOURCE / "cli" / "teaching.py"]
        for call in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(call, ast.Call)
        and call.args
        and re.search(r"(Data|Argument)Error|^warn|info|BadParameter", ast.unparse(call.func))
    ]
    with language.speaking("zh"):
        assert [x for x in map(retold, messages) if english_in(x)] == [] and len(messages) > 70
    for entry in language.catalogue_of("zh", "messages"):
        assert set(re.findall("{.*?}", entry.msgid)) == set(re.findall("{.*?}", entry.msgstr))


@pytest.mark.parametrize(
    ("table", "job", "status"),
    [
        ("x1,x2,y\n1,2,1\n3,4,-1\n", "trace t.csv", 0),
        ("id,x1,y\n1,2,a\n2,4,b\n3,5,c\n4,1,a\n", "trace t.csv --max-passes 2", 0),
        ("x1,x2,y\n1,2,1\n3,,-1\n5,6,-1\n", "trace t.csv --drop-incomplete", 0),
        ("x1,x2,y\n1,2,1\n3,,-1\n", "trace t.csv", 1),
        ("x1,x2,y\n1,2,1\n3,4,\n", "trace t.csv", 1),
        ("x1,x2,y\n1,2,1\n3,4\n5,6,-1\n", "trace t.csv", 1),
        ("x1,x2,y\n1,2,1\n3,x,-1\n", "trace t.csv --numeric x2", 1),
        ("x1,x2,y\n1,2,a\n", "trace t.csv", 1),
        ("", "trace t.csv", 1),
        ("x1,x2,y\n1,2,1\n3,4,-1\n", "trace t.csv --start 1,2", 1),
        ("x1,x2,y\n1,2,1\n3,4,-1\n", "trace t.csv --order 1,2", 1),
        ("x1,x2,y\n1,2,1\n3,4,-1\n", "trace t.csv --label z", 1),
        ("x1,x2,y\n1,2,1\n3,4,-1\n", "trace t.csv --rate 0", 2),
        ("x1,x2,y\n1,2,1\n3,4,-1\n", "trace t.csv --form both", 2),
        ("a,b,c,y\n1,2,3,1\n3,4,5,-1\n", "playground t.csv --html p.html", 1),
        ("", "mark t.csv absent.csv", 2),
        ("", "trace t.csv --eta 1", 2),
        ("", "trace t.csv --max-updates x", 2),
        ("", "example foo", 1),
        ("x = 1\n", "debug t.csv", 1),
    ],
)
def test_a_students_notes_and_errors_are_in_chinese(shell, write, table, job, status):
    write(table, "t.csv")
    said = shell(*job.split(), "--lang", "zh", status=status).stderr
    assert english_in(said) == [] and said.split("\n")[-2].startswith("错误：") == bool(status)
    assert english_in(shell(*job.split(), status=status).stderr)


def test_a_retold_message_keeps_users_text_and_python_keeps_the_english(write, tmp_path):
    path = write("a,the rate; line 3,y\n1,2,1\n3,,-1\n5,6,-1\n")
    with pytest.raises(rb.DataError, match="the number is missing") as raised:
        rb.trace(path, lang="zh")
    (note,) = raised.value.__notes__
    assert "第 3 行，列 'the rate; line 3'：数值缺失" in note

    with pytest.warns(rb.DataWarning, match="Left out 1 incomplete row"):
        run = rb.trace(path, lang="zh", drop_incomplete=True)
    run.to_html(page := tmp_path / "page.html")
    assert "已略去 1 个不完整的样本" in page.read_text("utf-8") and "Left out" in run.warnings[0]
    assert "已略去 1 个不完整的样本" in run._repr_html_()
    with language.speaking("zh"):
        for many in "line 1: a; " * 15, "a: " * 600:
            assert retold(many).count("a") == many.count("a")
        assert retold("something new: at last; truly") == "something new: at last; truly"
