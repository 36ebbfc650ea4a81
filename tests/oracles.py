"""Plain loops and small readers that share no code with the package."""

import csv
from pathlib import Path

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
FIXTURES = ROOT / "tests" / "fixtures"

GRID = [[0, 0], [0, 1], [1, 0], [1, 1]]
AND = [-1, -1, -1, 1]
THREE_POINTS = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]


def read_example(name, number=float):
    with open(EXAMPLES / name, newline="") as stream:
        rows = list(csv.reader(stream))[1:]
    return [[number(x) for x in row[:-1]] for row in rows], [int(row[-1]) for row in rows]


def score(w, b, x):
    total = 0
    for weight, value in zip(w, x, strict=True):
        total += weight * value
    return total + b


def naive_perceptron(X, y, passes, rate=1, start=None, intercept=True, margin=0, bias_step=1):
    """Returns the weights, the bias, the row of each update and the state after each visit."""
    *w, b = start or [0] * (len(X[0]) + 1)
    updated, history = [], []
    for _ in range(passes):
        before = len(updated)
        for i, (x, sign) in enumerate(zip(X, y, strict=True)):
            if sign * score(w, b, x) <= margin:
                w = [weight + rate * sign * value for weight, value in zip(w, x, strict=True)]
                b += rate * sign * intercept * bias_step
                updated.append(i)
            history.append((w, b))
        if len(updated) == before:
            break
    return w, b, updated, history
