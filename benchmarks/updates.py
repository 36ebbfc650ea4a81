"""Weekly updates, against retraining on everything. Run: python benchmarks/updates.py"""

import warnings
from itertools import product

import numpy as np
import pandas as pd
from common import header, row

import rosenblatt as rb

SEEDS, WEEKS, TEST_ROWS = range(10, 15), 6, 10_000
SIZES = (3000, 3000), (10_000, 1000)
"""The rows of the first file, and of each later one."""
CHANGE_AT = 3
STORES = np.random.default_rng(0).normal(size=60)


def orders(n, week, story, seed):
    """A week's file. The story's change comes in week `CHANGE_AT`, counted from 0."""
    rng, changed = np.random.default_rng([seed, week, n]), week >= CHANGE_AT
    price, visits, age = rng.normal(50, 15, n), rng.poisson(4, n), rng.uniform(18, 80, n).round()
    store = rng.integers(10 + 10 * week if story == "new levels" else 10, size=n)
    discount, noise = np.zeros(n), rng.normal(size=n)
    if story == "a column begins to vary" and changed:
        discount = rng.uniform(0, 2000, n)
    if story == "a column that barely varied":
        discount = rng.uniform(0, 2000 if changed else 1, n)
    pull = (50 - price) / 7 + (visits - 4) / 2 + 1.5 * STORES[store] + discount / 400
    pull += ((age - 49) / 18) ** 2 - 1
    if story == "another rule" and changed:
        pull = (price - 50) / 10 + 2 * noise - 1.5 * STORES[store]
    if changed:
        price *= {"cents": 100, "thousands": 1e-3, "another currency": 2.2}.get(story, 1)
        noise *= 1000 if story == "other units of an idle column" else 1
    table = {"price": price, "visits": visits, "age": age, "discount": discount, "noise": noise}
    buys = np.where(pull + rng.logistic(size=n) > 0, "yes", "no")
    return pd.DataFrame(table | {"store": [f"store {k}" for k in store], "buys": buys})


def weekly(story, sizes, seed, **options):
    """For each later week: the files so far, that week's test rows, and the resumed model."""
    files = [orders(sizes[0], 0, story, seed)]
    model = rb.train(files[0])
    for week in range(1, WEEKS):
        files.append(orders(sizes[1], week, story, seed))
        test = orders(TEST_ROWS, week, story, seed)
        model = rb.train(files[-1], resume=model, test=test, **options)
        yield files, test, model


def updates():
    header("weekly files", "resumed", "retrained", "largest loss", "refused")
    for story in (
        "nothing changes",
        "new levels",
        "a column begins to vary",
        "a column that barely varied",
        "other units of an idle column",
        "cents",
        "thousands",
        "another currency",
    ):
        found, refused = [], 0
        for sizes, seed in product(SIZES, SEEDS):
            try:
                for files, test, model in weekly(story, sizes, seed):
                    whole = rb.train(pd.concat(files), test=test)
                    found.append([model.test_accuracy, whole.test_accuracy])
            except rb.DataError as error:
                assert "units" in str(error) and len(files) == CHANGE_AT + 1, error
                refused += 1
        resumed, retrained = 100 * np.array(found).T
        cells = f"{resumed.mean():.1f}%", f"{retrained.mean():.1f}%"
        runs = len(SIZES) * len(SEEDS)
        row(story, *cells, f"{max(retrained - resumed):.1f}", f"{refused} of {runs}")


def forgetting():
    header(
        "after the rule changes", "rows", "no half-life", "half-life", "fresh fit", "largest loss"
    )
    for sizes in SIZES:
        found = []
        for seed in SEEDS:
            *_, (files, test, plain) = weekly("another rule", sizes, seed)
            *_, (_, _, own) = weekly("another rule", sizes, seed, half_life=sizes[1] / 2)
            fresh = rb.train(pd.concat(files[CHANGE_AT:]), test=test)
            found.append([x.test_accuracy for x in (plain, own, fresh)])
        report("`resume`", sizes, found)
    for sizes in SIZES:
        found = [in_batches(sizes, seed) for seed in SEEDS]
        report("`partial_fit`", sizes, found)


def in_batches(sizes, seed):
    def matrix(n, week):
        table = orders(n, week, "another rule", seed)
        numbers = (table[["price", "visits", "age", "noise"]] - [50, 4, 49, 0]) / [15, 2, 18, 1]
        return np.hstack([numbers, pd.get_dummies(table.store)]).astype(float), table.buys

    weeks = [matrix(sizes[week > 0], week) for week in range(WEEKS)]
    models = rb.Perceptron(), rb.Perceptron(half_life=sizes[1] / 2)
    for model in models:
        for X, y in weeks:
            model.partial_fit(X, y, ["no", "yes"])
    fresh = rb.Perceptron().fit(*map(np.concatenate, zip(*weeks[CHANGE_AT:], strict=True)))
    return [model.score(*matrix(TEST_ROWS, WEEKS)) for model in (*models, fresh)]


def report(name, sizes, found):
    plain, own, fresh = 100 * np.array(found).T
    cells = (f"{x.mean():.1f}%" for x in (plain, own, fresh))
    row(name, "{:,} + {:,}".format(*sizes), *cells, f"{max(fresh - own):.1f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    updates()
    forgetting()
