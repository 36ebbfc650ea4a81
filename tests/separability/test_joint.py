"""One linear model for all the classes."""

import json
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from oracles import FIXTURES, blobs
from scipy.optimize import linprog

import rosenblatt as rb

SIX = [[2, 2], [4, 6], [3, 3], [8, 1], [5, 3], [4, 8]], list("aabbcc")
CASES = {"joint-inseparable": SIX, "joint-separable": ([[1], [2], [3]], list("abc"))}


def saved(name):
    return json.loads((Path(__file__).parent / "saved" / f"{name}.json").read_text())


def feasible(X, y, intercept):
    unit = np.eye(max(y) + 1)
    rows = [
        np.kron(unit[own] - unit[other], [*x, intercept])
        for (x, own), other in product(zip(X, y, strict=True), range(len(unit)))
        if other != own
    ]
    found = linprog(
        np.zeros(len(rows[0])), -np.array(rows), -np.ones(len(rows)), bounds=(None, None)
    )
    return found.status == 0


def test_the_verdict_is_that_of_a_linear_program_and_its_certificate_holds():
    random, seen = np.random.default_rng(0), Counter()
    for _ in range(60):
        count, intercept = random.integers(3, 5), bool(random.random() < 0.8)
        y = np.arange(random.integers(count, 8)) % count
        X = random.integers(-9, 10, (len(y), 2))
        if random.random() < 0.4:  # Near the rare kind of table whose pairs mislead
            X, y = 3 * np.array(SIX[0]) + random.integers(-1, 2, (6, 2)), np.arange(6) // 2
        found = rb.check(X, y, intercept, multiclass="joint")
        assert (found.status == "separable") == feasible(X, y, intercept)
        assert rb.verify(json.loads(json.dumps(found.certificate)), X, y)
        seen[found.status, all(pair.status == "separable" for pair in found.pairs)] += 1
    assert len(seen) == 3  # Pairs that are all separable went both ways.


def test_rows_outside_the_first_pool_are_taken_in():
    X = np.random.default_rng(0).normal(size=(600, 3))
    found = rb.check(X, X.argmax(axis=1), multiclass="joint")
    assert ((X @ np.array(found.weights).T + found.bias).argmax(axis=1) == X.argmax(axis=1)).all()


def test_separable_pairs_are_not_a_joint_model(shell):
    path = FIXTURES / "separation" / "pairs_not_joint.csv"
    assert "--multiclass joint" in shell("train", path).stdout
    assert "--multiclass joint" in shell("check", path).stdout
    found = shell("check", path, "--multiclass", "joint", "--certificate", "proof", "--json").json
    assert (found["status"], {x["status"] for x in found["pairs"]}) == (
        "inseparable",
        {"separable"},
    )
    assert "a score for each class" in shell("verify", path, "proof").stdout
    shell("verify", path, "proof", "--positive", "a", status=1)


def test_many_pairs_are_one_line_and_a_matrix():
    found = rb.check(*blobs(200, 2, 10, spread=0.3))
    head, _, *rows = found.to_text().splitlines()
    assert head.startswith("Of the 45 pairs") and len(rows) <= 12
    marks = [mark for k, row in enumerate(rows[:10]) for mark in row.split()[k + 1 :]]
    assert marks == ["S" if pair.status == "separable" else "x" for pair in found.pairs]


def test_with_no_time_nothing_is_claimed():
    found = rb.check(*SIX, multiclass="joint", time_limit=0)
    assert (found.status, found.timed_out, rb.verify(found.certificate, *SIX)) == (
        "undecided",
        True,
        False,
    )
    with pytest.raises(rb.DataError, match="multiclass must be one of"):
        rb.check(*SIX, multiclass="all")


@pytest.mark.parametrize("name", CASES)
def test_saved_certificates_still_verify(name):
    assert rb.verify(saved(name), *CASES[name])


@pytest.mark.parametrize(
    ("name", "change", "reason"),
    [
        ("separable", {"version": 3}, "newer release"),
        ("separable", {"classes": ["a", "c", "b"]}, "does not score highest"),
        ("separable", {"classes": ["a", "b", "b"]}, "not the data's labels"),
        ("separable", {"weights": [["0"]] * 3, "bias": ["0"] * 3}, "row 0 "),
        ("separable", {"bias": ["0"]}, "for each class"),
        ("separable", {"intercept": False}, "has a bias"),
        ("inseparable", {"rows": [0], "rivals": ["a"], "multipliers": ["1"]}, "own label"),
        ("inseparable", {"rows": [0], "rivals": ["z"], "multipliers": ["1"]}, "among the labels"),
        ("inseparable", {"rows": [0], "rivals": ["b"], "multipliers": ["0"]}, "not positive"),
        ("inseparable", {"rows": [0], "rivals": ["b"], "multipliers": ["2"]}, "sum to 1"),
        # These two rows are in line with the origin, so only the intercept tells them apart.
        (
            "inseparable",
            {"rows": [0, 2], "rivals": ["b", "a"], "multipliers": ["3/5", "2/5"]},
            "sum to 0",
        ),
        (
            "inseparable",
            {"rows": [0, 2], "rivals": ["b", "a"], "multipliers": ["1/2", "1/2"]},
            "sum to 0",
        ),
    ],
)
def test_a_false_certificate_fails(name, change, reason):
    name = f"joint-{name}"
    assert reason in rb.verification(saved(name) | change, *CASES[name]).reason
