"""One time limit covers all of `check`. A clock that ticks at each reading stands in for time."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from oracles import blobs, to_csv

import rosenblatt as rb
from rosenblatt.core import deadline

ALL = {"margin": True, "blocking": True, "separation": True}
QUASI = [[0, 1, 5], [0, 2, 4], [0, 3, 5], [0, 4, 4], [0, 1, 4], [1, 1, 7], [1, 3, 3]]
TABLES = {
    "overlap": blobs(40, 2, spread=3),
    "apart": blobs(30, 3, spread=0.1),
    "quasi": (np.array(QUASI), np.array([0, 1, 1, 0, 1, 1, 1])),
    "classes": blobs(60, 2, 4),
}


@pytest.fixture
def clock(monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr(deadline, "time", SimpleNamespace(monotonic=ticks.__next__))
    return ticks.__next__


@pytest.mark.parametrize("limit", [0, 40, 300])
def test_the_limit_is_not_given_anew_to_each_pair_or_finding(clock, limit):
    found = rb.check(*blobs(1000, 3, 10), time_limit=limit, **ALL)
    assert found.timed_out and found.to_dict()["timed_out"]
    assert "Time ran out" in found.to_text()
    assert clock() < limit + 10 * len(found.pairs)


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_whenever_time_ends_what_is_said_is_true(monkeypatch, clock, table):
    (X, y), cut_short = table, set()
    truth = rb.check(X, y, time_limit=10**9, **ALL)
    assert not truth.timed_out and "Time ran out" not in truth.to_text()
    for limit in np.unique(np.geomspace(1, 3000, 30).astype(int)):
        found = rb.check(X, y, time_limit=limit, **ALL)
        pairs = (getattr(x, "pairs", [x]) for x in (found, truth))
        for some, whole in zip(*pairs, strict=True):
            cut_short.add(some.timed_out)
            assert some.timed_out == ("Time ran out" in some.to_text())
            assert some.status in ("undecided", whole.status)
            blocking, tied = some.blocking_rows, some.separation
            assert blocking.lower_bound <= len(whole.blocking_rows.rows) <= len(blocking.rows)
            rest = np.setdiff1d(np.flatnonzero(np.isin(y, some.classes)), blocking.rows)
            assert len(set(y[rest])) < 2 or rb.check(X[rest], y[rest]).status == "separable"
            if tied.kind != "undecided":
                assert (tied.kind, tied.rows) == (whole.separation.kind, whole.separation.rows)
            if some.status == "separable":
                assert (blocking.rows, tied.kind) == ([], "complete")
                assert rb.check(X[rest][:, tied.columns], y[rest]).status == "separable"
    assert cut_short == {True, False}


def test_every_pair_has_a_share_of_the_search_for_blocking_rows(clock):
    found = rb.check(*blobs(900, 2, 3, seed=1), time_limit=6000, blocking=True)
    assert all(0 < len(pair.blocking_rows.rows) < 250 for pair in found.pairs)
    assert found.timed_out


def test_a_whole_class_is_not_offered_without_a_word_of_the_limit(shell, data):
    arguments = "check", data("banknote_authentication.csv"), "--blocking", "--time-limit", 0
    (line,) = [x for x in shell(*arguments).stdout.splitlines() if "Removing 610 rows" in x]
    assert "Time ran out" in line
    assert shell(*arguments, "--json").json["blocking_rows"]["timed_out"]


def test_separation_has_a_time_limit():
    found = rb.find_separation(*TABLES["quasi"], time_limit=0)
    assert (found.kind, found.rows, found.timed_out) == ("undecided", [], True)
    assert str(found).startswith("Time ran out")


def test_a_page_keeps_to_what_is_left_of_the_limit(clock, write, tmp_path):
    path = write(to_csv(*TABLES["classes"]))
    for limit, pictures in (0, 0), (None, 6):
        rb.check(path, time_limit=limit).to_html(tmp_path / "page")
        page = (tmp_path / "page").read_text(encoding="utf-8")
        assert page.count("<img") == pictures
        assert ("Time ran out before all the pictures" in page) == (not pictures)


def test_once_time_is_out_the_findings_stop_before_they_take_long_to_print():
    found = rb.check(*blobs(480_000, 1, 12), time_limit=0, blocking=True)
    given = [pair.blocking_rows for pair in found.pairs if pair.blocking_rows]
    assert 0 < sum(len(blocking.rows) for blocking in given) < 1_100_000
    assert all(pair.timed_out for pair in found.pairs)
