"""A small run is made in Python and a long one in machine code, so the two must agree."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rosenblatt as rb
from rosenblatt.rule import compiler
from rosenblatt.rule.compiler import compiled

WAYS = {
    "Python": lambda loop, _: np.errstate(all="ignore")(loop.plain),
    "machine code": lambda loop, _: loop,
}
VARIANTS = [
    {},
    {"form": "dual"},
    {"form": "dual", "kernel": "rbf"},
    {"order": "random", "seed": 2**70},
    {"order": "shuffle", "keep": "average"},
    {"order": "batch", "margin": 0.3},
    {"ties": "negative", "rate": 0.1},
    {"multiclass": "joint", "ties": "positive"},
    {"multiclass": "joint", "keep": "average", "margin": 0.1},
]


def outcomes(X, y, **options):
    for way in WAYS.values():
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(compiled, "for_work", way)
            try:
                yield repr(rb.trace(X, y, max_passes=6, **options).to_dict())
            except rb.DataError as error:
                yield str(error)


@pytest.mark.slow
@pytest.mark.parametrize("options", VARIANTS, ids=str)
@settings(max_examples=8)
@given(st.integers(0, 2**32), st.sampled_from([0.1, 1 / 3, 1e-170, 1e160]))
def test_both_ways_make_the_same_run_bit_for_bit(options, seed, unit):
    rng = np.random.default_rng(seed)
    X = rng.integers(-3, 4, (9, rng.integers(1, 20))) * unit
    y = np.arange(9) % (3 if "multiclass" in options else 2)
    in_python, in_machine_code = outcomes(X, y, **options)
    assert in_python == in_machine_code


def test_a_loop_is_compiled_once_it_has_had_enough_work():
    loop = compiled(lambda: None)
    assert loop.for_work(compiler.PENCIL_WORK) is not loop
    assert loop.for_work(1) is loop
