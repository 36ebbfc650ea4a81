import pickle
import tracemalloc
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from oracles import AND, GRID, blobs, integer_problems, naive_perceptron, read_example, score
from scipy import sparse
from sklearn import datasets, linear_model
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rosenblatt as rb

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def textbook(**options):
    return rb.Perceptron(**{"keep": "last", "margin": 0, "shuffle": False, "tol": None} | options)


def line(model):
    return [*model.coef_[0].tolist(), *model.intercept_.tolist()]


def test_sparse_storage_does_not_change_the_model():
    assert line(textbook().fit([[1], [2]], [-1, 1])) == [2, -3]
    assert line(textbook().fit(sparse.csr_array([[1], [2]]), [-1, 1])) == [2, -3]


def test_sparse_rows_may_have_64_bit_indices():
    X = sparse.csr_array(GRID)
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    assert line(textbook().fit(X, AND)) == [3, 2, -4]


@pytest.mark.parametrize("classes", [2, 3])
def test_every_kind_of_storage_gives_the_same_model(tmp_path, classes):
    X, y = blobs(300, 9, classes, spread=2)
    X[abs(X) < 1] = 0
    np.save(tmp_path / "X.npy", X)
    forms = sparse.csr_array(X), sparse.csc_matrix(X), np.asfortranarray(X), X.tolist()
    want = rb.Perceptron().fit(X, y).coef_.tolist()
    for form in (*forms, np.load(tmp_path / "X.npy", mmap_mode="r"), pd.DataFrame(X)):
        assert rb.Perceptron().fit(form, y).coef_.tolist() == want


def test_the_default_stop_rule_fits_small_separable_problems():
    iris, species = datasets.load_iris(return_X_y=True)
    problems = [([[1], [2], [3], [4]], [0, 0, 0, 1]), (GRID, [1, 1, 1, 0]), (iris, species == 0)]
    for X, y in [*problems, read_example("iris_sepals.csv"), read_example("two_squares.csv")]:
        for seed in range(5):
            model = rb.Perceptron(random_state=seed).fit(X, y)
            assert (model.score(X, y), model.converged_, model.stop_reason_) == (
                1,
                True,
                "converged",
            )
    assert line(textbook().fit(*problems[0])) == [3, -10]


def test_the_default_stop_rule_ends_soon_on_large_noisy_data():
    model = rb.Perceptron().fit(*blobs(50_000, 10, spread=4))
    assert (model.stop_reason_, model.converged_) == ("plateau", False)
    assert len(model.mistakes_) == model.n_iter_ < 15


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_a_noisy_plateau_is_short_only_where_more_passes_would_teach_nothing(layout):
    X, y = blobs(400, 5, spread=4)
    X = (X - X.mean(axis=0)) / X.std(axis=0)

    def visits(rows, **options):
        return rb.Perceptron(**options).fit(layout(rows), y).n_iter_ * len(y)

    assert visits(X) == visits(X * 1024) < 50_000
    assert visits(X + 2) >= 100_000
    assert visits(X + 4) < 50_000  # From 3 deviations on, it centres them.
    assert visits(X * [1, 1, 1, 1, 30]) < 50_000  # It puts them in like units.
    assert visits(X, margin=0) >= 100_000
    assert visits(X, penalty="l2") >= 100_000


def test_the_default_stop_rule_does_not_memorise_wide_noisy_data():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((15_000, 3000), np.float32) * np.arange(1, 3001) ** -0.5
    y = X[:, :20].sum(axis=1) + 2 * rng.standard_normal(len(X)) > 0
    early, late = (
        rb.Perceptron(tol=tol, max_iter=300).fit(X[:5000], y[:5000]) for tol in ("auto", None)
    )
    assert (early.stop_reason_, early.n_iter_, early.converged_) == ("early", 10, False)
    assert late.score(X[:5000], y[:5000]) > early.score(X[:5000], y[:5000])
    assert late.score(X[5000:], y[5000:]) < early.score(X[5000:], y[5000:]) - 0.02


