"""A new kind of rows can vary the rule, with no change to the rule itself."""

import json
import os
import subprocess
import sys
from typing import NamedTuple

import numba
import numpy as np
from oracles import score

from rosenblatt.rule.classifiers import Linear
from rosenblatt.rule.rows import dot
from rosenblatt.rule.settings import Settings
from rosenblatt.rule.state import Learner, Rule, empty_log
from rosenblatt.rule.sweep import sweep


class BoundedAndDecaying(NamedTuple):
    X: np.ndarray
    room: np.ndarray

    def score(self, w, i):
        return dot(w, self.X[i])

    def add(self, w, i, step):
        for j in range(len(w)):
            w[j] += step * self.X[i, j]

    def allow(self, i, rate):
        rate = min(rate, self.room[i])
        self.room[i] -= rate
        return rate

    def shrink(self, w):
        for j in range(len(w)):
            w[j] *= 0.875


def test_a_bound_and_a_penalty_plug_in_and_the_log_holds_the_steps_taken():
    rng = np.random.default_rng(0)
    X, y = rng.integers(-3, 4, (12, 3)).astype(float), rng.choice([-1, 1], 12)
    order = np.tile(np.arange(12), 6)
    w, b, room, steps = np.zeros(3), 0.0, [1.5] * 12, []
    for i in order:
        wrong = y[i] * score(w, b, X[i]) <= 0
        w *= 0.875
        if wrong and (rate := min(1, room[i])):
            w, b, room[i] = w + rate * y[i] * X[i], b + rate * y[i], room[i] - rate
            steps.append((i, rate * y[i]))

    learner = Learner.start(Rule(1.0, 0.0, 1.0), Linear.zeros(2, 3, float), False, Settings())
    rows, log = BoundedAndDecaying(X, np.full(12, 1.5)), empty_log(len(order) + 1)
    data = rows, (y > 0).astype(int), np.zeros(0), order, np.arange(1)
    uncached = numba.njit(sweep.plain)
    _, updates = uncached(*data, learner.rule, learner.state, np.zeros((1, 3)), log, None)
    assert log[["row", "step"]][:updates].tolist() == steps
    assert {abs(step) for _, step in steps} == {1, 0.5}
    assert (learner.state.w[0].tolist(), learner.state.b[0]) == (w.tolist(), b)


FIT = """
import json, numpy as np, rosenblatt as rb
rng = np.random.default_rng(0)
X, y = rng.integers(-3, 4, (600, 19)) / 10, rng.integers(2, size=600)
print(json.dumps(rb.trace(X, y, max_passes=9).weights.tolist()))
"""
PUBLIC_ONLY = """
from rosenblatt.rule import numba_internals
numba_internals.FunctionCache = numba_internals.CPUTargetOptions = None
numba_internals.has_avx512 = lambda context: False
assert numba_internals.quick_options() == {}
"""


def test_numbas_public_interface_alone_gives_the_same_weights(tmp_path):
    def weights(code, **environment):
        command = [sys.executable, "-c", code]
        done = subprocess.run(
            command, capture_output=True, check=True, env=os.environ | environment
        )
        return json.loads(done.stdout)

    usual = weights(FIT)
    for _ in "compiled", "cached":
        assert weights(PUBLIC_ONLY + FIT, NUMBA_CACHE_DIR=str(tmp_path)) == usual
