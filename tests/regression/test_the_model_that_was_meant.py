"""Models that are easily taken for another. Each is read as it was meant, or is refused."""

import pandas as pd
import pytest
from oracles import FIXTURES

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
