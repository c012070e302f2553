"""The JST estimator as its users meet it. The mathematics is tested in the notebooks."""

import _thread
import pickle
import threading
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from jstdci import JST, InputError, Tokenizer, load
from jstdci.corpora import load_example, locate, read_movies
from jstdci.jst import shards

KITCHEN = load_example()[1]
TEXTS = KITCHEN.text.tolist()
ODD = ["", None, "the of and", "zzzunseen qqq", "good", "Πολύ καλό", "খুব ভালো"]


def small(n_topics=3, **settings):
    return JST(n_topics, **{"n_iter": 30, "random_state": 0, **settings})


@pytest.fixture(
    scope="module",
    params=[{}, {"n_topics": 1}, {"reverse": True, "mask": "soft"}, {"n_labels": 1, "n_chains": 2}],
    ids=str,
)
def jst(request):
    return small(**request.param).fit(TEXTS + ODD[:3])


def test_unsupervised_sentiment_of_movie_reviews(data):
    movies = read_movies(data)
    model = JST(n_topics=1, lexicon=locate(data, "mpqa"), random_state=0).fit(movies.text)
    negative, _, positive = model.predict_proba(movies.text).T
    assert np.mean((positive > negative) == (movies.label == "positive")) >= 0.69


def test_empty_short_and_unseen_documents_keep_their_rows(jst):
    for rows in (jst.transform(ODD), jst.predict_proba(ODD), jst.topic_proba(ODD)[:, 0]):
        assert len(rows) == len(ODD) and (rows > 0).all()
        np.testing.assert_allclose(rows.sum(axis=1), 1)
    np.testing.assert_allclose(jst.components_.sum(axis=1), 1, rtol=1e-4)


def test_a_document_without_known_words_is_neutral():
    assert set(small().fit(TEXTS).predict(ODD[:4])) == {"neutral"}


def test_a_result_is_the_same_alone_in_a_batch_pickled_and_saved(jst, tmp_path):
    texts = TEXTS[:20] + ODD
    expected = jst.transform(texts)
    np.testing.assert_array_equal(np.vstack([jst.transform([text]) for text in texts]), expected)
    np.testing.assert_array_equal(jst.transform(texts[::-1])[::-1], expected)
    jst.save(tmp_path / "model.jstdci")
    for copy in (pickle.loads(pickle.dumps(jst)), load(tmp_path / "model.jstdci")):
        np.testing.assert_array_equal(copy.transform(texts), expected)
        assert copy.top_words().equals(jst.top_words())


@given(st.lists(st.text(max_size=30), min_size=1, max_size=5), st.booleans())
def test_any_text_survives_the_round_trip(tmp_path_factory, texts, reverse):
    path = tmp_path_factory.mktemp("jst") / "model.jstdci"
    settings = {"n_iter": 2, "tokenizer": Tokenizer(), "lexicon": {"good": 1}, "reverse": reverse}
    model = small(2, **settings).fit([*texts, "good"])
    model.save(path)
    np.testing.assert_array_equal(load(path).transform(texts), model.transform(texts))


def test_a_saved_model_needs_no_lexicon_file_and_holds_no_documents(tmp_path):
    lexicon, sizes = tmp_path / "lexicon.csv", []
    lexicon.write_text("word,polarity\ngood,positive\nbad,negative\nabsent,negative\n")
    for copies in (20, 1000):
        model = small(1, lexicon=lexicon).fit(
            [f"{side} tea{' cup' * n}" for side in ("good", "bad") for n in range(5)] * copies
        )
        model.save(tmp_path / "model.jstdci")
        with zipfile.ZipFile(tmp_path / "model.jstdci") as archive:
            sizes.append(sum(member.file_size for member in archive.infolist()))
    lexicon.unlink()
    loaded = load(tmp_path / "model.jstdci")
    assert loaded.predict(["good", "bad"]).tolist() == ["positive", "negative"]
    assert abs(sizes[1] - sizes[0]) < 100
    with pytest.raises(InputError, match="holds no documents"):
        loaded.continue_fit(10)


@pytest.mark.parametrize(
    "settings", [{"n_shards": 3}, {"n_chains": 3}, {"n_shards": 2, "n_chains": 2}]
)
def test_the_seed_fixes_the_result_whatever_the_threads(settings):
    one, two, other = (
        small(n_jobs=n_jobs, random_state=seed, **settings).fit_transform(TEXTS)
        for n_jobs, seed in [(1, 0), (2, 0), (2, 1)]
    )
    assert (one == two).all() and (one != other).any()


@pytest.mark.parametrize("settings", [{"n_topics": 1}, {}, {"reverse": True}])
def test_more_shards_than_documents_and_a_label_without_words(settings):
    model = small(n_shards=9, **settings).fit(["good", "", "bad bad", ""])
    assert model.predict(["good", "bad"]).tolist() == ["positive", "negative"]
    assert set(model.top_words().loc["neutral"].to_numpy().ravel()) == {""}


def test_a_continued_fit_reaches_the_state_of_a_longer_one():
    continued, longer = small(n_iter=25).fit(TEXTS).continue_fit(35), small(n_iter=60).fit(TEXTS)
    assert continued.n_iter_ == 60 and continued.trace_sweeps_.tolist() == [25, 50, 60]
    np.testing.assert_array_equal(continued.log_likelihood_, longer.log_likelihood_)