def test_reaching_the_limit_is_a_warning():
    with pytest.warns(ConvergenceWarning, match="limit of 3 passes"):
        assert rb.Perceptron(max_iter=3).fit(GRID, [0, 1, 1, 0]).stop_reason_ == "limit"


def test_labels_of_0_and_1_both_move_the_weights():
    model = textbook().fit(GRID, [0, 0, 0, 1])
    assert (line(model), model.predict(GRID).tolist()) == ([3, 2, -4], [0, 0, 0, 1])


def test_class_weights_match_labels_that_are_digits_in_text():
    model = textbook(max_iter=1, class_weight={"1": 3, "2": 1}).fit([[1], [2]], ["1", "2"])
    assert line(model) == [-1, -2]


def test_a_row_of_weight_zero_does_not_change_the_average():
    model = textbook(keep="average", max_iter=1)
    model.fit([*GRID, [5, 5]], [*AND, -1], sample_weight=[1, 1, 1, 1, 0])
    assert line(model) == [0.25, 0.25, -0.75]


@given(integer_problems())
def test_average_vote_and_pocket_follow_their_definitions(problem):
    X, y = problem
    *_, history = naive_perceptron(X, y, 5)
    fit = {
        keep: textbook(keep=keep, max_iter=5).fit(X, y) for keep in ("average", "vote", "pocket")
    }
    assert line(fit["average"]) == pytest.approx(np.mean([[*w, b] for w, b in history], axis=0))

    votes = [np.mean([1 if score(w, b, x) >= 0 else -1 for w, b in history]) for x in X]
    assert fit["vote"].decision_function(X) == pytest.approx(votes)

    def errors(w, b):
        return sum(sign * score(w, b, x) <= 0 for x, sign in zip(X, y, strict=True))

    *w, b = line(fit["pocket"])
    assert errors(w, b) == min(errors(*state) for state in history)


@given(integer_problems(classes=(0, 1, 2)))
def test_the_joint_rule_moves_the_true_class_and_its_best_rival(problem):
    X, y = problem
    W, rows, history = np.zeros((3, len(X[0]) + 1)), np.column_stack([X, np.ones(len(X))]), []
    model = textbook(max_iter=4).fit(X, y)
    for x, own in list(zip(rows, y, strict=True)) * model.n_iter_:
        scores = W @ x
        rival = max((k for k in range(3) if k != own), key=scores.__getitem__)
        if scores[own] <= scores[rival]:
            W[own], W[rival] = W[own] + x, W[rival] - x
        history.append(W.copy())
    assert np.column_stack([model.coef_, model.intercept_]).tolist() == W.tolist()
    shares = [Counter(int((V @ x).argmax()) for V in history) for x in rows]
    votes = textbook(max_iter=4, keep="vote").fit(X, y).decision_function(X) * len(history)
    assert votes.round().tolist() == [[share[k] for k in range(3)] for share in shares]


def test_the_margin_does_not_depend_on_the_units():
    X, y = blobs(400, 5, spread=2)
    small, large = (rb.Perceptron().fit(X * unit, y) for unit in (2.0**-20, 2.0**20))
    assert small.mistakes_.tolist() == large.mistakes_.tolist()
    assert small.predict(X * 2.0**-20).tolist() == large.predict(X * 2.0**20).tolist()


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("intercept", [True, False])
def test_the_classic_settings_give_scikit_learns_weights(classes, intercept):
    X, y = blobs(300, 8, classes, spread=1.5)
    same = {"shuffle": False, "tol": 1e-3, "fit_intercept": intercept}
    ours = textbook(multiclass="ovr", **same).fit(X, y)
    theirs = linear_model.Perceptron(**same).fit(X, y)
    assert ours.coef_ == pytest.approx(theirs.coef_)
    assert ours.intercept_ == pytest.approx(theirs.intercept_)


