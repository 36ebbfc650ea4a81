"""When a message suggests a flag, following it gives the right reading."""

import re

import pytest
from reader import FILES, read

import rosenblatt as rb

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")
ROWS = "1.5,2,3,a\n2.5,3,4,b\n3.5,1,1,a\n"


def refusal(verb, *arguments, **options):
    with pytest.raises(rb.DataError) as caught:
        verb(*arguments, **options)
    return str(caught.value)


def flags(*call, **options):
    return re.findall("--[a-z]+", refusal(*call, **options))


def test_the_suggested_skip_passes_over_every_title(write):
    path = write("2024,1,7\n\n2025,2\n" + ROWS)
    skip = int(re.search(r"--skip (\d+)", refusal(read, path))[1])
    assert read(path, skip=skip)[3] == [4, 5, 6]


def test_skip_is_not_suggested_again_for_a_test_file(write):
    titled, other = write("2024,1\n" + ROWS, "titled"), write(ROWS, "plain")
    for test in titled, other:
        assert rb.train(titled, test=test, skip=1).record.tested.n_rows == 3
    message = refusal(rb.train, other, test=titled)
    assert "--skip" not in message and "remove it" in message


def test_a_doubled_tab_past_the_first_lines_suggests_blanks(write):
    path = write("1.5\t2\ta\n2.5\t3\tb\n" * 150 + "3.5\t\t1\ta\n")
    assert re.search("line 301.*--delimiter space", refusal(read, path))
    assert read(path, delimiter=" ")[1][-1] == [3.5, 1]


def test_each_way_out_for_a_word_among_numbers_works_and_predict_has_only_its_own(write):
    path = write("x,z,y\n1,1,a\nunknown,2,b\n3,3,b\n4,5,a\n")
    assert flags(rb.train, path) == ["--missing", "--categorical", "--ignore"]
    assert rb.train(path, missing="unknown").features == ["x", "z"]
    assert rb.train(path, ignore="x").features == ["z"]
    assert "x=unknown" in rb.train(path, categorical="x").features
    model = rb.train(write("x,z,y\n1,1,a\n2,2,b\n", "clean"))
    assert flags(model.predict, path) == ["--missing"]
    assert len(model.predict(path, missing="unknown")) == 4


def test_texts_that_never_repeat_are_not_suggested_as_categories(write):
    def table(texts):
        return write("x,note,y\n" + "".join(f"{i},{x},{i % 2}\n" for i, x in enumerate(texts)))

    notes = [f"this is the note of row {i}" for i in range(6)]
    assert flags(read, table(notes)) == ["--ignore"]
    assert flags(read, table(notes), ignore="x") == ["--delimiter"]
    assert flags(read, table(notes[:2] * 3)) == ["--ignore", "--categorical"]


def test_a_column_that_is_left_out_is_not_suggested_as_numbers_unless_it_could_be(write):
    path = write("day,x,y\n2024-01-05,1,a\n2024-01-06,2,b\n")
    with pytest.warns(rb.DataWarning, match=r"name it with --categorical\.$"):
        read(path)
    assert read(path, categorical="day")[0][0] == "day=2024-01-05"


def test_a_label_that_is_taken_for_a_mark_points_to_missing():
    assert "--missing" in flags(read, FILES / "na_label.csv")
    with pytest.warns(rb.DataWarning, match="3 rows with no label.*--missing"):
        rb.train(FILES / "na_label.csv")


@pytest.mark.parametrize("start", [1, 1000, -50])
def test_a_column_that_counts_the_rows_is_named_wherever_it_starts(start):
    table = {"seq": range(start, start + 120), "x": [0, 1, 2] * 40, "y": [0] * 60 + [1] * 60}
    assert "'seq' looks like a row number" in " ".join(rb.check(table).warnings)
