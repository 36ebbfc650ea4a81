"""A column keeps its type, its codes and their order, from the reader to the formula."""

import pandas as pd
import pyreadstat
import pytest

import rosenblatt as rb

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")

ARMS = {1: "placebo", 2: "low", 10: "high"}
TABLE = pd.DataFrame({"arm": [10, 10, 2, 2, 1, 1], "y": [1, 1, 0, 1, 0, 1]})


@pytest.fixture(params=[pyreadstat.write_dta, pyreadstat.write_sav])
def labelled(request, tmp_path):
    request.param(TABLE, path := tmp_path / "trial", variable_value_labels={"arm": ARMS})
    return path


def test_the_lowest_code_is_the_baseline(labelled):
    plain = rb.find_separation(labelled).coefficients
    assert plain == {"Intercept": "finite", "arm=low": "finite", "arm=high": "+inf"}
    coded = rb.find_separation(labelled, formula="y ~ C(arm)").coefficients
    assert coded == {"Intercept": "finite", "C(arm)[T.low]": "finite", "C(arm)[T.high]": "+inf"}


def test_so_is_the_first_level_that_arff_declares(write):
    head = "@relation t\n@attribute arm {placebo,low,high}\n@attribute y {0,1}\n@data\n"
    rows = TABLE.assign(arm=TABLE.arm.map(ARMS)).to_csv(index=False, header=False)
    assert list(rb.find_separation(write(head + rows)).coefficients)[1:] == ["arm=low", "arm=high"]


def test_the_codes_give_an_ordinal_outcome_its_order(labelled):
    found = rb.find_separation(labelled, label="arm", family="ordinal")
    assert list(found.coefficients) == ["placebo|low", "low|high", "y"]


@pytest.mark.parametrize(
    "test",
    [
        "arm == 10",
        "arm > 2",
        "2.5 <= arm",
        "arm != 10",
        "arm == 'high'",
        "arm.isin([10])",
        "np.isin(arm, [10])",
    ],
)
def test_a_labelled_column_is_compared_by_its_code_or_its_label(labelled, test):
    assert rb.find_separation(labelled, formula=f"y ~ I({test})").rows == [0, 1]


@pytest.mark.parametrize(
    "term", ["I(arm == 10)", "I(arm == '10')", "I(arm > 2)", "C(arm, Treatment(2))"]
)
def test_levels_that_are_numbers_stay_numbers(term, write):
    frame, path = TABLE.astype({"arm": "category"}), write(TABLE.to_csv(index=False))
    assert rb.find_separation(frame, formula=f"y ~ {term}").rows == [0, 1]
    assert rb.find_separation(path, formula=f"y ~ {term}", categorical="arm").rows == [0, 1]


def test_levels_that_are_text_stay_text(write):
    frame = TABLE.astype({"arm": str}).astype({"arm": "category"})
    path = write(TABLE.assign(arm=TABLE.arm.map("{:03}".format)).to_csv(index=False))
    assert rb.find_separation(frame, formula="y ~ I(arm == '10')").rows == [0, 1]
    assert rb.find_separation(path, formula="y ~ I(arm == '010')", categorical="arm").rows == [0, 1]


def test_levels_that_keep_their_spelling_are_still_compared_as_numbers(write):
    path = write(TABLE.assign(arm=TABLE.arm.map("{:.2f}".format)).to_csv(index=False))
    assert rb.find_separation(path, formula="y ~ I(arm == 10)", categorical="arm").rows == [0, 1]


def test_a_comparison_that_could_only_be_false_is_refused():
    with pytest.raises(rb.DataError, match="'high' is no number"):
        rb.find_separation(TABLE.assign(arm=TABLE.arm.map(ARMS)), formula="y ~ I(arm == 10)")


def test_codes_that_share_a_label_are_told_apart(tmp_path):
    shared = {"arm": ARMS | {2: "high"}}
    pyreadstat.write_sav(TABLE, path := tmp_path / "trial", variable_value_labels=shared)
    assert rb.find_separation(path, formula="y ~ I(arm == 10)").rows == [0, 1]


def test_a_folder_may_have_levels_that_its_first_file_lacks(tmp_path, write):
    for name, rows in ("a.sav", TABLE[TABLE.arm != 2]), ("b.sav", TABLE):
        pyreadstat.write_sav(rows, write("", f"sav/{name}"), variable_value_labels={"arm": ARMS})
    found = rb.find_separation(tmp_path / "sav", label="arm", family="ordinal")
    assert list(found.coefficients) == ["placebo|low", "low|high", "y"]
    assert rb.find_separation(tmp_path / "sav", formula="y ~ I(arm > 2)").rows == [0, 1, 4, 5]

    head = "@relation t\n@attribute x real\n@attribute y {%s}\n@data\n"
    write(head % "p,q" + "1,p\n2,q\n", "arff/a.arff")
    write(head % "p,q,r" + "3,r\n", "arff/b.arff")
    assert rb.find_separation(tmp_path / "arff").kind == "complete"
