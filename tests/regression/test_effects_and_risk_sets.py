"""Fixed effects against a linear program on the dummies, and Cox's model on all its pairs."""

from collections import Counter
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from oracles import FIXTURES, by_linear_programs, dummies, pairs_at_risk, signed_rows

import rosenblatt as rb
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.matrix import Matrix, as_matrix
from rosenblatt.regression import effects, families
from rosenblatt.regression.sums import Addend, summed

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::rosenblatt.DataWarning"),
]

FILES = FIXTURES / "regression"
TABLES = 40
FATES = {"finite", "+inf", "-inf", "either", "aliased"}


def regressors(random, n):
    """Whole numbers for the linear program, and the same in other units for the table."""
    d = random.integers(1, 4)
    X = random.integers(-2, 3, (n, d)) * (random.random((n, d)) < random.choice([0.25, 1], d))
    units = [1, 0.25, Fraction(1, 10)]
    return X, {f"x{j}": [int(x) * units[j] for x in X[:, j]] for j in range(d)}


def compare_with_dummies(family, factors, seed, tables=TABLES):
    random, seen = np.random.default_rng([seed, factors]), Counter()
    for _ in range(tables):
        n = random.integers(4, random.choice([12, 30, 60]))
        X, table = regressors(random, n)
        groups = random.integers(0, random.integers(2, 3 + n // 4, factors), (n, factors))
        if random.random() < 0.2:
            table["x0"] = X[:, 0] = groups[:, 0] % 2 + groups[:, -1]
        formula = " + ".join(table) + " | " + " + ".join("fgh"[:factors])
        table |= dict(zip("fgh", groups.T, strict=False))
        y = (random.random(n) < random.choice([0.3, 0.5, 0.8])).astype(int)
        y[:2] = 0, 1
        D = dummies(groups)
        if family == "grouped":
            table |= {"y": y, "z": (z := np.where(y, random.random(n) < 0.3, 1).astype(int))}
            found = rb.find_separation(table, formula=f"y + z ~ {formula}")
            owners, sides = np.nonzero(np.column_stack([z, y]))
            Z = np.hstack([D, X])[owners] * (2 * sides[:, None] - 1)
        else:
            found = rb.find_separation(table | {"y": y}, formula=f"y ~ {formula}", family=family)
            owners, Z = signed_rows(family, np.hstack([D, X]), y, False)
        kind, rows, fates = by_linear_programs(owners, Z, D.shape[1])
        in_strata = family != "poisson" and factors == 1 and set(fates) <= {"finite", "aliased"}
        kind = "none" if in_strata and kind == "quasi-complete" else kind
        assert (found.kind, found.rows, [*found.coefficients.values()]) == (kind, rows, fates), (
            table
        )
        assert not found.fragile and found.methods and str(found)
        assert found.groups == {
            name: len({*codes} - {*np.delete(codes, rows)})
            for name, codes in zip("fgh", groups.T, strict=False)
        }
        seen.update([kind, *fates])
    return seen


@pytest.mark.parametrize("factors", [1, 2, 3])
@pytest.mark.parametrize("family", ["binomial", "grouped", "poisson"])
def test_fixed_effects_are_as_their_dummies(family, factors):
    seen = compare_with_dummies(family, factors, 0)
    assert {"quasi-complete", "finite", "aliased"} <= set(seen) and seen.keys() & {"+inf", "-inf"}


@pytest.mark.parametrize("factors", [1, 2])
def test_so_they_are_when_no_group_is_paired(factors, monkeypatch):
    monkeypatch.setattr(effects, "FEW_PAIRS", 0)
    assert "finite" in compare_with_dummies("binomial", factors, 1, TABLES // 2)


def compare_with_pairs(late, seed, tables=2 * TABLES):
    random, seen = np.random.default_rng(seed), Counter()
    for _ in range(tables):
        n = random.integers(2, random.choice([6, 12, 25]))
        X, table = regressors(random, n)
        end = random.integers(1, random.choice([4, 40]), n)
        if random.random() < 0.4:
            end = np.maximum(1, end // 3 + 30 - 12 * X[:, 0])
        start = end - random.integers(1, random.choice([3, 15, 40]), n) if late else 0 * end
        events, strata = random.random(n) < 0.6, random.integers(0, random.choice([1, 3]), n)
        events[0] = True
        if late and random.random() < 0.5:  # Then no event is at risk at the time of another.
            start = np.where(events, end - 1, 0)
        formula = f"Surv({'start, ' if late else ''}end, e) ~ {' + '.join(table)} | s"
        table |= {"start": start, "end": end, "e": events, "s": strata}
        found = rb.find_separation(table, formula=formula)
        want = by_linear_programs(*pairs_at_risk(X, start, end, events, strata))
        assert (found.kind, found.rows, [*found.coefficients.values()]) == want, table
        assert found.family == "cox" and not found.fragile and found.methods and str(found)
        seen.update([want[0], *want[2]])
    return seen


@pytest.mark.parametrize("late", [False, True])
def test_a_cox_model_is_as_all_its_pairs_at_risk(late):
    assert {"none", "quasi-complete", "complete", *FATES} <= set(compare_with_pairs(late, 0))


def test_a_sum_has_the_floats_nearest_its_true_numbers():
    random = np.random.default_rng(0)
    floats = random.normal(size=(30, 2)) * 10.0 ** random.integers(-20, 20, (30, 2))
    tenths = [[Fraction(int(x), 10), 10**400 + int(x)] for x in random.integers(-9, 9, 30)]
    long = Matrix(2**60 + random.integers(-9, 9, (30, 2)))
    coprime = as_matrix([[Fraction(1, 10**90 + k), k] for k in range(30)])
    small = Matrix(random.integers(-9, 9, (30, 2)))
    for X in Matrix(floats), as_matrix(tenths), long, coprime, small:
        for signs in [1, -1], [1, 1, -1, -1]:
            rows = random.integers(0, 30, (len(signs), 200))
            found = summed([*map(Addend.of, [X] * 4, rows, signs)], Deadline())
            true = sum(sign * X.fractions()[some] for sign, some in zip(signs, rows, strict=True))
            assert (found.fractions() == true).all()
            assert (found.values.toarray() == true.astype(float)).all()


def test_strata_of_one_outcome_are_no_separation_of_a_conditional_logit():
    found = rb.find_separation(FILES / "clogit.csv", formula="y ~ x | s")
    assert (found.kind, found.coefficients, found.groups) == ("none", {"x": "finite"}, {"s": 1})
    assert found.keep.tolist() == [True] * 6 + [False] * 2
    assert "1 of 4 groups of 's'" in str(found) and "found none within the strata" in found.methods


def test_monotone_likelihood(shell):
    arguments = "check", FILES / "cox.csv", "--formula", "Surv(t, e) ~ x + z", "--family", "cox"
    found = shell(*arguments, "--json", "--html", "page").json["separation"]
    assert (found["coefficients"], found["rows"]) == ({"x": "+inf", "z": "finite"}, [3, 4, 5])
    assert "partial likelihood of this Cox regression" in shell(*arguments).stdout


def test_a_regressor_that_the_effects_absorb_is_aliased():
    found = rb.find_separation(FILES / "absorbed.csv", formula="y ~ size | firm", family="poisson")
    assert (found.kind, found.coefficients) == ("none", {"size": "aliased"})
    assert "size is absorbed by the fixed effects" in str(found)


def test_one_that_they_absorb_but_for_rounding_is_fragile():
    random = np.random.default_rng(0)
    f, g = random.integers(0, 30, (2, 6000))
    size = random.random(30) + 1
    table = {"f": f, "g": g, "x": np.log(size[f] * size[g]), "y": random.poisson(2, 6000)}
    table["z"] = random.normal(size=6000)
    found = rb.find_separation(table, formula="y ~ z + x | f + g", family="poisson")
    assert found.fragile_columns == ["x"]


TABLE = pd.DataFrame(
    {
        "t": [1, 2, 3, 4, 5, 6, 7, 8],
        "e": [1, 0, 1, 1, 0, 1, 1, 0],
        "x": [0, 1, 1, 0, 0, 1, 1, 0],
        "a": list("ppppqqqq"),
        "b": [1, 1, 2, 2, 1, 1, 2, 2],
        "grade": [1, 2, 3, 1, 2, 3, 1, 2],
    }
)


@pytest.mark.parametrize("crossing", ["a:b", "a^b", "C(a):`b`"])
def test_columns_are_crossed(crossing):
    want = rb.find_separation(TABLE.assign(ab=TABLE.index // 2), formula="e ~ x | ab")
    found = rb.find_separation(TABLE, formula=f"e ~ x | {crossing}")
    assert (found.rows, found.coefficients, found.groups) == ([2, 3], want.coefficients, {"a:b": 1})
    assert rb.find_separation(TABLE, formula="e ~ x | a + b").rows != found.rows


def test_the_strata_of_a_cox_model_are_always_crossed():
    found = rb.find_separation(TABLE, formula="Surv(t, e) ~ x | a + b")
    assert found == rb.find_separation(TABLE, formula="Surv(t, e) ~ x | a:b")
    assert list(found.groups) == ["a:b"]


def test_a_dot_leaves_out_the_times_and_the_groups_and_dummies_have_a_baseline():
    found = rb.find_separation(TABLE, formula="Surv(t, event=e) ~ . | b")
    assert list(found.coefficients) == list(found.design) == ["x", "a[T.q]", "grade"]
    found = rb.find_separation(TABLE, formula="e ~ 0 + a | b", intercept=False)
    assert list(found.coefficients) == ["a[T.q]"]


def test_groups_are_as_they_were_typed_and_a_row_with_none_is_left_out(write):
    groups = ["1", "1.0", "1.1", "1.1", "1.10", "", f"{10**20}", f"{10**20 + 1}"]
    path = write(TABLE.assign(g=groups).to_csv(index=False))
    found = rb.find_separation(path, formula="e ~ 1 | g", family="poisson")
    assert (found.rows, found.coefficients, found.groups) == ([4, 7], {}, {"g": 2})
    assert np.flatnonzero(~found.keep).tolist() == [4, 5, 7]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"formula": "grade ~ x | a"}, r"multinomial family takes no fixed effects.* as C\(a\)"),
        ({"formula": "grade ~ x | a", "family": "ordinal"}, "ordinal family takes no fixed"),
        ({"formula": "e ~ x | a | b"}, "after the bar come only columns"),
        ({"formula": "e ~ x | a[t]"}, "after the bar come only columns"),
        ({"formula": "e ~ x |"}, "after the bar come only columns"),
        ({"formula": "e ~ x | firm"}, "names 'firm', but the columns are"),
        ({"formula": "e ~ x | e"}, "on both sides"),
        ({"formula": "e ~ x", "family": "cox"}, "a Cox model needs a formula such as"),
        ({"family": "cox"}, "a Cox model needs a formula such as"),
        ({"formula": "Surv(t, e) ~ x", "family": "poisson"}, "makes a Cox model, not a poisson"),
        ({"formula": "Surv(t) ~ x"}, r"takes the columns \(time, event\)"),
        ({"formula": "Surv(t, e, type='left') ~ x"}, r"takes the columns \(time, event\)"),
        ({"formula": "Surv(t, e) + b ~ x"}, "alone on the left"),
        ({"formula": "Surv(t, b) ~ x"}, r"row 2.*the event is 2.*status == 2"),
        ({"formula": "Surv(e, t) ~ x"}, "the event is 2"),
        ({"formula": "Surv(t, a) ~ x"}, "a holds words.*a == 'q'"),
        ({"formula": "Surv(t - 2, e) ~ x"}, "row 0.*the time, -1, is negative"),
        ({"formula": "Surv(t / x, e) ~ b"}, "row 0.*infinite"),
        ({"formula": "Surv(b, t, e) ~ x"}, "the time, 1, is not after the start, 1"),
        ({"formula": "Surv(t, e > 1) ~ x"}, "every time is censored"),
        ({"formula": "Surv(t, died) ~ x"}, "names 'died'"),
        ({"formula": "Surv(t, e) ~ x + strata(a)"}, "put strata after a bar"),
        ({"formula": "Surv(t, e) ~ x", "positive": 1}, "times and counts have none"),
    ],
)
def test_a_bad_model_is_refused_with_the_cause(options, cause):
    with pytest.raises(rb.DataError, match=cause):
        rb.find_separation(TABLE, **options)


@pytest.mark.parametrize("formula", ["e ~ x + t | b", "Surv(t, e) ~ x + b", "e + t ~ x + b | a"])
def test_too_many_signed_rows_are_refused(formula, monkeypatch):
    monkeypatch.setattr(families, "MAX_CELLS", 1)
    with pytest.raises(rb.DataError, match="the limit is 1; take fewer rows"):
        rb.find_separation(TABLE, formula=formula)


def test_so_are_too_many_effects_that_cannot_be_absorbed(monkeypatch):
    monkeypatch.setattr(effects, "MAX_WIDTH", 2)
    assert rb.find_separation(TABLE, formula="e ~ x | b").kind == "none"
    with pytest.raises(rb.DataError, match="fixed effects cannot be absorbed"):
        rb.find_separation(TABLE, formula="e ~ x | a + b")
