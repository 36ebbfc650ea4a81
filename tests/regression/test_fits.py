"""Models of statsmodels, each against a linear program on its own arrays."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from oracles import FIXTURES, by_linear_programs, dummies, flat, pairs_at_risk, signed_rows
from sklearn.linear_model import LogisticRegression
from statsmodels.discrete.conditional_models import ConditionalLogit
from statsmodels.miscmodels.ordinal_model import OrderedModel

import rosenblatt as rb

pytestmark = pytest.mark.filterwarnings("ignore")

BINOMIAL, POISSON, LINKS = sm.families.Binomial, sm.families.Poisson, sm.families.links


def table(separated):
    """If `separated`, every row with z = 1 has the lowest outcome."""
    random, n = np.random.default_rng(0), 90
    z = (np.arange(n) % 6 == 1).astype(int)
    free = 1 - z * separated
    return pd.DataFrame(
        {
            "x": random.integers(-3, 4, n),
            "z": z,
            "y": random.integers(0, 2, n) * free,
            "k": random.integers(0, 3, n) * free,
            "t": random.integers(1, 20, n),
            "s": np.arange(n) // 6,
        }
    )


MODELS = {
    "Logit": lambda t: smf.logit("y ~ x + z", t),
    "Probit": lambda t: sm.Probit(t.y, sm.add_constant(t[["x", "z"]])),
    "GLM binomial": lambda t: smf.glm("y ~ x + C(z)", t, family=BINOMIAL(LINKS.CLogLog())),
    "GLM Poisson": lambda t: smf.glm("k ~ x + z", t, family=POISSON(), exposure=t.t),
    "Poisson": lambda t: sm.Poisson(t.k.to_numpy(), sm.add_constant(t[["x", "z"]].to_numpy())),
    "MNLogit": lambda t: smf.mnlogit("k ~ x + z", t),
    "OrderedModel": lambda t: OrderedModel(t.k, t[["x", "z"]], distr="logit"),
    "ConditionalLogit": lambda t: ConditionalLogit(t.y, t[["x", "z"]], groups=t.s),
    "PHReg": lambda t: smf.phreg("t ~ x + z", t, status="y", strata=t.s % 3),
}


def from_its_arrays(name, model):
    X, y = model.exog, np.asarray(model.endog).astype(int)
    if name == "PHReg":
        return by_linear_programs(*pairs_at_risk(X, 0 * y, y, model.status, model.strata))
    if name == "ConditionalLogit":
        groups = np.asarray(model.groups)
        rows = np.flatnonzero([len(set(y[groups == g])) > 1 for g in groups])
        D = dummies(groups[rows, None])
        owners, Z = signed_rows("binomial", np.hstack([D, X[rows]]), y[rows], False)
        return by_linear_programs(rows[owners], Z, D.shape[1])
    family = {"MNLogit": "multinomial", "OrderedModel": "ordinal"}.get(name, "binomial")
    family = "poisson" if "Poisson" in name else family
    return by_linear_programs(*signed_rows(family, X, y, False))


@pytest.mark.parametrize("separated", [False, True])
@pytest.mark.parametrize("name", MODELS)
def test_each_class_agrees_with_a_linear_program(name, separated):
    model = MODELS[name](table(separated))
    want = from_its_arrays(name, model)
    assert want[0] == ("quasi-complete" if separated else "none")
    quiet = (
        {} if name in ("PHReg", "GLM binomial", "GLM Poisson") else {"method": "bfgs", "disp": 0}
    )
    for given in model, model.fit(**quiet):
        found = rb.find_separation(given)
        assert (found.kind, found.rows, flat(found.coefficients)) == want
        names = (
            found.coefficients[found.model.classes[1]] if name == "MNLogit" else found.coefficients
        )
        assert sorted(names) == sorted(model.exog_names)
        assert found.methods and str(found) and found.to_dict()
        assert rb.check(given, separation=True).separation == found


@pytest.mark.parametrize("name", MODELS)
def test_the_rows_to_keep_are_those_of_the_table_that_it_was_given(name):
    whole = table(True).set_axis(np.arange(90)[::-1] * 2)
    if name in ("Logit", "GLM binomial", "GLM Poisson", "MNLogit", "PHReg"):  # These drop rows.
        whole["x"] = whole.x.mask(np.isin(np.arange(90), [0, 40]))
    found = rb.find_separation(MODELS[name](whole))
    assert found.rows and len(found.keep) == 90
    assert not whole.z[found.keep].any() or name == "PHReg"  # Where some are never at risk
    assert whole.z.iloc[found.rows].all() or name == "ConditionalLogit"  # Where their cases go too
    assert whole[found.keep].x.notna().all()
    assert rb.find_separation(MODELS[name](whole[found.keep])).kind == "none"
    assert ("leaving out 2 rows with a missing" in found.methods) == whole.x.hasnans


def test_the_finite_estimates_of_the_refit_are_those_of_the_fit():
    whole = table(True)
    fit = smf.glm("y ~ x + z", whole, family=BINOMIAL()).fit()
    found = rb.find_separation(fit)
    refit = smf.glm("y ~ x + z", whole[found.keep], family=BINOMIAL()).fit()
    assert fit.converged and found.coefficients["z"] == "-inf"
    assert refit.params[:2].tolist() == pytest.approx(fit.params[:2].tolist(), abs=1e-6)


@pytest.mark.parametrize("weights", ["freq_weights", "var_weights"])
def test_a_row_of_weight_0_is_absent(weights):
    X, y = sm.add_constant([0.0, 0, 1, 1]), [0, 1, 0, 1]
    found = rb.find_separation(sm.GLM(y, X, BINOMIAL(), **{weights: np.array([3, 2, 0, 4])}))
    assert (found.coefficients, found.rows) == ({"const": "finite", "x1": "+inf"}, [3])
    assert found.keep.tolist() == [True, True, False, False]


def test_successes_and_failures_and_proportions():
    counts = pd.DataFrame({"dose": [1, 2, 3, 4], "dead": [0, 3, 0, 9], "alive": [9, 6, 0, 0]})
    found = rb.find_separation(smf.glm("dead + alive ~ dose", counts, family=BINOMIAL()))
    assert (found.rows, found.keep.tolist()) == ([0, 3], [False, True, False, False])
    shares = pd.read_csv(FIXTURES / "regression" / "two_proportions.csv")
    model = smf.glm("p ~ x", shares, family=BINOMIAL(), var_weights=shares.n)
    assert rb.find_separation(model).kind == "none"


def test_the_sign_is_that_of_the_fit_when_the_response_is_words():
    words = table(True).assign(y=lambda t: t.y.map({0: "no", 1: "yes"}))
    fit = smf.glm("y ~ x + z", words, family=BINOMIAL()).fit()
    found = rb.find_separation(fit)
    assert fit.params["z"] > 15 and found.coefficients["z"] == "+inf"
    assert "the chance of 'y[no]'" in str(found)


def test_a_row_with_no_exposure_is_absent():
    rows = pd.read_csv(FIXTURES / "regression" / "zero_exposure.csv")
    for model in (
        smf.poisson("events ~ x", rows, exposure=rows.years),
        smf.glm("events ~ x", rows, family=POISSON(), offset=np.log(rows.years)),
    ):
        assert rb.find_separation(model).coefficients["x"] == "+inf"


def test_no_intercept_is_added_to_a_model_that_has_none():
    X, y = np.array([[1.0], [2], [3], [4]]), [0, 0, 1, 1]
    assert rb.find_separation(sm.Logit(y, X)).coefficients == {"x1": "finite"}
    found = rb.find_separation(sm.Logit(y, sm.add_constant(X, prepend=False)))
    assert found.coefficients == {"const": "-inf", "x1": "+inf"}


@pytest.mark.parametrize(("entry", "fate"), [(1, "finite"), (1.5, "+inf")])
def test_a_subject_of_phreg_is_at_risk_from_the_very_time_of_entry(entry, fate):
    x, time, status = [[0], [1], [0]], [1, 2, 3], [1, 1, 0]
    model = sm.PHReg(
        np.array(time), np.array(x), status=np.array(status), entry=np.array([0, entry, 0])
    )
    assert (model.score(np.array([30.0]))[0] > -1e-6) == (fate == "+inf")
    assert rb.find_separation(model).coefficients == {"x1": fate}


def test_an_ordered_model_has_its_own_classes_and_thresholds():
    ranked = pd.Categorical.from_codes(table(True).k, ["low", "mid", "high"], ordered=True)
    whole = table(True).assign(k=ranked)
    for model in OrderedModel(whole.k, whole[["z"]]), OrderedModel.from_formula("k ~ z", whole):
        table_of_fates = {"low/mid": "finite", "mid/high": "finite", "z": "-inf"}
        assert rb.find_separation(model).coefficients == table_of_fates
    with pytest.raises(rb.DataError, match="no row has the class 'mid'"):
        rb.find_separation(OrderedModel(whole.k[whole.k != "mid"], whole[["z"]][whole.k != "mid"]))


def test_the_methods_sentence_names_the_model():
    for name, title in (
        ("Probit", "probit regression"),
        ("GLM binomial", "binomial regression"),
        ("ConditionalLogit", "stratified logistic regression"),
        ("PHReg", "stratified Cox regression"),
    ):
        found = rb.find_separation(MODELS[name](table(True)))
        assert f"the {title} for" in found.methods and "Firth" not in str(found)


def without_data(t):
    fit = MODELS["Logit"](t).fit(disp=0)
    fit.remove_data()
    return fit


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda t: smf.ols("y ~ x", t).fit(), "OLS is not a model that can be diagnosed.*PHReg"),
        (lambda t: smf.negativebinomial("k ~ x", t), "NegativeBinomial is not"),
        (lambda t: smf.gee("y ~ x", "s", t, family=BINOMIAL()), "GEE is not"),
        (lambda t: LogisticRegression().fit(t[["x"]], t.y), "LogisticRegression is not"),
        (lambda t: smf.glm("y ~ x", t), "the Gaussian family"),
        (lambda t: smf.glm("y ~ x", t, family=BINOMIAL(LINKS.Log())), "with the Log link"),
        (lambda t: smf.glm("k ~ x", t, family=POISSON(LINKS.Identity())), "the Identity link"),
        (lambda t: smf.glm("k ~ x", t, family=BINOMIAL()), "lies from 0 to 1, but one here is 2"),
        (lambda t: smf.poisson("x ~ z", t), "cannot be negative"),
        (lambda t: smf.phreg("t ~ x", t, status="k"), "but one here is 2"),
        (lambda t: sm.Poisson(t.k.mask(t.z == 1), t[["x"]]), "row 1: the response is NaN"),
        (lambda t: MODELS["Logit"](t).fit_regularized(alpha=1, disp=0), "or a penalty"),
        (lambda t: MODELS["GLM Poisson"](t).fit_regularized(alpha=1), "or a penalty"),
        (lambda t: MODELS["GLM Poisson"](t).fit_constrained("x = z"), "has constraints"),
        (without_data, "remove_data"),
    ],
)
def test_what_cannot_be_diagnosed_is_refused_with_the_cause(make, cause):
    model = make(table(False))
    with pytest.raises(rb.DataError, match=cause):
        rb.find_separation(model)


@pytest.mark.parametrize(
    "more", [{"y": [0, 1]}, {"formula": "y ~ x"}, {"weights": np.ones(90)}, {"ignore": "x"}]
)
def test_a_fit_takes_no_other_model(more):
    with pytest.raises(rb.DataError, match="give no others"):
        rb.find_separation(MODELS["Logit"](table(False)), **more)
