"""Models that are easily taken for another. Each is read as it was meant, or is refused."""

import numpy as np
import pandas as pd
import pytest
from oracles import FIXTURES
from scipy import sparse
from statsmodels.tools import add_constant

import rosenblatt as rb

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")

FILES = FIXTURES / "regression"


def test_a_level_is_compared_by_its_code():
    stages = pd.read_csv(FILES / "stage.csv").astype({"stage": "category"})
    assert rb.find_separation(stages, formula="y ~ I(stage==3)").kind == "quasi-complete"
    for term in "I(arm==2)", "C(arm, Treatment(2))":
        found = rb.find_separation(FILES / "trial.dta", formula=f"died ~ {term}")
        assert (found.kind, found.rows) == ("quasi-complete", [6, 7])


def test_codes_give_the_event_and_the_baseline():
    found = rb.find_separation(FILES / "trial.dta", formula="died ~ C(arm)")
    table = {"Intercept": "finite", "C(arm)[T.low]": "finite", "C(arm)[T.high]": "-inf"}
    assert found.coefficients == table and "the chance of 'died'" in str(found)


@pytest.mark.parametrize(
    ("name", "order"),
    [("ordinal_LMH.csv", "L,M,H"), ("ordinal_hyphen.csv", "grade-1,grade-2,grade-3")],
)
def test_an_order_is_never_guessed(name, order):
    table = pd.read_csv(FILES / name)
    for source in FILES / name, table.astype({"grade": "category"}), table[:4]:
        with pytest.raises(rb.DataError, match="needs the order of its classes"):
            rb.find_separation(source, family="ordinal")
    assert rb.find_separation(FILES / name, family="ordinal", order=order).kind == "complete"


@pytest.mark.parametrize(
    ("name", "first"),
    [("ordinal_stay.dta", "3 days|2 weeks"), ("ordinal_words.sav", "mild|moderate")],
)
def test_codes_give_an_order(name, first):
    found = rb.find_separation(FILES / name, family="ordinal")
    assert (found.kind, next(iter(found.coefficients))) == ("complete", first)


@pytest.mark.parametrize("term", ["a + b", "a - b", "-a + b", "(a > 0) + (b > 0)", "a.eq(1) + b"])
def test_booleans_add_up_as_0_and_1_do(term):
    table = pd.DataFrame({"a": [0, 0, 1, 1, 0, 0, 1, 1], "b": [0, 0, 0, 0, 1, 1, 1, 1]})
    table["y"] = [0, 1, 0, 1, 0, 1, 1, 1]
    sums = {"a - b": table.a - table.b, "-a + b": table.b - table.a}.get(term, table.a + table.b)
    want = rb.find_separation(table.assign(s=sums), formula="y ~ C(s)")
    for source in table, table.astype({"a": bool, "b": bool}):
        found = rb.find_separation(source, formula=f"y ~ C(I({term}))")
        assert (found.rows, found.design.values.tolist()) == (
            want.rows,
            want.design.values.tolist(),
        )
        either = rb.find_separation(source, formula="y ~ I((a > 0) | ~(b > 0))")
        assert either.design.iloc[:, 1].tolist() == [1, 1, 1, 1, 0, 0, 1, 1]


@pytest.mark.parametrize("power", ["age^2", "age**2", "age*age", "age:age", "(age)^2"])
def test_a_power_that_a_formula_would_lose_is_refused(power):
    path = FILES / "formula_power.csv"
    with pytest.raises(rb.DataError, match=r"write I\(age\*\*2\)"):
        rb.find_separation(path, formula=f"y ~ age + {power}")
    assert rb.find_separation(path, formula="y ~ age + I(age**2)").kind == "complete"


def test_a_caret_is_never_an_exclusive_or_of_whole_numbers():
    with pytest.raises(rb.DataError, match=r"a power as \*\*"):
        rb.find_separation(FILES / "stage.csv", formula="y ~ C(stage) + I(stage^2)")


@pytest.mark.parametrize(
    ("term", "name"), [("C(`{}`)", "class"), ("C({})", "class"), ("log({} + 1)", "µg")]
)
def test_a_name_that_python_cannot_take_is_sent_to_q(term, name):
    table = {"class": [1, 1, 2, 2], "µg": [1, 1, 2, 2], "\N{GREEK SMALL LETTER MU}g": [1, 2, 1, 2]}
    table["y"] = [0, 1, 1, 1]
    with pytest.raises(rb.DataError, match=rf"as Q\('{name}'\)"):
        rb.find_separation(table, formula="y ~ " + term.format(name))
    for right in name, term.replace("`", "").format(f"Q('{name}')"):
        assert rb.find_separation(table, formula=f"y ~ {right}").rows == [2, 3]


@pytest.mark.parametrize("formula", [None, "y ~ site + exposed"])
def test_a_missing_cell_is_no_level(formula):
    table = pd.read_csv(path := FILES / "missing_hides.csv")
    for source in path, table, table.astype({"site": "category"}):
        found = rb.find_separation(source, formula=formula)
        assert (found.coefficients["exposed"], found.rows) == ("+inf", [4, 5])
        assert found.keep.tolist() == [True] * 4 + [False] * 4
        assert "Left out 2 incomplete rows" in found.warnings[0]
        assert "leaving out 2 rows with a missing value" in found.methods


