"""Whole processes, from file to saved model. Run: python benchmarks/commands.py"""

import os
import sys
import tempfile
from pathlib import Path

from common import COMMAND, DATA, header, race, row, run, timed, write_csv

RUNS = 7
EXAMPLE = Path(__file__).parents[1] / "examples" / "iris_sepals.csv"

SCRIPT = """
import pickle, sys
import pandas as pd
from sklearn.linear_model import Perceptron
from sklearn.pipeline import make_pipeline
{}
model = make_pipeline(coder, Perceptron()).fit(X, y)
print(model.score(X, y))
pickle.dump(model, open(sys.argv[2], "wb"))
"""
TEXT = """
from sklearn.feature_extraction.text import TfidfVectorizer
table = pd.read_csv(sys.argv[1], sep="\\t", header=None, quoting=3)
X, y, coder = table[1], table[0], TfidfVectorizer(ngram_range=(1, 2))
"""
MIXED = """
from sklearn.compose import make_column_selector as select, make_column_transformer
from sklearn.preprocessing import OneHotEncoder, StandardScaler
X = pd.read_csv(sys.argv[1], header=None, skipinitialspace=True)
y = X.pop(14)
X.columns = X.columns.astype(str)
coder = make_column_transformer(
    (StandardScaler(), select(dtype_include="number")),
    (OneHotEncoder(handle_unknown="ignore"), select(dtype_exclude="number")),
)
"""
NUMERIC = """
from sklearn.preprocessing import StandardScaler
X = pd.read_csv(sys.argv[1])
y, coder = X.pop("y"), StandardScaler()
"""


def main(folder):
    write_csv(large := folder / "large.csv", 10**6, 20)
    write_csv(wide := folder / "wide.csv", 60, 99_999)  # And the label
    header("file to model", "ours, s", "pandas and scikit-learn, s", "ratio")
    for name, path, flags, script in [
        ("SMS spam", DATA / "SMSSpamCollection", ["--label", "1"], TEXT),
        ("adult", DATA / "adult.data.gz", [], MIXED),
        ("1,000,000 × 20 CSV", large, [], NUMERIC),
        ("60 × 100,000 CSV", wide, [], NUMERIC),
    ]:
        commands = (
            [*COMMAND, "train", path, *flags, "--output", folder / "ours"],
            [sys.executable, "-c", SCRIPT.format(script), path, folder / "theirs"],
        )
        run(commands[0])  # This compiles.
        (mine, _), (theirs, _) = race([lambda c=c: run(c) for c in commands], RUNS)
        row(name, f"{mine:.2f}", f"{theirs:.2f}", f"**{theirs / mine:.1f}×**")

    header("command", "s", "first run, compiling, s")
    for words in ["--help"], ["trace", EXAMPLE], ["check", EXAMPLE], ["train", EXAMPLE]:
        cold = os.environ | {"NUMBA_CACHE_DIR": str(folder / words[0])}
        first, _ = timed(lambda w=words, env=cold: run([*COMMAND, *w], env=env))
        ((later, _),) = race([lambda w=words, env=cold: run([*COMMAND, *w], env=env)], RUNS)
        row(
            f"`{words[0]}`",
            f"{later:.2f}",
            f"{first:.1f}" if words[0] == "train" else "",
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
