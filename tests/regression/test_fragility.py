"""An answer that rests on the last digits says so, and no other does."""

import warnings
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from oracles import FIXTURES

import rosenblatt as rb

RANDOM = np.random.default_rng(0)
A, B = RANDOM.normal(size=(2, 3000))
COIN = RANDOM.random(3000) < 0.5
LINE = np.concatenate([-1 - abs(A), [1, 1], 3 + abs(B)])
SIDES = [0] * 3001 + [1] * 3001
NUDGE = np.eye(1, len(LINE), 3001)[0]


def test_rounded_contrasts_are_fragile_and_their_factor_is_not():
    table = pd.read_csv(path := FIXTURES / "separation" / "rounded_contrasts.csv")
    with pytest.warns(rb.DataWarning, match="last digits of .*'dose.L:x'"):
        found = rb.find_separation(path)
    assert found.to_dict()["fragile"] and "Fragile" in str(found) and "last digits" in found.methods
    table["dose"] = np.repeat([1, 2, 3], 4)
    found = rb.find_separation(table, formula="y ~ C(dose) * x")
    assert (found.kind, found.rows, found.fragile) == ("quasi-complete", [8, 9, 10, 11], False)


@pytest.mark.parametrize(
    ("columns", "y", "kind", "blamed"),
    [
        ({"x": LINE + 1e-13 * NUDGE}, SIDES, "complete", ["x"]),
        ({"x": LINE - 1e-13 * NUDGE}, SIDES, "none", ["x"]),
        ({"x": LINE + 1e-9 * NUDGE}, SIDES, "complete", []),
        ({"x": LINE - 1e-9 * NUDGE}, SIDES, "none", []),
        ({"x": LINE}, SIDES, "quasi-complete", []),
        ({"a": A, "z": A**2, "b": B, "sum": A + B}, COIN, "none", ["a", "b", "sum"]),
        ({"a": A[:50], "twice": 2 * A[:50]}, COIN[:50], "none", []),
        (
            {"t": 17 * 10**17 + 10**8 * np.rint(LINE).astype(int) + NUDGE.astype(int)},
            SIDES,
            "complete",
            ["t"],
        ),
        ({"t": [1_700_000_000, 1_700_000_001]}, [0, 1], "complete", []),
        ({"a": [0.1, 0.3, 0.2], "b": [0.3, 0.9, 0.6]}, [1, 1, 0], "complete", ["a", "b"]),
        ({"x": [Decimal("1e-400"), 0, 0, 1]}, [1, 0, 1, 1], "quasi-complete", []),
    ],
)
def test_the_columns_at_fault_are_named(columns, y, kind, blamed):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        found = rb.find_separation(columns, y)
    assert (found.kind, found.fragile_columns, len(caught)) == (kind, blamed, bool(blamed))


@pytest.mark.parametrize("formula", [None, "y ~ a + b", "y ~ I(3 * a) + b"])
def test_the_test_of_digits_follows_single_precision(formula):
    typed, stored = (FIXTURES / "regression" / x for x in ("shares.csv", "shares_float.dta"))
    assert rb.find_separation(typed, formula="y ~ a + b", family="poisson").rows == [5, 6]
    with pytest.warns(rb.DataWarning, match="about the sixth"):
        assert rb.find_separation(stored, formula=formula, family="poisson").fragile


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_so_it_does_in_a_large_table_whatever_type_holds_the_numbers_now(dtype):
    X = np.column_stack([A, A**2, B, A + B]).astype(np.float32).astype(dtype)
    with pytest.warns(rb.DataWarning, match="about the sixth"):
        assert rb.find_separation(X, COIN).fragile_columns == [0, 2, 3]
    assert not rb.find_separation(X[:, :3], COIN).fragile
    assert not rb.find_separation(X[:200, :3], COIN[:200]).fragile


def test_whole_numbers_and_halves_in_single_precision_are_as_they_were_meant():
    X = np.array([[16_000_001, 4_000_000.5], [16_000_002, 4_000_001], [16_000_003, 0]], np.float32)
    assert not rb.find_separation(X, [0, 1, 1]).fragile


def on_a_threshold(n):
    """The outcome is mixed only where num / den is 3, which is also where num - 3·den is 0."""
    random = np.random.default_rng(0)
    den, off = random.integers(10, 90, n), random.integers(-2, 3, n)
    y = np.where(off == 0, random.integers(2, size=n), off > 0)
    columns = {"num": (3 * den + off) / 10, "den": den / 10, "g": random.choice(["a", "b"], n)}
    return pd.DataFrame(columns | {"y": y}), np.flatnonzero(off).tolist()


@pytest.mark.parametrize(
    "right",
    [
        "I(num / den)",
        "I(num - 3 * den)",
        "I(10 * num - 30 * den)",
        "I(-(`num` / den) ** 2 + 0.1)",
        "g * I(num / den)",
        "den + den:I(num / den)",
        "I(Q('num') * 0.1):I(1 / den)",
    ],
)
def test_arithmetic_on_typed_decimals_is_exact(write, right):
    table, decided = on_a_threshold(300)
    found = rb.find_separation(write(table.to_csv(index=False)), formula=f"y ~ {right}")
    assert (found.kind, found.rows, found.fragile) == ("quasi-complete", decided, False)


def test_it_gives_the_columns_that_floats_would(write):
    table, _ = on_a_threshold(50)
    formula = "y ~ g:I(num - den) + I(log(num)):I(den / 3) + den:I(den**2) + I(den > 4.5)"
    formula += " + I(num / den):log(num)"
    typed, floats = (
        rb.find_separation(x, formula=formula).design
        for x in (write(table.to_csv(index=False)), table)
    )
    pd.testing.assert_frame_equal(typed, floats)


@pytest.mark.parametrize("n", [300, 6000])
@pytest.mark.parametrize(
    "right", ["I(num / den)", "num + den", "log(num / den)", "g * I(num / den)"]
)
def test_in_floats_the_same_is_right_or_fragile_at_any_size(right, n):
    table, decided = on_a_threshold(n)
    with warnings.catch_warnings(action="ignore"):
        found = rb.find_separation(table, formula=f"y ~ {right}")
    assert found.rows == decided or "Fragile" in str(found).splitlines()[0]
