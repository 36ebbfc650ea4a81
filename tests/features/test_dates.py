from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import bookings

import rosenblatt as rb
from rosenblatt.features.dates import PARTS, part_of

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")

TABLE = bookings(800).drop(columns="guest")


@pytest.fixture(scope="module")
def model():
    return rb.train(TABLE)


@given(st.datetimes(datetime(1600, 1, 1), datetime(2400, 1, 1)))
def test_the_parts_are_those_of_the_calendar(when):
    seconds = np.array([(when - datetime(1970, 1, 1)) // timedelta(seconds=1)], float)
    want = [when.year, when.month - 1, when.day, when.weekday(), when.hour]
    assert [part_of(seconds, part)[0] for part in PARTS] == want


def test_the_parts_that_matter_become_features(model):
    assert "when (weekday)=Sat" in model.features and "parts of dates" in str(model)
    assert any(name.startswith("when (hour): ") for name in model.features)
    assert model.importance()[0][0] == "when"


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d %H:%M",
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y-%m-%dT%H:%M:%S.%f+05:30",
        "%Y/%m/%d %H:%M:%S",
        "%d.%m.%Y %H:%M",
        "%d/%m/%Y %H:%M",
        "%m/%d/%Y %I:%M %p",
        "%m/%d/%y %H:%M",
        "%d-%b-%Y %H:%M",
        "%b %d, %Y %H:%M",
        "%Y年%m月%d日 %H:%M",
    ],
)
def test_a_file_gives_the_model_of_typed_dates_however_it_writes_them(model, write, form):
    path = write(TABLE.assign(when=TABLE.when.dt.strftime(form)).to_csv(index=False))
    own = rb.train(path)
    assert own.features == model.features
    assert own.scores(path) == pytest.approx(model.scores(TABLE), abs=1e-3)


def test_a_typed_time_is_read_by_its_own_clock(model):
    zoned = TABLE.assign(when=TABLE.when.dt.tz_localize("Etc/GMT-9"))
    assert model.scores(zoned).tolist() == model.scores(TABLE).tolist()


def test_the_order_of_day_and_month_is_never_guessed_and_is_saved(write, tmp_path):
    written = TABLE.assign(when=TABLE.when.dt.strftime("%d/%m/%Y %H:%M"))
    early = TABLE.when.dt.day <= 12
    unsettled = rb.train(written[early])
    assert unsettled.features == ["x"]
    assert "do not show whether the day comes first" in unsettled.warnings[0]
    rb.save(model := rb.train(written), tmp_path / "m")
    assert rb.load(tmp_path / "m").scores(written[early]).tolist() == (
        model.scores(TABLE[early]).tolist()
    )


def test_a_new_row_s_date_must_be_one_and_may_be_missing(model, write):
    with pytest.raises(rb.DataError, match=r"line 3.*'2023-02-30' cannot be read as a date"):
        model.predict(write("x,when\n0,2023-02-28\n0,2023-02-30\n"))
    with pytest.warns(rb.DataWarning, match="when"):
        assert np.isfinite(model.scores(write("x,when\n0,NA\n0,\n"))).all()


def test_a_file_with_no_header_has_its_dates_too(model, write):
    path = write(TABLE.to_csv(index=False, header=False))
    assert rb.train(path).scores(path) == pytest.approx(model.scores(TABLE), abs=1e-3)


def test_a_date_that_tells_nothing_is_reported_and_new_rows_need_none():
    table = TABLE.assign(late=TABLE.x > 0)
    model = rb.train(table)
    assert "Left out column 'when': nothing shows that the parts" in model.warnings[0]
    assert len(model.predict(table[["x"]])) == len(table)
    assert "Left out column 'when'" in rb.train(TABLE, expand="none").warnings[0]


def test_a_part_never_hides_a_column_of_the_same_name():
    model = rb.train(pd.concat([TABLE.x.rename("when (hour)"), TABLE], axis=1))
    assert "one of its parts would have the name" in model.warnings[0]


def test_a_duration_is_no_date_and_the_advice_works():
    table = TABLE.assign(when=TABLE.when - TABLE.when.min())
    assert "'when': it holds durations" in rb.train(table).warnings[0]
    assert rb.train(table, numeric="when", expand="none").features == ["x", "when"]
