"""Each variant of `trace` against a plain loop, on whole numbers."""

import math
from fractions import Fraction
from itertools import cycle, islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import THREE_POINTS, integer_problems, naive_perceptron, score

import rosenblatt as rb

XOR = rb.example("xor")
TIES = st.sampled_from(["mistake", "positive", "negative"])
FORMS = st.sampled_from(["primal", "dual"])


def is_wrong(value, sign, ties):
    return (
        sign * value < 0 if value else {"mistake": 0, "positive": 1, "negative": -1}[ties] != sign
    )


def loop(X, y, visits, ties="mistake", most=math.inf):
    """The row of each update, and the state at the start and after each visit."""
    rows, states = [], [[0] * (len(X[0]) + 1)]
    for i in visits:
        if len(rows) == most:
            break
        *w, b = state = states[-1]
        if is_wrong(score(w, b, X[i]), y[i], ties):
            state = [a + y[i] * x for a, x in zip(state, [*X[i], 1], strict=True)]
            rows.append(i)
        states.append(state)
    return rows, states


def passes(run, order):
    return list(order) * run.passes


def state_of(run):
    return [*run.weights.tolist(), run.bias]


@given(integer_problems(), TIES, FORMS, st.booleans(), st.integers(1, 12))
def test_a_tie_rule_and_a_limit_on_updates(problem, ties, form, exact, most):
    X, y = problem
    run = rb.trace(X, y, form, ties=ties, exact=exact, max_updates=most)
    rows, states = loop(X, y, passes(run, range(len(y))), ties, most)
    assert (run.rows.tolist(), state_of(run)) == (rows, states[-1])
    *w, b = states[-1]
    wrong = [i for i, x in enumerate(X) if is_wrong(score(w, b, x), y[i], ties)]
    assert run.misclassified == wrong and run.converged == (not wrong)
    assert run.stop_reason != "limit" or run.updates == most
    if ties != "mistake":
        assert np.flatnonzero(run.predict(X) != y).tolist() == wrong


@given(integer_problems(), TIES, FORMS, st.integers(1, 30))
def test_the_pocket_is_the_earliest_state_with_the_fewest_mistakes(problem, ties, form, most):
    X, y = problem
    run = rb.trace(X, y, form, ties=ties, keep="pocket", max_updates=most)
    _, states = loop(X, y, passes(run, range(len(y))), ties, most)

    def mistakes(state):
        return sum(
            is_wrong(score(state[:-1], state[-1], x), s, ties) for x, s in zip(X, y, strict=True)
        )

    best = min(states, key=mistakes)
    assert (state_of(run), len(run.misclassified)) == (best, mistakes(best))
    assert run.last.numbers == states[-1]


@given(integer_problems(), FORMS, st.integers(1, 30))
def test_the_average_is_over_the_states_after_each_visit(problem, form, most):
    X, y = problem
    run = rb.trace(X, y, form, keep="average", max_updates=most, exact=True)
    states = loop(X, y, passes(run, range(len(y))), most=most)[1][1:]
    assert state_of(run) == [Fraction(sum(x), len(states)) for x in zip(*states, strict=True)]


def test_a_pocket_that_would_cycle_is_the_best_of_the_endless_run():
    X, y = rb.example("outlier")
    run = rb.trace(X, y, keep="pocket", max_updates=10**6)
    states = loop(X.tolist(), y.tolist(), islice(cycle(range(len(y))), 20_000))[1]
    assert run.stop_reason == "cycle"
    assert len(run.misclassified) == min((y * (X @ s[:-1] + s[-1]) <= 0).sum() for s in states)


@given(integer_problems(), st.sampled_from(["poly", "rbf"]), st.integers(1, 4), TIES)
def test_a_kernel(problem, kernel, degree, ties):
    X, y = problem
    gamma, exact = Fraction(1, 3), kernel == "poly"

    def k(a, b):
        if exact:
            return (gamma * score(a, 0, b) + 1) ** degree
        return math.exp(-float(gamma) * sum((p - q) ** 2 for p, q in zip(a, b, strict=True)))

    run = rb.trace(
        X, y, kernel=kernel, degree=degree, gamma=gamma, exact=exact, ties=ties, max_passes=5
    )
    signed, b, rows = [0] * len(y), 0, []
    for i in passes(run, range(len(y))):
        if is_wrong(score(signed, b, [k(x, X[i]) for x in X]), y[i], ties):
            signed[i], b, rows = signed[i] + y[i], b + y[i], [*rows, i]
    assert (run.rows.tolist(), run.alpha.tolist(), run.bias) == (rows, [*map(abs, signed)], b)
    new = [2] * len(X[0])
    assert run.scores([new])[0] == pytest.approx(score(signed, b, [k(x, new) for x in X]))


