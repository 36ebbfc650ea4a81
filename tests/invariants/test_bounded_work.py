"""Work that could go on for hours, or fill the memory, ends with a reason."""

import formulaic
import numpy as np
import pandas as pd
import pytest

import rosenblatt as rb
from rosenblatt.regression import expansion, formula_terms, formulas
from rosenblatt.teaching import trace, tracer
from rosenblatt.training.fit import keep

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(500, 3))
Y = (X[:, 0] + RANDOM.normal(size=500) > 0).astype(int)
TABLE = pd.DataFrame(X, columns=list("abc")).assign(y=Y)


def test_a_trace_ends_at_the_limit_on_updates_and_says_so(monkeypatch):
    for module in trace, tracer:
        monkeypatch.setattr(module, "MAX_UPDATES", 1000)
    with pytest.warns(rb.DataWarning, match="Stopped at 1,000 updates"):
        run = rb.trace(X, Y, max_passes=100)
    assert (run.updates, run.stop_reason) == (1000, "limit")


@pytest.mark.parametrize("kept", ["vote", "pocket"])
@pytest.mark.parametrize("limit", ["MAX_LOGGED", "MAX_RESCORED"])
def test_a_vote_and_a_pocket_have_limits(monkeypatch, kept, limit):
    monkeypatch.setattr(keep, limit, 300)
    with pytest.raises(rb.DataError, match=r"300 (updates|scores).*keep the average"):
        rb.train(TABLE, keep=kept)


@pytest.mark.parametrize("verb", [rb.find_separation, rb.check])
def test_the_time_limit_covers_the_design(monkeypatch, tmp_path, verb):
    monkeypatch.setattr(formula_terms, "_nearest_products", None)
    found = verb(TABLE, formula="y ~ a * b * c", time_limit=0)
    assert found.timed_out and getattr(found, "separation", found).kind == "undecided"
    found.to_html(tmp_path / "page.html")
    assert found.to_dict()["timed_out"]


def test_a_design_has_a_limit_on_its_size(monkeypatch):
    monkeypatch.setattr(formulas, "MAX_CELLS", 3000)
    with pytest.raises(rb.DataError, match="8 terms on 500 rows"):
        rb.find_separation(TABLE, formula="y ~ a * b * c")


@pytest.mark.parametrize(
    "right",
    ["(c + a + b)**3", "(a:b + d + c)^2 * e - d", ".**2", "(b + a)**1:c", "a * (d + b)**4 / c"],
)
def test_a_formula_is_multiplied_out_as_formulaic_does_it(right):
    context = {"__formulaic_variables_available__": list("cba")}
    peer = formulaic.Formula(f"y ~ {right}", _context=context)
    assert list(map(str, expansion.expanded(f"y ~ {right}", "cba").rhs)) == list(map(str, peer.rhs))


@pytest.mark.parametrize("power", ["b", "1.5", "(2 + 3)", "00"])
def test_a_power_is_a_positive_integer(power):
    with pytest.raises(rb.DataError, match="positive integer"):
        rb.find_separation(TABLE, formula=f"y ~ (a + b)**{power}")


def test_a_high_power_of_few_columns_is_little_work():
    assert len(expansion.expanded("y ~ .**30", "abcde").rhs) == 2**5


@pytest.mark.parametrize("right", ["(a + b + c)**3", "a * b * c * I(-a) * I(-b)", ".:.:."])
def test_multiplying_out_has_a_limit(monkeypatch, right):
    monkeypatch.setattr(expansion, "MAX_PRODUCTS", 20)
    with pytest.raises(rb.DataError, match="limit of 20 products"):
        rb.find_separation(TABLE, formula=f"y ~ {right}")


@pytest.mark.parametrize(("dtype", "fine", "tiny"), [("f4", 1e-17, 1e-25), ("f8", 1e-140, 1e-170)])
@pytest.mark.parametrize("options", [{}, {"margin": 0, "fit_intercept": False}])
@pytest.mark.filterwarnings("ignore:Stopped at the limit")
def test_scores_that_underflow_are_an_error(dtype, fine, tiny, options):
    y, model = X[:, 0] > 0, rb.Perceptron(**options)
    assert model.fit(rows := (X * fine).astype(dtype), y).score(rows, y) > 0.97
    with pytest.raises(rb.DataError, match="fall below the range"):
        model.fit((X * tiny).astype(dtype), y)
