"""The diagnosis of separation beside its peers. Run: python benchmarks/separation.py

It needs R with the package detectseparation; set RSCRIPT if Rscript is not on the path.
"""

import os
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from common import DATA, header, process, race, row, run

import rosenblatt as rb

DETECT = """
library(detectseparation)
d <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE)
seconds <- system.time(fit <- glm(y ~ ., binomial, d, method = "detect_separation"))[["elapsed"]]
cat(seconds, sum(is.infinite(coef(fit))))
"""


def infinite(found):
    return sum(x in ("+inf", "-inf", "either") for x in found.coefficients.values())


def adult():
    table = pd.read_csv(DATA / "adult.data.gz", header=None, skipinitialspace=True)
    table = table.set_axis([*(f"x{j}" for j in range(14)), "y"], axis=1).replace("?", "unknown")
    [(ours, found)] = race([lambda: rb.find_separation(table, formula="y ~ .")], 3)
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, "adult.csv"), index=False)
        theirs, count = run([os.environ.get("RSCRIPT", "Rscript"), "-e", DETECT, path]).split()
    header("adult, 32,561 rows", "s", "ratio", "infinite estimates")
    row("`find_separation`", f"{ours:.2f}", "", infinite(found))
    row("detectseparation", f"{float(theirs):.1f}", f"{float(theirs) / ours:.0f}×", count)


def factor(skew):
    """A factor of 1,000 levels, of which the kth has a share of 1/k^skew, and five numbers."""
    random, n = np.random.default_rng(0), 50_000
    shares = np.arange(1.0, 1001) ** -skew
    levels, X = random.choice(1000, n, p=shares / shares.sum()), random.normal(size=(n, 5))
    score = random.normal(size=1000)[levels] + X @ random.normal(size=5) / 2 - 1
    table = pd.DataFrame(X, columns=list("abcde")).assign(g=pd.Categorical(levels))
    return table.assign(y=(random.logistic(size=n) < score).astype(int))


def against_a_fit(name, skew):
    from scipy import sparse
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import OneHotEncoder

    table = factor(skew)
    levels = OneHotEncoder(drop="first").fit_transform(table[["g"]])
    X = sparse.hstack([table[list("abcde")].to_numpy(), levels], format="csr")

    def fit(most):
        return lambda: LogisticRegression(C=1e4, tol=1e-6, max_iter=most).fit(X, table.y)

    calls = [lambda: rb.find_separation(table), fit(100_000), fit(100)]
    (ours, found), (theirs, fitted), (cut, _) = race(calls, 3)
    _, peak = process([sys.executable, __file__, skew])
    whole = f"{theirs:.1f} ({fitted.n_iter_[0]:,} steps)", f"{theirs / ours:.1f}×"
    row(name, infinite(found), f"{ours:.2f}", f"{peak / 1e6:.0f}", *whole, f"{cut / ours:.1f}×")


def main():
    warnings.filterwarnings("ignore", "lbfgs failed to converge")
    titles = "infinite estimates", "ours, s", "peak MB", "the fit, s", "ratio", "at 100 steps"
    header("50,000 rows, 1,000 levels", *titles)
    against_a_fit("equally common", 0)
    against_a_fit("a long tail", 1)
    adult()


if __name__ == "__main__":
    rb.find_separation(factor(float(sys.argv[1]))) if sys.argv[1:] else main()
