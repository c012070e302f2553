"""scikit-learn's own checks, for the estimators that take a source and a target."""

import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from jstdci import DCI, TSVM, CrossDomainClassifier

EXCEPTIONS = {
    "CrossDomainClassifier": {
        "check_decision_proba_consistency": "It gives negative counts, despite positive_only."
    },
}


@pytest.mark.filterwarnings("ignore:Only .* pivots asked for")
@parametrize_with_checks(
    [TSVM(), DCI(min_support=1), CrossDomainClassifier()],
    expected_failed_checks=lambda estimator: EXCEPTIONS.get(type(estimator).__name__, {}),
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)
