"""Each remedy that `train` names is followed here, as a user would."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from oracles import GRID, blobs, customers

import rosenblatt as rb

pytestmark = [
    pytest.mark.usefixtures("only_text"),
    pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning"),
]

RNG = np.random.default_rng(0)
A, B, NOISE = RNG.normal(size=(3, 1500))
CROSSED = pd.DataFrame({"a": A, "b": B, "y": (A * B > 0) | (abs(A * B) < 0.05)})
RARE = np.arange(1500) % 20 == 0
THIRD = np.where(RARE, "rare", np.where(A > 0, "up", "down"))


def faults(found):
    return [text for text in found["warnings"] if text.startswith("The model")]


@pytest.mark.parametrize(
    ("table", "options", "remedy"),
    [
        ({"x": NOISE + 0.8 * RARE, "y": RARE}, "--holdout 0.4", "--class-weight balanced"),
        ({"a": A, "x": NOISE + RARE, "y": THIRD}, "--cv 3", "--class-weight balanced"),
        ([[*x, x[0] ^ x[1]] for x in GRID], "", "--kernel rbf"),
        ([[*x, x[0] ^ x[1]] for x in GRID], "--keep vote", "--expand pairs"),
        (CROSSED, "--expand none --cv 3", "--kernel rbf"),
        (CROSSED, "--expand none --onnx m.onnx --cv 3", "--expand pairs"),
        (CROSSED, "--expand none --penalty l2 --cv 3", "--expand pairs"),
        (np.column_stack(blobs(200, 2, spread=0.3)), "--penalty l1 --alpha 50", "--alpha"),
    ],
)
def test_a_remedy_mends_the_fault_that_prints_it(table, options, remedy, shell, write):
    call = "train", write(pd.DataFrame(table).add_prefix("c").to_csv(index=False)), *options.split()
    found = faults(shell(*call, "--json").json)
    assert found and all(remedy in text for text in found)
    followed = ["--alpha", 0] if remedy == "--alpha" else remedy.split()
    assert faults(shell(*call, *followed, "--json").json) == []


@pytest.mark.parametrize("y", [RARE, np.arange(1500) % 5 < 2], ids=["rare", "common"])
@pytest.mark.parametrize("options", [{}, {"cv": 3}, {"penalty": "l2"}], ids=str)
def test_where_nothing_helps_nothing_is_named(y, options):
    found = faults(rb.train({"a": A, "b": B, "y": y}, **options).to_dict())
    assert found and "--" not in " ".join(found)


def test_a_resumed_model_is_not_sent_to_a_kernel_that_it_cannot_take():
    model = rb.train(CROSSED, resume=rb.train(CROSSED, expand="none"))
    assert faults(model.to_dict()) and "--" not in " ".join(model.warnings)


def test_the_page_of_a_saved_model_gives_the_same_remedy(tmp_path):
    rb.save(rb.train([[*x, x[0] ^ x[1]] for x in GRID]), tmp_path / "m")
    rb.load(tmp_path / "m").to_html(page := tmp_path / "p.html")
    assert page.read_text("utf-8").count("Try --kernel rbf") == 1


def flags_in(warnings, start):
    (text,) = (text for text in warnings if f" {start} " in text)
    return shlex.split(re.search(f"{start} .*(?=\\.$)", text)[0])


DATED = customers(400).assign(sold=pd.date_range("2024", periods=400).strftime("%Y-%m-%d"))


@pytest.mark.parametrize("options", ["--holdout 0.2", "--cv 3 --expand none"])
def test_dated_rows_are_sent_to_time_and_not_to_categories(options, shell, write):
    call = "train", write(DATED.to_csv(index=False)), "--label", "buys", *options.split(), "--json"
    said = shell(*call).json["warnings"]
    assert "--categorical" not in " ".join(said)
    assert "sold" not in " ".join(shell(*call, *flags_in(said, "--time")).json["warnings"])


@pytest.mark.parametrize(
    "sold",
    [DATED.sold.mask(DATED.index == 7), "2024-01-01", [f"10:{k % 60:02}" for k in range(400)]],
)
def test_dates_that_cannot_be_the_time_are_not(sold):
    model = rb.train(DATED.assign(sold=sold), "buys", holdout=0.2)
    assert "--time" not in " ".join(model.warnings)


def test_repeated_texts_are_sent_to_a_group(shell, write):
    texts = [" ".join(f"w{x}" for x in row) for row in RNG.integers(10**5, size=(400, 6))]
    table = pd.DataFrame({"the note": texts, "y": np.arange(400) % 2})
    path = write(table.loc[table.index.repeat(RNG.choice([1, 6], 400))].to_csv(index=False))
    before = shell("train", path, "--cv", 3, "--json").json
    flags = flags_in(before["warnings"], "--group")
    after = shell("train", path, "--cv", 3, "--json", *flags).json["metrics"]
    assert before["metrics"]["accuracy"] > 0.9 > 0.6 > after["accuracy"] and "repeated" not in after


MANY = customers(40_000).dropna()


@pytest.mark.parametrize(
    ("table", "options", "sent"),
    [
        (MANY, {}, True),
        (customers(40_000), {}, False),
        (MANY.assign(note="some words of free text"), {"text": "note"}, False),
        (MANY.assign(n=np.arange(len(MANY)) % 9), {"group": "n"}, False),
    ],
)
def test_only_a_table_that_check_takes_is_sent_to_it(table, options, sent):
    assert ("rosenblatt check" in str(rb.train(table, "buys", expand="none", **options))) == sent
    if sent:
        assert rb.check(table, label="buys").status == "inseparable"


@pytest.mark.parametrize(
    "cells",
    [
        [f"q{i}x{7 * i}" for i in range(60)],
        [str(1000 + 7 * i) for i in range(60)],
        pd.to_timedelta(np.arange(60) % 7, "m"),
    ],
)
def test_each_way_to_use_a_column_that_was_left_out_works(cells):
    table = pd.DataFrame({"x": A[:60], "c": cells, "y": A[:60] > 0})
    flags = re.findall(r"--(\w+)", rb.train(table).warnings[0])
    assert flags and all(len(rb.train(table, **{flag: "c"}).features) > 1 for flag in flags)


def test_an_update_that_makes_a_model_worse_says_so():
    first, later = rb.train(customers(1000)), customers(3000, 1).replace({"yes": "no", "no": "yes"})
    model = rb.train(later, resume=first, test=customers(1000, 2))
    assert "The update made the model worse on the test rows" in model.warnings[-1]
