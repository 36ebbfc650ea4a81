"""An unseen level scores as the training rows' average level, and influence starts from there."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from oracles import FIXTURES

import rosenblatt as rb

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")


def table(levels=2, classes=2, n=900):
    rng = np.random.default_rng(0)
    x, level = rng.normal(size=n), (levels * rng.random(n) ** 2).astype(int)
    y = np.digitize(x + level % 2 / 2 + rng.normal(size=n) / 3, [1.5, 2][: classes - 1])
    return pd.DataFrame({"x": x, "c": [f"level {k}" for k in level], "y": y})


@pytest.mark.parametrize("unseen", ["new", None])
@pytest.mark.parametrize("options", [{}, {"kernel": "linear", "max_passes": 3}])
@pytest.mark.parametrize(("levels", "classes"), [(2, 2), (5, 3), (300, 2)])
def test_an_unseen_level_scores_as_the_mean_over_the_training_rows(
    tmp_path, levels, classes, options, unseen
):
    rows = table(levels, classes)
    rb.save(rb.train(rows, categorical="c", **options), tmp_path / "m")
    model = rb.load(tmp_path / "m")
    known = model.scores(rows.assign(x=0.5))
    found = model.scores({"x": [0.5, 0.5], "c": [rows.c[0], unseen]})
    assert found == pytest.approx(np.array([known[0], known.mean(axis=0)]), rel=1e-4, abs=1e-2)


@pytest.mark.parametrize("options", [{}, {"keep": "vote"}, {"kernel": "rbf"}])
def test_an_unseen_level_flags_no_more_rows_than_some_known_one(options):
    rows = table()
    model = rb.train(rows, max_passes=20, **options)
    low, high, new = (model.predict(rows.assign(c=c)).sum() for c in ("level 0", "level 1", "new"))
    assert low < new < high
    scored = rb.train(rows, test=rows.assign(c="new"), max_passes=20, **options)
    assert scored.confusion[:, 1].sum() == new


def test_two_levels_cannot_favour_one_class():
    rows = table()
    model = rb.train(rows)
    found = {name: (label, size) for name, label, size in model.influential()}
    gap, share = model.weights[2] - model.weights[1], np.mean(rows.c == "level 1")
    spread = np.sqrt(share * (1 - share))
    assert found["c=level 0"] == (0, pytest.approx(gap * share * spread))
    assert found["c=level 1"] == (1, pytest.approx(gap * (1 - share) * spread))


def test_a_model_from_release_1_takes_its_levels_as_equally_common():
    model = rb.load(FIXTURES / "models-1" / "table.model")
    rows = {"a": [1] * 3, "b": [0] * 3, "c": [2] * 3, "note": ["this is"] * 3}
    dark, light, new = model.scores(rows | {"shade": ["dark", "light", "new"]})
    assert new == pytest.approx((dark + light) / 2, abs=1e-4)


def test_unseen_levels_of_a_large_category_are_not_laid_out():
    rows = table(20_000, n=20_000)
    model = rb.train(rows, categorical="c", max_passes=1)
    tracemalloc.start()
    model.predict(rows.assign(c="new"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6  # Laid out, they would take over a gigabyte.
