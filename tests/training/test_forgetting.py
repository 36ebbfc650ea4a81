"""half_life, in `train`, with `resume` and in `partial_fit`."""

import numpy as np
import pandas as pd
import pytest
from oracles import blobs, customers

import rosenblatt as rb

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")]


def ruled(n, seed, rule, noise=0.3):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 3))
    return pd.DataFrame(X).add_prefix("x").assign(y=X @ rule + noise * rng.normal(size=n) > 0)


OLD, NEW = np.array([1, 1, 0]), np.array([-1, -1, 1])


@pytest.mark.parametrize("noise", [0, 0.5])
def test_a_resumed_model_recovers_from_a_change_of_rule(noise, shell, write):
    rb.save(rb.train(ruled(30_000, 0, OLD, noise)), "m")
    later, unseen = ruled(2000, 1, NEW, noise), ruled(4000, 2, NEW, noise)
    path, test = write(later.to_csv(index=False)), write(unseen.to_csv(index=False), "test.csv")
    found = shell("train", path, "--resume", "m", "--half-life", 500, "--test", test, "--json").json
    assert found["test_accuracy"] > rb.train(later, test=unseen).test_accuracy - 0.03
    assert rb.train(later, resume="m", test=unseen).test_accuracy < 0.6
    assert found["n_rows"] == 2000


def test_which_class_is_rare_is_forgotten_too():
    later, unseen = (customers(3000, k).replace({"yes": "no", "no": "yes"}) for k in (1, 2))
    model = rb.train(later, resume=rb.train(customers(3000)), half_life=500, test=unseen)
    assert model.test_accuracy > rb.train(later, test=unseen).test_accuracy - 0.01


def test_a_long_half_life_still_lets_no_small_file_undo_a_large_one():
    first, unseen = rb.train(ruled(10_000, 0, OLD)), ruled(4000, 2, OLD)
    model = rb.train(ruled(50, 1, NEW), resume=first, half_life=5000, test=unseen)
    assert model.test_accuracy > model.metrics["before"]["accuracy"] - 0.01


def test_the_steps_halve_with_each_half_life_in_the_order_of_time():
    table = ruled(60, 0, OLD, 2).assign(t=np.random.default_rng(0).permutation(60))
    classic = {"margin": 0, "keep": "last", "shuffle": False, "max_passes": 2}
    found = rb.train(table, "y", time="t", half_life=20, **classic)
    want = rb.train(table, "y", ignore="t", weights=0.5 ** ((59 - table.t) / 20), **classic)
    assert found.weights == pytest.approx(want.weights, rel=1e-5)
    assert found.train_accuracy == np.mean(found.predict(table) == table.y)


def test_one_table_forgets_its_own_early_rows_and_so_do_its_probabilities():
    table, unseen = pd.concat([ruled(6000, 0, OLD), ruled(2000, 1, NEW)]), ruled(4000, 2, NEW)
    found, fresh = (
        rb.train(rows, test=unseen, probabilities=True, half_life=half_life).metrics
        for rows, half_life in ((table, 300), (table[6000:], None))
    )
    assert found["accuracy"] > fresh["accuracy"] - 0.02 and found["brier"] < fresh["brier"] + 0.02


def test_what_is_remembered_is_saved(tmp_path):
    rb.save(rb.train(ruled(5000, 0, OLD), half_life=100), tmp_path / "m")
    later, unseen = ruled(2000, 1, NEW), ruled(4000, 2, NEW)
    assert rb.train(later, resume=tmp_path / "m", test=unseen).test_accuracy > 0.9


@pytest.mark.parametrize("batch", [1, 3, 200])
@pytest.mark.parametrize("classes", [2, 3])
def test_partial_fit_keeps_an_exponential_average_of_the_weights(batch, classes, tmp_path):
    """With a half-life of 4, each run of a batch is one row, so the average is exact."""
    X, y = blobs(40, 3, classes, spread=0.5)
    classic, each = {"margin": 0, "shuffle": False}, []
    last, model = rb.Perceptron(keep="last", **classic), rb.Perceptron(half_life=4, **classic)
    for i in range(40):
        last.partial_fit(X[[i]], y[[i]], range(classes))
        each.append(np.column_stack([last.coef_, last.intercept_]))
    for start in range(0, 40, batch):
        rb.save(
            model.partial_fit(X[start:][:batch], y[start:][:batch], range(classes)), tmp_path / "m"
        )
        model = rb.load(tmp_path / "m")
    want = np.average(each, axis=0, weights=0.5 ** (np.arange(40)[::-1] / 4))
    assert np.column_stack([model.coef_, model.intercept_]) == pytest.approx(want)


@pytest.mark.parametrize("batch", [100, 10**6])
@pytest.mark.parametrize("options", [{}, {"penalty": "l2"}], ids=str)
def test_partial_fit_recovers_from_a_change_of_rule(batch, options):
    table, unseen = pd.concat([ruled(20_000, 0, OLD), ruled(3000, 1, NEW)]), ruled(4000, 2, NEW)
    X, y, truth = table.drop(columns="y"), table.y, unseen.pop("y")
    plain, fading = rb.Perceptron(**options), rb.Perceptron(half_life=500, **options)
    for start in range(0, len(y), batch):
        for model in plain, fading:
            model.partial_fit(X[start:][:batch], y[start:][:batch], [False, True])
    fresh = rb.Perceptron(**options).fit(X[20_000:], y[20_000:]).score(unseen, truth)
    assert plain.score(unseen, truth) < 0.6 and fading.score(unseen, truth) > fresh - 0.03


@pytest.mark.parametrize("half_life", [0, -5, np.nan, np.inf, "a week"])
def test_a_bad_half_life_is_refused(half_life):
    cause = "half_life, a number of rows, must be a finite number above 0"
    with pytest.raises(rb.DataError, match=cause):
        rb.train(ruled(20, 0, OLD), half_life=half_life)
    with pytest.raises(rb.DataError, match=cause):
        rb.Perceptron(half_life=half_life).partial_fit([[0], [1]], [0, 1], [0, 1])


def test_a_half_life_that_cannot_work_is_refused():
    with pytest.raises(rb.DataError, match="not forgotten all have one class"):
        rb.train(ruled(20, 0, OLD), half_life=0.1)
    with pytest.raises(rb.DataError, match="cannot go with keep='last'"):
        rb.Perceptron(half_life=9, keep="last").partial_fit([[0], [1]], [0, 1], [0, 1])
