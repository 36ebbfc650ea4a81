"""How rows are cut into parts changes neither what is held out nor what is learned of them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rosenblatt as rb
from rosenblatt.core import strata
from rosenblatt.core.labels import Labels
from rosenblatt.io import sources
from rosenblatt.training.splits import Keys

HELD = -2


def test_a_rare_class_spread_over_many_files_gives_its_share(write, monkeypatch):
    monkeypatch.setattr(sources, "HEAD_BYTES", 1)
    rows = "".join(f"{i % 7}.5,{'rare' if i in (3, 150) else 'usual'}\n" for i in range(200))
    for part in range(50):
        folder = write("x,y\n" + rows, f"parts/{part}.csv").parent
    assert rb.train(folder, holdout=0.2).confusion.sum(axis=1).tolist() == [20, 1980]


@given(
    st.lists(st.integers(-1, 2), min_size=1, max_size=60),
    st.lists(st.integers(0, 60), max_size=5),
    st.floats(0.05, 0.95),
    st.sampled_from([7, 1000]),
)
def test_the_same_rows_are_held_out_however_they_are_cut(codes, cuts, share, stretch):
    def held(pieces):
        keys = Keys.of(((Labels("abc", some), None, None) for some in pieces), "y")
        split = keys.holdout(codes >= 0, share, 0)
        folds = [fold.judged for fold in keys.folds(split.training, 3, 0)]
        return np.select([split.judged, *folds], [HELD, 0, 1, 2], -1)

    codes = np.array(codes)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(strata, "STRETCH", stretch)
        whole = held([codes])
        assert held(np.split(codes, sorted(cuts))).tolist() == whole.tolist()
    assert (whole[codes < 0] == -1).all() and -1 not in whole[codes >= 0]
    for k in range(3):
        own = whole[codes == k]
        assert abs(np.sum(own == HELD) - share * len(own)) <= 1
        assert np.ptp(np.bincount(own[own >= 0], minlength=3)) <= 1


def test_words_and_pairs_have_one_order_however_the_rows_are_cut(write, monkeypatch):
    words = np.random.default_rng(0).choice(list("abcdefghijklmnop"), (60, 5))
    lines = [f"{' '.join(row)},{i % 2}\n" for i, row in enumerate(words)]
    for part in range(20):
        folder = write("note,y\n" + "".join(lines[3 * part :][:3]), f"parts/{part}.csv").parent
    whole = rb.train(folder, holdout=0.3, text="note")
    monkeypatch.setattr(sources, "HEAD_BYTES", 1)
    assert rb.train(folder, holdout=0.3, text="note").features == whole.features


@pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")
@pytest.mark.parametrize("options", [{"cv": 5}, {"holdout": 0.9}, {"cv": 5, "probabilities": True}])
def test_the_only_row_of_a_class_is_trained_on_and_not_judged(options):
    table = {"x": [*range(20), *range(40, 60), 200], "y": ["a"] * 20 + ["b"] * 20 + ["odd"]}
    model = rb.train(table, **options)
    assert model.confusion[2].sum() == 0 and model.predict({"x": [200]}).tolist() == ["odd"]
    assert model.metrics["n_rows"] == (36 if "holdout" in options else 40)
    assert "trained on and not judged. That is so for 'odd'" in " ".join(model.warnings)


def test_a_class_with_fewer_rows_than_folds_is_judged_in_some():
    table = {"x": [*range(20), *range(40, 60), 200, 201], "y": list("a" * 20 + "b" * 20 + "cc")}
    assert rb.train(table, cv=5).confusion.sum(axis=1).tolist() == [20, 20, 2]


def test_a_class_that_gave_a_row_to_the_holdout_is_not_said_to_be_unjudged():
    table = {"x": [0, 1] * 10 + [40, 41] * 10 + [200, 201], "y": list("a" * 20 + "b" * 20 + "cc")}
    model = rb.train(table, holdout=0.5)
    assert model.confusion[2].sum() == 1 and "not judged" not in " ".join(model.warnings)
