"""The jobs that users wait for. Run: python benchmarks/defaults.py [JOB ...]

The jobs are small, classes, csv and proof. The last needs this repository's history.
"""

import os
import sys
import tempfile
import warnings
from pathlib import Path
from statistics import geometric_mean, median

from common import COMMAND, header, keel, race, row, run, write_csv
from sklearn.svm import SVC, LinearSVC

import rosenblatt as rb

HERE = Path(__file__).parent
RELEASE_1 = "2c393ae"
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}

CLASSES = """
from common import fashion, race
from sklearn.linear_model import Perceptron
from speed import ours
X, y = fashion()
models = ours(5, True).fit(X, y), Perceptron(max_iter=5, tol=None)
print(*(t for t, _ in race([lambda m=m: m.fit(X, y) for m in models], 5)))
"""
TRAIN = """
import pickle, sys
import polars as pl
from sklearn.linear_model import Perceptron
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
table = pl.read_csv(sys.argv[1])
X, y = table.drop("y").to_numpy(), table["y"].to_numpy()
model = make_pipeline(StandardScaler(), Perceptron()).fit(X, y)
pickle.dump(model, open(sys.argv[2], "wb"))
"""
PREDICT = """
import pickle, sys
import polars as pl
model = pickle.load(open(sys.argv[1], "rb"))
X = pl.read_csv(sys.argv[2]).drop("y").to_numpy()
pl.DataFrame({"prediction": model.predict(X)}).write_csv(sys.argv[3])
"""
PROOF = """
import sys
from common import timed
from proofs import fashion_pair, rb
X, y = fashion_pair(*map(int, sys.argv[1:]))
check = rb.check
seconds, certificate = timed(lambda: check(X, y).certificate)
assert rb.verify(certificate, X, y)
print(seconds)
"""


def python(script, *arguments, **environment):
    return run([sys.executable, "-c", script, *arguments], cwd=HERE, env=os.environ | environment)


def show(job, peer, mine, theirs, note=""):
    row(job, peer, f"{mine:.3g}", f"{theirs:.3g}", f"**{theirs / mine:.1f}×**{note}")


def small(_):
    tables = [folds[0][:2] for _, folds in keel()]
    for models in (rb.Perceptron(), LinearSVC()), (rb.KernelPerceptron(), SVC()):
        models[0].fit(*tables[0])  # This compiles.
        races = [race([lambda m=m, x=x: m.fit(*x) for m in models], 9) for x in tables]
        times = [(mine, theirs) for (mine, _), (theirs, _) in races]
        ratios = [theirs / mine for mine, theirs in times]
        lost = sum(ratio < 1 for ratio in ratios)
        show(
            f"`{models[0]}.fit` on {len(tables)} KEEL sets",
            f"`{type(models[1]).__name__}`",
            *map(geometric_mean, zip(*times, strict=True)),
            f"; slower on {lost}, from {min(ratios):.2f}× to {max(ratios):.0f}×",
        )


def classes(_):
    for name, environment in ("AVX2", AVX2), ("all that the processor has", {}):
        times = map(float, python(CLASSES, **environment).split())
        job = f"Fashion-MNIST, ten classes, five classic passes, with {name}"
        show(job, "scikit-learn's `Perceptron`", *times)


def csv(folder):
    table, model, other, answers = (folder / x for x in ("table.csv", "ours", "theirs", "answers"))
    write_csv(table, 1_880_000, 50)
    peer = "Polars, a scaler and scikit-learn's `Perceptron`"
    for job, words, script in [
        ("a saved model", ["train", table], [TRAIN, table, other]),
        ("a file of predictions", ["predict", model, table], [PREDICT, other, table, answers]),
    ]:
        command = [*COMMAND, *words, "--output", model if words[0] == "train" else answers]
        run(command)  # This compiles.
        (mine, _), (theirs, _) = race([lambda c=command: run(c), lambda s=script: python(*s)], 5)
        show(f"a {table.stat().st_size / 1e6:.0f} MB numeric CSV to {job}", peer, mine, theirs)


def proof(folder):
    run(["git", "archive", "--output", folder / "old.tar", RELEASE_1, "src"], cwd=HERE.parent)
    run(["tar", "-xf", "old.tar"], cwd=folder)
    sides = {}, {"PYTHONPATH": str(folder / "src")}
    for pair in (0, 6), (2, 4), (5, 7):
        rounds = [[float(python(PROOF, *pair, **side)) for side in sides] for _ in range(3)]
        job = "Fashion-MNIST, {} against {}: inseparable, with its certificate".format(*pair)
        show(job, "release 1", *map(median, zip(*rounds, strict=True)))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    jobs = {job.__name__: job for job in (small, classes, csv, proof)}
    header("job", "peer", "ours, s", "theirs, s", "ratio")
    with tempfile.TemporaryDirectory() as name:
        for job in sys.argv[1:] or jobs:
            jobs[job](Path(name))
