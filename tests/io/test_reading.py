"""Files as people save them give the rows of a clean file, or a message that names the cause."""

import bz2
import csv
import gzip
import io
import warnings
from fractions import Fraction

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reader import decimals, read

import rosenblatt as rb
from rosenblatt.io import sources, streams
from rosenblatt.io.formats import delimited

CLEAN = "size,weight,kind\n1.5,1200,a\n-2.25,35,b\n3,1234567.5,a\n0.125,8,b\n"
NO_KEY = "__HIVE_DEFAULT_PARTITION__"
ROWS = [["1.5", "1200"], ["-2.25", "35"], ["3", "1234567.5"], ["0.125", "8"]]


def semicolons(text):
    return text.replace(",", ";").replace(".", ",")


SAME = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2, fast": bz2.compress(CLEAN.encode(), 1),
    "bars": CLEAN.replace(",", "|"),
    "aligned": CLEAN.replace(",", "   "),
    "spaces": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "no-break spaces": CLEAN.replace(",", "\xa0,"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator on rows": CLEAN.replace("a\n", "a,\n").replace("b\n", "b,\n"),
    "trailing separator on some": CLEAN.replace("b\n", "b,\n"),
    "quoted": "\n".join('"' + line.replace(",", '" , "') + '"' for line in CLEAN.split()),
    "single quotes": "\n".join("'" + line.replace(",", "','") + "'" for line in CLEAN.split()),
    "decimal commas": semicolons(CLEAN),
    "german thousands": semicolons(CLEAN).replace("1200", "1.200").replace("1234567", "1.234.567"),
    "french thousands": semicolons(CLEAN)
    .replace("1200", "1\u202f200")
    .replace("1234567", "1 234 567"),
    "english thousands": CLEAN.replace("1200", '"1,200"').replace("1234567.5", '"1,234,567.5"'),
    "swiss thousands": CLEAN.replace("1234567", "1'234'567"),
    "unicode minus": CLEAN.replace("-", "−"),
    "brackets": CLEAN.replace("-2.25", "(2.25)"),
    "full-width digits": CLEAN.replace("35", "３５"),
    "exponents": CLEAN.replace("1200", "1.2E+03").replace("0.125", "+.125"),
    "index": ",size,weight,kind\n" + "".join(f"{i},{x}\n" for i, x in enumerate(CLEAN.split()[1:])),
    "row names": "size,weight,kind\n"
    + "".join(f"{i},{x}\n" for i, x in enumerate(CLEAN.split()[1:], 1)),
}


@pytest.mark.parametrize("form", SAME)
def test_a_resaved_file_reads_as_the_clean_one(write, form):
    assert read(write(SAME[form])) == (
        ["size", "weight"],
        decimals(ROWS),
        list("abab"),
        [2, 3, 4, 5],
    )


@pytest.mark.parametrize(
    "above", ["Sales\n\n", "Sales,,\n,,\n", "# a, b, c, d, e\nDate:,2024-01-05\n", "sep=,\n \n"]
)
def test_lines_are_the_files_own_whatever_was_passed_over(write, above):
    path = write(above + CLEAN.replace("35,b\n", "35,b\n\n,,\n"))
    assert read(path) == (["size", "weight"], decimals(ROWS), list("abab"), [4, 5, 8, 9])


def test_a_file_with_no_header_keeps_its_first_row(write):
    bare = CLEAN.split("\n", 1)[1]
    assert read(write(bare)) == (
        ["column 1", "column 2"],
        decimals(ROWS),
        list("abab"),
        [1, 2, 3, 4],
    )
    assert read(write("|a title\n" + bare))[3] == [2, 3, 4, 5]


@pytest.mark.parametrize("header", ["0,1,2", "2023,2024,kind", "0,1,kind"])
def test_a_header_of_numbers_is_a_header(write, header):
    assert read(write(CLEAN.replace("size,weight,kind", header)))[3] == [2, 3, 4, 5]


