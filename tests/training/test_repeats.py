"""Unseen rows that also occur in training."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import customers

import rosenblatt as rb
from rosenblatt.core.strata import dealt
from rosenblatt.features import parsing

pytestmark = [
    pytest.mark.usefixtures("only_text"),
    pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning"),
]

ROWS = st.tuples(
    st.sampled_from([0.0, -0.0, 1.0, 2.0, None]),
    st.sampled_from([1.0, 2.0]),
    st.sampled_from(["a", "b", None]),
    st.sampled_from(["good day", "day good", "good good", "good", ""]),
    st.booleans(),
)


@settings(max_examples=30, deadline=None)
@given(st.lists(ROWS, max_size=30), st.lists(ROWS, min_size=1, max_size=30), st.integers(1, 30))
def test_a_test_row_repeats_just_if_a_training_row_has_its_features(seen, unseen, batch):
    seen = [(0.0, 1.0, "a", "good", True), (1.0, 2.0, "b", "day good", False), *seen]
    train, test = (pd.DataFrame(x, columns=[*"pqrsy"]).astype({"p": float}) for x in (seen, unseen))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parsing, "EXPANDED_ROWS", batch)
        model = rb.train(train, test=test, categorical="r", text="s")
    new = np.array([row[:-1] not in [other[:-1] for other in seen] for row in unseen])
    found = model.metrics.get("repeated", {"n_rows": 0, "others": model.metrics})
    assert found["n_rows"] == np.sum(~new)
    if new.any():
        assert found["others"]["accuracy"] == np.mean((model.predict(test) == test.y)[new])
    else:
        assert found["others"] is None


def test_libsvm_rows_repeat_whether_or_not_they_write_their_zeros(write):
    test = write("1 1:2 2:0\n-1 2:2\n-1 1:1 2:2\n", "test.svm")
    model = rb.train(write("1 1:2\n-1 1:2 2:1\n", "train.svm"), test=test)
    assert model.metrics["repeated"]["n_rows"] == 1


def notes():
    """Their labels are random, and most come several times."""
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{x}" for x in row) for row in rng.integers(10**5, size=(400, 6))]
    table = pd.DataFrame({"note": texts, "y": np.arange(400) % 2})
    return table.loc[table.index.repeat(rng.choice([1, 6], 400))].reset_index(drop=True)


def test_the_report_gives_the_score_on_the_others_beside_the_usual_one(tmp_path):
    table = notes()
    rb.save(rb.train(table, cv=5), tmp_path / "m")
    model, folds = rb.load(tmp_path / "m"), dealt(table.y.to_numpy(), 5, 0)
    count = sum(table.note[folds == k].isin(table.note[folds != k]).sum() for k in range(5))
    found, others = model.metrics, model.metrics["repeated"]["others"]
    assert (found["repeated"]["n_rows"], others["n_rows"]) == (count, len(table) - count)
    assert found["accuracy"] > 0.9 and others["accuracy"] < 0.6
    said = f"{count:,} of these {len(table):,} rows also occur in training. On the others the"
    assert f"{said} accuracy is {others['accuracy']:.2%}" in str(model)
    model.to_html(page := tmp_path / "p.html")
    assert "Accuracy on new rows" in page.read_text("utf-8")


def test_rows_that_are_all_new_get_no_such_line():
    model = rb.train(customers(300).dropna(), holdout=0.3)
    assert "repeated" not in model.metrics and "also occur" not in str(model)


def test_a_column_that_the_model_leaves_out_does_not_make_a_row_new():
    table = notes().assign(when=lambda t: pd.Timestamp("2024") + pd.to_timedelta(t.index, "s"))
    model = rb.train(table.sample(frac=1, random_state=0), "y", holdout=0.2, expand="none")
    assert model.metrics["repeated"]["n_rows"] > 0.7 * model.metrics["n_rows"]