def test_scikit_learns_early_stop_on_iris_is_reproduced_and_reported():
    model = textbook(multiclass="ovr", tol=1e-3, fit_intercept=False)
    model.fit(*read_example("iris_sepals.csv"))
    assert model.coef_[0] == pytest.approx([16.3, -24.2])
    assert (model.n_iter_, model.converged_) == (27, False)


@pytest.mark.parametrize("keep", ["last", "average", "vote", "pocket"])
def test_partial_fit_and_warm_start_go_on_where_fit_would(keep):
    X, y = blobs(200, 4, 3, spread=2)
    whole = rb.Perceptron(keep=keep, max_iter=4, tol=None).fit(X, y)
    parts = rb.Perceptron(keep=keep)
    warm = rb.Perceptron(keep=keep, max_iter=2, tol=None, warm_start=True).fit(X, y).fit(X, y)
    for _ in range(4):
        parts = pickle.loads(pickle.dumps(parts.partial_fit(X, y, classes=[0, 1, 2])))
    assert parts.decision_function(X) == pytest.approx(whole.decision_function(X))
    assert warm.decision_function(X) == pytest.approx(whole.decision_function(X))


def test_partial_fit_takes_one_row_at_a_time():
    model = textbook()
    for x, label in list(zip(GRID, AND, strict=True)) * 10:
        model.partial_fit([x], [label], classes=[-1, 1])
    assert line(model) == [3, 2, -4]
    with pytest.raises(rb.DataError, match="y has 7"):
        model.partial_fit([[0, 0]], [7])


def test_given_weights_are_the_start():
    X, y = read_example("iris_sepals.csv")
    model = textbook(eta0=0.1).fit(X, y, coef_init=[1, 1], intercept_init=0)
    assert line(model) == pytest.approx([7.8, -10, -12.1])


def test_it_works_in_a_pipeline_under_grid_search():
    X, y = datasets.load_wine(return_X_y=True, as_frame=True)
    pipeline = make_pipeline(StandardScaler().set_output(transform="pandas"), rb.Perceptron())
    search = GridSearchCV(pipeline, {"perceptron__margin": [0, 1]}).fit(X, y)
    assert search.best_score_ > 0.95
    assert search.best_estimator_[-1].feature_names_in_.tolist() == list(X)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_training_does_not_copy_the_rows(layout):
    X, y = blobs(40_000, 100)
    size, X = X.nbytes, layout(X)
    rb.Perceptron(max_iter=1).fit(X, y)
    tracemalloc.start()
    rb.Perceptron(max_iter=2).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < size / 20


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("bad", "cause"), [(np.nan, "NaN"), (-np.inf, "infinity")])
@pytest.mark.parametrize("classes", [2, 3])
def test_a_number_that_is_not_finite_is_found_in_any_row(layout, bad, cause, classes):
    X, y = blobs(5000, 3, classes)
    model = rb.Perceptron().fit(X, y)
    X[4321, 2] = bad
    for call in lambda: rb.Perceptron().fit(layout(X), y), lambda: model.predict(layout(X)):
        with pytest.raises(rb.DataError, match=f"row 4321, column 2: {cause}"):
            call()


@pytest.mark.parametrize("margin", [0, 1])
def test_overflow_is_an_error(margin):
    with pytest.raises(rb.DataError, match="overflowed"):
        rb.Perceptron(margin=margin).fit(np.float32([[1e30], [2e30]]), [0, 1])


@pytest.mark.parametrize(
    "options",
    [{"eta0": 0}, {"keep": "best"}, {"margin": -1}, {"max_iter": 0}, {"n_jobs": 0}, {"tol": "x"}],
)
def test_a_bad_setting_is_named(options):
    with pytest.raises(rb.DataError, match=next(iter(options))):
        rb.Perceptron(**options).fit(GRID, AND)