def test_a_gap_in_a_column_that_the_model_lacks_costs_no_row():
    found = rb.find_separation(FILES / "missing_hides.csv", formula="y ~ exposed")
    assert (found.kind, found.keep.all(), found.warnings) == ("none", True, [])


@pytest.mark.parametrize("make", [list, np.array, pd.DataFrame, sparse.csr_array])
def test_the_rows_of_an_array_are_the_complete_ones_too(make):
    X = make([[np.nan], [0], [0], [1], [1], [1]])
    found = rb.find_separation(X, [0, 0, 1, 1, None, 1])
    assert (found.rows, found.keep.tolist()) == ([3, 5], [False, True, True, False, False, False])


def test_dropping_the_rows_leaves_no_separation():
    table = pd.read_csv(FILES / "missing_hides.csv")[::-1].reset_index(drop=True)
    found = rb.find_separation(table, drop_incomplete=True)
    assert rb.find_separation(table.drop(found.rows)).kind == "none"
    assert rb.find_separation(table[found.keep]).kind == "none"


def test_proportions_are_a_binomial_response_when_weights_give_the_trials():
    table = pd.read_csv(path := FILES / "two_proportions.csv")
    for found in (
        rb.find_separation(path, formula="p ~ x", family="binomial", weights="n"),
        rb.find_separation(table, formula="I(p * n / n) ~ x", weights="n"),
        rb.find_separation(table, label="p", weights="n"),
        rb.find_separation(table[["x", "p"]], weights=table.n),
        rb.find_separation(table[["x"]].to_numpy(), table.p, weights=table.n),
    ):
        assert (found.family, found.kind) == ("binomial", "none")
    table["p"] = [0, 0, 0.7, 1]
    assert rb.find_separation(table, formula="p ~ x", weights="n").rows == [0, 1, 3]


@pytest.mark.parametrize("family", [None, "binomial"])
def test_without_the_trials_they_are_refused_unless_they_are_called_classes(family):
    options = {"formula": "p ~ x", "family": family}
    with pytest.raises(rb.DataError, match="give the number of trials"):
        rb.find_separation(FILES / "two_proportions.csv", **options)
    for classes in {"positive": 0.7, "weights": "n"}, {"order": "0.2,0.7"}:
        found = rb.find_separation(FILES / "two_proportions.csv", **options, **classes)
        assert found.kind == "complete"


def test_a_row_with_no_exposure_is_absent():
    formula = "events ~ x + offset(log(years))"
    found = rb.find_separation(FILES / "zero_exposure.csv", formula=formula, family="poisson")
    assert found.coefficients == {"Intercept": "-inf", "x": "+inf"}
    assert found.keep.tolist() == [False, False, True, True, False]
    assert "on 4 rows, without 1 with no exposure" in str(found)


def test_a_verdict_on_other_columns_or_rows_is_absent(shell):
    arguments = "check", FILES / "quad.csv", "--formula", "y ~ x + I(x**2)"
    found = shell(*arguments, "--json").json
    assert (found["status"], found["separation"]["kind"]) == (None, "complete")
    assert "nseparable" not in shell(*arguments).stdout
    assert "no certificate" in shell(*arguments, "--certificate", "proof", status=1).stderr
    X, y = [[1], [2], [3]], [0, 1, 0]
    assert rb.check(X, y, weights=[1, 2, 0]).status is None
    assert rb.check(X, y, weights=[1, 2, 0], time_limit=0).status is None
    assert rb.check([*X, [4]], [*y, 2], weights=[1, 2, 3, 0]).status is None
    with pytest.raises(rb.DataError, match="no margin, blocking row"):
        rb.check(X, y, weights=[1, 2, 0], blocking=True)
    assert rb.check([*X, [4]], [*y, 1], weights=[1, 2, 3, 0]).status == "inseparable"
    assert rb.check(X, y, weights=[1, 2, 3]).status == "inseparable"


def test_a_libsvm_file_takes_no_poisson_family(write):
    with pytest.raises(rb.DataError, match="no Poisson family"):
        rb.find_separation(write("0 1:1\n2 1:2\n", "t.svm"), family="poisson")


def test_a_constant_that_was_added_is_the_intercept():
    X, y = pd.DataFrame({"x": [1, 2, 3, 4]}), [0, 0, 1, 1]
    for intercept in True, False:
        found = rb.find_separation(add_constant(X), y, intercept)
        assert found.coefficients == {"const": "-inf", "x": "+inf"}
    assert found.design.equals(add_constant(X).astype(float))
    assert rb.find_separation(add_constant(X.to_numpy()), y).coefficients == {0: "-inf", 1: "+inf"}
    assert rb.find_separation(X.assign(female=1), y).coefficients["female"] == "aliased"
