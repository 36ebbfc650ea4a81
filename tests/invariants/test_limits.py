"""Memory is bounded where it can be, and otherwise what would not fit is refused beforehand."""

import io
import re
import tracemalloc

import numpy as np
import pytest
from oracles import blobs, read_example
from scipy import sparse

import rosenblatt as rb
from rosenblatt.report.text import steps
from rosenblatt.teaching import run as runs
from rosenblatt.training.fit import fitted

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning")]


def peak(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_thousand_classes_are_scored_a_few_rows_at_a_time():
    X, y = blobs(50_000, 2, 1000)
    few, table = slice(5000), np.column_stack([X, y])
    model, estimator = rb.train(table[few], max_passes=1), rb.Perceptron(max_iter=1)
    estimator.fit(X[few], y[few])
    for call in (
        lambda: model.predict(X),
        lambda: estimator.predict(X),
        lambda: rb.predict(estimator, X),
        lambda: rb.write_predictions(model, X, io.BytesIO()),
        lambda: rb.train(table, max_passes=1, holdout=0.5),
        lambda: rb.train(table[few], max_passes=1, test=table),
    ):
        assert peak(call) < 100e6  # All the scores would take 400 MB.


@pytest.mark.parametrize("options", [{}, {"keep": "vote"}, {"kernel": "rbf"}])
def test_blocks_give_the_answers_of_the_whole(monkeypatch, options):
    table = np.column_stack(blobs(200, 2, 5))

    def answers():
        model = rb.train(table, max_passes=2, **options)
        rb.write_predictions(model, table, text := io.BytesIO(), copy="all", scores=True)
        rows = np.loadtxt(io.BytesIO(text.getvalue()), delimiter=",", skiprows=1)
        return np.column_stack([rows, model.predict(table)]), model.confusion.tolist()

    rows, confusion = answers()
    monkeypatch.setattr(fitted, "BLOCK_SCORES", 35)
    assert answers() == (pytest.approx(rows, rel=1e-3, abs=1e-4), confusion)


def test_a_bad_row_in_a_later_block_has_its_own_number(monkeypatch):
    monkeypatch.setattr(fitted, "BLOCK_SCORES", 35)
    X, y = blobs(200, 2, 5)
    model = rb.Perceptron(max_iter=1).fit(X, y)
    X[150, 1] = np.nan
    with pytest.raises(rb.DataError, match="row 150, column 1"):
        model.predict(X)


def test_too_many_weights_are_refused_with_their_number(write):
    rows = (" ".join(f"{k * 499 + j + 1}:1" for j in range(499)) for k in range(1000))
    path = write("".join(f"{k} {row}\n" for k, row in enumerate(rows)))
    X, y = sparse.eye_array(1000, 499_000, format="csr"), np.arange(1000)
    for call in (
        lambda: rb.train(path),
        lambda: rb.Perceptron().fit(X, y),
        lambda: rb.Perceptron().partial_fit(X, y, y),
        lambda: rb.Perceptron().fit(X, y, intercept_init=1),
    ):
        with pytest.raises(rb.DataError, match=r"499,000,000 weights.*GB.*limit is 268,435,456"):
            call()


@pytest.mark.parametrize("verb", [rb.train, rb.check])
def test_too_many_workers_are_refused_before_any_starts(monkeypatch, verb):
    monkeypatch.setattr("rosenblatt.cluster.clients.connect", None)
    with pytest.raises(rb.DataError, match="100,000 workers are past the limit"):
        verb([[0, 0], [1, 1]], workers=100_000)


@pytest.mark.parametrize("flags", [["--table", "o.csv"], ["--json", "--every", 1]])
def test_sixteen_million_steps_are_refused(shell, data, tmp_path, flags):
    result = shell("trace", data("winequality-red.csv"), "--positive", 5, *flags, status=1)
    assert re.search(r"16,\d{3},\d{3} steps.*the limit is.*--every", result.stderr)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("form", ["primal", "dual"])
@pytest.mark.parametrize("name", ["o.csv", "o.md", "o.tex", None])
def test_the_advice_to_take_fewer_steps_can_be_followed(monkeypatch, tmp_path, name, form):
    monkeypatch.setattr(steps, "MAX_NUMBERS", 5000)
    monkeypatch.setattr(runs, "MAX_JSON_NUMBERS", 5000)
    run = rb.trace(*read_example("iris_sepals.csv"), form=form)

    def numbers(every):
        if name:
            run.save_table(tmp_path / name, every)
        text = (tmp_path / name).read_text("utf-8") if name else str(run.to_dict(every))
        return len(re.findall(r"[\d.e-]*\d", text))

    with pytest.raises(rb.DataError, match="limit is 5,000") as refusal:
        numbers(1)
    assert 300 < numbers(int(re.search(r"--every (\d+)", str(refusal.value))[1])) < 15_000
