"""Workbooks with stray cells, merged cells and durations."""

import zipfile
from datetime import timedelta

import openpyxl
import pytest
from reader import read

import rosenblatt as rb
from rosenblatt.io.formats import extents as sheet_scan

ROWS = [[i + 0.5, i * i % 7, "ab"[i > 5]] for i in range(11)]
WANT = ["x", "z"], [row[:2] for row in ROWS], [row[2] for row in ROWS]


@pytest.fixture
def sheet():
    """The table begins at B3."""
    sheet = openpyxl.Workbook().active
    for i, row in enumerate([["x", "z", "y"], *ROWS]):
        for j, value in enumerate(row):
            sheet.cell(i + 3, j + 2, value)
    return sheet


@pytest.fixture
def saved(tmp_path):
    def save(sheet):
        sheet.parent.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


@pytest.fixture
def ods(tmp_path):
    def save(*rows):
        spaces = " ".join(
            f'xmlns:{x}="urn:oasis:names:tc:opendocument:xmlns:{x}:1.0"'
            for x in ("office", "table", "text")
        )
        with zipfile.ZipFile(tmp_path / "book.ods", "w") as book:
            book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            book.writestr("META-INF/manifest.xml", "<manifest/>")
            book.writestr(
                "content.xml",
                f"<office:document-content {spaces}><office:body><office:spreadsheet>"
                f'<table:table table:name="S">{"".join(rows)}</table:table>'
                "</office:spreadsheet></office:body></office:document-content>",
            )
        return tmp_path / "book.ods"

    return save


def cell(text=None, **numbers):
    more = "".join(f' table:number-{k.replace("_", "-")}="{n}"' for k, n in numbers.items())
    if text is None:
        return f"<table:table-cell{more}/>"
    more += ' office:value-type="string"'
    return f"<table:table-cell{more}><text:p>{text}</text:p></table:table-cell>"


def row(*cells, times=1):
    inside = "".join(x if x.startswith("<") else cell(x) for x in cells)
    return f'<table:table-row table:number-rows-repeated="{times}">{inside}</table:table-row>'


def test_an_empty_cell_with_a_style_is_no_part_of_the_sheet(sheet, saved):
    sheet["BZ1048576"].font = openpyxl.styles.Font(bold=True)
    assert read(saved(sheet))[:3] == WANT


def test_a_far_cell_is_refused_by_name_before_the_sheet_is_laid_out(sheet, saved):
    sheet["AU1048576"] = "a note"
    with pytest.raises(rb.DataError, match=r"'Sheet' of .*AU1048576, past the limit.*37 filled"):
        read(saved(sheet))


def test_a_far_cell_on_another_sheet_does_no_harm(sheet, saved):
    sheet.parent.create_sheet("Notes")["XFD1048576"] = "a note"
    assert read(saved(sheet))[:3] == WANT


def test_a_sheet_may_span_more_cells_the_more_it_holds(sheet, saved, monkeypatch):
    monkeypatch.setattr(sheet_scan, "FREE_CELLS", 1)
    assert read(saved(sheet))[:3] == WANT
    sheet["B100"] = 1
    with pytest.raises(rb.DataError, match="past the limit of 370 cells"):
        read(saved(sheet))


@pytest.mark.parametrize("place", ["F3", "G5", "H20000", "F1"])
def test_a_note_beside_the_table_is_passed_over_with_a_warning(sheet, saved, place):
    sheet[place] = "a note"
    with pytest.warns(rb.DataWarning, match=f"stand apart.*line {place[1:]}"):
        assert read(saved(sheet))[:3] == WANT


def test_a_far_cell_in_an_ods_is_refused_and_far_empty_cells_are_not(ods):
    table = row("x", "y"), row("1", "a"), row("2", "b", cell(columns_repeated=16000))
    gap = row(cell(columns_repeated=1024), times=90_000)
    assert read(ods(*table, gap))[2] == ["a", "b"]
    with pytest.raises(rb.DataError, match="ALM90004, past the limit"):
        read(ods(*table, gap, row(cell(columns_repeated=1000), "far")))
    with pytest.raises(rb.DataError, match="past the limit of 50,000,000"):
        read(ods(row(cell("1", columns_repeated=1000), times=90_000)))


def test_each_row_of_a_merged_cell_has_its_value(sheet, saved):
    sheet["B1"] = "A title"
    for cells in "B1:D2", "D4:D9", "D10:D40":
        sheet.merge_cells(cells)
    assert read(saved(sheet)) == (*WANT, list(range(4, 15)))


def test_merged_cells_in_an_ods(ods):
    covered = "<table:covered-table-cell/>"
    rows = row(cell(), cell("a", rows_spanned=2), "1"), row(cell(), covered, "2")
    path = ods(row(cell(), "y", "x"), *rows, row(cell(), "b", "3"))
    assert read(path, label="y")[1:3] == ([[1], [2], [3]], ["a", "a", "b"])


def test_durations_over_a_day_are_left_out_as_times_are(sheet, saved):
    for i in range(11):
        sheet.cell(i + 4, 3, timedelta(hours=20 + 7 * i))
    with pytest.warns(rb.DataWarning, match="'z': it holds dates or times"):
        assert read(saved(sheet))[0] == ["x"]