def test_a_table_of_words_has_a_header_only_if_its_first_row_is_unlike_the_rest(write):
    body = "red,yes\nblue,no\n" * 5
    assert len(read(write(body))[1]) == len(read(write("colour,ripe\n" + body))[1]) == 10


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["Yes", " yes", "NO", "Yes", "no", "no"], ["no", "Yes"]),
        (["1", "1.0", "0", "+1", "0.0", "0"], [0, 1]),
        (["10", "10", "9", "10", "9", "9"], [9, 10]),
        (["a b", "a  b", "A", "a b.", "A", "A"], ["A", "a b"]),
    ],
)
def test_labels_that_differ_only_in_typing_are_one_class(write, labels, classes):
    path = write("x,y\n" + "".join(f"{i}.5,{label}\n" for i, label in enumerate(labels)))
    assert read(path)[2] == [classes[k] for k in (1, 1, 0, 1, 0, 0)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("x,y\n", "has no rows"),
        (CLEAN.replace("3,1234567.5,a", "3,a"), "line 4 has 2 cells"),
        (CLEAN.replace("35,b", "35,b,9"), "line 3 has 4 cells"),
        ("1,2\n3,4,a\n5,6,b\n7,8,a\n", "line 1 has 2 cells"),
        (CLEAN.replace("35", "heavy"), "line 3, column 'weight': 'heavy' is not a number"),
        (CLEAN.replace("35", "inf"), "line 3, column 'weight': 'inf' is infinity"),
        ("x,y\n$5,a\n$6,b\n", "line 2, column 'x': '.5' is not a number"),
        ("1.5,oops,a\n2.5,3,b\n3.5,4,a\n", "line 1 could be a header.*'oops'.*--no-header"),
        ("x;y\n1,234;a\n2,500;b\n", "line 2.*'1,234' may be.*--decimal"),
        ("x;y\n1.234;a\n2.500;b\n", "line 2.*'1.234' may be.*--decimal"),
        ("x;y\n1.5;a\n2,5;b\n3.5;a\n", "line 3.*'2,5' is not written as the other"),
        (CLEAN.replace("35", "1e999999999"), "line 3.*past the limit"),
        (CLEAN.replace("35", "1e-999999999"), "line 3.*past the limit"),
        (CLEAN.replace("35", "0." + "1" * 2000), "line 3.*past the limit"),
        (CLEAN.replace(",b", ",a"), "only one class"),
        ("x,y\n" + "".join(f"1,{i}.5\n" for i in range(1200)), "more than 1,000 different labels"),
        ("x,y\n" + "".join(f"1,{i}.5\n" for i in range(60)), "continuous measurement"),
        ("x," * 100_001 + "y\n" + "1," * 100_001 + "a\n", "limit is 100,000"),
        ("1 1:2\n0 999999999999:1\n", "line 2.*past the limit of 100,000,000"),
        ("1 1:2\n0 1:1 oops\n", "line 2: 'oops' is not of the form"),
        ("1 1:2\n0 -2:1\n", "line 2: '-2:1' is not of the form"),
        ("1,2 1:2\n0 2:1\n", "line 1 has several labels"),
        ("1 1:2\n0 2:1 2:3\n", "line 2.*same index"),
        ('a,b,y\n1,"x, z,a\n2,w,b\n3,v,a\n', "line 2: a quotation mark.*--quote none"),
        (gzip.compress(CLEAN.encode() * 50, mtime=0)[:-20], "damaged or cut short"),
        (b"PK\x03\x04 not really", "cannot be read as a workbook"),
        (b"PAR1 not really", "cannot be read as Parquet"),
        (bytes(range(256)) * 4, "give --encoding"),
    ],
    ids=lambda value: str(value)[:30],
)
@pytest.mark.parametrize("verb", [read, rb.train])
def test_what_cannot_be_read_is_refused_with_its_place_and_cause(write, text, message, verb):
    with pytest.raises(rb.DataError, match=message):
        verb(write(text))


def test_a_flag_settles_an_ambiguous_mark(write):
    path = write("x;y\n1,234;a\n2,500;b\n")
    assert read(path, decimal=",")[1] == decimals([["1.234"], ["2.5"]])
    assert read(path, decimal=".")[1] == [[1234], [2500]]


def test_exact_work_lists_incomplete_lines_and_drops_them_only_when_asked(write):
    path = write(CLEAN + "?,1,a\n2,NA,b\n3,4,\n")
    with pytest.raises(rb.DataError, match=r"lines 6, 7 and 8.*--drop-incomplete"):
        read(path)
    with pytest.warns(rb.DataWarning, match="Left out 3 incomplete rows"):
        assert read(path, drop_incomplete=True)[1] == decimals(ROWS)


def test_stray_quotes_swallow_no_rows(write):
    path = write('ham\t"so it begins\nspam\tmiddle\nham\tand ends"\nspam\t"Quoted" and more\n')
    assert read(path, label=1, header=False, categorical=2)[2] == ["ham", "spam"] * 2


