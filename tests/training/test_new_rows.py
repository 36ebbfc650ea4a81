"""A file of new rows gets the scores that the same rows get in memory."""

import pandas as pd
import pytest

import rosenblatt as rb

TEXTS = ["claim your free prize now, it works fine", "see you at the lake, a great day at 10:30"]
NEW = ["Hi, claim your free prize", "No, see you; at the | lake"]


@pytest.fixture(params=["header", "no header"])
def model(request, write):
    header = "label\tmessage\n" * (request.param == "header")
    return rb.train(write(header + f"yes\t{TEXTS[0]}\nno\t{TEXTS[1]}\n" * 6, "train.tsv"), label=1)


def scores(model, texts):
    return model.scores([[text] for text in texts]).tolist()


@pytest.mark.parametrize(
    "lines",
    [
        NEW,
        NEW[:1],
        NEW[1:],
        ["free,prize now", "the lake,see you"],
        ['"free prize', "the lake", 'claim now"'],
        ['"great" day', "1,000 free prizes"],
        ["10:30 works fine"],
    ],
)
def test_each_typed_line_is_one_whole_text(model, write, lines):
    assert model.scores(write("\n".join(lines) + "\n")).tolist() == scores(model, lines)


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        (["id", "message"], {}),
        (["message", "id"], {"sep": "\t"}),
        (["label", "message"], {}),
        (["label", "message"], {"header": False}),
        (["id", "message"], {"header": False}),
        (["message", "id"], {"header": False, "sep": "\t"}),
        (["message"], {"header": False}),
    ],
)
def test_the_text_is_found_in_a_saved_table(model, tmp_path, columns, options):
    frame = pd.DataFrame({"id": [17, 23], "label": ["yes", "no"], "message": NEW})
    frame[columns].to_csv(path := tmp_path / "new.csv", index=False, **options)
    assert model.scores(path).tolist() == scores(model, NEW)


def test_a_missing_text_keeps_its_place(write):
    model = rb.train({"message": TEXTS * 6, "y": [0, 1] * 6})
    path = write(pd.DataFrame({"message": [NEW[0], None, NEW[1]]}).to_csv(index=False))
    assert model.scores(path).tolist() == scores(model, [NEW[0], "", NEW[1]])


def test_a_text_given_for_a_path_is_told_to_come_in_a_list(model):
    with pytest.raises(FileNotFoundError, match="pass it in a list"):
        model.predict(TEXTS[0] * 20)


def test_a_doubtful_decimal_mark_is_the_training_files_or_is_refused(write):
    model = rb.train(write("x;z;y\n1,5;1;a\n2.000,5;2;b\n", "train.csv"))
    want = model.scores([[3500, 1]]).tolist()
    assert model.scores(write("x;z\n3.500;1\n")).tolist() == want
    assert model.scores(write("x,z\n3500.0,1\n")).tolist() == want
    with pytest.raises(rb.DataError, match=r"'3\.500' may be.*--decimal"):
        model.scores(write("x\tz\n3.500\t1\n"))


def test_the_bins_of_pandas_cut_are_categories():
    frame = pd.DataFrame({"age": pd.cut([5, 50, 7, 70], [0, 18, 99]), "y": list("abab")})
    model = rb.train(frame)
    assert model.features == ["age=(0, 18]", "age=(18, 99]"]
    assert model.predict(frame).tolist() == list("abab")
