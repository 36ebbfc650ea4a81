"""Random sequences of calls on an estimator, against a naive loop that follows along."""

import pickle
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from oracles import naive_perceptron
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

import rosenblatt as rb

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

SMALL = st.integers(-4, 4)
LAYOUTS = st.sampled_from([np.array, sparse.csr_array, list])
XOR = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), [-1, 1, 1, -1]


def batches(width):
    def labelled(rows):
        rest = st.lists(st.sampled_from([-1, 1]), min_size=len(rows) - 2, max_size=len(rows) - 2)
        return rest.map(lambda labels: (rows, [-1, 1, *labels]))

    row = st.lists(SMALL, min_size=width, max_size=width)
    return st.lists(row, min_size=2, max_size=6).flatmap(labelled)


class Calls(RuleBasedStateMachine):
    """`last` is where the naive loop stands, and `seen` its weights after each visit so far."""

    @initialize(keep=st.sampled_from(["last", "average", "vote"]))
    def begin(self, keep):
        self.model = rb.Perceptron(keep=keep, margin=0, shuffle=False, tol=None, max_iter=1)
        self.last, self.seen = None, []

    def follow(self, X, y, afresh):
        if afresh:
            self.last, self.seen = None, []
        w, b, _, history = naive_perceptron(X, y, 1, start=self.last)
        self.last, self.seen = [*w, b], self.seen + [[*w, b] for w, b in history]

    def kept(self):
        averaged = self.model.keep != "last" and self.seen
        return np.mean(self.seen, axis=0) if averaged else np.array(self.last, float)

    def width(self, data):
        return len(self.last) - 1 if self.last else data.draw(st.integers(1, 3))

    @rule(data=st.data(), layout=LAYOUTS, warm=st.booleans())
    def fit(self, data, layout, warm):
        X, y = data.draw(batches(self.width(data) if warm else data.draw(st.integers(1, 3))))
        self.model.set_params(warm_start=warm).fit(layout(X), y)
        self.follow(X, y, afresh=not warm)

    @rule(data=st.data(), layout=LAYOUTS)
    def partial_fit(self, data, layout):
        X, y = data.draw(batches(self.width(data)))
        self.model.partial_fit(layout(X), y, classes=[-1, 1])
        self.follow(X, y, afresh=False)

    @precondition(lambda self: self.last)
    @rule(data=st.data(), in_place=st.booleans())
    def assign(self, data, in_place):
        *w, b = new = data.draw(st.lists(SMALL, min_size=len(self.last), max_size=len(self.last)))
        if np.allclose(new[:-1], self.kept()[:-1]):
            return
        if self.model.keep == "vote":
            with pytest.raises(ValueError, match=r"read-only|vote"):
                self.set(w, b, in_place)
        else:
            self.set(w, b, in_place)
            self.last, self.seen = new, []

    def set(self, w, b, in_place):
        if in_place:
            self.model.coef_[0, :], self.model.intercept_[0] = w, b
        else:
            self.model.coef_, self.model.intercept_ = [w], b

    @precondition(lambda self: self.last)
    @rule()
    def assign_what_it_has(self):
        self.model.intercept_, self.model.coef_ = self.model.intercept_, self.model.coef_

    @rule(fault=st.sampled_from(range(7)))
    def fail(self, fault):
        model, width = self.model, len(self.last or "www") - 1
        wide, nan = sparse.csr_array((2, 10**5)), np.array([[1] * width, [np.nan] * width])
        calls = [
            lambda: model.fit(wide, [1, 1]),
            lambda: model.fit(np.array([[1, 2, 3, 4], [1, 2, 3, np.nan]]), [5, 6]),
            lambda: model.partial_fit(nan, [-1, 1], classes=[-1, 1]),
            lambda: model.partial_fit(np.ones((1, width)), [7], classes=[-1, 1]),
            lambda: model.partial_fit(wide, [-1, 1]),
            lambda: model.fit(*XOR, coef_init=[1, 2, 3, 4, 5]),
            lambda: model.fit(*XOR),  # Its warning is an error here.
        ]
        before = dict(vars(model))
        with warnings.catch_warnings(), pytest.raises((rb.DataError, ConvergenceWarning)):
            warnings.simplefilter("error", ConvergenceWarning)
            calls[fault]()
        assert vars(model).keys() == before.keys()
        assert all(value is before[name] for name, value in vars(model).items())

    @precondition(lambda self: self.last)
    @rule()
    def save_and_load(self):
        with tempfile.TemporaryDirectory() as folder:
            rb.save(self.model, Path(folder) / "model")
            self.model = rb.load(Path(folder) / "model")

    @rule()
    def pickle(self):
        self.model = pickle.loads(pickle.dumps(self.model))

    @invariant()
    def it_is_the_naive_loops_model(self):
        assert (
            hasattr(self.model, "coef_") == hasattr(self.model, "n_features_in_") == bool(self.last)
        )
        if self.last:
            found = [*self.model.coef_[0], *self.model.intercept_]
            assert found == pytest.approx(self.kept(), abs=1e-9)
            x = [1.25] * (len(self.last) - 1)
            scores = np.array(self.seen if self.model.keep == "vote" else [self.kept()]) @ [*x, 1]
            want = np.where(scores >= 0, 1, -1).mean() if self.model.keep == "vote" else scores[0]
            assert self.model.decision_function([x])[0] == pytest.approx(want, abs=1e-9)


TestCalls = Calls.TestCase
TestCalls.settings = settings(max_examples=120, stateful_step_count=14)
