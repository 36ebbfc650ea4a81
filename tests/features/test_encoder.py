"""Every road from a table to a matrix gives the same features, and a new term needs no more."""

from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rosenblatt as rb
from rosenblatt.core.arrays import Array, dense
from rosenblatt.features import encoder
from rosenblatt.features.samples import read_sample
from rosenblatt.features.terms.base import Term, no_floats
from rosenblatt.io.options import Reading
from rosenblatt.training.storage import models

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")

N = 6
NUMBERS = st.lists(st.integers(-30, 30).map(lambda k: f"{k / 10}"), min_size=N, max_size=N)
LEVELS = st.lists(st.sampled_from(["red", "green", "blue"]), min_size=N, max_size=N)


def by_hand(columns):
    """The exact features, by name, in the order of the table."""
    features = {}
    for name, cells in columns.items():
        if cells[0].isalpha():
            features |= {f"{name}={x}": [int(x == y) for y in cells] for x in sorted(set(cells))}
        else:
            features[name] = list(map(Fraction, cells))
    return features


@settings(max_examples=60)
@given(st.lists(NUMBERS | LEVELS, min_size=1, max_size=5), st.booleans())
def test_the_exact_matrix_and_the_trained_one_are_those_made_by_hand(drawn, sparse):
    columns = {f"c{j}": cells for j, cells in enumerate(drawn)}
    table, wanted = columns | {"y": ["a", "b"] * (N // 2)}, by_hand(columns)
    with pytest.MonkeyPatch.context() as patch:
        if sparse:
            patch.setattr(encoder, "MAX_DENSE_ZEROS", 0)
            patch.setattr(encoder, "MAX_DENSE_FEATURES", 0)
        matrix = read_sample(table, None, Reading()).whole().matrix
        model = rb.train(table, max_passes=3)
        scores = model.scores(columns)
    assert list(matrix.names) == list(wanted)
    assert matrix.fractions().T.tolist() == list(wanted.values())
    assert dense(matrix.values).T.tolist() == [list(map(float, x)) for x in wanted.values()]
    X = np.array([wanted[name] for name in model.features], float).T
    assert sorted(model.features) == sorted(wanted)
    assert scores == pytest.approx(X @ model.weights + model.bias, abs=1e-3)


def test_columns_whose_names_would_clash_stay_apart(write):
    path = write("c,c,c (2),y\n" + "a,p,u,0\nb,p,v,1\na,q,v,0\nb,q,u,1\n")
    model = rb.train(path)
    assert [name[:-2] for name in model.features[::2]] == ["c", "c (2)", "c (2) (2)"]
    assert model.predict(path).tolist() == [0, 1, 0, 1]


def test_two_columns_of_one_name_each_have_their_gaps():
    frame = pd.DataFrame([[1, 1], [np.nan, 2], [3, np.nan], [4, 4], [5, 1]], columns=["x", "x"])
    assert rb.check(frame, [0, 0, 1, 1, 1], drop_incomplete=True).n_rows == 3


@dataclass(frozen=True, eq=False)
class Distances(Term):
    """How far each number is from its mean."""

    means: Array = field(default_factory=no_floats)

    kind = "distances"
    reads = ("numeric",)

    @classmethod
    def for_table(cls, schema, options):
        return [cls(schema.names_of("numeric")[:1])]

    @property
    def names(self):
        return [f"|{name}|" for name in self.columns]

    def measure(self, part, training):
        return part.numbers_of(self.columns)[:, training].sum(axis=1)

    def learned(self, stats, n_rows):
        return replace(self, means=stats / n_rows)

    def floats(self, part):
        return abs(part.numbers_of(self.columns).T - self.means)

    def onnx(self, graph, w):
        moved = graph.node("Sub", graph.numbers(self.columns), self.means)
        return graph.node("MatMul", graph.node("Abs", moved), w)


@pytest.mark.parametrize("categories", [{}, {"c": ["p", "q"] * 100}])
def test_a_term_is_one_class_that_trains_resumes_saves_and_exports(
    categories, monkeypatch, tmp_path
):
    onnxruntime = pytest.importorskip("onnxruntime", reason="it has no build for this Python")
    for module in encoder, models:
        monkeypatch.setattr(module, "TERMS", (*module.TERMS, Distances))
    x, z = np.random.default_rng(0).uniform(-2, 2, (2, 200))
    rows = pd.DataFrame({"x": x + 5, "z": z, **categories})
    table = rows.assign(y=(abs(x) > 1) ^ (np.arange(200) == 0))  # With one wrong label

    first = rb.train(table[:150], cv=2)
    assert first.metrics["accuracy"] > 0.9  # No line can do this.
    assert first.train_accuracy < 1 and "check" not in str(first) and "(proved)" not in str(first)
    rb.save(first, tmp_path / "m")
    model = rb.train(table[150:], resume=tmp_path / "m")
    assert model.features[-1] == "|x|" and model.explain(rows.assign(x=9)[:1])[0][0][0] == "x"

    session = onnxruntime.InferenceSession(rb.to_onnx(model, dtype="float64").SerializeToString())
    by_column = {name: rows[[name]].to_numpy() for name in rows}
    (scores,) = session.run(["scores"], by_column if categories else {"X": rows.to_numpy()})
    assert scores[:, 0] == pytest.approx(model.scores(rows), abs=1e-3)
