"""`sample_domain` as skada makes it and passes it on."""

import numpy as np
import pytest
from sklearn import config_context
from sklearn.feature_extraction.text import CountVectorizer

from jstdci import CrossDomainClassifier
from jstdci.corpora import load_example

with config_context():  # importing skada turns on metadata routing for the whole process
    from skada import make_da_pipeline
    from skada.datasets import DomainAwareDataset
    from skada.metrics import PredictionEntropyScorer

books, kitchen = load_example()


@pytest.fixture(autouse=True)
def routing():
    with config_context(enable_metadata_routing=True):
        yield


@pytest.fixture(scope="module")
def packed():
    counts = CountVectorizer(min_df=3).fit_transform([*books.text, *kitchen.text]).toarray()
    dataset = DomainAwareDataset()
    dataset.add_domain(counts[: len(books)], (books.label == "positive").to_numpy(int), "books")
    dataset.add_domain(counts[len(books) :], (kitchen.label == "positive").to_numpy(int), "kitchen")
    return dataset.pack(as_sources=["books"], as_targets=["kitchen"], mask_target_labels=True)


def test_a_packed_dataset_fits_like_separate_domains(packed):
    X, y, domain = packed
    clf = CrossDomainClassifier(random_state=0).fit(X, y, sample_domain=domain)
    apart = CrossDomainClassifier(random_state=0).fit(X[domain > 0], y[domain > 0], X[domain < 0])
    assert clf.classes_.tolist() == [0, 1] and -1 in y
    np.testing.assert_array_equal(clf.transduction_proba_, apart.transduction_proba_)
    np.testing.assert_array_equal(clf.predict(X, sample_domain=domain), clf.predict(X))
    from_zero = CrossDomainClassifier(random_state=0).fit(X, y, sample_domain=np.minimum(domain, 0))
    np.testing.assert_array_equal(from_zero.transduction_proba_, apart.transduction_proba_)


def test_skada_s_own_pipeline_and_scorer_can_drive_it(packed):
    X, y, domain = packed
    direct = CrossDomainClassifier(random_state=0).fit(X, y, sample_domain=domain)
    pipeline = make_da_pipeline(CrossDomainClassifier(random_state=0), mask_target_labels=False)
    pipeline.fit(X, y, sample_domain=domain)
    target = {"X": X[domain < 0], "sample_domain": domain[domain < 0]}
    np.testing.assert_allclose(pipeline.predict_proba(**target), direct.predict_proba(target["X"]))
    entropy = PredictionEntropyScorer()(pipeline, X, y, sample_domain=domain)
    assert -np.log(2) < entropy < 0