@given(integer_problems((0, 1, 2)), TIES, st.booleans(), st.booleans(), st.data())
def test_the_joint_rule(problem, ties, exact, intercept, data):
    X, y = problem
    line = st.lists(st.integers(-2, 2), min_size=len(X[0]), max_size=len(X[0]))
    W = [[*data.draw(line), 0] for _ in range(3)]
    run = rb.trace(X, y, start=W, ties=ties, exact=exact, intercept=intercept, max_passes=4)
    rows, turn = [], -1 if ties == "positive" else 1
    for i in passes(run, range(len(y))):
        s = [score(w[:-1], w[-1], X[i]) for w in W]
        rival = max([c for c in range(3) if c != y[i]][::turn], key=s.__getitem__)
        chosen = max(range(3)[::turn], key=s.__getitem__)
        if s[rival] >= s[y[i]] if ties == "mistake" else chosen != y[i]:
            for c, sign in (y[i], 1), (rival, -1):
                W[c] = [a + sign * x for a, x in zip(W[c], [*X[i], intercept], strict=True)]
            rows.append(i)
    assert run.rows.tolist() == rows
    assert np.column_stack([run.weights, run.bias]).tolist() == W
    assert run.to_dict(1)["updates"] == len(rows) and run.to_text()


@given(integer_problems(), st.sampled_from([-1, 1]), st.booleans())
def test_one_class_whose_sign_is_known(problem, sign, intercept):
    X, y = problem[0], [sign] * len(problem[0])
    run = rb.trace(X, y, intercept=intercept, max_passes=20)
    w, b, rows, _ = naive_perceptron(X, y, run.passes, intercept=intercept)
    assert (state_of(run), run.rows.tolist()) == ([*w, b], rows)
    named = rb.trace(X, ["a"] * len(y), intercept=intercept, max_passes=20, positive="_a"[sign > 0])
    assert state_of(named) == state_of(run)
    found = run.to_dict()
    assert found["status"] == "separable" or not (intercept or run.converged)
    assert found["status"] != "separable" or run.updates <= found["mistake_bound"]["bound"]


@given(integer_problems(), st.data())
def test_one_permutation_is_repeated(problem, data):
    X, y = problem
    order = data.draw(st.permutations(range(len(y))))
    run = rb.trace(X, y, order=order, repeat=True, max_passes=6)
    assert run.rows.tolist() == loop(X, y, passes(run, order))[0]
    from_one = rb.trace(
        X, y, order=[i + 1 for i in order], repeat=True, max_passes=6, from_one=True
    )
    assert from_one.to_dict() == run.to_dict()


@pytest.mark.parametrize("seed", range(5))
def test_a_drawn_permutation_is_repeated(seed):
    order = rb.trace(np.eye(30), [1] * 30, order="permuted", intercept=False, seed=seed).rows
    X, y = rb.example("random", rows=30, noise=0.1)
    run = rb.trace(X, y, order="permuted", seed=seed, max_passes=5)
    assert sorted(order) == list(range(30)) != order.tolist()
    assert run.rows.tolist() == loop(X.tolist(), y.tolist(), passes(run, order))[0]


def test_no_seed_draws_afresh_and_says_which(shell, write):
    X, y = rb.example("two_squares", output=(path := write("")))
    runs = [rb.trace(X, y, order="shuffle", seed=None) for _ in range(4)]
    assert len({run.seed for run in runs}) > 1
    assert rb.trace(X, y, order="shuffle", seed=runs[0].seed).rows.tolist() == runs[0].rows.tolist()
    found = shell("trace", path, "--order", "random", "--seed", "none", "--json").json
    again = shell("trace", path, "--order", "random", "--seed", found.pop("seed"), "--json").json
    assert found == again


@given(integer_problems(), st.booleans())
def test_the_optimal_w_hat_is_a_unit_vector_with_the_margin_gamma(problem, intercept):
    X, y = problem
    if rb.check(X, y, intercept=intercept).status == "separable":
        found = rb.mistake_bound(X, y, intercept=intercept)
        assert math.hypot(*found.weights, found.bias) == pytest.approx(1)
        assert min(y * (X @ found.weights + found.bias)) == pytest.approx(found.gamma)


def test_the_frame_has_each_step_and_the_final_state():
    run = rb.trace(*THREE_POINTS, from_one=True)
    frame = run.to_frame()
    assert frame["row"].tolist()[:-1] == [1, 3, 3, 3, 1, 3, 3] and frame["row"].isna().iloc[-1]
    assert frame.iloc[-1][["w[0]", "w[1]", "b", "loss"]].tolist() == [1, 1, -3, 0]
    assert str(run).endswith("w = (1, 1), b = -3")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_updates": 0}, "max_updates must be"),
        ({"ties": "zero"}, "ties must be"),
        ({"keep": "best"}, "keep must be"),
        ({"kernel": "rbf", "exact": True}, "cannot be exact"),
        ({"kernel": "poly", "degree": 21}, "at most 20"),
        ({"kernel": "poly", "gamma": 0}, "gamma must be"),
        ({"kernel": "poly", "start": [1, 0, 0]}, "no other start"),
        ({"order": [0, 1, 1, 2], "repeat": True}, "each of the 4 rows once"),
        ({"repeat": True}, "lists the rows"),
        ({"order": [0], "from_one": True}, "from 1 to 4"),
        ({"classes": [1, 2]}, "not among the classes"),
        ({"classes": [1, -1, "1"]}, "named twice"),
        ({"multiclass": "joint", "positive": 1}, "no positive class"),
        ({"multiclass": "joint", "start": [[1, 2, 3]]}, "for each of 2 classes"),
        ({"lang": "fr"}, "en, zh"),
    ],
)
def test_settings_that_make_no_sense_are_refused(options, message):
    with pytest.raises(rb.DataError, match=message):
        rb.trace(*XOR, **options)
