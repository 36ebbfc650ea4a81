"""Columns between blanks or full-width commas, and R's row names."""

import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reader import FILES, decimals, read

import rosenblatt as rb

NUMBERS = st.decimals(-99, 99, places=2).map(str)
GAPS = st.text(" \t", min_size=1, max_size=3)


def test_spaces_between_features_and_a_tab_before_the_label():
    names, rows, _, _ = read(FILES / "space_then_tab.dat")
    assert (len(names), rows[0]) == (3, decimals([["0.91", "0.12", "0.33"]])[0])
    assert rb.check(FILES / "space_then_tab.dat").status == "inseparable"


def test_a_doubled_tab_is_one_gap():
    rows = read(FILES / "double_tab.txt")[1]
    assert (len(rows), rows[1]) == (4, decimals([["14.1", "14", "0.891"]])[0])


def test_the_public_files_with_these_layouts(data):
    assert rb.trace(data("lin_hw1_separable.dat")).updates == 45
    for name, shape in {
        "lin_hw1_train.dat": (500, 4),
        "lin_hw1_test.dat": (500, 4),
        "seeds_dataset.txt": (210, 7),
    }.items():
        names, rows, _, _ = read(data(name))
        assert (len(rows), len(names)) == shape
    with pytest.warns(rb.DataWarning, match="'date'"):
        names, rows, _, _ = read(data("occupancy_test.txt"))
    assert (len(rows), names) == (
        2665,
        ["Temperature", "Humidity", "Light", "CO2", "HumidityRatio"],
    )


@settings(max_examples=300)
@given(st.lists(st.tuples(NUMBERS, NUMBERS, NUMBERS), min_size=2, max_size=8), st.data())
def test_any_runs_of_blanks_separate_columns(tmp_path_factory, rows, data):
    table = [[*row, str(i % 2)] for i, row in enumerate(rows)]
    table = [["a", "b", "c", "y"]] * data.draw(st.booleans()) + table
    lines = [row[0] + "".join(data.draw(GAPS) + cell for cell in row[1:]) for row in table]
    if len({line.count("\t") for line in lines}) == 1 and any(
        "\t\t" in x.replace(" ", "") for x in lines
    ):
        return  # That is a file of tabs with empty cells.
    path = tmp_path_factory.getbasetemp() / "blanks.txt"
    path.write_text("\n".join(lines))
    assert read(path)[1:3] == (decimals(rows), [i % 2 for i in range(len(rows))])


@pytest.mark.parametrize(
    ("text", "names", "last"),
    [
        ("a\tb\ty\n1\t\tp\n\t2\tq\n3\t4\tp\n5\t6\tq\n", ["a", "b"], [5, 6]),
        (
            "1\t\t2\tp\n1\t2\t\tq\n3\t4\t5\tp\n5\t6\t7\tq\n",
            ["column 1", "column 2", "column 3"],
            [5, 6, 7],
        ),
        ("1 200\t1\tp\n3 500\t2\tq\n", ["column 1", "column 2"], [3500, 2]),
        (
            "New York\t1\tp\nSan Jose\t2\tq\n" * 2,
            ["column 1=New York", "column 1=San Jose", "column 2"],
            [0, 1, 2],
        ),
        ("My own data\na\tb\ty\n1\t\tp\n3\t4\tp\n5\t6\tq\n", ["a", "b"], [5, 6]),
        ("score\ty\n1 2\tp\n3 4\tq\n", ["score=1 2", "score=3 4"], [0, 1]),
    ],
)
def test_tabs_around_empty_cells_or_words_stay_the_delimiter(write, text, names, last):
    with warnings.catch_warnings(action="ignore"):
        found = read(write(text), drop_incomplete=True)
    assert (found[0], found[1][-1]) == (names, last)


def test_a_short_line_among_blanks_is_refused(write):
    with pytest.raises(rb.DataError, match="line 10 has 2 cells"):
        read(write("1.5 2.5\t1\n2.5 3.5\t0\n" * 4 + "1.5 2\t1\n1.5\t0\n"))


@pytest.mark.parametrize(
    "text",
    [
        (FILES / "wide_commas.csv").read_text(encoding="utf-8"),
        "x1， x2， y\n3， 3， 1\n4， 3， 1\n1， 1， -1\n",
        "x1，x2，y\n3,3,1\n4,3,1\n1,1,-1\n",
        '"x1","x2"，"y"\n3,3,1\n4，3,1\n1，1，-1\n',
        "x1；x2；y\n3；3；1\n4；3；1\n1；1；-1\n",
    ],
)
def test_full_width_commas_separate_cells(write, text):
    assert read(write(text))[:3] == (["x1", "x2"], [[3, 3], [4, 3], [1, 1]], [1, 1, -1])


@pytest.mark.parametrize("delimiter", ",\t ")
def test_full_width_commas_in_sentences_are_text(write, delimiter):
    text = "评论|y\n好吃，便宜|1\n太贵，难吃|0\n".replace("|", delimiter)
    assert read(write(text), categorical=1)[0] == ["评论=太贵，难吃", "评论=好吃，便宜"]


