"""Holdouts, folds, calibration and the choice of features all keep to groups and to time."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import customers

import rosenblatt as rb
from rosenblatt.core import partitions
from rosenblatt.core.labels import Labels
from rosenblatt.features import parsing
from rosenblatt.io import sources
from rosenblatt.training import job, judging
from rosenblatt.training.choice import trials
from rosenblatt.training.splits import Keys

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")]

ROLES = [("group",), ("time",), ("group", "time")]


def assert_apart(table, learned, judged, roles):
    learned, judged = table[learned], table[judged]
    assert learned.index.intersection(judged.index).empty
    if "group" in roles:
        assert not set(learned.group) & set(judged.group)
    if "time" in roles and len(learned) and len(judged):
        assert learned.time.max() < judged.time.min()


@given(
    st.lists(st.tuples(st.integers(-1, 2), st.integers(0, 9), st.integers(0, 9)), min_size=2),
    st.lists(st.integers(0, 30), max_size=4),
    st.sampled_from(ROLES),
    st.floats(0.01, 0.99),
    st.integers(2, 5),
)
def test_no_split_parts_a_group_or_looks_ahead_however_it_is_cut(rows, cuts, roles, share, count):
    table = pd.DataFrame(rows, columns=["code", "group", "time"]).astype({"group": "u8"})
    among = (table.code >= 0).to_numpy()

    def splits(ends):
        pieces = [table.iloc[rows] for rows in np.split(np.arange(len(table)), ends)]
        keys = Keys.of(
            (
                (
                    Labels("abc", own.code.to_numpy()),
                    *(own[x].to_numpy() if x in roles else None for x in ("group", "time")),
                )
                for own in pieces
            ),
            "y",
        )
        found = [keys.holdout(among, share, 0)] if keys.can_hold_out(among) else []
        if keys.most_folds(among) >= count:
            found += keys.folds(among, count, 0)
        return np.array([(x.training, x.judged) for x in found])

    whole = splits([])
    assert splits(sorted(cuts)).tolist() == whole.tolist()
    for learned, judged in whole:
        assert_apart(table, learned, judged, roles)
        assert not (learned | judged)[~among].any()
        assert len(roles) == 2 or (learned.any() and judged.any())
    if len(roles) == 1 and len(whole):
        assert whole[0].any(axis=0).tolist() == among.tolist()
    if roles == ("group",) and len(whole) > 1:
        assert whole[1:, 1].sum(axis=0).tolist() == among.tolist()


@settings(max_examples=12, deadline=None)
@given(st.integers(0, 999), st.sampled_from(ROLES), st.integers(20, 700), st.booleans())
def test_nor_does_any_fit_of_train(seed, roles, batch, in_folds):
    """The spies see the rows of the final fit, its folds and the trials of its features."""
    rng = np.random.default_rng(seed)
    group = rng.integers(60, size=600)
    table = customers(600, seed).assign(group=group, time=group + rng.integers(6, size=600))
    table = table.assign(mark=np.arange(600) + 0.5)
    judge, compare, seen = judging.judge, trials.Trials.judged, []

    def check(part, split):
        marks = part.numbers_of(("mark",))[0]
        assert_apart(table, *(table.mark.isin(marks[x]) for x in split), roles)
        seen.append(len(marks))

    def judging_spy(own, *rest):
        marks = np.concatenate([part.numbers_of(("mark",))[0] for part in own.parts])
        check(
            parsing.Parsed.of_numbers(("mark",), marks[:, None]),
            (own.split.training, own.split.judged),
        )
        return judge(own, *rest)

    def trial_spy(self, terms, folds):
        for fold in folds:
            check(self.sample.part, (fold.training, fold.judged))
        return compare(self, terms, folds)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parsing, "EXPANDED_ROWS", batch)
        patch.setattr("rosenblatt.training.folds.judge", judging_spy)
        patch.setattr("rosenblatt.training.modelling.judge", judging_spy)
        patch.setattr(trials.Trials, "judged", trial_spy)
        options = {"cv": 3} if in_folds else {"probabilities": True}
        rb.train(table, "buys", holdout=0.2, **options, **{role: role for role in roles})
    assert seen.count(600) == (4 if in_folds else 6) and len(seen) > 6


def visits(n_people, seed):
    """Each person has one label, which only their own numbers give away."""
    rng = np.random.default_rng(seed)
    people = pd.DataFrame(rng.normal(size=(n_people, 150))).add_prefix("x")
    people = people.assign(person=rng.permutation(10**6)[:n_people], y=np.arange(n_people) % 2)
    return people.loc[people.index.repeat(5)].sample(frac=1, random_state=seed)


def test_a_group_cannot_be_memorised_nor_give_confidence():
    table, new = visits(120, 0), visits(200, 1).drop(columns="person")
    assert rb.train(table, cv=4, ignore="person").metrics["accuracy"] > 0.95
    model = rb.train(table, cv=4, group="person", probabilities=True)
    assert model.metrics["accuracy"] < 0.65 and model.metrics["n_rows"] == 600
    assert abs(model.probabilities(new) - 0.5).mean() < 0.1
    assert "person" not in " ".join(model.features) and "No group of 'person'" in str(model)


def test_a_holdout_of_groups_has_its_share_of_the_rows_and_of_a_rare_class():
    sizes = np.random.default_rng(0).geometric(0.1, 400)
    group = np.repeat(np.arange(400), sizes)
    table = {"x": np.sin(np.arange(len(group))), "group": group, "y": group < 10}
    keys = Keys((group < 10).astype(int), group.astype("u8"))
    for seed in range(5):
        held = keys.holdout(np.ones(len(group), bool), 0.2, seed).judged
        assert abs(held.mean() - 0.2) < 0.01 and len({*group[held & (group < 10)]}) == 2
    assert rb.train(table, group="group", holdout=0.2).n_rows == pytest.approx(
        0.8 * len(group), 0.01
    )


def test_the_bias_for_a_rare_class_is_set_on_other_groups(monkeypatch):
    found, inner = [], job.Job.inner
    monkeypatch.setattr(job.Job, "inner", lambda *x: found.append(inner(*x)) or found[-1])
    table = visits(400, 0).assign(y=lambda t: t.person % 4 == 0).rename(columns={"person": "group"})
    rb.train(table, group="group", expand="none")
    ((split,),) = found
    assert_apart(table.reset_index(drop=True), split.training, split.judged, ["group"])
    assert split.judged.mean() == pytest.approx(0.25, abs=0.01)


def test_a_group_is_one_however_it_is_typed_and_rows_without_one_stay_together():
    names = ["Ann", "ann ", "ANN.", "7", "7.0", "07", "", None, "Bo", "Bo"]
    table = {"x": range(10), "who": names, "y": [0, 1] * 5}
    with pytest.raises(rb.DataError, match=r"too few groups for 5 .*only 4 groups; use --cv 4"):
        rb.train(table, group="who", cv=5)
    assert "no group for 2 rows" in " ".join(rb.train(table, group="who", cv=4).warnings)


def test_a_text_can_be_its_own_group():
    table = {"note": ["good day", "bad day", "good news", "bad news"] * 3, "y": [1, 0] * 6}
    assert "note: good" in rb.train(table, group="note", text="note", cv=2).features


DAYS = pd.date_range("2024-02-20", periods=20)


@pytest.mark.parametrize(
    "times",
    [
        np.arange(20) * 7 - 30,
        DAYS,
        DAYS.date,
        DAYS.strftime("%d/%m/%Y"),
        DAYS.strftime("%b %d, %Y"),
        [f"{k},5" for k in range(20)],
        [f"2024-01-01 10:00:00.{k:02}" for k in range(20)],
        pd.date_range("2024-10-26 23:40", periods=20, freq="5min", tz="UTC").tz_convert("CET"),
        [f"2024-01-01T{23 - k:02}:00-{k:02}:{k:02}" for k in range(20)],
        pd.Categorical(list("tsrqponmlkjihgfedcba"), list("tsrqponmlkjihgfedcba"), ordered=True),
    ],
)
def test_the_holdout_is_the_latest_rows(times):
    """The last five are the only ones of their class."""
    table = pd.DataFrame({"x": np.arange(20) % 2, "y": ["a", "b"] * 7 + ["a"] + ["c"] * 5})
    table = table.assign(when=times).sample(frac=1, random_state=0)
    model = rb.train(table, time="when", holdout=0.25)
    assert model.confusion.sum(axis=1).tolist() == [0, 0, 5] and model.features == ["x"]
    assert not any("when" in text for text in model.warnings)


def test_each_fold_is_a_training_on_the_earlier_rows():
    table = customers(400).assign(day=np.arange(400) // 4)
    model = rb.train(table.sort_values("day"), "buys", time="day", cv=3, expand="none")
    rows = table.drop(columns="day")
    apart = [rb.train(rows[:k], test=rows[k : k + 100], expand="none") for k in (100, 200, 300)]
    assert [x["auc"] for x in model.metrics["folds"]] == [x.metrics["auc"] for x in apart]
    assert (model.n_rows, model.metrics["n_rows"]) == (400, 300)


def test_a_panel_is_judged_on_later_rows_of_other_groups():
    table = customers(1000).assign(shop=np.arange(1000) % 10, week=np.arange(1000) // 100)
    model = rb.train(table, group="shop", time="week", holdout=0.3)
    assert (model.n_rows, model.metrics["n_rows"]) == (490, 90)
    assert "Left out 420 rows from both" in model.warnings[0]


def test_the_command_takes_both_and_new_rows_need_neither(shell, write):
    table = customers(200).assign(shop=np.arange(200) // 5, day=np.arange(200)).dropna()
    path = write(table.to_csv(index=False, header=False))
    options = "--group", 5, "--time", 6, "--cv", 3, "--json", "-o", "m"
    found = shell("train", path, *options).json
    assert found["metrics"] == rb.train(table, group="shop", time="day", cv=3).metrics
    model = rb.load("m")
    assert "later rows, by 'column 6'" in str(model)
    for columns in 3, 4, 6:
        rows = table.to_numpy()[:, :columns].tolist()
        assert model.predict(rows).tolist() == model.predict(path).tolist()


@pytest.mark.parametrize(
    ("cells", "options", "cause"),
    [
        ("1,2,,4", {"time": "k"}, "line 4, column 'k': the time is missing"),
        ("2024-01-01,2024-01-02,NA,2024-01-04", {"time": "k"}, "line 4.*time is missing"),
        (",,,", {"time": "k"}, "line 2.*time is missing"),
        ("1,2,soon,4", {"time": "k"}, "line 4, column 'k': 'soon' is not a number; a time is"),
        ("2024-01-01,2024-02-30,2024-03-01,2024-03-02", {"time": "k"}, "line 3.*'2024-02-30'"),
        ("2024-01-01,2024-01-02,soon,2024-01-04", {"time": "k"}, "line 4.*'soon' cannot be read"),
        ("01/02/2024,01/03/2024,01/04/2024,01/05/2024", {"time": "k"}, "whether the day comes"),
        ("1,1,1,1", {"time": "k", "holdout": 0.5}, "'k' has only 1 different time"),
        ("1,1,2,2", {"time": "k", "cv": 2}, "too few times for 2 folds"),
        ("1,3,2,4", {"time": "k", "holdout": 0.5}, "leaves only the class 'a' to learn from"),
        ("1,1,1,1", {"group": "k", "holdout": 0.5}, "'k' has only 1 group"),
        ("1,1,1,1", {"group": "k", "cv": 2}, "too few groups for 2 folds.*only 1 group$"),
        ("1,1,1,1", {"group": "k", "probabilities": True}, "probabilities.*only 1 group"),
        ("1,2,3,4", {"group": "z"}, "there is no column 'z'"),
        ("1,2,3,4", {"group": "y", "label": "y"}, "both the label and the group"),
        ("1,2,3,4", {"time": ["k", "x"]}, "time must be one column"),
    ],
)
def test_what_cannot_be_split_is_refused_with_its_cause(write, cells, options, cause):
    path = write("x,k,y\n1,{},a\n2,{},b\n3,{},a\n4,{},b\n".format(*cells.split(",")))
    with pytest.raises(rb.DataError, match=cause):
        rb.train(path, **options)


def test_in_time_a_model_keeps_the_parts_of_a_date_that_recur_and_no_others():
    rng = np.random.default_rng(0)
    day = rng.integers(300, size=6000)
    when, x = pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D"), rng.normal(size=6000)
    moods = rng.normal(size=13)[when.month]
    y = x + 2 * (when.day_of_week >= 5) + moods + rng.logistic(size=6000) > 0
    table = {"x": x, "when": when, "y": y}
    assert {"when (month)=Mar", "when (weekday)=Sun"} <= {*rb.train(table).features}
    features = rb.train(table, time="when").features
    assert "when (weekday)=Sun" in features and not any("month" in name for name in features)


def test_a_resumed_model_keeps_its_group():
    first, later = rb.train(visits(60, 0), group="person"), visits(120, 1)
    assert rb.train(later, resume=first, cv=4).metrics["accuracy"] < 0.65
    assert rb.train(later, resume=first, cv=4, ignore="person").metrics["accuracy"] > 0.8


@pytest.mark.parametrize("roles", ROLES, ids=str)
def test_memory_a_stream_and_dask_judge_the_same_rows(roles, write, monkeypatch):
    table = customers(600).assign(group=np.arange(600) // 7, time=np.arange(600) // 3)
    table = table.assign(n=(np.arange(600) % 4) / 2).sample(frac=1, random_state=0)
    options = {"cv": 3, "holdout": 0.2, "weights": "n", **{role: role for role in roles}}
    want = rb.train(table, "buys", **options)
    monkeypatch.setattr(sources, "HEAD_BYTES", 1)
    monkeypatch.setattr(partitions, "SPILL_BYTES", 1)
    for k in range(3):
        folder = write(table[200 * k :][:200].to_csv(index=False), f"parts/{k}.csv").parent
    for data in folder, dd.from_pandas(table.reset_index(drop=True), 3):
        found = rb.train(data, "buys", max_passes=5, **options)
        assert found.confusion.sum(axis=1).tolist() == want.confusion.sum(axis=1).tolist()
        assert sorted(found.suspects(999)) == sorted(want.suspects(999))


def test_later_rows_of_one_class_calibrate_nothing():
    table = {"x": [1, 2, 8, 9, 1, 2], "t": [1, 1, 1, 1, 2, 2], "y": list("aabbaa")}
    with pytest.raises(rb.DataError, match="all of those have one class"):
        rb.train(table, time="t", probabilities=True)
    first = rb.train(table, ignore="t", probabilities=True)
    resumed = rb.train(table, resume=first, time="t")
    assert resumed.fit.calibration.slope == first.fit.calibration.slope
