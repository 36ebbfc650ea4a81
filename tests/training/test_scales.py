"""Updates whose numbers are on other scales than the model's."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rosenblatt as rb

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")


def orders(n, seed, discount=(0, 0), effect=lambda discount: discount / 400):
    rng = np.random.default_rng(seed)
    price, visits, noise = rng.normal(50, 10, n), rng.normal(size=n), rng.normal(size=n)
    given = rng.uniform(*discount, n)
    pull = (50 - price) / 5 + 1.5 * visits + effect(given) + rng.logistic(size=n)
    columns = {"price": price, "visits": visits, "noise": noise, "discount": given}
    return pd.DataFrame(columns | {"buys": pull > 0})


def accuracy(model, table):
    return np.mean(model.predict(table) == table.buys)


@pytest.mark.parametrize("before", [(0, 0), (0, 1), (7, 7)], ids=str)
@pytest.mark.parametrize("sizes", [(3000, 3000), (10_000, 500)], ids=str)
def test_a_scale_is_learned_when_a_column_begins_to_vary(before, sizes, tmp_path):
    first, later = orders(sizes[0], 0, before), orders(sizes[1], 1, (0, 2000))
    model, whole = rb.train(later, resume=rb.train(first)), rb.train(pd.concat([first, later]))
    for unseen in orders(5000, 2, before), orders(5000, 3, (0, 2000)):
        assert accuracy(model, unseen) > accuracy(whole, unseen) - 0.02
    assert model.train_accuracy == accuracy(model, later)
    rb.save(model, tmp_path / "m")
    plain = later.drop(columns="buys").to_numpy() @ model.weights + model.bias
    assert rb.load(tmp_path / "m").scores(later) == pytest.approx(plain, abs=1e-3)


def test_so_is_that_of_a_libsvm_index(write):
    def file(table, name):
        rows = table.assign(buys=table.buys.astype(int)).itertuples(index=False)
        return write("".join(f"{y} 1:{a} 2:{b} 3:{d} 4:{c}\n" for a, b, c, d, y in rows), name)

    first = rb.train(file(orders(3000, 0), "a.svm"))
    later, unseen = (file(orders(3000, k, (0, 2000)), f"{k}.svm") for k in (1, 2))
    fresh = rb.train(later, test=unseen).test_accuracy
    assert rb.train(later, resume=first, test=unseen).test_accuracy > fresh - 0.02


@pytest.mark.parametrize("discount", [(0, 2000), (900, 1100)], ids=str)
def test_a_column_that_moves_the_bias_as_it_begins_to_vary_is_followed_aloud(discount):
    def effect(given):
        return 5 * (given - 1000) / np.ptp(discount)

    later, unseen = (orders(n, n, discount, effect) for n in (1000, 5000))
    model = rb.train(later, resume=rb.train(orders(10_000, 0)), cv=2)
    assert accuracy(model, unseen) > accuracy(rb.train(later), unseen) - 0.02
    assert sum("No one weight for 'discount'" in text for text in model.warnings) == 1


@pytest.mark.parametrize("factor", [100, 2.2, 0.4, 0.001])
@pytest.mark.parametrize("columns", [["price"], ["price", "visits"]], ids=str)
def test_other_units_are_refused_and_the_old_model_stays(factor, columns, shell, write):
    rb.save(rb.train(orders(2000, 0)), "m")
    later, saved = orders(1000, 1), Path("m").read_bytes()
    later[columns] *= factor
    path = write(later.to_csv(index=False))
    said = shell("train", path, "--resume", "m", "--output", "m", status=1).stderr
    assert "'price'" in said and "units seem to have changed" in said
    assert Path("m").read_bytes() == saved


@pytest.mark.parametrize("factor", [0.1, 0.6, 1.7])
@pytest.mark.parametrize("seed", range(3))
def test_a_small_file_shows_them_too(factor, seed):
    later = orders(200, seed + 1).assign(price=lambda table: factor * table.price)
    with pytest.raises(rb.DataError, match="'price', whose units seem to have changed"):
        rb.train(later, resume=rb.train(orders(2000, 0)))


def test_other_units_of_a_column_that_told_nothing_are_learned():
    first, unseen = rb.train(orders(3000, 0)), orders(5000, 2)
    later = orders(1000, 1).eval("noise = 1000 * noise")
    model = rb.train(later, resume=first)
    assert accuracy(model, unseen.eval("noise = 1000 * noise")) > accuracy(first, unseen) - 0.01
    assert "'noise' are far beyond" in model.warnings[0]


@pytest.mark.parametrize(
    "some", ["price > 62", "price < 35", "49 < price < 50", "abs(visits) > 2", "buys", "~buys"]
)
def test_another_kind_of_customer_is_no_change_of_units(some):
    first, unseen = rb.train(orders(5000, 0)), orders(5000, 2)
    model = rb.train(orders(10_000, 1).query(some)[:300], resume=first)
    assert accuracy(model, unseen) > accuracy(first, unseen) - 0.02


def test_a_few_rows_that_are_barely_separable_do_not_swamp_the_old_weights():
    first, unseen = rb.train(orders(400, 0)), orders(5000, 2)
    later = orders(40, 1).assign(price=50.0, visits=0.0, noise=np.linspace(2, 2.8, 40))
    model = rb.train(later.assign(buys=later.noise > 2.4), resume=first)
    assert accuracy(model, unseen) > accuracy(first, unseen) - 0.02


def test_the_number_of_the_week_is_not_extrapolated_from_noise():
    model = first = rb.train(orders(5000, 0, (1, 1), np.zeros_like))
    for week in range(2, 15):
        model = rb.train(orders(300, week, (week, week), np.zeros_like), resume=model)
        unseen = orders(4000, 99, (week + 1, week + 1), np.zeros_like)
        assert accuracy(model, unseen) > accuracy(first, unseen) - 0.02