@pytest.mark.filterwarnings("ignore:.*header over row names")
@pytest.mark.parametrize("delimiter", " ,;\t")
@pytest.mark.parametrize("corner", [[], ['""']])
@pytest.mark.parametrize(
    "names",
    [
        ["14", "3", "71", "58"],
        ['"14"', '"3"', '"71"', '"58"'],
        ['"1.1"', '"2.1"', '"1.2"', '"-4"'],
        ['"Mazda RX4"', '"7"', '"9"', '"12"'],
        ["s1", "s2", "NA", "s4"],
    ],
)
def test_row_names_are_passed_over_whatever_they_are(write, delimiter, corner, names):
    rows = [["1.2", "0.4"], ["1.5", "0.3"], ["4.1", "1.3"], ["4.6", "1.5"]]
    body = [[name, *row, f'"{y}"'] for name, row, y in zip(names, rows, "aabb", strict=True)]
    path = write("\n".join(map(delimiter.join, [[*corner, '"len"', '"wid"', '"kind"'], *body])))
    assert read(path)[:3] == (["len", "wid"], decimals(rows), list("aabb"))


def test_a_model_is_tested_on_a_subset_that_r_wrote():
    assert read(FILES / "r_subset.txt")[0] == ["len", "wid"]
    model = rb.train(FILES / "r_whole.txt", test=FILES / "r_subset.txt")
    assert (model.features, model.test_accuracy) == (["len", "wid"], 1)


def test_a_title_one_word_short_is_not_a_header_over_row_names(write):
    assert read(write("Sales report\nx z y\n1 2 a\n3 4 b\n"))[0] == ["x", "z"]


def test_a_header_that_is_one_short_over_decimals_is_refused_with_both_ways_out(write):
    path = write("len,kind\n1.5,2,a\n2.5,3,b\n")
    with pytest.raises(rb.DataError, match=r"line 1 has 2 cells.*--skip 1.*--header"):
        read(path)
    assert read(path, skip=1)[1] == [[1.5, 2], [2.5, 3]]
    assert read(path, header=True)[:2] == (["len"], [[2], [3]])


@pytest.mark.parametrize("cell", ["Jan {} 2020", "won {} 1 today", "{}.5 red", "1{} 100"])
def test_where_spaces_may_or_may_not_part_cells_the_tabs_do_with_a_warning(write, cell):
    path = write("".join(f"{cell.format(i + 1)}\t{i}.5\t{i % 2}\n" for i in range(4)))
    with pytest.warns(rb.DataWarning, match="--delimiter space.*--delimiter tab"):
        assert read(path, ignore=1)[0] == ["column 2"]
    with warnings.catch_warnings(action="error"):
        assert read(path, ignore=1, delimiter="\t")[0] == ["column 2"]


def test_measurements_beside_a_word_are_parted_by_blanks(write):
    assert read(write("0.5 1.5 red\ta\n2.5 3.5 red\tb\n"))[1] == [[0.5, 1.5, 1], [2.5, 3.5, 1]]


@pytest.mark.parametrize("gap", " \t")
def test_decimal_commas_between_blanks(write, gap):
    path = write(f"0,5 0,5{gap}1\n1,5 1,5{gap}1\n0,5 -1,5{gap}-1\n")
    assert read(path)[1:3] == ([[0.5, 0.5], [1.5, 1.5], [0.5, -1.5]], [1, 1, -1])


def test_a_model_with_tabs_as_the_delimiter_keeps_them(write):
    path = write("10 20\t1\ta\n30 40\t2\tb\n")
    assert len(read(path)[0]) == 3
    assert rb.train(path, delimiter="\t").predict(path).tolist() == ["a", "b"]
    old = rb.check(path, delimiter="\t").certificate | {"reading": {}}
    del old["missing"]
    assert "the table differs" in rb.verification(old, path).reason
    assert rb.verify(old, path, delimiter="\t")


def test_bare_row_names_that_could_be_a_feature_bring_a_warning_with_a_way_out(write):
    path = write("Training set\n0 0 1\n1 1 1\n2 1 -1\n3 0 -1\n")
    with pytest.warns(rb.DataWarning, match="header over row names.*--skip 1"):
        assert read(path)[0] == ["Training"]
    assert read(path, skip=1)[1] == [[0, 0], [1, 1], [2, 1], [3, 0]]


def test_row_names_with_no_header_are_known_by_their_quotes(write):
    text = '"1" 0 0 "a"\n"2" 1 1 "a"\n"3" 0 1 "b"\n"4" 1 0 "b"\n'
    assert rb.check(write(text)).status == "inseparable"
    assert len(read(write('"1","0","a"\n"2","1","a"\n"3","0","b"\n'))[0]) == 2


def test_a_quote_that_r_has_escaped(write):
    text = '"x" "note" "y"\n"3" 0 "5\\" disk" "a"\n"7" 1 "a \\"b\\"" "b"\n'
    assert read(write(text))[0] == ["x", 'note=5" disk', 'note=a "b"']
    text = text.replace('a \\"b\\"', "c") + '"8" 2 "c" "b"\n"9" 3 "c" "a"\n'
    assert read(write(text))[0] == ["x", 'note=5" disk', "note=c"]
    assert read(write('x,note,y\n0,"C:\\",a\n1,"D:\\",b\n'))[0] == ["x", "note=C:\\", "note=D:\\"]


def test_row_names_are_no_feature_even_for_a_certificate_that_took_them_for_one(write):
    path = write('"","x","y"\n"1.5",0,"a"\n"2.5",1,"a"\n"3.5",0,"b"\n')
    old = rb.check(path, numeric=1).certificate | {"reading": {}}
    del old["missing"]
    assert old["columns"] == ["column 1", "x"] and rb.verify(old, path, numeric=1)
    assert "the table differs" in rb.verification(old, path).reason
