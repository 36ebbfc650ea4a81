import numpy as np
import pandas as pd
import pytest
from oracles import with_many_levels
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import rosenblatt as rb

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")


def overlapping(n, shares, apart, seed):
    centres = apart * np.random.default_rng(0).normal(size=(len(shares), 12))
    rng = np.random.default_rng(seed)
    y = rng.choice(len(shares), n, p=shares)
    return pd.DataFrame(centres[y] + rng.normal(size=(n, 12))).add_prefix("x").assign(y=y)


@pytest.mark.parametrize("apart", [0.15, 0.5])
@pytest.mark.parametrize("shares", [(0.96, 0.04), (0.25, 0.75), (0.7, 0.2, 0.07, 0.03)], ids=str)
def test_rare_classes_are_ranked_like_logistic_regression_at_its_accuracy(shares, apart):
    table, new = overlapping(6000, shares, apart, 1), overlapping(20_000, shares, apart, 2)
    model, peer = rb.train(table), LogisticRegression().fit(table.iloc[:, :-1], table.y)
    X, truth = new.iloc[:, :-1], new.y
    assert np.mean(model.predict(X) == truth) > peer.score(X, truth) - 0.005
    if len(shares) == 2:
        areas = (roc_auc_score(truth, x) for x in (model.scores(X), peer.decision_function(X)))
        assert next(areas) > next(areas) - 0.01


def test_memorised_levels_do_not_make_the_rare_class_look_easy():
    table, new = with_many_levels(9000, 1), with_many_levels(20_000, 2)
    model = rb.train(table, test=new, expand="none")
    assert model.record.balance is not None
    assert model.test_accuracy > model.metrics["baseline"] - 0.01


def test_a_resumed_model_keeps_its_balance():
    first, later, new = (overlapping(6000, (0.9, 0.1), 0.3, seed) for seed in (1, 2, 3))
    old = rb.train(first, test=new)
    resumed = rb.train(later, resume=old, test=new)
    assert resumed.record.balance == old.record.balance is not None
    for name in "accuracy", "auc":
        assert resumed.metrics[name] > old.metrics[name] - 0.003


@pytest.mark.parametrize("option", [{"margin": 0}, {"keep": "last"}, {"class_weight": {1: 2}}])
def test_the_textbook_s_rules_and_the_caller_s_weights_are_left_alone(option):
    assert rb.train(overlapping(600, (0.9, 0.1), 0.3, 1), **option).record.balance is None
