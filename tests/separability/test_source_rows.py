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


@pytest.mark.parametrize("from_one", [False, True])
def test_so_are_those_of_a_run_in_its_table_its_order_and_its_marking(tmp_path, from_one):
    settings = {"drop_incomplete": True, "from_one": from_one, "max_updates": 9}
    run, whole = rb.trace(TABLE, **settings), rb.trace(WHOLE, max_updates=9)
    assert run.rows.tolist() == [x.row for x in run.steps()] == WHOLE.index[whole.rows].tolist()
    assert run.misclassified == WHOLE.index[whole.misclassified].tolist()
    assert run.hardest() == WHOLE.index[whole.hardest()].tolist()
    assert run.to_frame()["row"].tolist()[:-1] == (run.rows + from_one).tolist()
    assert rb.trace(TABLE, order=[8 + from_one], **settings).rows[0] == 8
    with pytest.raises(rb.DataError, match="which was left out"):
        rb.trace(TABLE, order=[3 + from_one], **settings)

    run.save_table(answer := tmp_path / "answer.csv")
    assert rb.mark(TABLE, answer, **settings).valid
    answer.write_text(f"k,row\n1,{3 + from_one}\n")
    assert "was left out of the data" in rb.mark(TABLE, answer, **settings).reason
    run.save_solution(tmp_path / "a.md")
    assert f"x_{{{8 + from_one}}}" in (tmp_path / "a.md").read_text(encoding="utf-8")
    named = {text.get_text() for text in run.plot(kind="data").texts}
    assert named == {f"row {i + from_one}" for i in WHOLE.index}
