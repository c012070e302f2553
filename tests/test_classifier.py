"""CrossDomainClassifier as a user meets it, with every method."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from jstdci import DCI, JST, TSVM, CrossDomainClassifier, InputError, SourceKFold, Tokenizer, load
from jstdci.adapt.baseline import FallbackWarning
from jstdci.adapt.methods import METHODS
from jstdci.corpora import load_example, read_mds

BOOKS, KITCHEN = (table.sample(150, random_state=0) for table in load_example())
TEXTS, LABELS, TARGET = list(BOOKS.text), list(BOOKS.label), list(KITCHEN.text)
DOMAIN = np.repeat([1, -1], [len(TEXTS), len(TARGET)])
AWKWARD = ["", None, "the of and", "zzzqqq xxyyzz", "ok", "!!!", "πολύ καλό", "খুব ভালো"]

every_method = pytest.mark.parametrize("method", METHODS)


def classifier(method="auto", **settings):
    quick = {"jst": JST(n_topics=2, n_iter=20), "random_state": 0}
    return CrossDomainClassifier(method, **quick | settings)


def is_distribution(probabilities, n_rows, n_classes):
    shaped = probabilities.shape == (n_rows, n_classes)
    return shaped and (probabilities >= 0).all() and np.allclose(probabilities.sum(axis=1), 1)


@pytest.fixture(scope="module", params=METHODS)
def fitted(request):
    return classifier(request.param).fit(TEXTS, LABELS, target=TARGET)


def test_the_target_gets_labels_and_probabilities_that_agree(fitted):
    assert is_distribution(fitted.transduction_proba_, len(TARGET), 2)
    assert np.isclose(fitted.target_ratio_.sum(), 1)
    assert (fitted.transduction_ == KITCHEN.label).mean() > 0.55
    positive = fitted.predict(TARGET) == "positive"
    assert (positive == (fitted.predict_proba(TARGET)[:, 1] > 0.5)).all()
    assert (positive == (fitted.decision_function(TARGET) > 0)).all()


def test_empty_unseen_and_foreign_documents_keep_their_rows(fitted):
    assert is_distribution(fitted.predict_proba(AWKWARD), len(AWKWARD), 2)
    assert is_distribution(fitted.predict_proba([""]), 1, 2)
    assert fitted.explain([""]).term.tolist() == ["(intercept)"]


def test_a_prediction_is_the_same_alone_in_any_batch_and_after_saving(fitted, tmp_path):
    texts = TARGET[:12] + AWKWARD
    expected = fitted.predict_proba(texts)
    np.testing.assert_array_equal(np.vstack([fitted.predict_proba([t]) for t in texts]), expected)
    np.testing.assert_array_equal(fitted.predict_proba(texts[::-1])[::-1], expected)
    fitted.save(tmp_path / "model.jstdci")
    for copy in (load(tmp_path / "model.jstdci"), pickle.loads(pickle.dumps(fitted))):
        np.testing.assert_array_equal(copy.predict_proba(texts), expected)
        pd.testing.assert_frame_equal(copy.explain(texts), fitted.explain(texts))
        pd.testing.assert_frame_equal(copy.target_terms(), fitted.target_terms())
        pd.testing.assert_frame_equal(copy.counterparts("great"), fitted.counterparts("great"))
        assert copy.pivots_ == fitted.pivots_ != []


def test_contributions_add_up_to_the_decision_function(fitted):
    texts = TARGET[:30] + AWKWARD
    for label, sign in [(None, 1), ("negative", -1)]:
        sums = fitted.explain(texts, label).groupby("document").contribution.sum()
        np.testing.assert_allclose(sums, sign * fitted.decision_function(texts), atol=1e-5)


def test_target_labels_and_threads_change_nothing(fitted):
    flipped = ["negative" if label == "positive" else "leak" for label in KITCHEN.label]
    other = clone(fitted).set_params(n_jobs=2)
    other.fit(TEXTS + TARGET, LABELS + flipped, sample_domain=DOMAIN)
    assert other.classes_.tolist() == ["negative", "positive"]
    np.testing.assert_array_equal(other.transduction_proba_, fitted.transduction_proba_)


@every_method
def test_three_classes_one_of_them_rare(method):
    labels = [*LABELS[:-1], "rare"]
    clf = classifier(method).fit(TEXTS, labels, target=TARGET + AWKWARD)
    assert clf.classes_.tolist() == ["negative", "positive", "rare"]
    assert is_distribution(clf.transduction_proba_, len(TARGET + AWKWARD), 3)
    logits = clf.decision_function(TARGET)
    for label, expected in [(None, logits.max(axis=1)), ("rare", logits[:, 2])]:
        sums = clf.explain(TARGET, label).groupby("document").contribution.sum()
        np.testing.assert_allclose(sums, expected, atol=1e-4)


@every_method
def test_without_a_target(method):
    clf = classifier(method).fit(TEXTS, LABELS)
    assert clf.transduction_.shape == (0,) and clf.score(TEXTS, LABELS) > 0.8
    assert clf.target_terms().empty
    with pytest.raises(InputError, match="no counterparts"):
        clf.counterparts("great")


@every_method
def test_two_documents_a_side(method):
    with warnings.catch_warnings(action="ignore", category=FallbackWarning):
        clf = classifier(method).fit(["good book", "bad book"], [7, 3], ["good pan", "bad pan"])
    assert clf.transduction_.tolist() == [7, 3]


@every_method
def test_given_shares_are_honoured(method):
    shares = {"positive": 0.8, "negative": 0.2}
    clf = classifier(method, target_ratio=shares).fit(TEXTS, LABELS, target=TARGET)
    np.testing.assert_allclose(clf.target_ratio_, [0.2, 0.8])
    assert (clf.transduction_ == "positive").mean() > 0.65


def test_a_share_of_zero_stays_finite():
    for method in ("auto", "none", "tdci", "jst"):
        clf = classifier(method, target_ratio=[0, 1]).fit(TEXTS, LABELS, target=TARGET)
        assert np.isfinite(clf.decision_function(TARGET)).all()
        assert (clf.transduction_ == "positive").mean() > 0.9


@pytest.mark.parametrize("method", ["none", "maxent"])
def test_the_baselines_take_nothing_from_the_target(method):
    alone, told = (classifier(method).fit(TEXTS, LABELS, target) for target in (None, TARGET))
    np.testing.assert_array_equal(alone.predict_proba(TARGET), told.predict_proba(TARGET))


@pytest.mark.parametrize("method", ["auto", "none", "tdci", "jst-pl"])
def test_tokens_mappings_and_matrices(method):
    vectorizer = CountVectorizer().fit(TEXTS + TARGET)
    tokens = vectorizer.build_analyzer()
    words = vectorizer.get_feature_names_out()
    source, target = vectorizer.transform(TEXTS), vectorizer.transform(TARGET)

    clf = classifier(method).fit(source, LABELS, target, vocabulary=words)
    assert set(clf.pivots_) <= set(words) and clf.n_features_in_ == len(words)
    mapping = dict(pd.Series(tokens(TARGET[0])).value_counts())
    for same in ([mapping], [tokens(TARGET[0])], target[:1].toarray()):
        np.testing.assert_allclose(clf.predict_proba(same), clf.predict_proba(target[:1]))

    as_series = pd.Series(map(tokens, TEXTS), index=BOOKS.index)
    clf = classifier(method).fit(as_series, BOOKS.label, [tokens(text) for text in TARGET])
    assert (clf.transduction_ == KITCHEN.label).mean() > 0.55


def test_a_pipeline_in_a_grid_search():
    pipeline = make_pipeline(CountVectorizer(), classifier("tdci", dci=DCI(), tsvm=TSVM()))
    grid = {
        "crossdomainclassifier__dci__dcf": ["ami", "pmi"],
        "crossdomainclassifier__tsvm__C": [0.5],
    }
    search = GridSearchCV(pipeline, grid, cv=SourceKFold(DOMAIN, 2), error_score="raise")
    search.fit(
        TEXTS + TARGET, LABELS + [None] * len(TARGET), crossdomainclassifier__sample_domain=DOMAIN
    )
    assert len(set(search.cv_results_["mean_test_score"])) == 2
    assert len(search.best_estimator_[-1].transduction_) == len(TARGET)
    assert search.score(TARGET, KITCHEN.label) > 0.55


def test_dci_and_tsvm_compose_by_hand():
    pipeline = make_pipeline(DCI(20), TSVM())
    labels = LABELS + [None] * len(TARGET)
    pipeline.fit(TEXTS + TARGET, labels, dci__sample_domain=DOMAIN, tsvm__sample_domain=DOMAIN)
    clf = classifier("tdci", dci=DCI(20), target_ratio="source").fit(TEXTS, LABELS, TARGET)
    np.testing.assert_array_equal(pipeline.predict(TARGET), clf.transduction_)


def test_several_sources_in_any_order_of_rows():
    order = np.random.default_rng(0).permutation(len(DOMAIN))
    domain = np.where(DOMAIN > 0, 1 + np.arange(len(DOMAIN)) % 3, -2)[order]
    texts, labels = np.array(TEXTS + TARGET)[order], np.array(LABELS + [""] * len(TARGET))[order]
    clf = classifier("dci").fit(texts, labels, sample_domain=domain)
    np.testing.assert_array_equal(clf.transduction_, clf.predict(texts[domain < 0]))


def test_unlabelled_source_documents_lend_support_to_pivots():
    few, settings = (TEXTS[:30], LABELS[:30], TARGET), DCI(1000, min_support=5)
    without = classifier("dci", dci=settings).fit(*few)
    helped = classifier("dci", dci=settings).fit(*few, unlabelled=TEXTS[30:])
    assert set(without.pivots_) < set(helped.pivots_)
    assert "pivots asked for" in helped.notes_[0]


@pytest.mark.parametrize("method", ["auto", "tdci"])
def test_another_language_through_a_dictionary(method, tmp_path):
    greek = str.maketrans("abcdefghijklmnopqrstuvwxyz", "αβγδεζηθικλμνξοπρστυφχψωжд")
    target = [text.lower().translate(greek) for text in TARGET]
    words = CountVectorizer(min_df=3).fit(TEXTS).get_feature_names_out()
    path = tmp_path / "dictionary.csv"
    path.write_text("".join(f"{word},{word.translate(greek)}\n" for word in words), "utf-8")

    clf = classifier(method, dictionary=path).fit(TEXTS, LABELS, target)
    clf.save(tmp_path / "model.jstdci")
    path.unlink()
    clf = load(tmp_path / "model.jstdci")
    assert clf.score(target, KITCHEN.label) > 0.55
    assert "great" in clf.counterparts("great".translate(greek)).word.tolist()


@pytest.mark.parametrize("method", ["auto", "jst"])
def test_a_lexicon_may_hold_words_that_the_documents_lack(method):
    lexicon = {"great": "positive", "zyzzyva": "negative"}
    clf = classifier(method, lexicon=lexicon).fit(TEXTS, LABELS, TARGET)
    assert is_distribution(clf.transduction_proba_, len(TARGET), 2)


def test_the_tokenizer_is_used_and_the_parts_are_left_alone():
    parts = {"dci": DCI(10), "jst": JST(2, n_iter=5), "tsvm": TSVM()}
    before = [vars(part).copy() for part in parts.values()]
    for method in ("tdci", "lda"):
        clf = classifier(method, tokenizer=Tokenizer(stop_words=["great"]), **parts)
        terms = set(clf.fit(TEXTS, LABELS, TARGET).explain(["the great"]).term)
        assert "the" in terms and "great" not in terms
    assert [vars(part) for part in parts.values()] == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([], [], TARGET), "no documents"),
        ((TEXTS, LABELS, []), "In target=: There are no documents"),
        ((TEXTS, LABELS, "one review"), "Expected a list of documents"),
        ((TEXTS, ["same"] * len(TEXTS), TARGET), "only one class"),
        ((TEXTS, LABELS[1:], TARGET), "150 documents but 149 labels"),
        ((TEXTS, range(len(TEXTS)), TARGET), "id column"),
        ((TEXTS, LABELS, ["πολύ καλό.", "κακό!"]), "no shared terms"),
        (([""] * len(TEXTS), LABELS, TARGET), "Every source document is empty"),
        ((sparse.eye(4), [0, 0, 1, 1], sparse.eye(5)), "4 columns but target= has 5"),
    ],
)
def test_bad_data_is_refused_by_name(arguments, cause):
    with pytest.raises(InputError, match=cause):
        classifier().fit(*arguments)


@every_method
def test_a_source_of_stop_words_alone_is_refused(method):
    clf = classifier(method, tokenizer=Tokenizer(stop_words="english"))
    with pytest.raises(InputError, match="only stop words"):
        clf.fit(["the", "of the"], [0, 1], ["the pan"])


def test_other_mistakes_are_refused_by_name(tmp_path):
    with pytest.raises(InputError, match="lexicon matches no word"):
        classifier(lexicon={"zyzzyva": "negative"}).fit(TEXTS, LABELS, TARGET)
    with pytest.raises(InputError, match="tf-idf"):
        weights = TfidfVectorizer().fit_transform(TEXTS + TARGET)
        classifier("lda").fit(weights, LABELS + LABELS, sample_domain=DOMAIN)
    unfitted = classifier()
    for call in (unfitted.predict, unfitted.explain, unfitted.counterparts, unfitted.save):
        with pytest.raises(NotFittedError):
            call(str(tmp_path / "anything"))


def test_real_reviews_from_books_to_kitchen(data):
    books, kitchen = read_mds(data, "books"), read_mds(data, "kitchen")
    for method, floor in [("none", 0.72), ("dci", 0.8), ("tdci", 0.78)]:
        clf = CrossDomainClassifier(method, random_state=0).fit(
            books.text, books.label, kitchen.text
        )
        accuracy = (clf.transduction_ == kitchen.label).mean()
        assert accuracy >= floor
        assert abs(clf.transduction_proba_.max(axis=1).mean() - accuracy) < 0.1
