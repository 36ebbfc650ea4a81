import ast
import json
import sys
from pathlib import Path

import pandas as pd
import pytest

import rosenblatt as rb
from rosenblatt.separability import verifier

GRID = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]})
CASES = {
    "separable": (GRID, [0, 0, 0, 1]),
    "inseparable": (GRID, [0, 1, 1, 0]),
    "pairs": (GRID, ["x", "y", "z", "x"]),
    "hexadecimal": ([[0], [1], [3**1300]], [0, 1, 0]),
}


def rejection(certificate, X, y):
    return rb.verification(certificate, X, y).reason


def saved(name):
    return json.loads((Path(__file__).parent / "saved" / f"{name}.json").read_text())


@pytest.mark.parametrize("name", CASES)
def test_saved_certificates_still_verify(name):
    assert rejection(saved(name), *CASES[name]) is None


@pytest.mark.parametrize(
    ("name", "change", "reason"),
    [
        ("separable", {"format": "other"}, "not a rosenblatt certificate"),
        ("separable", {"version": 2}, "newer release"),
        ("separable", {"status": "inseparable"}, "both kinds"),
        ("separable", {"n_rows": 3}, "number of rows"),
        ("separable", {"columns": ["b", "a"]}, "not those of the data, so the table differs"),
        ("separable", {"intercept": False}, "has a bias"),
        ("separable", {"bias": "-2"}, "row 1 "),
        ("separable", {"weights": ["0", "0"], "bias": "0"}, "row 0 "),
        ("separable", {"weights": ["2"]}, "one weight for each"),
        ("separable", {"bias": "1/0"}, "denominator of 0"),
        ("separable", {"bias": "1e999999999"}, "neither an integer nor a fraction"),
        ("separable", {"bias": "0x" + "f" * 2**21}, "too large"),
        ("separable", {"labels": {"positive": "0", "negative": ["1"]}}, "row 0 "),
        ("separable", {"labels": {"positive": "1", "negative": ["0", "1"]}}, "label twice"),
        ("separable", {"labels": {"positive": "1", "negative": ["2"]}}, "not in the data"),
        ("inseparable", {"status": "separable"}, "both kinds"),
        ("inseparable", {"intercept": False}, "sum to 1"),
        ("inseparable", {"rows": [0, 1, 2, 2]}, "row twice"),
        ("inseparable", {"rows": [0, 1, 2, -1]}, "row not in the data"),
        ("inseparable", {"rows": [0, 1, 2, 4]}, "row not in the data"),
        ("inseparable", {"rows": [], "multipliers": []}, "not a list of row numbers"),
        ("inseparable", {"multipliers": ["0"] * 4}, "not positive"),
        ("inseparable", {"multipliers": ["-1/2"] * 4}, "not positive"),
        ("inseparable", {"multipliers": ["1"] * 4}, "sum to 1 in each class"),
        ("inseparable", {"multipliers": ["1/3", "1/2", "1/2", "2/3"]}, "differ in column"),
        ("pairs", {"status": "inseparable"}, "not that of its pairs"),
        ("pairs", {"pairs": []}, "each pair"),
    ],
)
def test_a_false_claim_is_rejected_with_its_reason(name, change, reason):
    assert reason in rejection(saved(name) | change, *CASES[name])


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("junk", [1.5, -(10**5000), "?", [None], [[]], {"positive": []}], ids=type)
def test_junk_in_any_field_is_false_and_no_exception(name, junk):
    certificate = saved(name)
    assert rb.verify(junk, *CASES[name]) is False
    for key in certificate:
        assert rb.verify(certificate | {key: junk}, *CASES[name]) is False, key


def test_every_pair_and_label_must_be_covered():
    X, y = CASES["pairs"]
    verdicts = rb.check(X, y)
    certificate = verdicts.certificate
    first, second, _ = certificate["pairs"]
    assert "each pair" in rejection(certificate | {"pairs": [first, second, second]}, X, y)
    assert not rb.verify(verdicts.pairs[0].certificate, X, y)


def test_a_pair_cannot_borrow_a_row_of_another_class():
    X, y = [[0], [1], [1]], ["a", "b", "c"]
    certificate = rb.check(X, y).certificate
    certificate["pairs"][0] = certificate["pairs"][2] | {
        "labels": certificate["pairs"][0]["labels"]
    }
    assert "another label" in rejection(certificate, X, y)


def test_the_commands_notes_on_reading_are_accepted():
    notes = {"numbers": "decimal", "reading": {"label": "y"}}
    assert rb.verify(saved("separable") | notes, *CASES["separable"])


def test_bad_data_still_raises():
    with pytest.raises(rb.DataError, match="row 1"):
        rb.verify({}, [[0], [float("nan")]], [0, 1])


def test_the_verifier_imports_only_the_standard_library():
    nodes = list(ast.walk(ast.parse(Path(verifier.__file__).read_text())))
    names = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    assert {name.split(".")[0] for name in names} <= sys.stdlib_module_names