def test_stray_quotes_around_a_blank_line_swallow_no_rows(write):
    path = write('note,y\n"so it begins,a\n\nand ends",b\nmore,a\n')
    assert read(path, categorical="note")[2:] == (["a", "b", "a"], [2, 4, 5])


@pytest.mark.parametrize(
    "notes",
    [
        ["Hello, friend\nwin a prize", "lunch, or later"],
        ["Hello, friend\nwin a prize", "Dear Sir, hello,\n\nyes, and no"],
        ["one, two\nthree, four\nfive", "one, two\nthree, four"],
    ],
)
def test_cells_that_span_lines_may_hold_delimiters(write, notes):
    path = write(f'note,y\n"{notes[0]}",a\n"{notes[1]}",b\n')
    assert read(path, categorical="note")[0] == [f"note={note}" for note in sorted(notes)]


def test_quoted_numbers_beside_a_cell_that_spans_lines(write):
    path = write('a,b,c,y\n0,red,0,0\n"1,000,000.00","two\nlines","1,000.00",1\n')
    assert read(path, categorical="b")[1] == [[0, 1, 0, 0], [10**6, 0, 1, 1000]]


def test_a_flag_settles_whether_quotes_are_strays(write, monkeypatch):
    monkeypatch.setattr(delimited, "SAMPLE_CHARACTERS", 20)
    monkeypatch.setattr(sources, "HEAD_BYTES", 1)
    path = write("note,y\n" + "plain,a\n" * 5 + '"one,a\ntwo",b\n')
    with pytest.raises(rb.DataError, match=r"line 7: a quoted cell spans.*--quote none"):
        read(path, categorical="note")
    assert len(read(path, categorical="note", quote='"')[2]) == 6
    assert len(read(path, categorical="note", quote="none")[2]) == 7


def test_quotes_that_may_or_may_not_be_strays_are_refused(write):
    with pytest.raises(rb.DataError, match=r"line 2: a quoted cell spans.*--quote none"):
        read(write('note,y\n"one,two\nthree",a\nfour,b\n'), categorical="note")


@settings(max_examples=300)
@given(
    st.lists(
        st.lists(st.sampled_from(["win", " now", ", ", "; ", "\n", ' "so"']), max_size=8),
        min_size=2,
        max_size=8,
    ),
    st.sampled_from(",;\t"),
)
def test_prose_that_pandas_wrote_reads_back_unchanged(tmp_path_factory, pieces, delimiter):
    notes = [f"A {''.join(some)} z" for some in pieces]
    labels = [i % 2 for i in range(len(notes))]
    path = tmp_path_factory.getbasetemp() / "prose.csv"
    pd.DataFrame({"note": notes, "y": labels}).to_csv(path, sep=delimiter, index=False)
    with warnings.catch_warnings(action="ignore"):
        names, _, found, _ = read(path, categorical="note")
    assert (names, found) == ([f"note={note}" for note in sorted(set(notes))], labels)


def test_a_decimal_mark_that_first_appears_late_is_judged_as_an_early_one(write, monkeypatch):
    monkeypatch.setattr(delimited, "SAMPLE_CHARACTERS", 20)
    monkeypatch.setattr(sources, "HEAD_BYTES", 1)
    early = "x;y\n" + "7;a\n9;b\n" * 5
    with pytest.raises(rb.DataError, match=r"line 12.*'1\.234' may be.*--decimal"):
        read(write(early + "1.234;a\n"))
    assert read(write(early + "1.234;a\n2,5;b\n"))[1][-2:] == [[1234], [2.5]]
    assert read(write(early + "1.250;a\n2.5;b\n"))[1][-2:] == [[1.25], [2.5]]


def test_a_time_of_day_is_not_a_libsvm_pair(write):
    with pytest.warns(rb.DataWarning, match="dates or times"):
        assert read(write("2024-01-05 10:30\t1.5\ta\n2024-01-06 11:45\t2.5\tb\n"))[2] == ["a", "b"]


def test_libsvm_may_begin_with_a_row_of_zeros(write):
    assert read(write("1 qid:1 \n0 qid:1 1:2\n"))[1] == [[0], [2]]


