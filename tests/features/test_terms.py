"""Curves, gaps, codes, pairs and pieces, each against its definition written out."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import patients

import rosenblatt as rb
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.terms.curves import Curve
from rosenblatt.features.terms.pieces import pieces_of

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")

TABLE, NEW = patients(1500), patients(200, seed=1)


@pytest.fixture(scope="module")
def model():
    return rb.train(TABLE)


def ramps(x, knots):
    return [min(1, max(0, (x - low) / (high - low))) for low, high in pairwise(knots)]


@given(st.lists(st.floats(allow_infinity=False), min_size=1, max_size=40), st.integers(1, 10))
def test_a_curve_is_finite_and_centred_on_any_numbers(values, most):
    values = np.array(values)
    curve = Curve.through("x", values, np.ones(len(values)), most)
    if curve:
        X = curve.floats(Parsed.of_numbers(("x",), values[:, None]))
        assert curve.is_sound() and len(set(curve.names)) == curve.width <= most
        assert X.mean(axis=0) == pytest.approx(0, abs=1e-5)
        assert not X[np.isnan(values)].any()


def test_one_common_value_does_not_take_the_knots_of_the_others():
    payments = np.append(np.zeros(950), np.arange(1, 51))
    assert Curve.through("x", payments, np.ones(1000), 10).width >= 9


def test_the_weights_of_a_model_with_curves_are_for_its_named_features():
    model = rb.train(TABLE, expand="curves")
    knots = {x.columns[0]: x.knots for x in model.encoder.terms if x.kind == "curve"}
    assert {"gap", "codes"} < {term.kind for term in model.encoder.terms}
    rows, shares = NEW.dropna().astype({"clinic": float}), TABLE.clinic.value_counts(normalize=True)
    rows.iloc[:2, 3] = 999, 110.5  # Each counts as the average code.
    for (_, row), score in zip(rows.iterrows(), model.scores(rows), strict=True):
        own = dict(row) | {f"drug={row.drug}": 1}
        codes = {int(row.clinic): 1} if row.clinic in list(shares.index) else shares
        own |= {f"clinic={code}": share for code, share in codes.items()}
        for name, at in knots.items():
            names = [x for x in model.features if x.startswith(f"{name}: ")]
            own |= dict(zip(names, ramps(row[name], at), strict=True))
        x = [own.get(name, 0) for name in model.features]
        assert model.weights @ x + model.bias == pytest.approx(score, abs=1e-3)


def test_a_curve_follows_the_true_shape(model):
    ages = NEW.iloc[[0] * 5].assign(age=[22, 35, 50, 65, 78])
    young, younger, middle, older, old = model.scores(ages)
    assert young > younger > middle < older < old


def test_a_missing_number_has_a_weight_of_its_own(model):
    filled, missing = (model.scores(NEW.assign(weight=x)).mean() for x in (70.0, np.nan))
    assert "weight=(missing)" in model.features and missing > filled + 1


def test_a_pair_turns_one_column_s_effect_round_by_the_other(model):
    rows = NEW.iloc[[0] * 4].assign(dose=[4, 6, 4, 6], drug=["new", "new", "old", "old"])
    low_new, high_new, low_old, high_old = model.scores(rows)
    assert high_new > low_new and high_old < low_old


@given(st.text("abcé猫", min_size=1, max_size=12))
def test_the_pieces_of_a_word_are_its_runs_of_letters_with_its_ends_marked(word):
    marked, want = f"<{word}>", Counter()
    for i in range(len(marked)):
        for j in range(i + 2, min(i + 4, len(marked)) + 1):
            if (cut := marked[i:j]) != marked:
                before, after = ("" if end in cut else "…" for end in "<>")
                want[before + cut.strip("<>") + after] += 1
    assert Counter(pieces_of(word)) == want
