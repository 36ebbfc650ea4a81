"""Other perceptrons. Each returns its seconds for the whole job and its accuracy, or None.

None of them shuffles, so each has the rows in order, which is its quicker case. Where the whole
job would take many minutes, a part is timed and the time is scaled up.
"""

import tempfile
from pathlib import Path

import numpy as np
from common import timed
from scipy import sparse

MOST_PASSES = 20


def _pairs(X):
    X = sparse.csr_array(X)
    spans = map(slice, X.indptr, X.indptr[1:])
    return [dict(zip(X.indices[s].tolist(), X.data[s].tolist(), strict=True)) for s in spans]


def _first_rows(X, y, values):
    count = max(1, values * X.shape[0] // X.size)
    return _pairs(X[:count]), y[:count].tolist()


def mlpack(X, y, passes):
    """Dense float64 only. The conversion is not timed."""
    import mlpack

    if sparse.issparse(X):
        return None
    X, made = X.astype(float), min(passes, MOST_PASSES)
    seconds, result = timed(lambda: mlpack.perceptron(training=X, labels=y, max_iterations=made))
    found = mlpack.perceptron(input_model=result["output_model"], test=X)["predictions"]
    return seconds * passes / made, np.mean(found == y)


def vowpal_wabbit(X, y, passes):
    """Plain gradient steps on the hinge loss, from its own binary cache, made beforehand."""
    from vowpalwabbit import Workspace

    rows, labels = _first_rows(X, y, 10**7)
    k, made = len(set(labels)), min(passes, MOST_PASSES)
    labels = [label + 1 if k > 2 else 2 * label - 1 for label in labels]
    lines = [" ".join(f"{j}:{x:.6g}" for j, x in row.items()) for row in rows]
    with tempfile.TemporaryDirectory() as folder:
        text, cache, model = (Path(folder, name) for name in ("rows", "cache", "model"))
        text.write_text("".join(f"{a} | {b}\n" for a, b in zip(labels, lines, strict=True)))
        options = f"--quiet --sgd --loss_function hinge --holdout_off -b 19 --cache_file {cache} "
        options += f"--oaa {k}" if k > 2 else "--binary"
        Workspace(f"{options} -d {text}").finish()
        seconds, _ = timed(
            lambda: Workspace(f"{options} -d {text} --passes {made} -f {model}").finish()
        )
        trained = Workspace(f"--quiet -t -i {model}")
        right = [trained.predict(f"| {b}") == a for a, b in zip(labels[:5000], lines, strict=False)]
    return seconds * passes / made * X.shape[0] / len(rows), np.mean(right)


def river(X, y, passes):
    """One Python call for each row. Making its dicts is not timed."""
    from river import linear_model, multiclass

    rows, labels = _first_rows(X, y, 10**6)
    model, made = linear_model.Perceptron(), min(passes, 5)
    if len(set(labels)) > 2:
        model = multiclass.OneVsRestClassifier(model)
    examples = list(zip(rows, labels, strict=True))
    seconds, _ = timed(lambda: [model.learn_one(x, label) for x, label in examples * made])
    right = [model.predict_one(x) == label for x, label in examples]
    return seconds * passes / made * X.shape[0] / len(rows), np.mean(right)
