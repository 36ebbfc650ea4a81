import pytest
from sklearn.utils.estimator_checks import check_estimator

import rosenblatt as rb

ONLINE = "an online learner treats one heavy row and several copies of it differently"
EXCEPTED = {
    f"check_sample_weight_equivalence_on_{kind}_data": ONLINE for kind in ("dense", "sparse")
}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("estimator", [rb.Perceptron(), rb.KernelPerceptron()], ids=repr)
def test_scikit_learns_own_checks_pass(estimator):
    results = check_estimator(
        estimator, expected_failed_checks=EXCEPTED, on_skip=None, on_fail=None
    )
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []
    assert sum(result["status"] == "passed" for result in results) > 50
