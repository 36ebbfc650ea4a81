"""Fixed effects and Cox's model, beside the fits of pyfixest and statsmodels.

Run: python benchmarks/absorbed.py
"""

import sys
import warnings

import numpy as np
import pandas as pd
from common import header, process, race, row

import rosenblatt as rb

GRAVITY = "trade ~ rta + tariff | exporter_year + importer_year + pair"


def gravity(countries, years):
    """Flows between countries of very different sizes, of which about a third are 0."""
    random = np.random.default_rng(countries)
    i, j, t = np.indices((countries, countries, years)).reshape(3, -1)
    i, j, t = i[i != j], j[i != j], t[i != j]
    size, (out, into) = random.normal(size=countries), random.normal(0, 0.3, (2, countries, years))
    rta = (t >= random.integers(0, 4 * years, (countries, countries))[i, j]).astype(int)
    tariff, near = random.random(len(t)), random.normal(size=(countries, countries))
    score = 0.5 + size[i] + size[j] + out[i, t] + into[j, t] + near[i, j] + 0.3 * rta - tariff
    table = pd.DataFrame({"trade": random.poisson(np.exp(score)), "rta": rta, "tariff": tariff})
    crossed = {"exporter_year": (i, t), "importer_year": (j, t), "pair": (i, j)}
    return table.assign(**{name: list(map("c{}-{}".format, *x)) for name, x in crossed.items()})


def diagnose(table):
    return rb.find_separation(table, formula=GRAVITY, family="poisson")


def against_fepois(countries, years):
    import pyfixest

    table = gravity(countries, years)

    def fit():  # It would drop groups of one row too, which are not separated.
        return pyfixest.fepois(GRAVITY, table, separation_check=["fe", "ir"], fixef_rm="none")

    calls = [lambda: diagnose(table), fit]
    race(calls, 1)
    (ours, found), (theirs, fitted) = race(calls, 7)
    same = found.rows == table.index.difference(fitted._data.index).tolist()  # noqa: SLF001
    _, peak = process([sys.executable, __file__, countries, years])
    times = f"{ours:.2f}", f"{theirs:.2f}", f"{ours / theirs:.2f}×", f"{peak / 1e6:.0f}"
    rows = f"{len(table):,}", f"{len(found.rows):,}", "yes" if same else "NO"
    row(f"{countries} countries, {years} years", *rows, *times)


def against_phreg(name, in_days):
    from statsmodels.duration.hazard_regression import PHReg

    random, n = np.random.default_rng(0), 100_000
    X = pd.DataFrame(random.normal(size=(n, 20))).add_prefix("x")
    failure, loss = random.exponential(365, (2, n)) / [np.exp(X.sum(axis=1) / 10), [0.4] * n]
    time, died = np.minimum(failure, loss), (failure < loss).astype(int)
    table = X.assign(time=np.ceil(time) if in_days else time, died=died)
    calls = [
        lambda: rb.find_separation(table, formula="Surv(time, died) ~ ."),
        lambda: PHReg(table.time, X, status=died).fit(),
    ]
    (ours, found), (theirs, _) = race(calls, 3)
    row(name, found.kind, f"{ours:.2f}", f"{theirs:.1f}", f"{ours / theirs:.2f}×")


def main():
    warnings.simplefilter("ignore")
    titles = "rows", "decided", "the same rows", "ours, s", "`fepois`, s", "ratio", "peak MB"
    header("gravity table", *titles)
    against_fepois(69, 6)
    against_fepois(100, 10)
    header("Cox, 100,000 rows, 20 columns", "separation", "ours, s", "`PHReg`, s", "ratio")
    against_phreg("no ties", False)
    against_phreg("times in whole days", True)


if __name__ == "__main__":
    diagnose(gravity(*map(int, sys.argv[1:]))) if sys.argv[1:] else main()