def test_a_named_index_in_parquet_is_neither_label_nor_feature(tmp_path):
    frame = pd.DataFrame({"key": ["p", "q"], "x": [1.5, 2.5], "y": ["a", "b"]}).set_index("key")
    frame.to_parquet(path := tmp_path / "t.parquet")
    assert read(path)[:3] == (["x"], [[1.5], [2.5]], ["a", "b"])


def test_a_folders_parts_are_in_the_order_of_their_numbers(write):
    for i in range(12):
        folder = write(f"x,y\n{i}.5,{i % 2}\n", f"parts/part.{i}.csv").parent
    assert read(folder)[1] == [[i + 0.5] for i in range(12)]


@pytest.mark.parametrize("inside", [["x", "y"], ["x", "year", "y"]])
def test_a_partition_key_is_one_column_and_may_be_missing(tmp_path, inside):
    for key, year, label in ("2023", 2023, "a"), ("2024", 2024, "b"), (NO_KEY, None, "b"):
        (folder := tmp_path / f"year={key}").mkdir()
        frame = pd.DataFrame({"x": [1.5], "year": pd.array([year], "Int64"), "y": [label]})
        frame[inside].to_parquet(folder / "0.parquet")
    with pytest.warns(rb.DataWarning, match="Left out 1 incomplete row"):
        assert read(tmp_path, True, label="y")[:2] == (["x", "year"], [[1.5, 2023], [1.5, 2024]])


