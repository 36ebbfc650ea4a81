"""The quick ways for a core of hundreds of rows must agree with the plain ones."""

from fractions import Fraction

import numpy as np
import pytest
from flint import fmpz_mat
from scipy.optimize import nnls

import rosenblatt as rb
from rosenblatt.core.deadline import Deadline
from rosenblatt.solver import algebra, wolfe_float
from rosenblatt.solver.algebra import lifted
from rosenblatt.solver.wolfe_float import Corral


def as_vectors(equations):
    return [dict(enumerate(column)) for column in zip(*equations, strict=True)]


@pytest.mark.parametrize("bits", [1, 8, 16, 17, 40, 52])
@pytest.mark.parametrize("unknowns", [1, 7, 60])
def test_long_division_in_floats_gives_the_kernel_that_flint_does(bits, unknowns):
    for seed in range(5):
        table = np.random.default_rng(seed).integers(-(2**bits), 2**bits, (unknowns, unknowns + 1))
        table[::3] >>= bits // 2
        if not fmpz_mat(table[:, :-1].tolist()).det():
            continue
        kernel = [int(row[0]) for row in fmpz_mat(table.tolist()).nullspace()[0].tolist()]
        implied = (table[0] - table[-1]).tolist()
        found = lifted([*table.tolist(), implied], Deadline())
        assert found[-1] > 0
        assert [Fraction(x, found[-1]) for x in found] == [Fraction(x, kernel[-1]) for x in kernel]


@pytest.mark.parametrize("fault", ["two kernels", "last is 0", "none", "huge", "wrong answer"])
def test_where_floats_cannot_tell_the_answer_is_still_flints(monkeypatch, fault):
    table = np.random.default_rng(0).integers(-99, 99, (110, 111)).astype(object)
    if fault == "two kernels":
        table[0] = table[1]
    elif fault == "last is 0":
        table[:, 0] = table[:, 1]
    elif fault == "none":
        table = table.T
    elif fault == "huge":
        table[0, 0] = 2**70
    else:
        monkeypatch.setattr(algebra, "lifted", lambda *_: [1] * 111)
    found = algebra.dependence(as_vectors(table), Deadline())
    assert (found is None) if fault == "none" else any(found) and not (table @ found).any()


@pytest.mark.parametrize("scipy_cells", [0, 2**40])
@pytest.mark.parametrize("seed", range(4))
def test_advised_steps_end_at_the_nearest_point(monkeypatch, seed, scipy_cells):
    monkeypatch.setattr(wolfe_float, "LARGE", 5)
    monkeypatch.setattr(wolfe_float, "SCIPY_CELLS", scipy_cells)
    calls, advised = [], Corral._advised_steps
    monkeypatch.setattr(Corral, "_advised_steps", lambda *args: calls.append(1) or advised(*args))
    rng = np.random.default_rng(seed)
    Z = rng.normal(size=(400, 80)) * rng.uniform(0.05, 1, 80)
    rows = np.column_stack([np.ones(400), Z * np.sign(Z @ rng.normal(size=80))[:, None]])
    corral = Corral(1)
    assert corral.approach(rows, np.arange(400), 1e-9, Deadline())
    weights = nnls(rows.T, np.eye(81)[0])[0]
    assert 0 < len(calls) < 30
    assert sorted(corral.members) == np.flatnonzero(weights).tolist()
    assert corral.weights == pytest.approx(weights[corral.members] / weights.sum())


@pytest.mark.parametrize("dtype", [np.int16, np.float32])
def test_a_wide_core_is_proved_without_the_slow_solver(monkeypatch, dtype):
    monkeypatch.setattr(algebra, "_kernel_vector", None)
    rng = np.random.default_rng(0)
    X, y = (rng.normal(size=(900, 160)) * 50).astype(dtype), rng.random(900) < 0.5
    verdict = rb.check(X, y)
    assert (verdict.status, len(verdict.rows)) == ("inseparable", 162)
    assert rb.verify(verdict.certificate, X, y)
