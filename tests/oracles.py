"""Plain loops and small readers that share no code with the package."""

import csv
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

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


def blobs(n, d, classes=2, spread=1.0, seed=0):
    """Gaussian classes around random centres."""
    rng = np.random.default_rng(seed)
    y = np.arange(n) % classes
    return rng.normal(size=(classes, d))[y] + spread * rng.normal(size=(n, d)), y


def to_csv(X, y):
    header = ",".join(f"x{j}" for j in range(len(X[0]))) + ",y\n"
    rows = zip(np.asarray(X).tolist(), np.asarray(y).tolist(), strict=True)
    return header + "".join(f"{','.join(map(str, x))},{label}\n" for x, label in rows)


@st.composite
def integer_problems(draw, classes=(-1, 1)):
    """Small whole numbers, on which floats are exact. Every class is present."""
    d, n = draw(st.integers(1, 4)), draw(st.integers(len(classes), 9))
    row = st.lists(st.integers(-5, 5), min_size=d, max_size=d)
    rest = st.lists(st.sampled_from(classes), min_size=n - len(classes), max_size=n - len(classes))
    y = draw(st.permutations([*classes, *draw(rest)]))
    return draw(st.lists(row, min_size=n, max_size=n)), y


def customers(n, seed=0, classes=2):
    """A table of numbers and a category with gaps. With two classes, one row in seven says yes."""
    import pandas as pd

    rng = np.random.default_rng(seed)
    age, spend = rng.normal(40, 10, n).round(), rng.normal(900, 300, n).round(2)
    town = rng.choice(["Aden", "Baku", "Cork"], n)
    pull = (age - 40) / 7 - (spend - 900) / 400 + (town == "Cork") + rng.logistic(size=n)
    y = np.where(pull > 3, "yes", "no")
    y = y if classes == 2 else np.where(pull < -1, "never", y)
    table = pd.DataFrame({"age": age, "spend": spend, "town": town, "buys": y})
    return table.mask((rng.random(table.shape) < 0.03) & (table.columns != "buys"))


def with_many_levels(n, seed):
    """One row in four is positive. The levels tell nothing, and each has a few rows."""
    import pandas as pd

    rng = np.random.default_rng(seed)
    x, level = rng.normal(size=n), rng.integers(1500, size=n)
    y = rng.random(n) < 1 / (1 + np.exp(1.3 - 0.5 * x))
    return pd.DataFrame({"x": x, "level": pd.Categorical(level), "y": y})


def patients(n, seed=0, classes=2):
    """A table that calls for a curve, a flag for missing cells, codes and a pair."""
    import pandas as pd

    rng = np.random.default_rng(seed)
    age, dose, noise = rng.uniform(20, 80, n).round(), rng.normal(5, 1, n), rng.normal(size=n)
    weight, clinic = rng.normal(70, 9, n), rng.integers(100, 130, n)
    drug, unweighed = rng.choice(["old", "new"], n), rng.random(n) < 0.2
    pull = ((age - 50) / 15) ** 2 - 2 + 2 * unweighed + 1.5 * np.sin(7.0 * clinic**2)
    pull += 1.5 * (dose - 5) * np.where(drug == "new", 1, -1) + rng.logistic(size=n) / 2
    state = np.where(pull > 0, "ill", np.where((pull < -2) & (classes > 2), "best", "fine"))
    columns = {"age": age, "dose": dose, "noise": noise, "clinic": clinic, "drug": drug}
    return pd.DataFrame(columns | {"weight": np.where(unweighed, np.nan, weight), "state": state})


def bookings(n, seed=0):
    """A table whose label follows a date's weekday and hour, and the ending of a name."""
    import pandas as pd

    rng = np.random.default_rng(seed)
    when = pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 700 * 1440, n), "min")
    endings = rng.choice(["ov", "son", "ini"], n)
    stems = map("".join, rng.choice(list("bdgklmraeu"), (n, 6)))
    guests = [stem.title() + ending for stem, ending in zip(stems, endings, strict=True)]
    pull = 3 * (when.day_of_week >= 5) + 3 * (when.hour >= 18) + 3 * (endings == "ov") - 2.5
    late = np.where(pull + rng.logistic(size=n) / 3 > 0, "yes", "no")
    return pd.DataFrame({"x": rng.normal(size=n), "when": when, "guest": guests, "late": late})
