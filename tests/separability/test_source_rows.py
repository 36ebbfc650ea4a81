"""A result's rows are positions in the source, also when some rows were left out."""

import pandas as pd
import pytest

import rosenblatt as rb

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")

TABLE = pd.DataFrame({"x": [None, 1, 2, None, 3, 4, 5, 6, 7], "y": [1, 0, 1, 0, 0, 0, 1, 1, 1]})
WHOLE = TABLE.dropna()


@pytest.mark.parametrize("verb", [rb.check, rb.blocking_rows])
def test_they_are_those_of_the_complete_table_by_its_index(verb):
    found, rows = verb(TABLE, drop_incomplete=True), WHOLE.index[verb(WHOLE).rows].tolist()
    assert found.rows == found.to_dict()["rows"] == rows


def test_without_the_blocking_rows_the_table_is_separable(tmp_path):
    found = rb.check(TABLE, drop_incomplete=True, blocking=True)
    assert rb.check(TABLE.drop(found.blocking_rows.rows).dropna()).status == "separable"
    found.to_html(tmp_path / "page")
    assert ">row 2</th><td>1</td><td>2</td></tr>" in (tmp_path / "page").read_text(encoding="utf-8")


@pytest.mark.parametrize("multiclass", ["pairs", "joint"])
def test_a_certificate_still_counts_the_rows_that_it_is_about(multiclass):
    table = TABLE.assign(y=[*TABLE.y[:-1], 2])
    found = rb.check(table, drop_incomplete=True, multiclass=multiclass)
    whole = rb.check(table.dropna(), multiclass=multiclass)
    assert rb.verify(found.certificate, table)
    if multiclass == "pairs":
        found, whole = found.pairs[0], whole.pairs[0]
    assert found.certificate["rows"] == whole.rows
    assert found.rows == found.to_dict()["rows"] == WHOLE.index[whole.rows].tolist()
