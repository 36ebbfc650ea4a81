"""The jobs that users wait for. Run: python benchmarks/defaults.py [JOB ...]

The jobs are small, classes, csv, text and start.
"""

import os
import sys
import tempfile
import warnings
from functools import partial
from itertools import count
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from common import COMMAND, header, imbalanced, keel, polarity, process, race, row, run, write_csv
from sklearn.svm import SVC, LinearSVC

import rosenblatt as rb

HERE = Path(__file__).parent
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}

CLASSES = """
from common import fashion, race
from sklearn.linear_model import Perceptron
from speed import ours
X, y = fashion()
models = ours(5, True).fit(X, y), Perceptron(max_iter=5, tol=None)
print(*(t for t, _ in race([lambda m=m: m.fit(X, y) for m in models], 5)))
"""
READERS = {
    "lazily": "pl.scan_csv(sys.argv[1]).cast(pl.Float32){}.collect()",
    "with `read_csv`": "pl.read_csv(sys.argv[1]){}.cast(pl.Float32)",
}
TRAIN = """
import pickle, sys
import polars as pl
from sklearn.linear_model import Perceptron
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
table = {}
X, y = table.drop("y").to_numpy(), table["y"].cast(pl.Int8).to_numpy()
model = make_pipeline(StandardScaler(copy=False), Perceptron()).fit(X, y)
pickle.dump(model, open(sys.argv[2], "wb"))
"""
PREDICT = """
import pickle, sys
import polars as pl
model = pickle.load(open(sys.argv[2], "rb"))
X = {}.to_numpy()
pl.DataFrame(dict(prediction=model.predict(X))).write_csv(sys.argv[3])
"""
FASTTEXT = """
import sys, fasttext
model = fasttext.train_supervised(sys.argv[1], dim=int(sys.argv[3]), wordNgrams=2, thread=2)
model.save_model(sys.argv[2])
"""


def python(script, *arguments, **environment):
    return run([sys.executable, "-c", script, *arguments], cwd=HERE, env=os.environ | environment)


def show(job, peer, mine, theirs, note=""):
    ratio = f"{theirs / mine:.{1 if theirs > mine else 2}f}"
    row(job, peer, f"{mine:.3g}", f"{theirs:.3g}", f"**{ratio}×**{note}")


def small(_):
    usual, rare = ([folds[0][:2] for _, folds in keel(names)] for names in (None, imbalanced()))
    for kind, tables, *models in [
        ("KEEL", usual, rb.Perceptron(), LinearSVC()),
        ("KEEL", usual, rb.KernelPerceptron(), SVC()),
        ("imbalanced KEEL", rare, rb.KernelPerceptron(), SVC()),
    ]:
        models[0].fit(*tables[0])  # This compiles.
        races = [race([lambda m=m, x=x: m.fit(*x) for m in models], 9) for x in tables]
        times = [(mine, theirs) for (mine, _), (theirs, _) in races]
        ratios = [theirs / mine for mine, theirs in times]
        lost = sum(ratio < 1 for ratio in ratios)
        show(
            f"`{models[0]}.fit` on {len(tables)} {kind} sets",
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
    write_csv(table, 1_620_000, 50)
    for job, words, script, cut in [
        ("a saved model", ["train", table, "--output", model], TRAIN, ""),
        ("predictions", ["predict", model, table, "--output", answers], PREDICT, '.drop("y")'),
    ]:
        _, peak = process([*COMMAND, *words])  # This compiles.
        scripts = [script.format(reader.format(cut)) for reader in READERS.values()]
        peers = [partial(python, code, table, other, answers) for code in scripts]
        (mine, _), *others = race([partial(run, [*COMMAND, *words]), *peers], 5)
        for name, (theirs, _) in zip(READERS, others, strict=True):
            what = f"a {table.stat().st_size / 1e6:.0f} MB numeric CSV to {job}"
            show(
                what,
                f"Polars {name}, a scaler and scikit-learn's `Perceptron`",
                mine,
                theirs,
                _in(peak),
            )


def _in(peak):
    return f", in {peak / 1e6:.0f} MB"


def write_texts(table, lines, n=400_000, length=30):
    """Each text draws its words at random from the film reviews of its own class."""
    (reviews, sides), rng = polarity(), np.random.default_rng(0)
    pools = [np.array(" ".join(reviews[sides == k]).split(), object) for k in (0, 1)]
    pools = [pool[[word.isalpha() and word.isascii() for word in pool]] for pool in pools]
    texts = [(" ".join(rng.choice(pools[k], length)), k) for k in rng.integers(2, size=n)]
    table.write_text("text,label\n" + "".join(f"{words},{k}\n" for words, k in texts))
    lines.write_text("".join(f"__label__{k} {words}\n" for words, k in texts))


def text(folder):
    write_texts(table := folder / "texts.csv", lines := folder / "texts.txt")
    command = [*COMMAND, "train", table, "--expand", "none", "--output", folder / "ours"]
    run(command)  # This compiles.
    _, peak = process(command)
    sizes = 100, 10  # Its default, and that of its paper
    peers = [partial(python, FASTTEXT, lines, folder / "theirs", size) for size in sizes]
    (mine, _), *others = race([partial(run, command), *peers], 3)
    for size, (theirs, _) in zip(sizes, others, strict=True):
        job = "400,000 texts of 30 words to a saved model, with `--expand none`"
        show(
            job, f"fastText with word pairs, two threads and `dim={size}`", mine, theirs, _in(peak)
        )


def start(folder):
    command = [*COMMAND, "trace", HERE.parent / "examples" / "three_points.csv"]
    empty = (os.environ | {"NUMBA_CACHE_DIR": str(folder / f"cache {k}")} for k in count())
    calls = lambda: run(command, env=next(empty)), partial(python, "import numpy")
    (mine, _), (theirs, _) = race(calls, 21)
    show("`trace` on the three points, each time as a first run", "`import numpy`", mine, theirs)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    jobs = {job.__name__: job for job in (small, classes, csv, text, start)}
    header("job", "peer", "ours, s", "theirs, s", "ratio")
    with tempfile.TemporaryDirectory() as name:
        for job in sys.argv[1:] or jobs:
            jobs[job](Path(name))
