"""Five classic passes with each penalty. Run: python benchmarks/penalties.py"""

import warnings
from functools import partial

import numpy as np
from common import header, noisy, race, row
from scipy import sparse
from sklearn.linear_model import Perceptron

import rosenblatt as rb

PENALTIES = "l2", "l1", "elasticnet"


def scattered(n, d, entries):
    rng = np.random.default_rng(0)
    X = sparse.random_array((n, d), density=entries / d, format="csr", rng=rng)
    return X, X @ rng.normal(size=d) > 0


def main():
    header("scikit-learn's time over ours", *PENALTIES)
    for name, data in [
        ("200,000 × 100 float64", noisy(200_000, 100, float)),
        ("sparse, 100,000 × 2^18, 40 values a row", scattered(100_000, 2**18, 40)),
        ("sparse, 100,000 × 20,000, 40 values a row", scattered(100_000, 20_000, 40)),
    ]:
        cells = []
        for penalty in PENALTIES:
            same = {"penalty": penalty, "max_iter": 5, "tol": None, "shuffle": False}
            models = rb.Perceptron(keep="last", margin=0, **same), Perceptron(**same)
            (ours, _), (theirs, _) = race([partial(model.fit, *data) for model in models], 9)
            cells.append(f"{theirs / ours:.2f}×")
        row(name, *cells)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main()