@pytest.mark.usefixtures("hearing_ctrl_c")
@pytest.mark.parametrize("settings", [{}, {"n_shards": 2}, {"n_chains": 2}])
def test_ctrl_c_stops_a_fit_within_a_pause(settings, monkeypatch):
    run_round, pressed, last_sweeps = shards.run_round, threading.Lock(), []

    def interrupting(shard, table, prior, sweeps):
        last_sweeps.append(sweeps.stop)
        if sweeps.stop > 25 and pressed.acquire(blocking=False):
            _thread.interrupt_main()
        return run_round(shard, table, prior, sweeps)

    monkeypatch.setattr(shards, "run_round", interrupting)
    model = small(n_iter=200, n_jobs=2, **settings)
    with pytest.raises(KeyboardInterrupt):
        model.fit(TEXTS)
    assert max(last_sweeps) <= 50
    with pytest.raises(NotFittedError):
        model.predict(TEXTS)


@pytest.mark.parametrize(("good", "bad"), [("καλό", "κακό"), ("ভালো", "খারাপ")])
def test_other_scripts(good, bad):
    model = small(1, lexicon={good: "positive", bad: "negative"}).fit([f"{good} {good}!", bad] * 5)
    assert model.vocabulary_.words == [good, bad]
    assert model.predict([good, bad]).tolist() == ["positive", "negative"]


def test_tokens_are_taken_as_they_are_and_match_the_lexicon_verbatim():
    model = small(1, lexicon={"The": "positive", "loved": "negative"}).fit([["The", "the", "love"]])
    assert model.vocabulary_.terms == ["The", "love", "the"]
    np.testing.assert_equal(np.sign(model.valence_), [1, np.nan, np.nan])


def test_count_matrices():
    counter = CountVectorizer().fit(TEXTS)
    counts = counter.transform(TEXTS)
    model = small(vocabulary=counter.get_feature_names_out()).fit(counts)
    tokens = [counter.build_analyzer()(text) for text in TEXTS]
    np.testing.assert_array_equal(model.transform(counts), model.transform(tokens))
    with pytest.warns(UserWarning, match="labels are arbitrary"):
        assert small().fit(counts).lexicon_coverage_ == 0
    with pytest.raises(InputError, match="form that fit was given"):
        small().fit(TEXTS).transform(counts)
    with pytest.raises(InputError, match="tf-idf"):
        small().fit(TfidfVectorizer().fit_transform(TEXTS))


def test_stems_are_shown_as_words():
    model = small(1, n_labels=1, tokenizer=Tokenizer.jst_paper()).fit(
        ["batteries batteries battery"]
    )
    assert model.top_words().to_numpy().tolist() == [["batteries"]]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[(name, 0) for name in ("n_topics", "n_iter", "n_chains", "n_shards", "min_df", "alpha")],
        ("n_topics", 10**6),
        ("n_labels", 4),
        ("mask", "firm"),
        ("beta", None),
        ("gamma", float("nan")),
        ("tokenizer", str.split),
    ],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(InputError, match=name):
        JST(**{name: value}).fit(TEXTS)


@pytest.mark.parametrize(
    "method", ["predict", "transform", "score", "top_words", "save", "continue_fit"]
)
def test_use_before_fitting(method):
    with pytest.raises(NotFittedError):
        getattr(JST(), method)(TEXTS)


def test_pipeline_and_grid_search():
    pipeline = make_pipeline(small(), LogisticRegression())
    weights = np.full(len(KITCHEN), 100)
    pipeline.fit(KITCHEN.text, KITCHEN.label, logisticregression__sample_weight=weights)
    assert (
        pipeline.score(KITCHEN.text, KITCHEN.label)
        > KITCHEN.label.value_counts(normalize=True).max()
    )
    search = GridSearchCV(small(), {"n_topics": [1, 2]}, cv=2, error_score="raise").fit(TEXTS)
    assert np.isfinite(search.cv_results_["mean_test_score"]).all()
    frame = clone(small(1)).set_output(transform="pandas").fit_transform(pd.Series(TEXTS))
    assert frame.columns.tolist() == ["negative_0", "neutral_0", "positive_0"]


class NumericJST(JST):
    """scikit-learn's checks feed fractions, which JST refuses as tf-idf, and subtract predictions.

    So this rounds the input up, and numbers the sentiments.
    """

    def predict(self, X):
        names = super().predict(X)
        return np.searchsorted(self.classes_, names)

    def fit(self, X, y=None):
        return super().fit(whole(X), y)

    def _encode(self, X):
        return super()._encode(whole(X))


def whole(X):
    if sparse.issparse(X):
        return X.tocsr().ceil()
    X = np.asarray(X)
    return np.ceil(X) if X.dtype.kind == "f" else X


def exceptions(_):
    classifier = "it takes whatever has predict_proba for a classifier; see test_count_matrices"
    return {
        "check_dtype_object": "its fractions are objects, and JST refuses fractional counts",
        "check_estimator_sparse_array": classifier,
        "check_estimator_sparse_matrix": classifier,
    }


@parametrize_with_checks(
    [NumericJST(2, n_iter=3, mask="none", random_state=0)], expected_failed_checks=exceptions
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)