def test_a_small_first_sheet_of_data_is_the_table(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "two.xlsx") as book:
        for n in 6, 200:
            frame = pd.DataFrame({"x": np.arange(n) + 0.5, "y": ["a", "b"] * (n // 2)})
            frame.to_excel(book, sheet_name=str(n), index=False)
    assert len(read(path)[1]) == 6


def test_a_cell_may_span_lines(write):
    names, _, _, lines = read(write('x,note,y\n1,"one\ntwo",a\n2,three,b\n'))
    assert (names, lines) == (["x", "note=one\ntwo", "note=three"], [2, 4])


@pytest.mark.parametrize("cell", ["2024-03-{:02}", "{}/3/2024 10:15", "{} Mar 2024", "user-{}"])
def test_dates_and_ids_are_left_out_with_a_warning(write, cell):
    rows = "".join(f"{cell.format(i)},{i}.5,{i % 2}\n" for i in range(1, 29))
    with pytest.warns(rb.DataWarning, match="Left out column 'when'"):
        assert read(write("when,x,y\n" + rows))[0] == ["x"]


def test_a_row_number_is_kept_with_a_warning(write):
    with pytest.warns(rb.DataWarning, match="'n' looks like a row number"):
        assert read(write("n,y\n" + "".join(f"{i},{i // 9}\n" for i in range(1, 15))))[0] == ["n"]


def test_columns_are_chosen_by_name_position_or_range(write):
    path = write("a,b,c,d,Kind\n1,2,3,4,x\n5,6,7,9,y\n")
    assert read(path, columns="d,2-3")[0] == ["d", "b", "c"]
    assert read(path, label="kind", ignore=["a", 3])[0] == ["b", "d"]
    assert read(path, label=1, ignore="2-4")[::2] == (["Kind=x", "Kind=y"], [1, 5])
    with pytest.raises(rb.DataError, match="no column 'e'"):
        read(path, label="e")


def test_a_workbook_is_read_from_its_sheet_with_a_table(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = "A cover"
    sheet = book.create_sheet("Data")
    sheet["B2"] = "A title"
    for i, line in enumerate(CLEAN.split()):
        for j, cell in enumerate(line.split(",")):
            sheet.cell(i + 4, j + 2, cell if cell.isalpha() else float(cell))
    book.save(path := tmp_path / "BOOK.XLSX")
    want = ["size", "weight"], decimals(ROWS), list("abab"), [5, 6, 7, 8]
    assert read(path) == read(path, sheet="data") == read(path, sheet=2) == want
    with pytest.raises(rb.DataError, match="no sheet 'x'; it has Sheet and Data"):
        read(path, sheet="x")
    sheet["XFD1000000"] = 1
    book.save(path)
    with pytest.raises(rb.DataError, match="XFD1000000, past the limit"):
        read(path)


def test_parquet_keeps_large_integers_and_drops_a_saved_index(tmp_path):
    frame = pd.DataFrame({"t": [2**60, 2**60 + 1], "y": ["1", "2"]}, index=["p", "q"])
    frame.to_parquet(path := tmp_path / "t.parquet")
    assert read(path) == (["t"], [[2**60], [2**60 + 1]], ["1", "2"], [1, 2])


def test_libsvm_takes_comments_empty_rows_and_any_order(write):
    path = write("# about\n+1 3:0.1 1:2 # note\n\n-1\n-1 qid:4 2:-1e-3 \n")
    rows = decimals([["2", "0", "0.1"], "000", ["0", "-0.001", "0"]])
    assert read(path) == (["1", "2", "3"], rows, [1, -1, -1], [2, 4, 5])


def test_arff_takes_quotes_comments_and_sparse_rows(write):
    head = (
        "% c\n@RELATION r\n@attribute 'a b' REAL\n@attribute n {1, 2}\n@attribute y {no,'a, yes'}\n"
    )
    path = write(head + "@data\n1.5, 2, 'a, yes' % note\n% c\n{0 3}\n{1 2, 2 'a, yes'}\n")
    rows = [[1.5, 0, 1], [3, 1, 0], [0, 0, 1]]
    assert read(path) == (["a b", "n=1", "n=2"], rows, ["a, yes", "no", "a, yes"], [7, 9, 10])


def test_a_folder_is_one_table_and_a_bad_row_names_its_file(write):
    write(CLEAN, "parts/a.csv"), write("", "parts/_SUCCESS")
    folder = write("kind,size,weight\nb,7,9\n", "parts/b.csv").parent
    assert read(folder)[1] == decimals([*ROWS, "79"])
    write("size,weight,kind\n1,2,a\n1,x,a\n", "parts/c.csv")
    with pytest.raises(rb.DataError, match=r"c\.csv, line 3, column 'weight'"):
        read(folder)
    write("size,mass,kind\n1,2,a\n", "parts/c.csv")
    with pytest.raises(rb.DataError, match=r"c\.csv does not have the columns"):
        read(folder)


NUMBERS = st.decimals(-(10**7), 10**7, places=2)
WORDS = st.sampled_from(
    ["red", "dark blue", 'a "b"', "x,y", "p;q", "it's", "é|ü", "好", "two\nlines"]
)


@settings(max_examples=250)
@given(
    st.lists(st.tuples(NUMBERS, WORDS, NUMBERS), min_size=2, max_size=25),
    st.sampled_from(",;\t|"),
    st.sampled_from(".,"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.fixed_dictionaries(
        dict.fromkeys(["title", "blank", "trailing", "groups", "small"], st.booleans())
    ),
)
def test_a_random_table_in_a_random_dialect_reads_back_unchanged(
    tmp_path_factory, rows, delimiter, mark, quoting, ending, encoding, quirks
):
    def typed(x):
        text = f"{x:,}" if quirks["groups"] else str(x)
        return text.translate(str.maketrans(".,", ",.")) if mark == "," else text

    text, lines, extra = io.StringIO(), [], [""] * quirks["trailing"]
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator="\n")
    text.write("Report\n" * quirks["title"])
    writer.writerow(["a", "b", "c", "y", *extra])
    for i, (a, b, c) in enumerate(rows):
        lines.append(text.getvalue().count("\n") + 1)
        writer.writerow([typed(a), b, typed(c), i % 2, *extra])
        text.write("\n" * (quirks["blank"] and i % 5 == 0))
    path = tmp_path_factory.getbasetemp() / "random.csv"
    path.write_bytes(text.getvalue().replace("\n", ending).encode(encoding))

    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings(action="ignore"):
        if quirks["small"]:  # Many batches, so that Arrow reads most of them.
            patch.setattr(delimited, "SAMPLE_CHARACTERS", 300)
            patch.setattr(sources, "HEAD_BYTES", 1)
            patch.setattr(streams, "BATCH_BYTES", 70)
        found = read(path, categorical="b")
    levels = sorted({b for _, b, _ in rows})
    assert found == (
        ["a", *(f"b={level}" for level in levels), "c"],
        [[a, *(b == level for level in levels), c] for a, b, c in rows],
        [i % 2 for i in range(len(rows))],
        lines,
    )


def test_a_fraction_among_numbers_is_exact_and_within_the_limit(write):
    assert read(write(CLEAN.replace("35", "-1/3")))[1][1] == [-2.25, Fraction(-1, 3)]
    for cell in "1/0", "1/" + "3" * 5000:
        with pytest.raises(rb.DataError, match=r"line 3.* is not a number"):
            read(write(CLEAN.replace("35", cell)))
